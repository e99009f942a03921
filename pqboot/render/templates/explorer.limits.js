// Limits, and the three ways to set one: its sliders, its typed values, and its line on the plot.

import { byId } from "explorer.dom.js";
import { frame, rounded, shareOf, valueAt } from "explorer.scales.js";
import { extent, foundRows, grouped, headingOf, numberText, scaled, unscaled } from "explorer.sets.js";
import { ENDS, isSet, OPEN, refresh, state } from "explorer.state.js";

const SLIDER_STEPS = 200;
const LARGEST = 1e300;
const BYTE_UNITS = { kib: 2 ** 10, mib: 2 ** 20, gib: 2 ** 30 };
const lines = [...document.querySelectorAll(".line")];

// As on the command line: 4096, 2e9, 2^24 or 4 KiB. A comma only groups thousands.
function parseNumber(field, typed) {
  const text = typed.toLowerCase().replace(/[\s_]/g, "");
  const number = /^(-?(?:[1-9]\d{0,2}(?:,\d{3})+|\d*)(?:\.\d*)?(?:e[+-]?\d+)?)(?:\^([\d.]+))?([kmg]ib)?$/;
  const [, digits = "", power = 1, unit] = number.exec(text) ?? [];
  if (!/\d/.test(digits) || (unit && !field.name.includes("bytes"))) return NaN;
  const value = Number(digits.replaceAll(",", "")) ** Number(power) * (BYTE_UNITS[unit] ?? 1);
  return Number.isFinite(value) ? value : NaN;
}

// The shortest text that reads back as this very value.
function limitText(field, value) {
  const short = numberText(value);
  return parseNumber(field, short) === value ? short : grouped(value);
}

export function conditionText({ field, least, most }) {
  const [low, high] = [least, most].map(value => limitText(field, value));
  if (least === most) return `${field.name} = ${low}`;
  if (most === OPEN.most) return `${field.name} ≥ ${low}`;
  return `${least === OPEN.least ? "" : `${low} ≤ `}${field.name} ≤ ${high}`;
}

// A limit keeps to the numbers that `--where` takes, so that a further search can be given it.
const lowestOf = field => (field.mayBeNegative ? -LARGEST : 0);
export const isAllowed = (field, value) => value >= lowestOf(field) && value <= LARGEST;

// A slider spans the sets that were found. A short range of whole numbers has a step for each.
function sliderScale(field) {
  const ends = extent(field.values, foundRows, field.isLog);
  const [low, high] = ends[0] <= ends[1] ? ends : [1, 1];
  if (field.isWhole && high - low <= SLIDER_STEPS) {
    return { steps: Math.max(high - low, 1), valueAt: step => low + step, stepOf: value => value - low };
  }
  const start = scaled(field, low), width = (scaled(field, high) - start) / SLIDER_STEPS || 1;
  const exact = step => unscaled(field, start + step * width);
  return {
    steps: SLIDER_STEPS,
    valueAt: step => Math.min(high, Math.max(low, rounded(field, exact(step), exact(step + 1) - exact(step)))),
    stepOf: value => (scaled(field, Math.max(low, value)) - start) / width,
  };
}

export const sliderOf = (limit, end) => limit.element.querySelector(`.track .${end}`);
const boxOf = (limit, end) => limit.element.querySelector(`.ends .${end}`);

// The slider in hand is left where it is: rounding would otherwise pull it back.
function showLimit(limit, inHand = null) {
  const { field, scale, element } = limit;
  for (const end of ENDS) {
    const slider = sliderOf(limit, end), box = boxOf(limit, end), isOpen = limit[end] === OPEN[end];
    slider.max = scale.steps;
    if (slider !== inHand) slider.value = Math.max(0, Math.min(scale.steps, scale.stepOf(limit[end])));
    box.value = isOpen ? "" : limitText(field, limit[end]);
    box.removeAttribute("aria-invalid");
    slider.setAttribute("aria-valuetext", box.value || "no limit");
    element.style.setProperty(`--${end}`, `${(100 * slider.value) / scale.steps}%`);
  }
  // Where the thumbs meet, the one on top must be the one that has room to move.
  const lower = sliderOf(limit, "least");
  lower.classList.toggle("above", lower.value > scale.steps / 2);
  element.classList.toggle("set", isSet(limit));
  element.querySelector(".error").textContent = "";
}

export function rescaleLimit(limit) {
  limit.scale = sliderScale(limit.field);
  showLimit(limit);
}

// One end stops at the other.
function moveEnd(limit, end, value, inHand = null) {
  limit[end] = end === "least" ? Math.min(value, limit.most) : Math.max(value, limit.least);
  showLimit(limit, limit[end] === value ? inHand : null);
  refresh();
}

function slide(limit, end) {
  const slider = sliderOf(limit, end), step = slider.valueAsNumber;
  const isOpen = step === (end === "least" ? 0 : limit.scale.steps);
  moveEnd(limit, end, isOpen ? OPEN[end] : limit.scale.valueAt(step), slider);
}

function problemWith(limit, end, value) {
  if (Number.isNaN(value)) return "Type a number such as 4096, 1.5, 2e9 or 2^24.";
  if (value !== OPEN[end] && !isAllowed(limit.field, value)) return `Type a number from ${lowestOf(limit.field)} to ${LARGEST}.`;
  const crosses = end === "least" ? value > limit.most : value < limit.least;
  return crosses ? "The lower limit must not be above the upper one." : "";
}

function type(limit, end) {
  const box = boxOf(limit, end);
  const value = box.value.trim() ? parseNumber(limit.field, box.value) : OPEN[end];
  const problem = problemWith(limit, end, value);
  if (problem) {
    box.setAttribute("aria-invalid", "true");
    limit.element.querySelector(".error").textContent = problem;
    return;
  }
  limit[end] = value;
  showLimit(limit);
  refresh();
}

function removeLimit(limit) {
  state.limits.delete(limit.field);
  limit.element.remove();
  byId("new-limit").focus();
  refresh();
}

function wireEnd(limit, end, furthest) {
  const slider = sliderOf(limit, end), box = boxOf(limit, end);
  const label = `${limit.field.name}, at ${end}`;
  slider.setAttribute("aria-label", label);
  box.setAttribute("aria-label", label);
  box.placeholder = Number.isFinite(furthest) ? numberText(furthest) : "";
  slider.addEventListener("input", () => slide(limit, end));
  box.addEventListener("change", () => type(limit, end));
}

export function limitOn(field) {
  if (state.limits.has(field)) return state.limits.get(field);
  const element = byId("limit").content.firstElementChild.cloneNode(true);
  const limit = { field, element, ...OPEN }, remove = element.querySelector(".remove");
  element.setAttribute("aria-label", `Limit on ${field.name}`);
  Object.assign(element.querySelector("code"), { textContent: field.name, title: headingOf(field) });
  remove.setAttribute("aria-label", `Remove the limit on ${field.name}`);
  remove.addEventListener("click", () => removeLimit(limit));
  const [low, high] = extent(field.values, foundRows);
  wireEnd(limit, "least", low);
  wireEnd(limit, "most", high);
  state.limits.set(field, limit);
  byId("limits").append(element);
  rescaleLimit(limit);
  return limit;
}

// `limits` has the two ends for each field.
export function replaceLimits(limits) {
  state.limits.clear();
  byId("limits").replaceChildren();
  for (const [field, ends] of limits) showLimit(Object.assign(limitOn(field), ends));
}

export function clearLimits() {
  for (const limit of state.limits.values()) showLimit(Object.assign(limit, OPEN));
  refresh();
}

// On the worse side of each axis, a line that is not set waits at the edge to be dragged in.
function placeLine(line) {
  const { axis, end } = line.dataset, field = state[axis];
  const value = state.limits.get(field)?.[end] ?? OPEN[end], isOpen = value === OPEN[end];
  const share = isOpen ? Number(end === "most") : shareOf(axis, value);
  const isOnWorseSide = (end === "least") === field.moreIsBetter;
  line.hidden = !line.isHeld && (isOpen ? !isOnWorseSide : !(share >= 0 && share <= 1));
  line.classList.toggle("open", isOpen);
  line.style[axis === "x" ? "left" : "bottom"] = `${100 * share}%`;
  line.firstChild.textContent = isOpen
    ? `${axis === "x" ? "↔" : "↕"} limit`
    : `${end === "least" ? "≥" : "≤"} ${limitText(field, value)}`;
}

export function placeLines() {
  const { top, right, bottom, left } = frame.margin;
  byId("area").style.inset = `${top}px ${right}px ${bottom}px ${left}px`;
  lines.forEach(placeLine);
}

function dragLine(line, share) {
  const { axis, end } = line.dataset, field = state[axis];
  const isOpen = end === "most" ? share >= 1 : share <= 0, within = Math.max(0, Math.min(1, share));
  const value = valueAt(axis, within), step = valueAt(axis, within + 1 / frame[axis].pixels) - value;
  moveEnd(limitOn(field), end, isOpen ? OPEN[end] : Math.max(lowestOf(field), rounded(field, value, step)));
}

function wireLine(line) {
  const isAcross = line.dataset.axis === "x";
  const shareAt = (x, y) => {
    const area = byId("area").getBoundingClientRect();
    return isAcross ? (x - area.left) / area.width : (area.bottom - y) / area.height;
  };
  let grip = 0; // the label is beside its line, which must not jump to the pointer
  line.addEventListener("pointerdown", event => {
    const { left, bottom } = line.getBoundingClientRect();
    grip = shareAt(left, bottom) - shareAt(event.clientX, event.clientY);
    line.isHeld = true;
    line.setPointerCapture(event.pointerId);
  });
  line.addEventListener("pointermove", event => {
    if (line.isHeld) dragLine(line, grip + shareAt(event.clientX, event.clientY));
  });
  line.addEventListener("lostpointercapture", () => {
    line.isHeld = false;
    placeLine(line);
  });
}

lines.forEach(wireLine);
