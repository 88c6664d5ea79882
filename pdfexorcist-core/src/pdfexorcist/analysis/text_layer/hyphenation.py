"""Removal of line-break hyphens, where the document's own words show that they are not spelling."""

import re
import unicodedata
from contextlib import closing
from functools import lru_cache
from itertools import pairwise

from pdfexorcist.document.pdf import load_page, open_pdf
from pdfexorcist.document.source import Source, get_file_version
from pdfexorcist.model.errors import InputError
from pdfexorcist.model.grid import GridCell
from pdfexorcist.model.layout import Layout, Token

_HYPHENS = "-\u2010\u00ad"
_TO_HYPHEN_MINUS = str.maketrans(dict.fromkeys(_HYPHENS + "\u2011", "-"))
_WORD_START = re.compile(rf"[^\W\d_]{{2,}}(?=[{_HYPHENS}]$)")
_WORD_END = re.compile(r"[^\W\d_]{2,}")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_MAX_PAGE_DISTANCE = 5


def remove_line_break_hyphens(source: Source, number: int, layout: Layout, cell: GridCell) -> str:
    """Return the text of `cell`, on page `number`, without its line-break hyphens.

    The nearest page that has the word within a line decides. The hyphen stays if that page has
    the word with a hyphen, or if no page within `_MAX_PAGE_DISTANCE` has it.
    """
    if not any(hyphen in cell.text for hyphen in _HYPHENS):
        return cell.text
    tokens, text = [layout.tokens[index] for index in cell.tokens], cell.text
    for (first, second), has_space in zip(pairwise(tokens), cell.spaces[1:], strict=True):
        start, end = _WORD_START.search(first.text), _WORD_END.match(second.text)
        if not (start and end and _is_on_next_line(first, second)):
            continue
        if _is_one_word(source, number, _normalise(start[0]), _normalise(end[0])):
            broken = first.text[start.start() :] + " " * has_space + end[0]
            text = text.replace(broken, start[0] + end[0], 1)
    return text


def _is_on_next_line(first: Token, second: Token) -> bool:
    upper, lower = first.box.rotate(-first.turn), second.box.rotate(-first.turn)
    return lower.top - upper.top > first.size / 2


def _is_one_word(source: Source, number: int, start: str, end: str) -> bool:
    version = get_file_version(source.path)
    for offset in sorted(range(-_MAX_PAGE_DISTANCE, _MAX_PAGE_DISTANCE + 1), key=abs):
        if 1 <= number + offset <= source.page_count:
            words = _read_words(source, version, number + offset)
            if f"{start}-{end}" in words:
                return False
            if start + end in words:
                return True
    return False


@lru_cache(maxsize=4 * _MAX_PAGE_DISTANCE)
def _read_words(source: Source, version: tuple[int, ...], number: int) -> frozenset[str]:
    """Return the words of a page, and each hyphenated pair of them within a line."""
    try:
        page = load_page(open_pdf(source, number), number)
    except InputError:
        return frozenset()  # that page is reported when it is parsed
    with closing(page):
        text = _normalise(page.get_textpage().get_text_range())
    compounds = [word.split("-") for word in _WORD.findall(text)]
    pairs = ("-".join(pair) for parts in compounds for pair in pairwise(parts))
    return frozenset([*pairs, *(part for parts in compounds for part in parts)])


def _normalise(text: str) -> str:
    return unicodedata.normalize("NFKC", text).translate(_TO_HYPHEN_MINUS).casefold()
