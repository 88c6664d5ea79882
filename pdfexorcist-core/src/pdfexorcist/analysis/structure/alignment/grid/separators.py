"""Column separators from the horizontal projection profile of a region's text."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from pdfexorcist.analysis.structure.alignment.grid.builder import GridBuilder
from pdfexorcist.analysis.structure.phrases import (
    SEPARATION_THRESHOLD,
    TextLine,
    compute_separation,
)
from pdfexorcist.model.text_patterns import is_numeric_or_placeholder

_SAMPLES_PER_POINT = 2  # resolution of the profile
_EPSILON = 1e-6


def find_column_separators(
    builder: GridBuilder, lines: list[TextLine], ruling_xs: list[float]
) -> list[float]:
    """Return the x of the fewest separators that split each line's phrases and cross least text.

    A gap that a separator or one of `ruling_xs` already splits needs no second one, so a header
    that is left of its numbers does not become a column.
    """
    profile = _ProjectionProfile(builder, lines)
    for ruling_x in ruling_xs:
        profile.add_separator(ruling_x, tolerance=1.5)
    separators: list[float] = []
    while (x := profile.add_best_separator()) is not None:
        if _separates_columns(lines, x, ruling_xs, separators):
            separators.append(x)
    empty_centres = profile.find_empty_ranges(ruling_xs + separators, min_width=0.8 * builder.em)
    return separators + [
        x
        for x in empty_centres
        if _separates_staggered_text(lines, x, ruling_xs + separators, builder.em)
    ]


class _ProjectionProfile:
    """For each x, the weighted counts of unsplit gaps, split gaps and text that cover it."""

    def __init__(self, builder: GridBuilder, lines: list[TextLine]) -> None:
        self.origin = builder.box.x0
        self.open_gaps, self.split_gaps, self.text_coverage = np.zeros(
            (3, int(builder.box.width * _SAMPLES_PER_POINT) + 2)
        )
        self.pending_gaps: list[tuple[float, float, float]] = []
        first_row = next(
            (line_index for line_index, line in enumerate(lines) if line.number_count), 1
        )
        for line_index, line in enumerate(lines):
            # Section titles and upper header lines often span columns, so they weigh less.
            upper_header = line_index < min(first_row, 3)
            self._add_line(line, 0.3 if len(line.phrases) == 1 else 0.5 if upper_header else 1.0)

    def _add_line(self, line: TextLine, weight: float) -> None:
        for phrase in line.phrases:
            self.text_coverage[self._to_slice(phrase.x0, phrase.x1)] += weight
            for a, b in pairwise(phrase.words):
                if (score_weight := min(compute_separation(a, b), SEPARATION_THRESHOLD)) > -1:
                    self.text_coverage[self._to_slice(a.x1, b.x0)] -= weight * min(
                        1.0, 1 + score_weight
                    )
                    self._add_gap(a.x1, b.x0, score_weight)
        for left, right in pairwise(line.phrases):
            self._add_gap(
                left.x1,
                right.x0,
                max(compute_separation(left.words[-1], right.words[0]), SEPARATION_THRESHOLD),
            )

    def _add_gap(self, start: float, end: float, score_weight: float) -> None:
        if score_weight > 0 and start < end:
            self.pending_gaps.append((start, end, score_weight))
            self.open_gaps[self._to_slice(start, end)] += score_weight

    def _to_slice(self, start: float, end: float) -> slice:
        first, last = (
            max(0, int((x - self.origin) * _SAMPLES_PER_POINT) + 1) for x in (start, end)
        )
        return slice(first, last)

    def add_separator(self, x: float, tolerance: float = 0.0) -> None:
        """Mark as split every pending gap within `tolerance` points of `x`."""
        pending_gaps, self.pending_gaps = self.pending_gaps, []
        for start, end, score_weight in pending_gaps:
            if start - tolerance <= x <= end + tolerance:
                self.open_gaps[self._to_slice(start, end)] -= score_weight
                self.split_gaps[self._to_slice(start, end)] += 0.3 * score_weight
            else:
                self.pending_gaps.append((start, end, score_weight))

    def add_best_separator(self) -> float | None:
        open_gaps, split_gaps, text_coverage = self.open_gaps, self.split_gaps, self.text_coverage
        score = np.where(
            open_gaps > 0.45, open_gaps + np.minimum(split_gaps, open_gaps) - text_coverage, -1
        )
        best = int(score.argmax())
        if score[best] < 0.25:
            return None
        # Within the peak, splitting one more gap outweighs crossing a spanning header.
        peak = _find_true_run(open_gaps > open_gaps[best] - 0.01, best)
        fit = (open_gaps + split_gaps - 0.2 * text_coverage)[peak]
        plateau = _find_true_run(fit > fit.max() - _EPSILON, int(fit.argmax()))
        x: float = (
            self.origin + (peak.start + (plateau.start + plateau.stop - 1) / 2) / _SAMPLES_PER_POINT
        )
        self.add_separator(x)
        open_gaps[peak][plateau] = 0
        return x

    def find_empty_ranges(self, edges: list[float], min_width: float) -> list[float]:
        """Return the centre of each text-free range of at least `min_width` that has no edge."""
        transitions = (
            np.flatnonzero(np.diff(self.text_coverage > _EPSILON)) / _SAMPLES_PER_POINT
            + self.origin
        )
        return [
            (start + end) / 2
            for start, end in pairwise(transitions.tolist())
            if end - start >= min_width
            and self.text_coverage[self._to_slice(start, end)].max() <= _EPSILON
            and not any(start - 1 < edge < end + 1 for edge in edges)
        ]


def _find_true_run(mask: NDArray[np.bool_], index: int) -> slice:
    """Return the run of true values in `mask` that contains `index`."""
    stops = np.flatnonzero(~mask)
    before, after = (
        stops[stops < index].max(initial=-1),
        stops[stops > index].min(initial=len(mask)),
    )
    return slice(int(before) + 1, int(after))


def _find_enclosing_edges(x: float, edges: list[float]) -> tuple[float, float]:
    left = max((edge for edge in edges if edge < x), default=-np.inf)
    return left, min((edge for edge in edges if edge > x), default=np.inf)


def _separates_columns(
    lines: list[TextLine], x: float, ruling_xs: list[float], separators: list[float]
) -> bool:
    """Return whether `x` has cells on both sides. A ruled table requires more evidence."""
    left, right = _find_enclosing_edges(x, ruling_xs + separators)
    pairs, crossing_count = [], 0
    for line in lines:
        words = [word for word in line.words if left < word.centre_x < right]
        pair = next(((a, b) for a, b in pairwise(words) if a.x1 - 0.5 <= x <= b.x0 + 0.5), None)
        if pair and compute_separation(*pair) > 0:
            pairs.append(pair)
        elif words and words[0].x0 < x < words[-1].x1:
            crossing_count += 1
    value_count = sum(
        is_numeric_or_placeholder(a.text) or is_numeric_or_placeholder(b.text) for a, b in pairs
    )
    if len(ruling_xs) > len(separators):
        has_enough_pairs = (
            len(pairs) > 2 or value_count > 1 or (value_count > 0 and len(pairs) == len(lines))
        )
        return (
            len(pairs) > (crossing_count if value_count else 2 * crossing_count)
            and has_enough_pairs
        )
    return len(pairs) > crossing_count or value_count > 0 or len(pairs) > 2 or crossing_count == 0


def _separates_staggered_text(
    lines: list[TextLine], x: float, edges: list[float], em: float
) -> bool:
    """Return whether `x` separates text on different baselines, such as centred group labels."""
    low, high = _find_enclosing_edges(x, edges)
    phrases = [p for line in lines for p in line.phrases if low < p.x0 and p.x1 < high]
    left, right = [p for p in phrases if p.x1 < x], [p for p in phrases if p.x0 > x]
    return sum(any(0.3 < abs(a.centre_y - b.centre_y) / em < 0.85 for b in right) for a in left) > 1
