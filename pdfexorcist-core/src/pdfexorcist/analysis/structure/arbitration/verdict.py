"""Turn a scored candidate into a grid, withholding the cells whose position stays open."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pdfexorcist.analysis.structure.alignment.grid.ambiguity import flag_ambiguous_cells
from pdfexorcist.analysis.structure.alignment.grid.conversion import build_grid
from pdfexorcist.analysis.structure.arbitration.arbiter import EXISTENCE, POSITION
from pdfexorcist.analysis.structure.arbitration.candidates import Candidate
from pdfexorcist.analysis.structure.arbitration.geometry_checks import flag_contradicted_cells
from pdfexorcist.analysis.structure.arbitration.header import score_header_rows
from pdfexorcist.analysis.structure.arbitration.selection import compute_gain
from pdfexorcist.analysis.structure.grid_geometry import build_grid_geometry
from pdfexorcist.analysis.structure.header_spans import fit_header_spans
from pdfexorcist.analysis.structure.learned.prediction import Prediction
from pdfexorcist.model.hypothesis import ScoredHypothesis
from pdfexorcist.model.text_patterns import is_data_number

MIN_POSITION_PROBABILITY = 0.7
"""A cell is withheld if its words and position are less probably right than this."""
_MIN_HEADER_PROBABILITY = 0.55
"""Below this, numbers between the two likeliest ends of the header are withheld."""
_MAX_ALTERNATIVES = 2

ROW_REASON = "opinions on the grid differ about its row"
COLUMN_REASON = "opinions on the grid differ about its column"
TABLE_REASON = "opinions on the grid differ about whether it is in the table"
HEADER_REASON = "opinions on the grid differ about whether it is a header"
UNSUPPORTED_REASON = "opinions on the grid differ about its position"


def compute_confidence(candidate: Candidate) -> float:
    """Return the expected share of the cells of `candidate` that are at the right position."""
    return float(candidate.scores[:, POSITION].mean())


def judge_candidate(
    prediction: Prediction,
    candidate: Candidate,
    candidates: Sequence[Candidate],
    *,
    is_chosen: bool,
) -> ScoredHypothesis:
    """Return the grid of `candidate`. If it is chosen and in doubt, its runners-up go with it."""
    header_odds = score_header_rows(prediction, candidate)
    likeliest = np.argsort(-header_odds, kind="stable")[:2].tolist()
    box = max((each.box for each in candidate.proposals), key=lambda box: box.area)
    hypothesis = replace(candidate.hypothesis, header_rows=likeliest[0], box=box)
    builder = build_grid_geometry(prediction.page, hypothesis)
    fit_header_spans(builder)
    flag_ambiguous_cells(builder)
    flag_contradicted_cells(builder)
    rivals = [
        other
        for other in candidates
        if other is not candidate and (other.members & candidate.members).any()
    ]
    rivals.sort(key=compute_gain, reverse=True)
    positions = candidate.scores[:, POSITION]
    for index in np.flatnonzero(positions < MIN_POSITION_PROBABILITY).tolist():
        cell = builder.cells[index]
        cell.ambiguity = cell.ambiguity or _explain_doubt(prediction, candidate, index, rivals)
    if header_odds.max() < _MIN_HEADER_PROBABILITY:
        for cell in builder.cells:
            if min(likeliest) <= cell.row < max(likeliest) and is_data_number(cell.text):
                cell.ambiguity = cell.ambiguity or HEADER_REASON

    has_doubt = is_chosen and any(cell.ambiguity for cell in builder.cells)
    runners_up = rivals[:_MAX_ALTERNATIVES] if has_doubt else []
    grid = replace(
        build_grid(builder, prediction.page.turn),
        confidence=round(compute_confidence(candidate), 3),
        sources=candidate.sources,
        alternatives=tuple(
            judge_candidate(prediction, other, candidates, is_chosen=False).grid
            for other in runners_up
        ),
    )
    return ScoredHypothesis(
        grid=grid,
        gain=compute_gain(candidate),
        is_chosen=is_chosen,
        cell_scores=dict(
            zip(((cell.row, cell.col) for cell in builder.cells), positions.tolist(), strict=True)
        ),
        header_scores=tuple(header_odds.tolist()),
    )


def _explain_doubt(
    prediction: Prediction, candidate: Candidate, cell: int, rivals: Sequence[Candidate]
) -> str:
    """Return the reason that names what the best dissenting rival decides differently."""
    if candidate.scores[cell, EXISTENCE] < MIN_POSITION_PROBABILITY:
        return TABLE_REASON
    pairs = prediction.pairs[:, candidate.node_cells[prediction.pairs[0]] == cell]
    for rival in rivals:
        shared = pairs[:, (rival.members & candidate.members)[pairs].all(0)]
        ours, theirs = (each.relate_pairs(shared) for each in (candidate, rival))
        if (differences := (ours != theirs).sum(1)).any():
            return (ROW_REASON, COLUMN_REASON)[differences.argmax()]
    return UNSUPPORTED_REASON
