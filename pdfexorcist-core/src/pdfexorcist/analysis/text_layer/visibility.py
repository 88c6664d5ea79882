"""Glyph visibility.

Dark text on a light background with no object over it is visible. For any other text the page is
rendered with and without it, and a glyph is visible where the two renders differ.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pypdfium2.raw as pdfium

from pdfexorcist.analysis.text_layer.loaded_page import Bitmap, LoadedPage, compute_contrast
from pdfexorcist.analysis.text_layer.page_objects import compute_luma
from pdfexorcist.analysis.text_layer.pdfium_calls import collect_return_values
from pdfexorcist.model.box_arrays import (
    Array,
    get_bounding_box,
    get_extents,
    is_centred_in,
)

_MIN_TEXT_CONTRAST = 16  # of 255, somewhere in the text object
_MIN_STROKE_CONTRAST = 4  # of 255, for a thin stroke of a text object that is visible elsewhere
_MAX_DARK_LUMA = 150
_MIN_LIGHT_LUMA = 190
_MIN_OPAQUE_ALPHA = 200
_MAX_THIN_LINE_PT = 1.6  # a line this thin covers no text
_PIXELS_PER_EM = 13
_MAX_PIXELS_PER_POINT = 4
_MIN_SAMPLED_EXTENT_PX = 4.5
_SAMPLE_FRACTIONS = (np.arange(9) + 0.5) / 9
_NON_PAINTING_MODES = (pdfium.FPDF_TEXTRENDERMODE_INVISIBLE, pdfium.FPDF_TEXTRENDERMODE_CLIP)
_MAX_RENDER_PASSES = 8
_MAX_GRID_SIDE_PX = 3000


class Visibility(NamedTuple):
    """Arrays with one item per glyph of the page's `TextLayer`."""

    is_visible: Array
    is_clipped: Array
    """Visible, but partly covered or clipped."""
    is_unpainted: Array
    """Its text rendering mode paints nothing."""
    is_pale: Array
    style_keys: Array
    """Equal for glyphs with the same colour, rendering mode and use of optional content."""


def compute_visibility(page: LoadedPage) -> Visibility:
    """Test every glyph of `page.text`. This may replace `page.text`, so call it before any use."""
    visibility, first_text = _test_glyphs(page), page.text
    object_indexes = page.objects.find_indexes(first_text.object_handles)
    is_hidden = np.zeros_like(page.is_text)
    is_hidden[object_indexes], is_hidden[object_indexes[visibility.is_visible]] = True, False
    if not is_hidden.any() or not _any_overlap(page, is_hidden, page.is_text & ~is_hidden):
        return visibility
    # Of two equal characters at one position PDFium keeps the first, which may be the hidden one.
    hidden_glyphs = np.flatnonzero(is_hidden[object_indexes])
    second_text = page.read_text(~is_hidden).concatenate(first_text, hidden_glyphs)
    if len(second_text.glyphs) == len(first_text.glyphs):
        return visibility
    page.text = second_text
    return _test_glyphs(page)


def _any_overlap(page: LoadedPage, first_mask: Array, second_mask: Array) -> bool:
    """Return whether any object in `first_mask` overlaps one in `second_mask`."""
    boxes, occupancy = page.objects.boxes, _create_grid(page, np.uint8, scale=0.5)
    for window in _iterate_windows(occupancy, boxes[first_mask]):
        window[:] = 1
    return bool(occupancy.sample_boxes(boxes[second_mask], _SAMPLE_FRACTIONS[::2]).any())


def _test_glyphs(page: LoadedPage) -> Visibility:
    text, objects = page.text, page.objects
    indexes, runs = np.unique(objects.find_indexes(text.object_handles), return_inverse=True)
    modes = objects.read_values("FPDFTextObj_GetTextRenderMode", indexes)
    colours = objects.read_fill_colours(indexes)
    is_optional = objects.find_marks(indexes, "OC") > 0
    clip_paths = objects.read_values("FPDFPageObj_GetClipPath", indexes).tolist()
    is_pale = (compute_luma(colours) > _MAX_DARK_LUMA) | (colours[:, 3] < _MIN_OPAQUE_ALPHA)
    is_plain = (
        (modes == pdfium.FPDF_TEXTRENDERMODE_FILL)
        & ~is_pale
        & ~is_optional
        & (objects.forms[indexes] == 0)
        & (objects.read_values("FPDFPageObj_HasTransparency", indexes) == 0)
        & (collect_return_values("FPDFClipPath_CountPaths", clip_paths) <= 0)
    )
    is_unpainted = np.isin(modes, _NON_PAINTING_MODES)[runs]
    is_visible = ~is_unpainted & is_centred_in(text.boxes, page.box) & _is_legible(text.sizes)
    is_clipped = np.zeros_like(is_visible)
    needs_render = is_visible & (~is_plain[runs] | _may_be_occluded(page, indexes[runs]))
    if (tested := np.flatnonzero(needs_render & ~text.is_empty)).size:
        is_visible[tested], is_clipped[tested] = _compare_renders(
            page, tested, indexes[runs][tested]
        )
        # A glyph with no outline, as when no font is installed for it, follows its text object.
        is_hidden = np.bincount(runs[tested], minlength=len(indexes)) > 0
        is_hidden[runs[tested][is_visible[tested]]] = False
        is_visible &= ~(needs_render & is_hidden[runs])
    style_keys = (colours @ (1, 1 << 8, 1 << 16, 1 << 24)) * 32 + modes * 2 + is_optional
    return Visibility(is_visible, is_clipped, is_unpainted, is_pale[runs], style_keys[runs])


def _is_legible(sizes: Array) -> Array:
    """Return the mask of font sizes over a sixth of the upper quartile, or over 1.5 points."""
    upper_quartile = np.sort(sizes)[len(sizes) * 3 // 4] if len(sizes) else 0
    return np.asarray(sizes > np.clip(upper_quartile / 6, 0.3, 1.5))


def _may_be_occluded(page: LoadedPage, object_indexes: Array) -> Array:
    """Return the mask of the glyphs with any object over them, or a dark one under them."""
    covers, is_light = _find_covering_objects(page)
    boxes = np.concatenate([page.objects.boxes[covers], page.annotation_boxes])
    if not len(boxes):
        return np.zeros(len(object_indexes), bool)
    topmost = len(page.is_text)
    depths = np.append(np.where(is_light, covers, topmost), [topmost] * len(page.annotation_boxes))
    z_buffer = _create_grid(page, np.int32, scale=0.5)
    order = np.argsort(depths)
    for window, depth in zip(_iterate_windows(z_buffer, boxes[order]), depths[order], strict=True):
        window[:] = depth
    x0, top, x1, bottom = page.text.tight_boxes.T
    xs, ys = np.array([[x0], [x1]]), np.array([top, (top + bottom) / 2, bottom])
    return np.asarray(z_buffer.get_pixels(xs, ys).max(axis=(0, 1)) > object_indexes)


def _find_covering_objects(page: LoadedPage) -> tuple[Array, Array]:
    """Return the indexes of objects wide enough to hide text, and whether each is a light fill."""
    objects = page.objects
    is_wide = get_extents(objects.boxes).min(axis=1) > _MAX_THIN_LINE_PT
    indexes = np.flatnonzero(~page.is_text & is_wide)
    is_path = objects.kinds[indexes] == pdfium.FPDF_PAGEOBJ_PATH
    is_filled, is_stroked = objects.read_fields("FPDFPath_GetDrawMode", indexes, 2, np.int32).T > 0
    widths = objects.read_fields("FPDFPageObj_GetStrokeWidth", indexes, 1)[:, 0]
    scales = abs(objects.read_fields("FPDFPageObj_GetMatrix", indexes, 6)[:, :4]).max(axis=1)
    has_wide_stroke = is_stroked & (widths * scales > _MAX_THIN_LINE_PT)
    can_cover = ~is_path | is_filled | has_wide_stroke
    is_light = compute_luma(objects.read_fill_colours(indexes[can_cover])) > _MIN_LIGHT_LUMA
    return indexes[can_cover], (is_path & ~has_wide_stroke)[can_cover] & is_light


def _create_grid(page: LoadedPage, dtype: type, scale: float) -> Bitmap:
    """Return a zeroed raster of the page, with which overlaps are found in linear time."""
    scale = min(scale, _MAX_GRID_SIDE_PX / max(*page.box, 1))
    shape = int(page.box.height * scale) + 1, int(page.box.width * scale) + 1
    return Bitmap(np.zeros(shape, dtype), scale, 0, 0)


def _iterate_windows(grid: Bitmap, boxes: Array) -> Iterator[Array]:
    for x0, top, x1, bottom in grid.to_pixel_edges(boxes).clip(-1, 1e6).astype(int).tolist():
        yield grid.pixels[max(top, 0) : bottom + 1, max(x0, 0) : x1 + 1]


def _compare_renders(page: LoadedPage, glyphs: Array, object_indexes: Array) -> tuple[Array, Array]:
    """Return whether each of `glyphs` is visible, and whether it is clipped."""
    boxes = page.text.tight_boxes[glyphs]
    sizes = np.sort(page.text.sizes[glyphs])
    scale = min(_PIXELS_PER_EM / sizes[len(sizes) // 10], _MAX_PIXELS_PER_POINT)
    objects, runs = np.unique(object_indexes, return_inverse=True)
    passes = _assign_render_passes(page, objects)
    area = get_bounding_box(boxes).expand(1)
    background = page.render_graphics(area, scale)
    # Glyphs snap to whole pixels, so a full stop or a dash needs padding and has no thirds.
    pixel_size = 1 / background.scale
    padding = (_MIN_SAMPLED_EXTENT_PX / background.scale - get_extents(boxes)).clip(0) / 2
    boxes = boxes + np.hstack([-padding, padding]).clip(-pixel_size, pixel_size)
    contrasts = np.zeros((len(_SAMPLE_FRACTIONS), len(_SAMPLE_FRACTIONS), len(glyphs)), np.uint8)
    for render_pass in range(passes.max() + 1):
        members = np.flatnonzero(passes[runs] == render_pass)
        # Every pass renders the same area: PDFium resamples an image differently for another one.
        with_text = page.render_graphics(area, scale, objects[passes == render_pass].tolist())
        for batch in np.array_split(members, len(members) // 1000 + 1):
            contrasts[:, :, batch] = compute_contrast(
                background.sample_boxes(boxes[batch], _SAMPLE_FRACTIONS),
                with_text.sample_boxes(boxes[batch], _SAMPLE_FRACTIONS),
            )
    max_contrasts = np.zeros(len(objects), np.uint8)
    np.maximum.at(max_contrasts, runs, contrasts.max(axis=(0, 1)))
    differs = contrasts >= np.maximum(max_contrasts[runs] // 12, _MIN_STROKE_CONTRAST)
    thirds = np.stack([differs.any(axis=axis).reshape(3, 3, -1).any(axis=1) for axis in (0, 1)])
    thirds |= (padding.T > 0)[:, None] & thirds.any(axis=1, keepdims=True)
    is_complete = (thirds[:, 0] & thirds[:, 2]).all(axis=0)
    is_visible = (max_contrasts[runs] >= _MIN_TEXT_CONTRAST) & (thirds.sum(axis=1) >= 2).all(axis=0)
    return is_visible, is_visible & ~is_complete


def _assign_render_passes(page: LoadedPage, object_indexes: Array) -> Array:
    """Assign text objects to passes in which none overlap, so that each pixel has one owner."""
    boxes = page.objects.boxes[object_indexes]
    inset = np.minimum(get_extents(boxes) / 2, 0.6)
    pass_counts = _create_grid(page, np.uint8, scale=2)
    passes = []
    for window in _iterate_windows(pass_counts, boxes + np.hstack([inset, -inset])):
        render_pass = min(int(window.max(initial=0)), _MAX_RENDER_PASSES - 1)
        window[:] = render_pass + 1
        passes.append(render_pass)
    return np.array(passes)
