"""Connected components, cap height estimation and morphology helpers."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from pdfexorcist.model.geometry import Box

GreyImage = NDArray[Any]
"""A two-dimensional array of bytes."""
Array = NDArray[Any]


@dataclass(frozen=True)
class Components:
    """Each array has one entry per component. Component i has the label i + 1 in `labels`."""

    labels: Array
    x0: Array
    top: Array
    width: Array
    height: Array
    area: Array

    @property
    def x1(self) -> Array:
        return self.x0 + self.width

    @property
    def bottom(self) -> Array:
        return self.top + self.height

    @property
    def density(self) -> Array:
        """The fraction of its box that each component covers."""
        return np.asarray(self.area / (self.width * self.height))

    @property
    def centres(self) -> Array:
        return np.stack([self.x0 + self.width / 2, self.top + self.height / 2], axis=1)

    def to_mask(self, selected: Array) -> GreyImage:
        """Return an image that is 255 on the components for which `selected` is true."""
        return np.concatenate([[0], selected * 255]).astype(np.uint8).take(self.labels)

    def select_letters(self, cap: float) -> Array:
        """Return which components have the size of a letter at cap height `cap`, in pixels."""
        tall = (self.height > 0.5 * cap) & (self.height < 1.6 * cap)
        return np.asarray(tall & (self.width < 3 * cap) & (self.width > 0.08 * cap))


def find_components(mask: GreyImage) -> Components:
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask, connectivity=8)
    return Components(labels, *stats[1:].T)


def estimate_cap_height(components: Components) -> float | None:
    """Return the dominant cap height in pixels, or None if no component resembles text."""
    long, short = (
        np.maximum(components.width, components.height),
        np.minimum(components.width, components.height),
    )
    fill = components.area / (components.width * components.height)
    is_text = (long >= 6) & (fill > 0.15) & (fill < 0.8)
    is_letter = is_text & (long < 3 * short)
    # In very small text, each word can be one component.
    heights = components.height[is_letter if is_letter.any() else is_text & (short >= 6)]
    if not len(heights):
        return None
    # Weighting by height reduces the influence of specks.
    heights = np.sort(heights)
    weight = np.cumsum(heights)
    middle = heights[np.searchsorted(weight, weight[-1] / 2)]
    return float(np.percentile(heights[(heights > 0.6 * middle) & (heights < 1.6 * middle)], 80))


def find_neighbour_pairs(
    points: Array, near: float, far: float, tolerance: float
) -> tuple[Array, Array]:
    """Return index pairs of points `near` to `far` apart in x and within `tolerance` in y."""
    firsts, seconds = [], []
    span = np.ptp(points[:, 0]) + 2 * far
    for offset in (0.0, 0.5):
        key = np.floor(points[:, 1] / (2 * tolerance) + offset) * span + points[:, 0]
        order = np.argsort(key)
        other = order[np.minimum(np.searchsorted(key[order], key + near), len(key) - 1)]
        found = (key[other] - key >= near) & (key[other] - key <= far)
        found &= np.abs(points[other, 1] - points[:, 1]) < tolerance
        firsts.append(np.flatnonzero(found))
        seconds.append(other[found])
    return np.concatenate(firsts), np.concatenate(seconds)


def get_slices(box: Box) -> tuple[slice, slice]:
    """Return the array index of `box`, which is in pixels."""
    x0, top, x1, bottom = (max(0, round(edge)) for edge in box)
    return slice(top, bottom), slice(x0, x1)


def make_kernel(width: float, height: float) -> GreyImage:
    """A rectangle with odd sides, so that morphology shifts nothing."""
    return np.ones((int(height) | 1, int(width) | 1), np.uint8)


def apply_opening(image: GreyImage, width: float, height: float) -> GreyImage:
    """Remove the bright regions that cannot contain a `width` by `height` rectangle."""
    return np.asarray(cv2.morphologyEx(image, cv2.MORPH_OPEN, make_kernel(width, height)))


def apply_closing(image: GreyImage, width: float, height: float) -> GreyImage:
    """Remove the dark regions that cannot contain a `width` by `height` rectangle."""
    return np.asarray(cv2.morphologyEx(image, cv2.MORPH_CLOSE, make_kernel(width, height)))


def apply_threshold(image: GreyImage, level: GreyImage | float) -> GreyImage:
    """Return 255 where `image` exceeds `level`, and 0 elsewhere."""
    return (image > level).view(np.uint8) * np.uint8(255)


def downscale_image(image: GreyImage, factor: float) -> GreyImage:
    height, width = image.shape
    size = max(1, round(width / factor)), max(1, round(height / factor))
    return np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_AREA))


def resize_to_match(image: GreyImage, reference: GreyImage) -> GreyImage:
    return np.asarray(cv2.resize(image, reference.shape[::-1], interpolation=cv2.INTER_LINEAR))
