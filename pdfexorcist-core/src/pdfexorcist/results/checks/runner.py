"""Execution of user-defined checks on the cells."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import polars as pl

from pdfexorcist.model.errors import PdfexorcistError, UsageError, describe_exception
from pdfexorcist.model.report import Problem
from pdfexorcist.results.review.identity import get_key_columns

type Check = Callable[..., Any]
"""Takes the cells. Returns the rows that fail, or a mask or expression that is true for them."""


@dataclass(frozen=True)
class NamedCheck:
    name: str
    check: Check

    def __call__(self, cells: pl.DataFrame) -> Any:
        return self.check(cells)


def run_checks(cells: pl.DataFrame, checks: Iterable[Check]) -> tuple[pl.DataFrame, list[Problem]]:
    """Return `cells` with failed checks named in `failed`, and an error for each failed check."""
    problems = []
    for check in checks:
        name = getattr(check, "name", None) or getattr(check, "__name__", "check")
        try:
            failing = _evaluate_check(check, cells)
        except PdfexorcistError as error:
            problems.append(
                _create_problem(f"The check {name!r} cannot run. {error.cause}", error.fix)
            )
        except Exception as error:
            cause = f"The check {name!r} raised {describe_exception(error)}."
            problems.append(_create_problem(cause, "Correct the check."))
        else:
            if count := failing.sum():
                cells = _mark_failed(cells, failing, name)
                cause = f"{count:,} {'cell fails' if count == 1 else 'cells fail'} the check"
                problems.append(
                    _create_problem(f"{cause} {name!r}.", "Compare them with the page.")
                )
    return cells, problems


def _evaluate_check(check: Check, cells: pl.DataFrame) -> pl.Series:
    returned = check(cells)
    if isinstance(returned, pl.Expr):
        returned = cells.with_columns(_failing=returned)["_failing"]
    elif isinstance(returned, pl.DataFrame):
        returned = _match_rows(cells, returned)
    elif isinstance(returned, list):
        returned = pl.Series(returned)
    if (
        not isinstance(returned, pl.Series)
        or returned.dtype != pl.Boolean
        or len(returned) != len(cells)
    ):
        raise UsageError(
            "It returned neither rows of the cells nor one boolean for each cell.",
            "Return the cells that fail, as in `cells.filter(...)`.",
        )
    return returned.fill_null(False)


def _match_rows(cells: pl.DataFrame, rows: pl.DataFrame) -> pl.Series:
    """Return a mask of the `cells` that match `rows` on the key columns that `rows` has."""
    key_columns = [name for name in get_key_columns(cells) if name in rows.columns]
    if not key_columns:
        raise UsageError(
            "The returned rows have no key column of the cells.", "Keep the key columns."
        )
    marked_keys = rows.select(key_columns).unique().with_columns(_failing=True)
    joined = cells.join(marked_keys, key_columns, "left", nulls_equal=True, maintain_order="left")
    if marked_keys.join(cells, key_columns, "anti", nulls_equal=True).height:
        raise UsageError("It returned rows that are not cells.", "Do not modify key columns.")
    return joined["_failing"]


def _mark_failed(cells: pl.DataFrame, failing: pl.Series, name: str) -> pl.DataFrame:
    appended = pl.concat_str("failed", pl.lit(name), separator="; ", ignore_nulls=True)
    return cells.with_columns(failed=pl.when(failing).then(appended).otherwise("failed"))


def _create_problem(cause: str, fix: str) -> Problem:
    return Problem(level="error", kind="check-failed", cause=cause, fix=fix)
