"""`pdfexorcist recipe`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click

from pdfexorcist.cli.options import (
    add_reading_options,
    force_option,
    format_source,
    parse_source,
    quiet_option,
)
from pdfexorcist.cli.terminal import (
    filter_problems,
    format_command,
    format_count,
    print_problems,
    print_text,
)
from pdfexorcist.model.errors import UsageError
from pdfexorcist.model.options import Options
from pdfexorcist.model.report import format_page_list

_PATH = click.Path(path_type=Path)


@click.group()
def recipe() -> None:
    """Write, check and explain recipes: the settings for one kind of table."""


@recipe.command()
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@click.option("-o", "--output", type=_PATH, help="A file, or - for stdout. Default: NAME.toml.")
@force_option
@quiet_option
@add_reading_options
def new(
    inputs: Sequence[str], output: Path | None, force: bool, quiet: bool, options: Options
) -> None:
    """Write a recipe for the table that all INPUTs share.

    It describes the kind of table with the most cells in the first INPUT, or the table that -t
    names there.
    """
    from pdfexorcist.api.batch.inputs import find_documents
    from pdfexorcist.cli.progress import read_with_progress
    from pdfexorcist.pipeline.config.recipes.generate import generate_recipe
    from pdfexorcist.runtime.atomic_write import check_writable, write_files

    if options.recipe:
        raise UsageError("`recipe new` does not take a recipe.", "Name the new one with -o.")
    if options.tables and not str(options.tables).isdecimal():
        raise UsageError(f"`recipe new` takes one table number, got {options.tables!r}.")
    table_number = int(str(options.tables)) if options.tables else None
    options = replace(options, tables=None)
    sources = list(map(parse_source, inputs))
    documents = find_documents(sources)
    path = output or Path()
    if path.is_dir():
        path /= f"{documents[0].path.stem}.toml"
    to_stdout = str(path) == "-"
    if not to_stdout:
        check_writable(path, force=force, inputs=[document.path for document in documents])
    results = []
    for document in documents:
        if document.error:
            raise document.error
        results.append(read_with_progress(document.source or document.path, options, quiet))
        problems = filter_problems(results[-1].report.problems, quiet)
        print_problems(problems, document.name if len(documents) > 1 else "")
    text, selections = generate_recipe(results, options, table_number)
    if to_stdout:
        print_text(text.rstrip())
    else:
        write_files({path: text.encode(errors="replace")})
    if quiet:
        return
    for document, selection in zip(documents, selections, strict=True):
        line = f"{document.name}: the recipe keeps {format_count(len(selection.tables), 'table')}"
        if left_out := selection.report.tables_left_out:
            pages = format_page_list(page for pages in left_out.values() for page in pages)
            line += f" and leaves out {len(left_out):,}, on {pages}"
        print_text(f"{line}.", err=to_stdout)
    if not to_stdout:
        password = ["--password", "PASSWORD"] if options.password else []
        command = format_command("extract", *map(format_source, sources), "-r", path, *password)
        print_text(f"Wrote {path}. Read it, then run:\n{command}")


@recipe.command()
@click.argument("file", type=_PATH)
def check(file: Path) -> None:
    """Report each error in the recipe FILE. Runs none of its code."""
    from pdfexorcist.pipeline.config.recipes.load import load_recipe
    from pdfexorcist.runtime.registry import discover_engines

    load_recipe(file, [engine.name for engine in discover_engines().engines])
    print_text(f"{file} has no errors.")


@recipe.command()
@click.argument("file", type=_PATH)
def show(file: Path) -> None:
    """Explain the recipe FILE in words. Runs none of its code."""
    from pdfexorcist.pipeline.config.recipes.explain import explain_recipe, list_recipe_functions
    from pdfexorcist.pipeline.config.recipes.load import load_recipe

    loaded = load_recipe(file)
    sections = explain_recipe(loaded)
    for heading, sentences in sections.items():
        print_text(heading, "bold")
        for sentence in sentences:
            print_text(f"  {sentence}")
    if not sections:
        print_text("It changes no setting.")
    if functions := ", ".join(list_recipe_functions(loaded)):
        print_text(f"\nUsing it runs Python, with your permissions: {functions}", "yellow")
    else:
        print_text("\nIt runs no Python.")
