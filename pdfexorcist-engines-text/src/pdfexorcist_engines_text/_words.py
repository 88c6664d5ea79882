"""Grouping of characters into words, for libraries that give no words in content stream order."""

import math
from collections.abc import Iterable, Sequence

from pdfexorcist import Box, Word

REPLACEMENT_CHARACTER = "\ufffd"
# A library that finds no Unicode for a glyph may return its code, often a control character.
# A lone surrogate is no character either, and cannot be encoded as UTF-8.
TO_REPLACEMENT_CHARACTER = dict.fromkeys(
    [*range(9), *range(14, 32), *range(0xD800, 0xE000)], REPLACEMENT_CHARACTER
)
_REGION_MARGIN_PT = 72.0  # by which a word may extend beyond its table
# As fractions of the line's height:
_MAX_LETTER_GAP = 0.14
_MIN_ADVANCE = 0.08  # a character that extends its word by less is painted over it

type Char = tuple[str, bool, float, float, float, float]
"""One character or a run of them: its text, whether its line is vertical, and its box."""


def get_vertical_range(regions: Sequence[Box]) -> tuple[float, float]:
    """Return the top and bottom of the text to read: all of it if there are no `regions`."""
    top = min((region.top for region in regions), default=-math.inf)
    bottom = max((region.bottom for region in regions), default=math.inf)
    return top - _REGION_MARGIN_PT, bottom + _REGION_MARGIN_PT


def join_words(chars: Iterable[Char]) -> list[Word]:
    """Join the `chars` that are consecutive both in the content stream and on a line.

    Sorting by position instead would interleave two texts that are painted over each other.
    """
    words: list[Word] = []
    text, is_vertical = "", False
    start = end = low = high = 0.0  # the word's extent along its line, and perpendicular to it
    for char, is_char_vertical, x0, top, x1, bottom in chars:
        if is_char_vertical:
            x0, top, x1, bottom = top, x0, bottom, x1
        is_space = not char.strip()
        if text:
            height = high - low
            advance, gap = _MIN_ADVANCE * height, _MAX_LETTER_GAP * height
            if x0 > start:
                extends = x1 > end + advance and x0 > end - height
            else:
                extends = x0 < start - advance and x1 < min(end, start + height)
            if (
                not is_space
                and is_char_vertical == is_vertical
                and abs(top + bottom - low - high) < 0.5 * height
                and (extends or x0 == x1)  # an accent, or a font whose widths are unknown
                and start - gap < x1
                and x0 < end + gap
            ):
                text += char
                if x1 > end:
                    end = x1
                elif x0 < start:
                    start = x0
                continue
            words.append(_build_word(text, is_vertical, start, low, end, high))
        text = "" if is_space else char
        is_vertical, start, low, end, high = is_char_vertical, x0, top, x1, bottom
    if text:
        words.append(_build_word(text, is_vertical, start, low, end, high))
    return words


def _build_word(
    text: str, is_vertical: bool, start: float, low: float, end: float, high: float
) -> Word:
    box = Box(low, start, high, end) if is_vertical else Box(start, low, end, high)
    return Word(text if text.isprintable() else text.translate(TO_REPLACEMENT_CHARACTER), box)
