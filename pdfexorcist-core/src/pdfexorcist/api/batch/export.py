"""A run that writes files: it checks the outputs, skips finished documents and saves the rest."""

import errno
import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from pdfexorcist.api.batch.dataset import has_tables, join_parts, render_part
from pdfexorcist.api.batch.destination import Destination
from pdfexorcist.api.batch.fingerprint import compute_fingerprint, hash_selection, list_config_files
from pdfexorcist.api.batch.inputs import InputDocument
from pdfexorcist.api.batch.journal import STATE_DIRECTORY, Journal, hash_contents
from pdfexorcist.api.batch.reading import Outcome
from pdfexorcist.api.batch.summary import (
    DocumentSummary,
    is_empty_failure,
    summarize_failure,
    summarize_result,
)
from pdfexorcist.api.download import is_url
from pdfexorcist.model.errors import OutputError
from pdfexorcist.model.faults import wrap_unexpected_error
from pdfexorcist.model.options import Options
from pdfexorcist.output.writers.output_options import OutputOptions
from pdfexorcist.output.writers.output_paths import OutputPaths, find_output_paths
from pdfexorcist.output.writers.output_records import hash_file, hash_text
from pdfexorcist.output.writers.stream import write_stream
from pdfexorcist.output.writers.write_plan import WritePlan, WritePlanner
from pdfexorcist.results.result import Result
from pdfexorcist.runtime.atomic_write import (
    check_directory_writable,
    open_atomic,
    remove_partial_files,
    write_files,
)

log = logging.getLogger(__name__)
_FATAL_ERRNOS = (errno.ENOSPC, errno.EDQUOT, errno.EPIPE)


@dataclass(frozen=True)
class _Task:
    document: InputDocument
    key: str
    """Identifies it in the journal. Runs that write other files have other keys."""
    paths: OutputPaths | None


class ExportJob:
    """Call `prepare`, then `save_outcome` for each document to read, then `write_dataset`.

    `output_options` apply to each document's own files, and `dataset_options` to the dataset.
    """

    def __init__(
        self,
        documents: Sequence[InputDocument],
        options: Options,
        destination: Destination,
        output_options: OutputOptions,
        dataset_options: OutputOptions,
        *,
        force: bool = False,
        resume: bool = False,
        batch: bool = False,
    ) -> None:
        self._force, self._resume, self._cache = force, resume, options.cache
        self._dataset, self._stream = destination.dataset, destination.stream
        self._output_options, self._dataset_options = output_options, dataset_options
        self._directory = (
            destination.directory or (destination.file or self._dataset or Path()).parent
        )
        self._journal = Journal(self._directory) if batch or resume else None
        self._fingerprint = (
            compute_fingerprint(options, output_options, dataset_options) if self._journal else ""
        )
        self._config_files, self._selection = list_config_files(options), hash_selection(options)
        tasks = _build_tasks(documents, destination, output_options.format)
        self._tasks = {task.document.name: task for task in tasks}
        self._saved_names: set[str] = set()

    def prepare(self) -> tuple[list[InputDocument], list[DocumentSummary]]:
        """Return the documents to read, and the summaries of those that are skipped or refused.

        Raises:
            OutputError: An output may not be written. With `resume`, only that document fails.
        """
        if not self._stream:
            check_directory_writable(self._directory)
        if self._journal and self._resume:
            self._journal.load()
        if self._dataset:
            self._check_dataset(self._dataset)
        summaries = {name: self._check_task(task) for name, task in self._tasks.items()}
        if self._resume:
            directories = {task.paths.path.parent for task in self._tasks.values() if task.paths}
            for directory in directories | {self._directory, self._directory / STATE_DIRECTORY}:
                remove_partial_files(directory)
        unread = [self._tasks[name].document for name, summary in summaries.items() if not summary]
        return unread, list(filter(None, summaries.values()))

    def save_outcome(self, outcome: Outcome) -> DocumentSummary:
        """Write one document's files. Only a full disk or a closed pipe raises."""
        name = outcome.url or str(outcome.path)
        try:
            if outcome.result is None:
                raise outcome.error or RuntimeError("no result")
            return self._save_result(self._tasks[name], outcome.result)
        except Exception as error:
            if getattr(error.__cause__ or error, "errno", None) in _FATAL_ERRNOS:
                raise
            log.debug("%s failed", name, exc_info=True)
            return summarize_failure(name, wrap_unexpected_error(error))

    def write_dataset(self) -> Path | None:
        """Write the dataset and return its path, if one is requested and there is content."""
        if not self._dataset:
            return None
        tasks = [task for name, task in self._tasks.items() if name in self._saved_names]
        parts = list(map(self._get_part_path, tasks))
        if not any(has_tables(part, self._dataset_options) for part in parts):
            return None
        self._check_dataset(self._dataset)
        with open_atomic(self._dataset) as file:
            join_parts(parts, self._dataset_options, self._dataset.stem, file)
            file.flush()
            if self._journal:
                digests = {self._dataset: hash_file(Path(file.name))}
                self._journal.record_files("", digests, [task.document for task in tasks])
        return self._dataset

    def _build_planner(self, document: InputDocument) -> WritePlanner:
        is_replaceable = partial(self._is_replaceable, document)
        return WritePlanner(
            self._output_options, is_replaceable, self._config_files, self._selection
        )

    def _is_replaceable(self, document: InputDocument, path: Path) -> bool:
        """Return whether `path` may be replaced: with `force`, or as the output of `document`."""
        return self._force or self._find_other_sources(path, [document]) == []

    def _find_other_sources(
        self, path: Path, documents: Sequence[InputDocument]
    ) -> list[str] | None:
        return self._journal.find_other_sources(path, documents) if self._journal else None

    def _check_dataset(self, dataset: Path) -> None:
        documents = [task.document for task in self._tasks.values()]
        others = self._find_other_sources(dataset, documents)
        # The rows of a document that was deleted or renamed leave the dataset.
        lost = [name for name in others or () if is_url(name) or Path(name).exists()]
        if lost and not self._force:
            raise _build_collision_error(dataset, lost[0])
        is_replaceable = self._force or others is not None
        planner = WritePlanner(self._dataset_options, lambda _: is_replaceable, self._config_files)
        planner.check_paths([dataset], *(document.path for document in documents))
        for task in self._tasks.values():
            if task.paths and task.paths.path.absolute() == dataset.absolute():
                cause = f"{dataset} is also the output of {task.document.name}."
                raise OutputError(cause, "Give --join another name.")

    def _check_task(self, task: _Task) -> DocumentSummary | None:
        """Return a summary if the document is finished or refused, or None if it must be read."""
        document, journal = task.document, self._journal
        if journal and (summary := journal.find_finished(task.key, document, self._fingerprint)):
            self._saved_names.add(document.name)
            return replace(summary, file=document.name, status="skipped", removed=())
        if not task.paths or document.error:
            return None
        try:
            for path in () if self._force else (task.paths.path, *task.paths.existing_tables):
                if others := self._find_other_sources(path, [document]):
                    raise _build_collision_error(path, others[0])
            self._build_planner(document).check_outputs(document.path, task.paths)
        except OutputError as error:
            if self._resume:
                return summarize_failure(document.name, error)
            hint = " --resume continues an earlier run." if journal else ""
            raise OutputError(error.cause, error.fix + hint) from error
        return None

    def _save_result(self, task: _Task, result: Result) -> DocumentSummary:
        document, plan = task.document, WritePlan()
        if is_empty_failure(result):
            return summarize_result(document.name, result, plan)
        if self._stream:
            write_stream(self._stream, result, self._output_options)
        if task.paths:
            plan = self._build_planner(document).build_plan(result, task.paths)
        if not self._cache:
            plan.run = None
        summary = summarize_result(document.name, result, plan)
        part = {}
        if self._dataset:
            part[self._get_part_path(task)] = render_part(result, self._dataset_options)
        if self._journal:
            self._journal.record_files(task.key, hash_contents(plan.files | part), [document])
        write_files(part)
        plan.apply()
        if self._journal and result.report.ok:
            digest = result.report.digest
            self._journal.record_finished(task.key, digest, self._fingerprint, summary)
        self._saved_names.add(document.name)
        return summary

    def _get_part_path(self, task: _Task) -> Path:
        return self._directory / STATE_DIRECTORY / f"{hash_text(task.key)[:32]}.cells"


def _build_collision_error(path: Path, source: str) -> OutputError:
    return OutputError(
        f"{path} already exists, and was written from another document, {source}.",
        "Choose another output path, or add --force to replace it.",
    )


def _build_tasks(
    documents: Sequence[InputDocument], destination: Destination, format: str
) -> Iterator[_Task]:
    names = [f"{document.stem}.{format}" for document in documents]
    all_paths: Sequence[OutputPaths | None] = [None] * len(documents)
    if destination.file:
        names, all_paths = [destination.file.name], find_output_paths([destination.file])
    elif destination.directory:
        all_paths = find_output_paths([destination.directory / name for name in names])
    for document, name, paths in zip(documents, names, all_paths, strict=True):
        # The dataset's `file` column holds the name as given, so that is part of the key.
        dataset_key = f" {destination.dataset.name} {document.name}" if destination.dataset else ""
        yield _Task(document, (name if paths else "") + dataset_key, paths)
