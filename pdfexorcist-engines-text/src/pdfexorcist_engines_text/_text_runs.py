"""Positioning of the strings that pdfminer and playa decode, without a layout object per glyph."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from pdfexorcist import Box, PageFrame, UserBox
from pdfexorcist_engines_text._words import REPLACEMENT_CHARACTER, Char, get_vertical_range

_ASCENT_EM, _DESCENT_EM = 0.75, -0.25  # a font's own descent can be a whole line in a maths font
_MAX_KERNING_EM = 0.1

type Glyph = tuple[str | None, float, bool]
"""Its text if it has any, its advance in ems, and whether word spacing applies to it."""
type Decoder = Callable[[Any, bytes], Iterable[Glyph]]
"""Takes the library's font object and a string operand."""
type _Span = tuple[str, float, float]
"""A run's text, start and end."""


def get_display_origin(
    media: Sequence[float], crop: Sequence[float], rotation: int
) -> tuple[float, float]:
    """Return the top left of the displayed page in the device space of pdfminer and playa.

    That space is rotated as displayed, but starts at the bottom left of the media box.
    """
    frame = PageFrame(UserBox(*media), rotation)
    media_box, crop_box = frame.to_box(frame.crop), frame.to_box(UserBox(*crop))
    if not media_box.intersection_area(crop_box):
        crop_box = media_box
    height = media[2] - media[0] if rotation % 180 else media[3] - media[1]
    return max(media_box.x0, crop_box.x0), height - max(media_box.top, crop_box.top)


class RunCollector:
    """Collects one page's runs of touching glyphs in `runs`, as input for `join_words`.

    Horizontal lines far above or below `regions` are left out.
    """

    def __init__(
        self, decode: Decoder, origin: tuple[float, float], regions: Sequence[Box]
    ) -> None:
        self._min_y, self._max_y = get_vertical_range(regions)
        self.runs: list[Char] = []
        self._decode, self._origin = decode, origin
        self._decoded: dict[Any, dict[bytes, list[tuple[str, float, bool]]]] = {}

    def add_text(
        self,
        state: Any,
        operands: Iterable[Any],
        matrix: Sequence[float],
        offset: tuple[float, float],
        *,
        is_vertical: bool,
    ) -> tuple[float, float]:
        """Add the strings and adjustments of a TJ array, and return the `offset` after it.

        `state` is the library's text state; both name its parameters alike. `matrix` maps text
        space at the start of the line to device space, and `offset` is the text's position in that
        text space. `is_vertical` is the font's writing mode.
        """
        if not (size := state.fontsize):
            return offset
        (a, b, c, d, e, f), (x, y), width = matrix, offset, size * state.scaling / 100
        raised_y = y + state.rise
        e, f = x * a + raised_y * c + e, x * b + raised_y * d + f
        a, b, c, d = width * a, width * b, size * c, size * d
        baseline = self._origin[1] - f
        if not (b or is_vertical or self._min_y - abs(d) <= baseline <= self._max_y + abs(d)):
            return offset  # it affects only the rest of this line, which is left out too
        # Slanted glyphs stay apart, because the box of a slanted run would cover other text.
        is_slanted = b and 0.1 * abs(a) < abs(b) < 10 * abs(a)
        max_kerning = -1 if is_vertical or is_slanted else _MAX_KERNING_EM
        spacing = state.charspace / size, state.wordspace / size
        spans, advance = self._build_spans(state.font, operands, spacing, max_kerning)
        self._add_spans(spans, (a, b, c, d, e, f), is_vertical)
        return (x, y + advance * size) if is_vertical else (x + advance * width, y)

    def _build_spans(
        self, font: Any, operands: Iterable[Any], spacing: tuple[float, float], max_kerning: float
    ) -> tuple[list[_Span], float]:
        """Return the spans and the advance of `operands`. All lengths are in ems.

        `spacing` is the character and the word spacing.
        """
        decoded = self._decoded.setdefault(font, {})
        char_spacing, word_spacing = spacing
        spans, text = [], ""
        position = start = end = 0.0
        for operand in operands:
            if type(operand) is not bytes:
                if isinstance(operand, int | float):
                    position -= operand / 1000
                continue
            if (glyphs := decoded.get(operand)) is None:
                glyphs = decoded[operand] = [
                    ((char or REPLACEMENT_CHARACTER).strip(), advance, is_word_space)
                    for char, advance, is_word_space in self._decode(font, operand)
                ]
            for char, advance, is_word_space in glyphs:
                if text and char and -max_kerning < position - end < max_kerning:
                    text += char
                else:
                    if text:
                        spans.append((text, start, end))
                    if not char:
                        spans.append((" ", position, position))
                    text, start = char, position
                end = position + advance
                position = end + char_spacing + (word_spacing if is_word_space else 0)
        if text:
            spans.append((text, start, end))
        return spans, position

    def _add_spans(self, spans: list[_Span], matrix: Sequence[float], is_vertical: bool) -> None:
        """`matrix` is the text rendering matrix, from ems to device space."""
        a, b, c, d, e, f = matrix
        is_rotated, low, high = abs(b) > abs(a), _DESCENT_EM, _ASCENT_EM
        if is_vertical:
            a, b, c, d, low, high = c, d, a, b, -0.5, 0.5
        x, y = e - self._origin[0], self._origin[1] - f
        left, right = (x + c * low, x + c * high) if c > 0 else (x + c * high, x + c * low)
        top, bottom = (y - d * high, y - d * low) if d > 0 else (y - d * low, y - d * high)
        for text, start, end in spans:
            x0, x1, y0, y1 = a * start, a * end, -b * start, -b * end
            if x0 > x1:
                x0, x1 = x1, x0
            if y0 > y1:
                y0, y1 = y1, y0
            self.runs.append((text, is_rotated, left + x0, top + y0, right + x1, bottom + y1))
