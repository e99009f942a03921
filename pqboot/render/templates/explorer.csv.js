// Sets as a CSV file.

import { download, say } from "explorer.dom.js";
import { cellOf, familyOf, fields, gapOf, sets, standardOf } from "explorer.sets.js";

function csvCell(value) {
  if (value === null) return "";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value === "number") return String(value);
  // A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
  const text = /^\s*[=+\-@]/.test(value) ? `'${value}` : value;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

// A column of numbers holds nothing else, so the last column says which cells are unknown or partial.
function lineOf(row) {
  const every = [...fields.values()];
  const gaps = every.filter(field => field.gaps?.has(row)).map(field => `${field.name}: ${gapOf(field, row)}`);
  const family = familyOf(row)?.name ?? standardOf(row).family;
  return [...every.map(field => cellOf(field.name, row)), family, gaps.join("; ")].map(csvCell).join(",");
}

export function downloadCsv(rows, name) {
  const lines = [[...fields.keys(), "family", "gaps"].join(","), ...rows.map(lineOf), ""];
  download(new Blob([lines.join("\n")], { type: "text/csv;charset=utf-8" }), name);
  say(`Downloading ${sets(rows.length)} as ${name}`);
}
