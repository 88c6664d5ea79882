// The separators that are drawn over the page in the grid view, and what the pointer does to them.

import { createRect, createSvg, getElement } from "./dom.js";
import { computeArea, getCentre, isSameRegion } from "./geometry.js";
import { editGrid, listEdits, readRegion } from "./grid_actions.js";
import {
  COLUMN,
  ROW,
  expandRange,
  findCell,
  getFullRange,
  getRangeBox,
  insertEdge,
  moveEdge,
  parseShape,
  uniteRanges,
} from "./grid_shape.js";
import { setState, state, subscribe } from "./store.js";

const GRAB_DISTANCE_PIXELS = 4;
const MIN_DRAG_PIXELS = 3;
const MIN_TABLE_AREA_POINTS = 100;

const getOverlay = () => getElement("panels").querySelector(".grid-overlay");

/** Lists the page's deleted tables, without the deletions that only trim an edited grid. */
export function listDeletedRegions() {
  const isCovered = (box) => state.page.grids.some(({ edit }) => isSameRegion(edit.box, box));
  return listEdits(["delete"], state.page.number).filter(([, { box }]) => !isCovered(box));
}

/** Returns the path of every separator, interrupted where a merged cell covers it. */
function formatSeparators(shape) {
  const { edges, spans } = shape;
  const formatEdge = (axis, at, index) => {
    const across = edges[1 - axis];
    const covering = spans.filter((span) => span[axis] < index && index < span[axis + 2]);
    const gaps = covering.flatMap((span) => [span[1 - axis], span[3 - axis]]).sort((a, b) => a - b);
    const stops = [0, ...gaps, across.length - 1].map((stop) => across[stop]);
    return stops
      .map((stop, i) => `${i % 2 ? "L" : "M"}${axis === ROW ? [stop, at] : [at, stop]}`)
      .join("");
  };
  return edges
    .flatMap((list, axis) => list.map((at, index) => formatEdge(axis, at, index)))
    .join("");
}

function createEdgeLine(shape, axis, at, className) {
  const [x0, top, x1, bottom] = getRangeBox(shape, getFullRange(shape));
  const d = axis === ROW ? `M${x0} ${at}H${x1}` : `M${at} ${top}V${bottom}`;
  return createSvg("path", { d, class: className });
}

/** Returns a group whose own coordinates are the grid's upright frame, sheared as its scan is. */
export function createGridDrawing(edit, [dxdy, dydx] = [0, 0]) {
  const shape = parseShape(edit);
  const whole = getFullRange(shape);
  const [x, y] = getCentre(getRangeBox(shape, whole));
  return createSvg(
    "g",
    {
      class: "grid",
      transform: `rotate(${90 * shape.turn}) matrix(1 ${dydx} ${dxdy} 1 ${-dxdy * y} ${-dydx * x})`,
    },
    createRect(getRangeBox(shape, whole.with(2, shape.headerRows)), "header-band"),
    createSvg("path", { d: formatSeparators(shape), class: "separators" }),
  );
}

export function createGridOverlay() {
  const { grids } = state.page;
  const drawings = grids.map(({ edit, skew }) => createGridDrawing(edit, skew));
  const { gridIndex, range, edge } = state.gridSelection ?? {};
  if (grids[gridIndex]) {
    const shape = parseShape(grids[gridIndex].edit);
    drawings[gridIndex].classList.add("active");
    if (range) drawings[gridIndex].append(createRect(getRangeBox(shape, range), "selected-range"));
    if (edge)
      drawings[gridIndex].append(
        createEdgeLine(shape, edge[0], shape.edges[edge[0]][edge[1]], "selected-edge"),
      );
  }
  const deleted = listDeletedRegions().map(([, { box }]) => createRect(box, "deleted"));
  return createSvg("g", { class: "grid-overlay" }, ...drawings, ...deleted);
}

/** Returns the pointer's [y, x] in the coordinates of `group`. */
function locatePointer(event, group) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(
    group.getScreenCTM().inverse(),
  );
  return [y, x];
}

const locateInGrid = (event, gridIndex) => locatePointer(event, getOverlay().children[gridIndex]);

/** Returns the grid under the pointer, the point in its frame, and the edge there, if any. */
function findTarget(event) {
  const { a, b } = getOverlay().getScreenCTM();
  const reach = GRAB_DISTANCE_PIXELS / Math.hypot(a, b);
  const targets = state.page.grids.flatMap(({ edit }, gridIndex) => {
    const [shape, point] = [parseShape(edit), locateInGrid(event, gridIndex)];
    const isInside = shape.edges.every(
      (list, axis) => list[0] - reach <= point[axis] && point[axis] <= list.at(-1) + reach,
    );
    if (!isInside) return [];
    const range = findCell(shape, point);
    const sides = range.map((index, i) => {
      const list = shape.edges[i % 2];
      const offset = point[i % 2] - list[index];
      // In a low row, most of the height must still select the cell.
      const limit = Math.min(reach, (list[range[(i % 2) + 2]] - list[range[i % 2]]) / 4);
      return {
        edge: [i % 2, index],
        isNear: (i < 2 ? offset : -offset) <= limit,
        distance: Math.abs(offset),
      };
    });
    const edge = sides
      .filter(({ isNear }) => isNear)
      .sort((p, q) => p.distance - q.distance)[0]?.edge;
    return [{ gridIndex, shape, point, range, edge }];
  });
  return (
    targets.find(({ gridIndex }) => gridIndex === state.gridSelection?.gridIndex) ?? targets[0]
  );
}

function showPreview(parent, node) {
  getOverlay().querySelector(".preview")?.remove();
  parent?.append(node);
}

/** Calls `onMove` during a drag that starts with `start`, and `onDrop` if the pointer has moved. */
function trackDrag(start, onMove, onDrop) {
  const controller = new AbortController();
  const hasMoved = (event) =>
    Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) >= MIN_DRAG_PIXELS;
  const options = { signal: controller.signal };
  addEventListener("pointermove", (event) => hasMoved(event) && onMove(event), options);
  addEventListener("pointercancel", () => controller.abort(), options);
  const finish = (event) => {
    controller.abort();
    if (hasMoved(event)) onDrop?.(event);
  };
  addEventListener("pointerup", finish, options);
}

function startDrawing(start) {
  const [y0, x0] = locatePointer(start, getOverlay());
  const getBox = (event) => {
    const [y, x] = locatePointer(event, getOverlay());
    return [Math.min(x0, x), Math.min(y0, y), Math.max(x0, x), Math.max(y0, y)].map(
      (at) => Math.round(at * 10) / 10,
    );
  };
  trackDrag(
    start,
    (event) => showPreview(getOverlay(), createRect(getBox(event), "preview")),
    (event) => {
      if (computeArea(getBox(event)) >= MIN_TABLE_AREA_POINTS) readRegion(getBox(event));
      setState({ tool: "select", gridSelection: null });
    },
  );
}

function startMovingEdge(start, { gridIndex, shape, edge: [axis, index] }) {
  setState({ gridSelection: { gridIndex, edge: [axis, index] } });
  const getPosition = (event) =>
    moveEdge(shape, axis, index, locateInGrid(event, gridIndex)[axis]).edges[axis][index];
  const preview = (event) =>
    showPreview(
      getOverlay().children[gridIndex],
      createEdgeLine(shape, axis, getPosition(event), "preview"),
    );
  trackDrag(start, preview, (event) => {
    const at = getPosition(event);
    editGrid(gridIndex, (current) => {
      const currentIndex = current.edges[axis].findIndex(
        (edge) => Math.abs(edge - shape.edges[axis][index]) < 0.5,
      );
      return currentIndex < 0 ? current : moveEdge(current, axis, currentIndex, at);
    });
  });
}

function startSelecting(start, { gridIndex, shape, range }) {
  const previous = state.gridSelection;
  const anchor = (start.shiftKey && previous?.gridIndex === gridIndex && previous.range) || range;
  const select = (end) =>
    setState({
      gridSelection: { gridIndex, range: expandRange(shape.spans, uniteRanges(anchor, end)) },
    });
  select(range);
  trackDrag(start, (event) => select(findCell(shape, locateInGrid(event, gridIndex))));
}

const getToolAxis = () => ({ row: ROW, column: COLUMN })[state.tool];

function handlePointerDown(event) {
  if (state.view !== "grid" || event.button || !event.target.closest("svg")) return;
  event.preventDefault();
  document.activeElement.blur();
  const [target, axis] = [findTarget(event), getToolAxis()];
  if (state.tool === "draw" || (!target && state.tool === "select")) {
    setState({ gridSelection: null });
    startDrawing(event);
  } else if (axis === undefined) {
    (target.edge && !event.shiftKey ? startMovingEdge : startSelecting)(event, target);
  } else if (target) {
    const { gridIndex, point } = target;
    editGrid(gridIndex, (shape) =>
      insertEdge(shape, axis, point[axis], event.shiftKey && findCell(shape, point)),
    );
    setState({ gridSelection: { gridIndex } });
  }
}

function handleHover(event) {
  if (state.view !== "grid" || event.buttons) return;
  const [target, axis] = [findTarget(event), getToolAxis()];
  const isGrabbing = state.tool === "select" && target?.edge;
  const isVertical = isGrabbing && (target.edge[0] + target.shape.turn + state.page.turn) % 2;
  const cursor = target && state.tool === "select" ? "cell" : "crosshair";
  getElement("panels").style.setProperty(
    "--cursor",
    isGrabbing ? (isVertical ? "col-resize" : "row-resize") : cursor,
  );
  if (!target || axis === undefined) return showPreview();
  showPreview(
    getOverlay().children[target.gridIndex],
    createEdgeLine(target.shape, axis, target.point[axis], "preview"),
  );
}

/** Drops the part of the selection that an edit, or its undoing, has put outside the grid. */
function validateSelection() {
  const { gridIndex, range, edge } = state.gridSelection ?? {};
  const grid = state.page.grids[gridIndex];
  const whole = grid && getFullRange(parseShape(grid.edit));
  if (!grid) setState({ gridSelection: null });
  else if (
    range?.some((index, i) => index > whole[2 + (i % 2)]) ||
    edge?.[1] > whole[2 + edge?.[0]]
  ) {
    setState({ gridSelection: { gridIndex } });
  }
}

export function initGridOverlay() {
  subscribe(["page"], validateSelection);
  subscribe(["gridSelection", "tool"], () => getOverlay()?.replaceWith(createGridOverlay()));
  getElement("panels").addEventListener("pointerdown", handlePointerDown);
  getElement("panels").addEventListener("pointermove", handleHover);
}
