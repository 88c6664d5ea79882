"""The text lines of an unruled table, and how another line fits their columns."""

from pdfexorcist.analysis.structure.oriented_page import OrientedPage
from pdfexorcist.analysis.structure.phrases import Phrase, TextLine, find_gaps
from pdfexorcist.analysis.structure.prose import ProseDetector, is_prose_length
from pdfexorcist.model.geometry import Box, enclose_boxes
from pdfexorcist.model.text_patterns import (
    is_data_number,
    is_numeric_or_placeholder,
)

type ColumnGap = tuple[float, float]


class Region:
    """Text lines, with the gaps between columns that all of them leave open."""

    def __init__(
        self,
        page: OrientedPage,
        prose: ProseDetector,
        assigned: set[Phrase],
        lines: list[TextLine],
        framed: bool = False,
    ) -> None:
        self.page, self.prose, self.assigned = page, prose, assigned
        self.lines = list(lines)
        densest_line = max(lines, key=lambda line: (len(line.phrases), line.number_count))
        self.column_gaps = find_gaps(densest_line) or [(densest_line.x1, densest_line.x1)]
        self.x0, self.x1 = densest_line.x0, densest_line.x1
        self.em = densest_line.size
        # Row labels and their enumerators are left of `values_start`.
        first_value = next(
            (p for p in densest_line.phrases[1:] if is_numeric_or_placeholder(p.text)), None
        )
        self.values_start = (first_value or densest_line.phrases[:2][-1]).x0
        self.numeric = first_value is not None
        self.labelled = not is_numeric_or_placeholder(densest_line.phrases[0].text)
        self.framed = framed and self.labelled
        for line in lines:
            self.narrow_gaps(line)

    @property
    def phrases(self) -> list[Phrase]:
        return [phrase for line in self.lines for phrase in line.phrases]

    @property
    def box(self) -> Box:
        return enclose_boxes(phrase.box for phrase in self.phrases)

    @property
    def starts_with_numbers(self) -> bool:
        return self.lines[0].number_count > 0 and not is_numeric_or_placeholder(
            self.lines[0].phrases[0].text
        )

    @property
    def is_only_header(self) -> bool:
        return len(self.lines) < 5 and not any(line.number_count for line in self.lines)

    def is_single_phrase(self, line: TextLine) -> bool:
        """Return whether `line` is one phrase, or a list marker and text in the stub column."""
        if len(line.phrases) == 1:
            return True
        first, last = line.phrases[0], line.phrases[-1]
        return (
            len(line.phrases) == 2
            and self.numeric
            and last.x0 < first.x0 + 4 * self.em < self.values_start - 4 * self.em
        )

    def has_values(self, line: TextLine) -> bool:
        return any(is_numeric_or_placeholder(phrase.text) for phrase in line.phrases[1:])

    def is_header(self, line: TextLine) -> bool:
        return (
            self.numeric
            and not self.is_single_phrase(line)
            and not any(
                is_data_number(p.text) or (is_numeric_or_placeholder(p.text) and len(p.text) < 4)
                for p in line.phrases[1:]
            )
        )

    def count_blocked_gaps(self, phrase: Phrase) -> int:
        """Return the number of column gaps that `phrase` covers completely."""
        return sum(phrase.x0 < a + 1 and phrase.x1 > b - 1 for a, b in self.column_gaps)

    def count_line_blocked_gaps(self, line: TextLine) -> int:
        return sum(self.count_blocked_gaps(phrase) for phrase in line.phrases)

    def fits_columns(self, line: TextLine) -> bool:
        return self.count_line_blocked_gaps(line) <= len(self.column_gaps) / 3 and not any(
            is_prose_length(phrase) and self.count_blocked_gaps(phrase) > 1
            for phrase in line.phrases
        )

    def spans_columns(self, line: TextLine) -> bool:
        """Return whether `line` can be group headers, none of which starts in the stub column."""
        start, end = self.column_gaps[0]
        leaves_stub = any(p.x0 < start - self.em and p.x1 > end for p in line.phrases)
        has_many_phrases = len(line.phrases) > max(3, len(self.column_gaps) / 2)
        return line.x1 < self.x1 + 3 * self.em and (has_many_phrases or not leaves_stub)

    def narrow_gaps(self, line: TextLine) -> None:
        if not self.is_single_phrase(line):
            self.column_gaps += [
                (start, min(end, self.x0)) if start < self.x0 else (max(start, self.x1), end)
                for start, end in find_gaps(line)
                if start < self.x0 or end > self.x1
            ]
            self.column_gaps = sorted(
                {part for gap in self.column_gaps for part in _subtract_line(gap, line)}
            )
            self.x0, self.x1 = min(self.x0, line.x0), max(self.x1, line.x1)


def _subtract_line(column_gap: ColumnGap, line: TextLine) -> list[ColumnGap]:
    """Return the parts of `column_gap` that `line` leaves free, or all of it if `line` spans it."""
    start, end = column_gap
    parts = []
    for phrase in line.phrases:
        if phrase.x1 > start and phrase.x0 < end:
            parts.append((start, phrase.x0))
            start = phrase.x1
    return [(a, b) for a, b in [*parts, (start, end)] if b - a > 2] or [column_gap]
