"""Detection of axis-aligned watermarks and stamps, which are not part of the page's content."""

from collections.abc import Iterator

import numpy as np

from pdfexorcist.analysis.text_layer.loaded_page import LoadedPage
from pdfexorcist.analysis.text_layer.visibility import Visibility
from pdfexorcist.model.box_arrays import (
    Array,
    get_bounding_box,
    get_centres,
    is_centred_in,
)

_LARGE_SIZE_RATIO = 1.5  # to the page's median font size
_VERY_LARGE_SIZE_RATIO = 2.2
_MIN_CHARACTER_COUNT = 3
_MIN_WHITE_LEVEL = 245  # of 255


def find_watermarks(page: LoadedPage, visibility: Visibility, rulings: Array) -> list[Array]:
    """Return the glyph indexes of each watermark. `rulings` is a box array."""
    text, visible = page.text, np.flatnonzero(visibility.is_visible)
    if not visible.size:
        return []
    median_size = np.sort(text.sizes[visible])[len(visible) // 2]
    is_large = text.sizes >= _LARGE_SIZE_RATIO * median_size
    candidates = visible[is_large[visible] | visibility.is_pale[visible]]
    ys = get_centres(text.tight_boxes[visible])[:, 1]
    sorted_by_y, ys = visible[np.argsort(ys)], np.sort(ys)
    watermarks = []
    for run in _split_runs(page, visibility, candidates):
        is_counted = str.isalnum if is_large[run[0]] else str.isalpha
        if sum(is_counted(text.glyphs.text[index]) for index in run) < _MIN_CHARACTER_COUNT:
            continue
        box = get_bounding_box(text.tight_boxes[run])
        neighbours = sorted_by_y[slice(*np.searchsorted(ys, (box.top, box.bottom)))]
        if _is_watermark(page, visibility, run, neighbours, rulings, median_size):
            watermarks.append(run)
    return watermarks


def _split_runs(page: LoadedPage, visibility: Visibility, indexes: Array) -> Iterator[Array]:
    """Split `indexes` into runs of adjacent glyphs in one style."""
    if not indexes.size:
        return
    sizes = page.text.sizes[indexes]
    steps = abs(np.diff(get_centres(page.text.boxes[indexes]), axis=0))
    is_break = (np.diff(sizes) != 0) | (np.diff(visibility.style_keys[indexes]) != 0)
    is_break |= (steps.max(axis=1) > 2 * sizes[1:]) | (steps.min(axis=1) > 0.3 * sizes[1:])
    yield from np.split(indexes, np.flatnonzero(is_break) + 1)


def _is_watermark(
    page: LoadedPage,
    visibility: Visibility,
    run: Array,
    neighbours: Array,
    rulings: Array,
    median_size: float,
) -> bool:
    """Classify `run`. `neighbours` are the glyphs within its vertical range."""
    text, first = page.text, run[0]
    size, is_pale = text.sizes[first], visibility.is_pale[first]
    box = get_bounding_box(text.tight_boxes[run])
    is_smaller = text.sizes[neighbours] * _LARGE_SIZE_RATIO <= size
    body_text = neighbours[is_smaller | (is_pale & ~visibility.is_pale[neighbours])]
    if is_centred_in(text.tight_boxes[body_text], box).sum() >= 2:
        return True
    if size < _LARGE_SIZE_RATIO * median_size:
        return False
    text_object = page.objects.find_indexes(text.object_handles[run[:1]])
    if page.objects.find_marks(text_object, "Artifact", "Subtype", "Watermark").any():
        return True
    # Visible white text is a heading on a dark fill.
    is_faded = (
        is_pale
        and size >= _VERY_LARGE_SIZE_RATIO * median_size
        and page.objects.read_fill_colours(text_object).min() < _MIN_WHITE_LEVEL
    )
    if is_faded or _is_crossed_by_ruling(text.tight_boxes[run], rulings):
        return True
    other_style = body_text[visibility.style_keys[body_text] != visibility.style_keys[first]]
    xs = text.tight_boxes[other_style, 0]
    has_stamp_style = is_pale or all(text.glyphs.text[index].isupper() for index in run)
    return bool(has_stamp_style and (xs < box.x0).any() and (xs > box.x1).any())


def _is_crossed_by_ruling(tight_boxes: Array, rulings: Array) -> bool:
    """Return whether a ruling longer than the text crosses it above its descenders."""
    box = get_bounding_box(tight_boxes)
    if box.width > box.height:
        box = box._replace(bottom=float(np.median(tight_boxes[:, 3])))
    x0, top, x1, bottom = rulings.T
    inner = box.expand(-0.2 * min(box.width, box.height))
    horizontal = (top > inner.top) & (bottom < inner.bottom) & (x0 < box.x0) & (x1 > box.x1)
    vertical = (x0 > inner.x0) & (x1 < inner.x1) & (top < box.top) & (bottom > box.bottom)
    return bool((horizontal | vertical).any())
