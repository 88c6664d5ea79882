"""Cell evidence from content-stream order: most producers draw one whole cell at a time."""

from collections import defaultdict
from itertools import pairwise

from pdfexorcist.analysis.structure.alignment.grid.builder import CellCandidate
from pdfexorcist.analysis.structure.phrases import Phrase, TextLine, Word
from pdfexorcist.model.text_patterns import are_separate_values

type StackedPair = tuple[CellCandidate, CellCandidate]


def close_justified_gaps(lines: list[TextLine]) -> list[TextLine]:
    """Merge the phrases of narrow justified cells, whose stretched spaces resemble column gaps."""
    words = {word.index: word for line in lines for word in line.words}
    ends = defaultdict(set)
    for phrase in (phrase for line in lines for phrase in line.phrases):
        ends[round(phrase.x0, 1)].add(round(phrase.x1))
    # Cells of a column share x0 and differ in x1; last words of justified lines share x1.
    column_starts = {x0 for x0, x1_values in ends.items() if max(x1_values) - min(x1_values) > 1}
    return [_merge_justified_phrases(line, words, column_starts) for line in lines]


def _merge_justified_phrases(
    line: TextLine, words: dict[int, Word], column_starts: set[float]
) -> TextLine:
    phrases = list(line.phrases)
    for end in range(len(phrases) - 1, 0, -1):
        if end >= len(phrases) or round(phrases[end].x0, 1) in column_starts:
            continue
        last = phrases[end].words[-1]
        wrapped = words.get(last.index + 1)
        if not (
            wrapped
            and wrapped.text[0].islower()
            and 0.7 < (wrapped.centre_y - last.centre_y) / last.size < 2
        ):
            continue
        start = next((i for i in range(end) if abs(phrases[i].x0 - wrapped.x0) < 0.5), None)
        if start is None or end - start + 1 == len(phrases):
            continue
        neighbours = list(pairwise(phrases[start : end + 1]))
        if all(
            b.text[0].islower() and b.words[0].index == a.words[-1].index + 1 for a, b in neighbours
        ):
            for _, phrase in neighbours:
                phrase.words[0].joins_previous = True
            phrases[start : end + 1] = [
                Phrase([w for p in phrases[start : end + 1] for w in p.words])
            ]
    return line if len(phrases) == len(line.phrases) else TextLine(phrases)


def _find_stacked_pairs(lines: list[list[CellCandidate]]) -> list[StackedPair]:
    """Pair each cell candidate with the single candidate directly above it."""
    last: dict[int, CellCandidate] = {}
    pairs = []
    for line in lines:
        above = {cell: {last[col] for col in cell.cols if col in last} for cell in line}
        for cell, uppers in above.items():
            if uppers:
                upper = max(uppers, key=lambda b: b.line)
                is_unique = sum(b.line == upper.line for b in uppers) == 1
                if is_unique and (
                    len(upper.cols) == 1 or sum(upper in others for others in above.values()) == 1
                ):
                    pairs.append((upper, cell))
        last.update({col: cell for cell in line for col in cell.cols})
    return pairs


class DrawingOrder:
    """The vertically adjacent `pairs` of a table, and the subset drawn as one cell."""

    def __init__(self, lines: list[list[CellCandidate]]) -> None:
        self.pairs = _find_stacked_pairs(lines)
        self.same_cell_pairs = _find_same_cell_pairs(lines, self.pairs)


def compute_pitch(pair: StackedPair) -> float:
    return pair[1].parts[0].centre_y - pair[0].parts[0].centre_y


def is_drawn_consecutively(pair: StackedPair) -> bool:
    upper, lower = pair
    return lower.parts[0].words[0].index == upper.parts[0].words[-1].index + 1


def _find_same_cell_pairs(
    lines: list[list[CellCandidate]], pairs: list[StackedPair]
) -> set[StackedPair]:
    """Return the `pairs` that are drawn consecutively, before the rest of their lines."""
    values = [pair for pair in pairs if are_separate_values(pair[0].text, pair[1].text)]
    # The header may be drawn first. Cells of a wrapped row seldom have equal line counts.
    has_equal_lines = len(lines) > 3 and len({len(line) for line in lines[1:]}) == 1
    body = [pair for pair in pairs if has_equal_lines and pair[0].line]
    for subset, share in ((values, 0.25), (pairs, 0.85), (body, 0.85)):
        if sum(map(is_drawn_consecutively, subset)) > share * len(subset):
            return set()  # the table is drawn column by column

    def breaks_line_order(upper: CellCandidate, lower: CellCandidate) -> bool:
        index = upper.parts[0].words[-1].index
        is_tight = lower.top - upper.bottom < 0.35 * upper.parts[0].size
        crossed_lines = lines[upper.line : lower.line if is_tight else upper.line + 1]
        return any(
            b.parts[0].words[0].index > index for line in crossed_lines for b in line
        ) or any(b.parts[0].words[0].index < index for b in lines[lower.line])

    return {pair for pair in pairs if is_drawn_consecutively(pair) and breaks_line_order(*pair)}
