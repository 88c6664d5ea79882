"""Conversion of the cells frame to one `TableContent` for each table."""

from collections.abc import Iterator, Mapping

import polars as pl

from pdfexorcist.model.grid import TextStyle
from pdfexorcist.model.table_content import ContentCell, SurroundingText, TableContent

_STYLE_COLUMNS = ("text_x0", "text_x1", "font_size", "bold")


def iterate_table_contents(
    cells: pl.DataFrame, texts: Mapping[int, SurroundingText] | None = None
) -> Iterator[tuple[int, pl.DataFrame, TableContent]]:
    """Yield each table's number, its rows of `cells` and its content, with cells in equal order.

    `cells` is sorted by table, row and column. `texts` is keyed by table number.
    """
    start = 0
    for length, number in cells["table"].rle().struct.unnest().iter_rows():
        part = cells[start : start + length]
        start += length
        text = (texts or {}).get(number, SurroundingText())
        yield number, part, TableContent(_build_cells(part), text)


def _build_cells(part: pl.DataFrame) -> list[ContentCell]:
    styles: list[TextStyle | None] = [None] * part.height
    if _STYLE_COLUMNS[0] in part.columns:
        rows = zip(*(part[name].to_list() for name in _STYLE_COLUMNS), strict=True)
        styles = [None if row[0] is None else TextStyle(*row) for row in rows]
    rows_and_texts = (part[name].to_list() for name in ("row", "col", "value"))
    is_header = [role == "header" for role in part["role"].to_list()]
    spans_and_pages = (part[name].to_list() for name in ("row_span", "col_span", "page"))
    return list(map(ContentCell, *rows_and_texts, is_header, *spans_and_pages, styles, strict=True))
