"""Serialization of a result as CSV, parquet, JSON, Markdown, HTML or xlsx."""

import json
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from io import BytesIO
from typing import Any

import polars as pl

from pdfexorcist.output.writers.formula_escaping import escape_formulas
from pdfexorcist.output.writers.output_options import OutputOptions
from pdfexorcist.results.export.html import render_html_document
from pdfexorcist.results.export.output_table import (
    HEADER_ROW,
    OutputTable,
    build_cells_table,
    build_output_table,
    build_stacked_table,
)
from pdfexorcist.results.result import Result

_MARKDOWN_ESCAPES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", **{char: f"\\{char}" for char in "\\`*_[]|~$#"}}
)


def render_result(result: Result, options: OutputOptions) -> dict[str, bytes]:
    """Return each file's content by the infix of its name: "", or ".t1", ".t2" and so on."""
    title = result.report.path.name
    if options.fill_spans:
        result = result.fill_spans()
    if options.layout in ("cells", "long"):
        frame = result.cells if options.layout == "cells" else result.to_long()
        return {"": render_cells(frame, options, title)}
    tables = [build_output_table(table) for table in result.tables]
    if options.has_file_per_table and len(tables) > 1:
        return {f".{table.name}": render_tables([table], options, title) for table in tables}
    return {"": render_tables(tables, options, title)} if tables else {}


def render_cells(cells: pl.DataFrame, options: OutputOptions, title: str) -> bytes:
    """Serialize a frame in the cells or long layout. `title` is the title of an HTML document."""
    if options.format == "json":
        return cells.write_json().encode() + b"\n"
    if options.format in ("csv", "parquet"):
        table = OutputTable(name=options.layout, frame=cells)
    else:
        table = build_cells_table(cells, options.layout)
    return render_tables([table], replace(options, numbers=False), title)


def render_review(review: pl.DataFrame) -> bytes:
    # Excel reads CSV as UTF-8 only after a byte order mark.
    return escape_formulas(review).write_csv(include_bom=True).encode()


def render_tables(tables: Sequence[OutputTable], options: OutputOptions, title: str) -> bytes:
    """Serialize `tables` as one file. They are stacked if the format holds only one table."""
    if options.layout == "stacked" or (options.has_file_per_table and tables[0].file):
        tables = [build_stacked_table(tables)]
    if options.format == "xlsx":
        from pdfexorcist.output.writers.xlsx import render_workbook

        return render_workbook(tables)
    if options.format == "parquet":
        return _render_parquet(tables[0])
    if options.format == "json":
        content = {"tables": [_build_json_table(table, options.numbers) for table in tables]}
        return json.dumps(content, ensure_ascii=False, indent=2, default=str).encode() + b"\n"
    if options.numbers:
        tables = [_convert_to_plain_numbers(table) for table in tables]
    if options.format == "html":
        return render_html_document(tables, title).encode(errors="replace")
    if options.format == "md":
        return "\n".join(map(_render_markdown_table, tables)).encode()
    return escape_formulas(tables[0].frame).write_csv(include_bom=options.bom).encode()


def _format_plain(value: object) -> str | None:
    if isinstance(value, float):
        return f"{Decimal(repr(value)).normalize():f}"
    return None if value is None else str(value)


def _convert_to_plain_numbers(table: OutputTable) -> OutputTable:
    columns = [
        pl.Series(column.name, map(_format_plain, table.get_values(column)), dtype=pl.String)
        for column in table.frame
    ]
    return replace(table, frame=pl.DataFrame(columns))


def _get_metadata(output: OutputTable) -> dict[str, Any]:
    if (table := output.table) is None:
        return {}
    return ({"file": output.file} if output.file else {}) | {
        "table": table.number,
        "pages": table.pages,
        "caption": table.caption,
        "footnotes": table.footnotes,
    }


def _render_parquet(table: OutputTable) -> bytes:
    content = BytesIO()
    metadata = {"pdfexorcist": json.dumps(_get_metadata(table))}
    table.to_typed_frame().write_parquet(content, metadata=metadata)
    return content.getvalue()


def _build_json_table(table: OutputTable, numbers: bool) -> dict[str, Any]:
    names = table.frame.columns
    columns = [table.get_values(column) if numbers else column.to_list() for column in table.frame]
    return _get_metadata(table) | {
        "columns": names,
        "rows": [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)],
        "flags": [
            {"row": None if row == HEADER_ROW else row, "column": names[col], **flag._asdict()}
            for (row, col), flag in table.flags.items()
        ],
    }


def _escape_markdown(value: object) -> str:
    if value is None:
        return ""
    return " ".join(str(value).split()).translate(_MARKDOWN_ESCAPES)


def _render_markdown_table(output: OutputTable) -> str:
    alignments = ["---:" if output.is_numeric(column) else "---" for column in output.frame]
    body = (map(_escape_markdown, row) for row in output.frame.iter_rows())
    rows = (map(_escape_markdown, output.frame.columns), alignments, *body)
    blocks = ["\n".join(f"| {' | '.join(row)} |" for row in rows)]
    if table := output.table:
        heading = ": ".join(filter(None, (output.file, table.caption or f"Table {table.number}")))
        blocks.insert(0, f"## {_escape_markdown(heading)}")
        blocks += map(_escape_markdown, table.footnotes)
        notes = [
            f"- {'Header' if row == HEADER_ROW else f'Row {row + 1}'}, "
            f"{_escape_markdown(output.frame.columns[col])}. "
            f"{_escape_markdown(flag.note.splitlines()[0])}"
            for (row, col), flag in output.flags.items()
        ]
        blocks += ["\n".join(notes)] if notes else []
    return "\n\n".join(blocks) + "\n"
