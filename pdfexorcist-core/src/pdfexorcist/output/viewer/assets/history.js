// Every change to the records goes through here, so that it can be undone and redone.

import { applyChanges, isSameRecord } from "./page_data.js";
import { readStored, writeStored } from "./storage.js";
import { setState, state } from "./store.js";
import { saveChanges } from "./sync.js";

const MAX_STORED_STEPS = 500;

function applyStep(changes, history) {
  setState({ records: applyChanges(state.records, changes), history });
  const stored = { ...history, done: history.done.slice(-MAX_STORED_STEPS) };
  saveChanges(changes);
  writeStored(state.summary.id_prefix, "history", stored);
}

/** Applies `after`, a record or null by id, as one step. Undoing it selects `cellId`. */
export function commitChanges(after, cellId = null) {
  const before = Object.fromEntries(
    Object.keys(after).map((id) => [id, state.records[id] ?? null]),
  );
  const step = { before, after, page: state.page.number, cellId };
  applyStep(after, { done: [...state.history.done, step], undone: [] });
}

/** Returns the step that was undone, if there was one. */
export function undoStep() {
  const { done, undone } = state.history;
  const step = done.at(-1);
  if (step) applyStep(step.before, { done: done.slice(0, -1), undone: [...undone, step] });
  return step;
}

/** Returns the step that was redone, if there was one. */
export function redoStep() {
  const { done, undone } = state.history;
  const step = undone.at(-1);
  if (step) applyStep(step.after, { done: [...done, step], undone: undone.slice(0, -1) });
  return step;
}

/**
 * Returns the stored history as far as it leads to `records`. Each record that it does not account
 * for, such as one from an earlier round, becomes a step of its own.
 */
export function restoreHistory(idPrefix, records) {
  const stored = readStored(idPrefix, "history") ?? { done: [], undone: [] };
  const matches = (changes, current) =>
    Object.entries(changes).every(([id, r]) => isSameRecord(r, current[id]));
  const done = [];
  let earlier = records;
  for (const step of stored.done.toReversed()) {
    if (!matches(step.after, earlier)) break;
    done.unshift(step);
    earlier = applyChanges(earlier, step.before);
  }
  const initial = Object.entries(earlier).map(([id, record]) => ({
    before: { [id]: null },
    after: { [id]: record },
    page: Number(record.edit ? JSON.parse(record.edit).page : record.context.page),
    cellId: id,
  }));
  const canRedo =
    done.length === stored.done.length && matches(stored.undone.at(-1)?.before ?? {}, records);
  return { done: [...initial, ...done], undone: canRedo ? stored.undone : [] };
}
