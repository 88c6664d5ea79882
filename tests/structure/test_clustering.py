"""Correlation clustering and the neighbour graph."""

from itertools import combinations

import numpy as np
import pytest

from pdfexorcist.analysis.structure.learned.clustering import cluster_nodes
from pdfexorcist.analysis.structure.learned.neighbours import DOWN, LEFT, RIGHT, UP, find_neighbours


def list_groups(labels):
    return sorted(np.flatnonzero(labels == label).tolist() for label in set(labels.tolist()))


@pytest.mark.parametrize("seed", range(20))
def test_planted_clusters_are_recovered_despite_weak_wrong_edges(seed):
    random = np.random.default_rng(seed)
    expected = random.permutation(
        np.repeat(np.arange(random.integers(1, 6)), random.integers(8, 30))
    )
    pairs = np.array(list(combinations(range(len(expected)), 2))).T
    weights = np.where(expected[pairs[0]] == expected[pairs[1]], 6.0, -6.0)
    weights[random.random(len(weights)) < 0.05] *= -0.3
    assert list_groups(cluster_nodes(len(expected), pairs, weights)) == list_groups(expected)


def test_one_positive_edge_does_not_outweigh_several_negative_ones():
    pairs = np.array([[0, 2, 1, 0, 0, 1], [1, 3, 2, 2, 3, 3]])
    weights = np.array([5.0, 5.0, 3.0, -2.0, -2.0, -2.0])
    assert list_groups(cluster_nodes(4, pairs, weights)) == [[0, 1], [2, 3]]


def test_nodes_without_edges_stay_apart():
    assert list_groups(cluster_nodes(3, np.zeros((2, 0), int), np.zeros(0))) == [[0], [1], [2]]


def test_nearest_neighbours_in_a_regular_grid_cross_block_boundaries():
    row_count, column_count = 60, 12
    rows, columns = np.divmod(np.arange(row_count * column_count), column_count)
    boxes = np.stack([columns * 40, rows * 12, columns * 40 + 25, rows * 12 + 10], 1)
    neighbours = find_neighbours(boxes.astype(np.float32))
    own = np.arange(len(boxes))
    assert (neighbours[:, LEFT] == own - (columns > 0)).all()
    assert (neighbours[:, RIGHT] == own + (columns < column_count - 1)).all()
    assert (neighbours[:, UP] == own - column_count * (rows > 0)).all()
    assert (neighbours[:, DOWN] == own + column_count * (rows < row_count - 1)).all()
