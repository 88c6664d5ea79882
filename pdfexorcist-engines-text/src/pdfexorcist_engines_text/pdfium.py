"""PDFium, the PDF library of Chromium, through pypdfium2."""

import math
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Any

from pdfexorcist import (
    Box,
    Capability,
    PageFrame,
    PageRequest,
    Reading,
    UserBox,
    hookimpl,
    reset_pdfium_fonts,
)
from pdfexorcist_engines_text._documents import DocumentCache
from pdfexorcist_engines_text._words import (
    REPLACEMENT_CHARACTER,
    Char,
    get_vertical_range,
    join_words,
)

_LINE_END_HYPHEN = 2
_SINE_OF_DIAGONAL = 0.7
_WHITESPACE_CODES = frozenset(b" \r\n")


@hookimpl
def capability() -> Capability:
    return Capability(name="pdfium")


@hookimpl
def family() -> str:
    return "pdfium"


@hookimpl
def read_page(request: PageRequest) -> Reading:
    reset_pdfium_fonts()
    with closing(_open_document(request)[request.page - 1]) as page:
        frame = PageFrame(UserBox(*page.get_bbox()), page.get_rotation())
        chars = _read_chars(page.get_textpage(), frame, request.regions)
        return Reading(words=join_words(chars))


@DocumentCache
def _open_document(request: PageRequest) -> Any:
    import pypdfium2

    return closing(pypdfium2.PdfDocument(request.path, password=request.password))


def _read_chars(text_page: Any, frame: PageFrame, regions: Sequence[Box]) -> list[Char]:
    import pypdfium2.raw as pdfium

    handle = text_page.raw
    is_page_rotated = bool(frame.rotation % 180)
    chars: list[Char] = []
    previous_box, is_vertical = (math.nan,) * 4, False
    for index, box in _iterate_boxes(text_page, frame, regions):
        code = pdfium.FPDFText_GetUnicode(handle, index)
        if code == _LINE_END_HYPHEN and pdfium.FPDFText_IsHyphen(handle, index):
            text = "-"
        elif code in _WHITESPACE_CODES and pdfium.FPDFText_IsGenerated(handle, index):
            continue
        elif code > sys.maxunicode or pdfium.FPDFText_HasUnicodeMapError(handle, index):
            text = REPLACEMENT_CHARACTER
        else:
            text = chr(code)
        if box == previous_box:  # one glyph: a ligature, or both halves of a UTF-16 pair
            encoded = (chars.pop()[0] + text).encode("utf-16", "surrogatepass")
            text = encoded.decode("utf-16", "surrogatepass")
        if box[1] != previous_box[1] or box[3] != previous_box[3] or box[0] == previous_box[0]:
            angle = pdfium.FPDFText_GetCharAngle(handle, index)
            is_vertical = (abs(math.sin(angle)) > _SINE_OF_DIAGONAL) != is_page_rotated
        previous_box = box
        chars.append((text, is_vertical, *box))
    return chars


def _iterate_boxes(
    text_page: Any, frame: PageFrame, regions: Sequence[Box]
) -> Iterator[tuple[int, tuple[float, float, float, float]]]:
    """Yield the index and box of each character in the vertical range of `regions`."""
    import pypdfium2.raw as pdfium

    min_y, max_y = get_vertical_range(regions)
    handle, rect = text_page.raw, pdfium.FS_RECTF()
    a, b, c, d, e, f = frame.matrix
    for index in range(text_page.count_chars()):
        pdfium.FPDFText_GetLooseCharBox(handle, index, rect)
        left, bottom, right, top = rect.left, rect.bottom, rect.right, rect.top
        y0, y1 = b * left + d * bottom + f, b * right + d * top + f
        if y0 > y1:
            y0, y1 = y1, y0
        if y1 >= min_y and y0 <= max_y:
            x0, x1 = a * left + c * bottom + e, a * right + c * top + e
            yield index, (x0, y0, x1, y1) if x0 <= x1 else (x1, y0, x0, y1)
