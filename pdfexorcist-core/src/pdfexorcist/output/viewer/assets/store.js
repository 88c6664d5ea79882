// The one state store. Actions call `setState`; views subscribe to the keys that they render.

export const state = {
  /** For each document: name, error, is_complete, read_count, page_count, and `open` by page. */
  documents: [],
  documentIndex: 0,
  /** The open document's id prefix, page numbers, tables and notes. */
  summary: null,
  page: null,
  /** Decisions (`value`, `context`) and table edits (`edit`, as JSON), by id. */
  records: {},
  history: { done: [], undone: [] },
  cellId: null,
  /** Text that was typed for the selected cell and is not yet a decision. */
  draft: null,
  /** "table", "engines" or "grid". */
  view: "table",
  /** CSS pixels per point, or null to fit the page. */
  zoom: null,
  /** In the grid view: "select", "column", "row" or "draw". */
  tool: "select",
  /** In the grid view: `gridIndex`, and a `range` of cells or an `edge`. */
  gridSelection: null,
  /** "saved", "saving" or "failed". */
  saveState: "saved",
  isBusy: false,
  /** A message for the user: `text`, and optionally a `command`. */
  notice: null,
};

const subscribers = [];

export function subscribe(keys, listener) {
  subscribers.push({ keys, listener });
}

export function setState(changes) {
  const changed = Object.keys(changes).filter((key) => state[key] !== changes[key]);
  const previous = { ...state };
  Object.assign(state, changes);
  for (const { keys, listener } of subscribers) {
    if (keys.some((key) => changed.includes(key))) listener(previous);
  }
}

export const getSelectedCell = () => state.page?.cellsById.get(state.cellId);
export const isSamePage = (previous) =>
  previous.page?.number === state.page?.number && previous.documentIndex === state.documentIndex;
