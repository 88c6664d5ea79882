"""A hypothesis that mixes the recognisers: every decision is taken by their weighted vote."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pdfexorcist.analysis.structure.arbitration.candidates import Candidate
from pdfexorcist.analysis.structure.learned import network
from pdfexorcist.analysis.structure.learned.prediction import Prediction

_NETWORK_WEIGHT = 0.6
_VOTE_LOGIT = 1.2
"""The log-odds that one recogniser adds to each of its decisions about cells, rows and columns."""
_REGION_VOTE_LOGIT = 0.5
"""Likewise for its decisions about which words are in one table."""


def pool_votes(prediction: Prediction, candidates: Sequence[Candidate]) -> Prediction:
    """Return `prediction` with the decisions of the other recognisers added to its logits."""
    node_logits = _NETWORK_WEIGHT * prediction.node_logits
    pair_logits = _NETWORK_WEIGHT * prediction.pair_logits
    for candidate in candidates:
        vote_count = sum(source != "learned" for source in candidate.sources)
        if not vote_count:
            continue
        (nodes,) = np.nonzero(candidate.members)
        (edges,) = np.nonzero(candidate.members[prediction.pairs].all(0))
        pairs, spans = prediction.pairs[:, edges], candidate.spans[candidate.node_cells[nodes]].T
        same_row, same_column = candidate.relate_pairs(pairs)
        node_logits[nodes, network.IN_TABLE] += vote_count * _REGION_VOTE_LOGIT
        pair_logits[edges, network.SAME_TABLE] += vote_count * _REGION_VOTE_LOGIT
        for logits, indexes, output, holds in (
            (node_logits, nodes, network.SPANS_ROWS, spans[0] != spans[1]),
            (node_logits, nodes, network.SPANS_COLUMNS, spans[2] != spans[3]),
            (pair_logits, edges, network.SAME_CELL, np.equal(*candidate.node_cells[pairs])),
            (pair_logits, edges, network.SAME_ROW, same_row),
            (pair_logits, edges, network.SAME_COLUMN, same_column),
        ):
            logits[indexes, output] += vote_count * np.where(holds, _VOTE_LOGIT, -_VOTE_LOGIT)
    return replace(prediction, node_logits=node_logits, pair_logits=pair_logits)
