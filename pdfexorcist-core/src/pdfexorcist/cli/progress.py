"""The progress bar. It is drawn only on a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from pdfexorcist.cli.terminal import escape_control_characters
from pdfexorcist.model.options import Options

if TYPE_CHECKING:
    from pdfexorcist.api.sources import DocumentSource
    from pdfexorcist.results.result import Result


class ProgressBar:
    """Counts the pages of a single document, or documents if there are several."""

    def __init__(self, document_count: int, quiet: bool) -> None:
        self._document_count, self._finished_count = document_count, 0
        self._display: Any = _create_display() if sys.stderr.isatty() and not quiet else None
        if self._display is not None:
            total, unit = (document_count, "files") if document_count > 1 else (None, "pages")
            self._task = self._display.add_task("Reading", total=total, unit=unit)

    def __enter__(self) -> Self:
        if self._display is not None:
            self._display.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._display is not None:
            self._display.stop()

    def update_pages(self, path: Path, done: int, total: int) -> None:
        name = escape_control_characters(path.name)
        if self._document_count > 1:
            self._update_task(description=f"{name[:30]} {done}/{total}")
        else:
            self._update_task(description=name[:40], completed=done, total=total)

    @contextmanager
    def finish_document(self) -> Iterator[None]:
        """Count a document, and hide the bar while the block prints."""
        self._finished_count += 1
        self.__exit__()
        yield
        if self._finished_count < self._document_count:
            self._update_task(completed=self._finished_count)
            self.__enter__()

    def _update_task(self, **fields: Any) -> None:
        if self._display is not None:
            self._display.update(self._task, **fields)


def _create_display() -> Any:
    from rich import progress
    from rich.console import Console

    return progress.Progress(
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn("{task.fields[unit]}"),
        progress.TimeRemainingColumn(),
        progress.TextColumn("{task.description}", markup=False),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )


def read_with_progress(source: DocumentSource, options: Options, quiet: bool = False) -> Result:
    from pdfexorcist.api.sources import get_source_path, read_source
    from pdfexorcist.pipeline.session import Session

    with Session(options) as session, ProgressBar(1, quiet) as bar:
        return read_source(session, source, partial(bar.update_pages, get_source_path(source)))
