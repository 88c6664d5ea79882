"""Comparison of the headers, columns and row labels of fragments on consecutive pages."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from pdfexorcist.analysis.structure.column_template import Column, map_columns, measure_columns
from pdfexorcist.analysis.structure.page_headings import CONTINUED_MARKER
from pdfexorcist.model.grid import Grid, GridCell
from pdfexorcist.model.text import to_caseless_form
from pdfexorcist.model.text_patterns import is_data_number, is_numeric_or_placeholder

MAX_REPEATED_HEADER_ROWS = 6
MIN_DISTINCT_LABELS = 3
COMPARED_LABEL_COUNT = 5
MAX_EXTENDED_HEADER_FRACTION = 0.25
_MARKER_WITH_PUNCTUATION = re.compile(rf"[-–—,(\s]*(?:{CONTINUED_MARKER.pattern})[.)]*", re.I)


class Continuation(NamedTuple):
    """How a fragment continues a table downwards."""

    header_rows: int
    """The number of its leading rows that repeat the table's header."""
    columns: tuple[int, ...]
    """The table's column for each of its columns."""


def match_continuation(first: Grid, template: Sequence[Column], grid: Grid) -> Continuation | None:
    """Return how `grid` continues the table that starts with `first` and has `template`'s columns.

    Only the structure is compared. `HeadingHistory` compares the titles.
    """
    if first.turn != grid.turn or grid.n_cols > len(template):
        return None
    columns = measure_columns(grid)
    mapping = map_columns(template, columns)
    identity = tuple(range(grid.n_cols)) if grid.n_cols == len(template) else None
    if first.header_rows and (header_mapping := identity or mapping):
        header = collect_header_texts(first, first.header_rows)
        for row_count in dict.fromkeys((first.header_rows, grid.header_rows)):
            texts = collect_header_texts(grid, row_count)
            if _is_same_header({header_mapping[col]: text for col, text in texts.items()}, header):
                return Continuation(min(row_count, grid.n_rows), header_mapping)
    if mapping is None:
        return None
    if 0 < grid.header_rows < first.header_rows and _repeats_header_rows(first, grid):
        return Continuation(grid.header_rows, mapping)
    has_body = any(column.body_extent for column in template)
    numeric = [template[col].is_numeric for col in mapping] if has_body else None
    if numeric is not None and _swaps_column_types(numeric, columns):
        return None
    is_body = _starts_with_body(grid, numeric or [column.is_numeric for column in columns])
    return Continuation(0, mapping) if is_body else None


def collect_header_texts(grid: Grid, row_count: int) -> dict[int, str]:
    """Return each column's text in the first `row_count` rows, however its lines form rows."""
    texts: dict[int, str] = {}
    for cell in sorted(cell for cell in grid.cells if cell.row < row_count and cell.text):
        if text := to_caseless_form(_MARKER_WITH_PUNCTUATION.sub("", cell.text)):
            texts[cell.col] = texts.get(cell.col, "") + text
    return texts


def _is_same_header(texts: dict[int, str], other: dict[int, str]) -> bool:
    """A few cells may have absorbed the words of a neighbouring line, or a footnote mark."""
    if texts.keys() != other.keys():
        return False
    differing = [
        sorted((texts[col], other[col]), key=len) for col in texts if texts[col] != other[col]
    ]
    return len(differing) <= MAX_EXTENDED_HEADER_FRACTION * len(texts) and all(
        longer.startswith(shorter) and not shorter[-1].isdigit() for shorter, longer in differing
    )


def collect_column_texts(grid: Grid, header_rows: int, col: int = 0) -> tuple[str, ...]:
    """Return the text of column `col` in each body row, in caseless form."""
    texts = {cell.row: to_caseless_form(cell.text) for cell in grid.cells if cell.col == col}
    return tuple(texts.get(row, "") for row in range(header_rows, grid.n_rows))


def repeats_labels(labels: Sequence[str], other_labels: Sequence[str]) -> bool:
    """Whether both start with the same row labels, as two periods of one report do."""
    first, second = (list(filter(None, x))[:COMPARED_LABEL_COUNT] for x in (labels, other_labels))
    return first == second and len(set(first)) >= MIN_DISTINCT_LABELS


def reconcile_header_rows(previous: Grid, current: Grid) -> tuple[Grid, Grid]:
    """Return both grids with the header that their repeated leading rows imply.

    Rows that both pages repeat are header rows, and rows that differ are not, unless their
    content says otherwise.
    """
    if previous.n_cols != current.n_cols or previous.turn != current.turn:
        return previous, current
    rows, other_rows = _list_leading_rows(previous), _list_leading_rows(current)
    count = 0
    for row, other_row in zip(rows, other_rows, strict=False):
        if _get_row_key(row) != _get_row_key(other_row):
            break
        count += 1
    else:
        return previous, current
    detected = max(previous.header_rows, current.header_rows)
    while count > detected and not _is_header_row(rows[count - 1]):
        count -= 1
    added = rows[min(previous.header_rows, current.header_rows) : count]
    removed = [*rows[count : previous.header_rows], *other_rows[count : current.header_rows]]
    if not count or any(map(_is_header_row, removed)) or any(map(_has_data, added)):
        return previous, current
    if count > max(detected, 1) and not any(c.is_numeric for c in measure_columns(current)):
        return previous, current  # rows of a table of text can repeat by chance
    if any(cell.row < count < cell.row + cell.row_span for cell in previous.cells + current.cells):
        return previous, current
    return replace(previous, header_rows=count), replace(current, header_rows=count)


def _list_leading_rows(grid: Grid) -> list[list[GridCell]]:
    rows: list[list[GridCell]] = [[] for _ in range(min(grid.n_rows, MAX_REPEATED_HEADER_ROWS + 1))]
    for cell in grid.cells:
        if cell.text and cell.row < len(rows):
            rows[cell.row].append(cell)
    return rows


def _get_row_key(row: Sequence[GridCell]) -> list[tuple[int, str]]:
    return [(cell.col, to_caseless_form(cell.text)) for cell in row]


def _has_data(row: Sequence[GridCell]) -> bool:
    """Whether `row` has data numbers, other than consecutive column numbers."""
    numbers = [cell.text.strip("()[].") for cell in row if is_data_number(cell.text)]
    is_numbering = len(numbers) > 2 and numbers in (
        [str(start + index) for index in range(len(numbers))] for start in (1, 2)
    )
    return bool(numbers) and not is_numbering


def _is_header_row(row: Sequence[GridCell]) -> bool:
    """Whether `row` can name columns: it is neither a section title nor a row of values."""
    has_names = any(cell.col > 0 and any(map(str.isalnum, cell.text)) for cell in row)
    return has_names and not _has_data(row)


def _repeats_header_rows(first: Grid, grid: Grid) -> bool:
    """Whether the header of `grid` is that of `first` without a title row or a row of units."""
    if grid.n_cols != first.n_cols:
        return False
    header = list(map(_get_row_key, _list_leading_rows(first)[: first.header_rows]))
    repeated = list(map(_get_row_key, _list_leading_rows(grid)[: grid.header_rows]))
    return all(row in header for row in repeated) and 2 * max(map(len, repeated)) > grid.n_cols


def _swaps_column_types(numeric: Sequence[bool], columns: Sequence[Column]) -> bool:
    """Whether most of the columns that were numeric now have text."""
    kept = [c.is_numeric for c, was in zip(columns, numeric, strict=True) if was and c.body_extent]
    return 2 * sum(kept) < len(kept)


def _starts_with_body(grid: Grid, numeric: Sequence[bool]) -> bool:
    """Whether the leading rows of `grid` are body rows, given which columns are `numeric`."""
    if not any(numeric):
        return bool(CONTINUED_MARKER.search(grid.caption)) or not grid.has_bold_header
    for row in _list_leading_rows(grid):
        # A row without such cells is a section title, or the rest of a row that the break split.
        if values := [cell.text for cell in row if numeric[cell.col] and cell.col_span == 1]:
            numeric_count = sum(map(is_numeric_or_placeholder, values))
            has_data = any(map(is_data_number, values))
            if row[0].row < grid.header_rows:
                return numeric_count == len(values) and has_data
            return numeric_count == len(values) or (has_data and 2 * numeric_count > len(values))
    return grid.header_rows == 0
