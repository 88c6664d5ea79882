"""Validation of whole columns of OCR winners. Along a fold, engines agree on what is left."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from pdfexorcist.model.grid import CellId
from pdfexorcist.model.text import remove_whitespace
from pdfexorcist.model.text_patterns import is_numeric_text

ILLEGIBLE_COLUMN_REASON = "the engines differ on much of its column"
TRUNCATED_COLUMN_REASON = "its column is damaged, and its numbers lack a part that the others have"
MIN_COLUMN_CELL_COUNT, MIN_FORMAT_COLUMN_COUNT = 8, 3
MIN_WINNER_FRACTION = 0.6
"""With no more winners than this in a column, engines also agree by chance."""
MIN_INTACT_FRACTION = 0.8
"""With fewer valid winners than this, a column is damaged."""
MIN_FORMAT_FRACTION = 0.6
"""A format is the table's if this fraction of the numbers in the other columns have it."""


def validate_columns(
    body: Mapping[CellId, str], rejected: Collection[CellId], *, is_low_resolution: bool
) -> Iterator[tuple[CellId, str]]:
    """Yield the numbers in damaged columns that must not be verified, with the reason.

    `body` has the winner of each body cell, or an empty text. `rejected` failed other checks.
    With `is_low_resolution`, intact columns lack many winners too, so that alone is no damage.
    """
    columns: dict[tuple[int, int], list[CellId]] = defaultdict(list)
    for cell_id in body:
        columns[cell_id.grid_id, cell_id.col].append(cell_id)
    formats = {c: _get_format(text) for c, text in body.items() if _is_mostly_digits(text)}
    for cell_ids in columns.values():
        winners = [cell_id for cell_id in cell_ids if body[cell_id]]
        numbers = [cell_id for cell_id in winners if cell_id in formats]
        valid_count = sum(cell_id not in rejected for cell_id in winners)
        if len(cell_ids) < MIN_COLUMN_CELL_COUNT:
            continue
        if len(winners) <= MIN_WINNER_FRACTION * len(cell_ids) and not is_low_resolution:
            yield from ((cell_id, ILLEGIBLE_COLUMN_REASON) for cell_id in numbers)
        elif numbers and valid_count < MIN_INTACT_FRACTION * len(cell_ids):
            truncated = _find_truncated_numbers(numbers, formats)
            yield from ((cell_id, TRUNCATED_COLUMN_REASON) for cell_id in truncated)


def _is_mostly_digits(text: str) -> bool:
    """A digit that a fold cuts can read as a letter."""
    return is_numeric_text(text) or 2 * sum(map(str.isdigit, text)) > len(text)


def _get_format(number: str) -> str:
    return re.sub(r"\d", "9", remove_whitespace(number).replace("·", "."))


def _find_truncated_numbers(
    column: Sequence[CellId], formats: Mapping[CellId, str]
) -> list[CellId]:
    """If most of `column` has one end of the table's decimal format, return all that lack it."""
    grid_id, col = column[0].grid_id, column[0].col
    others = {c: form for c, form in formats.items() if c.grid_id == grid_id and c.col != col}
    if len({cell_id.col for cell_id in others}) < MIN_FORMAT_COLUMN_COUNT:
        return []
    typical, count = Counter(others.values()).most_common(1)[0]
    if count < MIN_FORMAT_FRACTION * len(others) or "9" * len(typical) == typical:
        return []
    atypical = [cell_id for cell_id in column if formats[cell_id] != typical]
    fragment_count = sum(
        2 * len(form) > len(typical) and (typical.startswith(form) or typical.endswith(form))
        for form in map(formats.__getitem__, atypical)
    )
    return atypical if 2 * fragment_count > len(column) else []
