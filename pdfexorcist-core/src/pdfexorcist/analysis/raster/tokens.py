"""Matching of an engine's words to raster lines, which gives tokens and line texts."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise
from statistics import median

from pdfexorcist.model.layout import Token
from pdfexorcist.model.ocr_text import normalize_ocr_text
from pdfexorcist.model.raster import RasterLine, RotatedPatch
from pdfexorcist.model.readings import Word
from pdfexorcist.model.text import remove_whitespace

UNREAD_TEXT = "?"
"""The text of a token that the primary engine did not read. It never becomes a value."""
_X_HEIGHT_CHARACTERS = frozenset("acemnorsuvwxzgpqy.,-")
_X_HEIGHT_CAPS, _MIN_SPACE_CAPS, _MAX_DECIMAL_GAP_CAPS = 0.72, 0.24, 0.6
_SIDE_BEARING_EMS, _MONOSPACE_ADVANCE_EMS = 0.03, 0.6
_MIN_PITCH_COUNT = 30
_BROKEN_NUMBER = re.compile(r"[^ ]*\d(?:\. | [.,]|, (?=\d{3}\b))\d[^ ]*")
"""Two words, joined by a space, that an engine cut at a decimal point or thousands separator."""


def assign_words_to_lines(lines: Sequence[RasterLine], words: Sequence[Word]) -> list[list[Word]]:
    """Return, for each of `lines`, the `words` that overlap it most."""
    order = sorted(range(len(lines)), key=lambda i: lines[i].baseline)
    baselines, windows = [lines[i].baseline for i in order], [line.window for line in lines]
    assigned: list[list[Word]] = [[] for _ in lines]
    for word in words:
        box = word.box.expand(0.1)
        near = order[bisect_left(baselines, box.top - 4) : bisect_right(baselines, box.bottom + 8)]
        # Of windows that contain the word, the smallest is the line that it was read from.
        overlaps = (
            (round(windows[i].intersection_area(box), 3), -windows[i].area, i) for i in near
        )
        overlap, negative_area, index = max(overlaps, default=(0, 0, 0))
        if overlap > 0.3 * min(box.area, -negative_area):
            assigned[index].append(word)
    return assigned


def build_line_text(
    line: RasterLine, words: Sequence[Word], *, has_raised_points: bool = False
) -> str:
    text = " ".join(word.text for word in words)
    return normalize_ocr_text(text, line, has_raised_points=has_raised_points)


def build_line_tokens(
    lines: Sequence[RasterLine], words: Sequence[Word], patches: Sequence[RotatedPatch] = ()
) -> list[list[tuple[Token, RasterLine]]]:
    """Split each line where the engine read a space and the image has a gap.

    Returns each line's tokens with their parts of it. All boxes come from the components. A speck
    has no token.
    """
    page_cap = median(line.cap for line in lines)
    assigned = assign_words_to_lines(lines, words)
    is_monospaced = _is_monospaced(lines, assigned)
    result = []
    for line, line_words in zip(lines, assigned, strict=True):
        text = "".join(word.text for word in line_words)
        sized = _correct_cap_height(line, text, page_cap)
        parts = _split_line(sized, sorted(line_words, key=lambda word: word.box.x0))
        is_speck = _is_speck(line, text, page_cap)
        result.append(
            [
                (_build_token(*part, patches, is_monospaced), part[0])
                for part in parts
                if not is_speck
            ]
        )
    return result


def _is_monospaced(lines: Sequence[RasterLine], words: Sequence[Sequence[Word]]) -> bool:
    """Whether the letters of lower-case words have one pitch. Digits have it in most fonts."""
    pitches = [
        after.box.centre[0] - before.box.centre[0]
        for line, line_words in zip(lines, words, strict=True)
        if any(word.text[1:].islower() for word in line_words)
        for before, after in pairwise(c for c in line.components if c.shape == "letter")
    ]
    if len(pitches) < _MIN_PITCH_COUNT:
        return False
    pitch = median(pitches)
    return sum(abs(other / pitch - 1) < 0.1 for other in pitches) > 0.6 * len(pitches)


def _is_speck(line: RasterLine, text: str, page_cap: float) -> bool:
    """Whether `line` is too small for a letter, and is neither a dash nor read as a symbol."""
    bounds = line.bounds
    if bounds.height > 0.55 * page_cap or bounds.width > 2 * page_cap:
        return False
    if any(component.shape == "dash" for component in line.components):
        return False
    return (
        not re.fullmatch(r"[.…]{2,}|\*+|[-–—−+=•\"”″]{1,2}", text) or bounds.width < 0.3 * page_cap
    )


def _build_token(
    part: RasterLine, text: str, patches: Sequence[RotatedPatch], is_monospaced: bool
) -> Token:
    if all(component.shape == "dash" for component in part.components):
        text = "-"
    bearing = _SIDE_BEARING_EMS * part.size
    x0, x1 = part.x0 - bearing, part.x1 + bearing
    if is_monospaced:
        half = _MONOSPACE_ADVANCE_EMS * part.size / 2
        x0 = min(x0, part.components[0].box.centre[0] - half)
        x1 = max(x1, part.components[-1].box.centre[0] + half)
    box = part.box._replace(x0=x0, x1=x1)
    token = Token(text or UNREAD_TEXT, box, part.size, bold=part.is_bold)
    for patch in patches:
        if patch.copy.expand(part.cap / 2).contains(*box.centre):
            return token._replace(box=patch.map_to_original(box), turn=patch.turn)
    return token


def _correct_cap_height(line: RasterLine, text: str, page_cap: float) -> RasterLine:
    """A line of x-height letters measures too small. Sizes close to `page_cap` are set to it."""
    is_short = bool(text) and _X_HEIGHT_CHARACTERS.issuperset(text) and line.cap < 0.88 * page_cap
    cap = min(line.cap / _X_HEIGHT_CAPS, page_cap) if is_short else line.cap
    return line._replace(cap=page_cap if abs(cap / page_cap - 1) < 0.14 else cap)


def _split_line(line: RasterLine, words: Sequence[Word]) -> list[tuple[RasterLine, str]]:
    best_by_gap: dict[int, tuple[float, int]] = {}
    gaps = _find_gaps(line)
    for word_index, (before, after) in enumerate(pairwise(words) if gaps else (), 1):
        x = (before.box.x1 + after.box.x0) / 2
        # Word boxes are imprecise, so a wide gap nearby scores higher than a narrow one at `x`.
        score, i = max((3 * (x1 - x0) - abs((x0 + x1) / 2 - x), i) for i, (x0, x1) in gaps.items())
        is_narrow = gaps[i][1] - gaps[i][0] < _MAX_DECIMAL_GAP_CAPS * line.cap
        if not (is_narrow and _BROKEN_NUMBER.fullmatch(f"{before.text} {after.text}")):
            best_by_gap[i] = max(best_by_gap.get(i, (score, word_index)), (score, word_index))
    splits = sorted((i, w) for i, (score, w) in best_by_gap.items() if score > -line.cap / 2)
    bounds = [(0, 0), *splits, (len(line.components), len(words))]
    parts = [(line.get_slice(i, j), words[v:w]) for (i, v), (j, w) in pairwise(bounds)]
    return [(part, remove_whitespace(build_line_text(part, read))) for part, read in parts]


def _find_gaps(line: RasterLine) -> dict[int, tuple[float, float]]:
    """Return the x range of each gap that could be a space, by the next component's index."""
    ends = accumulate((component.box.x1 for component in line.components), max)
    starts = (component.box.x0 for component in line.components[1:])
    gaps = enumerate(zip(ends, starts, strict=False), 1)
    return {i: (x0, x1) for i, (x0, x1) in gaps if x1 - x0 > _MIN_SPACE_CAPS * line.cap}


def merge_line_parts(parts: Sequence[RasterLine]) -> list[RasterLine]:
    """Join the `parts` of a cell into lines, which engines read better than single words."""
    lines: list[RasterLine] = []
    for part in parts:
        last = lines[-1] if lines else None
        if (
            last
            and abs(last.baseline - part.baseline) < 0.3 * last.cap
            and 0 <= part.x0 - last.x1 < 1.5 * last.cap
        ):
            tallest = max(last, part, key=lambda line: line.cap)
            lines[-1] = tallest._replace(components=last.components + part.components)
        else:
            lines.append(part)
    return lines
