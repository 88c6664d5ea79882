"""Captions and captured fields as grids of words, so that engines vote on them as on cells."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate

from pdfexorcist.analysis.structure.alignment.grid.conversion import join_words
from pdfexorcist.analysis.structure.oriented_page import OrientedPage
from pdfexorcist.analysis.structure.phrases import Phrase, find_lines
from pdfexorcist.model.geometry import enclose_boxes
from pdfexorcist.model.grid import Grid, GridCell
from pdfexorcist.model.layout import Layout
from pdfexorcist.model.page_text import CaptionRole, FieldRole, WordRun
from pdfexorcist.model.user_patterns import compile_pattern

NEW_LINE_OFFSET_EMS = 0.6


def build_caption_grids(layout: Layout, tables: Sequence[Grid]) -> Iterator[Grid]:
    """Yield a grid for the caption of each of `tables`, or else for the heading of its page."""
    for table in tables:
        if words := table.caption_words or table.heading_words:
            role = CaptionRole(table.id, is_page_heading=not table.caption_words)
            yield _build_word_grid(layout, words, role)


def build_field_grids(layout: Layout, fields: Mapping[str, str]) -> Iterator[Grid]:
    """Yield a grid for each match of each pattern in `fields`: its group 1, or all of it."""
    for turn in sorted({token.turn for token in layout.tokens}) if fields else ():
        words: list[tuple[int, bool]] = []
        pieces: list[str] = []
        for line in find_lines(OrientedPage(layout, turn).phrases):
            if upright := [word for word in line.words if not word.turn]:
                tokens, spaces, _ = join_words([Phrase(upright)])
                separators = ["\n" if words else "", *(" " * space for space in spaces[1:])]
                words += zip(tokens, map(bool, separators), strict=True)
                for separator, token in zip(separators, tokens, strict=True):
                    pieces += separator, layout.tokens[token].text
        offsets = list(accumulate(map(len, pieces)))
        spans = list(zip(offsets[::2], offsets[1::2], strict=True))
        for name, pattern in fields.items():
            for match in compile_pattern(pattern).finditer("".join(pieces)):
                start, end = match.span(min(match.re.groups, 1))
                covered = [i for i, span in enumerate(spans) if span[0] < end and start < span[1]]
                if covered and start < end:
                    first, last = spans[covered[0]], spans[covered[-1]]
                    role = FieldRole(name, max(start - first[0], 0), max(last[1] - end, 0))
                    yield _build_word_grid(layout, [words[i] for i in covered], role)


def _build_word_grid(layout: Layout, words: WordRun, role: CaptionRole | FieldRole) -> Grid:
    """Each word is a cell and each line a row. `spaces` tells whether a space precedes the word."""
    turn = layout.tokens[words[0][0]].turn
    cells: list[GridCell] = []
    row, col, line_y = -1, 0, float("-inf")
    for index, has_space in words:
        token = layout.tokens[index]
        y = token.box.rotate(-turn).centre[1]
        if abs(y - line_y) > NEW_LINE_OFFSET_EMS * token.size:
            row, col, line_y = row + 1, 0, y
        cells.append(GridCell(row, col, 1, 1, token.box, (index,), (has_space,), token.text))
        col += 1
    return Grid(
        box=enclose_boxes(cell.box for cell in cells),
        cells=tuple(cells),
        n_rows=row + 1,
        n_cols=max(cell.col for cell in cells) + 1,
        header_rows=0,
        turn=turn,
        text_role=role,
    )
