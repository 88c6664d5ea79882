"""Loading a decisions file for a document, and migrating its version 1 decisions."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path

from pdfexorcist.model.decisions import CellAnchor, DecisionSet, compute_v1_targets, hash_text
from pdfexorcist.model.errors import InputError, ReadError
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.table_edit import list_positions
from pdfexorcist.pipeline.job import Job
from pdfexorcist.runtime.pool import WorkerPool


def load_decisions(job: Job, workers: WorkerPool, path: str | PathLike[str] | None) -> DecisionSet:
    """Return the decisions in the file at `path`; an empty set if `path` is None.

    Raises `UsageError` if the file is invalid or belongs to another document.
    """
    if path is None:
        return DecisionSet()
    from pdfexorcist.results.review.csv_reader import read_rows
    from pdfexorcist.results.review.file_format import parse_decisions

    decisions = parse_decisions(read_rows(Path(path)), Path(path), job.digest)
    return anchor_v1_decisions(job, workers, decisions)


def anchor_v1_decisions(job: Job, workers: WorkerPool, decisions: DecisionSet) -> DecisionSet:
    """Give an anchor to each version 1 decision that was made on the rule-based finder's grid."""
    unanchored = [decision for decision in decisions.cell_decisions if not decision.anchor]
    if not unanchored or job.uses_parser or job.source.kind == "image":
        return decisions
    targets, pages = {d.target for d in unanchored}, {d.page for d in unanchored}
    page_job = replace(job, pages=())

    def find_anchors(page: int) -> dict[str, CellAnchor]:
        # The run itself reports a page that cannot be read.
        with suppress(InputError, ReadError):
            return workers.call(_find_v1_anchors, page_job, page, targets)
        return {}

    found = workers.map(find_anchors, [n for n in job.pages if n in pages or None in pages])
    anchors = {target: anchor for by_target in found for target, anchor in by_target.items()}
    anchored = (
        replace(d, anchor=d.anchor or anchors.get(d.target)) for d in decisions.cell_decisions
    )
    return replace(decisions, cell_decisions=tuple(anchored))


def _find_v1_anchors(job: Job, page: int, targets: Collection[str]) -> dict[str, CellAnchor]:
    """Rebuild the grids that version 1 ids hash. This runs in a worker process."""
    from pdfexorcist.analysis.structure.alignment.recognizer import find_rule_based_grids
    from pdfexorcist.analysis.structure.edits.description import describe_grid
    from pdfexorcist.analysis.text_layer.parser import parse_page

    layout = parse_page(job.source, page).layout
    anchors = {}
    for grid in find_rule_based_grids(layout, job.options.area, job.options.columns):
        if not (printed := {(cell.row, cell.col): cell for cell in grid.cells if cell.tokens}):
            continue
        edit = describe_grid(grid, page)
        xs, ys = edit.x_edges, edit.y_edges
        positions = list_positions((0, 0, grid.n_rows, grid.n_cols))
        found = compute_v1_targets(page, [(c.row, c.box) for c in printed.values()], positions)
        for target, (row, col) in zip(found, positions, strict=True):
            if target in targets:
                cell = printed.get((row, col))
                blank_box = Box(xs[col], ys[row], xs[col + 1], ys[row + 1]).rotate(grid.turn)
                box, text = (cell.box, cell.text) if cell else (blank_box, "")
                anchors[target] = CellAnchor(page, box, hash_text(text))
    return anchors
