// Pure operations on a table's shape: `edges` ([ys, xs] in the upright frame), `spans`,
// `headerRows` and `turn`. An axis is ROW or COLUMN. A range is [row, col, endRow, endCol], with
// exclusive ends, so `range[axis]` and `range[axis + 2]` are indexes into `edges[axis]`.

import { rotateBox } from "./geometry.js";

export const [ROW, COLUMN] = [0, 1];
export const MIN_EDGE_DISTANCE_POINTS = 1;

const round = (value) => Math.round(value * 100) / 100;

export function parseShape({
  box,
  turn = 0,
  columns = [],
  rows = [],
  spans = [],
  header_rows = 0,
}) {
  const [x0, top, x1, bottom] = rotateBox(box, -turn);
  return {
    turn,
    edges: [
      [top, ...rows.map((offset) => top + offset), bottom],
      [x0, ...columns.map((offset) => x0 + offset), x1],
    ],
    spans: spans.map(([row, col, rowSpan, colSpan]) => [row, col, row + rowSpan, col + colSpan]),
    headerRows: header_rows,
  };
}

export const getFullRange = ({ edges }) => [0, 0, edges[ROW].length - 1, edges[COLUMN].length - 1];

export function getRangeBox({ edges: [ys, xs] }, [row, col, endRow, endCol]) {
  return [xs[col], ys[row], xs[endCol], ys[endRow]];
}

export const getPageBox = (shape) => rotateBox(getRangeBox(shape, getFullRange(shape)), shape.turn);

/** Returns the fields of a `TableEdit`. */
export function formatShape(shape) {
  const [rows, columns] = shape.edges.map((edges) =>
    edges.slice(1, -1).map((at) => round(at - edges[0])),
  );
  return {
    action: "grid",
    box: getPageBox(shape).map(round),
    turn: shape.turn,
    columns,
    rows,
    spans: shape.spans.map(([row, col, endRow, endCol]) => [row, col, endRow - row, endCol - col]),
    header_rows: shape.headerRows,
  };
}

export const intersects = (a, b) => a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3];
export const uniteRanges = (a, b) =>
  a.map((index, i) => (i < 2 ? Math.min : Math.max)(index, b[i]));
const isMerged = ([row, col, endRow, endCol]) =>
  endRow > row && endCol > col && (endRow - row) * (endCol - col) > 1;

/** Returns the smallest range around `range` that cuts no merged cell. */
export function expandRange(spans, range) {
  const expanded = spans.filter((span) => intersects(span, range)).reduce(uniteRanges, range);
  return expanded.join() === range.join() ? range : expandRange(spans, expanded);
}

/** Returns the range of the cell at [y, x], or of the nearest one. */
export function findCell(shape, point) {
  const [row, col] = shape.edges.map((edges, axis) =>
    Math.max(
      0,
      edges.slice(0, -1).findLastIndex((at) => at <= point[axis]),
    ),
  );
  return expandRange(shape.spans, [row, col, row + 1, col + 1]);
}

export function unmergeCells(shape, range) {
  return { ...shape, spans: shape.spans.filter((span) => !intersects(span, range)) };
}

export function mergeCells(shape, range) {
  const merged = expandRange(shape.spans, range);
  return { ...shape, spans: [...unmergeCells(shape, merged).spans, merged].filter(isMerged) };
}

/** Returns `shape` with new `edges` on `axis`, given how a span's start and end index move. */
function replaceEdges(shape, axis, edges, mapStart, mapEnd = mapStart) {
  const spans = shape.spans.map((span) =>
    span.with(axis, mapStart(span[axis])).with(axis + 2, mapEnd(span[axis + 2])),
  );
  const headerRows = axis === ROW ? mapEnd(shape.headerRows) : shape.headerRows;
  const unmerged = { ...shape, edges: shape.edges.with(axis, edges), spans: [], headerRows };
  return spans.filter(isMerged).reduce(mergeCells, unmerged);
}

/** Adds a separator at the coordinate `at`. With `onlyRange`, it divides only that cell. */
export function insertEdge(shape, axis, at, onlyRange) {
  const edges = shape.edges[axis];
  const index = edges.findIndex((edge) => edge > at);
  if (index < 1 || edges.some((edge) => Math.abs(edge - at) < MIN_EDGE_DISTANCE_POINTS))
    return shape;
  const shift = (i) => i + (i >= index);
  let result = replaceEdges(shape, axis, edges.toSpliced(index, 0, at), shift);
  const other = 1 - axis;
  for (let line = 0; line < shape.edges[other].length - 1; line++) {
    const halves =
      axis === ROW
        ? [index - 1, line, index + 1, line + 1]
        : [line, index - 1, line + 1, index + 1];
    const cell = expandRange(result.spans, halves);
    const isDivided = onlyRange
      ? onlyRange[other] <= line && line < onlyRange[other + 2]
      : cell[axis + 2] - cell[axis] === 2; // a cell that spans other separators stays merged
    if (!isDivided) result = mergeCells(result, halves);
    else
      result = [cell.with(axis + 2, index), cell.with(axis, index)].reduce(
        mergeCells,
        unmergeCells(result, cell),
      );
  }
  return result;
}

/** Returns the rows or columns from `start` up to `end`. */
export function sliceShape(shape, axis, start, end) {
  const clamp = (index) => Math.min(Math.max(index, start), end) - start;
  return replaceEdges(shape, axis, shape.edges[axis].slice(start, end + 1), clamp);
}

/** Removes a separator. Removing an outer edge drops the row or column beside it. */
export function removeEdge(shape, axis, index) {
  const count = shape.edges[axis].length - 1;
  if (count === 1) return shape;
  if (index === 0 || index === count)
    return sliceShape(shape, axis, index ? 0 : 1, index ? count - 1 : count);
  const edges = shape.edges[axis].toSpliced(index, 1);
  return replaceEdges(
    shape,
    axis,
    edges,
    (i) => i - (i >= index),
    (i) => i - (i > index),
  );
}

/** Moves an edge to `at`, or as far towards it as its neighbours allow. */
export function moveEdge(shape, axis, index, at) {
  const edges = shape.edges[axis];
  const low = (edges[index - 1] ?? -Infinity) + MIN_EDGE_DISTANCE_POINTS;
  const high = (edges[index + 1] ?? Infinity) - MIN_EDGE_DISTANCE_POINTS;
  if (low > high) return shape;
  return {
    ...shape,
    edges: shape.edges.with(axis, edges.with(index, Math.min(Math.max(at, low), high))),
  };
}

/**
 * Returns one table for two, stacked or side by side, or null if they overlap on both axes.
 * `hasText(box)` tells whether the gap between them needs a row or column of its own.
 */
export function joinShapes(a, b, hasText) {
  const endsBefore = (p, q, axis) =>
    p.edges[axis].at(-1) < q.edges[axis][1] && p.edges[axis].at(-2) < q.edges[axis][0];
  const axis = [ROW, COLUMN].find((each) => endsBefore(a, b, each) || endsBefore(b, a, each));
  if (axis === undefined || a.turn !== b.turn) return null;
  const [first, second] = endsBefore(a, b, axis) ? [a, b] : [b, a];
  const other = 1 - axis;
  const finer = second.edges[other].length > first.edges[other].length ? second : first;
  const both = [...first.edges[other], ...second.edges[other]];
  const across = finer.edges[other].with(0, Math.min(...both)).with(-1, Math.max(...both));
  const arrange = (along) => (axis === ROW ? [along, across] : [across, along]);
  const gap = [first.edges[axis].at(-1), second.edges[axis][0]];
  const keepsGap =
    gap[1] - gap[0] > MIN_EDGE_DISTANCE_POINTS &&
    hasText(getPageBox({ ...a, edges: arrange(gap) }));
  const along = [...first.edges[axis], ...second.edges[axis].slice(keepsGap ? 0 : 1)];
  const offset = along.length - second.edges[axis].length;
  const listSpans = (shape) => (shape.edges[other].length === across.length ? shape.spans : []);
  const shifted = listSpans(second).map((span) =>
    span.map((index, i) => index + (i % 2 === axis) * offset),
  );
  const { headerRows } = axis === ROW ? first : finer;
  return {
    turn: a.turn,
    edges: arrange(along),
    spans: [...listSpans(first), ...shifted],
    headerRows,
  };
}
