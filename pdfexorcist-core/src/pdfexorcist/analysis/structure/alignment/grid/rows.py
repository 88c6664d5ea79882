"""Row edges from the vertical overlap of cell candidates."""

from bisect import bisect_left, bisect_right
from itertools import pairwise

from pdfexorcist.analysis.structure.alignment.grid.builder import CellCandidate, GridBuilder


def find_rows(builder: GridBuilder) -> None:
    """Set the rows of each cell and the row edges of `builder`."""
    header = [cell for cell in builder.cells if cell.line < builder.header_lines]
    body = [cell for cell in builder.cells if cell.line >= builder.header_lines]
    rows = _find_header_rows(builder, header)
    builder.header_rows = len(rows)
    rows += _find_body_rows(builder, body, len(rows))
    edges = [_find_row_edge(builder, above, below) for above, below in pairwise(rows)]
    builder.ys = [builder.box.top, *sorted(edges), builder.box.bottom]


type Interval = tuple[float, float]


def _find_row_edge(builder: GridBuilder, above: Interval, below: Interval) -> float:
    rulings = builder.horizontal_rulings.find_in_range(sum(above) / 2, sum(below) / 2)
    return (
        max(rulings, key=lambda ruling: ruling.length).position
        if rulings
        else (above[1] + below[0]) / 2
    )


def _get_core_interval(cell: CellCandidate) -> Interval:
    """Return the y range of `cell` without the space above and below its letters."""
    first, last = cell.parts[0], cell.parts[-1]
    top = first.top + 0.3 * min(first.size, first.bottom - first.top)
    return top, max(top, last.bottom - 0.3 * min(last.size, last.bottom - last.top))


def _find_overlap_intervals(cells: list[CellCandidate]) -> list[Interval]:
    """Return the y ranges of the maximal cliques of vertically overlapping `cells`."""
    events = sorted((y, closes) for b in cells for closes, y in enumerate(_get_core_interval(b)))
    return [(a, b) for (a, ended), (b, closes) in pairwise(events) if closes and not ended]


def _assign_rows(cells: list[CellCandidate], levels: list[Interval], offset: int) -> None:
    starts, ends = [level[0] for level in levels], [level[1] for level in levels]
    for cell in cells:
        top, bottom = _get_core_interval(cell)
        first, last = bisect_left(ends, top), bisect_right(starts, bottom) - 1
        if first > last:  # centred between two rows: spans both
            first, last = max(last, 0), min(first, len(levels) - 1)
        cell.row, cell.last_row = offset + first, offset + last


def _group_by_row(cells: list[CellCandidate], count: int, offset: int) -> list[list[CellCandidate]]:
    rows: list[list[CellCandidate]] = [[] for _ in range(count)]
    for cell in cells:
        for row in cell.rows:
            rows[row - offset].append(cell)
    return rows


def _collect_columns(cells: list[CellCandidate]) -> set[int]:
    return {col for cell in cells for col in cell.cols}


def _find_header_rows(builder: GridBuilder, cells: list[CellCandidate]) -> list[Interval]:
    """Return the fewest header rows that the stacking of `cells` allows."""
    if not cells:
        return []
    levels = _find_overlap_intervals(cells)
    _assign_rows(cells, levels, 0)
    return _merge_levels(builder, cells, levels, 0, is_header=True)


def _find_body_rows(
    builder: GridBuilder, cells: list[CellCandidate], offset: int
) -> list[Interval]:
    if not cells:
        return []
    levels = _find_overlap_intervals(cells)
    _assign_rows(cells, levels, offset)
    rows = _group_by_row(cells, len(levels), offset)
    kept = [0]
    for index in range(1, len(levels)):
        if not (
            index + 1 < len(levels)
            and kept[-1] == index - 1
            and _has_only_spanning_labels(builder, rows, levels, index)
        ):
            kept.append(index)
    levels = [levels[index] for index in kept]
    _assign_rows(cells, levels, offset)
    return _merge_levels(builder, cells, levels, offset, is_header=False)


def _has_only_spanning_labels(
    builder: GridBuilder, rows: list[list[CellCandidate]], levels: list[Interval], index: int
) -> bool:
    """Return whether level `index` has only labels centred between the two rows that they span."""
    above, here, below = rows[index - 1 : index + 2]
    exclusive = [cell for cell in here if cell not in above and cell not in below]
    if _collect_columns(exclusive) & _collect_columns([b for b in above + below if b not in here]):
        return False
    if len(exclusive) >= min(len(above), len(below)) and len(exclusive) > 1:
        return False
    centre_ys = [sum(level) / 2 for level in levels[index - 1 : index + 2]]
    if builder.horizontal_rulings.find_crossing(
        centre_ys[0], centre_ys[2], exclusive[0].centre_x if exclusive else builder.box.x0
    ):
        return False
    pitches = [sum(b) / 2 - sum(a) / 2 for a, b in pairwise(levels[max(0, index - 4) : index + 5])]
    return (
        centre_ys[2] - centre_ys[0] < max(2.1 * builder.em, 1.3 * max(pitches))
        and centre_ys[2] - centre_ys[0] < 3.6 * builder.em
    ) or builder.compute_ruled_share(centre_ys[0], centre_ys[2]) > 0.3


def _merge_levels(
    builder: GridBuilder,
    cells: list[CellCandidate],
    levels: list[Interval],
    offset: int,
    is_header: bool,
) -> list[Interval]:
    """Merge adjacent `levels` that share no column and overlap or lie in one ruled box."""
    rows = _group_by_row(cells, len(levels), offset)
    groups = [[0]]
    group_cells = set(rows[0])
    for index in range(1, len(levels)):
        new = [cell for cell in rows[index] if cell not in group_cells]
        ended = [cell for cell in group_cells if cell not in rows[index]]
        top, bottom = sum(levels[index - 1]) / 2, sum(levels[index]) / 2
        is_close = bottom - top < 0.8 * builder.em
        if (
            not _collect_columns(new) & _collect_columns(ended)
            and builder.compute_ruled_share(top, bottom) < (0.85 if is_header else 0.2)
            and (is_header or is_close or _is_enclosed(builder, levels, groups[-1][0], index))
        ):
            groups[-1].append(index)
            group_cells.update(new)
        else:
            groups.append([index])
            group_cells = set(rows[index])
    row_of_level = {index: row for row, group in enumerate(groups) for index in group}
    for cell in cells:
        cell.row = offset + row_of_level[cell.row - offset]
        cell.last_row = offset + row_of_level[cell.last_row - offset]
    intervals = []
    for group in groups:
        exclusive = [b for index in group for b in rows[index] if b.row == b.last_row]
        top, bottom = levels[group[0]][0], levels[group[-1]][1]
        intervals.append(
            (
                min((b.top for b in exclusive), default=top),
                max((b.bottom for b in exclusive), default=bottom),
            )
        )
    return intervals


def _is_enclosed(builder: GridBuilder, levels: list[Interval], first: int, last: int) -> bool:
    """Return whether rulings enclose exactly the levels `first` to `last`."""
    above = levels[first - 1][1] if first else levels[first][0] - 3 * builder.em
    below = levels[last + 1][0] if last + 1 < len(levels) else builder.box.bottom + 1
    return (
        bool(builder.ruled_edges)
        and builder.compute_ruled_share(above, levels[first][0]) > 0.5
        and builder.compute_ruled_share(levels[last][1], below) > 0.5
    )
