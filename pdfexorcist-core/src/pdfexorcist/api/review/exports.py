"""The files that the review server offers for download."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from pdfexorcist.analysis.structure.edits.description import describe_grid
from pdfexorcist.api.review.document import ReviewDocument
from pdfexorcist.document.text_file import read_text_file
from pdfexorcist.model.errors import UsageError
from pdfexorcist.model.table_edit import TableEdit
from pdfexorcist.output.writers.formats import render_result
from pdfexorcist.output.writers.formula_escaping import escape_formulas
from pdfexorcist.output.writers.output_options import OutputOptions
from pdfexorcist.results.review.file_format import encode_table_edit
from pdfexorcist.results.review.identity import is_grid

CLIPBOARD_FORMAT = "tsv"


def export_table(document: ReviewDocument, page: int, index: int, output_format: str) -> bytes:
    """Return, across all its pages, the table whose 0-based `index` on `page` is given.

    Pages that have not been read yet are read first. Raises `UsageError` if there is no such table.
    """
    result = document.update_snapshot().result
    if is_grid(result.cells):
        numbers = (
            result.cells.filter(page=page)["table"].unique().sort().to_list()[index : index + 1]
        )
        result = replace(
            result,
            cells=result.cells.filter(result.cells["table"].is_in(numbers)),
            tables=tuple(table for table in result.tables if table.number in numbers),
        )
    if not result.tables:
        raise UsageError(f"Page {page} has no table {index + 1}.", "Reload the page.")
    if output_format == CLIPBOARD_FORMAT:
        return escape_formulas(result.tables[0].frame).write_csv(separator="\t").encode()
    (content,) = render_result(result, OutputOptions(format=output_format)).values()
    return content


def export_recipe(document: ReviewDocument, base_recipe: str | Path | None) -> bytes:
    """Return `base_recipe`, if any, with the document's table edits appended as templates.

    Raises `UsageError` if no edit can be a template.
    """
    templates = {(edit.action, edit.header_text): edit for edit in _list_templates(document)}
    if not templates:
        raise UsageError("No table edit can be saved as a recipe.", "Correct a table first.")
    sections = [read_text_file(Path(base_recipe)).rstrip() if base_recipe else "version = 1"]
    for edit in templates.values():
        fields = json.loads(encode_table_edit(edit), parse_float=lambda text: round(float(text), 2))
        # These JSON values are also valid TOML, which allows no raw DEL character.
        lines = (
            f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in fields.items()
        )
        sections.append("\n".join(("[[tables.edits]]", *lines)).replace("\x7f", r"\u007f"))
    return ("\n\n".join(sections) + "\n").encode()


def _list_templates(document: ReviewDocument) -> Iterator[TableEdit]:
    for edit in document.decisions.table_edits:
        if edit.page is None:
            yield edit
        elif edit.action == "delete":
            if edit.header_text:
                yield replace(edit, page=None)
        elif edit.page in document.job.pages:
            grids = document.get_grids(document.get_page_snapshot(edit.page), edit.page)
            grid = max(grids, key=lambda each: each.box.intersection_area(edit.box), default=None)
            if grid and grid.box.intersection_area(edit.box):
                action = "grid" if edit.action == "area" else edit.action
                yield replace(describe_grid(grid, None), action=action)
