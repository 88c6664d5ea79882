"""Conversion of a table's detected totals to recipe checks."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import polars as pl

from pdfexorcist.model.errors import UsageError
from pdfexorcist.model.spelling import fold_name
from pdfexorcist.results.checks.equation import REST_KEYWORD, quote_name
from pdfexorcist.results.checks.total_check import total_check
from pdfexorcist.results.checks.totals import DetectedTotal, find_totals

_NAME_COLUMN_BY_AXIS = {"row": "label", "col": "header"}
_MAX_LISTED_TERMS = 8
_MAX_DECIMALS = 6


def infer_total_rules(cells: pl.DataFrame, table: int) -> list[tuple[dict[str, Any], bool]]:
    """Return a check for each total of table number `table`, and whether it holds in all `cells`.

    Each check is the simplest candidate with the fewest failing cells.
    """
    body = cells.filter(pl.col("table") == table, pl.col("role") != "header")
    rules = []
    for total in find_totals(cells.filter(table=table)):
        attempts = []
        for check in _iter_candidate_checks(total, body):
            with suppress(UsageError):
                attempts.append((total_check(**check)(cells).sum(), check))
                if not attempts[-1][0]:
                    break
        if attempts:
            failure_count, check = min(attempts, key=lambda attempt: attempt[0])
            rules.append((check, not failure_count))
    return rules


def _iter_candidate_checks(total: DetectedTotal, cells: pl.DataFrame) -> Iterator[dict[str, Any]]:
    rules = [_build_rule(total, cells, total.parts)]
    # The set of rows changes from one report to the next, so "rest" is preferred for them.
    if min(total.signs) > 0 and (total.axis == "row" or len(total.parts) > _MAX_LISTED_TERMS):
        rules.insert(0, _build_rule(total, cells, ()))
    rounding = {} if total.breaks else {"abs_tolerance": _compute_rounding_error(total, cells)}
    for tolerance in ({}, rounding):
        for where in ({}, *_iter_exclusions(total, cells)):
            for rule in rules:
                yield rule | where | tolerance


def _build_rule(
    total: DetectedTotal, cells: pl.DataFrame, parts: tuple[int, ...]
) -> dict[str, Any]:
    column, names = _get_names(cells, total.axis, (total.index, *parts))
    name, *terms = (quote_name(str(name)) for name in names)
    # A rule starts with an added term.
    signed = sorted(zip(total.signs, terms, strict=False), key=lambda term: -term[0])
    expression = " ".join(f"{'+' if sign > 0 else '-'} {term}" for sign, term in signed)
    return {"column": column, "rule": f"{name} = {expression.removeprefix('+ ') or REST_KEYWORD}"}


def _get_names(cells: pl.DataFrame, axis: str, indexes: tuple[int, ...]) -> tuple[str, list[Any]]:
    """Return a cell column and its values for `indexes`: labels or headers if those are unique."""
    column = _NAME_COLUMN_BY_AXIS[axis]
    names = dict(cells.select(axis, column).drop_nulls().iter_rows())
    folded = list(map(fold_name, names.values()))
    if all(index in names and folded.count(fold_name(names[index])) == 1 for index in indexes):
        return column, [names[index] for index in indexes]
    return axis, list(indexes)


def _iter_exclusions(total: DetectedTotal, cells: pl.DataFrame) -> Iterator[dict[str, str]]:
    """Yield a `where` that excludes the rows or columns that are not sums, such as rates."""
    other_axis = "col" if total.axis == "row" else "row"
    totals = cells.filter(pl.col(total.axis) == total.index, pl.col("number").is_not_null())
    if excluded := tuple(sorted(set(totals[other_axis]) - {*total.holds, *total.breaks})):
        column, names = _get_names(cells, other_axis, excluded)
        yield {"where": f"{column} not in {names!r}"}


def _compute_rounding_error(total: DetectedTotal, cells: pl.DataFrame) -> float:
    """Return half a unit of the last printed digit, summed over the total and its terms."""
    numbers = cells.filter(pl.col(total.axis) == total.index)["number"].drop_nulls()
    decimals = next(
        (d for d in range(_MAX_DECIMALS) if (numbers.round(d) == numbers).all()), _MAX_DECIMALS
    )
    return round((len(total.parts) + 1) / 2 / 10.0**decimals, _MAX_DECIMALS + 1)
