"""Character classes and patterns of printed numbers, shared by all layers.

The `str` constants are regular-expression fragments that both `re` and polars accept. Those
named `*_CHARACTERS` belong inside a character class.
"""

import re

DASH_CHARACTERS = "‐‑‒–—―−﹣－"
"""Characters other than the ASCII hyphen that are printed as a minus sign or a nil dash."""
RAISED_POINT_CHARACTERS = "·∙⋅•˙‧・"
SUPERSCRIPT_DIGIT_CHARACTERS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
FOOTNOTE_MARK_CHARACTERS = f"*∗†‡§¶{SUPERSCRIPT_DIGIT_CHARACTERS}⁽⁾ʰ-ʸˡ-ˣᴬ-ᵛᶜᶠᶻⁱⁿⱽ"

CURRENCY_CODE = (
    "USD|EUR|GBP|JPY|CHF|CNY|RMB|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|BRL|MXN|ZAR|HKD|SGD|KRW|RUB"
)
CURRENCY = (
    f"(?:[A-Z]{{0,2}}[$£¥]|[¢¤֏؋৳฿៛\u20a0-\u20c0﷼￠￡￥￦円元원]|Rs\\.?|kr\\.?|zł|Kč|Ft|Rp"
    f"|{CURRENCY_CODE})"
)
NIL = rf"^[\p{{Sc}}\s]*[-{DASH_CHARACTERS}]*[\s%]*$"
"""A blank or a dash that stands for zero, with an optional unit. For polars only."""

SIMPLE_AMOUNT = re.compile(r"[-−–(]?[$€£]?\d[\d.,]*\)?%?")
"""One number with an optional sign, currency, parentheses or percent sign, and no spaces."""
SIGNED_NUMBER = re.compile(r"[-−–+<>]?\d[\d.,]*%?")
"""One number with an optional sign or inequality, and no currency or parentheses."""


def build_grouped_integer_pattern(separator: str) -> str:
    """Return a fragment for an integer with `separator` between groups of three digits.

    With a comma, the Indian grouping 1,23,45,678 matches too.
    """
    escaped = re.escape(separator)
    lakhs = r"(?:,\d\d)*" if separator == "," else ""
    return rf"[1-9]\d{{0,2}}{lakhs}(?:{escaped}\d{{3}})+"
