// The view that the reader has made, and which sets it selects.

import {
  data, familyOf, firstAxes, foundCount, foundRows, nameOf, rowsByName, standardRows, standardsByName,
} from "explorer.sets.js";

export const MOST_PINS = 12;
export const ENDS = ["least", "most"];
export const OPEN = { least: -Infinity, most: Infinity };

// explorer.address.js fills it in, and keeps all of it but the selection in the address.
export const state = {
  x: null,
  y: null,
  colour: null,
  zoom: { x: null, y: null }, // in the scale's units; null shows everything
  limits: new Map(), // by field; an end that is not set is infinite
  familyIsOn: [],
  showsStandards: true,
  chosen: null,
  pinned: [],
  selection: null, // what `select` gave when the page was last drawn
};

// Whoever changes the state calls this, and the page is drawn again.
export const refresh = () => dispatchEvent(new Event("statechange"));

export function choose(row) {
  state.chosen = rowsByName.get(nameOf(row));
  refresh();
}

export const isSet = limit => limit.least > -Infinity || limit.most < Infinity;
export const setLimits = () => [...state.limits.values()].filter(isSet);
export const plotted = () => [...new Set([state.x, state.y, state.colour].filter(Boolean))];
export const markedRows = () => [...new Set([...state.pinned, state.chosen])].filter(row => row !== null);

// The fields that the reader is looking at, which come first wherever a set's figures are listed.
export const mainFields = () => [...new Set([...plotted(), ...firstAxes, ...setLimits().map(limit => limit.field)])];

// Whether a value has a place on its field's scale.
export const isPlaced = (field, row) => field.values[row] > (field.isLog ? 0 : -Infinity);
export const isDrawn = row => isPlaced(state.x, row) && isPlaced(state.y, row);
export const isFamilyOn = row => row < foundCount && state.familyIsOn[data.familyOf[row]];
export const isHidden = row => !isFamilyOn(row) && !(state.showsStandards && standardsByName.has(nameOf(row)));
export const shownStandards = () => (state.showsStandards ? standardRows.filter(isDrawn) : []);

// An unknown passes no limit, as in the search itself.
export const meets = ({ field, least, most }, row) => field.values[row] >= least && field.values[row] <= most;
export const meetsAll = row => setLimits().every(limit => meets(limit, row));

// No figure weighs state or a lattice, so each kind of set has a front of its own, as in the search.
const KINDS = [...new Set(data.families.map(family => family.kind))].sort().reverse();
const signOf = field => (field.moreIsBetter ? -1 : 1);
let sorted = {};

// Return the sets with the best first. The order is kept while the axes stay, so that a drag sorts nothing.
function orderOn(x, y) {
  if (sorted.x !== x || sorted.y !== y) {
    const by = (field, a, b) => signOf(field) * (field.values[a] - field.values[b]);
    const known = foundRows.filter(row => !Number.isNaN(x.values[row]) && !Number.isNaN(y.values[row]));
    sorted = { x, y, rows: known.sort((a, b) => by(x, a, b) || by(y, a, b)) };
  }
  return sorted.rows;
}

// Return those of some sets that no other of them beats on the two axes. Of a tie, the first is kept.
function unbeaten(isAmong) {
  const front = [], sign = signOf(state.y), values = state.y.values;
  let best = Infinity;
  for (const row of orderOn(state.x, state.y)) {
    if (sign * values[row] < best && isAmong(row)) {
      best = sign * values[row];
      front.push(row);
    }
  }
  return front;
}

export function select() {
  const limits = setLimits(), rows = [], outside = [], byFamily = data.families.map(() => []);
  const passes = row => limits.every(limit => meets(limit, row));
  for (const row of foundRows.filter(isFamilyOn)) {
    if (passes(row)) {
      rows.push(row);
      byFamily[data.familyOf[row]].push(row);
    } else outside.push(row);
  }
  const frontOf = kind => unbeaten(row => familyOf(row).kind === kind && isFamilyOn(row) && passes(row));
  const fronts = KINDS.map(kind => ({ kind, rows: frontOf(kind) })).filter(front => front.rows.length);
  return { rows, outside, byFamily, fronts };
}
