"""`pdfexorcist review`."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import click

from pdfexorcist.cli.command_format import format_extract_command
from pdfexorcist.cli.options import add_reading_options
from pdfexorcist.cli.terminal import print_text
from pdfexorcist.model.errors import UsageError
from pdfexorcist.model.options import Options

MAX_PRINTED_COMMANDS = 10


@click.command()
@click.argument("inputs", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "-o",
    "--output",
    "output_directory",
    type=click.Path(file_okay=False, path_type=Path),
    default=Path(),
    help="Directory of the decisions files. Default: the current directory.",
)
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Default: any free port.")
@click.option("--open/--no-open", "launch", default=True, help="Open the browser. Default: open.")
@add_reading_options
def review(
    inputs: tuple[Path, ...], output_directory: Path, port: int, launch: bool, options: Options
) -> None:
    """Correct tables and cells in the browser.

    Every change is saved at once to NAME.decisions.csv, or to the file given with --decisions.
    Apply that file with `extract --decisions`. Stop the server with Ctrl-C.
    """
    from pdfexorcist.api.review.server import serve_review

    decision_paths = _plan_decision_paths(inputs, output_directory, options)

    def announce(url: str) -> None:
        click.echo(url)
        print_text("Changes are saved as you make them. Stop with Ctrl-C.", err=True)
        if launch:
            click.launch(url)

    with suppress(KeyboardInterrupt):
        serve_review(decision_paths, options, port, announce)
    decided = [(file, path) for file, path in decision_paths.items() if path.exists()]
    for file, path in decided[:MAX_PRINTED_COMMANDS]:
        command = format_extract_command(file, replace(options, decisions=path), "--force")
        print_text(f"Apply the decisions with: {command}", err=True)
    if remaining_count := len(decided[MAX_PRINTED_COMMANDS:]):
        print_text(f"Likewise for {remaining_count} more.", err=True)


def _plan_decision_paths(
    inputs: tuple[Path, ...], output_directory: Path, options: Options
) -> dict[Path, Path]:
    """Return the decisions file of each document. Raises if one could not be written."""
    from pdfexorcist.api.batch.inputs import find_documents
    from pdfexorcist.runtime.atomic_write import check_directory_writable

    documents = find_documents(inputs)
    if error := next((document.error for document in documents if document.error), None):
        raise error
    paths = {d.path: output_directory / f"{d.stem}.decisions.csv" for d in documents}
    if options.decisions:
        if len(paths) > 1:
            raise UsageError("--decisions names the file of one document.", "Use -o for several.")
        paths = dict.fromkeys(paths, Path(options.decisions))
    for directory in {path.parent for path in paths.values()}:
        check_directory_writable(directory)
    return paths
