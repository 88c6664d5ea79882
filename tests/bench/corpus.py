"""Measure the accuracy and speed of `pdfexorcist extract` on a directory with DOC.json labels."""

import json
import tempfile
from pathlib import Path

import click

from .measure import EXECUTABLE, measure_command
from .scoring import compute_scores, count_corpus

DIRECTORY = click.Path(exists=True, file_okay=False, path_type=Path)


def extract_corpus(corpus, cells_directory, arguments=()):
    """Write the cells of `corpus` in one cold run. Return its measurement and file summaries."""
    options = ("--layout", "cells", "-o", f"{cells_directory}/", "--force", "--json", "-q")
    measurement = measure_command(EXECUTABLE, "extract", corpus, *options, *arguments)
    if not measurement.stdout:
        raise click.ClickException(f"extract failed with exit code {measurement.exit_code}")
    return measurement, json.loads(measurement.stdout)["files"]


def summarize_run(measurement, files):
    page_count, verified_count, unresolved_count = (
        sum(file[key] for file in files) for key in ("pages", "verified", "unresolved")
    )
    return {
        "files": len(files),
        "with_errors": sum(file["exit_code"] != 0 for file in files),
        "pages": page_count,
        "verified": round(verified_count / max(verified_count + unresolved_count, 1), 4),
        "seconds": round(measurement.wall_seconds, 1),
        "cpu_seconds": round(measurement.cpu_seconds, 1),
        "pages_per_second": round(page_count / measurement.wall_seconds, 1),
        "worker_mb": round(measurement.worker_megabytes),
    }


def format_values(values):
    return "  ".join(f"{name} {value}" for name, value in values.items())


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("corpus", type=DIRECTORY)
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
@click.option(
    "--cells",
    "cells_directory",
    type=DIRECTORY,
    help="Score the DOC.csv files in this directory, such as another tool's, and run nothing.",
)
@click.option("--worst", default=0, metavar="N", help="List the N documents with the lowest f1.")
def main(corpus, arguments, cells_directory, worst):
    """Print accuracy and speed for CORPUS. Other ARGUMENTS, such as --ocr, go to `extract`."""
    with tempfile.TemporaryDirectory() as temporary_directory:
        if not cells_directory:
            cells_directory = Path(temporary_directory)
            run = extract_corpus(corpus, cells_directory, arguments)
            click.echo(format_values(summarize_run(*run)))
        counts = count_corpus(corpus, cells_directory)
    if not counts:
        click.echo(f"No accuracy scores: {corpus} has no DOC.json labels.")
        return
    scores = {
        name: compute_scores([c]) for name, c in counts.items() if c["tables"] or c["spurious"]
    }
    for name in sorted(scores, key=lambda name: scores[name]["f1"])[:worst]:
        click.echo(f"{name}: {format_values(scores[name])}")
    click.echo(format_values(compute_scores(list(counts.values()))))


if __name__ == "__main__":
    main()
