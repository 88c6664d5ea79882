"""Which files a result writes, which it removes, and which it must not touch."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from pdfexorcist.model.errors import OutputError
from pdfexorcist.model.report import Problem
from pdfexorcist.output.review_file import (
    build_review_frame,
    choose_review_path,
    contains_decisions,
)
from pdfexorcist.output.writers.formats import render_result, render_review
from pdfexorcist.output.writers.output_options import OutputOptions
from pdfexorcist.output.writers.output_paths import OutputPaths, is_review_path
from pdfexorcist.output.writers.output_records import (
    RunIdentity,
    find_writer,
    hash_text,
    record_outputs,
    remove_record,
)
from pdfexorcist.results.result import Result
from pdfexorcist.runtime.atomic_write import check_writable, translate_write_errors, write_files


@dataclass
class WritePlan:
    files: dict[Path, bytes] = field(default_factory=dict)
    superseded: list[Path] = field(default_factory=list)
    """Unchanged files of an earlier run that this run's output covers. They are removed."""
    review: Path | None = None
    """The review file, if any cell needs review."""
    problems: list[Problem] = field(default_factory=list)
    run: RunIdentity | None = None
    """Recorded as the writer of `files`, if set."""

    def apply(self) -> None:
        write_files(self.files)
        if self.run and self.files:
            record_outputs(self.files, self.run)
        for path in self.superseded:
            with translate_write_errors(path):
                path.unlink(missing_ok=True)
            remove_record(path)


@dataclass(frozen=True)
class WritePlanner:
    options: OutputOptions
    is_replaceable: Callable[[Path], bool]
    """Whether an existing file may be replaced."""
    inputs: tuple[Path, ...] = ()
    """The files that the run reads, apart from the document."""
    selection: str | None = None
    """As in `RunIdentity`."""

    def check_outputs(self, document: Path, paths: OutputPaths) -> None:
        """Raise `OutputError`, before `document` is read, if its output could not be written."""
        blocking = (path for path in self._list_tables(paths) if not self.is_replaceable(path))
        self.check_paths([paths.path, *blocking], document)

    def check_paths(self, paths: Iterable[Path], *documents: Path) -> None:
        """Raise `OutputError` for a path that may not be replaced."""
        for path in paths:
            if is_review_path(path) and contains_decisions(path):
                raise OutputError(f"{path} contains decisions.", "Choose another path with -o.")
            check_writable(path, force=self.is_replaceable(path), inputs=(*documents, *self.inputs))

    def build_plan(self, result: Result, paths: OutputPaths) -> WritePlan:
        report = result.report
        rendered = render_result(result, self.options)
        files = {paths.insert_infix(infix): content for infix, content in rendered.items()}
        # Checked again, because files may have appeared while the document was being read.
        self.check_paths(files, report.path)
        location = hash_text(report.url or str(report.path.resolve()))
        run = RunIdentity(location, report.digest, self.selection, self.options.layout)
        plan = WritePlan(files, run=run)
        others = [paths.path, *self._list_tables(paths)]
        if self.options.layout != "cells":
            self._add_review_file(plan, result, paths)
            others += (
                path
                for path in paths.existing_reviews
                if path not in self.inputs and not contains_decisions(path)
            )
        others = [path for path in others if path not in plan.files and path.is_file()]
        if _is_complete(result):
            plan.superseded = [path for path in others if self._is_superseded(path, run)]
        plan.problems = [self._report_kept(path) for path in others if path not in plan.superseded]
        return plan

    def _list_tables(self, paths: OutputPaths) -> list[Path]:
        return paths.existing_tables if self.options.has_file_per_table else []

    def _add_review_file(self, plan: WritePlan, result: Result, paths: OutputPaths) -> None:
        frame = build_review_frame(result)
        if frame.is_empty():
            return
        path, content = choose_review_path(paths.review, frame), render_review(frame)
        if path is None:
            plan.review = paths.review
        # One review file serves every format, so a run for a second format finds it unchanged.
        elif not path.exists() or self.is_replaceable(path) or _has_content(path, content):
            plan.files[path], plan.review = content, path

    def _is_superseded(self, path: Path, run: RunIdentity) -> bool:
        if path.is_symlink() or not self.is_replaceable(path):
            return False
        writer = find_writer(path)
        return writer is not None and run.supersedes(writer, any_layout=is_review_path(path))

    def _report_kept(self, path: Path) -> Problem:
        if is_review_path(path):
            kind, cause = "old-review-file", f"{path} does not match this run, and was kept."
        else:
            kind, cause = "old-output-file", f"{path} is not part of this output, and was kept."
        fix = "Remove it if it is outdated." if self.is_replaceable(path) else "Add --force."
        return Problem(level="warning", kind=kind, cause=cause, fix=fix)


def _is_complete(result: Result) -> bool:
    """Return whether every selected page was read in full."""
    return not any(
        (problem.level == "error" and problem.page) or problem.kind in ("needs-ocr", "damaged")
        for problem in result.report.problems
    )


def _has_content(path: Path, content: bytes) -> bool:
    return path.is_file() and path.read_bytes() == content
