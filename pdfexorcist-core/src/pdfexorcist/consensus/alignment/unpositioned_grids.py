"""Grids from the engines' own tables, for a page on which no engine returns positions."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from pdfexorcist.consensus.alignment.row_matching import Row, match_cells
from pdfexorcist.consensus.alignment.unpositioned import pair_rows
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.grid import Grid, GridCell, assign_grid_ids
from pdfexorcist.model.readings import Reading
from pdfexorcist.model.text import to_matching_form

AMBIGUOUS_COLUMN_REASON = "engines without positions do not agree on its column"


@dataclass(eq=False)
class _MergedRow:
    """A row as its first engine returned it, and the other engines' support for its columns."""

    texts: Row
    is_complete: bool
    """Whether it has a cell for each column. An omitted cell shifts all that follow."""
    confirmed_columns: set[int] = field(default_factory=set)
    disputed_columns: set[int] = field(default_factory=set)


type _MergedTable = list[_MergedRow]


def build_grids_from_tables(
    readings: Mapping[str, Reading], page: Box, first_grid_id: int = 0
) -> tuple[Grid, ...]:
    """Build the fullest reading's tables, plus the rows and tables that only others have.

    A cell is ambiguous unless two engines put it in the same column of complete rows and none
    puts it in another. Every box is `page`.
    """
    tables: list[_MergedTable] = []
    for name in sorted(readings, key=lambda name: (-_count_filled_cells(readings[name]), name)):
        _merge_tables(tables, readings[name].tables)
    grids = (_build_grid(table, page, needs_confirmation=len(readings) > 1) for table in tables)
    return assign_grid_ids(grids, first_grid_id)


def _count_filled_cells(reading: Reading) -> int:
    return sum(bool(text.strip()) for table in reading.tables for row in table for text in row)


def _merge_tables(merged: list[_MergedTable], tables: Sequence[Sequence[Row]]) -> None:
    references = [[row.texts for row in table] for table in merged]
    partners = {
        (right, j): (merged[left], merged[left][i])
        for left, i, right, j in pair_rows(references, tables)
    }
    for index, table in enumerate(tables):
        width = max(map(len, table), default=0)
        matched = {j: partners[index, j] for j in range(len(table)) if (index, j) in partners}
        _compare_columns([(matched[j][1], table[j]) for j in matched if len(table[j]) == width])
        target: _MergedTable = []
        insert_index = 0
        if matched:
            target, first_row = matched[min(matched)]
            insert_index = target.index(first_row)
        elif any(text.strip() for row in table for text in row):
            merged.append(target)
        for j, row in enumerate(table):
            if j in matched:
                target, partner = matched[j]
                insert_index = target.index(partner) + 1
            elif any(text.strip() for text in row):
                same_width = all(len(other.texts) == width for other in target if other.is_complete)
                target.insert(insert_index, _MergedRow(row, same_width and len(row) == width))
                insert_index += 1


def _compare_columns(row_pairs: Sequence[tuple[_MergedRow, Row]]) -> None:
    """A reading's column corresponds to the merged column that most complete rows pair it with."""
    pairs = [
        (merged, len(row), col, read_col)
        for merged, row in row_pairs
        if merged.is_complete
        for col, read_col in match_cells(
            list(map(to_matching_form, merged.texts)), list(map(to_matching_form, row))
        )
    ]
    pairing_counts: dict[int, Counter[int]] = defaultdict(Counter)
    for _, _, col, read_col in pairs:
        pairing_counts[read_col][col] += 1
    for merged, width, col, read_col in pairs:
        counts = pairing_counts[read_col]
        agrees = col == read_col if width == len(merged.texts) else 2 * counts[col] > counts.total()
        (merged.confirmed_columns if agrees else merged.disputed_columns).add(col)


def _build_grid(table: _MergedTable, page: Box, *, needs_confirmation: bool) -> Grid:
    width = max(len(row.texts) for row in table)
    cells = []
    for row_index, row in enumerate(table):
        for col, text in enumerate([*row.texts, *[""] * (width - len(row.texts))]):
            is_confirmed = col in row.confirmed_columns or not needs_confirmation
            is_certain = row.is_complete and col not in row.disputed_columns and is_confirmed
            ambiguity = AMBIGUOUS_COLUMN_REASON if text.strip() and not is_certain else None
            cells.append(GridCell(row_index, col, 1, 1, page, text=text, ambiguity=ambiguity))
    return Grid(box=page, cells=tuple(cells), n_rows=len(table), n_cols=width, header_rows=1)
