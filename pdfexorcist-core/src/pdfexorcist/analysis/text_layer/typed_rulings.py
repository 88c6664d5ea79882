"""Rulings that are typed as characters: `|` columns, `--+--` rows and box-drawing characters."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from pdfexorcist.analysis.text_layer.glyphs import TextLayer
from pdfexorcist.model.box_arrays import Array, get_centres, get_extents
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.layout import Ruling

_BOX_DRAWING = "".join(map(chr, range(0x2500, 0x2571)))
_VERTICALS = "|" + "".join(
    char for char in _BOX_DRAWING if re.search("VERTICAL|UP|DOWN", unicodedata.name(char))
)
_HORIZONTALS = "-=" + "".join(char for char in _BOX_DRAWING if char not in _VERTICALS)
_MIN_MONOSPACED_ADVANCE_EM = 0.45  # a proportional `|` is narrower
_MAX_LINE_PITCH_EM = 1.8
_MAX_OFFSET_EM = 0.15
_MIN_VERTICAL_COUNT = 3
_MIN_HORIZONTAL_COUNT = 2
_HALF_THICKNESS_PT = 0.25


def find_typed_rulings(text: TextLayer, is_content: Array) -> tuple[list[Ruling], Array]:
    """Return the typed rulings among the upright glyphs in `is_content`, and their glyphs' mask.

    A run of dashes counts only if it meets a typed vertical ruling. By itself it can be a value.
    """
    is_typed = np.zeros_like(is_content)
    is_content = is_content & (text.turns == 0)
    is_vertical = is_content & np.isin(text.codes, list(map(ord, _VERTICALS)))
    if is_vertical.sum() < _MIN_VERTICAL_COUNT - 1:
        return [], is_typed
    is_content &= get_extents(text.boxes)[:, 0] >= _MIN_MONOSPACED_ADVANCE_EM * text.sizes
    is_horizontal = is_content & np.isin(text.codes, list(map(ord, _HORIZONTALS)))
    next_to_dash = np.append(is_horizontal[1:], False) | np.append(False, is_horizontal[:-1])
    is_vertical = is_content & (is_vertical | ((text.codes == ord("+")) & next_to_dash))
    centres, rulings = get_centres(text.boxes), []
    for run in _find_vertical_runs(text, np.flatnonzero(is_vertical)):
        is_typed[run] = True
        x, (first, last) = float(centres[run[0], 0]), run[[0, -1]]
        top = centres[first, 1] if next_to_dash[first] else text.boxes[first, 1]
        bottom = centres[last, 1] if next_to_dash[last] else text.boxes[last, 3]
        box = Box(x - _HALF_THICKNESS_PT, float(top), x + _HALF_THICKNESS_PT, float(bottom))
        rulings.append(Ruling(box))
    for run in list(_find_horizontal_runs(text, is_horizontal, is_typed)):
        first, last = run[[0, -1]]
        x0 = centres[first, 0] if is_typed[first] else text.boxes[first, 0]
        x1 = centres[last, 0] if is_typed[last] else text.boxes[last, 2]
        y = float(centres[first, 1])
        box = Box(float(x0), y - _HALF_THICKNESS_PT, float(x1), y + _HALF_THICKNESS_PT)
        rulings.append(Ruling(box))
        is_typed[run] = True
    return rulings, is_typed


def _find_vertical_runs(text: TextLayer, indexes: Array) -> Iterator[Array]:
    """Yield the glyphs among `indexes` that are stacked on consecutive lines, from the top."""
    centres = get_centres(text.boxes)
    indexes = indexes[np.argsort(centres[indexes, 0])]
    is_new_column = np.diff(centres[indexes, 0]) > _MAX_OFFSET_EM * text.sizes[indexes[1:]]
    for column in np.split(indexes, np.flatnonzero(is_new_column) + 1):
        column = column[np.argsort(centres[column, 1])]
        is_gap = np.diff(centres[column, 1]) > _MAX_LINE_PITCH_EM * text.sizes[column[1:]]
        for run in np.split(column, np.flatnonzero(is_gap) + 1):
            if len(run) >= _MIN_VERTICAL_COUNT and (text.codes[run] != ord("+")).any():
                yield run


def _find_horizontal_runs(
    text: TextLayer, is_horizontal: Array, is_junction: Array
) -> Iterator[Array]:
    """Yield the unbroken runs of dashes and junctions that have both."""
    indexes = np.flatnonzero(is_horizontal | is_junction)
    boxes, tolerances = text.boxes[indexes], _MAX_OFFSET_EM * text.sizes[indexes[1:]]
    is_break = abs(boxes[1:, 0] - boxes[:-1, 2]) > tolerances
    is_break |= abs(np.diff(boxes[:, 1])) > tolerances
    for start, end in pairwise([0, *(np.flatnonzero(is_break) + 1).tolist(), len(indexes)]):
        run = indexes[start:end]
        junction_count = is_junction[run].sum()
        # `|--|` between two junctions alone is a nil value in a cell.
        is_nil_value = junction_count <= 2 and len(run) - junction_count <= 3
        if (
            junction_count
            and len(run) - junction_count >= _MIN_HORIZONTAL_COUNT
            and not is_nil_value
        ):
            yield run
