"""Language-neutral features of a node's text: character classes and token types."""

import math
import re
import unicodedata
from functools import lru_cache

from pdfexorcist.model import text_patterns

_PUNCTUATION_CLASSES = (
    *(".", ",", ":", ";", "(", ")", "[{", "]}", "%‰", "-‐‑\xad", "−–—‒", "+", "±", "/", "|│"),
    *("*†‡§#", "<>≤≥~≈", "=", "&", "\"'‘’“”«»", "_", "?!", "0", "1"),
)
_CLASS_BY_CHARACTER = {
    character: index for index, group in enumerate(_PUNCTUATION_CLASSES) for character in group
}
_CATEGORIES = ("Nd", "Lu", "Ll", "Lo", "Lm", "No", "Sc", "Sm", "Zs")
_OTHER_CLASS = len(_PUNCTUATION_CLASSES) + len(_CATEGORIES)
_BULLET_CLASS, _CJK_CLASS, _ABSENT_CLASS = range(_OTHER_CLASS + 1, _OTHER_CLASS + 4)
CHARACTER_CLASS_COUNT = _ABSENT_CLASS + 1
CHARACTER_POSITION_COUNT = 4
"""The first two and the last two characters of a node are classified."""
NUMERIC_FEATURE = 6
"""The index, among the real-valued features, of the one that marks numeric text."""

_PATTERNS = (
    re.compile(r"(?i)(?:table|tab\.|tableau|tabelle|tabla|tabela|cuadro|exhibit|таблица|表|표)"),
    re.compile(r"(?i)(?:fig|chart|graph|listing|algorithm|abbildung|图|図|그림)"),
    re.compile(r"(?i)(?:sources?|notes?|abbreviations?|quelle|fuente|fonte|nota)\b|注"),
    re.compile(r"(?i)(?:sub-?)?total|sum|gesamt|合計|合计|합계"),
    re.compile(r"(?i)(?:page|seite|página|p\.)$"),
    re.compile(r"\d{1,3}$"),
    re.compile(r"\d{3}(?:[.,]\d+)?\)?$"),
    re.compile(r"\W*\d+[.,]\d"),
    re.compile(r"\d{1,4}([-/.])\w{1,3}\1\d{2,4}|\d\d?[/:]\d\d"),
)


def _classify_character(character: str) -> int:
    if not character:
        return _ABSENT_CLASS
    if character in _CLASS_BY_CHARACTER:
        return _CLASS_BY_CHARACTER[character]
    if character in text_patterns.BULLETS:
        return _BULLET_CLASS
    if text_patterns.CJK.match(character):
        return _CJK_CLASS
    category = unicodedata.category(character)
    if category in _CATEGORIES:
        return len(_PUNCTUATION_CLASSES) + _CATEGORIES.index(category)
    return _OTHER_CLASS


_DIGITS_TO_SHAPE = str.maketrans("3456789", "2222222")


def compute_text_features(text: str) -> tuple[float, ...]:
    """Return the character classes of non-empty `text`, followed by its real-valued features."""
    # Numbers of one shape share a cache entry. Years keep their digits.
    return _compute_features(text if "19" in text else text.translate(_DIGITS_TO_SHAPE))


@lru_cache(maxsize=16384)
def _compute_features(text: str) -> tuple[float, ...]:
    length = len(text)
    return (
        *map(_classify_character, (text[0], text[1:2], text[-2:-1], text[-1])),
        math.log(length) / 2,
        math.log1p(text.count(" ")),
        sum(map(str.isdigit, text)) / length,
        sum(map(str.isupper, text)) / length,
        sum(map(str.islower, text)) / length,
        max(-1, min(1, text.count("(") - text.count(")"))),
        text_patterns.is_numeric_text(text),
        text_patterns.is_numeric_or_placeholder(text),
        text_patterns.is_list_marker(text),
        text_patterns.is_incomplete_text(text),
        text_patterns.YEAR.fullmatch(text) is not None,
        *(pattern.match(text) is not None for pattern in _PATTERNS),
    )
