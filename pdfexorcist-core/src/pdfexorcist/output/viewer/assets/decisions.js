// Actions that decide the selected cell.

import { formatDecisions } from "./csv.js";
import { saveFile } from "./dom.js";
import { commitChanges } from "./history.js";
import { getHeader, getLabel, getRecord, getStatus, getValue } from "./page_data.js";
import { isOffline, settings } from "./settings.js";
import { getSelectedCell, setState, state } from "./store.js";

/** Returns the changes that store `value` under the cell's current id. */
export function buildCellChanges(cell, value) {
  const context = {
    page: cell.page,
    table: cell.table.number,
    row: cell.row,
    col: cell.col,
    label: getLabel(cell, state.records) ?? "",
    header: getHeader(cell) ?? "",
  };
  for (const name in context) context[name] = String(context[name]);
  return { ...(cell.decision_id && { [cell.decision_id]: null }), [cell.id]: { value, context } };
}

/** Gives the selected cell `value`, or null for blank, unless it is settled with that value. */
export function decideSelectedCell(value) {
  const cell = getSelectedCell();
  setState({ draft: null });
  if (!cell) return;
  const isSettled = ["verified", "blank", "reviewed"].includes(getStatus(cell, state.records));
  if (isSettled && value === getValue(cell, state.records)) return;
  commitChanges(buildCellChanges(cell, value), cell.id);
}

/** Saves typed text to the cell that it was typed for. Call this before the selection moves. */
export function commitDraft() {
  if (state.draft?.trim()) decideSelectedCell(state.draft.trim());
  setState({ draft: null });
}

export function removeDecision() {
  const cell = getSelectedCell();
  if (!cell || !getRecord(cell, state.records)) return;
  const ids = [cell.id, cell.decision_id].filter((id) => id in state.records);
  commitChanges(Object.fromEntries(ids.map((id) => [id, null])), cell.id);
}

/** Moves the unconfirmed decision `id` to the selected cell. */
export function confirmDecision(id) {
  const cell = getSelectedCell();
  setState({ draft: null });
  commitChanges({ [id]: null, ...buildCellChanges(cell, state.records[id].value) }, cell.id);
}

export const discardRecord = (id) => commitChanges({ [id]: null });

export const getFileStem = () => state.summary.name.replace(/\.[^.]*$/, "");

function hashText(text) {
  let hash = 0x811c9dc5; // FNV-1a
  for (const character of text) hash = Math.imul(hash ^ character.codePointAt(0), 0x01000193);
  return (hash >>> 0).toString(16).padStart(8, "0");
}

/** The name holds a hash of the content, so a browser never renames one download for another. */
export function downloadDecisions() {
  commitDraft();
  const content = formatDecisions(state.records);
  const stem = getFileStem()
    .replace(/[^\p{L}\p{N}_-]+/gu, "_")
    .slice(0, 60);
  const name = `${stem}.${hashText(content)}.decisions.csv`;
  saveFile(name, new Blob([content], { type: "text/csv" }));
  if (!isOffline) return;
  const command = `${state.summary.command} --decisions ${settings.download_directory}/${name}`;
  setState({ notice: { text: "Apply the decisions with ", command }, saveState: "saved" });
}
