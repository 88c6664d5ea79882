"""The `number` of each cell of a table. Where the document does not determine it, there is none."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum

from pdfexorcist.model.report import Problem
from pdfexorcist.model.table_content import ContentCell, TableContent
from pdfexorcist.numbers.column_types import (
    TELEPHONE_LABEL,
    ColumnType,
    find_split_telephone_columns,
    has_only_codes,
    infer_column_types,
)
from pdfexorcist.numbers.decimal_marks import (
    DocumentEvidence,
    count_table_evidence,
    infer_decimal_mark,
)
from pdfexorcist.numbers.digit_groups import find_doubtful_digit_groups
from pdfexorcist.numbers.parse import PrintedNumber, split_number
from pdfexorcist.numbers.signs import SignResolver, find_enumerator_cells

_MIN_USUAL_VALUES = 3  # with one format, to establish it
_PRICE_HEADER = re.compile(r"(?i)price|cost|preis|prix|precio|prezzo|prijs|[$€£]")


class Ambiguity(Enum):
    """Why a cell that is printed as a number has no `number`: its cause and its fix."""

    DECIMAL_MARK = (
        "the document does not show whether its separator is a decimal mark or groups thousands",
        "Pass `--decimal .` or `--decimal ,` (`decimal=` in Python).",
    )
    OTHER_DECIMAL_MARK = (
        "its separators do not fit the decimal mark of its column",
        "Compare it with the page. `--decimal` sets the mark.",
    )
    SIGN = (
        "the document does not show whether its parentheses, triangle or adjacent dash mean a "
        "negative number",
        "Type the signed value in the review file and pass `--decisions`, or rewrite it with "
        "`normalize=`.",
    )
    DIGIT_GROUPS = (
        "its space may group thousands or separate two values",
        "Pass `--columns` if they are two columns, or `--decimal` if it is one number.",
    )
    RAISED_DIGITS = (
        "its raised digits may be cents or a footnote mark",
        "Rewrite it with `normalize=`, or `remove_footnote_marks` in a recipe.",
    )


@dataclass(frozen=True)
class TableNumbers:
    column_types: list[ColumnType]
    printed: dict[ContentCell, PrintedNumber]
    """The body cells that are printed as one quantity, with or without a value."""
    values: dict[ContentCell, float] = field(default_factory=dict)
    ambiguities: dict[ContentCell, Ambiguity] = field(default_factory=dict)


def parse_table_numbers(
    table: TableContent, document: DocumentEvidence, decimal: str | None = None
) -> TableNumbers:
    """Return the column types and the numbers of `table`. `decimal` overrides the decimal mark."""
    texts, types = table.column_texts, infer_column_types(table)
    result = TableNumbers(types, _collect_printed_numbers(table, types))
    table_counts = count_table_evidence(table, types)
    dependent = {cell.col for cell, n in result.printed.items() if n.depends_on_decimal_mark}
    marks = {
        col: decimal or infer_decimal_mark(texts[col], table, table_counts, document)
        for col in dependent
    }
    signs = SignResolver(table, result.printed)
    doubtful_groups = (
        set() if decimal else find_doubtful_digit_groups(table, types, result.printed, marks)
    )
    misprints = {
        cell
        for col, mark in marks.items()
        if not decimal
        for cell in _find_misprinted_separators(table, result.printed, col, mark)
    }
    cents = _resolve_raised_cents(table, result.printed)
    for cell, number in result.printed.items():
        mark = marks.get(cell.col)
        magnitude = number.get_magnitude(mark or number.required_decimal_mark or ".")
        if mark is None and number.depends_on_decimal_mark and not number.required_decimal_mark:
            result.ambiguities[cell] = Ambiguity.DECIMAL_MARK
        elif magnitude is None or cell in misprints:
            result.ambiguities[cell] = Ambiguity.OTHER_DECIMAL_MARK
        elif cell in doubtful_groups:
            result.ambiguities[cell] = Ambiguity.DIGIT_GROUPS
        elif (fraction := cents.get(cell, 0)) is None:
            result.ambiguities[cell] = Ambiguity.RAISED_DIGITS
        elif (sign := signs.resolve_sign(cell)) is None and magnitude:
            result.ambiguities[cell] = Ambiguity.SIGN
        else:
            magnitude = (100 * magnitude + fraction) / 100 if fraction else magnitude
            result.values[cell] = -magnitude if sign == -1 and magnitude else magnitude
    result.values.update(_parse_header_numbers(table, marks, decimal))
    return result


def report_ambiguities(numbers: TableNumbers) -> list[Problem]:
    """Return a warning for each kind of ambiguity on each page, with one example of each kind."""
    examples: dict[Ambiguity, str | None] = {}
    problems = {}
    for cell, ambiguity in numbers.ambiguities.items():
        example = examples.setdefault(ambiguity, cell.text)
        cause, fix = ambiguity.value
        problems[ambiguity, cell.page] = Problem(
            level="warning",
            kind="ambiguous-number",
            cause=f"A value such as {example!r} has no `number`: {cause}.",
            fix=fix,
            page=cell.page,
        )
    return list(problems.values())


def _collect_printed_numbers(
    table: TableContent, types: list[ColumnType]
) -> dict[ContentCell, PrintedNumber]:
    """Return the body cells that are one number, without codes, dates, references and numbering."""
    numbers: dict[ContentCell, PrintedNumber] = {}
    telephone_columns = find_split_telephone_columns(table)
    telephone_rows = {
        cell.row for cell in table.body_columns[0] if TELEPHONE_LABEL.fullmatch(cell.text or "")
    }
    for col, (column_type, column) in enumerate(zip(types, table.body_columns, strict=True)):
        is_identifier = column_type == "identifier"
        if (
            column_type == "reference_list"
            or col in telephone_columns
            or (
                is_identifier
                and has_only_codes(table.get_leaf_header(col), table.column_texts[col])
            )
        ):
            continue
        needs_integer = is_identifier or column_type in ("date", "time")
        for cell in column:
            number = split_number(cell.text or "")
            if number is None or (needs_integer and not (cell.text or "").isdigit()):
                continue
            is_telephone = cell.row in telephone_rows and _has_telephone_format(number)
            if not is_telephone:
                numbers[cell] = number
    enumerators = find_enumerator_cells(table, numbers)
    return {cell: number for cell, number in numbers.items() if cell not in enumerators}


def _has_telephone_format(number: PrintedNumber) -> bool:
    """Return whether `number` is not an amount, such as the cost in a row labelled "Telephone"."""
    digits = number.digits.replace(" ", "")
    return digits.isdigit() and len(digits) >= 7 and not number.unit


def _find_misprinted_separators(
    table: TableContent, numbers: Mapping[ContentCell, PrintedNumber], col: int, mark: str | None
) -> list[ContentCell]:
    """Return a lone `43.024` among integers such as `21,237`, where it may be a typing error."""
    column = {cell: numbers[cell] for cell in table.body_columns[col] if cell in numbers}
    decimals = [cell for cell, number in column.items() if mark and mark in number.digits]
    if len(decimals) != 1 or column[decimals[0]].required_decimal_mark:
        return []
    grouped_count = sum(number.depends_on_decimal_mark for number in column.values()) - 1
    return decimals if grouped_count >= _MIN_USUAL_VALUES else []


def _resolve_raised_cents(
    table: TableContent, numbers: Mapping[ContentCell, PrintedNumber]
) -> dict[ContentCell, int | None]:
    """Return the cents of prices such as `$12⁹⁹`, or None if they may be a footnote mark."""
    cents: dict[ContentCell, int | None] = {}
    for col in {cell.col for cell, number in numbers.items() if number.raised_cents is not None}:
        column = {cell: numbers[cell] for cell in table.body_columns[col] if cell in numbers}
        raised = {cell: n for cell, n in column.items() if n.raised_cents is not None}
        is_price = _PRICE_HEADER.search(table.get_leaf_header(col)) or any(
            number.has_currency for number in column.values()
        )
        is_usual = len(raised) > max(1, len(column) / 2)
        for cell, number in raised.items():
            if is_price or is_usual:
                cents[cell] = number.raised_cents if is_price and is_usual else None
    return cents


def _parse_header_numbers(
    table: TableContent, marks: Mapping[int, str | None], decimal: str | None
) -> dict[ContentCell, float]:
    """Return the values of numeric headers, such as years and doses, that have one meaning."""
    values = {}
    for cell in table.cells:
        number = split_number(cell.text) if cell.is_header and cell.text else None
        if number is None or number.in_parentheses or number.sign not in ("", "+", "-"):
            continue
        mark = decimal or marks.get(cell.col) or number.required_decimal_mark
        is_plain = " " not in number.digits and number.raised_cents is None
        if is_plain and (mark or not number.depends_on_decimal_mark):
            magnitude = number.get_magnitude(mark or ".")
            if magnitude is not None:
                values[cell] = -magnitude if magnitude and number.sign == "-" else magnitude
    return values
