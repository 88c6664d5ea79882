"""Ruling lines of a page, merged from the fragments in which PDFs draw them."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pdfexorcist.model.geometry import Box
from pdfexorcist.model.layout import Fill, Ruling

_COLLINEAR_TOLERANCE_POINTS = 1.2  # perpendicular to the line
_MAX_GAP_POINTS = 2.6  # along the line: dashes, and gaps at crossing double rulings
_MIN_LENGTH_POINTS = 4.0


class Segment(NamedTuple):
    """An axis-parallel segment at `position` on one axis, from `start` to `end` on the other."""

    position: float
    start: float
    end: float
    thickness: float = 0.0
    """In points; 0 for the edge of a fill."""

    @property
    def length(self) -> float:
        return self.end - self.start

    def compute_coverage(self, start: float, end: float) -> float:
        """Return the fraction of the interval `start`..`end` that this segment covers."""
        return max(0.0, min(self.end, end) - max(self.start, start)) / max(end - start, 0.01)


class SegmentIndex:
    """Parallel segments, sorted by position for range queries."""

    def __init__(self, segments: Iterable[Segment] = ()) -> None:
        self.segments = sorted(segments)
        self._positions = [segment.position for segment in self.segments]

    def __iter__(self) -> Iterator[Segment]:
        return iter(self.segments)

    def find_in_range(self, low: float, high: float) -> list[Segment]:
        return self.segments[
            bisect_left(self._positions, low) : bisect_right(self._positions, high)
        ]

    def find_crossing(self, low: float, high: float, point: float) -> list[Segment]:
        """Return the segments positioned in `low`..`high` whose extent includes `point`."""
        return [s for s in self.find_in_range(low, high) if s.start <= point <= s.end]

    def compute_coverage(self, low: float, high: float, start: float, end: float) -> float:
        """Return the fraction of `start`..`end` covered by segments positioned in `low`..`high`."""
        covered, covered_end = 0.0, start
        for segment in sorted(self.find_in_range(low, high), key=lambda s: s.start):
            stop = min(segment.end, end)
            covered += max(0.0, stop - max(segment.start, covered_end))
            covered_end = max(covered_end, stop)
        return covered / max(end - start, 0.01)

    def clip(self, low: float, high: float, start: float, end: float) -> SegmentIndex:
        return SegmentIndex(
            s for s in self.find_in_range(low, high) if s.end > start and s.start < end
        )


def find_ruling_segments(
    rulings: Sequence[Ruling], fills: Sequence[Fill]
) -> tuple[SegmentIndex, SegmentIndex]:
    """Return the visible horizontal and vertical segments, including the edges of `fills`."""
    horizontal, vertical = [], []
    for ((x0, top, x1, bottom),) in rulings:
        if x1 - x0 >= min(bottom - top, 3.2):
            horizontal.append(Segment((top + bottom) / 2, x0, x1, max(bottom - top, 0.1)))
        if bottom - top >= min(x1 - x0, 3.2):
            vertical.append(Segment((x0 + x1) / 2, top, bottom, max(x1 - x0, 0.1)))
    by_colour = defaultdict(list)
    for box, colour in fills:
        by_colour[colour].append(box)
    for boxes in by_colour.values():
        horizontal += _find_fill_edges(boxes)
        vertical += _find_fill_edges([Box(box.top, box.x0, box.bottom, box.x1) for box in boxes])
    return SegmentIndex(_merge_segments(horizontal)), SegmentIndex(_merge_segments(vertical))


def _find_fill_edges(boxes: list[Box]) -> Iterator[Segment]:
    """Yield the top and bottom edges of same-coloured `boxes`, except where another abuts."""
    bands = defaultdict(list)
    for box in boxes:
        for band in range(int(max(box.top - 1, -2e4) // 8), int(min(box.bottom + 1, 2e4) // 8) + 1):
            bands[band].append(box)
    for box in boxes:
        for edge, outside_y in ((box.top, box.top - 0.3), (box.bottom, box.bottom + 0.3)):
            start = box.x0
            for x0, top, x1, bottom in sorted(bands[int(outside_y // 8)][:400]):
                if top <= outside_y <= bottom and x1 > start and x0 < box.x1:
                    if x0 - start > 1:
                        yield Segment(edge, start, x0)
                    start = x1
            if box.x1 - start > 1:
                yield Segment(edge, start, box.x1)


def _merge_segments(segments: list[Segment]) -> Iterator[Segment]:
    collinear: list[Segment] = []
    for segment in sorted(segments):
        if collinear and (
            segment.position - collinear[-1].position > _COLLINEAR_TOLERANCE_POINTS
            or segment.position - collinear[0].position > 2.5
        ):
            yield from _merge_collinear(collinear)
            collinear = []
        collinear.append(segment)
    yield from _merge_collinear(collinear)


def _merge_collinear(collinear: list[Segment]) -> Iterator[Segment]:
    runs: list[list[Segment]] = []
    covered_end = float("-inf")
    for segment in sorted(collinear, key=lambda s: s.start):
        if segment.start - covered_end > _MAX_GAP_POINTS:
            runs.append([])
        runs[-1].append(segment)
        covered_end = max(covered_end, segment.end)
    for run in runs:
        start, end = run[0].start, max(s.end for s in run)
        longest = max(
            run, key=lambda s: (s.thickness > 0 and s.length > _MIN_LENGTH_POINTS, s.length)
        )
        if end - start >= _MIN_LENGTH_POINTS:
            yield Segment(longest.position, start, end, longest.thickness)
