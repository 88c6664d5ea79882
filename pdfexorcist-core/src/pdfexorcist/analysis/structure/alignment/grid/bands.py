"""Classification of the lines between two rulings as one wrapped row or several rows."""

from collections import Counter, defaultdict
from itertools import pairwise
from statistics import fmean

from pdfexorcist.analysis.structure.alignment.grid.builder import CellCandidate, GridBuilder
from pdfexorcist.analysis.structure.alignment.grid.drawing_order import (
    DrawingOrder,
    StackedPair,
    compute_pitch,
    is_drawn_consecutively,
)
from pdfexorcist.analysis.structure.alignment.grid.line_continuation import ContinuationScorer
from pdfexorcist.model.text_patterns import is_numeric_or_placeholder


class RuledBands:
    def __init__(
        self,
        builder: GridBuilder,
        lines: list[list[CellCandidate]],
        order: DrawingOrder,
        scorer: ContinuationScorer,
    ) -> None:
        self.builder, self.lines, self.order, self.scorer = builder, lines, order, scorer
        self.pairs_by_lower_line: dict[int, list[StackedPair]] = defaultdict(list)
        for pair in order.pairs:
            self.pairs_by_lower_line[pair[1].line].append(pair)
        self.band_of_line = [0]
        for above, below in pairwise(line[0].parts[0].centre_y for line in lines):
            self.band_of_line.append(
                self.band_of_line[-1] + (builder.compute_ruled_share(above, below) > 0.45)
            )
        self.lines_by_band: dict[int, list[list[CellCandidate]]] = defaultdict(list)
        for line_index in range(builder.header_lines, len(lines)):
            self.lines_by_band[self.band_of_line[line_index]].append(lines[line_index])
        self.line_per_row_bands = {
            key for key, band in self.lines_by_band.items() if self._has_line_per_row(band)
        }
        """Indexes of the bands in which each line is a row."""
        self.single_row_bands = self._find_single_row_bands()

    def _find_single_row_bands(self) -> set[int]:
        """Return the bands that are one row each, or none if most bands hold several rows."""
        lines_by_band = self.lines_by_band
        single = {
            key
            for key in lines_by_band.keys() - self.line_per_row_bands
            if not self._has_multiple_rows(lines_by_band[key])
        }
        has_enough_bands = len(lines_by_band) >= (2 if self.builder.ruled_edges else 3)
        with_rows = [
            key for key, lines in lines_by_band.items() if any(len(line) > 1 for line in lines)
        ]
        is_row_ruled = has_enough_bands and len(single.intersection(with_rows)) >= 0.6 * len(
            with_rows
        )
        return single if is_row_ruled else set()

    def _find_pairs_in(self, lines: list[list[CellCandidate]]) -> list[StackedPair]:
        pairs = (pair for line in lines for pair in self.pairs_by_lower_line[line[0].line])
        return [pair for pair in pairs if pair[0].line >= lines[0][0].line]

    def _has_line_per_row(self, lines: list[list[CellCandidate]]) -> bool:
        """Return whether all columns break on the same lines although they are not full."""
        rows = [line for line in lines if len(line) > 1]
        sizes = Counter(cell.col for line in rows for cell in line)
        full = {col for col, size in sizes.items() if size == len(rows)}
        if len(rows) < max(3, 0.6 * len(lines)) or len(full) < 2 or sizes.keys() - full - {0}:
            return False
        pairs = self._find_pairs_in(rows)
        return not any(pair in self.order.same_cell_pairs for pair in pairs) and (
            3 * len({pair[1].line for pair in pairs if self.scorer.has_room_for_next_word(pair)})
            >= len(rows)
            or all(len(upper.parts[0].words) == 1 for upper, _ in pairs)
        )

    def _has_resumed_column(self, lines: list[list[CellCandidate]]) -> bool:
        """Return whether a column restarts after blank lines, on a line with another column."""
        pairs = self._find_pairs_in(lines)
        return any(
            compute_pitch(pair) > 2 * self.builder.em
            and not is_drawn_consecutively(pair)
            and len(self.lines[pair[1].line]) > 1
            and any(
                other[1].line == pair[1].line and other[0].line > pair[0].line for other in pairs
            )
            for pair in pairs
        )

    def _has_multiple_rows(self, lines: list[list[CellCandidate]]) -> bool:
        """Return whether the `lines` of one band are more than one row."""
        if len(lines) < 2:
            return False
        cells = [cell for line in lines for cell in line if cell.col]
        values = Counter(
            b.col for b in cells if is_numeric_or_placeholder(b.text) and b.text[0] not in "([±"
        )
        if sum(count > 1 for count in values.values()) >= max(1, 0.3 * (self.builder.n_cols - 1)):
            return True
        if self._has_resumed_column(lines):
            return True
        new_row_count = sum(self._starts_new_row(line, lines[0][0].line) for line in lines[1:])
        if self.builder.ruled_edges:
            return (
                new_row_count > max(1, 0.7 * (len(lines) - 1))
                and sum(line[0].col == 0 for line in lines) > 2
            )
        return new_row_count > 0.4 * (len(lines) - 1)

    def _starts_new_row(self, line: list[CellCandidate], first_line: int) -> bool:
        """Return whether `line` has several phrases and none continues the phrase above it."""
        pairs = [
            pair for pair in self.pairs_by_lower_line[line[0].line] if pair[0].line >= first_line
        ]
        return (
            len(pairs) > 1
            and all(self.scorer.score_pair(pair) < 0.7 for pair in pairs)
            and fmean(map(self.scorer.score_pair, pairs)) < 0
        )
