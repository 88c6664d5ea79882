"""The printed header of a table, with its levels and spans."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from pdfexorcist.model.table_content import PATH_SEPARATOR
from pdfexorcist.results.export.columns import iterate_columns

if TYPE_CHECKING:
    from pdfexorcist.results.result import Table


class HeaderCell(NamedTuple):
    row: int
    col: int
    row_span: int
    col_span: int
    text: str | None
    source: Mapping[str, Any] | None = None
    """Its row of `Table.cells`. None for a column name that is not printed."""


def get_header_cells(table: Table) -> list[HeaderCell]:
    """Return the cells above the first body row, with their rows numbered consecutively from 0.

    The list is empty if the table has no header, or if `names` replaced the printed one.
    """
    if not table.boxes:
        return []
    positions = sorted(
        (row, col, index)
        for index, (row, col, role) in enumerate(iterate_columns(table.cells, "row", "col", "role"))
        if role == "header" and not (table.rows and row >= table.rows[0])
    )
    sources = [table.cells.row(index, named=True) for _, _, index in positions]
    rows = sorted({source["row"] for source in sources})
    cells = []
    for source in sources:
        row, end = (bisect_left(rows, source["row"] + span) for span in (0, source["row_span"]))
        cells.append(
            HeaderCell(row, source["col"], end - row, source["col_span"], source["value"], source)
        )
    paths = [PATH_SEPARATOR.join(levels) for levels in get_header_levels(cells, table.frame.width)]
    # A column name is its header path, with a suffix if that is repeated.
    is_printed = all(
        name.startswith(path or "column_")
        for name, path in zip(table.frame.columns, paths, strict=True)
    )
    return cells if is_printed else []


def get_header_levels(cells: Sequence[HeaderCell], column_count: int) -> list[list[str]]:
    """Return the texts above each column, from top to bottom. `cells` are in row order."""
    levels: list[list[str]] = [[] for _ in range(column_count)]
    for cell in cells:
        for column_levels in levels[cell.col : cell.col + cell.col_span]:
            column_levels += [cell.text] if cell.text else []
    return levels
