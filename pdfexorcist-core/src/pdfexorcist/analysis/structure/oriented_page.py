"""A page rotated so that one text direction is upright, with its phrases and rulings."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from itertools import compress
from statistics import median

from pdfexorcist.analysis.structure.phrases import Phrase, Word, find_phrases
from pdfexorcist.analysis.structure.rulings import Segment, SegmentIndex, find_ruling_segments
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.layout import Fill, Layout, Ruling

_DOTS = re.compile(r"[.·…]+")
_TYPED_RULING = re.compile(r"[-_=─━═—+|]{2,}")
_DASH_PLACEHOLDER = re.compile(r"-{1,16}")
_MIN_RULING_CHARACTERS = 5
_MAX_DOT_GAP_EMS, _MAX_SPACED_DOT_GAP_EMS = 0.9, 1.35


class OrientedPage:
    def __init__(
        self, layout: Layout, turn: int = 0, skip: Container[int] = (), areas: Sequence[Box] = ()
    ) -> None:
        """Rotate `layout` so that tokens with `turn` clockwise quarter turns are upright.

        Token indexes in `skip` are ignored. No phrase crosses a vertical edge of one of `areas`.
        """
        self.turn = turn
        self.box = Box(0, 0, layout.width, layout.height).rotate(-turn)
        self.curves = [box.rotate(-turn) for box in layout.curves]
        self.pictures = [box.rotate(-turn) for box in layout.pictures]
        self.fills = [Fill(box.rotate(-turn), colour) for box, colour in layout.fills]
        words = [word for word in build_words(layout, turn) if word.index not in skip]
        typed_rulings = _find_typed_rulings(words)
        rulings = [Ruling(box.rotate(-turn)) for (box,) in layout.rulings]
        rulings += [
            Ruling(Box(word.x0, word.centre_y, word.x1, word.centre_y + 0.5))
            for word in typed_rulings
        ]
        dot_runs = _find_dot_runs(words)
        ruling_words = {*typed_rulings, *(word for run in dot_runs for word in run)}
        words = [word for word in words if word not in ruling_words]
        rulings += _find_dotted_rulings(dot_runs, words)

        self.words_by_index = {word.index: word for word in words}
        self.em = median(word.size for word in words) if words else 10.0
        horizontal, self.vertical_rulings = find_ruling_segments(rulings, self.fills)
        sides = [Segment(x, box.top, box.bottom) for box in areas for x in (box.x0, box.x1)]
        phrases = find_phrases(words, self.vertical_rulings, SegmentIndex(sides))
        self.phrases = sorted(phrases, key=lambda phrase: phrase.centre_y)
        self._centre_ys = [phrase.centre_y for phrase in self.phrases]
        self.horizontal_rulings = SegmentIndex(
            s for s in horizontal if s.length > 1.2 * self.em and not self._is_text_decoration(s)
        )

    def find_phrases_between(self, top: float, bottom: float) -> list[Phrase]:
        return self.phrases[
            bisect_left(self._centre_ys, top) : bisect_right(self._centre_ys, bottom)
        ]

    def find_phrases_in(self, box: Box) -> list[Phrase]:
        return [
            p
            for p in self.find_phrases_between(box.top, box.bottom)
            if box.x0 <= p.centre_x <= box.x1
        ]

    def _is_text_decoration(self, segment: Segment) -> bool:
        """Return whether `segment` is an underline or strikethrough that spans whole words."""
        return any(
            phrase.centre_y - 0.2 * phrase.size
            < segment.position
            < phrase.bottom + 0.1 * phrase.size
            and any(abs(word.x0 - segment.start) < 1 for word in phrase.words)
            and segment.end < phrase.x1 + 0.35 * phrase.size
            for phrase in self.find_phrases_between(
                segment.position - 1.5 * self.em, segment.position + 0.3 * self.em
            )
            if phrase.x0 - 1 < segment.start < phrase.x1
        )


def build_words(layout: Layout, turn: int = 0) -> list[Word]:
    """Return the tokens of `layout`, rotated so that those with this `turn` are upright."""
    return [
        Word(i, t.text, t.box.rotate(-turn) if turn else t.box, t.size, t.bold, (t.turn - turn) % 4)
        for i, t in enumerate(layout.tokens)
        if t.text and t.size > 0
    ]


def _find_typed_rulings(words: list[Word]) -> list[Word]:
    """Return the runs of dashes and underscores that draw lines.

    On a line with text, a short run of hyphens is a missing-value placeholder instead.
    """
    runs = [word for word in words if _TYPED_RULING.fullmatch(word.text)]
    if not runs:
        return []
    text_lines = {round(word.bottom) for word in set(words).difference(runs)}
    ruled_lines = {round(word.bottom) for word in runs if len(word.text) >= _MIN_RULING_CHARACTERS}

    def is_ruling(word: Word) -> bool:
        if round(word.bottom) not in text_lines:
            return round(word.bottom) in ruled_lines
        return len(word.text) >= _MIN_RULING_CHARACTERS and not _DASH_PLACEHOLDER.fullmatch(
            word.text
        )

    return list(filter(is_ruling, runs))


def _find_dot_runs(words: list[Word]) -> list[list[Word]]:
    """Return the dot leaders. Up to three dots may be a missing-value placeholder instead.

    They are a leader if they stand where the single dots of longer leaders do.
    """
    runs: list[list[Word]] = []
    dots = (word for word in words if _DOTS.fullmatch(word.text))
    for word in sorted(dots, key=lambda word: (round(word.centre_y / 2), word.x0)):
        last = runs[-1][-1] if runs else None
        max_gap = word.size * (_MAX_SPACED_DOT_GAP_EMS if word.text == "." else _MAX_DOT_GAP_EMS)
        if last and abs(last.centre_y - word.centre_y) < 2 and -1 < word.x0 - last.x1 < max_gap:
            runs[-1].append(word)
        else:
            runs.append([word])
    is_long = [sum(len(word.text.replace("…", "...")) for word in run) > 3 for run in runs]
    stops = {round(word.x0) for run in compress(runs, is_long) for word in run if word.text == "."}
    return [
        run
        for run, is_leader in zip(runs, is_long, strict=True)
        if is_leader or all(word.text == "." and round(word.x0) in stops for word in run)
    ]


def _find_dotted_rulings(runs: list[list[Word]], words: list[Word]) -> Iterator[Ruling]:
    """Yield a ruling for each long dot run that has no text on its line, and so is no leader."""
    centre_ys = sorted(word.centre_y for word in words if not word.turn) if runs else []
    for first, *_, last in (run * 2 for run in runs):
        is_alone = bisect_left(centre_ys, first.centre_y - 0.5) == bisect_right(
            centre_ys, first.centre_y + 0.5
        )
        if is_alone and last.x1 - first.x0 > 20 * first.size:
            y = first.bottom - 0.3 * first.size
            yield Ruling(Box(first.x0, y, last.x1, y + 0.5))


def find_text_directions(layout: Layout) -> list[int]:
    """Return the `turn` values of the tokens of `layout`, most frequent first."""
    return [turn for turn, _ in Counter(token.turn for token in layout.tokens).most_common()]


def find_dominant_turn(layout: Layout, box: Box) -> int | None:
    """Return the most frequent `turn` of the tokens in `box`, or None if it has none."""
    turns = Counter(token.turn for token in layout.tokens if box.contains(*token.box.centre))
    return max(turns, key=turns.__getitem__, default=None)
