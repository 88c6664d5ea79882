"""Text line segmentation from connected components, independent of any OCR engine."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import median

import cv2
import numpy as np

from pdfexorcist.analysis.raster.components import Array, Components
from pdfexorcist.model.geometry import Box, enclose_boxes
from pdfexorcist.model.raster import ComponentClass, LineComponent, RasterLine

_MAX_WORD_GAP_CAPS = 0.8
"""In cap heights: wider than a space, and narrower than nearly every gap between columns."""
_CANVAS_DOWNSCALE = 2
"""Boxes are rasterised at the page's resolution divided by this factor."""


def get_component_boxes(components: Components, selected: Array) -> list[Box]:
    edges = np.stack([components.x0, components.top, components.x1, components.bottom], axis=1)
    return [Box(*box) for box in edges[selected].tolist()]


def _rasterize_boxes(
    shape: Sequence[int],
    boxes: Iterable[tuple[Box, int]],
    dtype: type,
    cell: int = _CANVAS_DOWNSCALE,
) -> Array:
    canvas: Array = np.zeros((shape[0] // cell + 1, shape[1] // cell + 1), dtype)
    for box, label in boxes:
        x0, top, x1, bottom = (max(0, int(edge // cell)) for edge in box)
        canvas[top : bottom + 1, x0 : x1 + 1] = label
    return canvas


def _get_label_at_centre(canvas: Array, box: Box, cell: int = _CANVAS_DOWNSCALE) -> int:
    x, y = (max(0, int(at // cell)) for at in box.centre)
    return int(canvas[min(y, canvas.shape[0] - 1), min(x, canvas.shape[1] - 1)])


def group_touching_boxes(
    shape: Sequence[int],
    boxes: Sequence[Box],
    barriers: Sequence[Box],
    cell: int = _CANVAS_DOWNSCALE,
) -> list[list[int]]:
    """Return the indexes of `boxes` in groups that touch without crossing one of `barriers`."""
    paint = [*((box, 1) for box in boxes), *((barrier, 0) for barrier in barriers)]
    _, labels = cv2.connectedComponents(
        _rasterize_boxes(shape, paint, np.uint8, cell), connectivity=4
    )
    groups = defaultdict(list)
    for index, box in enumerate(boxes):
        groups[_get_label_at_centre(labels, box, cell) or -1 - index].append(index)
    return list(groups.values())


def make_centre_band(box: Box, extension: float, half_height: float) -> Box:
    """Return a band along the centre line of `box`, longer by `extension` at each end."""
    middle = box.centre[1]
    return Box(box.x0 - extension, middle - half_height, box.x1 + extension, middle + half_height)


def find_lines(
    shape: Sequence[int], boxes: Sequence[Box], rulings: Sequence[Box], cap: float
) -> list[RasterLine]:
    """Group component `boxes` into unordered lines, in pixels. Isolated specks are dropped."""
    barriers = [ruling for ruling in rulings if ruling.height > ruling.width]
    letters = [box for box in boxes if box.height >= 0.45 * cap]
    strips = [
        make_centre_band(box, 0.3 * box.height, min(box.height, 1.2 * cap) / 4) for box in letters
    ]
    groups = group_touching_boxes(shape, [*strips, *_bridge_separators(boxes, cap)], barriers)
    words = [word for group in groups if (word := [letters[i] for i in group if i < len(letters)])]
    words, orphans = _attach_small_components(
        shape, words, [box for box in boxes if box.height < 0.45 * cap], barriers
    )
    parts = [_build_line(word, cap) for word in words] + _find_symbol_lines(
        shape, _remove_ruling_edges(rulings, orphans, cap), barriers, cap
    )
    strips = [
        make_centre_band(part.box, _MAX_WORD_GAP_CAPS / 2 * part.cap, 0.15 * part.cap)
        for part in parts
    ]
    return [
        parts[group[0]]
        if len(group) == 1
        else _build_line([m.box for i in group for m in parts[i].components], cap)
        for group in group_touching_boxes(shape, strips, barriers)
    ]


def _bridge_separators(boxes: Sequence[Box], cap: float) -> list[Box]:
    """Return a band across each point or comma between two letters.

    In monospaced text, it has a gap on both sides that is as wide as a space in other text.
    """
    edges = np.array([box for box in boxes if box.height > 0.7 * cap], float).reshape(-1, 4)
    x0, _, x1, bottom = edges.T
    bands = []
    for box in boxes:
        if 0.1 * cap < box.width < 0.45 * cap and 0.1 * cap < box.height < 0.6 * cap:
            is_level = (bottom - 0.4 * cap < box.top) & (box.top < bottom + 0.1 * cap)
            left = x1[is_level & (x1 <= box.x0)].max(initial=-np.inf)
            right = x0[is_level & (x0 >= box.x1)].min(initial=np.inf)
            gaps = box.x0 - left, right - box.x1
            if max(gaps) < _MAX_WORD_GAP_CAPS * cap and max(gaps) < min(gaps) + 0.4 * cap:
                y = box.top - 0.35 * cap
                bands.append(Box(left, y - 0.15 * cap, right, y + 0.15 * cap))
    return bands


def _attach_small_components(
    shape: Sequence[int], words: list[list[Box]], small: list[Box], barriers: Sequence[Box]
) -> tuple[list[list[Box]], list[Box]]:
    """Attach `small` components to adjacent words. Returns the words and the orphans."""
    metrics = [(enclose_boxes(word), *_estimate_line_metrics(word)) for word in words]
    by_size = sorted(range(len(words)), key=lambda i: metrics[i][2])
    zones = []
    # The accent zones are drawn first, so that any word's own zone overrides them.
    for rise, extension in ((1.6, 0.1), (1.1, 0.65)):
        for i in by_size:
            box, baseline, cap = metrics[i]
            zones.append(
                (
                    Box(
                        box.x0 - extension * cap,
                        baseline - rise * cap,
                        box.x1 + extension * cap,
                        baseline + 0.25 * cap,
                    ),
                    i + 1,
                )
            )
    hosts = _rasterize_boxes(shape, zones, np.int32)
    verticals = _rasterize_boxes(shape, ((barrier, 1) for barrier in barriers), np.uint8)

    def find_host(box: Box) -> int | None:
        found = _get_label_at_centre(hosts, box) - 1
        if found < 0:
            return None
        (x, y), word = box.centre, metrics[found][0]
        left, right = sorted(
            (int(x // _CANVAS_DOWNSCALE), int(word.centre[0] // _CANVAS_DOWNSCALE))
        )
        return None if verticals[int(y // _CANVAS_DOWNSCALE), left:right].any() else found

    orphans: list[Box] = []
    for i in by_size:
        host = find_host(metrics[i][0]) if len(words[i]) < 5 else None
        if host is not None and metrics[i][0].height < 0.78 * metrics[host][2]:
            words[host] += words[i]
            words[i] = []
    for box in small:
        host = find_host(box)
        (words[host] if host is not None and words[host] else orphans).append(box)
    return [word for word in words if word], orphans


def _remove_ruling_edges(rulings: Sequence[Box], orphans: list[Box], cap: float) -> list[Box]:
    """Return `orphans` without those that are part of a ruling's irregular edge."""
    edges = [
        ruling.expand((0.3 if ruling.width > ruling.height else 0.15) * cap) for ruling in rulings
    ]
    return [
        box
        for box in orphans
        if not any(edge.intersection_area(box) > 0.3 * box.area for edge in edges)
    ]


def _find_symbol_lines(
    shape: Sequence[int], orphans: list[Box], barriers: Sequence[Box], cap: float
) -> list[RasterLine]:
    """Return the lines without letters: a nil dash, or a few dots or asterisks."""
    strips = [make_centre_band(box, 0.25 * cap, 0.15 * cap) for box in orphans]
    lines = []
    for group in group_touching_boxes(shape, strips, barriers):
        boxes = [orphans[i] for i in group]
        solid = [box for box in boxes if min(box.width, box.height) > 0.1 * cap]
        if len(solid) > 1 or any(box.width > 0.25 * cap for box in boxes):
            lines.append(_build_line(boxes, cap))
    return lines


def _estimate_line_metrics(boxes: Sequence[Box]) -> tuple[float, float]:
    """Return the baseline and the cap height of `boxes`."""
    tallest = max(box.height for box in boxes)
    tall = [box for box in boxes if box.height >= 0.55 * tallest]
    floor = median(box.bottom for box in tall) - 0.3 * tallest
    bottoms = sorted(box.bottom for box in tall if box.bottom >= floor)
    baseline = bottoms[(len(bottoms) - 1) * 2 // 5]
    rises = sorted(baseline - box.top for box in tall if box.bottom >= floor)
    typical = rises[len(rises) * 5 // 6]
    # Brackets rise a little above the digits, and a lone capital far above its small letters.
    return baseline, max(1.0, rises[-1] if 1.22 * typical < rises[-1] < 1.7 * typical else typical)


def _build_line(boxes: Sequence[Box], page_cap: float) -> RasterLine:
    baseline, cap = _estimate_line_metrics(boxes)
    if max(box.height for box in boxes) < 0.45 * page_cap:
        baseline, cap = enclose_boxes(boxes).centre[1] + 0.4 * page_cap, page_cap
    components = [
        LineComponent(box, _classify_component(box, baseline, cap)) for box in sorted(boxes)
    ]
    return RasterLine(tuple(_reclassify_stacked(components)), baseline, cap)


def _classify_component(box: Box, baseline: float, cap: float) -> ComponentClass:
    width, height = box.width / cap, box.height / cap
    low, high = (baseline - box.bottom) / cap, (baseline - box.top) / cap
    if height < 0.28 and width > max(0.21, 1.4 * height) and 0.15 < (low + high) / 2 < 0.7:
        return "dash"
    if width < 0.38 and high < 0.36 and low < 0.14:
        return "comma" if low < -0.1 and height > 0.26 else "point"
    if width < 0.32 and height < 0.32 and 0.3 < (low + high) / 2 < 0.88:
        return "dot"
    if low > 0.27 and high > 0.88 and height > 0.3:
        return "raised"
    if low < -0.12 and high < 0.62 and 0.45 < height < 0.8:
        return "lowered"
    return "letter" if height > 0.45 else "other"


def _reclassify_stacked(components: Sequence[LineComponent]) -> Iterable[LineComponent]:
    """Classify a small component above or below another as "other", as in `i`, `:` or `=`."""
    for i, component in enumerate(components):
        x = component.box.centre[0]
        others = [m for m in components[max(0, i - 2) : i + 3] if m is not component]
        inset = 0 if component.shape == "dash" else 0.1
        stacked = any(
            m.box.x0 + inset * m.box.width <= x <= m.box.x1 - inset * m.box.width for m in others
        )
        yield (
            component._replace(shape="other")
            if stacked and component.shape != "letter"
            else component
        )
