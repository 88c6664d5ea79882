// Decoding a page from `payload.py`, and a cell's state under the current records.

const ID_UNITS_PER_POINT = 10;

export const STATUS_NAMES = {
  verified: "Verified",
  unresolved: "Unresolved",
  failed: "Failed a check",
  reviewed: "Reviewed",
};

export function decodePage(payload, idPrefix) {
  const tables = payload.tables.map((table, index) => {
    const decoded = { ...table, index };
    decoded.cells = table.cells.map((cell) => decodeCell(cell, payload, decoded, idPrefix));
    return decoded;
  });
  const cells = tables.flatMap((table) => table.cells);
  const cellsById = new Map(cells.map((cell) => [cell.id, cell]));
  return { grids: [], ...payload, tables, cells, cellsById };
}

function decodeCell([row, col, target, value, fields = {}], page, table, idPrefix) {
  const edges = target.match(/_-?\d+/g)?.map((edge) => edge.slice(1) / ID_UNITS_PER_POINT);
  return {
    id: idPrefix + target,
    page: page.number,
    table,
    row,
    col,
    value,
    box: edges ?? [fields.x0, fields.top, fields.x1, fields.bottom],
    status: "verified",
    role: "body",
    row_span: 1,
    col_span: 1,
    readings: [{ text: value, engines: page.engines, leads: true }],
    replaced: [],
    ...fields,
  };
}

export const hasBox = (cell) => cell.box[2] > cell.box[0];
export const getRecord = (cell, records) => records[cell.id] ?? records[cell.decision_id];

export function getStatus(cell, records) {
  if (getRecord(cell, records)) return "reviewed";
  // The page was built with a decision that has since been removed.
  if (cell.status === "reviewed") return cell.readings.length ? "unresolved" : "blank";
  return cell.failed && cell.status === "verified" ? "failed" : cell.status;
}

export function getValue(cell, records) {
  const record = getRecord(cell, records);
  if (record) return record.value;
  return cell.status === "reviewed" ? null : cell.value;
}

export function needsReview(cell, records) {
  return ["unresolved", "failed"].includes(getStatus(cell, records));
}

export function isDisputed(cell, page) {
  return cell.status !== "blank" && cell.readings[0]?.engines.length !== page.engines.length;
}

export function getLabel(cell, records) {
  const first = cell.table.cells.find((other) => other.row === cell.row && other.col === 0);
  return cell.label ?? (first && getValue(first, records));
}

export const getHeader = (cell) => cell.header ?? cell.table.column_names[cell.col];

export function listUnconfirmed(page, records) {
  return Object.keys(page.unconfirmed).filter((id) => id in records);
}

export function needsAttention(problem) {
  return problem.level === "error" || problem.kind === "possible-table";
}

/** Counts the cells to review, the other problems, and the decided cells that fail a check. */
export function countOpenItems(page, records) {
  return {
    page: page.number,
    cells: page.cells.filter((cell) => needsReview(cell, records)).length,
    problems: page.problems.filter(needsAttention).length + listUnconfirmed(page, records).length,
    failing: page.cells.filter((cell) => cell.failed && getRecord(cell, records)).length,
  };
}

/** Returns `documents[index].open`, with the shown page counted under the current records. */
export function listOpenPages({ documents, documentIndex, page, records }, index) {
  let { open } = documents[index];
  if (index === documentIndex && page) {
    open = [...open.filter((entry) => entry.page !== page.number), countOpenItems(page, records)];
  }
  return open.filter((e) => e.cells || e.problems || e.failing).sort((a, b) => a.page - b.page);
}

/** Returns `records` with `changes` applied. A null record removes its id. */
export function applyChanges(records, changes) {
  return Object.fromEntries(Object.entries({ ...records, ...changes }).filter(([, r]) => r));
}

/** Returns whether two records, either of which may be absent, decide the same thing. */
export const isSameRecord = (a, b) => a?.value === b?.value && a?.edit === b?.edit;
