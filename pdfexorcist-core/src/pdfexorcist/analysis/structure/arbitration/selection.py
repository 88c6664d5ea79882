"""Choose the best set of scored candidates that share no words."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from pdfexorcist.analysis.structure.arbitration.candidates import Candidate
from pdfexorcist.model.graph import find_connected_components

_GAIN_WEIGHTS = np.array([0.25, 0.3, 0.2, 0.25])
_NODE_COST = 0.45
"""The weighted probability below which a word is better left out of every table."""
_LONE_CELL_WEIGHT = 0.2
"""A cell alone in its row may as well be a caption or a note, so it adds little to a gain."""
_MIN_GAIN_WORDS = 0.4
"""A candidate that gains less is a few doubtful words, and is left to the coverage check."""
_MAX_SEARCHED_CANDIDATES = 64


def compute_gain(candidate: Candidate) -> float:
    """Return the expected benefit of returning `candidate`, in words. It can be negative."""
    rows = candidate.spans[:, 0]
    gains = candidate.scores @ _GAIN_WEIGHTS - _NODE_COST
    gains[(np.bincount(rows)[rows] == 1) & (gains > 0)] *= _LONE_CELL_WEIGHT
    return float(gains[candidate.node_cells[candidate.members]].sum())


def select_candidates(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Return the disjoint `candidates` with the largest total gain."""
    gains = {each: gain for each in candidates if (gain := compute_gain(each)) > _MIN_GAIN_WORDS}
    ranked = sorted(gains, key=gains.__getitem__, reverse=True)
    if not ranked:
        return []
    members = np.array([candidate.members for candidate in ranked], np.float32)
    conflicts = [frozenset(np.flatnonzero(row).tolist()) for row in members @ members.T]
    is_exhaustive = max(map(len, conflicts)) <= _MAX_SEARCHED_CANDIDATES

    @cache
    def search(remaining: frozenset[int]) -> tuple[float, tuple[int, ...]]:
        """Solve the maximum-weight independent set, one connected component at a time."""
        total, chosen = 0.0, tuple[int, ...]()
        edges = ((index, other) for index in remaining for other in conflicts[index] & remaining)
        for component in map(frozenset, find_connected_components(sorted(remaining), edges)):
            first = min(component)
            gain, others = search(component - conflicts[first])
            best = gain + gains[ranked[first]], (first, *others)
            if is_exhaustive and len(component) <= _MAX_SEARCHED_CANDIDATES // 2:
                best = max(best, search(component - {first}), key=lambda result: result[0])
            total, chosen = total + best[0], chosen + best[1]
        return total, chosen

    return [ranked[index] for index in search(frozenset(range(len(ranked))))[1]]
