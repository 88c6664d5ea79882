"""Rows of text lines: the lines that share a baseline across the page."""

from collections.abc import Sequence

from pdfexorcist.model.raster import RasterLine

_MAX_ROW_SPREAD_CAPS = 0.5
_MIN_X_HEIGHT_CAPS, _MAX_X_HEIGHT_CAPS = 0.55, 0.88


def _group_into_rows(lines: Sequence[RasterLine], cap: float) -> list[list[RasterLine]]:
    rows: list[list[RasterLine]] = []
    for line in sorted(lines, key=lambda line: line.baseline):
        if rows and line.baseline - rows[-1][0].baseline < _MAX_ROW_SPREAD_CAPS * cap:
            rows[-1].append(line)
        else:
            rows.append([line])
    return [sorted(row, key=lambda line: line.x0) for row in rows]


def sort_in_reading_order(lines: Sequence[RasterLine], cap: float) -> list[RasterLine]:
    """Sort `lines` into rows from the top, and each row from the left."""
    return [line for row in _group_into_rows(lines, cap) for line in row]


def adopt_row_cap_heights(lines: Sequence[RasterLine], cap: float) -> list[RasterLine]:
    """Give the lines of x-height letters the cap height of their row, up to the page's `cap`.

    Cropped to its own height, a blurred `no` reads as `n0` or `D`.
    """
    result = []
    for row in _group_into_rows(lines, cap):
        row_cap = min(cap, max(line.cap for line in row))
        for line in row:
            is_short = _MIN_X_HEIGHT_CAPS < line.cap / row_cap < _MAX_X_HEIGHT_CAPS
            result.append(line._replace(cap=row_cap) if is_short else line)
    return result
