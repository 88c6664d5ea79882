"""Tables as HTML, with each cell's page and box as attributes. All text is escaped."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from itertools import islice
from typing import TYPE_CHECKING, Any

import polars as pl

from pdfexorcist.model.report import summarise_problems
from pdfexorcist.results.export.output_table import (
    FLAG_COLORS,
    CellFlag,
    OutputTable,
    build_output_table,
)

if TYPE_CHECKING:
    from pdfexorcist.results.result import Result

NOTEBOOK_MAX_ROWS = 60
NOTEBOOK_MAX_TABLES = 10

_BOX_COLUMNS = ("x0", "top", "x1", "bottom")
_SOURCE_COLUMNS = ("row", "col", "row_span", "col_span", "page", "is_label", *_BOX_COLUMNS)
_STYLE = """\
table { border-collapse: collapse; margin: 1.5em 0 0.5em; font-family: sans-serif }
th, td { border: 1px solid #bbb; padding: 0.2em 0.5em }
caption, tbody th { text-align: left }
tbody th { font-weight: normal }
.number { text-align: right }
.unresolved::after { content: "?" }"""


def render_html_document(tables: Sequence[OutputTable], title: str) -> str:
    head = f'<meta charset="utf-8">\n<title>{escape(title)}</title>\n<style>\n{_STYLE}\n</style>'
    body = "\n".join(map(render_html_table, tables))
    return f"<!doctype html>\n<html>\n<head>\n{head}\n</head>\n<body>\n{body}\n</body>\n</html>\n"


def render_html_result(result: Result) -> str:
    """Return a notebook's view of `result`: its counts, its problems and its first tables."""
    unresolved_count = (result.cells["status"] == "unresolved").sum()
    lines = [
        f"{result.report.source}. Tables: {len(result.tables):,}. "
        f"Cells: {result.cells.height:,}, of which unresolved: {unresolved_count:,}.",
        *summarise_problems(result.report.problems),
    ]
    if len(result.tables) > NOTEBOOK_MAX_TABLES:
        lines.append(f"The first {NOTEBOOK_MAX_TABLES} tables are shown.")
    tables = map(build_output_table, result.tables[:NOTEBOOK_MAX_TABLES])
    return "\n".join(
        [
            *(f"<p>{escape(line)}</p>" for line in lines),
            *(render_html_table(table, NOTEBOOK_MAX_ROWS) for table in tables),
        ]
    )


def render_html_table(output: OutputTable, max_rows: int | None = None) -> str:
    """Return a `table` element, followed by the footnotes. `max_rows` limits the body."""
    table = output.table
    attributes = {"data-file": output.file, "data-table": table and table.number}
    lines = [f"<table{_format_attributes(attributes)}>"]
    if table and table.caption:
        lines.append(f"<caption>{escape(table.caption)}</caption>")
    lines += ["<thead>", *_render_header_rows(output), "</thead>", "<tbody>"]
    lines += islice(_render_body_rows(output), max_rows)
    lines += ["</tbody>", "</table>"]
    if max_rows is not None and output.frame.height > max_rows:
        lines.append(f"<p>The first {max_rows} of {output.frame.height:,} rows.</p>")
    footnotes = table.footnotes if table else ()
    lines += (f'<p class="footnote">{escape(footnote)}</p>' for footnote in footnotes)
    return "\n".join(lines)


def _format_attributes(attributes: Mapping[str, object]) -> str:
    return "".join(f' {name}="{escape(str(value))}"' for name, value in attributes.items() if value)


def _render_cell(
    tag: str,
    text: object,
    source: Mapping[str, Any] | None = None,
    flag: CellFlag | None = None,
    row_span: int = 1,
    col_span: int = 1,
    is_number: bool = False,
) -> str:
    attributes = ' scope="row"' if tag == "th" and source and source["is_label"] else ""
    if row_span > 1:
        attributes += f' rowspan="{row_span}"'
    if col_span > 1:
        attributes += f' colspan="{col_span}"'
    if flag:
        # An inline style, because notebooks remove style sheets.
        style = f"background:{FLAG_COLORS[flag.kind]};color:#000"
        attributes += _format_attributes({"class": flag.kind, "title": flag.note, "style": style})
    elif is_number:
        attributes += ' class="number"'
    if source:
        attributes += f' data-page="{source["page"]}"'
        if source["x0"] is not None:
            box = ",".join([f"{source[name]:.1f}" for name in _BOX_COLUMNS])
            attributes += f' data-box="{box}"'
    return f"<{tag}{attributes}>{'' if text is None else escape(str(text), quote=False)}</{tag}>"


def _render_header_rows(output: OutputTable) -> Iterator[str]:
    cells = {(cell.row, cell.col): cell for cell in output.get_header_cells()}
    covered: set[tuple[int, int]] = set()
    for row in range(max((cell.row + cell.row_span for cell in cells.values()), default=0)):
        parts = []
        for col in range(output.frame.width):
            if cell := cells.get((row, col)):
                flag, spans = output.get_header_flag(cell), (cell.row_span, cell.col_span)
                parts.append(_render_cell("th", cell.text, cell.source, flag, *spans))
                covered.update(_iter_positions(row, col, cell.row_span, cell.col_span))
            elif (row, col) not in covered:
                parts.append("<th></th>")
        yield f"<tr>{''.join(parts)}</tr>"


def _iter_positions(row: int, col: int, row_span: int, col_span: int) -> Iterator[tuple[int, int]]:
    return ((r, c) for r in range(row, row + row_span) for c in range(col, col + col_span))


def _render_body_rows(output: OutputTable) -> Iterator[str]:
    table, offset = output.table, output.field_count
    rows: Sequence[int] = table.rows if table and table.boxes else ()
    sources = {}
    if table and rows:
        body = table.cells.filter(pl.col("role") != "header").select(_SOURCE_COLUMNS)
        sources = {(cell["row"], cell["col"] + offset): cell for cell in body.iter_rows(named=True)}
    numbers = [output.numbers.get(name, {}) for name in output.frame.columns]
    covered: set[tuple[int, int]] = set()
    for index, texts in enumerate(output.frame.iter_rows()):
        parts = []
        for col, text in enumerate(texts):
            if (index, col) in covered:
                continue
            source = sources.get((rows[index], col)) if rows else None
            row_span = col_span = 1
            if source and source["row_span"] * source["col_span"] > 1:
                # Repeated headers and continuation lines are not rows of the output.
                row_span = bisect_left(rows, source["row"] + source["row_span"]) - index
                col_span = source["col_span"]
                covered.update(_iter_positions(index, col, row_span, col_span))
            parts.append(
                _render_cell(
                    "th" if source and source["is_label"] else "td",
                    text,
                    source,
                    output.flags.get((index, col)),
                    row_span=row_span,
                    col_span=col_span,
                    is_number=index in numbers[col],
                )
            )
        yield f"<tr>{''.join(parts)}</tr>"
