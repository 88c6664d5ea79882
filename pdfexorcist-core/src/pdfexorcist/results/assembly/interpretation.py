"""From voted text to meaning: numbers, totals, labels, units and footnotes of each table."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from pdfexorcist.model.report import Problem
from pdfexorcist.model.table_content import (
    PATH_SEPARATOR,
    ContentCell,
    SurroundingText,
    TableContent,
)
from pdfexorcist.numbers.decimal_marks import DocumentEvidence
from pdfexorcist.numbers.table import TableNumbers, parse_table_numbers, report_ambiguities
from pdfexorcist.results.assembly.assembler import STYLE_SCHEMA, TableMetadata
from pdfexorcist.results.assembly.contents import iterate_table_contents
from pdfexorcist.results.assembly.frames import build_table
from pdfexorcist.results.checks.totals import (
    DetectedTotal,
    count_outcomes,
    describe_breaks,
    find_table_totals,
)
from pdfexorcist.results.context.footnotes import link_footnotes, remove_trailing_marks
from pdfexorcist.results.context.label_paths import LabelPath, build_label_paths
from pdfexorcist.results.context.records import find_continuation_rows
from pdfexorcist.results.context.units import Measure, infer_measures
from pdfexorcist.results.result import CELL_SCHEMA, Result

SPREADSHEET_ERROR = "spreadsheet error value"
_SPREADSHEET_ERROR_TEXT = re.compile(
    r"#{4,}|#N/[AV]|#NV|Err:\d{3}|#(?:REF|DIV/0|VALUE|NUM|NULL|SPILL|CALC|ERROR|BEZUG|WERT|ZAHL"
    r"|VALEUR|NOMBRE|¡?VALOR|¡REF|¡DIV/0|RIF|VALORE|ЗНАЧ|ДЕЛ/0|ССЫЛКА)!|#(?:NAME|NOM)\?|#Error"
)


def interpret_tables(
    result: Result,
    tables: Sequence[TableMetadata],
    *,
    decimal: str | None = None,
    language: str | None = None,
) -> Result:
    """Return `result` with its `tables`, the derived columns of its cells, and their problems.

    `result.cells` may have the columns of `STYLE_SCHEMA`, which are removed. `decimal` overrides
    the decimal mark, and `language` is the document's tag, such as "de-CH".
    """
    cells = result.cells.sort("table", "row", "col", maintain_order=True)
    texts = {
        table.number: SurroundingText(
            table.caption, table.footnotes, table.text_above, table.text_below
        )
        for table in tables
    }
    document = DocumentEvidence(
        lambda: (content for _, _, content in iterate_table_contents(cells, texts)), language
    )
    metadata = {table.number: table for table in tables}
    built = {}
    frames, problems, totals = [], [], []
    for number, part, content in iterate_table_contents(cells, texts):
        numbers = parse_table_numbers(content, document, decimal)
        table_totals = find_table_totals(number, content, numbers.column_types, numbers.values)
        first_rows = find_continuation_rows(content, numbers.column_types)
        columns = _derive_columns(content, numbers, table_totals, first_rows)
        frames.append(pl.DataFrame(columns, {name: CELL_SCHEMA[name] for name in columns}))
        built[number] = build_table(
            metadata[number], content, numbers.column_types, _select_foldable(part, first_rows)
        )
        problems += [*report_ambiguities(numbers), *_report_spreadsheet_errors(content)]
        totals += table_totals
    if frames:
        cells = cells.with_columns(pl.concat(frames, rechunk=True))
    confirmed_count, broken_count = count_outcomes(totals)
    report = replace(
        result.report,
        problems=(*result.report.problems, *problems),
        totals_confirmed=confirmed_count,
        totals_broken=broken_count,
    )
    return replace(
        result,
        cells=cells.drop(STYLE_SCHEMA, strict=False),
        tables=tuple(
            built.get(t.number) or build_table(t, TableContent(()), (), {}) for t in tables
        ),
        report=report,
    )


def _derive_columns(
    table: TableContent,
    numbers: TableNumbers,
    totals: Sequence[DetectedTotal],
    first_rows: Mapping[int, int],
) -> dict[str, list[Any]]:
    """Return the derived columns of the cells frame, in the order of `table.cells`."""
    cells = table.cells
    total_rows, total_columns = ({t.index for t in totals if t.axis == a} for a in ("row", "col"))
    row_totals = [total for total in totals if total.axis == "row"]
    labels = build_label_paths(table, numbers, first_rows, _find_first_parts(row_totals))
    paths = {row: labels.paths[first_rows.get(row, row)] for row in table.body_rows}
    path_texts = {row: _format_label_path(path) for row, path in paths.items()}
    depths = {row: len(paths[row]) - 1 for row, text in path_texts.items() if text}
    first_labels = {
        row: cell.text
        for cell in reversed(cells)
        if cell.col == 0 and not cell.is_header
        for row in range(cell.row, cell.row + cell.row_span)
    }
    headers = [PATH_SEPARATOR.join(path) or None for path in table.header_paths]
    measures = infer_measures(table, numbers, paths, [(t.index, *t.parts) for t in row_totals])
    footnotes = link_footnotes(table, paths)
    breaks = describe_breaks(totals)
    errors = set(_find_spreadsheet_errors(table))

    def get_role(cell: ContentCell) -> str:
        if cell.is_header:
            return "header"
        return "total" if cell.row in total_rows or cell.col in total_columns else "body"

    no_measure = Measure()
    return {
        "role": [get_role(cell) for cell in cells],
        "is_label": [cell in labels.label_cells for cell in cells],
        "record": [first_rows.get(cell.row, cell.row) for cell in cells],
        "label": [first_labels.get(cell.row) for cell in cells],
        "label_path": [path_texts.get(cell.row) for cell in cells],
        "depth": [depths.get(cell.row) for cell in cells],
        "header": [headers[cell.col] for cell in cells],
        "number": [numbers.values.get(cell) for cell in cells],
        "unit": [measures.get(cell, no_measure).unit for cell in cells],
        "scale": [measures.get(cell, no_measure).scale for cell in cells],
        "footnote": [footnotes.get(cell) for cell in cells],
        "failed": [
            SPREADSHEET_ERROR if cell in errors else breaks.get((cell.row, cell.col))
            for cell in cells
        ],
    }


def _find_first_parts(row_totals: Sequence[DetectedTotal]) -> dict[int, int]:
    """Map each total that follows its parts to the first row that it includes, at any depth."""
    first_parts: dict[int, int] = {}
    for total in sorted(row_totals, key=lambda total: total.index):
        if total.parts[-1] < total.index:
            first_parts[total.index] = min(first_parts.get(part, part) for part in total.parts)
    return first_parts


def _format_label_path(path: LabelPath) -> str | None:
    """Return None if a label is unresolved: a partial path could name another row."""
    if None in path:
        return None
    return PATH_SEPARATOR.join(remove_trailing_marks(label) for label in path if label) or None


def _select_foldable(part: pl.DataFrame, first_rows: Mapping[int, int]) -> Mapping[int, int]:
    """Return `first_rows` without the records that have a cell to review, which stay as printed."""
    if not first_rows:
        return first_rows
    flagged = part.filter(pl.col("status") != "verified")["row"]
    records = {first_rows.get(row, row) for row in flagged}
    return {row: first for row, first in first_rows.items() if first not in records}


def _find_spreadsheet_errors(table: TableContent) -> Iterator[ContentCell]:
    for cell in table.cells:
        if cell.text and cell.text[0] in "#E" and _SPREADSHEET_ERROR_TEXT.fullmatch(cell.text):
            yield cell


def _report_spreadsheet_errors(table: TableContent) -> list[Problem]:
    texts_by_page: dict[int, str | None] = {}
    for cell in _find_spreadsheet_errors(table):
        texts_by_page.setdefault(cell.page, cell.text)
    return [
        Problem(
            level="warning",
            kind="spreadsheet-error",
            cause=f"The document prints the spreadsheet error {text!r} in place of a value.",
            fix="Ask the publisher for the value. The cells are marked in `failed`.",
            page=page,
        )
        for page, text in texts_by_page.items()
    ]
