"""What the arbiter knows of each cell: the network's view, the other sources' and the geometry."""

from collections.abc import Sequence

import numpy as np

from pdfexorcist.analysis.structure.arbitration.candidates import Candidate
from pdfexorcist.analysis.structure.arbitration.dissent import measure_dissent
from pdfexorcist.analysis.structure.learned import network
from pdfexorcist.analysis.structure.learned.neighbours import Array
from pdfexorcist.analysis.structure.learned.prediction import Prediction

RECOGNIZERS = (
    "learned",
    "learned-in-region",
    "alignment",
    "alignment-in-region",
    "pooled",
    "lattice",
    "content_stream",
    "structure-tree",
)
"""The core's sources. Every other source is a plugin, and all plugins share one set of features."""
_AGREEMENT_COUNT = 5
_SMALLEST_ERROR = 1e-3
_FRAME_REACH_EMS = 15.0
"""How far beyond a table's text a ruling can close one of its cells."""


def compute_probability(logits: Array) -> Array:
    probabilities: Array = 0.5 + 0.5 * np.tanh(logits / 2)
    return probabilities


class _Decisions:
    """What one candidate says about each edge of the graph."""

    def __init__(self, prediction: Prediction, candidate: Candidate) -> None:
        self.candidate, self.cell_count = candidate, len(candidate.spans)
        self.cells = candidate.node_cells[prediction.pairs]
        is_member = self.cells >= 0
        self.is_inside, self.is_boundary = is_member[0] & is_member[1], is_member[0] ^ is_member[1]
        same_row, same_column = candidate.relate_pairs(prediction.pairs)
        self.relations = {
            network.SAME_CELL: self.cells[0] == self.cells[1],
            network.SAME_ROW: same_row,
            network.SAME_COLUMN: same_column,
        }
        self.nodes = np.flatnonzero(candidate.members)
        self.node_counts = np.bincount(candidate.node_cells[self.nodes], minlength=self.cell_count)

    def average_nodes(self, values: Array) -> Array:
        """Return for each cell the mean of `values`, which has one entry for each page node."""
        cells = self.candidate.node_cells[self.nodes]
        sums = np.bincount(cells, values[self.nodes], self.cell_count)
        means: Array = sums / np.maximum(self.node_counts, 1)
        return means

    def summarise_edges(self, is_selected: Array, values: Array) -> tuple[Array, Array]:
        """Return for each cell the mean and the maximum of `values` over its selected edges."""
        edges = np.flatnonzero(is_selected)
        cells, values = self.cells.take(edges, 1).ravel() + 1, np.tile(values[edges], 2)
        size = self.cell_count + 1
        maxima = np.zeros(size, values.dtype)
        np.maximum.at(maxima, cells, values)
        means = np.bincount(cells, values, size) / np.maximum(np.bincount(cells, None, size), 1)
        return means[1:], maxima[1:]


def compute_features(prediction: Prediction, candidates: Sequence[Candidate]) -> list[Array]:
    """Return one matrix for each of `candidates`, with a row for each of its cells."""
    prediction = prediction.keep_near_pairs()
    decisions = [_Decisions(prediction, candidate) for candidate in candidates]
    node_odds = compute_probability(prediction.node_logits.T)
    pair_odds = compute_probability(np.ascontiguousarray(prediction.pair_logits.T))
    matrices = []
    for own in decisions:
        errors = _measure_network_errors(own, prediction, node_odds, pair_odds)
        support = np.vstack(
            [
                _measure_support(own, decisions),
                _compare_with_rulings(own, prediction),
                measure_dissent(prediction, own.candidate, candidates),
            ]
        )
        table_means = np.concatenate([_scale_errors(errors.mean(1)), support.mean(1)])
        table_features = np.concatenate([table_means, _describe_table(own, decisions)])
        cell_features = [
            _scale_errors(errors),
            _scale_errors(_average_lines(own, errors[:6].max(0))),
            support,
            _describe_cells(own, prediction, node_odds),
            np.repeat(table_features[:, None], own.cell_count, 1),
        ]
        matrices.append(np.vstack(cell_features, dtype=np.float32).T)
    return matrices


def _scale_errors(errors: Array) -> Array:
    """Map error probabilities to log-odds, scaled to about -1 to 1."""
    scaled: Array = np.log((errors + _SMALLEST_ERROR) / (1 - errors + _SMALLEST_ERROR)) / 5
    return scaled


def _measure_network_errors(
    own: _Decisions, prediction: Prediction, node_odds: Array, pair_odds: Array
) -> Array:
    """Return how probable the network finds it that each kind of decision about a cell is wrong."""
    summaries = []
    for relation, holds in own.relations.items():
        summaries.append(own.summarise_edges(own.is_inside & holds, 1 - pair_odds[relation]))
        summaries.append(own.summarise_edges(own.is_inside & ~holds, pair_odds[relation]))
    same_table, in_table = pair_odds[network.SAME_TABLE], node_odds[network.IN_TABLE]
    summaries.append(own.summarise_edges(own.is_inside, 1 - same_table))
    belongs = same_table * in_table[prediction.pairs].min(0)
    summaries.append(own.summarise_edges(own.is_boundary, belongs))
    spans = own.candidate.spans.T
    span_odds = [
        own.average_nodes(node_odds[k]) for k in (network.SPANS_ROWS, network.SPANS_COLUMNS)
    ]
    means, maxima = zip(*summaries, strict=True)
    span_errors = np.abs((spans[0::2] != spans[1::2]) - np.array(span_odds))
    return np.vstack([*means, *maxima, 1 - own.average_nodes(in_table), span_errors]).clip(0, 1)


def _average_lines(own: _Decisions, values: Array) -> Array:
    """Return the mean of `values` over each cell's row and over its column."""
    lines = own.candidate.spans.T[0::2]
    return np.array([(np.bincount(line, values) / np.bincount(line))[line] for line in lines])


def _get_source_index(source: str) -> int:
    return RECOGNIZERS.index(source) if source in RECOGNIZERS else len(RECOGNIZERS)


def _measure_support(own: _Decisions, decisions: Sequence[_Decisions]) -> Array:
    """Return, for each kind of source, how far its closest hypothesis agrees with each cell."""
    support = np.zeros((len(RECOGNIZERS) + 1, _AGREEMENT_COUNT, own.cell_count))
    for other in decisions:
        if not other.candidate.members[own.nodes].any():
            continue
        agreement = 1.0 if other is own else _measure_agreement(own, other)
        for index in set(map(_get_source_index, other.candidate.sources)):
            support[index] = np.maximum(support[index], agreement)
    return support.reshape(-1, own.cell_count)


def _measure_agreement(own: _Decisions, other: _Decisions) -> Array:
    """Return whether `other` covers each cell, agrees on its words, row and column, and ends."""
    covered = own.average_nodes(other.candidate.members)
    is_same = [cell.tokens in other.candidate.cell_keys for cell in own.candidate.hypothesis.cells]
    shared = own.is_inside & other.is_inside
    agreements = []
    for relation in (network.SAME_ROW, network.SAME_COLUMN):
        ours, theirs = own.relations[relation], other.relations[relation]
        differs = (ours != theirs).astype(np.float32)
        agreements.append(1 - np.sqrt(own.summarise_edges(shared & (ours | theirs), differs)[0]))
    extends = own.summarise_edges(own.is_boundary, other.is_inside.astype(np.float32))[0]
    result: Array = covered * np.array([covered, is_same, *agreements, 1 - extends])
    return result


def _describe_table(own: _Decisions, decisions: Sequence[_Decisions]) -> Array:
    """Return the table's size, which sources were asked, and how much of it each finds as one."""
    row_count, column_count = own.candidate.shape
    has_proposed, shares = np.zeros((2, len(RECOGNIZERS) + 1))
    for other in decisions:
        indexes = list(map(_get_source_index, other.candidate.sources))
        has_proposed[indexes] = 1
        shares[indexes] = np.maximum(
            shares[indexes], own.candidate.measure_overlap(other.candidate)
        )
    return np.array(
        [
            *has_proposed[[2, -2, -1]],
            *shares,
            own.candidate.rule_based_source_count / 2,
            2 / max(row_count, 1),
            2 / column_count,
            min(1.0, own.cell_count / (row_count * column_count)),
        ]
    )


def _compare_with_rulings(own: _Decisions, prediction: Prediction) -> Array:
    """Return whether rulings close each cell, run through it, or enclose it with another cell."""
    rulings, boxes = prediction.graph.rulings, prediction.boxes[own.nodes]
    reach = _FRAME_REACH_EMS * prediction.page.em
    is_closed = (rulings[:, :2] > boxes[:, :2].min(0) - reach) & (
        rulings[:, 2:] < boxes[:, 2:].max(0) + reach
    )
    # Each node is identified with the rectangle of its four nearest rulings.
    enclosure = (rulings.round() @ [1.0, 1e3, 1e6, 1e9])[prediction.pairs]
    is_together = (enclosure[0] == enclosure[1]).astype(np.float32)
    same_cell = own.relations[network.SAME_CELL]
    closed = own.average_nodes(is_closed.all(1))
    divided = own.summarise_edges(own.is_inside & same_cell, 1 - is_together)[1]
    shared = own.summarise_edges(own.is_inside & ~same_cell, is_together)[1]
    is_ruled = closed * (1 - divided) * (1 - shared) == 1
    # Cells that start at one ruling start in one row or column.
    for side, first_indexes in zip(rulings.T[:2], own.candidate.spans.T[2::-2], strict=True):
        edges = np.unique(own.average_nodes(side).round(), return_inverse=True)[1]
        indexes = np.where(is_ruled, first_indexes, np.nan)
        low, high = np.full((2, own.cell_count), np.nan)
        np.fmin.at(low, edges, indexes)
        np.fmax.at(high, edges, indexes)
        is_ruled &= (low == high)[edges]
    own.candidate.is_ruled = is_ruled
    return np.array([closed, divided, closed * shared, own.candidate.is_ruled])


def _describe_cells(own: _Decisions, prediction: Prediction, node_odds: Array) -> Array:
    spans = own.candidate.spans.T
    numeric = own.average_nodes(prediction.graph.is_numeric)
    return np.vstack(
        [
            own.average_nodes(node_odds[network.IS_HEADER]),
            np.log1p(own.node_counts) / 2,
            numeric,
            np.full(own.cell_count, numeric.mean()),
            numeric * own.node_counts > 1.5,
            spans[0::2] != spans[1::2],
            spans[0::2] == 0,
            spans[1] == spans[1].max(),
            np.bincount(spans[0])[spans[0]] == 1,
            1 / np.bincount(spans[2])[spans[2]],
        ]
    )
