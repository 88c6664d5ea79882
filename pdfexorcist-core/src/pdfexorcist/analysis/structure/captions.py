"""Captions and footnotes of tables, and whether a table is first or last on its page."""

from dataclasses import replace
from itertools import chain, takewhile
from statistics import median

from pdfexorcist.analysis.structure.alignment.grid.conversion import JoinedWords, join_words
from pdfexorcist.analysis.structure.oriented_page import OrientedPage
from pdfexorcist.analysis.structure.phrases import Phrase, TextLine, find_lines
from pdfexorcist.analysis.structure.prose import ProseDetector
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.grid import Grid
from pdfexorcist.model.page_text import MAX_CONTEXT_LINES, PageLine, WordRun
from pdfexorcist.model.text_patterns import (
    ENUMERATOR,
    EXTERNAL_FOOTNOTE_START,
    FIGURE_CAPTION,
    TABLE_CAPTION,
)

MARGIN_FRACTION = 0.1
"""Of the page's height: the bands that hold running headers, footers and page numbers."""
EDGE_LINE_COUNT = 4
MAX_HEADING_LINES = 4
MIN_FRAME_COVERAGE = 0.9


def attach_captions(grids: list[Grid], page: OrientedPage, prose: ProseDetector) -> list[Grid]:
    """Return `grids` in reading order, each with its caption, footnotes and surrounding lines."""
    if not grids:
        return []
    boxes = {id(grid): grid.box.rotate(-page.turn) for grid in grids}
    table_phrases = {phrase for box in boxes.values() for phrase in page.find_phrases_in(box)}
    free_lines = find_lines(
        phrase
        for phrase in page.phrases
        if phrase not in table_phrases and not phrase.words[0].turn
    )
    margin = MARGIN_FRACTION * page.box.height
    claimed: set[Phrase] = set()
    captioned_grids: list[Grid] = []
    for grid in _sort_in_reading_order(grids, boxes):
        box = boxes[id(grid)]
        above = _find_adjacent_lines(page, prose, box, table_phrases, upwards=True)
        below = _find_adjacent_lines(page, prose, box, table_phrases, upwards=False)
        caption = _find_numbered_caption(above, claimed)
        if not caption and below and TABLE_CAPTION.match(below[0].text):
            caption = _take_paragraph(below)[::-1]
            below = below[len(caption) :]
        caption = caption or _find_large_heading(above, box, page)
        caption = caption or _find_title(above, box, prose, claimed)
        caption = (caption or _take_framed_lines(above[:MAX_HEADING_LINES], box, page, claimed))[
            ::-1
        ]
        notes = _find_footnotes(below, box, page.em)
        framed = _take_framed_lines(below, box, page, claimed)[sum(map(len, notes)) :]
        notes += [framed] if 0 < len(framed) <= MAX_HEADING_LINES else []
        attached = {phrase for line in chain(caption, *notes) for phrase in line.phrases}
        claimed |= attached
        before = page.find_phrases_between(page.box.top + margin, box.top)
        after = page.find_phrases_between(box.bottom, page.box.bottom - margin)
        opens_page = _is_page_furniture(set(before) - attached, table_phrases, prose)
        lines_above = [line for line in free_lines if line.centre_y < box.top]
        lines_below = [line for line in free_lines if line.centre_y > box.bottom]
        has_heading = not (caption or captioned_grids) and len(lines_above) <= MAX_HEADING_LINES
        captioned_grids.append(
            replace(
                grid,
                caption=_join_lines(caption).text,
                caption_words=_list_words(caption),
                heading_words=_list_words(lines_above) if has_heading else (),
                footnotes=tuple(_join_lines(note).text for note in notes),
                lines_above=_describe_lines(lines_above, page, attached),
                lines_below=_describe_lines(lines_below[::-1], page, attached)[::-1],
                opens_page=opens_page,
                closes_page=_is_page_furniture(set(after) - attached, table_phrases, prose),
            )
        )
    return captioned_grids


def is_in_margin(line: TextLine, page: OrientedPage) -> bool:
    margin = MARGIN_FRACTION * page.box.height
    return not page.box.top + margin < line.centre_y < page.box.bottom - margin


def _describe_lines(
    lines: list[TextLine], page: OrientedPage, attached: set[Phrase]
) -> tuple[PageLine, ...]:
    """`lines` run from the page's edge to the table. Those in the middle may be omitted."""
    if len(lines) > MAX_CONTEXT_LINES:
        lines = lines[:EDGE_LINE_COUNT] + lines[EDGE_LINE_COUNT - MAX_CONTEXT_LINES :]
    return tuple(
        PageLine(
            tuple(phrase.text for phrase in line.phrases),
            line.centre_y,
            is_in_margin(line, page),
            not attached.isdisjoint(line.phrases),
        )
        for line in lines
    )


def _list_words(lines: list[TextLine]) -> WordRun:
    tokens, spaces, _ = _join_lines(lines)
    return tuple(zip(tokens, spaces, strict=True))


def _sort_in_reading_order(grids: list[Grid], boxes: dict[int, Box]) -> list[Grid]:
    """Sort from top to bottom, and from left to right among tables that overlap vertically."""

    def get_sort_key(grid: Grid) -> tuple[float, float]:
        box = boxes[id(grid)]
        tops = (b.top for b in boxes.values() if b.top < box.bottom and box.top < b.bottom)
        return min(tops, default=box.top), box.x0

    return sorted(grids, key=get_sort_key)


def _find_adjacent_lines(
    page: OrientedPage, prose: ProseDetector, box: Box, table_phrases: set[Phrase], upwards: bool
) -> list[TextLine]:
    """Return the lines above or below `box`, nearest first, up to a wide gap or another table."""
    max_distance = 25 * page.em
    edge = box.top if upwards else box.bottom
    nearby = (
        page.find_phrases_between(edge - max_distance, edge)
        if upwards
        else page.find_phrases_between(edge, edge + max_distance)
    )
    lines: list[TextLine] = []
    for line in find_lines(nearby)[:: -1 if upwards else 1]:
        overlapping = [p for p in line.phrases if p.x1 > box.x0 - 2 * p.size and p.x0 < box.x1]
        overlapping += [
            p
            for p in line.phrases
            if p.x1 <= box.x0 - 2 * p.size and _is_margin_caption_label(p, overlapping, prose)
        ]
        if not overlapping:
            continue
        part = TextLine(overlapping)
        gap = edge - part.bottom if upwards else part.top - edge
        if gap > 3.5 * max(page.em, part.size) or not table_phrases.isdisjoint(overlapping):
            break
        lines.append(part)
        edge = part.top if upwards else part.bottom
    return lines


def _is_margin_caption_label(
    phrase: Phrase, overlapping: list[Phrase], prose: ProseDetector
) -> bool:
    """Return whether `phrase` is a label such as "Table 3" in the margin left of its caption."""
    return bool(overlapping and TABLE_CAPTION.match(phrase.text)) and not prose.is_gutter_between(
        phrase, overlapping[0]
    )


def _find_numbered_caption(above: list[TextLine], claimed: set[Phrase]) -> list[TextLine]:
    for index, line in enumerate(above[:8]):
        if not claimed.isdisjoint(line.phrases) or FIGURE_CAPTION.match(line.text):
            break
        if TABLE_CAPTION.match(line.text):
            return above[: index + 1]
    return []


def _find_large_heading(above: list[TextLine], box: Box, page: OrientedPage) -> list[TextLine]:
    """Return the large-font lines directly above `box`, without smaller text beside them."""
    size = (
        median(phrase.size for phrase in page.find_phrases_in(box) or page.phrases) if above else 0
    )
    heading: list[TextLine] = []
    for line in above:
        if large := [phrase for phrase in line.phrases if phrase.size > 1.45 * size]:
            part = TextLine(large)
            if (heading[-1].top if heading else box.top) - part.bottom > (
                2.5 if heading else 1.2
            ) * part.size:
                break
            heading.append(part)
    return heading


def _take_framed_lines(
    lines: list[TextLine], box: Box, page: OrientedPage, claimed: set[Phrase]
) -> list[TextLine]:
    """Return the leading `lines` inside the table's frame: title or note rows left out of it."""

    def is_framed(line: TextLine) -> bool:
        start, end = sorted((line.centre_y, min(max(line.centre_y, box.top), box.bottom)))
        return claimed.isdisjoint(line.phrases) and all(
            page.vertical_rulings.compute_coverage(x - page.em, x + page.em, start, end)
            > MIN_FRAME_COVERAGE
            for x in (box.x0, box.x1)
        )

    return list(takewhile(is_framed, lines))


def _find_title(
    above: list[TextLine], box: Box, prose: ProseDetector, claimed: set[Phrase]
) -> list[TextLine]:
    """Return up to four short lines above `box` that are not prose."""
    title: list[TextLine] = []
    for line in above[:4]:
        edge = title[-1].top if title else box.top
        if (
            edge - line.bottom > (1.3 if title else 2.5) * line.size
            or line.text.endswith(".")
            or EXTERNAL_FOOTNOTE_START.match(line.text)
            or any(p in prose.phrases or p in claimed for p in line.phrases)
        ):
            break
        title.append(line)
    return title


def _take_paragraph(lines: list[TextLine]) -> list[TextLine]:
    end = 1
    while end < len(lines) and _continues_paragraph(lines[end - 1], lines[end]):
        end += 1
    return lines[:end]


def _continues_paragraph(above: TextLine, line: TextLine) -> bool:
    return (
        line.top - above.bottom < 0.55 * line.size
        and abs(line.size - above.size) < 0.08 * line.size
        and above.x1 > line.x1 - 6 * line.size
        and not (EXTERNAL_FOOTNOTE_START.match(line.text) or _starts_with_footnote_mark(line))
    )


def _starts_with_footnote_mark(line: TextLine) -> bool:
    """Return whether `line` starts with a small-font mark or an enumerator."""
    first = line.words[0]
    return first.size < 0.85 * line.size or bool(ENUMERATOR.fullmatch(first.text))


def _find_footnotes(below: list[TextLine], box: Box, em: float) -> list[list[TextLine]]:
    notes: list[list[TextLine]] = []
    edge = box.bottom
    while below and not (TABLE_CAPTION.match(below[0].text) or FIGURE_CAPTION.match(below[0].text)):
        line = below[0]
        gap = (line.top - edge) / em
        has_marker = bool(EXTERNAL_FOOTNOTE_START.match(line.text)) or (
            _starts_with_footnote_mark(line) and line.size <= em
        )
        if not ((has_marker and gap < 2.5) or (line.size < 0.95 * em and gap < 1.5)):
            break
        notes.append(_take_paragraph(below))
        below, edge = below[len(notes[-1]) :], notes[-1][-1].bottom
    return notes


def _is_page_furniture(
    phrases: set[Phrase], table_phrases: set[Phrase], prose: ProseDetector
) -> bool:
    return (
        table_phrases.isdisjoint(phrases)
        and prose.phrases.isdisjoint(phrases)
        and len(find_lines(phrases)) <= 2
    )


def _join_lines(lines: list[TextLine]) -> JoinedWords:
    return join_words([Phrase(line.words) for line in lines])
