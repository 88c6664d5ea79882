// Saving changes in order, and loading the state that results from them.

import { backend } from "./backend.js";
import { isOffline } from "./settings.js";
import { setState, state } from "./store.js";

const RETRY_INTERVAL_MS = 2000;

/** Changes that the backend has not acknowledged, oldest first. */
const unsaved = [];
let changeCount = 0;
let queue = Promise.resolve();
let pendingCount = 0;

export function showError(error) {
  setState({ notice: { text: error.message } });
}

function enqueue(task) {
  pendingCount++;
  queue = queue
    .then(task)
    .catch(showError)
    .then(() => --pendingCount || setState({ isBusy: false }));
  return queue;
}

/** Resolves when every change so far is saved and its effect is loaded. */
export async function waitUntilIdle() {
  while (pendingCount) await queue;
}

/** Resolves when the backend has answered every change so far. */
export const waitUntilSaved = () => flushing;

/** Saves `changes`, a record or null by id, and then reloads the page. */
export function saveChanges(changes) {
  unsaved.push([state.documentIndex, changes]);
  changeCount++;
  setState({ saveState: "saving", isBusy: true });
  const saving = flush();
  enqueue(async () => (await saving) && reload(true));
}

let flushing = Promise.resolve();

/** Saving has its own queue, so that it never waits for a page to be read. */
function flush() {
  flushing = flushing.then(async () => {
    try {
      for (; unsaved.length; unsaved.shift()) await backend.saveChanges(...unsaved[0]);
      setState({ saveState: "saved", notice: state.saveState === "failed" ? null : state.notice });
      return true;
    } catch (error) {
      const advice = isOffline
        ? ""
        : " The last change is not saved: download the decisions to keep it.";
      setState({ saveState: "failed", notice: { text: error.message + advice } });
      // The offline backend has the change in memory, and a retry cannot help it.
      if (isOffline) unsaved.length = 0;
      return isOffline;
    }
  });
  return flushing;
}

/** Loads the open document again. An answer that a later change has outdated is discarded. */
async function reload(isPageStale) {
  const { documentIndex, page } = state;
  const count = changeCount;
  const isCurrent = () =>
    count === changeCount && !unsaved.length && documentIndex === state.documentIndex;
  if (!isCurrent()) return;
  // The page comes first, because building it may complete the document's result.
  let loaded = page && isPageStale && (await backend.getPage(documentIndex, page.number));
  const changes = { documents: await backend.getDocuments() };
  const { version, is_complete } = changes.documents[documentIndex];
  if (
    page &&
    (loaded || version !== state.summary.version || (is_complete && page.is_provisional))
  ) {
    const { records, ...summary } = await backend.getSummary(documentIndex);
    const isOutdated = !loaded || (loaded.is_provisional && is_complete);
    if (isOutdated) loaded = await backend.getPage(documentIndex, page.number);
    Object.assign(changes, { summary }, state.page === page && { page: loaded });
    if (JSON.stringify(records) !== JSON.stringify(state.records)) changes.records = records;
  }
  if (isCurrent()) setState(changes);
}

export function startSync() {
  backend.watch(() => enqueue(() => reload(isOffline)));
  setInterval(() => {
    if (state.saveState === "failed" && unsaved.length)
      flush().then((ok) => ok && enqueue(() => reload(true)));
    const isFinal =
      state.documents[state.documentIndex]?.is_complete &&
      !state.documents[state.documentIndex].error;
    if (state.page?.is_provisional && isFinal && !pendingCount) enqueue(() => reload(false));
  }, RETRY_INTERVAL_MS);
  addEventListener(
    "beforeunload",
    (event) => state.saveState === "saved" || event.preventDefault(),
  );
}
