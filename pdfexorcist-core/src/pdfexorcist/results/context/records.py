"""Continuation lines: printed rows that belong to the record of an adjacent row."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from pdfexorcist.model.label_patterns import BREAKDOWN_LABEL, TOTAL_LABEL
from pdfexorcist.model.table_content import ContentCell, TableContent
from pdfexorcist.model.text_patterns import is_incomplete_text, is_numeric_or_placeholder
from pdfexorcist.numbers.column_types import QUANTITY_TYPES, ColumnType

type Row = Mapping[int, ContentCell]

_MIN_KEYED_SHARE = 0.8  # of rows with a quantity that have a first cell, unless that is a date
_MIN_WRAPPED_WORDS = 3
_MAX_HANGING_INDENT_EMS = 3.0
_STYLE_TOLERANCE_EMS = 0.3


def find_continuation_rows(
    table: TableContent, column_types: Sequence[ColumnType]
) -> dict[int, int]:
    """Map each continuation row to the first row of its record."""
    quantity_columns = {
        col for col, kind in enumerate(column_types) if col and kind in QUANTITY_TYPES
    }
    rows = table.body_rows
    valued_rows = [cells for cells in rows.values() if not quantity_columns.isdisjoint(cells)]
    if not valued_rows or column_types[0] in QUANTITY_TYPES:
        return {}
    has_date_key = column_types[0] in ("date", "time")
    has_key = has_date_key or (
        sum(0 in cells for cells in valued_rows) >= _MIN_KEYED_SHARE * len(valued_rows)
    )
    labels = [cells[0].text or "" for cells in valued_rows if 0 in cells]
    is_capitalized = 2 * sum(label[:1].isupper() for label in labels) > len(labels)
    first_rows: dict[int, int] = {}
    record: dict[int, ContentCell] = {}
    for upper, lower in pairwise(rows):
        if upper not in first_rows:
            record = dict(rows[upper])
        cells = rows[lower]
        has_values = [not quantity_columns.isdisjoint(line) for line in (record, cells)]
        if all(has_values) or not _continues_cells(record, cells, column_types):
            continue
        if 0 in cells:
            is_continuation = is_capitalized and _continues_label(record, cells, has_values[0])
        else:
            is_continuation = has_key and 0 in record and (has_values[0] or has_date_key)
        if is_continuation:
            first_rows[lower] = first_rows.get(upper, upper)
            record |= cells
    return first_rows


def _continues_cells(record: Row, cells: Row, column_types: Sequence[ColumnType]) -> bool:
    """Return whether each of `cells` is text that extends a cell of `record`, or a new value."""
    for col, cell in cells.items():
        if cell.text is None or cell.row_span > 1:
            return False
        if col not in record:
            if column_types[col] not in QUANTITY_TYPES:
                return False
        elif column_types[col] != "text" or not _extends_cell(record[col], cell):
            return False
    return True


def _extends_cell(upper: ContentCell, lower: ContentCell) -> bool:
    text = lower.text or ""
    if upper.text is None or upper.row_span > 1 or lower.col_span > upper.col_span:
        return False
    if is_numeric_or_placeholder(upper.text) and is_numeric_or_placeholder(text):
        return False
    if text.endswith(":") or TOTAL_LABEL.match(text):
        return False
    if upper.style is None or lower.style is None:
        return True
    em = upper.style.size
    indent = (lower.style.x0 - upper.style.x0) / em
    return (
        (upper.style.bold or not lower.style.bold)
        and lower.style.size - em < _STYLE_TOLERANCE_EMS
        and -_STYLE_TOLERANCE_EMS < indent < _MAX_HANGING_INDENT_EMS
    )


def _continues_label(record: Row, cells: Row, record_has_values: bool) -> bool:
    """Return whether the first cell of `cells` is the second line of a wrapped row label."""
    if 0 not in record:
        return False
    upper, lower = record[0].text or "", cells[0].text or ""
    if record_has_values:
        is_fragment = lower[0].islower() and not BREAKDOWN_LABEL.match(lower)
        return is_fragment and len(cells) == 1 and len(upper.split()) >= _MIN_WRAPPED_WORDS
    return is_incomplete_text(upper)
