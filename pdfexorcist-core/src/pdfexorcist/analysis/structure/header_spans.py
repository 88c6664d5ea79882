"""Fit the spans of header cells to the page's geometry, which the recognisers only estimate."""

from collections import Counter
from itertools import product

from pdfexorcist.analysis.structure.alignment.grid.builder import CellCandidate, GridBuilder

_CENTRED_EMS = 1.0
"""The offset within which a group header is centred over a run of columns."""
_BETTER_CENTRING = 0.5
"""The share of its offset that a shorter span must get below."""
_LEVEL_EMS = 0.3


def fit_header_spans(builder: GridBuilder) -> None:
    """Adjust the header cells of `builder` in place."""
    if builder.header_rows < 2:
        return
    header = [cell for cell in builder.cells if cell.last_row < builder.header_rows]
    underlined = _fit_to_underlines(builder, header)
    for cell in header:
        if cell in underlined:
            continue
        if len(cell.cols) > 2:
            _centre_group_header(builder, cell)
        elif len(cell.cols) == 1:
            _fit_rows(builder, cell, header)


def _fit_to_underlines(builder: GridBuilder, header: list[CellCandidate]) -> list[CellCandidate]:
    """Span each group header over the columns of the short ruling below it. Return those cells."""
    spans = {
        cell: cols
        for cell in header
        if cell.last_row + 1 < builder.header_rows
        and (cols := _find_underlined_columns(builder, cell))
    }
    claims = Counter(at for cell in header for at in product(cell.rows, spans.get(cell, cell.cols)))
    contested_rows = {row for (row, _), count in claims.items() if count > 1}
    fitted = [cell for cell in spans if contested_rows.isdisjoint(cell.rows)]
    for cell in fitted:
        cell.col, cell.last_col = spans[cell].start, spans[cell].stop - 1
    return fitted


def _find_underlined_columns(builder: GridBuilder, cell: CellCandidate) -> range | None:
    rulings = builder.find_horizontal_rulings(cell.last_row + 1, cell.centre_x)
    cols = [
        col
        for col, extent in enumerate(builder.text_extents)
        if any(ruling.start <= sum(extent) / 2 <= ruling.end for ruling in rulings)
    ]
    is_group = 1 < len(cols) < builder.n_cols - 1 and len(cell.rows) == 1
    is_boxed = builder.has_vertical_ruling(cell.col, cell.centre_y)
    return range(cols[0], cols[-1] + 1) if is_group and not is_boxed else None


def _centre_group_header(builder: GridBuilder, cell: CellCandidate) -> None:
    """Drop the first or last column of an unruled span if that leaves the text centred."""

    def measure_offset(first: int, last: int) -> float:
        centre = (builder.text_extents[first][0] + builder.text_extents[last][1]) / 2
        return abs(cell.centre_x - centre) / builder.em

    offset = measure_offset(cell.col, cell.last_col)
    if offset < _CENTRED_EMS:
        return
    for first, last, dropped in (
        (cell.col + 1, cell.last_col, cell.col),
        (cell.col, cell.last_col - 1, cell.last_col),
    ):
        edge, centre = cell.last_row + 1, sum(builder.text_extents[dropped]) / 2
        # A ruling across the whole table says nothing about one group.
        is_ruled = (
            builder.has_horizontal_ruling(edge, centre)
            and builder.compute_ruled_share_at(builder.ys[edge]) < 1
        )
        if not is_ruled and measure_offset(first, last) < _BETTER_CENTRING * offset:
            cell.col, cell.last_col = first, last
            return


def _fit_rows(builder: GridBuilder, cell: CellCandidate, header: list[CellCandidate]) -> None:
    """Extend a boxed cell to its rulings. Confine any other to the row that it is level with."""
    others = [other for other in header if other is not cell]
    if any(builder.has_vertical_ruling(edge, cell.centre_y) for edge in (cell.col, cell.col + 1)):
        occupied = {at for other in others for at in product(other.rows, other.cols)}
        while (
            cell.row > 0
            and (cell.row - 1, cell.col) not in occupied
            and not builder.has_horizontal_ruling(cell.row, cell.centre_x)
        ):
            cell.row -= 1
    elif len(cell.rows) > 1 and len(cell.parts) == 1 and cell.row == 0:
        last = [other for other in others if other.row == cell.last_row]
        if any(abs(other.bottom - cell.bottom) < _LEVEL_EMS * builder.em for other in last):
            cell.row = cell.last_row
