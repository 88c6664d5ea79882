"""Conversion of a `GridBuilder` to an immutable `Grid` in page coordinates."""

from itertools import pairwise
from typing import NamedTuple

from pdfexorcist.analysis.structure.alignment.grid.builder import GridBuilder
from pdfexorcist.analysis.structure.phrases import Phrase, Word, find_lines
from pdfexorcist.model.bidi import RIGHT_TO_LEFT, reorder_right_to_left
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.grid import Grid, GridCell
from pdfexorcist.model.text_patterns import CJK


class JoinedWords(NamedTuple):
    """The `tokens`, `spaces` and `text` fields of a `GridCell`."""

    tokens: tuple[int, ...]
    spaces: tuple[bool, ...]
    text: str


def build_grid(builder: GridBuilder, turn: int) -> Grid:
    """Return the grid of `builder`, blank cells included, rotated by `turn` quarter turns."""

    def get_box(row: int, col: int, rows: int = 1, cols: int = 1) -> Box:
        xs, ys = builder.xs, builder.ys
        return Box(xs[col], ys[row], xs[col + cols], ys[row + rows]).rotate(turn)

    cells = []
    for cell in builder.cells:
        span = cell.row, cell.col, len(cell.rows), len(cell.cols)
        cells.append(GridCell(*span, get_box(*span), *join_words(cell.parts), cell.ambiguity))
    occupied = {(row, col) for cell in builder.cells for row in cell.rows for col in cell.cols}
    cells += [
        GridCell(row, col, 1, 1, get_box(row, col))
        for row in range(builder.n_rows)
        for col in range(builder.n_cols)
        if (row, col) not in occupied
    ]

    return Grid(
        box=builder.box.rotate(turn),
        cells=tuple(sorted(cells)),
        n_rows=builder.n_rows,
        n_cols=builder.n_cols,
        header_rows=builder.header_rows,
        has_bold_header=builder.has_bold_first_row,
        turn=turn,
    )


def join_words(parts: list[Phrase]) -> JoinedWords:
    """Join the words of `parts`, one phrase a line, in reading order."""
    if all(word.turn for part in parts for word in part.words):
        lines = _split_rotated_lines([word for part in parts for word in part.words])
    else:
        lines = [_sort_in_logical_order(part) for part in parts]
    words = [word for line in lines for word in line]
    if not words:
        return JoinedWords((), (), "")
    starts = {line[0] for line in lines}
    spaces = (False, *(_needs_space(a, b, b in starts) for a, b in pairwise(words)))
    text = "".join(" " * space + word.text for word, space in zip(words, spaces, strict=True))
    return JoinedWords(tuple(word.index for word in words), spaces, text)


def _split_rotated_lines(words: list[Word]) -> list[list[Word]]:
    """Return rotated `words` as lines in reading order, which the drawing order need not be."""
    upright = [
        Word(word.index, word.text, word.box.rotate(-word.turn), word.size, word.bold, 0)
        for word in words
    ]
    return [line.words for line in find_lines(Phrase([word]) for word in upright)]


def _needs_space(before: Word, word: Word, new_line: bool) -> bool:
    if CJK.match(before.text[-1]) and CJK.match(word.text):
        return not new_line and word.x0 - before.x1 > 0.45 * word.size
    if new_line:
        return not (before.text[-1] in "-‐\xad" and before.text[-2:-1].isalpha())
    return True


def _sort_in_logical_order(phrase: Phrase) -> list[Word]:
    """Return the words of `phrase` in logical order, which differs in right-to-left text."""
    if not RIGHT_TO_LEFT.search(phrase.text):
        return phrase.words
    return reorder_right_to_left(reversed(phrase.words), lambda word: word.text)
