"""Correlation clustering of a graph whose edge weights are log-odds of belonging together."""

import heapq

import numpy as np

from pdfexorcist.analysis.structure.learned.neighbours import Array

_CERTAIN_LOGIT = 4.0
"""The mean weight from which the strongest link of a cluster is contracted without a search."""
_EXACT_EDGE_COUNT = 150
"""Contraction in bulk goes on while more positive edges than this are left."""
_DENSE_KEYS_PER_EDGE = 6
"""Up to this many node pairs for each edge, counting in a table is quicker than sorting."""


def cluster_nodes(node_count: int, pairs: Array, weights: Array) -> Array:
    """Return a cluster index for each node, by greedy additive edge contraction.

    `pairs` (2 × n) may repeat. Two clusters merge while the sum of the `weights` between them is
    positive, so a few wrong edges do not join what many others keep apart.
    """
    can_merge = np.zeros(node_count, bool)
    can_merge[pairs.compress(weights > 0, 1)] = True
    is_relevant = can_merge[pairs[0]] & can_merge[pairs[1]] & (pairs[0] != pairs[1])
    pairs, weights = pairs.compress(is_relevant, 1), weights[is_relevant].astype(float)
    labels, counts = np.arange(node_count), np.ones(len(weights))
    while np.count_nonzero(weights > 0) > _EXACT_EDGE_COUNT:
        is_certain = weights > _CERTAIN_LOGIT * counts
        if not is_certain.any():
            break
        roots = _contract_strongest(node_count, pairs.compress(is_certain, 1), weights[is_certain])
        clusters, node_count = _renumber_roots(roots)
        labels = clusters[labels]
        pairs, weights, counts = _sum_parallel_edges(node_count, clusters[pairs], weights, counts)
    pairs, weights, _ = _sum_parallel_edges(node_count, pairs, weights, counts)
    clusters, _ = _renumber_roots(_contract_greedily(node_count, pairs, weights))
    result: Array = clusters[labels]
    return result


def _renumber_roots(roots: Array) -> tuple[Array, int]:
    """Return consecutive cluster indexes in place of `roots`, and their number."""
    ranks = np.cumsum(roots == np.arange(len(roots))) - 1
    return ranks[roots], int(ranks.max(initial=-1)) + 1


def _sum_parallel_edges(
    node_count: int, pairs: Array, weights: Array, counts: Array
) -> tuple[Array, Array, Array]:
    """Return each linked pair of distinct nodes once, with its total weight and edge count."""
    keys = np.minimum(*pairs) * node_count + np.maximum(*pairs)
    if node_count**2 <= _DENSE_KEYS_PER_EDGE * len(keys):
        names = np.arange(node_count**2)
    else:
        names, keys = np.unique(keys, return_inverse=True)
    weights, counts = (np.bincount(keys, values, len(names)) for values in (weights, counts))
    (used,) = np.nonzero(counts)
    pairs = np.stack(np.divmod(names[used], node_count))
    is_edge = pairs[0] != pairs[1]
    return pairs.compress(is_edge, 1), weights[used[is_edge]], counts[used[is_edge]]


def _follow_parents(parents: Array) -> Array:
    while not np.array_equal(grandparents := parents[parents], parents):
        parents = grandparents
    return parents


def _contract_strongest(node_count: int, pairs: Array, weights: Array) -> Array:
    """Return each node's root after it is linked along its heaviest edge (a Borůvka step)."""
    # Distinct keys order the edges totally, so the links form no cycle longer than two.
    keys = (weights * 1000).astype(np.int64) * len(weights) + np.arange(len(weights))
    best = np.full(node_count, -1)
    for ends in pairs:
        np.maximum.at(best, ends, keys)
    own, edges = np.arange(node_count), best % len(weights)
    parents = np.where(best < 0, own, pairs[0, edges] + pairs[1, edges] - own)
    return _follow_parents(np.where((parents[parents] == own) & (own < parents), own, parents))


def _contract_greedily(node_count: int, pairs: Array, weights: Array) -> Array:
    parents = np.arange(node_count)
    can_merge = np.zeros(node_count, bool)
    can_merge[pairs[:, weights > 0]] = True
    is_relevant = can_merge[pairs].all(0)
    adjacency: dict[int, dict[int, float]] = {}
    heap = []
    edges = zip(*pairs[:, is_relevant].tolist(), weights[is_relevant].tolist(), strict=True)
    for low, high, weight in edges:
        adjacency.setdefault(low, {})[high] = adjacency.setdefault(high, {})[low] = weight
        if weight > 0:
            heap.append((-weight, low, high))
    heapq.heapify(heap)
    while heap:
        negated, kept, merged = heapq.heappop(heap)
        if adjacency.get(kept, {}).get(merged) != -negated:
            continue
        if len(adjacency[kept]) < len(adjacency[merged]):
            kept, merged = merged, kept
        parents[merged] = kept
        for other, weight in adjacency.pop(merged).items():
            del adjacency[other][merged]
            if other != kept:
                total = adjacency[kept].get(other, 0.0) + weight
                adjacency[kept][other] = adjacency[other][kept] = total
                if total > 0:
                    heapq.heappush(heap, (-total, kept, other))
    return _follow_parents(parents)
