"""Search for lines that are the sum of a run of adjacent lines, with nested subtotals."""

from collections.abc import Iterable, Iterator

import numpy as np

from pdfexorcist.results.checks.sum_comparison import (
    Array,
    Comparison,
    LineLabels,
    NumberMatrix,
    Sum,
    build_terms,
    compare_lines,
    count_significant_digits,
)

_MAX_TRIALS = 1_000_000  # cells times run lengths in one pass; longer runs start at a boundary
_MAX_NESTING_DEPTH = 8
_STRIDES = (1, 2, 3, 4)  # counts often alternate with shares
# Digits that must agree to exclude chance, by the class of the total's label.
_MIN_DIGITS_TOTAL, _MIN_DIGITS_AGGREGATE, _MIN_DIGITS_UNLABELLED = 0.6, 2.5, 5.0
_MIN_DIGITS_PER_BREAK = 2.0


def find_run_sums(matrix: NumberMatrix, labels: LineLabels) -> list[Sum]:
    """Return the lines that equal the sum of the lines directly before or after them."""
    has_numbers = matrix.units.any(axis=1)
    lines = np.flatnonzero(has_numbers & ~labels.is_breakdown)
    sections = np.cumsum(~has_numbers)
    sums: list[Sum] = []
    for stride in _STRIDES:
        used = {line for total in sums for line in (total.line, *total.parts)}
        for offset in range(stride):
            selected = lines[offset::stride]
            if len(selected) > 2 and not used.issuperset(selected.tolist()):
                found = _find_nested_sums(matrix, labels, sections, selected, is_strided=stride > 1)
                sums += found
    return list(dict.fromkeys(sums))


def _find_nested_sums(
    matrix: NumberMatrix, labels: LineLabels, sections: Array, lines: Array, *, is_strided: bool
) -> Iterator[Sum]:
    """Yield sums level by level. Each subtotal replaces its parts in the next level."""
    for _ in range(_MAX_NESTING_DEPTH):
        candidates = [
            candidate
            for ordered in (lines, lines[::-1])
            for candidate in _find_best_runs(matrix, labels, sections, ordered, is_strided)
        ]
        used_parts: set[int] = set()
        totals: set[int] = set()
        for _, total in sorted(candidates, reverse=True):
            is_circular = total.line in used_parts and not totals.isdisjoint(total.parts)
            if used_parts.isdisjoint(total.parts) and not is_circular:
                used_parts.update(total.parts)
                totals.add(total.line)
                yield total
        lines = np.array([line for line in lines.tolist() if line not in used_parts])
        if not used_parts or len(lines) < 3:
            return


def _find_best_runs(
    matrix: NumberMatrix, labels: LineLabels, sections: Array, lines: Array, is_strided: bool
) -> Iterable[tuple[float, Sum]]:
    """Return the score and the best sum of each line that adds up a run before it in `lines`."""
    ends, starts = _list_runs(labels.is_total[lines], sections[lines], matrix.values.shape[1])
    values, units = matrix.values[lines], matrix.units[lines]
    tolerance = (ends - starts + 1)[:, None] * units.max(axis=0) / 2
    value_sums = _compute_prefix_sums(np.where(np.isnan(values), 0, values))
    is_close = abs(value_sums[ends] - value_sums[starts] - values[ends]) <= tolerance
    close_count = (is_close & (values != 0)[ends]).sum(axis=1)
    additive_count = ((abs(values) > 0) & ~matrix.is_rate[lines]).sum(axis=1)
    is_plausible = 3 * close_count >= additive_count[ends].clip(1)
    if lines[0] > lines[-1]:
        # Revenue = Cost + Gross profit is the difference Gross profit = Revenue - Cost.
        is_plausible &= labels.is_total[lines[ends]] | ~labels.is_result[lines[starts]]
    ends, starts = ends[is_plausible], starts[is_plausible]
    if not len(ends):
        return ()
    prefix_sums = _compute_prefix_sums(build_terms(matrix, lines))
    comparison = compare_lines(matrix, lines[ends], prefix_sums[:, ends] - prefix_sums[:, starts])
    is_group = _find_group_starts(labels.is_total[lines], sections[lines])[starts]
    scores = _score_runs(matrix, labels, lines[ends], comparison, is_group & (not is_strided))
    if lines[0] > lines[-1]:  # a copy of the next line is no total
        scores[comparison.term_count.max(axis=1) < 2] = np.nan
    scores -= 1e-6 * (ends - starts)
    best: dict[int, tuple[float, Sum]] = {}
    for index in np.flatnonzero(np.isfinite(scores)):
        line = int(lines[ends[index]])
        if line not in best or scores[index] > best[line][0]:
            parts = tuple(sorted(lines[starts[index] : ends[index]].tolist()))
            best[line] = scores[index], Sum(line, parts, (1,) * len(parts))
    return best.values()


def _compute_prefix_sums(terms: Array) -> Array:
    """Return the sums over the first 0, 1, ... lines, which are the second last axis of `terms`."""
    return np.cumulative_sum(terms, axis=-2, include_initial=True)


def _score_runs(
    matrix: NumberMatrix,
    labels: LineLabels,
    totals: Array,
    comparison: Comparison,
    is_group: Array,
) -> Array:
    """Return the strength of each candidate, or NaN where it may hold by chance.

    `is_group` is true for runs that start a section or follow a total.
    """
    is_nonzero = matrix.values[totals] != 0
    hold_count = (comparison.holds & is_nonzero).sum(axis=1)
    break_count = comparison.breaks.sum(axis=1)
    digits = comparison.digits.sum(axis=1)
    significant = count_significant_digits(matrix, totals, comparison)
    is_total, is_aggregate = labels.is_total[totals], labels.is_aggregate[totals]

    is_exact = (comparison.exact | ~comparison.tested).all(axis=1)
    min_digits = np.where(is_total & is_group, _MIN_DIGITS_TOTAL, _MIN_DIGITS_AGGREGATE)
    # The subtotal of a group with one line, or with one non-zero line, repeats that line.
    is_copy = is_total & is_exact & is_group & (hold_count > 0)
    if_labelled = (digits >= min_digits + _MIN_DIGITS_PER_BREAK * break_count) & (
        hold_count >= break_count
    )
    if_unlabelled = (
        (significant >= _MIN_DIGITS_UNLABELLED)
        & (hold_count > 1.5 * break_count)
        & ((comparison.digits > 0).sum(axis=1) > 1)
        & ((hold_count >= 9 * break_count) | (significant >= 2 * hold_count))
    )
    is_accepted = np.where(is_total | is_aggregate, if_labelled | is_copy, if_unlabelled)
    score = 1e4 * (is_total | is_aggregate) + 1e3 * (break_count == 0) + digits - break_count
    scores: Array = np.where(is_accepted, score + 0.1 * is_group, np.nan)
    return scores


def _find_group_starts(is_total: Array, sections: Array) -> Array:
    starts: Array = np.append(True, is_total[:-1] | (np.diff(sections) != 0))
    return starts


def _list_runs(is_total: Array, sections: Array, position_count: int) -> tuple[Array, Array]:
    """Return the runs to test, as the index of each total and of its first part."""
    line_count = len(is_total)
    ends = np.arange(line_count)
    max_length = min(max(_MAX_TRIALS // (line_count * position_count), 4), line_count)
    starts = ends - np.arange(1, max_length + 1)[:, None]
    if max_length < line_count:
        masks = (0, np.append(False, is_total[:-1]), _find_group_starts(is_total, sections))
        starts = np.vstack([starts, *(np.maximum.accumulate(ends * mask) for mask in masks)])
    runs, run_ends = np.nonzero((starts >= 0) & (starts < ends))
    return run_ends, starts[runs, run_ends]
