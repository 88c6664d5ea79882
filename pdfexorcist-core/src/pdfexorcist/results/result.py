"""The result of reading a document."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal

import polars as pl

from pdfexorcist.model.decisions import DecisionSet
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.report import PageReport, Problem, Report
from pdfexorcist.results.export.dataframes import convert_to_pandas, convert_to_polars
from pdfexorcist.results.export.html import NOTEBOOK_MAX_ROWS, render_html_result, render_html_table
from pdfexorcist.results.export.long_layout import add_file_column, build_long_frame
from pdfexorcist.results.export.output_table import build_output_table
from pdfexorcist.results.export.spans import fill_spans

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["CELL_SCHEMA", "READING_SCHEMA", "PageReport", "Problem", "Report", "Result", "Table"]

CELL_SCHEMA = pl.Schema(
    {
        "page": pl.Int32(),
        "table": pl.Int32(),
        "row": pl.Int32(),
        "col": pl.Int32(),
        "row_span": pl.Int32(),
        "col_span": pl.Int32(),
        "role": pl.String(),
        "is_label": pl.Boolean(),
        "record": pl.Int32(),
        "label": pl.String(),
        "label_path": pl.String(),
        "depth": pl.Int32(),
        "header": pl.String(),
        "unit": pl.String(),
        "scale": pl.Int64(),
        "footnote": pl.String(),
        # A parser's cells have the columns from here on.
        "value": pl.String(),
        "number": pl.Float64(),
        "status": pl.String(),
        "reason": pl.String(),
        "n_agree": pl.Int32(),
        "votes": pl.String(),
        "sources": pl.String(),
        "dissent": pl.String(),
        "correction": pl.String(),
        "failed": pl.String(),
        "x0": pl.Float64(),
        "top": pl.Float64(),
        "x1": pl.Float64(),
        "bottom": pl.Float64(),
    }
)

READING_SCHEMA = pl.Schema(
    {
        "page": pl.Int32(),
        "table": pl.Int32(),
        "row": pl.Int32(),
        "col": pl.Int32(),
        "engine": pl.String(),
        "value": pl.String(),
        # True for a reading that a later OCR pass superseded. It has no vote.
        "replaced": pl.Boolean(),
    }
)

FIELD_SCHEMA = pl.Schema(
    {
        "page": pl.Int32(),
        "name": pl.String(),
        "value": pl.String(),
        "status": pl.String(),
        "reason": pl.String(),
        "votes": pl.String(),
        **dict.fromkeys(Box._fields, pl.Float64()),
    }
)


@dataclass(frozen=True, kw_only=True)
class Table:
    number: int
    boxes: Mapping[int, Box]
    """Its box on each page that it covers. Empty for a parser's table."""
    caption: str
    footnotes: tuple[str, ...]
    frame: pl.DataFrame
    """Its body as text under unique column names; null where blank or unresolved."""
    rows: tuple[int, ...]
    """The `row` in `cells` of each row of `frame`. Column i of `frame` is `col` i."""
    caption_status: Literal["verified", "unresolved"] = "verified"
    confidence: float | None = None
    """The estimated probability, from 0 to 1, that its structure is right."""
    column_types: tuple[str, ...] = ()
    """The inferred type of each column of `frame`, such as "text", "amount" or "year"."""
    field_names: tuple[str, ...] = ()
    """The columns of `cells` that the `fields` option added."""
    cells: pl.DataFrame = field(default_factory=CELL_SCHEMA.to_frame().clone, repr=False)
    """Its rows of `Result.cells`. Set by `Result`."""

    @property
    def pages(self) -> tuple[int, ...]:
        return tuple(self.boxes)

    def to_polars(self, *, context: bool = False) -> pl.DataFrame:
        """Return the body with numeric columns as Float64, after the captured fields.

        A numeric column that also holds text is followed by `NAME (text)`, as printed.

        Args:
            context: Prepend each row's `label_path`, and the `unit` and `scale` of its numbers.
        """
        return convert_to_polars(self, context=context)

    def to_pandas(self, *, context: bool = False) -> "pd.DataFrame":  # noqa: UP037
        """Return the frame of `to_polars`, with a `MultiIndex` for a header of several levels.

        Raises:
            PdfexorcistError: The `pandas` extra is not installed.
        """
        return convert_to_pandas(self, context=context)

    def to_long(self) -> pl.DataFrame:
        """Return one row for each value, as `Result.to_long` does, without the `file` column."""
        return build_long_frame(self.cells, [self])

    def fill_spans(self) -> Table:
        """Return the table with each merged value repeated in every position that it covers."""
        (table,), cells = fill_spans([self], self.cells)
        return replace(table, cells=cells)

    def _repr_html_(self) -> str:
        return render_html_table(build_output_table(self), NOTEBOOK_MAX_ROWS)


@dataclass(frozen=True, kw_only=True)
class Result:
    cells: pl.DataFrame
    """Columns as in `CELL_SCHEMA`, then the captured fields, in table order.

    With `parse=`, the parser's key columns replace the grid's.
    """
    readings: pl.DataFrame
    """What each engine read in each cell; columns as in `READING_SCHEMA`."""
    tables: tuple[Table, ...]
    report: Report
    fields: pl.DataFrame = field(default_factory=FIELD_SCHEMA.to_frame)
    """Each match of the `fields` option on each page; columns as in `FIELD_SCHEMA`."""
    decisions: DecisionSet = field(default_factory=DecisionSet)

    def __post_init__(self) -> None:
        object.__setattr__(self, "tables", attach_cells(self.tables, self.cells))

    def to_long(self) -> pl.DataFrame:
        """Return one row for each value, with its file, title, labels, header, unit and scale."""
        return add_file_column(build_long_frame(self.cells, self.tables), self.report.source)

    def fill_spans(self) -> Result:
        """Return the result with each merged value repeated in every position that it covers."""
        tables, cells = fill_spans(self.tables, self.cells)
        return replace(self, tables=tables, cells=cells)

    def _repr_html_(self) -> str:
        return render_html_result(self)


def attach_cells(tables: Sequence[Table], cells: pl.DataFrame) -> tuple[Table, ...]:
    """Return `tables`, each with its slice of `cells`, which are sorted by table."""
    if not any(table.boxes for table in tables):
        return tuple(replace(table, cells=cells) for table in tables)
    numbers = cells["table"].to_numpy()

    def slice_cells(number: int) -> pl.DataFrame:
        start = bisect_left(numbers, number)
        return cells.slice(start, bisect_right(numbers, number, start) - start)

    return tuple(replace(table, cells=slice_cells(table.number)) for table in tables)
