"""Concurrent reading of many documents, locally or on an executor."""

from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pdfexorcist.api.batch.inputs import InputDocument, find_documents
from pdfexorcist.api.sources import DocumentSource, open_local_copy, read_source, relabel_result
from pdfexorcist.document.validation import read_header_and_digest
from pdfexorcist.model.errors import PdfexorcistError, UsageError
from pdfexorcist.model.faults import wrap_unexpected_error
from pdfexorcist.model.options import Options
from pdfexorcist.pipeline.config.options import build_options, resolve_options, validate_executor
from pdfexorcist.pipeline.session import Session

if TYPE_CHECKING:
    from pdfexorcist.results.result import Result

type BatchProgressCallback = Callable[[Path, int, int], None]
"""Called with a document's path, its finished page count and its total page count."""
type _Submit = Callable[[InputDocument], Future[Result]]


@dataclass(frozen=True)
class Outcome:
    """A document's result, or the error that prevented it."""

    path: Path
    result: Result | None = None
    error: PdfexorcistError | None = None
    url: str | None = None
    """The document's URL without credentials, if it was downloaded."""


def read_many(
    inputs: Iterable[DocumentSource] | DocumentSource,
    *,
    executor: Executor | None = None,
    ahead: int = 32,
    **options: Any,
) -> Iterator[Outcome]:
    """Read documents and directories, and yield each document's outcome as it finishes.

    Args:
        executor: Runs each document as one task, which carries the document's bytes.
        ahead: The maximum number of unfinished tasks on `executor`.
        options: The keyword arguments of `read`.
    """
    is_single = isinstance(inputs, str | PathLike | bytes | bytearray) or hasattr(inputs, "read")
    sources: Any = [inputs] if is_single else inputs
    documents = find_documents(list(sources))
    if executor is None:
        return read_locally(Session(build_options(options)), documents)
    return read_on_executor(executor, documents, build_options(options), ahead)


def read_locally(
    session: Session,
    documents: Iterable[InputDocument],
    progress: BatchProgressCallback | None = None,
) -> Generator[Outcome]:
    """Read several documents at a time, so that short ones do not leave workers idle."""

    def read_document(document: InputDocument) -> Result:
        on_page = progress and partial(progress, document.path)
        return read_source(session, _get_source(document), on_page, document.path)

    max_pending = session.jobs + 1
    # The session exits first, which cancels the reads that the threads would wait for.
    with ThreadPoolExecutor(max_pending) as threads, session:
        yield from _iter_completed(
            documents, lambda d: threads.submit(read_document, d), max_pending
        )


def read_on_executor(
    executor: Executor, documents: Iterable[InputDocument], options: Options, max_pending: int
) -> Generator[Outcome]:
    validate_executor(executor)
    if max_pending < 1:
        raise UsageError(f"ahead must be at least 1, got {max_pending}.")
    if options.decisions:
        raise UsageError("Decisions belong to one document.", "Apply them in a run of its own.")
    # The executor controls the concurrency.
    options = replace(resolve_options(options), jobs=options.jobs or 1)

    def submit(document: InputDocument) -> Future[Result]:
        with open_local_copy(_get_source(document), options.download_timeout) as path:
            read_header_and_digest(path)
            content = path.read_bytes()
        return executor.submit(_read_content, content, document.path, document.url, options)

    return _iter_completed(documents, submit, max_pending)


def _get_source(document: InputDocument) -> DocumentSource:
    return document.path if document.source is None else document.source


def _read_content(content: bytes, path: Path, url: str | None, options: Options) -> Result:
    """Runs on the executor, which need not have access to the caller's files."""
    with Session(options) as session:
        return relabel_result(read_source(session, content, path=path), path, url)


def _iter_completed(
    documents: Iterable[InputDocument], submit: _Submit, max_pending: int
) -> Generator[Outcome]:
    """Keep `max_pending` documents in progress, so that memory does not grow with their count."""
    remaining = iter(documents)
    pending: dict[Future[Result], InputDocument] = {}
    try:
        while True:
            for document in islice(remaining, max_pending - len(pending)):
                pending[_submit_or_fail(document, submit)] = document
            if not pending:
                return
            # Once polars is imported, Ctrl-C interrupts only a wait that has a timeout.
            for future in wait(pending, timeout=1, return_when=FIRST_COMPLETED).done:
                yield _build_outcome(pending.pop(future), future)
    finally:
        for future in pending:
            future.cancel()


def _submit_or_fail(document: InputDocument, submit: _Submit) -> Future[Result]:
    try:
        if document.error:
            raise document.error
        return submit(document)
    except Exception as error:
        failed: Future[Result] = Future()
        failed.set_exception(error)
        return failed


def _build_outcome(document: InputDocument, future: Future[Result]) -> Outcome:
    try:
        return Outcome(document.path, future.result(), url=document.url)
    except Exception as error:
        return Outcome(document.path, error=wrap_unexpected_error(error), url=document.url)
