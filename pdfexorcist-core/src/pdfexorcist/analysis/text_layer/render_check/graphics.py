"""Classification of the graphics in a cell: strike-throughs, drawn minus signs, images."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pdfexorcist.analysis.text_layer.drawings import MAX_RULING_THICKNESS_PT
from pdfexorcist.analysis.text_layer.loaded_page import Bitmap, compute_contrast, unpack_channels
from pdfexorcist.analysis.text_layer.render_check.components import find_components
from pdfexorcist.model.box_arrays import Array, get_extents, intersects, to_box_array
from pdfexorcist.model.geometry import Box, enclose_boxes
from pdfexorcist.model.parsed_page import ASCENT, Glyph
from pdfexorcist.model.render_finding import (
    DRAWN_MINUS,
    REDACTED,
    STRUCK_OUT,
    UNEXPLAINED_GRAPHICS,
    RenderFinding,
)

STRIKE_BAND_EM = (0.1, 0.56)
"""The heights above the baseline between which a line is a strike-through or a minus sign."""
SIGN_MARGIN_EM = 1.8
"""The distance from a number within which its sign can stand."""
_MIN_CONTRAST = 70  # of 255; a fainter shape is a fill or a watermark
_MAX_DARK_LEVEL = 110  # of 255, in every channel
_MIN_SHAPE_EXTENT_EM = 0.07
_MAX_MINUS_LENGTH_EM = 1.3
_MAX_MINUS_GAP_EM = 0.5
_MAX_DASH_THICKNESS_PT = 2.5
_MAX_COMPARED_SHAPES = 400


class UprightCell(NamedTuple):
    """A cell and its glyphs, rotated by `-turn` so that its text is upright."""

    box: Box
    glyphs: Sequence[Glyph]
    em: float
    turn: int
    has_hidden_text: bool = False

    @property
    def is_alphabetic(self) -> bool:
        return sum(glyph.text.isalpha() for glyph in self.glyphs) > len(self.glyphs) / 2


class _Shape(NamedTuple):
    box: Box
    fill_fraction: float
    """The fraction of `box` that it covers."""
    is_dark: bool


def check_cell_graphics(bitmap: Bitmap, cell: UprightCell, rulings: Array) -> RenderFinding | None:
    """Classify the graphics of `cell` in `bitmap`, which is a render without any text.

    A shape on one of the page's long `rulings`, a box array, is a dot or a dash of that ruling.
    """
    crop = _crop_upright(bitmap, cell)
    if not crop.pixels.size:
        return None
    if _is_struck_out(crop, cell):
        return STRUCK_OUT
    shapes = list(_find_shapes(crop))
    findings = [
        finding
        for shape in shapes
        if (finding := _classify_shape(shape, cell))
        and not _is_in_dashed_line(shape, shapes)
        and not _is_on_ruling(shape.box.rotate(cell.turn), rulings)
    ]
    if findings.count(DRAWN_MINUS) > 1:
        return UNEXPLAINED_GRAPHICS
    return max(findings, key=lambda finding: finding.reason is not None, default=None)


def _crop_upright(bitmap: Bitmap, cell: UprightCell) -> Bitmap:
    """Return the upright crop of the cell and of the margin around its text."""
    if cell.glyphs:
        x0, top, x1, bottom = enclose_boxes(glyph.box for glyph in cell.glyphs)
        margin = SIGN_MARGIN_EM * cell.em
        window = enclose_boxes(
            [cell.box, Box(x0 - margin, top - 0.2 * cell.em, x1 + margin, bottom)]
        )
    else:
        window = cell.box.expand(0.7 * cell.em)
    height, width = bitmap.pixels.shape
    edges = bitmap.to_pixel_edges(window.rotate(cell.turn)).round().clip(0, (width, height) * 2)
    x0, top, x1, bottom = edges.astype(int).tolist()
    upright = Box(x0 + bitmap.left, top + bitmap.top, x1 + bitmap.left, bottom + bitmap.top)
    upright = upright.rotate(-cell.turn)
    pixels = np.rot90(bitmap.pixels[top:bottom, x0:x1], cell.turn)
    return Bitmap(pixels, bitmap.scale, int(upright.x0), int(upright.top))


def _is_struck_out(crop: Bitmap, cell: UprightCell) -> bool:
    """Return whether a thin line crosses a letter or digit, or two in an alphabetic cell."""
    if not (glyphs := [glyph for glyph in cell.glyphs if glyph.text.isalnum()]):
        return False
    step = max(round(0.2 * cell.em * crop.scale), 2)
    boxes, sizes = to_box_array(g.box for g in glyphs), np.array([g.size for g in glyphs])
    boxes[:, [3, 1]] = (boxes[:, 1] + ASCENT * sizes)[:, None] - np.outer(sizes, STRIKE_BAND_EM)
    bands = crop.to_pixel_edges(boxes).round().clip(0).astype(int)
    first_row, height = int(bands[:, 1].min()), len(crop.pixels)
    rows = np.arange(first_row - step, min(bands[:, 3].max(), height) + step).clip(0, height - 1)
    colours = unpack_channels(crop.pixels[rows])
    centre = colours[:, step:-step]
    above, below = centre - colours[:, : -2 * step], centre - colours[:, 2 * step :]
    ridge_contrast = np.maximum(np.minimum(above, below), -np.maximum(above, below)).max(axis=0)
    if not (is_ridge := ridge_contrast >= _MIN_CONTRAST).any():
        return False
    struck_count = 0
    for x0, top, x1, bottom in (bands - (0, first_row) * 2).tolist():
        struck_count += is_ridge[top:bottom, x0:x1].any(axis=0).sum() > 0.6 * (x1 - x0)
    return struck_count >= (2 if cell.is_alphabetic and len(glyphs) > 1 else 1)


def _find_shapes(crop: Bitmap) -> Iterator[_Shape]:
    """Yield the components that do not touch the border of `crop`, as rulings and fills do."""
    height, width = crop.pixels.shape
    samples = np.sort(crop.pixels[::3, ::3], axis=None)
    background = samples[[samples.size // 2]]
    foreground = crop.pixels != background
    foreground[foreground] = compute_contrast(crop.pixels[foreground], background) >= _MIN_CONTRAST
    for x0, top, x1, bottom, pixel_count in find_components(foreground):
        if x0 > 0 and top > 0 and x1 < width and bottom < height:
            edges = (x0 + crop.left, top + crop.top, x1 + crop.left, bottom + crop.top)
            centre = crop.pixels[(top + bottom) // 2, (x0 + x1) // 2]
            yield _Shape(
                Box(*(edge / crop.scale for edge in edges)),
                pixel_count / ((x1 - x0) * (bottom - top)),
                bool(unpack_channels(centre).max() < _MAX_DARK_LEVEL),
            )


def _is_on_ruling(box: Box, rulings: Array) -> bool:
    """Return whether `box` is a thin piece of one of `rulings`, or a junction of two."""
    widths, heights = get_extents(rulings[intersects(rulings, box)]).T
    on_horizontal, on_vertical = (widths > heights).any(), (widths < heights).any()
    return bool(
        (on_horizontal and (on_vertical or box.height <= MAX_RULING_THICKNESS_PT))
        or (on_vertical and box.width <= MAX_RULING_THICKNESS_PT)
    )


def _is_in_dashed_line(shape: _Shape, shapes: Sequence[_Shape]) -> bool:
    """Return whether `shape` is one of the dots or dashes of a leader or a ruling."""
    box = shape.box
    thickness = min(box.width, box.height)
    tolerance = 0.3 + 0.2 * thickness
    similar = [
        other.box
        for other in shapes[:_MAX_COMPARED_SHAPES]
        if abs(other.box.width - box.width) + abs(other.box.height - box.height) < 2 * tolerance
    ]
    row_count = sum(abs(other.top - box.top) < tolerance for other in similar)
    column_count = sum(abs(other.x0 - box.x0) < tolerance for other in similar)
    return max(row_count, column_count) >= 3 and thickness < _MAX_DASH_THICKNESS_PT


def _classify_shape(shape: _Shape, cell: UprightCell) -> RenderFinding | None:
    box, em = shape.box, cell.em
    line = [glyph for glyph in cell.glyphs if glyph.box.top < box.centre[1] < glyph.box.bottom]
    gaps_em = (max(glyph.box.x0 - box.x1, box.x0 - glyph.box.x1) / em for glyph in line)
    gap_em = min(gaps_em, default=SIGN_MARGIN_EM)
    is_in_cell = cell.box.contains(*box.centre) or gap_em < _MAX_MINUS_GAP_EM
    if not is_in_cell or max(box.width, box.height) < _MIN_SHAPE_EXTENT_EM * em:
        return None
    if box.height < 0.3 * em and box.width > 1.7 * box.height:
        return _classify_bar(box, cell, line, gap_em)
    if any(box.contains(*glyph.box.centre) for glyph in cell.glyphs):
        return None  # a frame or a badge around the text
    if box.width < 0.25 * em and box.height > 1.05 * em:
        return None  # a short vertical ruling
    if shape.fill_fraction > 0.9 and min(box.width, box.height) > 0.3 * em:
        hides_text = cell.has_hidden_text or (gap_em < 0.2 and box.height > 0.6 * em)
        return REDACTED if shape.is_dark and hides_text else None  # a fill, legend key or data bar
    is_leading = all(box.x1 < glyph.box.x0 for glyph in line)
    is_bullet = shape.fill_fraction > 0.65 and box.width < em and is_leading
    return None if cell.is_alphabetic and is_bullet else UNEXPLAINED_GRAPHICS


def _classify_bar(
    bar: Box, cell: UprightCell, line: Sequence[Glyph], gap_em: float
) -> RenderFinding | None:
    """Classify a horizontal `bar`. `line` has the glyphs at its height, the nearest at `gap_em`."""
    x, y = bar.centre
    if bar.width > _MAX_MINUS_LENGTH_EM * cell.em:
        return None
    if not cell.glyphs:
        is_centred = abs(y - cell.box.centre[1]) < 0.3 * cell.box.height
        return UNEXPLAINED_GRAPHICS if is_centred else None
    low, high = STRIKE_BAND_EM
    aligned = [
        glyph for glyph in line if low < (_get_baseline(glyph) - y) / glyph.size < high + 0.1
    ]
    if not aligned or any(glyph.box.x0 < x < glyph.box.x1 for glyph in cell.glyphs):
        return None  # an underline, an overline or a fraction bar
    text = "".join(glyph.text for glyph in cell.glyphs)
    is_leading = all(x < glyph.box.x0 for glyph in cell.glyphs) and len(aligned) >= len(text) / 2
    if is_leading and cell.is_alphabetic:
        return None  # a bullet
    is_minus = (
        is_leading
        and gap_em < _MAX_MINUS_GAP_EM
        and bar.width > 0.2 * cell.em
        and text.lstrip("$£€¥.")[:1].isdigit()
    )
    return DRAWN_MINUS if is_minus else UNEXPLAINED_GRAPHICS


def _get_baseline(glyph: Glyph) -> float:
    return glyph.box.top + ASCENT * glyph.size
