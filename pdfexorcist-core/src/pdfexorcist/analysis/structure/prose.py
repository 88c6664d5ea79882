"""Detection of paragraphs and of the gutters between a page's text columns."""

import re
from collections.abc import Iterator
from itertools import pairwise

from pdfexorcist.analysis.structure.oriented_page import OrientedPage
from pdfexorcist.analysis.structure.phrases import Phrase, TextLine
from pdfexorcist.analysis.structure.rulings import Segment, SegmentIndex
from pdfexorcist.model.geometry import enclose_boxes
from pdfexorcist.model.text_patterns import CJK, is_list_marker, is_numeric_or_placeholder

_SENTENCE_END = re.compile(r"[a-z]{2}[.?!]$")
_LETTERS_END = re.compile(r"[a-zA-Z][,;:]?$")


def is_prose_length(phrase: Phrase) -> bool:
    """Return whether `phrase` is long enough to be a line of a paragraph."""
    return phrase.width > 11 * phrase.size and (
        sum(word.text[0].isalpha() for word in phrase.words) >= 4 or bool(CJK.search(phrase.text))
    )


class ProseDetector:
    """The paragraphs of a page, the set of their `phrases`, and the `gutters` beside them."""

    def __init__(self, page: OrientedPage) -> None:
        self._page = page
        runs = _merge_justified_phrases(page.phrases)
        self.paragraphs = [
            stack for stack in _find_line_stacks(list(runs)) if self._is_paragraph(stack)
        ]
        self.phrases = {part for lines in self.paragraphs for run in lines for part in runs[run]}
        self.gutters = SegmentIndex(
            gutter
            for lines in self.paragraphs
            if len(lines) > 2
            for gutter in self._find_gutters(lines)
        )

    def is_gutter_between(self, left: Phrase, right: Phrase) -> bool:
        return bool(self.gutters.find_crossing(left.x1, right.x0, left.centre_y))

    def split_at_gutters(self, line: TextLine) -> list[TextLine]:
        """Split `line` into one line for each text column of the page."""
        groups = [[line.phrases[0]]]
        for left, right in pairwise(line.phrases):
            if self.is_gutter_between(left, right):
                groups.append([])
            groups[-1].append(right)
        return [line] if len(groups) == 1 else [TextLine(group) for group in groups]

    def _is_paragraph(self, stack: list[Phrase]) -> bool:
        """Return whether `stack` is a paragraph rather than a column of long labels."""
        if len(stack) < 2 or self._is_drawn_as_cell(stack):
            return False
        lowercase_start_count = sum(
            not (p.text[0].isupper() or p.text[0].isdigit()) for p in stack[1:]
        )
        if lowercase_start_count < 0.4 * (len(stack) - 1) and not _is_justified(stack):
            return False
        value_line_count = sum(self._has_value_beside(phrase) for phrase in stack)
        return value_line_count == 0 or (len(stack) > 3 and value_line_count < 0.3 * len(stack))

    def _is_drawn_as_cell(self, stack: list[Phrase]) -> bool:
        """Return whether `stack` is drawn consecutively with text on its left or right.

        Producers draw a table cell by cell, but prose column by column.
        """
        word_indexes = [word.index for phrase in stack for word in phrase.words]
        if len(stack) <= 12 and max(word_indexes) - min(word_indexes) <= len(word_indexes) + 3:
            return bool(self._find_row_neighbours(stack))
        # Stacked cells, each drawn consecutively with a short neighbour in its row.
        neighbours = sum(
            any(not is_prose_length(p) for p in self._find_row_neighbours([each])) for each in stack
        )
        return not _is_justified(stack) and neighbours >= max(2, 0.4 * len(stack))

    def _find_row_neighbours(self, stack: list[Phrase]) -> list[Phrase]:
        word_indexes = [word.index for phrase in stack for word in phrase.words]
        box = enclose_boxes(phrase.box for phrase in stack)
        same_height = self._page.find_phrases_between(
            box.top - 0.5 * stack[0].size, box.bottom + 0.5 * stack[0].size
        )
        before = [
            p for p in same_height if p.x1 < box.x0 and p.words[-1].index == min(word_indexes) - 1
        ]
        after = [
            p for p in same_height if p.x0 > box.x1 and p.words[0].index == max(word_indexes) + 1
        ]
        return [phrase for phrase in before + after if not is_list_marker(phrase.text)]

    def _has_value_beside(self, phrase: Phrase) -> bool:
        same_height = self._page.find_phrases_between(phrase.centre_y - 1.5, phrase.centre_y + 1.5)
        after = min((p for p in same_height if p.x0 > phrase.x1), key=lambda p: p.x0, default=None)
        return after is not None and is_numeric_or_placeholder(after.text)

    def _find_gutters(self, paragraph: list[Phrase]) -> Iterator[Segment]:
        """Yield the gutters beside `paragraph`, extended vertically to crossing text or rulings."""
        page, box = self._page, enclose_boxes(phrase.box for phrase in paragraph)
        neighbours = page.find_phrases_between(box.top, box.bottom)
        for x, occupied in (
            (
                box.x0 - 0.4 * page.em,
                any(p.x1 < box.x0 and p.width > 3 * p.size for p in neighbours),
            ),
            (box.x1 + 0.4 * page.em, any(p.x0 > box.x1 for p in neighbours)),
        ):
            if occupied:
                obstacle_ys = [p.centre_y for p in page.phrases if p.x0 < x < p.x1]
                obstacle_ys += [
                    s.position for s in page.horizontal_rulings if s.start < x - 4 and s.end > x + 4
                ]
                middle = (box.top + box.bottom) / 2
                top = max((y for y in obstacle_ys if y < middle), default=page.box.top)
                bottom = min((y for y in obstacle_ys if y >= middle), default=page.box.bottom)
                yield Segment(x, top + 1, bottom - 1)


def _is_justified(stack: list[Phrase]) -> bool:
    right = max(phrase.x1 for phrase in stack)
    return sum(right - phrase.x1 < 1 for phrase in stack) >= max(3, 0.6 * len(stack))


def _merge_justified_phrases(phrases: list[Phrase]) -> dict[Phrase, list[Phrase]]:
    """Map each phrase merged across justified spaces to its parts, from top to bottom."""
    groups: list[list[Phrase]] = []
    for phrase in sorted(phrases, key=lambda phrase: phrase.words[0].index):
        if groups and _is_stretched_space(groups[-1][-1], phrase):
            groups[-1].append(phrase)
        else:
            groups.append([phrase])
    runs = (
        (Phrase([word for part in group for word in part.words]) if group[1:] else group[0], group)
        for group in groups
    )
    return dict(sorted(runs, key=lambda run: run[0].centre_y))


def _is_stretched_space(left: Phrase, right: Phrase) -> bool:
    gap = (right.x0 - left.x1) / left.size
    if abs(left.centre_y - right.centre_y) > 0.2 * left.size or gap < 0:
        return False
    if _SENTENCE_END.search(left.text):
        return gap < 3.2 and right.text[0].isalpha()
    return gap < 1.5 and right.text[0].islower() and _LETTERS_END.search(left.text) is not None


def _find_line_stacks(phrases: list[Phrase]) -> list[list[Phrase]]:
    """Group consecutive prose-length lines of similar width; the last line may be short."""
    stacks: list[list[Phrase]] = []
    open_stacks: list[list[Phrase]] = []
    for phrase in phrases:
        open_stacks = [
            s for s in open_stacks if phrase.centre_y - s[-1].centre_y < 2.3 * phrase.size
        ]
        above = next((stack for stack in open_stacks if _continues_stack(stack[-1], phrase)), None)
        if above is not None:
            above.append(phrase)
            if not is_prose_length(phrase):
                open_stacks.remove(above)
        elif is_prose_length(phrase):
            stacks.append([phrase])
            open_stacks.append(stacks[-1])
    return stacks


def _continues_stack(above: Phrase, phrase: Phrase) -> bool:
    em = above.size
    return (
        phrase.centre_y - above.centre_y > 0.7 * em
        and abs(phrase.size - em) < 0.12 * em
        and -3.1 * em < phrase.x0 - above.x0 < 2.1 * em
        and phrase.x1 - above.x1 < 5 * em
        and (
            is_prose_length(phrase)
            or (not phrase.text[0].isupper() and not is_numeric_or_placeholder(phrase.text))
        )
    )
