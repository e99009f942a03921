// The saved picture. It will be seen without the page, so it carries its own legend, settings and limits.

import { verdicts } from "explorer.chosen.js";
import { byId, download, make } from "explorer.dom.js";
import { conditionText } from "explorer.limits.js";
import { mayMissSets, plotNotes } from "explorer.notes.js";
import { drawLimits, drawPlot, fontOf, frontText, GREY, symbols, write } from "explorer.plot.js";
import { frame, reframe } from "explorer.scales.js";
import { briefCaution, data, foundCount, grouped, nameOf, sets, statusOf } from "explorer.sets.js";
import { meetsAll, select, setLimits, shownStandards, state } from "explorer.state.js";

// The picture is the same on any screen. These are in the page's pixels, and the file has RATIO for each.
const WIDTH = 1000, PLOT_HEIGHT = 560, MARGIN = 24, LINE = 19, INDENT = 32, GAP = 22, RATIO = 2;
const FONT = "12.5px";

function familyItem(family, place) {
  const colour = state.colour ? GREY : family.colour;
  return { text: [`${family.name} (${family.kind})`, briefCaution(family)].filter(Boolean).join(". "), symbol: symbols.family(place, colour) };
}

function legend() {
  const hasPale = state.selection.outside.length || !shownStandards().every(meetsAll);
  return [
    ...data.families.map(familyItem).filter((_, place) => state.familyIsOn[place]),
    shownStandards().length && { text: "Standard sets", symbol: symbols.standard },
    hasPale && { text: "Pale: outside a limit, or not tested against it", symbol: symbols.outside },
    setLimits().some(({ field }) => field === state.x || field === state.y) && { text: "Limit", symbol: symbols.limit },
    ...state.selection.fronts.map(front => ({ text: frontText(front), symbol: symbols.front(front.kind) })),
  ].filter(Boolean);
}

function markedSets() {
  const about = row => [`${nameOf(row)}.`, statusOf(row), ...verdicts(row)].join(" ");
  const pins = state.pinned.map((row, place) => ({ text: about(row), symbol: symbols.pin(row, place) }));
  return state.chosen === null ? pins : [...pins, { text: `Chosen: ${about(state.chosen)}`, symbol: symbols.chosen(state.chosen) }];
}

function captions() {
  const textOf = element => element.textContent.replace(/\s+/g, " ").trim();
  const termOf = setting => textOf(setting.firstChild).replace(/^Limits$/, "Limits of the search");
  const settings = Array.from(byId("searched").children, setting => `${termOf(setting)}: ${textOf(setting.lastChild)}`);
  const hidden = data.families.filter((_, place) => !state.familyIsOn[place]).map(family => family.name);
  return [
    `Limits of this view: ${setLimits().map(conditionText).join("; ") || "none"}.`,
    `${grouped(state.selection.rows.length)} of ${sets(foundCount)} selected.${hidden.length ? ` Hidden: ${hidden.join(", ")}.` : ""}`,
    `Searched with pqboot. ${settings.join(". ")}.`,
    `${textOf(byId("scope"))}${mayMissSets() ? " Better sets may be missing from this view." : ""}`,
    ...Array.from(document.querySelectorAll("header .warning"), textOf),
    ...plotNotes(),
  ].map(text => ({ text }));
}

// Return the lines of a text. A word that is wider than a line breaks where it must.
function wrapped(pen, text, width) {
  const fits = line => pen.measureText(line).width <= width, lines = [""];
  for (const piece of text.split(/(?<= )/).flatMap(word => (fits(word) ? [word] : [...word]))) {
    if (fits(lines.at(-1) + piece)) lines[lines.length - 1] += piece;
    else lines.push(piece);
  }
  return lines;
}

// Return each piece of text with its place, and the picture's height. The legend's items share their lines.
function laidOut(pen) {
  const pieces = [];
  let x = MARGIN, y = PLOT_HEIGHT + LINE;
  for (const { text, symbol } of legend()) {
    const width = INDENT + pen.measureText(text).width;
    if (x + width > WIDTH - MARGIN) [x, y] = [MARGIN, y + LINE];
    pieces.push({ text, symbol, x: x + INDENT, y });
    x += width + GAP;
  }
  for (const block of [markedSets(), captions()].filter(items => items.length)) {
    y += LINE / 2;
    for (const { text, symbol } of block) {
      const left = MARGIN + (symbol ? INDENT : 0);
      for (const [place, line] of wrapped(pen, text, WIDTH - MARGIN - left).entries()) {
        y += LINE;
        pieces.push({ text: line, symbol: place ? null : symbol, x: left, y });
      }
    }
  }
  return { pieces, height: Math.ceil(y + MARGIN) };
}

export function downloadPicture() {
  const onScreen = frame, canvas = make("canvas"), pen = canvas.getContext("2d");
  state.selection = select();
  reframe(WIDTH - MARGIN, PLOT_HEIGHT);
  pen.font = fontOf(FONT);
  const { pieces, height } = laidOut(pen);
  Object.assign(canvas, { width: WIDTH * RATIO, height: height * RATIO });
  drawPlot(canvas, RATIO);
  drawLimits(pen);
  for (const { text, symbol, x, y } of pieces) {
    write(pen, text, x, y, { align: "left", font: FONT });
    symbol?.(pen, { x: x - INDENT / 2 - 2, y });
  }
  reframe(onScreen.width, onScreen.height);
  canvas.toBlob(blob => download(blob, "explorer.png"));
}
