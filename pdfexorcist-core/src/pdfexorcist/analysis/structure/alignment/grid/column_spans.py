"""Column spans: extension of cells over adjacent empty grid positions."""

from collections.abc import Iterator
from itertools import pairwise

from pdfexorcist.analysis.structure.alignment.grid.builder import CellCandidate, GridBuilder
from pdfexorcist.analysis.structure.alignment.grid.occupancy import OccupancyMap
from pdfexorcist.model.text_patterns import is_numeric_or_placeholder


def infer_column_spans(occupancy: OccupancyMap) -> None:
    builder = occupancy.builder
    rows = builder.group_by_row()
    assigned_headers = _assign_repeated_groups(
        occupancy, [cell for cell in builder.cells if cell.row < builder.header_rows]
    )
    for cell in builder.cells:
        free_range = occupancy.find_free_columns(cell)
        if len(free_range) > len(cell.cols) and cell not in assigned_headers:
            occupancy.occupy(
                cell, cell.rows, _choose_columns(builder, cell, free_range, rows[cell.row])
            )


def _assign_repeated_groups(
    occupancy: OccupancyMap, header: list[CellCandidate]
) -> set[CellCandidate]:
    """Span each group header over one repetition of its sub-headers; return those headers."""
    builder = occupancy.builder
    names = {b.col: b.text for b in header if b.last_row == builder.header_rows - 1}
    assigned_headers: set[CellCandidate] = set()
    for row in range(builder.header_rows - 1):
        for pair in pairwise(b for b in header if b.last_row == row and b.col > 0):
            for groups in _find_repeated_groups(names, *pair):
                assignments = list(zip(pair, groups, strict=True))
                if all(
                    set(cols) <= set(occupancy.find_free_columns(b)) for b, cols in assignments
                ) and (_find_underlined_columns(builder, *assignments[0]) in (None, groups[0])):
                    for cell, cols in assignments:
                        occupancy.occupy(cell, cell.rows, cols)
                    assigned_headers.update(pair)
    return assigned_headers


def _find_repeated_groups(
    names: dict[int, str], first: CellCandidate, second: CellCandidate
) -> Iterator[tuple[range, range]]:
    """Yield adjacent column ranges with the same distinct `names`, under `first` and `second`."""
    for width in range(2, len(names) // 2 + 1):
        for start in range(max(1, first.last_col - width + 1), first.col + 1):
            first_group, second_group = (
                range(start, start + width),
                range(start + width, start + 2 * width),
            )
            if second.col in second_group and second.last_col in second_group:
                run = [names.get(col) for col in first_group]
                if len(set(run) - {None}) == width and run == [
                    names.get(col) for col in second_group
                ]:
                    yield first_group, second_group


def _choose_columns(
    builder: GridBuilder, cell: CellCandidate, free_range: range, row: list[CellCandidate]
) -> range:
    in_header = cell.row < builder.header_rows
    if all(edge in builder.ruled_edges for edge in free_range[1:]):  # ruled cell
        shifted = (
            not in_header
            and is_numeric_or_placeholder(cell.text)
            and abs(
                cell.centre_x - (builder.xs[free_range.start] + builder.xs[free_range.stop]) / 2
            )
            > builder.em
        )
        return cell.cols if shifted else free_range
    is_only_cell = len(row) == 1 and not in_header
    if is_only_cell and not is_numeric_or_placeholder(cell.text):
        off_centre = abs(
            cell.centre_x - (builder.text_extents[0][0] + builder.text_extents[-1][1]) / 2
        )
        flush = abs(cell.x0 - builder.text_extents[cell.col][0]) < 0.2 * builder.em
        if flush and cell.col and len(cell.cols) == 1:
            return cell.cols
        if off_centre < builder.em or (cell.col == 0 and _is_ruled_section_title(builder, cell)):
            return free_range
        if cell.col == 0:
            return cell.cols
    if in_header and (underlined := _find_underlined_columns(builder, cell, free_range)):
        return underlined
    if (
        (in_header and cell.last_row + 1 < builder.header_rows)
        or len(cell.cols) > 1
        or is_only_cell
    ):
        return _find_centred_columns(builder, cell, free_range, widest=cell.row == cell.last_row)
    return (
        _find_centred_columns(builder, cell, free_range, widest=False)
        if _overflows_column(builder, cell)
        else cell.cols
    )


def _is_ruled_section_title(builder: GridBuilder, cell: CellCandidate) -> bool:
    """Return whether `cell` has rulings above and below in a table where most rows have none."""
    is_ruled = [
        builder.compute_ruled_share(y - 0.6 * builder.em, y + 0.6 * builder.em) > 0.9
        for y in builder.ys
    ]
    return (
        is_ruled[cell.row]
        and is_ruled[cell.last_row + 1]
        and sum(is_ruled[1:-1]) < 0.75 * (len(is_ruled) - 2)
    )


def _overflows_column(builder: GridBuilder, cell: CellCandidate) -> bool:
    return cell.x0 < builder.xs[cell.col] - 1 or cell.x1 > builder.xs[cell.last_col + 1] + 1


def _find_underlined_columns(
    builder: GridBuilder, cell: CellCandidate, free_range: range
) -> range | None:
    """Return the columns that a partial ruling under header `cell` covers, if any."""
    if cell.last_row + 1 >= builder.header_rows:
        return None
    y = builder.ys[cell.last_row + 1]
    for ruling in builder.horizontal_rulings.find_crossing(
        cell.parts[-1].centre_y, y + 3, cell.centre_x
    ):
        cols = [
            c
            for c, extent in enumerate(builder.text_extents)
            if ruling.compute_coverage(*extent) > 0.5
        ]
        if cols and len(cols) < builder.n_cols and cols[0] in free_range and cols[-1] in free_range:
            return range(min(cols[0], cell.col), max(cols[-1], cell.last_col) + 1)
    return None


def _find_centred_columns(
    builder: GridBuilder, cell: CellCandidate, free_range: range, widest: bool
) -> range:
    """Return the column range within `free_range` on which the text of `cell` is best centred."""
    starts = range(max(free_range.start, min(1, cell.col)), cell.col + 1)
    spans = [
        range(first, last + 1) for first in starts for last in range(cell.last_col, free_range.stop)
    ]
    for get_centres in (_compute_visible_centres, _compute_unruled_centres):
        offsets = {
            cols: min(abs(cell.centre_x - middle) for middle in get_centres(builder, cols))
            / builder.em
            for cols in spans
        }
        if (best := min(offsets.values())) < 1.2:
            candidates = [cols for cols, offset in offsets.items() if offset < best + 0.5]
            return max(candidates, key=len) if widest else min(candidates, key=len)
    flush_left = abs(cell.x0 - builder.text_extents[cell.col][0]) < 0.3 * builder.em
    return range(cell.col, free_range.stop) if widest and flush_left and cell.col else cell.cols


def _compute_visible_centres(builder: GridBuilder, cols: range) -> tuple[float, float]:
    by_text = builder.text_extents[cols[0]][0] + builder.text_extents[cols[-1]][1]
    return by_text / 2, (builder.xs[cols.start] + builder.xs[cols.stop]) / 2


def _compute_unruled_centres(builder: GridBuilder, cols: range) -> tuple[float, float]:
    """Return the centres of `cols` assuming right-aligned, and left-aligned, unruled cells."""
    (left, first_end), (last_start, right) = (
        builder.text_extents[cols[0]],
        builder.text_extents[cols[-1]],
    )
    half_cell = (right - first_end) / (len(cols) - 1) / 2 if len(cols) > 1 else 0.0
    return (first_end + right) / 2 - half_cell, (left + last_start) / 2 + half_cell
