"""Grouping of words into phrases and text lines by the gaps between them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

from pdfexorcist.analysis.structure.rulings import SegmentIndex
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.number_patterns import SIGNED_NUMBER
from pdfexorcist.model.text_patterns import (
    BULLETS,
    CURRENCY_TOKENS,
    is_data_number,
    is_numeric_or_placeholder,
    is_numeric_text,
)

_LEADING_DIGIT_GROUP = re.compile(r"(?<![\d.,])\d{1,3}$")
_DIGIT_GROUP = re.compile(r"\d{3}(?!\d|,\d{3})")
SEPARATION_THRESHOLD = 0.3  # `compute_separation` score above which words are in different phrases
_MAX_CURRENCY_GAP_EMS = 30  # between a currency sign and its amount
_INFIX_OPERATORS = frozenset("±=×/~")


class Word:
    """A token in the frame where its table is upright. `index` is into `Layout.tokens`."""

    __slots__ = (
        "bold",
        "bottom",
        "centre_y",
        "index",
        "joins_previous",
        "size",
        "text",
        "top",
        "turn",
        "x0",
        "x1",
    )

    def __init__(self, index: int, text: str, box: Box, size: float, bold: bool, turn: int) -> None:
        self.index, self.text, self.size, self.bold, self.turn = index, text, size, bold, turn
        self.x0, self.top, self.x1, self.bottom = box
        self.centre_y = (box.top + box.bottom) / 2
        self.joins_previous = False  # true if known to be in the previous word's cell

    @property
    def centre_x(self) -> float:
        return (self.x0 + self.x1) / 2

    @property
    def box(self) -> Box:
        return Box(self.x0, self.top, self.x1, self.bottom)


class Phrase:
    """Consecutive words on one baseline with no column-sized gap between them."""

    __slots__ = ("bold", "bottom", "centre_y", "size", "text", "top", "words", "x0", "x1")

    def __init__(self, words: list[Word]) -> None:
        dominant = words[0] if len(words) == 1 else max(words, key=lambda w: (w.size, w.x1 - w.x0))
        self.words = words
        self.text = " ".join([word.text for word in words])
        self.x0, self.x1 = min([w.x0 for w in words]), max([w.x1 for w in words])
        self.top, self.bottom, self.centre_y = dominant.top, dominant.bottom, dominant.centre_y
        self.size, self.bold = dominant.size, dominant.bold
        if dominant.turn:
            self.top, self.bottom = min(w.top for w in words), max(w.bottom for w in words)
            self.centre_y = self.bottom - self.size / 2

    @property
    def width(self) -> float:
        return self.x1 - self.x0

    @property
    def centre_x(self) -> float:
        return (self.x0 + self.x1) / 2

    @property
    def box(self) -> Box:
        return Box(self.x0, self.top, self.x1, self.bottom)


class TextLine:
    """The phrases on one baseline, from left to right."""

    __slots__ = ("bottom", "centre_y", "phrases", "size", "top", "x0", "x1")

    def __init__(self, phrases: Iterable[Phrase]) -> None:
        self.phrases = sorted(phrases, key=lambda phrase: phrase.x0)
        dominant = sorted(self.phrases, key=lambda phrase: phrase.centre_y)[len(self.phrases) // 2]
        self.centre_y, self.size = dominant.centre_y, max(phrase.size for phrase in self.phrases)
        self.top = min(phrase.top for phrase in self.phrases)
        self.bottom = max(phrase.bottom for phrase in self.phrases)
        self.x0, self.x1 = self.phrases[0].x0, max(phrase.x1 for phrase in self.phrases)

    @property
    def text(self) -> str:
        return " ".join(phrase.text for phrase in self.phrases)

    @property
    def number_count(self) -> int:
        """The count of numeric phrases after the first phrase."""
        return sum(is_data_number(phrase.text) for phrase in self.phrases[1:])

    @property
    def words(self) -> list[Word]:
        return [word for phrase in self.phrases for word in phrase.words]


def compute_separation(left: Word, right: Word) -> float:
    """Score the gap between adjacent words from -1 (same phrase) to 1 (column separator)."""
    em = left.size if left.size > right.size else right.size
    gap = (right.x0 - left.x1) / em
    if left.turn or right.turn:
        return 1.0
    if gap < 0.2 or right.joins_previous:
        return -1.0
    if (
        left.text in CURRENCY_TOKENS
        and is_numeric_or_placeholder(right.text)
        and gap < _MAX_CURRENCY_GAP_EMS
    ):
        return -1.0
    if right.text in CURRENCY_TOKENS and left.text[-1] in "0123456789)—–%" and gap > 0.3:
        return 1.0
    if gap < 1.6 and (
        (left.text in BULLETS and not is_numeric_or_placeholder(right.text))
        or (right.text in ("%", ")", ")%", "%)") and is_numeric_text(left.text))
        or (left.text in ("(", "△", "▲", "<", ">") and is_numeric_text(right.text))
        or (gap < 0.8 and (left.text in _INFIX_OPERATORS or right.text in _INFIX_OPERATORS))
    ):
        return -1.0
    if gap > 1.25:
        return 1.0
    if gap > 0.5 and _is_monospaced(left) and _is_monospaced(right):
        gap -= 0.32
    if left.text[-1].isdigit() or left.text[-1] == "%":
        if gap < 0.5 and _LEADING_DIGIT_GROUP.search(left.text) and _DIGIT_GROUP.match(right.text):
            return -1.0
        if SIGNED_NUMBER.fullmatch(left.text) and SIGNED_NUMBER.fullmatch(right.text):
            gap += 0.3 if left.text.isdecimal() or right.text.isdecimal() else 0.47
    return max(-1.0, min(1.0, (gap - 0.6) / 0.3))


def _is_monospaced(word: Word) -> bool:
    return abs((word.x1 - word.x0) / len(word.text) / word.size - 0.6) < 0.012


def find_phrases(
    words: Sequence[Word], vertical_rulings: SegmentIndex, area_edges: SegmentIndex | None = None
) -> list[Phrase]:
    """Group `words` into phrases.

    A phrase ends at a wide gap, at one of `vertical_rulings` and at one of `area_edges`.
    """
    chains: list[list[Word]] = []
    buckets: dict[int, dict[int, Word]] = defaultdict(dict)  # open chains by y bucket
    for word in sorted((w for w in words if not w.turn), key=lambda w: w.x0):
        bucket = int(word.centre_y // 6)
        best, min_distance = None, 1e9
        for bucket_index in (bucket, bucket - 1, bucket + 1):
            for chain_index, dominant in list(buckets[bucket_index].items()):
                last = chains[chain_index][-1]
                if word.x0 - last.x1 > _MAX_CURRENCY_GAP_EMS * last.size or (
                    word.x0 - last.x1 > 4 * last.size and last.text not in CURRENCY_TOKENS
                ):
                    del buckets[bucket_index][chain_index]
                    continue
                offset = abs(word.centre_y - dominant.centre_y) / max(word.size, dominant.size)
                if offset < (0.3 if word.size == dominant.size else 0.48) and (
                    (distance := offset + abs(word.x0 - last.x1) / last.size) < min_distance
                ):
                    best, min_distance = (bucket_index, chain_index, dominant), distance
        dominant = word
        if best and _continues_chain(chains[best[1]], word, vertical_rulings, area_edges):
            chain_index = best[1]
            chains[chain_index].append(word)
            dominant = best[2] if best[2].size > word.size * 1.1 else word
        else:
            chain_index = len(chains)
            chains.append([word])
        if best:
            del buckets[best[0]][best[1]]
        buckets[int(dominant.centre_y // 6)][chain_index] = dominant
    return [Phrase(chain) for chain in chains] + _find_rotated_phrases([w for w in words if w.turn])


def _continues_chain(
    chain: list[Word], word: Word, vertical_rulings: SegmentIndex, area_edges: SegmentIndex | None
) -> bool:
    last = chain[-1]
    if area_edges and area_edges.find_crossing(last.centre_x, word.centre_x, word.centre_y):
        return False
    if (
        score := compute_separation(last, word)
    ) > SEPARATION_THRESHOLD or word.x0 < last.x1 - 2 * last.size:
        return False
    if last.text in CURRENCY_TOKENS and len(chain) > 1 and is_numeric_text(chain[-2].text):
        return word.x0 - last.x1 < 0.5 * last.size  # trailing currency sign
    rulings = vertical_rulings.find_crossing(last.x1 - 1, word.x0 + 1, word.centre_y)
    return not any(ruling.thickness or score > -1 for ruling in rulings)


def _find_rotated_phrases(words: list[Word]) -> list[Phrase]:
    """Group rotated words, such as a narrow column's header, in drawing order."""
    chains: list[list[Word]] = []
    for word in words:
        last = chains[-1][-1] if chains else None
        if (
            last
            and abs(last.x0 - word.x0) < 0.4 * word.size
            and max(word.top - last.bottom, last.top - word.bottom) < 0.6 * word.size
        ):
            chains[-1].append(word)
        else:
            chains.append([word])
    return [Phrase(chain) for chain in chains]


def find_lines(phrases: Iterable[Phrase]) -> list[TextLine]:
    """Group `phrases` by baseline, from top to bottom."""
    groups: list[list[Phrase]] = []
    total = 0.0
    for phrase in sorted(phrases, key=lambda phrase: phrase.centre_y):
        if groups and phrase.centre_y - total / len(groups[-1]) < 0.36 * max(
            phrase.size, groups[-1][-1].size
        ):
            groups[-1].append(phrase)
            total += phrase.centre_y
        else:
            groups.append([phrase])
            total = phrase.centre_y
    return [TextLine(group) for group in groups]


def find_gaps(line: TextLine) -> list[tuple[float, float]]:
    """Return the (x0, x1) of each gap between consecutive phrases of `line`."""
    return [(left.x1, right.x0) for left, right in pairwise(line.phrases) if right.x0 > left.x1]
