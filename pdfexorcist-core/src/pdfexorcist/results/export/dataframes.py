"""A table as a typed polars or pandas frame."""

from typing import TYPE_CHECKING, Any

import polars as pl

from pdfexorcist.model.errors import PdfexorcistError
from pdfexorcist.model.install_hints import format_install_hint
from pdfexorcist.model.table_content import PATH_SEPARATOR
from pdfexorcist.results.export.columns import iterate_columns
from pdfexorcist.results.export.header import get_header_levels
from pdfexorcist.results.export.output_table import (
    build_output_table,
    get_row_values,
    make_unique_name,
)

if TYPE_CHECKING:
    import pandas as pd

    from pdfexorcist.results.result import Table

_UNIT_COLUMNS = ("unit", "scale")


def convert_to_polars(table: Table, *, context: bool) -> pl.DataFrame:
    frame = build_output_table(table).to_typed_frame()
    return pl.DataFrame([*_build_context_columns(table, frame), *frame]) if context else frame


def convert_to_pandas(table: Table, *, context: bool) -> pd.DataFrame:
    """Raises `PdfexorcistError` if pandas is not installed."""
    try:
        import pandas as pd
    except ImportError as error:
        cause = "to_pandas() needs pandas, which is not installed."
        raise PdfexorcistError(cause, format_install_hint("pandas")) from error

    output = build_output_table(table)
    header_levels = get_header_levels(output.get_header_cells(), output.frame.width)
    columns: list[tuple[list[str], pl.Series]] = []
    for levels, text in zip(header_levels, output.frame, strict=True):
        # The leaf is taken from the series name, which has the suffixes that make it unique.
        parents = "".join(level + PATH_SEPARATOR for level in levels[:-1])
        for typed in output.get_typed_columns(text):
            columns.append(([*levels[:-1], typed.name.removeprefix(parents)], typed))
    if context:
        extra = _build_context_columns(table, output.frame)
        columns = [*(([column.name], column) for column in extra), *columns]
    dtypes: dict[Any, str] = {
        pl.Int64: "Int64",
        pl.Date: "datetime64[s]",
        pl.String: "str",
    }
    frame = pd.DataFrame(
        {
            index: column.to_numpy(writable=True)
            if column.dtype == pl.Float64
            else pd.Series(column.to_list(), dtype=dtypes.get(column.dtype)).array
            for index, (_, column) in enumerate(columns)
        }
    )
    depth = max(len(levels) for levels, _ in columns)
    keys = [(*levels, *[""] * (depth - len(levels))) for levels, _ in columns]
    frame.columns = pd.MultiIndex.from_tuples(keys) if depth > 1 else [key[0] for key in keys]
    return frame


def _build_context_columns(table: Table, frame: pl.DataFrame) -> list[pl.Series]:
    """Return each row's `label_path`, and its `unit` and `scale` if all its numbers share them."""
    if not table.boxes:
        return []
    values = iterate_columns(table.cells, "row", "number", "is_label", *_UNIT_COLUMNS)
    measures: dict[int, set[tuple[Any, ...]]] = {row: set() for row in table.rows}
    for row, number, is_label, *measure in values:
        if number is not None and not is_label and row in measures:
            measures[row].add(tuple(measure))
    columns = get_row_values(table, ["label_path"]).get_columns()
    for index, name in enumerate(_UNIT_COLUMNS):
        distinct = [{measure[index] for measure in measures[row]} for row in table.rows]
        shared = [each.pop() if len(each) == 1 else None for each in distinct]
        columns.append(pl.Series(name, shared, table.cells.get_column(name).dtype))
    return [column.rename(make_unique_name(column.name, frame.columns)) for column in columns]
