"""Rejection of charts and diagrams, whose labels and grid lines resemble a table."""

import re
from collections import Counter
from itertools import pairwise

from pdfexorcist.analysis.structure.alignment.grid.builder import GridBuilder
from pdfexorcist.analysis.structure.alignment.regions.features import (
    compute_filled_share,
    compute_ruled_row_share,
    has_caption,
    is_mostly_numeric,
)
from pdfexorcist.analysis.structure.oriented_page import OrientedPage
from pdfexorcist.analysis.structure.phrases import find_lines
from pdfexorcist.model.text_patterns import FIGURE_CAPTION, TABLE_CAPTION, is_data_number


def is_chart(page: OrientedPage, builder: GridBuilder) -> bool:
    filled_share = compute_filled_share(builder)
    text_coverage = sum(phrase.box.area for phrase in builder.phrases) / max(builder.box.area, 1)
    has_graphics = _contains_graphics(page, builder)
    if has_caption(page, builder, TABLE_CAPTION) and not has_graphics:
        return False
    if (text_coverage < 0.15 and _has_x_axis(builder)) or (
        filled_share < 0.6 and _has_character_markers(builder)
    ):
        return True
    if filled_share < 0.2 and _has_bars(builder):
        return True
    if has_graphics and filled_share < 0.8 and _has_y_axis(builder):
        return True
    if (text_coverage < 0.1 or (text_coverage < 0.15 and filled_share < 0.6)) and _has_bars(
        builder
    ):
        return True
    has_figure_caption = any(
        has_caption(page, builder, FIGURE_CAPTION, below) for below in (False, True)
    )
    numeric = any(map(is_mostly_numeric, builder.group_by_column()))
    if has_figure_caption and not numeric and (has_graphics or builder.n_rows < 4):
        return True  # flow diagram
    if filled_share > 0.8 and (text_coverage > 0.08 or not has_graphics):
        return False
    if has_graphics:
        return text_coverage < 0.2 or filled_share < 0.5
    if (filled_share < 0.6 or text_coverage < 0.08) and _has_y_axis(builder):
        return True
    is_form = compute_ruled_row_share(builder) > 0.8 and len(builder.ruled_edges) > 0.8 * (
        builder.n_cols - 1
    )
    sparse = filled_share < (0.6 if has_figure_caption else 0.35 if text_coverage < 0.08 else 0)
    return (sparse and not is_form) or text_coverage < 0.015


def _contains_graphics(page: OrientedPage, builder: GridBuilder) -> bool:
    """Return whether large curves, many small curves or an image lie inside the region."""
    box, em = builder.box, builder.em
    curves = [c for c in page.curves if 0 < box.intersection_area(c.expand(0.1)) < 0.9 * box.area]
    large_curve_count = sum(
        min(c.width, c.height) > 2.5 * em or max(c.width, c.height) > 8 * em for c in curves
    )
    image_area = sum(
        box.intersection_area(p) for p in page.pictures if p.area < 0.8 * page.box.area
    )
    return (
        large_curve_count > 1
        or len(curves) > 2 * len(builder.cells) + 12
        or image_area > 0.3 * box.area
    )


def _has_character_markers(builder: GridBuilder) -> bool:
    """Return whether the region is a scatter plot whose markers are a few repeated characters."""
    words = sorted(
        (w for phrase in builder.phrases for w in phrase.words), key=lambda w: w.centre_y
    )
    common = Counter(word.text[0] for word in words if len(set(word.text)) == 1).most_common(3)
    off_baseline_count = sum(
        0.02 < (b.centre_y - a.centre_y) / a.size < 0.5 for a, b in pairwise(words)
    )
    return sum(count for _, count in common) > 0.7 * len(
        words
    ) > 14 and 2 * off_baseline_count > len(words)


def _has_bars(builder: GridBuilder) -> bool:
    """Return whether the rulings are short and unaligned, like the ends of bars."""
    box = builder.box
    for segments, extent, row_or_column_count in (
        (
            builder.vertical_rulings.find_in_range(box.x0 + 3, box.x1 - 3),
            box.height,
            builder.n_cols,
        ),
        (
            builder.horizontal_rulings.find_in_range(box.top + 3, box.bottom - 3),
            box.width,
            builder.n_rows,
        ),
    ):
        lengths: Counter[int] = Counter()
        for segment in segments:
            if segment.length > 0.7 * builder.em:
                lengths[round(segment.position / 2)] += round(segment.length)
        short_count = sum(length < 0.2 * extent for length in lengths.values())
        if (
            short_count >= 5
            and short_count > 0.55 * len(lengths)
            and len(lengths) > row_or_column_count
        ):
            return True
    return False


def _has_x_axis(builder: GridBuilder) -> bool:
    """Return whether one of the last lines is tick labels, with more numbers than any other."""
    lines = [
        [w.text for w in line.words if is_data_number(w.text)]
        for line in find_lines(builder.phrases)
    ]
    if len(lines) < 4:
        return False
    *_, second_longest, longest = sorted(lines, key=len)
    return (
        len(longest) > max(4, 1.3 * len(second_longest))
        and longest in lines[-3:]
        and _are_ticks(longest)
    )


def _has_y_axis(builder: GridBuilder) -> bool:
    return any(
        _are_ticks([b.text for b in column[::-1]]) for column in builder.group_by_column()[:2]
    )


def _are_ticks(texts: list[str]) -> bool:
    """Return whether `texts` are numbers that increase in equal steps."""
    digits = [
        re.sub(r"[^\d.-]", "", text.replace("−", "-")) for text in texts if is_data_number(text)
    ]
    values = [float(text) for text in digits if re.fullmatch(r"-?\d+(\.\d+)?", text)]
    steps = Counter(round(b - a, 6) for a, b in pairwise(values) if a < b)
    return max(steps.values(), default=0) >= max(3, 0.6 * len(values))
