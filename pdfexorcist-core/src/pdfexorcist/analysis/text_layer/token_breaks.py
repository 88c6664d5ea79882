"""Glyphs that start a new token although they touch the previous one: cell boundaries."""

import numpy as np

from pdfexorcist.analysis.text_layer.glyphs import TextLayer
from pdfexorcist.model.box_arrays import Array, get_centres, get_extents
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.layout import Ruling

_EDGE_WIDTH_PT = 0.2
_MAX_RULING_DISTANCE_EM = 0.2
_MAX_CLIP_DISTANCE_EM = 0.8
_MIN_RULING_LENGTH_EM = 1.0
_MAX_PAIRS = 2e7


def find_token_breaks(
    text: TextLayer, is_visible: Array, rulings: Array
) -> tuple[Array, list[Ruling]]:
    """Return the indexes of the upright glyphs that must not join the glyph on their left.

    Such a glyph starts a text object of several glyphs, and either a vertical ruling passes just
    left of it, or it follows the visible end of an object whose remainder is clipped. That clip
    edge is a cell boundary, so the second result has a ruling of one line's height for it.
    """
    visible = np.flatnonzero(is_visible & (text.turns == 0))
    is_start = np.diff(text.object_handles[visible], prepend=-1) != 0
    starts = visible[:-1][is_start[:-1] & ~is_start[1:]]
    follows_ruling = _follows_ruling(text, starts, rulings)
    follows_clip = _follows_clipped_text(text, starts, is_visible)
    edges = text.boxes[starts[follows_clip & ~follows_ruling]].tolist()
    clip_edges = [Ruling(Box(x - _EDGE_WIDTH_PT, top, x, bottom)) for x, top, _, bottom in edges]
    return starts[follows_clip | follows_ruling], clip_edges


def _follows_clipped_text(text: TextLayer, starts: Array, is_visible: Array) -> Array:
    is_last_visible = is_visible[:-1] & ~is_visible[1:] & (np.diff(text.object_handles) == 0)
    ends = text.boxes[:-1][is_last_visible & (text.turns[:-1] == 0)]
    if len(ends) * len(starts) > _MAX_PAIRS:
        ends = ends[:0]
    boxes, sizes = text.boxes[starts, :, None], text.sizes[starts, None]
    is_adjacent = abs(boxes[:, 0] - ends[:, 2]) < _MAX_CLIP_DISTANCE_EM * sizes
    is_adjacent &= (boxes[:, 0] > ends[:, 0]) & (abs(boxes[:, 3] - ends[:, 3]) < sizes / 2)
    return np.asarray(is_adjacent.any(axis=1))


def _follows_ruling(text: TextLayer, starts: Array, rulings: Array) -> Array:
    widths, heights = get_extents(rulings).T
    verticals = rulings[heights > widths]
    verticals = verticals[np.argsort(get_centres(verticals)[:, 0])]
    xs, (_, tops, _, bottoms) = get_centres(verticals)[:, 0], verticals.T
    sizes, ys = text.sizes[starts], get_centres(text.boxes[starts])[:, 1]
    lows = np.searchsorted(xs, text.boxes[starts, 0] - _MAX_RULING_DISTANCE_EM * sizes)
    highs = np.searchsorted(xs, text.tight_boxes[starts, 0])
    mask = np.zeros(len(starts), bool)
    for position in np.flatnonzero(highs > lows).tolist():
        near, y = slice(lows[position], highs[position]), ys[position]
        is_long = bottoms[near] - tops[near] >= _MIN_RULING_LENGTH_EM * sizes[position]
        mask[position] = (is_long & (tops[near] < y) & (bottoms[near] > y)).any()
    return mask
