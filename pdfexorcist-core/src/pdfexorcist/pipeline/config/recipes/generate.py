"""Generation of a commented recipe from the tables of one or more documents of a series."""

import json
import re
import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import polars as pl

from pdfexorcist.model.errors import InputError, UsageError
from pdfexorcist.model.options import HeaderMatcher, Options
from pdfexorcist.model.table_content import PATH_SEPARATOR
from pdfexorcist.pipeline.config.recipes.schema import VERSION
from pdfexorcist.pipeline.config.recipes.shared_header import (
    build_shared_header,
    contains_period,
    generalize_text,
    get_header_signature,
    measure_similarity,
)
from pdfexorcist.pipeline.config.recipes.total_rules import infer_total_rules
from pdfexorcist.results.checks.total_check import total_check
from pdfexorcist.results.header_matching import find_missing_headers
from pdfexorcist.results.result import Result, Table
from pdfexorcist.results.selection import select_tables

_LINE_LENGTH = 100
_MAX_CAPTION_LENGTH = 60
_MIN_SIMILARITY = 0.5
"""Tables that share more than this fraction of their headers are of one kind."""


def generate_recipe(
    results: Sequence[Result], options: Options, table_number: int | None = None
) -> tuple[str, list[Result]]:
    """Return a recipe's text, and `results` reduced to the tables that it keeps.

    Args:
        results: The documents of the series, read with `options`, which the recipe records.
        table_number: A table of the first document. Default: the kind with the most cells.

    Raises:
        InputError: A document has no table of that kind.
        UsageError: There is no table `table_number`.
    """
    table = _choose_table(results[0], table_number)
    similar = [table]
    for result in results[1 if table_number else 0 :]:
        similar += _find_similar_tables(table, result, best_only=table_number is not None)
    header = build_shared_header(table, similar)
    kept = [select_tables(result, Options(header=header)) for result in results]
    file_names = ", ".join(_format_value(result.report.path.name) for result in results[:3])
    lines = [
        *_format_comment(
            f"A recipe for tables like table {table.number} of {file_names}"
            f"{' and others' * (len(results) > 3)}. Every key is optional, and command-line "
            "options override it."
        ),
        f"version = {VERSION}",
        *_format_pages(options),
        *_format_engines(options),
        *_format_tables(table, header, [t for result in kept for t in result.tables], options),
        *_format_fields(options),
        "\n[normalize]",
        *_format_key("remove_footnote_marks", None, True, "24.91² becomes 24.91."),
        *_format_key("remove_commas", None, True, "1,204 becomes 1204."),
        *_format_checks(kept, table),
        "\n[output]",
        *_format_key("layout", None, "long", '"table", "long", "stacked" or "cells".'),
        *_format_key("format", None, "xlsx", '"csv", "xlsx", "parquet", "json", "md" or "html".'),
    ]
    return "\n".join(lines) + "\n", kept


def _choose_table(result: Result, number: int | None) -> Table:
    tables = {table.number: table for table in result.tables}
    if not tables:
        raise InputError(
            f"No table was found in {result.report.path}.", "Give its box with --area."
        )
    if number is None:
        cell_counts: Counter[tuple[str, ...]] = Counter()
        for table in result.tables:
            cell_counts[get_header_signature(table)] += table.frame.height * table.frame.width
        return max(result.tables, key=lambda table: cell_counts[get_header_signature(table)])
    if number not in tables:
        raise UsageError(f"There is no table {number}.", f"Choose from {list(tables)}.")
    return tables[number]


def _find_similar_tables(reference: Table, result: Result, *, best_only: bool) -> list[Table]:
    scored = [(measure_similarity(reference, table), table) for table in result.tables]
    similar = [(score, table) for score, table in scored if score > _MIN_SIMILARITY]
    if not similar:
        raise InputError(
            f"{result.report.path} has no table with most of the headers of table "
            f"{reference.number} of the first file.",
            "Leave that file out, or choose another table with -t.",
        )
    if best_only:
        similar = [max(similar, key=lambda pair: pair[0])]
    return [table for _, table in similar]


def _format_pages(options: Options) -> Iterator[str]:
    yield "\n[pages]"
    yield from _format_key("select", options.pages, "1,3-5")
    comment = "Read only the pages that match this pattern. See also start and stop."
    yield from _format_key("match", options.match, "Table 1", comment)


def _format_engines(options: Options) -> Iterator[str]:
    yield "\n[engines]"
    yield from _format_key("ocr", options.ocr, True)
    yield from _format_key("min_agree", options.min_agree, 4)
    yield from _format_set_keys(
        use=options.engines,
        lang=options.lang,
        min_unopposed=options.min_unopposed,
        families=options.families,
    )


def _format_tables(
    table: Table, header: list[HeaderMatcher], kept: Sequence[Table], options: Options
) -> Iterator[str]:
    yield "\n[tables]"
    comment = "Keep only the tables with these headers, in this order. If none has them, fail."
    yield from _format_key("header", header, ["Name", "Total"], comment)
    caption = generalize_text(table.caption[:_MAX_CAPTION_LENGTH]).replace(" ?", " ") or "Table 1"
    yield from _format_key("caption", options.caption, caption, "A pattern for the caption.")
    names = table.frame.columns
    # Fixed names would label another period's columns with the period of this document.
    is_fixed = all(isinstance(matcher, str) for matcher in header) and all(
        other.frame.width == len(names)
        and not find_missing_headers(other.frame.columns, names)
        and all(name in header or not contains_period(name) for name in names)
        for other in kept
    )
    comment = "Column names for the output and the rules. If the column count changes, fail."
    yield from _format_key("names", names if is_fixed else None, names, comment)
    comment = "The table's box: x0, top, x1, bottom, in points from the top left."
    box = [round(x) for x in table.boxes[table.pages[0]]]
    yield from _format_key("area", options.area, box, comment)
    yield from _format_set_keys(
        columns=options.columns,
        page_areas=options.page_areas,
        page_columns=options.page_columns,
        settings=options.table_settings,
        decimal=options.decimal,
    )


def _format_fields(options: Options) -> Iterator[str]:
    yield "\n[fields]"
    yield from _format_set_keys(**options.fields)
    if not options.fields:
        comment = "A column whose value is the pattern's first group in the page text."
        yield from _format_key("month", None, r"Report for (\w+ \d{4})", comment)
    if options.date_formats:
        yield "\n[date_formats]"
        yield from _format_set_keys(**options.date_formats)


def _format_checks(results: Sequence[Result], table: Table) -> Iterator[str]:
    cells = _concatenate_cells(results)
    rules = [
        (check, holds)
        for check, holds in infer_total_rules(cells, table.number)
        if all(_can_run_check(check, result) for result in results)
    ]
    for check, holds in rules:
        yield ""
        if check["column"] == "row" or check.get("where", "").startswith("row "):
            yield "# This sum uses row numbers, which may differ in another document."
            yield from (f"# {line}" for line in ("[[checks]]", *_format_set_keys(**check)))
            continue
        if holds:
            yield "# This sum holds here. Where it does not, the run fails and lists the cells."
        else:
            yield "# This sum holds for most cells here. The run fails and lists the others."
        yield "[[checks]]"
        yield from _format_set_keys(**check)
    if not rules:
        yield "\n# No totals were found. A check looks like this:"
        yield '# [[checks]]\n# rule = "Total = A + B"'


def _concatenate_cells(results: Sequence[Result]) -> pl.DataFrame:
    """Return all cells under distinct table numbers, without names that contain a period."""
    frames, offset = [], 0
    for result in results:
        frames.append(result.cells.with_columns(pl.col("table") + offset))
        offset += max((table.number for table in result.tables), default=0)
    cells = pl.concat(frames, how="diagonal_relaxed")
    for name in ("header", "label"):
        texts = cells[name].drop_nulls().unique()
        dated = [text for text in texts if contains_period(text) and not text.isdigit()]
        if name == "header" and dated:
            dated += [text for text in texts if PATH_SEPARATOR in text or text.isdigit()]
        cells = cells.with_columns(pl.when(~pl.col(name).is_in(dated)).then(name).alias(name))
    return cells


def _can_run_check(check: Mapping[str, Any], result: Result) -> bool:
    try:
        total_check(**check)(result.cells)
    except UsageError:
        return False
    return True


def _format_key(name: str, value: Any, example: Any, comment: str = "") -> Iterator[str]:
    """Yield the key with `value`, or commented out with `example` if `value` is not set."""
    yield from _format_comment(comment)
    if value or value is False:
        yield _format_assignment(name, value)
    else:
        yield textwrap.indent(_format_assignment(name, example), "# ")


def _format_set_keys(**values: Any) -> Iterator[str]:
    return (_format_assignment(name, value) for name, value in values.items() if value)


def _format_assignment(name: str, value: Any) -> str:
    key = name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _format_value(name)
    line = f"{key} = {_format_value(value)}"
    if len(line) <= _LINE_LENGTH or not isinstance(value, list):
        return line
    return "\n".join([f"{key} = [", *(f"    {_format_value(item)}," for item in value), "]"])


def _format_comment(text: str) -> list[str]:
    return textwrap.wrap(text, _LINE_LENGTH, initial_indent="# ", subsequent_indent="# ")


def _format_value(value: Any) -> str:
    """Return `value` as TOML, of which JSON's strings and numbers are a subset."""
    match value:
        case re.Pattern():
            return f"{{ pattern = {_format_value(value.pattern)} }}"
        case dict():
            pairs = (f"{_format_value(k)} = {_format_value(v)}" for k, v in value.items())
            return f"{{ {', '.join(pairs)} }}"
        case list() | tuple():
            return f"[{', '.join(map(_format_value, value))}]"
        case str() if "\\" in value and "'" not in value and value.isprintable():
            return f"'{value}'"
    text = json.dumps(value, ensure_ascii=False)
    return "".join(char if char.isprintable() else f"\\U{ord(char):08x}" for char in text)
