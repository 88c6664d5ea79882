"""Foreground separation that tolerates uneven illumination, fills and light-on-dark text."""

from typing import NamedTuple

import cv2
import numpy as np

from pdfexorcist.analysis.raster.components import (
    GreyImage,
    apply_closing,
    apply_opening,
    apply_threshold,
    downscale_image,
    estimate_cap_height,
    find_components,
    make_kernel,
    resize_to_match,
)

_INITIAL_SIDE_PIXELS = 2400
_MIN_CONTRAST_LEVELS = 40
"""The lowest contrast, of 255, that is foreground on a page without noise."""


class Foreground(NamedTuple):
    strength: GreyImage
    """Contrast to the local background, from 0 to 255, for either polarity."""
    fill_level: GreyImage
    """The background at a lower resolution: 255 outside fills, and less inside them."""
    noise: float
    """The highest `strength` that noise reaches in blank areas."""


def estimate_initial_cap_height(grey: GreyImage) -> float | None:
    """Return a first estimate of the cap height in pixels, or None if `grey` has no text."""
    factor = max(1.0, max(grey.shape) / _INITIAL_SIDE_PIXELS)
    small = cv2.GaussianBlur(downscale_image(grey, factor), (3, 3), 0.6)
    height = estimate_cap_height(
        find_components(
            binarize_strength(_compute_contrast(small, apply_closing(small, 25, 25)), 20, 15)
        )
    )
    return height and height * factor


def separate_foreground(grey: GreyImage, cap: float) -> Foreground:
    smooth = cv2.GaussianBlur(grey, (0, 0), max(0.4, cap / 36))
    background = apply_closing(smooth, cap, cap)
    strength = _compute_contrast(smooth, background)
    level, noise = _estimate_noise(strength, cap)
    step = max(1.0, cap / 8)
    illumination = _estimate_illumination(downscale_image(background, step), cap / step)
    fill_level = cv2.divide(downscale_image(background, step), illumination, scale=255)
    bands = _find_dark_fills(
        cv2.divide(downscale_image(smooth, step), illumination, scale=255), cap / step
    )
    if bands.any():
        fill = _estimate_fill_level(downscale_image(smooth, step), bands, cap / step)
        inside = resize_to_match(bands, grey) > 127
        strength[inside] = _compute_contrast_on_fill(smooth, background, fill, cap)[inside]
        fill_level = np.where(bands, cv2.divide(fill, illumination, scale=255), fill_level)
    return Foreground(cv2.subtract(strength, np.full_like(strength, level)), fill_level, noise)


def _estimate_noise(strength: GreyImage, cap: float) -> tuple[float, float]:
    """Return the mean and the noise amplitude of `strength` in the most uniform tiles."""
    side = max(1, min(int(cap), *strength.shape))
    rows, columns = (length // side for length in strength.shape)
    boxes = strength[: rows * side, : columns * side].reshape(rows, side, columns, side)[
        :, ::2, :, ::2
    ]
    means, spreads = boxes.mean(axis=(1, 3)), boxes.std(axis=(1, 3), dtype=np.float32)
    return float(np.percentile(means, 20)), 3.5 * float(np.percentile(spreads, 20))


def compute_local_maxima(strength: GreyImage, cap: float) -> GreyImage:
    """Return the highest `strength` in each pixel's neighbourhood. `cap` is in pixels."""
    near = cv2.dilate(strength, make_kernel(1.5 * cap, 0.8 * cap))
    return np.asarray(cv2.blur(near, (int(cap / 2) + 1,) * 2))


def binarize_strength(strength: GreyImage, cap: float, noise: float) -> GreyImage:
    """Threshold `strength` at about half its local maximum, which keeps faint text."""
    level = cv2.convertScaleAbs(compute_local_maxima(strength, cap), alpha=0.42)
    return apply_threshold(
        strength, np.maximum(level, np.uint8(min(120, _MIN_CONTRAST_LEVELS + noise)))
    )


def find_faint_punctuation(
    strength: GreyImage, mask: GreyImage, cap: float, noise: float
) -> GreyImage:
    """Return a mask of the points and dashes under the threshold, which OCR engines omit."""
    strong = find_components(mask)
    halo = cv2.dilate(
        strong.to_mask(strong.area > 0.025 * cap**2), make_kernel(0.3 * cap, 0.3 * cap)
    )
    faint = find_components(apply_threshold(strength, noise + 0.7 * _MIN_CONTRAST_LEVELS) & ~halo)
    contact = np.bincount(
        faint.labels[cv2.dilate(halo, make_kernel(3, 3)) > 0], minlength=len(faint.area) + 1
    )[1:]
    dashes = (faint.width > np.maximum(0.3 * cap, 2 * faint.height)) & (contact < 0.2 * faint.area)
    points = (contact == 0) & (faint.width > 0.8 * faint.height)
    small = (faint.height < 0.35 * cap) & (faint.width < 1.5 * cap)
    return faint.to_mask((dashes | points) & small & (faint.area > 0.016 * cap**2))


def _compute_contrast(image: GreyImage, background: GreyImage) -> GreyImage:
    # The lower bound on the divisor limits the amplification of noise in dark areas.
    return np.asarray(
        cv2.divide(cv2.subtract(background, image), np.maximum(background, 100), scale=255)
    )


def _estimate_illumination(background: GreyImage, cap: float) -> GreyImage:
    """Return the brightness that an unprinted page would have at each pixel."""
    coarse = downscale_image(background, cap)
    return resize_to_match(cv2.blur(apply_closing(coarse, 45, 45), (5, 5)), background)


def _find_dark_fills(fill_level: GreyImage, cap: float) -> GreyImage:
    """Return a mask of the fills that are dark enough for light text, the text included."""
    light = apply_threshold(fill_level, 200)
    # Long light gaps stay open, or dark text would merge with an adjacent fill.
    filled = ~apply_opening(light, 0.6 * cap, 0.6 * cap) & ~apply_opening(light, 2 * cap, 1)
    solid = find_components(apply_opening(filled, 3 * cap, 1.3 * cap))
    # Bold text between two rulings also closes, but contains many more light pixels.
    exposed = np.bincount(solid.labels[light > 0], minlength=len(solid.area) + 1)[1:]
    bands = apply_closing(solid.to_mask(exposed < 0.35 * solid.area), 0.8 * cap, 0.8 * cap)
    return np.asarray(cv2.dilate(bands, make_kernel(3, 3)))


def _estimate_fill_level(grey: GreyImage, bands: GreyImage, cap: float) -> GreyImage:
    """Return the grey level of each fill without its text."""
    window = int(2.5 * cap) | 1
    # The fill is extended outwards first, or the page would bias the median at its edge.
    extended = cv2.erode(cv2.medianBlur(grey, window), make_kernel(window, window))
    core = cv2.erode(bands, make_kernel(5, 5))
    median = cv2.medianBlur(np.where(core, grey, extended), window)
    # Bold text biases the median, which still stays closer to the background.
    darkest, lightest = apply_opening(grey, cap, cap), apply_closing(grey, cap, cap)
    return np.where(cv2.absdiff(median, darkest) < cv2.absdiff(median, lightest), darkest, lightest)


def _compute_contrast_on_fill(
    image: GreyImage, background: GreyImage, fill: GreyImage, cap: float
) -> GreyImage:
    """Return the contrast of thin structures that differ from `fill`, unlike letter gaps."""
    low, high = (
        resize_to_match(spread(fill, make_kernel(3, 3)), image)
        for spread in (cv2.erode, cv2.dilate)
    )
    dark = _compute_contrast(image, np.minimum(background, low))
    floor = np.maximum(apply_opening(image, cap, cap), high)
    headroom = np.maximum(cv2.bitwise_not(floor), 100)
    return np.asarray(np.maximum(dark, cv2.divide(cv2.subtract(image, floor), headroom, scale=255)))
