"""PNG images of a view: each page with a box on every cell, or one panel for each engine."""

from collections import Counter
from collections.abc import Iterator, Sequence
from io import BytesIO
from typing import NamedTuple

import polars as pl
from PIL import Image, ImageDraw, ImageFont

from pdfexorcist.model.geometry import Box, PixelBox, enclose_boxes
from pdfexorcist.model.report import PageReport
from pdfexorcist.output.viewer.evidence import find_page_turns
from pdfexorcist.output.viewer.model import View

TITLE_BAR_PIXELS = 70
MIN_PANEL_WIDTH_PIXELS = 1300
PANEL_GAP_PIXELS = 8
PANELS_PER_ROW = 3
REGION_MARGIN_POINTS = 8


class _Style(NamedTuple):
    name: str
    colour: str
    line_width: int
    dash_length: int = 0
    badge: str = ""


class _Annotation(NamedTuple):
    box: Box
    style: _Style
    text: str = ""
    """Drawn in place of the page's own text."""


_VERIFIED = _Style("verified", "#1a7f52", 1)
_UNRESOLVED = _Style("unresolved", "#a85f00", 5, 12, "?")
_FAILED = _Style("failed a check", "#c22638", 5, 0, "!")
_REVIEWED = _Style("reviewed", "#7040b8", 3, 0, "R")
_LEFT_OUT = _Style("text in no table", "#5b6675", 2, 3)
_AGREES = _VERIFIED._replace(name="agrees")
_DIFFERS = _UNRESOLVED._replace(name="differs")


class _PageCanvas:
    """A page image, rotated so that its tables are upright."""

    def __init__(self, content: bytes, page: PageReport, turn: int) -> None:
        self.image = Image.open(BytesIO(content)).convert("RGB").rotate(90 * turn, expand=True)
        self._turn = turn
        self._bounds = Box(0, 0, page.width, page.height).rotate(-turn)

    def to_pixels(self, box: Box) -> PixelBox:
        x0, top, x1, bottom = box.rotate(-self._turn)
        dx, dy = self._bounds.x0, self._bounds.top
        scale = self.image.width / self._bounds.width
        return Box(x0 - dx, top - dy, x1 - dx, bottom - dy).to_pixels(scale)


def render_png_pages(view: View, *, compare: bool) -> Iterator[tuple[int, bytes]]:
    """Yield the number and PNG of each page that has an image."""
    turns = find_page_turns(view.cells)
    printed = view.cells.filter(pl.col("status") != "blank", pl.col("x1") > pl.col("x0"))
    for page in view.result.report.pages:
        if page.number not in view.images:
            continue
        canvas = _PageCanvas(view.images[page.number].content, page, turns.get(page.number, 0))
        cells = printed.filter(page=page.number)
        annotations = [
            *_annotate_statuses(cells),
            *(_Annotation(b, _LEFT_OUT) for b in page.left_out),
        ]
        if compare and cells.height:
            boxes = map(Box._make, cells.select(Box._fields).rows())
            region = enclose_boxes(boxes).expand(REGION_MARGIN_POINTS)
            panels = [_draw_panel(canvas, annotations, "Page", region)]
            canvas.image = Image.blend(
                canvas.image, Image.new("RGB", canvas.image.size, "white"), 0.9
            )
            for engine in page.engines:
                panels.append(
                    _draw_panel(canvas, _annotate_readings(cells, engine), engine, region)
                )
        else:
            region = Box(0, 0, page.width, page.height)
            panels = [_draw_panel(canvas, annotations, f"Page {page.number}", region)]
        yield page.number, _encode_panels(panels)


def _annotate_statuses(cells: pl.DataFrame) -> Iterator[_Annotation]:
    styles = {style.name: style for style in (_VERIFIED, _UNRESOLVED, _REVIEWED)}
    for status, failed, *edges in cells.select("status", "failed", *Box._fields).iter_rows():
        yield _Annotation(
            Box(*edges), _FAILED if failed and status != "unresolved" else styles[status]
        )


def _annotate_readings(cells: pl.DataFrame, engine: str) -> list[_Annotation]:
    annotations = []
    for value, readings, *edges in cells.select("value", "readings", *Box._fields).iter_rows():
        own = [(r["text"], r["leads"]) for r in readings or () if engine in r["engines"]]
        text, leads = (value, True) if readings is None else next(iter(own), ("", False))
        annotations.append(_Annotation(Box(*edges), _AGREES if leads else _DIFFERS, text))
    return annotations


def _draw_panel(
    canvas: _PageCanvas, annotations: Sequence[_Annotation], title: str, region: Box
) -> Image.Image:
    """Return `region` of the page with its annotations, under a title and a legend."""
    page = canvas.image.copy()
    draw = ImageDraw.Draw(page)
    for box, style, text in sorted(annotations, key=lambda each: each.style.line_width):
        _draw_text(draw, canvas.to_pixels(box), text)
        _draw_outline(draw, canvas.to_pixels(box), style)
    x0, top, x1, bottom = canvas.to_pixels(region)
    page = page.crop((max(x0, 0), max(top, 0), min(x1, page.width), min(bottom, page.height)))
    size = max(page.width, MIN_PANEL_WIDTH_PIXELS), page.height + TITLE_BAR_PIXELS
    panel = Image.new("RGB", size, "#e9ecf1")
    panel.paste(page, (0, TITLE_BAR_PIXELS))
    draw, font = ImageDraw.Draw(panel), ImageFont.load_default(24)
    draw.text((16, TITLE_BAR_PIXELS / 2), title, "black", font, "lm", stroke_width=0.5)
    x = 56 + font.getlength(title)
    for style, count in Counter(annotation.style for annotation in annotations).items():
        _draw_outline(draw, PixelBox(x, 22, x + 44, 48), style)
        entry = style.name if style is _LEFT_OUT else f"{style.name} {count:,}"
        draw.text((x + 54, TITLE_BAR_PIXELS / 2), entry, "black", font, "lm")
        x += 84 + font.getlength(entry)
    return panel


def _draw_text(draw: ImageDraw.ImageDraw, box: PixelBox, text: str) -> None:
    if text:
        size = min(30, 0.7 * (box.bottom - box.top), 1.7 * (box.x1 - box.x0) / len(text))
        centre = (box.x0 + box.x1) / 2, (box.top + box.bottom) / 2
        draw.rectangle(box, "white")
        draw.text(centre, text, "black", ImageFont.load_default(max(size, 4)), "mm")


def _draw_outline(draw: ImageDraw.ImageDraw, box: PixelBox, style: _Style) -> None:
    x0, top, x1, bottom = map(round, box)
    if dash := style.dash_length:
        for x in range(x0, x1, 2 * dash):
            for y in (top, bottom):
                draw.line((x, y, min(x + dash, x1), y), style.colour, style.line_width)
        for y in range(top, bottom, 2 * dash):
            for x in (x0, x1):
                draw.line((x, y, x, min(y + dash, bottom)), style.colour, style.line_width)
    else:
        draw.rectangle(box, outline=style.colour, width=style.line_width)
    if style.badge:
        draw.circle((x0, top), 12, style.colour)
        draw.text(
            (x0, top), style.badge, "white", ImageFont.load_default(19), "mm", stroke_width=0.4
        )


def _encode_panels(panels: Sequence[Image.Image]) -> bytes:
    width, height = (side + PANEL_GAP_PIXELS * (len(panels) > 1) for side in panels[0].size)
    column_count = min(len(panels), PANELS_PER_ROW)
    row_count = -(-len(panels) // column_count)
    mosaic = Image.new("RGB", (width * column_count, height * row_count), "#aab3c0")
    for index, panel in enumerate(panels):
        mosaic.paste(panel, (index % column_count * width, index // column_count * height))
    content = BytesIO()
    mosaic.save(content, "PNG", compress_level=3)
    return content.getvalue()
