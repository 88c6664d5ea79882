"""Withhold cells whose position in a grid the page's geometry contradicts."""

from bisect import bisect_left, bisect_right
from itertools import pairwise

from pdfexorcist.analysis.structure.alignment.grid.builder import GridBuilder
from pdfexorcist.model.text_patterns import is_data_number

_LEVEL_EMS = 0.15
"""Two lines whose bottoms are closer than this are level."""
_SAME_ROW_EMS = 0.8
"""Two lines whose centres are closer than this overlap."""


def flag_contradicted_cells(builder: GridBuilder) -> None:
    """Set the `ambiguity` of the cells of `builder` that fail a check."""
    _flag_numbers_level_with_other_rows(builder)
    _flag_numbers_between_rows(builder)
    _flag_headers_over_unheaded_columns(builder)


def _flag_numbers_level_with_other_rows(builder: GridBuilder) -> None:
    """Flag stacked figures of which one is level with a one-line cell of another row."""
    body = [cell for cell in builder.cells if cell.row >= builder.header_rows]
    stacked = [cell for cell in body if len(cell.parts) > 1]
    if not stacked:
        return
    lines = sorted((c.bottom, c.row) for c in body if len(c.parts) == len(c.rows) == 1)
    bottoms, tolerance = [bottom for bottom, _ in lines], _LEVEL_EMS * builder.em
    for cell in stacked:
        for part in (part for part in cell.parts if is_data_number(part.text)):
            start = bisect_left(bottoms, part.bottom - tolerance)
            level = lines[start : bisect_right(bottoms, part.bottom + tolerance)]
            if any(row not in cell.rows for _, row in level):
                cell.ambiguity = cell.ambiguity or "it may be two rows: one is level with it"


def _flag_numbers_between_rows(builder: GridBuilder) -> None:
    """Flag a number that is a row by itself, although it overlaps a row with a gap for it."""
    for upper, lower in pairwise(builder.group_by_row()[builder.header_rows :]):
        for row, other in ((upper, lower), (lower, upper)):
            if len(row) != 1 or not (cell := row[0]).col or not is_data_number(cell.text):
                continue
            if all(cell.col not in each.cols for each in other) and any(
                abs(each.centre_y - cell.centre_y) < _SAME_ROW_EMS * builder.em for each in other
            ):
                cell.ambiguity = cell.ambiguity or "it stands between two rows"


def _flag_headers_over_unheaded_columns(builder: GridBuilder) -> None:
    """Flag a header whose text also covers an adjacent column of values that has no header."""
    header = [cell for cell in builder.cells if cell.row < builder.header_rows]
    headed = {
        col for cell in header if cell.last_row + 1 >= builder.header_rows for col in cell.cols
    }
    for cell in header:
        for col in {cell.col - 1, cell.last_col + 1} & set(range(1, builder.n_cols)) - headed:
            if cell.x0 < sum(builder.text_extents[col]) / 2 < cell.x1:
                cell.ambiguity = cell.ambiguity or "it stands between two columns"
