"""Checkboxes that are form widgets or drawn squares, and so are in no engine's reading."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
import pypdfium2.raw as pdfium

from pdfexorcist.analysis.text_layer.drawings import Drawings
from pdfexorcist.analysis.text_layer.loaded_page import (
    LoadedPage,
    compute_contrast,
    unpack_channels,
)
from pdfexorcist.model.box_arrays import (
    Array,
    get_bounding_box,
    get_centres,
    get_extents,
    intersects,
    is_centred_in,
    to_box_array,
)
from pdfexorcist.model.characters import CHECKED_BOX, UNCHECKED_BOX
from pdfexorcist.model.geometry import Box, UserBox
from pdfexorcist.model.layout import Token

_MIN_SIDE_EM, _MAX_SIDE_EM = 0.5, 2.0  # of the page's median font size
_MAX_SQUARE_COUNT = 3000
_MAX_ALIGNMENT_ERROR_EM = 0.25
_MIN_CLEARANCE_PT = 1.0  # between two checkboxes; the squares of a grid touch
_MAX_LEGEND_GAP_EM = 1.5
_PIXELS_PER_SIDE = 20
_INTERIOR_FRACTIONS = np.linspace(0.25, 0.75, 11)
_MIN_MARK_CONTRAST = 70  # of 255
_MIN_MARK_FRACTION = 0.05
_MAX_DARK_LEVEL = 110  # of 255, in every channel
_MIN_LIGHT_LEVEL = 170


def find_checkboxes(
    page: LoadedPage, drawings: Drawings, glyph_boxes: Array
) -> tuple[list[Token], Drawings]:
    """Return a ☑ or ☐ token without glyphs for each checkbox, and the remaining drawings.

    A drawn box's state is read from the render. A box around one of the visible glyphs
    `glyph_boxes` gives no token, because that glyph is its reading.
    """
    if not len(glyph_boxes):
        return [], drawings
    states = _read_button_widgets(page)
    if not states and len(drawings.squares) < 2:
        return [], drawings
    em = float(np.median(get_extents(glyph_boxes).max(axis=1)))
    if squares := _select_squares(drawings, glyph_boxes, em):
        for box, state in zip(squares, _read_states(page, to_box_array(squares)), strict=True):
            if state and not any(other.contains(*box.centre) for other in states):
                states[box] = state
    boxes = [box for box in states if not is_centred_in(glyph_boxes, box).any()]
    tokens = [
        Token(states[box], box._replace(top=(y := box.centre[1]) - em / 2, bottom=y + em / 2), em)
        for box in boxes
    ]
    areas = to_box_array(box.expand(_MIN_CLEARANCE_PT) for box in states)
    return tokens, _remove_drawings_inside(drawings, areas)


def _read_button_widgets(page: LoadedPage) -> dict[Box, str]:
    """Return ☑ or ☐ for each visible check box or radio button, by its appearance state."""
    states, rect, raw_page = {}, pdfium.FS_RECTF(), page.pdfium_page.raw
    hidden_flags = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW
    for index in range(pdfium.FPDFPage_GetAnnotCount(raw_page)):
        annotation = pdfium.FPDFPage_GetAnnot(raw_page, index)
        if (
            pdfium.FPDFAnnot_GetSubtype(annotation) == pdfium.FPDF_ANNOT_WIDGET
            and not pdfium.FPDFAnnot_GetFlags(annotation) & hidden_flags
            and pdfium.FPDFAnnot_GetRect(annotation, rect)
            and (state := _read_appearance_state(annotation))
        ):
            box = page.frame.to_box(UserBox(rect.left, rect.bottom, rect.right, rect.top))
            if box.area > 1 and page.box.contains(*box.centre):
                states[box] = UNCHECKED_BOX if state == "Off" else CHECKED_BOX
        pdfium.FPDFPage_CloseAnnot(annotation)
    return states


def _read_appearance_state(annotation: Any) -> str:
    size = pdfium.FPDFAnnot_GetStringValue(annotation, b"AS", None, 0)
    buffer = (pdfium.FPDF_WCHAR * (size // 2))()
    pdfium.FPDFAnnot_GetStringValue(annotation, b"AS", buffer, size)
    return bytes(buffer).decode("utf-16-le", "replace").rstrip("\0")


def _select_squares(drawings: Drawings, glyph_boxes: Array, em: float) -> list[Box]:
    """Return the squares that are not grid cells, chart markers, legend keys or bullets."""
    boxes = to_box_array(square.box for square in drawings.squares)
    sides = get_extents(boxes).mean(axis=1)
    is_sized = (sides >= _MIN_SIDE_EM * em) & (sides <= _MAX_SIDE_EM * em)
    if not 1 < is_sized.sum() <= _MAX_SQUARE_COUNT:
        return []
    is_stroked = np.array([square.is_stroked for square in drawings.squares])[is_sized]
    boxes, sides = boxes[is_sized], sides[is_sized]
    centres, (glyph_xs, glyph_ys) = get_centres(boxes), get_centres(glyph_boxes).T
    fills, selected = to_box_array(fill.box for fill in drawings.fills), []
    for index in np.argsort(-sides, kind="stable").tolist():
        box, offsets = Box(*boxes[index].tolist()), abs(centres - centres[index])
        is_other = offsets.max(axis=1) > sides[index] / 2
        is_peer = is_other & (abs(sides - sides[index]) < 0.2 * sides[index])
        is_peer &= offsets.min(axis=1) < _MAX_ALIGNMENT_ERROR_EM * em
        if not is_peer.any() or (is_other & intersects(boxes, box.expand(_MIN_CLEARANCE_PT))).any():
            continue
        if _touches_other_fill(box, fills):
            continue
        gaps = glyph_xs[abs(glyph_ys - box.centre[1]) < em / 2] - box.x1
        is_legend_key = ((gaps > 0) & (gaps < _MAX_LEGEND_GAP_EM * em)).any()
        if len(gaps) and (is_stroked[index] or is_stroked[is_peer].any() or not is_legend_key):
            selected.append(box)
    return selected


def _touches_other_fill(box: Box, fills: Array) -> bool:
    """Return whether a fill adjoins `box` from outside, as the next bar of a chart does."""
    adjoins = intersects(fills, box.expand(0.2)) & ~intersects(fills, box.expand(-1))
    return bool(adjoins.any())


def _read_states(page: LoadedPage, boxes: Array) -> list[str]:
    """Return ☑ for a box with a mark or a dark interior, ☐ for a light one, and else ""."""
    scale = _PIXELS_PER_SIDE / float(np.median(get_extents(boxes)))
    bitmap = page.render_graphics(get_bounding_box(boxes).expand(1), scale)
    pixels = bitmap.sample_boxes(boxes, _INTERIOR_FRACTIONS).reshape(-1, len(boxes))
    median = np.sort(pixels, axis=0)[[len(pixels) // 2]]
    is_marked = compute_contrast(pixels, median) >= _MIN_MARK_CONTRAST
    channels = unpack_channels(median[0])
    is_checked = is_marked.mean(axis=0) >= _MIN_MARK_FRACTION
    is_checked |= channels.max(axis=0) < _MAX_DARK_LEVEL
    is_light = channels.min(axis=0) >= _MIN_LIGHT_LEVEL
    states = np.select([is_checked, is_light], [CHECKED_BOX, UNCHECKED_BOX], "")
    return list(states.tolist())


def _remove_drawings_inside(drawings: Drawings, areas: Array) -> Drawings:
    def keep_outside[T](items: Sequence[T], boxes: Array) -> list[T]:
        is_outside = np.ones(len(boxes), bool)
        for area in areas:
            is_outside &= ((boxes[:, :2] < area[:2]) | (boxes[:, 2:] > area[2:])).any(axis=1)
        return list(compress(items, is_outside.tolist()))

    rulings, fills, curves = drawings.rulings, drawings.fills, drawings.curves
    return replace(
        drawings,
        rulings=keep_outside(rulings, to_box_array(ruling.box for ruling in rulings)),
        fills=keep_outside(fills, to_box_array(fill.box for fill in fills)),
        curves=keep_outside(curves, to_box_array(curves)),
    )
