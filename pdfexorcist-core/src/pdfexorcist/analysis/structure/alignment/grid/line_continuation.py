"""Textual evidence that a phrase continues the phrase above it."""

from collections import Counter
from itertools import pairwise

from pdfexorcist.analysis.structure.alignment.grid.builder import CellCandidate, GridBuilder
from pdfexorcist.analysis.structure.alignment.grid.drawing_order import StackedPair
from pdfexorcist.model.text_patterns import (
    CJK,
    are_separate_values,
    is_data_number,
    is_incomplete_text,
    is_list_marker,
    is_numeric_or_placeholder,
)

SEPARATE_VALUES_SCORE = -5.0


class ContinuationScorer:
    def __init__(self, builder: GridBuilder, lines: list[list[CellCandidate]]) -> None:
        self.builder, self.lines = builder, lines
        self.lower_case_columns = self._find_lower_case_columns()
        self.label_starts = Counter(
            round(line[0].x0)
            for above, line in pairwise(lines[builder.header_lines :])
            if len(above) > 1 and len(line) > 1
        )
        body = [cell for line in lines[builder.header_lines :] for cell in line]
        later_words = [w.text for b in body for w in b.parts[0].words[1:] if w.text.isalpha()]
        self.is_sentence_case = sum(word.istitle() for word in later_words) < 0.15 * len(
            later_words
        )

    def score_pair(self, pair: StackedPair) -> float:
        """Return a score above 0 if the lower phrase of `pair` continues the upper one."""
        upper, lower = pair[0].parts[0], pair[1].parts[0]
        value_count = is_numeric_or_placeholder(upper.text) + is_numeric_or_placeholder(lower.text)
        if is_incomplete_text(upper.text):
            score = 2.5
        elif value_count == 2:
            return SEPARATE_VALUES_SCORE if are_separate_values(upper.text, lower.text) else -1.5
        else:
            score = -float(value_count)
        if upper.text == lower.text:
            score -= 2.0
        if upper.bold != lower.bold or upper.text.endswith(":"):
            score -= 1.5
        if len(pair[0].cols) != len(pair[1].cols):
            score -= 1.0
        return score + self._score_first_word(pair) + self._score_geometry(pair)

    def _score_first_word(self, pair: StackedPair) -> float:
        """Score the letter case and punctuation at the start of the lower phrase."""
        upper, lower = pair[0].parts[0], pair[1].parts[0]
        if lower.text[0].islower():
            return 0.3 if pair[1].col in self.lower_case_columns else 2.0
        if lower.text[0] == "(" and upper.text[0] != "(":
            return 1.5
        capitalised = lower.text[0].isupper() and lower.text[1:2].islower()
        return (
            -1.0
            if is_list_marker(lower.words[0].text) or (self.is_sentence_case and capitalised)
            else 0.0
        )

    def has_room_for_next_word(self, pair: StackedPair) -> bool:
        upper, lower = pair[0].parts[0], pair[1].parts[0]
        start, end = (
            self.builder.text_extents[pair[0].col][0],
            self.builder.text_extents[pair[0].last_col][1],
        )
        next_word_width = upper.size if CJK.match(lower.text) else lower.words[0].x1 - lower.x0
        return end - start - upper.width - next_word_width > 1.3 * upper.size

    def _score_geometry(self, pair: StackedPair) -> float:
        """Score the free width on the upper line and the indentation of the lower one."""
        upper, lower = pair[0].parts[0], pair[1].parts[0]
        em, start, has_room = (
            upper.size,
            self.builder.text_extents[pair[0].col][0],
            self.has_room_for_next_word(pair),
        )
        score = -1.5 if has_room else 0.6 if len(upper.text) > 14 else 0.0
        if pair[0].col == 0 and abs(upper.centre_x - lower.centre_x) > 1:
            indent = (lower.x0 - upper.x0) / em
            has_row_indent = self.label_starts[round(lower.x0)] > 1
            if (has_room or has_row_indent) and indent > 0.4 and upper.x0 - start < 0.4 * em:
                score -= 1.3  # section title above its first row label
            elif indent < -0.4 and abs(upper.x1 - lower.x1) > 1:
                score -= 1.5
        return score

    def _find_lower_case_columns(self) -> set[int]:
        """Return the columns whose cells start in lower case even where a row starts."""
        body = self.lines[self.builder.header_lines :]
        starts = [next((line for line in body if len(line) > 1), [])]
        starts += [
            line
            for above, line in pairwise(body)
            if all(
                sum(is_data_number(b.text) for b in other_line[1:]) * 2 >= len(other_line)
                for other_line in (above, line)
            )
        ]
        first = {
            cell.col
            for cell in starts[0]
            if cell.text[0].islower()
            and not any(
                cell.col == above.col for line in body[: body.index(starts[0])] for above in line
            )
        }
        later = Counter(cell.col for line in starts[1:] for cell in line if cell.text[0].islower())
        return first | {col for col, count in later.items() if count > 1}
