"""A raster page after preprocessing. Boxes are in points on the dewarped page."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple, Self

import msgspec

from pdfexorcist.model.geometry import Box, enclose_boxes
from pdfexorcist.model.layout import Layout

MIN_SEGMENTABLE_CAP_PIXELS = 9.5

ComponentClass = Literal[
    "letter", "point", "comma", "dot", "dash", "raised", "lowered", "raised_end", "struck", "other"
]
"""A `point` sits on the baseline and a `dot` half way up. `raised` is a superscript or a star,
`raised_end` a letter merged with a following superscript, and `struck` a struck-through word.
"""


class LineComponent(NamedTuple):
    """A connected component of a text line, usually one character."""

    box: Box
    shape: ComponentClass


class RasterLine(NamedTuple):
    """A run of text without a wide gap or a vertical ruling in it."""

    components: tuple[LineComponent, ...]
    """From left to right."""
    baseline: float
    cap: float
    """Cap height: the height of its digits and capitals."""
    is_bold: bool = False

    @property
    def x0(self) -> float:
        return self.components[0].box.x0

    @property
    def x1(self) -> float:
        return max(component.box.x1 for component in self.components)

    @property
    def size(self) -> float:
        return self.cap / 0.7

    @property
    def box(self) -> Box:
        """One em high, with the baseline at three quarters."""
        top = self.baseline - 0.75 * self.size
        return Box(self.x0, top, self.x1, top + self.size)

    @property
    def window(self) -> Box:
        """The crop for OCR: it includes ascenders and descenders, and excludes adjacent lines."""
        bounds, side = self.bounds, 0.15 * self.cap
        top = min(bounds.top, self.baseline - 1.17 * self.cap)
        bottom = max(bounds.bottom, self.baseline + 0.36 * self.cap)
        return Box(bounds.x0 - side, top, bounds.x1 + side, bottom)

    @property
    def bounds(self) -> Box:
        return enclose_boxes(component.box for component in self.components)

    @property
    def baseline_letter_count(self) -> int:
        """The number of components that are letters on the baseline. It is low in pictures."""
        bottoms = (
            component.box.bottom for component in self.components if component.shape == "letter"
        )
        return sum(abs(bottom_edge - self.baseline) < 0.12 * self.cap for bottom_edge in bottoms)

    def find_raised_points(self) -> list[int]:
        """The indexes of decimal points set half way up, as in old British print."""
        tall = [m.shape == "letter" and m.box.height > 0.8 * self.cap for m in self.components]
        short = [
            m.shape == "letter" and not high for m, high in zip(self.components, tall, strict=True)
        ]
        dots = (i for i, component in enumerate(self.components[:-1]) if component.shape == "dot")
        return [i for i in dots if tall[i + 1] and not (i and short[i - 1])]

    def get_slice(self, start: int, end: int) -> RasterLine:
        return self._replace(components=self.components[start:end])


def has_raised_points(lines: Sequence[RasterLine]) -> bool:
    """Whether a page sets its decimal points half way up. Otherwise a dot is a short hyphen."""
    low = sum(
        component.shape == "point"
        and after.shape == "letter"
        and after.box.x0 - component.box.x1 < 0.3 * line.cap
        for line in lines
        for component, after in pairwise(line.components)
    )
    return sum(len(line.find_raised_points()) for line in lines) > max(2, low / 2)


def scale_box(box: Box, factor: float) -> Box:
    return Box(*(round(edge * factor, 2) for edge in box))


class RotatedPatch(NamedTuple):
    """A vertical or diagonal line, which was copied upright to below the page."""

    copy: Box
    original: Box
    turn: int
    """Clockwise quarter turns of the original from upright: 1 or 3."""

    def map_to_original(self, box: Box) -> Box:
        """Return the position on the page of a `box` that is given on the copy."""
        source, target, box = self.copy.rotate(self.turn), self.original, box.rotate(self.turn)
        x0, x1 = (target.x0 + x - source.x0 for x in (box.x0, box.x1))
        factor = target.height / source.height
        top, bottom = (target.top + (y - source.top) * factor for y in (box.top, box.bottom))
        return Box(x0, top, x1, bottom)


@dataclass(frozen=True, kw_only=True)
class PreprocessedPage:
    cleaned_png: bytes
    """Only the text lines, black on white."""
    unfiltered_jpeg: bytes
    """The greyscale page, in the same geometry."""
    scale: float
    """Pixels per point of both images."""
    source_cap_pixels: float
    """The cap height before enlargement."""
    lines: tuple[RasterLine, ...]
    patches: tuple[RotatedPatch, ...]
    truncated_boxes: tuple[Box, ...]
    """The components of `lines` that the edge of the image cuts."""
    drawings: Layout
    """The page's size, rulings and fills, without tokens."""
    mesh: list[list[list[float]]]
    """Of the `Warp` from the images' pixels to points on the original page."""
    is_upright: bool
    """Whether the letter profiles prove that the page is not upside down."""

    @property
    def is_low_resolution(self) -> bool:
        """Whether characters merge or break up, so that component classes are unreliable."""
        return self.source_cap_pixels < MIN_SEGMENTABLE_CAP_PIXELS

    def to_bytes(self) -> bytes:
        """Serialize for the cache. Pickle is avoided, because loading one can execute code."""
        return msgspec.msgpack.encode(self)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return msgspec.msgpack.decode(data, type=cls)
