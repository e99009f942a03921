// Finding a set by its name, in a combobox.

import { nameParts, togglePin } from "explorer.chosen.js";
import { byId, make } from "explorer.dom.js";
import { isInView, pointOf } from "explorer.scales.js";
import { grouped, rowsByName, standardsByName, statusOf } from "explorer.sets.js";
import { choose, isDrawn, state } from "explorer.state.js";

const MOST_LISTED = 30;
const box = byId("find"), list = byId("matches");

// As on the command line, case, hyphens and underscores make no difference.
const squashed = text => text.toLowerCase().replace(/[-_]/g, "");
const wordsOf = text => squashed(text).split(/[\s,:]+/).filter(Boolean);

let entries = null; // made on first use, since there may be tens of thousands
let listed = [], active = 0;

function entryOf([name, row]) {
  const standard = standardsByName.get(name);
  return { row, name: wordsOf(name).join(" "), text: ` ${wordsOf(`${name} ${standard?.shortName ?? ""} ${standard?.spec ?? ""}`).join(" ")} `, standard };
}

// A match has every word of the query. The very name comes first, then whole words, so that h=2 is before h=20.
function matching(query) {
  entries ??= Array.from(rowsByName, entryOf);
  const words = wordsOf(query), whole = words.join(" ");
  const rankOf = ({ name, text }) => (name === whole ? -1 : words.filter(word => !text.includes(` ${word} `)).length);
  return entries
    .filter(({ text }) => words.every(word => text.includes(word)))
    .map(entry => ({ row: entry.row, rank: rankOf(entry), isCustom: !entry.standard }))
    .sort((a, b) => a.rank - b.rank || a.isCustom - b.isCustom || a.row - b.row)
    .map(({ row }) => row);
}

function activate(place) {
  active = (place + listed.length) % listed.length;
  for (const option of list.children) option.ariaSelected = String(option === list.children[active]);
  box.setAttribute("aria-activedescendant", list.children[active].id);
  list.children[active].scrollIntoView({ block: "nearest" });
}

function close() {
  listed = [];
  byId("found").hidden = true;
  box.ariaExpanded = "false";
  box.removeAttribute("aria-activedescendant");
}

function accept(row, pins) {
  if (isDrawn(row) && !isInView(pointOf(row))) state.zoom = { x: null, y: null };
  choose(row);
  if (pins && !state.pinned.includes(row)) togglePin(row);
  box.value = "";
  close();
}

function optionOf(row, place) {
  const properties = { id: `match-${place}`, role: "option", onclick: event => accept(row, event.shiftKey) };
  return make("li", properties, make("code", {}, ...nameParts(row)), make("small", {}, statusOf(row)));
}

function summaryOf(count) {
  if (!count) return "No set on this page has such a name. The page holds only the fronts and the standard sets.";
  const first = count > MOST_LISTED ? `The first ${MOST_LISTED} of ${grouped(count)}. ` : "";
  return `${first}Enter chooses, and Shift+Enter pins too.`;
}

function open() {
  close();
  if (!wordsOf(box.value).length) return;
  const rows = matching(box.value);
  listed = rows.slice(0, MOST_LISTED);
  list.replaceChildren(...listed.map(optionOf));
  byId("match-count").value = summaryOf(rows.length);
  byId("found").hidden = false;
  box.ariaExpanded = "true";
  if (listed.length) activate(0);
}

function onKey(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "Escape") close();
  else if (step && listed.length) activate(active + step);
  else if (step) open();
  else if (event.key === "Enter" && listed.length) accept(listed[active], event.shiftKey);
  else return;
  event.preventDefault();
}

// A frame has no address bar, so a link that is pasted here is given to `onLink`.
export function wireFind(onLink) {
  box.addEventListener("input", () => {
    if (/#\w+=/.test(box.value)) {
      onLink(box.value);
      box.value = "";
    }
    open();
  });
  box.addEventListener("keydown", onKey);
  box.addEventListener("blur", close);
  byId("found").addEventListener("mousedown", event => event.preventDefault()); // The box keeps the focus.
  addEventListener("keydown", event => {
    if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("[type=text]")) return;
    event.preventDefault();
    box.focus();
  });
}
