"""The output of `pdfexorcist inspect --explain`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pdfexorcist.cli.terminal import format_count, print_columns, print_text
from pdfexorcist.model.geometry import Box

if TYPE_CHECKING:
    from pdfexorcist.api.explanation import Explanation, RegionExplanation
    from pdfexorcist.model.grid import Grid
    from pdfexorcist.model.hypothesis import ScoredHypothesis

_MAX_LISTED_CELLS = 8
_HYPOTHESIS_COLUMNS = ("#", "Verdict", "Sources", "Box", "Size", "Header", "Confidence", "Gain")


def name_images(explanation: Explanation, directory: Path, stem: str) -> dict[Path, bytes]:
    """Return each image by its path. A page's second region is NAME.explain.p3-2.png."""
    images, region_counts = {}, Counter[int]()
    for region in explanation.regions:
        page = region.input.page
        region_counts[page] += 1
        suffix = f"-{region_counts[page]}" if region_counts[page] > 1 else ""
        if region.image:
            images[directory / f"{stem}.explain.p{page}{suffix}.png"] = region.image
    return images


def build_region_json(region: RegionExplanation) -> dict[str, Any]:
    structure = region.structure
    return {
        "page": region.input.page,
        "tables": list(map(_build_grid_json, structure.grids)),
        "hypotheses": list(map(_build_hypothesis_json, structure.trace)),
        "possible_tables": structure.possible_tables,
        "silent_engines": region.silent_engines,
    }


def print_region(region: RegionExplanation) -> None:
    structure = region.structure
    tables = format_count(len(structure.grids), "table")
    print_text(f"Page {region.input.page}: {tables}; hypotheses: {len(structure.trace)}", "bold")
    if structure.trace:
        rows = (
            _format_hypothesis(n, hypothesis) for n, hypothesis in enumerate(structure.trace, 1)
        )
        print_columns(_HYPOTHESIS_COLUMNS, rows)
    for number, hypothesis in enumerate(structure.trace, 1):
        if hypothesis.is_chosen:
            _print_withheld_cells(number, hypothesis)
    for box in structure.possible_tables:
        print_text(f"Possible table: --area {_format_box(box)}", "yellow")
    for name, reason in region.silent_engines.items():
        print_text(f"{name} {reason}.", "dim")
    print_text()


def _format_box(box: Box) -> str:
    return ",".join(f"{edge:.0f}" for edge in box)


def _format_score(score: float | None) -> str:
    return "-" if score is None else f"{score:.2f}"


def _format_hypothesis(number: int, hypothesis: ScoredHypothesis) -> tuple[object, ...]:
    grid = hypothesis.grid
    header_score = dict(enumerate(hypothesis.header_scores)).get(grid.header_rows)
    return (
        number,
        "chosen" if hypothesis.is_chosen else "rejected",
        ", ".join(grid.sources),
        _format_box(grid.box),
        f"{grid.n_rows} × {grid.n_cols}",
        f"{grid.header_rows} ({_format_score(header_score)})",
        _format_score(grid.confidence),
        f"{hypothesis.gain:.1f}",
    )


def _print_withheld_cells(number: int, hypothesis: ScoredHypothesis) -> None:
    withheld = [cell for cell in hypothesis.grid.cells if cell.ambiguity]
    if withheld:
        print_text(f"Hypothesis {number} withholds {format_count(len(withheld), 'cell')}:")
    for cell in withheld[:_MAX_LISTED_CELLS]:
        score = _format_score(hypothesis.cell_scores.get((cell.row, cell.col)))
        print_text(
            f"  row {cell.row}, col {cell.col}, {cell.text[:30]!r} ({score}): {cell.ambiguity}"
        )
    if len(withheld) > _MAX_LISTED_CELLS:
        print_text(f"  and {len(withheld) - _MAX_LISTED_CELLS:,} more; --json lists all")


def _build_grid_json(grid: Grid) -> dict[str, Any]:
    return {
        "sources": grid.sources,
        "box": [round(edge, 1) for edge in grid.box],
        "rows": grid.n_rows,
        "columns": grid.n_cols,
        "header_rows": grid.header_rows,
        "confidence": grid.confidence,
    }


def _build_hypothesis_json(hypothesis: ScoredHypothesis) -> dict[str, Any]:
    scores = {position: round(score, 4) for position, score in hypothesis.cell_scores.items()}
    return _build_grid_json(hypothesis.grid) | {
        "chosen": hypothesis.is_chosen,
        "gain": round(hypothesis.gain, 2),
        "header_scores": [round(score, 4) for score in hypothesis.header_scores],
        "cells": [
            {
                "row": cell.row,
                "col": cell.col,
                "row_span": cell.row_span,
                "col_span": cell.col_span,
                "text": cell.text,
                "score": scores.get((cell.row, cell.col)),
                "withheld": cell.ambiguity,
            }
            for cell in hypothesis.grid.cells
            if cell.tokens
        ],
    }
