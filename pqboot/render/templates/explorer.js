// What each button does, and when to redraw.

import { copyLink, openLink, readAddress, writeAddress } from "explorer.address.js";
import { exclusions, showChosen, stepAlongFronts, togglePin } from "explorer.chosen.js";
import { showComparison } from "explorer.compare.js";
import { showControls, wireControls } from "explorer.controls.js";
import { downloadCsv } from "explorer.csv.js";
import { byId, copy, fill, make } from "explorer.dom.js";
import { wireFind } from "explorer.find.js";
import { clearLimits, limitOn, placeLines, sliderOf } from "explorer.limits.js";
import { furtherCommand, showNotes } from "explorer.notes.js";
import { downloadPicture } from "explorer.picture.js";
import { drawPlot, frontText } from "explorer.plot.js";
import { wirePointer } from "explorer.pointer.js";
import { frame, pointOf, rangeOf, reframe } from "explorer.scales.js";
import { cellText, fields, foundCount, grouped, nameOf, sets, statusOf } from "explorer.sets.js";
import { choose, isDrawn, plotted, refresh, select, state } from "explorer.state.js";

const plot = byId("plot");
// These are two of the layouts in explorer.css. Only the wide one has the chosen set beside the plot.
const PHONE = "(max-width: 47.99rem)", WIDE = "(min-width: 75rem) and (min-height: 36rem)";
let isHeld = false; // whether the pointer is down, or a key is repeating
let mustReveal = false; // whether to scroll to the chosen set's figures once they are shown

function showCounts() {
  const { rows, fronts } = state.selection;
  byId("count").value = `${grouped(rows.length)} of ${sets(foundCount)} selected`;
  byId("download").disabled = byId("fit").disabled = !rows.length;
  byId("previous").disabled = byId("next").disabled = !fronts.length;
  plot.setAttribute("aria-label", `Plot of ${state.y.name} against ${state.x.name}`);
}

function showKey() {
  const item = front => make("span", {}, make("i", { className: `stroke ${front.kind}` }), frontText(front));
  fill(byId("key"), state.selection.fronts.map(item));
}

function draw() {
  state.selection = select();
  reframe(plot.clientWidth, plot.clientHeight);
  Object.assign(plot, { width: frame.width * devicePixelRatio, height: frame.height * devicePixelRatio });
  drawPlot(plot, devicePixelRatio);
  placeLines();
  showCounts();
  showControls();
  // Text that came or went could move the slider that is held, and a drag is only one step for Back.
  if (!isHeld) {
    writeAddress();
    showKey();
    showNotes();
    showChosen();
    showComparison();
    if (mustReveal) byId("chosen").scrollIntoView({ block: "nearest" });
    mustReveal = false;
  }
  plot.ariaBusy = "false";
}

// However many changes come between two frames, they are drawn once.
function drawSoon() {
  if (plot.ariaBusy !== "true") requestAnimationFrame(draw);
  plot.ariaBusy = "true";
}

function hold(isDown) {
  const wasHeld = isHeld;
  isHeld = isDown;
  if (wasHeld && !isDown) refresh();
}

// Show the tip of a set, or hide it if `row` is null.
function showTip(row) {
  const tip = byId("tip");
  tip.hidden = row === null;
  plot.classList.toggle("over", row !== null);
  if (row === null) return;
  const figures = plotted().map(field => `${field.name}: ${cellText(field, row)}`);
  tip.replaceChildren(...[nameOf(row), ...figures, statusOf(row), ...exclusions(row)].map(text => make("p", {}, text)));
  const point = pointOf(row), x = frame.margin.left + point.x, y = frame.margin.top + point.y;
  const above = y - tip.offsetHeight - 14;
  tip.style.left = `${Math.max(0, Math.min(x + 12, frame.width - tip.offsetWidth))}px`;
  tip.style.top = `${above >= 0 ? above : y + 14}px`;
}

const copyName = () => copy(nameOf(state.chosen), `Copied ${nameOf(state.chosen)}`);

// A finger only chooses. On a phone the figures come up right under the plot, where a message would cover them.
function onClick(row, event) {
  choose(row);
  mustReveal = matchMedia(PHONE).matches;
  if (event.shiftKey) togglePin(state.chosen);
  else if (event.pointerType !== "touch") copyName();
}

function zoomTo(rows) {
  for (const axis in state.zoom) state.zoom[axis] = rows?.length ? rangeOf(state[axis], rows) : null;
  refresh();
}

function addLimit() {
  sliderOf(limitOn(fields.get(byId("new-limit").value)), "most").focus();
  refresh();
}

function unpinAll() {
  state.pinned = [];
  byId("find").focus();
  refresh();
}

function goToComparison() {
  byId("comparison").scrollIntoView();
  byId("comparison").focus({ preventScroll: true });
}

const ACTIONS = {
  "add-limit": addLimit,
  clear: clearLimits,
  fit: () => zoomTo(state.selection.rows.filter(isDrawn)),
  whole: () => zoomTo(null),
  link: copyLink,
  picture: downloadPicture,
  download: () => downloadCsv(select().rows, "selection.csv"),
  previous: () => stepAlongFronts(-1),
  next: () => stepAlongFronts(1),
  copy: copyName,
  pin: () => togglePin(state.chosen),
  compare: goToComparison,
  "download-pinned": () => downloadCsv(state.pinned, "pinned.csv"),
  "unpin-all": unpinAll,
  "copy-command": () => copy(furtherCommand(), "Copied the command."),
};
for (const [id, action] of Object.entries(ACTIONS)) byId(id).addEventListener("click", action);

addEventListener("statechange", drawSoon);
addEventListener("pageshow", refresh); // by which time the browser has put back any old values of the controls
addEventListener("hashchange", () => {
  showTip(null);
  readAddress();
  refresh();
});
addEventListener("pointerdown", event => {
  showTip(null);
  hold(event.button === 0 && !event.target.closest("select")); // A menu may keep the release to itself.
});
addEventListener("keydown", event => hold(event.repeat && event.target.matches("[type=range], select")));
for (const type of ["pointerup", "pointercancel", "keyup", "blur"]) addEventListener(type, () => hold(false));
new ResizeObserver(refresh).observe(plot);
plot.addEventListener("dblclick", () => zoomTo(null));
wirePointer(plot, showTip, onClick);
wireControls();
wireFind(link => {
  openLink(link);
  refresh();
});
byId("more").open = matchMedia(WIDE).matches; // Under the plot, they would push the notes out of sight.
readAddress();
draw();
