"""The surroundings of a page: a missing margin, or a surface whose texture resembles text."""

import cv2
import numpy as np

from pdfexorcist.analysis.raster.components import (
    Components,
    GreyImage,
    apply_closing,
    apply_opening,
    apply_threshold,
    downscale_image,
    find_components,
    find_neighbour_pairs,
    make_kernel,
    resize_to_match,
)

_MARGIN_CAPS = 2
_BACKGROUND_TOLERANCE_LEVELS = 1


def add_margin(grey: GreyImage, cap: float) -> tuple[GreyImage, int]:
    """Return a tightly cropped screenshot with a margin, and the margin's width in pixels.

    Otherwise the thin gap between a dark fill and the image's edge resembles light text.
    A noisy image gets none, because a uniform margin would lower the estimate of its noise.
    """
    margin, background = round(_MARGIN_CAPS * cap), int(np.median(grey[::4, ::4]))

    def measure_background_fraction(width: int) -> float:
        sides = grey[:width], grey[-width:], grey[:, :width], grey[:, -width:]
        levels = np.concatenate(sides, axis=None).astype(int)
        return float((abs(levels - background) <= _BACKGROUND_TOLERANCE_LEVELS).mean())

    if measure_background_fraction(1) < 0.5 or measure_background_fraction(margin) > 0.97:
        return grey, 0
    return np.pad(grey, margin, constant_values=background), margin


def find_page_border(grey: GreyImage, mask: GreyImage, cap: float) -> GreyImage:
    """255 on what is dark, reaches the edge of the image and is far from any word."""
    step = cap / 2
    background = apply_closing(downscale_image(grey, step), 3, 3)
    dark = find_components(
        apply_opening(
            ~apply_threshold(background, 0.6 * float(np.percentile(background, 80))), 3, 3
        )
    )
    height, width = background.shape
    outer = (dark.x0 == 0) | (dark.top == 0) | (dark.x1 == width) | (dark.bottom == height)
    if not outer.any():
        return np.zeros_like(mask)
    # A deep shadow or a dark header can reach the edge as well.
    near_words = cv2.dilate(
        apply_threshold(downscale_image(_build_word_mask(find_components(mask), cap), step), 0),
        make_kernel(37, 13),
    )
    return apply_threshold(
        resize_to_match(cv2.dilate(dark.to_mask(outer), make_kernel(7, 7)) & ~near_words, mask), 127
    )


def _build_word_mask(components: Components, cap: float) -> GreyImage:
    """Return a mask of the letters with a close neighbour on both sides, along either axis."""
    size = np.maximum(components.width, components.height)
    letters = np.flatnonzero(
        (size > 0.55 * cap)
        & (size < 1.6 * cap)
        & (components.area < 0.75 * components.width * components.height)
    )
    selected = np.zeros(len(size), bool)
    for centres in (components.centres[letters], components.centres[letters, ::-1]):
        if len(centres):
            selected[
                letters[
                    np.intersect1d(*find_neighbour_pairs(centres, 0.3 * cap, 1.2 * cap, 0.2 * cap))
                ]
            ] = True
    return components.to_mask(selected)
