"""Classification of an embedded image as a table or as a logo, chart or photograph."""

import numpy as np

from pdfexorcist.model.box_arrays import Array

PIXELS_PER_POINT = 1.5
_STRIP_WIDTH_PX = 90
_EDGE_CONTRAST_FRACTION = 0.15  # of the image's range of grey levels
_MIN_EDGE_CONTRAST = 12  # of 255
_MIN_EDGES_PER_ROW = 3
_MIN_LINE_HEIGHT_PX, _MAX_LINE_HEIGHT_PX = 3, 45
_MIN_ROW_EDGE_FRACTION = 0.4
_MIN_LONG_TABLE_ROWS = 6
_MIN_COLUMN_GAP_LINE_HEIGHTS = 1.1


def is_table_image(grey: Array) -> bool:
    """Return whether the 8-bit image `grey`, at `PIXELS_PER_POINT`, has rows and columns of text.

    The table can be rotated by quarter turns.
    """
    grey = grey.astype(np.int16)
    darkest, lightest = np.percentile(grey[::2, ::2], (0.2, 99.8))
    min_contrast = max(_EDGE_CONTRAST_FRACTION * (lightest - darkest), _MIN_EDGE_CONTRAST)
    return any(_has_text_rows(_find_edges(image, min_contrast)) for image in (grey, grey.T))


def _find_edges(grey: Array, min_contrast: float) -> Array:
    """Mark where the grey level starts to rise or fall along a row, in either text polarity."""
    steps = grey[:, 2:] - grey[:, :-2]
    signs = (steps > min_contrast).astype(np.int8) - (steps < -min_contrast)
    return np.asarray((signs[:, 1:] != signs[:, :-1]) & (signs[:, 1:] != 0))


def _has_text_rows(edges: Array) -> bool:
    if not edges.any():
        return False
    # Each vertical strip has its own projection profile, so that skew does not close line gaps.
    strip_starts = np.arange(0, edges.shape[1], _STRIP_WIDTH_PX)
    profiles = np.add.reduceat(edges, strip_starts, axis=1, dtype=int).T
    vertical_ruling_edges = np.sort(profiles, axis=1)[:, [len(edges) // 5]]
    profiles = (profiles - vertical_ruling_edges).clip(0)
    is_occupied = profiles >= _MIN_EDGES_PER_ROW
    strips, bounds = np.nonzero(np.diff(is_occupied, axis=1, prepend=False, append=False))
    cumulative = np.pad(profiles.cumsum(axis=1), ((0, 0), (1, 0)))[strips, bounds]
    tops, heights, counts = bounds[::2], np.diff(bounds)[::2], np.diff(cumulative)[::2]
    is_line = (heights >= _MIN_LINE_HEIGHT_PX) & (heights <= _MAX_LINE_HEIGHT_PX)
    if not is_line.any():
        return False
    line_height = float(np.median(np.repeat(heights[is_line], counts[is_line])))
    is_line &= (heights > 0.5 * line_height) & (heights < 1.7 * line_height)
    centres, strips, counts = (tops + heights / 2)[is_line], strips[::2][is_line], counts[is_line]
    order = np.argsort(centres)
    centres, strips, counts = centres[order], strips[order], counts[order]
    shares_row = (np.diff(centres) < 0.8 * line_height) & (np.diff(strips) != 0)
    is_in_row = np.append(shares_row, False) | np.append(False, shares_row)
    if counts[is_in_row].sum() <= _MIN_ROW_EDGE_FRACTION * profiles[is_occupied].sum():
        return False
    rows = centres[is_in_row & (strips == np.bincount(strips[is_in_row]).argmax())]
    if len(rows) >= _MIN_LONG_TABLE_ROWS:
        return True
    column_counts = [_count_columns(edges, row, line_height) for row in rows]
    return sum(n >= 2 for n in column_counts) >= 3 or sum(n >= 4 for n in column_counts) >= 2


def _count_columns(edges: Array, centre: float, line_height: float) -> int:
    """Count the runs of text, separated by wide gaps, in the row at `centre`."""
    band = edges[int(max(centre - line_height / 3, 0)) : int(centre + line_height / 3) + 1]
    xs = np.flatnonzero(band.any(axis=0))
    runs = np.split(
        xs, np.flatnonzero(np.diff(xs) > _MIN_COLUMN_GAP_LINE_HEIGHTS * line_height) + 1
    )
    return sum(len(run) > 2 for run in runs)  # a vertical ruling has two edges
