"""Evaluate the structure network on one page."""

from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files

import numpy as np

from pdfexorcist.analysis.structure.learned.graph import PageGraph, build_graph
from pdfexorcist.analysis.structure.learned.neighbours import IS_NEAR_SLOT, NEIGHBOUR_COUNT, Array
from pdfexorcist.analysis.structure.learned.network import SAME_CELL, Network
from pdfexorcist.analysis.structure.oriented_page import OrientedPage

_BLOCK_NODES = 64
_RULING_LOGIT = 4.0
"""The log-odds that a ruling between two words adds against one cell. It may be an underline."""


@cache
def load_weights(name: str) -> dict[str, Array]:
    """Return the arrays of the model file `name`.npz, which ships in this package."""
    with (files(__package__) / f"{name}.npz").open("rb") as file:
        return {key: array.astype(np.float32) for key, array in np.load(file).items()}


@dataclass(frozen=True, kw_only=True)
class Prediction:
    page: OrientedPage
    graph: PageGraph
    state: Array
    node_logits: Array
    pairs: Array
    """The edges of the graph, as two rows of node indexes."""
    pair_logits: Array
    is_near: Array
    """Marks the edges to each node's nearest neighbours."""

    @property
    def boxes(self) -> Array:
        return self.graph.geometry[:, :4]

    def keep_near_pairs(self) -> Prediction:
        is_near = self.is_near
        pairs, logits = self.pairs.compress(is_near, 1), self.pair_logits.compress(is_near, 0)
        return replace(self, pairs=pairs, pair_logits=logits, is_near=is_near[is_near])

    def classify_pairs(self, pairs: Array) -> Array:
        """Return the logits of `pairs` (2 × n) of nodes, which need not be neighbours."""
        network = Network(load_weights("network"))
        edges = network.embed_edges(self.graph.geometry, *pairs)
        logits: Array = network.classify_pairs(self.state, pairs[0], pairs[1], edges)
        return logits


class _BlockedNetwork(Network):
    """Works through the edges in blocks that fit the processor's cache."""

    def embed_edges(self, geometry: Array, sources: Array, targets: Array) -> Array:
        embed = super().embed_edges
        blocks = _split_blocks(len(sources), _BLOCK_NODES * NEIGHBOUR_COUNT)
        return np.concatenate([embed(geometry, sources[at], targets[at]) for at in blocks])

    def apply_attention(
        self, messages: Array, queries: Array, neighbours: Array, is_present: Array, edges: Array
    ) -> Array:
        apply_attention = super().apply_attention
        return np.concatenate(
            [
                apply_attention(messages, queries[at], neighbours[at], is_present[at], edges[at])
                for at in _split_blocks(len(queries), _BLOCK_NODES)
            ]
        )


def _split_blocks(length: int, block_length: int) -> list[slice]:
    return [slice(start, start + block_length) for start in range(0, length or 1, block_length)]


def predict_structure(page: OrientedPage) -> Prediction:
    """Return the network's logits for `page`, which must have at least one phrase."""
    network, graph = _BlockedNetwork(load_weights("network")), build_graph(page)
    own = np.broadcast_to(np.arange(len(graph.nodes))[:, None], graph.neighbours.shape)
    pairs, is_absent = np.stack([own.ravel(), graph.neighbours.ravel()]), graph.neighbours == own
    edges = network.embed_edges(graph.geometry, *pairs)
    state = network.encode_nodes(
        graph.features, graph.characters, graph.neighbours, is_absent, edges
    )
    is_edge = ~is_absent.ravel()
    pairs, edges = pairs.compress(is_edge, 1), edges.compress(is_edge, 0)
    pair_logits = network.classify_pairs(state, pairs[0], pairs[1], edges)
    _separate_at_rulings(graph, pairs, pair_logits[:, SAME_CELL])
    return Prediction(
        page=page,
        graph=graph,
        state=state,
        node_logits=network.classify_nodes(state),
        pairs=pairs,
        pair_logits=pair_logits,
        is_near=np.broadcast_to(IS_NEAR_SLOT, is_absent.shape)[~is_absent],
    )


def _separate_at_rulings(graph: PageGraph, pairs: Array, same_cell: Array) -> None:
    """Lower the `same_cell` logits of `pairs` that have a drawn ruling between them."""
    (joined,) = np.nonzero(same_cell > -_RULING_LOGIT)
    rulings, boxes = graph.rulings[pairs[:, joined]], graph.geometry[pairs[::-1, joined], :4]
    centres = (boxes[..., :2] + boxes[..., 2:]) / 2
    is_beyond = (centres < rulings[..., :2]) | (centres > rulings[..., 2:])
    same_cell[joined[is_beyond.all(0).any(-1)]] -= _RULING_LOGIT
