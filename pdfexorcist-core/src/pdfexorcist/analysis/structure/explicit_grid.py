"""Grids that the user specifies through a plugin's table settings, applied without inference."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from pdfexorcist.analysis.structure.alignment.grid.builder import CellCandidate, GridBuilder
from pdfexorcist.analysis.structure.alignment.grid.header import count_header_lines
from pdfexorcist.analysis.structure.oriented_page import OrientedPage, build_words
from pdfexorcist.analysis.structure.phrases import Phrase, Word, find_lines, find_phrases
from pdfexorcist.analysis.structure.rulings import SegmentIndex
from pdfexorcist.model.geometry import Box, enclose_boxes
from pdfexorcist.model.layout import Layout, Token
from pdfexorcist.model.parsed_page import Glyph
from pdfexorcist.model.readings import TableOpinion

type CellSpan = tuple[range, range]  # rows and columns


class OpinionGrid:
    """The cells of a `TableOpinion`, indexed for point lookup."""

    def __init__(self, opinion: TableOpinion) -> None:
        box = opinion.box
        cells = opinion.cells or [
            Box(x0, top, x1, bottom)
            for top, bottom in pairwise([box.top, *sorted(opinion.rows), box.bottom])
            for x0, x1 in pairwise([box.x0, *sorted(opinion.columns), box.x1])
        ]
        self.xs = [*sorted({cell.x0 for cell in cells}), max(cell.x1 for cell in cells)]
        self.ys = [*sorted({cell.top for cell in cells}), max(cell.bottom for cell in cells)]
        self._spans: dict[tuple[int, int], tuple[CellSpan, Box]] = {}
        for cell in sorted(cells, key=lambda cell: -cell.area):
            rows, cols = (
                _find_spanned_indexes(self.ys, cell.top, cell.bottom),
                _find_spanned_indexes(self.xs, cell.x0, cell.x1),
            )
            self._spans.update({(row, col): ((rows, cols), cell) for row in rows for col in cols})

    def find_span(self, x: float, y: float) -> CellSpan | None:
        entry = self._spans.get((bisect_right(self.ys, y) - 1, bisect_right(self.xs, x) - 1))
        return (
            entry[0] if entry and entry[1].contains(x, y) else None
        )  # cells need not tile the box


def _find_spanned_indexes(edges: list[float], start: float, end: float) -> range:
    first = bisect_right(edges, start) - 1
    return range(first, max(first + 1, bisect_right(edges, end + 1e-3) - 1))


def split_tokens_at_cell_edges(
    layout: Layout, glyphs: Sequence[Glyph], explicit_grids: Sequence[TableOpinion]
) -> Layout:
    """Return `layout` with each token split where a cell edge of `explicit_grids` crosses it."""
    opinion_grids = [OpinionGrid(opinion) for opinion in explicit_grids]
    tokens: list[Token] = []
    for token in layout.tokens:
        if not token.glyphs:
            tokens.append(token)
            continue
        for _, run in groupby(
            zip(token.glyphs, token.chars, strict=True),
            key=lambda pair: [
                grid.find_span(*glyphs[pair[0]].box.centre) for grid in opinion_grids
            ],
        ):
            indexes, chars = zip(*run, strict=True)
            box = enclose_boxes(glyphs[index].box for index in indexes)
            tokens.append(token._replace(text="".join(chars), box=box, glyphs=indexes, chars=chars))
    return replace(layout, tokens=tuple(tokens))


def build_explicit_grid(
    layout: Layout, page: OrientedPage, opinion: TableOpinion
) -> GridBuilder | None:
    """Assign each word to the cell of `opinion` that contains its centre; None if there is none."""
    opinion_grid = OpinionGrid(opinion)
    words_by_span: dict[CellSpan, list[Word]] = defaultdict(list)
    for word in build_words(layout):
        if span := opinion_grid.find_span(word.centre_x, word.centre_y):
            words_by_span[span].append(word)
    if not words_by_span:
        return None
    xs, ys = opinion_grid.xs, opinion_grid.ys
    candidates = []
    for (rows, cols), words in words_by_span.items():
        parts = [Phrase(line.words) for line in find_lines(find_phrases(words, SegmentIndex()))]
        candidates.append(
            CellCandidate(parts, rows[0], rows[-1], cols[0], cols[-1], rows[0], rows[-1])
        )
    phrases = [part for candidate in candidates for part in candidate.parts]
    builder = GridBuilder(
        Box(xs[0], ys[0], xs[-1], ys[-1]),
        page.em,
        phrases,
        page.horizontal_rulings,
        page.vertical_rulings,
    )
    builder.xs, builder.ys, builder.text_extents, builder.cells = (
        xs,
        ys,
        list(pairwise(xs)),
        candidates,
    )
    rows_with_text = [row for row in builder.group_by_row() if row]
    header_row_count = count_header_lines(builder, rows_with_text, order=None)
    builder.header_rows = rows_with_text[header_row_count - 1][0].row + 1 if header_row_count else 0
    return builder
