"""The normal forms in which text is compared, from the strictest to the most tolerant."""

import unicodedata
from functools import lru_cache

REPLACEMENT_CHARACTER = "\ufffd"
UNMAPPED_REASON = "its font does not say which characters it prints"
_LIGATURES = str.maketrans(
    {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"}
)
_ZERO_WIDTH_SPACES = str.maketrans("", "", "\u200b\ufeff")
_EQUIVALENT_CHARACTERS = str.maketrans(
    {
        # Soft and non-breaking hyphens have the glyph of a hyphen-minus.
        **dict.fromkeys("\u00ad\u2010\u2011", "-"),
        # Some engines combine a spacing accent with its base letter.
        **dict(zip("`ˆˇ˜", "\u0300\u0302\u030c\u0303", strict=True)),
        "ı": "i",
        "ȷ": "j",
        "∆": "Δ",
        **dict.fromkeys("\u200b\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u2060\ufeff"),
        # Some engines return the raw character code of a glyph without a Unicode mapping.
        **dict.fromkeys([*range(9), *range(14, 28), *range(127, 160)], REPLACEMENT_CHARACTER),
    }
)


def remove_whitespace(text: str) -> str:
    return "".join(text.split())


def to_output_form(text: str) -> str:
    """Return `text` as it is written in a value: stripped, in NFC, with ligatures expanded."""
    if text.isascii():
        return text.strip()
    return unicodedata.normalize("NFC", text.translate(_LIGATURES)).strip()


def to_comparison_form(text: str) -> str:
    """Return the form that the vote compares: the output form without whitespace."""
    if not text.isascii():
        text = to_output_form(text).translate(_ZERO_WIDTH_SPACES)
    return remove_whitespace(text)


def to_caseless_form(text: str) -> str:
    """Return the form for comparing names and headers: case-folded, without whitespace."""
    return remove_whitespace(text.casefold())


def to_matching_form(text: str) -> str:
    """Return the form for matching characters to glyphs: NFKD, without whitespace."""
    if text.isascii() and text.isprintable() and " " not in text:
        return text
    return _decompose_text(text)


@lru_cache(maxsize=4096)
def _decompose_text(text: str) -> str:
    return remove_whitespace(unicodedata.normalize("NFKD", text.translate(_EQUIVALENT_CHARACTERS)))


def has_unstable_order(character: str) -> bool:
    """Whether engines differ on its index in a word: combining marks and right-to-left letters."""
    return (
        unicodedata.bidirectional(character) in ("NSM", "R", "AL")
        or unicodedata.category(character) == "Mc"
    )


def is_unmapped_character(character: str) -> bool:
    """Whether it is a control, private-use, unassigned or replacement character."""
    if character == REPLACEMENT_CHARACTER:
        return True
    return unicodedata.category(character) in ("Cc", "Co", "Cn")
