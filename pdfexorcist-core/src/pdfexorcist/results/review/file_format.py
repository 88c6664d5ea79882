"""The rows of a decisions file: parsing, validation and encoding."""

import json
import re
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

import msgspec

from pdfexorcist.model.decisions import (
    FORMAT_VERSION,
    ID_PATTERN,
    Decision,
    DecisionSet,
    is_key_hash,
    is_table_edit_target,
    parse_anchor,
)
from pdfexorcist.model.errors import UsageError
from pdfexorcist.model.table_edit import TableEdit
from pdfexorcist.results.review.csv_reader import CsvRow

BLANK_DECISION = "(blank)"

SPREADSHEET_ARTIFACT_PATTERN = (
    r"^(#[A-Z/0]+[!?]|#N/A|#{3,}|-?\d([.,]\d+)?E\+\d\d"
    r"|\d\d?-[A-Z][a-z][a-z]|[A-Z][a-z][a-z]-\d\d)$"
)
"""What a spreadsheet makes of a formula, a long number or a range."""

UNQUOTED_VALUE_PATTERN = r"^(-?[1-9][0-9]{0,9}|0|[A-Za-z]+( [A-Za-z]+)*)$"
"""Values that a spreadsheet saves unchanged. The pattern is also valid in JavaScript."""

_KEEP_ID_FIX = "Keep the `id` column as it was written: it ties each decision to its cell."


def parse_decisions(rows: Iterable[CsvRow], path: Path, digest: str) -> DecisionSet:
    """Return the decisions in `rows`, which were read from `path`.

    Raises `UsageError`, naming the line, for a row that is invalid or that belongs to a document
    other than the one with the SHA-256 `digest`.
    """
    decisions: dict[str, Decision] = {}
    edits: dict[str, TableEdit] = {}
    for row in rows:
        if not row.is_edited:
            continue
        location = f"{path}, line {row.line_number}:"
        decision_id, target = _validate_id(row, location, digest)
        text = row.fields["decision"]
        if is_table_edit_target(target):
            edit = _parse_table_edit(text, location)
            is_conflict = edits.setdefault(decision_id, edit) != edit
        else:
            decision = Decision(
                id=decision_id,
                value=_decode_value(text, location),
                anchor=parse_anchor(target),
                fields={k: v for k, v in row.fields.items() if k not in ("id", "decision")},
            )
            is_conflict = decisions.setdefault(decision_id, decision).value != decision.value
        if is_conflict:
            raise UsageError(
                f"{location} an earlier line decides the same `id` differently.",
                "Keep one of them.",
            )
    return DecisionSet(cell_decisions=tuple(decisions.values()), edits_by_id=edits)


def encode_decision(value: str | None) -> str:
    """Return the text that decodes to `value`, even after a spreadsheet has saved it again."""
    if value is None:
        return BLANK_DECISION
    return value if re.fullmatch(UNQUOTED_VALUE_PATTERN, value) else f"'{value}"


def encode_table_edit(edit: TableEdit) -> str:
    """Return `edit` as JSON, without the fields that have their default value."""
    fields = {name: value for name, value in asdict(edit).items() if value}
    return json.dumps(fields, ensure_ascii=False, separators=(",", ":"))


def _validate_id(row: CsvRow, location: str, digest: str) -> tuple[str, str]:
    """Return the row's id and the target part of it."""
    if row.has_extra_fields:
        raise UsageError(
            f"{location} the row has more fields than the header.",
            'Put a value with a comma in quotes, as in "1,204".',
        )
    if not row.fields.get("decision"):
        raise UsageError(
            f"{location} an unresolved cell has text under `value`.",
            "Move it to the `decision` column.",
        )
    if not (match := ID_PATTERN.fullmatch(row.fields.get("id", "").lower())):
        raise UsageError(f"{location} the decision has no `id` beside it.", _KEEP_ID_FIX)
    if int(match["version"]) > FORMAT_VERSION:
        raise UsageError(f"{location} a newer pdfexorcist wrote this file.", "Upgrade to read it.")
    if not digest.startswith(match["document"]):
        raise UsageError(
            f"{location} the decision was made for another document.",
            "Pass the review file of this document, or review it again.",
        )
    target = match["target"]
    if not (is_key_hash(target) or is_table_edit_target(target) or parse_anchor(target)):
        raise UsageError(f"{location} the `id` {match[0]!r} is damaged.", _KEEP_ID_FIX)
    return match[0], target


def _decode_value(text: str, location: str) -> str | None:
    if ID_PATTERN.search(text):
        raise UsageError(f"{location} the decision contains an `id`.", "Close its opening quote.")
    if re.match(SPREADSHEET_ARTIFACT_PATTERN, text):
        raise UsageError(
            f"{location} {text!r} looks like a spreadsheet's rewriting of what was typed.",
            "Format the column as text and type it again. "
            "If it is right, put an apostrophe before it (two, in a spreadsheet).",
        )
    return None if text.lower() == BLANK_DECISION else text.removeprefix("'") or None


def _parse_table_edit(text: str, location: str) -> TableEdit:
    fix = "Delete the row, and make the edit again in `pdfexorcist review`."
    try:
        edit = msgspec.json.decode(text, type=TableEdit)
    except (msgspec.DecodeError, RecursionError) as error:
        raise UsageError(f"{location} the table edit is invalid ({error}).", fix) from error
    if unknown := msgspec.json.decode(text).keys() - asdict(edit).keys():
        raise UsageError(f"{location} the table edit has the unknown field {min(unknown)!r}.", fix)
    return edit
