"""A page as a compressed image. This runs in a worker, so it imports no polars."""

from functools import cache
from io import BytesIO
from itertools import product
from typing import NamedTuple

from PIL import Image

from pdfexorcist.document.rendering import render_page
from pdfexorcist.document.source import Source

WEBP_QUALITY = 70
_GREY_LEVELS = (255, 236, 192, 128, 64, 0)
_COLOUR_LEVELS = (0, 128, 200, 255)


class EncodedImage(NamedTuple):
    media_type: str
    content: bytes


def encode_page_image(source: Source, number: int, scale: float, is_raster: bool) -> EncodedImage:
    """Render page `number` at `scale` pixels per point.

    A scan or photo (`is_raster`) is encoded as WebP. Any other page is a palette PNG, which is
    smaller for type and rulings and is encoded several times faster.
    """
    pixels, content = render_page(source, number, scale).pixels, BytesIO()
    if pixels.mode != "RGB":  # `convert` would copy it in any case
        pixels = pixels.convert("RGB")
    if is_raster:
        pixels.save(content, "WEBP", quality=WEBP_QUALITY, method=2)
        return EncodedImage("image/webp", content.getvalue())
    pixels.quantize(palette=_build_palette(), dither=Image.Dither.NONE).save(content, "PNG")
    return EncodedImage("image/png", content.getvalue())


@cache
def _build_palette() -> Image.Image:
    colours: list[tuple[int, ...]] = [(level, level, level) for level in _GREY_LEVELS]
    colours += [colour for colour in product(_COLOUR_LEVELS, repeat=3) if len(set(colour)) > 1]
    palette = Image.new("P", (1, 1))
    palette.putpalette([channel for colour in colours for channel in colour])
    return palette
