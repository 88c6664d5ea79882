"""Grouping of glyphs into tokens, with superscripts and subscripts marked."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, groupby, pairwise

import numpy as np
from numpy.typing import ArrayLike

from pdfexorcist.model.bidi import RIGHT_TO_LEFT, reorder_right_to_left
from pdfexorcist.model.box_arrays import Array
from pdfexorcist.model.characters import TO_SUBSCRIPT, TO_SUPERSCRIPT
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.glyph_table import GlyphTable
from pdfexorcist.model.layout import Token
from pdfexorcist.model.parsed_page import ASCENT, SLANTED, Glyph

# TeX sets these maths symbols where the author wrote an asterisk or a Greek letter.
_FROM_MATHS_SYMBOL = str.maketrans("∗∆", "*Δ")
_COMBINING_ACCENTS = dict(
    zip("´ˆ˜¯˘˙¨˚ˇ¸", "\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030c\u0327", strict=True)
)
# Indexed by whether an f precedes the gap (its box includes its overhang, which narrows a space)
# and by whether a space character does. The narrowest word space is a sixth of an em.
_MAX_LETTER_GAP_EM = ((0.14, 0.04), (0.06, -0.2))
_MAX_SCRIPT_SIZE_RATIO = 0.88  # of a superscript or subscript to its base
_MIN_SUPERSCRIPT_RISE_EM = 0.15
_MIN_SUBSCRIPT_DROP_EM = 0.08
_LEADER = re.compile(r"(?:[.·…_] ?){4,}|…{2,}|(?<=[^\W\d])-{4,}")
_BAND_HEIGHT_PT, _MAX_JOIN_DISTANCE_PT, _MAX_NEIGHBOUR_COUNT = 16, 8, 32
_MAX_MARK_GAP_EM, _MAX_MARK_OVERLAP_EM, _MAX_MARK_RISE_EM = 0.3, 0.2, 0.7

_MAX_BACKWARD_STEP_EM = 1.5
_OVERHANGING_CODES = [ord("f"), ord("ﬀ")]
_UPRIGHT_EDGES = np.array([[0, 1, 2, 3], [1, 2, 3, 0], [2, 3, 0, 1], [3, 0, 1, 2]])
_UPRIGHT_SIGNS = np.array([[1, 1, 1, 1], [1, -1, 1, -1], [-1, -1, -1, -1], [-1, 1, -1, 1]])
"""With `_UPRIGHT_EDGES`, the effect of `Box.rotate(-turn)` for each turn."""

type _Run = list[int]
"""Rows of the table of upright glyphs."""


def tokenize(glyphs: GlyphTable, breaks: ArrayLike = ()) -> tuple[Token, ...]:
    """Return the tokens in content stream order. `SLANTED` glyphs are in none.

    A glyph whose `char_index` is in `breaks` always starts a token.
    """
    if not len(indexes := np.flatnonzero(glyphs.turns != SLANTED)):
        return ()
    upright = _rotate_upright(glyphs.select(indexes))
    is_break = np.isin(upright.char_indexes, breaks)
    runs = _merge_adjacent_runs(upright, _split_runs(upright, is_break), is_break)
    runs = list(_split_leaders(upright, _detach_leader_starts(upright, runs)))
    if RIGHT_TO_LEFT.search(upright.text):
        runs = [_to_logical_order(upright, run) for run in runs]
    rows = np.fromiter(chain.from_iterable(runs), int)
    return tuple(_build_tokens(upright.select(rows), indexes[rows], list(map(len, runs))))


def _rotate_upright(glyphs: GlyphTable) -> GlyphTable:
    if not glyphs.turns.any():
        return glyphs
    edges = np.take_along_axis(glyphs.boxes, _UPRIGHT_EDGES[glyphs.turns], axis=1)
    return replace(glyphs, boxes=edges * _UPRIGHT_SIGNS[glyphs.turns])


def _split_runs(glyphs: GlyphTable, is_break: Array) -> list[_Run]:
    """Split `glyphs` into runs that are consecutive both in the content stream and on a line."""
    x0s, tops, x1s, bottoms = glyphs.boxes.T
    follows_overhang = np.append(False, np.isin(glyphs.codes[:-1], _OVERHANGING_CODES))
    gaps_em = np.array(_MAX_LETTER_GAP_EM)[1 * follows_overhang, 1 * glyphs.has_space_before]
    columns = x0s, x1s, (tops + bottoms) / 2, glyphs.sizes, glyphs.turns, gaps_em, is_break
    chain_ends = _find_chain_ends(glyphs, gaps_em, is_break)
    values = np.column_stack([*columns, chain_ends, x1s[chain_ends - 1]])
    starts = []
    left = right = middle = size = 0.0
    index, turn = 0, SLANTED
    while index < len(values):
        x0, x1, y, own_size, own_turn, gap_em, breaks, end, chain_x1 = values[index].tolist()
        em = size if size > own_size else own_size
        advances = x1 > right - _MAX_BACKWARD_STEP_EM * em
        if (
            x0 - right < gap_em * em > left - x1
            and own_turn == turn
            and (advances or x0 < left or own_size < _MAX_SCRIPT_SIZE_RATIO * size)
            and abs(y - middle) < (0.3 if size == own_size else 0.62) * em
            and size < 2.5 * own_size < 6.25 * size
            and not breaks
        ):
            if not advances:
                end, chain_x1 = index + 1, x1
            left, right = min(x0, left), max(chain_x1, right)
            if own_size > size:
                size, middle = own_size, y
        else:
            starts.append(index)
            left, right, middle, size, turn = x0, chain_x1, y, own_size, own_turn
        index = int(end)
    return [list(range(start, end)) for start, end in pairwise([*starts, len(values)])]


def _find_chain_ends(glyphs: GlyphTable, gaps_em: Array, is_break: Array) -> Array:
    """Return the exclusive end of the plain successors of each glyph, which need no other test.

    A plain successor has the size and the baseline of the glyph before it, and follows it closely.
    """
    x0s, tops, x1s, bottoms = glyphs.boxes.T
    is_successor = (x0s[1:] - x1s[:-1] < (gaps_em * glyphs.sizes)[1:]) & (gaps_em[1:] > 0)
    is_successor &= (x0s[1:] >= x0s[:-1]) & (x1s[1:] >= x1s[:-1]) & (x1s[1:] >= x0s[1:])
    is_successor &= ~is_break[1:] & (glyphs.sizes[1:] > 0)
    for column in (tops, bottoms, glyphs.sizes, glyphs.turns):
        is_successor &= column[1:] == column[:-1]
    ends = np.append(np.flatnonzero(~is_successor) + 1, len(glyphs))
    return np.repeat(ends, np.diff(ends, prepend=0))


def _merge_adjacent_runs(glyphs: GlyphTable, runs: list[_Run], is_break: Array) -> list[_Run]:
    """Merge runs that touch on the page but not in the content stream, such as a footnote mark."""
    merged_into: dict[int, int] = {}
    for index, neighbour in _find_adjacent_pairs(glyphs, runs):
        if index in merged_into or is_break[runs[index][0]]:
            continue
        other = merged_into.get(neighbour, neighbour)
        if (
            other != index
            and other not in merged_into
            and _are_runs_adjacent(glyphs, runs[other], runs[index])
        ):
            runs[other].extend(runs[index])
            merged_into[index] = other
    return [run for index, run in enumerate(runs) if index not in merged_into]


def _find_adjacent_pairs(glyphs: GlyphTable, runs: Sequence[_Run]) -> list[tuple[int, int]]:
    """Return (run, run that ends near its start) from left to right, less plain successors."""
    if len(runs) < 2:
        return []
    firsts, lasts = (np.array([run[side] for run in runs]) for side in (0, -1))
    starts, ends = glyphs.boxes[firsts], glyphs.boxes[lasts]
    sizes, turns = glyphs.sizes[firsts], glyphs.turns[firsts]
    end_sizes, gaps = ends[:, 3] - ends[:, 1], starts[1:, 0] - ends[:-1, 2]
    is_successor = (starts[1:, 3] == ends[:-1, 3]) & (gaps > 0) & (gaps < sizes[1:])
    indexes = np.flatnonzero(~np.append(False, is_successor))
    # Sorted by band and then by x, the ends near one start are a contiguous range in each band.
    band_keys = (turns * 1e4 + ends[:, 3] // _BAND_HEIGHT_PT) * 1e5
    order = np.argsort(keys := band_keys + ends[:, 2], kind="stable")
    start_keys = (turns * 1e4 + starts[:, 3] // _BAND_HEIGHT_PT) * 1e5 + starts[:, 0]
    pairs = []
    for band in (0, 1, -1):
        lows, highs = (
            np.searchsorted(keys[order], start_keys[indexes] + band * 1e5 + offset)
            for offset in (-_MAX_JOIN_DISTANCE_PT, _MAX_JOIN_DISTANCE_PT)
        )
        counts = np.minimum(highs - lows, _MAX_NEIGHBOUR_COUNT)
        positions = np.arange(counts.sum()) + np.repeat(lows - counts.cumsum() + counts, counts)
        pairs.append([np.repeat(indexes, counts), order[positions]])
    rights, lefts = np.concatenate(pairs, axis=1)
    gaps, rises = starts[rights, 0] - ends[lefts, 2], ends[lefts, 3] - starts[rights, 3]
    is_near = (abs(gaps) < _MAX_MARK_GAP_EM * end_sizes[lefts]) & (abs(rises) < end_sizes[lefts])
    rights, lefts = rights[is_near], lefts[is_near]
    by_x = np.lexsort((rights, starts[rights, 0]))
    return list(zip(rights[by_x].tolist(), lefts[by_x].tolist(), strict=True))


def _are_runs_adjacent(glyphs: GlyphTable, left: _Run, right: _Run) -> bool:
    last, first = glyphs[left[-1]], glyphs[right[0]]
    gap = (first.box.x0 - last.box.x1) / last.size
    rise = (_get_baseline(last.box) - _get_baseline(first.box)) / last.size
    max_script_size = _MAX_SCRIPT_SIZE_RATIO * last.size
    if first.size < max_script_size and _MIN_SUPERSCRIPT_RISE_EM < rise < _MAX_MARK_RISE_EM:
        is_script = bool((glyphs.sizes[right] < max_script_size).all())
        return is_script and -_MAX_MARK_OVERLAP_EM < gap < _MAX_MARK_GAP_EM
    return -0.1 < gap < 0.04 and abs(rise) < 0.1 and not first.has_space_before


def _get_baseline(box: Box) -> float:
    return box.bottom - (1 - ASCENT) * (box.bottom - box.top)


def _detach_leader_starts(glyphs: GlyphTable, runs: list[_Run]) -> list[_Run]:
    """Detach a run's final full stop if it has the pitch of the spaced leader dots after it."""
    result, text = [], glyphs.text
    for index, run in enumerate(runs):
        dots = runs[index + 1 : index + 4] if text[run[-1]] == "." and len(run) > 1 else []
        if len(dots) == 3 and all(len(dot) == 1 and text[dot[0]] == "." for dot in dots):
            a, b, c = (glyphs.boxes[part[-1], 0] for part in (run, *dots[:2]))
            if abs((b - a) - (c - b)) < 0.06 * glyphs.sizes[run[-1]]:
                result += [run[:-1], run[-1:]]
                continue
        result.append(run)
    return result


def _split_leaders(glyphs: GlyphTable, runs: list[_Run]) -> Iterator[_Run]:
    """Yield `runs`, each split at the ends of a leader that it contains."""
    text, start = "".join(map(glyphs.text.__getitem__, chain.from_iterable(runs))), 0
    if not _LEADER.search(text):
        yield from runs
        return
    for run in runs:
        if len(run) > 3 and (leader := _LEADER.search(text[start : start + len(run)])):
            yield from (run[a:b] for a, b in pairwise((0, *leader.span(), len(run))) if a < b)
        else:
            yield run
        start += len(run)


def _build_tokens(glyphs: GlyphTable, indexes: Array, lengths: list[int]) -> Iterator[Token]:
    """Yield a token for each run of `lengths` consecutive `glyphs`, whose `indexes` it records."""
    ends = np.cumsum(lengths)
    starts = ends - lengths
    sizes = np.maximum.reduceat(glyphs.sizes, starts)
    has_script = np.minimum.reduceat(glyphs.sizes, starts) < _MAX_SCRIPT_SIZE_RATIO * sizes
    largest = np.flatnonzero(glyphs.sizes == np.repeat(sizes, lengths))
    bases = largest[np.searchsorted(largest, starts)]
    boxes = glyphs.boxes[bases]
    boxes[:, 0] = np.minimum.reduceat(glyphs.boxes[:, 0], starts)
    boxes[:, 2] = np.maximum.reduceat(glyphs.boxes[:, 2], starts)
    all_indexes, all_text = tuple(indexes.tolist()), glyphs.text
    columns = starts, ends, bases, sizes, has_script, glyphs.turns[starts], glyphs.is_bold[bases]
    for box, start, end, base, size, is_marked, turn, is_bold in zip(
        map(Box._make, boxes.tolist()), *(column.tolist() for column in columns), strict=True
    ):
        text = all_text[start:end]
        chars = tuple(text)
        if is_marked:
            chars = tuple(_mark_script(glyphs[row], glyphs[base]) for row in range(start, end))
        if not text.isascii():
            translated = [char.translate(_FROM_MATHS_SYMBOL) for char in chars]
            chars = _compose_accents(translated, glyphs.boxes[start:end])
        box = box.rotate(turn) if turn else box
        yield Token("".join(chars), box, size, turn, is_bold, all_indexes[start:end], chars)


def _mark_script(glyph: Glyph, base: Glyph) -> str:
    """Return `glyph.text`, as a superscript or subscript if it is small and off the baseline."""
    rise = (_get_baseline(base.box) - _get_baseline(glyph.box)) / base.size
    is_on_baseline = -_MIN_SUBSCRIPT_DROP_EM < rise < _MIN_SUPERSCRIPT_RISE_EM
    if is_on_baseline or glyph.size >= _MAX_SCRIPT_SIZE_RATIO * base.size:
        return glyph.text
    return glyph.text.translate(TO_SUPERSCRIPT if rise > 0 else TO_SUBSCRIPT)


def _compose_accents(chars: list[str], boxes: Array) -> tuple[str, ...]:
    """Move each accent that is a separate glyph, as in TeX's output, onto its letter."""
    for index, char in enumerate(chars):
        for other in (index + 1, index - 1) if char in _COMBINING_ACCENTS else ():
            x = (boxes[index, 0] + boxes[index, 2]) / 2
            if 0 <= other < len(chars) and boxes[other, 0] < x < boxes[other, 2]:
                letter = chars[other].replace("ı", "i")
                chars[other] = unicodedata.normalize("NFC", letter + _COMBINING_ACCENTS[char])
                chars[index] = ""
                break
    return tuple(chars)


def _to_logical_order(glyphs: GlyphTable, run: _Run) -> _Run:
    get_char = glyphs.text.__getitem__
    if not RIGHT_TO_LEFT.search("".join(map(get_char, run))):
        return run
    boxes = dict(zip(run, glyphs.boxes[run].tolist(), strict=True))
    from_right = sorted(run, key=lambda row: -round(boxes[row][0] + boxes[row][2], 2))
    ordered: _Run = []
    for _, group in groupby(from_right, key=boxes.get):
        ligature = list(group)
        is_reversed = _is_reversed_ligature("".join(map(get_char, ligature)))
        ordered += ligature[::-1] if is_reversed else ligature
    return reorder_right_to_left(ordered, get_char)


def _is_reversed_ligature(text: str) -> bool:
    """Return whether PDFium has reversed the characters of one right-to-left glyph.

    It does so if the font maps the glyph to several characters, but not if it maps the glyph to
    one presentation form, which PDFium decomposes afterwards.
    """
    if len(text) < 2 or not RIGHT_TO_LEFT.match(text):
        return False
    forms = _decompose_presentation_forms()
    return text not in forms or text[::-1] in forms


@cache
def _decompose_presentation_forms() -> frozenset[str]:
    return frozenset(unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB1D, 0xFEFD))
