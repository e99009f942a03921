// The sets: their columns, and their figures as text.
// A set is a row number. Those that the search found come first, and then the standard ones.

import { byId } from "explorer.dom.js";

export const data = JSON.parse(byId("data").textContent);
export const foundCount = data.familyOf.length;
export const foundRows = Array.from(data.familyOf.keys());
export const standardRows = data.standards.map((_, place) => foundCount + place);
const everyRow = [...foundRows, ...standardRows];

export function cellOf(name, row) {
  const column = data.columns[name];
  return Array.isArray(column) ? column[row] : column;
}

export const nameOf = row => cellOf("name", row);

// Each of these is undefined for a row of the other part.
export const familyOf = row => data.families[data.familyOf[row]];
export const standardOf = row => data.standards[row - foundCount];

// A standard set that the search found has two rows. Its name leads to the first.
export const rowsByName = new Map(everyRow.toReversed().map(row => [nameOf(row), row]));
export const standardsByName = new Map(standardRows.map(row => [nameOf(row), standardOf(row)]));

const isDigits = value => typeof value === "string" && /^\d+$/.test(value);
const numberOf = value => (typeof value === "number" || isDigits(value) ? Number(value) : NaN);

export function extent(values, rows, onlyPositive = false) {
  let low = Infinity, high = -Infinity;
  for (const row of rows) {
    const value = values[row];
    if (onlyPositive && value <= 0) continue;
    if (value < low) low = value;
    if (value > high) high = value;
  }
  return [low, high];
}

// A value is NaN wherever the set has no whole figure, so it is not drawn and passes no limit.
function withNumbers(field) {
  const listed = Object.entries(data.gaps[field.name] ?? {});
  const gaps = new Map(listed.flatMap(([gap, rows]) => rows.map(row => [row, gap])));
  const values = Float64Array.from(everyRow, row => (gaps.has(row) ? NaN : numberOf(cellOf(field.name, row))));
  const [low, high] = extent(values, everyRow), isUsuallyLog = low > 0 && high > 10 * low;
  return {
    ...field,
    gaps,
    values,
    varies: low < high,
    canBeLog: high > 0,
    isUsuallyLog,
    isLog: isUsuallyLog,
    isWhole: values.every(value => Number.isInteger(value) || Number.isNaN(value)),
    lacking: foundRows.filter(row => Number.isNaN(values[row])).length,
    notPositive: foundRows.filter(row => values[row] <= 0).length,
  };
}

export const fields = new Map(data.fields.map(x => [x.name, x.isNumeric ? withNumbers(x) : x]));
export const firstAxes = [...new Set([...data.axes, ...data.usualAxes])].map(name => fields.get(name));
export const offered = [...fields.values()].filter(
  field => firstAxes.slice(0, 2).includes(field) || (field.varies && field.lacking < foundCount),
);

export const NONE = "none";

// Return the words for why a set has no value in a field. explorer_gaps.py lists them.
export const gapOf = (field, row) => field.gaps?.get(row) ?? NONE;

// Whether a set has a figure in this field, but one that counts only a part of the work.
export const isPartial = (field, row) => field.gaps.has(row) && cellOf(field.name, row) !== null;

export const scaled = (field, value) => (field.isLog ? Math.log10(value) : value);
export const unscaled = (field, place) => (field.isLog ? 10 ** place : place);

const grouping = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 15 });
export const grouped = number => grouping.format(number);
export const sets = count => `${grouped(count)} ${count === 1 ? "set" : "sets"}`;

export function numberText(value) {
  const size = Math.abs(value), exponent = Math.round(Math.log2(value));
  if (size >= 1e8) {
    return value === 2 ** exponent ? `2^${exponent}` : value.toExponential(2).replace(/\.?0*e\+/, "e");
  }
  return grouped(Number(size >= 1 ? value.toFixed(size >= 1e4 ? 0 : 2) : value.toPrecision(3)));
}

export function cellText(field, row) {
  const value = cellOf(field.name, row);
  if (value === null) return gapOf(field, row);
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (!field.isNumeric || Number.isNaN(numberOf(value))) return String(value);
  // Bits are never rounded up to a level that they miss.
  const text = numberText(field.isBits ? Math.floor(value * 10) / 10 : numberOf(value));
  return isPartial(field, row) ? `${text} (${gapOf(field, row)})` : text;
}

export const basisOf = field => field.basis ?? "given";
export const headingOf = field => `${field.title} (${basisOf(field)})`;

const STATUSES = {
  approved: "Approved by a standard.",
  draft: "In a draft standard, and not yet approved.",
  custom: "Custom: approved by no standard.",
};

// A caution gives its source in parentheses, so the words before them can stand alone.
export const briefCaution = family => (family?.caution ? `${family.caution.split(" (")[0]}.` : "");

export function statusOf(row) {
  const parts = [STATUSES[cellOf("status", row)], cellOf("stateful", row) && "Stateful.", briefCaution(familyOf(row))];
  return parts.filter(Boolean).join(" ");
}
