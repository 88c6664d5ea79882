// The toolbar's state, the legend, the progress, and the notes above the page.

import { confirmDecision, discardRecord } from "./decisions.js";
import {
  createButton,
  createElement,
  createRect,
  createSvg,
  formatCount,
  getElement,
} from "./dom.js";
import { dismissRegion, readRegion } from "./grid_actions.js";
import { STATUS_NAMES, getStatus, listOpenPages, listUnconfirmed } from "./page_data.js";
import { isOffline } from "./settings.js";
import { getSelectedCell, setState, state, subscribe } from "./store.js";

function describeProgress() {
  const open = state.documents.flatMap((_, index) => listOpenPages(state, index));
  const [cells, problems, failing] = ["cells", "problems", "failing"].map((key) =>
    open.reduce((total, entry) => total + entry[key], 0),
  );
  const problemCount = problems + state.documents.filter(({ error }) => error).length;
  const unfinished = state.documents.find(({ is_complete }) => !is_complete);
  const isReading = unfinished && unfinished.read_count !== unfinished.page_count;
  const parts = [
    cells && `${formatCount(cells, "cell")} to review`,
    problemCount && formatCount(problemCount, cells ? "other problem" : "problem"),
    failing && `${formatCount(failing, "decided cell")} failing a check`,
    isReading ? "Reading…" : (unfinished || state.isBusy) && "Checking…",
  ];
  getElement("next").disabled = !cells && state.view !== "engines";
  return parts.filter(Boolean).join(" · ") || "Nothing to review";
}

function renderStatus() {
  getElement("progress").textContent = describeProgress();
  document.body.classList.toggle("busy", state.isBusy);
  if (!state.page) return;
  const counts = Object.groupBy(state.page.cells, (cell) => getStatus(cell, state.records));
  const entries = Object.entries(STATUS_NAMES).map(([status, name]) => [
    status,
    `${name} ${(counts[status]?.length ?? 0).toLocaleString("en")}`,
  ]);
  const createEntry = ([status, text]) => {
    const sample = createSvg(
      "svg",
      { viewBox: "0 0 24 13" },
      createRect([1, 1, 23, 12], `mark ${status}`),
    );
    return createElement("span", {}, sample, text);
  };
  getElement("legend").replaceChildren(
    ...[...entries, ["left-out", "Text in no table"]].map(createEntry),
  );
}

function renderToolbar() {
  const { page, summary, view, history, records, saveState } = state;
  document.body.dataset.view = view;
  for (const name of ["table", "engines", "grid"])
    getElement(`view-${name}`).ariaPressed = view === name;
  if (!page) return;
  const numbers = summary.page_numbers;
  const select = getElement("pages");
  if (select.dataset.numbers !== numbers.join()) {
    select.dataset.numbers = numbers.join();
    select.replaceChildren(...numbers.map((number) => new Option(`Page ${number}`, number)));
  }
  select.value = page.number;
  getElement("name").textContent = getElement("name").title = summary.name;
  getElement("previous-page").disabled = page.number === numbers[0];
  getElement("next-page").disabled = page.number === numbers.at(-1);
  getElement("view-grid").disabled = summary.is_parsed;
  getElement("undo").disabled = !history.done.length;
  getElement("redo").disabled = !history.undone.length;
  const hasRecords = Object.keys(records).length > 0;
  getElement("download").disabled = !hasRecords && state.draft === null;
  const saved = isOffline ? "Kept in this browser" : `Saved to ${summary.decisions_name}`;
  const texts = { saved: hasRecords ? saved : "", saving: "Saving…", failed: "Not saved" };
  Object.assign(getElement("save-state"), { textContent: texts[saveState], className: saveState });
}

function createProblemNote({ kind, cause, fix, box }) {
  if (isOffline || kind !== "possible-table" || !box)
    return createElement("p", {}, `${cause} ${fix}`);
  const read = createButton("Read as a table", () => readRegion(box), { className: "primary" });
  return createElement(
    "p",
    {},
    cause,
    read,
    createButton("Not a table", () => dismissRegion(box)),
  );
}

function createUnconfirmedNote(id) {
  const { value, context } = state.records[id];
  const position =
    [context.label, context.header].filter(Boolean).join(" · ") ||
    `row ${context.row}, column ${context.col}`;
  return createElement(
    "p",
    { className: "unconfirmed" },
    `The cell of the stored decision “${value ?? "blank"}” (${position}) has changed.`,
    createButton("Apply to the selected cell", () => confirmDecision(id), {
      disabled: !getSelectedCell(),
    }),
    createButton("Discard", () => discardRecord(id)),
  );
}

function createNotice({ text, command }) {
  const close = createButton("×", () => setState({ notice: null }), { ariaLabel: "Close" });
  return createElement(
    "p",
    { id: "notice" },
    text,
    ...(command ? [createElement("code", {}, command)] : []),
    close,
  );
}

function renderNotes() {
  const { notice, page, summary, records } = state;
  getElement("notes").replaceChildren(
    ...(notice ? [createNotice(notice)] : []),
    ...(page ? listUnconfirmed(page, records).map(createUnconfirmedNote) : []),
    ...(page?.problems.map(createProblemNote) ?? []),
    ...(summary?.notes.map((note) => createElement("p", {}, note)) ?? []),
  );
}

export function initStatusView() {
  subscribe(["page", "summary", "view", "history", "records", "saveState", "draft"], renderToolbar);
  subscribe(["page", "documents", "records", "view", "isBusy"], renderStatus);
  subscribe(["page", "summary", "records", "notice", "cellId"], renderNotes);
}
