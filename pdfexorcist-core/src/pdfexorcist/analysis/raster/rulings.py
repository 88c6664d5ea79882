"""Detection of rulings and fills on a dewarped page."""

import cv2
import numpy as np

from pdfexorcist.analysis.raster.binarization import binarize_strength
from pdfexorcist.analysis.raster.components import (
    Array,
    Components,
    GreyImage,
    apply_closing,
    apply_opening,
    apply_threshold,
    find_components,
    make_kernel,
)
from pdfexorcist.model.geometry import Box

_MAX_SHORT_RULING_CAPS = 6
_MIN_GRID_RULING_COUNT = 4
"""A long line with this many others beside it is a ruling, however faint and close to text."""


def extract_rulings(
    strength: GreyImage, mask: GreyImage, cap: float, noise: float
) -> tuple[list[Box], list[Box], GreyImage]:
    """Return the horizontal and the vertical rulings in pixels, and `strength` without them."""
    # Blurred text also forms unbroken lines, so word-shaped components are masked first.
    components = find_components(mask)
    width, height, density = components.width, components.height, components.density
    words = (height > 0.45 * cap) & (height < 1.7 * cap) & (width < 14 * cap) & (width > 0.25 * cap)
    words |= (height > cap) & (height < 4 * cap) & (width > 0.3 * height) & (width < 1.3 * height)
    words &= density > 0.25
    others = strength & ~cv2.dilate(components.to_mask(words), make_kernel(3, 3))
    horizontal = _find_long_rulings(others, mask, cap, noise, 3.0)
    vertical = cv2.transpose(
        _find_long_rulings(cv2.transpose(others), cv2.transpose(mask), cap, noise, 2.2)
    )
    horizontal |= _find_connecting_rulings(mask, horizontal, vertical, cap)
    vertical |= cv2.transpose(
        _find_connecting_rulings(
            cv2.transpose(mask), cv2.transpose(vertical), cv2.transpose(horizontal), cap
        )
    )

    # A ruling's blurred edge is subtracted, not erased, to preserve letters that touch it.
    edges = np.maximum(
        apply_opening(strength, 2 * cap, 1) & cv2.dilate(horizontal, make_kernel(cap, 0.4 * cap)),
        apply_opening(strength, 1, 1.6 * cap) & cv2.dilate(vertical, make_kernel(0.4 * cap, cap)),
    )
    vertical &= ~_find_creases(vertical, strength, cap)
    left = cv2.subtract(strength, cv2.convertScaleAbs(edges, alpha=1.5)) & ~(horizontal | vertical)
    remaining = find_components(binarize_strength(left, cap, noise) & mask)
    horizontal_parts = (remaining.height < 0.35 * cap) & (
        (remaining.width > 2.2 * cap) | _is_collinear(remaining, horizontal, 4 * cap, 0.1 * cap)
    )
    vertical_parts = (remaining.width < 0.3 * cap) & (
        (remaining.height > 1.7 * cap) | _is_collinear(remaining, vertical, 0.1 * cap, 4 * cap)
    )
    slivers = (remaining.width < 0.12 * cap) & _is_collinear(remaining, vertical, 0.3 * cap, 1)
    horizontal |= remaining.to_mask(horizontal_parts)
    vertical |= remaining.to_mask(vertical_parts)
    return (
        _fit_ruling_boxes(
            apply_closing(cv2.dilate(horizontal, make_kernel(1, 3)), 0.7 * cap, 1),
            cap,
            is_horizontal=True,
        ),
        _fit_ruling_boxes(
            apply_closing(cv2.dilate(vertical, make_kernel(3, 1)), 1, 0.5 * cap),
            cap,
            is_horizontal=False,
        ),
        left
        & ~cv2.dilate(
            remaining.to_mask(horizontal_parts | vertical_parts | slivers), make_kernel(3, 3)
        ),
    )


def _find_creases(vertical: GreyImage, strength: GreyImage, cap: float) -> GreyImage:
    """Return the faint lines of `vertical` that run through words: folds, or noise along stems."""
    lines = find_components(vertical)
    is_crease = np.zeros(len(lines.area), bool)
    near, far, half_width = round(0.33 * cap), round(2 * cap), max(2, round(0.1 * cap))
    own = slice(far - half_width, far + half_width)
    for i, (x, y) in enumerate(lines.centres.round().astype(int).tolist()):
        distances = abs(lines.centres[:, 0] - x)
        is_short = lines.height[distances < 0.3 * cap].sum() < _MAX_SHORT_RULING_CAPS * cap
        is_level = (lines.top < y) & (y < lines.bottom) & (distances > cap)
        is_in_grid = not is_short and is_level.sum() >= _MIN_GRID_RULING_COUNT
        if is_in_grid or not far <= x < strength.shape[1] - far:
            continue
        levels = strength[lines.top[i] : lines.bottom[i], x - far : x + far]
        text_level = np.percentile(levels.max(axis=1), 90)
        if np.percentile(levels[:, own].max(axis=1), 30) >= 0.4 * text_level:
            continue
        text = levels > 0.55 * text_level
        is_horizontal_ruling = (
            np.maximum(text[:, :far].mean(axis=1), text[:, far:].mean(axis=1)) > 0.95
        )
        text[_count_nearby(is_horizontal_ruling, half_width) > 0] = False
        # Letters approach the line at different heights on its two sides.
        sides = text[:, far - near : own.start], text[:, own.stop : far + near]
        left, right = (_count_nearby(side.any(axis=1), near) > 0.2 * cap for side in sides)
        is_covered = _count_nearby(text[:, own].any(axis=1), round(cap)) > 0
        if is_short:
            is_crossed = is_covered | left | right
        else:
            is_inside_word = text[:, : own.start].any() and text[:, own.stop :].any()
            is_crossed = (left & right) | (is_covered & is_inside_word)
        text_rows = text.any(axis=1)
        is_crease[i] = (is_crossed & text_rows).sum() > max(0.4 * cap, 0.4 * text_rows.sum())
    return lines.to_mask(is_crease)


def _count_nearby(flags: Array, radius: int) -> Array:
    """Return, for each of `flags`, how many are set within `radius` indexes."""
    return np.convolve(flags, np.ones(2 * radius + 1))[radius : radius + len(flags)]


def _find_long_rulings(
    strength: GreyImage, mask: GreyImage, cap: float, noise: float, length: float
) -> GreyImage:
    """The horizontal lines of `length` cap heights or more, even those fainter than the text."""
    smoothed = cv2.blur(strength, (int(cap / 5) | 1, 1))
    line = apply_opening(cv2.dilate(smoothed, make_kernel(1, 3)), length * cap, 1)
    ridge = cv2.subtract(line, apply_opening(line, 1, 0.8 * cap))
    half_maximum = cv2.convertScaleAbs(cv2.dilate(line, make_kernel(1, 0.3 * cap)), alpha=0.5)
    components = find_components(
        apply_threshold(ridge, 8 + noise)
        & apply_threshold(line, half_maximum)
        & apply_threshold(smoothed, half_maximum)
    )
    kept = components.width > 14 * cap
    for i in np.flatnonzero(~kept & (components.width > length * cap / 2)):
        # A row of serifs has stems attached along its whole length.
        columns, reach = slice(components.x0[i], components.x1[i]), round(0.25 * cap)
        rows = np.clip((components.top[i] - reach, components.bottom[i] + reach), 0, len(mask) - 1)
        own = strength[components.top[i] : components.bottom[i], columns].max(axis=0)
        stems = (mask[rows, columns] & apply_threshold(strength[rows, columns], own / 2)).any(
            axis=0
        )
        kept[i] = stems.mean() < 0.2
    return components.to_mask(kept)


def _find_connecting_rulings(
    mask: GreyImage, horizontal: GreyImage, vertical: GreyImage, cap: float
) -> GreyImage:
    """Return a mask of the short horizontal lines that connect two vertical rulings."""
    runs = apply_opening(mask | vertical, 1.3 * cap, 1)
    components = find_components(runs & ~vertical & ~cv2.dilate(horizontal, make_kernel(1, 3)))
    verticals = cv2.dilate(vertical, make_kernel(7, 1))
    y = components.top + components.height // 2
    joined = (verticals[y, components.x0] > 0) & (verticals[y, components.x1 - 1] > 0)
    return components.to_mask(joined & (components.width > cap) & (components.height < 0.3 * cap))


def _is_collinear(remaining: Components, lines: GreyImage, width: float, height: float) -> Array:
    """Return which of `remaining` lie on the continuation of one of `lines`."""
    corridor = cv2.dilate(lines, make_kernel(width, height))
    inside = np.bincount(remaining.labels[corridor > 0], minlength=len(remaining.area) + 1)[1:]
    return np.asarray(inside > 0.6 * remaining.area)


def _fit_ruling_boxes(lines: GreyImage, cap: float, *, is_horizontal: bool) -> list[Box]:
    """Return each line of the mask `lines` as a straight box of its mean thickness."""
    _, _, stats, centres = cv2.connectedComponentsWithStats(lines)
    boxes = []
    for (x, y, width, height, area), (mid_x, mid_y) in zip(
        stats[1:].tolist(), centres[1:].tolist(), strict=True
    ):
        length = width if is_horizontal else height
        half = min(area / length, 0.25 * cap) / 2
        if length > cap and is_horizontal:
            boxes.append(Box(x, mid_y - half, x + width, mid_y + half))
        elif length > cap:
            boxes.append(Box(mid_x - half, y, mid_x + half, y + height))
    return boxes


def find_fills(fill_level: GreyImage, cap: float) -> list[tuple[Box, int]]:
    """The rectangles of even grey, each with its brightness."""
    smooth = cv2.medianBlur(fill_level, 3)
    edges = cv2.morphologyEx(smooth, cv2.MORPH_GRADIENT, make_kernel(3, 3))
    components = find_components(
        apply_opening(~apply_threshold(edges, 14) & ~apply_threshold(smooth, 243), cap, 0.5 * cap)
    )
    fills = []
    for i in np.flatnonzero(
        (components.area > 0.8 * components.width * components.height)
        & (components.width > 2 * cap)
    ):
        x0, top, x1, bottom = (
            int(edge[i])
            for edge in (components.x0, components.top, components.x1, components.bottom)
        )
        grey = int(np.median(smooth[top:bottom, x0:x1]))
        rows = smooth[np.clip((top - 3, bottom + 2), 0, smooth.shape[0] - 1), x0:x1]
        columns = smooth[top:bottom, np.clip((x0 - 3, x1 + 2), 0, smooth.shape[1] - 1)]
        beyond = np.concatenate([np.median(rows, axis=1), np.median(columns, axis=0)])
        edge = components.labels[top:bottom, x0:x1] == i + 1
        # A fill has straight edges, unlike a shadow or a stain.
        straight = min(edge[:, 2].mean(), edge[:, -3].mean()) > 0.7
        if straight and np.abs(beyond - grey).min() > 11:
            fills.append((Box(x0 - 1, top - 1, x1 + 1, bottom + 1), grey))
    return fills
