"""The coverage check: text that is in no table and that the evidence does not rule out of one."""

from collections.abc import Sequence

import numpy as np

from pdfexorcist.analysis.structure.arbitration.arbiter import EXISTENCE
from pdfexorcist.analysis.structure.arbitration.candidates import Candidate
from pdfexorcist.analysis.structure.arbitration.features import compute_probability
from pdfexorcist.analysis.structure.learned.network import IN_TABLE
from pdfexorcist.analysis.structure.learned.prediction import Prediction
from pdfexorcist.model.geometry import Box, enclose_boxes
from pdfexorcist.model.graph import find_connected_components
from pdfexorcist.model.text_patterns import is_data_number

_MIN_NUMBER_COUNT = 2
_MIN_NODE_COUNT = 12
_MIN_TEXT_PROBABILITY = 0.4
"""The size and mean probability from which a region is reported although it has too few numbers."""
_PROSE_WORD_COUNT = 14
"""A phrase of this many words is prose."""
_MAX_GAP_EMS = (25.0, 2.5)
"""The horizontal and vertical gap across which two nodes are in one region."""
_MARGIN_POINTS = 2.0


def find_uncovered_regions(
    prediction: Prediction,
    candidates: Sequence[Candidate],
    covered_tokens: set[int],
    threshold: float,
) -> list[Box]:
    """Return boxes around text outside `covered_tokens` that may belong in a table.

    A word may if the network, or the arbiter for one of `candidates`, gives that a probability
    above `threshold`. Other words count as prose, chart or page furniture.
    """
    odds = compute_probability(prediction.node_logits[:, IN_TABLE])
    for candidate in candidates:
        members = candidate.members
        existence = candidate.scores[candidate.node_cells[members], EXISTENCE]
        odds[members] = np.maximum(odds[members], existence)
    nodes = prediction.graph.nodes
    phrase_words = np.array([len(phrase.words) for phrase in prediction.page.phrases])
    is_open = (odds > threshold) & (phrase_words[prediction.graph.phrases] < _PROSE_WORD_COUNT)
    for index in np.flatnonzero(is_open):
        is_open[index] = nodes[index][0].index not in covered_tokens and not nodes[index][0].turn
    pairs = prediction.pairs[:, is_open[prediction.pairs].all(0)]
    first, second = prediction.boxes[pairs]
    gaps = np.maximum(first[:, :2] - second[:, 2:], second[:, :2] - first[:, 2:])
    edges = pairs[:, (gaps < np.multiply(_MAX_GAP_EMS, prediction.page.em)).all(1)].T.tolist()
    regions = []
    for component in find_connected_components(np.flatnonzero(is_open).tolist(), edges):
        words = [word for index in component for word in nodes[index]]
        number_count = sum(is_data_number(word.text) for word in words)
        if number_count >= _MIN_NUMBER_COUNT or (
            len(component) >= _MIN_NODE_COUNT and odds[component].mean() >= _MIN_TEXT_PROBABILITY
        ):
            box = enclose_boxes(word.box for word in words).expand(_MARGIN_POINTS)
            regions.append(box.rotate(prediction.page.turn))
    return regions
