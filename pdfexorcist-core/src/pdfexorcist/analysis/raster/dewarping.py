"""Estimation of orientation, skew, perspective and curvature from letter positions."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.polynomial.legendre import legvander2d

from pdfexorcist.analysis.raster.components import Array, Components, find_neighbour_pairs
from pdfexorcist.analysis.raster.warp import MESH_STEP_PIXELS, Warp

_CURVE_DEGREES = (5, 2)
"""The degree of the lines' curve along the page, and of its change down the page."""
_MIN_LETTER_COUNT = 60
"""With fewer letters, only the skew is estimated."""


@dataclass(frozen=True)
class Pose:
    """Maps the image's pixels to a level page, on which the text spans about -1 to 1."""

    centre: Array
    half: Array
    """Half the text's width and height, in pixels."""
    angle: float
    curvature: Array | None = None
    shear: float = 0.0
    taper: float = 0.0

    def to_level(self, points: Array) -> Array:
        x, y = (_rotate_points(points - self.centre, self.angle) / self.half).T
        y = y + self._compute_deflection(x, y)
        return np.asarray(
            np.stack([(x - self.shear * y) / (1 + self.taper * y), y], axis=1) * self.half
        )

    def to_original(self, points: Array) -> Array:
        x, level = (points / self.half).T
        x, y = x * (1 + self.taper * level) + self.shear * level, level
        for _ in range(8):
            y = level - self._compute_deflection(x, y)
        return np.asarray(
            _rotate_points(np.stack([x, y], axis=1) * self.half, -self.angle) + self.centre
        )

    def _compute_deflection(self, x: Array, y: Array) -> Array | float:
        return 0.0 if self.curvature is None else _compute_basis(x, y) @ self.curvature


def _compute_basis(x: Array, y: Array) -> Array:
    # Clamped slightly outside the text area, where the polynomial diverges.
    terms = legvander2d(np.clip(x, -1.1, 1.1), np.clip(y, -1.1, 1.1), _CURVE_DEGREES)
    return terms[:, _CURVE_DEGREES[1] + 1 :]


def _rotate_points(points: Array, angle: float) -> Array:
    cos, sin = math.cos(angle), math.sin(angle)
    return np.asarray(points @ np.array([[cos, -sin], [sin, cos]]))


def is_sideways(components: Components, cap: float) -> bool:
    """Whether more letters have a close vertical neighbour than a close horizontal one."""
    size = np.maximum(components.width, components.height)
    centres = components.centres[(size > 0.6 * cap) & (size < 2 * cap)]
    if len(centres) < 4:
        return False
    horizontal_count, vertical_count = (
        len(find_neighbour_pairs(points, 0.3 * cap, 1.25 * cap, 0.35 * cap)[0])
        for points in (centres, centres[:, ::-1])
    )
    return vertical_count > 1.2 * horizontal_count


def _score_projection(values: Array, unit: float) -> float:
    """Return the energy of the histogram of `values`, smoothed over about `unit`."""
    counts = np.bincount(((values - values.min()) * 3 / unit).astype(int))
    return float(np.square(np.convolve(counts, (1, 2, 3, 2, 1))).sum())


def _estimate_skew(centres: Array, cap: float) -> float:
    """Return the skew in radians: from neighbour pairs, refined by the projection profile."""
    first, second = find_neighbour_pairs(centres, 0.4 * cap, 1.4 * cap, 1.0 * cap)
    dx, dy = (centres[second] - centres[first]).T
    best = float(np.median(np.arctan2(dy, dx))) if len(first) > _MIN_LETTER_COUNT else 0.0
    for reach, step in ((8, 0.25), (0.3, 0.03)):
        angles = best + np.radians(sorted(np.arange(-reach, reach + step, step), key=abs))
        best = max(
            angles, key=lambda a: _score_projection(_rotate_points(centres, a)[:, 1], 0.4 * cap)
        )
    return best


def estimate_pose(components: Components, cap: float) -> Pose:
    letters = components.select_letters(cap)
    centres = components.centres[letters]
    if len(centres) < 8:
        return Pose(np.zeros(2), np.ones(2), 0.0)
    angle = _estimate_skew(centres, cap)
    low, high = np.percentile(_rotate_points(centres, angle), (0.2, 99.8), axis=0)
    pose = Pose(
        _rotate_points((low + high) / 2, -angle), np.maximum((high - low) / 2, 4 * cap), angle
    )
    if len(centres) < _MIN_LETTER_COUNT:
        return pose
    bottoms = centres + np.stack([np.zeros(len(centres)), components.height[letters] / 2], axis=1)
    pose = _fit_curvature(pose, bottoms, cap)
    return _fit_perspective(pose, centres, components.width[letters], cap)


def _fit_curvature(pose: Pose, bottoms: Array, cap: float) -> Pose:
    """Fit the curvature that levels the letter `bottoms`, with pairs at increasing distances."""
    terms = _compute_basis(*(pose.to_level(bottoms) / pose.half).T)
    start = pose.to_level(bottoms)[:, 1]
    degrees = np.indices((_CURVE_DEGREES[0] + 1, _CURVE_DEGREES[1] + 1)).reshape(2, -1)[
        :, _CURVE_DEGREES[1] + 1 :
    ]
    regularizer = np.diag(0.002 * degrees.sum(axis=0) ** 3.0)
    curved, curvature = pose, np.zeros(terms.shape[1])
    for reaches in ((0.5, 1.5), (0.5, 1.5, 3), (1.5, 3, 6), (3, 6, 12), (3, 6, 12, 24)):
        level = curved.to_level(bottoms)
        links = [find_neighbour_pairs(level, r * cap, 2.2 * r * cap, 0.3 * cap) for r in reaches]
        first, second = (np.concatenate(side) for side in zip(*links, strict=True))
        rows, rise = terms[second] - terms[first], start[first] - start[second]
        for _ in range(4):
            # Iterative reweighting suppresses descenders and pairs from different lines.
            weighted = rows.T / (1 + ((rows @ curvature - rise) / (0.07 * cap)) ** 2)
            curvature = np.linalg.solve(weighted @ rows + regularizer, weighted @ rise)
        curved = replace(pose, curvature=curvature / pose.half[1])
    before, after = (
        _score_projection(p.to_level(bottoms)[:, 1], 0.25 * cap) for p in (pose, curved)
    )
    return curved if after > 1.05 * before else pose


def _fit_perspective(pose: Pose, centres: Array, widths: Array, cap: float) -> Pose:
    """Fit the shear and taper that align the words' left and right edges vertically."""
    level = pose.to_level(centres)
    first, second = find_neighbour_pairs(level, 0.1 * cap, 1.6 * cap, 0.6 * cap)
    edges = []
    for joined, side in ((second, -0.5), (first, 0.5)):
        ends = np.setdiff1d(np.arange(len(level)), joined)
        edges.append((level[ends, 0] + side * widths[ends], level[ends, 1] / pose.half[1]))
    if min(len(x) for x, _ in edges) < 12:
        return pose

    def score_alignment(parameters: tuple[float, float]) -> float:
        shear, taper = parameters
        return sum(
            _score_projection((x - shear * y) / (1 + taper * y), 0.4 * cap) for x, y in edges
        )

    best = (0.0, 0.0)
    reach = np.array([0.15 * pose.half[1], 0.15 * min(pose.half)])
    for steps in (12, 4, 4):
        shears, tapers = np.linspace(-reach, reach, 2 * steps + 1).T
        candidates = [(best[0] + s, best[1] + t / pose.half[0]) for s in shears for t in tapers]
        best, reach = max(candidates, key=score_alignment), reach / steps
    if score_alignment(best) < 1.1 * score_alignment((0.0, 0.0)):
        return pose
    return replace(pose, shear=best[0] / pose.half[0], taper=best[1])


def build_warp(pose: Pose, shape: tuple[int, ...], zoom: float) -> Warp:
    """Return the warp that applies `pose` to an image of `shape` and scales it by `zoom`."""
    height, width = shape
    outline = np.array([(x, y) for x in (0, width / 2, width) for y in (0, height / 2, height)])
    level = replace(pose, taper=0.0).to_level(outline)
    margin = abs(pose.taper) * pose.half[0] * np.array([1, 0])
    low, high = level.min(axis=0) - margin, level.max(axis=0) + margin
    columns, rows = np.ceil((high - low) * zoom / MESH_STEP_PIXELS).astype(int) + 1
    nodes = np.indices((rows, columns))[::-1].reshape(2, -1).T * MESH_STEP_PIXELS / zoom + low
    return Warp(pose.to_original(nodes).reshape(rows, columns, 2))
