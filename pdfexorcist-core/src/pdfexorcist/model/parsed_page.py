"""The result of parsing the text layer of one page."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

from pdfexorcist.model.geometry import Box
from pdfexorcist.model.layout import Layout

if TYPE_CHECKING:
    from pdfexorcist.model.glyph_table import GlyphTable

type PageKind = Literal["text", "scan", "ocr-layer", "image", "blank"]
type GlyphDefect = Literal["clipped", "overprinted"]

SLANTED = -1
ASCENT = 0.75
"""The distance in ems from the top of `Glyph.box` to the baseline."""


class Glyph(NamedTuple):
    text: str
    """One character."""
    box: Box
    """Its advance along the line, and one em across the line."""
    size: float
    """The font size in points."""
    turn: int
    """Clockwise quarter turns from upright, or `SLANTED` for oblique text and watermarks."""
    font: str
    bold: bool
    has_space_before: bool
    """Whether a space character precedes it in the content stream."""
    char_index: int
    """Its index in the page's `TextLayer`."""


@dataclass(frozen=True, kw_only=True)
class ParsedPage:
    number: int
    kind: PageKind
    rotation: int
    """In degrees."""
    glyphs: GlyphTable
    """The visible glyphs without duplicates, or the OCR layer. `Token.glyphs` indexes this."""
    hidden: GlyphTable
    """The invisible glyphs. Their text must not reach any output."""
    layout: Layout
    raster_regions: tuple[Box, ...] = ()
    """The parts of a text page that only OCR can read: images and text converted to outlines."""
    glyph_defects: Mapping[int, GlyphDefect] = field(default_factory=dict)
    """By index into `glyphs`."""
