"""The summary that `extract` prints."""

import os
import re
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from textwrap import shorten
from typing import TYPE_CHECKING, Any

from pdfexorcist.cli.command_format import format_extract_command
from pdfexorcist.cli.terminal import (
    escape_control_characters,
    filter_problems,
    format_count,
    print_columns,
    print_error,
    print_problems,
    print_text,
)
from pdfexorcist.model.options import Options
from pdfexorcist.model.report import Problem, format_page_list

if TYPE_CHECKING:
    from pdfexorcist.api.batch.summary import DocumentSummary

JSON_VERSION = 1
_MAX_LISTED_TABLES = 12
_MAX_LISTED_FILES = 5
_CAPTION_WIDTH = 56
_STYLE_BY_STATUS = {"done": "", "partial": "yellow", "failed": "red", "skipped": "dim"}


class SummaryPrinter:
    """Prints each document's outcome as it arrives: in full for one document, else as a line.

    Args:
        source: The INPUT argument of a single document, or None in a batch.
        output_flags: The output arguments as the user gave them, for suggested commands.
        strict: Whether anything that needs review makes the exit code 1.
    """

    def __init__(
        self,
        options: Options,
        source: Path | str | None,
        output_flags: Sequence[object],
        *,
        quiet: bool,
        strict: bool,
    ) -> None:
        self._options, self._source, self._output_flags = options, source, output_flags
        self._batch, self._quiet, self._strict = source is None, quiet, strict
        self._summaries: list[DocumentSummary] = []
        self._printed_problems: set[Problem] = set()

    @property
    def exit_code(self) -> int:
        """In a batch, an option that is invalid for one document is that document's failure."""
        code = max(summary.exit_code for summary in self._summaries)
        return min(code, 1) if self._batch else code

    def add_summary(self, summary: DocumentSummary) -> None:
        fails_strict = self._strict and summary.needs_review and not summary.exit_code
        self._summaries.append(replace(summary, exit_code=1) if fails_strict else summary)
        if not self._quiet:
            self._print_summary(summary)
        if summary.status != "skipped":
            self._print_problems(summary)
        if fails_strict:
            print_error(f"{summary.file} needs review (--strict): {_format_cell_counts(summary)}.")

    def print_totals(self, dataset: Path | None) -> None:
        if self._quiet:
            return
        if self._batch:
            _print_batch_totals(self._summaries)
        if dataset:
            print_text(f"Wrote the dataset {dataset}")
            if any(s.unresolved and not s.review and not s.outputs for s in self._summaries):
                print_text("Its unresolved cells are blank. Add -o DIRECTORY for review files.")

    def to_json(self, dataset: Path | None) -> dict[str, Any]:
        return {
            "version": JSON_VERSION,
            "exit_code": self.exit_code,
            "dataset": dataset,
            "files": [asdict(summary) for summary in sorted(self._summaries, key=lambda s: s.file)],
        }

    def _print_summary(self, summary: DocumentSummary) -> None:
        if self._batch:
            print_text(_format_status_line(summary), _STYLE_BY_STATUS[summary.status])
        elif summary.status == "skipped":
            print_text(f"{summary.file} is finished and unchanged.")
        elif summary.status != "failed":
            _print_details(summary)
            needs_look = summary.unresolved or summary.failed_checks or not summary.tables
            if needs_look and isinstance(self._source, Path):
                command = format_extract_command(
                    self._source, self._options, "--open", command="show"
                )
                print_text(f"{'Look':9}{command}")

    def _print_problems(self, summary: DocumentSummary) -> None:
        # With --strict, a warning is the reason for the exit code.
        problems = filter_problems(summary.problems, self._quiet and not self._strict)
        # A missing engine affects every document, so it is printed once.
        shared = [p for p in problems if p.level == "warning" and p.engine and not p.page]
        print_problems(problem for problem in shared if problem not in self._printed_problems)
        self._printed_problems.update(shared)
        specific = (self._complete_command(p, summary) for p in problems if p not in shared)
        print_problems(specific, summary.file if self._batch else "")

    def _complete_command(self, problem: Problem, summary: DocumentSummary) -> Problem:
        """Adapt the command in the fix of `problem` to this run's options and outputs."""
        if problem.kind == "possible-table" and summary.outputs:
            # The default output path holds this run's tables.
            path = Path(summary.outputs[0])
            stem = re.sub(r"\.t\d+$", "", path.stem)
            output = shlex.quote(str(path.with_stem(f"{stem}.page{problem.page}")))
            return replace(problem, fix=f"{problem.fix} -o {output}")
        if problem.kind != "needs-ocr" or self._source is None:
            return problem
        arguments = [*self._output_flags, *["--force"] * bool(summary.outputs)]
        command = format_extract_command(self._source, replace(self._options, ocr=True), *arguments)
        return replace(problem, fix=f"Run: {command}")


def _format_cell_counts(*summaries: DocumentSummary) -> str:
    def sum_counts(name: str) -> int:
        return sum(getattr(summary, name) for summary in summaries)

    parts = [f"{sum_counts('verified'):,} verified", f"{sum_counts('unresolved'):,} unresolved"]
    for name, label in (("reviewed", "reviewed"), ("failed_checks", "failing a check")):
        parts += [f"{sum_counts(name):,} {label}"] if sum_counts(name) else []
    return ", ".join(parts)


def _format_table_count(*summaries: DocumentSummary) -> str:
    kept = format_count(sum(len(summary.tables) for summary in summaries), "table")
    left_out = sum(len(summary.tables_left_out) for summary in summaries)
    return f"{kept} ({left_out:,} left out)" if left_out else kept


def _format_status_line(summary: DocumentSummary) -> str:
    line = f"{summary.status:8}{escape_control_characters(summary.file)}"
    if summary.status == "failed":
        return line
    if not summary.tables:
        return f"{line}: no table"
    line += f": {_format_table_count(summary)}, {_format_cell_counts(summary)}"
    if summary.pages_without_tables:
        line += f"; no table on {format_page_list(summary.pages_without_tables)}"
    return line


def _print_batch_totals(summaries: Sequence[DocumentSummary]) -> None:
    counts: Counter[str] = Counter(summary.status for summary in summaries)
    statuses = ", ".join(f"{counts[s]:,} {s}" for s in _STYLE_BY_STATUS if counts[s])
    print_text(f"\n{format_count(len(summaries), 'file')}: {statuses}", "bold")
    print_text(f"{_format_table_count(*summaries)}; cells: {_format_cell_counts(*summaries)}")
    if written := [file for s in summaries if s.status != "skipped" for file in s.outputs]:
        directory = os.path.commonpath([Path(file).parent for file in written]) or "."
        print_text(f"Wrote {format_count(len(written), 'file')} in {directory}")
    if removed := [file for summary in summaries for file in summary.removed]:
        print_text(f"Removed from an earlier run: {_format_file_list(removed)}")
    if reviews := sorted(summary.review for summary in summaries if summary.review):
        print_text(f"To review: {_format_file_list(reviews)}")
    if failed := sorted(summary.file for summary in summaries if summary.exit_code):
        print_text(f"With errors: {_format_file_list(failed)}", "red")


def _format_file_list(names: Sequence[str]) -> str:
    listed = names[: _MAX_LISTED_FILES - 1] if len(names) > _MAX_LISTED_FILES else names
    rest = f" and {len(names) - len(listed):,} more" if len(names) > len(listed) else ""
    return ", ".join(map(escape_control_characters, listed)) + rest


def _print_details(summary: DocumentSummary) -> None:
    found = format_count(len(summary.tables), "table") if summary.tables else "no table found"
    name = escape_control_characters(summary.file)
    print_text(f"{name}: {found} in {format_count(summary.pages, 'page')}", "bold")
    if summary.tables:
        _print_tables(summary)
    for label, text in _iter_detail_lines(summary):
        print_text(f"{label:9}{text}")


def _print_tables(summary: DocumentSummary) -> None:
    tables = summary.tables[:_MAX_LISTED_TABLES]
    columns = {
        "Table": [str(table.table) for table in tables],
        "Pages": [format_page_list(table.pages).partition(" ")[2] for table in tables],
        "Size": [f"{table.rows:,} × {table.columns}" for table in tables],
        "Confidence": ["" if t.confidence is None else f"{t.confidence:.2f}" for t in tables],
        "Caption": [shorten(table.caption, _CAPTION_WIDTH, placeholder="…") for table in tables],
    }
    columns = {name: values for name, values in columns.items() if any(values)}
    print_text()
    print_columns(list(columns), zip(*columns.values(), strict=True))
    if unlisted := len(summary.tables) - len(tables):
        print_text(f"and {unlisted:,} more")
    print_text()


def _iter_detail_lines(summary: DocumentSummary) -> Iterator[tuple[str, str]]:
    if summary.tables:
        yield "Cells", _format_cell_counts(summary)
        yield "Engines", f"{', '.join(summary.engines)} ({summary.min_agree} must agree)"
    if summary.engines_skipped:
        yield "Skipped", ", ".join(summary.engines_skipped)
    if summary.totals_confirmed or summary.totals_broken:
        broken = f", {summary.totals_broken:,} broken" if summary.totals_broken else ""
        yield "Totals", f"{summary.totals_confirmed:,} confirmed{broken}"
    if summary.tables_left_out:
        count = format_count(len(summary.tables_left_out), "table")
        yield "Left out", f"{count} on {format_page_list(summary.pages_left_out)}"
    if summary.tables and summary.pages_without_tables:
        yield "No table", format_page_list(summary.pages_without_tables)
    if summary.blank_pages:
        yield "Blank", format_page_list(summary.blank_pages)
    if summary.hidden_characters:
        hidden = format_count(summary.hidden_characters, "character")
        yield "Hidden", f"left out {hidden} that the page does not show"
    if summary.outputs:
        yield "Wrote", _format_file_list(summary.outputs)
    if summary.removed:
        yield "Removed", f"{_format_file_list(summary.removed)} (from an earlier run)"
    if summary.review:
        yield "Review", summary.review
