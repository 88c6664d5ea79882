"""Parser for declarations of unit and scale, such as "(In millions, except per share data)"."""

import re
from functools import lru_cache
from typing import NamedTuple

from pdfexorcist.model.number_patterns import CURRENCY, CURRENCY_CODE

_SCALE_WORDS = {
    10**3: r"thousands?|['’‘]?000(?:['’]?s)?(?![,.]?\d)|tsd\.?|tausend"
    r"|milliers|miles(?= de)|migliaia|milhares"
    r"|тыс\.?",
    10**5: r"lakhs?|lacs",
    10**6: r"millions?|millionen|millones|milioni|milhões|mio\.?|(?-i:mln|[Mm]n)|млн\.?",
    10**7: r"crores?",
    10**9: r"billions?|(?-i:[Bb]n)|milliarden|milliards|miliardi|mrd\.?|млрд\.?",
    10**12: r"trillions?",
}
_SCALE_SUFFIXES = {"k": 10**3, "t": 10**3, "m": 10**6, "mm": 10**6, "b": 10**9, "bn": 10**9}
_EAST_ASIAN_SCALES = {
    **dict.fromkeys(("千", "천"), 10**3),
    **dict.fromkeys(("万", "萬", "만"), 10**4),
    **dict.fromkeys(("百万", "百萬", "백만"), 10**6),
    **dict.fromkeys(("億", "亿", "억"), 10**8),
    **dict.fromkeys(("兆", "조", "万亿", "萬億"), 10**12),
    **dict.fromkeys(("十億", "十亿", "십억"), 10**9),
}
_CURRENCY_NAMES = {"dollar": "$", "euro": "€", "yen": "¥", "rupee": "₹", "pounds sterling": "£"}
_WORD_LIKE_CURRENCIES = ("Rs", "Rp", "Ft", "kr")  # also symbols of resistance and of feet
_PHYSICAL_UNIT = (
    r"(?:[kMGT]Wh?|[kmµμn]?g|t|[kcmµμn]?m[²³]?|[mµμd]?[lL]|ha|[mµμn]?s|sec|min|h"
    r"|[kMG]?Hz|[kMGT]B|°[CF]"
    r"|[kM]?Pa|[km]?V|mA|[kM]?J|W|dB|ppm|bps|mmHg|[mµμ]?mol|lbs?|ft|mph|tonnes|tons|acres|hectares"
    r"|barrels|gallons|miles|hours|days|months|years)"
)
_SCALE = "|".join(f"(?P<s{scale}>{words})" for scale, words in _SCALE_WORDS.items())
_SCALE_PHRASE = re.compile(
    rf"(?i)(?:^|[(\[,:;]|\b(?:in|en|em|в|figures|amounts)\b"
    rf"|(?<![\d.,]\s)(?-i:{CURRENCY})|dollars|euros?)"
    rf"\s*(?<!\d,)(?:{_SCALE})(?!\w)"
)
_SECOND_SCALE = re.compile(rf"(?i) (?:of |de |di )?(?:{_SCALE})(?!\w)")
"""The rest of a product such as "lakh crore", "miles de millones" or "'000 000"."""
_ABBREVIATED_SCALE = re.compile(
    rf"(?<![\w.])(?:(?:{CURRENCY}) ?(?P<suffix>[kKmM]|MM|bn|B)"
    rf"|(?P<prefix>[kKTM])(?:[€$£]|{CURRENCY_CODE}))"
    r"(?!\w)|(?<![\w.])(?:[x×]|in) ?(?P<thousand>1[,. ]?000)s?(?![\w,.])"
)
_EAST_ASIAN_SCALE = re.compile(
    rf"(?<![\d十百千万萬십백천])({'|'.join(sorted(_EAST_ASIAN_SCALES, key=len, reverse=True))})"
    r" ?([円元원人명])"
)
_EXCEPTIONS = re.compile(r"(?i)\b(?:except|other than|außer|sauf|excepto|salvo)\b([^)]*)")
_CURRENCY_SIGN = re.compile(
    rf"(?<![\w.])[kKTM]?({CURRENCY})"
    r"(?:(?![\w.]| ?\d)|(?=['’‘]?000\b|[kKmMB]\b|MM\b|[bm]n\b))"
)
_CURRENCY_NAME = re.compile(
    rf"(?i)(?:^|[(\[]|\b(?:in|of|de) )(?:u\.?s\.? )?({'|'.join(_CURRENCY_NAMES)})s?\b"
    r"(?! area| zone)"
)
_UNIT_PHRASE = re.compile(
    r"(?:(?<!\w)[(\[]|[(\[](?![sh]\))|\bin |\bof |, )"
    rf"({_PHYSICAL_UNIT}(?:/{_PHYSICAL_UNIT})?)(?:[)\]]|$)"
)
_PERCENT = re.compile(
    r"(?i)^%|(?<![\d)] )(?<![\d)])%|[(\[]per ?cent\w*|\bin per ?cent|^per ?cent\w*"
)
_PAIRED_PERCENT = re.compile(r"(?i)\b(?:n|no\.?|number),? ?[(\[]%")


class Declaration(NamedTuple):
    unit: str | None = None
    scale: int | None = None
    exceptions: str = ""
    """The text after "except"."""
    covers_shares: bool = False
    """Whether the scale is stated for share counts too: "Dollars and shares in millions"."""

    @property
    def is_monetary(self) -> bool:
        return bool(self.unit and re.fullmatch(CURRENCY, self.unit))


@lru_cache(maxsize=4096)
def parse_declaration(text: str) -> Declaration:
    """Return the unit and scale that a header, label or caption declares.

    An amount in the text, such as "$5 million", declares nothing, and nor do conflicting phrases.
    """
    exceptions = _EXCEPTIONS.search(text)
    statement = _EXCEPTIONS.sub("", text)
    scales = set(_find_scales(statement))
    units = set(_find_units(statement))
    # "(in millions, %)" applies each part to some of the columns.
    if len(scales) > 1 or (scales and "%" in units):
        return Declaration()
    return Declaration(
        units.pop() if len(units) == 1 else None,
        scales.pop() if scales else None,
        exceptions[1].strip() if exceptions else "",
        bool(re.search(r"(?i)\bshares\b", statement)),
    )


def _find_scales(text: str) -> list[int]:
    def get_scale(match: re.Match[str] | None) -> int:
        return int(str(match.lastgroup)[1:]) if match else 1

    factors = [(get_scale(match), match.end()) for match in _SCALE_PHRASE.finditer(text)]
    for match in _ABBREVIATED_SCALE.finditer(text):
        suffix = (match["suffix"] or match["prefix"] or "k").casefold()
        factors.append((_SCALE_SUFFIXES[suffix], match.end()))
    scales = [scale * get_scale(_SECOND_SCALE.match(text, end)) for scale, end in factors]
    return scales + [_EAST_ASIAN_SCALES[match[1]] for match in _EAST_ASIAN_SCALE.finditer(text)]


def _find_units(text: str) -> list[str]:
    units: list[str] = _UNIT_PHRASE.findall(text)
    units += [
        match[1]
        for match in _CURRENCY_SIGN.finditer(text)
        if match[1] not in _WORD_LIKE_CURRENCIES or text[: match.start()].endswith(("(", "in "))
    ]
    units += [match[2] for match in _EAST_ASIAN_SCALE.finditer(text)]
    units += [_CURRENCY_NAMES[name.casefold()] for name in _CURRENCY_NAME.findall(text)]
    if _PERCENT.search(text) and not _PAIRED_PERCENT.search(text):
        units.append("%")
    return units
