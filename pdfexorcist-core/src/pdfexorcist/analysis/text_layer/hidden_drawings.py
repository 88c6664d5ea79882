"""Removal of drawings that are hidden with their text, or that belong to a watermark."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from pdfexorcist.analysis.text_layer.drawings import Drawings
from pdfexorcist.analysis.text_layer.loaded_page import (
    Bitmap,
    LoadedPage,
    compute_contrast,
    unpack_channels,
)
from pdfexorcist.model.box_arrays import (
    Array,
    get_bounding_box,
    get_centres,
    get_extents,
    intersects,
    to_box_array,
)
from pdfexorcist.model.geometry import Box

_PIXELS_PER_POINT = 2
_SEARCH_MARGIN_PT = 40  # around hidden text, within which drawings are tested
_MIN_CONTRAST = 6  # of 255
_MIN_VISIBLE_FRACTION = 1 / 3  # of a ruling's length
_SAMPLE_FRACTIONS = (np.arange(9) + 0.5) / 9


def remove_hidden_drawings(page: LoadedPage, drawings: Drawings, hidden_boxes: Array) -> Drawings:
    """Drop the drawings near the hidden glyphs `hidden_boxes` that the render does not show."""
    if not len(hidden_boxes):
        return drawings
    rulings = to_box_array(ruling.box for ruling in drawings.rulings)
    fills = to_box_array(fill.box for fill in drawings.fills)
    curves = to_box_array(drawings.curves)
    all_boxes = np.concatenate([rulings, fills, curves])
    search_area = get_bounding_box(hidden_boxes).expand(_SEARCH_MARGIN_PT)
    if not (is_near := intersects(all_boxes, search_area)).any():
        return drawings
    bitmap = page.render_graphics(get_bounding_box(all_boxes[is_near]).expand(4), _PIXELS_PER_POINT)
    colours = np.array([fill.colour[::-1] for fill in drawings.fills]).reshape(-1, 3).T
    differences = abs(unpack_channels(_sample(bitmap, fills)) - colours[:, None]).max(axis=0)
    squares = to_box_array(square.box for square in drawings.squares)
    padding = np.array([-2, -2, 2, 2])
    padded_curves = curves + padding

    def keep_visible[T](items: Sequence[T], boxes: Array, is_visible: Array) -> list[T]:
        return list(compress(items, (is_visible | ~intersects(boxes, search_area)).tolist()))

    return replace(
        drawings,
        rulings=keep_visible(drawings.rulings, rulings, _is_ruling_visible(bitmap, rulings)),
        fills=keep_visible(drawings.fills, fills, (differences < _MIN_CONTRAST).any(axis=0)),
        curves=keep_visible(drawings.curves, curves, ~is_uniform_colour(bitmap, padded_curves)),
        squares=keep_visible(
            drawings.squares, squares, ~is_uniform_colour(bitmap, squares + padding)
        ),
    )


def remove_watermark_frames(drawings: Drawings, watermarks: Sequence[Box]) -> Drawings:
    """Drop the rulings and curves that form a frame around one of `watermarks`."""
    frames = [box.expand(0.9 * min(box.width, box.height)) for box in watermarks]

    def is_frame(box: Box) -> bool:
        return any(
            frame.contains(box.x0, box.top)
            and frame.contains(box.x1, box.bottom)
            and (box.width > watermark.width or box.height > watermark.height)
            for watermark, frame in zip(watermarks, frames, strict=True)
        )

    return replace(
        drawings,
        rulings=[ruling for ruling in drawings.rulings if not is_frame(ruling.box)],
        curves=[curve for curve in drawings.curves if not is_frame(curve)],
    )


def is_uniform_colour(bitmap: Bitmap, boxes: Array) -> Array:
    """Return the mask of the `boxes` in which `bitmap` has a single colour."""
    pixels = _sample(bitmap, boxes)
    return np.asarray(compute_contrast(pixels, pixels[:1]).max(axis=0) < _MIN_CONTRAST)


def _sample(bitmap: Bitmap, boxes: Array) -> Array:
    pixels = bitmap.sample_boxes(boxes, _SAMPLE_FRACTIONS)
    return pixels.reshape(len(_SAMPLE_FRACTIONS) ** 2, len(boxes))


def _is_ruling_visible(bitmap: Bitmap, rulings: Array) -> Array:
    """Return the mask of the `rulings` that contrast with the pixels on at least one side."""
    extents = get_extents(rulings)
    direction = (extents[:, :1] >= extents[:, 1:]) == (True, False)
    points = get_centres(rulings) + (_SAMPLE_FRACTIONS[:, None, None] - 0.5) * extents * direction
    normal = (extents / 2 + 2.5 / bitmap.scale) * ~direction
    centre, one_side, other_side = (
        bitmap.get_pixels(*np.moveaxis(points + offset, -1, 0)) for offset in (0, normal, -normal)
    )
    contrast = np.maximum(compute_contrast(centre, one_side), compute_contrast(centre, other_side))
    return np.asarray((contrast >= _MIN_CONTRAST).mean(axis=0) >= _MIN_VISIBLE_FRACTION)
