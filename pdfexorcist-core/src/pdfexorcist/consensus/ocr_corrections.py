"""Corrections of OCR winners. Each changes the form of a character that an engine read."""

import re
from collections.abc import Collection, Sequence

from pdfexorcist.model.characters import TO_SUBSCRIPT, TO_SUPERSCRIPT
from pdfexorcist.model.number_patterns import SUPERSCRIPT_DIGIT_CHARACTERS
from pdfexorcist.model.raster import RasterLine
from pdfexorcist.model.text import remove_whitespace
from pdfexorcist.model.text_patterns import is_numeric_text

CONFUSABLE_SOURCE = "its column decides between characters of the same shape"
SCRIPT_SOURCE = "the image shows a raised or lowered character"
RAISED_POINT_SOURCE = "the page's decimal points are raised"

_DIGIT_CONFUSABLES = dict(zip("OoОо〇IlΙ|S{}", "0000011115()", strict=True))
_POINT_CONFUSABLES = dict.fromkeys("-°:•*'\"", ".")
_BASELINE_DIGITS = dict(zip(SUPERSCRIPT_DIGIT_CHARACTERS, "0123456789", strict=True))
_CONFUSABLE_INITIAL = re.compile(r"^[ilT1|\[](?=[a-z])")
_IMPOSSIBLE_INITIAL = re.compile("l[b-df-hj-np-tv-xz][a-z]{2}")
"""Such as "lndia"."""
_MAX_STEM_WIDTH_CAPS = 0.55
_MIN_SUPERSCRIPT_RISE_CAPS = 0.3


def find_superscript_equivalents(texts: Collection[str]) -> dict[str, str]:
    """Map the superscript digits in a cell's `texts` to plain ones, which most engines return."""
    return {c: _BASELINE_DIGITS[c] for text in texts for c in text if c in _BASELINE_DIGITS}


def find_digit_equivalents(texts: Collection[str], *, has_raised_points: bool) -> dict[str, str]:
    """Map the confusable characters of a numeric cell's `texts` to what another engine read."""
    table = _DIGIT_CONFUSABLES | (_POINT_CONFUSABLES if has_raised_points else {})
    compact = set(map(remove_whitespace, texts))
    if {"a", "0"} <= compact:
        return {"a": "0"}
    for text in sorted(compact):
        # A leading dash is a minus sign, not a decimal point.
        equivalents = {c: table[c] for c in text if c in table and not c == text[0] == "-"}
        number = text.translate(str.maketrans(equivalents))
        if equivalents and number in compact and is_numeric_text(number):
            return equivalents
    return {}


def find_capitalised_form(texts: Collection[str], line: RasterLine) -> str | None:
    """Return the text of a name that starts with I, if some of `texts` have a confusable for it."""
    first = line.components[0]
    if first.shape != "letter" or first.box.width >= _MAX_STEM_WIDTH_CAPS * line.cap:
        return None
    for text in sorted(texts):
        name = _CONFUSABLE_INITIAL.sub("I", text)
        if name != text and (name in texts or _IMPOSSIBLE_INITIAL.match(text)):
            return name
    return None


def find_initial_equivalents(texts: Collection[str], name: str) -> dict[str, str]:
    """Map to I the first character of those `texts` that differ from `name` only there."""
    variants = (text for text in texts if text != name == _CONFUSABLE_INITIAL.sub("I", text))
    return {text[0]: "I" for text in variants}


def restore_raised_points(text: str, lines: Sequence[RasterLine]) -> str:
    """Return `text` with the raised decimal points of a page that has them."""
    shapes = {component.shape for line in lines for component in line.components}
    is_raised = "dot" in shapes or "point" not in shapes
    return re.sub(r"(?<=\d)\.(?=\d)", "·", text) if is_raised else text


def restore_scripts(text: str, lines: Sequence[RasterLine], texts: Collection[str]) -> str:
    """Return `text` with the superscripts or subscripts at its end that `lines` show.

    A digit after a digit changes the value, so one of the engines' `texts` must have it raised too.
    """
    line = lines[-1]
    shape = line.components[-1].shape
    if shape not in ("raised", "lowered", "raised_end"):
        return text
    for other in sorted(texts):
        plain = other.translate(str.maketrans(_BASELINE_DIGITS))
        if other[-1] in _BASELINE_DIGITS and remove_whitespace(plain) == remove_whitespace(text):
            return other if shape != "lowered" else text
    count = next((n for n, c in enumerate(reversed(line.components)) if c.shape != shape), 0)
    stem, suffix = text[:-count].rstrip(), text[-count:]
    if not (count and stem and suffix.isalnum()) or shape == "raised_end":
        return text
    if shape == "lowered":
        is_formula = suffix.isdigit() and stem[-1].isalpha()
        return stem + suffix.translate(TO_SUBSCRIPT) if is_formula else text
    rise = (line.baseline - line.components[-1].box.bottom) / line.cap
    is_other_class = stem[-1].isdigit() != suffix[0].isdigit() and stem[-1] not in ".,"
    is_segmented = len(remove_whitespace(text)) == sum(len(line.components) for line in lines)
    is_marker = is_other_class or (is_segmented and suffix.isalpha())
    return (
        stem + suffix.translate(TO_SUPERSCRIPT)
        if is_marker and rise > _MIN_SUPERSCRIPT_RISE_CAPS
        else text
    )
