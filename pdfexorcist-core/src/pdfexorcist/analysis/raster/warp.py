"""The mapping between the dewarped page and the original page."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from pdfexorcist.analysis.raster.components import Array, GreyImage
from pdfexorcist.model.geometry import Box, PixelBox

MESH_STEP_PIXELS = 32
"""The distance between two mesh nodes on the dewarped page."""


@dataclass(frozen=True)
class Warp:
    mesh: Array
    """mesh[j, i] is the original position of the dewarped pixel (i, j) * MESH_STEP_PIXELS."""

    @property
    def size(self) -> tuple[int, int]:
        return (self.mesh.shape[1] - 1) * MESH_STEP_PIXELS, (
            self.mesh.shape[0] - 1
        ) * MESH_STEP_PIXELS

    @property
    def turn(self) -> int:
        """Clockwise quarter turns from upright of the original's text."""
        dx, dy = self.mesh[0, -1] - self.mesh[0, 0]
        return round(math.atan2(dy, dx) / (math.pi / 2)) % 4

    def map_boxes_to_original(self, boxes: Sequence[PixelBox]) -> list[Box]:
        """Return the axis-aligned bounds of each of `boxes` on the original page."""
        return [Box(*edges) for edges in _get_bounds(self.to_original(_get_corners(boxes)))]

    def map_boxes_to_dewarped(self, boxes: Sequence[Box]) -> list[PixelBox]:
        return [PixelBox(*edges) for edges in _get_bounds(self.to_dewarped(_get_corners(boxes)))]

    def to_original(self, points: Array) -> Array:
        """Interpolate `points` bilinearly inside the mesh, and extrapolate outside it."""
        at = points / MESH_STEP_PIXELS
        node = np.clip(np.floor(at), 0, np.array(self.mesh.shape[1::-1]) - 2).astype(int)
        (i, j), (u, v) = node.T, (at - node).T[..., None]
        upper = self.mesh[j, i] * (1 - u) + self.mesh[j, i + 1] * u
        lower = self.mesh[j + 1, i] * (1 - u) + self.mesh[j + 1, i + 1] * u
        return np.asarray(upper * (1 - v) + lower * v)

    def to_dewarped(self, points: Array) -> Array:
        """The inverse of `to_original`, by Newton's method."""
        guess = np.tile(np.array(self.size) / 2, (len(points), 1))
        for _ in range(6):
            mapped = self.to_original(guess)
            jacobian = np.stack([self.to_original(guess + d) - mapped for d in np.eye(2)], axis=-1)
            guess += (np.linalg.pinv(jacobian) @ (points - mapped)[..., None])[..., 0]
        return np.asarray(guess)

    def dewarp_image(
        self, image: GreyImage, scale: float, *, border: int = 0, shrink: int = 1
    ) -> GreyImage:
        """Resample an image that has `scale` pixels to each unit of the original."""
        width, height = (side // shrink for side in self.size)
        step = MESH_STEP_PIXELS // shrink
        # `resize` puts the first node half a step inside the image.
        nodes = (self.mesh * scale - 0.5).astype(np.float32)
        dense = cv2.resize(nodes, None, fx=step, fy=step, interpolation=cv2.INTER_LINEAR)
        coordinates = dense[step // 2 :, step // 2 :][:height, :width]
        return np.asarray(cv2.remap(image, coordinates, None, cv2.INTER_CUBIC, borderValue=border))


def _get_corners(boxes: Sequence[Box] | Sequence[PixelBox]) -> Array:
    return np.array(boxes, float).reshape(-1, 4)[:, [0, 1, 2, 1, 0, 3, 2, 3]].reshape(-1, 2)


def _get_bounds(corners: Array) -> list[list[float]]:
    points = corners.reshape(-1, 4, 2)
    return list(np.hstack([points.min(axis=1), points.max(axis=1)]).tolist())
