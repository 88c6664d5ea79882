"""Glyphs that are mapped to a space but paint something, such as a minus sign."""

from collections.abc import Iterator

import numpy as np

from pdfexorcist.analysis.text_layer.loaded_page import LoadedPage
from pdfexorcist.model.box_arrays import Array, get_bounding_box, intersects
from pdfexorcist.model.geometry import Box

_PIXELS_PER_EM = 20
_MAX_LEADER_PITCH_EM = 1.5
_MAX_NEIGHBOUR_GAP_EM = 0.25
_MIN_ALPHA = 64  # of 255
_MIN_PAINTED_FRACTION = 0.15


def find_visible_space_neighbours(page: LoadedPage, indexes: Array) -> Iterator[int]:
    """Yield those of the glyph `indexes` that adjoin such a glyph. Leaders are ignored."""
    text = page.text
    if not indexes.size:
        return
    spaces, boxes = text.outlined_space_boxes, text.boxes[indexes]
    em = float(np.median(text.sizes[indexes]))
    area = get_bounding_box(boxes).expand(em)
    is_repeated = abs(np.diff(spaces, axis=0)).max(axis=1) < _MAX_LEADER_PITCH_EM * em
    is_leader = (np.append(is_repeated, False) | np.append(False, is_repeated))[: len(spaces)]
    if not len(spaces := spaces[intersects(spaces, area) & ~is_leader]):
        return
    # Some fonts declare a box for a space that paints nothing, so the render decides.
    bitmap = page.render_text(area, _PIXELS_PER_EM / em, np.flatnonzero(page.is_text).tolist())
    for x0, top, x1, bottom in bitmap.to_pixel_edges(text.tight_boxes).clip(1).astype(int).tolist():
        bitmap.pixels[top - 1 : bottom + 2, x0 - 1 : x1 + 2] = 0
    alpha = bitmap.sample_boxes(spaces, np.linspace(0.2, 0.8, 7)) >> 24
    for space in spaces[(alpha >= _MIN_ALPHA).mean(axis=(0, 1)) > _MIN_PAINTED_FRACTION].tolist():
        neighbourhood = Box(*space).expand(_MAX_NEIGHBOUR_GAP_EM * em)
        yield from indexes[intersects(boxes, neighbourhood)].tolist()
