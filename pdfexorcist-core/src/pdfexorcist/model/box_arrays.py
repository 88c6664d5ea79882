"""Operations on box arrays, which have one (x0, top, x1, bottom) row per box, in points."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdfexorcist.model.geometry import Box

type Array = NDArray[Any]


def to_box_array(boxes: Iterable[Box]) -> Array:
    return np.fromiter(chain.from_iterable(boxes), float).reshape(-1, 4)


def get_bounding_box(boxes: Array) -> Box:
    """Return the smallest box that contains all `boxes`, which must not be empty."""
    return Box(*boxes[:, :2].min(axis=0).tolist(), *boxes[:, 2:].max(axis=0).tolist())


def get_centres(boxes: Array) -> Array:
    return np.asarray((boxes[:, :2] + boxes[:, 2:]) / 2)


def get_extents(boxes: Array) -> Array:
    """Return one (width, height) row per box."""
    return boxes[:, 2:] - boxes[:, :2]


def is_centred_in(boxes: Array, area: Box) -> Array:
    """Return the mask of the boxes whose centre is in `area`."""
    x, y = get_centres(boxes).T
    return np.asarray((x >= area.x0) & (x <= area.x1) & (y >= area.top) & (y <= area.bottom))


def intersects(boxes: Array, area: Box) -> Array:
    """Return the mask of the boxes that overlap or touch `area`."""
    x0, top, x1, bottom = boxes.T
    return np.asarray(
        (x1 >= area.x0) & (x0 <= area.x1) & (bottom >= area.top) & (top <= area.bottom)
    )


def find_intersected_areas(boxes: Array, areas: Sequence[Box]) -> Array:
    """Return the index of the first of `areas` that each box overlaps or touches, or -1."""
    indexes = np.full(len(boxes), -1)
    for index, area in reversed(list(enumerate(areas))):
        indexes[intersects(boxes, area)] = index
    return indexes


def transform_boxes(corners: Array, matrix: Sequence[float]) -> Array:
    """Return the bounding boxes of (x, y, x, y) rectangles after the PDF transform `matrix`."""
    a, b, c, d, e, f = matrix
    xs, ys = corners.T[[0, 2, 0, 2]].astype(float), corners.T[[1, 1, 3, 3]].astype(float)
    xs, ys = a * xs + c * ys + e, b * xs + d * ys + f
    boxes = np.stack([xs.min(0), ys.min(0), xs.max(0), ys.max(0)], axis=1)
    return np.asarray(np.nan_to_num(boxes))
