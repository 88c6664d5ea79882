"""The JSON that the front end reads. `assets/page_data.js` decodes it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import polars as pl

from pdfexorcist.model.decisions import DecisionSet, format_id_prefix
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.report import PageReport, Problem, summarise_problems
from pdfexorcist.output.viewer.evidence import find_page_turns
from pdfexorcist.results.checks.totals import find_totals
from pdfexorcist.results.result import Result, Table
from pdfexorcist.results.review.application import UNCONFIRMED_KIND
from pdfexorcist.results.review.file_format import encode_table_edit
from pdfexorcist.results.review.identity import is_grid

type Json = dict[str, Any]

CONTEXT_COLUMNS = ("page", "table", "row", "col", "label", "header", "votes")
"""The columns of a decisions file that describe a decision's cell."""

_DEFAULTS: Mapping[str, object] = {
    "status": "verified",
    "role": "body",
    "row_span": 1,
    "col_span": 1,
    "reason": None,
    "failed": None,
    "correction": None,
    "readings": None,
    "replaced": None,
    "decision_id": None,
}
"""A cell omits each field that has this value, which keeps a dense page small."""


def build_document_payload(result: Result) -> Json:
    """Return what concerns the whole document: its tables, and problems without a page."""
    return {
        "is_parsed": not is_grid(result.cells),
        "notes": summarise_problems(p for p in result.report.problems if p.page is None),
        "tables": [
            {
                "number": table.number,
                "pages": table.pages,
                "caption": table.caption,
                "shape": table.frame.shape,
            }
            for table in result.tables
        ],
    }


def build_page_payloads(result: Result, cells: pl.DataFrame) -> Iterator[Json]:
    """Yield each page of the report, with its part of `cells` from `build_viewer_cells`."""
    decision_ids = {cell: decision for decision, cell in result.decisions.applied.items()}
    cells = cells.with_columns(
        decision_id=pl.col("id").replace_strict(decision_ids, default=None, return_dtype=pl.String),
        target=pl.col("id").str.strip_prefix(format_id_prefix(result.report.digest)),
    )
    turns, by_page = find_page_turns(cells), cells.partition_by("page", as_dict=True)
    tables = {table.number: table for table in result.tables}
    problems: dict[int | None, list[Problem]] = {}
    for problem in result.report.problems:
        problems.setdefault(problem.page, []).append(problem)
    for page in result.report.pages:
        fragments = by_page.get((page.number,), cells.clear()).partition_by("table", as_dict=True)
        yield build_empty_page_payload(page, problems.get(page.number, ())) | {
            "turn": turns.get(page.number, 0),
            "tables": [
                _build_fragment(tables[number], fragment, page.number, is_grid(result.cells))
                for (number,), fragment in fragments.items()
            ],
            "unconfirmed": {
                decision.id: result.decisions.unconfirmed[decision.id]
                for decision in result.decisions.cell_decisions
                if decision.id in result.decisions.unconfirmed
                and decision.page in (page.number, None)
            },
        }


def build_empty_page_payload(page: PageReport, problems: Sequence[Problem]) -> Json:
    """Return the payload of `page` without tables."""
    return {
        "number": page.number,
        "width": page.width or 612,
        "height": page.height or 792,
        "turn": 0,
        "engines": page.engines,
        "left_out": [_round_box(box) for box in page.left_out],
        "problems": [
            {
                "level": problem.level,
                "kind": problem.kind,
                "cause": problem.cause,
                "fix": problem.fix,
                "box": problem.box and _round_box(problem.box),
            }
            for problem in problems
            if problem.kind != UNCONFIRMED_KIND
        ],
        "tables": [],
        "unconfirmed": {},
    }


def build_records(decisions: DecisionSet) -> dict[str, Json]:
    """Return the front end's record of each decision and table edit, by id."""
    records: dict[str, Json] = {
        decision.id: {
            "value": decision.value,
            "context": {n: text for n in CONTEXT_COLUMNS if (text := decision.fields.get(n))},
        }
        for decision in decisions.cell_decisions
    }
    return records | {
        id_: {"edit": encode_table_edit(e)} for id_, e in decisions.edits_by_id.items()
    }


def build_totals_payload(result: Result) -> Json:
    """Return the sums that the offline viewer checks again after a decision."""
    has_fraction = pl.col("number") % 1 != 0
    has_decimal_comma = has_fraction & pl.col("value").str.contains(r",\d+\D*$")
    is_parsed = not is_grid(result.cells)
    return {
        "comma_tables": []
        if is_parsed
        else result.cells.filter(has_decimal_comma)["table"].unique().to_list(),
        "sums": [
            {
                "table": total.table,
                "axis": total.axis,
                "index": total.index,
                "parts": total.parts,
                "signs": total.signs,
                "holds": total.holds,
                "breaks": list(total.breaks),
            }
            for total in (() if is_parsed else find_totals(result.cells))
        ],
    }


def _round_box(box: Box) -> list[float]:
    return [round(edge, 1) for edge in box]


def _build_fragment(table: Table, cells: pl.DataFrame, page: int, has_grid: bool) -> Json:
    """Return a table's part of one page. A cell is [row, col, id suffix, value, fields]."""
    rows = [list(row) for row in cells.select("row", "col", "target", "value").iter_rows()]
    defaults = dict(_DEFAULTS)
    if not has_grid:  # a parser's ids contain no box, and its keys are not cells
        defaults |= dict.fromkeys(("label", "header", *Box._fields))
    differs = pl.any_horizontal(
        pl.col(name).is_not_null() if default is None else pl.col(name) != default
        for name, default in defaults.items()
    )
    for index, *values in (
        cells.with_row_index().filter(differs).select("index", *defaults).iter_rows()
    ):
        fields = zip(defaults.items(), values, strict=True)
        rows[index].append({name: value for (name, default), value in fields if value != default})
    return {
        "number": table.number,
        "is_continued": min(table.pages, default=page) < page,
        "box": _round_box(table.boxes[page]) if page in table.boxes else None,
        "caption": table.caption,
        "footnotes": table.footnotes,
        "column_names": table.frame.columns if has_grid else [],
        "cells": rows,
    }
