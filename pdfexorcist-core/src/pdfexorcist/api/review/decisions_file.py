"""One document's decisions file, rewritten atomically on every change."""

from collections.abc import Mapping
from pathlib import Path

import msgspec
import polars as pl

from pdfexorcist.model.decisions import DecisionSet
from pdfexorcist.output.viewer.payload import CONTEXT_COLUMNS
from pdfexorcist.output.writers.formats import render_review
from pdfexorcist.results.review.csv_reader import CsvRow, read_rows
from pdfexorcist.results.review.file_format import encode_decision, parse_decisions
from pdfexorcist.runtime.atomic_write import write_files


class Record(msgspec.Struct, forbid_unknown_fields=True):
    """A decision or a table edit, as the front end sends it."""

    value: str | None = None
    context: dict[str, str] = {}
    edit: str | None = None
    """A `TableEdit` as JSON."""


def read_decisions_file(path: Path, digest: str) -> DecisionSet:
    """Return the decisions at `path`, which need not exist. Raises `UsageError` if invalid."""
    return parse_decisions(_read_existing_rows(path), path, digest)


def update_decisions_file(
    path: Path, digest: str, changes: Mapping[str, Record | None]
) -> DecisionSet:
    """Store each record of `changes` under its id, or remove the id for None; return the result.

    The file is read again first, so that other rows and columns, such as another program's, are
    kept. Raises `UsageError`, and writes nothing, if the file or a change is invalid.
    """
    rows, replaced = [], {}
    for row in _read_existing_rows(path):
        if (row_id := row.fields.get("id", "").lower()) in changes:
            replaced[row_id] = row.fields
        else:
            rows.append(row)
    for record_id, record in changes.items():
        fields = replaced.get(record_id, {})
        if record:
            context = {
                name: text for name, text in record.context.items() if name in CONTEXT_COLUMNS
            }
            decision = record.edit or encode_decision(record.value)
            rows.append(
                CsvRow(len(rows) + 2, fields | context | {"decision": decision, "id": record_id})
            )
        elif any(
            text
            for name, text in fields.items()
            if name not in (*CONTEXT_COLUMNS, "decision", "id")
        ):
            rows.append(CsvRow(len(rows) + 2, fields | {"decision": ""}))
    decisions = parse_decisions(rows, path, digest)
    names = [name for row in rows for name in row.fields if name not in ("decision", "id")]
    columns = dict.fromkeys((*CONTEXT_COLUMNS, *names, "decision", "id"))
    frame = pl.DataFrame(
        pl.Series(name, [row.fields.get(name) or None for row in rows], pl.String)
        for name in columns
    )
    write_files({path: render_review(frame)})
    return decisions


def _read_existing_rows(path: Path) -> list[CsvRow]:
    return read_rows(path) if path.exists() and path.stat().st_size else []
