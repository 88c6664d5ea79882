// Actions that edit a table's structure. Each is one undo step of `TableEdit` records.

import { backend } from "./backend.js";
import { buildCellChanges, getFileStem } from "./decisions.js";
import { saveFile } from "./dom.js";
import { computeArea, computeSharedArea, expandBox, isSameRegion } from "./geometry.js";
import { formatShape, getPageBox, joinShapes, parseShape, sliceShape } from "./grid_shape.js";
import { commitChanges } from "./history.js";
import { setState, state } from "./store.js";
import { showError, waitUntilIdle } from "./sync.js";

const REGION_MARGIN_POINTS = 2;
const TABLE_ACTIONS = ["grid", "area"];
const JOIN_ACTIONS = ["join", "separate"];
let pending = Promise.resolve();

/** Runs `action` once earlier edits are read, so that it never builds on an outdated grid. */
function schedule(action) {
  const { documentIndex, page } = state;
  pending = pending
    .then(waitUntilIdle)
    .then(() => {
      if (documentIndex === state.documentIndex && page.number === state.page.number)
        return action();
    })
    .catch(showError);
}

/** Lists [id, edit] of the records with one of `actions` on `page`; undefined lists templates. */
export function listEdits(actions, page) {
  const edits = Object.entries(state.records).filter(([, record]) => record.edit);
  const parsed = edits.map(([id, record]) => [id, JSON.parse(record.edit)]);
  return parsed.filter(([, edit]) => actions.includes(edit.action) && edit.page === page);
}

function findEdits(actions, box) {
  return listEdits(actions, state.page.number).filter(([, edit]) => isSameRegion(edit.box, box));
}

function commitEdits(removed, added) {
  const changes = Object.fromEntries(removed.map(([id]) => [id, null]));
  // A decision from an earlier grid moves to its cell's current id, which is nearer to the next grid.
  for (const cell of state.page.cells) {
    const record = cell.decision_id !== cell.id && state.records[cell.decision_id];
    if (record) Object.assign(changes, buildCellChanges(cell, record.value));
  }
  for (const edit of added) {
    const id = `${state.summary.id_prefix}table-${crypto.randomUUID().slice(0, 8)}`;
    changes[id] = { edit: JSON.stringify(edit) };
  }
  commitChanges(changes);
}

/** Replaces `grids` by `shapes`. If `dropsRest`, text that they no longer cover is not reported. */
function replaceGrids(grids, shapes, dropsRest = true) {
  const page = state.page.number;
  const boxes = grids.map(({ edit }) => edit.box);
  const isShrunk = (box) =>
    shapes.reduce((a, s) => a + computeSharedArea(box, getPageBox(s)), 0) <
    0.995 * computeArea(box);
  const deletions = boxes
    .filter((box) => dropsRest && isShrunk(box))
    .map((box) => ({ action: "delete", box, page }));
  const removed = boxes.flatMap((box) => findEdits(TABLE_ACTIONS, box));
  commitEdits(removed, [...deletions, ...shapes.map((shape) => ({ ...formatShape(shape), page }))]);
}

/** Applies `operation`, from a shape to one or more shapes, to the grid at `index`. */
export function editGrid(index, operation) {
  schedule(() => {
    const grid = state.page.grids[index];
    const shape = grid && parseShape(grid.edit);
    const edited = grid && operation(shape);
    if (edited !== shape) replaceGrids([grid], [edited].flat());
  });
}

export function splitGrid(index, axis, at) {
  const split = (shape) => [
    sliceShape(shape, axis, 0, at),
    sliceShape(shape, axis, at, shape.edges[axis].length - 1),
  ];
  editGrid(index, split);
  setState({ gridSelection: null });
}

/** Choice 0 confirms the grid as it is; the others are its alternatives. */
export function chooseGrid(index, choice) {
  const grid = state.page.grids[index];
  const edit = grid && [grid.edit, ...grid.alternatives][choice];
  if (edit) schedule(() => replaceGrids([grid], [parseShape(edit)], false));
  setState({ gridSelection: null });
}

export function readRegion(box) {
  const edit = { action: "area", box: expandBox(box, 0.5), page: state.page.number };
  schedule(() => commitEdits(findEdits(TABLE_ACTIONS, box), [edit]));
}

export function dismissRegion(box, fields = {}) {
  const edit = {
    action: "delete",
    box: expandBox(box, REGION_MARGIN_POINTS),
    page: state.page.number,
    ...fields,
  };
  schedule(() => commitEdits(findEdits([...TABLE_ACTIONS, ...JOIN_ACTIONS], box), [edit]));
}

export function deleteGrid(index) {
  const { box, turn, header_text, header_rows, rows } = state.page.grids[index].edit;
  const shifted = rows.map((offset) => offset + REGION_MARGIN_POINTS);
  dismissRegion(box, { turn, header_text, header_rows, rows: shifted });
  setState({ gridSelection: null });
}

/** Joins the grid to the one before it, or separates it from the previous page's last table. */
export function toggleJoin(index) {
  schedule(() => {
    const { grids, left_out, number } = state.page;
    const { edit, is_continued } = grids[index];
    if (index === 0) {
      const added = { action: is_continued ? "separate" : "join", box: edit.box, page: number };
      return commitEdits(findEdits(JOIN_ACTIONS, edit.box), [added]);
    }
    const pair = grids.slice(index - 1, index + 1);
    const hasText = (gap) => left_out.some((box) => isSameRegion(box, gap));
    const joined = joinShapes(...pair.map((grid) => parseShape(grid.edit)), hasText);
    if (!joined)
      throw new Error(
        "Only tables above or beside each other can be joined. Draw one box round both.",
      );
    replaceGrids(pair, [joined]);
  });
  setState({ gridSelection: null });
}

/** Adds `edits` as templates, in place of earlier ones for the same header. */
export function addTemplates(edits) {
  const isReplaced = ([, other]) => other.header_text === edits[0].header_text;
  const removed = listEdits(["grid", "delete", ...JOIN_ACTIONS], undefined).filter(isReplaced);
  commitEdits(
    removed,
    edits.map((edit) => ({ ...edit, page: undefined })),
  );
  setState({ notice: { text: "Applied to every table with this header and these columns." } });
}

export function applyToSameLayout(index) {
  schedule(() => {
    const { edit } = state.page.grids[index];
    const joins = findEdits(JOIN_ACTIONS, edit.box).map(([, { action }]) => ({ ...edit, action }));
    addTemplates([edit, ...joins]);
  });
}

export function downloadRecipe() {
  schedule(async () =>
    saveFile(`${getFileStem()}.recipe.toml`, await backend.exportRecipe(state.documentIndex)),
  );
}
