"""A page as a graph: words as nodes, with their features and their nearest neighbours."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pdfexorcist.analysis.structure.learned.neighbours import (
    DOWN,
    LEFT,
    RIGHT,
    UP,
    Array,
    find_neighbours,
)
from pdfexorcist.analysis.structure.learned.text_features import (
    CHARACTER_POSITION_COUNT,
    NUMERIC_FEATURE,
    compute_text_features,
)
from pdfexorcist.analysis.structure.oriented_page import OrientedPage
from pdfexorcist.analysis.structure.phrases import Phrase, Word
from pdfexorcist.analysis.structure.rulings import SegmentIndex
from pdfexorcist.model.geometry import Box

_WORD_SPACE_EMS = 0.52
"""The widest gap across which a lower-case or caseless word joins the node before it."""
_MIN_RUNNING_TEXT_WORDS = 7
_ALIGNMENT_POINTS, _REPETITION_POINTS = 0.6, 4.0
_NO_RULING_POINTS = 1e4
"""The distance that stands for an absent ruling."""
_MAX_DRAWINGS = 1500
"""Rulings of one direction, or shapes of one kind, beyond this count are subsampled."""


@dataclass(frozen=True, kw_only=True)
class PageGraph:
    nodes: list[list[Word]]
    """The words of each node, from the top of the page."""
    phrases: Array
    """The index of the phrase that each node is part of."""
    features: Array
    """Real-valued features, one row for each node."""
    characters: Array
    """The classes of each node's first and last characters."""
    geometry: Array
    """What `compute_edge_features` reads of each node. Its first four columns are the box."""
    neighbours: Array

    @property
    def rulings(self) -> Array:
        """The positions of each node's nearest drawn rulings: left, top, right and bottom."""
        return self.geometry[:, [9, 11, 10, 12]]

    @property
    def is_numeric(self) -> Array:
        return self.features[:, NUMERIC_FEATURE] > 0


def build_graph(page: OrientedPage) -> PageGraph:
    """Return the graph of `page`, which must have at least one phrase."""
    split = [list(_split_phrase(phrase)) for phrase in page.phrases]
    nodes = [node for parts in split for node in parts]
    measures = np.array([_measure_node(node) for node in nodes], np.float32)
    order = np.argsort(measures[:, 1] + measures[:, 3], kind="stable")
    nodes, measures = [nodes[index] for index in order], measures[order]
    boxes, size = measures[:, :4], measures[:, 4]
    texts = [" ".join([word.text for word in node]) for node in nodes]
    text_features = np.array([compute_text_features(text) for text in texts], np.float32)
    neighbours = find_neighbours(boxes)

    centre_x, centre_y = (boxes[:, 0] + boxes[:, 2]) / 2, (boxes[:, 1] + boxes[:, 3]) / 2
    # Each has the axes (side: before or after, attribute, node).
    vertical, horizontal, vertical_fill, horizontal_fill = (
        _find_nearest_rulings(rulings, is_drawn, *centres)
        for is_drawn in (True, False)
        for rulings, centres in (
            (page.vertical_rulings, (centre_x, centre_y)),
            (page.horizontal_rulings, (centre_y, centre_x)),
        )
    )
    x_edges, y_edges = boxes[:, 0::2].T, boxes[:, 1::2].T
    distances = [
        *(np.abs(nearest[:, 0] - x_edges) for nearest in (vertical, vertical_fill)),
        *(np.abs(nearest[:, 0] - y_edges) for nearest in (horizontal, horizontal_fill)),
        *(np.abs(side[1:3] - x_edges) for side in horizontal),
        *(np.abs(side[1:3] - y_edges) for side in vertical),
        np.abs(vertical[:, 0].mean(0) - centre_x),
        np.abs(horizontal[:, 0].mean(0) - centre_y),
        *(np.abs(side[1:3].mean(0) - centre_x) for side in horizontal),
        boxes[:, 2] - boxes[:, 0],
    ]
    width = (boxes[:, 2] - boxes[:, 0]) / size / np.array([len(text) for text in texts])
    features = np.vstack(
        [
            text_features[:, CHARACTER_POSITION_COUNT:].T,
            np.log1p(np.minimum(2 * np.vstack(distances) / size, 200)) / 3,
            np.minimum(horizontal[:, 3], 2),
            measures[:, 5:7].T,
            2 * np.log(size / page.em).clip(-1, 1),
            np.minimum(width, 2),
            np.abs(width - 0.6) < 0.012,
            ((x_edges - page.box.x0) / page.box.width).clip(0, 1),
            ((centre_y - page.box.top) / page.box.height).clip(0, 1),
            np.full(len(nodes), np.log(len(nodes)) / 4),
            *(_count_aligned(values) for values in (*x_edges, centre_x, boxes[:, 3])),
            _measure_gaps(boxes, size, neighbours),
            _find_repetitions(texts, centre_x, boxes, size),
            _describe_drawings(page, centre_x, centre_y, size),
        ]
    )
    rulings = (vertical, horizontal, vertical_fill, horizontal_fill)
    geometry = np.vstack([measures.T, *(each[:, 0] for each in rulings), *horizontal[:, 1:3]])
    return PageGraph(
        nodes=nodes,
        phrases=np.repeat(np.arange(len(split)), list(map(len, split)))[order],
        features=np.ascontiguousarray(features.T, np.float32),
        characters=text_features[:, :CHARACTER_POSITION_COUNT].astype(np.int64),
        geometry=np.ascontiguousarray(geometry.T, np.float32),
        neighbours=neighbours,
    )


def _split_phrase(phrase: Phrase) -> Iterator[list[Word]]:
    """Yield one node for each word, except that running text and rotated text stay together."""
    node = phrase.words[:1]
    for word in phrase.words[1:]:
        previous, initial = node[-1], word.text[0]
        if word.turn or (
            len(phrase.words) >= _MIN_RUNNING_TEXT_WORDS
            and initial.isalpha()
            and not initial.isupper()
            and word.x0 - previous.x1 < _WORD_SPACE_EMS * word.size
            and abs(word.index - previous.index) == 1
            and not previous.text[-1].isdigit()
            and len(previous.text) + len(word.text) > 3
        ):
            node.append(word)
        else:
            yield node
            node = [word]
    yield node


def _measure_node(node: list[Word]) -> tuple[float, ...]:
    """Return the box, font size, boldness, rotation flag and first and last drawing index."""
    first, last = node[0], node[-1]
    top, bottom = min(first.top, last.top), max(first.bottom, last.bottom)
    x0, x1 = min(first.x0, last.x0), max(first.x1, last.x1)
    return x0, top, x1, bottom, first.size, first.bold, first.turn > 0, first.index, last.index


def _find_nearest_rulings(
    rulings: SegmentIndex, is_drawn: bool, across: Array, along: Array
) -> Array:
    """Return the position, start, end and thickness of the ruling on each side of each point.

    `is_drawn` selects drawn lines; otherwise the edges of fills are used.
    """
    selected = [ruling for ruling in rulings if (ruling.thickness > 0) == is_drawn]
    nearest = np.zeros((2, 4, len(across)), np.float32)
    nearest[0, 0], nearest[1, 0] = -_NO_RULING_POINTS, 2 * _NO_RULING_POINTS
    nearest[:, 1:3] = -_NO_RULING_POINTS
    if not selected:
        return nearest
    segments = np.array(selected[:: len(selected) // _MAX_DRAWINGS + 1], np.float32)
    passes = (segments[:, 1] <= along[:, None]) & (along[:, None] <= segments[:, 2])
    is_after = segments[:, 0] > across[:, None]
    before, after = passes & ~is_after, passes & is_after
    last_before = len(segments) - 1 - before[:, ::-1].argmax(1)
    nearest[0] = np.where(before.any(1), segments[last_before].T, nearest[0])
    nearest[1] = np.where(after.any(1), segments[after.argmax(1)].T, nearest[1])
    return nearest


def _count_aligned(values: Array) -> Array:
    """Return for each coordinate the logarithm of the number of nodes that share it."""
    ordered = np.sort(values)
    low, high = (np.searchsorted(ordered, values + sign * _ALIGNMENT_POINTS) for sign in (-1, 1))
    counts: Array = np.log(np.maximum(high - low, 1)) / 3
    return counts


def _measure_gaps(boxes: Array, size: Array, neighbours: Array) -> Array:
    """Return the logarithmic gap to the nearest node on each side, large where there is none."""
    nearest = neighbours[:, [LEFT, UP, RIGHT, DOWN]]
    gaps = (boxes[nearest, [2, 3, 0, 1]] - boxes) * [-1, -1, 1, 1] / size[:, None]
    gaps = np.where(nearest == np.arange(len(boxes))[:, None], 60, gaps.clip(-0.2, 40))
    scaled: Array = np.log1p(3 * gaps.T) / 2
    return scaled


def _find_repetitions(texts: list[str], centre_x: Array, boxes: Array, size: Array) -> Array:
    """Return how far above, below, left and right each node's text recurs, or 0 if it does not.

    A header that recurs marks the start of another table.
    """
    numbers: dict[str, int] = {}
    keys = np.array([numbers.setdefault(text, len(numbers)) for text in texts])
    repetitions = np.zeros((4, len(texts)), np.float32)
    for index, (across, along) in enumerate(((centre_x, boxes[:, 3]), (boxes[:, 3], centre_x))):
        tracks = np.round(across / _REPETITION_POINTS)
        order = np.lexsort((along, tracks, keys))
        before, after = order[:-1], order[1:]
        is_same = (keys[before] == keys[after]) & (tracks[before] == tracks[after])
        distances = np.log1p((along[after] - along[before]).clip(0) / size[after]) / 3 + 0.3
        repetitions[2 * index, after] = repetitions[2 * index + 1, before] = is_same * distances
    return repetitions


def _describe_drawings(page: OrientedPage, x: Array, y: Array, size: Array) -> Array:
    """Return the darkness of the fill under each point, and counts of the shapes around it."""

    def measure_distances(boxes: list[Box]) -> Array:
        sample = boxes[:: len(boxes) // _MAX_DRAWINGS + 1]
        x0, top, x1, bottom = np.array(sample, np.float32).reshape(-1, 4).T[:, :, None]
        distance = np.maximum(np.maximum(x0 - x, x - x1), np.maximum(top - y, y - bottom))
        in_ems: Array = distance / size
        return in_ems

    fills = page.fills[: _MAX_DRAWINGS - 1]
    darkness = np.array([1.2 - sum(fill.colour) / 765 for fill in fills], np.float32)
    to_fills = measure_distances([fill.box for fill in fills])
    to_curves, to_pictures = measure_distances(page.curves), measure_distances(page.pictures)
    under = to_fills <= 0
    counts = [(to_curves <= ems).sum(0) for ems in (0, 2, 8)]
    counts += [(to_pictures <= ems).sum(0) for ems in (0, 4)]
    counts.append((to_fills <= 3).sum(0))
    return np.vstack([(under * darkness[:, None]).max(0, initial=0), np.log1p(counts) / 2])
