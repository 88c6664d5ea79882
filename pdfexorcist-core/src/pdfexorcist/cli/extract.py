"""`pdfexorcist extract`."""

import sys
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, redirect_stdout
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pdfexorcist.api.batch.destination import infer_format, resolve_destination
from pdfexorcist.cli.options import (
    add_reading_options,
    force_option,
    format_source,
    parse_source,
    quiet_option,
)
from pdfexorcist.cli.progress import ProgressBar
from pdfexorcist.cli.summary import SummaryPrinter
from pdfexorcist.cli.terminal import print_error, print_json
from pdfexorcist.model.errors import UsageError
from pdfexorcist.model.options import Options
from pdfexorcist.model.output_formats import FORMATS, LAYOUTS
from pdfexorcist.output.writers.output_options import OutputOptions

if TYPE_CHECKING:
    from pdfexorcist.api.batch.export import ExportJob
    from pdfexorcist.api.batch.inputs import InputDocument
    from pdfexorcist.api.batch.reading import BatchProgressCallback, Outcome

type _Reader = Callable[[Sequence[InputDocument], BatchProgressCallback], Generator[Outcome]]


@click.command()
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@click.option("-o", "--output", metavar="PATH", help="A file, a directory, or - for stdout.")
@click.option(
    "-f",
    "--format",
    type=click.Choice(FORMATS, case_sensitive=False),
    help="Default: the suffix of -o, else csv.",
)
@click.option(
    "--layout",
    type=click.Choice(LAYOUTS, case_sensitive=False),
    help="table: as printed (the default). long: tidy data, one row for each value with its "
    "labels and unit. cells: one row for each cell with its evidence. stacked: all tables "
    "concatenated.",
)
@click.option("--numbers", is_flag=True, help="Write (1,234) as -1234 in csv, json, md and html.")
@click.option("--fill-spans", is_flag=True, help="Repeat a merged value in each cell it covers.")
@click.option("--bom", is_flag=True, help="Start CSV with a byte order mark, which Excel needs.")
@click.option(
    "--join",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Write all inputs to one file with a `file` column. Default layout: cells.",
)
@force_option
@click.option("--resume", is_flag=True, help="Skip the files that an earlier run finished.")
@click.option("--strict", is_flag=True, help="Exit with 1 if anything needs review.")
@add_reading_options
@click.option("--scheduler", metavar="ADDRESS", help="Read on this Dask cluster.")
@quiet_option
@click.option("--json", "as_json", is_flag=True, help="Print the summary as JSON.")
def extract(
    inputs: Sequence[str],
    output: str | None,
    join: Path | None,
    force: bool,
    resume: bool,
    strict: bool,
    options: Options,
    scheduler: str | None,
    quiet: bool,
    as_json: bool,
    **output_flags: Any,
) -> None:
    """Write the tables of PDFs and images.

    INPUT is a file, a directory, an http(s) URL, or - for stdin. A cell is kept when enough
    engines agree on it and the rendered page shows it. Other cells are left blank and listed in
    NAME.review.csv.

    \b
    pdfexorcist extract report.pdf
    pdfexorcist extract report.pdf -p 2-3 -o tables.xlsx
    pdfexorcist extract scan.pdf --ocr
    pdfexorcist extract archive/ -o tables/ --resume
    pdfexorcist extract archive/ --layout long --join all.parquet
    """
    if inputs.count("-") > 1:
        raise UsageError("stdin can be read only once.", "Give - once.")
    sources = list(map(parse_source, inputs))
    batch = len(sources) > 1 or (isinstance(sources[0], Path) and sources[0].is_dir())
    destination = resolve_destination(output, output_flags["format"], join, batch=batch)
    settings = _merge_output_settings(output_flags | {"format": destination.format}, options)
    output_options = dataset_options = OutputOptions(**settings)
    if join:
        layout = settings.get("layout", "cells")
        dataset_options = replace(output_options, format=infer_format(join) or "", layout=layout)
    if destination.stream:
        _check_stdout(output_options, as_json=as_json, resume=resume)
    if batch and options.decisions:
        raise UsageError("--decisions belong to one document.", "Name that file alone.")
    printer = SummaryPrinter(
        options,
        None if batch else format_source(sources[0]),
        _format_output_flags({"-o": output, "--join": join}, output_flags),
        quiet=quiet or as_json,
        strict=strict,
    )
    # If stdout carries the result, the summary and any output of a recipe's code go to stderr.
    with redirect_stdout(sys.stderr if as_json or destination.stream else sys.stdout):
        read = _create_reader(options, scheduler)

        from pdfexorcist.api.batch.export import ExportJob
        from pdfexorcist.api.batch.inputs import find_documents

        job = ExportJob(
            find_documents(sources),
            options,
            destination,
            output_options,
            dataset_options,
            force=force,
            resume=resume,
            batch=batch,
        )
        try:
            dataset = _run_job(job, read, printer, quiet)
        except KeyboardInterrupt as interrupt:
            if batch:
                interrupt.add_note("Add --resume to continue from here.")
            raise
        printer.print_totals(dataset)
        if join and not dataset:
            print_error(f"{join} was not written, because no table was read.", level="warning")
    if as_json:
        print_json(printer.to_json(dataset))
    sys.exit(printer.exit_code)


def _run_job(job: ExportJob, read: _Reader, printer: SummaryPrinter, quiet: bool) -> Path | None:
    """Run `job`, and return the path of its dataset if it wrote one."""
    documents, summaries = job.prepare()
    for summary in summaries:
        printer.add_summary(summary)
    if documents:
        bar = ProgressBar(len(documents), quiet)
        with bar, closing(read(documents, bar.update_pages)) as outcomes:
            for outcome in outcomes:
                with bar.finish_document():
                    printer.add_summary(job.save_outcome(outcome))
    return job.write_dataset()


def _create_reader(options: Options, scheduler: str | None) -> _Reader:
    if scheduler:
        from pdfexorcist.api.batch.cluster import read_on_cluster

        return lambda documents, _: read_on_cluster(scheduler, documents, options)

    from pdfexorcist.runtime.pool import start_workers

    # The workers start while the remaining modules are imported.
    start_workers(options.jobs)

    from pdfexorcist.api.batch.reading import read_locally
    from pdfexorcist.pipeline.session import Session

    return partial(read_locally, Session(options))


def _merge_output_settings(flags: dict[str, Any], options: Options) -> dict[str, Any]:
    """Return the fields of `OutputOptions` that `flags` or else the recipe sets."""
    settings = {name: value for name, value in flags.items() if value}
    if options.recipe:
        from pdfexorcist.pipeline.config.recipes.load import load_recipe

        return {**load_recipe(options.recipe).data.get("output", {}), **settings}
    return settings


def _format_output_flags(paths: dict[str, Any], flags: dict[str, Any]) -> list[object]:
    names = {name: "-f" if name == "format" else f"--{name.replace('_', '-')}" for name in flags}
    arguments: list[object] = []
    for flag, value in (*paths.items(), *((names[name], flags[name]) for name in sorted(flags))):
        if value:
            arguments += [flag] if value is True else [flag, value]
    return arguments


def _check_stdout(output_options: OutputOptions, *, as_json: bool, resume: bool) -> None:
    if as_json:
        cause = "--json and -o - both write to stdout."
        raise UsageError(cause, "For the tables as JSON, use -f json -o -.")
    if resume:
        raise UsageError("--resume cannot be used with -o -.", "Write to a file or directory.")
    if output_options.format in ("xlsx", "parquet") and sys.stdout.isatty():
        raise UsageError(f"A terminal cannot show {output_options.format}.", "Give -o a file name.")
