"""A page as text lines of phrases: the input of parsers and page patterns."""

from collections import Counter
from collections.abc import Container, Sequence

from pdfexorcist.analysis.structure.oriented_page import OrientedPage
from pdfexorcist.analysis.structure.phrases import Phrase, TextLine, find_lines
from pdfexorcist.model.geometry import Box, enclose_boxes
from pdfexorcist.model.grid import Grid, GridCell
from pdfexorcist.model.layout import Layout


class PositionedText(str):
    """The text of a parser's `(x, text)` pair. Yielded unchanged, it keeps its page and box."""

    page: int
    box: Box
    width: float
    """In points, along the text direction."""
    rejection: str | None
    """The reason why the phrase cannot be verified, if any."""


def build_line_grids(layout: Layout, area: Sequence[Box] = ()) -> tuple[Grid, ...]:
    """Return one grid whose rows are the text lines in `area` and whose cells are phrases.

    Alignment, the render check and OCR then process lines like a table.
    """
    excluded_tokens = {
        index
        for index, token in enumerate(layout.tokens)
        if area and not any(box.contains(*token.box.centre) for box in area)
    }
    turns = Counter(token.turn for i, token in enumerate(layout.tokens) if i not in excluded_tokens)
    turn = max(turns, key=turns.__getitem__, default=0)
    lines = _find_text_lines(layout, turn, excluded_tokens)
    if not lines:
        return ()
    cells = tuple(
        _build_cell(row, col, phrase, turn)
        for row, line in enumerate(lines)
        for col, phrase in enumerate(line.phrases)
    )
    box = enclose_boxes(cell.box for cell in cells)
    n_cols = max(len(line.phrases) for line in lines)
    return (Grid(box=box, cells=cells, n_rows=len(lines), n_cols=n_cols, header_rows=0, turn=turn),)


def extract_page_text(layout: Layout) -> str:
    """Return the visible text, one line for each text line, with single spaces."""
    turns = sorted({token.turn for token in layout.tokens})
    return "\n".join(line.text for turn in turns for line in _find_text_lines(layout, turn))


def _find_text_lines(layout: Layout, turn: int, skip: Container[int] = ()) -> list[TextLine]:
    return find_lines(OrientedPage(layout, turn, skip).phrases)


def _build_cell(row: int, col: int, phrase: Phrase, turn: int) -> GridCell:
    tokens = tuple(word.index for word in phrase.words)
    spaces = (False, *[True] * (len(tokens) - 1))
    return GridCell(row, col, 1, 1, phrase.box.rotate(turn), tokens, spaces, phrase.text)
