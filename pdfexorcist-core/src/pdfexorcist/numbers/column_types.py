"""The type of each column, from its header and the formats of its values."""

import re
from collections.abc import Sequence
from itertools import filterfalse, islice, pairwise
from typing import Literal

from pdfexorcist.model.number_patterns import FOOTNOTE_MARK_CHARACTERS
from pdfexorcist.model.table_content import TableContent
from pdfexorcist.model.text_patterns import is_numeric_or_placeholder, is_numeric_text
from pdfexorcist.numbers.parse import PrintedNumber, split_number

type ColumnType = Literal[
    "text", "amount", "count", "percentage", "year", "date", "time", "identifier", "reference_list"
]
QUANTITY_TYPES = frozenset({"amount", "count", "percentage"})

_MIN_FORMAT_SHARE = 0.7  # of a column's values, for a format to determine its type
_MIN_SEQUENCE_LENGTH = 3


def _compile_header(alternatives: str) -> re.Pattern[str]:
    """Match a header that is one of `alternatives`, with an optional "no." or footnote mark."""
    return re.compile(
        rf"(?i)\(?(?:{alternatives})\.?(?:[ -]?(?:no|nr|number|nummer|code|id|#)\.?)?\)?"
        rf"[ :{FOOTNOTE_MARK_CHARACTERS}]*"
    )


TELEPHONE_LABEL = re.compile(
    r"(?i)(?:\w+\.? )?(?:(?:tele)?phone|tel|fax|telefax|tel[eé]fono?e?|téléphone|hotline|電話|电话)"
    r"\.?(?:[ -]?(?:no|nr|number|nummer|#)\.?)?:?"
)
_REFERENCE_HEADER = _compile_header(
    r"(?:foot)?notes?|note\(s\)|refs?|references?|citations?|sources?|anhang(?:angabe)?"
    r"|erläuterung(?:en)?|tz|not[ae]s?|noter|not|toelichting|附注|附註|注記|注|주석"
)
_IDENTIFIER_HEADER = _compile_header(
    r"no|nr|n[°º]|#|id|pos|item|section|sec|§|chapter|clause|article|art|para(?:graph)?|version"
    r"|release|line|ref|code|zip|postcode|postal|plz|account|acct|konto|invoice|order|serial|sku"
    r"|s\.? ?no|sl|sr|lfd\.? nr|ziffer|abschnitt|[\w ]+ (?:id|code|no\.?)"
)
_DATE_HEADER = re.compile(
    r"(?i)\b(?:dates?|datum|fecha|data|period|month|monat|day|tag)\b|日付|日期"
)
_YEAR_HEADER = re.compile(r"(?i)\b(?:years?|fy|jahr|année|año|anno|ano|jaar|rok|år|год)\b|年")
PERCENT_HEADER = re.compile(r"(?i)%|\b(?:per ?cent(?:ages?)?|pct|prozent|pourcentage|porcentaje)\b")

_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
_DATE = re.compile(
    r"(?i)(?:19|20)\d\d[-/.]\d\d?[-/.]\d\d?|\d\d?([-/.])\d\d?\1(?:(?:19|20)\d\d|\d\d)"
    r"|(?:0[1-9]|[12]\d|3[01])[/.](?:0[1-9]|1[0-2])\.|(?:0[1-9]|1[0-2])/(?:0[1-9]|[12]\d|3[01])"
    rf"|\d\d?[-. ]*{_MONTH}(?:[-, ]*\d{{2,4}})?|{_MONTH}[- ]*\d{{1,4}}(?:,? \d{{4}})?"
    r"|(?:19|20)\d\d[-/.](?:0[1-9]|1[0-2])"
)
_DAY_AND_MONTH = re.compile(r"[0-3]?\d[./][0-3]\d|[01]?\d[./](?:19|20)\d\d")
_TIME = re.compile(r"(?i)\d\d?:[0-5]\d(?::[0-5]\d)?(?: ?[ap]\.?m\.?)?")
_DOTTED_TIME = re.compile(r"(?:[01]?\d|2[0-4])\.[0-5]\d")
_YEAR = re.compile(r"(?:1[5-9]|20)\d\d")
_REFERENCE_LIST = re.compile(
    r"[\[(]?\d{1,3}[a-z]?(?: ?[-–,;.&/] ?\d{1,2}[a-z]?| ?[-–,;] \d{3})*[\])]?"
)
_LONG_REFERENCE_LIST = re.compile(r"\d{1,2}(?:, ?\d{1,2}){2,}|\d{1,2}, \d{1,2}")
_OUTLINE_NUMBER = re.compile(r"\d{1,2}(?:\.\d{1,2})*\.?")
_ZERO_PADDED_CODE = re.compile(r"0\d[\d. -]*")
_TELEPHONE_NUMBER = re.compile(r"\+?(?:[ ()/.-]*\d){7,15}(?<!\d\.\d\d)|\d\d(?:\.\d\d){3,4}")
_CONTACT_HEADER = re.compile(r"(?i)\b(?:mobile?|cell|contact|kontakt|whatsapp|handy)\b")
_DIGIT = re.compile(r"\d")


def infer_column_types(table: TableContent) -> list[ColumnType]:
    types = list(map(_infer_column_type, table.header_paths, table.column_texts, strict=True))
    if types[:1] == ["count"] and len(types) > 1:
        first = table.column_texts[0]
        if first[0] in ("0", "1") and _is_progression(first):
            types[0] = "identifier"  # row numbers
    for col in find_split_telephone_columns(table):
        types[col] = "identifier"
    return types


def find_split_telephone_columns(table: TableContent) -> set[int]:
    """Return the adjacent columns under one header that are one telephone number when joined."""
    columns: set[int] = set()
    for col, (left, right) in enumerate(pairwise(table.column_texts)):
        headers = {table.get_leaf_header(col), table.get_leaf_header(col + 1)} - {""}
        if len(headers) > 1 or not left or len(left) != len(right):
            continue
        header = "".join(headers)
        has_prefix = all(text[0] == "+" and " " in text for text in left)
        joined = [f"{start} {end}" for start, end in zip(left, right, strict=True)]
        if (has_prefix or TELEPHONE_LABEL.fullmatch(header)) and _are_telephone_numbers(
            header, joined
        ):
            columns.update((col, col + 1))
    return columns


def _infer_column_type(header_path: Sequence[str], texts: Sequence[str]) -> ColumnType:
    """Return the type of a column from its `header_path` and its non-blank body `texts`."""
    header = header_path[-1] if header_path else ""
    numeric = list(filter(_DIGIT.search, texts))
    words = filterfalse(is_numeric_or_placeholder, filterfalse(_DIGIT.search, texts))
    values = [*numeric, *words]
    if not numeric:
        return "text"
    if label_type := _infer_non_quantity_type(header, values, numeric):
        return label_type
    numbers = list(filter(None, map(split_number, numeric)))
    if 2 * len(numbers) < len(values) and (
        not numbers or 2 * sum(map(is_numeric_text, numeric)) < len(values)
    ):
        return "text"
    return _infer_quantity_type(header_path, numbers)


def has_only_codes(header: str, texts: Sequence[str]) -> bool:
    """Return whether even the plain integers of an identifier column have no numeric value."""
    numeric = [text for text in texts if _DIGIT.search(text)]
    return _are_telephone_numbers(header, numeric) or _are_zero_padded_codes(numeric)


def may_be_numbering(texts: Sequence[str]) -> bool:
    """Return whether decimals such as 1.1, 1.2, 2.1 or 4, 7, 5,14 may be outline or note numbers.

    Such a column is no evidence for the decimal mark of other columns.
    """
    numeric = [text for text in texts if _DIGIT.search(text)]
    lists = [re.fullmatch(r"([1-9]\d?),([1-9]\d?)", text) for text in numeric if not text.isdigit()]
    if len(lists) < len(numeric) and all(pair and int(pair[1]) < int(pair[2]) for pair in lists):
        return bool(lists)
    return _is_outline(numeric)


def _infer_non_quantity_type(
    header: str, values: list[str], numeric: list[str]
) -> ColumnType | None:
    def matches(pattern: re.Pattern[str], texts: list[str] = numeric) -> bool:
        allowed_misses = int((1 - _MIN_FORMAT_SHARE) * len(texts))
        return (
            next(islice(filterfalse(pattern.fullmatch, texts), allowed_misses, None), None) is None
        )

    if matches(_DATE, values) and (
        not all(map(split_number, numeric))
        or len(numeric) >= _MIN_SEQUENCE_LENGTH
        or _DATE_HEADER.search(header)
    ):
        return "date"
    if _DATE_HEADER.fullmatch(header) and matches(_DAY_AND_MONTH):
        return "date"
    is_padded = any(map(_ZERO_PADDED_CODE.fullmatch, numeric))
    if matches(_TIME, values) or (is_padded and all(map(_DOTTED_TIME.fullmatch, numeric))):
        return "time"
    if (
        (_REFERENCE_HEADER.fullmatch(header) and not any(text[0] == "0" for text in numeric))
        or any(map(_LONG_REFERENCE_LIST.fullmatch, numeric))
    ) and matches(_REFERENCE_LIST):
        return "reference_list"
    if has_only_codes(header, numeric):
        return "identifier"
    if _IDENTIFIER_HEADER.fullmatch(header) and _are_identifiers(header, numeric):
        return "identifier"
    if _is_outline(numeric) and any(text.count(".") > 1 or text[-1] == "." for text in numeric):
        return "identifier"
    if matches(_YEAR, values) and (_YEAR_HEADER.search(header) or _is_progression(numeric)):
        return "year"
    return None


def _infer_quantity_type(header_path: Sequence[str], numbers: list[PrintedNumber]) -> ColumnType:
    has_currency = any(number.has_currency for number in numbers)
    if 2 * sum(number.unit == "%" for number in numbers) > len(numbers) or (
        not has_currency and header_path and PERCENT_HEADER.search(header_path[-1])
    ):
        return "percentage"
    is_count = all(
        not (number.sign or number.in_parentheses)
        and number.with_point is not None
        and "." not in number.digits
        and number.with_point.is_integer()
        for number in numbers
    )
    return "count" if is_count and not has_currency else "amount"


def _are_identifiers(header: str, texts: list[str]) -> bool:
    """Return whether `texts` under an identifier-like `header` have no quantity formatting."""
    if header.casefold().rstrip(".") in ("no", "#") and all(map(str.isdigit, texts)):
        return _is_progression(texts)  # "No" is also a count, and the opposite of "Yes"
    if re.fullmatch("(?i)version|release|section|clause|chapter|§|pos\\.?", header):
        return all(map(_OUTLINE_NUMBER.fullmatch, texts))
    return _is_outline(texts) or all(text.isdigit() or not split_number(text) for text in texts)


def _are_telephone_numbers(header: str, texts: list[str]) -> bool:
    """Return whether `texts` are telephone numbers, by their `header` or a shared country code."""
    if not TELEPHONE_LABEL.fullmatch(header):
        has_country_code = len(texts) > 1 and all(text[0] == "+" for text in texts)
        has_hint = has_country_code or _CONTACT_HEADER.search(header)
        if not has_hint or len(set(map(len, texts))) > 1:
            return False
    return 2 * sum(bool(_TELEPHONE_NUMBER.fullmatch(text)) for text in texts) > len(texts)


def _are_zero_padded_codes(texts: list[str]) -> bool:
    """Return whether all `texts` have one digit layout and one has a leading zero, as 007 does."""
    return (
        any(map(_ZERO_PADDED_CODE.fullmatch, texts))
        and len({_DIGIT.sub("9", text) for text in texts}) == 1
    )


def _is_progression(texts: list[str]) -> bool:
    """Return whether most steps between consecutive integers are 1, or most are -1."""
    values = [int(text) for text in texts if text.isdecimal()]
    steps = [second - first for first, second in pairwise(values)]
    return len(values) >= _MIN_SEQUENCE_LENGTH and (
        max(steps.count(1), steps.count(-1)) >= _MIN_FORMAT_SHARE * len(steps)
    )


def _is_outline(texts: list[str]) -> bool:
    """Return whether `texts` are outline numbers in ascending order: 1.1, 1.2, 2, 2.1."""
    if len(texts) < 2 or not all(map(_OUTLINE_NUMBER.fullmatch, texts)):
        return False
    levels = [tuple(map(int, text.rstrip(".").split("."))) for text in texts]
    successor_count = sum(
        second[-1] == 1 or (second[:-1], second[-1] - 1) == (first[: len(second) - 1], last)
        for first, second in pairwise(levels)
        for last in first[len(second) - 1 : len(second)] or (None,)
    )
    return (
        any("." in text for text in texts)
        and levels == sorted(levels)
        and successor_count >= _MIN_FORMAT_SHARE * (len(levels) - 1)
    )
