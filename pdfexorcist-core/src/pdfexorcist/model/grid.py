"""The output of table detection: a grid of cells for each table on a page."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from pdfexorcist.model.geometry import Box
from pdfexorcist.model.page_text import CaptionRole, FieldRole, PageLine, WordRun


class CellId(NamedTuple):
    """Identifies a cell on its page. Adding, removing or reordering grids does not change it."""

    grid_id: int
    row: int
    col: int


class TextStyle(NamedTuple):
    """The typography of a cell's text, in points in the frame where its table is upright."""

    x0: float
    x1: float
    size: float
    bold: bool


class GridCell(NamedTuple):
    row: int
    col: int
    row_span: int
    col_span: int
    box: Box
    """Its rectangle in the grid. Its tokens may extend beyond it."""
    tokens: tuple[int, ...] = ()
    """Indexes into `Layout.tokens`, in reading order. Empty for a blank cell."""
    spaces: tuple[bool, ...] = ()
    """Whether a space precedes each of `tokens`."""
    text: str = ""
    """Its tokens joined. It is used to compare grids and align readings, and has no vote."""
    ambiguity: str | None = None
    """Why its position is uncertain. Such a cell is never verified."""
    style: TextStyle | None = None


@dataclass(frozen=True, kw_only=True)
class Grid:
    """One table on one page. Its cells, including blank ones, cover each grid position once."""

    box: Box
    cells: tuple[GridCell, ...]
    n_rows: int
    n_cols: int
    header_rows: int
    id: int = 0
    """Unique on its page after `assign_grid_ids`."""
    has_bold_header: bool = False
    """Whether its first row is set in a bolder font than its body."""
    turn: int = 0
    """Clockwise quarter turns from upright."""
    caption: str = ""
    footnotes: tuple[str, ...] = ()
    caption_words: WordRun = ()
    heading_words: WordRun = ()
    """Those of the few lines above it, if it opens its page and has no caption."""
    lines_above: tuple[PageLine, ...] | None = None
    """The page's lines above it that are in no table, from the top. None if they are unknown."""
    lines_below: tuple[PageLine, ...] | None = None
    text_role: CaptionRole | FieldRole | None = None
    """Set if it is no table, but a text whose words are voted on as cells."""
    text_above: str = ""
    """The page's text between the previous table, or the top of the page, and this one."""
    text_below: str = ""
    opens_page: bool = False
    """Whether only page furniture and its caption precede it."""
    closes_page: bool = False
    """Whether only its footnotes and page furniture follow it."""
    continues: bool | None = None
    """The user's decision on whether it continues the previous page's last table."""
    unassigned_tokens: tuple[int, ...] = ()
    """Tokens inside `box` that are in no cell, except dot leaders. They are reported."""
    confidence: float | None = None
    """The expected fraction of its cells at the right position. None for an explicit grid."""
    alternatives: tuple[Grid, ...] = ()
    """The runner-up grids, if a cell is ambiguous."""
    sources: tuple[str, ...] = ()
    """The recognisers that proposed it."""

    @cached_property
    def cells_by_id(self) -> dict[CellId, GridCell]:
        """In the order of `cells`."""
        return {CellId(self.id, cell.row, cell.col): cell for cell in self.cells}

    def __getstate__(self) -> dict[str, Any]:
        """Plain tuples are pickled several times faster than named ones."""
        cells = [(c[:4], c.box[:], c[5:-1], c.style and c.style[:]) for c in self.cells]
        state = {name: value for name, value in vars(self).items() if name != "cells_by_id"}
        return state | {"cells": cells}

    def __setstate__(self, state: dict[str, Any]) -> None:
        new = tuple.__new__
        cells = [
            new(GridCell, (*span, new(Box, box), *content, style and new(TextStyle, style)))
            for span, box, content, style in state["cells"]
        ]
        vars(self).update(state, cells=tuple(cells))


def assign_grid_ids(grids: Iterable[Grid], first_id: int = 0) -> tuple[Grid, ...]:
    """Return `grids` with consecutive identifiers, starting at `first_id`."""
    return tuple(replace(grid, id=grid_id) for grid_id, grid in enumerate(grids, first_id))


def index_cells(grids: Iterable[Grid]) -> dict[CellId, GridCell]:
    """Return the cells of `grids`, which have distinct identifiers, in reading order."""
    cells: dict[CellId, GridCell] = {}
    for grid in grids:
        cells |= grid.cells_by_id
    return cells
