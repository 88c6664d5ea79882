"""Inspection of a document: its page kinds and table boxes, without a vote."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from pdfexorcist.consensus.outcome import PageOutcome
from pdfexorcist.model.errors import InputError, ReadError
from pdfexorcist.model.options import Options
from pdfexorcist.model.report import PageReport, Problem
from pdfexorcist.pipeline.context import PageContext
from pdfexorcist.pipeline.driver import build_unreadable_outcome
from pdfexorcist.pipeline.job import Job
from pdfexorcist.pipeline.page_breaks import revise_page_breaks
from pdfexorcist.pipeline.session import Session
from pdfexorcist.pipeline.text_layer_source import analyse_page
from pdfexorcist.results.assembly.assembler import TableAssembler, TableMetadata


@dataclass(frozen=True, kw_only=True)
class TableFragment:
    """A table's part on one page."""

    table: int
    rows: int
    """Its header included."""
    columns: int
    box: tuple[float, ...]
    caption: str
    continued: bool


@dataclass(frozen=True, kw_only=True)
class InspectedPage:
    report: PageReport
    has_picture: bool
    """Whether a part of a text page could hold text that only OCR can read."""
    tables: tuple[TableFragment, ...]

    @property
    def needs_ocr(self) -> bool:
        """A picture on a page that has a table is more likely a logo than another table."""
        only_picture = self.has_picture and not self.tables
        return only_picture or self.report.kind in ("scan", "ocr-layer", "image")


@dataclass(frozen=True, kw_only=True)
class Inspection:
    is_image: bool
    page_count: int
    pages: tuple[InspectedPage, ...]
    ocr_installed: bool
    problems: tuple[Problem, ...]


def inspect_document(path: Path, options: Options) -> Inspection:
    """Analyse the selected pages. Raises `InputError` if the file cannot be opened."""
    picture_pages: set[int] = set()
    with Session(options, quorum=False) as session, session.open(path) as job:
        page_job = replace(job.to_page_job(), uses_parser=False)

        def inspect_page(job: Job, number: int) -> PageOutcome:
            context = PageContext(job.specialize_for_page(number), session.workers, number)
            try:
                analysis = analyse_page(context)
            except (InputError, ReadError) as error:
                return build_unreadable_outcome(context, error.cause, error.fix)
            if analysis.report.kind == "text" and analysis.raster_regions:
                picture_pages.add(number)
            return PageOutcome(report=analysis.report, grids=analysis.grids).separate_text_grids()

        numbers = session.select_pages_by_text(job)
        outcomes = session.workers.map(partial(inspect_page, page_job), numbers)
        pages = list(revise_page_breaks(page_job, outcomes, inspect_page))
    assembler = TableAssembler(None)
    # A later page can give a table its caption, so all pages are linked first.
    tables = [assembler.add_page(page) for page in pages]
    return Inspection(
        is_image=job.source.kind == "image",
        page_count=job.source.page_count,
        pages=tuple(
            InspectedPage(
                report=page.report,
                has_picture=page.report.number in picture_pages,
                tables=_list_fragments(page, page_tables),
            )
            for page, page_tables in zip(pages, tables, strict=True)
        ),
        ocr_installed=job.engine_sets.ocr_installed,
        problems=(*job.problems, *(problem for page in pages for problem in page.problems)),
    )


def _list_fragments(page: PageOutcome, tables: list[TableMetadata]) -> tuple[TableFragment, ...]:
    return tuple(
        TableFragment(
            table=table.number,
            rows=grid.n_rows,
            columns=grid.n_cols,
            box=tuple(round(edge, 1) for edge in grid.box),
            caption=table.caption,
            continued=min(table.boxes) < page.report.number,
        )
        for table, grid in zip(tables, page.grids, strict=True)
    )
