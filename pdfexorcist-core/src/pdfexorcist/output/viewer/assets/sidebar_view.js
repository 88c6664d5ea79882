// Search, the queue of pages to review in every document, and the list of tables.

import { backend } from "./backend.js";
import { createButton, createElement, formatCount, getElement } from "./dom.js";
import { isReviewStop, openPage, showCell } from "./navigation.js";
import { listOpenPages } from "./page_data.js";
import { state, subscribe } from "./store.js";
import { showError } from "./sync.js";

const SEARCH_DELAY_MS = 150;

function createEntry(title, detail, action, isCurrent = false) {
  const content = [createElement("bdi", {}, title), createElement("small", {}, detail)];
  return createButton(content, action, { ariaCurrent: isCurrent, title: `${title}\n${detail}` });
}

/** Leaves the nodes alone if their text is unchanged, so that a reload does not swallow a click. */
function updateList(id, nodes, emptyText) {
  const list = createElement(
    "div",
    { id },
    ...(nodes.length ? nodes : [createElement("p", {}, emptyText)]),
  );
  if (!list.isEqualNode(getElement(id))) getElement(id).replaceWith(list);
}

function createQueueEntries({ name, error, is_complete, read_count, page_count }, index) {
  const isOpen = index === state.documentIndex;
  const entries = listOpenPages(state, index).map(({ page, cells, problems, failing }) => {
    const parts = [
      cells && formatCount(cells, "cell"),
      problems && formatCount(problems, "problem"),
      failing && `${failing} failing`,
    ];
    const open = () =>
      openPage(index, page, (loaded) => loaded.cells.find((cell) => isReviewStop(cell, loaded)));
    return createEntry(
      `Page ${page}`,
      parts.filter(Boolean).join(", "),
      open,
      isOpen && page === state.page?.number,
    );
  });
  if (state.documents.length === 1 && is_complete && !error) return entries;
  const progress = page_count
    ? `${read_count} of ${formatCount(page_count, "page")} read`
    : "Waiting";
  const detail = error ?? (is_complete ? formatCount(page_count, "page") : progress);
  const heading = createEntry(name, detail, () => openPage(index), isOpen);
  heading.className = "document";
  return [heading, ...entries];
}

function createTableEntry({ number, pages, caption, shape }) {
  const range = pages.length > 1 ? `pages ${pages[0]}–${pages.at(-1)}` : `page ${pages[0] ?? 1}`;
  const findFirstCell = (page) => page.tables.find((table) => table.number === number)?.cells[0];
  const open = () => openPage(state.documentIndex, pages[0], findFirstCell);
  return createEntry(
    caption || `Table ${number}`,
    `${shape.join(" × ")}, ${range}`,
    open,
    pages.includes(state.page?.number),
  );
}

function renderLists() {
  updateList("queue", state.documents.flatMap(createQueueEntries), "Nothing");
  const isComplete = state.documents[state.documentIndex]?.is_complete;
  updateList(
    "table-list",
    state.summary?.tables.map(createTableEntry) ?? [],
    isComplete ? "None" : "Reading…",
  );
}

async function renderSearch() {
  const query = getElement("search").value.trim();
  const hits = query ? await backend.search(query) : [];
  if (query !== getElement("search").value.trim()) return;
  const entries = hits.map(({ document, page, id, text }) => {
    const prefix = state.documents.length > 1 ? `${state.documents[document].name}, page` : "Page";
    return createEntry(text, `${prefix} ${page}`, () => showCell(document, page, id));
  });
  updateList("search-results", entries, "No cell has this text");
  getElement("search-results").hidden = !query;
  getElement("lists").hidden = Boolean(query);
}

export function focusSearch() {
  getElement("sidebar").hidden = false;
  getElement("search").select();
}

export function initSidebarView() {
  subscribe(["documents", "summary", "page", "records"], renderLists);
  let timer;
  const scheduleSearch = () => {
    clearTimeout(timer);
    timer = setTimeout(() => renderSearch().catch(showError), SEARCH_DELAY_MS);
  };
  subscribe(["documents"], scheduleSearch);
  getElement("search").oninput = scheduleSearch;
  getElement("toggle-sidebar").onclick = () => getElement("sidebar").toggleAttribute("hidden");
}
