"""Preprocessing of a raster page: binarisation, dewarping and segmentation. Runs in a worker."""

from dataclasses import replace

import cv2
import numpy as np

from pdfexorcist.analysis.raster.binarization import (
    binarize_strength,
    compute_local_maxima,
    estimate_initial_cap_height,
    separate_foreground,
)
from pdfexorcist.analysis.raster.components import (
    GreyImage,
    downscale_image,
    estimate_cap_height,
    find_components,
    get_slices,
)
from pdfexorcist.analysis.raster.dewarping import build_warp, estimate_pose, is_sideways
from pdfexorcist.analysis.raster.page_border import add_margin, find_page_border
from pdfexorcist.analysis.raster.rows import adopt_row_cap_heights
from pdfexorcist.analysis.raster.segmentation import Segmentation, score_uprightness, segment_page
from pdfexorcist.analysis.raster.truncation import find_truncated_boxes
from pdfexorcist.analysis.raster.warp import Warp
from pdfexorcist.document.rendering import MAX_PIXELS
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.layout import Fill, Layout, Ruling
from pdfexorcist.model.raster import (
    MIN_SEGMENTABLE_CAP_PIXELS,
    LineComponent,
    PreprocessedPage,
    RasterLine,
    RotatedPatch,
    has_raised_points,
    scale_box,
)
from pdfexorcist.model.request import PageImage

_MIN_CAP_PIXELS, _MAX_CAP_PIXELS = 22.0, 32.0
"""The page is scaled until its cap height is in this range."""
_CAP_POINTS = 7.0
"""A photo has no physical size, so every page is measured as if its text were of 10 points."""
_UPRIGHT_Z_SCORE = 3.0
"""The `score_uprightness` that decides the orientation without OCR."""
_JPEG_QUALITY = 95


def preprocess_page(
    image: PageImage, origin: tuple[float, float] = (0, 0), *, flip: bool = False
) -> PreprocessedPage | None:
    """Return the segmented page, or None if `image` has no text.

    `origin` is the position of `image` on the page, in points. `flip` rotates the result by 180
    degrees from the orientation that the letter profiles suggest.
    """
    original = np.asarray(image.pixels.convert("L"))
    cap = estimate_initial_cap_height(original)
    if cap is None:
        return None
    is_large = cap > 1.2 * _MAX_CAP_PIXELS
    grey = downscale_image(original, cap / _MAX_CAP_PIXELS) if is_large else original
    reduction = grey.shape[1] / original.shape[1]
    cap *= reduction
    grey, margin = add_margin(grey, cap)
    foreground = separate_foreground(grey, cap)
    mask = binarize_strength(foreground.strength, cap, foreground.noise)
    border = find_page_border(grey, mask, cap)
    warp, source_cap, zoom = _estimate_warp(mask & ~border, cap)
    page = segment_page(grey, foreground, border, warp, source_cap * zoom)
    if (score_uprightness(page.lines) < -_UPRIGHT_Z_SCORE) != flip:
        page = segment_page(grey, foreground, border, Warp(warp.mesh[::-1, ::-1]), page.cap)
    mesh = (page.warp.mesh - margin) / (image.scale * reduction) + origin
    cleaned = _render_cleaned(page, foreground.noise)
    truncated = find_truncated_boxes(page, mask, margin)
    if source_cap < MIN_SEGMENTABLE_CAP_PIXELS:
        page = replace(page, lines=adopt_row_cap_heights(page.lines, page.cap))
    return _convert_to_points(page, cleaned, truncated, mesh, source_cap)


def _estimate_warp(mask: GreyImage, cap: float) -> tuple[Warp, float, float]:
    """Return the warp to the pixels of `mask`, the cap height in them, and the warp's zoom."""
    components = find_components(mask)
    is_rotated = is_sideways(components, cap)
    if is_rotated:
        components = find_components(cv2.rotate(mask, cv2.ROTATE_90_CLOCKWISE))
    cap = estimate_cap_height(components) or cap
    zoom = min(max(1.0, _MIN_CAP_PIXELS / cap), max(1.0, (MAX_PIXELS / mask.size) ** 0.5))
    mesh = build_warp(estimate_pose(components, cap), components.labels.shape, zoom).mesh
    if is_rotated:
        mesh = np.stack([mesh[..., 1], mask.shape[0] - mesh[..., 0]], axis=-1)
    return Warp(mesh), cap, zoom


def _render_cleaned(page: Segmentation, noise: float) -> GreyImage:
    """Return only the text lines of `page`, black on white."""
    floor = np.full_like(page.strength, min(noise, 60))
    maxima = np.maximum(cv2.subtract(compute_local_maxima(page.strength, page.cap), floor), 60)
    normalized = cv2.divide(cv2.subtract(page.strength, floor), maxima, scale=270)
    cleaned = np.full_like(normalized, 255)
    for line in page.lines:
        window = get_slices(line.bounds.expand(0.1 * line.cap))
        cleaned[window] = ~normalized[window]
    return np.asarray(cleaned)


def _move_to_baseline(image: GreyImage, dot: Box, baseline: float) -> None:
    """Engines read a raised decimal point as a dash, a colon or nothing."""
    source = get_slices(dot.expand(1))
    patch = image[source].copy()
    target = image[max(0, round(baseline) + 1 - len(patch)) :, source[1]][: len(patch)]
    if target.shape == patch.shape:
        image[source] = np.percentile(image[get_slices(dot.expand(4))], 75)
        np.minimum(target, patch, out=target)


def _convert_to_points(
    page: Segmentation, cleaned: GreyImage, truncated: list[Box], mesh: GreyImage, source_cap: float
) -> PreprocessedPage:
    for line in page.lines if has_raised_points(page.lines) else ():
        for index in line.find_raised_points():
            for image in (cleaned, page.grey):
                _move_to_baseline(image, line.components[index].box, line.baseline)
    factor = _CAP_POINTS / page.cap
    width, height = page.warp.size
    jpeg = cv2.imencode(".jpg", page.grey, (cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY))[1]
    return PreprocessedPage(
        cleaned_png=cv2.imencode(".png", cleaned)[1].tobytes(),
        unfiltered_jpeg=jpeg.tobytes(),
        scale=1 / factor,
        source_cap_pixels=source_cap,
        lines=tuple(
            RasterLine(
                tuple(LineComponent(scale_box(box, factor), shape) for box, shape in components),
                baseline * factor,
                cap * factor,
                is_bold,
            )
            for components, baseline, cap, is_bold in page.lines
        ),
        patches=tuple(
            RotatedPatch(scale_box(copy, factor), scale_box(original, factor), turn)
            for copy, original, turn in page.patches
        ),
        truncated_boxes=tuple(scale_box(box, factor) for box in truncated),
        drawings=Layout(
            width=width * factor,
            height=height * factor,
            tokens=(),
            rulings=tuple(Ruling(scale_box(box, factor)) for box in page.rulings),
            fills=tuple(Fill(scale_box(box, factor), colour) for box, colour in page.fills),
            curves=tuple(scale_box(box, factor) for box in page.curves),
        ),
        mesh=mesh.round(2).tolist(),
        is_upright=score_uprightness(page.lines) > _UPRIGHT_Z_SCORE,
    )
