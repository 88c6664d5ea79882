"""Comparison of /ActualText replacements with the text of the glyphs that they replace."""

import re
import unicodedata

import numpy as np

from pdfexorcist.analysis.text_layer.loaded_page import LoadedPage
from pdfexorcist.analysis.text_layer.pdfium_calls import get_raw_function
from pdfexorcist.model.box_arrays import Array
from pdfexorcist.model.number_patterns import DASH_CHARACTERS

_TO_HYPHEN = str.maketrans(dict.fromkeys(DASH_CHARACTERS, "-"))
_DIGIT_WITH_PREFIX = re.compile(r"[-(.,]?\d")


def check_actual_text(page: LoadedPage, indexes: Array) -> tuple[Array, Array]:
    """Return two masks of the glyph `indexes`: from /ActualText, and in a number it changes."""
    text, objects = page.text, page.objects
    owners, runs = np.unique(
        objects.find_indexes(text.object_handles[indexes]), return_inverse=True
    )
    spans = objects.find_marks(owners, key="ActualText")[runs]
    is_changed = np.zeros(len(indexes), bool)
    if spans.any():
        originals = _read_replaced_text(page)
        for span in set(spans[spans > 0].tolist()):
            replacement = "".join(text.glyphs.text[index] for index in indexes[spans == span])
            if _extract_digits(replacement) != _extract_digits(originals.get(span, "")):
                is_changed |= spans == span
    return spans > 0, is_changed


def _read_replaced_text(page: LoadedPage) -> dict[int, str]:
    """Return the glyphs' own text by mark handle, from a copy of the page without those marks."""
    copy = LoadedPage(page.document, page.number)
    marks = copy.objects.find_marks(np.arange(len(page.is_text)), key="ActualText")
    remove_mark = get_raw_function("FPDFPageObj_RemoveMark")
    for index in np.flatnonzero(marks):
        remove_mark(int(copy.objects.handles[index]), int(marks[index]))
    text = copy.read_text(marks > 0)
    spans = page.objects.find_marks(
        copy.objects.find_indexes(text.object_handles), key="ActualText"
    )
    originals: dict[int, str] = {}
    for span, char in zip(spans.tolist(), text.glyphs.text, strict=True):
        originals[span] = originals.get(span, "") + char
    return originals


def _extract_digits(text: str) -> list[str]:
    return _DIGIT_WITH_PREFIX.findall(unicodedata.normalize("NFKC", text).translate(_TO_HYPHEN))
