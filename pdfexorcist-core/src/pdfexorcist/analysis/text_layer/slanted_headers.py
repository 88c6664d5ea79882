"""Column headers set at an angle, as spreadsheets print them. Other slanted text is a watermark."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pdfexorcist.analysis.text_layer.loaded_page import LoadedPage
from pdfexorcist.model.box_arrays import Array, get_centres
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.glyph_table import GlyphTable
from pdfexorcist.model.layout import Token
from pdfexorcist.model.parsed_page import SLANTED

_MIN_ANGLE_DEGREES, _MAX_ANGLE_DEGREES = 20, 86
_MAX_SIZE_RATIO = 1.5  # to the page's median font size
_MAX_LETTER_STEP_EM = 2.0
_MAX_WORD_STEP_EM = 1.0
_MAX_FOOT_OFFSET_EM = 1.2
_MAX_SPREAD_EM = 0.15
_MAX_BODY_DISTANCE_EM = 3.5
_MIN_BODY_ROW_COUNT = 2


class _SlantedLine(NamedTuple):
    positions: list[int]
    """Indexes into the page's glyphs, in reading order."""
    centres: Array
    size: float
    degrees: int
    """Clockwise from the horizontal: negative if the line rises."""

    @property
    def foot(self) -> Array:
        """The centre of its lowest glyph."""
        return np.asarray(self.centres[0 if self.degrees < 0 else -1])


def tokenize_slanted_headers(page: LoadedPage, glyphs: GlyphTable) -> list[Token]:
    """Return tokens for the parallel slanted lines that stand in a row on top of upright text.

    Each line is modelled as vertical text above its lower end, which is the column that it heads.
    """
    text = page.text
    if (text.turns == SLANTED).sum() < 2:
        return []
    indexes = glyphs.char_indexes
    body = get_centres(text.boxes[indexes[text.turns[indexes] == 0]])
    if not len(body):
        return []
    max_size = _MAX_SIZE_RATIO * np.median(text.sizes[indexes])
    lines = [
        line
        for line in _split_lines(page, indexes)
        if _MIN_ANGLE_DEGREES <= abs(line.degrees) <= _MAX_ANGLE_DEGREES and line.size <= max_size
    ]
    tokens = []
    for row in _group_rows(lines):
        if _is_aligned_at_foot(row) and 2 * sum(
            _has_column_below(line, body) for line in row
        ) > len(row):
            tokens += [token for line in row for token in _build_tokens(line, glyphs)]
    return tokens


def _split_lines(page: LoadedPage, indexes: Array) -> Iterator[_SlantedLine]:
    text = page.text
    positions = np.flatnonzero(text.turns[indexes] == SLANTED)
    if not len(slanted := indexes[positions]):
        return
    a, b = page.objects.read_matrices(page.objects.find_indexes(text.object_handles[slanted])).T[:2]
    angles, sizes = np.arctan2(b, a), text.sizes[slanted]
    centres = get_centres(text.boxes[slanted])
    dx, dy = np.diff(centres, axis=0).T / sizes[1:]
    cosines, sines = np.cos(angles[1:]), np.sin(angles[1:])
    steps, offsets = dx * cosines + dy * sines, dy * cosines - dx * sines
    is_break = (steps < -0.1) | (steps > _MAX_LETTER_STEP_EM) | (abs(offsets) > 0.5)
    for run in np.split(np.arange(len(slanted)), np.flatnonzero(is_break) + 1):
        degrees = round(math.degrees(angles[run[0]]))
        yield _SlantedLine(positions[run].tolist(), centres[run], float(sizes[run].max()), degrees)


def _group_rows(lines: Sequence[_SlantedLine]) -> list[list[_SlantedLine]]:
    """Group the lines that have the same angle and their lower ends at the same height."""
    rows: list[list[_SlantedLine]] = []
    for line in sorted(lines, key=lambda line: (line.degrees, line.foot[1])):
        first = rows[-1][0] if rows else None
        if (
            first
            and first.degrees == line.degrees
            and line.foot[1] - first.foot[1] < _MAX_FOOT_OFFSET_EM * line.size
        ):
            rows[-1].append(line)
        else:
            rows.append([line])
    return rows


def _is_aligned_at_foot(row: Sequence[_SlantedLine]) -> bool:
    """The labels under a chart's axis are aligned at their upper ends instead."""
    spread_of_feet = np.ptp([line.foot[1] for line in row])
    spread_of_tops = np.ptp([line.centres[:, 1].min() for line in row])
    return len(row) > 1 and spread_of_feet <= spread_of_tops + _MAX_SPREAD_EM * row[0].size


def _has_column_below(line: _SlantedLine, body: Array) -> bool:
    """Return whether several lines of the upright glyph centres `body` follow below `line`."""
    dx, dy = ((body - line.foot) / line.size).T
    depths = dy[(abs(dx) < _MAX_BODY_DISTANCE_EM) & (dy > 0) & (dy < 2 * _MAX_BODY_DISTANCE_EM)]
    row_count = len(np.unique(depths.round()))
    return bool(row_count >= _MIN_BODY_ROW_COUNT and depths.min() < _MAX_BODY_DISTANCE_EM)


def _build_tokens(line: _SlantedLine, glyphs: GlyphTable) -> Iterator[Token]:
    steps = np.hypot(*np.diff(line.centres, axis=0).T) / line.size
    starts = [
        index
        for index, position in enumerate(line.positions[1:], 1)
        if glyphs[position].has_space_before or steps[index - 1] > _MAX_WORD_STEP_EM
    ]
    x, half_size = float(line.foot[0]), line.size / 2
    half_advance = half_size * abs(math.sin(math.radians(line.degrees))) / 2
    for word in np.split(np.arange(len(line.positions)), starts):
        positions, ys = (
            tuple(line.positions[index] for index in word),
            line.centres[word, 1].tolist(),
        )
        chars = tuple(glyphs[position].text for position in positions)
        box = Box(x - half_size, min(ys) - half_advance, x + half_size, max(ys) + half_advance)
        turn, is_bold = 3 if line.degrees < 0 else 1, glyphs[positions[0]].bold
        yield Token("".join(chars), box, line.size, turn, is_bold, positions, chars)
