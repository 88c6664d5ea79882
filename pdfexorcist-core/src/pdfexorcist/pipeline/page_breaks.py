"""Revision of each page's grids with the evidence of its neighbours."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from pdfexorcist.analysis.structure.column_template import measure_columns
from pdfexorcist.analysis.structure.continuation import match_continuation, reconcile_header_rows
from pdfexorcist.analysis.structure.page_headings import HeadingHistory, ends_page
from pdfexorcist.analysis.structure.stray_rows import (
    RowTemplate,
    build_row_template,
    could_hold_row,
)
from pdfexorcist.consensus.outcome import PageOutcome
from pdfexorcist.model.grid import Grid
from pdfexorcist.model.table_edit import EDIT_SOURCE
from pdfexorcist.pipeline.job import Job

type PageReader = Callable[[Job, int], PageOutcome]
EDGE_FRACTION = 0.3
"""Of the page's height: the band in which a row next to a page break can start."""


def revise_page_breaks(
    job: Job, outcomes: Iterable[PageOutcome], read_page: PageReader | None = None
) -> Iterator[PageOutcome]:
    """Yield `outcomes`, which are in page order, with their headers reconciled across pages.

    With `read_page`, a page is read again if it may have rows of its neighbour's table.
    """
    previous: PageOutcome | None = None
    templates: dict[int, tuple[RowTemplate, ...]] = {}

    def reread(page: PageOutcome, template: RowTemplate | None) -> PageOutcome:
        number = page.report.number
        if not (template and read_page and _is_detected(job, page) and page.report.kind == "text"):
            return page
        page_templates = (*templates.get(number, ()), template)
        revised = read_page(replace(job.to_page_job(), row_templates=page_templates), number)
        if _count_tokens(revised) <= _count_tokens(page):
            return page
        templates[number] = page_templates
        return revised

    for current in outcomes:
        if previous and previous.report.number == current.report.number - 1:
            current = reread(current, _find_top_template(previous, current))
            previous = reread(previous, _find_bottom_template(previous, current))
            if _is_detected(job, previous) and _is_detected(job, current):
                previous, current = _reconcile_headers(previous, current)
        if previous:
            templates.pop(previous.report.number, None)
            yield previous
        previous = current
    if previous:
        yield previous


def _is_detected(job: Job, page: PageOutcome) -> bool:
    """Whether the whole page is searched for tables. The user's edits are applied afterwards."""
    options = job.options.specialize_for_page(page.report.number)
    return not (options.area or options.table_settings)


def _count_tokens(page: PageOutcome) -> int:
    return sum(len(cell.tokens) for grid in page.grids for cell in grid.cells)


def _reconcile_headers(
    previous: PageOutcome, current: PageOutcome
) -> tuple[PageOutcome, PageOutcome]:
    if not (previous.grids and current.grids):
        return previous, current
    last, first = previous.grids[-1], current.grids[0]
    revised = reconcile_header_rows(last, first)
    last, first = (
        grid if EDIT_SOURCE in grid.sources else revised_grid
        for grid, revised_grid in zip((last, first), revised, strict=True)
    )
    return (
        replace(previous, grids=(*previous.grids[:-1], last)),
        replace(current, grids=(first, *current.grids[1:])),
    )


def _find_top_template(previous: PageOutcome, current: PageOutcome) -> RowTemplate | None:
    """Return the template for rows of the previous page's last table at the top of `current`."""
    if not previous.grids:
        return None
    last, grids = previous.grids[-1], current.grids
    if not ends_page(last, (grids[-1].lines_below or ()) if grids else ()):
        return None
    if grids and grids[0].lines_above is not None:
        history = HeadingHistory(
            last.caption, last.lines_above or (), previous.grids[0].lines_above or ()
        )
        if not history.find_new_lines(grids[0].lines_above):
            return None
        continuation = match_continuation(last, measure_columns(last), grids[0])
        if continuation and not continuation.header_rows:
            template = build_row_template(replace(grids[0], header_rows=0), "top", previous.grids)
            return template and replace(template, extends_grid=True)
    return _screen_template(build_row_template(last, "top", previous.grids), current)


def _find_bottom_template(previous: PageOutcome, current: PageOutcome) -> RowTemplate | None:
    """Return the template for the header of the first table of `current`, if it has none."""
    if not current.grids or current.grids[0].header_rows or not current.grids[0].opens_page:
        return None
    first = current.grids[0]
    if previous.grids and _continues_last_grid(previous.grids[-1], first):
        return None
    return _screen_template(
        build_row_template(first, "bottom", [replace(first, lines_above=None)]), previous
    )


def _continues_last_grid(last: Grid, grid: Grid) -> bool:
    has_text_below = any(
        len(line.phrases) >= grid.n_cols - 1 > 1 for line in last.lines_below or ()
    )
    return not has_text_below and bool(match_continuation(last, measure_columns(last), grid))


def _screen_template(template: RowTemplate | None, page: PageOutcome) -> RowTemplate | None:
    """Return `template` unless the boxes of the page's free text rule out a row at its edge."""
    if template is None or not page.report.left_out:
        return None
    boxes = [grid.box.rotate(-template.turn) for grid in page.grids]
    runs = [(run.rotate(-template.turn), run) for run in page.report.left_out]
    height = page.report.width if template.turn % 2 else page.report.height
    if template.edge == "top":
        start = min(box.top for box, _ in runs)
        end = min([start + EDGE_FRACTION * height, *(box.top for box in boxes)])
    else:
        start, end = max((box.bottom for box in boxes), default=-math.inf), math.inf
    near_edge = [run for box, run in runs if start <= box.top < end]
    return template if could_hold_row(template, near_edge) else None
