"""Detection of total rows and columns by arithmetic, and of the positions where they break."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from pdfexorcist.model.label_patterns import (
    AGGREGATE_LABEL,
    BREAKDOWN_LABEL,
    RATE_LABEL,
    RESULT_LABEL,
    TOTAL_LABEL,
)
from pdfexorcist.model.number_patterns import CURRENCY, DASH_CHARACTERS
from pdfexorcist.model.table_content import ContentCell, TableContent
from pdfexorcist.numbers.column_types import QUANTITY_TYPES, ColumnType, infer_column_types
from pdfexorcist.results.assembly.contents import iterate_table_contents
from pdfexorcist.results.checks.combination_search import refine_sums
from pdfexorcist.results.checks.sum_comparison import (
    Array,
    Comparison,
    LineLabels,
    NumberMatrix,
    Sum,
    compare_sum,
)
from pdfexorcist.results.checks.sum_search import find_run_sums

type Axis = Literal["row", "col"]
type GridPosition = tuple[int, int]

_NIL = re.compile(rf"(?:{CURRENCY})?\s*[-{DASH_CHARACTERS}]*[\s%]*")
_NON_DIGITS = re.compile("[^0-9]")
_MAX_MAGNITUDE = 1e100  # squares of sums must not overflow
_ZERO_UNIT = 1e-9  # a printed zero is exact
_MIN_ALARM_DIGITS = 3.0  # that agree elsewhere on the line, before a break is reported
_MIN_ALARM_HOLDS = 3  # unless more positions hold than break
_MIN_ROUNDED_VALUES = 6
_MIN_ROUNDED_SHARE = 0.9


@dataclass(frozen=True)
class DetectedTotal:
    table: int
    axis: Axis
    """Whether the total is a row or a column."""
    index: int
    parts: tuple[int, ...]
    signs: tuple[int, ...]
    """1 for each of `parts` that is added, and -1 for each that is subtracted."""
    holds: tuple[int, ...]
    """The columns of a total row, or the rows of a total column, where it adds up."""
    breaks: dict[int, float]
    """The positions where it does not, with the total minus the sum of its parts."""

    def get_cells(self, position: int) -> set[GridPosition]:
        """Return the (row, col) of the total and its parts at `position`."""
        lines = (self.index, *self.parts)
        return {(line, position) if self.axis == "row" else (position, line) for line in lines}


def find_totals(cells: pl.DataFrame) -> list[DetectedTotal]:
    """Return the totals, subtotals and differences in `cells`, a frame sorted by table."""
    if "row_span" not in cells.columns:  # a parser's records
        return []
    totals = []
    for number, part, table in iterate_table_contents(cells):
        values = zip(table.cells, part["number"], strict=True)
        numbers = {cell: value for cell, value in values if value is not None}
        totals += find_table_totals(number, table, infer_column_types(table), numbers)
    return totals


def find_table_totals(
    table_number: int,
    table: TableContent,
    column_types: Sequence[ColumnType],
    numbers: Mapping[ContentCell, float],
) -> list[DetectedTotal]:
    """Return the rows and columns of `table` that add up in most positions."""
    if len(numbers) < 3 or not table.body_rows:
        return []
    matrices, labels = _build_matrices(table, column_types, numbers)
    sums = {
        axis: refine_sums(matrix, labels[axis], find_run_sums(matrix, labels[axis]))
        for axis, matrix in matrices.items()
    }
    sums["col"] = [_solve_for_change(total, labels["col"]) for total in sums["col"]]
    found = [
        (axis, total, compare_sum(matrices[axis], total)) for axis in sums for total in sums[axis]
    ]
    is_unrounded = _is_unrounded([comparison for _, _, comparison in found])
    summed_lines: dict[Axis, set[int]] = defaultdict(set)
    for axis, total, _ in found:
        summed_lines[axis].update((total.line, *total.parts))
    totals = []
    for axis, total, comparison in found:
        holds = comparison.exact if is_unrounded else comparison.holds
        other_axis: Axis = "col" if axis == "row" else "row"
        is_established = comparison.digits.sum() >= _MIN_ALARM_DIGITS and (
            holds.sum() > comparison.breaks.sum() or holds.sum() >= _MIN_ALARM_HOLDS
        )
        # A total row often leaves out the columns that it does not add up.
        omissions = {t.line for t in sums[other_axis] if comparison.term_count[t.line] < 2}
        if axis == "row":
            omissions |= _find_columns_of_other_panels(table, column_types, total.line)
        breaks = {
            position: float(comparison.difference[position])
            for position in np.flatnonzero(comparison.tested & ~holds).tolist()
            if is_established
            and position not in omissions
            and _is_additive(matrices[axis], total, position, comparison, summed_lines[other_axis])
        }
        holding = tuple(np.flatnonzero(holds).tolist())
        totals.append(DetectedTotal(table_number, axis, *total, holding, breaks))
    return totals


def count_outcomes(totals: Sequence[DetectedTotal]) -> tuple[int, int]:
    """Return how many cells of `totals` are confirmed and how many are broken."""
    holds = {(t.table, t.axis, t.index, position) for t in totals for position in t.holds}
    breaks = {(t.table, t.axis, t.index, position) for t in totals for position in t.breaks}
    return len(holds - breaks), len(breaks)


def describe_breaks(totals: Sequence[DetectedTotal]) -> dict[GridPosition, str]:
    """Return the `failed` text of each cell that is involved in a break of one table's `totals`.

    Where a row's sum and a column's differ by the same amount, only their intersection is marked.
    """
    by_difference: dict[float, list[tuple[DetectedTotal, int]]] = defaultdict(list)
    for total in totals:
        for position, difference in total.breaks.items():
            by_difference[round(abs(difference), 6)].append((total, position))
    messages: dict[GridPosition, set[str]] = defaultdict(set)
    for difference, group in by_difference.items():
        in_rows, in_columns = (
            {cell for t, position in group if t.axis == axis for cell in t.get_cells(position)}
            for axis in ("row", "col")
        )
        for total, position in group:
            cells = total.get_cells(position)
            line = "column" if total.axis == "row" else "row"
            for cell in cells & in_rows & in_columns or cells:
                messages[cell].add(f"{line} total is off by {difference:.12g}")
    return {cell: "; ".join(sorted(texts)) for cell, texts in messages.items()}


def _find_columns_of_other_panels(
    table: TableContent, column_types: Sequence[ColumnType], row: int
) -> set[int]:
    """Return the columns with a label of their own in `row`, if only another label is a total's.

    Panels that are printed side by side need not have their totals in the same row.
    """
    is_total_by_column: dict[int, bool] = {}
    label, follows_number = "", False
    for col, cell in table.body_rows[row].items():
        if column_types[col] in QUANTITY_TYPES:
            is_total_by_column[col], follows_number = bool(TOTAL_LABEL.search(label)), True
        elif column_types[col] == "text" and any(map(str.isalpha, cell.text or "")):
            label, follows_number = f"{'' if follows_number else label} {cell.text}", False
    has_total = any(is_total_by_column.values())
    return {col for col, is_total in is_total_by_column.items() if has_total and not is_total}


def _solve_for_change(total: Sum, labels: LineLabels) -> Sum:
    """Rewrite This year = Last year + Change as Change = This year - Last year."""
    changes = [part for part in total.parts if labels.is_result[part]]
    is_labelled = any(classes[total.line] for classes in labels)
    if is_labelled or total.signs != (1, 1) or len(changes) != 1:
        return total
    parts = tuple(sorted({total.line, *total.parts} - {*changes}))
    return Sum(changes[0], parts, tuple(1 if part == total.line else -1 for part in parts))


def _build_matrices(
    table: TableContent, column_types: Sequence[ColumnType], numbers: Mapping[ContentCell, float]
) -> tuple[dict[Axis, NumberMatrix], dict[Axis, LineLabels]]:
    shape = max(table.body_rows) + 1, table.column_count
    values, units, is_percent = np.zeros(shape), np.zeros(shape), np.zeros(shape, bool)
    row_labels = [""] * shape[0]
    is_summable = [
        kind in QUANTITY_TYPES or (col > 0 and kind == "text")
        for col, kind in enumerate(column_types)
    ]
    for row, cells in table.body_rows.items():
        for col, cell in cells.items():
            text, number = cell.text or "", numbers.get(cell)
            if number is not None and is_summable[col] and abs(number) < _MAX_MAGNITUDE:
                values[row, col], units[row, col] = number, _get_last_digit_unit(text, number)
                is_percent[row, col] = "%" in text
            elif cell.text is None or not _NIL.fullmatch(text):
                values[row, col] = np.nan
                row_labels[row] += f"{text} "
    row_labels = [label.strip() for label in row_labels]
    headers = [" ".join(path) for path in table.header_paths]
    is_rate_row, is_rate_column = (_match_all(RATE_LABEL, texts) for texts in (row_labels, headers))
    units = _widen_rounded_units(values, units)
    matrices: dict[Axis, NumberMatrix] = {
        "row": NumberMatrix(values, units, is_percent | is_rate_column),
        "col": NumberMatrix(values.T, units.T, is_percent.T | is_rate_row),
    }
    return matrices, {"row": _classify_labels(row_labels), "col": _classify_labels(headers)}


def _classify_labels(labels: Sequence[str]) -> LineLabels:
    patterns = TOTAL_LABEL, AGGREGATE_LABEL, RESULT_LABEL, BREAKDOWN_LABEL
    return LineLabels(*(_match_all(pattern, labels) for pattern in patterns))


def _match_all(pattern: re.Pattern[str], texts: Sequence[str]) -> Array:
    matches = {text: bool(pattern.search(text)) for text in set(texts)}
    return np.array([matches[text] for text in texts], bool)


def _get_last_digit_unit(text: str, number: float) -> float:
    """Return 0.01 for 12.50 and 1 for 1,250."""
    if number == 0:
        return _ZERO_UNIT
    if text.isdigit():
        return 1.0
    digits = float(_NON_DIGITS.sub("", text) or 0)
    decimals = round(math.log10(digits) - math.log10(abs(number))) if digits else 0
    return 10.0 ** -min(max(decimals, 0), 12)


def _widen_rounded_units(values: Array, units: Array) -> Array:
    """Return `units` with 10, 100 or 1000 where a table's or column's integers are so rounded."""
    is_integer, widened = units == 1, units
    for step in (10, 100, 1000):
        is_multiple = is_integer & (values % step == 0)
        for axis in (None, 0):
            count = is_integer.sum(axis=axis)
            is_rounded = (count >= _MIN_ROUNDED_VALUES) & (
                is_multiple.sum(axis=axis) >= _MIN_ROUNDED_SHARE * count
            )
            widened = np.where(is_integer & is_rounded, step, widened)
    return widened


def _is_unrounded(comparisons: list[Comparison]) -> bool:
    """Return whether so many sums are exact that rounding cannot explain the few that are not."""
    term_counts = (c.term_count[c.exact & (c.term_count > 1)] for c in comparisons)
    exact = np.concatenate([[], *term_counts])
    inexact_count = sum(int((c.holds & ~c.exact).sum()) for c in comparisons)
    if inexact_count > 2 + len(exact) // 100:
        return False
    log_probability = -0.5 * np.log(np.pi * (exact + 1) / 6).sum()
    log_arrangements = math.log(math.comb(len(exact) + inexact_count, inexact_count))
    return bool(log_probability + log_arrangements < math.log(0.01))


def _is_additive(
    matrix: NumberMatrix, total: Sum, position: int, comparison: Comparison, crossing: set[int]
) -> bool:
    """Return whether `position` should add up, unlike a rate or an average.

    `crossing` are the positions that take part in a total of the other axis.
    """
    parts = matrix.values[list(total.parts), position]
    printed, difference = matrix.values[total.line, position], comparison.difference[position]
    if matrix.is_rate[total.line, position]:
        is_share = printed == 100 and comparison.term_count[position] > 1
        return bool(is_share and abs(difference) < 10 and not comparison.holds[position])
    if matrix.is_rate[list(total.parts), position].any():  # a rate is no part of an amount
        return False
    steps = f"{abs(difference) / matrix.units[total.line, position]:.0f}"
    is_one_digit_off = len(steps.rstrip("0")) == 1 and len(steps) > 2
    is_like_average = parts.min() <= printed <= parts.max() and min(total.signs) > 0
    return bool(position in crossing or is_one_digit_off or not is_like_average)
