// The view as the part of the address after "#", which a browser keeps even for a local file.
// Fields, families and sets go by name, so an address still works after the search is run again.

import { copy } from "explorer.dom.js";
import { isAllowed, replaceLimits } from "explorer.limits.js";
import { canZoomTo } from "explorer.scales.js";
import { data, firstAxes, nameOf, offered, rowsByName, scaled, unscaled } from "explorer.sets.js";
import { ENDS, MOST_PINS, OPEN, state } from "explorer.state.js";

const ANY = "any"; // an end of a limit that is not set
const fieldNamed = name => offered.find(field => field.name === name);
const numberIn = text => (/^-?\d+(\.\d+)?(e[+-]?\d+)?$/.test(text) ? Number(text) : NaN);

function limitPart(limit) {
  const ends = ENDS.map(end => (limit[end] === OPEN[end] ? ANY : limit[end]));
  return [limit.field.name, ...(ends.every(end => end === ANY) ? [] : ends)].join(":");
}

// Each end has enough digits to be right to a small part of a pixel.
function zoomPart(axis) {
  const [low, high] = state.zoom[axis].map(place => unscaled(state[axis], place));
  const digits = Math.ceil(Math.log10(Math.max(Math.abs(low), Math.abs(high)) / (high - low))) + 5;
  return [low, high].map(value => Number(value.toPrecision(digits))).join(":");
}

function viewText() {
  const limits = [...state.limits.values()].map(limitPart);
  const parts = [
    ...["x", "y", "colour"].filter(axis => state[axis]).map(axis => [axis, state[axis].name]),
    ...offered.filter(x => x.isLog !== x.isUsuallyLog).map(x => [x.isLog ? "log" : "linear", x.name]),
    ...["x", "y"].filter(axis => state.zoom[axis]).map(axis => [`zoom-${axis}`, zoomPart(axis)]),
    ...(limits.length ? limits : [""]).map(limit => ["limit", limit]),
    ...data.families.filter((_, place) => !state.familyIsOn[place]).map(family => ["hide", family.name]),
    ...(state.showsStandards ? [] : [["standards", "off"]]),
    ...state.pinned.map(row => ["pin", nameOf(row)]),
    ...(state.chosen === null ? [] : [["chosen", nameOf(state.chosen)]]),
  ];
  // These three marks mean nothing inside a value, and a name is easier to read with them.
  return String(new URLSearchParams(parts)).replace(/%3A|%2C|%3D/g, decodeURIComponent);
}

function readAxis(axis, name) {
  if (!fieldNamed(name)) return false;
  state[axis] = fieldNamed(name);
  return true;
}

function readScale(name, isLog) {
  const field = fieldNamed(name);
  if (!field || (isLog && !field.canBeLog)) return false;
  field.isLog = isLog;
  return true;
}

function readZoom(axis, text) {
  const range = text.split(":").map(end => scaled(state[axis], numberIn(end)));
  if (range.length !== 2 || !canZoomTo(state[axis], range)) return false;
  state.zoom[axis] = range;
  return true;
}

function readLimit(text, limits) {
  if (!text) return true; // The reader removed every limit.
  const [name, ...given] = text.split(":"), field = fieldNamed(name);
  if (!field || limits.has(field) || ![0, 2].includes(given.length)) return false;
  const [least, most] = ENDS.map((end, place) => ((given[place] ?? ANY) === ANY ? OPEN[end] : numberIn(given[place])));
  const ends = { least, most };
  if (!(least <= most) || !ENDS.every(end => ends[end] === OPEN[end] || isAllowed(field, ends[end]))) return false;
  limits.set(field, ends);
  return true;
}

function readHidden(name) {
  const place = data.families.findIndex(family => family.name === name);
  if (place >= 0) state.familyIsOn[place] = false;
  return place >= 0;
}

function readStandards(text) {
  state.showsStandards = text !== "off";
  return text === "off";
}

function readPin(name) {
  const row = rowsByName.get(name);
  if (row === undefined || state.pinned.length === MOST_PINS) return false;
  if (!state.pinned.includes(row)) state.pinned.push(row);
  return true;
}

function readChosen(name) {
  state.chosen = rowsByName.get(name) ?? null;
  return state.chosen !== null;
}

// Each returns whether it could use its value. They run in this order, since a zoom needs its axis and scale.
const READERS = new Map([
  ...["x", "y", "colour"].map(axis => [axis, name => readAxis(axis, name)]),
  ["log", name => readScale(name, true)],
  ["linear", name => readScale(name, false)],
  ...["x", "y"].map(axis => [`zoom-${axis}`, text => readZoom(axis, text)]),
  ["limit", readLimit],
  ["hide", readHidden],
  ["standards", readStandards],
  ["pin", readPin],
  ["chosen", readChosen],
]);

function resetView() {
  const [x, y] = firstAxes, familyIsOn = data.families.map(() => true);
  Object.assign(state, { x, y, colour: null, zoom: { x: null, y: null }, familyIsOn, showsStandards: true });
  Object.assign(state, { chosen: null, pinned: [] });
  for (const field of offered) field.isLog = field.isUsuallyLog;
}

let written = null; // the view that the address stands for
let lastControl = null; // what had the focus when it was written
export let ignored = []; // the parts of the address that could not be used

// Show the view in this text. Whatever it does not say, or says wrongly, is as on a new page.
export function openView(text) {
  const parts = new URLSearchParams(text), limits = new Map();
  resetView();
  const unusable = [...parts].filter(([key]) => !READERS.has(key));
  for (const [key, read] of READERS) {
    for (const value of parts.getAll(key)) if (!read(value, limits)) unusable.push([key, value]);
  }
  const searched = firstAxes.filter(field => data.axes.includes(field.name) && offered.includes(field));
  replaceLimits(parts.has("limit") ? limits : new Map(searched.map(field => [field, OPEN])));
  ignored = unusable.map(([key, value]) => (value ? `${key}=${value}` : key));
  written = viewText();
  lastControl = null;
}

export const readAddress = () => openView(location.hash.slice(1));

// In a frame with `srcdoc`, a bare "#..." would be taken as a part of the notebook's own address.
const addressOf = view => `${location.href.split("#")[0]}#${view}`;

// A frame shares its history with the notebook around it, so it adds no step that Back would have to undo.
function store(view, isNewStep) {
  try {
    history[isNewStep && window === top ? "pushState" : "replaceState"](null, "", addressOf(view));
  } catch (error) {
    // Some frames may not change their address. "Copy link" does not depend on it.
    if (error.name !== "SecurityError") throw error;
  }
}

// Each change is a step for Back, but a run of changes with one slider or arrow is a single step.
export function writeAddress() {
  const view = viewText(), control = document.activeElement;
  if (view === written) return;
  store(view, !(control === lastControl && control?.matches("[type=range], #previous, #next")));
  [written, lastControl, ignored] = [view, control, []];
}

export function openLink(link) {
  openView(link.slice(link.indexOf("#") + 1).trim());
  store(written, true);
}

export function copyLink() {
  const view = viewText();
  if (["file:", "http:", "https:"].includes(location.protocol)) return copy(addressOf(view), "Copied a link to this view.");
  return copy(`#${view}`, "Copied this view. To open it, put it after the page's address, or paste it into Find.");
}
