"""The objects of the page model. Boxes are in points from the displayed page's top left."""

from dataclasses import dataclass
from typing import NamedTuple

from pdfexorcist.model.geometry import Box


class Char(NamedTuple):
    text: str
    box: Box
    """Its advance along the line, and one em across it with the baseline at three quarters."""
    size: float
    font: str
    bold: bool
    turn: int | None
    """Clockwise quarter turns from upright. None for slanted text and watermarks."""


class PageWord(NamedTuple):
    text: str
    """With superscripts and subscripts as their Unicode characters."""
    box: Box
    chars: tuple[Char, ...]


class Cell(NamedTuple):
    """The fields of the same names in the frame that `extract` returns."""

    row: int
    col: int
    row_span: int
    col_span: int
    role: str
    value: str | None
    number: float | None
    status: str
    reason: str | None
    box: Box


@dataclass(frozen=True, slots=True)
class PageTable:
    box: Box
    caption: str
    cells: tuple[Cell, ...]
    """The cells that are not blank, sorted by row and column."""

    def cell(self, row: int, col: int) -> Cell | None:
        """Return the cell that covers (`row`, `col`), counted from 0, or None if it is blank."""
        return next(
            (
                cell
                for cell in self.cells
                if 0 <= row - cell.row < cell.row_span and 0 <= col - cell.col < cell.col_span
            ),
            None,
        )

    @property
    def rows(self) -> list[list[str | None]]:
        """The values, header included. None where blank, covered by a span, or unresolved."""
        values = {(cell.row, cell.col): cell.value for cell in self.cells}
        row_count = max((cell.row + cell.row_span for cell in self.cells), default=0)
        column_count = max((cell.col + cell.col_span for cell in self.cells), default=0)
        return [[values.get((row, col)) for col in range(column_count)] for row in range(row_count)]
