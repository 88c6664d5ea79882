"""Detection of vertical and diagonal text lines, such as column headers, on an upright page.

Each such line is erased and copied, upright, to an extension below the page image. Line
segmentation and OCR then treat it as any other line.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from pdfexorcist.analysis.raster.components import (
    Array,
    Components,
    GreyImage,
    find_components,
    make_kernel,
)
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.raster import RotatedPatch

# Lengths are in cap heights.
_LETTER_GAP, _WORD_GAP, _PATCH_MARGIN = 0.3, 0.75, 0.6
_MIN_WORD_LENGTH, _MIN_THICKNESS, _MAX_THICKNESS = 1.9, 0.5, 2.0
_MIN_DIAGONAL_LENGTH = 4
_MIN_DIAGONAL_COUNT = 3
_MIN_STROKE_COUNT = 3
"""Along a word's centre line."""
_MAX_LETTER_ASPECT = 1.15
"""A rotated letter's height over its width. Upright digits in a column exceed it."""


class RotatedLine(NamedTuple):
    angle: float
    """The reading direction in radians, counterclockwise from the x axis."""
    bounds: Box
    """In pixels, in the frame that `_get_axes(angle)` spans."""


def remove_diagonal_rulings(
    strength: GreyImage, mask: GreyImage, cap: float
) -> tuple[float | None, list[Box]]:
    """Erase a row of parallel diagonal rulings from `strength` and `mask`, in place.

    Returns their angle, and for each a vertical ruling at its lower end. Other diagonals, such as
    those of a chart, are kept.
    """
    components = find_components(mask)
    is_long = np.minimum(components.width, components.height) > _MIN_DIAGONAL_LENGTH * cap / 1.5
    is_long &= components.area < 0.15 * components.width * components.height
    segments = [_fit_segment(components, index, cap) for index in np.flatnonzero(is_long).tolist()]
    rising = np.array([segment for segment in segments if segment is not None]).reshape(-1, 4)
    if len(rising) < _MIN_DIAGONAL_COUNT:
        return None, []
    angles = np.arctan2(rising[:, 1] - rising[:, 3], rising[:, 2] - rising[:, 0])
    angle, bottom = float(np.median(angles)), float(np.median(rising[:, 1]))
    parallel = rising[(abs(angles - angle) < 0.04) & (abs(rising[:, 1] - bottom) < cap)]
    if len(parallel) < _MIN_DIAGONAL_COUNT:
        return None, []
    for x0, y0, x1, y1 in parallel.round().astype(int).tolist():
        for image in (strength, mask):
            cv2.line(image, (x0, y0), (x1, y1), 0, round(0.3 * cap))
    top, margin = float(np.median(parallel[:, 3])), 0.2 * cap
    return angle, [
        Box(x - 1, top - margin, x + 1, bottom + margin) for x in parallel[:, 0].tolist()
    ]


def _fit_segment(components: Components, index: int, cap: float) -> list[float] | None:
    """Return the lower and the upper end of a component that is mostly one rising line."""
    x0, top = components.x0[index], components.top[index]
    labels = components.labels[top : components.bottom[index], x0 : components.x1[index]]
    points = (np.argwhere(labels == index + 1)[:, ::-1] + (x0, top)).astype(np.float32)
    dx, dy, x, y = cv2.fitLine(points, cv2.DIST_WELSCH, 0.1 * cap, 0.01, 0.01).ravel()
    angle = math.atan2(-dy, dx) % math.pi
    along, across = ((points - (x, y)) @ _get_axes(angle).T).T
    on_line = along[abs(across) < 0.15 * cap]
    if not (0.4 < angle < 1.3 and len(on_line) > 0.4 * len(along)):
        return None
    ends = np.outer((on_line.min(), on_line.max()), _get_axes(angle)[0]) + np.array((x, y))
    return list(ends.ravel().tolist())


def find_rotated_lines(
    mask: GreyImage, cap: float, rulings: Sequence[Box], diagonal: float | None
) -> list[RotatedLine]:
    """Return the lines of `mask` that are vertical, or at the angle of the `diagonal` rulings."""
    clusters = find_components(cv2.dilate(mask, make_kernel(_LETTER_GAP * cap, _LETTER_GAP * cap)))

    def get_points(index: int) -> Array:
        x0, top = clusters.x0[index], clusters.top[index]
        window = np.s_[top : clusters.bottom[index], x0 : clusters.x1[index]]
        selected = (clusters.labels[window] == index + 1) & (mask[window] > 0)
        return np.asarray(np.argwhere(selected)[:, ::-1] + (x0, top))

    is_tall = (clusters.height > 1.9 * cap) & (clusters.height > 0.5 * clusters.width)
    words = {
        index: line
        for index in np.flatnonzero(is_tall & (clusters.height < 40 * cap)).tolist()
        if (line := _fit_word(get_points(index), cap, diagonal))
    }
    lines, used = [], set()
    for index, line in sorted(words.items(), key=lambda item: -item[1].bounds.width):
        if index in used:
            continue
        axes, bounds = _get_axes(line.angle), line.bounds
        along, across = (clusters.centres @ axes.T).T
        collinear = np.flatnonzero((bounds.top < across) & (across < bounds.bottom))
        for other in collinear[np.argsort(abs(along[collinear] - bounds.centre[0]))].tolist():
            if other not in used and abs(along[other] - bounds.centre[0]) < 40 * cap:
                addition = _get_bounds(get_points(other) @ axes.T)
                if merged := _merge_word(line._replace(bounds=bounds), addition, cap, rulings):
                    bounds = merged
                    used.add(other)
        lines.append(line._replace(bounds=bounds))
    return lines


def _fit_word(points: Array, cap: float, diagonal: float | None) -> RotatedLine | None:
    """Return the rotated line that the foreground `points` of one cluster form, if they do."""
    angles = [math.pi / 2, *([diagonal] if diagonal else [])]
    angle = min(angles, key=lambda angle: float(np.ptp(points @ _get_axes(angle)[1])))
    projected = points @ _get_axes(angle).T
    bounds = _get_bounds(projected)
    is_thin = _MIN_THICKNESS * cap < bounds.height < _MAX_THICKNESS * cap
    if not is_thin or bounds.width < max(_MIN_WORD_LENGTH * cap, 1.7 * bounds.height):
        return None
    upright = np.zeros((int(bounds.height) + 1, int(bounds.width) + 1), np.uint8)
    upright[tuple((projected - bounds[:2]).astype(int).T[::-1])] = 255
    centre_line = upright[len(upright) // 2 - 1 : len(upright) // 2 + 1].any(axis=0)
    stroke_count = (np.diff(centre_line.astype(int), prepend=0) > 0).sum()
    if stroke_count < max(_MIN_STROKE_COUNT, 0.8 * bounds.width / bounds.height):
        return None
    letters = find_components(upright)
    aspects = (letters.width / letters.height)[letters.height > 0.4 * cap]
    # One component of several touching letters is long too, but longer than any digit.
    is_digit_like = (aspects > _MAX_LETTER_ASPECT) & (
        letters.width[letters.height > 0.4 * cap] < 1.3 * cap
    )
    if not len(aspects) or (angle != diagonal and is_digit_like.mean() > 0.5):
        return None
    return RotatedLine(angle, bounds)


def _merge_word(line: RotatedLine, word: Box, cap: float, rulings: Sequence[Box]) -> Box | None:
    """Return the bounds of `line` with `word`, or None if `word` does not continue it."""
    bounds = line.bounds
    top, bottom = min(bounds.top, word.top), max(bounds.bottom, word.bottom)
    start, end = min(bounds.x1, word.x1), max(bounds.x0, word.x0)
    if end - start > _WORD_GAP * cap or bottom - top > bounds.height + 0.5 * cap:
        return None
    (x, y0), (_, y1) = np.array([(end, top), (start, top)]) @ _get_axes(line.angle)
    if any(r.x0 < x < r.x1 and y0 < r.centre[1] < y1 for r in rulings):
        return None
    return Box(min(bounds.x0, word.x0), top, max(bounds.x1, word.x1), bottom)


def reverse_line(line: RotatedLine) -> RotatedLine:
    """Return the same vertical line with the opposite reading direction."""
    return RotatedLine(line.angle - math.pi, line.bounds.rotate(2))


def append_upright_copies(
    strength: GreyImage, grey: GreyImage, lines: Sequence[RotatedLine], cap: float
) -> tuple[GreyImage, GreyImage, list[RotatedPatch]]:
    """Return both images extended by upright copies of `lines`, which `strength` then lacks."""
    height, width = strength.shape
    margin, x, top, bottom = round(_PATCH_MARGIN * cap), 0, height, height
    boxes = []
    for line in lines:
        size = (
            min(width, round(line.bounds.width) + 2 * margin),
            round(line.bounds.height) + 2 * margin,
        )
        if x + size[0] > width:
            x, top = 0, bottom
        boxes.append((x, top + margin, *size))
        x, bottom = x + size[0] + 2 * margin, max(bottom, top + margin + size[1])
    extended = np.pad(strength, ((0, bottom - height), (0, 0)))
    extended_grey = np.pad(grey, ((0, bottom - height), (0, 0)), constant_values=255)
    patches = []
    for line, (x, y, patch_width, patch_height) in zip(lines, boxes, strict=True):
        size = patch_width, patch_height
        axes, window = _get_axes(line.angle), np.s_[y : y + size[1], x : x + size[0]]
        matrix = np.column_stack([axes, (margin - line.bounds.x0, margin - line.bounds.top)])
        extended_grey[window] = cv2.warpAffine(grey, matrix, size, borderMode=cv2.BORDER_REPLICATE)
        inner = np.s_[margin - 2 : 2 - margin, margin - 2 : 2 - margin]
        extended[window][inner] = cv2.warpAffine(strength, matrix, size)[inner]
        x0, top_edge, x1, bottom_edge = line.bounds.expand(0.15 * cap)
        corners = np.array([(x0, top_edge), (x1, top_edge), (x1, bottom_edge), (x0, bottom_edge)])
        cv2.fillConvexPoly(extended[:height], (corners @ axes).round().astype(np.int32), 0)
        copy = Box(x, y, x + size[0], y + size[1]).expand(-margin)
        patches.append(RotatedPatch(copy, _locate_line(line), 3 if line.angle > 0 else 1))
    return extended, extended_grey, patches


def _locate_line(line: RotatedLine) -> Box:
    """Return the line's box on the page. A diagonal line gets a vertical box above its start."""
    bounds, axes = line.bounds, _get_axes(line.angle)
    centre_line = np.array([(bounds.x0 - bounds.height / 2, 0), (bounds.x0, 0), (bounds.x1, 0)])
    (x, _), (_, y0), (_, y1) = (centre_line + np.array((0, bounds.centre[1]))) @ axes
    return Box(
        *map(float, (x - bounds.height / 2, min(y0, y1), x + bounds.height / 2, max(y0, y1)))
    )


def _get_axes(angle: float) -> Array:
    """Return the unit vectors along and across a line at `angle`, as rows, with y downwards."""
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([(cos, -sin), (sin, cos)])


def _get_bounds(points: Array) -> Box:
    return Box(*points.min(axis=0).tolist(), *(points.max(axis=0) + 1).tolist())
