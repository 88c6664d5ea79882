"""Selection of pages by their text, and of tables by number, caption and header."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import polars as pl

from pdfexorcist.document.page_ranges import parse_page_ranges
from pdfexorcist.model.errors import InputError, UsageError
from pdfexorcist.model.options import Options
from pdfexorcist.model.report import Problem
from pdfexorcist.model.spelling import suggest_name
from pdfexorcist.model.user_patterns import compile_pattern
from pdfexorcist.results.header_matching import (
    find_missing_headers,
    get_leaf_name,
    has_headers_in_order,
    has_most_headers,
)
from pdfexorcist.results.result import Result, Table


def select_pages(texts: Mapping[int, str], options: Options) -> list[int]:
    """Return the pages from `options.start` to `options.stop`, inclusive, that match `match`.

    Raises:
        InputError: One of the patterns matches no page of `texts`.
    """
    pages = sorted(texts)

    def find_pages(option: str, pattern: str) -> list[int]:
        expression = compile_pattern(pattern)
        if found := [page for page in pages if expression.search(texts[page])]:
            return found
        raise InputError(
            f"No page matches `{option}`, {pattern!r}.",
            "Correct the pattern if the document's wording has changed.",
        )

    if options.start:
        pages = pages[pages.index(find_pages("start", options.start)[0]) :]
    if options.stop:
        pages = pages[: pages.index(find_pages("stop", options.stop)[0]) + 1]
    return find_pages("match", options.match) if options.match else pages


def select_tables(result: Result, options: Options) -> Result:
    """Keep the tables that match `tables`, `caption` and `header`, and apply `names`.

    Kept tables keep their numbers. The others are listed in `report.tables_left_out`.
    """
    if not (options.tables or options.caption or options.header or options.names):
        return result
    if options.parse:
        cause = "tables, caption, header and names apply to the grid."
        raise UsageError(cause, "Remove them, or remove the parser.")
    candidates = [table for table in result.tables if _has_selected_number(table, options)]
    kept = [table for table in candidates if not _describe_mismatch(table, options)]
    numbers = [table.number for table in kept]
    problems = list(_report_selection(result.tables, candidates, numbers, options))
    cells = result.cells.filter(pl.col("table").is_in(numbers))
    if names := options.names:
        renamed = [t.number for t in kept if t.frame.width == len(set(names)) == len(names)]
        problems += [_report_name_count(t, names) for t in kept if t.number not in renamed]
        name = pl.col("col").replace_strict(dict(enumerate(names)), default=None)
        is_renamed = pl.col("table").is_in(renamed)
        cells = cells.with_columns(header=pl.when(is_renamed).then(name).otherwise("header"))
        kept = [_rename_columns(t, names) if t.number in renamed else t for t in kept]
    report = replace(
        result.report,
        problems=(*result.report.problems, *problems),
        tables_left_out={t.number: t.pages for t in result.tables if t.number not in numbers},
    )
    readings = result.readings.filter(pl.col("table").is_in(numbers))
    return replace(result, cells=cells, readings=readings, tables=tuple(kept), report=report)


def _has_selected_number(table: Table, options: Options) -> bool:
    spans = parse_page_ranges(options.tables)
    return any(first <= table.number <= (last or table.number) for first, last in spans)


def _has_selected_caption(table: Table, options: Options) -> bool:
    return not options.caption or bool(compile_pattern(options.caption).search(table.caption))


def _count_unresolved_headers(table: Table) -> int:
    """Return the number of columns under an unresolved header cell."""
    unresolved = table.cells.filter(role="header", status="unresolved").unique("col")
    return int(unresolved["col_span"].sum())


def _describe_mismatch(table: Table, options: Options) -> str | None:
    """Return why `table` does not match `caption` and `header`, or None if it does."""
    if not _has_selected_caption(table, options):
        return f"has the caption {table.caption!r}, which does not match {options.caption!r}."
    names = table.frame.columns
    missing = find_missing_headers(names, options.header)
    # An unresolved header may be a missing one. If its table were dropped, nobody could review it.
    if missing and len(missing) > min(_count_unresolved_headers(table), len(options.header) // 2):
        if not isinstance(missing[0], str):
            return f"has no header that matches {missing[0].pattern!r}."
        others = [leaf for leaf in map(get_leaf_name, names) if leaf not in options.header]
        return f"has no header {missing[0]!r}. {suggest_name(missing[0], others, 3)}".strip()
    if not has_headers_in_order(names, [m for m in options.header if m not in missing]):
        return "has the headers in another order, or fewer of them."
    return None


def _report_selection(
    tables: Sequence[Table], candidates: Sequence[Table], kept: Sequence[int], options: Options
) -> Iterator[Problem]:
    """Yield an error if a selection matches nothing, or a warning about near matches."""
    absent = [
        n for first, last in parse_page_ranges(options.tables) if (n := last or first) > len(tables)
    ]
    if options.tables and absent:
        cause = f"There is no table {absent[0]}: the pages that were read have {len(tables)}."
        fix = "List the tables with `pdfexorcist inspect`."
        yield Problem(level="error", kind="no-table-matches", cause=cause, fix=fix)
        return
    rejected = sorted(
        (table for table in candidates if table.number not in kept),
        key=lambda table: (
            not _has_selected_caption(table, options),
            len(find_missing_headers(table.frame.columns, options.header)),
        ),
    )
    kept_widths = {table.frame.width for table in candidates if table.number in kept}
    near = [table for table in rejected if _is_near_match(table, options, kept_widths)]
    closest = next(iter(near or rejected), None)
    nearest = f"Table {closest.number} {_describe_mismatch(closest, options)}" if closest else ""
    fix = "If the layout has changed, update the recipe or the option."
    if not kept:
        cause = f"No table matches. {nearest}".strip()
        yield Problem(level="error", kind="no-table-matches", cause=cause, fix=fix)
    elif near:
        cause = f"Tables left out, though they resemble those kept: {len(near)}. {nearest}"
        yield Problem(level="warning", kind="table-nearly-matches", cause=cause, fix=fix)


def _is_near_match(table: Table, options: Options, kept_widths: set[int]) -> bool:
    """Return whether `table` has most of the header, or could be a part without its header."""
    if not options.header or not _has_selected_caption(table, options):
        return False
    is_headless = "header" not in table.cells["role"]
    return has_most_headers(table.frame.columns, options.header) or (
        is_headless and table.frame.width in kept_widths
    )


def _rename_columns(table: Table, names: Sequence[str]) -> Table:
    renames = dict(zip(table.frame.columns, names, strict=True))
    return replace(table, frame=table.frame.rename(renames))


def _report_name_count(table: Table, names: Sequence[str]) -> Problem:
    return Problem(
        level="error",
        kind="names-do-not-fit",
        cause=f"Table {table.number} has {table.frame.width} columns, and `names` has "
        f"{len(set(names))} different names. It keeps its printed ones.",
        fix="Give each column one name, or select the table by `caption` or `header`.",
    )
