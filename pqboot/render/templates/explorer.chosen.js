// The chosen set and the pinned ones: their figures, and whether the view leaves them out.

import { breakable, byId, fill, make, say } from "explorer.dom.js";
import { conditionText } from "explorer.limits.js";
import { isInView, pointOf } from "explorer.scales.js";
import { cellText, fields, gapOf, headingOf, NONE, nameOf, standardOf, statusOf } from "explorer.sets.js";
import {
  choose, isDrawn, isHidden, isPlaced, MOST_PINS, mainFields, meets, refresh, setLimits, state,
} from "explorer.state.js";

function missText(limit, row) {
  const { field } = limit, condition = conditionText(limit);
  if (!Number.isNaN(field.values[row])) return `Outside your limit ${condition}.`;
  const gap = gapOf(field, row);
  return gap === NONE ? `Outside your limit ${condition}: it has none.` : `Not tested against your limit ${condition} (${gap}).`;
}

// Return a sentence for each reason why the view, or the search before it, leaves a set out.
export function exclusions(row) {
  return [
    ...setLimits().filter(limit => !meets(limit, row)).map(limit => missText(limit, row)),
    ...(standardOf(row)?.misses ?? []),
    ...(isHidden(row) ? [standardOf(row) ? "The standard sets are hidden." : "Its family is hidden."] : []),
  ];
}

function absences(row) {
  if (isDrawn(row)) return isInView(pointOf(row)) ? [] : ["It lies beyond the zoomed plot."];
  const unplaced = [...new Set([state.x, state.y])].filter(field => !isPlaced(field, row));
  return unplaced.map(field => `Not plotted, since its ${field.name} is ${cellText(field, row)}.`);
}

export const verdicts = row => [...exclusions(row), ...absences(row)];
export const verdictLines = row => verdicts(row).map(text => make("p", { className: "verdict" }, text));
export const nameParts = row => breakable(nameOf(row), ",");

// Return the fields that follow the main ones, without the parameters that none of these sets has.
export function otherFields(rows) {
  const main = mainFields(), isAbsent = field => field.isParameter && rows.every(row => cellText(field, row) === NONE);
  return [...fields.values()].filter(x => !main.includes(x) && !["name", "status"].includes(x.name) && !isAbsent(x));
}

export function fieldHeading(field) {
  const about = make("small", {}, field.isNumeric && field.basis ? headingOf(field) : "");
  return make("th", { scope: "row", title: field.about }, make("code", {}, ...breakable(field.name, "_")), about);
}

export function figureCell(field, row) {
  const isNumber = field.isNumeric && !Number.isNaN(field.values[row]);
  return make("td", { className: isNumber ? "" : "text" }, cellText(field, row));
}

export function togglePin(row) {
  if (state.pinned.includes(row)) state.pinned = state.pinned.filter(other => other !== row);
  else if (state.pinned.length < MOST_PINS) state.pinned.push(row);
  else say(`At most ${MOST_PINS} sets can be pinned. Unpin one first.`);
  refresh();
}

export function stepAlongFronts(direction) {
  const rows = state.selection.fronts.flatMap(({ rows }) => (state.x.moreIsBetter ? rows.toReversed() : rows));
  const place = rows.indexOf(state.chosen);
  choose(rows.at(place < 0 ? Math.min(direction, 0) : (place + direction) % rows.length));
}

export function showChosen() {
  const row = state.chosen;
  byId("hint").hidden = row !== null;
  byId("chosen").hidden = byId("more").hidden = row === null;
  if (row === null) return;
  const figureRow = field => make("tr", {}, fieldHeading(field), figureCell(field, row));
  fill(byId("name"), [make("span", {}, ...nameParts(row))]);
  fill(byId("status"), [new Text(statusOf(row))]);
  fill(byId("verdicts"), verdictLines(row));
  byId("answer").classList.toggle("excluded", exclusions(row).length > 0);
  byId("pin").textContent = state.pinned.includes(row) ? "Unpin" : "Pin to compare";
  fill(byId("figures"), mainFields().map(figureRow));
  fill(byId("other-figures"), otherFields([row]).map(figureRow));
}
