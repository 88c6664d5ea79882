"""Detection of glyphs whose shape contradicts the character that the text layer gives them.

A glyph's support is the classifier's probability for its character and that character's
homoglyphs. In a trusted font a glyph passes unless its support is close to zero. In a font that
is contradicted anywhere, has no Unicode mapping or was made by OCR, each glyph must be confirmed.
"""

import re
from collections.abc import Iterator
from functools import cache

import numpy as np

from pdfexorcist.analysis.text_layer.glyphs import TextLayer
from pdfexorcist.analysis.text_layer.loaded_page import LoadedPage
from pdfexorcist.analysis.text_layer.render_check.actual_text import check_actual_text
from pdfexorcist.analysis.text_layer.render_check.glyph_classifier import (
    ARABIC_DIGITS,
    CLASSES,
    OTHER,
    classify_glyphs,
    get_class_index,
)
from pdfexorcist.analysis.text_layer.render_check.glyph_tiles import (
    crop_glyph_tiles,
    render_glyph_tiles,
)
from pdfexorcist.analysis.text_layer.render_check.homoglyphs import find_exchanged_homoglyphs
from pdfexorcist.analysis.text_layer.symbol_fonts import decode_symbol
from pdfexorcist.model.box_arrays import Array, get_extents
from pdfexorcist.model.render_finding import MISMAPPED, UNCONFIRMED_OCR, UNMAPPED, RenderFinding
from pdfexorcist.model.text import is_unmapped_character

_MIN_NUMERIC_SUPPORT = 0.03
_MIN_OTHER_SUPPORT = 0.0005
_MIN_CONFIRMING_SUPPORT = 0.3
_MIN_OCR_PROBABILITY = 0.6
_MIN_CONFIDENT_PROBABILITY = 0.9
_MIN_GARBLED_COUNT = 2
_MIN_GARBLED_FRACTION = 0.25
_MIN_GARBLED_SCRIPT_FRACTION = 0.6  # the classifier does not know every cursive letter
_MIN_LATIN_PROBE_FRACTION = 0.75
_MAX_PROBES_PER_FONT = 8
_MAX_RECHECKED_DIGITS = 120

_NUMERIC_CLASSES = [CLASSES.index(char) for char in "0123456789.,-"]
_ALPHANUMERIC_CLASS_COUNT = 36
# For each character, the classes that look the same in some typeface.
_HOMOGLYPHS = {
    "0": "o°",
    "1": "li",
    "i": "l",
    "l": "i1",
    "o": "0°",
    "q": "o0",
    "-": "~",
    "x": "×",
    "×": "x",
    "°": "o0",
    ".": "·٠",
    "·": "." + OTHER,
    **dict(zip("()[]{}", ")(][}{", strict=True)),  # mirrored in right-to-left text
}
# Adobe Acrobat's ClearScan and "editable text" OCR trace the scanned glyphs into such fonts.
_OCR_FONT_NAME = re.compile(r"\*.|Fd\d+(-Identity-H)?$")
_SCRIPT_FONT_NAME = re.compile(r"(?i)script|hand|callig|brush|chancery|corsiva|frak|blackletter")
# Letters without a class that a broken mapping gives: extended Latin, IPA, Coptic, CJK, Hangul.
_PROBED_CHARACTER = re.compile(
    "[\u0180-\u036f\u03d8-\u03ff\u0460-\u052f\u3400-\u9fff\uac00-\ud7a3]"
)


def check_fonts(page: LoadedPage, indexes: Array) -> dict[int, RenderFinding]:
    """Return the findings for the glyph `indexes`. Each distinct glyph is classified once."""
    text = page.text
    is_replaced, is_changed = check_actual_text(page, indexes)
    findings = dict.fromkeys(indexes[is_changed].tolist(), MISMAPPED)
    is_ligature = _is_in_ligature(text, indexes) & ~is_replaced
    for index in indexes[is_ligature].tolist():
        if _OCR_FONT_NAME.match(text.glyphs[index].font):
            findings[index] = UNCONFIRMED_OCR
    indexes = indexes[~is_replaced & ~is_ligature]
    representatives, groups = _group_identical_glyphs(text, indexes)
    for group, finding in _check_distinct_glyphs(page, representatives, indexes, groups):
        findings |= dict.fromkeys(indexes[groups == group].tolist(), finding)
    return dict.fromkeys(_find_merged_digits(page, indexes), MISMAPPED) | findings


def _is_in_ligature(text: TextLayer, indexes: Array) -> Array:
    """Return the mask of the letters that share a glyph. Digits that do so are still checked."""
    shares_box = (np.diff(text.tight_boxes, axis=0) == 0).all(axis=1)
    shares_box = np.append(shares_box, False) | np.append(False, shares_box)
    return np.asarray(shares_box[indexes] & (text.codes[indexes] >= ord("A")))


def _group_identical_glyphs(text: TextLayer, indexes: Array) -> tuple[Array, Array]:
    """Return one index for each font, character and extent, and each glyph's group number."""
    extents = get_extents(text.tight_boxes[indexes]) / text.sizes[indexes, None]
    extents = np.where(text.turns[indexes, None] < 0, 0, extents * 1000).round().astype(int)
    fonts = np.unique(text.font_handles[indexes], return_inverse=True)[1]
    keys = (fonts << 45) + (text.codes[indexes] << 24) + (extents % 4096) @ (4096, 1)
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    return indexes[firsts], groups


def _check_distinct_glyphs(
    page: LoadedPage, indexes: Array, occurrences: Array, groups: Array
) -> Iterator[tuple[int, RenderFinding]]:
    """Yield findings by position in `indexes`. `groups` has that position for `occurrences`."""
    text = page.text
    glyphs = [text.glyphs[index] for index in indexes.tolist()]
    chars = [decode_symbol(glyph, text) for glyph in glyphs]
    is_symbol = np.array([c != g.text for c, g in zip(chars, glyphs, strict=True)], bool)
    has_no_character = np.array(list(map(is_unmapped_character, chars)), bool)
    is_checked = ~is_symbol & ~has_no_character & ~text.is_empty[indexes]
    classes = np.array([-1 if (i := get_class_index(c)) is None else i for c in chars], int)
    has_class, fonts = is_checked & (classes >= 0), text.font_handles[indexes]
    is_probe = is_checked & ~has_class & [bool(_PROBED_CHARACTER.match(char)) for char in chars]
    for font in set(fonts[is_probe].tolist()):
        is_probe[np.flatnonzero(is_probe & (fonts == font))[_MAX_PROBES_PER_FONT:]] = False

    probabilities = np.zeros((len(indexes), len(CLASSES)))
    is_classified = has_class | is_probe
    probabilities[is_classified] = classify_glyphs(render_glyph_tiles(page, indexes[is_classified]))
    has_class &= probabilities.any(axis=1)
    supports = (probabilities * _build_homoglyph_matrix()[classes]).sum(axis=1)
    supports[find_exchanged_homoglyphs(text, occurrences, groups, probabilities)] = 0
    is_numeric = np.isin(classes, _NUMERIC_CLASSES)
    min_supports = np.where(is_numeric, _MIN_NUMERIC_SUPPORT, _MIN_OTHER_SUPPORT)
    is_contradicted = has_class & (supports < min_supports)
    is_confirmed = has_class & (supports >= _MIN_CONFIRMING_SUPPORT)
    is_latin = probabilities[:, :_ALPHANUMERIC_CLASS_COUNT].max(axis=1) > _MIN_CONFIDENT_PROBABILITY

    is_wrong = np.zeros(len(indexes), bool)
    for font in set(fonts[is_contradicted | (is_probe & is_latin)].tolist()):
        in_font = is_checked & (fonts == font)
        is_garbled = _is_common(is_contradicted[in_font & is_classified], _MIN_GARBLED_FRACTION)
        is_garbled |= _is_common(is_latin[in_font & is_probe], _MIN_LATIN_PROBE_FRACTION)
        if _SCRIPT_FONT_NAME.search(glyphs[in_font.argmax()].font):
            is_letter = in_font & has_class & ~is_numeric
            if not _is_common(is_contradicted[is_letter], _MIN_GARBLED_SCRIPT_FRACTION):
                is_wrong |= in_font & is_numeric & is_contradicted
                continue
        if is_garbled or is_contradicted[in_font].any():
            is_wrong |= in_font & ~is_confirmed & (is_garbled | has_class)
    is_ascii = text.codes[indexes] < 128
    lacks_mapping = text.is_unmapped[indexes] & ~is_symbol
    is_wrong |= lacks_mapping & ~is_confirmed & (has_class | ~is_ascii)

    for position, glyph in enumerate(glyphs):
        if has_no_character[position] or (is_wrong[position] and lacks_mapping[position]):
            yield position, UNMAPPED
        elif is_wrong[position]:
            yield position, MISMAPPED
        elif _OCR_FONT_NAME.match(glyph.font) and not _confirms_ocr(
            glyph.text, probabilities[position]
        ):
            yield position, UNCONFIRMED_OCR


def _is_common(mask: Array, min_fraction: float) -> bool:
    return bool(mask.sum() >= max(_MIN_GARBLED_COUNT, min_fraction * len(mask)))


def _confirms_ocr(char: str, probabilities: Array) -> bool:
    """OCR confuses homoglyphs, so only the plain strokes I, l and / count as one."""
    indexes = map(get_class_index, {"I": "il", "l": "il", "/": "il/"}.get(char, char))
    return bool(sum(probabilities[i] for i in indexes if i is not None) >= _MIN_OCR_PROBABILITY)


@cache
def _build_homoglyph_matrix() -> Array:
    """Return 1 at [claimed class, class that supports it]."""
    matrix = np.eye(len(CLASSES))
    pairs = [(char, other) for char, others in _HOMOGLYPHS.items() for other in others]
    # Arabic and Persian fonts often map their own digits to the ASCII digits of the same value.
    for digit in ARABIC_DIGITS:
        pairs += [(str(int(digit)), digit), (digit, str(int(digit)))]
        pairs += [(digit, other) for other in ARABIC_DIGITS if int(other) == int(digit)]
    for char, other in pairs:
        matrix[CLASSES.index(char), CLASSES.index(other)] = 1
    return matrix


def _find_merged_digits(page: LoadedPage, indexes: Array) -> Iterator[int]:
    """Yield the glyphs that show a digit which their font maps to another digit of equal extent.

    The digit that they show then never occurs in the font's text, which is rare enough to check.
    """
    text = page.text
    digits = np.flatnonzero((text.codes >= ord("0")) & (text.codes <= ord("9")))
    indexes = np.intersect1d(indexes, digits[text.turns[digits] >= 0], assume_unique=True)
    for font in set(text.font_handles[indexes].tolist()):
        values = text.codes[digits[text.font_handles[digits] == font]] - ord("0")
        is_absent = np.bincount(values, minlength=10) == 0
        members = indexes[text.font_handles[indexes] == font]
        if not is_absent.any() or len(members) < 2:
            continue
        sample = members[:: len(members) // _MAX_RECHECKED_DIGITS + 1]
        probabilities = classify_glyphs(crop_glyph_tiles(page, sample))[:, :10]
        own = probabilities[np.arange(len(sample)), text.codes[sample] - ord("0")]
        shows_absent = probabilities[:, is_absent].max(axis=1) > _MIN_CONFIDENT_PROBABILITY
        wrong = sample[shows_absent & (own < _MIN_NUMERIC_SUPPORT)]
        if len(sample) < len(members):
            wrong = members[np.isin(text.codes[members], text.codes[wrong])]
        yield from wrong.tolist()
