"""Row spans: extension of cells over adjacent empty grid positions."""

from statistics import median

from pdfexorcist.analysis.structure.alignment.grid.builder import CellCandidate, GridBuilder
from pdfexorcist.analysis.structure.alignment.grid.occupancy import OccupancyMap
from pdfexorcist.model.text_patterns import is_numeric_or_placeholder, is_numeric_text


def infer_row_spans(occupancy: OccupancyMap) -> None:
    builder = occupancy.builder
    rows = builder.group_by_row()
    raised = _extend_to_drawn_row(occupancy)
    for column in builder.group_by_column():
        for previous, cell in zip([None, *column], column, strict=False):
            free_range = occupancy.find_free_rows(cell)
            if len(free_range) == len(cell.rows):
                continue
            if cell in raised:
                occupancy.occupy(
                    cell, _find_symmetric_rows(builder, cell, free_range, rows), cell.cols
                )
            else:
                after_span = previous is not None and len(previous.rows) > 1
                occupancy.occupy(
                    cell, _choose_rows(builder, cell, free_range, rows, after_span), cell.cols
                )


def _extend_to_drawn_row(occupancy: OccupancyMap) -> set[CellCandidate]:
    """Extend each label up to the row among whose cells it is drawn; return those labels."""
    builder = occupancy.builder
    drawn = sorted(builder.cells, key=lambda cell: cell.parts[0].words[0].index)
    raised = set()
    for before, cell, after in zip(drawn, drawn[1:], drawn[2:], strict=False):
        first = after.row
        if (
            builder.header_rows <= first < cell.row
            and (before.col < cell.col if before.row == first else before.last_row < first)
            and after.col > cell.last_col
            and first in occupancy.find_free_rows(cell)
        ):
            occupancy.occupy(cell, range(first, cell.last_row + 1), cell.cols)
            raised.add(cell)
    return raised


def _find_symmetric_rows(
    builder: GridBuilder, cell: CellCandidate, free_range: range, rows: list[list[CellCandidate]]
) -> range:
    """Return the rows that extend about equally far above and below the text of `cell`."""
    max_y = 2 * cell.centre_y - _compute_row_centre(builder, rows, cell.row) + 1.6 * builder.em
    last = cell.last_row
    while (
        last + 1 in free_range
        and len(rows[last + 1]) > 1
        and _compute_row_centre(builder, rows, last + 1) < max_y
    ):
        last += 1
    return range(cell.row, last + 1)


def _choose_rows(
    builder: GridBuilder,
    cell: CellCandidate,
    free_range: range,
    rows: list[list[CellCandidate]],
    after_span: bool,
) -> range:
    is_edge_ruled = [
        builder.compute_ruled_share_at(builder.ys[edge]) > 0 for edge in free_range[1:]
    ]
    if cell.row < builder.header_rows:
        # Text on the last header line, with no ruling above it, spans only that line.
        is_on_last_line = (
            len(cell.parts) == 1 and cell.row == builder.header_rows - 1 and not any(is_edge_ruled)
        )
        raised = (
            cell.centre_y
            < max(b.centre_y for b in rows[builder.header_rows - 1] or [cell]) - 0.25 * builder.em
        )
        return cell.rows if is_on_last_line and not raised else free_range
    if len(rows[cell.row]) == 1 and len(cell.rows) == 1:
        return cell.rows  # section title
    if all(is_edge_ruled) and (builder.ruled_edges or not is_numeric_or_placeholder(cell.text)):
        return free_range  # the rulings skip this column
    if (
        is_numeric_or_placeholder(cell.text)
        and (cell.col or not is_numeric_text(cell.text))
        and len(cell.rows) == 1
    ):
        return cell.rows  # a number or check mark never spans blank rows
    centred = _find_centred_rows(builder, cell, free_range, rows, after_span)
    return centred if len(centred) > 1 else _find_sub_label_rows(cell, free_range, rows)


def _find_sub_label_rows(
    cell: CellCandidate, free_range: range, rows: list[list[CellCandidate]]
) -> range:
    """Return the rows of a top-aligned group label, each of which has its own label beside it."""
    last = cell.last_row
    while (
        cell.col == 0
        and last + 1 in free_range
        and _starts_with_label(rows[last + 1], cell.last_col + 1)
    ):
        last += 1
    return (
        range(cell.row, last + 1)
        if _starts_with_label(rows[cell.row][1:], cell.last_col + 1)
        else cell.rows
    )


def _starts_with_label(row: list[CellCandidate], col: int) -> bool:
    return len(row) > 1 and row[0].col == col and not is_numeric_or_placeholder(row[0].text)


def _find_centred_rows(
    builder: GridBuilder,
    cell: CellCandidate,
    free_range: range,
    rows: list[list[CellCandidate]],
    after_span: bool,
) -> range:
    """Return the rows on which the label `cell` is vertically centred.

    To exclude top-aligned labels with blank rows between them, the range must start at a ruling or
    after another spanning label, and must not leave a single blank row.
    """
    first = free_range.start
    while first < cell.row and len(rows[first]) < 2:
        first += 1

    starts_group = (
        first == builder.header_rows
        or first > free_range.start
        or builder.has_horizontal_ruling(first, cell.centre_x)
    )
    if not (starts_group or after_span or len(cell.rows) > 1):
        return cell.rows
    centre_ys = [_compute_row_centre(builder, rows, row) for row in range(first, free_range.stop)]
    distances = {
        first + offset: abs((centre_ys[0] + centre_y) / 2 - cell.centre_y)
        for offset, centre_y in enumerate(centre_ys)
        if first + offset >= cell.last_row
    }
    last = min(distances, key=distances.__getitem__)
    if distances[last] > 0.7 * builder.em:
        return cell.rows
    if last + 2 == free_range.stop and distances[last + 1] < 0.7 * builder.em:
        last += 1
    return range(first, last + 1)


def _compute_row_centre(builder: GridBuilder, rows: list[list[CellCandidate]], row: int) -> float:
    own = [cell.centre_y for cell in rows[row] if len(cell.rows) == 1]
    return median(own) if own else (builder.ys[row] + builder.ys[row + 1]) / 2
