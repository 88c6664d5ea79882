"""The voted text of one logical table and the text around it: the input of interpretation."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pdfexorcist.model.grid import TextStyle

PATH_SEPARATOR = " / "


@dataclass(eq=False, slots=True)
class ContentCell:
    """A non-blank cell. It is hashed by identity, so results are dicts keyed by cell."""

    row: int
    col: int
    text: str | None
    """None if the cell is unresolved."""
    is_header: bool = False
    row_span: int = 1
    col_span: int = 1
    page: int = 1
    style: TextStyle | None = None


class SurroundingText(NamedTuple):
    caption: str = ""
    footnotes: Sequence[str] = ()
    above: str = ""
    """Page text between the preceding table and this one, one text line a line."""
    below: str = ""


@dataclass(frozen=True)
class TableContent:
    cells: Sequence[ContentCell]
    """Sorted by row, then by column."""
    text: SurroundingText = SurroundingText()  # noqa: RUF009 (immutable)

    @cached_property
    def column_count(self) -> int:
        return max((cell.col + cell.col_span for cell in self.cells), default=0)

    @cached_property
    def body_rows(self) -> dict[int, dict[int, ContentCell]]:
        """The body cells by row and column, from top to bottom."""
        rows: dict[int, dict[int, ContentCell]] = defaultdict(dict)
        for cell in self.cells:
            if not cell.is_header:
                rows[cell.row][cell.col] = cell
        return dict(rows)

    @cached_property
    def body_columns(self) -> list[list[ContentCell]]:
        """The resolved body cells of each column."""
        columns: list[list[ContentCell]] = [[] for _ in range(self.column_count)]
        for cell in self.cells:
            if cell.text and not cell.is_header:
                columns[cell.col].append(cell)
        return columns

    @cached_property
    def column_texts(self) -> list[list[str]]:
        """The texts of `body_columns`."""
        return [[cell.text or "" for cell in column] for column in self.body_columns]

    @cached_property
    def header_paths(self) -> list[list[str]]:
        """The texts above each column, outermost first. Repeated header rows are ignored."""
        paths: list[list[str]] = [[] for _ in range(self.column_count)]
        for cell in self.cells:
            if not cell.is_header:
                break
            if cell.text:
                for col in range(cell.col, cell.col + cell.col_span):
                    paths[col].append(cell.text)
        return paths

    def get_leaf_header(self, col: int) -> str:
        """Return the innermost header of `col`, or "" if it has none."""
        return path[-1] if (path := self.header_paths[col]) else ""

    def get_row_label(self, row: int) -> str:
        """Return the text in the first column of body row `row`, or "" if there is none."""
        cell = self.body_rows.get(row, {}).get(0)
        return (cell and cell.text) or ""
