"""From the network's logits for nodes and pairs to consistent tables."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from pdfexorcist.analysis.structure.learned.clustering import cluster_nodes
from pdfexorcist.analysis.structure.learned.neighbours import Array, pair_with_groups
from pdfexorcist.analysis.structure.learned.network import (
    IN_TABLE,
    SAME_CELL,
    SAME_COLUMN,
    SAME_ROW,
    SAME_TABLE,
    SPANS_COLUMNS,
    SPANS_ROWS,
)
from pdfexorcist.analysis.structure.learned.prediction import Prediction
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.hypothesis import CellHypothesis, TableHypothesis

_MIN_TABLE_NODES = 3
_ENCLOSED_LOGIT = -3.0
"""The in-table logit above which a node inside a table's box is added to that table."""
_MAX_ADDED_NODES = 4
"""A phrase with more nodes outside the table, and more outside than in, is not completed."""
_MAX_LOGIT = 8.0
"""No single pair outweighs several others."""


def find_regions(prediction: Prediction, threshold: float = 0.0) -> list[Array]:
    """Return the nodes of each table, among those whose in-table logit exceeds `threshold`."""
    (members,) = np.nonzero(prediction.node_logits[:, IN_TABLE] > threshold)
    pairs, logits = _select_pairs(prediction, members)
    tables = cluster_nodes(len(members), pairs, logits[:, SAME_TABLE])
    (large,) = np.nonzero(np.bincount(tables) >= _MIN_TABLE_NODES)
    regions = [members[tables == table] for table in large]
    is_free = np.ones(len(prediction.state), bool)
    is_free[members[np.isin(tables, large)]] = False
    is_plausible = prediction.node_logits[:, IN_TABLE] > _ENCLOSED_LOGIT
    centres = (prediction.boxes[:, :2] + prediction.boxes[:, 2:]) / 2
    phrases = prediction.graph.phrases
    phrase_sizes = np.bincount(phrases)
    for index, region in enumerate(regions):
        boxes = prediction.boxes[region]
        is_enclosed = (centres > boxes[:, :2].min(0)) & (centres < boxes[:, 2:].max(0))
        is_added = is_free & is_plausible & is_enclosed.all(1)
        # A phrase enters the table whole, so that no sign or word of it is lost.
        counts = np.bincount(np.append(phrases[region], phrases[is_added]), None, len(phrase_sizes))
        is_begun = (counts > 0) & (phrase_sizes - counts <= np.maximum(counts, _MAX_ADDED_NODES))
        (added,) = np.nonzero(is_free & is_begun[phrases] | is_added)
        regions[index], is_free[added] = np.union1d(region, added), False
    return regions


def decode_table(prediction: Prediction, members: Array, source: str) -> TableHypothesis:
    """Return the most probable grid for the nodes `members`, taken as one table."""
    pairs, logits = _select_pairs(prediction, members)
    cells = cluster_nodes(len(members), pairs, logits[:, SAME_CELL])
    decoder = _AxisDecoder(prediction, members, cells, pairs, logits)
    rows, columns = (
        decoder.decode_axis(SAME_ROW, SPANS_ROWS),
        decoder.decode_axis(SAME_COLUMN, SPANS_COLUMNS),
    )
    tokens: list[list[int]] = [[] for _ in rows]
    for node, cell in zip(members.tolist(), cells.tolist(), strict=True):
        tokens[cell] += [word.index for word in prediction.graph.nodes[node]]
    boxes = prediction.boxes[members]
    box = Box(*boxes[:, :2].min(0).tolist(), *boxes[:, 2:].max(0).tolist())
    return TableHypothesis(
        source=source,
        box=box.rotate(prediction.page.turn),
        cells=tuple(_resolve_overlaps(rows, columns, tokens)),
        turn=prediction.page.turn,
    )


def _select_pairs(prediction: Prediction, members: Array) -> tuple[Array, Array]:
    """Return the edges among `members`, as indexes into `members`, with their logits."""
    positions = np.full(len(prediction.node_logits), -1)
    positions[members] = np.arange(len(members))
    pairs = positions[prediction.pairs]
    is_inside = (pairs[0] >= 0) & (pairs[1] >= 0)
    logits = prediction.pair_logits.compress(is_inside, 0)
    return pairs.compress(is_inside, 1), logits.clip(-_MAX_LOGIT, _MAX_LOGIT, out=logits)


class _AxisDecoder:
    """Groups the cells of one table into rows, or into columns."""

    def __init__(
        self, prediction: Prediction, members: Array, cells: Array, pairs: Array, logits: Array
    ) -> None:
        self._prediction, self._members, self._cells = prediction, members, cells
        self._cell_pairs, self._logits = cells[pairs], logits
        self._sizes = np.bincount(cells)
        boxes = prediction.boxes[members]
        self._starts = np.full((len(self._sizes), 2), np.inf)
        self._ends = -self._starts
        np.minimum.at(self._starts, cells, boxes[:, :2])
        np.maximum.at(self._ends, cells, boxes[:, 2:])

    def decode_axis(self, relation: int, span_output: int) -> list[range]:
        """Return the rows or columns that each cell covers.

        Cells that do not span define the groups. Each other cell takes its best run of groups.
        """
        span_logits = self._prediction.node_logits[self._members, span_output]
        is_anchor = np.bincount(self._cells, span_logits) <= 0
        is_anchor |= not is_anchor.any()
        while True:
            groups = self._group_anchors(is_anchor, relation)
            ranges = [range(group, group + 1) for group in groups.tolist()]
            if is_anchor.all():
                return ranges
            affinities = self._score_groups(groups, relation)
            is_unmatched = ~is_anchor & (affinities.max(1) <= 0)
            if not is_unmatched.any():
                for cell in np.flatnonzero(~is_anchor):
                    ranges[cell] = _find_best_run(affinities[cell].tolist())
                return ranges
            is_anchor |= is_unmatched

    def _group_anchors(self, is_anchor: Array, relation: int) -> Array:
        """Return each anchor's group, numbered by position, and -1 for the other cells."""
        pairs = self._cell_pairs
        is_used = is_anchor[pairs[0]] & is_anchor[pairs[1]]
        clusters = cluster_nodes(
            len(is_anchor), pairs.compress(is_used, 1), self._logits[:, relation][is_used]
        )
        axis = int(relation == SAME_ROW)
        centres = (self._starts[:, axis] + self._ends[:, axis]) / 2
        (anchors,) = np.nonzero(is_anchor)
        anchors = anchors[np.lexsort((centres[anchors], clusters[anchors]))]
        names, starts, sizes = np.unique(clusters[anchors], return_index=True, return_counts=True)
        medians = (
            centres[anchors[starts + sizes // 2]] + centres[anchors[starts + (sizes - 1) // 2]]
        )
        order = np.argsort(medians, kind="stable")
        ranks = np.full(len(is_anchor), -1)
        ranks[names[order]] = np.arange(len(names))
        groups: Array = ranks[clusters]
        return groups

    def _score_groups(self, groups: Array, relation: int) -> Array:
        """Return the mean logit of each spanning cell against each group."""
        node_groups = groups[self._cells]
        is_grouped = node_groups >= 0
        members = self._members
        distant = pair_with_groups(
            self._prediction.boxes,
            members[~is_grouped],
            members[is_grouped],
            node_groups[is_grouped],
        )
        distant_logits = self._prediction.classify_pairs(distant)[:, relation]
        pairs = np.hstack(
            [
                self._cells[np.searchsorted(members, distant)],
                self._cell_pairs,
                self._cell_pairs[::-1],
            ]
        )
        logits = np.concatenate(
            [distant_logits.clip(-_MAX_LOGIT, _MAX_LOGIT), *[self._logits[:, relation]] * 2]
        )
        is_used = (groups[pairs[0]] < 0) & (groups[pairs[1]] >= 0)
        shape = len(groups), int(groups.max()) + 1
        keys = (pairs[0] * shape[1] + groups[pairs[1]])[is_used]
        sums = np.bincount(keys, logits[is_used], shape[0] * shape[1])
        means: Array = sums / np.maximum(np.bincount(keys, minlength=len(sums)), 1)
        return means.reshape(shape)


def _find_best_run(scores: list[float]) -> range:
    """Return the contiguous indexes whose `scores` have the largest sum."""
    best, best_total, start, total = range(1), float("-inf"), 0, 0.0
    for index, score in enumerate(scores):
        start, total = (index, score) if total <= 0 else (start, total + score)
        if total > best_total:
            best, best_total = range(start, index + 1), total
    return best


def _resolve_overlaps(
    rows: list[range], columns: list[range], tokens: list[list[int]]
) -> Iterator[CellHypothesis]:
    """Shrink each span to free positions, smallest cells first. A cell with none is merged."""
    owners: dict[tuple[int, int], int] = {}
    kept = []
    for cell in sorted(range(len(rows)), key=lambda cell: len(rows[cell]) * len(columns[cell])):
        free = [at for at in product(rows[cell], columns[cell]) if at not in owners]
        if not free:
            tokens[owners[rows[cell][0], columns[cell][0]]] += tokens[cell]
            continue
        row, col = free[len(free) // 2]
        if len(free) < len(rows[cell]) * len(columns[cell]):
            columns[cell] = _find_free_run(columns[cell], col, {c for r, c in owners if r == row})
            blocked = {r for r, c in owners if c in columns[cell]}
            rows[cell] = _find_free_run(rows[cell], row, blocked)
        owners |= dict.fromkeys(product(rows[cell], columns[cell]), cell)
        kept.append(cell)
    for cell in kept:
        yield CellHypothesis(
            rows[cell][0],
            columns[cell][0],
            len(rows[cell]),
            len(columns[cell]),
            tuple(tokens[cell]),
        )


def _find_free_run(indexes: range, inside: int, blocked: set[int]) -> range:
    start = max((index + 1 for index in blocked if index < inside), default=0)
    stop = min((index for index in blocked if index > inside), default=indexes.stop)
    return range(max(start, indexes.start), min(stop, indexes.stop))
