"""Run pdfexorcist and the rival tools on corpora, and save the results in a work directory."""

import json
import os
import platform
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import click
import psutil
import pypdfium2

from .calibration import collect_outcomes
from .corpus import extract_corpus
from .measure import EXECUTABLE, measure_command
from .scoring import compute_scores, count_corpus

DEFAULT, FAST, CORE_ONLY = "pdfexorcist", "fast", "core-only"
VARIANT_ARGUMENTS = {
    DEFAULT: (),
    FAST: ("--fast",),
    # Neither engine proposes tables, so only the core's recognisers decide the structure.
    CORE_ONLY: ("--engines", "pdfium,pdftotext", "--min-agree", "2"),
}
MIXED_CORPORA = ("records", "office", "icdar2013")
OCR_CORPORA = ("realscans", "scans", "photos")
COLD_REPEAT_COUNT = 5
SHOW_PAGE_COUNT = 100


@dataclass
class Runner:
    """Runs tools and records their results in `work_directory`/results.json."""

    work_directory: Path
    rival_command: list[str]
    """Called with a tool's name, a corpus directory and the directory for its DOC.csv files."""

    def read_results(self):
        path = self.work_directory / "results.json"
        return json.loads(path.read_bytes()) if path.exists() else {}

    def save_result(self, section, key, value):
        results = self.read_results()
        results.setdefault(section, {})[key] = value
        self.work_directory.mkdir(parents=True, exist_ok=True)
        (self.work_directory / "results.json").write_text(json.dumps(results, indent=1))

    def run_tool(self, tool, corpus, cells_directory):
        """Write the cells of `tool` for `corpus`. Return the wall seconds and file summaries."""
        shutil.rmtree(cells_directory, ignore_errors=True)
        if tool in VARIANT_ARGUMENTS:
            arguments = (*VARIANT_ARGUMENTS[tool], *["--ocr"] * (corpus.name in OCR_CORPORA))
            measurement, files = extract_corpus(corpus, cells_directory, arguments)
            return measurement.wall_seconds, files
        if not self.rival_command:
            raise click.UsageError(f"--rival-command is required to run {tool}")
        measurement = measure_command(*self.rival_command, tool, corpus, cells_directory)
        if measurement.exit_code:
            raise click.ClickException(f"{tool} failed with exit code {measurement.exit_code}")
        return measurement.wall_seconds, []

    def score_tool(self, tool, corpus, cells_directory):
        scores = compute_scores(list(count_corpus(corpus, cells_directory).values()))
        self.save_result("accuracy", f"{corpus.name}/{tool}", scores)
        click.echo(f"{corpus.name}, {tool}: {scores}")

    def measure_accuracy(self, tool, corpus):
        """Score `tool` on `corpus`. A rival's saved cells are reused if none is missing."""
        cells_directory = self.work_directory / tool / corpus.name
        has_cells = all((cells_directory / f"{p.stem}.csv").exists() for p in corpus.glob("*.json"))
        if tool in VARIANT_ARGUMENTS or not has_cells:
            _, files = self.run_tool(tool, corpus, cells_directory)
            if tool == DEFAULT:
                outcomes = collect_outcomes(corpus, cells_directory, files)
                self.save_result("calibration", corpus.name, outcomes)
        self.score_tool(tool, corpus, cells_directory)

    def measure_speed(self, corpora_directory):
        """Time each workload, one tool after another, and score the cells that this yields."""
        self.save_result("speed", "machine", describe_machine())
        mixed = [corpora_directory / name for name in MIXED_CORPORA]
        with tempfile.TemporaryDirectory() as name:
            directory = Path(name)
            self._time_corpora("mixed", mixed, ("pymupdf4llm", "liteparse"), directory)
            self._time_corpora("dense", [corpora_directory / "nics"], ("liteparse",), directory)
            self._time_cold_start(min(mixed[0].glob("*.pdf")), directory)
            self._time_viewer(mixed[-1], directory)

    def _time_corpora(self, workload, corpora, rivals, directory):
        inputs = directory / workload
        inputs.mkdir()
        for path in (path for corpus in corpora for path in corpus.glob("*.pdf")):
            shutil.copyfile(path, inputs / path.name)
        self.save_result("speed", f"{workload}/pages", count_pages(inputs))
        for tool in (DEFAULT, FAST, *rivals):
            seconds, _ = self.run_tool(tool, inputs, directory / "cells")
            self.save_result("speed", f"{workload}/{tool}", seconds)
            for corpus in corpora:
                saved_cells = self.work_directory / tool / corpus.name
                shutil.copytree(directory / "cells", saved_cells, dirs_exist_ok=True)
                self.score_tool(tool, corpus, saved_cells)

    def _time_cold_start(self, path, directory):
        inputs = directory / "cold"
        inputs.mkdir()
        write_first_pages([path], 1, inputs / "page.pdf")
        for tool in (DEFAULT, FAST, "pymupdf4llm", "liteparse"):
            runs = (
                self.run_tool(tool, inputs, directory / "cells") for _ in range(COLD_REPEAT_COUNT)
            )
            self.save_result("speed", f"cold/{tool}", median(seconds for seconds, _ in runs))

    def _time_viewer(self, corpus, directory):
        path, output_path = directory / "long.pdf", directory / "long.html"
        write_first_pages(sorted(corpus.glob("*.pdf")), SHOW_PAGE_COUNT, path)
        run = measure_command(EXECUTABLE, "show", path, "-o", output_path, "-q")
        values = [run.wall_seconds, run.cpu_seconds, output_path.stat().st_size / 1e6]
        self.save_result("speed", "show", values)


def write_first_pages(paths, page_count, output_path):
    """Concatenate the PDFs at `paths`, up to `page_count` pages."""
    with pypdfium2.PdfDocument.new() as output:
        for path in paths:
            with pypdfium2.PdfDocument(path) as document:
                if count := min(len(document), page_count - len(output)):
                    output.import_pages(document, list(range(count)))
        output.save(output_path)


def count_pages(directory):
    return sum(len(pypdfium2.PdfDocument(path)) for path in directory.glob("*.pdf"))


def describe_machine():
    """Return the core count, processor, memory and Python version. Requires Linux's `lscpu`."""
    fields = json.loads(
        subprocess.check_output(["lscpu", "--json"], env=os.environ | {"LC_ALL": "C"})
    )
    processor = next(item["data"] for item in fields["lscpu"] if item["field"] == "Model name:")
    gibibytes = psutil.virtual_memory().total / 2**30
    version = ".".join(platform.python_version_tuple()[:2])
    return f"{os.process_cpu_count()} cores ({processor}), {gibibytes:.0f} GiB, Python {version}"
