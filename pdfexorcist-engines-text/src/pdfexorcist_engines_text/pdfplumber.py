"""pdfplumber, which parses with pdfminer.six. It also applies the user's table settings."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from pdfexorcist import Box, Capability, PageRequest, Reading, TableOpinion, UsageError, hookimpl
from pdfexorcist_engines_text._documents import DocumentCache
from pdfexorcist_engines_text._requirements import require_modules
from pdfexorcist_engines_text._text_runs import get_display_origin
from pdfexorcist_engines_text._words import join_words


@hookimpl
def capability() -> Capability:
    engine = Capability(name="pdfplumber", slow=True, takes_table_settings=True)
    return require_modules(engine, "pdfplumber", "pdfplumber")


@hookimpl
def family() -> str:
    return "pdfminer"


@hookimpl
def read_page(request: PageRequest) -> Reading:
    from pdfexorcist_engines_text._pdfminer_text import read_runs

    document = _open_document(request)
    page = document.pages[request.page - 1]
    runs = read_runs(document.rsrcmgr, page.page_obj, _get_origin(page), request.regions)
    return Reading(words=join_words(runs))


@hookimpl
def find_tables(request: PageRequest) -> list[TableOpinion]:
    """Return pdfplumber's grids for `request.table_settings`, by default those of its rulings.

    Raises `UsageError` if the settings are invalid.
    """
    with closing(_open_document(request).pages[request.page - 1]) as page:
        left, top = _get_origin(page)
        dx, dy = page.bbox[0] + left, page.bbox[3] - top  # our origin in pdfplumber's space
        settings = _resolve_settings(request, dx, dy)
        # Without settings the regions are only estimates, and a crop would cut outer rulings off.
        areas = request.regions if request.table_settings else ()
        parts = [page.crop(_translate_box(area, dx, dy), strict=False) for area in areas]
        return [
            TableOpinion(
                box=_translate_box(table.bbox, -dx, -dy),
                cells=[_translate_box(cell, -dx, -dy) for cell in table.cells],
            )
            for part in parts or [page]
            for table in part.find_tables(settings)
        ]


@DocumentCache
@contextmanager
def _open_document(request: PageRequest) -> Iterator[Any]:
    import pdfplumber

    # Closing only the stream avoids `PDF.close`, which parses the page tree once more.
    with request.path.open("rb") as stream:
        yield pdfplumber.open(stream, password=request.password)


def _get_origin(page: Any) -> tuple[float, float]:
    return get_display_origin(page.page_obj.mediabox, page.page_obj.cropbox, page.rotation)


def _translate_box(box: tuple[float, float, float, float], dx: float, dy: float) -> Box:
    return Box(box[0] + dx, box[1] + dy, box[2] + dx, box[3] + dy)


def _resolve_settings(request: PageRequest, dx: float, dy: float) -> Any:
    from pdfplumber.table import TableSettings
    from pdfplumber.utils.text import WordExtractor

    settings = dict(request.table_settings)
    try:
        for axis, shift in (("vertical", dx), ("horizontal", dy)):
            key = f"explicit_{axis}_lines"
            settings[key] = [line + shift for line in settings.get(key) or ()]
            if settings.get(f"{axis}_strategy") == "explicit" and len(settings[key]) < 2:
                raise ValueError(f"the explicit strategy needs two or more {key}")
        resolved = TableSettings.resolve(settings)
        if "text" in (resolved.vertical_strategy, resolved.horizontal_strategy):
            WordExtractor(**resolved.text_settings or {})  # raises for a misspelt text_ setting
        return resolved
    except (TypeError, ValueError) as error:
        raise UsageError(
            f"The table settings are invalid: {error}.",
            "Use the names and values of pdfplumber's table settings, with lines as numbers.",
        ) from error
