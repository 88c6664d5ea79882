"""A PDFium page that can be rendered with any subset of its text objects."""

import math
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
import pypdfium2.raw as pdfium

from pdfexorcist.analysis.text_layer.glyphs import TextLayer, read_text_layer
from pdfexorcist.analysis.text_layer.page_objects import read_annotation_boxes, read_page_objects
from pdfexorcist.analysis.text_layer.pdfium_calls import (
    collect_return_values,
    iterate_row_addresses,
)
from pdfexorcist.document.pdf import get_page_frame, load_page, open_pdf
from pdfexorcist.document.source import Source
from pdfexorcist.model.box_arrays import Array
from pdfexorcist.model.geometry import Box

_MAX_RENDER_PIXELS = 16_000_000
_WHITE, _TRANSPARENT = 0xFFFFFFFF, 0
_OFF_PAGE_TRANSLATION = np.array([0, 0, 0, 0, 1e5, 1e5], np.float32)


class Bitmap(NamedTuple):
    """A raster of part of a page. A rendered pixel is packed as 0xAARRGGBB."""

    pixels: Array
    scale: float
    """Pixels per point."""
    left: int
    """The offset in pixels of column 0 from the page's left edge."""
    top: int

    def to_pixel_edges(self, boxes: Any) -> Array:
        """Convert boxes in page points to fractional columns and rows of `pixels`."""
        return np.asarray(np.multiply(boxes, self.scale) - (self.left, self.top) * 2)

    def get_pixels(self, xs: Array, ys: Array) -> Array:
        """Return the pixels at the page points (`xs`, `ys`), clamped to the bitmap."""
        height, width = self.pixels.shape
        columns = (xs * self.scale - self.left).astype(np.intp).clip(0, width - 1)
        rows = (ys * self.scale - self.top).astype(np.intp).clip(0, height - 1)
        return np.asarray(self.pixels.ravel().take(rows * width + columns))

    def sample_boxes(self, boxes: Array, fractions: Array) -> Array:
        """Return the pixels at `fractions` of each box's height and width: (row, column, box)."""
        x0, top, x1, bottom = boxes.T
        xs, ys = x0 + np.outer(fractions, x1 - x0), top + np.outer(fractions, bottom - top)
        return self.get_pixels(xs[None], ys[:, None])


class LoadedPage:
    """Page `number`, counted from 1, of an open pypdfium2 `document`."""

    def __init__(self, document: Any, number: int) -> None:
        self.document, self.number = document, number
        self.pdfium_page = load_page(document, number)
        self.frame = get_page_frame(self.pdfium_page)
        self.box = Box(0, 0, *self.frame.size)
        self.objects = read_page_objects(self.pdfium_page, self.frame)
        self.is_text = self.objects.kinds == pdfium.FPDF_PAGEOBJ_TEXT
        self._active = np.ones(len(self.is_text), bool)

    @cached_property
    def annotation_boxes(self) -> Array:
        return read_annotation_boxes(self.pdfium_page, self.frame)

    @cached_property
    def text(self) -> TextLayer:
        return self.read_text(self.is_text)

    def read_text(self, object_mask: Array) -> TextLayer:
        """Read the characters of the text objects in `object_mask`."""
        self._set_active(object_mask | ~self.is_text)
        # PDFium drops text that duplicates an inactive object too, so those are moved off the page.
        excluded = np.flatnonzero(self.is_text & ~object_mask)
        matrices = self.objects.read_fields("FPDFPageObj_GetMatrix", excluded, 6)
        self._set_matrices(excluded, matrices + _OFF_PAGE_TRANSLATION)
        text_page = self.pdfium_page.get_textpage()
        self._set_matrices(excluded, matrices)
        text = read_text_layer(text_page, self.frame)
        text_page.close()
        return text

    def render_graphics(self, area: Box, scale: float, text_objects: Iterable[int] = ()) -> Bitmap:
        """Render `area` on white, with annotations, and with no text but `text_objects`."""
        active = ~self.is_text
        active[list(text_objects)] = True
        return self._render(active, area, scale, background=_WHITE, flags=pdfium.FPDF_ANNOT)

    def render_text(self, area: Box, scale: float, text_objects: Iterable[int]) -> Bitmap:
        """Render only `text_objects`, on transparency: alpha is their shape in any colour."""
        active = np.zeros_like(self.is_text)
        active[list(text_objects)] = True
        return self._render(active, area, scale, background=_TRANSPARENT, flags=0)

    def _render(
        self, active: Array, area: Box, scale: float, *, background: int, flags: int
    ) -> Bitmap:
        self._set_active(active)
        area = Box(*np.clip(area, 0, self.box[2:] * 2).tolist())
        scale = min(scale, math.sqrt(_MAX_RENDER_PIXELS / max(area.area, 1)))
        left, top = int(area.x0 * scale), int(area.top * scale)
        width, height = int(area.x1 * scale) + 1 - left, int(area.bottom * scale) + 1 - top
        pixels = np.full((height, width), background, np.uint32)
        layout = pdfium.FPDFBitmap_BGRx if background else pdfium.FPDFBitmap_BGRA
        bitmap = pdfium.FPDFBitmap_CreateEx(width, height, layout, pixels.ctypes.data, 4 * width)
        matrix = pdfium.FS_MATRIX(scale, 0, 0, scale, -left, -top)
        clip = pdfium.FS_RECTF(0, 0, width, height)
        pdfium.FPDF_RenderPageBitmapWithMatrix(bitmap, self.pdfium_page.raw, matrix, clip, flags)
        pdfium.FPDFBitmap_Destroy(bitmap)
        return Bitmap(pixels, scale, left, top)

    def _set_active(self, active: Array) -> None:
        changed = active != self._active
        collect_return_values(
            "FPDFPageObj_SetIsActive",
            self.objects.handles[changed].tolist(),
            active[changed].astype(int).tolist(),
        )
        self._active = active

    def _set_matrices(self, indexes: Array, matrices: Array) -> None:
        handles = self.objects.handles[indexes].tolist()
        collect_return_values("FPDFPageObj_SetMatrix", handles, iterate_row_addresses(matrices))


def get_loaded_page(source: Source, number: int) -> LoadedPage:
    """Return page `number`. The last page is cached: the parser and the render check share it."""
    return _load_cached_page(open_pdf(source, number), number)


_load_cached_page = lru_cache(maxsize=1)(LoadedPage)


def unpack_channels(pixels: Array) -> Array:
    """Unpack `pixels` to blue, green and red along a new first axis."""
    channels = np.asarray(pixels, "<u4")[..., None].view(np.uint8)[..., :3]
    return channels.transpose(-1, *range(pixels.ndim)).astype(np.int16, order="C")


def compute_contrast(first: Array, second: Array) -> Array:
    """Return the largest channel difference, from 0 to 255, between packed pixels."""
    return np.asarray(abs(unpack_channels(first) - unpack_channels(second)).max(axis=0))
