"""Candidate regions from rulings: connected frames, and stacked rulings of equal length."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from pdfexorcist.analysis.structure.oriented_page import OrientedPage
from pdfexorcist.analysis.structure.phrases import TextLine, find_lines
from pdfexorcist.analysis.structure.prose import ProseDetector
from pdfexorcist.analysis.structure.rulings import Segment
from pdfexorcist.model.geometry import Box, enclose_boxes
from pdfexorcist.model.graph import find_connected_components
from pdfexorcist.model.text_patterns import FIGURE_CAPTION, FOOTNOTE_START, TABLE_CAPTION

_INTERSECTION_TOLERANCE_POINTS = 3.2


class Frame(NamedTuple):
    box: Box
    has_vertical_rulings: bool
    """Whether a vertical ruling spans the frame's height."""
    ruling_count: int
    """The number of horizontal rulings that span the frame's width."""


def find_frames(page: OrientedPage, prose: ProseDetector) -> list[Frame]:
    """Return the frames of `page`, largest first."""
    rulings = [ruling for ruling in page.horizontal_rulings if ruling.length > 1.5 * page.em]
    ruling_set = set(rulings)
    edges = list(_find_stacked_rulings(page, prose, rulings))
    verticals: dict[Segment, list[Segment]] = defaultdict(list)
    for vertical in page.vertical_rulings:
        if intersected := [r for r in _find_intersected(page, vertical) if r in ruling_set]:
            verticals[intersected[0]].append(vertical)
            edges += pairwise(intersected)
    frames = []
    for component in find_connected_components(rulings, edges):
        sides = [vertical for ruling in component for vertical in verticals[ruling]]
        box = enclose_boxes(
            [Box(r.start, r.position, r.end, r.position) for r in component]
            + [Box(v.position, v.start, v.position, v.end) for v in sides]
        )
        has_inner_vertical = any(box.x0 + 6 < v.position < box.x1 - 6 for v in sides)
        if (
            box.height > page.em
            and box.width > 4 * page.em
            and (has_inner_vertical or len(component) > 2 or not sides)
        ):
            has_vertical_rulings = any(v.thickness and v.length > 0.9 * box.height for v in sides)
            ruling_count = sum(ruling.length > 0.9 * box.width for ruling in component)
            frames.append(Frame(box, has_vertical_rulings, ruling_count))
    return sorted(frames, key=lambda frame: -frame.box.area)


def _find_intersected(page: OrientedPage, vertical: Segment) -> list[Segment]:
    tolerance = _INTERSECTION_TOLERANCE_POINTS
    nearby = page.horizontal_rulings.find_in_range(
        vertical.start - tolerance, vertical.end + tolerance
    )
    return [r for r in nearby if r.start - tolerance <= vertical.position <= r.end + tolerance]


def _find_stacked_rulings(
    page: OrientedPage, prose: ProseDetector, rulings: list[Segment]
) -> Iterator[tuple[Segment, Segment]]:
    """Yield each ruling with the next one of equal length if table rows lie between them."""
    long_rulings = [ruling for ruling in rulings if ruling.length > 6 * page.em]
    has_header: set[Segment] = set()
    for index, upper in enumerate(long_rulings):
        tolerance = max(3.0, 0.012 * upper.length)
        if _has_caption(page, upper):
            has_header.add(upper)
        for lower in long_rulings[index + 1 : index + 200]:
            if (
                lower.position - upper.position < 0.5
                or lower.compute_coverage(upper.start, upper.end) < 0.9
            ):
                continue
            if (
                abs(lower.start - upper.start) < tolerance
                and abs(lower.end - upper.end) < tolerance
            ):
                lines = _find_lines_between(page, upper, lower)
                if lines is not None and _contains_rows(
                    page, prose, upper, lower, lines, upper in has_header
                ):
                    if upper in has_header or any(len(line.phrases) > 1 for line in lines):
                        has_header.add(lower)
                    yield upper, lower
                break
            if lower.length > upper.length + 2 * tolerance:
                break


def _find_lines_between(
    page: OrientedPage, upper: Segment, lower: Segment
) -> list[TextLine] | None:
    """Return the lines between two rulings, or None if text extends past their ends."""
    phrases = [
        p
        for p in page.find_phrases_between(upper.position, lower.position)
        if p.x1 > upper.start and p.x0 < upper.end
    ]
    if any(p.x0 < upper.start - 1.5 * p.size or p.x1 > upper.end + 2.5 * p.size for p in phrases):
        return None
    return find_lines(phrases)


def _contains_rows(
    page: OrientedPage,
    prose: ProseDetector,
    upper: Segment,
    lower: Segment,
    lines: list[TextLine],
    has_header: bool,
) -> bool:
    if not lines:
        return lower.position - upper.position < 0.6 * page.em
    if any(TABLE_CAPTION.match(line.text) or FIGURE_CAPTION.match(line.text) for line in lines):
        return False
    em = max(lines[0].size, lines[-1].size)
    above, below = (lines[0].top - upper.position) / em, (lower.position - lines[-1].bottom) / em
    if max(above, below) > 3.5:
        return False
    prose_lines = [
        line
        for line in lines
        if line.x1 - line.x0 > 0.8 * upper.length
        and prose.phrases.issuperset(line.phrases)
        and not any(
            prose.is_gutter_between(*pair) or pair[1].x0 - pair[0].x1 > 3.2 * em
            for pair in pairwise(line.phrases)
        )
    ]
    if all(len(line.phrases) == 1 for line in lines) and not (
        has_header and _has_staggered_lines(lines)
    ):
        is_enclosed = _has_left_border(page, upper, -3) and _has_left_border(page, lower, 3)
        padding = 0.9 if is_enclosed or prose_lines or lines[-1].text.endswith(".") else 1.7
        return (
            len(lines) < 3 and above + below < padding and not FOOTNOTE_START.match(lines[0].text)
        )
    first = lines[0]
    if above > 0.5 and len(first.phrases) == 1 and len(first.words) > 7 and first.text[-1] in ".:":
        return False  # sentence that introduces the next table
    is_tight = above < 1.0 and below < 1.3
    if len(prose_lines) > (1 if is_tight and has_header else 0):
        return False
    flush_left_count = sum(
        line.phrases[0] in prose.phrases and line.x0 < upper.start + 3 * em for line in lines
    )
    return flush_left_count < 3 or (has_header and is_tight)


def _has_staggered_lines(lines: list[TextLine]) -> bool:
    """Return whether two lines overlap vertically, like a centred term beside wrapped text."""
    return any(b.top < a.bottom and (a.x1 < b.x0 or b.x1 < a.x0) for a, b in pairwise(lines))


def _has_left_border(page: OrientedPage, ruling: Segment, offset: float) -> bool:
    """Return whether a vertical ruling meets the left end of `ruling` at this y `offset`."""
    return bool(
        page.vertical_rulings.find_crossing(
            ruling.start - 3, ruling.start + 3, ruling.position + offset
        )
    )


def _has_caption(page: OrientedPage, ruling: Segment) -> bool:
    above = page.find_phrases_in(
        Box(ruling.start - page.em, ruling.position - 5 * page.em, ruling.end, ruling.position)
    )
    return any(TABLE_CAPTION.match(phrase.text) for phrase in above)
