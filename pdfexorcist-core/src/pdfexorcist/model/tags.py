"""The tables that a tagged PDF declares in its structure tree, before any validation."""

from typing import NamedTuple


class TaggedCell(NamedTuple):
    """A `TH` or `TD` element, with the spans that its attributes declare."""

    tokens: tuple[int, ...] = ()
    """Indexes into `Layout.tokens`. Empty if the cell is blank or is on another page."""
    row_span: int = 1
    col_span: int = 1
    is_header: bool = False
    """Whether it is a `TH`, or is inside `THead`."""


class TaggedTable(NamedTuple):
    """The part of a `Table` element that is on one page."""

    rows: tuple[tuple[TaggedCell, ...], ...]
