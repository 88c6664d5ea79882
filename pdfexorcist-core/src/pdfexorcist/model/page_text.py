"""Text outside tables: the lines around a grid, and the text that is voted on beside its cells."""

from collections.abc import Sequence
from typing import NamedTuple

MAX_CONTEXT_LINES = 16
"""A longer run of lines is stored as its lines nearest to the table and to the page's edge."""
type WordRun = Sequence[tuple[int, bool]]
"""The index in `Layout.tokens` of each word, and whether a space precedes it."""


class PageLine(NamedTuple):
    """A line of text outside the tables."""

    phrases: tuple[str, ...]
    """From left to right."""
    y: float
    """Its centre, in points in the frame where the table is upright."""
    in_margin: bool
    """Whether it is in the band of the page that holds running headers or footers."""
    is_attached: bool
    """Whether it is part of the table's caption or footnotes."""

    @property
    def text(self) -> str:
        return " ".join(self.phrases)


class CaptionRole(NamedTuple):
    """Marks a grid whose cells are the words of a table's caption."""

    table_grid_id: int
    is_page_heading: bool = False
    """Whether it is the page's heading, which is the caption only if it changes between pages."""


class FieldRole(NamedTuple):
    """Marks a grid whose cells are the words of a match of the `fields` option."""

    name: str
    start: int
    """The index in the first word at which the value starts."""
    trailing_length: int
    """The number of characters of the last word that follow the value."""
