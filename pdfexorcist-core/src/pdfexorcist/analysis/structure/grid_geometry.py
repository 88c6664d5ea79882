"""From a hypothesis, which only assigns tokens to cells, to a grid with row and column edges."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from pdfexorcist.analysis.structure.alignment.grid.builder import CellCandidate, GridBuilder
from pdfexorcist.analysis.structure.oriented_page import OrientedPage
from pdfexorcist.analysis.structure.phrases import Phrase, Word, find_lines, find_phrases
from pdfexorcist.analysis.structure.rulings import SegmentIndex
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.hypothesis import TableHypothesis

type Extent = tuple[float, float]

_FRAME_REACH_EMS = 1.5
"""How far beyond the text a ruling can be the table's outer edge, if it is not a closed frame."""
_GLYPH_MARGIN_EMS = 0.3
"""How far a ruling may lie inside a line's box, which is taller than its glyphs."""
_MIN_RULING_COVERAGE = 0.3
_MIN_TRACK_POINTS = 0.5


def build_grid_geometry(page: OrientedPage, hypothesis: TableHypothesis) -> GridBuilder:
    """Return the grid of `hypothesis`, which has no empty row or column, in the frame of `page`.

    Each edge lies on the longest ruling between the neighbouring cells' text, or else midway.
    """
    cells = []
    for row, col, row_span, col_span, tokens in hypothesis.cells:
        parts = _group_lines([page.words_by_index[token] for token in tokens])
        last_row = row + row_span - 1
        cells.append(CellCandidate(parts, row, last_row, col, col + col_span - 1, row, last_row))
    phrases = [part for cell in cells for part in cell.parts]
    em = median(phrase.size for phrase in phrases)
    columns = _measure_tracks([(cell.cols, cell.x0, cell.x1) for cell in cells])
    rows = _measure_tracks([(cell.rows, cell.top, cell.bottom) for cell in cells])
    left, right = min(cell.x0 for cell in cells), max(cell.x1 for cell in cells)
    top, bottom = min(cell.top for cell in cells), max(cell.bottom for cell in cells)
    proposed = hypothesis.box.rotate(-page.turn)

    vertical, horizontal = page.vertical_rulings, page.horizontal_rulings
    xs = _place_edges(
        columns, (left, right), (proposed.x0, proposed.x1), vertical, (top, bottom), em
    )
    ys = _place_edges(
        rows, (top, bottom), (proposed.top, proposed.bottom), horizontal, (left, right), em
    )
    box = Box(xs[0], ys[0], xs[-1], ys[-1])
    return GridBuilder(
        box,
        em,
        phrases,
        horizontal.clip(box.top - em, box.bottom + em, box.x0, box.x1),
        vertical.clip(box.x0 - em, box.x1 + em, box.top, box.bottom),
        xs=xs,
        ys=ys,
        text_extents=columns,
        ruled_edges={i for i, x in enumerate(xs) if vertical.compute_coverage(x, x, top, bottom)},
        cells=cells,
        header_rows=hypothesis.header_rows or 0,
    )


def _group_lines(words: list[Word]) -> list[Phrase]:
    """Return one phrase for each text line of a cell."""
    first = words[0]
    if all(word.bottom == first.bottom and not word.turn for word in words):
        return [Phrase(sorted(words, key=lambda word: word.x0))]
    return [Phrase(line.words) for line in find_lines(find_phrases(words, SegmentIndex()))]


def _measure_tracks(cells: Sequence[tuple[range, float, float]]) -> list[Extent]:
    """Return where the text starts and ends in each row or column."""
    count = max(indexes.stop for indexes, _, _ in cells)
    starts, ends = [float("inf")] * count, [float("-inf")] * count
    for indexes, start, end in cells:
        starts[indexes[0]] = min(starts[indexes[0]], start)
        ends[indexes[-1]] = max(ends[indexes[-1]], end)
    return [(start, max(start, end)) for start, end in zip(starts, ends, strict=True)]


def _place_edges(
    tracks: list[Extent],
    text: Extent,
    proposed: Extent,
    rulings: SegmentIndex,
    length: Extent,
    em: float,
) -> list[float]:
    """Return the increasing edges of `tracks`.

    `text` and `proposed` are the table's extent on their axis by its text and by its recogniser,
    and `length` is its extent on the other axis.
    """
    margin, reach = _GLYPH_MARGIN_EMS * em, _FRAME_REACH_EMS * em

    def snap(low: float, high: float, default: float) -> float:
        positions = [ruling.position for ruling in rulings.find_in_range(low, high)]
        coverage = {at: round(rulings.compute_coverage(at, at, *length), 1) for at in positions}
        ruled = [at for at in positions if coverage[at] >= _MIN_RULING_COVERAGE]
        return max(ruled, key=lambda at: (coverage[at], -abs(at - default)), default=default)

    start, end = min(text[0], proposed[0]), max(text[1], proposed[1])
    edges = [snap(min(start, text[0] - reach) - 1, text[0] + margin, start)]
    for (_, before), (after, _) in pairwise(tracks):
        edges.append(
            snap(min(before, after) - margin, max(before, after) + margin, (before + after) / 2)
        )
    edges.append(snap(text[1] - margin, max(end, text[1] + reach) + 1, end))
    for index in range(1, len(edges)):
        edges[index] = max(edges[index], edges[index - 1] + _MIN_TRACK_POINTS)
    return edges
