"""The page driver. It divides a page into regions, reads each and merges their outcomes."""

import math
import shlex
from dataclasses import replace

from pdfexorcist.consensus.outcome import PageOutcome
from pdfexorcist.model.errors import InputError, ReadError
from pdfexorcist.model.install_hints import format_install_hint
from pdfexorcist.model.report import PageReport
from pdfexorcist.pipeline.context import PageContext
from pdfexorcist.pipeline.job import Job
from pdfexorcist.pipeline.page_analysis import PageAnalysis
from pdfexorcist.pipeline.region import merge_region, read_region
from pdfexorcist.pipeline.text_layer_source import TextLayerSource, analyse_page
from pdfexorcist.runtime.pool import WorkerPool
from pdfexorcist.runtime.worker import WorkerError

PICTURE_MARGIN_POINTS = 2


def read_page(job: Job, number: int, workers: WorkerPool) -> PageOutcome:
    """Read page `number`. A failure of the page or of an engine becomes one of its problems.

    Raises `UsageError` if an engine rejects an option.
    """
    context = PageContext(job.specialize_for_page(number), workers, number)
    try:
        outcome = _read_regions(context, analyse_page(context)).separate_text_grids()
    except WorkerError as error:
        # --timeout applies to engines only, so only the advice on memory is valid here.
        fix = error.fix if error.kind == "out-of-memory" else ""
        return build_unreadable_outcome(context, f"its analysis {error.cause}", fix)
    except (InputError, ReadError) as error:
        return build_unreadable_outcome(context, error.cause, error.fix)
    _report_page_warnings(context, outcome)
    return replace(outcome, problems=tuple(dict.fromkeys((*context.problems, *outcome.problems))))


def build_unreadable_outcome(context: PageContext, cause: str, fix: str = "") -> PageOutcome:
    cause = f"The page could not be read: {cause.rstrip('.')}."
    context.report_problem("error", "unreadable-page", cause, fix or "Export the document again.")
    report = PageReport(number=context.number, kind="unreadable", width=0, height=0, rotation=0)
    return PageOutcome(report=report, problems=tuple(context.problems))


def _read_regions(context: PageContext, analysis: PageAnalysis) -> PageOutcome:
    engine_sets, kind = context.job.engine_sets, analysis.report.kind
    if kind == "text":
        outcome = read_region(context, TextLayerSource(context, analysis, engine_sets.text))
        if engine_sets.ocr.engines:
            return _add_raster_regions(context, analysis, outcome)
        if analysis.raster_regions:
            _report_ocr_needed(
                context, "Part of the page is a picture or outlines", is_partial=True
            )
        return outcome
    engine_set = engine_sets.ocr_layer if kind == "ocr-layer" else engine_sets.ocr
    if kind == "ocr-layer" and not engine_sets.ocr.engines and engine_set.has_quorum:
        return read_region(context, TextLayerSource(context, analysis, engine_set))
    if kind != "blank" and not engine_sets.uses_ocr:
        layer = (
            "Its text layer was made by OCR, which is one reading however many engines repeat it"
        )
        cause = layer if kind == "ocr-layer" else "It is a scan with no text layer"
        _report_ocr_needed(context, cause)
    elif kind != "blank" and context.check_quorum(engine_set):
        from pdfexorcist.pipeline.raster_source import RasterSource

        report = replace(analysis.report, left_out=())
        return read_region(context, RasterSource(context, report, engine_set))
    return PageOutcome(report=analysis.report)


def _add_raster_regions(
    context: PageContext, analysis: PageAnalysis, outcome: PageOutcome
) -> PageOutcome:
    """Read by OCR the cells that fail the render check, and the pictures on a text page."""
    from pdfexorcist.pipeline.raster_source import RasterCellSource, RasterSource

    # Row templates are in page coordinates, and a raster region has its own.
    context = replace(context, job=replace(context.job, row_templates=()))
    engine_set = context.job.engine_sets.ocr
    failed_cells = [
        cell_id
        for cell_id, finding in analysis.findings.items()
        if finding.ocr_may_settle and cell_id in outcome.rejections
    ]
    if not (failed_cells or analysis.raster_regions) or not context.check_quorum(engine_set):
        return outcome
    for grid in outcome.grids:
        if cell_ids := [cell_id for cell_id in failed_cells if cell_id.grid_id == grid.id]:
            cells = RasterCellSource(context, outcome.report, engine_set, grid, cell_ids)
            outcome = merge_region(outcome, read_region(context, cells))
    for box in analysis.raster_regions:
        first_grid_id = max((grid.id + 1 for grid in outcome.grids), default=0)
        region = box.expand(PICTURE_MARGIN_POINTS)
        picture = RasterSource(context, outcome.report, engine_set, region, first_grid_id)
        outcome = merge_region(outcome, read_region(context, picture))
    return outcome


def _format_command(job: Job) -> str:
    command = f"pdfexorcist extract {shlex.quote(str(job.path))}"
    return f"{command} --ocr" if job.options.ocr else command


def _report_ocr_needed(context: PageContext, cause: str, *, is_partial: bool = False) -> None:
    command = f"{_format_command(context.job).removesuffix(' --ocr')} --ocr"
    fix = f"Run: {command}"
    if not context.job.engine_sets.ocr_installed:
        fix = f"{format_install_hint('ocr')} Then run: {command}"
    context.report_problem(
        "warning" if is_partial else "error", "needs-ocr", f"{cause}, so it was not read.", fix
    )


def _report_page_warnings(context: PageContext, outcome: PageOutcome) -> None:
    """Add the possible-table, empty-area, settings-ignored and unplaced-words warnings."""
    job, page = context.job, outcome.report
    for box in outcome.possible_tables:
        edges = math.floor(box.x0), math.floor(box.top), math.ceil(box.x1), math.ceil(box.bottom)
        area = ",".join(str(max(edge, 0)) for edge in edges)
        command = f"{_format_command(job)} -p {page.number} --area {area}"
        cause = "Text that may be a table was not read as one."
        context.report_problem("warning", "possible-table", cause, f"Run: {command}", box=box)
    if job.options.area and not (outcome.grids or context.problems or outcome.problems):
        size = f"{page.width:.0f} × {page.height:.0f}"
        fix = f"Give x0,top,x1,bottom in points from the top left of the {size} page."
        context.report_problem("warning", "empty-area", "The area holds no table.", fix)
    if job.engine_sets.table_settings_engine and outcome.grids and page.kind in ("scan", "image"):
        cause = "Table settings need a text layer, so they were not applied."
        context.report_problem("warning", "settings-ignored", cause, "Use --area and --columns.")
    if word_count := sum(len(grid.unassigned_tokens) for grid in outcome.grids):
        cause = f"Words inside a table fit none of its cells and were left out: {word_count}."
        context.report_problem("warning", "unplaced-words", cause, "`pdfexorcist show` marks them.")
