"""Features that measure direct objections to a candidate's cells."""

from collections.abc import Sequence

import numpy as np

from pdfexorcist.analysis.structure.arbitration.candidates import Candidate
from pdfexorcist.analysis.structure.arbitration.header import score_header_reach
from pdfexorcist.analysis.structure.learned.neighbours import DOWN, RIGHT, Array
from pdfexorcist.analysis.structure.learned.prediction import Prediction

_TOP_ROW_COUNT = 3
"""A contested cell in these first rows puts its column's header in doubt."""


def measure_dissent(
    prediction: Prediction, candidate: Candidate, candidates: Sequence[Candidate]
) -> Array:
    """Return one row of features for each kind of objection, with a column for each cell."""
    margins = _count_vote_margins(prediction, candidate, candidates)
    rows, columns = candidate.spans.T[0::2]
    worst = margins.min(0)
    header_margins = np.zeros(candidate.shape[1])
    np.minimum.at(header_margins, columns, np.where(rows < _TOP_ROW_COUNT, worst, 0))
    return np.vstack(
        [margins, header_margins[columns], 1 - score_header_reach(prediction, candidate)]
    )


def _count_vote_margins(
    prediction: Prediction, candidate: Candidate, candidates: Sequence[Candidate]
) -> Array:
    """Return by how many rule-based sources each cell's worst boundary is outvoted, from -1 to 0.

    The rows are: joined with the next word, split from it, and the same for the line below.
    """
    nodes, features = np.flatnonzero(candidate.members), []
    for direction in (RIGHT, DOWN):
        pairs = np.stack([nodes, prediction.graph.neighbours[nodes, direction]])
        pairs = pairs[:, candidate.members[pairs[1]] & (pairs[0] != pairs[1])]
        cells = candidate.node_cells[pairs]
        is_joined = np.equal(*cells)
        margins = np.zeros(len(is_joined))
        for other in candidates:
            if count := other.rule_based_source_count:
                agrees = np.equal(*other.node_cells[pairs]) == is_joined
                margins += count * other.members[pairs].all(0) * np.where(agrees, 1, -1)
        for is_selected in (is_joined, ~is_joined):
            worst = np.zeros(len(candidate.spans))
            for ends in cells:
                np.minimum.at(worst, ends[is_selected], margins[is_selected])
            features.append(worst.clip(-2) / 2)
    return np.array(features)
