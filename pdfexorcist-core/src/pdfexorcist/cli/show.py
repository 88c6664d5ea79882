"""`pdfexorcist show`, and what `compare` shares with it."""

import shlex
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from pdfexorcist.cli.command_format import format_extract_command
from pdfexorcist.cli.options import (
    add_reading_options,
    force_option,
    format_source,
    parse_source,
    quiet_option,
)
from pdfexorcist.cli.terminal import filter_problems, print_problems, print_text
from pdfexorcist.model.errors import UsageError
from pdfexorcist.model.options import Options

_VIEWER_PARAMETERS = (
    click.argument("argument", metavar="INPUT"),
    click.option(
        "-o",
        "--output",
        type=click.Path(),
        help="Output file or directory. Default: the current directory.",
    ),
    click.option("--png", is_flag=True, help="Write a PNG image of each page instead of HTML."),
    click.option("--open", "launch", is_flag=True, help="Open the output when it is written."),
    force_option,
    quiet_option,
    add_reading_options,
)


def add_viewer_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for parameter in reversed(_VIEWER_PARAMETERS):
        command = parameter(command)
    return command


@click.command()
@add_viewer_options
def show(**arguments: Any) -> None:
    """See the tables beside the page, and decide unresolved cells.

    Writes one HTML file that works offline. To correct a table's structure, use `review`.
    """
    write_view(compare=False, **arguments)


def write_view(
    *,
    argument: str,
    output: str | None,
    png: bool,
    launch: bool,
    force: bool,
    quiet: bool,
    options: Options,
    compare: bool,
) -> None:
    """Read the input `argument` and write its viewer. Exits with 1 if a page could not be read."""
    from pdfexorcist.runtime.pool import start_workers

    start_workers(options.jobs)

    from pdfexorcist.api.sources import get_source_path, open_local_copy
    from pdfexorcist.api.view import build_view
    from pdfexorcist.cli.progress import read_with_progress
    from pdfexorcist.output.viewer.html import render_html
    from pdfexorcist.output.viewer.png import render_png_pages
    from pdfexorcist.runtime.atomic_write import check_writable, write_files

    source = parse_source(argument)
    file = get_source_path(source)
    path = _resolve_output_path(file, output, compare=compare, png=png)
    png = path.suffix.lower() == ".png"
    check_writable(path, force=force, inputs=[file])
    with open_local_copy(source, options.download_timeout) as local_path:
        result = read_with_progress(local_path, options, quiet)
        print_problems(filter_problems(result.report.problems, quiet))
        view = build_view(result, options, is_compact=not png)
    if png:
        has_many_pages = len(result.report.pages) > 1
        files = {
            path.with_suffix(f".p{page}{path.suffix}") if has_many_pages else path: content
            for page, content in render_png_pages(view, compare=compare)
        }
    else:
        command = format_extract_command(
            format_source(source), replace(options, decisions=None), "--force"
        )
        directory = _format_download_directory()
        files = {
            path: render_html(view, compare=compare, command=command, download_directory=directory)
        }
    for output_path in files:
        check_writable(output_path, force=force, inputs=[file])
    write_files(files)
    if not quiet:
        print_text("\n".join(map(str, files)))
    if launch:
        click.launch(next(iter(files)).resolve().as_uri())
    sys.exit(any(problem.level == "error" and problem.page for problem in result.report.problems))


def _format_download_directory() -> str:
    """Return the browser's default download directory for a shell, without the user's name."""
    from platformdirs import user_downloads_path

    directory = user_downloads_path()
    if directory.is_relative_to(Path.home()):
        return f"~/{shlex.quote(str(directory.relative_to(Path.home())))}"
    return shlex.quote(str(directory))


def _resolve_output_path(file: Path, output: str | None, *, compare: bool, png: bool) -> Path:
    path = Path(output or "")
    suffixes = (".png",) if png else (".html", ".htm", ".png")
    if output != "-" and (path.is_dir() or not path.suffix or str(output).endswith("/")):
        # The infix keeps the image of photo.png from having its input's name.
        infix = ".compare" if compare else ".show" * png
        return path / f"{file.stem}{infix}{suffixes[0]}"
    if path.suffix.lower() not in suffixes:
        raise UsageError(
            f"The output path {output} has an unsupported suffix.",
            f"Name a {suffixes[0]} file or a directory.",
        )
    return path
