"""The sign of numbers whose notation depends on context: parentheses, triangles, stray dashes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise

from pdfexorcist.model.label_patterns import TOTAL_LABEL
from pdfexorcist.model.number_patterns import DASH_CHARACTERS
from pdfexorcist.model.table_content import ContentCell, TableContent
from pdfexorcist.numbers.column_types import PERCENT_HEADER
from pdfexorcist.numbers.parse import DOWN_TRIANGLES, UP_TRIANGLES, PrintedNumber

_DASHES = f"-{DASH_CHARACTERS}"
_MIN_COLUMN_NUMBERS = 3
_MAX_NOTE_LINES = 10  # below a table
_MAX_HEADING_LINES = 3  # above a table
_MAX_SUMMED_DIGITS = 18
_MENTIONS_PARENTHESES = re.compile(
    r"(?i)parenthes|parenthès|par[eéê]ntes"
    r"|\b(?:in|within|round) brackets|bracketed|brackets (?:ind|den|rep|sh)"
    r"|klammer|haakjes|скобк|括[号號弧]|괄호"
    r"|[(（] ?[)）]"
)
_MEANS_NEGATIVE = re.compile(
    r"(?i)negati|négati|minus|decreas|declin|loss|deficit|credit|debit|unfavou?r|adverse|outflow"
    r"|deduct|reduction|отрицат|[负負]|マイナス|減少|减少|손실|감소"
)
_STATISTIC = re.compile(
    r"(?i)\b(?:standard|std?\.?) ?(?:err|dev)|\b(?:s\.? ?[ed]\.?|sem|[tz][- ]?(?:stat|val|ratio)\w*"
    r"|p[-−– ]?val\w*|iqr|rank)(?!\w)"
)
_CHANGE = re.compile(
    r"(?i)chang|chg|growth|varia|diff|increas|decreas|gain|loss|return|margin|yoy|qoq|\bvs\b|[Δ∆±]"
    r"|\+/[-−]|veränd|évolution|增|増|증감|대비|前年|前期"
)
_ACCOUNTING = re.compile(
    r"(?i)\b(?:income|earnings|tax|taxes|loss|profit|expenses?|revenues?|sales|cash|ebitda?)\b"
)
_FINANCIAL_TERM = re.compile(
    r"(?i)\b(?:assets?|liabilit\w+|equity|depreci\w+|amorti[sz]\w+|impairments?|balances?|budgets?"
    r"|costs?|expenditures?|losses|deficits?|surplus|dividends?|accru\w+|receivables?|payables?"
    r"|allowances?|provisions?|payments?|refunds?|fees|debits?|credits?|amounts?|net|less:"
    r"|in (?:thousands|millions|billions)|ingresos|gastos|activos?|pasivos?|receitas?|despesas?"
    r"|saldo|résultat|charges|ricavi|\w*ergebnis|aufwendungen)(?!\w)"
    r"|[$€£¥₹]|利益|利润|资产|資產|資産|收入|费用|費用|손익|이익|자산|비용"
)
_GROUPED_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:[,' ]\d{2,3})*[,' ]\d{3}(?:[.,]\d+)?")
_SENTENCE_END = re.compile(r"(?<=[a-z)]{2})[.;]\s|[。；]")
_KANA_OR_HAN = re.compile("[\u3040-\u30ff\u4e00-\u9fff]")
_CHINESE_ONLY = re.compile("[涨漲跌增为额长亿币价價较數]")
_DETACHED_DASH = re.compile(rf"(?:\d|\w\w\w\w)[.)]? [{_DASHES}]$")
_NOTE_LINE = re.compile(r"(?i)\( ?\)|notes?\b|robust|standard err")
_ENUMERATOR = re.compile(r"\(\d\d?\)")
_NON_NEGATIVE = re.compile(
    r"(?i)time\b|\b(?:age|size|length|height|weight|duration|population|number of|count|cases"
    r"|deaths|votes|sample|n)\b"
)
_DISTRIBUTION = re.compile(
    r"(?i)\b(?:per ?cent(?:age)? distribution|(?:percentage|proportion) of (?:\w+ ){0,2}"
    r"(?:women|men|children|adults|persons|people|households|respondents|population))\b"
)
_SHARE_HEADER = re.compile(r"(?i)(?:n|no\.?)? ?\(%\)")


class SignResolver:
    """Determines the sign of each of `numbers`, the body cells of `table` that are numbers."""

    def __init__(self, table: TableContent, numbers: Mapping[ContentCell, PrintedNumber]) -> None:
        self._table = table
        self._numbers = numbers
        self._column_signs: dict[int, int | None] = {}

    def resolve_sign(self, cell: ContentCell) -> int | None:
        """Return 1 or -1, or None if the table does not determine the sign of `cell`."""
        number = self._numbers[cell]
        if cell in self._cells_near_stray_dash:
            return None
        if number.sign in ("-", "+"):
            return -1 if number.sign == "-" else 1
        if number.sign:
            return self._resolve_triangle(cell, number)
        return self._resolve_parentheses(cell, number) if number.in_parentheses else 1

    def _resolve_triangle(self, cell: ContentCell, number: PrintedNumber) -> int | None:
        if number.sign in DOWN_TRIANGLES:
            # Beside a level such as a price, a triangle is a trend marker.
            context = " ".join(self._table.header_paths[cell.col])
            context += self._table.get_row_label(cell.row)
            return -1 if number.unit == "%" or _CHANGE.search(context) else None
        if self._triangles & set(DOWN_TRIANGLES):
            return 1
        for sentence in self._note_sentences:
            if number.sign in sentence and _MEANS_NEGATIVE.search(sentence):
                return -1 if not set(sentence) & set(DOWN_TRIANGLES) else 1
        if self._triangles >= set(UP_TRIANGLES):
            return None
        if self._is_japanese:
            return -1
        # Accounts translated from Japanese or Korean keep the hollow triangle as a minus.
        column = filter(None, map(self._numbers.get, self._table.body_columns[cell.col]))
        has_unsigned = any(not other.sign for other in column)
        return -1 if number.sign == "△" and has_unsigned else None

    def _resolve_parentheses(self, cell: ContentCell, number: PrintedNumber) -> int | None:
        if cell.row in self._secondary_rows:
            return self._secondary_rows[cell.row]
        if self._declared_sign:
            return self._declared_sign
        if number.digits in self._footnote_numbers and self._has_only_footnote_parentheses:
            return None
        context = " ".join(
            (*self._table.header_paths[cell.col], self._table.get_row_label(cell.row))
        )
        is_unsigned = _NON_NEGATIVE.search(context) and not _CHANGE.search(context)
        if cell.col not in self._column_signs:
            self._column_signs[cell.col] = self._infer_column_sign(cell.col)
        sign = self._column_signs[cell.col]
        return None if sign == -1 and is_unsigned and not self._is_accounting else sign

    def _infer_column_sign(self, col: int) -> int | None:
        """Return the sign of parenthesized numbers in `col`, where no note defines them."""
        table = self._table
        numbers = [n for cell in table.body_columns[col] if (n := self._numbers.get(cell))]
        header, left_header = table.get_leaf_header(col), table.get_leaf_header(max(col - 1, 0))
        if any(number.has_currency for number in numbers):
            return None if _STATISTIC.search(header) else -1
        is_change = bool(_CHANGE.search(" ".join(table.header_paths[col])))
        if all(number.in_parentheses for number in numbers) and not is_change:
            is_share = PERCENT_HEADER.search(header) or all(n.unit == "%" for n in numbers)
            is_paired = col > 1 and header in ("", left_header)
            if _STATISTIC.search(header) or _SHARE_HEADER.fullmatch(header):
                return 1
            if is_share and is_paired:
                return None if self._is_accounting else 1
            if (is_share or is_paired) and not self._is_accounting:
                return None
        if is_change or (self._is_accounting and not self._is_distribution):
            return -1
        has_minus = any(number.sign == "-" for number in numbers)
        is_fractional = all(number.depends_on_decimal_mark for number in numbers) and any(
            number.required_decimal_mark for number in numbers if number.in_parentheses
        )
        is_share_column = PERCENT_HEADER.search(" ".join(table.header_paths[col]))
        is_unsigned = is_share_column or self._is_distribution or (has_minus and is_fractional)
        if is_unsigned or self._is_mentioned_nearby:
            return None
        return self._summed_sign or (-1 if self._has_accounting_notation else None)

    @cached_property
    def _summed_sign(self) -> int | None:
        """The only sign of parenthesized numbers with which a labelled total adds up, if any."""
        signs = {
            sign
            for column in self._table.body_columns[1:]
            for sign in self._iterate_summed_signs([c for c in column if c in self._numbers])
        }
        return signs.pop() if len(signs) == 1 else None

    def _iterate_summed_signs(self, column: Sequence[ContentCell]) -> Iterator[int]:
        """Yield a sign for each total in `column` that equals a run of the numbers above it."""
        plain_sum = parenthesized_sum = 0
        run_starts = {(0, 0)}
        for cell in column:
            number = self._numbers[cell]
            value = int(re.sub(r"\D", "", number.digits)[:_MAX_SUMMED_DIGITS] or 0)
            value *= -1 if number.sign == "-" else 1
            plain, parenthesized = (0, value) if number.in_parentheses else (value, 0)
            if TOTAL_LABEL.search(self._table.get_row_label(cell.row)):
                for plain_start, parenthesized_start in run_starts:
                    remainder = plain + plain_start - plain_sum
                    term = parenthesized_sum - parenthesized_start - parenthesized
                    if term and abs(term) == abs(remainder):
                        yield remainder // term
                run_starts = set()
            plain_sum, parenthesized_sum = plain_sum + plain, parenthesized_sum + parenthesized
            run_starts.add((plain_sum, parenthesized_sum))

    @cached_property
    def _has_accounting_notation(self) -> bool:
        """Whether the table has financial terms, or parenthesizes amounts such as `(1,234)`."""
        heading = self._table.text.above.splitlines()[-_MAX_HEADING_LINES:]
        return any(map(_FINANCIAL_TERM.search, (*self._note_sentences, *heading))) or any(
            number.in_parentheses and _GROUPED_THOUSANDS.fullmatch(number.digits)
            for number in self._numbers.values()
        )

    @cached_property
    def _note_sentences(self) -> list[str]:
        text = self._table.text
        cells = (c.text for c in self._table.cells if c.text and c not in self._numbers)
        below = filter(_NOTE_LINE.match, text.below.splitlines()[:_MAX_NOTE_LINES])
        notes = (text.caption, *text.footnotes, *below, *dict.fromkeys(cells))
        return [sentence for note in notes for sentence in _SENTENCE_END.split(note)]

    @cached_property
    def _declared_sign(self) -> int | None:
        """The sign that the caption, a footnote or a cell gives to parentheses, if any."""
        signs = {
            -1 if _MEANS_NEGATIVE.search(sentence) and not _STATISTIC.search(sentence) else 1
            for sentence in self._note_sentences
            if _MENTIONS_PARENTHESES.search(sentence)
        }
        return signs.pop() if len(signs) == 1 else None

    @cached_property
    def _is_mentioned_nearby(self) -> bool:
        text = self._table.text
        sentences = [*self._note_sentences, *_SENTENCE_END.split(f"{text.above}. {text.below}")]
        return any(
            _MENTIONS_PARENTHESES.search(sentence) and not _MEANS_NEGATIVE.search(sentence)
            for sentence in sentences
        )

    @cached_property
    def _is_accounting(self) -> bool:
        return any(number.has_currency for number in self._numbers.values()) or any(
            map(_ACCOUNTING.search, self._note_sentences)
        )

    @cached_property
    def _is_distribution(self) -> bool:
        """Whether the caption says that the table has shares of a population, as in a survey."""
        return bool(_DISTRIBUTION.search(self._table.text.caption))

    @cached_property
    def _is_japanese(self) -> bool:
        """Only Japanese writes a minus as `▲`. In Chinese it marks a rise."""
        text = "".join((*self._note_sentences, self._table.text.above))
        return bool(_KANA_OR_HAN.search(text)) and not _CHINESE_ONLY.search(text)

    @cached_property
    def _triangles(self) -> set[str]:
        text = "".join(cell.text or "" for cell in self._table.cells)
        return set(text) & set(UP_TRIANGLES + DOWN_TRIANGLES)

    @cached_property
    def _footnote_numbers(self) -> set[str]:
        starts = (re.match(r"\(?(\d\d?)\)? ", note) for note in self._table.text.footnotes)
        return {start[1] for start in starts if start}

    @cached_property
    def _has_only_footnote_parentheses(self) -> bool:
        return all(
            number.digits in self._footnote_numbers and not number.unit
            for number in self._numbers.values()
            if number.in_parentheses
        )

    @cached_property
    def _secondary_rows(self) -> dict[int, int | None]:
        """The sign for each row of standard errors or shares under a row of estimates."""
        candidates: dict[int, bool] = {}
        rows = self._table.body_rows
        for upper, lower in pairwise(rows):
            above, below = self._get_row_numbers(upper), self._get_row_numbers(lower)
            if not below or not all(number.in_parentheses for number in below):
                continue
            label = self._table.get_row_label(lower)
            is_named = bool(_STATISTIC.search(label) or re.fullmatch(r"\(?%\)?", label))
            is_unlabelled = all(cell in self._numbers for cell in rows[lower].values())
            if is_named or (is_unlabelled and above and not any(n.in_parentheses for n in above)):
                has_stars = any((cell.text or "").endswith("**") for cell in rows[upper].values())
                candidates[lower] = is_named or has_stars
        # One unlabelled row may as well be a negative subtotal.
        is_pattern = self._declared_sign == 1 or (
            len(candidates) > 1 and self._count_parenthesized_rows() == len(candidates)
        )
        fallback = -1 if self._declared_sign == -1 or self._has_currency_in(candidates) else None
        return {
            row: 1 if is_named or (is_pattern and fallback is None) else fallback
            for row, is_named in candidates.items()
        }

    def _get_row_numbers(self, row: int) -> list[PrintedNumber]:
        cells = self._table.body_rows[row].values()
        return [self._numbers[cell] for cell in cells if cell.col and cell in self._numbers]

    def _count_parenthesized_rows(self) -> int:
        return len({cell.row for cell, number in self._numbers.items() if number.in_parentheses})

    def _has_currency_in(self, rows: Mapping[int, bool]) -> bool:
        return self._declared_sign != 1 and any(
            number.has_currency for row in rows for number in self._get_row_numbers(row)
        )

    @cached_property
    def _cells_near_stray_dash(self) -> set[ContentCell]:
        return set(self._find_cells_near_stray_dash())

    def _find_cells_near_stray_dash(self) -> Iterator[ContentCell]:
        """Yield the numbers whose minus sign may have been assigned to an adjacent cell."""
        table = self._table
        dash_columns = {
            col
            for col, column in enumerate(table.body_columns[:-1])
            if all(map(_is_dash, column))
            and table.get_leaf_header(col) in ("", table.get_leaf_header(col + 1))
        }
        for cell in table.cells:
            if cell.is_header or not cell.text or cell.text[-1] not in _DASHES:
                continue
            row = table.body_rows[cell.row]
            right = row.get(cell.col + cell.col_span)
            is_detached = bool(_DETACHED_DASH.search(cell.text))
            is_unsigned = right and right in self._numbers and not self._numbers[right].sign
            if right and is_unsigned and (cell.col in dash_columns or is_detached):
                yield from (cell, right)
            below = table.body_rows.get(cell.row + 1, {})
            if _is_dash(cell) and cell.col in below and (len(below) == 1 or len(row) == 1):
                yield below[cell.col]


def find_enumerator_cells(
    table: TableContent, numbers: Mapping[ContentCell, PrintedNumber]
) -> set[ContentCell]:
    """Return the cells of rows and columns that are numbered (1), (2), (3), with no other text."""
    if not any(number.in_parentheses for number in numbers.values()):
        return set()
    first_row = next(iter(table.body_rows), None)
    lines = [(list(row.values()), index == first_row) for index, row in table.body_rows.items()]
    lines += [(column, col == 0) for col, column in enumerate(table.body_columns)]
    # The items of a list restart in each section, among other markers such as "1)".
    stub = [cell for cell in table.body_columns[0] if cell in numbers]
    enumerators = set(stub) if all(_ENUMERATOR.fullmatch(c.text or "") for c in stub) else set()
    for cells, is_first in lines:
        members = [cell for cell in cells if cell in numbers]
        if members and all(_ENUMERATOR.fullmatch(cell.text or "") for cell in members):
            values = [int(numbers[cell].digits) for cell in members]
            is_consecutive = values == list(range(values[0], values[0] + len(values)))
            is_ascending = len(values) > 1 and values == sorted(set(values))
            has_label = cells[0].col == 0 and cells[0] not in numbers
            if (is_first and is_ascending and (values[0] == 1 or not has_label)) or (
                is_consecutive and len(values) >= _MIN_COLUMN_NUMBERS and not has_label
            ):
                enumerators.update(members)
    return enumerators


def _is_dash(cell: ContentCell) -> bool:
    return cell.text is not None and len(cell.text) == 1 and cell.text in _DASHES
