"""Tables as an Excel workbook. Each cell is written with its type, so no text is a formula."""

import re
from collections.abc import Callable, Sequence
from datetime import date
from functools import cache
from io import BytesIO
from typing import Any

from xlsxwriter import Workbook

from pdfexorcist.model.errors import OutputError
from pdfexorcist.model.number_patterns import DASH_CHARACTERS
from pdfexorcist.model.table_content import PATH_SEPARATOR
from pdfexorcist.results.export.output_table import FLAG_COLORS, CellFlag, OutputTable

_MAX_SHEET_NAME_UTF16_UNITS = 31
_MAX_INDENT_LEVEL = 15
_MAX_COLUMN_WIDTH_CHARACTERS = 50
_MAX_COMMENT_CHARACTERS = 2000
_WIDTH_SAMPLE_ROWS = 1000
_PRINTED_NUMBER = re.compile(r"([^0-9]*)([0-9](?:[0-9.,'’·\s]*[0-9])?)([^0-9]*)")
_SIGN_OR_FORMAT_CHARACTER = re.compile(rf'[-+{DASH_CHARACTERS}()△▲.,·"\\]')


def render_workbook(tables: Sequence[OutputTable]) -> bytes:
    """Return a workbook with one sheet for each table. Raises `OutputError` past Excel's limits."""
    content = BytesIO()
    workbook = Workbook(content, {"in_memory": True})

    @cache
    def get_format(**properties: Any) -> Any:
        return workbook.add_format({name: value for name, value in properties.items() if value})

    for table in tables:
        sheet = _SheetWriter(workbook.add_worksheet(_build_sheet_name(table)), table, get_format)
        sheet.write_body(first_row=sheet.write_header())
        sheet.write_notes()
    workbook.close()
    return content.getvalue()


def infer_number_format(text: str, number: float) -> str:
    """Return the Excel format that shows `number` with the decimals and affixes of `text`."""
    if not (printed := _PRINTED_NUMBER.fullmatch(text)):
        return "General"
    prefix, digits, suffix = printed.groups()
    groups = re.findall("[0-9]+", digits)
    for decimals in (0, len(groups[-1])):
        if round(abs(number) * 10**decimals) == int("".join(groups)):
            integer = "#,##0" if len(groups) > 1 + bool(decimals) else "0"
            fraction = "." + "0" * decimals if decimals else ""
            return _quote_affix(prefix) + integer + fraction + _quote_affix(suffix)
    return "General"


def _quote_affix(affix: str) -> str:
    affix = _SIGN_OR_FORMAT_CHARACTER.sub("", affix)
    return f'"{affix}"' if affix.strip() else ""


def _build_sheet_name(output: OutputTable) -> str:
    words = re.findall(r"[\w.,%()-]+", output.table.caption if output.table else "")
    encoded = " ".join([output.name, *words]).encode("utf-16-le")
    # Ignoring errors drops half of a surrogate pair at the cut.
    return encoded[: 2 * _MAX_SHEET_NAME_UTF16_UNITS].decode("utf-16-le", "ignore").strip()


def _get_indents(output: OutputTable) -> dict[tuple[int, int], int]:
    """Return the indent level of the labels in the table's first column, by row and column."""
    table = output.table
    if not table or not table.boxes:
        return {}
    labels = table.cells.filter(is_label=True)
    # With several label columns, the hierarchy is in the columns and not in indents.
    depths = dict(labels.select("row", "depth").iter_rows()) if labels["col"].max() == 0 else {}
    return {
        (index, output.field_count): min(depth, _MAX_INDENT_LEVEL)
        for index, row in enumerate(table.rows)
        if (depth := depths.get(row))
    }


class _SheetWriter:
    def __init__(self, worksheet: Any, table: OutputTable, get_format: Callable[..., Any]) -> None:
        self._worksheet, self._table, self._get_format = worksheet, table, get_format

    def write_header(self) -> int:
        """Write and freeze the header, and return its row count."""
        cells = self._table.get_header_cells()
        if all(cell.row == 0 and cell.col_span == 1 for cell in cells):
            cells = self._table.get_column_name_cells()
        for cell in cells:
            flag = self._table.get_header_flag(cell)
            cell_format = self._get_format(
                bold=True,
                bottom=1,
                align="center" if cell.col_span > 1 else None,
                bg_color=flag and FLAG_COLORS[flag.kind],
            )
            if cell.row_span * cell.col_span > 1:
                last = cell.row + cell.row_span - 1, cell.col + cell.col_span - 1
                self._worksheet.merge_range(cell.row, cell.col, *last, "", cell_format)
            self._write_cell(cell.row, cell.col, cell.text, cell_format, flag)
        row_count = max(cell.row + cell.row_span for cell in cells)
        self._worksheet.freeze_panes(row_count, 0)
        return row_count

    def write_body(self, first_row: int) -> None:
        table, indents = self._table, _get_indents(self._table)
        for col, column in enumerate(table.frame):
            numbers, values = table.numbers.get(column.name, {}), column.to_list()
            for row, value in enumerate(values):
                flag, indent = table.flags.get((row, col)), indents.get((row, col))
                if value is None and flag is None:
                    continue
                number_format = "yyyy-mm-dd" if isinstance(value, date) else None
                if (number := numbers.get(row)) is not None:
                    value, number_format = number, infer_number_format(str(value), number)
                cell_format = None
                if number_format or flag or indent:
                    colour = flag and FLAG_COLORS[flag.kind]
                    cell_format = self._get_format(
                        num_format=number_format, bg_color=colour, indent=indent
                    )
                self._write_cell(first_row + row, col, value, cell_format, flag)
            name = column.name.rpartition(PATH_SEPARATOR)[2] if first_row > 1 else column.name
            width = max(len(str(value or "")) for value in (name, *values[:_WIDTH_SAMPLE_ROWS]))
            self._worksheet.set_column(col, col, min(width + 3, _MAX_COLUMN_WIDTH_CHARACTERS))

    def write_notes(self) -> None:
        """Put the caption and footnotes in a text box, so that the cells hold only the table."""
        if notes := self._table.notes:
            line_count = sum(len(note) // 60 + 2 for note in notes)
            pixels = {"width": 440, "height": 18 * line_count}
            col = self._table.frame.width + 1
            self._worksheet.insert_textbox(1, col, "\n\n".join(notes), pixels)

    def _write_cell(
        self, row: int, col: int, value: object, cell_format: Any, flag: CellFlag | None
    ) -> None:
        worksheet = self._worksheet
        match value:
            case None:
                status = worksheet.write_blank(row, col, None, cell_format)
            case bool():
                status = worksheet.write_boolean(row, col, value, cell_format)
            case int() | float():
                status = worksheet.write_number(row, col, value, cell_format)
            case date() if value.year >= 1900:  # Excel has no earlier dates
                status = worksheet.write_datetime(row, col, value, cell_format)
            case str() if value.startswith("<r>"):  # xlsxwriter would insert it as raw XML
                parts = value[0], value[1], value[2:]
                status = worksheet.write_rich_string(row, col, *parts, *filter(None, [cell_format]))
            case _:
                status = worksheet.write_string(row, col, str(value), cell_format)
        if status:
            raise OutputError(
                "The result exceeds Excel's limits of 1,048,576 rows, 16,384 columns "
                "and 32,767 characters a cell.",
                "Write it as parquet or csv.",
            )
        if flag:
            note = flag.note[:_MAX_COMMENT_CHARACTERS]
            worksheet.write_comment(row, col, note, {"x_scale": 2.5, "y_scale": 1.5})
