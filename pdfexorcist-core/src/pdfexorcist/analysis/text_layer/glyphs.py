"""The characters of a page with their geometry, read from a PDFium text page."""

import ctypes
import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import repeat
from typing import Any, Self

import numpy as np

from pdfexorcist.analysis.text_layer.pdfium_calls import (
    collect_out_parameters,
    collect_return_values,
    get_address,
    get_raw_function,
)
from pdfexorcist.model.box_arrays import Array, get_centres, get_extents, transform_boxes
from pdfexorcist.model.geometry import Box, PageFrame
from pdfexorcist.model.glyph_table import GlyphTable
from pdfexorcist.model.parsed_page import ASCENT, SLANTED

_LINE_END_HYPHEN = 2  # PDFium's code for a hyphen at the end of a line
_BOLD_FONT_NAME = re.compile(r"(?i)bold|black|heavy|demi|-medi|cmbx|sfbx|cmb\d|[-.,]bd?i?$")
_WHITESPACE_CODES = np.array([code for code in range(0x3001) if chr(code).isspace()])
_MAX_EMPTY_EXTENT_EM = 0.015  # the tight box of a glyph with no outline is thinner than this
_MAX_SKEW_QUARTER_TURNS = 0.06
_MIN_FALSE_OVERLAP_EM = 0.27  # kerning moves a glyph less far into its predecessor
_MAX_SIDE_BEARING_EM = 0.12
_F_OVERHANG_EM = 0.05


@dataclass(frozen=True)
class TextLayer:
    """Every character except whitespace, visible or not, in content stream order.

    Each array has one row per item of `glyphs`. A "glyph index" is an index into them.
    """

    glyphs: GlyphTable
    tight_boxes: Array
    """The bounding box of the glyph's outline."""
    object_handles: Array
    font_handles: Array
    is_unmapped: Array
    """Whether the font maps the glyph to no character, so that `codes` has its character code."""
    outlined_space_boxes: Array
    """The tight boxes of the glyphs that have an outline but are mapped to whitespace."""

    @property
    def codes(self) -> Array:
        return self.glyphs.codes

    @property
    def boxes(self) -> Array:
        return self.glyphs.boxes

    @property
    def sizes(self) -> Array:
        return self.glyphs.sizes

    @property
    def turns(self) -> Array:
        return self.glyphs.turns

    @cached_property
    def is_empty(self) -> Array:
        """Whether the glyph has no outline."""
        return _is_empty(self.tight_boxes, self.sizes)

    def get_upright_tight_box(self, index: int) -> Box:
        """Return the tight box of glyph `index`, rotated upright, with the baseline at y = 0."""
        glyph = self.glyphs[index]
        x0, top, x1, bottom = Box(*self.tight_boxes[index].tolist()).rotate(-glyph.turn)
        baseline = glyph.box.rotate(-glyph.turn).top + ASCENT * glyph.size
        return Box(x0, top - baseline, x1, bottom - baseline)

    def concatenate(self, other: Self, indexes: Array) -> Self:
        """Return this layer followed by the glyphs `indexes` of `other`."""
        arrays = {
            name: np.concatenate([getattr(self, name), getattr(other, name)[indexes]])
            for name in ("tight_boxes", "object_handles", "font_handles", "is_unmapped")
        }
        return replace(self, glyphs=self.glyphs.concatenate(other.glyphs.select(indexes)), **arrays)


def read_text_layer(text_page: Any, frame: PageFrame) -> TextLayer:
    """Read a pypdfium2 `text_page`. Boxes are in points on the page as displayed."""
    handle = get_address(text_page.raw)
    codes, is_whitespace, is_generated = _read_codes(handle)
    painted = np.flatnonzero((codes >= 0) & ~is_generated)
    tight_boxes = collect_out_parameters(
        "FPDFText_GetCharBox",
        len(painted),
        repeat(handle),
        painted.tolist(),
        fields=4,
        dtype=np.float64,
    )
    tight_boxes = transform_boxes(tight_boxes[:, [0, 2, 1, 3]], frame.matrix)
    # A control code with an outline is an unmapped glyph. Without one, it is a tab or a line break.
    is_space = is_whitespace[painted] & ((codes[painted] >= 32) | _is_empty(tight_boxes, 5.0))
    indexes = painted[~is_space]
    has_space_before = np.diff(np.cumsum(is_space)[~is_space], prepend=0) > 0

    arguments = repeat(handle), indexes.tolist()
    boxes = collect_out_parameters("FPDFText_GetLooseCharBox", len(indexes), *arguments, fields=4)
    boxes = transform_boxes(boxes, frame.matrix)
    object_handles = collect_return_values("FPDFText_GetTextObject", *arguments)
    starts_run = np.diff(object_handles, prepend=-1) != 0
    run_indexes = np.cumsum(starts_run) - 1
    sizes, turns, em_starts = (
        column[run_indexes]
        for column in _read_run_metrics(handle, indexes[starts_run], boxes[starts_run], frame)
    )
    for axis, mask in enumerate([turns % 2 == 1, turns % 2 == 0]):
        mask &= turns != SLANTED
        boxes[mask, axis], boxes[mask, axis + 2] = em_starts[mask], (em_starts + sizes)[mask]

    run_fonts = collect_return_values("FPDFTextObj_GetFont", object_handles[starts_run].tolist())
    font_handles, codes = run_fonts[run_indexes], codes[indexes]
    space_boxes, tight_boxes = tight_boxes[is_space], tight_boxes[~is_space]
    _correct_advances(boxes, tight_boxes, sizes, turns, font_handles, overhangs=codes == ord("f"))
    _shift_hanging_glyphs(boxes, tight_boxes, sizes, turns)
    fonts, is_bold = (column[run_indexes] for column in _read_font_styles(run_fonts))
    return TextLayer(
        glyphs=GlyphTable(
            codes, boxes, sizes, turns, fonts, is_bold, has_space_before, np.arange(len(codes))
        ),
        tight_boxes=tight_boxes,
        object_handles=object_handles,
        font_handles=font_handles,
        is_unmapped=collect_return_values("FPDFText_HasUnicodeMapError", *arguments) == 1,
        outlined_space_boxes=space_boxes[~_is_empty(space_boxes, 10.0)],
    )


def _is_empty(tight_boxes: Array, sizes: Array | float) -> Array:
    widths, heights = get_extents(tight_boxes).T
    return np.asarray(np.minimum(widths, heights) < _MAX_EMPTY_EXTENT_EM * sizes)


def _read_codes(handle: int) -> tuple[Array, Array, Array]:
    """Return each code point, whether it is whitespace, and whether PDFium generated it.

    A surrogate pair is decoded into its second position, and its first becomes -1.
    """
    codes = _read_code_units(handle)
    for low in np.flatnonzero((codes >= 0xDC00) & (codes < 0xE000)):
        if low and 0xD800 <= codes[low - 1] < 0xDC00:
            codes[low] = 0x10000 + ((codes[low - 1] & 0x3FF) << 10) + (codes[low] & 0x3FF)
            codes[low - 1] = -1
    codes[(codes > 0x10FFFF) | ((codes >= 0xD800) & (codes < 0xE000))] = 0xFFFD
    for index in np.flatnonzero(codes == _LINE_END_HYPHEN).tolist():
        if get_raw_function("FPDFText_IsHyphen")(handle, index):
            codes[index] = ord("-")
    is_whitespace = np.isin(codes, _WHITESPACE_CODES)
    is_generated = is_whitespace.copy()
    is_generated[is_whitespace] = collect_return_values(
        "FPDFText_IsGenerated", repeat(handle), np.flatnonzero(is_whitespace).tolist()
    )
    return codes, is_whitespace, is_generated


def _read_code_units(handle: int) -> Array:
    """Return the result of `FPDFText_GetUnicode` for each character, in one call if possible."""
    count = max(get_raw_function("FPDFText_CountChars")(handle), 0)
    units = np.zeros(count + 1, np.uint16)
    written_count = get_raw_function("FPDFText_GetText")(handle, 0, count, units.ctypes.data) - 1
    codes = units[:count].astype(np.int64)
    # The page's text omits or replaces control codes, and characters beyond 16 bits.
    is_special = (codes < ord(" ")) | (codes >= 0xD800)
    is_special &= (codes != ord("\r")) & (codes != ord("\n"))
    if written_count != count or (codes[is_special] < 0xE000).any():
        is_special[:] = True
    indexes = np.flatnonzero(is_special).tolist()
    codes[is_special] = collect_return_values("FPDFText_GetUnicode", repeat(handle), indexes)
    return codes


def _read_run_metrics(
    handle: int, first_indexes: Array, loose_boxes: Array, frame: PageFrame
) -> tuple[Array, Array, Array]:
    """Return the font size, the turn and the em box's lower coordinate for each text object.

    `first_indexes` and `loose_boxes` are those of each object's first character.
    """
    count, arguments = len(first_indexes), (repeat(handle), first_indexes.tolist())
    matrices = collect_out_parameters("FPDFText_GetMatrix", count, *arguments, fields=6)
    ma, mb, mc, md, _, _ = matrices.T.astype(float)
    nominal = collect_return_values("FPDFText_GetFontSize", *arguments, dtype=np.float64)
    a, b, c, d, e, f = frame.matrix
    with np.errstate(all="ignore"):
        quarters = np.arctan2((b * ma + d * mb) * nominal, (a * ma + c * mb) * nominal) * 2 / np.pi
        is_axis_aligned = abs(quarters - quarters.round()) < _MAX_SKEW_QUARTER_TURNS
        turns = np.where(is_axis_aligned, quarters.round() % 4, SLANTED).astype(int)
        sizes = np.nan_to_num(abs(nominal * (ma * md - mb * mc)) / np.hypot(ma, mb))
    width, height = get_extents(loose_boxes).T
    line_heights, advances = np.where(turns % 2, [width, height], [height, width])
    # A Type 3 font has its own scale. Maths fonts have equally tall lines, but normal advances.
    is_enlarged = (line_heights >= 5 * sizes) & (advances >= 1.5 * sizes)
    is_reduced = sizes >= 12 * line_heights
    has_own_scale = is_axis_aligned & (line_heights > 0) & (is_enlarged | is_reduced)
    sizes = np.where(has_own_scale, np.maximum(width, height) * 1.3, sizes).round(4)
    x, y = collect_out_parameters(
        "FPDFText_GetCharOrigin", count, *arguments, fields=2, dtype=np.float64
    ).T
    baselines = np.nan_to_num(np.where(turns % 2, a * x + c * y + e, b * x + d * y + f))
    return sizes, turns, baselines - sizes * np.where(turns % 3 == 0, ASCENT, 1 - ASCENT)


def _correct_advances(
    boxes: Array, tight_boxes: Array, sizes: Array, turns: Array, fonts: Array, *, overhangs: Array
) -> None:
    """Derive advances from tight boxes, in place, in fonts whose glyphs mostly overlap."""
    overlaps = np.minimum(boxes[1:, 2:], boxes[:-1, 2:]) - np.maximum(boxes[1:, :2], boxes[:-1, :2])
    is_overlapped = overlaps.min(axis=1) > _MIN_FALSE_OVERLAP_EM * sizes[:-1]
    is_overlapped &= (boxes[1:] != boxes[:-1]).any(axis=1) & (turns[:-1] != SLANTED)
    for font, count in Counter(fonts[:-1][is_overlapped].tolist()).items():
        if count > max(0.5 * (in_font := fonts == font).sum(), 3):
            for turn, end in enumerate((2, 3, 0, 1)):
                mask = in_font & (turns == turn) & ~_is_empty(tight_boxes, sizes)
                bearings = abs(tight_boxes[mask, end - 2] - boxes[mask, end - 2])
                bearings = bearings.clip(0, _MAX_SIDE_BEARING_EM * sizes[mask])
                bearings = np.where(overhangs[mask], -_F_OVERHANG_EM * sizes[mask], bearings)
                boxes[mask, end] = tight_boxes[mask, end] + (bearings if turn < 2 else -bearings)


def _shift_hanging_glyphs(boxes: Array, tight_boxes: Array, sizes: Array, turns: Array) -> None:
    """Centre, in place, the boxes of glyphs that hang from their baseline on their outline.

    TeX's radicals, sums and tall brackets have their origin one line above where they appear.
    """
    for turn in set(turns.tolist()) - {SLANTED}:
        axis, sign = (1, 0)[turn % 2], 1 if turn in (0, 3) else -1
        edges = [axis, axis + 2]
        drops = sign * (get_centres(tight_boxes) - get_centres(boxes))[:, axis]
        is_tall = get_extents(tight_boxes)[:, axis] > 0.8 * sizes
        indexes = np.flatnonzero((turns == turn) & is_tall & (drops > 0.6 * sizes))
        boxes[indexes[:, None], edges] += sign * drops[indexes, None]


def _read_font_styles(font_handles: Array) -> tuple[Array, Array]:
    """Return the name of each font, and whether it is bold."""
    distinct, positions = np.unique(font_handles, return_inverse=True)
    names = list(map(_read_font_name, distinct.tolist()))
    is_bold = [bool(_BOLD_FONT_NAME.search(name)) for name in names]
    return np.array(names, object)[positions], np.array(is_bold, bool)[positions]


def _read_font_name(font: int) -> str:
    name = ctypes.create_string_buffer(256)
    get_raw_function("FPDFFont_GetBaseFontName")(font, ctypes.addressof(name), len(name))
    return name.value.decode(errors="replace")
