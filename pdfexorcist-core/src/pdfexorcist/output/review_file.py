"""The review file: its rows, and a path for it that overwrites no decision."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

import polars as pl

from pdfexorcist.model.decisions import DecisionSet
from pdfexorcist.model.errors import UsageError
from pdfexorcist.results.result import Result
from pdfexorcist.results.review.csv_reader import read_rows
from pdfexorcist.results.review.file_format import encode_decision, encode_table_edit
from pdfexorcist.results.review.identity import compute_cell_ids, get_key_columns, is_grid

_IS_REVIEWED = pl.col("status") == "reviewed"
NEEDS_REVIEW = (pl.col("status") == "unresolved") | (
    (pl.col("failed").fill_null("") != "") & ~_IS_REVIEWED
)
_EVIDENCE_COLUMNS = ["value", "status", "reason", "failed", "votes", "dissent"]
_UNCONFIRMED_REASON = "its cell has changed: move the decision to that cell's row, or delete it"


def build_review_frame(result: Result) -> pl.DataFrame:
    """Return the cells that need review, with every stored decision, so that one file has it all.

    The frame is empty if no cell needs review and no decision needs confirmation.
    """
    cells, decisions = result.cells, result.decisions
    if not (decisions.unconfirmed or cells.select(NEEDS_REVIEW.any()).item()):
        cells, decisions = cells.clear(), DecisionSet()
    is_listed = NEEDS_REVIEW | _IS_REVIEWED
    if candidate_ids := {id_ for ids in decisions.unconfirmed.values() for id_ in ids}:
        is_listed |= pl.lit(compute_cell_ids(cells, result.report.digest).is_in(candidate_ids))
    cells = cells.filter(is_listed)
    encoded = [
        encode_decision(value) if status == "reviewed" else None
        for value, status in cells.select("value", "status").iter_rows()
    ]
    frame = cells.select(
        *get_key_columns(cells),
        *(["label", "header"] if is_grid(cells) else []),
        *_EVIDENCE_COLUMNS,
        pl.Series("decision", encoded, pl.String),
        compute_cell_ids(cells, result.report.digest),
    )
    if not (carried := list(_list_carried_rows(decisions, set(frame["id"])))):
        return frame
    schema = dict.fromkeys(frame.columns, pl.String)
    return pl.concat([frame, pl.from_dicts(carried, schema).cast(frame.schema, strict=False)])


def _list_carried_rows(decisions: DecisionSet, listed_ids: set[str]) -> Iterator[dict[str, str]]:
    """Yield the decisions that no listed cell holds, unchanged, and the table edits."""
    for decision in decisions.cell_decisions:
        if decisions.applied.get(decision.id) not in listed_ids:
            row = {name: text for name, text in decision.fields.items() if text and name != "value"}
            row |= {"id": decision.id, "decision": encode_decision(decision.value)}
            if decision.id in decisions.unconfirmed:
                yield row | {"status": "unconfirmed", "reason": _UNCONFIRMED_REASON}
            else:
                yield row | {"status": "stored", "reason": "its cell is not part of this run"}
    for edit_id, edit in decisions.edits_by_id.items():
        row = {"status": "table edit", "id": edit_id, "decision": encode_table_edit(edit)}
        yield row | ({"page": str(edit.page)} if edit.page else {})


def contains_decisions(path: Path) -> bool:
    """Return whether `path` holds a decision, or has been edited so that it no longer parses."""
    if not path.is_file() or not path.stat().st_size:
        return False
    try:
        return any(row.is_edited for row in read_rows(path))
    except UsageError:
        return True


def choose_review_path(path: Path, frame: pl.DataFrame) -> Path | None:
    """Return `path`, or a numbered name beside it if `path` contains decisions.

    Return None if a file that contains decisions already lists every id of `frame`.
    """
    destination, numbers = path, count(2)
    while contains_decisions(destination):
        with suppress(UsageError):
            if {row.fields.get("id") for row in read_rows(destination)} >= set(frame["id"]):
                return None
        destination = path.with_suffix(f".{next(numbers)}{path.suffix}")
    return destination
