"""Search for totals that subtract lines (net income) or omit lines ("of which" breakdowns)."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations

import numpy as np

from pdfexorcist.results.checks.sum_comparison import (
    Array,
    LineLabels,
    NumberMatrix,
    Sum,
    compare_combinations,
    compare_sum,
    count_significant_digits,
)

_MAX_RUN_LINES = 40
_MAX_SIGNED_LINES = 9
_MAX_SUBSET_LINES = 11
_MAX_SIGNED_SUBSET_LINES = 6
_MAX_SEARCHED_LINES = 500  # of one table and axis; each search takes about a millisecond
# Agreeing digits required beyond the logarithm of the number of combinations tried.
_MARGIN_DIGITS = 1.5
_DIGITS_PER_BREAK = 3.0


def refine_sums(matrix: NumberMatrix, labels: LineLabels, sums: Sequence[Sum]) -> list[Sum]:
    """Return `sums` with differences and totals that omit lines added.

    A sum that breaks is replaced if some combination of its neighbours holds everywhere, and
    removed if that combination is too weakly supported to be reported.
    """
    sums_by_line: dict[int, list[Sum]] = {}
    for total in sums:
        sums_by_line.setdefault(total.line, []).append(total)
    lines: list[int] = np.flatnonzero(matrix.units.any(axis=1)).tolist()
    unconsumed: list[int] = []
    leading_total_parts: set[int] = set()
    search_count = 0
    for index, line in enumerate(lines):
        found = sums_by_line.setdefault(line, [])
        intact = [total for total in found if not compare_sum(matrix, total).breaks.any()]
        intact = [total for total in intact if len(total.parts) > 1] or intact
        is_labelled = labels.is_total[line] or labels.is_result[line]
        has_preceding_parts = any(total.parts[-1] < line for total in intact)
        if intact and (has_preceding_parts or not labels.is_result[line]):
            found[:] = intact
        elif (found or is_labelled) and search_count < _MAX_SEARCHED_LINES:
            search_count += 1
            preceding = lines[max(0, index - _MAX_RUN_LINES) : index][::-1]
            following = lines[index + 1 : index + 1 + _MAX_RUN_LINES]
            windows = [unconsumed[: -_MAX_RUN_LINES - 1 : -1], preceding]
            if labels.is_total[line]:
                windows.append([other for other in preceding if labels.is_total[other]])
            windows += [following] if labels.is_total[line] or found else []
            found[:] = _search_line(matrix, labels, line, windows, found, intact)
        consumed = {part for total in found for part in total.parts if part < line}
        if consumed:
            unconsumed = [other for other in unconsumed if other not in consumed]
        if line not in leading_total_parts:
            unconsumed.append(line)
        leading_total_parts.update(part for total in found for part in total.parts if part > line)
    return _remove_rearrangements([total for found in sums_by_line.values() for total in found])


def _search_line(
    matrix: NumberMatrix,
    labels: LineLabels,
    line: int,
    windows: list[list[int]],
    found: list[Sum],
    intact: list[Sum],
) -> list[Sum]:
    """Return the sums of `line`, given those `found` among runs and the `intact` ones of them."""
    candidates = [
        candidate
        for window in dict.fromkeys(map(tuple, windows))
        if window
        for candidate in _find_combinations(matrix, labels, line, window)
    ]
    exact = [(score, total) for score, break_count, total in candidates if not break_count]
    if exact:
        score, total = max(exact)
        if score >= 0:
            return list(dict.fromkeys([total, *intact]))
        if found:
            return intact
    if found:
        return intact or found[:1]
    return [max(candidates)[2]] if candidates and max(candidates)[0] >= 0 else []


def _find_combinations(
    matrix: NumberMatrix, labels: LineLabels, line: int, window: tuple[int, ...]
) -> Iterator[tuple[float, int, Sum]]:
    """Yield the best combination of each family, with its surplus of digits and its break count.

    `window` lists the lines that may be parts, nearest first.
    """
    is_testable = (matrix.units[line] > 0) & ~matrix.is_rate[line]
    if not is_testable.any():
        return
    is_preceding = window[0] < line
    allows_subtraction = is_preceding and bool(labels.is_total[line] or labels.is_result[line])
    allows_any_signs = is_preceding and bool(labels.is_result[line])
    for coefficients in _list_families(len(window), allows_subtraction, allows_any_signs):
        parts = np.array(window[: coefficients.shape[1]])
        close = coefficients[_are_mostly_close(matrix, line, parts, coefficients, is_testable)]
        if not len(close):
            continue
        comparison = compare_combinations(matrix, line, parts, close)
        break_counts = comparison.breaks.sum(axis=1)
        scores = count_significant_digits(matrix, line, comparison)
        scores -= _DIGITS_PER_BREAK * break_counts + math.log10(len(coefficients)) + _MARGIN_DIGITS
        scores -= 1e-3 * (close != 0).sum(axis=1)
        scores[(comparison.holds & is_testable).sum(axis=1) <= break_counts] = -np.inf
        best = int((scores - 1e3 * (break_counts > 0)).argmax())
        if np.isfinite(scores[best]):
            terms = sorted((int(p), int(c)) for p, c in zip(parts, close[best], strict=True) if c)
            part_lines, signs = zip(*terms, strict=True)
            yield float(scores[best]), int(break_counts[best]), Sum(line, part_lines, signs)


def _are_mostly_close(
    matrix: NumberMatrix, line: int, parts: Array, coefficients: Array, is_testable: Array
) -> Array:
    """Return a mask of the combinations that are near `line` in most of its largest positions."""
    magnitudes = np.where(is_testable, abs(matrix.values[line]), -1)
    positions = np.argsort(-magnitudes)[: min(3, is_testable.sum())]
    values, units = (array[np.ix_(parts, positions)] for array in matrix[:2])
    differences = abs(coefficients @ np.nan_to_num(values) - matrix.values[line, positions])
    tolerance = (abs(coefficients) @ units + matrix.units[line, positions]) / 2
    mask: Array = 2 * (differences <= 1.001 * tolerance).sum(axis=1) >= len(positions)
    return mask


@cache
def _list_families(
    line_count: int, allows_subtraction: bool, allows_any_signs: bool
) -> list[Array]:
    """Return matrices with one combination a row, over lines ordered nearest first."""
    runs = np.tril(np.ones((line_count, line_count)))
    families = [runs[1:], _list_runs_with_gap()[: math.comb(line_count + 1, 3), :line_count]]
    families.append(_enumerate_coefficients((0, 1), min(line_count, _MAX_SUBSET_LINES)))
    if allows_subtraction:
        first_minus_rest = 2 * np.eye(line_count) - runs
        families.append(np.vstack([first_minus_rest[1:], -first_minus_rest[1:2]]))
    if allows_any_signs:
        width = min(line_count, _MAX_SIGNED_LINES)
        signed_runs = [
            np.pad(_enumerate_coefficients((1, -1), length), ((0, 0), (0, width - length)))
            for length in range(1, width + 1)
        ]
        families.append(np.vstack(signed_runs))
        families.append(
            _enumerate_coefficients((0, 1, -1), min(line_count, _MAX_SIGNED_SUBSET_LINES))
        )
    return [family for family in families if len(family)]


@cache
def _list_runs_with_gap() -> Array:
    """Return each run with one range of lines omitted, shortest run first."""
    bounds = np.array(list(combinations(range(_MAX_RUN_LINES + 1), 3)))
    start, end, length = bounds[bounds[:, 2].argsort(kind="stable")].T[:, :, None]
    index = np.arange(_MAX_RUN_LINES)
    coefficients: Array = ((index < length) & ((index < start) | (index >= end))).astype(float)
    return coefficients


@cache
def _enumerate_coefficients(choices: tuple[int, ...], line_count: int) -> Array:
    """Return every row of `choices` that adds at least one line."""
    indexes = np.indices((len(choices),) * line_count).reshape(line_count, -1).T
    rows = np.array(choices, float)[indexes]
    coefficients: Array = rows[(rows > 0).any(axis=1)]
    return coefficients


def _remove_rearrangements(sums: list[Sum]) -> list[Sum]:
    """Keep one of the equations over the same lines: the one whose total comes last."""
    by_lines: dict[frozenset[int], Sum] = {}
    for total in sorted(sums, key=lambda total: total.line):
        by_lines[frozenset((total.line, *total.parts))] = total
    return list(by_lines.values())
