"""Subdivision of closed cells whose content is a run of aligned rows or columns."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from pdfexorcist.analysis.structure.phrases import Phrase, find_lines
from pdfexorcist.model.text_patterns import (
    is_list_marker,
    is_numeric_or_placeholder,
    is_numeric_text,
)

_MIN_ALIGNED_LINES = 3
"""The number of lines that must share a whitespace gap for it to separate columns."""
_MAX_CROSSING_FRACTION = 0.15
"""Lines that cross a gap, such as headers, as a fraction of those that it separates."""
_EDGE_TOLERANCE_POINTS = 2.0
_WIDE_GAP_EMS = 1.5
_MINUS_SIGNS = ("-", "−")


@dataclass(slots=True)
class ClosedCell:
    rows: range
    cols: range
    phrases: list[Phrase] = field(default_factory=list)

    def get_lines(self) -> list[list[Phrase]]:
        """Return the phrases of each text line, from the left."""
        if len(self.phrases) == 1:
            return [self.phrases]
        return [line.phrases for line in find_lines(self.phrases)]

    def has_wide_gap(self) -> bool:
        """Return whether most lines have a column-sized gap after text that is no list marker."""
        lines = self.get_lines()
        return len(lines) < 2 * sum(
            any(
                right.x0 - left.x1 > _WIDE_GAP_EMS * left.size and not is_list_marker(left.text)
                for left, right in pairwise(line)
            )
            for line in lines
        )

    def has_parallel_phrases(self) -> bool:
        """Return whether each line has text to the left of a separate value."""
        return all(len(line) > 1 and _is_value(line[-1]) for line in self.get_lines() or [[]])


def subdivide_cells(
    cells: Sequence[ClosedCell], xs: list[float], ys: list[float]
) -> tuple[list[ClosedCell], list[float], list[float]]:
    """Return the non-empty cells, and the edges `xs` and `ys` with unruled separators added."""
    by_cols, by_rows = defaultdict(list), defaultdict(list)
    filled = [cell for cell in cells if cell.phrases]
    for cell in filled:
        by_cols[cell.cols].append(cell)
        by_rows[cell.rows].append(cell)
    column_cuts = [
        x for cols, group in by_cols.items() if len(cols) == 1 for x in _find_column_cuts(group)
    ]
    row_cuts = {rows: _find_row_cuts(group) for rows, group in by_rows.items() if len(rows) == 1}
    all_xs = sorted({*xs, *column_cuts})
    all_ys = sorted({*ys, *(y for cuts in row_cuts.values() for y in cuts)})
    parts = []
    for cell in filled:
        cols = range(bisect_left(all_xs, xs[cell.cols.start]), all_xs.index(xs[cell.cols.stop]))
        rows = range(bisect_left(all_ys, ys[cell.rows.start]), all_ys.index(ys[cell.rows.stop]))
        row_groups = {rows: cell.phrases}
        if row_cuts.get(cell.rows) or _count_stacked_values(cell) > 1:
            groups = _group_phrases(cell.phrases, rows, all_ys, _get_centre_line)
            if len(groups) > 1 or _is_value(cell.phrases[0]):
                row_groups = groups
        for part_rows, phrases in row_groups.items():
            groups = _group_phrases(phrases, cols, all_xs, lambda phrase: (phrase.x0, phrase.x1))
            is_single_value = len(cols) > len(cell.cols) and _is_value(phrases[0])
            if len(groups) < 2 and not is_single_value:
                groups = {cols: phrases}
            parts += [ClosedCell(part_rows, *group) for group in groups.items()]
    return parts, all_xs, all_ys


def _is_value(phrase: Phrase) -> bool:
    return is_numeric_or_placeholder(phrase.text)


def _get_centre_line(phrase: Phrase) -> tuple[float, float]:
    return phrase.centre_y - _EDGE_TOLERANCE_POINTS, phrase.centre_y + _EDGE_TOLERANCE_POINTS


def _group_phrases(
    phrases: list[Phrase],
    tracks: range,
    edges: list[float],
    get_extent: Callable[[Phrase], tuple[float, float]],
) -> dict[range, list[Phrase]]:
    """Group `phrases` that overlap a common track of `tracks`, keyed by the tracks covered."""
    if len(tracks) == 1:
        return {tracks: phrases}
    groups: list[tuple[range, list[Phrase]]] = []
    for phrase in sorted(phrases, key=get_extent):
        low, high = get_extent(phrase)
        first, last = (
            min(max(bisect_right(edges, position) - 1, tracks.start), tracks.stop - 1)
            for position in (low + _EDGE_TOLERANCE_POINTS, high - _EDGE_TOLERANCE_POINTS)
        )
        covered, members = range(first, max(first, last) + 1), [phrase]
        if groups and first < groups[-1][0].stop:
            previous, members = groups.pop()
            covered = range(previous.start, max(previous.stop, covered.stop))
            members.append(phrase)
        groups.append((covered, members))
    return dict(groups)


def _find_column_cuts(cells: Sequence[ClosedCell]) -> Iterator[float]:
    """Yield the x of each whitespace gap that separates values in most lines of one column."""
    lines = [line for cell in cells for line in cell.get_lines()]
    gaps = sorted(
        (right.x0, left.x1)
        for line in lines
        for left, right in pairwise(line)
        if _is_value(right) and right.text[0] not in "(±" and not is_list_marker(left.text)
    )
    while len(gaps) >= _MIN_ALIGNED_LINES:
        x = gaps[0][0] - 1
        support = sum(start < x for _, start in gaps)
        crossing_count = sum(p.x0 < x < p.x1 for line in lines for p in line)
        is_common = support >= max(_MIN_ALIGNED_LINES, len(lines) / 2)
        if is_common and crossing_count <= 1 + _MAX_CROSSING_FRACTION * support:
            yield x
        # The first gap goes even if its phrases overlap, or the loop would never end.
        gaps = [gap for gap in gaps[1:] if gap[1] >= x]


def _count_stacked_values(cell: ClosedCell) -> int:
    """Return the number of lines that end in a value, if most do; otherwise 0."""
    if len(cell.phrases) < 2:
        return 0
    lines = cell.get_lines()
    if len(lines) == 2 and lines[0][-1].text in _MINUS_SIGNS and is_numeric_text(lines[1][0].text):
        return 0  # A negative amount that wraps after its sign.
    count = sum(_is_value(line[-1]) and line[0].text[0] not in "([±" for line in lines)
    return count if 2 * count > len(lines) else 0


def _find_row_cuts(cells: Sequence[ClosedCell]) -> list[float]:
    """Return the y between the text lines of one ruled row, if its cells are stacks of values."""
    stack_count = sum(_count_stacked_values(cell) > 1 for cell in cells)
    # One cell of several lines is a wrapped value, not a run of rows.
    if 3 * stack_count < len(cells) or sum(len(cell.get_lines()) > 1 for cell in cells) < 2:
        return []
    lines = find_lines([phrase for cell in cells for phrase in cell.phrases])
    return [
        (upper.phrases[0].centre_y + lower.phrases[0].centre_y) / 2
        for upper, lower in pairwise(lines)
        if not lower.phrases[0].text[0].islower()
        or (_is_value(upper.phrases[-1]) and _is_value(lower.phrases[-1]))
    ]
