"""The edges of the page graph: each node's nearest neighbours in eight directions."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]

_AXIS_RANKS = (0, 1, 2, 5)
"""Along a text line or a column, the ranks by distance of the nodes that become neighbours."""
_DIAGONAL_COUNT = 2
NEIGHBOUR_COUNT = 4 * len(_AXIS_RANKS) + 8 * _DIAGONAL_COUNT
LEFT, RIGHT, UP, DOWN = (direction * len(_AXIS_RANKS) for direction in range(4))
"""The slot of the nearest neighbour in each direction."""

IS_NEAR_SLOT = np.array([rank < 2 for rank in _AXIS_RANKS] * 4 + [True, False] * 8)
"""Marks the two nearest neighbours along each axis and the nearest in each diagonal direction."""

_BLOCK_NODES = 64
_WINDOW_NODES = 160
"""Neighbours are sought this many nodes before and after a block, so that time stays linear."""
_EXCLUDED = np.float32(1e9)
_LINE_OVERLAP = 0.45
"""The share of the lower height by which two nodes of one text line overlap vertically."""
_CROSS_AXIS_WEIGHTS = (6.0, 0.3)
"""Vertical against horizontal distance, for shallow and for steep diagonal neighbours."""


def find_neighbours(boxes: Array) -> Array:
    """Return the indexes of each node's neighbours, with its own index in an empty slot.

    `boxes` has one row (x0, top, x1, bottom) for each node, sorted by vertical centre.
    """
    blocks = []
    for start in range(0, len(boxes), _BLOCK_NODES):
        stop, first = min(start + _BLOCK_NODES, len(boxes)), max(0, start - _WINDOW_NODES)
        found = _find_block_neighbours(boxes[start:stop], boxes[first : stop + _WINDOW_NODES])
        blocks.append(np.where(found < 0, np.arange(start, stop)[:, None], found + first))
    return np.concatenate(blocks)


def _find_block_neighbours(boxes: Array, candidates: Array) -> Array:
    x0, top, x1, bottom = np.ascontiguousarray(boxes.T)[:, :, None]
    other_x0, other_top, other_x1, other_bottom = np.ascontiguousarray(candidates.T)[:, None]
    gap_x = np.maximum(other_x0 - x1, x0 - other_x1)
    gap_y = np.maximum(other_top - bottom, top - other_bottom)
    dx, dy = (other_x0 + other_x1) - (x0 + x1), (other_top + other_bottom) - (top + bottom)
    level = gap_y < -_LINE_OVERLAP * np.minimum(bottom - top, other_bottom - other_top)
    stacked = (gap_x < 0) & ~level
    diagonal = ~(level | stacked)
    left, right, above, below = dx < 0, dx > 0, dy < 0, dy > 0
    distance_y = np.abs(dy) / 2
    vertical_cost = distance_y + 0.01 * np.abs(dx)

    axis_costs = np.stack(
        [np.where(level & side, gap_x, _EXCLUDED) for side in (left, right)]
        + [np.where(stacked & side, vertical_cost, _EXCLUDED) for side in (above, below)]
    )
    slots = [_select_ranks(axis_costs, max(_AXIS_RANKS) + 1)[..., _AXIS_RANKS]]
    quadrants = np.stack([diagonal & x & y for x in (left, right) for y in (above, below)])
    for weight in _CROSS_AXIS_WEIGHTS:
        costs = np.where(quadrants, gap_x + weight * distance_y, _EXCLUDED)
        slots.append(_select_ranks(costs, _DIAGONAL_COUNT, quadrants))
    return np.hstack([part.transpose(1, 0, 2).reshape(len(boxes), -1) for part in slots])


def _select_ranks(costs: Array, count: int, allowed: Array | None = None) -> Array:
    """Return the indexes of the `count` lowest `costs` on the last axis, or -1 where excluded.

    The selected entries are overwritten in `costs` and cleared in `allowed`.
    """
    flat = costs.reshape(-1, copy=False)
    offsets = np.arange(0, flat.size, costs.shape[-1]).reshape(costs.shape[:-1])
    ranks = []
    for _ in range(count):
        nearest = costs.argmin(-1)
        ranks.append(np.where(flat[offsets + nearest] < _EXCLUDED, nearest, -1))
        flat[offsets + nearest] = _EXCLUDED
        if allowed is not None:
            allowed.reshape(-1, copy=False)[offsets + nearest] = False
    return np.stack(ranks, -1)


def pair_with_groups(boxes: Array, sources: Array, members: Array, groups: Array) -> Array:
    """Return pairs (2 × n) of each node in `sources` with the nearest node of every group.

    `members` are node indexes, and `groups` gives the row or column of each. These pairs reach
    further than the graph's edges, as a spanning cell must.
    """
    centres = (boxes[:, :2] + boxes[:, 2:4]) / 2
    distances = np.abs(centres[sources, None] - centres[members]).sum(-1)
    pairs = []
    for group in np.unique(groups):
        (indexes,) = np.nonzero(groups == group)
        pairs.append(np.stack([sources, members[indexes[distances[:, indexes].argmin(1)]]]))
    return np.hstack(pairs)
