"""The normal form of an OCR reading, and the characters that OCR engines confuse."""

import re

from pdfexorcist.model.number_patterns import DASH_CHARACTERS, RAISED_POINT_CHARACTERS
from pdfexorcist.model.raster import RasterLine
from pdfexorcist.model.text import remove_whitespace
from pdfexorcist.model.text_patterns import CJK

# Pixels do not reliably distinguish a hyphen from a minus, or a curly quote from a straight one.
_EQUIVALENT_CHARACTERS = str.maketrans(
    {**dict.fromkeys(DASH_CHARACTERS, "-"), **dict(zip("‘’“”μ∗", "''\"\"µ*", strict=True))}
)
_HALF_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
_DASH_READING = re.compile(r"[-_~一]+|[^\w\s]")
_RAISED_POINT = re.compile(rf"(?<=\d)[{RAISED_POINT_CHARACTERS}](?=\d)")
_MIN_SPACE_CAPS = 0.2


def normalize_ocr_text(text: str, line: RasterLine, *, has_raised_points: bool = False) -> str:
    """Return an engine's reading of `line` with one spelling for each printed character.

    With `has_raised_points`, raised decimal points become full stops, as in the engines' images.
    """
    narrow = text.translate(_HALF_WIDTH)
    text = (text if CJK.search(narrow) else narrow).translate(_EQUIVALENT_CHARACTERS)
    shapes = [component.shape for component in line.components]
    if shapes == ["dash"] and _DASH_READING.fullmatch(text):
        return "-"
    if shapes.count("dash") == 1:
        text = re.sub("--+", "-", text)
    if has_raised_points:
        text = _RAISED_POINT.sub(".", text)
    is_segmented = len(remove_whitespace(text)) == len(shapes)
    return _remove_false_spaces(text, line) if is_segmented else text


def _remove_false_spaces(text: str, line: RasterLine) -> str:
    """Engines insert spaces beside points and narrow digits. `line` has a component per letter."""
    result, index = "", 0
    for word in text.split():
        gap = line.components[index].box.x0 - line.components[index - 1].box.x1
        result += f" {word}" if index and gap > _MIN_SPACE_CAPS * line.cap else word
        index += len(word)
    return result
