"""Merging of consecutive lines of a column into wrapped cells."""

from collections import defaultdict
from statistics import fmean, median

from pdfexorcist.analysis.structure.alignment.grid.bands import RuledBands
from pdfexorcist.analysis.structure.alignment.grid.builder import CellCandidate, GridBuilder
from pdfexorcist.analysis.structure.alignment.grid.drawing_order import (
    DrawingOrder,
    StackedPair,
    compute_pitch,
    is_drawn_consecutively,
)
from pdfexorcist.analysis.structure.alignment.grid.header_wrapping import is_wrapped_header
from pdfexorcist.analysis.structure.alignment.grid.line_continuation import (
    SEPARATE_VALUES_SCORE,
    ContinuationScorer,
)
from pdfexorcist.model.text_patterns import (
    are_separate_values,
    is_data_number,
    is_incomplete_text,
    is_numeric_or_placeholder,
)


def merge_wrapped_cells(
    builder: GridBuilder, lines: list[list[CellCandidate]], order: DrawingOrder
) -> list[CellCandidate]:
    """Merge each candidate with the one below it where both are one cell; return the cells."""
    wrap_scorer = _WrapScorer(builder, lines, order)
    boundaries: dict[tuple[int, int], list[StackedPair]] = defaultdict(list)
    for upper, lower in wrap_scorer.pairs:
        if not wrap_scorer.has_ruling_between(upper, lower):
            boundaries[upper.line, lower.line].append((upper, lower))
    merges = [pair for pairs in boundaries.values() for pair in wrap_scorer.select_merges(pairs)]
    first_of: dict[CellCandidate, CellCandidate] = {}
    for upper, lower in sorted(merges, key=lambda pair: pair[1].line):
        first_of[lower] = first_of.get(upper, upper)
    for lower, first in first_of.items():
        first.merge(lower)
    return [cell for line in lines for cell in line if cell not in first_of]


class _WrapScorer:
    """Scores for merging stacked candidates. The weights were fitted on the benchmark corpora."""

    def __init__(
        self, builder: GridBuilder, lines: list[list[CellCandidate]], order: DrawingOrder
    ) -> None:
        self.builder, self.lines = builder, lines
        self.pairs, self.same_cell_pairs = order.pairs, order.same_cell_pairs
        self.cell_by_cell = (
            sum(upper.line >= builder.header_lines for upper, _ in self.same_cell_pairs) > 1
        )
        self.centre_ys = [line[0].parts[0].centre_y for line in lines]
        body = range(builder.header_lines, len(lines))
        self.max_cell_count = max((len(lines[i]) for i in body), default=0)
        self.scorer = ContinuationScorer(builder, lines)
        self.bands = RuledBands(builder, lines, order, self.scorer)
        self.band = self.bands.band_of_line
        self.row_pitch, self.has_spaced_rows = self._estimate_row_pitch()

    def has_ruling_between(self, upper: CellCandidate, lower: CellCandidate) -> bool:
        x = (max(upper.x0, lower.x0) + min(upper.x1, lower.x1)) / 2
        return bool(
            self.builder.horizontal_rulings.find_crossing(
                upper.parts[0].centre_y, lower.parts[0].centre_y, x
            )
        )

    def select_merges(self, pairs: list[StackedPair]) -> list[StackedPair]:
        """Return the `pairs`, all across one line boundary, that are one cell."""
        certain = [pair for pair in pairs if self._is_drawn_as_one_cell(pair)]
        return [
            *certain,
            *(pair for pair in self._select_likely_merges(pairs) if pair not in certain),
        ]

    def _is_drawn_as_one_cell(self, pair: StackedPair) -> bool:
        upper, lower = pair
        return (
            pair in self.same_cell_pairs
            and (upper.line < self.builder.header_lines) == (lower.line < self.builder.header_lines)
            and len(upper.cols) <= len(lower.cols)
            and compute_pitch(pair) < 2.1 * self.builder.em
            and not are_separate_values(upper.text, lower.text)
        )

    def _select_likely_merges(self, pairs: list[StackedPair]) -> list[StackedPair]:
        upper, lower = pairs[0]
        if lower.line < self.builder.header_lines:
            return [
                pair
                for pair in pairs
                if is_wrapped_header(
                    self.builder, self.lines, *pair, is_separate=self._is_separate(pair)
                )
            ]
        if upper.line < self.builder.header_lines:
            return []
        if self.band[upper.line] != self.band[lower.line] or (
            self.builder.compute_ruled_share(self.centre_ys[upper.line], self.centre_ys[lower.line])
            > 0
            and self.builder.ruled_edges
        ):
            # A ruling separates the lines in other columns but not in this one.
            return [pair for pair in pairs if self._continues_across_ruling(pair)]
        if self._is_drawn_as_rows(pairs):
            return []
        score = fmean(self.scorer.score_pair(pair) for pair in pairs) + self._score_layout(pairs)
        return pairs if score > 0 else []

    def _is_drawn_as_rows(self, pairs: list[StackedPair]) -> bool:
        """Return whether other cells are drawn between the `pairs` and their text is complete."""
        if any(is_drawn_consecutively(pair) or is_incomplete_text(pair[0].text) for pair in pairs):
            return False
        upper, lower = (self.lines[cell.line] for cell in pairs[0])
        if self.cell_by_cell and len(upper) > 1 and len(lower) > 1:
            return True
        if lower[0].col == 0 < pairs[0][1].col and upper[0].col > 0:
            # If the band's first label is top-aligned in its row, this label is too.
            first = self.bands.lines_by_band[self.band[lower[0].line]][0]
            if first[0].col == 0 and any(cell.col == pairs[0][1].col for cell in first):
                return True
        return len(pairs) > 1 and self.band[lower[0].line] in self.bands.line_per_row_bands

    def _is_separate(self, pair: StackedPair) -> bool:
        """Return whether `pair` is drawn as two cells or spaced like two rows."""
        if is_drawn_consecutively(pair):
            return False
        as_rows = compute_pitch(pair) > max(1.45 * self.builder.em, 0.95 * self.row_pitch)
        return as_rows or any(
            upper.line < self.builder.header_lines for upper, _ in self.same_cell_pairs
        )

    def _continues_across_ruling(self, pair: StackedPair) -> bool:
        upper, lower = pair
        if is_numeric_or_placeholder(upper.text) and is_numeric_or_placeholder(lower.text):
            return False
        is_near = compute_pitch(pair) < 1.6 * self.builder.em
        has_own_rows = all(len(self.lines[cell.line]) > 1 for cell in pair)
        return is_near and self.scorer.score_pair(pair) > (
            0.7 if has_own_rows else -3 if self.builder.ruled_edges else 0
        )

    def _score_layout(self, pairs: list[StackedPair]) -> float:
        """Return a score above 0 if spacing, rulings and the other columns indicate one row."""
        upper, lower = (self.lines[cell.line] for cell in pairs[0])
        pitch, em = min(map(compute_pitch, pairs)), self.builder.em
        score = -0.4
        is_single_row_band = self.band[upper[0].line] in self.bands.single_row_bands
        if is_single_row_band:
            score += 4.0 if self.builder.ruled_edges else 2.0
        if pitch < 0.88 * self.row_pitch and pitch < 1.6 * em:
            score += 3.2
        elif pitch > 1.15 * self.row_pitch or pitch > 2.1 * em:
            score -= 1.0 if is_single_row_band else 4.0
        elif self.has_spaced_rows and not is_single_row_band:
            score -= 2.0
        elif pitch > 1.5 * em:
            score -= 0.5
        if self.cell_by_cell and not any(map(is_drawn_consecutively, pairs)):
            score -= 2.5
        shared = len(pairs) / max(len(upper), len(lower), 1)
        if min(len(upper), len(lower)) >= self.max_cell_count and shared == 1:
            score -= 1.5
        elif lower[0].col > 0 and upper[0].col == 0 and len(lower) < len(upper):
            score += 0.5
        if any(
            is_data_number(a.text)
            and is_data_number(b.text)
            and self.scorer.score_pair((a, b)) == SEPARATE_VALUES_SCORE
            for a, b in pairs
        ):
            score -= 1.0 if is_single_row_band else 3.0
        return score

    def _estimate_row_pitch(self) -> tuple[float, bool]:
        """Return the row pitch in points, and whether wrapped lines have a smaller pitch."""
        pitches: dict[int, float] = {}
        for pair in self.pairs:
            if pair[0].line >= self.builder.header_lines:
                pitches[pair[1].line] = min(compute_pitch(pair), pitches.get(pair[1].line, 1e9))
        starts = [
            line_pitch
            for line_index, line_pitch in pitches.items()
            if len(self.lines[line_index]) >= max(2, 0.7 * self.max_cell_count)
        ]
        if not starts:
            return 1.2 * self.builder.em, False
        pitch = median(starts)
        has_values = any(
            is_data_number(b.text)
            for line in self.lines[self.builder.header_lines :]
            for b in line[1:]
        )
        wide = [line_pitch for line_pitch in starts if line_pitch > 1.2 * pitch]
        tight = [
            p
            for p in self.pairs
            if p[0].line >= self.builder.header_lines and compute_pitch(p) <= 1.2 * pitch
        ]
        if not has_values and wide and tight and fmean(map(self.scorer.score_pair, tight)) > 0:
            pitch = median(wide)
        return pitch, sum(
            0.8 * self.builder.em < line_pitch < 0.88 * pitch for line_pitch in pitches.values()
        ) > 0
