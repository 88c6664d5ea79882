"""Whether the space in `594 450` groups thousands or separates the values of two columns."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence

from pdfexorcist.model.table_content import ContentCell, TableContent
from pdfexorcist.numbers.column_types import QUANTITY_TYPES, ColumnType
from pdfexorcist.numbers.parse import PrintedNumber

_MIN_USUAL_VALUES = 3  # grouped by spaces, to establish that format
_SPACE_GROUPED = re.compile(r"\d{1,3} \d{3}")
_ZERO_LED_GROUP = re.compile(r" 0\d\d")
_SEPARATOR_GROUPED = {".": re.compile(r"\d,\d{3}"), ",": re.compile(r"\d\.\d{3}")}
_UNGROUPED = re.compile(r"\d{5}")  # four digits are often left ungrouped
_SEVERAL_VALUES = re.compile(r"[\d.,]+( [\d.,]+%?)+")


def find_doubtful_digit_groups(
    table: TableContent,
    column_types: Sequence[ColumnType],
    numbers: Mapping[ContentCell, PrintedNumber],
    marks: Mapping[int, str | None],
) -> set[ContentCell]:
    """Return the cells of `numbers` that may be two values. `marks` are decimal marks by column."""
    spaced = {cell: n for cell, n in numbers.items() if _SPACE_GROUPED.match(n.digits)}
    if not spaced:
        return set()
    columns = {cell.col for cell in spaced}
    # No separate value starts with a zero, so `12 045` proves that spaces group digits.
    proven_columns = {cell.col for cell, n in spaced.items() if _ZERO_LED_GROUP.search(n.digits)}
    # A value such as `594 45` shows that its column is two columns.
    merged_columns = {
        col
        for col in columns
        for cell in table.body_columns[col]
        if cell not in numbers and _SEVERAL_VALUES.fullmatch(cell.text or "")
    }
    has_other_format = any(
        _UNGROUPED.match(n.digits)
        or _SEPARATOR_GROUPED[marks.get(cell.col) or "."].search(n.digits)
        for cell, n in numbers.items()
        if column_types[cell.col] in QUANTITY_TYPES and cell not in spaced
    )
    is_one_uniform_column = (
        len(columns) == 1
        and 2 * len(spaced) > len(table.body_columns[min(columns)])
        and len({len(number.digits) for number in spaced.values()}) == 1
        and "," not in marks.values()
        and not any(number.unit for number in spaced.values())
    )
    is_unusual = (has_other_format or is_one_uniform_column) and len(proven_columns) < 2

    def is_doubtful(cell: ContentCell) -> bool:
        return cell.col not in proven_columns and (
            is_unusual
            or cell.col in merged_columns
            or (len(spaced) < _MIN_USUAL_VALUES and _has_blank_neighbour(table, column_types, cell))
        )

    def adds_up(cells: Iterable[ContentCell]) -> bool:
        """Return whether the last of `cells` is their total, and cannot be two values itself."""
        line = [c for c in cells if c in numbers and column_types[c.col] in QUANTITY_TYPES]
        values = [numbers[c].get_magnitude(marks.get(c.col) or ".") or 0 for c in line]
        return (
            len(line) > 2
            and line[-1] not in spaced
            and math.isclose(math.fsum(values[:-1]), values[-1])
        )

    confirmed_columns = {col for col in columns if adds_up(table.body_columns[col])}
    return {
        cell
        for cell in filter(is_doubtful, spaced)
        if cell.col not in confirmed_columns and not adds_up(table.body_rows[cell.row].values())
    }


def _has_blank_neighbour(
    table: TableContent, column_types: Sequence[ColumnType], cell: ContentCell
) -> bool:
    return cell.col_span > 1 or any(
        col not in table.body_rows[cell.row] and column_types[col] in QUANTITY_TYPES
        for col in (cell.col - 1, cell.col + 1)
        if 0 <= col < table.column_count
    )
