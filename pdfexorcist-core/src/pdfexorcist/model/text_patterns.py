"""Text classification shared by all layers: numbers, captions, footnotes and list markers."""

import re
from functools import lru_cache

CURRENCY_TOKENS = frozenset("$€£¥₹₩₽₺₪") | {"US$", "R$", "A$", "C$", "($", "$(", "Rs", "Rs."}
BULLETS = frozenset("•◦▪▫■□●○►▸‣⁃∙·*\uf0b7\uf0a7\uf0d8\uf0fc")
TABLE_CAPTION = re.compile(
    r"(?:(?:supplementary|appendix|annex|extended data)\s+)?"
    r"(?:table|tab\.|tableau|tabelle|tabla|tabela|tabella|tabel|cuadro|exhibit|таблица|表)\s*"
    r"(?:no\.?\s*)?(?:[A-Z]{0,3}[-.–]?\s?\d|(?-i:[IVX]+|[A-Z])\b)",
    re.IGNORECASE,
)
FIGURE_CAPTION = re.compile(
    r"(?:fig(?:ure|ura|\.)?|chart|graph|abbildung|图|図)\s*[A-Z]{0,2}-?\d", re.I
)
FOOTNOTE_START = re.compile(
    r"(?i:sources?|notes?|abbreviations?|quelle|fuente|fonte|nota)\s*[:.—]|[*†‡§¶]+\s*\w"
    r"|##|#\s*(?!of )\w[^#]{40}"  # short text after "#" is a count label, such as "# Params"
    r"|[⁰¹²³⁴-⁹ᵃ-ᶻ⁽]|注"
)
# Count labels occur only inside tables, so outside one any "#" starts a footnote.
EXTERNAL_FOOTNOTE_START = re.compile(rf"{FOOTNOTE_START.pattern}|#\s*\w")
ENUMERATOR = re.compile(r"[(\[]?(?:\d{1,3}|[a-zA-Z]|[ivxIVX]{1,4})[.)\]]|\d+(?:\.\d+)+\.?")
YEAR = re.compile(r"(?:FY ?)?(?:19|20)\d\d(?:\s?[-–/]\s?\d{2,4})?\D{0,3}")
CJK = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")

_PLACEHOLDER = re.compile(r"(?i)[-–—−‒.…*†‡#×x✓✔✗✘√]{1,3}|n[./]?[ads]\.?|nil|ref\.?|\([a-z]{1,2}\)")
_LETTERS = re.compile(r"[A-Za-zÀ-ÖØ-öø-ʯͰ-ᴀ\u3040-\ud7ff]")
_QUALIFIER = re.compile(r"\(.*[A-Za-z].*\)|[^(]*[^(\s]\)|.*\([A-Za-z][^)]*")
_DIGIT = re.compile(r"\d")
_INCOMPLETE_END = re.compile(
    r"(?:\w[-‐–/]|[,;&+±=~]|\b(?:and|or|of|the|to|for|in|on|by|with|from|at|an|as|per|than|that"
    r"|de|la|du|des|et|und|der|y))$"
)


@lru_cache(maxsize=4096)
def is_numeric_text(text: str) -> bool:
    """Return whether `text` is mostly digits: a number with a unit or interval, a date, a range."""
    digits, letters = len(_DIGIT.findall(text)), len(_LETTERS.findall(text))
    return digits > 0 and letters <= min(digits, 3) and not _LETTERS.match(text)


def is_numeric_or_placeholder(text: str) -> bool:
    """Return whether `text` is numeric or a missing-value placeholder such as "n/a"."""
    return is_numeric_text(text) or bool(_PLACEHOLDER.fullmatch(text))


def is_data_number(text: str) -> bool:
    """Return whether `text` is numeric, excluding header text such as a year or "(n = 12)"."""
    return is_numeric_text(text) and not (YEAR.fullmatch(text) or _QUALIFIER.fullmatch(text))


def are_separate_values(upper: str, lower: str) -> bool:
    """Return whether both texts are values and `lower` is not an interval or share of `upper`."""
    is_qualifier = lower[0] in "([±" and upper[0] not in "(["
    return (
        is_numeric_or_placeholder(upper) and is_numeric_or_placeholder(lower) and not is_qualifier
    )


def is_list_marker(text: str) -> bool:
    """Return whether `text` is a bullet or a list enumerator."""
    return text in BULLETS or bool(ENUMERATOR.fullmatch(text))


def is_incomplete_text(text: str) -> bool:
    """Return whether `text` ends in a hyphen, a connective or an unclosed parenthesis."""
    return bool(_INCOMPLETE_END.search(text)) or text.count("(") > text.count(")")
