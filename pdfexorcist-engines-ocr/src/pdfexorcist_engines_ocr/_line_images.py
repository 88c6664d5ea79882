"""Crops of text lines and table regions, in the format that a recogniser expects."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from pdfexorcist import Box, PageImage, Word

if TYPE_CHECKING:
    from PIL.Image import Image

REGION_MARGIN_POINTS = 4
_MIN_CONTRAST_LEVELS = 48


class LineFormat(NamedTuple):
    """The size of a line's image, in pixels."""

    height: int
    margins: tuple[int, int]
    """The horizontal and the vertical padding on each side."""
    stretch: float = 1
    """Horizontal scaling, which gives a decimal point more output frames."""


@dataclass(frozen=True)
class LineImage:
    pixels: Image
    line: Box
    left: float
    right: float
    """`line` lies between the columns `left` and `right` of `pixels`."""

    def build_word(self, text: str, x0: float, x1: float) -> Word:
        """Return a word between the columns `x0` and `x1` of `pixels`, with its box on the page."""
        fractions = (min(1, max(0, (x - self.left) / (self.right - self.left))) for x in (x0, x1))
        start, end = (self.line.x0 + fraction * self.line.width for fraction in fractions)
        return Word(text, self.line._replace(x0=start, x1=end))


def crop_box(image: PageImage, box: Box) -> Image:
    """Return the greyscale pixels of `box`, clipped to the image."""
    return image.pixels.crop(_get_pixel_bounds(image, box)).convert("L")


def crop_line(image: PageImage, line: Box, line_format: LineFormat) -> LineImage:
    """Return `line` as dark text on white, resized and padded according to `line_format`."""
    from PIL import Image, ImageOps

    height, margins, stretch = line_format
    crop = _normalize_levels(crop_box(image, line))
    width = max(1, round(stretch * crop.width * height / crop.height))
    resized = crop.resize((width, height), Image.Resampling.BICUBIC)
    return LineImage(ImageOps.expand(resized, margins, 255), line, margins[0], margins[0] + width)


def _normalize_levels(crop: Image) -> Image:
    """Map the background level to white and the text level to black, for either polarity."""
    import numpy as np
    from PIL import Image

    grey = np.asarray(crop, np.float32)
    darkest, median, lightest = np.percentile(grey, (1, 50, 99))
    if lightest - median > 1.5 * (median - darkest):
        grey, darkest = 255 - grey, 255 - lightest
    contrast = max(np.percentile(grey, 75) - darkest, _MIN_CONTRAST_LEVELS)
    offset = np.percentile(grey, 75) - contrast
    return Image.fromarray(np.clip((grey - offset) * 255 / contrast, 0, 255).astype(np.uint8))


def _get_pixel_bounds(image: PageImage, box: Box) -> tuple[int, int, int, int]:
    x0, top, x1, bottom = (max(0, round(edge)) for edge in image.to_pixels(box))
    width, height = image.pixels.size
    return x0, top, max(x0 + 1, min(x1, width)), max(top + 1, min(bottom, height))


def crop_regions(image: PageImage, regions: tuple[Box, ...]) -> list[tuple[Image, Box]]:
    """Return the pixels and the box of each of `regions`, or of the page if there are none."""
    boxes = [region.expand(REGION_MARGIN_POINTS) for region in regions]
    bounds = [_get_pixel_bounds(image, box) for box in boxes] or [(0, 0, *image.pixels.size)]
    return [
        (image.pixels.crop(edges), Box(*(edge / image.scale for edge in edges))) for edges in bounds
    ]
