// The grid view's commands, and the competing grids of the selected table.

import { discardRecord } from "./decisions.js";
import { createButton, createElement, createKey, createSvg, getElement } from "./dom.js";
import { encloseBoxes, expandBox, formatViewBox, isSameRegion, rotateBox } from "./geometry.js";
import * as actions from "./grid_actions.js";
import { createGridDrawing, listDeletedRegions } from "./grid_overlay.js";
import {
  COLUMN,
  ROW,
  intersects,
  mergeCells,
  parseShape,
  removeEdge,
  unmergeCells,
} from "./grid_shape.js";
import { createPageLayer } from "./page_view.js";
import { getSelectedCell, setState, state, subscribe } from "./store.js";

const HINTS = {
  select:
    "Drag a line to move it, across cells to select them, or outside the tables to draw a new one.",
  column: "Click in a table to add a column separator. With Shift, it divides only that cell.",
  row: "Click in a table to add a row separator. With Shift, it divides only that cell.",
  draw: "Drag a box round a table.",
};

/** Returns the selected table's index; by default that of the first whose grid is in doubt. */
function getActiveIndex() {
  const contested = state.page.grids.findIndex((grid) => grid.is_ambiguous);
  return state.gridSelection?.gridIndex ?? Math.max(contested, 0);
}

/** Lists the commands in rows. Each has a `label`, a `key`, and `run` if it can run now. */
export function listGridCommands() {
  const { range, edge } = state.gridSelection ?? {};
  const index = getActiveIndex();
  const grid = state.page.grids[index];
  const isChosen = grid && (state.gridSelection || state.page.grids.length === 1);
  const shape = grid && parseShape(grid.edit);
  const edit = (operation) => () => actions.editGrid(index, operation);
  const createTool = (label, key, tool) => ({
    label,
    key,
    isPressed: state.tool === tool,
    run: () => setState({ tool }),
  });
  const removeSelectedEdge = () => {
    actions.editGrid(index, (current) => removeEdge(current, ...edge));
    setState({ gridSelection: { gridIndex: index } });
  };
  const headerEnd = range?.[2] ?? (edge?.[0] === ROW ? edge[1] : undefined);
  const [splitAxis, splitIndex] = edge ?? [ROW, range?.[0]];
  const canSplit = splitIndex > 0 && splitIndex < shape.edges[splitAxis].length - 1;
  const isJoinable = isChosen && (index > 0 || state.page.number > 1);
  return [
    [
      createTool("Select", "V", "select"),
      createTool("Add column", "C", "column"),
      createTool("Add row", "R", "row"),
      createTool("Draw table", "T", "draw"),
      { label: "Remove line", key: "Del", run: edge && removeSelectedEdge },
    ],
    [
      {
        label: "Merge cells",
        key: "M",
        run: range && edit((current) => mergeCells(current, range)),
      },
      {
        label: "Unmerge",
        key: "U",
        run:
          range &&
          shape.spans.some((span) => intersects(span, range)) &&
          edit((current) => unmergeCells(current, range)),
      },
      {
        label: "End header here",
        key: "H",
        run: headerEnd !== undefined && edit((current) => ({ ...current, headerRows: headerEnd })),
      },
      {
        label: splitAxis === COLUMN ? "Split table here" : "Split table above",
        key: "S",
        run: canSplit && (() => actions.splitGrid(index, splitAxis, splitIndex)),
      },
    ],
    [
      {
        label: index === 0 && grid?.is_continued ? "Detach from previous" : "Join to previous",
        key: "J",
        run: isJoinable && (() => actions.toggleJoin(index)),
      },
      { label: "Delete table", key: "X", run: isChosen && (() => actions.deleteGrid(index)) },
      {
        label: "Apply to same layout",
        key: "A",
        run: isChosen && (() => actions.applyToSameLayout(index)),
      },
      {
        label: "Save recipe",
        run: Object.values(state.records).some((record) => record.edit) && actions.downloadRecipe,
      },
    ],
  ];
}

/** Runs the command, or chooses the competing grid, for `key`. Returns whether there is one. */
export function runGridKey(key) {
  if (/^[1-9]$/.test(key)) actions.chooseGrid(getActiveIndex(), key - 1);
  const name = ["Delete", "Backspace"].includes(key) ? "Del" : key.toUpperCase();
  const command = listGridCommands()
    .flat()
    .find((each) => each.key === name);
  if (command?.run) command.run();
  return Boolean(command);
}

function createCommandButton({ label, key, run, isPressed }) {
  return createButton(key ? [label, createKey(key)] : label, run, {
    disabled: !run,
    ariaPressed: isPressed,
  });
}

function createChoices(index) {
  const { edit, alternatives, skew, confidence } = state.page.grids[index];
  const edits = [edit, ...alternatives].slice(0, 9);
  const region = expandBox(
    rotateBox(encloseBoxes(edits.map(({ box }) => box)), -state.page.turn),
    3,
  );
  return edits.map((choice, i) => {
    const attributes = { viewBox: formatViewBox(region), preserveAspectRatio: "xMidYMin slice" };
    const preview = createSvg("svg", attributes, createPageLayer(createGridDrawing(choice, skew)));
    const size = `${choice.rows.length + 1} × ${choice.columns.length + 1}`;
    const percentage =
      confidence && confidence < 1 ? `, ${Math.floor(100 * confidence)}% sure` : "";
    const label = createElement(
      "span",
      {},
      createKey(i + 1),
      i ? ` Use ${size}` : ` Confirm ${size}${percentage}`,
    );
    const button = createButton([label, preview], () => actions.chooseGrid(index, i), {
      className: "choice",
    });
    // Hovering shows the choice on the page itself, at full size.
    const getDrawing = () => document.querySelector(".grid-overlay")?.children[index];
    button.onpointerenter = () => getDrawing()?.replaceWith(createGridDrawing(choice, skew));
    button.onpointerleave = () => getDrawing()?.replaceWith(createGridDrawing(edit, skew));
    return button;
  });
}

function createDeletedEntry([id, edit]) {
  return createElement(
    "div",
    { className: "deleted-entry" },
    createElement("bdi", {}, `Deleted: ${edit.header_text ?? "a possible table"}`),
    createButton("Restore", () => discardRecord(id)),
    createButton("Delete on all pages", () => actions.addTemplates([edit]), {
      disabled: !edit.header_text,
    }),
  );
}

function renderGridPanel(previous) {
  getElement("grid-panel").hidden = state.view !== "grid";
  if (state.view !== "grid" || !state.page) return;
  const cell = previous.view !== "grid" && getSelectedCell();
  const gridIndex = cell
    ? state.page.grids.findIndex(({ edit }) => isSameRegion(edit.box, cell.box))
    : -1;
  if (gridIndex >= 0) return setState({ gridSelection: { gridIndex } });
  const rows = listGridCommands().map((row) =>
    createElement("div", {}, ...row.map(createCommandButton)),
  );
  getElement("grid-commands").replaceChildren(...rows);
  getElement("grid-hint").textContent = HINTS[state.tool];
  const choices = state.page.grids[getActiveIndex()] ? createChoices(getActiveIndex()) : [];
  getElement("alternatives").replaceChildren(
    ...choices,
    ...listDeletedRegions().map(createDeletedEntry),
  );
}

export function initGridPanel() {
  subscribe(["page", "records", "view", "tool", "gridSelection"], renderGridPanel);
}
