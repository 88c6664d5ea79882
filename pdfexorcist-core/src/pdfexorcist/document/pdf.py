"""Access to a document through PDFium, which is not thread-safe: use this in workers only."""

from functools import lru_cache
from typing import Any

import pypdfium2

from pdfexorcist.document.limits import MAX_PAGE_OBJECTS
from pdfexorcist.document.source import Source, get_file_version
from pdfexorcist.document.substitute_fonts import reset_pdfium_fonts
from pdfexorcist.model.errors import InputError
from pdfexorcist.model.geometry import PageFrame, UserBox

type PdfiumPage = Any

PAGES_PER_REOPEN = 100  # PDFium keeps every object that it has parsed until the document closes


def open_pdf(source: Source, near_page: int = 1) -> Any:
    """Return the pypdfium2 document, cached for pages around `near_page` until the file changes."""
    page_block = (near_page - 1) // PAGES_PER_REOPEN
    return _open_cached(source, get_file_version(source.path), page_block)


@lru_cache(maxsize=2)  # in a batch, one document ends while the next begins
def _open_cached(source: Source, version: tuple[int, ...], page_block: int) -> Any:
    return pypdfium2.PdfDocument(source.path, password=source.password)


def load_page(document: Any, number: int) -> PdfiumPage:
    """Load page `number`, counted from 1.

    Raises `InputError` if the page is damaged or has more than `MAX_PAGE_OBJECTS` objects.
    """
    reset_pdfium_fonts()
    try:
        page = document[number - 1]
    except pypdfium2.PdfiumError:
        raise InputError("it is damaged or missing", "Download or export the file again.") from None
    if pypdfium2.raw.FPDFPage_CountObjects(page) > MAX_PAGE_OBJECTS:
        page.close()
        raise InputError(
            f"it has more than the limit of {MAX_PAGE_OBJECTS:,} objects",
            "Leave it out with --pages, or save it as an image.",
        )
    return page


def get_page_frame(page: PdfiumPage) -> PageFrame:
    return PageFrame(UserBox(*page.get_bbox()), page.get_rotation())
