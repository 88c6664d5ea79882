"""The forward pass of the structure network.

It is written against an array namespace, so that NumPy evaluates the same code that PyTorch
trains. Nodes attend to their graph neighbours; each key is also the value, and is the sum of the
neighbour's message and the embedding of the edge's geometry.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

type Tensor = Any

IN_TABLE, IS_HEADER, SPANS_ROWS, SPANS_COLUMNS = range(4)
"""The columns of the node logits."""
SAME_TABLE, SAME_CELL, SAME_ROW, SAME_COLUMN = range(4)
"""The columns of the pair logits."""
_ZEROS = np.zeros(2**15, np.float32)
"""`np.maximum` is twice as quick against an array as against a scalar."""


def compute_edge_features(xp: Any, source: Tensor, target: Tensor) -> Tensor:
    """Return the features (feature × pair) of node pairs, given as columns of geometry."""

    def compress(value: Tensor) -> Tensor:
        return xp.copysign(xp.log(1 + 2 * xp.abs(value)), value) / 2

    def measure_closeness(value: Tensor) -> Tensor:
        return 1 / (1 + 8 * xp.abs(value))

    scale = 2 / (source[4] + target[4])
    offsets = (target[:4] - source[:4]) * scale
    centre_offsets = (offsets[:2] + offsets[2:]) / 2
    gaps = xp.maximum(target[:2] - source[2:4], source[:2] - target[2:4]) * scale
    steps = xp.stack([target[7] - source[8], source[7] - target[8]])
    continuous = [
        compress(offsets[0::2]),
        compress(centre_offsets),
        compress(gaps),
        measure_closeness(offsets),
        measure_closeness(centre_offsets),
        xp.clip(gaps, -0.5, 1.5),
        compress(steps[:1]) / 2,
        xp.clip(4 * (target[4:5] - source[4:5]) * scale, -1, 1),
    ]
    flags = [steps == 1, target[5:7] != source[5:7], xp.abs(target[9:17] - source[9:17]) < 1]
    for near, far in ((source, target), (target, source)):
        centre = (far[:2] + far[2:4]) / 2
        for rulings in (near[9:13], near[13:17]):
            flags.append((centre < rulings[0::2]) | (centre > rulings[1::2]))
        flags.append((near[17:21:2] < centre[0]) & (centre[0] < near[18:21:2]))
    return xp.concat([*continuous, xp.asarray(xp.concat(flags), dtype=source.dtype)])


class Network:
    """The network with given `weights`, on NumPy arrays.

    Training overrides `xp` and the four primitives at the end with PyTorch's.
    """

    xp: Any = np

    def __init__(self, weights: Mapping[str, Tensor]) -> None:
        self.weights = weights
        self._layer_count = sum(name.endswith(".query.bias") for name in weights)

    def embed_edges(self, geometry: Tensor, sources: Tensor, targets: Tensor) -> Tensor:
        """Return one embedding for each pair of node indexes in `sources` and `targets`."""
        ends = (self.gather_columns(geometry.T, indexes) for indexes in (sources, targets))
        features = compute_edge_features(self.xp, *ends)
        return self._apply_perceptron("edge.in", "edge.out", features.T)

    def encode_nodes(
        self,
        features: Tensor,
        characters: Tensor,
        neighbours: Tensor,
        is_absent: Tensor,
        edges: Tensor,
    ) -> Tensor:
        """Return the state of each node after all layers of attention.

        `neighbours` and `is_absent` have one column for each slot, and `edges` is the result of
        `embed_edges` for these slots in row-major order.
        """
        xp, (node_count, slot_count) = self.xp, neighbours.shape
        edges = edges.reshape(node_count, slot_count, -1) + self.weights["slots"]
        is_present = xp.asarray(~is_absent, dtype=edges.dtype)[:, None, :]
        embedded = self.apply_linear("node.in", features)
        for position, table in enumerate(self.weights["characters"]):
            embedded += self.gather_rows(table, characters[:, position])
        state = self.apply_linear("node.out", self.rectify(embedded))
        for layer in range(self._layer_count):
            normalized = self._normalize_rows(state)
            messages = self.apply_linear(f"{layer}.message", normalized)
            queries = self.apply_linear(f"{layer}.query", normalized)
            gathered = self.apply_attention(messages, queries, neighbours, is_present, edges)
            state = state + self.apply_linear(f"{layer}.merge", gathered.reshape(node_count, -1))
            normalized = self._normalize_rows(state)
            state = state + self._apply_perceptron(f"{layer}.expand", f"{layer}.reduce", normalized)
        return self._normalize_rows(state)

    def apply_attention(
        self,
        messages: Tensor,
        queries: Tensor,
        neighbours: Tensor,
        is_present: Tensor,
        edges: Tensor,
    ) -> Tensor:
        """Return for each query and each head a weighted mean of the neighbours' keys."""
        keys = self.gather_rows(messages, neighbours)
        keys += edges
        keys = self.rectify(keys)
        scores = queries.reshape(len(keys), keys.shape[2], -1).mT @ keys.mT
        # Bounded scores need no subtraction of the maximum. The constant in the denominator lets a
        # head attend to nothing.
        attention = self.xp.exp(self.xp.tanh(scores / 32) * 12) * is_present
        return attention @ keys / (attention.sum(-1, keepdims=True) + 1)

    def classify_nodes(self, state: Tensor) -> Tensor:
        """Return the node logits for `state`, the result of `encode_nodes`."""
        return self._apply_perceptron("nodes.in", "nodes.out", state)

    def classify_pairs(
        self, state: Tensor, sources: Tensor, targets: Tensor, edges: Tensor
    ) -> Tensor:
        """Return the pair logits for nodes `sources` and `targets` with embeddings `edges`."""
        hidden = self.apply_linear("pairs.edge", edges)
        hidden += self.gather_rows(self.apply_linear("pairs.source", state), sources)
        hidden += self.gather_rows(self.apply_linear("pairs.target", state), targets)
        return self._apply_perceptron("pairs.hidden", "pairs.out", self.rectify(hidden))

    def _apply_perceptron(self, first: str, second: str, values: Tensor) -> Tensor:
        return self.apply_linear(second, self.rectify(self.apply_linear(first, values)))

    def _normalize_rows(self, values: Tensor) -> Tensor:
        return values / self.xp.sqrt((values * values).mean(-1, keepdims=True) + 1e-4)

    def apply_linear(self, name: str, values: Tensor) -> Tensor:
        result = values @ self.weights[f"{name}.weight"]
        result += self.weights[f"{name}.bias"]
        return result

    def rectify(self, values: Tensor) -> Tensor:
        """Apply ReLU in place."""
        flat = values.reshape(-1, copy=False)
        for start in range(0, len(flat), len(_ZEROS)):
            part = flat[start : start + len(_ZEROS)]
            np.maximum(part, _ZEROS[: len(part)], out=part)
        return values

    def gather_rows(self, values: Tensor, indexes: Tensor) -> Tensor:
        return values.take(indexes, 0, mode="clip")  # the quickest mode; none is clipped

    def gather_columns(self, values: Tensor, indexes: Tensor) -> Tensor:
        return values.take(indexes, 1, mode="clip")
