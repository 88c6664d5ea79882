"""`total_check`: a user-defined sum rule, as a check on the cells."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from pdfexorcist.model.errors import UsageError
from pdfexorcist.model.number_patterns import NIL
from pdfexorcist.model.spelling import fold_name, suggest_name
from pdfexorcist.results.checks.equation import Equation, parse_equation
from pdfexorcist.results.checks.where import parse_where
from pdfexorcist.results.review.identity import get_key_columns, is_grid

_COLUMN_KEYS = ("header", "col")


class _Term(NamedTuple):
    cell_index: int
    name: str
    amount: float | None
    """0 for a blank or a dash; None for unresolved or non-numeric text."""
    unresolved: bool


@dataclass(frozen=True)
class TotalCheck:
    name: str
    equation: Equation
    column: str | None
    by: tuple[str, ...] | None
    where: pl.Expr
    tolerance: float
    abs_tolerance: float

    def __call__(self, cells: pl.DataFrame) -> pl.Series:
        """Return a mask that is true for the total and the parts of each sum that fails."""
        selected = self._select_cells(cells)
        column = self.column or self._find_column_with_total(selected)
        self._require_names(selected, column)
        if is_grid(cells):
            selected = self._exclude_label_column(selected, column)
        groups = _group_terms(selected, column, self._get_group_columns(cells, column))
        outcomes = [
            outcome
            for group in groups
            if (outcome := self._find_failing_indexes(group)) is not None
        ]
        if not outcomes:
            raise UsageError(
                "No sum has all of its numbers.",
                "Resolve the unresolved cells, or correct `by` and `where`.",
            )
        failing = [index for outcome in outcomes for index in outcome]
        return pl.int_range(cells.height, eager=True).is_in(failing)

    def _select_cells(self, cells: pl.DataFrame) -> pl.DataFrame:
        used_columns = [
            *self.where.meta.root_names(),
            *(self.by or ()),
            *filter(None, [self.column]),
        ]
        require_columns(used_columns, cells.columns)
        selected = cells.with_row_index("_position").filter(self.where)
        if is_grid(cells):
            selected = selected.filter(pl.col("role") != "header")
        if selected.is_empty():
            raise UsageError("No cell is left to check.", "Correct `where`, or the pages chosen.")
        return selected

    def _exclude_label_column(self, selected: pl.DataFrame, column: str) -> pl.DataFrame:
        """Exclude column 0, which holds labels even if numeric, unless the rule names it."""
        rule_names = set(map(fold_name, self.equation.names)) if column in _COLUMN_KEYS else set()
        named = [
            name for name in _get_distinct_names(selected, column) if fold_name(name) in rule_names
        ]
        return selected.filter((pl.col("col") > 0) | pl.col(column).cast(pl.String).is_in(named))

    def _find_column_with_total(self, selected: pl.DataFrame) -> str:
        columns = ["header", "label"] if is_grid(selected) else get_key_columns(selected)[::-1]
        names = {column: _get_distinct_names(selected, column) for column in columns}
        for column in columns:
            if fold_name(self.equation.total) in map(fold_name, names[column]):
                return column
        choices = [name for column in columns for name in names[column]]
        raise UsageError(
            f"No {' or '.join(columns)} is {self.equation.total!r}.",
            suggest_name(self.equation.total, choices),
        )

    def _require_names(self, selected: pl.DataFrame, column: str) -> None:
        names = _get_distinct_names(selected, column)
        for name in self.equation.names:
            if fold_name(name) not in map(fold_name, names):
                raise UsageError(f"No {column} is {name!r}.", suggest_name(name, names))

    def _get_group_columns(self, cells: pl.DataFrame, column: str) -> list[str]:
        if self.by is None:
            if is_grid(cells):
                return ["table", "row" if column in _COLUMN_KEYS else "col"]
            return [name for name in get_key_columns(cells) if name != column]
        return list(self.by)

    def _find_failing_indexes(self, group: list[_Term]) -> list[int] | None:
        """Return the indexes of the cells that fail the rule, or None if `group` is untestable."""
        total_name = fold_name(self.equation.total)
        signs = {fold_name(name): sign for sign, name in self.equation.parts}
        totals = [term for term in group if term.name == total_name]
        if len(totals) > 1:
            raise UsageError(
                f"One sum has {len(totals)} cells named {self.equation.total!r}.",
                "Distinguish them with `by` or `where`.",
            )
        has_rest = self.equation.has_rest
        parts = [m for m in group if m.name in signs or (has_rest and m.name != total_name)]
        if not totals or totals[0].amount is None or any(part.unresolved for part in parts):
            return None
        # Text counts as 0, so a number that was read as text fails the sum.
        expected = math.fsum(signs.get(part.name, 1) * (part.amount or 0) for part in parts)
        if self._is_satisfied(totals[0].amount, expected):
            return []
        return [m.cell_index for m in totals + parts if m.amount is not None or m.name in signs]

    def _is_satisfied(self, total: float, expected: float) -> bool:
        allowed_error = max(self.abs_tolerance, self.tolerance * abs(total))
        allowed_error += 1e-14 * max(abs(total), 1e4)  # floating-point error
        relation = self.equation.relation
        return (relation == "<=" or total >= expected - allowed_error) and (
            relation == ">=" or total <= expected + allowed_error
        )


def total_check(
    rule: str,
    *,
    column: str | None = None,
    by: str | Sequence[str] | None = None,
    where: str | pl.Expr | None = None,
    tolerance: float = 0,
    abs_tolerance: float = 0,
    name: str | None = None,
) -> TotalCheck:
    """Return a check for `checks=` from a `rule` such as "Total = A + B" or "Total = rest".

    The rule's names are values of `column` in the cells: by default `header` or `label`, whichever
    contains the total. One sum is tested for each value of the `by` columns: by default each row or
    each column. `where` filters the cells. `tolerance` is a fraction of the total and
    `abs_tolerance` an amount. `name` appears in `failed`.

    Raises `UsageError` if `rule` or `where` has invalid syntax.
    """
    if where is None:
        where = pl.lit(True)
    return TotalCheck(
        name or rule,
        parse_equation(rule),
        column,
        None if by is None else (by,) if isinstance(by, str) else tuple(by),
        parse_where(where) if isinstance(where, str) else where,
        tolerance,
        abs_tolerance,
    )


def require_columns(names: Iterable[str], columns: Sequence[str]) -> None:
    for name in names:
        if name not in columns:
            raise UsageError(f"The cells have no column {name!r}.", suggest_name(name, columns))


def _get_distinct_names(selected: pl.DataFrame, column: str) -> list[str]:
    return selected[column].drop_nulls().unique(maintain_order=True).cast(pl.String).to_list()


def _group_terms(selected: pl.DataFrame, column: str, by: list[str]) -> list[list[_Term]]:
    unresolved = pl.col("status") == "unresolved"
    is_blank = ~unresolved & pl.col("value").fill_null("").str.contains(NIL)
    rows = selected.select(
        "_position",
        _name=pl.col(column).cast(pl.String).fill_null(""),
        _amount=pl.when(is_blank).then(0.0).otherwise("number"),
        _unresolved=unresolved,
        **{f"_by{i}": pl.col(name) for i, name in enumerate(by)},
    )
    groups: dict[tuple[object, ...], list[_Term]] = {}
    for index, name, amount, is_unresolved, *group in rows.iter_rows():
        term = _Term(index, fold_name(name), amount, is_unresolved)
        groups.setdefault(tuple(group), []).append(term)
    return list(groups.values())
