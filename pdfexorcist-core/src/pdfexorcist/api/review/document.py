"""One document under review: its pages, read on demand, and its result under the decisions."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import polars as pl

from pdfexorcist.api.review.decisions_file import Record, read_decisions_file, update_decisions_file
from pdfexorcist.api.view import render_page_image
from pdfexorcist.consensus.outcome import PageOutcome
from pdfexorcist.document.source import get_file_version
from pdfexorcist.model.decisions import DecisionSet
from pdfexorcist.model.errors import InputError, TooFewEnginesError
from pdfexorcist.model.grid import Grid
from pdfexorcist.model.options import Options
from pdfexorcist.model.report import Report
from pdfexorcist.model.table_edit import TableEdit
from pdfexorcist.output.viewer.page_image import EncodedImage
from pdfexorcist.pipeline.document_result import build_result
from pdfexorcist.pipeline.driver import read_page
from pdfexorcist.pipeline.job import Job
from pdfexorcist.pipeline.page_breaks import revise_page_breaks
from pdfexorcist.pipeline.session import Session
from pdfexorcist.pipeline.stored_decisions import anchor_v1_decisions
from pdfexorcist.results.result import CELL_SCHEMA, READING_SCHEMA, Result

MAX_INTERACTIVE_CELL_COUNT = 5000
"""The most cells that are assembled while the user waits for a page."""


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A result, and the state of the document that it was built from."""

    result: Result
    revision: int
    is_complete: bool
    """Whether it covers every page."""
    revised_grids: Mapping[int, tuple[Grid, ...]]
    """By page number, the grids that a neighbouring page has changed."""


@dataclass(frozen=True)
class _CachedPage:
    edits: tuple[TableEdit, ...]
    outcome: PageOutcome
    rereads: dict[str, PageOutcome] = field(default_factory=dict)
    """By the `repr` of the neighbours' row templates that the page was read again with."""


class ReviewDocument:
    """Its methods may be called from several threads.

    The constructor raises `UsageError` if the file at `decisions_path` is invalid.
    """

    def __init__(self, session: Session, job: Job, decisions_path: Path) -> None:
        self.session, self.job, self.decisions_path = session, job, decisions_path
        self.snapshot: Snapshot | None = None
        """The latest result of the document, or of its first pages."""
        self.revision = 0
        """Counts the changes to the decisions."""
        self.memo_directory: Path | None = None
        """Where engine readings are kept, so that a page is read again quickly after an edit."""
        stored = read_decisions_file(decisions_path, job.digest)
        self.decisions = anchor_v1_decisions(job, session.workers, stored)
        self._anchors = {d.id: d.anchor for d in self.decisions.cell_decisions}
        self._file_version = get_file_version(job.original.path)
        self._pages: dict[int, _CachedPage] = {}
        self._image: tuple[int, EncodedImage | None] | None = None
        self._page_locks = {number: threading.Lock() for number in job.pages}
        self._lock = threading.Lock()

    @property
    def is_up_to_date(self) -> bool:
        snapshot = self.snapshot
        return snapshot is not None and snapshot.is_complete and snapshot.revision == self.revision

    def save_changes(self, changes: Mapping[str, Record | None]) -> None:
        """Write `changes` to the decisions file. Raises `UsageError` or `OutputError`."""
        with self._lock:
            saved = update_decisions_file(self.decisions_path, self.job.digest, changes)
            anchored = (
                replace(d, anchor=self._anchors.get(d.id, d.anchor)) for d in saved.cell_decisions
            )
            self.decisions = replace(saved, cell_decisions=tuple(anchored))
            self.revision += 1

    def list_unread_pages(self) -> list[int]:
        """Return the pages that have not been read under the current table edits."""
        return [
            number for number in self.job.pages if not self._find_cached(number, self.decisions)
        ]

    def get_outcome(self, number: int, decisions: DecisionSet | None = None) -> PageOutcome:
        """Return page `number` under the table edits in `decisions`, reading it if necessary.

        Raises `InputError` if the file has changed since it was opened.
        """
        decisions = decisions or self.decisions
        with self._page_locks[number]:
            if outcome := self._find_cached(number, decisions):
                return outcome
            if get_file_version(self.job.original.path) != self._file_version:
                cause = f"{self.job.path.name} has changed since it was opened."
                raise InputError(cause, "Start `pdfexorcist review` again.")
            edits = self._select_edits(number, decisions)
            options = replace(self.job.options, table_edits=edits)
            job = replace(self.job, pages=(), options=options, memo_directory=self.memo_directory)
            self._pages[number] = _CachedPage(edits, read_page(job, number, self.session.workers))
            return self._pages[number].outcome

    def get_grids(self, snapshot: Snapshot, number: int) -> tuple[Grid, ...]:
        """Return the grids of page `number` that the cells of `snapshot` come from."""
        return snapshot.revised_grids.get(number) or self.get_outcome(number).grids

    def get_image(self, number: int) -> EncodedImage | None:
        """Return the image of page `number`, or None if it cannot be rendered."""
        if (latest := self._image) is None or latest[0] != number:
            cached = self._pages.get(number)
            report = (cached.outcome if cached else self.get_outcome(number)).report
            image = render_page_image(self.session.workers, self.job.source, report)
            latest = self._image = number, image
        return latest[1]

    def release_pages(self) -> None:
        """Free the page outcomes. The snapshot stays."""
        self._pages = {}

    def update_snapshot(
        self, page_count: int | None = None, before_page: Callable[[], None] = lambda: None
    ) -> Snapshot:
        """Assemble the first `page_count` pages, by default all, reading those that need it.

        `before_page` may block, or raise to abandon the work.
        """
        if (snapshot := self.snapshot) and self.is_up_to_date:
            return snapshot
        snapshot = self._assemble(self.job.pages[:page_count], before_page)
        with self._lock:
            rank = snapshot.is_complete, snapshot.revision
            if not self.snapshot or rank >= (self.snapshot.is_complete, self.snapshot.revision):
                self.snapshot = snapshot
        return snapshot

    def get_page_snapshot(self, number: int) -> Snapshot:
        """Return a current result that has page `number`, without reading any other page.

        If the whole document is not read yet, or is too large, the result is incomplete: its table
        numbers, continued headers and totals consider only the page and its neighbours.
        """
        if (snapshot := self.snapshot) and self.is_up_to_date:
            return snapshot
        self.get_outcome(number)
        for numbers in (self.job.pages, [n for n in self.job.pages if -1 <= n - number <= 0]):
            outcomes = [self._find_cached(n, self.decisions) for n in numbers]
            cell_count = sum(len(grid.cells) for each in outcomes if each for grid in each.grids)
            if all(outcomes) and cell_count <= MAX_INTERACTIVE_CELL_COUNT:
                is_whole = len(numbers) == len(self.job.pages)
                return self.update_snapshot() if is_whole else self._assemble(numbers)
        return self._assemble([number])

    def _select_edits(self, number: int, decisions: DecisionSet) -> tuple[TableEdit, ...]:
        edits = (*self.job.options.table_edits, *decisions.edits_by_id.values())
        return tuple(edit for edit in edits if edit.page in (number, None))

    def _find_cached(self, number: int, decisions: DecisionSet) -> PageOutcome | None:
        cached = self._pages.get(number)
        return (
            cached.outcome
            if cached and cached.edits == self._select_edits(number, decisions)
            else None
        )

    def _assemble(
        self, numbers: Sequence[int], before_page: Callable[[], None] = lambda: None
    ) -> Snapshot:
        with self._lock:
            revision, decisions = self.revision, self.decisions
        outcomes = [self.get_outcome(number, decisions) for number in numbers]
        is_complete = len(numbers) == len(self.job.pages)
        options = (
            self.session.options if is_complete else _drop_document_options(self.session.options)
        )
        edits = (*self.job.options.table_edits, *decisions.table_edits)
        job = replace(
            self.job,
            options=replace(self.job.options, table_edits=edits),
            decisions=decisions,
            memo_directory=self.memo_directory,
        )
        revised = (
            outcomes if job.uses_parser else list(revise_page_breaks(job, outcomes, self._reread))
        )
        try:
            result = build_result(job, _interleave_calls(revised, before_page), options)
        except InputError, TooFewEnginesError:
            result = self._build_unread_result(outcomes)
        pairs = zip(outcomes, revised, strict=True)
        grids = {new.report.number: new.grids for old, new in pairs if new is not old}
        return Snapshot(result, revision, is_complete, grids)

    def _reread(self, job: Job, number: int) -> PageOutcome:
        cached, key = self._pages.get(number), repr(job.row_templates)
        rereads = cached.rereads if cached else {}
        if key not in rereads:
            rereads[key] = read_page(job, number, self.session.workers)
        return rereads[key]

    def _build_unread_result(self, outcomes: Sequence[PageOutcome]) -> Result:
        """Return a result without cells, whose problems say why no page could be read."""
        report = Report(
            path=self.job.path,
            digest=self.job.digest,
            engines=(),
            min_agree=0,
            pages=tuple(outcome.report for outcome in outcomes),
            problems=tuple(problem for outcome in outcomes for problem in outcome.problems),
        )
        cells, readings = pl.DataFrame(schema=CELL_SCHEMA), pl.DataFrame(schema=READING_SCHEMA)
        return Result(cells=cells, readings=readings, tables=(), report=report)


def _interleave_calls[T](items: Iterable[T], function: Callable[[], None]) -> Iterator[T]:
    for item in items:
        function()
        yield item


def _drop_document_options(options: Options) -> Options:
    """Return `options` without those that are meaningful only for a whole document."""
    return replace(options, tables=None, caption=None, header=(), names=(), checks=())
