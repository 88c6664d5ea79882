"""The three coordinate spaces, and all conversions between them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple


class Box(NamedTuple):
    """PDF points from the top left of the page as displayed."""

    x0: float
    top: float
    x1: float
    bottom: float

    @property
    def width(self) -> float:
        return self.x1 - self.x0

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def centre(self) -> tuple[float, float]:
        return (self.x0 + self.x1) / 2, (self.top + self.bottom) / 2

    @property
    def area(self) -> float:
        return self.width * self.height

    def contains(self, x: float, y: float) -> bool:
        return self.x0 <= x <= self.x1 and self.top <= y <= self.bottom

    def expand(self, margin: float) -> Box:
        return Box(self.x0 - margin, self.top - margin, self.x1 + margin, self.bottom + margin)

    def intersection_area(self, other: Box) -> float:
        """Return the area that both boxes cover, in square points."""
        width = min(self.x1, other.x1) - max(self.x0, other.x0)
        height = min(self.bottom, other.bottom) - max(self.top, other.top)
        return width * height if width > 0 and height > 0 else 0.0

    def rotate(self, quarters: int) -> Box:
        """Rotate clockwise about the origin by `quarters` right angles."""
        x0, top, x1, bottom = self
        for _ in range(quarters % 4):
            x0, top, x1, bottom = -bottom, x0, -top, x1
        return Box(x0, top, x1, bottom)

    def to_pixels(self, scale: float) -> PixelBox:
        """Convert to a rendering of the whole page at `scale` pixels per point."""
        return PixelBox(*(edge * scale for edge in self))


def enclose_boxes(boxes: Iterable[Box]) -> Box:
    """Return the bounding box of `boxes`. Raises `ValueError` if there are none."""
    x0, top, x1, bottom = zip(*boxes, strict=True)
    return Box(min(x0), min(top), max(x1), max(bottom))


class PixelBox(NamedTuple):
    """Pixels from the top left of an image."""

    x0: float
    top: float
    x1: float
    bottom: float

    def to_points(self, scale: float) -> Box:
        """Convert from a rendering of the whole page at `scale` pixels per point."""
        return Box(*(edge / scale for edge in self))


class UserBox(NamedTuple):
    """PDF user space: y grows upwards, and neither crop box nor rotation is applied."""

    left: float
    bottom: float
    right: float
    top: float


@dataclass(frozen=True, slots=True)
class PageFrame:
    """The mapping from user space to the displayed page: its crop box and /Rotate in degrees."""

    crop: UserBox
    rotation: int = 0

    @property
    def size(self) -> tuple[float, float]:
        """Width and height as displayed."""
        box = self.to_box(self.crop)
        return box.width, box.height

    @property
    def matrix(self) -> tuple[float, float, float, float, float, float]:
        """User space to displayed points, in PDF order: x' = ax + cy + e, y' = bx + dy + f."""
        left, bottom, right, top = self.crop
        return (
            (1.0, 0.0, 0.0, -1.0, -left, top),
            (0.0, 1.0, 1.0, 0.0, -bottom, -left),
            (-1.0, 0.0, 0.0, 1.0, right, -bottom),
            (0.0, -1.0, -1.0, 0.0, top, right),
        )[self.rotation // 90 % 4]

    def to_point(self, x: float, y: float) -> tuple[float, float]:
        a, b, c, d, e, f = self.matrix
        return a * x + c * y + e, b * x + d * y + f

    def to_box(self, box: UserBox) -> Box:
        xa, ya = self.to_point(box.left, box.bottom)
        xb, yb = self.to_point(box.right, box.top)
        return Box(min(xa, xb), min(ya, yb), max(xa, xb), max(ya, yb))
