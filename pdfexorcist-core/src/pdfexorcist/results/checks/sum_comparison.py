"""Comparison of a candidate total with the sum of its parts, within rounding.

A line is a row of the matrix, and a position is a column. The matrix is transposed to find
total columns.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]


class NumberMatrix(NamedTuple):
    values: Array
    """0 for a blank or a dash; NaN for text and unresolved cells."""
    units: Array
    """The value of the last printed digit; 0 where no number is printed."""
    is_rate: Array
    """Whether the position holds rates or averages, which need not add up."""


class LineLabels(NamedTuple):
    """For each line, the classes of its label or header."""

    is_total: Array
    """It contains a word such as "total"."""
    is_aggregate: Array
    """It contains a weaker word, such as "all"."""
    is_result: Array
    """It contains a word for a difference, such as "net" or "variance"."""
    is_breakdown: Array
    """It is an "of which" line, which is included in another line."""


class Sum(NamedTuple):
    line: int
    parts: tuple[int, ...]
    signs: tuple[int, ...]
    """1 or -1 for each of `parts`."""


class Comparison(NamedTuple):
    """The outcome at each position. Arrays may have a leading axis of candidates."""

    tested: Array
    difference: Array
    """The total minus the sum of its parts."""
    term_count: Array
    """The number of non-zero parts."""
    exact: Array
    holds: Array
    """Whether the sum is exact or within rounding."""
    breaks: Array
    """Whether it is tested, does not hold and is not a rate."""
    digits: Array
    """The number of digits that agree beyond chance; 0 unless it holds with several terms."""


def compare_sum(matrix: NumberMatrix, total: Sum) -> Comparison:
    return compare_combinations(matrix, total.line, np.array(total.parts), np.array(total.signs))


def compare_combinations(
    matrix: NumberMatrix, line: int, parts: Array, coefficients: Array
) -> Comparison:
    """Compare `line` with each row of `coefficients` (1, -1 or 0) applied to the `parts`."""
    terms = build_terms(matrix, parts)
    sums = abs(coefficients) @ terms
    sums[0] = coefficients @ terms[0]
    return compare_lines(matrix, line, sums)


def build_terms(matrix: NumberMatrix, lines: Array) -> Array:
    """Return the additive statistics of `lines` that `compare_lines` takes the sums of."""
    values, units = matrix.values[lines], matrix.units[lines]
    known = np.nan_to_num(values)
    return np.stack([known, np.isnan(values), known != 0, units, units**2, known**2])


def compare_lines(matrix: NumberMatrix, lines: Array | int, term_sums: Array) -> Comparison:
    """Compare the totals in `lines` with `term_sums`, the sums of `build_terms` over parts."""
    totals, units = matrix.values[lines], matrix.units[lines]
    sums, unknown_count, term_count, part_units, unit_squares, value_squares = term_sums
    tested = (units > 0) & (unknown_count == 0) & (part_units > 0)
    difference = np.where(tested, totals - sums, 0)
    epsilon = 1e-12 * abs(sums) + 1e-4 * units
    # Each number is off by at most half a unit, and many such errors mostly cancel.
    rounding = np.minimum(
        (part_units + units) / 2, 4 * np.sqrt((abs(unit_squares) + units**2) / 12)
    )
    exact = tested & (abs(difference) <= epsilon)
    holds = tested & (abs(difference) <= rounding + epsilon)
    # A total that is close to its largest part, as this year is to last year, proves little.
    beyond_largest = 3.5 * abs(abs(totals) - np.sqrt(abs(value_squares)))
    magnitude = np.minimum(abs(totals), beyond_largest)
    with np.errstate(all="ignore"):
        digits = np.log10(magnitude / np.where(exact, units, 2 * rounding + units))
    digits = np.where(holds & (term_count > 1), digits.clip(0), 0)
    breaks = tested & ~holds & ~matrix.is_rate[lines]
    return Comparison(tested, difference, term_count, exact, holds, breaks, digits)


def count_significant_digits(
    matrix: NumberMatrix, lines: Array | int, comparison: Comparison
) -> Array:
    """Return the agreeing digits of each candidate, without trailing zeros and repeated totals.

    Round numbers add up by chance (5 + 5 = 10), and equal totals, such as 100%, are one event.
    """
    values = np.broadcast_to(matrix.values[lines], comparison.digits.shape)
    steps = np.round(values / matrix.units[lines].clip(1e-12))
    zeros = sum(steps % 10**power == 0 for power in (1, 2, 3, 4))
    is_repeat = np.diff(values, prepend=np.nan) == 0
    digits: Array = ((comparison.digits - zeros).clip(0) * ~is_repeat).sum(axis=-1)
    return digits
