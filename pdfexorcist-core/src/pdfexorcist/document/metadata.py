"""Document-level properties of a PDF. Call these functions in worker processes only."""

import ctypes
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from pdfexorcist.document.damage import DOWNLOAD_AGAIN_FIX, find_damage
from pdfexorcist.document.forms import contains_widgets
from pdfexorcist.document.source import Source
from pdfexorcist.model.errors import InputError
from pdfexorcist.model.report import Problem

if TYPE_CHECKING:
    import pikepdf


@dataclass(frozen=True, slots=True, kw_only=True)
class DocumentMetadata:
    page_count: int
    needs_password: bool
    has_form: bool
    language: str | None
    problems: tuple[Problem, ...]


def read_metadata(source: Source) -> DocumentMetadata:
    """Raises `InputError` if the PDF has no readable page, or `source.password` is wrong."""
    import pypdfium2.raw as pdfium

    document, password = _open_with_password(source)
    language = ctypes.create_string_buffer(128)
    pdfium.FPDFCatalog_GetLanguage(
        document, ctypes.cast(language, ctypes.POINTER(ctypes.c_ushort)), len(language)
    )
    is_repaired = not pdfium.FPDF_DocumentHasValidCrossReferenceTable(document)
    has_field_list = document.get_formtype() != pdfium.FORMTYPE_NONE
    with _open_with_pikepdf(replace(source, password=password)) as pdf:
        return DocumentMetadata(
            page_count=len(document),
            needs_password=password is not None,
            has_form=has_field_list or pdf is None or contains_widgets(pdf),
            language=language.raw.decode("utf-16-le", "replace").strip("\0") or None,
            problems=(
                *find_damage(source.path, pdf, is_repaired=is_repaired),
                *_find_unread_content(document),
            ),
        )


@contextmanager
def _open_with_pikepdf(source: Source) -> Iterator[pikepdf.Pdf | None]:
    """Yield the document's object graph, or None if it is too damaged for pikepdf."""
    import pikepdf

    with ExitStack() as stack:
        file, pdf = stack.enter_context(source.path.open("rb")), None
        with suppress(pikepdf.PdfError, pikepdf.PasswordError):
            opened = stack.enter_context(
                pikepdf.open(
                    file,
                    password=source.password or "",
                    inherit_page_attributes=False,
                    access_mode=pikepdf.AccessMode.mmap,
                )
            )
            len(opened.pages)  # raises for a page tree that is damaged beyond repair
            pdf = opened
        yield pdf


def _find_unread_content(document: Any) -> Iterator[Problem]:
    """Report XFA forms and attached PDFs, for which the pages may be only a cover sheet."""
    import pypdfium2
    import pypdfium2.raw as pdfium

    if document.get_formtype() == pdfium.FORMTYPE_XFA_FULL:
        cause = "It is a dynamic XFA form, whose content is not on its pages and was not read."
        fix = "Print it to PDF from Adobe Reader."
        yield Problem(level="warning", kind="content-not-read", cause=cause, fix=fix)
    with suppress(pypdfium2.PdfiumError):
        names = [document.get_attachment(n).get_name() for n in range(document.count_attachments())]
        if count := sum(name.lower().endswith(".pdf") for name in names):
            cause = f"PDFs are attached to it and were not read: {count}."
            fix = "Save them with `pdfdetach -saveall`, and read them as files."
            yield Problem(level="warning", kind="content-not-read", cause=cause, fix=fix)


def _open_with_password(source: Source) -> tuple[Any, str | None]:
    """Return the open document and the password that it needed, if any.

    No password is tried first, because one password may be given for a whole batch.
    """
    import pypdfium2
    import pypdfium2.raw as pdfium

    from pdfexorcist.document.pdf import open_pdf

    name = source.path.name
    for password in dict.fromkeys((None, source.password)):
        attempt = replace(source, password=password)
        with suppress(pypdfium2.PdfiumError):
            return open_pdf(attempt), password
        if (code := _get_load_error(attempt)) == pdfium.FPDF_ERR_SECURITY:
            fix = "Save a copy without that protection."
            raise InputError(f"{name} is encrypted in an unsupported way.", fix)
        if code == pdfium.FPDF_ERR_SUCCESS:
            raise InputError(f"{name} has no pages.", DOWNLOAD_AGAIN_FIX)
        if code != pdfium.FPDF_ERR_PASSWORD:
            cause = f"{name} is damaged or cut short: no page of it can be opened."
            raise InputError(cause, DOWNLOAD_AGAIN_FIX)
    if source.password:
        raise InputError(f"The password for {name} is wrong.", "Check --password.")
    raise InputError(f"{name} is encrypted.", "Give its password with --password.")


def _get_load_error(source: Source) -> int:
    """Return PDFium's error code. For a file with no pages, pypdfium2 reports a stale one."""
    import pypdfium2.raw as pdfium

    password = source.password and source.password.encode(errors="replace")
    if handle := pdfium.FPDF_LoadDocument(bytes(source.path), password):
        pdfium.FPDF_CloseDocument(handle)
    return int(pdfium.FPDF_ERR_SUCCESS if handle else pdfium.FPDF_GetLastError())
