// What the plot does not show, and the search that would find what may be missing from it.

import { ignored } from "explorer.address.js";
import { byId, fill, warning } from "explorer.dom.js";
import { data, familyOf, gapOf, isPartial, NONE, nameOf, sets, standardRows } from "explorer.sets.js";
import { ENDS, OPEN, plotted, setLimits, shownStandards, state } from "explorer.state.js";

const MOST_QUOTED = 3, LONGEST_QUOTE = 90; // of the parts of an address that were ignored

const PARTIAL = {
  "hashing only": "counts only its hashing, and not its arithmetic. Compare times on a device instead",
  "lower bound": "is only a lower bound on this device",
};

// Return a phrase for each reason why some of these sets have no value in a field.
function lackers(field, rows) {
  const lacking = field.lacking ? rows.filter(row => Number.isNaN(field.values[row])) : [];
  return Array.from(Map.groupBy(lacking, row => gapOf(field, row)), ([gap, some]) => {
    if (isPartial(field, some[0])) {
      const who = some.length === 1 ? nameOf(some[0]) : familyOf(some[0]).name;
      return `${who}, since ${field.name} ${PARTIAL[gap]}`;
    }
    if (gap === NONE) return `${sets(some.length)} with no ${field.name}`;
    return `${sets(some.length)} whose ${field.name} ${gap === "unknown" ? "is unknown" : gap}`;
  });
}

function gapNotes(field) {
  const fate = field === state.x || field === state.y ? "Not plotted" : "Drawn in grey", { rows } = state.selection;
  const unplaced = field.isLog && field.notPositive && rows.filter(row => field.values[row] <= 0).length;
  return [
    ...lackers(field, rows).map(phrase => `${fate}: ${phrase}.`),
    unplaced && `${fate}: ${sets(unplaced)} with ${field.name} of 0 or less, which a log scale lacks.`,
  ];
}

const limitNotes = ({ field }) => lackers(field, state.selection.outside).map(phrase => `A limit leaves out ${phrase}.`);

function standardsNote() {
  const missing = state.showsStandards && standardRows.length - shownStandards().length;
  return missing && `Not plotted: ${missing} of the standard sets, with no full figure or no place on these axes.`;
}

export function plotNotes() {
  return [
    !state.selection.rows.length && "No set is selected. Loosen a limit, or turn a family on.",
    ...plotted().flatMap(gapNotes),
    ...setLimits().flatMap(limitNotes),
    standardsNote(),
  ].filter(Boolean);
}

const isScore = field => field.name === "score";
const isSearched = field => isScore(field) || data.axes.includes(field.name);
const setEnds = limit => ENDS.filter(end => limit[end] !== OPEN[end]);

// The search kept only its own front. That holds the best sets under a limit on the worse side of one of its
// axes, but it promises nothing on any other axis or under any other limit.
export function mayMissSets() {
  const isKept = (field, end) => isSearched(field) && end === (field.moreIsBetter ? "least" : "most");
  const limitsAreKept = setLimits().every(limit => setEnds(limit).every(end => isKept(limit.field, end)));
  return !(isSearched(state.x) && isSearched(state.y) && limitsAreKept);
}

function goalOptions() {
  const shown = [...new Set([state.x, state.y])], { axes, score } = data.command;
  if (shown.every(isSearched)) return [...axes, ...score];
  const needsScore = [...shown, ...setLimits().map(limit => limit.field)].some(isScore);
  const options = shown.filter(x => !isScore(x)).map(x => `--${x.moreIsBetter ? "maximize" : "minimize"} ${x.name}`);
  return [...options, ...(needsScore ? score : [])];
}

// Return the search that made the page, with the reader's axes and every one of the reader's limits.
export function furtherCommand() {
  const conditions = setLimits().filter(limit => !isScore(limit.field)).flatMap(limit =>
    setEnds(limit).map(end => `--where "${limit.field.name}${end === "least" ? ">=" : "<="}${limit[end]}"`));
  return [...data.command.settings, ...goalOptions(), ...conditions].join(" ");
}

function showFurtherSearch() {
  byId("further").hidden = !mayMissSets();
  if (byId("further").hidden) return;
  const provisos = data.command.unsaved.map(key => `First save the ${key}'s profile as ${key}.toml, with to_toml().`);
  if (setLimits().some(limit => isScore(limit.field))) provisos.push("A search cannot limit the score, so that limit is left out.");
  fill(byId("command"), [new Text(furtherCommand())]);
  byId("provisos").textContent = provisos.join(" ");
}

function addressNote() {
  const quoted = ignored.slice(0, MOST_QUOTED).map(x => `“${x.slice(0, LONGEST_QUOTE)}${x.length > LONGEST_QUOTE ? "…" : ""}”`);
  const more = ignored.length > MOST_QUOTED ? ` and ${ignored.length - MOST_QUOTED} more` : "";
  return `This may not be the view that was meant. The page could not use these parts of the address: ${quoted.join(", ")}${more}.`;
}

export function showNotes() {
  fill(byId("damage"), ignored.length ? [warning(addressNote())] : []);
  fill(byId("gaps"), plotNotes().map(note => warning(note)));
  showFurtherSearch();
}
