"""The built-in text rewrites of a recipe's `[normalize]` section."""

import re
from collections.abc import Callable

from pdfexorcist.model.number_patterns import (
    DASH_CHARACTERS,
    FOOTNOTE_MARK_CHARACTERS,
    RAISED_POINT_CHARACTERS,
    SUPERSCRIPT_DIGIT_CHARACTERS,
    build_grouped_integer_pattern,
)

_MARKS = FOOTNOTE_MARK_CHARACTERS
_TRAILING_MARKS = re.compile(rf"(?<=[^\s{_MARKS}⁻])\s*[{_MARKS}]+(?:,[{_MARKS}]+)*$")
_TRAILING_EXPONENT = re.compile(rf"(?:[×x·]\s*10|\b[kcm]?m|\bft)[{SUPERSCRIPT_DIGIT_CHARACTERS}]+$")
_COMMA_GROUPED_NUMBER = re.compile(rf"(?<![\d.,]){build_grouped_integer_pattern(',')}(?![\d,])")


def remove_footnote_marks(text: str) -> str:
    return text if _TRAILING_EXPONENT.search(text) else _TRAILING_MARKS.sub("", text)


def replace_raised_dots(text: str) -> str:
    return re.sub(rf"(?:(?<=\d)|^)[{RAISED_POINT_CHARACTERS}](?=\d)", ".", text)


def replace_minus_signs(text: str) -> str:
    return re.sub(rf"^[{DASH_CHARACTERS}]\s*(?=[.,·]?\d)", "-", text)


def remove_commas(text: str) -> str:
    return _COMMA_GROUPED_NUMBER.sub(lambda number: number[0].replace(",", ""), text)


NORMALIZERS: dict[str, Callable[[str], str]] = {
    "remove_footnote_marks": remove_footnote_marks,
    "raised_dots": replace_raised_dots,
    "minus_signs": replace_minus_signs,
    "remove_commas": remove_commas,
}
"""By recipe key, in the order in which they run."""
