"""The long layout: one row for each value, with the context that gives it meaning."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import polars as pl

from pdfexorcist.results.export.output_table import make_unique_name

if TYPE_CHECKING:
    from pdfexorcist.results.result import Table

_CONTEXT_COLUMNS = ("row", "col", "label_path", "label", "header")
_VALUE_COLUMNS = ("value", "number", "unit", "scale", "footnote", "role", "status")
_EVIDENCE_COLUMNS = ("reason", "failed", "x0", "top", "x1", "bottom")
_RECORD_KEY = ("table", "row", "col")


def add_file_column(frame: pl.DataFrame, file: str) -> pl.DataFrame:
    """Return `frame` with a leading `file` column."""
    column = pl.repeat(file, pl.len(), dtype=pl.String)
    return frame.select(column.alias(make_unique_name("file", frame.columns)), pl.all())


def build_long_frame(cells: pl.DataFrame, tables: Sequence[Table]) -> pl.DataFrame:
    """Return the cells that are neither headers nor row labels, with their table's title.

    A parser's cells already have this shape, and are returned unchanged.
    """
    if "is_label" not in cells.columns:
        return cells
    titles = {table.number: table.caption or None for table in tables}
    values = cells.filter(pl.col("role") != "header", ~pl.col("is_label").fill_null(False))
    return _merge_continuation_lines(values).select(
        "page",
        "table",
        pl.col("table").replace_strict(titles, default=None, return_dtype=pl.String).alias("title"),
        *(tables[0].field_names if tables else ()),
        *_CONTEXT_COLUMNS,
        *_VALUE_COLUMNS,
        *_EVIDENCE_COLUMNS,
    )


def _merge_continuation_lines(cells: pl.DataFrame) -> pl.DataFrame:
    """Join the lines of a record in each column, as `Table.frame` does."""
    if not (cells["record"] != cells["row"]).any():
        return cells
    is_joined = pl.len().over(_RECORD_KEY) > 1
    on_first_page = pl.col("page") == pl.col("page").first()
    return (
        cells.with_columns(row=pl.coalesce("record", "row"))
        .with_columns(
            pl.col("value").str.join(" ", ignore_nulls=False).over(_RECORD_KEY),
            pl.when(~is_joined).then(pl.col("number", "unit", "scale")).name.keep(),
            pl.col("x0", "top").filter(on_first_page).min().over(_RECORD_KEY),
            pl.col("x1", "bottom").filter(on_first_page).max().over(_RECORD_KEY),
        )
        .unique(_RECORD_KEY, keep="first", maintain_order=True)
        .sort(_RECORD_KEY)
    )
