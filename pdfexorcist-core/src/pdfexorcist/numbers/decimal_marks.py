"""The decimal mark of each column, from the nearest evidence: column, table, document, language."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from pdfexorcist.model.number_patterns import CURRENCY
from pdfexorcist.model.table_content import TableContent
from pdfexorcist.numbers.column_types import (
    QUANTITY_TYPES,
    ColumnType,
    infer_column_types,
    may_be_numbering,
)
from pdfexorcist.numbers.language import infer_language_decimal_mark, may_use_decimal_comma
from pdfexorcist.numbers.parse import PrintedNumber, split_number

type MarkCounts = Counter[str]
"""For each decimal mark, how many numbers are valid only with that mark."""

_MIN_MAJORITY_RATIO = 4
_MIN_BARE_HUNDREDS = 2  # three-digit integers in a column, to show that 1.234 is an integer too
_MIN_ROUND_VALUES = 3
_MAX_TEXT_CHARACTERS = 200_000  # of a document, for its language and its numbers in prose
_MAX_EVIDENCE_CELLS = 10_000  # of a document; later tables are not scanned
_OTHER_MARK = {".": ",", ",": "."}
_PROSE_QUANTITY = re.compile(
    r"(?<![\w.,/-])(?:"
    r"\d{1,3}(?:,\d{3})+\.\d+|\d{1,3}(?:\.\d{3})+,\d+|\d{1,3}(?:,\d{3}){2,}"
    rf"|\d+[.,]\d+(?= ?(?:%|{CURRENCY}|[mb]illi[oa]|Mio|Mrd))|0[.,]\d+"
    r")(?![\d/-]|[.,]\d)"
)


class DocumentEvidence:
    """Decimal-mark evidence of a whole document, computed when a table first needs it.

    `iterate_tables` yields every table. `language_tag` is the document's, such as "de-CH".
    """

    def __init__(
        self, iterate_tables: Callable[[], Iterable[TableContent]], language_tag: str | None
    ) -> None:
        self._iterate_tables = iterate_tables
        self._language_tag = language_tag

    @cached_property
    def _counts_and_text(self) -> tuple[MarkCounts, str]:
        counts: MarkCounts = Counter()
        texts: dict[str, None] = {}
        cell_count = 0
        for table in self._iterate_tables():
            counts += count_table_evidence(table, infer_column_types(table))
            texts[collect_table_text(table)] = None
            cell_count += len(table.cells)
            if cell_count >= _MAX_EVIDENCE_CELLS:
                break
        text = "\n".join(texts)[:_MAX_TEXT_CHARACTERS]
        return counts + _count_required_marks(set(_PROSE_QUANTITY.findall(text))), text

    @property
    def counts(self) -> MarkCounts:
        return self._counts_and_text[0]

    @cached_property
    def language_mark(self) -> str | None:
        return infer_language_decimal_mark(self._counts_and_text[1], self._language_tag)

    @cached_property
    def may_use_decimal_comma(self) -> bool:
        text = self._counts_and_text[1]
        return self.counts[","] > 0 or may_use_decimal_comma(text, self._language_tag)


def collect_table_text(table: TableContent) -> str:
    """Return the text around `table` and its distinct non-numeric cells."""
    texts = dict.fromkeys(cell.text for cell in table.cells if cell.text)
    words = (text for text in texts if split_number(text) is None)
    return "\n".join((table.text.above, table.text.caption, *words, table.text.below))


def count_table_evidence(table: TableContent, column_types: Sequence[ColumnType]) -> MarkCounts:
    """Return the evidence of the columns of `table` that hold quantities."""
    counts: MarkCounts = Counter()
    for column_type, texts in zip(column_types, table.column_texts, strict=True):
        column_counts = _count_required_marks(texts) if column_type in QUANTITY_TYPES else None
        if column_counts and not may_be_numbering(texts):
            counts += column_counts
    return counts


def infer_decimal_mark(
    texts: Sequence[str],
    table: TableContent,
    table_counts: MarkCounts,
    document: DocumentEvidence,
) -> str | None:
    """Return the decimal mark of the column with these `texts`, or None if evidence is lacking.

    `table_counts` is the evidence of the quantity columns of `table`.
    """
    numbers = [printed for text in texts if (printed := split_number(text))]
    column_counts = _count_required_marks(texts)
    open_count = sum(number.depends_on_decimal_mark for number in numbers) - column_counts.total()
    if mark := _find_majority(column_counts, ratio=1):
        # One value, perhaps a misprint or a note number, does not outweigh wider evidence.
        is_weak = column_counts[mark] == 1 < open_count or may_be_numbering(texts)
        if not is_weak:
            return mark
        wider = _find_majority(table_counts - column_counts) or _find_majority(
            document.counts - column_counts
        )
        return wider or (None if document.language_mark == _OTHER_MARK[mark] else mark)
    if mark := _find_mark_by_sum(numbers):
        return mark
    grouping_mark = _find_mark_by_bare_hundreds(numbers)
    if mark := _find_majority(table_counts):
        # A single value in another column does not outweigh the rest of the document.
        if table_counts[mark] == 1 and _find_majority(document.counts) == _OTHER_MARK[mark]:
            return grouping_mark
        return None if grouping_mark == _OTHER_MARK[mark] else mark
    return grouping_mark or (None if table_counts else _infer_from_text(numbers, table, document))


def _infer_from_text(
    numbers: list[PrintedNumber], table: TableContent, document: DocumentEvidence
) -> str | None:
    separators = _find_usual_separators(numbers)
    mark = _find_majority(document.counts)
    if mark is None and document.counts:  # the document uses both marks
        return infer_language_decimal_mark(collect_table_text(table), None)
    if mark is None:
        mark = document.language_mark
        if mark in separators and _has_round_thousands(numbers):
            return None
    if mark is None and separators == {","} and not document.may_use_decimal_comma:
        return "."
    return mark


def _find_usual_separators(numbers: list[PrintedNumber]) -> set[str]:
    """Return the points and commas among `numbers`, ignoring a single value with the other one."""
    counts = Counter(char for number in numbers for char in ".," if char in number.digits)
    return {char for char, count in counts.items() if count > 1} or set(counts)


def _count_required_marks(texts: Iterable[str]) -> MarkCounts:
    numbers = filter(None, map(split_number, texts))
    return Counter(filter(None, (number.required_decimal_mark for number in numbers)))


def _find_majority(counts: MarkCounts, ratio: int = _MIN_MAJORITY_RATIO) -> str | None:
    return next((mark for mark in ".," if counts[mark] > ratio * counts[_OTHER_MARK[mark]]), None)


def _find_mark_by_sum(numbers: list[PrintedNumber]) -> str | None:
    """Return the only mark with which the last number is the sum of the others."""
    marks = []
    for mark in ".,":
        *parts, total = (number.get_magnitude(mark) or 0 for number in numbers)
        if len(parts) > 1 and math.isclose(math.fsum(parts), total):
            marks.append(mark)
    return marks[0] if len(marks) == 1 else None


def _find_mark_by_bare_hundreds(numbers: list[PrintedNumber]) -> str | None:
    """Return the mark implied if 987 and 1.234 share a column, where the separator must group."""
    hundreds = {n.digits for n in numbers if len(n.digits) == 3 and n.digits.isdigit()} - {"100"}
    separators = _find_usual_separators(numbers)
    if len(hundreds) >= _MIN_BARE_HUNDREDS and len(separators) == 1:
        return _OTHER_MARK[separators.pop()]
    return None


def _has_round_thousands(numbers: list[PrintedNumber]) -> bool:
    """Return whether every value ends like 37.000 or 30.700, which decimals seldom do."""
    digits = [number.digits for number in numbers if number.depends_on_decimal_mark]
    return len(digits) >= _MIN_ROUND_VALUES and all(text.endswith("00") for text in digits)
