// Adds up the totals that Python detected again, where a decision changed one of their cells.

import { getValue } from "./page_data.js";

const FLOAT_ERROR = 1e-9; // relative to the total
const isTotalFailure = (text) => /total is off/.test(text);

/** Returns the number in `text` and its last digit's unit, or null. A blank or a dash is zero. */
function parseNumber(text, decimalMark) {
  if (!/[\p{L}\d]/u.test(text ?? "")) return { number: 0, unit: 0 };
  const digits = text.match(/[.,·]?\d[\d.,·'’\s]*/g);
  if (digits?.length !== 1) return null;
  const [whole, fraction = ""] = digits[0].replace("·", decimalMark).split(decimalMark);
  const [wholeDigits, decimals] = [whole, fraction].map((part) => part.replace(/\D/g, ""));
  const sign = /^\D*[-−–(△▲]|[-−]$/.test(text) ? -1 : 1;
  return { number: sign * Number(`0${wholeDigits}.${decimals}`), unit: 10 ** -decimals.length };
}

/** Returns how far the first of `cells` is above the sum of the others, or null if unknown. */
function measureLine(cells, sum, decimalMark, getText) {
  const terms = cells.map((cell) => {
    const text = cell && getText(cell);
    return text === undefined && cell ? null : parseNumber(text, decimalMark);
  });
  if (terms.includes(null) || !terms[0].unit) return null;
  const [total, ...parts] = terms;
  const added = parts.reduce((a, part, i) => a + part.number * (sum.signs?.[i] ?? 1), 0);
  const difference = Math.abs(total.number - added);
  return {
    difference: difference > FLOAT_ERROR * Math.abs(total.number) ? difference : 0,
    roundingError: terms.reduce((a, term) => a + term.unit / 2, 0),
  };
}

/** Sets `failed` on every cell of a sum in which `records` differ from the embedded values. */
export function recheckTotals(cells, totals, records) {
  const getOriginal = (cell) => (cell.status === "unresolved" ? undefined : cell.value);
  const getCurrent = (cell) =>
    getValue(cell, records) ?? (records[cell.id] ? null : getOriginal(cell));
  for (const cell of cells) cell.failed = cell.originalFailure ??= cell.failed ?? "";
  const changed = cells.filter((cell) => getCurrent(cell) !== getOriginal(cell));
  const tables = new Set(changed.map((cell) => cell.table.number));
  const affected = cells.filter((cell) => tables.has(cell.table.number));
  const byPosition = new Map(affected.map((c) => [`${c.table.number},${c.row},${c.col}`, c]));
  const [repaired, stillBroken, failures] = [new Set(), new Set(), new Map()];

  for (const sum of totals.sums.filter(({ table }) => tables.has(table))) {
    const [along, across] = sum.axis === "row" ? ["row", "col"] : ["col", "row"];
    const lines = [sum.index, ...sum.parts];
    const decimalMark = totals.comma_tables.includes(sum.table) ? "," : ".";
    const listCells = (at) =>
      lines.map((line) =>
        byPosition.get([sum.table, ...(along === "row" ? [line, at] : [at, line])].join()),
      );
    const measure = (at, getText) => measureLine(listCells(at), sum, decimalMark, getText);
    const edited = changed.filter((c) => c.table.number === sum.table && lines.includes(c[along]));
    const positions = new Set(edited.map((cell) => cell[across]));
    const isRounded = edited.length && sum.holds.some((at) => measure(at, getOriginal)?.difference);
    for (const at of sum.breaks.filter((at) => !positions.has(at))) {
      for (const cell of listCells(at)) stillBroken.add(cell);
    }
    for (const at of positions) {
      const [line, members] = [measure(at, getCurrent), listCells(at).filter(Boolean)];
      // A complete line that Python left out holds rates or averages, which need not add up.
      const isExempt = ![...sum.holds, ...sum.breaks].includes(at) && measure(at, getOriginal);
      if (!line || isExempt) continue;
      const name = along === "row" ? "column" : "row";
      for (const cell of members) {
        if (line.difference <= (isRounded ? line.roundingError : 0)) repaired.add(cell);
        else
          failures.set(cell, `${name} total is off by ${Number(line.difference.toPrecision(10))}`);
      }
    }
  }
  for (const cell of repaired) {
    if (!stillBroken.has(cell))
      cell.failed = cell.failed
        .split("; ")
        .filter((t) => !isTotalFailure(t))
        .join("; ");
  }
  for (const [cell, failure] of failures) cell.failed = failure;
}
