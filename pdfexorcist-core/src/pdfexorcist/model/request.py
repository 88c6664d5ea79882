"""The argument of an engine's hooks."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pdfexorcist.model.geometry import Box, PixelBox

if TYPE_CHECKING:
    from PIL.Image import Image


@dataclass(frozen=True)
class PageImage:
    """A rendered page, with the conversions between its pixels and page points."""

    pixels: Image
    scale: float
    """Pixels per point."""

    def to_box(self, box: PixelBox) -> Box:
        return box.to_points(self.scale)

    def to_pixels(self, box: Box) -> PixelBox:
        return box.to_pixels(self.scale)


@dataclass(frozen=True, kw_only=True)
class PageRequest:
    path: Path
    page: int
    """From 1."""
    password: str | None = field(default=None, repr=False)
    regions: tuple[Box, ...] = ()
    """The page's tables where they are known. Text outside them may be left unread."""
    lines: tuple[Box, ...] = ()
    """On a scan: the runs of text to read, each with a margin. An engine may detect its own."""
    close_up: bool = False
    """Whether `image` is a montage of enlarged cells for re-OCR, one for each of `lines`."""
    languages: tuple[str, ...] = ()
    """As given to `--lang`."""
    table_settings: Mapping[str, Any] = field(default_factory=dict)
    """For `find_tables`: the strategies and tolerances that the user chose, if any."""
    render: Callable[[], PageImage] = field(repr=False, compare=False)

    @cached_property
    def image(self) -> PageImage:
        """The page as pixels, rendered on first use.

        A scan is deskewed and cleaned, so an engine that reads pixels takes them from here
        and not from `path`, and converts its boxes to points with `image.to_box`.
        """
        return self.render()
