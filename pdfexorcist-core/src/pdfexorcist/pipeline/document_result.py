"""Construction of a document's result from the outcomes of its pages."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import polars as pl

from pdfexorcist.consensus.outcome import PageOutcome
from pdfexorcist.consensus.page_vote import prepare_for_parser
from pdfexorcist.consensus.rule import VotingRule
from pdfexorcist.model.errors import InputError, TooFewEnginesError
from pdfexorcist.model.options import Options
from pdfexorcist.model.report import PageReport, Problem, Report, format_page_list
from pdfexorcist.model.text import REPLACEMENT_CHARACTER
from pdfexorcist.pipeline.job import Job
from pdfexorcist.pipeline.page_breaks import PageReader, revise_page_breaks
from pdfexorcist.results.assembly.assembler import TableAssembler, TableMetadata
from pdfexorcist.results.assembly.interpretation import interpret_tables
from pdfexorcist.results.postprocessing import postprocess_result
from pdfexorcist.results.result import Result
from pdfexorcist.results.review.application import apply_decisions


def build_result(
    job: Job, outcomes: Iterable[PageOutcome], options: Options, read_page: PageReader | None = None
) -> Result:
    """Vote on `outcomes`, which are in page order, and build the tables and the report.

    `options` includes the user's functions. `read_page` reads a page again if it may have rows of
    its neighbour's table. Raises `InputError` or `TooFewEnginesError` if no page could be read.
    """
    report_builder = _ReportBuilder(job)
    if job.uses_parser:
        from pdfexorcist.results.parsers.assembly import assemble_parser_result

        pages = [prepare_for_parser(report_builder.add_page(outcome)) for outcome in outcomes]
        report = report_builder.build_report()
        result = assemble_parser_result(pages, report, options, job.language, job.decisions)
    else:
        assembler = TableAssembler(options.normalize)
        for outcome in revise_page_breaks(job, outcomes, read_page):
            assembler.add_page(report_builder.add_page(outcome))
        cells, readings, fields = assembler.build_frames()
        report = report_builder.build_report()
        report = replace(report, problems=(*report.problems, *_report_captions(assembler.tables)))
        result = Result(cells=cells, readings=readings, tables=(), report=report, fields=fields)
        result = interpret_tables(
            apply_decisions(result, job.decisions),
            assembler.tables,
            decimal=options.decimal,
            language=job.language,
        )
        result = _mark_repeated_labels(result, assembler.tables)
    return _report_nothing_verified(postprocess_result(result, options))


def _report_captions(tables: Sequence[TableMetadata]) -> Iterator[Problem]:
    for table in tables:
        if table.caption_reason and REPLACEMENT_CHARACTER in table.caption:
            yield Problem(
                level="warning",
                kind="caption-unresolved",
                cause=f"A word of a table's caption is unresolved: {table.caption_reason}.",
                fix=f"Compare the caption, where {REPLACEMENT_CHARACTER} marks it, with the page.",
                page=min(table.boxes),
            )


def _mark_repeated_labels(result: Result, tables: Sequence[TableMetadata]) -> Result:
    """The row labels that a sideways continuation repeats are labels, not values."""
    is_repeated = [
        (pl.col("table") == table.number) & pl.col("col").is_in(table.repeated_columns)
        for table in tables
        if table.repeated_columns
    ]
    if not is_repeated:
        return result
    is_label = pl.col("is_label") | (pl.any_horizontal(is_repeated) & (pl.col("role") != "header"))
    return replace(result, cells=result.cells.with_columns(is_label=is_label))


class _ReportBuilder:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._pages: list[PageReport] = []
        self._problems = list(job.problems)
        self._rules: set[VotingRule] = set()

    def add_page(self, outcome: PageOutcome) -> PageOutcome:
        """Record what the report needs of `outcome`, and return it."""
        self._pages.append(outcome.report)
        self._problems += outcome.problems
        self._rules.update(readings.engine_set.rule for readings in outcome.readings)
        return outcome

    def build_report(self) -> Report:
        if not any(page.engines for page in self._pages):
            self._raise_if_nothing_was_read()
        job = self._job
        engine_set = job.engine_sets.ocr if job.source.kind == "image" else job.engine_sets.text
        readers = {name for page in self._pages for name in page.engines}
        return Report(
            path=job.path,
            digest=job.digest,
            engines=tuple(sorted(readers or (engine.name for engine in engine_set.ready))),
            skipped={e.name: e.unavailable_reason for e in engine_set.engines if not e.ready},
            min_agree=max((rule.min_agree for rule in self._rules), default=engine_set.min_agree),
            pages=tuple(self._pages),
            problems=tuple(self._problems),
        )

    def _raise_if_nothing_was_read(self) -> None:
        errors = [p for p in self._problems if p.level == "error" and p.page]
        if not errors:
            return
        first, failed_pages = errors[0], {problem.page for problem in errors}
        if first.kind == "too-few-engines":
            failures = (p for p in self._problems if p.engine and p.page == first.page)
            raise TooFewEnginesError(" ".join(p.cause for p in (first, *failures)), first.fix)
        if all(page.number in failed_pages or page.kind == "blank" for page in self._pages):
            pages = format_page_list(p.page for p in errors if p.cause == first.cause)
            raise InputError(f"{self._job.path.name}, {pages}: {first.cause}", first.fix)


def _report_nothing_verified(result: Result) -> Result:
    """Add the nothing-verified error if some cell is unresolved and none has a value."""
    reasons = result.cells.filter(status="unresolved")["reason"].drop_nulls()
    if reasons.is_empty() or result.cells["value"].is_not_null().any():
        return result
    reason = str(reasons.mode().min()).rstrip(".")
    problem = Problem(
        level="error",
        kind="nothing-verified",
        cause=f"No cell could be verified. The commonest reason: {reason}.",
        fix="See each cell's readings with `pdfexorcist show`.",
    )
    report = replace(result.report, problems=(*result.report.problems, problem))
    return replace(result, report=report)
