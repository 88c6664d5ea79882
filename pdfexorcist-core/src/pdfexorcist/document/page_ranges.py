"""Parsing of the `pages` option."""

import re
from collections.abc import Iterable
from numbers import Integral

from pdfexorcist.model.errors import UsageError

type PageRange = tuple[int, int | None]
"""The first and the last page, counted from 1. None is the last page of the document."""

_RANGE = re.compile(r"(\d{1,9})?(?:(-)(\d{1,9})?)?")
_SYNTAX_FIX = 'Count from 1, as in "1,3-5,9-".'


def parse_page_ranges(pages: str | int | Iterable[int] | None) -> list[PageRange]:
    """Parse `pages`, where None selects all. Raises `UsageError` for an invalid value."""
    if pages is None:
        return [(1, None)]
    if isinstance(pages, str):
        return [_parse_range(part, pages) for part in pages.split(",")]
    numbers = list(pages) if isinstance(pages, Iterable) else [pages]
    if not numbers or not all(isinstance(n, Integral) and int(n) >= 1 for n in numbers):
        raise UsageError(f"{pages!r} is not a valid page selection.", _SYNTAX_FIX)
    return [(int(n), int(n)) for n in numbers]


def expand_page_ranges(
    ranges: Iterable[PageRange], page_count: int, file_name: str
) -> tuple[int, ...]:
    """Return the sorted page numbers. Raises `UsageError` for a page beyond `page_count`."""
    numbers: set[int] = set()
    for first, last in ranges:
        if (highest := last or first) > page_count:
            raise UsageError(
                f"{file_name} has no page {highest}: its last is {page_count}.",
                f"Choose pages from 1 to {page_count}.",
            )
        numbers.update(range(first, (last or page_count) + 1))
    return tuple(sorted(numbers))


def _parse_range(part: str, pages: str) -> PageRange:
    match = _RANGE.fullmatch(re.sub(r"\s*[-–]\s*", "-", part.strip()))
    if match and (match[1] or match[3]):
        first = int(match[1] or 1)
        last = int(match[3]) if match[3] else None if match[2] else first
        if first >= 1 and (last is None or last >= first):
            return first, last
    raise UsageError(f"{pages!r} is not a valid page selection.", _SYNTAX_FIX)
