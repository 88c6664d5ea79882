"""Detection of mappings that exchange `0` with `O`, or `1` with `l`.

Some typefaces draw these alike, so the shape alone cannot contradict them. It does where the words
around a glyph also suggest the other character, as in `1O5` and `Tota1`.
"""

import re

import numpy as np

from pdfexorcist.analysis.text_layer.glyphs import TextLayer
from pdfexorcist.analysis.text_layer.render_check.glyph_classifier import CLASSES
from pdfexorcist.model.box_arrays import Array

_MAX_LETTER_GAP_EM = 0.15
_MAX_SIZE_CHANGE_EM = 0.1  # a subscript is a word of its own
_MIN_MISPLACED_FRACTION = 0.5  # of the occurrences of one glyph
_MIN_DIGIT_PROBABILITY = 0.6
_MIN_LETTER_PROBABILITY = 0.1  # an old-style zero shares the shape of `o`
_COUNTERPARTS = {"0": "o", "1": "li", "O": "0", "o": "0", "l": "1"}
_CODES = list(map(ord, _COUNTERPARTS))
_NUMBER_WITH_LETTERS = re.compile(
    r"(?<!\w)(?=[Ool.,]*\d)[\d.,]*+[Ool][\dOol.,]*+(?!\w)"
    r"|(?<=\d )[Ool]++(?!\S)|(?<!\S)[Ool]++(?= \d)"
)
_WORD_WITH_DIGITS = re.compile(
    r"(?<=[a-z])[01]++(?!\d)|(?<=[A-Z])[01]++(?=[A-Za-z])|(?<![\d.,])[01](?=[A-Za-z]{3})"
)


def find_exchanged_homoglyphs(
    text: TextLayer, indexes: Array, groups: Array, probabilities: Array
) -> Array:
    """Return the mask of the distinct glyphs that show the counterpart of their character.

    `groups` has the distinct glyph of each of `indexes`, as a row of `probabilities`.
    """
    is_exchanged = np.zeros(len(probabilities), bool)
    has_counterpart = np.isin(text.codes[indexes], _CODES)
    indexes, groups = indexes[has_counterpart], groups[has_counterpart]
    for group, first in zip(*np.unique(groups, return_index=True), strict=True):
        char = chr(text.codes[indexes[first]])
        probability = probabilities[group, list(map(CLASSES.index, _COUNTERPARTS[char]))].sum()
        minimum = _MIN_LETTER_PROBABILITY if char.isdigit() else _MIN_DIGIT_PROBABILITY
        is_exchanged[group] = probability >= minimum
    if is_exchanged.any():
        is_misplaced = _find_misplaced_glyphs(text)[indexes]
        for group in np.flatnonzero(is_exchanged):
            is_exchanged[group] = is_misplaced[groups == group].mean() > _MIN_MISPLACED_FRACTION
    return is_exchanged


def _find_misplaced_glyphs(text: TextLayer) -> Array:
    """Return the mask of the letters that are in numbers, and of the digits that are in words."""
    boxes = text.boxes
    gaps = np.maximum(boxes[1:, :2] - boxes[:-1, 2:], boxes[:-1, :2] - boxes[1:, 2:]).max(axis=1)
    changes_size = abs(np.diff(text.sizes)) > _MAX_SIZE_CHANGE_EM * text.sizes[1:]
    starts_word = np.append(False, changes_size | (gaps > _MAX_LETTER_GAP_EM * text.sizes[1:]))
    offsets = np.arange(len(boxes)) + np.cumsum(starts_word)
    codes = np.full(offsets[-1] + 1, ord(" "))
    codes[offsets] = text.codes
    spaced_text = "".join(map(chr, codes.tolist()))
    is_misplaced = np.zeros(len(codes), bool)
    for pattern, chars in ((_NUMBER_WITH_LETTERS, "Ool"), (_WORD_WITH_DIGITS, "01")):
        for match in pattern.finditer(spaced_text):
            is_misplaced[slice(*match.span())] |= [char in chars for char in match[0]]
    return np.asarray(is_misplaced[offsets])
