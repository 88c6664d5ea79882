"""The trace of the vote on structure, for a document or for a saved layout file."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from pdfexorcist.document.source import Source
from pdfexorcist.model.errors import InputError, ReadError
from pdfexorcist.model.hypothesis import PageStructure
from pdfexorcist.model.options import Options
from pdfexorcist.model.report import Problem
from pdfexorcist.model.structure_input import StructureInput, decode_structure_inputs
from pdfexorcist.pipeline.context import PageContext
from pdfexorcist.pipeline.driver import build_unreadable_outcome, read_page
from pdfexorcist.pipeline.job import Job
from pdfexorcist.pipeline.session import Session
from pdfexorcist.pipeline.text_layer_source import analyse_page
from pdfexorcist.runtime.pool import WorkerPool
from pdfexorcist.runtime.posix import ProcessReaper


@dataclass(frozen=True, kw_only=True)
class RegionExplanation:
    """The vote on one page, or on one picture in a page."""

    input: StructureInput
    structure: PageStructure
    silent_engines: Mapping[str, str] = field(default_factory=dict)
    """By name, why an engine with `find_tables` contributed no hypothesis."""
    image: bytes | None = None
    """A PNG with one panel for each hypothesis, if images were requested."""


@dataclass(frozen=True)
class Explanation:
    regions: tuple[RegionExplanation, ...]
    problems: tuple[Problem, ...] = ()


def explain_document(path: Path, options: Options, *, draw: bool) -> Explanation:
    """Explain the selected pages. Scans are explained if the OCR engines are on.

    Raises:
        InputError: The document cannot be opened.
    """
    reaper = ProcessReaper()
    try:
        with Session(options, quorum=False) as session, session.open(path) as job:
            page_job = replace(job, pages=(), uses_parser=False, layout_directory=reaper.directory)
            pages = session.workers.map(
                lambda number: _explain_page(page_job, number, session.workers, draw),
                session.select_pages_by_text(job),
            )
    finally:
        reaper.clean_up()
    return Explanation(
        tuple(region for page in pages for region in page.regions),
        (*job.problems, *(problem for page in pages for problem in page.problems)),
    )


def explain_layout_file(path: Path, *, draw: bool) -> Explanation:
    """Replay the vote on the regions that `path` holds. Raises `InputError` if it is invalid."""
    try:
        inputs = decode_structure_inputs(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.", "Check the path.") from None
    return Explanation(tuple(explain_region(region, None, draw) for region in inputs))


def explain_region(region: StructureInput, source: Source | None, draw: bool) -> RegionExplanation:
    """Run the vote on `region`. The image shows the page of `source`, or else the layout."""
    from pdfexorcist.analysis.structure.finder import detect_structure

    structure = detect_structure(
        region.layout,
        area=region.area,
        columns=region.columns,
        opinions=region.opinions,
        forced=region.forced,
        explain=True,
    )
    image = None
    if draw:
        from pdfexorcist.output.structure_image import render_structure_image

        image = render_structure_image(region, structure, source)
    silent = {name: "found no table" for name, tables in region.opinions.items() if not tables}
    return RegionExplanation(input=region, structure=structure, silent_engines=silent, image=image)


def _explain_page(job: Job, number: int, workers: WorkerPool, draw: bool) -> Explanation:
    assert job.layout_directory
    context = PageContext(job.specialize_for_page(number), workers, number)
    try:
        if job.engine_sets.uses_ocr:
            context.problems.extend(read_page(job, number, workers).problems)
        else:
            analyse_page(context)
        regions = []
        for file in sorted(job.layout_directory.glob(f"{number}-*.json")):
            (region,) = decode_structure_inputs(file.read_bytes(), file.name)
            # Words from OCR are in the coordinates of the dewarped image, not those of the page.
            has_text_layer = any(token.glyphs for token in region.layout.tokens)
            explained = workers.call(
                explain_region, region, job.source if has_text_layer else None, draw
            )
            absent = _list_absent_engines(context, region) if has_text_layer else {}
            regions.append(
                replace(explained, silent_engines={**explained.silent_engines, **absent})
            )
    except (InputError, ReadError) as error:
        return Explanation((), build_unreadable_outcome(context, error.cause, error.fix).problems)
    return Explanation(tuple(regions), tuple(context.problems))


def _list_absent_engines(context: PageContext, region: StructureInput) -> dict[str, str]:
    failed = {problem.engine for problem in context.problems}
    return {
        engine.name: "failed" if engine.name in failed else "was not asked"
        for engine in context.job.engine_sets.text.ready
        if engine.finds_tables and engine.name not in region.opinions
    }
