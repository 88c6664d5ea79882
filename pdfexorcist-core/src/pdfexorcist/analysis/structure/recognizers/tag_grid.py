"""Place the cells of a tagged table in a grid that agrees with the positions of their text.

Producers often omit `ColSpan` and `RowSpan`, and write a merged cell as one cell beside blank
ones. Spans therefore come from the attributes first, and are then extended by geometry.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from statistics import median_high, median_low
from typing import NamedTuple

from pdfexorcist.model.geometry import Box, enclose_boxes
from pdfexorcist.model.tags import TaggedTable

COLUMNS, ROWS = 0, 1  # an axis is also the index of its start in a Box
MAX_GRID_POSITIONS = 200_000
OVERLAP_TOLERANCE = 1.0  # points
CENTRING_TOLERANCE = 0.12  # of the mean width or height of the spanned columns or rows
MAX_CENTRED_EXTENSION = 12  # columns or rows on each side
MIN_RULED_SHARE = 0.85  # of adjacent cell pairs, for rulings to decide the spans on an axis


class InvalidTagsError(Exception):
    """The tags contradict the positions of the text."""


@dataclass(eq=False)
class PlacedCell:
    tokens: tuple[int, ...]
    box: Box
    """Around its tokens, in the frame where the table is upright."""
    spans: list[range]
    """Its columns and its rows, indexed by axis."""
    is_header: bool
    is_in_short_row: bool = False
    """Whether its row declares fewer columns than the table, so that attributes are missing."""
    min_column: int = 0
    """The number of columns that the cells before it in its row declare, blank ones included."""


class Extent(NamedTuple):
    """The interval that the text of one column or row covers, in points."""

    start: float
    end: float


type Extents = dict[int, Extent]
type Occupancy = dict[tuple[int, int], PlacedCell]


def place_cells(
    table: TaggedTable, boxes: Mapping[int, Box], rulings: Sequence[Box], *, is_mirrored: bool
) -> list[PlacedCell]:
    """Return the non-empty cells of `table`, in a grid without empty rows or columns.

    `boxes` has the box of each token index, and `rulings` the boxes of the rulings, both
    in the upright frame. `is_mirrored` says that each row lists its cells from right to left.

    Raises:
        InvalidTagsError: if no grid in the order of the tags fits the positions.
    """
    cells = _place_by_attributes(table, boxes)
    if is_mirrored:
        width = max((cell.spans[COLUMNS].stop for cell in cells), default=0)
        for cell in cells:
            span = cell.spans[COLUMNS]
            cell.spans[COLUMNS] = range(width - span.stop, width - span.start)
            cell.min_column = 0
    columns = _measure_extents([cell for cell in cells if not cell.is_in_short_row], COLUMNS)
    for cell in cells:
        _cover_text(cell, COLUMNS, columns, keeps_span=not cell.is_in_short_row)
    rows = _measure_extents(cells, ROWS)
    for cell in cells:
        _cover_text(cell, ROWS, rows, keeps_span=True)
    occupancy = _build_occupancy(cells)
    for axis, extents in ((COLUMNS, columns), (ROWS, rows)):
        separators = [box for box in rulings if (box.width >= box.height) == (axis == ROWS)]
        if not _extend_to_rulings(cells, occupancy, axis, extents, separators):
            for cell in cells:
                _extend_centred(cell, occupancy, axis, extents)
    remove_redundant_lines(cells)
    return cells


def remove_redundant_lines(cells: Sequence[PlacedCell]) -> None:
    """Renumber `cells` with the fewest rows and columns that keep which cells share one."""
    for axis in (COLUMNS, ROWS):
        kept: list[int] = []
        for span in sorted((cell.spans[axis] for cell in cells), key=lambda span: span.stop):
            if not kept or span.start > kept[-1]:
                kept.append(span[-1])
        for cell in cells:
            span = cell.spans[axis]
            cell.spans[axis] = range(bisect_left(kept, span.start), bisect_left(kept, span.stop))


def _place_by_attributes(table: TaggedTable, boxes: Mapping[int, Box]) -> list[PlacedCell]:
    """Apply the table layout algorithm of HTML to the declared spans."""
    cells = []
    taken: defaultdict[int, set[int]] = defaultdict(set)
    position_count = 0
    for row, tagged_row in enumerate(table.rows):
        col = 0
        for tagged in tagged_row:
            while col in taken[row]:
                col += 1
            columns = range(col, col + tagged.col_span)
            rows = range(row, min(row + tagged.row_span, len(table.rows)))
            position_count += len(columns) * len(rows)
            if position_count > MAX_GRID_POSITIONS:
                raise InvalidTagsError(f"more than {MAX_GRID_POSITIONS} grid positions")
            for spanned_row in rows:
                taken[spanned_row].update(columns)
            if tagged.tokens:
                box = enclose_boxes(boxes[index] for index in tagged.tokens)
                spans = [columns, rows]
                cells.append(
                    PlacedCell(tagged.tokens, box, spans, tagged.is_header, min_column=col)
                )
    width = max((len(taken[cell.spans[ROWS].start]) for cell in cells), default=0)
    if width * len(table.rows) > MAX_GRID_POSITIONS:
        raise InvalidTagsError(f"more than {MAX_GRID_POSITIONS} grid positions")
    for cell in cells:
        cell.is_in_short_row = len(taken[cell.spans[ROWS].start]) < width
    return cells


def _build_occupancy(cells: Sequence[PlacedCell]) -> Occupancy:
    occupancy: Occupancy = {}
    for cell in cells:
        for position in _list_positions(cell, ROWS, cell.spans[ROWS]):
            if occupancy.setdefault(position, cell) is not cell:
                raise InvalidTagsError("two cells cover one grid position")
    return occupancy


def _list_positions(
    cell: PlacedCell, axis: int, indexes: Sequence[int]
) -> Iterator[tuple[int, int]]:
    """Yield the (column, row) positions that `cell` would cover with `indexes` on `axis`."""
    if axis == COLUMNS:
        return product(indexes, cell.spans[ROWS])
    return product(cell.spans[COLUMNS], indexes)


def _measure_extents(cells: Sequence[PlacedCell], axis: int) -> Extents:
    """Return the extent of each column or row that has a cell of its own.

    Text beside a blank position may overflow into it, so only the median of such edges counts.
    """
    occupancy = _build_occupancy(cells)
    members = defaultdict(list)
    for cell in cells:
        if len(cell.spans[axis]) == 1:
            members[cell.spans[axis].start].append(cell)

    def has_neighbour(cell: PlacedCell, index: int) -> bool:
        return any(position in occupancy for position in _list_positions(cell, axis, [index]))

    extents = {}
    indexes = sorted(members)
    for before, index, after in zip([-1, *indexes], indexes, [*indexes[1:], -1], strict=False):
        group = members[index]
        starts = [cell.box[axis] for cell in group if before < 0 or has_neighbour(cell, before)]
        ends = [cell.box[axis + 2] for cell in group if after < 0 or has_neighbour(cell, after)]
        extents[index] = Extent(
            min([median_high(cell.box[axis] for cell in group), *starts]),
            max([median_low(cell.box[axis + 2] for cell in group), *ends]),
        )
    if not extents or any(
        a.end > b.start + OVERLAP_TOLERANCE for a, b in pairwise(extents.values())
    ):
        raise InvalidTagsError(f"{('columns', 'rows')[axis]} overlap or are out of order")
    return extents


def _cover_text(cell: PlacedCell, axis: int, extents: Extents, *, keeps_span: bool) -> None:
    """Make the span of `cell` cover the extents that its text overlaps."""
    start, end = cell.box[axis], cell.box[axis + 2]
    span = cell.spans[axis]
    own = extents.get(span.start)
    if keeps_span and own and own.start <= start and end <= own.end:
        return
    gaps = {i: max(extent.start - end, start - extent.end) for i, extent in extents.items()}
    covered = [index for index, gap in gaps.items() if gap < -OVERLAP_TOLERANCE]
    if keeps_span:
        covered += span
    elif not covered:
        covered = [min(gaps, key=gaps.__getitem__)]
    cell.spans[axis] = range(min(covered), max(covered) + 1)


def _claim_span(cell: PlacedCell, occupancy: Occupancy, axis: int, span: range) -> None:
    cell.spans[axis] = span
    occupancy.update(dict.fromkeys(_list_positions(cell, axis, span), cell))


def _find_free_span(cell: PlacedCell, occupancy: Occupancy, axis: int, extents: Extents) -> range:
    """Return the span of `cell` with all blank positions on both sides of it."""

    def is_free(index: int) -> bool:
        return all(position not in occupancy for position in _list_positions(cell, axis, [index]))

    start, stop = cell.spans[axis].start, cell.spans[axis].stop
    first, last = next(iter(extents)), next(reversed(extents))
    while start > first and is_free(start - 1):
        start -= 1
    while stop <= last and is_free(stop):
        stop += 1
    return range(start, stop)


def _extend_to_rulings(
    cells: Sequence[PlacedCell],
    occupancy: Occupancy,
    axis: int,
    extents: Extents,
    rulings: Sequence[Box],
) -> bool:
    """If the table is ruled on `axis`, extend each cell to the nearest rulings and return True."""
    ordered = sorted(rulings, key=lambda box: box[axis] + box[axis + 2])
    offsets = [box.centre[axis] for box in ordered]
    across = 1 - axis
    separators = {
        (before, after): ordered[
            bisect_left(offsets, a.end - OVERLAP_TOLERANCE) : bisect_right(
                offsets, b.start + OVERLAP_TOLERANCE
            )
        ]
        for (before, a), (after, b) in pairwise(extents.items())
    }
    following = dict(separators.keys())
    preceding = {after: before for before, after in separators}

    def is_ruled(cell: PlacedCell, before: int, after: int) -> bool:
        start, end = cell.box[across], cell.box[across + 2]
        return any(
            box[across] < end and start < box[across + 2] for box in separators[before, after]
        )

    ruled = [
        is_ruled(cell, last, following[last])
        for cell in cells
        if (last := cell.spans[axis][-1]) in following
        and any(key in occupancy for key in _list_positions(cell, axis, [following[last]]))
    ]
    if not ruled or sum(ruled) < MIN_RULED_SHARE * len(ruled):
        return False
    for cell in cells:
        free = _find_free_span(cell, occupancy, axis, extents)
        first, last = cell.spans[axis].start, cell.spans[axis][-1]
        # A boundary that is ruled nowhere in the table is no evidence of a merged cell.
        while (after := following.get(last, -1)) in free and separators[last, after]:
            if is_ruled(cell, last, after):
                break
            last = after
        while (before := preceding.get(first, -1)) in free and separators[before, first]:
            if is_ruled(cell, before, first):
                break
            first = before
        _claim_span(cell, occupancy, axis, range(first, last + 1))
    return True


def _extend_centred(cell: PlacedCell, occupancy: Occupancy, axis: int, extents: Extents) -> None:
    """Extend a cell that lacks its span attribute over the blank positions around it, evenly."""
    span = cell.spans[axis]
    if not (cell.is_in_short_row if axis == COLUMNS else len(span) > 1):
        return
    free = _find_free_span(cell, occupancy, axis, extents)
    lowest = min(cell.min_column, span.start) if axis == COLUMNS else 0
    firsts = range(max(free.start, lowest, span.start - MAX_CENTRED_EXTENSION), span.start + 1)
    lasts = range(span[-1], min(free.stop, span.stop + MAX_CENTRED_EXTENSION))
    errors = {}
    for first, last in product(firsts, lasts):
        if first in extents and last in extents:
            start, end = extents[first].start, extents[last].end
            mean_size = max(end - start, OVERLAP_TOLERANCE) / (last - first + 1)
            errors[first, last] = abs((start + end) / 2 - cell.box.centre[axis]) / mean_size
    centred = [range(a, b + 1) for (a, b), error in errors.items() if error <= CENTRING_TOLERANCE]
    if centred:
        # Blank rows above and below a cell are common, so rows take the smallest span that fits.
        choose = max if axis == COLUMNS else min
        _claim_span(cell, occupancy, axis, choose(centred, key=len))
