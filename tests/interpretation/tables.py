"""Interpretation of tables that are given as rows of text, without a PDF."""

from pathlib import Path

import polars as pl

from pdfexorcist.model.report import Report
from pdfexorcist.results.assembly.assembler import STYLE_SCHEMA, TableMetadata
from pdfexorcist.results.assembly.interpretation import interpret_tables
from pdfexorcist.results.result import CELL_SCHEMA, READING_SCHEMA, Result


def interpret(*tables, decimal=None, language=None, header_rows=1, **metadata):
    """In a row, None is an unresolved cell and "" a blank one. Leading spaces are indentation."""
    records = [
        build_record(number, row, col, text, row < header_rows)
        for number, rows in enumerate(tables, 1)
        for row, texts in enumerate(rows)
        for col, text in enumerate(texts)
        if text != ""
    ]
    metadata = {"caption": "", **metadata}
    described = [
        TableMetadata(
            number=number,
            n_cols=max(map(len, rows)),
            header_rows=header_rows,
            n_rows=len(rows),
            body_rows=list(range(header_rows, len(rows))),
            **metadata,
        )
        for number, rows in enumerate(tables, 1)
    ]
    result = Result(
        cells=pl.DataFrame(records, {**CELL_SCHEMA, **STYLE_SCHEMA}),
        readings=READING_SCHEMA.to_frame(),
        tables=(),
        report=Report(path=Path("test.pdf"), digest="", engines=(), min_agree=1, pages=()),
    )
    result = interpret_tables(result, described, decimal=decimal, language=language)
    assert result.cells.schema == CELL_SCHEMA
    return result


def build_record(table, row, col, text, is_header):
    printed = "?" if text is None else str(text)
    x0 = 200 * col + 5 * (len(printed) - len(printed.lstrip()))
    return {
        "page": 1,
        "table": table,
        "row": row,
        "col": col,
        "row_span": 1,
        "col_span": 1,
        "role": "header" if is_header else "body",
        "value": None if text is None else printed.strip(),
        "status": "unresolved" if text is None else "verified",
        "text_x0": x0,
        "text_x1": x0 + 5 * len(printed),
        "font_size": 10,
        "bold": False,
    }


def get_column(result, col, name="number", table=1):
    return result.cells.filter(pl.col("role") != "header", table=table, col=col)[name].to_list()


def get_problem_kinds(result):
    return [problem.kind for problem in result.report.problems]
