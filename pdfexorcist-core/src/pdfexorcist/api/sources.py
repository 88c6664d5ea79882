"""Documents given as a path, bytes, a binary file object or a URL."""

import shlex
import sys
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from pdfexorcist.api.download import (
    check_size,
    convert_url_to_path,
    is_url,
    iter_download,
    redact_url,
)
from pdfexorcist.model.errors import InputError, PdfexorcistError, UsageError
from pdfexorcist.model.report import Problem

if TYPE_CHECKING:
    from pdfexorcist.pipeline.session import ProgressCallback, Session
    from pdfexorcist.results.result import Result

_CHUNK_BYTES = 2**20


class BinaryReader(Protocol):
    def read(self, size: int, /) -> bytes: ...


type DocumentSource = str | PathLike[str] | bytes | bytearray | memoryview | BinaryReader
"""A path, an http(s) URL as a str, a document's content, or a binary file object."""


def is_local_path(source: object) -> bool:
    return isinstance(source, str | PathLike) and not is_url(source)


def get_source_path(source: DocumentSource) -> Path:
    """Return the path of `source`, or a name for it if it has none.

    Raises:
        UsageError: `source` has none of the supported types.
    """
    if isinstance(source, str | PathLike):
        return convert_url_to_path(str(source)) if is_url(source) else Path(source)
    if not (isinstance(source, bytes | bytearray | memoryview) or hasattr(source, "read")):
        raise UsageError(
            f"The document must be a path, a URL, bytes or a file, got {type(source).__name__}.",
            "For several documents, call read_many." if isinstance(source, list | tuple) else "",
        )
    is_stdin = source is getattr(sys.stdin, "buffer", None)
    name = "stdin" if is_stdin else getattr(source, "name", None)
    path = Path(name) if isinstance(name, str) else Path()
    return path if path.name.strip(".") else Path("document.pdf")


def get_source_url(source: object) -> str | None:
    """Return the redacted URL if `source` is one."""
    return redact_url(str(source)) if is_url(source) else None


@contextmanager
def open_local_copy(
    source: DocumentSource, download_timeout: float, path: Path | None = None
) -> Iterator[Path]:
    """Yield the path of `source`, or of a private temporary copy if it is not a local file.

    Errors raised in the block name the source in place of the copy. `path` overrides its name.
    """
    path = path or get_source_path(source)
    if is_local_path(source):
        yield path
        return
    from pdfexorcist.runtime.posix import ProcessReaper

    name = get_source_url(source) or str(path)
    reaper = ProcessReaper()  # removes the copy even if this process is killed
    copy = reaper.directory / path.name
    try:
        _copy_source(source, copy, name, download_timeout)
        yield copy
    except PdfexorcistError as error:
        error.cause = error.cause.replace(str(copy), name)
        error.fix = _replace_argument(error.fix, copy, name)
        error.args = (error.cause, error.fix)
        raise
    finally:
        reaper.clean_up()


def read_source(
    session: Session,
    source: DocumentSource,
    progress: ProgressCallback | None = None,
    path: Path | None = None,
) -> Result:
    """Read `source` with `session`. `path` overrides the name under which it is reported."""
    if isinstance(source, str | PathLike) and is_local_path(source):
        return session.read(source, progress)
    path = path or get_source_path(source)
    with open_local_copy(source, session.options.download_timeout, path) as copy:
        result = session.read(copy, progress)
    return relabel_result(result, path, get_source_url(source))


def relabel_result(result: Result, path: Path, url: str | None) -> Result:
    """Return `result` with `path` or `url` wherever it names the file that was read."""
    problems = relabel_problems(result.report.problems, result.report.path, url or path)
    return replace(result, report=replace(result.report, path=path, url=url, problems=problems))


def relabel_problems(
    problems: Iterable[Problem], copy: Path, name: Path | str
) -> tuple[Problem, ...]:
    """Return `problems` with `name` in place of `copy` in the commands that they suggest."""
    return tuple(replace(p, fix=_replace_argument(p.fix, copy, name)) for p in problems)


def _replace_argument(command: str, old: Path, new: Path | str) -> str:
    return command.replace(shlex.quote(str(old)), shlex.quote(str(new)))


def _copy_source(source: DocumentSource, copy: Path, name: str, download_timeout: float) -> None:
    try:
        with copy.open("xb") as file, closing(_iter_chunks(source, download_timeout)) as chunks:
            for chunk in chunks:
                check_size(name, file.tell() + len(chunk))
                file.write(chunk)
    except OSError as error:
        cause = f"Cannot copy {name} to a temporary file: {error.strerror or error}."
        raise InputError(cause, "Check the input, and the free space of TMPDIR.") from error


def _iter_chunks(source: DocumentSource, download_timeout: float) -> Generator[bytes]:
    if isinstance(source, str | PathLike):
        yield from iter_download(str(source), download_timeout)
    elif isinstance(source, bytes | bytearray | memoryview):
        yield bytes(source)
    else:
        fix = "Pass an open file in binary mode, as from open(path, 'rb')."
        try:
            # A buffer that was just written is at its end.
            if getattr(source, "seekable", bool)():
                source.seek(0)  # type: ignore[attr-defined]
            while chunk := source.read(_CHUNK_BYTES):
                if isinstance(chunk, str):
                    raise UsageError("The file object returns text.", fix)
                yield chunk
        except UsageError:
            raise
        except ValueError as error:
            raise UsageError(f"The file object is closed or in text mode: {error}.", fix) from None
