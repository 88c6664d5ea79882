"""An open document, whose pages are parsed in worker processes on demand."""

import warnings
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Self, overload

from pdfexorcist.api.extraction import ExtractionWarning
from pdfexorcist.api.pages.page import Page, build_page_factory
from pdfexorcist.api.sources import DocumentSource, get_source_path, open_local_copy
from pdfexorcist.model.errors import InputError, ReadError, UsageError
from pdfexorcist.model.report import summarise_problems
from pdfexorcist.pipeline.config.options import build_options
from pdfexorcist.pipeline.driver import read_page
from pdfexorcist.pipeline.session import Session

if TYPE_CHECKING:
    from pdfexorcist.results.result import Result

PAGE_CACHE_SIZE = 8


def open(path: DocumentSource, **options: Any) -> Document:
    """Open the document at `path` to access its characters, words, rulings, text and tables.

    `path` and `options` are as for `extract`. Several threads may share the document.
    Raises `UsageError` for an invalid option, and `InputError` if the file cannot be read.
    """
    return Document(path, **options)


class Document:
    def __init__(self, path: DocumentSource, **options: Any) -> None:
        with ExitStack() as stack:
            self._session = stack.enter_context(Session(build_options(options), quorum=False))
            if self._session.options.parse:
                raise UsageError("open() does not accept `parse`.", "Use extract() with a parser.")
            timeout = self._session.options.download_timeout
            local_path = stack.enter_context(open_local_copy(path, timeout))
            self._job = stack.enter_context(self._session.open(local_path))
            numbers = self._session.select_pages_by_text(self._job)
            self._stack = stack.pop_all()
        self._closed = False
        self.path = get_source_path(path)
        self.pages: Sequence[Page] = _LazyPages(
            numbers, lru_cache(PAGE_CACHE_SIZE)(self._load_page)
        )
        """Indexed from 0."""

    def close(self) -> None:
        self._closed = True
        self._stack.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _load_page(self, number: int) -> Page:
        self._check_open()
        try:
            create_page = self._session.workers.call(build_page_factory, self._job.source, number)
        except ReadError as error:
            cause = f"Page {number} of {self.path.name} could not be read: {error.cause}."
            raise InputError(cause, error.fix or "Export the document again.") from None
        return create_page(_extract_tables=self._extract_tables)

    def _extract_tables(self, number: int) -> Result:
        from pdfexorcist.pipeline.document_result import build_result

        self._check_open()
        job = replace(self._job, pages=(number,))
        outcome = read_page(job, number, self._session.workers)
        result = build_result(job, iter([outcome]), self._session.options)
        for message in summarise_problems(result.report.problems):
            warnings.warn(f"{self.path.name}: {message}", ExtractionWarning, stacklevel=4)
        return result

    def _check_open(self) -> None:
        if self._closed:
            raise UsageError(f"{self.path.name} is closed.", "Use its pages inside the with block.")


class _LazyPages(Sequence[Page]):
    def __init__(self, numbers: Sequence[int], load: Callable[[int], Page]) -> None:
        self._numbers = numbers
        self._load_page = load

    def __len__(self) -> int:
        return len(self._numbers)

    @overload
    def __getitem__(self, index: int) -> Page: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Page]: ...
    def __getitem__(self, index: int | slice) -> Page | Sequence[Page]:
        if isinstance(index, slice):
            return _LazyPages(self._numbers[index], self._load_page)
        return self._load_page(self._numbers[index])
