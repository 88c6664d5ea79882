// Writing delimited text, by the rules of `file_format.py` and `formula_escaping.py`.

import { settings } from "./settings.js";

const BYTE_ORDER_MARK = "\ufeff";

function escapeFormula(text) {
  const isFormula =
    /^\s*[=+\-@]/.test(text) && !/^(-|[+-] ?\p{Sc}?[\d.,'’· ]*\d[%\p{Sc}]?)$/u.test(text);
  return isFormula ? `'${text}` : text;
}

export function formatRows(rows, delimiter) {
  const formatField = (value) => {
    const text = escapeFormula(String(value ?? ""));
    const needsQuotes = text.includes(delimiter) || /["\r\n]/.test(text);
    return needsQuotes ? `"${text.replaceAll('"', '""')}"` : text;
  };
  return rows.map((row) => `${row.map(formatField).join(delimiter)}\r\n`).join("");
}

function encodeDecision({ value, edit }) {
  if (edit) return edit;
  if (value === null) return settings.blank_decision;
  return new RegExp(settings.unquoted_value_pattern).test(value) ? value : `'${value}`;
}

export function formatDecisions(records) {
  const columns = settings.context_columns;
  const rows = Object.entries(records).map(([id, record]) => [
    ...columns.map((name) => record.context?.[name]),
    encodeDecision(record),
    id,
  ]);
  return BYTE_ORDER_MARK + formatRows([[...columns, "decision", "id"], ...rows], ",");
}
