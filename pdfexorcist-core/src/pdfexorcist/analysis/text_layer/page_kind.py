"""Page classification: OCR text layers, and regions that only OCR can read."""

import re
from collections.abc import Sequence

import numpy as np

from pdfexorcist.analysis.text_layer.drawings import Drawings
from pdfexorcist.analysis.text_layer.hidden_drawings import is_uniform_colour
from pdfexorcist.analysis.text_layer.loaded_page import LoadedPage
from pdfexorcist.analysis.text_layer.table_images import PIXELS_PER_POINT, is_table_image
from pdfexorcist.analysis.text_layer.visibility import Visibility
from pdfexorcist.model.box_arrays import (
    Array,
    get_bounding_box,
    get_extents,
    intersects,
    is_centred_in,
    to_box_array,
    transform_boxes,
)
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.parsed_page import PageKind

_MIN_BACKGROUND_FRACTION = 0.5  # of the page's area
_MIN_FULL_PAGE_FRACTION = 0.8
_MIN_IMAGE_SIDES_PT = (100, 24)  # a smaller image is a logo or an icon
_MIN_CHARACTER_COUNT = 20
_MARGIN_FRACTION = 0.12  # of a page or image; running heads and scanner imprints lie there
_CAPTION_HEIGHT_PT = 36
_TABLE_CAPTION = re.compile(r"(?i)(tab(le|leau|elle|la|ela|ella|el|\.)|cuadro)[A-Z]?\d")
_FIGURE_CAPTION = re.compile(r"(?i)(\(?[a-h]\)?)*fig(ure|ura|\.)?\d")


def find_ocr_layer(page: LoadedPage, visibility: Visibility, drawings: Drawings) -> Array | None:
    """Return the mask of the glyphs of an OCR layer, or None if the page has no such layer.

    A page has one if most of its text is invisible and lies on an image. Glyphs under an opaque
    fill or annotation are redacted, and are left out of the mask.
    """
    text, is_visible = page.text, visibility.is_visible
    if (~is_visible).sum() <= is_visible.sum():
        return None
    in_layer = np.zeros_like(is_visible)
    if "ocrmypdf" in page.document.get_metadata_value("Creator").lower():
        in_layer |= visibility.is_unpainted
    for image in _merge_image_strips(page, drawings.pictures):
        is_background = image.area >= _MIN_BACKGROUND_FRACTION * page.box.area
        candidates = ~is_visible if is_background else visibility.is_unpainted
        in_layer |= is_centred_in(text.boxes, image) & candidates
    if in_layer.sum() <= max(is_visible.sum(), _MIN_CHARACTER_COUNT):
        return None
    fills = to_box_array(fill.box for fill in drawings.fills)
    if len(covers := np.concatenate([fills, page.annotation_boxes])):
        bitmap = page.render_graphics(get_bounding_box(covers), 2)
        for cover in covers.tolist():
            covered = np.flatnonzero(in_layer & is_centred_in(text.boxes, Box(*cover)))
            boxes = text.boxes[covered].clip(cover[:2] * 2, cover[2:] * 2)
            in_layer[covered] = ~is_uniform_colour(bitmap, boxes)
    return in_layer


def find_raster_regions(
    page: LoadedPage, drawings: Drawings, glyph_boxes: Array
) -> tuple[Box, ...]:
    """Return the images that may hold a table, and the blocks of text converted to outlines.

    An image under many of the visible glyphs `glyph_boxes` is a background, and is left out.
    """
    images = [
        image
        for image in _merge_image_strips(page, drawings.pictures)
        if is_centred_in(glyph_boxes, _remove_margins(image)).sum() < _MIN_CHARACTER_COUNT
        and (image.area > _MIN_FULL_PAGE_FRACTION * page.box.area or _may_be_table(page, image))
    ]
    curves = to_box_array(drawings.curves)
    outlined_text = next(filter(None, (_find_outlined_text(curves, t) for t in (0, 1, 3))), [])
    return (*images, *outlined_text)


def classify_page(page: LoadedPage, glyph_boxes: Array, raster_regions: Sequence[Box]) -> PageKind:
    """Return the kind of a page that has no OCR layer. `glyph_boxes` are its visible glyphs."""
    if not raster_regions:
        return "text" if len(glyph_boxes) else "blank"
    if not page.text.glyphs:
        return "scan"
    raster_area = sum(box.area for box in raster_regions)
    is_full_page = raster_area >= _MIN_FULL_PAGE_FRACTION * page.box.area
    has_body_text = is_centred_in(glyph_boxes, _remove_margins(page.box)).any()
    return "scan" if is_full_page and not has_body_text else "text"


def _remove_margins(box: Box) -> Box:
    return box.expand(-_MARGIN_FRACTION * min(box.width, box.height))


def _merge_image_strips(page: LoadedPage, images: Sequence[Box]) -> list[Box]:
    """Merge vertically adjacent `images`, and return those large enough to hold a table."""
    boxes = to_box_array(images)
    boxes = boxes[intersects(boxes, page.box)].clip(0, page.box[2:] * 2)
    merged: list[Box] = []
    for box in map(Box._make, boxes[np.lexsort((boxes[:, 1], boxes[:, 0].round()))].tolist()):
        last = merged[-1] if merged else None
        if last and abs(last.x0 - box.x0) + abs(last.x1 - box.x1) < 2 > abs(box.top - last.bottom):
            merged[-1] = last._replace(bottom=box.bottom)
        elif not last or last.intersection_area(box) < 0.95 * max(last.area, box.area):
            merged.append(box)
    long, short = _MIN_IMAGE_SIDES_PT
    return [b for b in merged if max(b.width, b.height) >= long and min(b.width, b.height) >= short]


def _may_be_table(page: LoadedPage, image: Box) -> bool:
    # Captions are tested first: decoding an image can cost more than the rest of the page.
    above = _read_text_in(page, Box(0, image.top - _CAPTION_HEIGHT_PT, image.x1, image.top))
    below = _read_text_in(page, Box(0, image.bottom, image.x1, image.bottom + _CAPTION_HEIGHT_PT))
    if _TABLE_CAPTION.match(above):
        return True
    if _FIGURE_CAPTION.match(below):
        return False
    pixels = page.render_graphics(image, PIXELS_PER_POINT).pixels
    return is_table_image((pixels >> 8).astype(np.uint8))


def _read_text_in(page: LoadedPage, area: Box) -> str:
    indexes = np.flatnonzero(is_centred_in(page.text.boxes, area))
    return "".join(page.text.glyphs.text[index] for index in indexes)


def _find_outlined_text(curves: Array, turn: int) -> list[Box]:
    """Return the blocks of small, dissimilar `curves` that share baselines, as letters do."""
    if len(curves) < _MIN_CHARACTER_COUNT:
        return []
    if turn:
        curves = transform_boxes(curves, (0, turn - 2, 2 - turn, 0, 0, 0))
    width, height = get_extents(curves).T
    shapes = curves[(height > 2) & (height < 30) & (width < 2 * height)]
    shapes = shapes[np.lexsort((shapes[:, 0], (shapes[:, 3] / 2).round()))]
    previous, following = shapes[:-1], shapes[1:]
    sizes = get_extents(previous)[:, 1]
    gaps = (following[:, 0] - previous[:, 2]) / sizes
    differs = abs(get_extents(following) - get_extents(previous)).max(axis=1) > 0.01 * sizes
    same_baseline = abs(following[:, 3] - previous[:, 3]) < 0.1 * sizes
    is_pair = (gaps > -0.05) & (gaps < 0.5) & same_baseline & differs
    letters = np.concatenate([previous[is_pair], following[is_pair]])
    letters = letters[np.argsort(letters[:, 1])]
    blocks = np.split(letters, np.flatnonzero(np.diff(letters[:, 1]) > 60) + 1)
    return [
        get_bounding_box(block).expand(12).rotate(turn)
        for block in blocks
        if len(block) >= 2 * _MIN_CHARACTER_COUNT
    ]
