"""Tables whose cells are closed by rulings or by the edges of fills."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from pdfexorcist.analysis.structure.oriented_page import OrientedPage
from pdfexorcist.analysis.structure.phrases import Phrase
from pdfexorcist.analysis.structure.recognizers.closed_cells import ClosedCell, subdivide_cells
from pdfexorcist.analysis.structure.rulings import Segment, SegmentIndex
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.graph import find_connected_components
from pdfexorcist.model.hypothesis import CellHypothesis, TableHypothesis

SOURCE = "lattice"
_JOIN_POINTS = 3.0
"""The distance within which two rulings meet, or are one edge."""
_MIN_TRACK_EMS = 0.5
_MIN_EDGE_COVERAGE = 0.6
"""The fraction of a cell's side that rulings must cover to close it."""
_MIN_FILLED_FRACTION = 0.15
"""Emptier grids are the gridlines of charts, unless their first row is full."""
_MAX_OPEN_FRACTION = 0.25
"""If more cells contain a column-sized gap, the rulings do not define the columns."""
_MAX_GRID_POSITIONS = 40_000
_MAX_TITLE_WORDS = 20


class _Frame(NamedTuple):
    """A connected set of rulings, and the column and row edges that they define."""

    horizontal: SegmentIndex
    vertical: SegmentIndex
    xs: list[float]
    ys: list[float]

    @property
    def box(self) -> Box:
        return Box(self.xs[0], self.ys[0], self.xs[-1], self.ys[-1])


def propose_tables(page: OrientedPage) -> list[TableHypothesis]:
    """Return a hypothesis for each grid of at least 2 × 2 closed cells on `page`.

    A nested table takes its tokens from the table around it.
    """
    hypotheses = []
    used: set[Phrase] = set()
    for frame in sorted(_find_frames(page), key=lambda frame: frame.box.area):
        phrases = [phrase for phrase in page.find_phrases_in(frame.box) if phrase not in used]
        cells = _trim_prose_rows(_find_closed_cells(frame, phrases), len(frame.xs) - 1)
        if not _is_table(cells):
            continue
        parts, xs, ys = subdivide_cells(cells, frame.xs, frame.ys)
        if sum(part.has_wide_gap() for part in parts) > _MAX_OPEN_FRACTION * len(parts):
            continue
        used.update(phrase for cell in cells for phrase in cell.phrases)
        top = frame.ys[min(cell.rows.start for cell in cells)]
        bottom = frame.ys[max(cell.rows.stop for cell in cells)]
        first_row = ys.index(top)
        hypotheses.append(
            TableHypothesis(
                source=SOURCE,
                box=Box(xs[0], top, xs[-1], bottom).rotate(page.turn),
                cells=tuple(_convert_cell(part, first_row) for part in parts),
                turn=page.turn,
            )
        )
    return hypotheses


def _convert_cell(cell: ClosedCell, first_row: int) -> CellHypothesis:
    tokens = tuple(word.index for phrase in cell.phrases for word in phrase.words)
    rows, cols = cell.rows, cell.cols
    return CellHypothesis(rows.start - first_row, cols.start, len(rows), len(cols), tokens)


def _find_frames(page: OrientedPage) -> Iterator[_Frame]:
    vertical = [(False, ruling) for ruling in page.vertical_rulings if ruling.length > page.em / 2]
    crossings = [
        (node, (True, other))
        for node in vertical
        for other in page.horizontal_rulings.find_in_range(
            node[1].start - _JOIN_POINTS, node[1].end + _JOIN_POINTS
        )
        if other.start - _JOIN_POINTS <= node[1].position <= other.end + _JOIN_POINTS
    ]
    nodes = dict.fromkeys(node for crossing in crossings for node in crossing)
    min_track = max(_JOIN_POINTS, _MIN_TRACK_EMS * page.em)
    for component in find_connected_components(nodes, crossings):
        horizontals = [ruling for is_horizontal, ruling in component if is_horizontal]
        verticals = [ruling for is_horizontal, ruling in component if not is_horizontal]
        horizontals, verticals = _remove_highlights(horizontals), _remove_highlights(verticals)
        xs = _find_edges(verticals, horizontals, min_track)
        ys = _find_edges(horizontals, verticals, min_track)
        if min(len(xs), len(ys)) > 2 and len(xs) * len(ys) <= _MAX_GRID_POSITIONS:
            yield _Frame(SegmentIndex(horizontals), SegmentIndex(verticals), xs, ys)


def _remove_highlights(parallel: list[Segment]) -> list[Segment]:
    """Return `parallel` without short edges of fills, if drawn rulings already divide the frame."""
    drawn = [ruling for ruling in parallel if ruling.thickness]
    if len({round(ruling.position / _JOIN_POINTS) for ruling in drawn}) <= 2:
        return parallel
    min_length = _MIN_EDGE_COVERAGE * max(ruling.length for ruling in drawn)
    return [ruling for ruling in parallel if ruling.thickness or ruling.length > min_length]


def _find_edges(
    parallel: Sequence[Segment], perpendicular: Sequence[Segment], min_track: float
) -> list[float]:
    """Return the positions of `parallel`, and the ends of `perpendicular` for an open side."""
    ends = min(ruling.start for ruling in perpendicular), max(r.end for r in perpendicular)
    edges: list[float] = []
    for position in sorted([*(ruling.position for ruling in parallel), *ends]):
        if not edges or position - edges[-1] > min_track:
            edges.append(position)
    return edges


def _is_closed(
    rulings: SegmentIndex, edges: list[float], index: int, side: Sequence[float]
) -> bool:
    """Return whether the rulings that were merged into `edges[index]` cover the interval `side`."""
    high = edges[index + 1] - 0.01
    return rulings.compute_coverage(edges[index], high, side[0], side[1]) > _MIN_EDGE_COVERAGE


def _find_closed_cells(frame: _Frame, phrases: Iterable[Phrase]) -> list[ClosedCell]:
    """Return the rectangular cells of `frame`, empty ones included, with their `phrases`."""
    xs, ys = frame.xs, frame.ys
    cells: list[ClosedCell] = []
    owners: dict[tuple[int, int], ClosedCell] = {}
    for row, side in enumerate(pairwise(ys)):
        cuts = [col for col in range(1, len(xs) - 1) if _is_closed(frame.vertical, xs, col, side)]
        for start, stop in pairwise([0, *cuts, len(xs) - 1]):
            cols, cell = range(start, stop), owners.get((row - 1, start))
            if (
                cell is None
                or cell.cols != cols
                or _is_closed(frame.horizontal, ys, row, (xs[start], xs[stop]))
            ):
                cells.append(cell := ClosedCell(range(row, row), cols))
            cell.rows = range(cell.rows.start, row + 1)
            owners.update({(row, col): cell for col in cols})
    for phrase in phrases:
        position = bisect_right(ys, phrase.centre_y) - 1, bisect_right(xs, phrase.centre_x) - 1
        if position in owners:
            owners[position].phrases.append(phrase)
    return cells


def _trim_prose_rows(cells: list[ClosedCell], column_count: int) -> list[ClosedCell]:
    """Return `cells` without the full-width notes below them and the long text above them."""

    def is_prose(cell: ClosedCell, max_word_count: int) -> bool:
        word_count = sum(len(phrase.words) for phrase in cell.phrases)
        is_full_width = len(cell.cols) == column_count and not cell.has_parallel_phrases()
        return is_full_width and (not word_count or word_count > max_word_count)

    start, stop = 0, len(cells)
    while start < stop and is_prose(cells[start], _MAX_TITLE_WORDS):
        start += 1
    while start < stop and is_prose(cells[stop - 1], 0):
        stop -= 1
    return cells[start:stop]


def _is_table(cells: Sequence[ClosedCell]) -> bool:
    filled_by_row: defaultdict[int, int] = defaultdict(int)
    for cell in cells:
        filled_by_row[cell.rows.start] += bool(cell.phrases)
    counts = [count for count in filled_by_row.values() if count]
    if len(counts) < 2 or max(counts) < 2:
        return False
    has_full_first_row = all(
        cell.phrases for cell in cells if cell.rows.start == cells[0].rows.start
    )
    return has_full_first_row or sum(counts) >= _MIN_FILLED_FRACTION * len(cells)
