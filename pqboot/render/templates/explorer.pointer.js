// The pointer on the plot: finding the set under it, and zooming to a box that it drags.

import { byId } from "explorer.dom.js";
import { canZoomTo, frame, isInView, pointOf } from "explorer.scales.js";
import { markedRows, refresh, shownStandards, state } from "explorer.state.js";

const REACH = 20; // pixels, within which the pointer is at a marker
const LEAST_BOX = 8; // pixels, under which a drag is a click

const pointerAt = event => ({ x: event.offsetX - frame.margin.left, y: event.offsetY - frame.margin.top });

// Return the marked, standard or selected set that is nearest to the pointer, or null if none is within reach.
function rowNear(pointer) {
  let nearest = null, least = REACH;
  for (const row of [...markedRows(), ...shownStandards(), ...state.selection.rows]) {
    const point = pointOf(row), distance = Math.hypot(point.x - pointer.x, point.y - pointer.y);
    if (distance < least && isInView(point)) [nearest, least] = [row, distance];
  }
  return nearest;
}

// Return the box between two points, or null if it is too small to be meant. A thin one spans the plot.
function boxBetween(start, end) {
  const isLong = axis => Math.abs(end[axis] - start[axis]) >= LEAST_BOX;
  const span = axis => (isLong(axis) ? [start[axis], end[axis]].sort((a, b) => a - b) : [0, frame[axis].pixels]);
  return isLong("x") || isLong("y") ? { x: span("x"), y: span("y") } : null;
}

function showBox(box) {
  byId("box").hidden = !box;
  if (!box) return;
  const { x: [left, right], y: [top, bottom] } = box;
  byId("box").style.inset = `${top}px ${frame.x.pixels - right}px ${frame.y.pixels - bottom}px ${left}px`;
}

function zoomToBox({ x: [left, right], y: [top, bottom] }) {
  const at = ({ range: [low, high], pixels }, pixel) => low + (high - low) * pixel / pixels;
  const x = [left, right].map(pixel => at(frame.x, pixel));
  const y = [bottom, top].map(pixel => at(frame.y, frame.y.pixels - pixel));
  if (canZoomTo(state.x, x) && canZoomTo(state.y, y)) state.zoom = { x, y };
  refresh();
}

// `onHover` is given a set or null, and `onClick` a set and the event. A finger that drags only scrolls the page.
export function wirePointer(plot, onHover, onClick) {
  let start = null, box = null;
  plot.addEventListener("pointerdown", event => {
    if (event.button !== 0) return;
    start = pointerAt(event);
    plot.setPointerCapture(event.pointerId);
  });
  plot.addEventListener("pointermove", event => {
    box = start && event.pointerType !== "touch" ? boxBetween(start, pointerAt(event)) : null;
    showBox(box);
    onHover(box ? null : rowNear(pointerAt(event)));
  });
  plot.addEventListener("pointerup", event => {
    const row = rowNear(pointerAt(event));
    if (box) zoomToBox(box);
    else if (start && row !== null) onClick(row, event);
  });
  plot.addEventListener("lostpointercapture", () => {
    start = box = null;
    showBox(null);
  });
  plot.addEventListener("pointerleave", () => onHover(null));
}
