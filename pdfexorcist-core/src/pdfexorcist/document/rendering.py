"""Rendering of a page as displayed. PDFium is not thread-safe, so only workers call this."""

import math
from typing import Any

from pdfexorcist.document import images
from pdfexorcist.document.source import Source
from pdfexorcist.model.request import PageImage

MAX_PIXELS = 40_000_000
DEFAULT_SCALE = 300 / 72


def render_page(source: Source, number: int, scale: float | None = None) -> PageImage:
    """Render page `number` (from 1) at `scale` pixels per point; by default a scan's own."""
    if source.kind == "image":
        return _render_frame(source, number, scale)
    from pdfexorcist.document.pdf import load_page, open_pdf

    page = load_page(open_pdf(source, number), number)
    scale = _limit_scale(scale or _get_native_scale(page) or DEFAULT_SCALE, *page.get_size())
    return PageImage(page.render(scale=scale).to_pil(), scale)


def _limit_scale(scale: float, width: float, height: float) -> float:
    return min(scale, math.sqrt(MAX_PIXELS / (width * height)))


def _render_frame(source: Source, number: int, scale: float | None) -> PageImage:
    from PIL.Image import Resampling

    width, height = images.get_frame_size(source, number)
    frame = images.load_frame(source, number)
    # A fax has a lower vertical than horizontal resolution.
    scale = _limit_scale(scale or max(frame.width / width, frame.height / height), width, height)
    size = max(1, round(width * scale)), max(1, round(height * scale))
    return PageImage(frame.resize(size, Resampling.LANCZOS), scale)


def _get_native_scale(page: Any) -> float | None:
    """The finest resolution among the images that fill the page, if it holds nothing finer."""
    from pypdfium2 import raw

    scales = []
    for image in page.get_objects(max_depth=1):
        if image.type == raw.FPDF_PAGEOBJ_IMAGE:
            left, bottom, right, top = image.get_bounds()
            area = (right - left) * (top - bottom)
            if area > 0.5 * math.prod(page.get_size()):
                scales.append(math.sqrt(math.prod(image.get_px_size()) / area))
    # An image under 72 dpi is a background, not a scan of text.
    return max(scales) if scales and max(scales) >= 1 else None
