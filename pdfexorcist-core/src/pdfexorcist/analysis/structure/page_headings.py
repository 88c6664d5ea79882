"""Comparison of the text around tables on consecutive pages: furniture, titles and subjects."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from pdfexorcist.model.grid import Grid
from pdfexorcist.model.page_text import MAX_CONTEXT_LINES, PageLine
from pdfexorcist.model.text_patterns import TABLE_CAPTION

SAME_LINE_TOLERANCE_POINTS = 4.0
MIN_OCR_SIMILARITY = 0.9
MIN_SHARED_WORD_LENGTH = 3
CONTINUED_MARKER = re.compile(
    r"\b(?:(?:table\s+)?continue[ds]|concluded|cont(?:['’]?d|in)?\b|suite\b(?!\s*\d)|fortsetzung"
    r"|fortgesetzt|continuación|continuação|continua\b|vervolg|продолжение)"
    r"(?:\s+(?:on|from)\s+(?:the\s+)?(?:next|previous|last|following)\s+page|\s+overleaf)?"
    r"|[续續]表?|続き?|つづき|계속",
    re.IGNORECASE,
)
_PAGE_NUMBER = re.compile(
    r"\b(?:page|pg|p|seite|página|pagina|pág|side|sheet|стр)\b\.?\s*(?:no\.?|#|:)?\s*\d+"
    r"(?:\s*(?:of|/|de|von|sur|van|di)\s*\d+)?|\b\d+\s+of\s+\d+$|^\d+\s*/\s*\d+$"
    r"|^\W*(?:[A-Z]-)?\d{1,3}\W*$|^\W*[ivxl]+\W*$|\|\s*\d+$|^\d+\s*\|",
    re.IGNORECASE,
)
_TIME_OF_DAY = re.compile(r"\d{1,2}:\d\d(?::\d\d)?")
_WORD = re.compile(r"\w+")
_DIGITS = re.compile(r"\d+")
_LABEL_NUMBER = re.compile(r"[\w.\-–]*")


def to_heading_key(text: str) -> str:
    """Return the words of `text` without page numbers, times and continuation markers."""
    for pattern in (CONTINUED_MARKER, _PAGE_NUMBER, _TIME_OF_DAY):
        text = pattern.sub(" ", text.strip())
    return " ".join(_WORD.findall(text.casefold()))


def _get_line_key(line: PageLine) -> str:
    return " ".join(filter(None, map(to_heading_key, line.phrases)))


@dataclass(frozen=True)
class HeadingHistory:
    """The text that precedes a table's fragments so far, for comparison with the next page."""

    caption: str
    table_lines: Sequence[PageLine]
    """Those above the table's first fragment."""
    previous_page_lines: Sequence[PageLine]
    """Those above the first table of the previous page."""
    earlier_page_lines: Sequence[PageLine] = ()
    """Likewise for the page before that."""
    is_ocr: bool = False
    """Whether texts may differ by recognition errors."""

    def has_new_title(self, grid: Grid, *, repeats_header: bool) -> bool:
        """Whether the text above `grid`, the first table of its page, starts another subject."""
        if grid.lines_above is None or len(grid.lines_above) >= MAX_CONTEXT_LINES:
            return True
        lines = list(grid.lines_above)
        if grid.caption and not any(line.is_attached for line in lines):
            lines.append(PageLine((grid.caption,), grid.box.bottom, False, True))
        is_marked = any(CONTINUED_MARKER.search(line.text) for line in lines)
        label = _get_table_label(grid.caption)
        if label and label not in self._list_labels():
            return bool(self._list_labels()) or not is_marked
        if is_marked and label:
            return False
        return any(
            self._starts_subject(line, is_marked=is_marked, repeats_header=repeats_header)
            for line in self.find_new_lines(lines)
        )

    def find_new_lines(self, lines: Iterable[PageLine]) -> list[PageLine]:
        """Return the `lines` with a phrase that no earlier heading of the table has."""
        known_lines = [*self.table_lines, *self.previous_page_lines]
        known = {to_heading_key(phrase) for line in known_lines for phrase in line.phrases}
        known |= {"", *map(_get_line_key, known_lines)}
        caption = f" {to_heading_key(self.caption)} "

        def is_known(key: str) -> bool:
            if key in known or f" {key} " in caption:
                return True
            return self.is_ocr and any(_is_similar(key, other) for other in known)

        return [
            line
            for line in lines
            if not is_known(_get_line_key(line))
            and not all(is_known(to_heading_key(phrase)) for phrase in line.phrases)
        ]

    def _list_labels(self) -> set[str]:
        texts = [self.caption] if self.caption else [line.text for line in self.table_lines[-3:]]
        return set(filter(None, map(_get_table_label, texts)))

    def _starts_subject(self, line: PageLine, *, is_marked: bool, repeats_header: bool) -> bool:
        """Decide whether a new `line` is a title, or else a running header."""
        if not (line.in_margin or _has_page_number(line)):
            return bool(self.caption) or not is_marked
        replaced = [
            other
            for other in self.previous_page_lines
            if abs(other.y - line.y) < SAME_LINE_TOLERANCE_POINTS and _get_line_key(other)
        ]
        if not replaced:
            return line.is_attached and not (is_marked or _has_page_number(line))
        if _is_mirrored(line, replaced[0]):
            return False
        if _collect_words(line) & _collect_words(replaced[0]):
            return True  # one template with another value, such as "Branch North"
        alternates = _get_line_key(line) in map(_get_line_key, self.earlier_page_lines)
        return (repeats_header or line.is_attached) and not (alternates or is_marked)


def ends_page(grid: Grid, next_page_lines: Sequence[PageLine]) -> bool:
    """Whether only footnotes and furniture follow `grid`. `next_page_lines` end the next page."""
    if grid.closes_page:
        return True
    if grid.lines_below is None or len(grid.lines_below) >= MAX_CONTEXT_LINES:
        return False
    footers = {_DIGITS.sub("", _get_line_key(line)) for line in next_page_lines} | {""}
    return all(
        line.in_margin or line.is_attached or _DIGITS.sub("", _get_line_key(line)) in footers
        for line in grid.lines_below
    )


def _get_table_label(caption: str) -> str:
    """Return a key such as "table 2 1" if `caption` is numbered."""
    if not (match := TABLE_CAPTION.match(caption)):
        return ""
    number_end = _LABEL_NUMBER.match(caption, match.end())
    assert number_end
    return to_heading_key(caption[: number_end.end()])


def _has_page_number(line: PageLine) -> bool:
    return any(_PAGE_NUMBER.search(phrase) for phrase in (line.phrases[0], line.phrases[-1]))


def _is_mirrored(line: PageLine, other: PageLine) -> bool:
    """Whether the page number changes sides, as in the running headers of facing pages."""

    def locate_number(phrases: Sequence[str]) -> tuple[bool, bool]:
        words = " ".join(phrases).split()
        return words[0].isdigit(), words[-1].isdigit()

    sides, other_sides = locate_number(line.phrases), locate_number(other.phrases)
    return sides[0] != other_sides[0] and (sides[1] if other_sides[0] else other_sides[1])


def _collect_words(line: PageLine) -> set[str]:
    words = _get_line_key(line).split()
    return {word for word in words if len(word) >= MIN_SHARED_WORD_LENGTH and word.isalpha()}


def _is_similar(key: str, other: str) -> bool:
    return (
        _DIGITS.findall(key) == _DIGITS.findall(other)
        and SequenceMatcher(None, key, other).ratio() >= MIN_OCR_SIMILARITY
    )
