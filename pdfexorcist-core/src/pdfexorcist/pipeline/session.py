"""A run over one or many documents, with one set of options and one worker pool."""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from os import PathLike, process_cpu_count
from pathlib import Path
from typing import TYPE_CHECKING, Self

from pdfexorcist.consensus.outcome import PageOutcome
from pdfexorcist.document.page_ranges import expand_page_ranges, parse_page_ranges
from pdfexorcist.document.source import get_file_version
from pdfexorcist.document.validation import flatten_form_fields, open_source
from pdfexorcist.model.errors import InputError, ReadError, UsageError, describe_exception
from pdfexorcist.model.install_hints import format_install_hint
from pdfexorcist.model.options import Options
from pdfexorcist.model.report import Problem
from pdfexorcist.pipeline.config.options import resolve_options, validate_executor
from pdfexorcist.pipeline.context import PageContext
from pdfexorcist.pipeline.driver import build_unreadable_outcome, read_page
from pdfexorcist.pipeline.engine_selection import EngineSets, select_engine_sets
from pdfexorcist.pipeline.job import Job
from pdfexorcist.pipeline.page_analysis import extract_layer_text
from pdfexorcist.runtime.fork_safety import ensure_polars_usable
from pdfexorcist.runtime.pool import INTERRUPTIBLE_TIMEOUT_SECONDS, WorkerPool
from pdfexorcist.runtime.registry import discover_engines, download_engine_models

if TYPE_CHECKING:
    from pdfexorcist.results.result import Result

type ProgressCallback = Callable[[int, int], None]
BUFFERED_PAGES_PER_WORKER = 8
"""Bounds the memory of finished pages that wait for an earlier one."""
ASSUMED_EXECUTOR_WORKER_COUNT = 32


class Session:
    """Reads documents, from any number of threads, with at most `jobs` busy workers.

    With an `executor`, each page is one task on it, and its workers must see the files under the
    same paths. The constructor raises `UsageError` for invalid options and, if `quorum` is true,
    `TooFewEnginesError` if no kind of page could be verified. Without it, no model is downloaded.
    """

    def __init__(
        self, options: Options, executor: Executor | None = None, *, quorum: bool = True
    ) -> None:
        if executor is not None:
            validate_executor(executor)
        self.options = resolve_options(options)
        self.jobs = self.options.jobs or process_cpu_count() or 1
        self.workers = WorkerPool(self.jobs, self.options.max_memory)
        self._page_ranges = parse_page_ranges(self.options.pages)
        self._registry = discover_engines()
        self._downloads_models, self._download_lock = quorum, threading.Lock()
        self._engine_sets = self._prepare_engines(image=False)
        self._executor = executor
        self._threads = ThreadPoolExecutor(self.jobs, thread_name_prefix="pdfexorcist")
        self._executor_futures: set[Future[PageOutcome]] = set()
        if quorum:
            self._require_quorum()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, exception_type: type[BaseException] | None, *_: object) -> None:
        if exception_type is not None:
            self.cancel()
        self._threads.shutdown(cancel_futures=True)

    def cancel(self) -> None:
        """Make every current and future read raise `CancelledError`."""
        self.workers.cancel()
        for future in self._executor_futures.copy():
            future.cancel()

    def read(self, path: str | PathLike[str], progress: ProgressCallback | None = None) -> Result:
        """Read the document at `path`, calling `progress(done, total)` as pages finish.

        Raises `InputError` if no page can be read or the file changes meanwhile, and
        `TooFewEnginesError` if no page has a quorum.
        """
        ensure_polars_usable()
        with self.open(path) as job:
            version = get_file_version(job.original.path)
            job = self._attach_decisions(replace(job, pages=self.select_pages_by_text(job)))
            with self._start_pages(job, progress) as outcomes:
                # Polars is imported while the first pages are being read.
                from pdfexorcist.pipeline.document_result import build_result

                result = build_result(job, outcomes, self.options, self.read_page)
        if get_file_version(job.original.path) != version:
            cause = f"{job.path.name} changed while it was being read."
            raise InputError(cause, "Read it again once nothing writes to it.")
        return result

    @contextmanager
    def open(self, path: str | PathLike[str]) -> Iterator[Job]:
        """Validate the document at `path` and yield its job. Raises `InputError` if invalid."""
        if not isinstance(path, str | PathLike):
            raise UsageError(f"The document is given as {type(path).__name__}.", "Give its path.")
        file = Path(path).expanduser() if str(path).startswith("~/") else Path(path)
        opened = open_source(file, self.options.password, self.workers.call)
        source, engine_sets = opened.source, self._engine_sets
        pages = expand_page_ranges(self._page_ranges, source.page_count, file.name)
        if source.kind == "image":
            engine_sets = self._prepare_engines(image=True)
        flattened = flatten_form_fields(source, pages, self.workers.call)
        with flattened if opened.has_form else nullcontext(source) as readable:
            yield Job(
                path=file,
                source=readable,
                original=source,
                digest=opened.digest,
                language=opened.language,
                pages=pages,
                options=replace(self.options, pages=None, parse=None, normalize=None, checks=()),
                uses_parser=self.options.parse is not None,
                engine_sets=engine_sets,
                problems=(*opened.problems, *self._list_engine_problems(engine_sets, source.kind)),
            )

    def read_page(self, job: Job, number: int) -> PageOutcome:
        """Read one page at once, in this thread unless the session has an executor."""
        if self._executor is None:
            return read_page(job, number, self.workers)
        return self._wait_for_page(job, number, self._submit_page(job, number))

    def select_pages_by_text(self, job: Job) -> Sequence[int]:
        """Return the job's pages that the options `start`, `stop` and `match` select."""
        if not (self.options.start or self.options.stop or self.options.match):
            return job.pages
        from pdfexorcist.results.selection import select_pages

        page_job = job.to_page_job()

        def read_page_text(number: int) -> str | None:
            with suppress(InputError, ReadError):
                if (text := self.workers.call(extract_layer_text, page_job, number)) is not None:
                    return text
            outcome = read_page(page_job, number, self.workers)
            return outcome.text if outcome.report.engines or outcome.text else None

        results = self._threads.map(
            read_page_text,
            job.pages,
            timeout=INTERRUPTIBLE_TIMEOUT_SECONDS,
            buffersize=BUFFERED_PAGES_PER_WORKER * self.jobs,
        )
        texts = dict(zip(job.pages, results, strict=True))
        known = {number: text for number, text in texts.items() if text is not None}
        if not known:
            return job.pages
        selected = select_pages(known, self.options)
        # A page whose text is unknown might match, so it is read and reports its problem.
        first = selected[0] if self.options.start else 0
        last = selected[-1] if self.options.stop else job.pages[-1]
        return sorted({*selected, *(n for n in texts.keys() - known if first <= n <= last)})

    def _attach_decisions(self, job: Job) -> Job:
        if self.options.decisions is None:
            return job
        from pdfexorcist.pipeline.stored_decisions import load_decisions

        decisions = load_decisions(job, self.workers, self.options.decisions)
        edits = (*job.options.table_edits, *decisions.table_edits)
        return replace(job, decisions=decisions, options=replace(job.options, table_edits=edits))

    def _prepare_engines(self, *, image: bool) -> EngineSets:
        """Select the engines, and download the models that they lack."""
        with self._download_lock:
            sets = select_engine_sets(self._registry, self.options, image=image)
            pending = [
                e for e in {*sets.text.ready, *sets.ocr.ready} if e.capability.pending_download
            ]
            if not (pending and self._downloads_models):
                return sets
            engines = (
                download_engine_models(e) if e in pending else e for e in self._registry.engines
            )
            self._registry = replace(self._registry, engines=tuple(engines))
            return select_engine_sets(self._registry, self.options, image=image)

    def _require_quorum(self) -> None:
        sets = self._engine_sets
        if not (sets.text.has_quorum or sets.ocr_layer.has_quorum or sets.ocr.has_quorum):
            # An image enables the OCR engines, unless the user named the engines.
            image_engines = select_engine_sets(self._registry, self.options, image=True).ocr
            if self.options.engines or not image_engines.has_quorum:
                raise sets.text.build_quorum_error()

    def _list_engine_problems(self, engine_sets: EngineSets, source_kind: str) -> Iterator[Problem]:
        for plugin in self._registry.broken:
            yield Problem(
                level="warning",
                kind="plugin-broken",
                cause=f"The plugin {plugin.name} was skipped ({plugin.cause}).",
                fix=plugin.fix,
                engine=plugin.name,
            )
        if self.options.ocr and not engine_sets.ocr.engines:
            cause = "OCR was requested, and no OCR engine is installed."
            fix = format_install_hint("ocr")
            yield Problem(level="warning", kind="engine-missing", cause=cause, fix=fix)
        for engine in (engine_sets.ocr if source_kind == "image" else engine_sets.text).engines:
            if not engine.ready:
                yield Problem(
                    level="warning",
                    kind="engine-missing",
                    cause=f"{engine.name} was skipped: {engine.unavailable_reason.rstrip('.')}.",
                    fix=engine.capability.fix or "",
                    engine=engine.name,
                )

    @contextmanager
    def _start_pages(
        self, job: Job, progress: ProgressCallback | None
    ) -> Iterator[Iterator[PageOutcome]]:
        """Start reading the pages at once, and yield an iterator of their outcomes in order.

        `Executor.map` is not used, because one failed task would end the iteration.
        """
        page_job, waiting = job.to_page_job(), deque(job.pages)
        started: deque[tuple[int, Future[PageOutcome]]] = deque()
        worker_count = max(self.jobs, ASSUMED_EXECUTOR_WORKER_COUNT if self._executor else 1)

        def fill_buffer() -> None:
            while waiting and len(started) < BUFFERED_PAGES_PER_WORKER * worker_count:
                number = waiting.popleft()
                started.append((number, self._submit_page(page_job, number)))

        def iter_outcomes() -> Iterator[PageOutcome]:
            for done_count in range(len(job.pages)):
                if progress:
                    progress(done_count, len(job.pages))
                outcome = self._wait_for_page(page_job, *started[0])
                started.popleft()
                fill_buffer()
                yield outcome
            if progress:
                progress(len(job.pages), len(job.pages))

        try:
            fill_buffer()
            yield iter_outcomes()
        finally:
            for _, future in started:
                future.cancel()

    def _submit_page(self, job: Job, number: int) -> Future[PageOutcome]:
        self.workers.check_cancelled()
        if self._executor is None:
            return self._threads.submit(read_page, job, number, self.workers)
        future = self._executor.submit(_read_page_on_executor, job, number)
        self._executor_futures.add(future)
        future.add_done_callback(self._executor_futures.discard)
        return future

    def _wait_for_page(self, job: Job, number: int, future: Future[PageOutcome]) -> PageOutcome:
        try:
            return future.result(INTERRUPTIBLE_TIMEOUT_SECONDS)
        except UsageError, CancelledError:
            raise
        except Exception as error:
            if self._executor is None:
                raise
            cause = f"the executor failed ({describe_exception(error)})"
            fix = "Check that its workers run, have pdfexorcist installed and can see the file."
            return build_unreadable_outcome(PageContext(job, self.workers, number), cause, fix)


def _read_page_on_executor(job: Job, number: int) -> PageOutcome:
    workers = WorkerPool(1, job.options.max_memory)
    if job.source == job.original:
        return read_page(job, number, workers)
    # The caller's flattened copy is in a private directory, possibly on another machine.
    with flatten_form_fields(job.original, [number], workers.call) as source:
        return read_page(replace(job, source=source), number, workers)
