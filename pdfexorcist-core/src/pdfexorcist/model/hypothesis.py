"""What a recogniser proposes: one table's structure, as an assignment of tokens to cells."""

from dataclasses import dataclass
from typing import NamedTuple

from pdfexorcist.model.geometry import Box
from pdfexorcist.model.grid import Grid


class CellHypothesis(NamedTuple):
    """A non-empty cell. `row` and `col` count from 0 in the frame where the table is upright."""

    row: int
    col: int
    row_span: int
    col_span: int
    tokens: tuple[int, ...]
    """Indexes into `Layout.tokens`, in any order. A token is in at most one cell of a table."""


@dataclass(frozen=True, kw_only=True)
class TableHypothesis:
    """One table as one recogniser sees it. Rows and columns without tokens may be left in."""

    source: str
    """The name of the recogniser or engine, such as "lattice"."""
    box: Box
    """In points on the page as displayed."""
    cells: tuple[CellHypothesis, ...]
    header_rows: int | None = None
    """The number of leading rows that are column headers, or None if the source cannot tell."""
    turn: int = 0
    """Clockwise quarter turns of the table from upright."""


@dataclass(frozen=True, kw_only=True)
class ScoredHypothesis:
    """A line of the trace: one distinct hypothesis and what the arbiter made of it."""

    grid: Grid
    """With its `sources`, its `confidence`, and the cells that would be withheld."""
    gain: float
    """The expected benefit of returning it, in words. Disjoint tables of most gain are chosen."""
    is_chosen: bool
    cell_scores: dict[tuple[int, int], float]
    """By row and column, the probability that a cell has the right words and position."""
    header_scores: tuple[float, ...]
    """The probability of each number of header rows, from 0."""


@dataclass(frozen=True, kw_only=True)
class PageStructure:
    """The outcome of the vote on one page's structure."""

    grids: tuple[Grid, ...] = ()
    possible_tables: tuple[Box, ...] = ()
    """Regions of text that is in no table and is not clearly prose, chart or page furniture."""
    open_regions: tuple[Box, ...] = ()
    """Where the hypotheses of slow recognisers could change the outcome."""
    trace: tuple[ScoredHypothesis, ...] = ()
    """Every hypothesis, if an explanation was requested."""
