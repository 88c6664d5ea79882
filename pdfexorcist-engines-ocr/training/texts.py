"""Random texts of the kinds that table cells hold."""

import string
from collections.abc import Sequence
from random import Random

SUPERSCRIPT_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
RAISED_CHARACTERS = dict(zip(SUPERSCRIPT_DIGITS + "ᵃᵇᶜᵈᵉ⁻⁺", "0123456789abcde-+", strict=True))
"""Each is drawn as its base character, reduced and raised. Only the digits have their own class."""
_ACCENTED = "áàâäãåæçéèêëíìîïñóòôöõøœßúùûüýąćčďęěğıłńňőřśšşťůűźżžÁÀÂÄÅÇÉÈÊÍİÑÓÖØÚÜČŁŚŠŽ"
_SYMBOLS = "£€¥°±×÷≤≥µ§†‡·‰•αβγδεηκλπρστχωΔΩ¶®½¼¾"
_ASCII = string.digits + string.ascii_letters + "!\"#$%&'()*+,-./:;<=>?@[]_{}~"
ALPHABET = " " + _ASCII + _SYMBOLS + _ACCENTED + SUPERSCRIPT_DIGITS
"""Class i + 1 of the network is `ALPHABET[i]`. Class 0 is the CTC blank."""

_SHORT_WORDS = """
    of the and in to for by per on or with at from a is all no yes not other total n/a N/A NA No.
    % & / - = + (%) (n) vs. Total Mean Year Rate Number Male Female Age Date Votes I II III IV
    kg mg km cm ml mm Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec St. Inc. Co. U.S.
""".split()  # noqa: SIM905
_TABLE_WORDS = """
    Variable Variables Characteristics Parameter Group Control Patients Cases Model Sample Method
    Median Range SD SE SEM IQR CI OR HR RR BMI ND NS ns ref Ref. Reference Yes No None Unknown Men
    Women Sex years months days Baseline Treatment Score Value p-value P-value p P n N df F t R²
    χ² β α Δ (95% (SD) (years) (mm) (n=) mg/dL mg/L mmol/L µg/ml µM ng/mL kg/m² mmHg °C min (%)
    Min Max Average Totals TOTAL Subtotal Precinct County District Ward Ballots Registered Voters
    Turnout REP DEM Amount Balance Net Income Revenue Assets Tax Price Qty Unit Description Code ID
    Population Urban Rural Persons Males Females Area Percent Change Q1 Q2 Q3 Q4 FY Ill. Il II III
""".split()  # noqa: SIM905
_NUMBER_TEMPLATES = """
    {}%|{}%|{}%|{} %|-{}|-{}|-{}|-{}%|+{}|({})|({})|({}%)|${}|$ {}|£{}|€{}|{} €|¥{}|-${}|{}-|{}*
    |{}**|{}***|*{}|{}†|{}‡|<{}|< {}|>{}|≤{}|≥ {}|~{}|{}°|{}‰|{})|{}.|#{}|[{}]|{} ({})|{} ({})
    |{} ({}%)|{}-{}|{}-{}|{} - {}|({}-{})|[{}, {}]|({}, {})|{} ± {}|{}±{}|{}/{}|{}:{}|{} {}|{}×{}
    |{}; {}|n = {}|{}/-|{}+|{} ± {}|{} ± {}|{} ({})|{} ({}-{})|{} ({}, {})|{} [{}-{}]|(n = {})
    |(N={})|{}/{} ({})|-{} (-{}, {})|{} to {}|≥{}|≤ {}|> {}|<0.001|< 0.0001|p < {}|{} × 10|({}, -{})
""".replace("\n    ", "").strip().split("|")  # fmt: skip
_PLACEHOLDERS = ("-", "-", "-", "--", "*", "**", "..", "...", "x", "X", "+", "•", "%", "$", "?")


def make_digits(rng: Random, count: int) -> str:
    weights = rng.choice(((1,) * 10, (1,) * 10, (5, 4, 1, 1, 1, 1, 1, 1, 1, 1)))
    return "".join(rng.choices(string.digits, weights, k=count))


def make_number(rng: Random) -> str:
    """A number in one of the common conventions of grouping and decimal separator."""
    digits = make_digits(rng, rng.choice((1, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4, 4, 5, 7)))
    group, point = rng.choices(
        (("", "."), (",", "."), (".", ","), (" ", ","), ("", ","), ("", "·"), ("'", ".")),
        (34, 40, 8, 4, 7, 6, 1),
    )[0]
    text = digits if rng.random() < 0.04 else f"{int(digits):,}".replace(",", group)
    if rng.random() < (0.55 if len(digits) < 4 else 0.25):
        whole = rng.choices((text, "0", ""), (80, 16, 4))[0]
        text = whole + point + make_digits(rng, rng.choice((1, 1, 2, 2, 2, 3, 3, 4, 5)))
    return text


def make_numeric_text(rng: Random) -> str:
    draw = rng.random()
    if draw < 0.48:
        return make_number(rng)
    if draw < 0.89:
        numbers = [make_number(rng) for _ in range(3)]
        if rng.random() < 0.5:  # statistics of one precision
            digit_count = rng.choice((0, 1, 1, 2, 2, 3))
            numbers = [f"{rng.random() * 10 ** rng.randint(0, 3):.{digit_count}f}" for _ in numbers]
        return rng.choice(_NUMBER_TEMPLATES).format(*numbers)
    if draw < 0.905:
        return make_number(rng) + rng.choice(("ᵃ", "ᵇ", "ᶜ", "ᵈ", "ᵉ", "ᵃᵇ", " × 10⁻³", "×10⁻⁵"))
    if draw < 0.92:
        return make_number(rng) + "".join(rng.choices(SUPERSCRIPT_DIGITS, k=rng.choice((1, 1, 2))))
    if draw < 0.94:
        exponent = rng.choice(("E-", "e-", "E+", "e")) + make_digits(rng, 2)
        return f"{make_digits(rng, 1)}{rng.choice('..,')}{make_digits(rng, 3)}{exponent}"
    if draw < 0.97:
        parts = (make_digits(rng, rng.choice((1, 2, 2, 4))) for _ in range(rng.choice((2, 3))))
        return rng.choice("-/.:").join(parts)
    return make_number(rng) + rng.choice(("", " ")) + rng.choice(string.ascii_letters)


def make_word(rng: Random, english: Sequence[str], foreign: Sequence[str]) -> str:
    draw = rng.random()
    if draw < 0.5:
        word = min(rng.choices(english, k=rng.choice((1, 2))), key=len)
    elif draw < 0.57:
        word = rng.choice(foreign)
    elif draw < 0.73:
        return rng.choice(rng.choice((_SHORT_WORDS, _TABLE_WORDS)))
    elif draw < 0.82:
        return make_number(rng)
    elif draw < 0.9:
        letters = "".join(rng.choices(string.ascii_uppercase, k=rng.randint(1, 5)))
        return letters + rng.choice(("", "", "-", " ")) + make_digits(rng, rng.choice((0, 1, 2)))
    else:
        pool = rng.choice((string.ascii_lowercase, _ASCII, _ASCII + _SYMBOLS, ALPHABET[1:-10]))
        word = "".join(rng.choices(pool, k=rng.randint(1, 6)))
    word = rng.choices((word, word[:1].upper() + word[1:]), (6, 4))[0]
    if rng.random() < 0.16:
        templates = ("({})", "({})", "{},", "{},", "{}.", "{}:", "{}*", "*{}", '"{}"', "{}'s")
        word = rng.choice(
            (*templates, "{}-", "{}/", "{}¹", "{}²", "{}³", "{}ᵃ", "{}ᵇ", "{}⁻¹", "{}⁺", "{}ᶜ")
        ).format(word)
    return word


def make_text(rng: Random, english: Sequence[str], foreign: Sequence[str]) -> str:
    draw = rng.random()
    if draw < 0.5:
        return make_numeric_text(rng)
    if draw < 0.52:
        return rng.choice(_PLACEHOLDERS)
    words = [make_word(rng, english, foreign) for _ in range(rng.choice((1, 1, 1, 2, 2, 3, 4)))]
    text = " ".join(rng.choices((" ", "-", "/"), (30, 2, 1))[0].join(words).split())
    return text.upper() if rng.random() < 0.15 else text
