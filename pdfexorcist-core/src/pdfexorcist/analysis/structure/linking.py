"""Linking of the grids of consecutive pages into tables, downwards and sideways."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from pdfexorcist.analysis.structure.column_template import Column, map_columns, measure_columns
from pdfexorcist.analysis.structure.continuation import (
    MIN_DISTINCT_LABELS,
    Continuation,
    collect_column_texts,
    collect_header_texts,
    match_continuation,
    repeats_labels,
)
from pdfexorcist.analysis.structure.page_headings import HeadingHistory, ends_page
from pdfexorcist.model.grid import Grid
from pdfexorcist.model.page_text import PageLine


class Placement(NamedTuple):
    """The position of a grid in its table."""

    is_new_table: bool
    first_row: int
    header_rows: int
    columns: tuple[int, ...]
    """The table's column for each column of the grid."""
    repeated_column_count: int = 0
    """The leading columns that repeat the row labels, in a grid that continues sideways."""
    changes_subject: bool = False
    """Whether only its heading separates it from the table before it."""
    adds_caption: bool = False
    """Whether it continues a table, and its caption has text that the table's has not."""


@dataclass
class _ColumnGroup:
    """The columns that are printed on one page. A table that continues sideways has several."""

    first_grid: Grid
    first_col: int
    columns: Sequence[Column] = ()
    """Measured on first use."""

    def get_columns(self) -> Sequence[Column]:
        self.columns = self.columns or measure_columns(self.first_grid)
        return self.columns


@dataclass
class _RowGroup:
    """The rows that are printed on one page."""

    grid: Grid
    first_row: int
    header_rows: int
    first_cols: set[int] = field(default_factory=lambda: {0})
    """Those of the column groups that have these rows."""


@dataclass
class _OpenTable:
    column_groups: list[_ColumnGroup]
    row_groups: dict[tuple[str, ...], _RowGroup]
    """By their labels. The last is the lowest."""
    last_grid: Grid
    n_rows: int
    n_cols: int


class TableLinker:
    """Takes the grids of a document's pages in order, and places each in a table."""

    def __init__(self) -> None:
        self._table: _OpenTable | None = None
        self._page_number = 0
        self._top_lines: dict[int, Sequence[PageLine]] = {}

    def place_grids(self, page_number: int, grids: Sequence[Grid], is_ocr: bool) -> list[Placement]:
        """Return the placement of each of `grids`. Only the first can continue a table."""
        placements: list[Placement] = []
        for grid in grids:
            placement = None
            if not placements and self._table and self._page_number == page_number - 1:
                history = self.get_history(is_ocr=is_ocr)
                placement = self._continue_table(self._table, grid, grids[-1], history)
            if placement is None or placement.is_new_table:
                placement = placement or _start_table(grid)
                labels = collect_column_texts(grid, grid.header_rows)
                rows = {labels: _RowGroup(grid, 0, grid.header_rows)}
                self._table = _OpenTable(
                    [_ColumnGroup(grid, 0)], rows, grid, grid.n_rows, grid.n_cols
                )
            placements.append(placement)
        if grids and self._table:
            self._table.last_grid, self._page_number = grids[-1], page_number
            earlier = self._top_lines.get(page_number - 1, ())
            self._top_lines = {page_number - 1: earlier, page_number: grids[0].lines_above or ()}
        return placements

    def get_history(self, *, is_ocr: bool) -> HeadingHistory:
        """Return the headings of the last table so far. There must be one."""
        assert self._table
        first = self._table.column_groups[0].first_grid
        return HeadingHistory(
            first.caption,
            first.lines_above or (),
            self._top_lines[self._page_number],
            self._top_lines[self._page_number - 1],
            is_ocr,
        )

    def _continue_table(
        self, table: _OpenTable, grid: Grid, last_on_page: Grid, history: HeadingHistory
    ) -> Placement | None:
        is_adjacent = ends_page(table.last_grid, last_on_page.lines_below or ())
        if grid.continues is False or not (is_adjacent or grid.continues):
            return None
        group = table.column_groups[0]
        downwards = match_continuation(group.first_grid, group.get_columns(), grid)
        sideways = _match_sideways(table, grid, downwards)
        if grid.continues and not sideways:
            downwards = downwards or Continuation(grid.header_rows, tuple(range(grid.n_cols)))
        elif not (downwards or sideways):
            return None
        elif not grid.continues:
            has_header = bool(downwards.header_rows if downwards else grid.header_rows)
            if history.has_new_title(grid, repeats_header=has_header):
                return _start_table(grid)._replace(changes_subject=True)
        if sideways:
            placement = _add_columns(table, grid, *sideways)
        else:
            assert downwards
            labels = collect_column_texts(grid, downwards.header_rows)
            is_repetition = repeats_labels(next(reversed(table.row_groups)), labels)
            if is_repetition and downwards.columns[0] == 0 and not grid.continues:
                return None
            placement = _add_rows(table, grid, downwards, labels)
        caption_line = PageLine((grid.caption,), 0.0, in_margin=False, is_attached=True)
        return placement._replace(adds_caption=bool(history.find_new_lines([caption_line])))


def _start_table(grid: Grid) -> Placement:
    return Placement(True, 0, grid.header_rows, tuple(range(grid.n_cols)))


def _add_rows(
    table: _OpenTable, grid: Grid, continuation: Continuation, labels: tuple[str, ...]
) -> Placement:
    first_row, group = table.n_rows, table.column_groups[0]
    table.row_groups.pop(labels, None)
    table.row_groups[labels] = _RowGroup(grid, first_row, continuation.header_rows)
    table.n_rows += grid.n_rows
    table.n_cols = max(table.n_cols, grid.n_cols)
    has_body = any(column.body_extent for column in group.get_columns())
    if not has_body and grid.n_cols == len(group.columns):
        group.columns = measure_columns(grid)
    return Placement(False, first_row, *continuation)


def _match_sideways(
    table: _OpenTable, grid: Grid, downwards: Continuation | None
) -> tuple[_RowGroup, _ColumnGroup | None, int] | None:
    """Return the rows whose labels `grid` repeats, its columns if known, and its header's size."""
    if grid.turn != table.last_grid.turn or (downwards and downwards.header_rows):
        return None
    for header_rows in dict.fromkeys((grid.header_rows, table.last_grid.header_rows, 0)):
        labels = collect_column_texts(grid, header_rows)
        rows = table.row_groups.get(labels)
        if (
            not rows
            or header_rows > rows.header_rows
            or len({*labels} - {""}) < MIN_DISTINCT_LABELS
        ):
            continue
        header = collect_header_texts(grid, header_rows)
        for group in table.column_groups:
            first = group.first_grid
            if header and header == collect_header_texts(first, first.header_rows):
                is_free = group.first_col not in rows.first_cols and grid.n_cols == first.n_cols
                return (rows, group, header_rows) if is_free else None
        if header:
            return (rows, None, header_rows) if rows.first_row == 0 else None
        free = [group for group in table.column_groups if group.first_col not in rows.first_cols]
        if free and map_columns(free[0].get_columns(), measure_columns(grid)) == tuple(
            range(free[0].first_grid.n_cols)
        ):
            return rows, free[0], 0
    return None


def _add_columns(
    table: _OpenTable, grid: Grid, rows: _RowGroup, group: _ColumnGroup | None, header_rows: int
) -> Placement:
    if group is None:
        group = _ColumnGroup(replace(grid, header_rows=header_rows), table.n_cols)
        table.column_groups.append(group)
        table.n_cols += grid.n_cols
    rows.first_cols.add(group.first_col)
    repeated_count = 1
    while repeated_count < grid.n_cols - 1 and all(
        collect(grid, header_rows, repeated_count)
        == collect(rows.grid, rows.header_rows, repeated_count)
        for collect in (collect_column_texts, _get_header_text)
    ):
        repeated_count += 1
    first_row = rows.first_row + rows.header_rows - header_rows
    columns = tuple(range(group.first_col, group.first_col + grid.n_cols))
    return Placement(False, first_row, header_rows, columns, repeated_count)


def _get_header_text(grid: Grid, header_rows: int, col: int) -> str | None:
    return collect_header_texts(grid, header_rows).get(col)
