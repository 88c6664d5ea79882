"""The rulings, fills, curves and images of a page."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pypdfium2.raw as pdfium

from pdfexorcist.analysis.text_layer.page_objects import PageObjects
from pdfexorcist.analysis.text_layer.pdfium_calls import (
    collect_out_parameters,
    collect_return_values,
)
from pdfexorcist.model.box_arrays import Array, to_box_array
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.layout import Fill, Ruling

type Colour = tuple[int, int, int]

MAX_RULING_THICKNESS_PT = 3.2
_MAX_SKEW_PT = 0.7  # by which a segment may deviate from the horizontal or vertical
_MAX_FLAT_CURVE_AREA_PT2 = 0.1
_MIN_WHITE_LEVEL = 250  # of 255, in every channel
_MAX_DARK_LEVEL = 110
_MAX_ROUNDED_RECTANGLE_POINTS = 32
_PATTERN_COLOUR = (128, 128, 128)
_MAX_ROW_FILL_HEIGHT_PT = 30
_MAX_RULING_FILL_PAIRS = 2e7
_RECENT_FILL_COUNT = 400
_MAX_SQUARE_SIDE_PT = 30
_MAX_SQUARE_ASPECT_RATIO = 1.2
_MIN_BAR_LENGTH_PT = 24  # a thin curved path of this length is a line with round ends
_MIN_FRAME_WIDTH_PT = 60  # a narrower rounded rectangle is a badge or a button
_MIN_STRAIGHT_FRACTION = 0.6  # of the perimeter of a rounded rectangle


class Square(NamedTuple):
    box: Box
    is_stroked: bool


@dataclass
class Drawings:
    rulings: list[Ruling] = field(default_factory=list)
    fills: list[Fill] = field(default_factory=list)
    curves: list[Box] = field(default_factory=list)
    pictures: list[Box] = field(default_factory=list)
    squares: list[Square] = field(default_factory=list)
    """Small square paths, which are also among the rulings, fills or curves."""
    row_fills: list[tuple[int, Box]] = field(default_factory=list)
    """Fills of about a row's height, white ones too, each with the count of earlier rulings."""


class _Paint(NamedTuple):
    fill: Colour | None
    stroke: Colour | None
    half_width: float
    """Half of the stroke's width, in points."""


class _Subpath(NamedTuple):
    box: Box
    points: Array
    is_curve_point: Array
    has_curve: bool
    has_diagonal: bool


def read_drawings(objects: PageObjects) -> Drawings:
    """Classify the path and image objects, in painting order."""
    drawings = Drawings()
    is_path = objects.kinds == pdfium.FPDF_PAGEOBJ_PATH
    is_image = objects.kinds == pdfium.FPDF_PAGEOBJ_IMAGE
    paths = np.flatnonzero(is_path)
    matrices = objects.read_matrices(paths)
    painted_paths = zip(
        _read_paints(objects, paths, matrices),
        _read_subpaths(objects, paths, matrices),
        strict=True,
    )
    image_boxes = iter(_read_image_boxes(objects, np.flatnonzero(is_image)))
    for takes_path in is_path[is_path | is_image].tolist():
        if takes_path:
            paint, subpaths = next(painted_paths)
            for subpath in subpaths:
                _add_subpath(subpath, paint, drawings)
        elif min((box := next(image_boxes)).width, box.height) <= MAX_RULING_THICKNESS_PT:
            drawings.rulings.append(Ruling(box))  # some producers draw rulings as images
        else:
            drawings.pictures.append(box)
    _remove_overpainted_segments(drawings)
    return drawings


def _read_image_boxes(objects: PageObjects, images: Array) -> list[Box]:
    a, b, c, d, e, f = objects.read_matrices(images).T
    xs, ys = np.array([e, a + e, c + e, a + c + e]), np.array([f, b + f, d + f, b + d + f])
    boxes = np.stack([xs.min(axis=0), ys.min(axis=0), xs.max(axis=0), ys.max(axis=0)], axis=1)
    return list(map(Box._make, boxes.tolist()))


def _read_paints(objects: PageObjects, paths: Array, matrices: Array) -> Iterator[_Paint]:
    is_filled, is_stroked = objects.read_fields("FPDFPath_GetDrawMode", paths, 2, np.int32).T != 0
    fills = _read_colours(objects, "FPDFPageObj_GetFillColor", paths, is_filled)
    strokes = _read_colours(objects, "FPDFPageObj_GetStrokeColor", paths, is_stroked)
    widths = objects.read_fields("FPDFPageObj_GetStrokeWidth", paths, 1)[:, 0].astype(float)
    a, b, c, d = matrices.T[:4]
    half_widths = widths * abs(a * d - b * c) ** 0.5 / 2
    for fill, stroke, half_width in zip(fills, strokes, half_widths.tolist(), strict=True):
        yield _Paint(fill, stroke, half_width if stroke else 0.0)


def _read_colours(
    objects: PageObjects, function_name: str, paths: Array, is_painted: Array
) -> list[Colour | None]:
    """Return each path's colour, or None where it is not painted or is fully transparent."""
    colours: list[Colour | None] = [None] * len(paths)
    positions = np.flatnonzero(is_painted)
    values = objects.read_fields(function_name, paths[positions], 4, np.int32).tolist()
    scratch = np.zeros(1, np.int32)
    for position, (red, green, blue, alpha) in zip(positions.tolist(), values, strict=True):
        if alpha:
            colours[position] = red, green, blue
        elif not collect_return_values(
            function_name, [int(objects.handles[paths[position]])], *[[scratch.ctypes.data]] * 4
        ):
            colours[position] = _PATTERN_COLOUR
    return colours


def _read_subpaths(objects: PageObjects, paths: Array, matrices: Array) -> list[list[_Subpath]]:
    """Return the subpaths of each path, in page points."""
    subpaths: list[list[_Subpath]] = [[] for _ in range(len(paths))]
    counts = objects.read_values("FPDFPath_CountSegments", paths).clip(0)
    if not (total := int(counts.sum())):
        return subpaths
    owners = np.repeat(np.arange(len(paths)), counts)
    positions = np.arange(total) - (counts.cumsum() - counts)[owners]
    segments = collect_return_values(
        "FPDFPath_GetPathSegment", objects.handles[paths][owners].tolist(), positions.tolist()
    ).tolist()
    x, y = collect_out_parameters("FPDFPathSegment_GetPoint", total, segments, fields=2).T
    kinds = collect_return_values("FPDFPathSegment_GetType", segments)
    a, b, c, d, e, f = matrices[owners].T
    points = np.stack([a * x + c * y + e, b * x + d * y + f], axis=1)
    is_start = (kinds == pdfium.FPDF_SEGMENT_MOVETO) | (positions == 0)
    starts, is_curve_point = np.flatnonzero(is_start), kinds == pdfium.FPDF_SEGMENT_BEZIERTO
    is_diagonal = (abs(np.diff(points, axis=0, prepend=0)) > _MAX_SKEW_PT).all(axis=1) & ~is_start
    boxes = np.hstack([np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)])
    for owner, box, (start, end), has_curve, has_diagonal in zip(
        owners[starts].tolist(),
        map(Box._make, boxes.tolist()),
        pairwise([*starts.tolist(), total]),
        np.logical_or.reduceat(is_curve_point, starts).tolist(),
        np.logical_or.reduceat(is_diagonal & ~is_curve_point, starts).tolist(),
        strict=True,
    ):
        subpaths[owner].append(
            _Subpath(box, points[start:end], is_curve_point[start:end], has_curve, has_diagonal)
        )
    return subpaths


def _add_subpath(subpath: _Subpath, paint: _Paint, drawings: Drawings) -> None:
    (box, points, _, has_curve, has_diagonal), (fill, stroke, half_width) = subpath, paint
    short_side, long_side = sorted((box.width, box.height))
    is_flat = not has_curve or box.area <= _MAX_FLAT_CURVE_AREA_PT2
    if short_side <= MAX_RULING_THICKNESS_PT and (is_flat or long_side >= _MIN_BAR_LENGTH_PT):
        if stroke and half_width > MAX_RULING_THICKNESS_PT / 2:
            _add_fill(_widen_line(box, half_width), stroke, drawings)
        elif (colour := stroke or fill) and len(points) > 1:
            _add_ruling(_widen_line(box, half_width), colour, drawings)
        return
    is_square = long_side < min(_MAX_SQUARE_SIDE_PT, _MAX_SQUARE_ASPECT_RATIO * short_side)
    is_rectangle = not has_diagonal and (not has_curve or _is_rounded_rectangle(subpath))
    if is_square and is_rectangle and len(points) > 3:
        is_outlined = stroke is not None and min(stroke) < _MIN_WHITE_LEVEL
        if is_outlined or (fill and max(fill) < _MAX_DARK_LEVEL):
            drawings.squares.append(Square(box, is_outlined))
    if not is_rectangle or (has_curve and box.width < _MIN_FRAME_WIDTH_PT):
        drawings.curves.append(box)
        return
    if fill:
        _add_fill(box, fill, drawings)
    if stroke:
        x0, top, x1, bottom = box
        corners = [(x0, top), (x1, top), (x1, bottom), (x0, bottom), (x0, top)]
        for (xa, ya), (xb, yb) in pairwise(corners if has_curve else points.tolist()):
            side = Box(min(xa, xb), min(ya, yb), max(xa, xb), max(ya, yb))
            _add_ruling(_widen_line(side, half_width), stroke, drawings)


def _is_rounded_rectangle(subpath: _Subpath) -> bool:
    """Return whether straight segments run along most of each side of the bounding box."""
    box, points = subpath.box, subpath.points
    if len(points) > _MAX_ROUNDED_RECTANGLE_POINTS:
        return False
    is_straight = ~subpath.is_curve_point[1:]
    starts, ends = points[:-1][is_straight], points[1:][is_straight]
    on_sides = abs(np.tile((starts + ends) / 2, 2) - box) < _MAX_SKEW_PT
    lengths = abs(ends - starts).max(axis=1) @ on_sides
    return bool(
        lengths.sum() >= _MIN_STRAIGHT_FRACTION * 2 * (box.width + box.height) and lengths.all()
    )


def _widen_line(line: Box, half_width: float) -> Box:
    x0, top, x1, bottom = line
    if x1 - x0 >= bottom - top:
        return Box(x0, top - half_width, x1, bottom + half_width)
    return Box(x0 - half_width, top, x1 + half_width, bottom)


def _add_ruling(box: Box, colour: Colour, drawings: Drawings) -> None:
    if min(colour) < _MIN_WHITE_LEVEL or _touches_recent_fill(box, drawings):
        drawings.rulings.append(Ruling(box))


def _add_fill(box: Box, colour: Colour, drawings: Drawings) -> None:
    if box.height < _MAX_ROW_FILL_HEIGHT_PT:
        drawings.row_fills.append((len(drawings.rulings), box))
    if min(colour) < _MIN_WHITE_LEVEL:
        drawings.fills.append(Fill(box, colour))


def _touches_recent_fill(box: Box, drawings: Drawings) -> bool:
    """A white ruling is visible only between filled cells, which are painted shortly before it."""
    expanded = box.expand(1)
    recent_fills = drawings.fills[-_RECENT_FILL_COUNT:]
    return any(expanded.intersection_area(fill.box) for fill in reversed(recent_fills))


def _remove_overpainted_segments(drawings: Drawings) -> None:
    """Cut vertical rulings where a later fill covers them, as spreadsheets do to merge cells."""
    if not 0 < len(drawings.rulings) * len(drawings.row_fills) < _MAX_RULING_FILL_PAIRS:
        return
    x0, top, x1, bottom = to_box_array(ruling.box for ruling in drawings.rulings).T
    is_vertical = bottom - top > x1 - x0
    covers: dict[int, list[Box]] = defaultdict(list)
    for earlier_count, fill in drawings.row_fills:
        if earlier_count:
            is_covered = is_vertical & (x0 > fill.x0 + 2) & (x1 < fill.x1 - 2)
            is_covered &= (top < fill.bottom - 2) & (bottom > fill.top + 2)
            for index in np.flatnonzero(is_covered[:earlier_count]).tolist():
                covers[index].append(fill)
    rulings = []
    for index, ruling in enumerate(drawings.rulings):
        if index not in covers:
            rulings.append(ruling)
            continue
        box = ruling.box
        for fill in sorted(covers[index], key=lambda fill: fill.top):
            if fill.top > box.top + 1:
                rulings.append(Ruling(box._replace(bottom=fill.top)))
            box = box._replace(top=max(box.top, fill.bottom))
        if box.height > 1:
            rulings.append(Ruling(box))
    drawings.rulings = rulings
