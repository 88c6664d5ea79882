// The extracted tables of the page that is shown.

import { backend } from "./backend.js";
import { commitDraft, getFileStem } from "./decisions.js";
import { createButton, createElement, getElement, saveFile } from "./dom.js";
import { getStatus, getValue } from "./page_data.js";
import { isSamePage, setState, state, subscribe } from "./store.js";
import { showError, waitUntilIdle } from "./sync.js";

const BINARY_FORMATS = ["xlsx", "parquet"];
const NUMBER_PATTERN = /^[^\p{L}\d]*\d[^\p{L}]*$/u;
let exportFormat = "csv";

async function exportTable(table, format) {
  const { documentIndex, page } = state;
  commitDraft();
  await waitUntilIdle();
  return backend.exportTable(documentIndex, page.number, table, format);
}

/** Copies the whole table. Tab-separated text is what a spreadsheet pastes as cells. */
export async function copyTable(table, format = "tsv") {
  try {
    const text = exportTable(table, format).then(
      (blob) => new Blob([blob], { type: "text/plain" }),
    );
    await navigator.clipboard.write([new ClipboardItem({ "text/plain": text })]);
    setState({ notice: { text: `Copied the whole table as ${format}.` } });
  } catch (error) {
    showError(error);
  }
}

function createExportControls(table) {
  const options = backend.formats.map(
    (format) => new Option(format, format, false, format === exportFormat),
  );
  const select = createElement("select", { ariaLabel: "Format" }, ...options);
  select.onchange = () => (exportFormat = select.value);
  const copy = () =>
    copyTable(table, ["csv", ...BINARY_FORMATS].includes(select.value) ? "tsv" : select.value);
  const download = () => {
    const name = `${getFileStem()}.${state.page.is_provisional ? "table" : `t${table.number}`}.${select.value}`;
    exportTable(table, select.value).then((blob) => saveFile(name, blob), showError);
  };
  const controls = [createButton("Copy", copy), select, createButton("Download", download)];
  return createElement("span", { className: "group" }, ...controls);
}

function createCell(cell, tag) {
  if (!cell) return createElement(tag);
  const value = getValue(cell, state.records) ?? "";
  const className = `${getStatus(cell, state.records)} ${cell.role}${NUMBER_PATTERN.test(value) ? " number" : ""}`;
  const node = createElement(tag, { className }, createElement("bdi", {}, value));
  node.dataset.cell = cell.id;
  return node;
}

/** The body is drawn without spans, as it is written, so that a position under one can be filled. */
function createGrid({ cells, column_names, is_continued }) {
  const isParsed = state.summary.is_parsed;
  const names = [...column_names];
  if (isParsed) for (const cell of cells) names[cell.col] = cell.header;
  const table = createElement("table");
  const [head, body] = [table.createTHead(), table.createTBody()];
  const byPosition = new Map(cells.map((cell) => [`${cell.row},${cell.col}`, cell]));
  const headerEnd = cells.find((cell) => cell.role !== "header")?.row ?? Infinity;
  const columnCount = cells.reduce(
    (count, cell) => Math.max(count, cell.col + cell.col_span),
    names.length,
  );
  // A sideways continuation has only the table's later columns.
  const firstColumn = is_continued ? cells.reduce((a, cell) => Math.min(a, cell.col), Infinity) : 0;
  if (isParsed || (is_continued && cells[0].role !== "header")) {
    const headings = Array.from(isParsed ? ["", ...names] : names.slice(firstColumn), (name) =>
      createElement("th", {}, name ?? ""),
    );
    headings[0]?.classList.add("pinned");
    head.append(createElement("tr", { className: "inherited" }, ...headings));
  }
  const labels = new Map(cells.map((cell) => [cell.row, cell.label]));
  const coveredUntil = Array(columnCount).fill(-1);
  for (let row = cells[0].row; row <= cells.at(-1).row; row++) {
    if (is_continued && !labels.has(row)) continue;
    const isHeader = row < headerEnd;
    const line = (isHeader ? head : body).appendChild(createElement("tr"));
    if (isParsed) line.append(createElement("td", { className: "pinned" }, labels.get(row) ?? ""));
    for (let col = firstColumn; col < columnCount; col++) {
      if (coveredUntil[col] > row) continue;
      const cell = byPosition.get(`${row},${col}`);
      const node = line.appendChild(createCell(cell, isHeader ? "th" : "td"));
      if (cell && isHeader) {
        node.rowSpan = Math.min(cell.row_span, headerEnd - row);
        node.colSpan = cell.col_span;
        coveredUntil.fill(row + node.rowSpan, col, col + node.colSpan);
      }
      if (col === firstColumn && !isParsed && node.colSpan === 1) node.classList.add("pinned");
    }
  }
  return table;
}

function createSection(table) {
  const name = `${state.page.is_provisional ? "Table" : `Table ${table.number}`}${table.is_continued ? ", continued" : ""}`;
  const badge = createElement("span", { className: "badge" }, name);
  return createElement(
    "section",
    {},
    createElement("div", { className: "table-bar" }, badge, createExportControls(table)),
    createElement("h2", {}, table.caption),
    createGrid(table),
    ...table.footnotes.map((footnote) => createElement("p", {}, footnote)),
  );
}

function describeEmptyPage({ problems }) {
  const error = problems.find(({ level }) => level === "error");
  return error ? `This page was not read. ${error.cause}` : "No table was found on this page.";
}

function renderTables(previous) {
  const container = getElement("tables");
  if (!state.page || state.view === "engines") return container.replaceChildren();
  const { scrollLeft, scrollTop } = container;
  const sections = state.page.tables.map(createSection);
  if (!sections.length) sections.push(createElement("section", {}, describeEmptyPage(state.page)));
  container.replaceChildren(...sections);
  for (const head of container.querySelectorAll("thead")) {
    head.classList.toggle("pinned", head.offsetHeight < container.clientHeight / 4);
  }
  container.scrollTo(...(isSamePage(previous) ? [scrollLeft, scrollTop] : [0, 0]));
}

export function initTableView() {
  subscribe(["page", "records", "view"], renderTables);
}
