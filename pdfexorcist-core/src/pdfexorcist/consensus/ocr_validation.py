"""Validation of an OCR winner against the image's components and against its column and row.

Engines can agree and all omit a decimal point or a minus sign.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise

from pdfexorcist.model.geometry import Box
from pdfexorcist.model.layout import Ruling
from pdfexorcist.model.raster import LineComponent, RasterLine
from pdfexorcist.model.text import remove_whitespace
from pdfexorcist.model.text_patterns import is_numeric_text

STRUCK_OUT_REASON = "it is struck out"
CUT_REASON = "a column boundary passes through its text"
TRUNCATED_REASON = "the edge of the image cuts it"
SMALL_SEPARATOR_REASON = "its text is very small, and a point or comma may be misread"
LETTER_REASON = "it has a letter among numbers, which may be a digit"
_LETTER_FOR_DIGIT = re.compile(r"^[OoIli]\d*$|\d[SOoIl][\dE]")
_ZERO_POINT_CONFUSABLES = "aQO"
"""What "0." looks like when the point touches the digit."""
_LIST_OR_DATE = re.compile(r"\d+(,\d+)+|\d\d?\.\d\d?\.(\d\d){1,2}|\d{4}\.\d\d?\.\d\d?")
_POINTS = re.compile(r"[.,·:;'…]")
_DASHES = re.compile(r"[-~=+±÷≤≥<>_⁻]")
_RAISED_SIGNS = frozenset("*†‡§°'\"′″^%‰®™#")
_PLAIN_NUMBER = re.compile(r"[-+(*$€£]*(?P<whole>\d*)([.,·]\d+)?[)%*]*")
_SHORT_DECIMAL = re.compile(r"-?\d[.·]\d+")
_WELL_FORMED = re.compile(
    r"-?(\d*|\d{1,3}(,\d\d)*(,\d{3})+)([.·]\d+)?|-?(\d*|\d{1,3}(\.\d{3})+)(,\d+)?"
)
_DIGITS_AND_SEPARATORS = re.compile(r"\d[\d.,·]+")
_TWO_DECIMALS = re.compile(r"-?(?!\d{1,3}(\.\d{3})+$)\d+\.\d{3,}\.\d+")
_DATE_OR_SECTION = re.compile(r"\d+\.|\d{1,4}(\.\d{1,2})+\.(\d{1,2}|\d{4})?")
_MISREAD_POINT = re.compile(r"\d[-°:•*'\"]\d")
_MIN_COLUMN_CELL_COUNT = 4
_MIN_COLUMN_GAP_CAPS, _MAX_LOST_LETTER_CAPS = 0.3, 0.7


def validate_ocr_text(
    text: str,
    lines: Sequence[RasterLine],
    column: Sequence[str],
    row: Sequence[str] = (),
    *,
    is_confirmed: bool = False,
) -> str | None:
    """Return why the winner `text` of a cell with `lines` must not be verified, or None.

    `column` and `row` are the winners of the other body cells. `is_confirmed` means that a
    tie-breaker and every engine that reads the unfiltered image agree, which outweighs the weaker
    checks.
    """
    if _LETTER_FOR_DIGIT.search(text) and _do_most_match(column, is_numeric_text, 0.7):
        return LETTER_REASON
    if not is_numeric_text(text):
        is_stem = lines and lines[0].components[0].box.width < 0.25 * lines[0].cap
        is_ambiguous = text.startswith("l") and is_stem and is_capitalised(column)
        return "its first letter may be an I or an l" if is_ambiguous else None
    is_date = _DATE_OR_SECTION.fullmatch(text)
    text, column = remove_whitespace(text), list(map(remove_whitespace, column))
    is_typical = _do_most_match(column, lambda t: _parse_decimals(t) == _parse_decimals(text), 0.8)
    reason = _validate_signs(text, lines, is_confirmed=is_confirmed)
    # A further separator would make a number in its column's format malformed.
    if not (is_typical and (is_confirmed or _parse_decimals(text)[0])):
        reason = reason or _validate_separators(text, lines)
    if not is_confirmed:
        reason = reason or _validate_characters(text, lines)
    reason = reason or _validate_format(text, column, is_confirmed=is_confirmed)
    if reason or is_date:
        return reason
    reason = _detect_merged_numbers(text, column, list(map(remove_whitespace, row)))
    return reason or _validate_against_column(text, lines, column, is_confirmed=is_confirmed)


def validate_small_text(text: str, column: Sequence[str], row: Sequence[str] = ()) -> str | None:
    """Return why `text` may have a misread separator, which is one pixel at a low resolution.

    `column` has the best reading of each other body cell, since many of them have no winner.
    """
    text, column = remove_whitespace(text), list(map(remove_whitespace, column))
    has_numbers = any(sum(map(is_numeric_text, texts)) >= 2 for texts in (column, row))
    if len(text) == 1 and (text.isalpha() or text in "$&") and has_numbers:
        return LETTER_REASON
    if re.search(r"^[^'\"]*\w['\"]$", text):
        return "its text is very small, and its last character may be a superscript"
    if not is_numeric_text(text.lstrip(_ZERO_POINT_CONFUSABLES)):
        return None
    is_malformed = any(
        not (_WELL_FORMED.fullmatch(run) or _LIST_OR_DATE.fullmatch(run))
        for run in re.findall(r"\d[\d.,]*\d", text)
    )
    lacks_point = re.match(rf"[-<>(]?[0{_ZERO_POINT_CONFUSABLES}]\d", text) and any(
        re.match(r"\D?\d[.,]\d", other) for other in column
    )
    pattern = re.sub(r"\d+", "9", text)
    variants = Counter(
        other
        for other in (re.sub(r"\d+", "9", other) for other in column)
        if re.sub(r"[9.,]+", "9", other) == re.sub(r"[9.,]+", "9", pattern)
    )
    is_rare = max(variants.values(), default=0) > 2 * variants[pattern] + 1
    is_suspect = is_malformed or lacks_point or (is_rare and not _PLAIN_NUMBER.fullmatch(text))
    return SMALL_SEPARATOR_REASON if is_suspect else None


def is_capitalised(column: Sequence[str]) -> bool:
    return sum(text[:1].isupper() for text in column) >= max(2, 0.8 * len(column))


def is_struck_out(line: RasterLine, rulings: Sequence[Ruling]) -> bool:
    """Whether one of `rulings`, which the cleaned image lacks, runs through `line`."""
    band = Box(line.x0, line.baseline - 0.7 * line.cap, line.x1, line.baseline - 0.25 * line.cap)
    return any(
        band.top < ruling.box.centre[1] < band.bottom
        and min(band.x1, ruling.box.x1) - max(band.x0, ruling.box.x0) > 0.6 * band.width
        for ruling in rulings
        if ruling.horizontal
    )


def is_one_word(left: RasterLine, right: RasterLine, right_text: str = "") -> bool:
    """Whether lines of adjacent cells are closer than a space, as text printed across a ruling.

    If `right_text` starts in lower case, a letter may be missing between them: the aligned stems
    of a label that each row repeats can be detected as a ruling.
    """
    max_gap_caps = _MAX_LOST_LETTER_CAPS if right_text[:1].islower() else _MIN_COLUMN_GAP_CAPS
    is_adjacent = abs(right.x0 - left.x1) < max_gap_caps * left.cap
    return is_adjacent and abs(left.baseline - right.baseline) <= 0.3 * left.cap


def _validate_signs(text: str, lines: Sequence[RasterLine], *, is_confirmed: bool) -> str | None:
    shapes = [component.shape for line in lines for component in line.components]
    if "struck" in shapes and not is_confirmed:
        return STRUCK_OUT_REASON
    if _is_unbalanced(text):
        return "one of its brackets is missing"
    if shapes.count("dash") > len(_DASHES.findall(text)):
        if not is_confirmed or "dash" in (shapes[0], shapes[-1]):
            return "the ink shows a minus or dash that no engine read"
    elif text.startswith("-") and shapes and shapes[0] in ("point", "comma", "dot", "other"):
        return None if is_confirmed else "its minus sign may be a speck"
    return None


def _validate_format(text: str, column: Sequence[str], *, is_confirmed: bool) -> str | None:
    if not (numbers := list(filter(is_numeric_text, column))):
        return None
    may_be_minus = is_confirmed and _WELL_FORMED.fullmatch(text[:-1])
    is_speck_like = text[-1] in ".,:;'`" or (text[-1] == "-" and not may_be_minus)
    if is_speck_like and _do_most_match(numbers, lambda other: other[-1] != text[-1], 0.9):
        return "its last character may be a speck"
    ordinal_count = sum(other[:-1].isdigit() and other[-1] == "." for other in numbers)
    if text.isdigit() and ordinal_count >= max(2, len(numbers) / 2):
        return "the rest of its column ends with a point, which it lacks"
    is_grouped = re.compile(r"\d,\d{3}").search
    is_misgrouped = re.fullmatch(r"-?(\d{5,}|[\d,]*,(\d{1,2}|\d{4,}))", text)
    if is_misgrouped and _do_most_match(numbers, is_grouped, 0.7):
        return "the rest of its column has thousands separators that it does not match"
    return None


def _validate_separators(text: str, lines: Sequence[RasterLine]) -> str | None:
    point_count = sum(
        component.shape in ("point", "comma", "dot") and following.shape == "letter"
        for line in lines
        for component, following in pairwise(line.components)
    )
    comma_count = sum(c.shape == "comma" for line in lines for c in line.components)
    # A number has at most one decimal point, so a second one beside it is a speck.
    if point_count > len(_POINTS.findall(text)) and not _SHORT_DECIMAL.fullmatch(text):
        return "the ink shows a point that no engine read"
    if comma_count > text.count(",") + text.count(";") and re.search(r"\d\.\d{3}(?!\d)", text):
        return "the ink shows a comma where the engines read a point"
    return None


def _validate_characters(text: str, lines: Sequence[RasterLine]) -> str | None:
    if text == "1" and any(line.bounds.width < 0.2 * line.bounds.height for line in lines):
        return "it is a bare stroke, which may be a piece of a rule"
    if re.match(r"0\d", text) and lines and _starts_with_round_letter(lines[0], len(text)):
        return "its first character may be an O or a 0"
    # Inside a number, a raised component is the top of a broken digit.
    has_raised = any(line.components[end].shape == "raised" for line in lines for end in (0, -1))
    # The arm of a 7 overhangs as a superscript does.
    has_raised |= text[-1] in "012345689" and any(
        line.components[-1].shape == "raised_end" for line in lines
    )
    if has_raised and not any(
        c in _RAISED_SIGNS or "<super>" in unicodedata.decomposition(c) for c in text
    ):
        return "the ink shows a raised mark that no engine read as one"
    component_count = sum(len(_get_full_height_components(line)) for line in lines)
    if component_count > len(_POINTS.sub("", text)) + text.count("%"):
        return "the ink shows more characters than the engines read"
    return None


def _starts_with_round_letter(line: RasterLine, character_count: int) -> bool:
    """A zero of full height is narrower than an O."""
    box = line.components[0].box
    is_round = box.width > 0.85 * box.height > 0.72 * line.cap
    return is_round and len(line.components) >= character_count


def _is_unbalanced(text: str) -> bool:
    """An interval such as [0, 5) is balanced, and so is a footnote marker such as 1)."""
    opening, closing = (sum(map(text.count, brackets)) for brackets in ("([", ")]"))
    is_marker = re.fullmatch(r".{1,2}\)|.*\D\)", text)
    return (opening != closing and not is_marker) or text.count("{") != text.count("}")


def _get_full_height_components(line: RasterLine) -> list[LineComponent]:
    """Return one component for each digit or capital, even if it is broken in two."""
    result: list[LineComponent] = []
    for component in line.components:
        is_tall = component.shape == "letter" and component.box.height > 0.75 * line.cap
        if is_tall and (not result or component.box.x1 - result[-1].box.x0 > 0.85 * line.cap):
            result.append(component)
    return result


def _detect_merged_numbers(text: str, column: Sequence[str], row: Sequence[str]) -> str | None:
    if _TWO_DECIMALS.fullmatch(text):
        return "it looks like two numbers run together"
    merged_count = sum(bool(_TWO_DECIMALS.fullmatch(other)) for other in column)
    if "1" in text[1:-1] and merged_count > 0.2 * len(column):
        return "others in its column are two numbers run together, so its 1 may be a bar"
    if _WELL_FORMED.fullmatch(text) or not _DIGITS_AND_SEPARATORS.fullmatch(text):
        return None
    is_exception = any(
        _do_most_match(texts, _WELL_FORMED.fullmatch, 0.8) for texts in (column, row)
    )
    return "it is not one well-formed number, as its neighbours are" if is_exception else None


def _do_most_match(texts: Sequence[str], test: Callable[[str], object], fraction: float) -> bool:
    count = sum(bool(test(text)) for text in texts)
    return count >= max(_MIN_COLUMN_CELL_COUNT, fraction * len(texts))


def _validate_against_column(
    text: str, lines: Sequence[RasterLine], column: Sequence[str], *, is_confirmed: bool
) -> str | None:
    if _MISREAD_POINT.search(text) and _do_most_match(column, lambda other: "·" in other, 0.8):
        return "the rest of its column has a raised decimal point, where it has another sign"
    match = _PLAIN_NUMBER.fullmatch(text)
    numbers = [t for t in column if is_numeric_text(t) and _PLAIN_NUMBER.fullmatch(t)]
    if match is None or len(numbers) < _MIN_COLUMN_CELL_COUNT:
        return None
    is_positive = "-" not in text and text.strip("0.,·%*")
    if is_positive and not is_confirmed and _do_most_match(numbers, lambda n: "-" in n, 0.9):
        return "the rest of its column has a minus, which it lacks"
    (separator, decimal_count), count = Counter(map(_parse_decimals, numbers)).most_common(1)[0]
    fraction, (own_separator, own_decimal_count) = count / len(numbers), _parse_decimals(text)
    if not separator or fraction < 0.6:
        return None
    if own_separator != separator and own_decimal_count == decimal_count and fraction >= 0.8:
        return f"the rest of its column has {separator!r} where it has {own_separator!r}"
    has_extra_one = own_decimal_count == decimal_count + 1 and text.endswith("1")
    if has_extra_one and not is_confirmed and count >= max(10, 0.9 * len(numbers)):
        return "it has one decimal more than the rest of its column, which may be a speck"
    digit_count = len(match["whole"])
    if not digit_count and _do_most_match(numbers, re.compile(r"\D*\d+[.,·]").match, 0.9):
        return "the rest of its column has a digit before the point, which it lacks"
    # A comma before three digits groups thousands, and a small number needs none.
    if own_separator or digit_count < decimal_count or (separator, decimal_count) == (",", 3):
        return None
    is_exception = fraction >= 0.9 and digit_count > 1 and not is_confirmed
    if is_exception or _has_decimal_gap(lines, digit_count, decimal_count):
        return "the rest of its column has a decimal point, which it lacks"
    return None


def _parse_decimals(number: str) -> tuple[str, int]:
    """Return the last separator of `number`, and the number of digits after it."""
    match = re.search(r"([.,])(\d+)\D*$", number.replace("·", "."))
    return (match[1], len(match[2])) if match else ("", 0)


def _has_decimal_gap(lines: Sequence[RasterLine], digit_count: int, decimal_count: int) -> bool:
    """Whether the digits have a wider gap where the column has its decimal point."""
    if len(lines) > 1 or digit_count <= decimal_count:
        return False
    components = _get_full_height_components(lines[0]) if lines else []
    centres = [component.box.centre[0] for component in components][:digit_count]
    if len(centres) < digit_count:
        return True
    steps = [after - before for before, after in pairwise(centres)]
    step = steps.pop(-decimal_count)
    return step > (1.2 * max(steps) if steps else 0.95 * lines[0].cap)
