"""MuPDF, through PyMuPDF. Both are under the AGPL, and no other engine needs them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pdfexorcist import (
    Box,
    Capability,
    PageRequest,
    ReadError,
    Reading,
    TableOpinion,
    Word,
    hookimpl,
)
from pdfexorcist_engines_text._documents import DocumentCache, open_printable_path
from pdfexorcist_engines_text._pymupdf_tables import predict_tables
from pdfexorcist_engines_text._requirements import require_modules


@hookimpl
def capability() -> Capability:
    return require_modules(Capability(name="pymupdf", slow_tables=True), "pymupdf", "pymupdf")


@hookimpl
def family() -> str:
    return "mupdf"


@hookimpl
def read_page(request: PageRequest) -> Reading:
    import pymupdf

    document = _open_document(request)
    page = document[request.page - 1]
    # A display list is rotated as displayed, and can leave out comments and stamps. No flags: the
    # default ones clip characters, and return a glyph's CID as its Unicode.
    text_page = page.get_displaylist(annots=False).get_textpage(flags=0)
    words = pymupdf.TextPage(text_page).extractWORDS()
    pymupdf.TOOLS.reset_mupdf_warnings()  # they accumulate otherwise
    unit = _get_user_unit(page)
    return Reading(
        words=[
            Word(text, Box(x0 / unit, top / unit, x1 / unit, bottom / unit))
            for x0, top, x1, bottom, text, *_ in words
        ]
    )


@hookimpl
def find_tables(request: PageRequest) -> list[TableOpinion]:
    page = _open_document(request)[request.page - 1]
    return predict_tables(page, _get_user_unit(page))


def _get_user_unit(page: Any) -> float:
    """Return the page's UserUnit. Only MuPDF scales its coordinates by it."""
    kind, value = page.parent.xref_get_key(page.xref, "UserUnit")
    return float(value) if kind in ("int", "float") else 1.0


@DocumentCache
@contextmanager
def _open_document(request: PageRequest) -> Iterator[Any]:
    import pymupdf

    with open_printable_path(request.path) as name, pymupdf.open(name, filetype="pdf") as document:
        if document.needs_pass and not document.authenticate(request.password or ""):
            raise ReadError("MuPDF does not accept the password.")
        yield document
