"""The columns of a table's fragment, as a template for the text of a neighbouring page."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from pdfexorcist.model.grid import Grid, GridCell
from pdfexorcist.model.text_patterns import is_numeric_or_placeholder

ALIGNMENT_TOLERANCE_POINTS = 2.5
EDGE_TOLERANCE_POINTS = 8.0
"""Column edges that are inferred from text vary between pages."""
type Extent = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Column:
    """All coordinates are x in points, in the frame where the table is upright."""

    x0: float
    x1: float
    extents: tuple[Extent, ...]
    """The distinct extents of the texts of its cells, with the header's."""
    body_extent: Extent | None
    """The union of the extents of its body texts."""
    is_numeric: bool

    def is_aligned(self, x0: float, x1: float) -> bool:
        """Whether a text from `x0` to `x1` shares an edge or its centre with one of the texts."""
        return any(
            min(abs(x0 - left), abs(x1 - right), abs(x0 + x1 - left - right) / 2)
            < ALIGNMENT_TOLERANCE_POINTS
            for left, right in self.extents
        )


def measure_columns(grid: Grid) -> tuple[Column, ...]:
    """Return the columns of `grid`, from left to right."""
    cells_by_column: list[list[GridCell]] = [[] for _ in range(grid.n_cols)]
    for cell in grid.cells:
        if cell.col_span == 1:
            cells_by_column[cell.col].append(cell)
    columns: list[Column] = []
    for cells in cells_by_column:
        if cells:
            x0, _, x1, _ = cells[0].box.rotate(-grid.turn)
        else:
            x0 = x1 = columns[-1].x1 if columns else grid.box.rotate(-grid.turn).x0
        body = [cell for cell in cells if cell.text and cell.row >= grid.header_rows]
        extents = {(round(c.style.x0, 1), round(c.style.x1, 1)) for c in cells if c.style}
        styles = [cell.style for cell in body if cell.style]
        body_extent = (min(s.x0 for s in styles), max(s.x1 for s in styles)) if styles else None
        numeric_count = sum(is_numeric_or_placeholder(cell.text) for cell in body)
        columns.append(
            Column(x0, x1, tuple(sorted(extents)), body_extent, 2 * numeric_count > len(body))
        )
    return tuple(columns)


def find_column(columns: Sequence[Column], x0: float, x1: float) -> int | None:
    """Return the index of the column for a text from `x0` to `x1`.

    It is None if the text lies outside the table or overlaps the body text of two columns.
    """
    overlapped = [
        index
        for index, column in enumerate(columns)
        if column.body_extent and column.body_extent[0] < x1 and x0 < column.body_extent[1]
    ]
    if overlapped:
        return overlapped[0] if len(overlapped) == 1 else None
    centre = (x0 + x1) / 2
    return next((i for i, column in enumerate(columns) if column.x0 <= centre <= column.x1), None)


def map_columns(template: Sequence[Column], columns: Sequence[Column]) -> tuple[int, ...] | None:
    """Return the index in `template` of each of `columns`, or None if they do not fit.

    The table may have shifted sideways, as on facing pages, and may lack blank columns.
    """
    shifts = dict.fromkeys([0.0, template[0].x0 - columns[0].x0, template[-1].x1 - columns[-1].x1])
    if len(columns) == len(template):
        fits = any(
            all(
                expected.x0 - EDGE_TOLERANCE_POINTS
                < (column.x0 + column.x1) / 2 + shift
                < expected.x1 + EDGE_TOLERANCE_POINTS
                for expected, column in zip(template, columns, strict=True)
            )
            for shift in shifts
        )
        return tuple(range(len(columns))) if fits else None
    if template[0].extents and columns[0].extents:
        shifts[template[0].extents[0][0] - columns[0].extents[0][0]] = None
    for shift in shifts:
        indexes = [_match_column(template, column, shift) for column in columns]
        matched = tuple(index for index in indexes if index is not None)
        if len(matched) == len(columns) and all(a < b for a, b in pairwise(matched)):
            return matched
    return None


def _match_column(template: Sequence[Column], column: Column, shift: float) -> int | None:
    x0, x1 = column.body_extent or (column.extents or [(column.x0, column.x1)])[0]
    index = find_column(template, x0 + shift, x1 + shift)
    if index is None or not column.extents:
        return index
    is_aligned = any(template[index].is_aligned(a + shift, b + shift) for a, b in column.extents)
    return index if is_aligned else None
