// Actions that change the document, the page, the selected cell or the view.

import { backend } from "./backend.js";
import { commitDraft, decideSelectedCell } from "./decisions.js";
import { redoStep, restoreHistory, undoStep } from "./history.js";
import { isDisputed, listOpenPages, needsReview, getRecord } from "./page_data.js";
import { isOffline } from "./settings.js";
import { getSelectedCell, setState, state } from "./store.js";
import { showError, waitUntilIdle, waitUntilSaved } from "./sync.js";

let navigationCount = 0;

export function selectCell(cellId) {
  if (cellId === state.cellId) return;
  commitDraft();
  navigationCount++;
  setState({ cellId });
}

/**
 * Shows page `number` of a document: by default its first page with a table. `chooseCell` gets the
 * page and returns the cell to select. Nothing is selected while the page loads, so keys that are
 * pressed meanwhile decide nothing. Returns whether the page is shown.
 */
export async function openPage(documentIndex, number, chooseCell = () => null) {
  selectCell(null);
  const count = ++navigationCount;
  const changes = { documentIndex, gridSelection: null };
  try {
    if (!state.summary || documentIndex !== state.documentIndex) {
      await waitUntilIdle();
      if (state.saveState === "failed") return false;
      const { records, ...summary } = await backend.getSummary(documentIndex);
      const history = restoreHistory(summary.id_prefix, records);
      Object.assign(changes, { summary, records, history, notice: null });
    }
    const { page_numbers, tables } = changes.summary ?? state.summary;
    if (!page_numbers.includes(number)) number = tables[0]?.pages[0] ?? page_numbers[0];
    await waitUntilSaved();
    const page = await backend.getPage(documentIndex, number);
    if (count !== navigationCount) return false;
    setState({ ...changes, page, cellId: chooseCell(page)?.id ?? null });
    return true;
  } catch (error) {
    showError(error);
    return false;
  }
}

export function showCell(documentIndex, number, id) {
  const findCell = (page) => page.cellsById.get(id) ?? page.cells.find((c) => c.decision_id === id);
  if (documentIndex === state.documentIndex && number === state.page?.number) {
    return selectCell(findCell(state.page)?.id ?? null);
  }
  return openPage(documentIndex, number, findCell);
}

function getAdjacentPage(step) {
  const numbers = state.summary.page_numbers;
  return numbers[numbers.indexOf(state.page.number) + step];
}

export function turnPage(step) {
  const number = getAdjacentPage(step);
  if (number) openPage(state.documentIndex, number);
}

export function setView(view) {
  commitDraft();
  const canEditGrids = !isOffline && !state.summary.is_parsed;
  if (view !== "grid" || canEditGrids) setState({ view, tool: "select" });
}

/** Returns whether "Next to review" stops at `cell`. The Engines view also stops at differences. */
export function isReviewStop(cell, page) {
  const isDifference = state.view === "engines" && isDisputed(cell, page);
  return needsReview(cell, state.records) || (isDifference && !getRecord(cell, state.records));
}

/** Lists [document index, page number] in the direction of `step`, from the shown page round. */
function listReviewPages(step) {
  const pages = state.documents.flatMap((_, index) => {
    const numbers = listOpenPages(state, index)
      .filter((entry) => entry.cells)
      .map((entry) => entry.page);
    const visitsAll = state.view === "engines" && isOffline;
    return (visitsAll ? state.summary.page_numbers : numbers).map((number) => [index, number]);
  });
  if (step < 0) pages.reverse();
  const isAhead = ([index, number]) =>
    step * (index - state.documentIndex || number - state.page.number) > 0;
  return [...pages.filter(isAhead), ...pages.filter((entry) => !isAhead(entry))];
}

/** Selects the next (`step` 1) or previous (-1) cell to review, in any page or document. */
export async function goToReviewStop(step) {
  const findStop = (page, from = -1) => {
    const cells = step > 0 ? page.cells : page.cells.toReversed();
    return cells.slice(cells.indexOf(from) + 1).find((cell) => isReviewStop(cell, page));
  };
  commitDraft();
  if (state.view === "grid") setView("table");
  const next = findStop(state.page, getSelectedCell());
  if (next) return selectCell(next.id);
  for (const [index, number] of listReviewPages(step)) {
    if (isOffline && !findStop(await backend.getPage(index, number))) continue;
    return openPage(index, number, findStop);
  }
}

/** Decides the selected cell and, if it needed review, goes to the next that does. */
export function decideAndAdvance(value) {
  const cell = getSelectedCell();
  if (!cell || value === undefined) return;
  const wasStop = isReviewStop(cell, state.page);
  decideSelectedCell(value);
  if (wasStop) goToReviewStop(1);
}

/** Returns the first (`step` 1) or last (-1) row's cell that is nearest to column `col`. */
function findEdgeCell(table, step, col) {
  const { row } = table.cells.at(step > 0 ? 0 : -1);
  const line = table.cells.filter((cell) => cell.row === row);
  return line.findLast((cell) => cell.col <= col) ?? line[0];
}

/** Moves the selection. Past a table's edge it goes on to the next table, or the next page. */
export function moveSelection(down, right) {
  const cell = getSelectedCell();
  const step = down + right;
  let next = state.page.cells.at(step > 0 ? 0 : -1);
  if (cell) {
    const [axis, span] = down ? ["col", "col_span"] : ["row", "row_span"];
    const getExtent = (other) => (other.role === "header" ? other[span] : 1);
    const ahead = cell.table.cells.filter(
      (other) =>
        other[axis] <= cell[axis] &&
        cell[axis] < other[axis] + getExtent(other) &&
        (other.row - cell.row) * down + (other.col - cell.col) * right > 0,
    );
    const table = state.page.tables[cell.table.index + step];
    const inOrder = state.page.cells[state.page.cells.indexOf(cell) + step];
    next =
      ahead.at(step > 0 ? 0 : -1) ??
      (right ? inOrder : table && findEdgeCell(table, step, cell.col));
  }
  if (next) return selectCell(next.id);
  if (!getAdjacentPage(step)) return;
  openPage(state.documentIndex, getAdjacentPage(step), (page) => {
    const table = page.tables.at(step > 0 ? 0 : -1);
    return table && findEdgeCell(table, step, down ? (cell?.col ?? 0) : step > 0 ? 0 : Infinity);
  });
}

function showStep(step) {
  if (state.summary.page_numbers.includes(step?.page))
    showCell(state.documentIndex, step.page, step.cellId);
}

export function undo() {
  if (state.draft === null) showStep(undoStep());
  else setState({ draft: null });
}

export function redo() {
  commitDraft();
  showStep(redoStep());
}
