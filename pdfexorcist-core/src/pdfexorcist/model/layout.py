"""The input of table detection. Text layers and raster images both produce it."""

from dataclasses import dataclass
from typing import NamedTuple

from pdfexorcist.model.geometry import Box
from pdfexorcist.model.tags import TaggedTable


class Token(NamedTuple):
    """A word on the page."""

    text: str
    """With superscripts and subscripts as their Unicode characters."""
    box: Box
    size: float
    """The font size in points."""
    turn: int = 0
    """Clockwise quarter turns from upright."""
    bold: bool = False
    glyphs: tuple[int, ...] = ()
    """Indexes into `ParsedPage.glyphs`, in logical order. Empty for a word from OCR."""
    chars: tuple[str, ...] = ()
    """The part of `text` that each of `glyphs` contributes."""


class Ruling(NamedTuple):
    """A horizontal or vertical line, as the bounding box of its stroke."""

    box: Box

    @property
    def horizontal(self) -> bool:
        return self.box.width >= self.box.height


class Fill(NamedTuple):
    """A filled rectangle."""

    box: Box
    colour: tuple[int, int, int]
    """RGB, each from 0 to 255."""


@dataclass(frozen=True, kw_only=True)
class Layout:
    """The words and graphics of a page. All lengths are in points."""

    width: float
    height: float
    tokens: tuple[Token, ...]
    rulings: tuple[Ruling, ...] = ()
    fills: tuple[Fill, ...] = ()
    curves: tuple[Box, ...] = ()
    """Paths that are neither rulings nor fills. Many of them indicate a chart."""
    pictures: tuple[Box, ...] = ()
    tagged_tables: tuple[TaggedTable, ...] = ()
    """The tables that the structure tree declares. Their cells index `tokens`."""
