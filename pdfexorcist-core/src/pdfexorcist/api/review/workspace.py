"""The documents under review, and the thread that reads them ahead of the user."""

import logging
import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from pdfexorcist.api.review.document import ReviewDocument
from pdfexorcist.model.errors import PdfexorcistError
from pdfexorcist.model.faults import wrap_unexpected_error
from pdfexorcist.model.options import Options
from pdfexorcist.pipeline.session import Session

log = logging.getLogger(__name__)
IDLE_DELAY_SECONDS = 0.3
"""How long the background thread waits after a request, so that it does not slow the next one."""
PARTIAL_RESULT_GROWTH = 4
"""A long document is assembled again each time that this many times more pages have been read."""


class _OutdatedError(Exception):
    """The decisions changed while a result was being assembled from them."""


@dataclass
class Entry:
    path: Path
    decisions_path: Path
    document: ReviewDocument | None = None
    error: PdfexorcistError | None = None
    read_count: int = 0
    lock: threading.Lock = field(default_factory=threading.Lock)


class Workspace:
    def __init__(self, session: Session, entries: list[Entry], resources: ExitStack) -> None:
        self.entries = entries
        self.version = 0
        """Increases whenever a page has been read ahead or a snapshot has changed."""
        self._session, self._resources = session, resources
        self._memo_directory = Path(
            resources.enter_context(TemporaryDirectory(prefix="pdfexorcist-"))
        )
        self._current_index = 0
        self._request_count = 0
        self._is_closed = False
        self._condition = threading.Condition()

    def open_document(self, index: int) -> ReviewDocument:
        """Return the document at `index`. Raises a `PdfexorcistError` if it cannot be opened."""
        entry = self.entries[index]
        with entry.lock:
            if entry.document is None:
                job = self._resources.enter_context(self._session.open(entry.path))
                job = replace(job, pages=list(self._session.select_pages_by_text(job)))
                entry.document = ReviewDocument(self._session, job, entry.decisions_path)
            # Text that a password protects is not written to disk.
            if index == self._current_index and not entry.document.job.source.password:
                entry.document.memo_directory = self._memo_directory
            return entry.document

    @contextmanager
    def use_document(self, index: int) -> Iterator[ReviewDocument]:
        """Yield the document at `index` for a request, during which background reading pauses."""
        with self._condition:
            self._current_index = index
            self._request_count += 1
        try:
            document = self.open_document(index)
            snapshot = document.snapshot
            yield document
            self.version += document.snapshot is not snapshot
        finally:
            with self._condition:
                self._request_count -= 1
                self._condition.notify_all()

    def read_ahead(self) -> None:
        """Read and assemble every document, the current one first, until `close` is called."""
        while (index := self._wait_for_work()) is not None:
            try:
                self._advance(index)
            except _OutdatedError:
                continue
            except CancelledError:
                return
            except Exception as error:
                log.debug("%s failed", self.entries[index].path, exc_info=True)
                self.entries[index].error = wrap_unexpected_error(error)
            self.version += 1

    def close(self) -> None:
        with self._condition:
            self._is_closed = True
            self._condition.notify_all()
        self._session.cancel()

    def _wait_for_work(self) -> int | None:
        with self._condition:
            while not self._is_closed:
                indexes = (self._current_index, *range(len(self.entries)))
                index = next((i for i in indexes if _needs_work(self.entries[i])), None)
                if index is not None and not self._request_count:
                    return index
                self._condition.wait()
                while not self._is_closed and self._condition.wait(IDLE_DELAY_SECONDS):
                    pass
        return None

    def _advance(self, index: int) -> None:
        """Read a few more pages of a document or, if none is left, assemble it."""
        entry, document = self.entries[index], self.open_document(index)
        unread, page_count = document.list_unread_pages(), len(document.job.pages)
        # One worker stays free for the user.
        batch = unread[: max(1, self._session.jobs - 1)]
        self._session.workers.map(document.get_outcome, batch)
        entry.read_count = page_count - len(unread) + len(batch)
        if entry.read_count == page_count:
            self._assemble(document, None)
            if index != self._current_index:
                document.release_pages()
            return
        assembled_count = len(document.snapshot.result.report.pages) if document.snapshot else 0
        prefix_count = document.job.pages.index(unread[len(batch)])
        if prefix_count >= PARTIAL_RESULT_GROWTH * max(assembled_count, 1):
            self._assemble(document, prefix_count)

    def _assemble(self, document: ReviewDocument, page_count: int | None) -> None:
        revision = document.revision

        def wait_for_requests() -> None:
            with self._condition:
                self._condition.wait_for(lambda: self._is_closed or not self._request_count)
            if self._is_closed or document.revision != revision:
                raise _OutdatedError

        document.update_snapshot(page_count, wait_for_requests)


@contextmanager
def open_workspace(decision_paths: Mapping[Path, Path], options: Options) -> Iterator[Workspace]:
    """Yield a workspace for the documents that are the keys of `decision_paths`.

    Raises a `PdfexorcistError` if `options` are invalid, or if the only document cannot be opened.
    """
    with Session(replace(options, decisions=None)) as session, ExitStack() as resources:
        workspace = Workspace(
            session, [Entry(*paths) for paths in decision_paths.items()], resources
        )
        if len(decision_paths) == 1:
            workspace.open_document(0)
        thread = threading.Thread(
            target=workspace.read_ahead, name="pdfexorcist-review", daemon=True
        )
        thread.start()
        try:
            yield workspace
        finally:
            workspace.close()
            thread.join()


def _needs_work(entry: Entry) -> bool:
    return not entry.error and not (entry.document and entry.document.is_up_to_date)
