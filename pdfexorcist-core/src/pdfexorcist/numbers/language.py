"""The decimal mark that a document's language implies, from its words or its language tag."""

import re
from collections import Counter

_MIN_MAJORITY_RATIO = 3
_COMMA_LANGUAGE_TAG = re.compile(
    "af|az|be|bg|bs|ca|cs|da|de|el|es|et|eu|fi|fo|fr|gl|hr|hu|hy|id|is|it|ka|kk|ky|lb|lt|lv|mk|nb"
    "|nl|nn|no|pl|pt|ro|ru|sk|sl|sq|sr|sv|tr|uk|uz|vi"
)
_POINT_REGION_TAG = re.compile("(de|it)-(ch|li)|es-(419|do|gt|hn|mx|ni|pa|pe|pr|sv|us)")

# Function words and frequent table headings that belong to one of the three groups only.
_ENGLISH_WORDS = """the and with from this that these are were which than not other year years month
    number amount value values price cost costs sales income revenue change average mean median
    rate ratio score weight length time size sample method model results accuracy error estimate
    share growth quantity county state country city votes balance table figure"""
_COMMA_LANGUAGE_WORDS = """und der das für von mit nicht im zum zur bei nach aus jahr anzahl betrag
    summe gesamt insgesamt anteil preis menge einwohner gemeinde tabelle umsatz stadt kosten wert
    les des du une pour dans sur avec sont aux année montant nombre prix tableau taux
    il della delle dei degli che nel sono totale anno importo quantità prezzo tabella comune
    não são dos das ano valor preço quantidade tabela município
    het een van voor zijn niet jaar aantal bedrag totaal prijs gemeente
    och för att antal belopp og af til ikke beløb ja yhteensä vuosi
    oraz się razem rok kwota liczba celkem počet összesen év ve için toplam yıl tutar
    dan yang untuk jumlah tahun harga của và năm tổng și pentru"""
_SPANISH_WORDS = """el los las del por para una año años cantidad precio importe cuadro tabla
    población casos municipio provincia departamento"""
_GROUP_OF_WORD = (
    dict.fromkeys(_ENGLISH_WORDS.split(), ".")
    | dict.fromkeys(_COMMA_LANGUAGE_WORDS.split(), ",")
    | dict.fromkeys(_SPANISH_WORDS.split(), "regional")
)
_WORD = re.compile(r"[^\W\d_]{2,}")
_POINT_SCRIPT = re.compile("[\u0590-\u05ff\u0900-\u0e7f\u3040-\u9fff\uac00-\ud7af]")
"""Hebrew, Indic, Thai, Chinese, Japanese and Korean."""
_COMMA_SCRIPT = re.compile("[\u0370-\u058f\u10a0-\u10ff]{3}")
"""Greek, Cyrillic, Armenian and Georgian. Shorter runs are mathematical symbols."""
_ACCENTED_LETTER = re.compile("[À-ÖØ-öø-ž]")


def infer_language_decimal_mark(text: str, language_tag: str | None) -> str | None:
    """Return the decimal mark of the language of `text`, or None if it is unknown or regional.

    `language_tag`, such as "de-CH", is often a template's default, so the words take precedence.
    """
    counts = _count_language_groups(text)
    tag = (language_tag or "").lower().replace("_", "-")
    tag_mark = _get_tag_decimal_mark(tag)
    if not counts:
        return tag_mark
    group, count = counts.most_common(1)[0]
    if group == "regional":
        return tag_mark if tag.startswith("es-") else None
    if count < _MIN_MAJORITY_RATIO * (counts["."] if group == "," else counts.total() - count):
        return None
    return "." if _POINT_REGION_TAG.match(tag) else group


def may_use_decimal_comma(text: str, language_tag: str | None) -> bool:
    """Return whether `text` or `language_tag` has any sign of a language with a decimal comma."""
    return (
        bool(_count_language_groups(text).keys() - {"."} or _ACCENTED_LETTER.search(text))
        or _get_tag_decimal_mark((language_tag or "").lower()) == ","
    )


def _count_language_groups(text: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for word, count in Counter(_WORD.findall(text.lower())).items():
        if group := _GROUP_OF_WORD.get(word):
            counts[group] += count
        elif _POINT_SCRIPT.match(word):
            counts["."] += count
        elif _COMMA_SCRIPT.match(word):
            counts[","] += count
    return counts


def _get_tag_decimal_mark(tag: str) -> str | None:
    language = tag.partition("-")[0]
    if len(language) != 2:
        return None
    return "," if _COMMA_LANGUAGE_TAG.match(language) and not _POINT_REGION_TAG.match(tag) else "."
