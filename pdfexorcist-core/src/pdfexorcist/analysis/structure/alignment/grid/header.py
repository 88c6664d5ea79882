"""Detection of the number of header lines."""

import re
from collections import Counter
from itertools import pairwise

from pdfexorcist.analysis.structure.alignment.grid.builder import CellCandidate, GridBuilder
from pdfexorcist.analysis.structure.alignment.grid.drawing_order import DrawingOrder
from pdfexorcist.model.text_patterns import (
    YEAR,
    is_data_number,
    is_incomplete_text,
    is_numeric_or_placeholder,
    is_numeric_text,
)

type Lines = list[list[CellCandidate]]
_MAX_HEADER_LINES = 24
_MAX_HEADER_HEIGHT_EMS = 10


def count_header_lines(builder: GridBuilder, lines: Lines, order: DrawingOrder | None) -> int:
    """Return the number of header lines. `order` is None if `lines` are already whole rows."""
    end = _estimate_header_end(builder, lines)
    end = _exclude_text_rows(builder, lines, end)
    return _include_wrapped_cells(builder, lines, order, end) if order else end


def _exclude_text_rows(builder: GridBuilder, lines: Lines, end: int) -> int:
    """Move `end` up to a labelled text row that follows bold lines or a line of years."""
    for line_index in range(1, end):
        above, line = lines[:line_index], lines[line_index]
        if (
            line[0].col
            or len(_find_named_columns(above)) < builder.n_cols
            or is_incomplete_text(above[-1][-1].text)
        ):
            continue
        bold = all(b.parts[0].bold for other_line in above for b in other_line)
        plain = not any(b.parts[0].bold for other_line in lines[line_index:end] for b in other_line)
        if bold and plain and not any(b.text[0] in "([" for b in line):
            return line_index
        years = above[-1][0].col > 0 and all(YEAR.fullmatch(b.text) for b in above[-1])
        if years and line[1:] and all(re.search(r"[1-9]\d", b.text) for b in line[1:]):
            return line_index
    return end


def _include_wrapped_cells(
    builder: GridBuilder, lines: Lines, order: DrawingOrder, end: int
) -> int:
    """Move `end` down so that it splits no cell that is drawn as one."""
    new_labels = {
        b.line for a, b in set(order.pairs) - order.same_cell_pairs if a.col == b.col == 0
    }
    for upper, lower in sorted(order.same_cell_pairs, key=lambda pair: pair[1].line):
        above, below = upper.parts[0].centre_y, lower.parts[0].centre_y
        if (
            upper.line < end <= lower.line < len(lines) - 1
            and new_labels.isdisjoint(range(end, lower.line + 1))
            and below - above < 1.6 * builder.em
            and not builder.horizontal_rulings.find_crossing(above, below, lower.centre_x)
            and upper.parts[0].bold == lower.parts[0].bold
        ):
            end = lower.line + 1
    return end


def _estimate_header_end(builder: GridBuilder, lines: Lines) -> int:
    centre_ys = [line[0].parts[0].centre_y for line in lines]
    stub_x = sum(builder.text_extents[0]) / 2
    ruled_lines, fully_ruled_lines = [], []
    for end, (above, below) in enumerate(pairwise(centre_ys[:_MAX_HEADER_LINES]), 1):
        share = builder.compute_ruled_share(above, below)
        if share >= (builder.n_cols - 1) / builder.n_cols or share > 0.85:
            ruled_lines.append(end)
            if builder.horizontal_rulings.find_crossing(above, below, stub_x):
                fully_ruled_lines.append(end)
    first_data = _find_first_data_line(builder, lines, fully_ruled_lines or ruled_lines)
    if first_data is None:
        return _count_text_header_lines(builder, lines, fully_ruled_lines)
    for end in fully_ruled_lines:
        if end <= first_data and not _is_header_incomplete(
            builder, lines[:end], lines[end:first_data]
        ):
            return 1 if _are_rows(builder, lines[:end]) else end
    end = first_data
    while end > 0 and _is_section(lines[end - 1]) and not _ends_label(lines, end - 1):
        end -= 1
    if _is_too_tall(builder, lines[:end]) or _are_rows(builder, lines[:end]):
        return _count_text_header_lines(builder, lines, fully_ruled_lines)
    return end


def _find_first_data_line(builder: GridBuilder, lines: Lines, ruled_lines: list[int]) -> int | None:
    balance: Counter[int] = Counter()
    for line in lines[-20:]:
        for cell in line:
            balance[cell.col] += 1 if is_data_number(cell.text) else -1
    numeric = {col for col, margin in balance.items() if margin > 1 and col}
    for line_index, line in enumerate(lines):
        rest = [cell for cell in line if cell.col > 0]
        number_columns = {
            cell.col for cell in rest if is_data_number(cell.text) and len(cell.cols) == 1
        }
        value_count = sum(is_numeric_or_placeholder(cell.text) for cell in rest)
        is_below_ruling = bool(ruled_lines) and line_index >= ruled_lines[0] and line[0].col == 0
        row_like = (
            2 * value_count >= len(rest)
            or is_below_ruling
            or (numeric and numeric <= number_columns)
        )
        blank_row = (
            is_below_ruling
            and value_count == len(rest) > 1
            and not any(is_numeric_text(b.text) for b in rest)
        )
        if (
            (number_columns or blank_row)
            and row_like
            and not _is_numeric_header(builder, lines, line_index, ruled_lines)
        ):
            return line_index
    return None


def _is_numeric_header(
    builder: GridBuilder, lines: Lines, line_index: int, ruled_lines: list[int]
) -> bool:
    """Return whether a line of numbers, such as doses or thresholds, is a header."""
    labelled = lines[line_index][0].col == 0 or (
        lines[line_index][0].col == 1
        and len(lines[line_index]) > 2
        and not is_numeric_or_placeholder(lines[line_index][0].text)
        and all(is_numeric_or_placeholder(b.text) for b in lines[line_index][1:])
    )
    if line_index == 0:
        if not labelled or not ruled_lines or ruled_lines[0] > min(3, len(lines) / 2):
            return not labelled
        has_similar_line = any(
            len(line) >= len(lines[0]) and all(is_data_number(b.text) for b in line[1:])
            for line in lines[1 : ruled_lines[0]]
        )
        return not has_similar_line and not _is_first_row_like_second(ruled_lines, lines)
    unnamed = len(_find_named_columns(lines[:line_index])) < 0.75 * builder.n_cols
    next_ruled_line = next((end for end in ruled_lines if end > line_index), None)
    if (
        next_ruled_line is None
        or next_ruled_line > line_index + 2
        or next_ruled_line > 0.6 * len(lines)
    ):
        return not labelled and line_index < 3 and unnamed and not ruled_lines
    if next_ruled_line == ruled_lines[0]:
        return (
            unnamed
            or not labelled
            or (
                next_ruled_line - line_index > 1
                and is_incomplete_text(lines[line_index - 1][-1].text)
            )
        )
    spanned = any(
        len(cell.cols) > 1 or len(lines[line_index - 1]) < 3
        for cell in lines[line_index - 1]
        if cell.col
    )
    return unnamed and spanned and next_ruled_line == line_index + 1 and line_index < 4


def _is_first_row_like_second(ruled_lines: list[int], lines: Lines) -> bool:
    """Return whether the first two lines have the same formats and a ruling under each."""
    first, second = lines[0], lines[1]
    format_matches = [
        _get_number_format(a.text) == _get_number_format(b.text)
        for a, b in zip(first[1:], second[1:], strict=False)
        if is_data_number(b.text)
    ]
    return (
        ruled_lines[:2] == [1, 2]
        and all(format_matches)
        and first[-1].parts[0].bold == second[-1].parts[0].bold
    )


def _get_number_format(text: str) -> str:
    """Return `text` without digits, signs and group separators."""
    return "".join(char for char in text if char not in "0123456789,-−–() ")


def _find_named_columns(lines: Lines) -> set[int]:
    return {0} | {cell.col for line in lines for cell in line if len(cell.cols) == 1}


def _is_header_incomplete(builder: GridBuilder, above: Lines, below: Lines) -> bool:
    """Return whether the lines `below` a ruling name columns that those `above` do not."""
    below = [line for line in below if not _is_section(line)]
    if not below:
        return False
    unlabelled = below[0][0].col > 0 and len(below) < 4 and len(below[0]) > 1
    return len(_find_named_columns(above)) < 0.75 * builder.n_cols or unlabelled


def _are_rows(builder: GridBuilder, lines: Lines) -> bool:
    """Return whether several `lines` start a new cell in every column, unlike a wrapped header."""
    new_row_count = sum(
        len(line) == builder.n_cols
        and not any(is_incomplete_text(cell.text) for cell in above)
        and not line[0].text[0].islower()
        for above, line in pairwise(lines)
    )
    return new_row_count >= 3 or (new_row_count == 2 and len(lines) == 3 and builder.n_cols < 4)


def _count_text_header_lines(builder: GridBuilder, lines: Lines, ruled_lines: list[int]) -> int:
    for end in ruled_lines[:3]:
        if (
            (end < 3 or end < len(lines) - 1)
            and not _is_too_tall(builder, lines[:end])
            and not _is_header_incomplete(builder, lines[:end], lines[end : end + 5])
        ):
            return 1 if _are_rows(builder, lines[:end]) else end
    bold = 0
    while bold < len(lines) and all(cell.parts[0].bold for cell in lines[bold]):
        bold += 1
    return bold if 0 < bold < min(5, len(lines)) else 1


def _is_too_tall(builder: GridBuilder, lines: Lines) -> bool:
    return (
        bool(lines)
        and lines[-1][0].parts[0].centre_y - lines[0][0].parts[0].centre_y
        > _MAX_HEADER_HEIGHT_EMS * builder.em
    )


def _is_section(line: list[CellCandidate]) -> bool:
    return len(line) == 1 and (line[0].col == 0 or len(line[0].cols) > 1)


def _ends_label(lines: Lines, line_index: int) -> bool:
    """Return whether a single label overlaps the last header line vertically."""
    return (
        line_index > 0
        and lines[line_index][0].top < max(b.bottom for b in lines[line_index - 1]) - 1
    )
