"""Detection of unruled tables by growing a seed line while its column gaps stay aligned."""

from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from pdfexorcist.analysis.structure.alignment.regions.boundaries import ends_table
from pdfexorcist.analysis.structure.alignment.regions.region import Region
from pdfexorcist.analysis.structure.oriented_page import OrientedPage
from pdfexorcist.analysis.structure.phrases import Phrase, TextLine, find_lines
from pdfexorcist.analysis.structure.prose import ProseDetector, is_prose_length
from pdfexorcist.model.text_patterns import (
    FOOTNOTE_START,
    is_numeric_or_placeholder,
)

UP, DOWN = -1, 1


def find_seed_lines(
    page: OrientedPage, prose: ProseDetector, assigned: set[Phrase]
) -> list[TextLine]:
    """Return the unassigned lines that could be table rows, most numeric first."""
    unassigned = (p for p in page.phrases if p not in assigned and p not in prose.phrases)
    lines = [part for line in find_lines(unassigned) for part in prose.split_at_gutters(line)]
    rows = [line for line in lines if len(line.phrases) > 1]
    return sorted(rows, key=lambda line: (-line.number_count, -len(line.phrases)))


class GrowingRegion(Region):
    """Text lines that grow vertically while the gaps between their columns stay open."""

    def include_wrapped_label(self) -> None:
        """Extend the region left over a wrapped label that is vertically centred on the seed."""
        seed = self.lines[0]
        near = self.page.find_phrases_between(
            seed.centre_y - 1.2 * self.em, seed.centre_y + 1.2 * self.em
        )
        left = [
            p
            for p in near
            if p.x1 < self.x0
            and self._is_near(p)
            and not self.prose.is_gutter_between(p, seed.phrases[0])
        ]
        if (
            not self.labelled
            and left
            and not any(is_numeric_or_placeholder(phrase.text) for phrase in left)
        ):
            self.column_gaps.insert(0, (max(phrase.x1 for phrase in left), self.x0))
            self.x0, self.values_start = min(phrase.x0 for phrase in left), self.x0
            self.labelled = True

    def include_group_labels(self) -> None:
        """Add labels on the left, at any distance, that are drawn between the region's rows."""
        box, word_indexes = (
            self.box,
            [word.index for phrase in self.phrases for word in phrase.words],
        )
        left = [
            p
            for p in self.page.find_phrases_between(box.top, box.bottom)
            if p.x1 < box.x0
            and p not in self.assigned
            and not self.prose.is_gutter_between(p, self.phrases[0])
        ]
        interleaved = [
            p for p in left if min(word_indexes) - 12 < p.words[0].index < max(word_indexes)
        ]
        if (
            len(interleaved) == len(left) > 1
            and self.prose.phrases.isdisjoint(left)
            and not any(
                is_numeric_or_placeholder(phrase.text) or phrase.words[0].turn for phrase in left
            )
            and any(p.words[0].index > min(word_indexes) for p in left)
        ):
            self.lines = find_lines(self.phrases + left)

    def grow_down(self, edge: float | None = None) -> None:
        """Add the rows below. `edge` is the y of a ruling that may be the bottom border."""
        pending: list[TextLine] = []
        last = self.lines[-1]
        for line in self._iterate_adjacent_lines(DOWN):
            gap = (line.top - (last.bottom if edge is None or pending else edge)) / self.em
            if gap > (2.8 if edge is None else 1.1) or ends_table(self, line, last):
                break
            if self.is_single_phrase(line) and gap < -0.1 and edge is None and not pending:
                self._add_lines([line], DOWN)  # part of a vertically centred cell
            elif self.is_single_phrase(line):
                if len(pending) > 3 or not self._may_be_single_cell_row(line):
                    break
                pending.append(line)
                if len(pending) == 1 and edge is None and self._is_wrapped_line(last, line):
                    self._add_lines([pending.pop()], DOWN)
            elif self.fits_columns(line) and not self._starts_new_table(line, gap, bool(pending)):
                is_uncertain = edge is not None or gap > 1.7
                if is_uncertain and (
                    self.count_line_blocked_gaps(line) or self.numeric != self.has_values(line)
                ):
                    break
                self._add_lines([*pending, line], DOWN)
                pending, edge = [], None
            else:
                break
            last = line

    def grow_up(self, edge: float | None = None) -> None:
        """Add the rows and headers above. `edge` is the y of a possible top border."""
        pending: list[TextLine] = []
        last = self.lines[0]
        in_header = self.is_header(last) and (
            2 * len(last.phrases) > len(self.column_gaps) or last.phrases[0].bold
        )
        for line in self._iterate_adjacent_lines(UP):
            gap = ((last.top if edge is None or pending else edge) - line.bottom) / self.em
            is_ruled = (
                self.page.horizontal_rulings.compute_coverage(
                    line.centre_y, last.centre_y, self.x0, self.x1
                )
                > 0.95
            )
            if gap > (1.2 if edge is not None else 1.5 if in_header else 2.8):
                break
            if ends_table(self, line, last):
                break
            over_values = line.x0 > self.column_gaps[0][0] and line.x1 > self.values_start
            if self.is_single_phrase(line) and not (
                over_values and self._is_spanning_header(line, last, is_ruled)
            ):
                if (gap < -0.1 and not pending) or (
                    in_header and not is_ruled and self._starts_stub(line, last)
                ):
                    self._add_lines([line], UP)
                elif in_header or len(pending) > 2 or not self._may_be_single_cell_row(line):
                    break
                else:
                    pending.append(line)
            elif not (self.fits_columns(line) or self.spans_columns(line)) or (
                in_header and not over_values and self._precedes_header(line, gap, is_ruled)
            ):
                break
            else:
                self._add_lines([*pending, line], UP)
                in_header = in_header or self.is_header(line)
                pending, edge = [], None
            last = line

    def _iterate_adjacent_lines(self, direction: int) -> Iterator[TextLine]:
        """Yield the next lines in `direction` in this text column, up to another table."""
        current_y = self.lines[-1 if direction == DOWN else 0].centre_y
        seen = set(self.phrases)
        while True:
            low, high = sorted((current_y, current_y + direction * 5 * self.em))
            near = [
                p
                for p in self.page.find_phrases_between(low, high)
                if p not in seen and self._is_near(p)
            ]
            parts = (
                part
                for x in find_lines(near)[::direction]
                for part in self.prose.split_at_gutters(x)
            )
            line = next((part for part in parts if part.x1 > self.x0 and part.x0 < self.x1), None)
            if line is None or not self.assigned.isdisjoint(line.phrases):
                return
            seen.update(line.phrases)
            current_y = line.centre_y
            yield line

    def _is_near(self, phrase: Phrase) -> bool:
        """Return whether `phrase` overlaps the region's x range or could start a new column."""
        outside = max(self.x0 - phrase.x1, phrase.x0 - self.x1)
        if outside < 0:
            return True
        unassigned = phrase not in self.assigned and phrase not in self.prose.phrases
        max_distance = 0 if self.framed else 60 if phrase.x0 < self.x0 and not self.labelled else 16
        return unassigned and not phrase.words[0].turn and outside < max_distance * self.em

    def _precedes_header(self, line: TextLine, gap: float, is_ruled: bool) -> bool:
        """Return whether `line`, above the header, is a data row or running head instead."""
        if line.number_count > 1:
            return True
        has_similar_count = len(line.phrases) > min(2, len(self.column_gaps))
        return is_ruled and (
            gap > 0.9 or not has_similar_count or any(map(is_prose_length, line.phrases))
        )

    def _is_spanning_header(self, line: TextLine, below: TextLine, is_ruled: bool) -> bool:
        """Return whether single-phrase `line` is a column header rather than a centred title."""
        if line.x1 > self.x1 + 2 * self.em:
            return False
        if is_ruled:
            rulings = self.page.horizontal_rulings.find_crossing(
                line.centre_y, below.centre_y, line.x0
            )
            is_centred_title = any(
                abs(line.x0 + line.x1 - r.start - r.end) < 3 * self.em for r in rulings
            )
            over_values = abs(line.x0 + line.x1 - self.column_gaps[0][1] - self.x1) < 4 * self.em
            in_last_column = line.x0 > (self.x0 + self.x1) / 2 and len(self.column_gaps) == 1
            if is_centred_title or not (
                in_last_column or (over_values and len(self.column_gaps) > 1)
            ):
                return False
        elif (
            self.page.horizontal_rulings.compute_coverage(
                line.centre_y, below.centre_y, line.x0, line.x1
            )
            > 0.9
        ):
            return True
        centred = abs(line.x0 + line.x1 - self.x0 - self.x1) < 2 * self.em
        is_close = below.top - line.bottom < 0.9 * self.em
        return is_close and not centred and line.size < 1.15 * self.em

    def _may_be_single_cell_row(self, line: TextLine) -> bool:
        """Return whether single-phrase `line` can be a section title or part of a wrapped cell."""
        is_sentence = len(line.words) > 6 and line.text.endswith(".")
        if (
            line.size > 1.3 * self.em
            or FOOTNOTE_START.match(line.text)
            or (is_sentence and self.numeric)
        ):
            return False
        if not self.count_line_blocked_gaps(line):
            return line.x0 > self.x0 - 3 * self.em
        return line.x1 - line.x0 < 0.8 * (self.x1 - self.x0) and not line.text.endswith(".")

    def _is_wrapped_line(self, above: TextLine, line: TextLine) -> bool:
        phrase = line.phrases[0]
        in_labels = phrase.x0 < self.column_gaps[0][0]
        return (
            line.top - above.bottom < 0.45 * self.em
            and not self.count_blocked_gaps(phrase)
            and abs(line.size - above.size) < 0.06 * self.em
            and not self.page.horizontal_rulings.find_crossing(
                above.centre_y, line.centre_y, phrase.centre_x
            )
            and (phrase.text[0].islower() or not in_labels or phrase.x0 > above.x0 + 0.4 * self.em)
        )

    def _starts_stub(self, line: TextLine, below: TextLine) -> bool:
        """Return whether single-phrase `line` is the first line of the stub header."""
        is_sentence = line.text[-1] in ".:" or not self.prose.phrases.isdisjoint(line.phrases)
        if is_sentence or self.count_line_blocked_gaps(line):
            return False
        if below.x0 > self.column_gaps[0][0]:  # vertically centred in a two-level header
            return below.top - line.bottom < 0.3 * self.em and line.x0 > self.x0 - self.em
        word_indexes = [word.index for word in below.words]
        cell_by_cell = word_indexes[-1] - word_indexes[0] >= len(word_indexes)
        is_consecutive = cell_by_cell and word_indexes[0] == line.words[-1].index + 1
        return self._is_wrapped_line(line, below) or (
            is_consecutive and below.top - line.bottom < 0.3 * self.em
        )

    def _starts_new_table(self, line: TextLine, gap: float, after_title: bool) -> bool:
        """Return whether `line` is a header row after data rows and a title or a larger `gap`."""
        recent = self.lines[-4:]
        if len(recent) < 3 or not any(row.number_count for row in recent):
            return False
        median_gap = median(b.top - a.bottom for a, b in pairwise(recent)) / self.em
        return self.is_header(line) and (after_title or gap > median_gap + 0.6)

    def _add_lines(self, lines: list[TextLine], direction: int) -> None:
        self.lines = self.lines + lines if direction == DOWN else lines[::-1] + self.lines
        for line in lines:
            self.numeric = self.numeric or line.number_count > 0
            self.narrow_gaps(line)
