"""Built-in parsers for lines that consist of a label and values.

Both yield `page`, `label`, `occurrence` (2 for a label's second line on a page), `col` and `value`.
"""

import re
import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from pdfexorcist.analysis.structure.text_lines import PositionedText

type PhraseLine = Sequence[tuple[float, str]]
type Pages = Iterable[tuple[int, Sequence[PhraseLine]]]

_PLACEHOLDER = re.compile(r"[-‐‑‒–—−.…*]+|n[./]?a\.?|nil|x", re.IGNORECASE)
_DIGIT_WIDTH_POINTS = 4.5  # estimate for plain `str` texts, which have no box


def parse_rows(pages: Pages, *, min_values: int = 2) -> Iterator[dict[str, Any]]:
    """Yield the values of each line with at least `min_values`, with `col` counted from 1.

    A blank cell shifts the `col` of the values after it.
    """
    for page, lines in pages:
        for key, values in _iterate_rows(page, lines, min_values):
            for col, (_, text) in enumerate(values, 1):
                yield {**key, "col": col, "value": text}


def parse_by_columns(pages: Pages, *, min_values: int = 2) -> Iterator[dict[str, Any]]:
    """Yield the values of each line with at least `min_values`, with `col` by x position."""
    for page, lines in pages:
        starts = _find_column_starts(
            value for _, row in _iterate_rows(page, lines, min_values) for value in row
        )
        for key, values in _iterate_rows(page, lines, min_values):
            for x, text in values:
                yield {**key, "col": bisect_right(starts, x), "value": text}


def _iterate_rows(
    page: int, lines: Sequence[PhraseLine], min_values: int
) -> Iterator[tuple[dict[str, Any], PhraseLine]]:
    occurrences: Counter[str] = Counter()
    for line in lines:
        # The label is the first phrase, even if numeric, and any non-numeric text after it.
        end = next((i for i, (_, text) in enumerate(line) if i and _is_value(text)), len(line))
        if sum(_is_value(text) for _, text in line[end:]) >= min_values:
            label = " ".join(text for _, text in line[:end])
            occurrences[label] += 1
            yield {"page": page, "label": label, "occurrence": occurrences[label]}, line[end:]


def _is_value(text: str) -> bool:
    has_letters = any(unicodedata.category(char) in ("Lu", "Ll", "Lo") for char in text)
    return bool(_PLACEHOLDER.fullmatch(text)) or (not has_letters and any(map(str.isdecimal, text)))


def _find_column_starts(values: Iterable[tuple[float, str]]) -> list[float]:
    """Return the x0 of each group of horizontally overlapping `values`."""
    starts = []
    end = float("-inf")
    for x, text in sorted(values):
        if x > end:
            starts.append(x)
        width = text.width if isinstance(text, PositionedText) else _DIGIT_WIDTH_POINTS * len(text)
        end = max(end, x + width)
    return starts
