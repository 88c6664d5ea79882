"""Results built directly, so that writers are tested without a PDF."""

from pathlib import Path

import polars as pl

from pdfexorcist.model.geometry import Box
from pdfexorcist.model.report import Report
from pdfexorcist.results.result import CELL_SCHEMA, READING_SCHEMA, Result, Table

UNRESOLVED = {
    "value": None,
    "status": "unresolved",
    "reason": "engines disagree",
    "votes": "17 (2); 77 (2)",
}


def make_number_cell(text, number, **columns):
    return {"value": text, "number": number, **columns}


def build_result(*grids, caption="", footnotes=(), path="report.pdf"):
    """Each grid is rows of cells, the first its header. A cell is text, None or its columns."""
    records, tables = [], []
    for index, grid in enumerate(grids, 1):
        cells = [[c if isinstance(c, dict) else {"value": c} for c in row] for row in grid]
        position = {
            "page": index,
            "table": index,
            "status": "verified",
            "row_span": 1,
            "col_span": 1,
        }
        records += [
            position
            | {
                "row": r,
                "col": c,
                "role": "body" if r else "header",
                "record": r,
                "is_label": bool(r) and not c,
            }
            | Box(20 * c, 10 * r, 20 * c + 20, 10 * r + 10)._asdict()
            | cell
            for r, row in enumerate(cells)
            for c, cell in enumerate(row)
            if cell != {"value": None}
        ]
        frame = pl.DataFrame(
            pl.Series(name["value"], [cell["value"] for cell in column], pl.String)
            for name, *column in zip(*cells, strict=True)
        )
        tables.append(
            Table(
                number=index,
                boxes={index: Box(0, 0, 100, 100)},
                caption=caption,
                footnotes=footnotes,
                frame=frame,
                rows=tuple(range(1, len(grid))),
            )
        )
    return Result(
        cells=pl.DataFrame(records, schema=CELL_SCHEMA),
        readings=pl.DataFrame(schema=READING_SCHEMA),
        tables=tuple(tables),
        report=Report(path=Path(path), digest="0" * 64, engines=(), min_agree=3, pages=()),
    )
