"""Applying stored decisions to the cells of a result."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import polars as pl

from pdfexorcist.model.decisions import Decision, DecisionSet, format_id_prefix
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.report import Problem
from pdfexorcist.results.result import Result
from pdfexorcist.results.review.blank_cells import build_blank_cells, insert_filled_cells
from pdfexorcist.results.review.identity import (
    GRID_KEY_COLUMNS,
    compute_cell_ids,
    is_grid,
    split_votes,
)
from pdfexorcist.results.review.matching import CurrentCell, Match, match_anchor
from pdfexorcist.results.review.v1_matching import index_v1_targets, match_by_context

UNCONFIRMED_KIND = "unconfirmed-decisions"
UNCONFIRMED_REASON = "a stored decision may belong to this cell"


def apply_decisions(result: Result, decisions: DecisionSet) -> Result:
    """Return `result` with each decided value in place, as `reviewed`.

    Decisions on pages that were not read are skipped. A decision whose cell is not identified
    beyond doubt is not applied: its candidate cells become unresolved, and a warning is added.
    """
    page_numbers = {page.number for page in result.report.pages}
    in_range = [d for d in decisions.cell_decisions if d.page is None or d.page in page_numbers]
    if not in_range:
        return replace(result, decisions=decisions)
    cells, digest = result.cells, result.report.digest
    if is_grid(cells):
        pages = {decision.page for decision in in_range}
        is_affected = pl.lit(True) if None in pages else pl.col("page").is_in(list(pages))
        affected, unaffected = cells.filter(is_affected), cells.filter(~is_affected)
        affected = pl.concat([affected, build_blank_cells(affected)])
        ids = compute_cell_ids(affected, digest)
        matches = _match_grid_decisions(in_range, _list_current_cells(affected, ids))
    else:
        affected, ids = cells, compute_cell_ids(cells, digest)
        known, prefix = set(ids), format_id_prefix(digest)
        matches = {
            d.id: Match(id_ if (id_ := prefix + d.target) in known else None) for d in in_range
        }
    matches = _reject_conflicts(in_range, matches)
    updated = _set_values(affected, ids, in_range, matches)
    if is_grid(cells):
        is_blank = affected["status"] == "blank"
        printed = pl.concat([unaffected, updated.filter(~is_blank)]).sort(GRID_KEY_COLUMNS)
        updated = insert_filled_cells(printed, updated.filter(is_blank, status="reviewed"))
    decisions = replace(
        decisions,
        applied={id_: match.cell_id for id_, match in matches.items() if match.cell_id},
        unconfirmed={id_: m.candidate_ids for id_, m in matches.items() if not m.cell_id},
    )
    problems = (*result.report.problems, *_describe_unconfirmed(decisions))
    report = replace(result.report, problems=problems)
    return replace(result, cells=updated, report=report, decisions=decisions)


def _list_current_cells(cells: pl.DataFrame, ids: pl.Series) -> list[CurrentCell]:
    rows = cells.select(ids, *GRID_KEY_COLUMNS, "votes", "status", *Box._fields).iter_rows()
    return [
        CurrentCell(id_, page, table, row, col, Box(*edges), split_votes(votes), status == "blank")
        for id_, page, table, row, col, votes, status, *edges in rows
    ]


def _match_grid_decisions(
    decisions: Sequence[Decision], cells: Sequence[CurrentCell]
) -> dict[str, Match]:
    cells_by_page: dict[int | None, list[CurrentCell]] = defaultdict(list)
    for cell in cells:
        cells_by_page[cell.page].append(cell)
    known = {cell.id for cell in cells}
    has_v1_ids = any(decision.id.startswith("v1-") for decision in decisions)
    v1_ids = index_v1_targets(cells) if has_v1_ids else {}
    matches: dict[str, Match] = {}
    unanchored: dict[tuple[int | None, int | None], list[Decision]] = defaultdict(list)
    for decision in decisions:
        if decision.id in known or decision.target in v1_ids:
            matches[decision.id] = Match(v1_ids.get(decision.target, decision.id))
        elif decision.anchor:
            matches[decision.id] = match_anchor(decision.anchor, cells_by_page[decision.page])
        else:
            unanchored[decision.page, decision.get_integer("table")].append(decision)
    for (page, _), group in unanchored.items():
        matches |= match_by_context(group, cells_by_page[page])
    return matches


def _reject_conflicts(
    decisions: Sequence[Decision], matches: Mapping[str, Match]
) -> dict[str, Match]:
    """Where decisions give one cell different values, keep only the one that has the cell's id."""
    values: dict[str | None, set[str | None]] = defaultdict(set)
    for decision in decisions:
        values[matches[decision.id].cell_id].add(decision.value)
    return {
        decision_id: Match(None, (match.cell_id,))
        if match.cell_id not in (None, decision_id)
        and match.cell_id
        and len(values[match.cell_id]) > 1
        else match
        for decision_id, match in matches.items()
    }


def _set_values(
    cells: pl.DataFrame, ids: pl.Series, decisions: Sequence[Decision], matches: Mapping[str, Match]
) -> pl.DataFrame:
    values = {matches[decision.id].cell_id: decision.value for decision in decisions}
    current = dict(zip(ids, cells["value"], strict=True))
    contradicted = {
        cell_id
        for decision in decisions
        for cell_id in matches[decision.id].candidate_ids
        if current[cell_id] not in (None, decision.value)
    }
    is_decided = pl.lit(pl.Series([id_ in values for id_ in ids], dtype=pl.Boolean))
    is_withheld = pl.lit(pl.Series([id_ in contradicted for id_ in ids], dtype=pl.Boolean))
    decided_value = pl.lit(pl.Series([values.get(id_) for id_ in ids], dtype=pl.String))

    def choose(column: str, decided: pl.Expr, withheld: str | None) -> pl.Expr:
        chosen = pl.when(is_decided).then(decided).when(is_withheld).then(pl.lit(withheld))
        return chosen.otherwise(column).alias(column)

    return cells.with_columns(
        choose("value", decided_value, None),
        choose("status", pl.lit("reviewed"), "unresolved"),
        choose("reason", pl.lit(None), UNCONFIRMED_REASON),
    )


def _describe_unconfirmed(decisions: DecisionSet) -> list[Problem]:
    pages = [d.page for d in decisions.cell_decisions if d.id in decisions.unconfirmed]
    return [
        Problem(
            level="warning",
            kind=UNCONFIRMED_KIND,
            cause=f"Stored decisions not applied because their cells have changed: {len(pages)}.",
            fix="Confirm them in `pdfexorcist review`, or move each `unconfirmed` decision in the "
            "review file to the row of its cell.",
            page=page,
        )
        for page in dict.fromkeys(pages)
    ]
