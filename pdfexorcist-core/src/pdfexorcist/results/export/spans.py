"""Repetition of a merged cell's value in every grid position that it covers."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import polars as pl

from pdfexorcist.results.export.columns import iterate_columns

if TYPE_CHECKING:
    from pdfexorcist.results.result import Table

_IS_MERGED = (pl.col("role") != "header") & ((pl.col("row_span") > 1) | (pl.col("col_span") > 1))
_POSITION = ("table", "row", "col")
_ROW_CONTEXT = ("label", "label_path", "depth", "record")


def fill_spans(
    tables: Sequence[Table], cells: pl.DataFrame
) -> tuple[tuple[Table, ...], pl.DataFrame]:
    """Return `tables` and their `cells`, with each merged body cell copied to each position.

    The returned tables still have their former `cells`.
    """
    if not any(t.boxes for t in tables) or (merged := cells.filter(_IS_MERGED)).is_empty():
        return tuple(tables), cells
    spans: dict[int, list[list[int]]] = {}
    for number, *span in iterate_columns(merged, "table", "row", "col", "row_span", "col_span"):
        spans.setdefault(number, []).append(span)
    body_rows = [(t.number, row) for t in tables if t.number in spans for row in t.rows]
    body = pl.DataFrame(body_rows, dict.fromkeys(("table", "row"), pl.Int32), orient="row")
    is_changed = pl.col("table").is_in(list(spans))
    expanded = _expand_cells(cells.filter(is_changed, ~_IS_MERGED), merged, body)
    return (
        tuple(_fill_frame(t, spans[t.number]) if t.number in spans else t for t in tables),
        pl.concat([cells.filter(~is_changed), expanded]).sort("table", maintain_order=True),
    )


def _fill_frame(table: Table, spans: Sequence[Sequence[int]]) -> Table:
    """Each of `spans` is a merged cell's row, column, row span and column span."""
    row_index = {row: index for index, row in enumerate(table.rows)}
    columns = [column.to_list() for column in table.frame]
    for row, col, row_span, col_span in spans:
        indexes = [row_index[r] for r in range(row, row + row_span) if r in row_index]
        text = columns[col][row_index[row]] if row in row_index else None
        for column in columns[col : col + col_span]:
            for index in indexes:
                column[index] = column[index] or text
    frame = pl.DataFrame(dict(zip(table.frame.columns, columns, strict=True)), table.frame.schema)
    return replace(table, frame=frame)


def _expand_cells(unmerged: pl.DataFrame, merged: pl.DataFrame, body: pl.DataFrame) -> pl.DataFrame:
    """`body` has the table and the row of each row of the tables' frames."""
    row, col = pl.col("row"), pl.col("col")
    copies = (
        merged.with_columns(
            _first_row=row,
            row=pl.int_ranges(row, row + pl.col("row_span"), dtype=pl.Int32),
            col=pl.int_ranges(col, col + pl.col("col_span"), dtype=pl.Int32),
            row_span=pl.lit(1, pl.Int32),
            col_span=pl.lit(1, pl.Int32),
        )
        .explode("row")
        .explode("col")
        .join(body.with_columns(_is_body=True), ["table", "row"], "left", maintain_order="left")
        .filter(pl.col("_is_body").is_not_null() | (row == pl.col("_first_row")))
        .with_columns(record=pl.when(row == pl.col("_first_row")).then("record").otherwise(row))
    )
    # A copy takes the header of its own column, and the labels of its own row.
    copies = _copy_context(copies, unmerged, "col", ["header"])
    copies = _copy_context(copies, unmerged, "row", _ROW_CONTEXT)
    cells = pl.concat([unmerged, copies.drop("_first_row", "_is_body")])
    return cells.unique(_POSITION, keep="first", maintain_order=True).sort(_POSITION)


def _copy_context(
    copies: pl.DataFrame, cells: pl.DataFrame, key: str, names: Sequence[str]
) -> pl.DataFrame:
    # A header cell that spans columns has the path of its first column, which is also `col`.
    context = cells.group_by("table", key).agg(pl.col(names).last())
    return copies.update(context, on=["table", key], include_nulls=True)
