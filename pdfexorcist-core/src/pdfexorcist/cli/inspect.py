"""`pdfexorcist inspect`."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pdfexorcist.cli.command_format import format_extract_command
from pdfexorcist.cli.explanation import build_region_json, name_images, print_region
from pdfexorcist.cli.options import (
    add_reading_options,
    force_option,
    format_source,
    json_option,
    parse_source,
)
from pdfexorcist.cli.terminal import (
    format_count,
    print_columns,
    print_json,
    print_problems,
    print_text,
)
from pdfexorcist.model.errors import UsageError
from pdfexorcist.model.options import Options
from pdfexorcist.model.report import Problem

if TYPE_CHECKING:
    from pdfexorcist.api.inspection import InspectedPage, Inspection
    from pdfexorcist.api.sources import DocumentSource

_CAPTION_WIDTH = 70


@click.command()
@click.argument("argument", metavar="INPUT")
@click.option("--explain", is_flag=True, help="Print and draw each table hypothesis, with scores.")
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    default=".",
    metavar="DIRECTORY",
    help="Where --explain writes its images. Default: the current directory.",
)
@click.option(
    "--save-layout",
    type=click.Path(path_type=Path),
    metavar="FILE.json",
    help="Save the input of table detection. `inspect FILE.json` replays it.",
)
@force_option
@json_option
@add_reading_options
def inspect(
    argument: str,
    explain: bool,
    output: Path,
    save_layout: Path | None,
    force: bool,
    as_json: bool,
    options: Options,
) -> None:
    """List each page's kind and tables, and suggest an `extract` command."""
    source = parse_source(argument)
    if save_layout and not _is_layout_file(save_layout):
        raise UsageError(f"--save-layout {save_layout} must end in .json.")
    if explain or save_layout or _is_layout_file(source):
        image_directory = output if explain else None
        problems = _run_explanation(source, options, image_directory, save_layout, force, as_json)
    else:
        problems = _run_inspection(source, options, as_json)
    sys.exit(any(problem.level == "error" for problem in problems))


def _is_layout_file(source: DocumentSource) -> bool:
    return isinstance(source, Path) and source.suffix.lower() == ".json"


def _run_explanation(
    source: DocumentSource,
    options: Options,
    image_directory: Path | None,
    layout_file: Path | None,
    force: bool,
    as_json: bool,
) -> Sequence[Problem]:
    from pdfexorcist.api.explanation import explain_document, explain_layout_file
    from pdfexorcist.api.sources import get_source_path, open_local_copy, relabel_problems
    from pdfexorcist.model.structure_input import encode_structure_inputs
    from pdfexorcist.runtime.atomic_write import check_writable, write_files

    name, draw = get_source_path(source), image_directory is not None
    if _is_layout_file(source):
        explanation = explain_layout_file(name, draw=draw)
    else:
        with open_local_copy(source, options.download_timeout) as path:
            explanation = explain_document(path, options, draw=draw)
        problems = relabel_problems(explanation.problems, path, format_source(source))
        explanation = replace(explanation, problems=problems)
    files = name_images(explanation, image_directory or Path(), name.stem)
    if layout_file:
        files[layout_file] = encode_structure_inputs([r.input for r in explanation.regions])
    if not as_json:
        print_problems(explanation.problems)
        for region in explanation.regions:
            print_region(region)
        if not explanation.regions:
            print_text("No page has text to explain. For a scan, add --ocr.")
    for path in files:
        check_writable(path, force=force, inputs=[name])
    write_files(files)
    if as_json:
        print_json(
            {
                "file": format_source(source),
                "regions": list(map(build_region_json, explanation.regions)),
                "problems": list(map(asdict, explanation.problems)),
                "outputs": list(files),
            }
        )
    elif files:
        print_text("\n".join(f"Wrote {path}" for path in files))
    return explanation.problems


def _run_inspection(source: DocumentSource, options: Options, as_json: bool) -> Sequence[Problem]:
    from pdfexorcist.api.inspection import inspect_document
    from pdfexorcist.api.sources import open_local_copy, relabel_problems

    file = format_source(source)
    with open_local_copy(source, options.download_timeout) as path:
        inspection = inspect_document(path, options)
    inspection = replace(inspection, problems=relabel_problems(inspection.problems, path, file))
    needs_ocr = any(page.needs_ocr for page in inspection.pages)
    if needs_ocr and not inspection.is_image:
        options = replace(options, ocr=True)
    command = format_extract_command(file, options)
    if as_json:
        print_json(
            {
                "file": file,
                "page_count": inspection.page_count,
                "pages": list(map(_build_page_json, inspection.pages)),
                "problems": list(map(asdict, inspection.problems)),
                "command": command,
            }
        )
    else:
        print_problems(inspection.problems)
        _print_inspection(file, inspection, needs_ocr)
        print_text(command, "bold")
    return inspection.problems


def _build_page_json(page: InspectedPage) -> dict[str, Any]:
    report = page.report
    return {
        "page": report.number,
        "kind": report.kind,
        "width": round(report.width, 1),
        "height": round(report.height, 1),
        "rotation": report.rotation,
        "hidden_characters": report.hidden_characters,
        "has_picture": page.has_picture,
        "needs_ocr": page.needs_ocr,
        "tables": list(map(asdict, page.tables)),
    }


def _print_inspection(file: Path | str, inspection: Inspection, needs_ocr: bool) -> None:
    from pdfexorcist.model.install_hints import format_install_hint

    tables = {fragment.table for page in inspection.pages for fragment in page.tables}
    description = format_count(len(tables), "table") + " in the text layer" * needs_ocr
    description = "OCR will find the tables" if needs_ocr and not tables else description
    print_text(f"{file}: {format_count(inspection.page_count, 'page')}, {description}\n")
    header = ("Page", "Kind", "Size (pt)", "Rotation", "Table", "Rows × columns", "Caption")
    print_columns(header, (row for page in inspection.pages for row in _iter_page_rows(page)))
    print_text()
    if hidden := sum(page.report.hidden_characters for page in inspection.pages):
        print_text(
            f"Left out, since it does not show on the page: {format_count(hidden, 'character')}."
        )
    if not needs_ocr and any(page.has_picture for page in inspection.pages):
        print_text("If a picture holds a table, add --ocr.")
    if needs_ocr and not inspection.ocr_installed:
        print_text(f"No OCR engine is installed. {format_install_hint('ocr')}")
    if tables or needs_ocr:
        print_text("To extract the tables, run:")
    else:
        print_text("If there is a table, add its box with --area X0,TOP,X1,BOTTOM to:")


def _iter_page_rows(page: InspectedPage) -> Iterator[tuple[object, ...]]:
    report = page.report
    kind = report.kind.replace("ocr-layer", "OCR layer")
    kind += " + picture" * page.has_picture
    size = f"{report.width:.0f} × {report.height:.0f}"
    page_columns: tuple[object, ...] = (report.number, kind, size, f"{report.rotation}°")
    if not page.tables:
        yield (*page_columns, "?" if page.needs_ocr else "-", "", "")
    for fragment in page.tables:
        caption = "(continued)" if fragment.continued else fragment.caption
        if len(caption) > _CAPTION_WIDTH:
            caption = caption[: _CAPTION_WIDTH - 1] + "…"
        yield (*page_columns, fragment.table, f"{fragment.rows} × {fragment.columns}", caption)
        page_columns = ("",) * len(page_columns)
