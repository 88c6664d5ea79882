"""The `--join` dataset, built from one parquet part for each document.

In the cells and long layouts a part holds the final rows, and CSV and parquet are streamed. In
the table and stacked layouts it holds the cells, with the tables in its metadata.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from io import BytesIO
from itertools import groupby
from pathlib import Path
from typing import BinaryIO

import polars as pl

from pdfexorcist.model.geometry import Box
from pdfexorcist.output.writers.formats import render_cells, render_tables
from pdfexorcist.output.writers.formula_escaping import escape_formulas
from pdfexorcist.output.writers.output_options import OutputOptions
from pdfexorcist.results.export.long_layout import add_file_column
from pdfexorcist.results.export.output_table import OutputTable, build_output_table
from pdfexorcist.results.result import Result, Table, attach_cells

_METADATA_KEY = "pdfexorcist.tables"
_ROW_LAYOUTS = ("cells", "long")


def render_part(result: Result, options: OutputOptions) -> bytes:
    if options.fill_spans:
        result = result.fill_spans()
    file, content = result.report.source, BytesIO()
    if options.layout == "long":
        result.to_long().write_parquet(content)
    elif options.layout == "cells":
        add_file_column(result.cells, file).write_parquet(content)
    else:
        tables = [
            {
                "number": table.number,
                "boxes": list(table.boxes.items()),
                "caption": table.caption,
                "footnotes": table.footnotes,
                "rows": table.rows,
                "field_names": table.field_names,
                "frame": table.frame.to_dict(as_series=False),
            }
            for table in result.tables
        ]
        metadata = {_METADATA_KEY: json.dumps([file, tables], default=str)}
        result.cells.write_parquet(content, metadata=metadata)
    return content.getvalue()


def has_tables(part: Path, options: OutputOptions) -> bool:
    """Return whether `part` adds to the dataset. A row layout has a schema even without rows."""
    return options.layout in _ROW_LAYOUTS or any(_load_tables(part))


def join_parts(parts: Sequence[Path], options: OutputOptions, title: str, file: BinaryIO) -> None:
    """Write the dataset to `file`. `title` is the title of an HTML document."""
    if options.layout not in _ROW_LAYOUTS:
        tables = (table for part in parts for table in _load_tables(part))
        numbered = [replace(table, name=f"t{number}") for number, table in enumerate(tables, 1)]
        file.write(render_tables(numbered, options, title))
        return
    # One scan has one schema, and fields or a parser's key columns can differ between documents.
    groups = (list(group) for _, group in groupby(parts, _read_schema))
    rows = pl.concat(list(map(_scan_parts, groups)), how="diagonal_relaxed")
    if options.format == "parquet":
        try:
            rows.sink_parquet(file)
        except pl.exceptions.ComputeError as error:  # polars reports a full disk with this type
            raise OSError("the write failed") from error
    elif options.format == "csv":
        escape_formulas(rows).sink_csv(file, include_bom=options.bom)
    else:
        file.write(render_cells(rows.collect(), options, title))


def _scan_parts(parts: list[Path]) -> pl.LazyFrame:
    return pl.scan_parquet(parts, glob=False, hive_partitioning=False)


def _read_schema(part: Path) -> pl.Schema:
    return _scan_parts([part]).collect_schema()


def _load_tables(part: Path) -> Iterator[OutputTable]:
    content = part.read_bytes()
    file, records = json.loads(pl.read_parquet_metadata(BytesIO(content))[_METADATA_KEY])
    tables = []
    for record in records:
        boxes = {page: Box(*box) for page, box in record["boxes"]}
        # A parser's key columns keep their types; all other columns are text, even if empty.
        frame = pl.DataFrame(record["frame"]).cast({pl.Null: pl.String})
        tables.append(Table(**record | {"boxes": boxes, "frame": frame}))
    for table in attach_cells(tables, pl.read_parquet(content)):
        yield build_output_table(table, file)
