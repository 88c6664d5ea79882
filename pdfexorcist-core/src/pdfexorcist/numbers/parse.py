"""Syntax of one printed number. Whatever depends on its table is decided in `numbers.table`."""

import math
import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from pdfexorcist.model.number_patterns import (
    CURRENCY,
    DASH_CHARACTERS,
    FOOTNOTE_MARK_CHARACTERS,
    RAISED_POINT_CHARACTERS,
    SUPERSCRIPT_DIGIT_CHARACTERS,
    build_grouped_integer_pattern,
)

UP_TRIANGLES, DOWN_TRIANGLES = "△▲", "▽▼"
_MAX_TEXT_CHARACTERS = 80
_MAX_EXACT_DIGITS = 15  # of a float; a longer run of digits is an identifier
_MIN_TELEPHONE_DIGITS = 10

_CANONICAL_CHARACTERS = str.maketrans(
    {chr(0xFF01 + code): chr(0x21 + code) for code in range(94)}  # full-width forms
    | dict.fromkeys(DASH_CHARACTERS, "-")
    | dict.fromkeys("’‘ʼ´\u066c", "'")
    | dict.fromkeys(f"{RAISED_POINT_CHARACTERS}\u066b", "·")
    | dict.fromkeys("\u200b\u200e\u200f\u061c\u2060\ufeff")
    | {"\u066a": "%", "⁎": "*"}
)
_FROM_SUPERSCRIPT = str.maketrans(f"{SUPERSCRIPT_DIGIT_CHARACTERS}⁺⁻", "0123456789+-")
_REMOVE_SEPARATORS = str.maketrans("", "", ".,' ")
_MARK = f"[{FOOTNOTE_MARK_CHARACTERS}ªº]"
_MARKS = rf"{_MARK}(?:[ ,˒⸴]{{0,2}}{_MARK})*"
_SUPERSCRIPT_DIGIT = f"[{SUPERSCRIPT_DIGIT_CHARACTERS}]"
_NUMBER = re.compile(
    rf"""(?:{_MARKS}\ ?)?
    (?P<prefix>(?:(?:[-+({UP_TRIANGLES}{DOWN_TRIANGLES}]|{CURRENCY})\ ?){{0,3}})
    (?P<digits>[.,·]?\d(?:[\d.,·'\ ]*\d)?)
    (?:[.,]--?
      |(?P<e>[eE])(?P<exponent>[-+]?\d{{1,3}})
      |\ ?[×x·*∗]\ ?10(?P<power>[⁺⁻]?{_SUPERSCRIPT_DIGIT}{{1,3}}|\^[-+]?\d{{1,3}})
    )?
    (?P<marks>\ ?{_MARKS})?
    (?P<suffix>(?:\ ?(?:[-)%‰]|{CURRENCY})){{0,3}})
    (?:\ ?{_MARKS})?""",
    re.VERBOSE,
)
_DIGIT = re.compile(r"\d")
_CURRENCY = re.compile(CURRENCY)
_RAISED_CENTS = re.compile(f"{_SUPERSCRIPT_DIGIT}{{2}}")
_POWER_OF_TEN = re.compile(f"10(⁻{_SUPERSCRIPT_DIGIT}{{1,3}})")
_OPEN_YEAR_RANGE = re.compile(r"(19|20)\d\d ?-")


def _compile_digit_layout(decimal_mark: str, group_separator: str) -> re.Pattern[str]:
    grouped = map(build_grouped_integer_pattern, (group_separator, "'", " "))
    whole = "|".join(["0", r"[1-9]\d*", *grouped])
    fraction = r"\d+|(?:\d{3} )+\d{1,3}"
    return re.compile(rf"(?P<whole>{whole})?(?:[{decimal_mark}·](?P<fraction>{fraction}))?")


_DIGIT_LAYOUTS = {".": _compile_digit_layout(".", ","), ",": _compile_digit_layout(",", ".")}


class PrintedNumber(NamedTuple):
    """The components of a printed number, before its context is known."""

    with_point: float | None
    """The magnitude if the decimal mark is the point; None if the digits do not allow that."""
    with_comma: float | None
    digits: str
    """The digits and separators, in ASCII."""
    depends_on_decimal_mark: bool
    required_decimal_mark: str | None
    """The only decimal mark that allows these digits, as "," for 987,00 and 1.234.567."""
    sign: str
    """A plus, a hyphen or a triangle; empty if no sign is printed."""
    in_parentheses: bool
    unit: str
    """A currency, "%" or "‰"."""
    has_currency: bool
    raised_cents: int | None
    """Two superscript digits after an integer, which are cents or a footnote mark."""

    def get_magnitude(self, decimal_mark: str) -> float | None:
        return self.with_comma if decimal_mark == "," else self.with_point


def parse_number(text: str, decimal: str = ".") -> float | None:
    """Return the value of `text` in isolation, with `decimal` as the decimal mark.

    Parentheses and triangles are read as a minus sign. Returns None for text, ranges, dates,
    codes, telephone numbers, and a price with raised cents.
    """
    printed = split_number(text)
    if printed is None or (printed.raised_cents is not None and printed.has_currency):
        return None
    magnitude = printed.get_magnitude(decimal)
    is_negative = printed.sign != "+" and (printed.sign or printed.in_parentheses)
    return -magnitude if magnitude and is_negative else magnitude


@lru_cache(maxsize=1 << 16)
def split_number(text: str) -> PrintedNumber | None:
    """Return the components of `text`, or None if it is not one number with any decimal mark."""
    if len(text) > _MAX_TEXT_CHARACTERS or not _DIGIT.search(text):
        return None
    text = _canonicalize(text)
    if power := _POWER_OF_TEN.fullmatch(text):
        text = f"1×10{power[1]}"
    match = _NUMBER.fullmatch(text)
    if not match or _has_other_meaning(match):
        return None
    digits, affixes = match["digits"], match["prefix"] + match["suffix"]
    exponent = (match["exponent"] or match["power"] or "0").translate(_FROM_SUPERSCRIPT).lstrip("^")
    with_point, with_comma = (_compute_magnitude(digits, mark, exponent) for mark in ".,")
    sign = _find_sign(affixes)
    if sign is None or (with_point is None and with_comma is None):
        return None
    has_cents = digits.isdigit() and _RAISED_CENTS.fullmatch(match["marks"] or "")
    cents = int(match["marks"].translate(_FROM_SUPERSCRIPT)) if has_cents else None
    unit = _find_unit(affixes)
    return PrintedNumber(
        with_point=with_point,
        with_comma=with_comma,
        digits=digits,
        depends_on_decimal_mark=with_point != with_comma,
        required_decimal_mark="," if with_point is None else "." if with_comma is None else None,
        sign=sign,
        in_parentheses="(" in affixes,
        unit=unit,
        has_currency=unit not in ("", "%", "‰"),
        raised_cents=cents,
    )


def _canonicalize(text: str) -> str:
    if not text.isascii():
        text = text.translate(_CANONICAL_CHARACTERS)
        text = "".join(str(unicodedata.decimal(char, char)) for char in text)
    return " ".join(text.split())


def _has_other_meaning(match: re.Match[str]) -> bool:
    """Return whether the text is as likely something else.

    Examples: an open range (2019-), a code (12E34), a power (10²), a count and its share
    (4 100.00%) and a telephone number.
    """
    digits, affixes = match["digits"], match["prefix"] + match["suffix"]
    has_spaces = " " in digits
    return bool(
        _OPEN_YEAR_RANGE.fullmatch(match[0])
        or (match["e"] == "E" and (digits + match["exponent"]).isdigit())
        or (
            digits == "10"
            and not affixes
            and (match["marks"] or " ")[0] in SUPERSCRIPT_DIGIT_CHARACTERS
        )
        or (has_spaces and "%" in affixes)
        or (
            affixes.strip() == "+"
            and len(bare := digits.replace(" ", "")) >= _MIN_TELEPHONE_DIGITS
            and bare.isdigit()
        )
    )


def _find_sign(affixes: str) -> str | None:
    """Return the sign among `affixes`, or None if signs conflict or parentheses are unbalanced."""
    if affixes.count("(") != affixes.count(")") or affixes.count("(") > 1:
        return None
    signs = "".join(char for char in affixes if char in f"-+{UP_TRIANGLES}{DOWN_TRIANGLES}")
    if len(signs) < 2:
        return signs
    triangle, sign = signs[0], signs[1:]
    agrees = (triangle in UP_TRIANGLES and sign == "+") or (
        triangle in DOWN_TRIANGLES and sign == "-"
    )
    return sign if agrees else None


def _find_unit(affixes: str) -> str:
    for sign in "%‰":
        if sign in affixes:
            return sign
    currency = _CURRENCY.search(affixes)
    return currency[0] if currency else ""


def _compute_magnitude(digits: str, decimal_mark: str, exponent: str) -> float | None:
    if not (parts := _DIGIT_LAYOUTS[decimal_mark].fullmatch(digits)):
        return None
    if digits.isdigit() and len(digits) > _MAX_EXACT_DIGITS:
        return None
    whole = (parts["whole"] or "0").translate(_REMOVE_SEPARATORS)
    number = float(f"{whole}.{(parts['fraction'] or '0').replace(' ', '')}e{exponent}")
    return number if math.isfinite(number) else None
