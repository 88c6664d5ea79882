"""Overlapping glyphs: duplicates that simulate bold type, and text painted over other text."""

import unicodedata

import numpy as np

from pdfexorcist.analysis.text_layer.glyphs import TextLayer
from pdfexorcist.analysis.text_layer.visibility import Visibility
from pdfexorcist.model.box_arrays import Array, get_centres, get_extents

_BAND_HEIGHT_PT = 6
_MAX_COPIES = 12
_MAX_DUPLICATE_OFFSET_EM = 0.16
_MIN_OVERPRINT_FRACTION = 0.6  # of the smaller tight box, on both axes
_MAX_LETTER_GAP_EM = 0.14
_STRIKE_CHARACTERS = "-‐‑‒–—―−─━=/\\#*█■▬\u0335\u0336\u0337\u0338"


def find_overlapping_pairs(text: TextLayer, indexes: Array) -> Array:
    """Return a (2, n) array of the pairs among `indexes` that largely overlap, lower one first."""
    boxes = text.boxes[indexes]
    boxes = np.where(text.turns[indexes, None] % 2, boxes[:, [1, 0, 3, 2]], boxes)
    (x, y), (width, height) = get_centres(boxes).T, get_extents(boxes).T
    pairs = [np.zeros((2, 0), int)]
    for band_offset in (0, 0.5):
        keys = np.floor(y / _BAND_HEIGHT_PT + band_offset) * 1e5 + x + text.turns[indexes] * 1e10
        order = np.argsort(keys, kind="stable")
        for step in range(1, _MAX_COPIES):
            a, b = order[:-step], order[step:]
            is_close = keys[b] - keys[a] < 0.3 * (width[a] + width[b])
            if not is_close.any():
                break
            a, b = a[is_close], b[is_close]
            same_line = abs(y[a] - y[b]) < 0.2 * (height[a] + height[b])
            pairs.append(np.sort([indexes[a[same_line]], indexes[b[same_line]]], axis=0))
    return np.concatenate(pairs, axis=1)


def find_duplicate_glyphs(text: TextLayer, pairs: Array) -> Array:
    """Return the indexes of the glyphs in `pairs` that repeat an earlier one at a small offset."""
    a, b = pairs
    offsets = abs(get_centres(text.boxes[a]) - get_centres(text.boxes[b])).max(axis=1)
    is_ligature = (text.object_handles[a] == text.object_handles[b]) & (offsets == 0)
    is_duplicate = (
        (text.codes[a] == text.codes[b])
        & (abs(text.sizes[a] - text.sizes[b]) < 0.1 * text.sizes[a])
        & (offsets < _MAX_DUPLICATE_OFFSET_EM * text.sizes[a])
        & ~is_ligature
    )
    return np.asarray(b[is_duplicate])


def find_overprinted_glyphs(text: TextLayer, pairs: Array) -> set[int]:
    """Return the indexes of the letters and digits in `pairs` that collide. Accents do not."""
    a, b = pairs
    first, second = text.tight_boxes[a], text.tight_boxes[b]
    overlaps = np.minimum(first[:, 2:], second[:, 2:]) - np.maximum(first[:, :2], second[:, :2])
    min_extents = np.minimum(get_extents(first), get_extents(second))
    same_box = (text.boxes[a] == text.boxes[b]).all(axis=1)
    collides = (overlaps > _MIN_OVERPRINT_FRACTION * min_extents).all(axis=1) & ~same_box
    collides |= (text.object_handles[a] != text.object_handles[b]) & same_box
    overprinted: set[int] = set()
    for pair in pairs[:, collides].T.tolist():
        chars = [text.glyphs.text[index] for index in pair]
        if pair[1] - pair[0] == 1 and not any(map(str.isdigit, chars)):
            continue  # tight kerning
        if any(map(_is_base, chars)) and all(_is_base(c) or c in _STRIKE_CHARACTERS for c in chars):
            overprinted.update(pair)
    return overprinted


def find_truncated_words(text: TextLayer, visibility: Visibility) -> Array:
    """Return the indexes of the visible glyphs that adjoin a hidden glyph of the same word."""
    is_visible, style_keys = visibility.is_visible, visibility.style_keys
    a = np.flatnonzero((is_visible[1:] != is_visible[:-1]) & (style_keys[1:] == style_keys[:-1]))
    b = a + 1
    first, second = text.boxes[a], text.boxes[b]
    gaps = np.maximum(first[:, :2], second[:, :2]) - np.minimum(first[:, 2:], second[:, 2:])
    gaps = gaps / text.sizes[a, None].clip(0.1)
    rows, axes = np.arange(len(a)), text.turns[a] % 2
    adjoins = (abs(gaps[rows, axes]) < _MAX_LETTER_GAP_EM) & (gaps[rows, 1 - axes] < -0.5)
    # Some producers write one text object per glyph. Otherwise two objects are two words.
    _, runs, lengths = np.unique(text.object_handles, return_inverse=True, return_counts=True)
    same_word = (runs[a] == runs[b]) | (lengths[runs[a]] + lengths[runs[b]] == 2)
    return np.asarray(np.where(is_visible[a], a, b)[adjoins & same_word])


def _is_base(char: str) -> bool:
    """Return whether `char` is a letter or a digit, and so no accent or punctuation."""
    return unicodedata.category(char) in ("Lu", "Ll", "Lo", "Nd")
