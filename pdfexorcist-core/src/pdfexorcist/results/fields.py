"""Captured fields: assignment of the voted page-text matches to table rows."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from typing import NamedTuple

import polars as pl

from pdfexorcist.model.options import Options
from pdfexorcist.model.report import Problem
from pdfexorcist.results.result import CELL_SCHEMA, Result

RESERVED_FIELD_NAMES = frozenset({*CELL_SCHEMA, "file", "title", "caption", "decision", "id"})
_ROW_KEY = ("page", "table", "row")


class _Match(NamedTuple):
    page: int
    top: float
    x0: float
    x1: float
    value: str | None
    """None if the engines disagree."""


class _Row(NamedTuple):
    """A table row on one page, with the horizontal extent of its table there."""

    page: int
    table: int
    row: int
    bottom: float
    x0: float
    x1: float
    is_upright: bool
    """Whether the rows of its table run from the top of the page to the bottom."""


def add_fields(result: Result, options: Options) -> Result:
    """Add a column to the cells for each of `options.fields`, and report the rows left null."""
    if not options.fields or not result.tables:
        return result
    rows = _list_rows(result.cells)
    failed_pages = {p.page for p in result.report.problems if p.level == "error"}
    read_pages = {page.number for page in result.report.pages} - failed_pages
    kept_rows = {(table.number, row) for table in result.tables for row in table.rows}
    columns: list[pl.Series] = []
    problems: list[Problem] = []
    for name, pattern in options.fields.items():
        found = result.fields.filter(name=name).sort("page", "top", "x0")
        matches = list(map(_Match._make, found.select(_Match._fields).iter_rows()))
        assigned = _assign_matches(rows, matches, read_pages)
        column = pl.Series(name, [match and match.value for match in assigned], pl.String)
        body = [
            (r, m) for r, m in zip(rows, assigned, strict=True) if (r.table, r.row) in kept_rows
        ]
        problems += _report_null_rows(name, pattern, body, has_match=bool(matches))
        if date_format := options.date_formats.get(name):
            column = _convert_to_dates(column, date_format, problems)
        columns.append(column)
    keys = pl.DataFrame([row[:3] for row in rows], dict.fromkeys(_ROW_KEY, pl.Int32), orient="row")
    cells = result.cells.join(keys.hstack(columns), on=_ROW_KEY, how="left", maintain_order="left")
    return replace(
        result,
        cells=cells,
        tables=tuple(replace(table, field_names=tuple(options.fields)) for table in result.tables),
        report=replace(result.report, problems=(*result.report.problems, *problems)),
    )


def _list_rows(cells: pl.DataFrame) -> list[_Row]:
    part = ("page", "table")
    rows = (
        cells.group_by(_ROW_KEY)
        .agg(pl.col("bottom", "top", "x0").min(), pl.col("x1").max())
        .sort(_ROW_KEY)
        .with_columns(
            pl.col("bottom").fill_null(strategy="forward").fill_null(0).over(part),
            pl.col("x0").min().over(part).fill_null(0),
            pl.col("x1").max().over(part).fill_null(0),
            is_upright=(
                (pl.len() == 1) | (pl.col("top").last() >= pl.col("bottom").first() - 1)
            ).over(part),
        )
    )
    return list(map(_Row._make, rows.select(_Row._fields).iter_rows()))


def _assign_matches(
    rows: Sequence[_Row], matches: Sequence[_Match], read_pages: set[int]
) -> list[_Match | None]:
    """Return the match that applies to each row, or None where the document does not settle it.

    A field is a heading, which applies to the rows after it, unless no row follows any of its
    matches on the same page: then it is a footer, which applies to its own page.
    """
    matches_by_page: dict[int, list[_Match]] = {}
    for match in matches:
        matches_by_page.setdefault(match.page, []).append(match)
    extents_by_page: dict[int, set[tuple[float, float]]] = {}
    for row in rows:
        extents_by_page.setdefault(row.page, set()).add((row.x0, row.x1))
    row_pages = matches_by_page.keys() & extents_by_page.keys()
    is_footer = row_pages == matches_by_page.keys() and not any(
        row.page in row_pages and matches_by_page[row.page][0].top < row.bottom for row in rows
    )
    is_constant = len({match.value for match in matches}) == 1
    match_pages = sorted(matches_by_page)
    # For each page, the first page of its run of consecutive pages that were read.
    run_start: dict[int, int] = {}
    for page in sorted(read_pages):
        run_start[page] = run_start.get(page - 1, page)

    def find_match(row: _Row) -> _Match | None:
        on_page = matches_by_page.get(row.page, [])
        if on_page and (is_footer or not row.is_upright):
            return on_page[0] if len({match.value for match in on_page}) == 1 else None
        if above := [match for match in on_page if match.top < row.bottom]:
            return _choose_heading(row, above, extents_by_page[row.page])
        # A page that was not read may hold another heading, so no value is carried across it.
        start = run_start.get(row.page, row.page)
        earlier = match_pages[: bisect_right(match_pages, row.page - 1)]
        if earlier and earlier[-1] >= start and (is_constant or not is_footer):
            return matches_by_page[earlier[-1]][-1]
        if is_constant and run_start.get(matches[0].page) == start == 1:
            return matches[0]
        return None

    return list(map(find_match, rows))


def _choose_heading(
    row: _Row, above: Sequence[_Match], table_extents: set[tuple[float, float]]
) -> _Match | None:
    """Return the last of `above` that is not the heading of a table beside that of `row`."""

    def overlaps(x0: float, x1: float, other: _Match | _Row) -> bool:
        return x0 < other.x1 and other.x0 < x1

    beside = [extent for extent in table_extents if not overlaps(*extent, row)]
    for match in reversed(above):
        if overlaps(row.x0, row.x1, match) or not any(overlaps(*e, match) for e in beside):
            return match
    # A page title is over only one of several tables side by side.
    return above[0] if len({match.value for match in above}) == 1 else None


def _report_null_rows(
    name: str, pattern: str, assigned: Sequence[tuple[_Row, _Match | None]], *, has_match: bool
) -> Iterator[Problem]:
    if not has_match:
        yield Problem(
            level="error",
            kind="field-not-found",
            cause=f"No page that was read matches the field {name!r}, {pattern!r}.",
            fix="Correct the pattern, or also read the page that prints it.",
        )
        return
    for page in sorted({row.page for row, match in assigned if match is None}):
        yield Problem(
            level="warning",
            kind="field-missing",
            cause=f"The field {name!r} is null in rows to which no match clearly applies.",
            fix="Also read the page with their heading, or correct the pattern.",
            page=page,
        )
    for page in sorted({match.page for _, match in assigned if match and match.value is None}):
        yield Problem(
            level="warning",
            kind="field-unresolved",
            cause=f"The field {name!r} is null where its text could not be verified.",
            fix="Compare the page with the readings in `result.fields`.",
            page=page,
        )


def _convert_to_dates(column: pl.Series, date_format: str, problems: list[Problem]) -> pl.Series:
    """Parse `column` with `date_format`, and append an error to `problems` for each failure."""
    dates: dict[str, date] = {}
    for text in column.drop_nulls().unique(maintain_order=True):
        try:
            dates[text] = date.strptime(text, date_format)
        except ValueError:
            cause = f"The field {column.name!r} is {text!r}, not a date like {date_format!r}."
            fix = "Correct its date format, or remove the format to keep the text."
            problems.append(Problem(level="error", kind="field-not-a-date", cause=cause, fix=fix))
    return pl.Series(column.name, map(dates.get, column), pl.Date)
