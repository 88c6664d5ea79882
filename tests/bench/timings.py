"""Time the commands, the library, the writers and the vote on generated documents."""

import json
import random
import sys
import tempfile
import time
from functools import partial
from itertools import count
from pathlib import Path

import click
import polars as pl
import psutil
from reportlab.lib.pagesizes import A0

import pdfexorcist
from pdfexorcist.api.review.decisions_file import Record
from pdfexorcist.api.review.queries import describe_page
from pdfexorcist.api.review.workspace import open_workspace
from pdfexorcist.model.options import Options
from pdfexorcist.model.output_formats import FORMATS, LAYOUTS
from pdfexorcist.output.writers.formats import render_result
from pdfexorcist.output.writers.output_options import OutputOptions

from ..pdfs import SALES, create_pdf, draw_table
from .measure import EXECUTABLE, SAMPLING_INTERVAL_SECONDS, measure_command

REPORT = Path(__file__).parents[2] / "docs" / "examples" / "report.pdf"


def build_number_rows(row_count, column_count, seed=0):
    generator = random.Random(seed)
    header = ["Item", *(f"C{column}" for column in range(1, column_count))]
    return [header] + [
        [f"R{row}", *(f"{generator.randrange(100_000):,}" for _ in header[1:])]
        for row in range(1, row_count)
    ]


def write_long_pdf(path, page_count):
    with create_pdf(path) as canvas:
        for page in range(page_count):
            draw_table(canvas, build_number_rows(25, 6, page))
            canvas.showPage()
    return path


def write_many_tables_pdf(path, page_count):
    """Write two captioned tables on each page, below a heading."""
    with create_pdf(path) as canvas:
        for page in range(page_count):
            canvas.drawString(72, 760, f"District: D{page}")
            for index, top in enumerate((700, 400)):
                canvas.drawString(72, top + 20, f"Table {2 * page + index + 1}. Counts")
                draw_table(canvas, build_number_rows(10, 5 + index, page), top=top)
            canvas.showPage()
    return path


def write_dense_pdf(path, page_size, row_count, column_count, font_size):
    width, height = page_size
    with create_pdf(path, page_size) as canvas:
        draw_table(
            canvas,
            build_number_rows(row_count, column_count),
            left=20,
            top=height - 20,
            widths=[(width - 40) / column_count] * column_count,
            pitch=(height - 40) / row_count,
            size=font_size,
        )
    return path


def write_drawing_pdf(path, segment_count):
    """Write a table above a drawing, such as a map, whose segments run in every direction."""
    generator = random.Random(0)
    with create_pdf(path) as canvas:
        draw_table(canvas, SALES)
        for _ in range(segment_count):
            x, y = generator.uniform(72, 520), generator.uniform(72, 500)
            canvas.line(x, y, x + generator.choice([0, 3, 12]), y + generator.choice([0, 3, 12]))
    return path


def print_timing(name, seconds, note=""):
    click.echo(f"{name:44}{seconds:8.3f} s  {note}".rstrip())


def get_tree_cpu_seconds():
    """Return the CPU time of this process, its workers and the programs that they have run."""
    parent = psutil.Process()
    return sum(sum(each.cpu_times()[:4]) for each in (parent, *parent.children(recursive=True)))


def time_function(name, function, repeat_count=3):
    """Print the wall and CPU time of the shortest of `repeat_count` calls."""
    runs = []
    for _ in range(repeat_count):
        cpu_start, start = get_tree_cpu_seconds(), time.perf_counter()
        function()
        runs.append((time.perf_counter() - start, get_tree_cpu_seconds() - cpu_start))
    wall_seconds, cpu_seconds = min(runs)
    print_timing(name, wall_seconds, f"cpu {cpu_seconds:.2f} s")


def time_command(name, *command, repeat_count=1):
    """Print the shortest wall time of `repeat_count` runs."""
    run = min(measure_command(*command) for _ in range(repeat_count))
    if run.exit_code:
        raise click.ClickException(f"{name} failed with exit code {run.exit_code}")
    note = f"cpu {run.cpu_seconds:.2f} s"
    if run.wall_seconds > 4 * SAMPLING_INTERVAL_SECONDS:
        note += f", parent {run.parent_megabytes:.0f} MB, worker {run.worker_megabytes:.0f} MB"
    print_timing(name, run.wall_seconds, note)


def time_commands(directory):
    time_command("python -c 'import click'", sys.executable, "-c", "import click", repeat_count=9)
    for argument in ("--help", "engines"):
        time_command(argument, EXECUTABLE, argument, repeat_count=9)
    options = ("-o", f"{directory}/", "--force", "-q")
    command = (EXECUTABLE, "extract", REPORT, "-p", "1", *options)
    time_command("extract, one page", *command, repeat_count=3)
    path = write_long_pdf(directory / "long.pdf", 20)
    time_command("inspect, 20 pages", EXECUTABLE, "inspect", path)
    for subcommand in ("extract", "show"):
        time_command(f"{subcommand}, 20 pages", EXECUTABLE, subcommand, path, *options)


def time_library(_):
    extract = partial(pdfexorcist.extract, REPORT)
    time_function("extract(), 2 pages, first call", extract, repeat_count=1)
    time_function("extract(), 2 pages", extract)
    time_function("extract(fast=True), 2 pages", partial(extract, fast=True))
    time_function("read(), 2 pages", lambda: pdfexorcist.read(REPORT))
    time_function("read_many(), 2 pages", lambda: list(pdfexorcist.read_many(REPORT)))

    def read_words():
        with pdfexorcist.open(REPORT) as document:
            return [page.words for page in document.pages]

    time_function("open() and its words, 2 pages", read_words)


def time_exports(result, description):
    for layout in LAYOUTS:
        for file_format in FORMATS:
            render = partial(render_result, result, OutputOptions(file_format, layout))
            time_function(f"{file_format}, {layout}, {description}", render, repeat_count=1)
    for name in ("to_polars", "to_pandas"):
        convert = partial(convert_tables, result, name)
        time_function(f"{name}(), {description}", convert, repeat_count=2)
    for method in (result.to_long, result.fill_spans):
        time_function(f"{method.__name__}(), {description}", method, repeat_count=1)


def convert_tables(result, method_name):
    return [getattr(table, method_name)(context=True) for table in result.tables]


def time_writers(directory):
    result = pdfexorcist.read(write_dense_pdf(directory / "dense.pdf", A0, 400, 50, 6), fast=True)
    time_exports(result, f"{result.cells.height:,} cells")
    result = pdfexorcist.read(write_many_tables_pdf(directory / "many.pdf", 100), fast=True)
    time_exports(result, f"{len(result.tables)} tables")


def time_features(directory):
    path, recipe = write_many_tables_pdf(directory / "tables.pdf", 20), directory / "recipe.toml"
    output = ("-o", f"{directory}/", "--force")
    commands = {
        "extract": ("extract", path, *output, "-q"),
        "extract --field": ("extract", path, *output, "-q", "--field", r"d=District: (\w+)"),
        "recipe new": ("recipe", "new", path, "-o", recipe),
        "extract --recipe": ("extract", path, *output, "-q", "-r", recipe),
        "inspect --explain": ("inspect", path, "--explain", *output),
        "show --png": ("show", path, "--png", *output, "-q"),
    }
    for name, arguments in commands.items():
        time_command(f"{name}, 20 pages", EXECUTABLE, *arguments)


def time_review(directory):
    """Time what the server does between a change and the page that shows it."""
    path = write_dense_pdf(directory / "dense.pdf", (1200, 800), 60, 25, 7)
    with (
        open_workspace({path: directory / "decisions.csv"}, Options()) as workspace,
        workspace.use_document(0) as document,
    ):
        page, counter = describe_page(document, 1), count(1)
        prefix, cell_id = page["id_prefix"], page["tables"][0]["cells"][-1][2]

        def decide_cell():
            document.save_changes({prefix + cell_id: Record(value=str(next(counter)))})
            json.dumps(describe_page(document, 1))

        def edit_grid():
            edit = page["grids"][0]["edit"] | {"header_rows": next(counter)}
            document.save_changes({f"{prefix}table-1": Record(edit=json.dumps(edit))})
            json.dumps(describe_page(document, 1))

        time_function("review, a cell's value, 1,500 cells", decide_cell)
        time_function("review, a table edit, 1,500 cells", edit_grid)


def time_dask(directory):
    from distributed import LocalCluster

    (inputs := directory / "inputs").mkdir()
    for number in range(20):
        write_long_pdf(inputs / f"{number}.pdf", 1)
    time_function("read_many(), 20 files", lambda: list(pdfexorcist.read_many(inputs)), 2)
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, cluster.get_client() as client:
        read = partial(pdfexorcist.read_many, inputs, executor=client.get_executor(pure=False))
        time_function("read_many() on Dask, 20 files", lambda: list(read()), 2)


def time_vote(_):
    index = pl.int_range(1_000_000)
    cell = index // 5
    readings = pl.select(
        row=cell // 20,
        col=cell % 20,
        engine=pl.format("engine{}", index % 5),
        value=(cell + (index % 97 == 0)).cast(pl.String),
    )
    time_function("vote(), 1,000,000 readings", lambda: pdfexorcist.vote(readings))


def time_extraction(name, path):
    time_command(name, EXECUTABLE, "extract", path, "-o", f"{path.parent}/", "--force", "-q")


def time_long_documents(directory):
    for page_count in (200, 2000):
        path = write_long_pdf(directory / f"{page_count}.pdf", page_count)
        time_extraction(f"{page_count:,} pages", path)


def time_large_pages(directory):
    path = directory / "page.pdf"
    time_extraction("a page of 20,000 words", write_dense_pdf(path, (1400, 2000), 400, 50, 4))
    time_extraction("a page of 100,000 segments", write_drawing_pdf(path, 100_000))
    time_extraction("an A0 page of 4,500 cells", write_dense_pdf(path, A0, 150, 30, 10))


GROUPS = {
    "commands": time_commands,
    "library": time_library,
    "writers": time_writers,
    "features": time_features,
    "review": time_review,
    "dask": time_dask,
    "vote": time_vote,
    "large-pages": time_large_pages,
    "long-documents": time_long_documents,
}


@click.command()
@click.argument("groups", nargs=-1, type=click.Choice(list(GROUPS)))
def main(groups):
    """Print the wall and CPU time of each case in the named GROUPS, or in all."""
    for name in groups or GROUPS:
        click.secho(name, bold=True)
        with tempfile.TemporaryDirectory() as directory:
            GROUPS[name](Path(directory))


if __name__ == "__main__":
    main()
