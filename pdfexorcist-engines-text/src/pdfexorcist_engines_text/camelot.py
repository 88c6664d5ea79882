"""camelot's table parsers, and the page's characters from playa, which is camelot's PDF parser."""

from typing import Any

from pdfexorcist import Capability, PageRequest, Reading, TableOpinion, hookimpl
from pdfexorcist_engines_text._camelot_tables import parse_tables
from pdfexorcist_engines_text._documents import DocumentCache
from pdfexorcist_engines_text._requirements import require_modules
from pdfexorcist_engines_text._text_runs import get_display_origin
from pdfexorcist_engines_text._words import join_words


@hookimpl
def capability() -> Capability:
    return require_modules(Capability(name="camelot", slow=True), "camelot-py", "camelot", "playa")


@hookimpl
def family() -> str:
    return "playa"


@hookimpl
def read_page(request: PageRequest) -> Reading:
    from pdfexorcist_engines_text._playa_text import read_runs

    # camelot's page layout has these same characters, after a costly analysis of lines and paths.
    page = _open_document(request).pages[request.page - 1]
    origin = get_display_origin(page.mediabox, page.cropbox, page.rotate)
    return Reading(words=join_words(read_runs(page, origin, request.regions)))


@hookimpl
def find_tables(request: PageRequest) -> list[TableOpinion]:
    page = _open_document(request).pages[request.page - 1]
    return parse_tables(request, get_display_origin(page.mediabox, page.cropbox, page.rotate))


@DocumentCache
def _open_document(request: PageRequest) -> Any:
    import playa

    return playa.open(request.path, space="page", password=request.password or "")
