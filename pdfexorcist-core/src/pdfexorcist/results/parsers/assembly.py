"""Assembly of a `Result` from parser records, which are voted on like grid cells."""

import re
from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter
from typing import Any

import polars as pl

from pdfexorcist.analysis.structure.text_lines import PositionedText
from pdfexorcist.consensus.outcome import PageOutcome
from pdfexorcist.consensus.page_vote import apply_normalizer
from pdfexorcist.consensus.rule import VotingRule
from pdfexorcist.consensus.voting import tally_votes
from pdfexorcist.model.decisions import DecisionSet
from pdfexorcist.model.errors import UsageError
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.options import Options
from pdfexorcist.model.report import Problem, Report
from pdfexorcist.model.spelling import suggest_name
from pdfexorcist.model.table_content import ContentCell, TableContent
from pdfexorcist.numbers.decimal_marks import DocumentEvidence
from pdfexorcist.numbers.table import parse_table_numbers, report_ambiguities
from pdfexorcist.results.parsers.engine_lines import (
    EngineLines,
    group_lines_by_engine_set,
    run_parser,
)
from pdfexorcist.results.result import CELL_SCHEMA, READING_SCHEMA, Result, Table
from pdfexorcist.results.review.application import apply_decisions

_VALUE_COLUMNS = CELL_SCHEMA.names()[CELL_SCHEMA.names().index("value") :]
_RESERVED = {*_VALUE_COLUMNS, "engine", "replaced", "row_span", "decision", "id"} - {"value"}
_NOTHING_PARSED = Problem(
    level="error",
    kind="nothing-parsed",
    cause="The parser found no value.",
    fix="Check the pages chosen and what the parser expects of a line, such as `min_values`.",
)


def assemble_parser_result(
    outcomes: Sequence[PageOutcome],
    report: Report,
    options: Options,
    language: str | None,
    decisions: DecisionSet,
) -> Result:
    engine_sets = group_lines_by_engine_set(outcomes)
    records = [
        record | {"_engine_set": set_index}
        for set_index, (_, lines) in enumerate(engine_sets)
        for record in _collect_records(lines, options)
    ]
    if not records:
        report = replace(report, problems=(*report.problems, _NOTHING_PARSED))
        return Result(
            cells=CELL_SCHEMA.to_frame(),
            readings=READING_SCHEMA.to_frame(),
            tables=(),
            report=report,
        )
    readings = pl.from_dicts(records, infer_schema_length=None, strict=False)
    if options.normalize:
        values = apply_normalizer(readings["value"].to_list(), options.normalize)
        readings = readings.with_columns(value=pl.Series(values, dtype=pl.String))
    key = _resolve_key(readings, options.key)
    cells = _vote_on_records(readings, key, [engine_set.rule for engine_set, _ in engine_sets])
    readings = readings.select(*key, "engine", "value", replaced=False)
    result = Result(cells=cells, readings=readings, tables=(), report=report)
    result = apply_decisions(result, decisions)
    cells, problems = _add_numbers(result.cells, key, options.decimal, language)
    report = replace(result.report, problems=(*result.report.problems, *problems))
    return replace(result, cells=cells, tables=(_build_table(cells, key),), report=report)


def _collect_records(lines: EngineLines, options: Options) -> list[dict[str, Any]]:
    assert options.parse
    rejections = _index_rejections(lines)
    records = []
    for engine, pages in lines.items():
        for record in run_parser(options.parse, engine, pages):
            if reserved := _RESERVED & record.keys():
                raise UsageError(f"The parser yields {min(reserved)!r}.", "Rename that column.")
            if (value := record["value"]) is None:
                continue
            position = (
                {"page": value.page, **value.box._asdict()}
                if isinstance(value, PositionedText)
                else {}
            )
            rejection = (
                value.rejection
                if isinstance(value, PositionedText)
                else rejections.get(_to_lookup_key(value))
            )
            reading = {"engine": engine, "value": str(value), "_rejection": rejection}
            records.append({**record, **reading, **{f"_{k}": v for k, v in position.items()}})
    return records


def _index_rejections(lines: EngineLines) -> dict[str, str]:
    """Index rejections by text, for values that the parser rebuilt and so have no position."""
    texts = (t for pages in lines.values() for _, page in pages for line in page for _, t in line)
    return {
        _to_lookup_key(piece): text.rejection
        for text in texts
        if isinstance(text, PositionedText) and text.rejection
        for piece in (text, *text.split(), *re.findall(r"[0-9.,]+", text))
    }


def _to_lookup_key(value: object) -> str:
    """Return `value` without case, signs, separators and outer zeros, which a parser may change."""
    return re.sub(r"\W|_", "", str(value).casefold()).strip("0")


def _get_parser_columns(readings: pl.DataFrame) -> list[str]:
    return [c for c in readings.columns if c not in ("engine", "value") and not c.startswith("_")]


def _resolve_key(readings: pl.DataFrame, requested: Sequence[str] | None) -> list[str]:
    columns = _get_parser_columns(readings)
    key = [requested] if isinstance(requested, str) else list(requested or columns)
    if not key:
        raise UsageError("The parser yields only `value`.", "Add the columns that name a value.")
    for name in key:
        if name not in columns:
            raise UsageError(
                f"The parser yields no {name!r} for `key`.", suggest_name(name, columns)
            )
    return key


def _vote_on_records(
    readings: pl.DataFrame, key: list[str], rules: Sequence[VotingRule]
) -> pl.DataFrame:
    """Return one cell for each `key` in document order, with the parser's other columns last."""
    readings = readings.with_columns(
        _rejection=pl.when(pl.col("_engine_set").n_unique().over(key) > 1)
        .then(pl.lit("two kinds of page give this key"))
        .otherwise(pl.col("_rejection").cast(pl.String))
    )
    votes = pl.concat(
        tally_votes(group, key, rules[set_index], rejection="_rejection")
        for (set_index,), group in readings.group_by("_engine_set")
    )
    others = [name for name in _get_parser_columns(readings) if name not in key]
    positions = {
        name: pl.col(f"_{name}").drop_nulls().first()
        if f"_{name}" in readings.columns
        else pl.lit(None, CELL_SCHEMA[name])
        for name in (*Box._fields, "page")
        if name not in readings.columns
    }
    # The engine with the most records determines the order.
    attributes = (
        readings.sort(pl.len().over("_engine_set", "engine"), descending=True, maintain_order=True)
        .group_by(key, maintain_order=True)
        .agg(
            *(pl.when(pl.col(c).n_unique() == 1).then(pl.col(c).first()) for c in others),
            **positions,
        )
    )
    cells = attributes.join(votes, key, nulls_equal=True, maintain_order="left").with_columns(
        number=pl.lit(None, pl.Float64),
        failed=pl.lit(None, pl.String),
    )
    columns = dict.fromkeys([*key, *_VALUE_COLUMNS, "page", *others])
    return cells.unique(key, keep="first", maintain_order=True).select(*columns)


def _add_numbers(
    cells: pl.DataFrame, key: list[str], decimal: str | None, language: str | None
) -> tuple[pl.DataFrame, list[Problem]]:
    """Parse `number`, with the last key as the column and the other keys as the row."""
    rows: dict[tuple[object, ...], int] = {}
    columns: dict[object, int] = {}
    content = [
        ContentCell(
            rows.setdefault(tuple(row_key), len(rows)) + 1,
            columns.setdefault(column_key, len(columns)) + 1,
            value,
            page=page if isinstance(page, int) else 1,
        )
        for (*row_key, column_key), value, page in zip(
            cells.select(key).iter_rows(), cells["value"], cells["page"], strict=True
        )
    ]
    headers = [ContentCell(0, col + 1, str(name), is_header=True) for name, col in columns.items()]
    labels = [ContentCell(row + 1, 0, " ".join(map(str, name))) for name, row in rows.items()]
    table = TableContent(sorted(headers + labels + content, key=attrgetter("row", "col")))
    numbers = parse_table_numbers(table, DocumentEvidence(lambda: [table], language), decimal)
    values = pl.Series([numbers.values.get(cell) for cell in content], dtype=pl.Float64)
    return cells.with_columns(number=values), report_ambiguities(numbers)


def _build_table(cells: pl.DataFrame, key: list[str]) -> Table:
    """Pivot `cells` to one column for each value of the last key."""
    frame = cells.select(*key, "value")
    *index, last = key
    names = cells[last].unique(maintain_order=True)
    names = (names.sort() if names.dtype.is_numeric() else names).cast(pl.String)
    if index and not names.has_nulls() and not set(names) & set(index):
        frame = frame.cast({last: pl.String}).pivot(last, names, index=index, values="value")
    return Table(number=1, boxes={}, caption="", footnotes=(), frame=frame.cast(pl.String), rows=())
