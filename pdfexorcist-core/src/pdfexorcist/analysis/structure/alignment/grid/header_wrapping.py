"""Distinction between a wrapped header cell and a group header above its sub-headers."""

import re

from pdfexorcist.analysis.structure.alignment.grid.builder import CellCandidate, GridBuilder
from pdfexorcist.model.text_patterns import is_incomplete_text


def is_wrapped_header(
    builder: GridBuilder,
    lines: list[list[CellCandidate]],
    upper: CellCandidate,
    lower: CellCandidate,
    *,
    is_separate: bool,
) -> bool:
    """Return whether `lower` continues the header `upper`.

    `is_separate` is true if drawing order or line spacing indicates two cells.
    """
    em = builder.em
    if _is_column_number_row(lines[upper.line]) or _is_column_number_row(lines[lower.line]):
        return False
    is_continuation = (
        is_incomplete_text(upper.text) or lower.text[0].islower() or lower.text[0] in "(["
    )
    centred = abs(upper.centre_x - lower.centre_x) < 0.5 * em
    if len(upper.cols) != len(lower.cols):
        wider = max(upper, lower, key=lambda cell: len(cell.cols))
        return (
            centred
            and lower.line <= upper.line + 2
            and not _has_other_sub_headers(lines, wider, lower)
        )
    if _is_group_header(builder, lines, upper, lower, is_continuation, is_separate):
        return False
    pitch = lower.parts[0].centre_y - upper.parts[0].centre_y
    return pitch < (2.2 if is_continuation else 1.9) * em or bool(builder.ruled_edges)


def _is_column_number_row(line: list[CellCandidate]) -> bool:
    """Return whether `line` is column numbers such as (1), (2), (3)."""
    texts = [cell.text for cell in line if cell.col]
    return len(texts) > 1 and all(re.fullmatch(r"\(\d\d?\)", text) for text in texts)


def _has_other_sub_headers(
    lines: list[list[CellCandidate]], wide: CellCandidate, lower: CellCandidate
) -> bool:
    return any(b is not lower and b.col in wide.cols for b in lines[lower.line])


def _is_group_header(
    builder: GridBuilder,
    lines: list[list[CellCandidate]],
    upper: CellCandidate,
    lower: CellCandidate,
    is_continuation: bool,
    is_separate: bool,
) -> bool:
    """Return whether `upper` is a group header whose text overlaps only one of its columns."""
    em = builder.em
    header = [cell for line in lines[: builder.header_lines] for cell in line]
    occupied_columns = {
        c
        for b in header
        if b.top < upper.bottom - 0.25 * em and b.bottom > upper.top + 0.25 * em
        for c in b.cols
    }
    columns_below = {b.col for b in header if b.line > upper.line}

    def can_span(col: int, edge: int) -> bool:
        return (
            col > 0
            and col in columns_below
            and col not in occupied_columns
            and not builder.has_vertical_ruling(edge, upper.centre_y)
        )

    left, right = (
        can_span(upper.col - 1, upper.col),
        can_span(upper.last_col + 1, upper.last_col + 1),
    )
    if not upper.col or not (left or right):
        return False
    if (left and upper.col in builder.ruled_edges) or (
        right and upper.last_col + 1 in builder.ruled_edges
    ):
        return True  # its ruled cell is wider than the one below
    offsets = (upper.x0 - lower.x0, upper.x1 - lower.x1, upper.centre_x - lower.centre_x)
    all_lower = all(cell.text[0].islower() for cell in lines[lower.line] if cell.col)
    if min(map(abs, offsets)) > 0.45 * em or (is_separate and (all_lower or not is_continuation)):
        return True
    repeated = sum(cell.text == lower.text for cell in lines[lower.line]) > 1
    among_groups = any(len(cell.cols) > 1 for cell in lines[upper.line])
    flush_left = right and abs(offsets[0]) < 0.1 * em < abs(offsets[2])
    if any(cell.col == lower.col and cell.line > lower.line for cell in header):
        return False
    if repeated and (flush_left or (left and right)):
        return not is_continuation
    return left and right and among_groups and not is_continuation
