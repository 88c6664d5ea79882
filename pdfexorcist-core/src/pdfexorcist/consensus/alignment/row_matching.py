"""Sequence alignment of table rows, and of the cells of two rows, by text and order alone."""

from collections.abc import Callable, Sequence
from difflib import SequenceMatcher

from pdfexorcist.model.text import to_matching_form

type Row = Sequence[str]
type IndexPairs = list[tuple[int, int]]

MIN_SIMILARITY = 0.5
SIMILARITY_EXPONENT = 3
"""Makes one identical row score higher than two similar ones."""
_SCORE_EPSILON = 1e-9


def match_rows(reference: Sequence[Row], reading: Sequence[Row]) -> dict[tuple[int, int], float]:
    """Return the unambiguous pairs of row indexes, in order, each with its score up to 1."""
    left, right = list(map(_collect_bigrams, reference)), list(map(_collect_bigrams, reading))

    def score_pair(i: int, j: int) -> float:
        similarity = 2 * len(left[i] & right[j]) / (len(left[i]) + len(right[j]) or 1)
        return similarity**SIMILARITY_EXPONENT if similarity >= MIN_SIMILARITY else 0.0

    pairs, _ = find_unambiguous_pairs(len(left), len(right), score_pair)
    return {pair: score_pair(*pair) for pair in pairs}


def match_cells(reference: Row, reading: Row) -> IndexPairs:
    """Pair the indexes of two rows of texts in matching form, where "" is a blank cell.

    Equal texts are the anchors. Different texts are paired only where no other pairing is possible.
    """
    anchors, max_equal_count = find_equal_pairs(reference, reading)
    if len(reference) == len(reading) and all(
        read for expected, read in zip(reference, reading, strict=True) if expected
    ):
        diagonal = [(i, i) for i, text in enumerate(reading) if text]
        if sum(reference[i] == reading[i] for i, _ in diagonal) == max_equal_count:
            return diagonal
        return [pair for pair in anchors if pair in diagonal]  # order and text conflict
    if not anchors:
        left, right = ([i for i, text in enumerate(row) if text] for row in (reference, reading))
        pairs = list(zip(left, right, strict=True)) if len(left) == len(right) else []
        return pairs if all(_is_similar(reference[i], reading[j]) for i, j in pairs) else []
    pairs = list(anchors)
    for left_gap, right_gap in find_gaps(anchors, len(reference), len(reading)):
        inner = match_cells(reference[left_gap], reading[right_gap])
        pairs += [(left_gap.start + i, right_gap.start + j) for i, j in inner]
    return sorted(pairs)


def find_equal_pairs(reference: Row, reading: Row) -> tuple[IndexPairs, float]:
    """Return the equal texts that have only one pairing, and the maximum number of pairs."""
    return find_unambiguous_pairs(
        len(reference), len(reading), lambda i, j: "" != reference[i] == reading[j]
    )


def find_gaps(pairs: IndexPairs, left_count: int, right_count: int) -> list[tuple[slice, slice]]:
    """Return the slices of both sequences before, between and after `pairs`."""
    starts, ends = [(-1, -1), *pairs], [*pairs, (left_count, right_count)]
    return [
        (slice(i + 1, next_i), slice(j + 1, next_j))
        for (i, j), (next_i, next_j) in zip(starts, ends, strict=True)
    ]


def find_unambiguous_pairs(
    left_count: int, right_count: int, score_pair: Callable[[int, int], float]
) -> tuple[IndexPairs, float]:
    """Return the pairs that all optimal alignments of two sequences share, and their score."""
    best = [[0.0] * (right_count + 1) for _ in range(left_count + 1)]
    for i in range(left_count):
        previous, current = best[i], best[i + 1]
        for j in range(right_count):
            current[j + 1] = max(previous[j] + score_pair(i, j), previous[j + 1], current[j])

    def trace_back(*, skip_left_first: bool) -> set[tuple[int, int]]:
        """Return one of the two outermost optimal alignments. All others lie between them."""
        pairs, i, j = set(), left_count, right_count
        while i and j:
            optimum, gain = best[i][j] - _SCORE_EPSILON, score_pair(i - 1, j - 1)
            moves = [
                (best[i - 1][j] >= optimum, 1, 0),
                (gain > 0 and best[i - 1][j - 1] + gain >= optimum, 1, 1),
                (best[i][j - 1] >= optimum, 0, 1),
            ]
            ordered_moves = moves if skip_left_first else reversed(moves)
            _, left_step, right_step = next(move for move in ordered_moves if move[0])
            i, j = i - left_step, j - right_step
            if left_step and right_step:
                pairs.add((i, j))
        return pairs

    shared = trace_back(skip_left_first=True) & trace_back(skip_left_first=False)
    return sorted(shared), best[left_count][right_count]


def _collect_bigrams(row: Row) -> set[tuple[str, int]]:
    """Return the character bigrams as a multiset: each with its occurrence number."""
    text = to_matching_form("".join(row))
    counts: dict[str, int] = {}
    for bigram in map(str.__add__, f" {text}", f"{text} " if text else "", strict=False):
        counts[bigram] = counts.get(bigram, 0) + 1
    return {(bigram, number) for bigram, count in counts.items() for number in range(count)}


def _is_similar(first: str, second: str) -> bool:
    return SequenceMatcher(None, first, second).ratio() >= MIN_SIMILARITY
