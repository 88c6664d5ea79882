"""Input validation: a file that cannot be read gets one error with its cause and fix."""

import hashlib
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pdfexorcist.document import forms, images, metadata
from pdfexorcist.document.damage import DOWNLOAD_AGAIN_FIX
from pdfexorcist.document.limits import MAX_FILE_BYTES, MAX_PAGES
from pdfexorcist.document.source import Source
from pdfexorcist.model.errors import InputError, ReadError
from pdfexorcist.model.report import Problem
from pdfexorcist.runtime.posix import ProcessReaper

SUFFIXES = frozenset({".pdf", *images.SUFFIXES})
_IMAGE_SIGNATURES = (b"\x89PNG", b"\xff\xd8\xff", b"RIFF", b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_HEADER_BYTES = 1024


@dataclass(frozen=True, slots=True)
class OpenedDocument:
    source: Source
    digest: str
    """The file's SHA-256, in hexadecimal."""
    problems: tuple[Problem, ...] = ()
    language: str | None = None
    has_form: bool = False


def open_source(path: Path, password: str | None, call: Callable[..., Any]) -> OpenedDocument:
    """Validate the file at `path`. `call(function, *args)` runs a parser in a worker process.

    Raises `InputError` if the file is missing, unsupported, damaged, locked or over a limit.
    """
    header, digest = read_header_and_digest(path)
    with _convert_read_errors(path):
        if header.startswith(_IMAGE_SIGNATURES):
            frame_count = call(images.count_frames, path.absolute())
            return OpenedDocument(Source(path.absolute(), "image", frame_count), digest)
        if b"%PDF" in header:
            return _open_pdf(Source(path.absolute(), "pdf", 0, password), digest, call)
    raise _build_format_error(path, header)


@contextmanager
def flatten_form_fields(
    source: Source, pages: Sequence[int], call: Callable[..., Any]
) -> Iterator[Source]:
    """Yield a private temporary copy with the form fields of `pages` flattened, or `source`."""
    reaper = ProcessReaper()
    try:
        with _convert_read_errors(source.path):
            source = call(forms.write_flattened_copy, source, pages, reaper.directory)
        yield source
    finally:
        reaper.clean_up()


def read_header_and_digest(path: Path) -> tuple[bytes, str]:
    """Return the file's first bytes and its SHA-256.

    Raises `InputError` unless `path` is a readable regular file of 1 to `MAX_FILE_BYTES` bytes.
    """
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            file_type = "a directory" if path.is_dir() else "not a regular file"
            raise InputError(f"{path} is {file_type}.", "Name a PDF or an image file.")
        if not status.st_size:
            raise InputError(f"{path.name} is empty.", DOWNLOAD_AGAIN_FIX)
        if status.st_size > MAX_FILE_BYTES:
            limit = f"{MAX_FILE_BYTES // 2**30} GB"
            raise InputError(f"{path.name} is over the limit of {limit}.", "Split it into parts.")
        with path.open("rb") as file:
            header = file.read(_HEADER_BYTES)
            file.seek(0)
            return header, hashlib.file_digest(file, "sha256").hexdigest()
    except FileNotFoundError:
        raise InputError(f"{path} does not exist.", "Check the path.") from None
    except OSError as error:
        cause = f"{path} cannot be read: {error.strerror}."
        raise InputError(cause, "Check the path and its permissions.") from None


@contextmanager
def _convert_read_errors(path: Path) -> Iterator[None]:
    """Raise a worker's crash or timeout as an `InputError` for `path`."""
    try:
        yield
    except ReadError as error:
        cause = f"{path.name} may be damaged: opening it {error.cause}."
        raise InputError(cause, DOWNLOAD_AGAIN_FIX) from None


def _build_format_error(path: Path, header: bytes) -> InputError:
    if b"<html" in header.lower() or b"<!doctype html" in header.lower():
        fix = "The download probably saved a login or error page: fetch the file again."
        return InputError(f"{path.name} is a web page (HTML), not a PDF.", fix)
    fix = "Convert it to PDF, PNG, JPEG, WebP or TIFF."
    return InputError(f"{path.name} is neither a PDF nor a supported image.", fix)


def _open_pdf(source: Source, digest: str, call: Callable[..., Any]) -> OpenedDocument:
    info: metadata.DocumentMetadata = call(metadata.read_metadata, source)
    if info.page_count > MAX_PAGES:
        raise InputError(
            f"{source.path.name} has {info.page_count:,} pages, over the limit of {MAX_PAGES:,}.",
            "Split it into parts.",
        )
    password = source.password if info.needs_password else None
    source = replace(source, page_count=info.page_count, password=password)
    return OpenedDocument(source, digest, info.problems, info.language, info.has_form)
