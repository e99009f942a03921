// Drawing the plot on a canvas.

import { exclusions } from "explorer.chosen.js";
import { frame, isInView, pixelOf, pointOf, rounded, scaledExtent, tickValues } from "explorer.scales.js";
import {
  basisOf, data, foundRows, grouped, headingOf, isPartial, nameOf, scaled, sets, standardOf, unscaled,
} from "explorer.sets.js";
import { ENDS, isDrawn, isPlaced, meetsAll, shownStandards, state } from "explorer.state.js";

export const GREY = "#8a8a8a";
const INK = "#1d232a", SOFT = "#4d5761", GRID = "#e9ecef", PALE = "#dde1e5", FAINT = "#c3c9cf", RED = "#d55e00";
const DASHES = { stateless: [], stateful: [6, 3], lattice: [1.5, 2.5] }; // of each kind's front, as in explorer.css
const LIMIT_DASHES = [4, 4];
const VIRIDIS = [[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [253, 231, 37]];
const SHAPE_PIXELS = 12; // the side of the square that holds each of these SVG paths
const SHAPES = [
  "M6 0a6 6 0 0 0 0 12a6 6 0 0 0 0-12z", // circle
  "M1 1h10v10h-10z", // square
  "M6 0l6 12h-12z", // triangle
  "M6 0l6 6l-6 6l-6-6z", // diamond
  "M0 0h12l-6 12z", // triangle that points down
  "M4 0h4v4h4v4h-4v4h-4v-4h-4v-4h4z", // cross
  "M3 0l3 3l3-3l3 3l-3 3l3 3l-3 3l-3-3l-3 3l-3-3l3-3l-3-3z", // diagonal cross
];

// There are as many colours as shapes, so the shapes move on by one each time that the colours start again.
export const shapeOf = family => SHAPES[(family + Math.floor(family / SHAPES.length)) % SHAPES.length];
export const fontOf = font => `${font} system-ui, sans-serif`;

export function write(pen, text, x, y, { align = "center", font = "11px", colour = INK, isUpright = false } = {}) {
  pen.save();
  Object.assign(pen, { textAlign: align, textBaseline: "middle", font: fontOf(font), fillStyle: colour });
  pen.translate(x, y);
  if (isUpright) pen.rotate(-Math.PI / 2);
  pen.fillText(text, 0, 0);
  pen.restore();
}

function stroke(pen, corners, colour, width = 1, dashes = []) {
  pen.setLineDash(dashes);
  Object.assign(pen, { strokeStyle: colour, lineWidth: width }).beginPath();
  for (const [x, y] of corners) pen.lineTo(x, y);
  pen.stroke();
  pen.setLineDash([]);
}

function tickText(value) {
  const isShort = value === 0 || (Math.abs(value) < 1e6 && Math.abs(value) >= 1e-4);
  return isShort ? grouped(value) : value.toExponential().replace("+", "");
}

function drawAxes(pen) {
  const width = frame.x.pixels, height = frame.y.pixels;
  for (const value of tickValues("x")) {
    const x = pixelOf("x", value);
    stroke(pen, [[x, 0], [x, height]], GRID);
    write(pen, tickText(value), x, height + 11, { colour: SOFT });
  }
  for (const value of tickValues("y")) {
    const y = pixelOf("y", value);
    stroke(pen, [[0, y], [width, y]], GRID);
    write(pen, tickText(value), -4, y, { colour: SOFT, align: "right" });
  }
  stroke(pen, [[0, 0], [0, height], [width, height]], SOFT);
  write(pen, headingOf(state.x), width / 2, height + 32, { font: "bold 12px" });
  write(pen, state.x.name, width / 2, height + 47, { font: "12px" });
  write(pen, headingOf(state.y), -78, height / 2, { font: "bold 12px", isUpright: true });
  write(pen, state.y.name, -63, height / 2, { font: "12px", isUpright: true });
}

function shadeAt(share) {
  const place = share * (VIRIDIS.length - 1), below = Math.min(Math.floor(place), VIRIDIS.length - 2);
  const mixed = VIRIDIS[below].map((low, part) => low + (VIRIDIS[below + 1][part] - low) * (place - below));
  return `rgb(${mixed.map(Math.round)})`;
}

// Draw the bar that explains a field's colours, and return a function that gives each set's colour.
function drawColourBar(pen, field) {
  const [low, high] = scaledExtent(field, foundRows), left = frame.x.pixels + 6, height = frame.y.pixels;
  const shareOf = value => (scaled(field, value) - low) / (high - low || 1);
  for (let y = 0; y < height; y++) stroke(pen, [[left, y], [left + 9, y]], shadeAt(1 - y / height), 2);
  const ticks = [0.02, 0.25, 0.5, 0.75, 0.98].map(share => unscaled(field, low + share * (high - low)));
  for (const value of new Set(ticks.map(tick => rounded(field, tick, (ticks[4] - ticks[0]) / 20)))) {
    const share = shareOf(value);
    if (share >= 0 && share <= 1) write(pen, tickText(value), left + 12, (1 - share) * height, { align: "left" });
  }
  write(pen, `${field.name} (${basisOf(field)})`, left + 68, height / 2, { isUpright: true });
  return row => (isPlaced(field, row) ? shadeAt(shareOf(field.values[row])) : GREY);
}

function markerOf(shape, size) {
  const marker = new Path2D(), scale = size / SHAPE_PIXELS;
  marker.addPath(new Path2D(shape), { a: scale, d: scale, e: -size / 2, f: -size / 2 });
  return marker;
}

function drawMarker(pen, { x, y }, marker, colour) {
  pen.fillStyle = colour;
  pen.translate(x, y);
  pen.fill(marker);
  pen.translate(-x, -y);
}

// Tens of thousands of markers would make a drag slow, so only the first in each square of 2 pixels is drawn.
function drawMarkers(pen, rows, shape, size, colourOf) {
  const marker = markerOf(shape, size), taken = new Uint8Array(frame.width * frame.height);
  for (const row of rows) {
    const point = pointOf(row), square = Math.floor(point.y / 2) * frame.width + Math.floor(point.x / 2);
    if (!isInView(point) || taken[square]) continue;
    taken[square] = 1;
    drawMarker(pen, point, marker, colourOf(row));
  }
}

function drawRing(pen, { x, y }, size, colour, width) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width }).beginPath();
  pen.arc(x, y, size / 2, 0, 2 * Math.PI);
  pen.stroke();
}

// A chosen set that is left out has a grey ring, which is struck through.
function drawChosen(pen, { x, y }, row) {
  const isExcluded = exclusions(row).length > 0;
  drawRing(pen, { x, y }, 16, isExcluded ? GREY : RED, 2.5);
  if (isExcluded) stroke(pen, [[x - 8, y + 8], [x + 8, y - 8]], GREY, 2);
}

function drawBadge(pen, point, row, place) {
  drawMarker(pen, point, markerOf(SHAPES[0], 19), "#fff");
  drawMarker(pen, point, markerOf(SHAPES[0], 16), exclusions(row).length ? GREY : INK);
  write(pen, String(place + 1), point.x, point.y + 0.5, { font: "bold 10px", colour: "#fff" });
}

// A pin's number stands off from its set, toward the middle of the plot, so that it hides neither the set nor the front.
function badgeOf(row) {
  const { x, y } = pointOf(row);
  return { x: x + (x > frame.x.pixels - 26 ? -16 : 16), y: y + (y < 26 ? 16 : -16), half: 9 };
}

function drawPin(pen, row, place) {
  const point = pointOf(row), badge = badgeOf(row);
  stroke(pen, [[point.x, point.y], [badge.x, badge.y]], INK, 1.2);
  drawMarker(pen, point, markerOf(SHAPES[0], 5), INK);
  drawBadge(pen, badge, row, place);
}

const sample = (colour, dashes) => (pen, { x, y }) => stroke(pen, [[x - 11, y], [x + 11, y]], colour, 1.5, dashes);

// Each of these draws one thing that the plot has, at a point, for a legend.
export const symbols = {
  family: (place, colour) => (pen, point) => drawMarker(pen, point, markerOf(shapeOf(place), 10), colour),
  standard: (pen, point) => drawRing(pen, point, 9, SOFT, 1.1),
  outside: (pen, point) => drawMarker(pen, point, markerOf(SHAPES[0], 8), PALE),
  limit: sample(RED, LIMIT_DASHES),
  front: kind => sample(INK, DASHES[kind]),
  pin: (row, place) => (pen, point) => drawBadge(pen, point, row, place),
  chosen: row => (pen, point) => drawChosen(pen, point, row),
};

export const frontText = ({ kind, rows }) => `Front of the ${kind} sets: ${sets(rows.length)}`;

function drawFront(pen, { kind, rows }) {
  const points = rows.filter(isDrawn).map(pointOf);
  const steps = points.flatMap(({ x, y }, place) => [[x, y], [points[place + 1]?.x ?? x, y]]);
  stroke(pen, steps, INK, 1.5, DASHES[kind]);
}

// Return the ends of the line across the plot on which an axis has this value, or null if it is out of view.
function lineAt(axis, value) {
  const at = pixelOf(axis, value);
  if (!(at >= 0 && at <= frame[axis].pixels)) return null;
  return axis === "x" ? [[at, 0], [at, frame.y.pixels]] : [[0, at], [frame.x.pixels, at]];
}

// A point at a figure that counts only a part of the work would look cheaper than the set is. So the set is
// drawn as a line, at its place on the other axis. Return the labels of the lines.
function drawPartial(pen, rows) {
  const labels = [];
  for (const [axis, other] of [["x", "y"], ["y", "x"]]) {
    for (const row of rows.filter(each => isPartial(state[other], each))) {
      const line = lineAt(axis, state[axis].values[row]);
      if (!line) continue;
      stroke(pen, line, SOFT, 1.5, DASHES.lattice);
      const point = axis === "x" ? { x: line[0][0], y: 30 } : { x: frame.x.pixels - 30, y: line[0][1] };
      labels.push({ text: `${nameOf(row)}: cost unknown`, point });
    }
  }
  return labels;
}

// On the page the limits are elements, so that they can be dragged. This draws them for a picture.
export function drawLimits(pen) {
  pen.translate(frame.margin.left, frame.margin.top);
  for (const axis of ["x", "y"]) {
    const lines = ENDS.map(end => lineAt(axis, state.limits.get(state[axis])?.[end]));
    for (const line of lines.filter(Boolean)) stroke(pen, line, RED, 1.5, LIMIT_DASHES);
  }
  pen.translate(-frame.margin.left, -frame.margin.top);
}

// Each label takes the first corner of its point that is in the plot and clear of the other labels and the pins.
function drawLabels(pen, labels) {
  const corners = [-15, 15, -32, 32].flatMap(down => [[1, down], [-1, down]]);
  const boxes = state.pinned.filter(isDrawn).map(badgeOf);
  const isFree = ({ x, y, half }) =>
    isInView({ x: x - half, y: y - 8 }) && isInView({ x: x + half, y: y + 8 }) &&
    boxes.every(other => Math.abs(x - other.x) > half + other.half || Math.abs(y - other.y) > 16);
  for (const { text, point } of labels) {
    const half = text.length * 3.4 + 3;
    const box = corners.map(([side, down]) => ({ x: point.x + side * (half + 9), y: point.y + down, half, side })).find(isFree);
    if (!box || !isInView(point)) continue;
    boxes.push(box);
    stroke(pen, [[point.x, point.y], [box.x - box.side * half, box.y]], SOFT, 0.8);
    pen.fillStyle = "#fffc";
    pen.fillRect(box.x - half, box.y - 8, 2 * half, 16);
    write(pen, text, box.x, box.y);
  }
}

// `ratio` is the number of the canvas's pixels across one of the page's. The pen is left at that scale.
export function drawPlot(canvas, ratio) {
  const { selection } = state;
  const pen = canvas.getContext("2d");
  pen.fillStyle = "#fff";
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.scale(ratio, ratio);
  pen.save();
  pen.translate(frame.margin.left, frame.margin.top);
  drawAxes(pen);
  const shadeOf = state.colour && drawColourBar(pen, state.colour);
  pen.beginPath();
  pen.rect(0, 0, frame.x.pixels, frame.y.pixels);
  pen.clip();
  drawMarkers(pen, selection.outside, SHAPES[0], 4.5, () => PALE);
  const labels = drawPartial(pen, selection.rows);
  pen.globalAlpha = 0.75;
  data.families.forEach((family, place) => {
    const size = family.size > 1000 ? 4.5 : family.size > 100 ? 6.5 : 8;
    drawMarkers(pen, selection.byFamily[place], shapeOf(place), size, shadeOf ?? (() => family.colour));
  });
  pen.globalAlpha = 1;
  for (const front of selection.fronts) drawFront(pen, front);
  for (const row of shownStandards()) drawRing(pen, pointOf(row), 9, meetsAll(row) ? SOFT : FAINT, 1.1);
  const labelled = shownStandards().filter(row => standardOf(row).isLabelled);
  drawLabels(pen, [...labels, ...labelled.map(row => ({ text: standardOf(row).shortName, point: pointOf(row) }))]);
  for (const [place, row] of state.pinned.entries()) if (isInView(pointOf(row))) drawPin(pen, row, place);
  if (state.chosen !== null) drawChosen(pen, pointOf(state.chosen), state.chosen);
  pen.restore();
}
