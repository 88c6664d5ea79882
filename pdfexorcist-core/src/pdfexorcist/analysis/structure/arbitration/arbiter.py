"""Score the cells of each candidate."""

from collections.abc import Sequence

import numpy as np

from pdfexorcist.analysis.structure.arbitration.candidates import Candidate
from pdfexorcist.analysis.structure.arbitration.features import (
    compute_features,
    compute_probability,
)
from pdfexorcist.analysis.structure.learned.neighbours import Array
from pdfexorcist.analysis.structure.learned.prediction import Prediction, load_weights

POSITION, NEIGHBOURS, CONTEXT, EXISTENCE = range(4)
"""The columns of `Candidate.scores`.

They are the probabilities that a cell has the right words at the right position, that an adjacent
cell is the right one, that its row label and headers are right too, and that it is in a table.
"""
_MIN_RULED_SHARE = 0.95
_MIN_RULED_PROBABILITY = 0.6
"""Below this mean, the closed cells probably hold several rows each."""
_TALL_CELL_ROWS = 3
_RIVAL_GRID_FACTOR, _RIVAL_CELL_FACTOR = 0.9, 0.6
"""They lower the scores of another grid for a fully ruled table, and of its differing cells."""


def evaluate_arbiter(weights: dict[str, Array], features: Array) -> Array:
    """Return the probabilities for each row of `features`, from a network of one hidden layer."""
    hidden = np.maximum(features @ weights["hidden.weight"] + weights["hidden.bias"], 0)
    return compute_probability(hidden @ weights["out.weight"] + weights["out.bias"])


def score_candidates(prediction: Prediction, candidates: Sequence[Candidate]) -> None:
    """Set the `scores` of each of `candidates`."""
    weights = load_weights("arbiter")
    for candidate, features in zip(
        candidates, compute_features(prediction, candidates), strict=True
    ):
        candidate.scores = evaluate_arbiter(weights, features)
    apply_rulings(candidates)


def apply_rulings(candidates: Sequence[Candidate]) -> None:
    """Let the rulings of a fully ruled table decide its cells, if it is a table at all."""
    ruled_tables = list(filter(_is_fully_ruled, candidates))
    for candidate in ruled_tables:
        # A closed cell beside several rows may hold a line for each of them.
        is_tall = candidate.spans[:, 1] - candidate.spans[:, 0] + 1 >= _TALL_CELL_ROWS
        candidate.is_ruled &= ~is_tall | (candidate.scores[:, POSITION] >= _MIN_RULED_PROBABILITY)
        is_decided = candidate.members & candidate.is_ruled[candidate.node_cells]
        ruled = candidate.scores[candidate.is_ruled]
        existence = np.minimum(ruled[:, EXISTENCE], candidate.scores[:, EXISTENCE].mean())
        # Rulings do not say where one table ends, so the context keeps its conditional odds.
        ruled[:, CONTEXT] = np.minimum(ruled[:, CONTEXT] / ruled[:, :CONTEXT].min(1).clip(0.01), 1)
        ruled[:, :CONTEXT] = np.maximum(ruled[:, :CONTEXT], existence[:, None])
        if any(_are_nested(candidate, other) for other in ruled_tables):
            ruled[:, CONTEXT] = 1
        candidate.scores[candidate.is_ruled] = ruled
        for other in candidates:
            if other is candidate or not (overlap := other.measure_overlap(candidate)):
                continue
            if overlap == 1:
                other.scores[:, NEIGHBOURS:EXISTENCE] *= _RIVAL_GRID_FACTOR
            is_shared = np.zeros(len(other.scores), bool)
            is_shared[other.node_cells[other.members & is_decided]] = True
            is_different = [
                cell.tokens not in candidate.cell_keys for cell in other.hypothesis.cells
            ]
            other.scores[is_shared & is_different, :EXISTENCE] *= _RIVAL_CELL_FACTOR
    for other in candidates:
        # Two frames with different columns share no header.
        if len({each.shape[1] for each in ruled_tables if other.measure_overlap(each)}) > 1:
            other.scores[:, CONTEXT] = 0


def _are_nested(first: Candidate, second: Candidate) -> bool:
    """Return whether one table lies in a cell of the other."""
    inner, outer = sorted(
        (each.hypothesis.box for each in (first, second)), key=lambda box: box.area
    )
    return outer.contains(*inner.centre) and not first.measure_overlap(second)


def _is_fully_ruled(candidate: Candidate) -> bool:
    return bool(
        "lattice" in candidate.sources
        and candidate.is_ruled.mean() >= _MIN_RULED_SHARE
        and candidate.scores[:, POSITION].mean() >= _MIN_RULED_PROBABILITY
    )
