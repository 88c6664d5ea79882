"""Typography of cells and the page text around tables, for interpreting numbers and labels."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from pdfexorcist.model.geometry import Box, enclose_boxes
from pdfexorcist.model.grid import Grid, GridCell, TextStyle
from pdfexorcist.model.layout import Layout, Token

_MAX_TEXT_CHARACTERS = 3000  # kept on each side of a table
_SAME_LINE_TOLERANCE_EMS = 0.6
_MAX_WORD_GAP_EMS = 2.5


def attach_text_context(layout: Layout, grids: Sequence[Grid]) -> tuple[Grid, ...]:
    """Return `grids` with `text_above`, `text_below` and the `style` of each non-blank cell."""
    table_tokens = {index for grid in grids for cell in grid.cells for index in cell.tokens}
    free_tokens = [token for i, token in enumerate(layout.tokens) if i not in table_tokens]
    return tuple(_attach_to_grid(layout, grid, grids, free_tokens) for grid in grids)


def _attach_to_grid(
    layout: Layout, grid: Grid, grids: Sequence[Grid], free_tokens: list[Token]
) -> Grid:
    box = grid.box.rotate(-grid.turn)
    others = [other.box.rotate(-grid.turn) for other in grids if other is not grid]
    stacked = [other for other in others if other.x0 < box.x1 and other.x1 > box.x0]
    top = max((other.bottom for other in stacked if other.top < box.top), default=float("-inf"))
    bottom = min((other.top for other in stacked if other.top > box.top), default=float("inf"))
    lines = [
        (line_box.centre[1], text)
        for line_box, text in _join_lines(t for t in free_tokens if t.turn == grid.turn)
        # Prose in another column of the page does not describe this table, but a heading may.
        if (line_box.x0 < box.x1 and line_box.x1 > box.x0) or text.startswith("(")
    ]
    above = "\n".join(text for y, text in lines if top < y < box.top)
    below = "\n".join(text for y, text in lines if box.bottom < y < bottom)
    return replace(
        grid,
        cells=tuple(_attach_style(layout, cell, grid.turn) for cell in grid.cells),
        text_above=above[-_MAX_TEXT_CHARACTERS:],
        text_below=below[:_MAX_TEXT_CHARACTERS],
    )


def _attach_style(layout: Layout, cell: GridCell, turn: int) -> GridCell:
    """Measure the first line's left edge, so that a hanging indent is not a deeper level."""
    if not cell.tokens:
        return cell
    tokens = [layout.tokens[index] for index in cell.tokens]
    first = tokens[0]
    boxes = [token.box.rotate(-turn) if turn else token.box for token in tokens]
    x1 = max([box.x1 for box in boxes])
    return cell._replace(style=TextStyle(boxes[0].x0, x1, first.size, first.bold))


def _join_lines(tokens: Iterable[Token]) -> list[tuple[Box, str]]:
    """Return the upright box and the text of each run of tokens on one line, from top to bottom."""
    lines: list[list[tuple[Box, str]]] = []
    previous: Box | None = None
    for token in tokens:
        box = token.box.rotate(-token.turn)
        if (
            previous is None
            or abs(box.bottom - previous.bottom) > _SAME_LINE_TOLERANCE_EMS * token.size
            or abs(box.x0 - previous.x1) > _MAX_WORD_GAP_EMS * token.size
        ):
            lines.append([])
        lines[-1].append((box, token.text))
        previous = box
    joined = (
        (enclose_boxes(box for box, _ in line), " ".join(text for _, text in line))
        for line in lines
    )
    return sorted(joined, key=lambda line: round(line[0].bottom))
