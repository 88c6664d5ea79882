"""Adjustment of a frame: titles and footnotes are removed, and adjacent columns added."""

from itertools import takewhile

from pdfexorcist.analysis.structure.oriented_page import OrientedPage
from pdfexorcist.analysis.structure.phrases import Phrase, TextLine, find_lines
from pdfexorcist.analysis.structure.prose import ProseDetector, is_prose_length
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.text_patterns import (
    FIGURE_CAPTION,
    FOOTNOTE_START,
    TABLE_CAPTION,
    is_data_number,
    is_numeric_or_placeholder,
)


def trim_frame(page: OrientedPage, lines: list[TextLine], box: Box) -> tuple[list[TextLine], Box]:
    """Return the `lines` that are table rows, and `box` reduced to them."""
    rows = [i for i, line in enumerate(lines) if not _is_text(line)]
    if not rows:
        return [], box
    size = sorted(lines[i].size for i in rows)[len(rows) // 2]
    first = _count_heading_lines(page, lines, box, size) or _count_title_lines(
        page, lines[: rows[0] + 1], box, size
    )
    last = rows[-1] + _find_footnote_start(page, lines[rows[-1] :], box, size)
    if first:
        box = box._replace(top=_find_boundary(page, lines[first - 1], lines[first]))
    if last < len(lines):
        box = box._replace(bottom=_find_boundary(page, lines[last - 1], lines[last]))
    return lines[first:last], box


def _is_text(line: TextLine) -> bool:
    """Return whether `line` is one phrase, a caption, a footnote or a labelled sentence."""
    first, *rest = line.phrases
    if not rest or TABLE_CAPTION.match(first.text):
        return True
    if FOOTNOTE_START.match(first.text):
        return len(rest) < 3 and not all(is_numeric_or_placeholder(phrase.text) for phrase in rest)
    return len(rest) == 1 and is_prose_length(rest[0]) and rest[0].width > 60 * rest[0].size


def _has_left_border(page: OrientedPage, line: TextLine, box: Box) -> bool:
    return bool(page.vertical_rulings.find_crossing(box.x0 - 3, box.x0 + 9, line.centre_y))


def _is_ruled_between(page: OrientedPage, above: TextLine, below: TextLine, box: Box) -> bool:
    return (
        page.horizontal_rulings.compute_coverage(above.centre_y, below.centre_y, box.x0, box.x1)
        > 0.9
    )


def _count_heading_lines(page: OrientedPage, lines: list[TextLine], box: Box, size: float) -> int:
    """Return the number of leading lines in a large-font heading, up to the next ruling."""
    top = list(takewhile(lambda line: line.number_count < 2, lines[:-2]))
    max_phrase_count = max(3, 0.4 * max(len(line.phrases) for line in lines))
    large = [
        i
        for i, line in enumerate(top)
        if any(p.size > 1.45 * size for p in line.phrases) and len(line.phrases) < max_phrase_count
    ]
    if not large or len(top) == len(lines) - 2:
        return 0
    after = range(large[-1] + 1, len(top))
    return next(
        (
            i
            for i in after
            if page.horizontal_rulings.compute_coverage(
                lines[i - 1].centre_y, lines[i].centre_y, box.x0, box.x1
            )
            > 0.4
            and not _is_text(lines[i])
        ),
        0,
    )


def _count_title_lines(page: OrientedPage, lines: list[TextLine], box: Box, size: float) -> int:
    """Return the number of title lines in `lines`, whose last element is the first table row."""
    end = 0
    for index, line in enumerate(lines[:-1]):
        if page.vertical_rulings.find_crossing(
            box.x0 + 0.2 * box.width, box.x1 - 6, line.centre_y
        ) and not TABLE_CAPTION.match(line.text):
            break
        is_centred = abs(line.x0 + line.x1 - box.x0 - box.x1) < 0.1 * box.width
        is_flush_left = line.x0 < box.x0 + 0.1 * box.width
        has_border = _has_left_border(page, line, box)
        if (
            TABLE_CAPTION.match(line.text)
            or FIGURE_CAPTION.match(line.text)
            or FOOTNOTE_START.match(line.text)
            or ((is_centred or is_flush_left) and line.size > 1.15 * size)
            or (has_border and is_centred and len(line.words) > 4)
            or (0 < end == index and not _is_ruled_between(page, lines[index - 1], line, box))
        ):
            end = index + 1
    return end


def _find_footnote_start(page: OrientedPage, lines: list[TextLine], box: Box, size: float) -> int:
    """Return the index of the first footnote in `lines`, which start with the last table row."""
    for index, line in enumerate(lines[1:], 1):
        if page.vertical_rulings.find_crossing(box.x0 + 0.2 * box.width, box.x1 - 6, line.centre_y):
            continue
        is_ruled = _is_ruled_between(page, lines[index - 1], line, box)
        last_band = not _is_ruled_between(page, line, lines[-1], box)
        is_note_style = line.size < 0.97 * size or line.text.endswith(".")
        has_borders = [
            bool(page.vertical_rulings.find_crossing(box.x0 - 3, box.x1 + 3, x.centre_y))
            for x in (lines[0], line)
        ]
        outside = has_borders == [True, False]
        if FOOTNOTE_START.match(line.text) or (
            last_band and (outside or (is_ruled and is_note_style and len(line.words) > 3))
        ):
            return index
    return len(lines)


def _find_boundary(page: OrientedPage, above: TextLine, below: TextLine) -> float:
    rulings = page.horizontal_rulings.find_crossing(
        above.centre_y, below.centre_y, (below.x0 + below.x1) / 2
    )
    return rulings[0].position if rulings else (above.bottom + below.top) / 2


def _is_separate_table(adjacent: list[Phrase], lines: list[TextLine]) -> bool:
    """Return whether both `adjacent` and `lines` have labels followed by numbers."""

    def has_labelled_numbers(rows: list[TextLine]) -> bool:
        return (
            sum(not is_data_number(row.phrases[0].text) and row.number_count > 0 for row in rows)
            > 1
        )

    return has_labelled_numbers(find_lines(adjacent)) and has_labelled_numbers(lines)


def find_adjacent_columns(
    page: OrientedPage, prose: ProseDetector, excluded: set[Phrase], box: Box, lines: list[TextLine]
) -> list[Phrase]:
    """Return the phrases of columns outside `box`, such as labels beside ruled numbers."""
    same_height = [
        p
        for p in page.find_phrases_between(box.top, box.bottom)
        if not box.x0 - 1 <= p.centre_x <= box.x1 + 1
    ]
    adjacent = []
    for side in (
        [p for p in same_height if p.x1 < box.x0 + 3],
        [p for p in same_height if p.x0 > box.x1 - 3],
    ):
        nearby = [
            p
            for p in side
            if not p.words[0].turn
            and not prose.gutters.find_crossing(min(p.x1, box.x1), max(p.x0, box.x0), p.centre_y)
        ]
        if any(p in excluded or p in prose.phrases for p in nearby):
            continue
        aligned_count = sum(
            any(abs(p.centre_y - line.centre_y) < 0.2 * p.size for p in nearby) for line in lines
        )
        if aligned_count >= max(2, 0.6 * len(lines)) and not _is_separate_table(nearby, lines):
            adjacent += nearby
    return adjacent
