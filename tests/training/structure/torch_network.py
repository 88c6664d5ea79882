"""The structure network on PyTorch tensors: its sizes, initial weights and losses."""

import math

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits
from training.structure import pages
from training.structure.examples import Example

from pdfexorcist.analysis.structure.learned import network
from pdfexorcist.analysis.structure.learned.neighbours import NEIGHBOUR_COUNT
from pdfexorcist.analysis.structure.learned.text_features import (
    CHARACTER_CLASS_COUNT,
    CHARACTER_POSITION_COUNT,
)

LAYER_COUNT, HEAD_COUNT = 8, 4
STATE_SIZE, KEY_SIZE, PAIR_SIZE = 64, 32, 48


class TrainableNetwork(network.Network):
    xp = torch

    def apply_linear(self, name: str, values: torch.Tensor) -> torch.Tensor:
        return torch.addmm(self.weights[f"{name}.bias"], values, self.weights[f"{name}.weight"])

    def rectify(self, values: torch.Tensor) -> torch.Tensor:
        return values.relu_()

    def gather_rows(self, values: torch.Tensor, indexes: torch.Tensor) -> torch.Tensor:
        if values.is_cuda and len(values) > CHARACTER_CLASS_COUNT:  # the quicker gradient there
            return values.index_select(0, indexes.reshape(-1)).reshape(*indexes.shape, -1)
        return torch.nn.functional.embedding(indexes, values)

    def gather_columns(self, values: torch.Tensor, indexes: torch.Tensor) -> torch.Tensor:
        return values.gather(1, indexes.expand(len(values), -1))


def create_weights(example: Example) -> dict[str, torch.Tensor]:
    columns = example.geometry.T
    shapes = {
        "edge.in": (len(network.compute_edge_features(np, columns, columns)), PAIR_SIZE),
        "edge.out": (PAIR_SIZE, KEY_SIZE),
        "node.in": (example.features.shape[1], 2 * STATE_SIZE),
        "node.out": (2 * STATE_SIZE, STATE_SIZE),
        "nodes.in": (STATE_SIZE, PAIR_SIZE),
        "nodes.out": (PAIR_SIZE, 4),
        "pairs.edge": (KEY_SIZE, PAIR_SIZE),
        "pairs.source": (STATE_SIZE, PAIR_SIZE),
        "pairs.target": (STATE_SIZE, PAIR_SIZE),
        "pairs.hidden": (PAIR_SIZE, PAIR_SIZE // 2),
        "pairs.out": (PAIR_SIZE // 2, 4),
    }
    for layer in range(LAYER_COUNT):
        shapes |= {
            f"{layer}.message": (STATE_SIZE, KEY_SIZE),
            f"{layer}.query": (STATE_SIZE, KEY_SIZE * HEAD_COUNT),
            f"{layer}.merge": (KEY_SIZE * HEAD_COUNT, STATE_SIZE),
            f"{layer}.expand": (STATE_SIZE, 2 * STATE_SIZE),
            f"{layer}.reduce": (2 * STATE_SIZE, STATE_SIZE),
        }
    weights = {
        "slots": 0.5 * torch.randn(NEIGHBOUR_COUNT, KEY_SIZE),
        "characters": 0.2
        * torch.randn(CHARACTER_POSITION_COUNT, CHARACTER_CLASS_COUNT, 2 * STATE_SIZE),
    }
    for name, (inputs, outputs) in shapes.items():
        gain = 0.3 if name.endswith(("merge", "reduce", "query")) else 1.0
        weights[f"{name}.weight"] = gain * torch.randn(inputs, outputs) / math.sqrt(inputs)
        weights[f"{name}.bias"] = torch.zeros(outputs)
    return weights


def compute_losses(weights: dict[str, torch.Tensor], batch: list[torch.Tensor]) -> torch.Tensor:
    """Return each node's loss on the four node outputs and on the four outputs of its pairs."""
    model = TrainableNetwork(weights)
    features, characters, geometry, neighbours, labels, distant, offsets = batch
    neighbours, labels = neighbours.long() + offsets[:, None], labels.long()
    distant = (distant.long() + offsets[:, None]).reshape(-1, 2)
    own = torch.arange(len(labels), device=labels.device)[:, None].expand_as(neighbours)
    sources = torch.cat([own.reshape(-1), distant[:, 0]])
    targets = torch.cat([neighbours.reshape(-1), distant[:, 1]])
    edges = model.embed_edges(geometry, sources, targets)
    state = model.encode_nodes(
        features.float(),
        characters.long(),
        neighbours,
        neighbours == own,
        edges[: neighbours.numel()],
    )

    in_table = labels[:, pages.TABLE] >= 0
    spans = labels[:, 2:6:2] != labels[:, 3:6:2]
    is_header = labels[:, pages.HEADER]
    node_truth = torch.stack([in_table, is_header == 1, spans[:, 0], spans[:, 1]], 1)
    node_mask = torch.stack([torch.ones_like(in_table), is_header >= 0, in_table, in_table], 1)
    node_loss = binary_cross_entropy_with_logits(
        model.classify_nodes(state), node_truth.float(), reduction="none"
    )

    source, target = labels[sources], labels[targets]
    is_pair = (sources != targets) & in_table[sources] & in_table[targets]
    same_table = source[:, pages.TABLE] == target[:, pages.TABLE]
    overlaps = (source[:, 2:6:2] <= target[:, 3:6:2]) & (target[:, 2:6:2] <= source[:, 3:6:2])
    same_cell = source[:, pages.CELL] == target[:, pages.CELL]
    pair_truth = torch.stack([same_table, same_cell, overlaps[:, 0], overlaps[:, 1]], 1)
    pair_mask = torch.stack([is_pair, *[is_pair & same_table] * 3], 1)
    pair_loss = binary_cross_entropy_with_logits(
        model.classify_pairs(state, sources, targets, edges),
        pair_truth.float(),
        reduction="none",
    )
    pair_sums = torch.zeros_like(node_loss).index_add(0, sources, pair_loss * pair_mask)
    return torch.cat([node_loss * node_mask, pair_sums], 1)
