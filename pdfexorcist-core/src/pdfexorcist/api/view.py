"""A result together with images of its pages."""

from dataclasses import replace

import polars as pl

from pdfexorcist.document.source import Source
from pdfexorcist.model.errors import InputError, ReadError
from pdfexorcist.model.options import Options
from pdfexorcist.model.report import PageReport
from pdfexorcist.output.review_file import NEEDS_REVIEW
from pdfexorcist.output.viewer.evidence import build_viewer_cells
from pdfexorcist.output.viewer.model import View
from pdfexorcist.output.viewer.page_image import EncodedImage, encode_page_image
from pdfexorcist.pipeline.session import Session
from pdfexorcist.results.result import Result
from pdfexorcist.runtime.pool import WorkerPool

# Pixels on a page's long side.
DETAILED_IMAGE_PIXELS = 2600  # enough to enlarge a cell of small type
COMPACT_IMAGE_PIXELS = 1600
MIN_ROW_PIXELS = 20


def build_view(result: Result, options: Options, *, is_compact: bool) -> View:
    """Render the pages of `result`, which was read with `options`.

    If `is_compact`, a text page with no cell to review is rendered at a lower resolution.
    Raises `InputError` if no page can be rendered.
    """
    cells, pages = build_viewer_cells(result), result.report.pages
    row_heights = _measure_settled_rows(cells) if is_compact else {}
    session = Session(replace(options, recipe=None), quorum=False)
    with session, session.open(result.report.path) as job:

        def render(page: PageReport) -> EncodedImage | None:
            long_side = DETAILED_IMAGE_PIXELS
            row_height = row_heights.get(page.number, page.height)
            if is_compact and row_height and page.kind in ("text", "blank"):
                needed = round(MIN_ROW_PIXELS * max(page.width, page.height) / row_height)
                long_side = min(long_side, max(needed, COMPACT_IMAGE_PIXELS))
            return render_page_image(session.workers, job.source, page, long_side)

        rendered = zip(pages, session.workers.map(render, pages), strict=True)
    if not (images := {page.number: image for page, image in rendered if image}):
        raise InputError(f"No page of {result.report.path} can be rendered.", "Export it again.")
    return View(result, cells, images)


def render_page_image(
    workers: WorkerPool, source: Source, page: PageReport, long_side: int = DETAILED_IMAGE_PIXELS
) -> EncodedImage | None:
    """Return `page` with `long_side` pixels on its long side, or None if it cannot be rendered."""
    if not page.width:
        return None
    scale, is_raster = long_side / max(page.width, page.height), page.kind not in ("text", "blank")
    try:
        return workers.call(encode_page_image, source, page.number, scale, is_raster)
    except ReadError, InputError:
        return None


def _measure_settled_rows(cells: pl.DataFrame) -> dict[int, float]:
    """Return each page's median row height in points; 0 for a page with a cell to review."""
    height = pl.min_horizontal(pl.col("bottom") - pl.col("top"), pl.col("x1") - pl.col("x0"))
    measured = pl.when(NEEDS_REVIEW.any()).then(0.0).otherwise(height.median())
    return dict(cells.group_by("page").agg(height=measured).iter_rows())
