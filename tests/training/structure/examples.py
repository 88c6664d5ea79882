"""Training examples for the structure network."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from training.structure.pages import FIRST_COLUMN, FIRST_ROW, TABLE, LabelledPage

from pdfexorcist.analysis.structure.learned.graph import build_graph
from pdfexorcist.analysis.structure.learned.neighbours import pair_with_groups
from pdfexorcist.analysis.structure.oriented_page import OrientedPage

_DISTANT_PAIRS_PER_NODE = 2


class Example(NamedTuple):
    features: np.ndarray
    characters: np.ndarray
    geometry: np.ndarray
    neighbours: np.ndarray
    labels: np.ndarray
    distant_pairs: np.ndarray
    """`_DISTANT_PAIRS_PER_NODE` pairs for each node, padded with pairs of a node with itself."""


def build_example(page: LabelledPage, seed: int) -> Example | None:
    oriented = OrientedPage(page.layout, page.turn)
    if not oriented.phrases:
        return None
    graph = build_graph(oriented)
    labels = page.labels[[node[0].index for node in graph.nodes]]
    random = np.random.default_rng(seed)
    found = list(_find_distant_pairs(graph.geometry, labels, random))
    pairs = np.zeros((_DISTANT_PAIRS_PER_NODE * len(labels), 2), np.int16)
    if found:
        chosen = random.permutation(np.hstack(found).T)[: len(pairs)]
        pairs[: len(chosen)] = chosen
    return Example(
        graph.features.astype(np.float16),
        graph.characters.astype(np.int8),
        graph.geometry,
        graph.neighbours.astype(np.int16),
        labels,
        pairs.reshape(len(labels), -1),
    )


def _find_distant_pairs(
    geometry: np.ndarray, labels: np.ndarray, random: np.random.Generator
) -> Iterator[np.ndarray]:
    """Yield the pairs that the decoder asks about: spanning cells against each row or column."""
    for table in range(labels[:, TABLE].max() + 1):
        in_table = labels[:, TABLE] == table
        for first in (FIRST_ROW, FIRST_COLUMN):
            spans = labels[:, first] != labels[:, first + 1]
            sources = np.flatnonzero(in_table & (spans | (random.random(len(labels)) < 0.02)))
            members = np.flatnonzero(in_table & ~spans)
            if len(sources) and len(members):
                yield pair_with_groups(geometry, sources, members, labels[members, first])


def build_batch(examples: Sequence[Example]) -> list[np.ndarray]:
    """Return the concatenated fields of `examples`, and the first index of each node's page."""
    sizes = [len(example.labels) for example in examples]
    offsets = np.repeat(np.cumsum([0, *sizes[:-1]]), sizes)
    return [*map(np.concatenate, zip(*examples, strict=True)), offsets]
