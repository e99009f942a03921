// The pinned sets side by side.

import { fieldHeading, figureCell, nameParts, otherFields, togglePin, verdictLines } from "explorer.chosen.js";
import { byId, fill, make } from "explorer.dom.js";
import { cellOf, cellText, grouped, nameOf, sets, statusOf } from "explorer.sets.js";
import { mainFields, state } from "explorer.state.js";

function unpin(row) {
  togglePin(row);
  byId(state.pinned.length ? "comparison" : "find").focus({ preventScroll: true }); // Its button is about to go.
}

function setHeading(row, place) {
  const button = make("button", { type: "button", ariaLabel: `Unpin ${nameOf(row)}`, onclick: () => unpin(row) }, "Unpin");
  const top = make("div", { className: "bar" }, make("span", {}, make("b", { className: "badge" }, place + 1)), button);
  const name = make("p", { className: "name" }, ...nameParts(row));
  return make("th", { scope: "col" }, top, name, make("p", {}, statusOf(row)), ...verdictLines(row));
}

// A ratio is given only between two full figures of a cost. Bits are logarithms already, and a parameter is no amount.
function ratioText(field, row) {
  if (!field.isNumeric || !field.basis || field.isBits) return "";
  const ratio = field.values[row] / field.values[state.pinned[0]];
  return ratio > 0 && ratio < Infinity && ratio !== 1 ? `× ${grouped(Number(ratio.toPrecision(3)))}` : "";
}

function comparedRow(field, className) {
  const cells = state.pinned.map(row => {
    const cell = figureCell(field, row), ratio = ratioText(field, row);
    if (ratio) cell.append(make("small", {}, ratio));
    return cell;
  });
  return make("tr", { className }, fieldHeading(field), ...cells);
}

export function showComparison() {
  const rows = state.pinned;
  byId("comparison").hidden = byId("compare").hidden = !rows.length;
  if (!rows.length) return;
  const differs = field => new Set(rows.map(row => cellOf(field.name, row) ?? cellText(field, row))).size > 1;
  const others = otherFields(rows), same = rows.length > 1 ? others.filter(field => !differs(field)) : [];
  const divider = make("tr", { className: "divider" }, make("th", { colSpan: rows.length + 1 }, make("span", {}, "The same in all")));
  byId("compare").textContent = `Compare ${sets(rows.length)} ↓`;
  byId("comparison-title").textContent = `${sets(rows.length)} pinned`;
  fill(byId("compared-sets"), [make("td"), ...rows.map(setHeading)]);
  fill(byId("compared"), [
    ...mainFields().map(field => comparedRow(field, "shown")),
    ...others.filter(field => !same.includes(field)).map(field => comparedRow(field, "")),
    ...(same.length ? [divider] : []),
    ...same.map(field => comparedRow(field, "same")),
  ]);
}
