"""The outcome of one document, as JSON-serializable data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self

import msgspec
import polars as pl

from pdfexorcist.model.errors import PdfexorcistError
from pdfexorcist.model.report import Problem
from pdfexorcist.output.writers.write_plan import WritePlan
from pdfexorcist.results.result import Result

_STATUSES = ("verified", "unresolved", "reviewed")
_FILE_PROBLEM_KINDS = ("old-review-file", "old-output-file")


@dataclass(frozen=True, kw_only=True)
class TableSummary:
    table: int
    pages: Sequence[int]
    rows: int
    columns: int
    caption: str
    confidence: float | None = None


@dataclass(frozen=True, kw_only=True)
class DocumentSummary:
    file: str
    status: Literal["done", "partial", "failed", "skipped"]
    """A partial document was written with errors. A skipped one was finished by an earlier run."""
    exit_code: int = 0
    pages: int = 0
    blank_pages: Sequence[int] = ()
    pages_without_tables: Sequence[int] = ()
    """Pages that were read and are not blank."""
    tables: Sequence[TableSummary] = ()
    tables_left_out: Sequence[int] = ()
    """Numbers of the tables that the recipe or the selection options excluded."""
    pages_left_out: Sequence[int] = ()
    """The pages of those tables."""
    verified: int = 0
    unresolved: int = 0
    reviewed: int = 0
    failed_checks: int = 0
    totals_confirmed: int = 0
    totals_broken: int = 0
    hidden_characters: int = 0
    decimal_assumed: str | None = None
    engines: Sequence[str] = ()
    engines_skipped: Mapping[str, str] = field(default_factory=dict)
    min_agree: int | None = None
    outputs: Sequence[str] = ()
    review: str | None = None
    removed: Sequence[str] = ()
    problems: Sequence[Problem] = ()

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return msgspec.convert(data, cls)

    @property
    def needs_review(self) -> bool:
        """Whether a cell is unresolved or fails a check, or a warning concerns the content."""
        has_content_warning = any(
            not problem.engine and problem.kind not in (*_FILE_PROBLEM_KINDS, "engine-missing")
            for problem in self.problems
        )
        return bool(self.unresolved or self.failed_checks or has_content_warning)


def summarize_failure(name: str, error: PdfexorcistError) -> DocumentSummary:
    problem = Problem(level="error", kind="file-failed", cause=error.cause, fix=error.fix)
    return DocumentSummary(
        file=name, status="failed", exit_code=error.exit_code, problems=[problem]
    )


def is_empty_failure(result: Result) -> bool:
    """Return whether errors left no cell. Such a result must not replace an earlier one."""
    return not result.report.ok and result.cells.is_empty()


def summarize_result(name: str, result: Result, plan: WritePlan) -> DocumentSummary:
    report = result.report
    cell_counts = result.cells.select(
        *((pl.col("status") == status).sum().alias(status) for status in _STATUSES),
        failed_checks=(pl.col("failed") != "").sum(),
    )
    pages_left_out = {page for pages in report.tables_left_out.values() for page in pages}
    table_pages = pages_left_out.union(*(table.pages for table in result.tables))
    failed_pages = {problem.page for problem in report.problems if problem.level == "error"}
    # A parser's tables have no pages.
    has_grids = "role" in result.cells.columns
    return DocumentSummary(
        file=name,
        status="done" if report.ok else "failed" if is_empty_failure(result) else "partial",
        exit_code=0 if report.ok else 1,
        pages=len(report.pages),
        blank_pages=[page.number for page in report.pages if page.kind == "blank"],
        pages_without_tables=[
            page.number
            for page in report.pages
            if has_grids
            and page.kind != "blank"
            and page.number not in table_pages
            and page.number not in failed_pages
        ],
        tables=[
            TableSummary(
                table=table.number,
                pages=table.pages,
                rows=table.frame.height,
                columns=table.frame.width,
                caption=table.caption,
                confidence=table.confidence,
            )
            for table in result.tables
        ],
        tables_left_out=list(report.tables_left_out),
        pages_left_out=sorted(pages_left_out),
        **cell_counts.row(0, named=True),
        totals_confirmed=report.totals_confirmed,
        totals_broken=report.totals_broken,
        hidden_characters=sum(page.hidden_characters for page in report.pages),
        decimal_assumed=report.decimal_assumed,
        engines=report.engines,
        engines_skipped=dict(report.skipped),
        min_agree=report.min_agree,
        outputs=[str(file) for file in plan.files if file != plan.review],
        review=str(plan.review) if plan.review else None,
        removed=list(map(str, plan.superseded)),
        problems=[*report.problems, *plan.problems],
    )
