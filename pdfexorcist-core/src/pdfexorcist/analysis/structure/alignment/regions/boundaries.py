"""The lines at which an unruled table ends: captions, notes, prose and running heads."""

from itertools import pairwise
from statistics import median

from pdfexorcist.analysis.structure.alignment.regions.region import Region
from pdfexorcist.analysis.structure.phrases import TextLine
from pdfexorcist.model.text_patterns import (
    FIGURE_CAPTION,
    FOOTNOTE_START,
    TABLE_CAPTION,
    is_data_number,
)


def ends_table(region: Region, line: TextLine, last: TextLine) -> bool:
    """Return whether `line` is a caption, heading, footnote or prose, or in another frame."""
    if (
        TABLE_CAPTION.match(line.text)
        or FIGURE_CAPTION.match(line.text)
        or _ends_caption(region, line)
    ):
        return True
    if _is_running_head(region, line, last) or (
        region.lines == [last] and _is_running_head(region, last, line)
    ):
        return True
    if line.size > 1.35 * region.em and not line.number_count:
        return True
    is_short = len(line.phrases) < 3 and not region.has_values(line)
    if is_short and line.centre_y > last.centre_y and FOOTNOTE_START.match(line.text):
        return True
    prose_phrases = region.prose.phrases.intersection(line.phrases)
    if any(region.count_blocked_gaps(phrase) or phrase.text[-1] == ":" for phrase in prose_phrases):
        return True
    rulings_between = region.page.horizontal_rulings.find_in_range(
        min(line.bottom, last.bottom), max(line.top, last.top)
    )
    rulings = [
        ruling.position
        for ruling in rulings_between
        if ruling.compute_coverage(region.x0, region.x1) > 0.7
    ]
    return len(rulings) > 1 and rulings[-1] - rulings[0] > 0.8 * region.em


def _is_running_head(region: Region, line: TextLine, last: TextLine) -> bool:
    """Return whether `line` is a page header or footer with a page number."""
    page_box, phrases = region.page.box, region.page.phrases
    high, low = sorted((line.centre_y, last.centre_y))
    edge, outermost = (
        (page_box.top, phrases[0])
        if line.centre_y < last.centre_y
        else (page_box.bottom, phrases[-1])
    )
    pitches = [abs(b.centre_y - a.centre_y) for a, b in pairwise(region.lines[:6])] or [region.em]
    return (
        abs(line.centre_y - outermost.centre_y) < region.em
        and abs(line.centre_y - edge) < 0.12 * page_box.height
        and low - high > max(2 * region.em, 1.6 * median(pitches))
        and len(line.phrases) <= 3
        and line.number_count + is_data_number(line.phrases[0].text) == 1
        and any(p.text.isdecimal() for p in (line.phrases[0], line.phrases[-1]))
        and not region.page.horizontal_rulings.find_crossing(high, low, line.x1 - 1)
        and (len(region.lines) > 1 or len(line.words) > 2)
    )


def _ends_caption(region: Region, line: TextLine) -> bool:
    """Return whether `line` is the second line of a caption."""
    above = region.page.find_phrases_between(
        line.centre_y - 1.45 * line.size, line.centre_y - 0.5 * line.size
    )
    return (
        len(line.phrases) == 1
        and any(
            TABLE_CAPTION.match(p.text) and p.x0 < line.x1 and abs(p.size - line.size) < 0.1
            for p in above
        )
        and any(p.x0 < line.x1 < p.x1 + region.em for p in above)
    )
