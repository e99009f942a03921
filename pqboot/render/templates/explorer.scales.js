// The plot's ranges and margins, and the way from a value to a pixel and back.
// Pixels count from the top left corner of the area inside the axes.

import { extent, foundRows, isPartial, scaled, unscaled } from "explorer.sets.js";
import { isDrawn, isFamilyOn, markedRows, shownStandards, state } from "explorer.state.js";

const FURTHEST = 1e100; // of a zoom from zero, which is beyond any figure

export let frame = null; // the size, margins and ranges of what was last drawn

export const scaledExtent = (field, rows) => extent(field.values, rows, field.isLog).map(x => scaled(field, x));

export function rangeOf(field, rows) {
  const [low, high] = scaledExtent(field, rows);
  if (!(low <= high)) return [0, 1];
  const room = (high - low) * 0.06 || (field.isLog ? 0.3 : Math.abs(low) * 0.1 || 1);
  return [low - room, high + room];
}

// Whether a range, in the scale's units, is finite and wide enough for a float to tell its ticks apart.
export function canZoomTo(field, [low, high]) {
  const furthest = scaled(field, FURTHEST);
  return low >= -furthest && high <= furthest && high - low > 1e-9 * Math.max(1, Math.abs(low), Math.abs(high));
}

// The limits play no part, so the axes stand still while one is dragged.
export function reframe(width, height) {
  const shown = foundRows.filter(isFamilyOn).concat(shownStandards(), markedRows());
  // A set with a partial figure on one axis is drawn as a line, at its place on the other.
  const rows = shown.filter(row => isDrawn(row) || isPartial(state.x, row) || isPartial(state.y, row));
  const margin = { left: 92, right: state.colour ? 86 : 14, top: 14, bottom: 58 };
  const along = (axis, pixels) => ({ pixels, range: state.zoom[axis] ?? rangeOf(state[axis], rows) });
  const x = along("x", width - margin.left - margin.right), y = along("y", height - margin.top - margin.bottom);
  frame = { width, height, margin, x, y };
}

// A share runs from 0, at the left or the bottom of the plot, to 1.
export function shareOf(axis, value) {
  const [low, high] = frame[axis].range;
  return (scaled(state[axis], value) - low) / (high - low);
}

export function valueAt(axis, share) {
  const [low, high] = frame[axis].range;
  return unscaled(state[axis], low + share * (high - low));
}

export function pixelOf(axis, value) {
  const share = shareOf(axis, value);
  return (axis === "x" ? share : 1 - share) * frame[axis].pixels;
}

export const pointOf = row => ({ x: pixelOf("x", state.x.values[row]), y: pixelOf("y", state.y.values[row]) });
export const isInView = ({ x, y }) => x >= 0 && x <= frame.x.pixels && y >= 0 && y <= frame.y.pixels;

// Round to a multiple of the power of ten below `step`, which on a log scale is at most a tenth of the value.
export function rounded(field, value, step) {
  const finest = field.isLog ? Math.min(step, value / 10) : step;
  const unit = Math.max(10 ** Math.floor(Math.log10(finest)), field.isWhole ? 1 : 0);
  return unit > 0 ? Number((Math.round(value / unit) * unit).toPrecision(14)) : value;
}

// Return the densest of these rows of round numbers whose labels have room, or else evenly spaced ones.
export function tickValues(axis) {
  const field = state[axis], low = valueAt(axis, 0), high = valueAt(axis, 1);
  const most = Math.max(3, frame[axis].pixels / (axis === "x" ? 62 : 34));
  const from = (first, last) => Array.from({ length: Math.max(0, last - first + 1) }, (_, x) => first + x);
  const inView = values => values.filter(value => value >= low && value <= high);
  if (field.isLog && high > 4 * low) {
    const tens = from(Math.floor(Math.log10(low)), Math.ceil(Math.log10(high)));
    const rows = [[1, 1.5, 2, 3, 5, 7], [1, 2, 5], [1, 3], [1]];
    const ticks = rows.map(row => inView(tens.flatMap(power => row.map(x => Number(`${x}e${power}`)))));
    const every = Math.ceil(ticks[3].length / most);
    return ticks.find(row => row.length <= most) ?? ticks[3].filter((_, place) => place % every === 0);
  }
  const least = Math.max((high - low) / (field.isLog ? most / 1.5 : most), field.isWhole ? 1 : 0);
  const step = [1, 2, 5, 10].map(x => x * 10 ** Math.floor(Math.log10(least))).find(x => x >= least);
  const first = Math.ceil(low / step);
  return from(0, Math.floor(high / step) - first).map(x => Number(((first + x) * step).toPrecision(14)));
}
