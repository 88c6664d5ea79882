"""The JSON answers of the review server."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import partial
from statistics import median
from typing import Any
from weakref import WeakKeyDictionary

import polars as pl

from pdfexorcist.analysis.structure.edits.description import describe_grid
from pdfexorcist.api.review.document import ReviewDocument, Snapshot
from pdfexorcist.api.review.workspace import Entry, Workspace
from pdfexorcist.model.decisions import format_id_prefix
from pdfexorcist.model.grid import Grid
from pdfexorcist.output.review_file import NEEDS_REVIEW
from pdfexorcist.output.viewer.evidence import build_viewer_cells
from pdfexorcist.output.viewer.payload import (
    Json,
    build_document_payload,
    build_page_payloads,
    build_records,
)
from pdfexorcist.results.result import Result
from pdfexorcist.results.review.identity import compute_cell_ids, is_grid, split_votes

MAX_SEARCH_HITS = 200

_open_items: WeakKeyDictionary[Snapshot, list[Json]] = WeakKeyDictionary()


def describe_workspace(workspace: Workspace) -> Json:
    version = workspace.version
    return {"version": version, "documents": list(map(_describe_entry, workspace.entries))}


def describe_document(document: ReviewDocument) -> Json:
    snapshot = document.snapshot
    return (
        build_document_payload(snapshot.result) if snapshot else {"notes": [], "tables": []}
    ) | {
        "name": document.job.path.name,
        "decisions_name": str(document.decisions_path),
        "id_prefix": format_id_prefix(document.job.digest),
        "is_parsed": document.job.uses_parser,
        "page_numbers": document.job.pages,
        "records": build_records(document.decisions),
        "version": _get_snapshot_version(snapshot),
    }


def describe_page(document: ReviewDocument, number: int) -> Json:
    """Return page `number` as the viewer shows it, with its grids as edits."""
    snapshot = document.get_page_snapshot(number)
    result = _select_page(snapshot.result, number)
    (payload,) = build_page_payloads(result, _build_page_cells(result, number))
    grids = () if document.job.uses_parser else document.get_grids(snapshot, number)
    is_continued = any(
        min(t.pages, default=number) < number for t in result.tables if number in t.pages
    )
    return payload | {
        "id_prefix": format_id_prefix(document.job.digest),
        "is_provisional": not snapshot.is_complete,
        "grids": [
            _describe_grid(grid, number, is_continued and not i) for i, grid in enumerate(grids)
        ],
    }


def search_cells(workspace: Workspace, query: str) -> list[Json]:
    """Return the first cells whose value or readings contain `query`, ignoring case."""
    hits: list[Json] = []
    needle = query.lower()
    # The vote counts are not text of the document.
    readings = pl.col("votes").str.replace_all(r" ×\d+( \| |$)", "\n")
    texts = pl.concat_str("value", readings, separator="\n", ignore_nulls=True)
    for index, entry in enumerate(workspace.entries):
        if not (entry.document and (snapshot := entry.document.snapshot)):
            continue
        cells = snapshot.result.cells.filter(
            texts.str.to_lowercase().str.contains(needle, literal=True)
        )
        cells = cells.head(MAX_SEARCH_HITS - len(hits))
        ids = compute_cell_ids(cells, entry.document.job.digest)
        for cell_id, page, value, votes in cells.select(ids, "page", "value", "votes").iter_rows():
            text = next(
                (t for t in (value or "", *split_votes(votes)) if needle in t.lower()), value
            )
            hits.append({"document": index, "page": page, "id": cell_id, "text": text})
    return hits


def _get_snapshot_version(snapshot: Snapshot | None) -> str:
    return f"{snapshot.revision}:{len(snapshot.result.report.pages)}" if snapshot else ""


def _describe_entry(entry: Entry) -> Json:
    document = entry.document
    snapshot = document.snapshot if document else None
    if snapshot and snapshot not in _open_items:
        _open_items[snapshot] = list(_count_open_items(snapshot.result))
    page_count = len(document.job.pages) if document else 0
    is_complete = bool(document and document.is_up_to_date)
    return {
        "name": entry.path.name,
        "error": entry.error and f"{entry.error.cause} {entry.error.fix}",
        "is_complete": is_complete or bool(entry.error),
        "read_count": page_count if is_complete else entry.read_count,
        "page_count": page_count,
        "open": _open_items[snapshot] if snapshot else [],
        "version": _get_snapshot_version(snapshot),
    }


def _count_open_items(result: Result) -> Iterator[Json]:
    """Yield what `countOpenItems` in the front end returns, for each page that has any."""
    cells, first_page = result.cells, result.report.pages[0].number
    is_failing = (pl.col("status") == "reviewed") & (pl.col("failed").fill_null("") != "")

    def count_by_page(condition: pl.Expr) -> Counter[int]:
        return Counter(
            cells.filter(condition)["page"].cast(pl.Int32, strict=False).fill_null(first_page)
        )

    problems = Counter(
        problem.page or first_page
        for problem in result.report.problems
        if (problem.level == "error" and problem.page) or problem.kind == "possible-table"
    )
    decisions = result.decisions
    problems.update(
        d.page or first_page for d in decisions.cell_decisions if d.id in decisions.unconfirmed
    )
    counts = {
        "cells": count_by_page(NEEDS_REVIEW),
        "problems": problems,
        "failing": count_by_page(is_failing),
    }
    for page in sorted(set().union(*counts.values())):
        yield {"page": page} | {name: counter[page] for name, counter in counts.items()}


def _select_page(result: Result, number: int) -> Result:
    pages = tuple(page for page in result.report.pages if page.number == number)
    result = replace(result, report=replace(result.report, pages=pages))
    if not is_grid(result.cells):
        return result
    return replace(
        result, cells=result.cells.filter(page=number), readings=result.readings.filter(page=number)
    )


def _build_page_cells(result: Result, number: int) -> pl.DataFrame:
    if is_grid(result.cells):
        return build_viewer_cells(result)
    page = pl.col("page").cast(pl.Int32, strict=False)
    return build_viewer_cells(
        replace(result, cells=result.cells.filter(page.fill_null(number) == number))
    )


def _describe_grid(grid: Grid, page: int, is_continued: bool) -> Json:
    def describe(each: Grid) -> dict[str, Any]:
        return asdict(describe_grid(each, page))

    return {
        "edit": describe(grid),
        "alternatives": list(map(describe, grid.alternatives)),
        "confidence": grid.confidence,
        "skew": list(map(partial(_measure_skew, grid), (0, 1))),
        "is_continued": is_continued,
        "is_ambiguous": any(cell.ambiguity for cell in grid.cells),
    }


def _measure_skew(grid: Grid, axis: int) -> float:
    """Return dx/dy along the grid's columns (`axis` 0), or dy/dx along its rows (`axis` 1)."""
    lines: dict[int, list[tuple[float, float]]] = {}
    for cell in grid.cells:
        if cell.row_span == cell.col_span == 1:
            lines.setdefault((cell.col, cell.row)[axis], []).append(
                cell.box.rotate(-grid.turn).centre
            )
    ends = ((line[0], line[-1]) for line in lines.values())
    slopes = [
        (b[axis] - a[axis]) / length for a, b in ends if (length := b[1 - axis] - a[1 - axis])
    ]
    return round(median(slopes), 5) if slopes else 0.0
