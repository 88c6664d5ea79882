"""Segmentation of a dewarped page into text lines, rulings, fills and other drawings."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from pdfexorcist.analysis.raster.binarization import (
    Foreground,
    binarize_strength,
    find_faint_punctuation,
)
from pdfexorcist.analysis.raster.components import GreyImage, find_components, get_slices
from pdfexorcist.analysis.raster.fragments import (
    extend_vertical_rulings,
    merge_glyph_fragments,
    remove_ruling_fragments,
)
from pdfexorcist.analysis.raster.lines import (
    find_lines,
    get_component_boxes,
    group_touching_boxes,
    make_centre_band,
)
from pdfexorcist.analysis.raster.rotated_text import (
    RotatedLine,
    append_upright_copies,
    find_rotated_lines,
    remove_diagonal_rulings,
    reverse_line,
)
from pdfexorcist.analysis.raster.rows import sort_in_reading_order
from pdfexorcist.analysis.raster.rulings import extract_rulings, find_fills
from pdfexorcist.analysis.raster.warp import Warp
from pdfexorcist.model.geometry import Box, enclose_boxes
from pdfexorcist.model.layout import Fill
from pdfexorcist.model.raster import (
    ComponentClass,
    LineComponent,
    RasterLine,
    RotatedPatch,
    scale_box,
)

_MASK_DOWNSCALE = 4
"""Fills and the page border are dewarped at the page's resolution divided by this factor."""
_BOLD_RATIO = 1.2
_DOWNWARD_Z_SCORE = -1.5
"""Vertical text is taken to read upwards unless its uprightness is below this."""


@dataclass(frozen=True, kw_only=True)
class Segmentation:
    """All lengths are pixels of the dewarped page."""

    warp: Warp
    cap: float
    strength: GreyImage
    """The foreground without rulings."""
    grey: GreyImage
    """The page without any filtering."""
    lines: list[RasterLine]
    patches: list[RotatedPatch]
    rulings: list[Box]
    fills: list[Fill]
    curves: list[Box]


def segment_page(
    grey: GreyImage, foreground: Foreground, border: GreyImage, warp: Warp, cap: float
) -> Segmentation:
    """Dewarp and segment a page. `border` masks what is outside it; `cap` is after dewarping."""
    noise, strength = foreground.noise, warp.dewarp_image(foreground.strength, 1)
    grey = warp.dewarp_image(grey, 1, border=int(np.percentile(grey[::8, ::8], 80)))
    border = warp.dewarp_image(border, 1, shrink=_MASK_DOWNSCALE)

    def is_on_page(box: Box) -> bool:
        area = border[get_slices(scale_box(box, 1 / _MASK_DOWNSCALE).expand(1))]
        return not area.size or area.mean() <= 170

    mask = binarize_strength(strength, cap, noise)
    horizontals, verticals, strength = extract_rulings(strength, mask, cap, noise)
    horizontals, verticals = ([*filter(is_on_page, boxes)] for boxes in (horizontals, verticals))
    mask = binarize_strength(strength, cap, noise)
    diagonal, header_rulings = remove_diagonal_rulings(strength, mask, cap)
    patches: list[RotatedPatch] = []
    if rotated := find_rotated_lines(mask, cap, horizontals, diagonal):
        if not diagonal and _is_read_downwards(strength, rotated, cap, noise):
            rotated = list(map(reverse_line, rotated))
        strength, grey, patches = append_upright_copies(strength, grey, rotated, cap)
        mask = binarize_strength(strength, cap, noise)

    components = find_components(mask | find_faint_punctuation(strength, mask, cap, noise))
    is_sparse = components.area < 0.2 * components.width * np.maximum(components.height, cap)
    is_curve = (components.height > 5 * cap) | ((components.width > 12 * cap) & is_sparse)
    boxes = get_component_boxes(components, ~is_curve & (components.area > 0.008 * cap**2))
    boxes, dashed = _remove_leaders(mask.shape, merge_glyph_fragments(mask.shape, boxes, cap), cap)
    rulings = horizontals + extend_vertical_rulings(verticals, horizontals, boxes, cap)
    boxes = remove_ruling_fragments(boxes, rulings, cap)
    lines = [
        _classify_wide_components(line, mask)
        for line in find_lines(mask.shape, boxes, rulings, cap)
        if _is_word(line, cap) or is_on_page(line.bounds)
    ]
    level_scale = foreground.fill_level.shape[1] / foreground.strength.shape[1]
    levels = warp.dewarp_image(
        foreground.fill_level, level_scale, border=255, shrink=_MASK_DOWNSCALE
    )
    fills = (
        Fill(scale_box(box, _MASK_DOWNSCALE), (level,) * 3)
        for box, level in find_fills(levels, cap / _MASK_DOWNSCALE)
    )
    return Segmentation(
        warp=warp,
        cap=cap,
        strength=strength,
        grey=grey,
        lines=sort_in_reading_order(
            _mark_bold_lines(_remove_isolated_dashes(lines, cap), strength, cap), cap
        ),
        patches=patches,
        rulings=[
            *(ruling for ruling in rulings if not _is_part_of_text(ruling, lines, cap)),
            *header_rulings,
            *filter(is_on_page, dashed),
        ],
        fills=[fill for fill in fills if is_on_page(fill.box)],
        curves=list(filter(is_on_page, get_component_boxes(components, is_curve))),
    )


def score_uprightness(lines: Sequence[RasterLine]) -> float:
    """Return a z-score. In upright text, more adjacent letters share a bottom than a top edge."""
    bottom_count = top_count = 0
    for line in lines:
        letters = [component.box for component in line.components if component.shape == "letter"]
        for a, b in pairwise(letters):
            top, bottom = abs(a.top - b.top) / line.cap, abs(a.bottom - b.bottom) / line.cap
            bottom_count += bottom < 0.1 and top > 0.18
            top_count += top < 0.1 and bottom > 0.18
    return float((bottom_count - top_count) / (bottom_count + top_count + 4) ** 0.5)


def _is_read_downwards(
    strength: GreyImage, lines: Sequence[RotatedLine], cap: float, noise: float
) -> bool:
    copies = append_upright_copies(strength, strength, lines, cap)[0][len(strength) :]
    components = find_components(binarize_strength(copies, cap, noise))
    boxes = get_component_boxes(components, components.select_letters(cap))
    return score_uprightness(find_lines(copies.shape, boxes, (), cap)) < _DOWNWARD_Z_SCORE


def _remove_isolated_dashes(lines: list[RasterLine], cap: float) -> list[RasterLine]:
    """A dash that is alone at its height is a remnant of a ruling or of a fill's edge."""
    baselines = np.array([line.baseline for line in lines])
    return [
        line
        for line in lines
        if line.bounds.height > 0.3 * cap
        or len(line.components) > 1
        or (abs(baselines - line.baseline) < 0.5 * cap).sum() > 1
    ]


def _mark_bold_lines(lines: list[RasterLine], strength: GreyImage, cap: float) -> list[RasterLine]:
    """Set `is_bold` on the lines whose strokes are wider than the page's median."""

    def measure_stroke_width(line: RasterLine) -> float:
        """A stroke's area is its width times half its perimeter."""
        window = strength[get_slices(line.bounds.expand(2))].astype(np.float32)
        if min(window.shape) < 2:
            return 0
        perimeter = float(np.hypot(*np.gradient(window)).sum())
        return 2 * float(window.sum()) / max(perimeter, 1) / max(1, line.cap / cap)

    widths = list(map(measure_stroke_width, lines))
    threshold = _BOLD_RATIO * float(np.median(widths)) if lines else 0
    return [line._replace(is_bold=w > threshold) for line, w in zip(lines, widths, strict=True)]


def _is_word(line: RasterLine, cap: float) -> bool:
    letter_count = line.baseline_letter_count
    is_merged = letter_count > 0 and line.bounds.width > 2.5 * cap and 0.75 < line.cap / cap < 1.3
    return letter_count > 2 or is_merged


def _is_part_of_text(ruling: Box, lines: Sequence[RasterLine], cap: float) -> bool:
    """Whether a short `ruling` is the serifs of a word, or the stems of digits in a column."""
    if max(ruling.width, ruling.height) > 8 * cap:
        return False
    x, y = ruling.centre
    if ruling.width > ruling.height:
        return any(
            -0.25 * cap < y - line.baseline < 0.05 * cap
            and line.x0 - cap < ruling.x0
            and ruling.x1 < line.x1 + cap
            for line in lines
        )
    crossed = (line for line in lines if ruling.top < line.box.centre[1] < ruling.bottom)
    return (
        sum(
            line.cap
            for line in crossed
            if line.bounds.expand(0.1 * cap).contains(x, line.box.centre[1])
        )
        > 0.3 * ruling.height
    )


def _remove_leaders(
    shape: Sequence[int], boxes: list[Box], cap: float
) -> tuple[list[Box], list[Box]]:
    """Return the `boxes` that are in no row of dots or dashes, and the dashed rulings."""
    flat = [box for box in boxes if box.height < 0.3 * cap]
    letters = [box for box in boxes if box.height > 0.45 * cap]
    barriers = [make_centre_band(box, -0.3 * box.width, box.height) for box in letters]
    bands = [make_centre_band(box, 0.55 * cap, 0.05 * cap) for box in flat]
    leaders, rulings = set(), []
    for group in group_touching_boxes(shape, bands, barriers):
        row = [flat[i] for i in group]
        is_dashed = sum(box.width > 1.6 * box.height for box in row) > len(row) / 2
        if len(row) >= (7 if is_dashed else 4):
            leaders.update(row)
            if is_dashed:
                rulings.append(make_centre_band(enclose_boxes(row), 0, 0.04 * cap))
    return [box for box in boxes if box not in leaders], rulings


def _classify_wide_components(line: RasterLine, mask: GreyImage) -> RasterLine:
    """Detect strike-throughs and merged superscripts among the components wider than a letter."""

    def get_band(box: Box, low: float, high: float) -> GreyImage:
        top, bottom = (line.baseline - rise * line.cap for rise in (high, low))
        return mask[get_slices(box._replace(top=top, bottom=bottom))]

    def classify(box: Box, shape: ComponentClass) -> ComponentClass:
        if shape != "letter" or box.width < line.cap:
            return shape
        if box.width > 1.5 * line.cap and (get_band(box, 0.4, 0.62).mean(axis=1) > 245).any():
            return "struck"
        tail = box._replace(x0=box.x1 - 0.36 * line.cap)
        return "letter" if get_band(tail, 0, 0.35).any() else "raised_end"

    components = (LineComponent(box, classify(box, shape)) for box, shape in line.components)
    return line._replace(components=tuple(components))
