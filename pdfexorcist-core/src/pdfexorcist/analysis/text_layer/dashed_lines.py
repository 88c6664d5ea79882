"""Merging of the dots, dashes and short segments that draw one line into a single ruling."""

from dataclasses import replace
from itertools import compress

import numpy as np

from pdfexorcist.analysis.text_layer.drawings import MAX_RULING_THICKNESS_PT, Drawings
from pdfexorcist.model.box_arrays import Array, get_extents, to_box_array
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.layout import Ruling

_MAX_DASH_LENGTH_PT = 12
_MAX_GAP_PT = 5
_MAX_OFFSET_PT = 0.25  # between the centre lines of two dashes
_MIN_DASH_COUNT = 4
_MIN_LINE_LENGTH_PT = 6


def merge_dashed_lines(drawings: Drawings) -> Drawings:
    """Replace each collinear run of short rulings or round dots with one ruling."""
    boxes = to_box_array([*(ruling.box for ruling in drawings.rulings), *drawings.curves])
    extents, ruling_count = get_extents(boxes), len(drawings.rulings)
    max_lengths = np.full(len(boxes), MAX_RULING_THICKNESS_PT)
    max_lengths[:ruling_count] = _MAX_DASH_LENGTH_PT
    is_dash = extents.max(axis=1, initial=0) <= max_lengths
    if is_dash.sum() < _MIN_DASH_COUNT:
        return drawings
    is_kept, lines = np.ones(len(boxes), bool), []
    for axis in (0, 1):
        # A dot can belong to both directions, as it does where two dotted lines cross.
        is_parallel = extents[:, 1 - axis] <= np.maximum(extents[:, axis], 1) + 0.5
        is_parallel &= extents[:, 1 - axis] <= MAX_RULING_THICKNESS_PT
        for members in _find_runs(boxes, np.flatnonzero(is_dash & is_parallel), axis):
            line = np.median(boxes[members], axis=0)
            line[[axis, axis + 2]] = boxes[members, axis].min(), boxes[members, axis + 2].max()
            if line[axis + 2] - line[axis] >= _MIN_LINE_LENGTH_PT:
                lines.append(Ruling(Box(*line.tolist())))
                is_kept[members] = False
    return replace(
        drawings,
        rulings=[*compress(drawings.rulings, is_kept[:ruling_count].tolist()), *lines],
        curves=list(compress(drawings.curves, is_kept[ruling_count:].tolist())),
    )


def _find_runs(boxes: Array, indexes: Array, axis: int) -> list[Array]:
    """Group the `boxes` at `indexes` into runs along `axis`, where 0 is horizontal."""
    centres = (boxes[indexes, 1 - axis] + boxes[indexes, 3 - axis]) / 2
    order = np.argsort(centres)
    lanes = np.cumsum(np.diff(centres[order], prepend=-np.inf) > _MAX_OFFSET_PT)
    in_lane_order = np.lexsort((boxes[indexes[order], axis], lanes))
    order, lanes = order[in_lane_order], lanes[in_lane_order]
    indexes, centres = indexes[order], centres[order]
    is_break = (np.diff(lanes) != 0) | (abs(np.diff(centres)) > _MAX_OFFSET_PT)
    is_break |= boxes[indexes[1:], axis] - boxes[indexes[:-1], axis + 2] > _MAX_GAP_PT
    bounds = np.concatenate([[0], np.flatnonzero(is_break) + 1, [len(indexes)]])
    long_runs = np.flatnonzero(np.diff(bounds) >= _MIN_DASH_COUNT)
    return [indexes[bounds[run] : bounds[run + 1]] for run in long_runs]
