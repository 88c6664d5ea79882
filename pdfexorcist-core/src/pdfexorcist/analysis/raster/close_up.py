"""A montage of enlarged lines, each isolated from its neighbours, for re-OCR."""

import io
from collections.abc import Sequence

from pdfexorcist.model.geometry import Box
from pdfexorcist.model.raster import PreprocessedPage, RasterLine
from pdfexorcist.model.request import PageImage

_PIXELS_PER_POINT = 5.0
_LINE_HEIGHT_POINTS, _WIDTH_POINTS, _GAP_POINTS = 11.0, 400.0, 14.0


def arrange_lines(lines: Sequence[RasterLine]) -> list[RasterLine]:
    """Return `lines` at their positions in the montage, where all have the same height."""
    arranged = []
    x = y = _GAP_POINTS
    for line in lines:
        window = line.window
        zoom = _LINE_HEIGHT_POINTS / window.height
        if x > _GAP_POINTS and x + window.width * zoom > _WIDTH_POINTS:
            x, y = _GAP_POINTS, y + _LINE_HEIGHT_POINTS + _GAP_POINTS / 2
        offsets = (x - window.x0 * zoom, y - window.top * zoom) * 2
        components = (
            c._replace(box=Box(*(e * zoom + d for e, d in zip(c.box, offsets, strict=True))))
            for c in line.components
        )
        baseline = line.baseline * zoom + offsets[1]
        arranged.append(RasterLine(tuple(components), baseline, line.cap * zoom))
        x += window.width * zoom + 2 * _GAP_POINTS
    return arranged


def decode_page_image(page: PreprocessedPage, *, unfiltered: bool = False) -> PageImage:
    from PIL import Image

    data = page.unfiltered_jpeg if unfiltered else page.cleaned_png
    return PageImage(Image.open(io.BytesIO(data)), page.scale)


def render_close_up(
    page: PreprocessedPage, lines: Sequence[RasterLine], flipped_count: int = 0
) -> PageImage:
    """Render the montage from the cleaned image, with the last `flipped_count` lines rotated."""
    from PIL import Image

    source, arranged = decode_page_image(page).pixels, arrange_lines(lines)
    size = max(line.x1 for line in arranged), arranged[-1].baseline
    width, height = (round((side + _GAP_POINTS) * _PIXELS_PER_POINT) for side in size)
    montage = Image.new("L", (width, height), 255)
    for index, (line, target) in enumerate(zip(lines, arranged, strict=True)):
        x0, top, x1, bottom = _to_pixel_bounds(line.window, page.scale)
        crop = Image.new("L", (max(1, x1 - x0), max(1, bottom - top)), 255)
        body = line.window._replace(
            top=line.baseline - line.cap, bottom=line.baseline + 0.1 * line.cap
        )
        for box in (body, *(c.box.expand(0.08 * line.cap) for c in line.components)):
            edges = _to_pixel_bounds(Box(max(0, box.x0), max(0, box.top), *box[2:]), page.scale)
            crop.paste(source.crop(edges), (edges[0] - x0, edges[1] - top))
        x0, top, x1, bottom = _to_pixel_bounds(target.window, _PIXELS_PER_POINT)
        crop = crop.resize((x1 - x0, bottom - top), Image.Resampling.BICUBIC)
        montage.paste(crop.rotate(180 * (index >= len(lines) - flipped_count)), (x0, top))
    return PageImage(montage, _PIXELS_PER_POINT)


def _to_pixel_bounds(box: Box, scale: float) -> tuple[int, int, int, int]:
    x0, top, x1, bottom = map(round, box.to_pixels(scale))
    return x0, top, x1, bottom
