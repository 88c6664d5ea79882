"""The steps that every region of a page takes, whether its source is text or pixels."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Protocol

from pdfexorcist.consensus.engine_set import EngineSet
from pdfexorcist.consensus.outcome import EngineReadings, PageOutcome, TextsByEngine
from pdfexorcist.model.grid import CellId, Grid
from pdfexorcist.pipeline.context import PageContext
from pdfexorcist.runtime.registry import Engine


class RegionSource(Protocol):
    """A region's content. Its methods run in the page's thread and call workers."""

    @property
    def engine_set(self) -> EngineSet: ...

    def build_layout(self) -> PageOutcome:
        """Return the region's report and grids, without readings."""

    def plan_engine_rounds(self, texts: TextsByEngine) -> Iterator[Sequence[Engine]]:
        """Yield groups of engines that read concurrently. `texts` is updated after each group."""

    def align_reading(self, engine: Engine) -> dict[CellId, str] | None:
        """Return the text that `engine` reads in each cell, or None if it fails."""

    def validate_cells(self, outcome: PageOutcome, readings: EngineReadings) -> PageOutcome:
        """Return `outcome` with `readings`, and with its rejections and corrections."""


def read_region(context: PageContext, source: RegionSource) -> PageOutcome:
    """Detect the region's tables, have its engines read them and validate their cells."""
    outcome = source.build_layout()
    if not outcome.grids or not context.check_quorum(source.engine_set):
        return replace(outcome, grids=())
    texts: dict[str, dict[CellId, str]] = {}
    for engines in source.plan_engine_rounds(texts):
        texts |= context.map_engines(engines, source.align_reading)
    context.check_quorum(source.engine_set, list(texts))
    outcome = replace(outcome, report=replace(outcome.report, engines=tuple(sorted(texts))))
    return source.validate_cells(outcome, EngineReadings(source.engine_set, texts))


def merge_region(page: PageOutcome, region: PageOutcome) -> PageOutcome:
    """Add a `region` to its `page`.

    Its new tables are inserted by their top edge. Where it has a winner for a cell of the page,
    that cell's earlier rejection and correction no longer apply.
    """
    page = replace(page, possible_tables=(*page.possible_tables, *region.possible_tables))
    if not region.grids:
        return page
    winners = {cell_id for readings in region.readings for cell_id in readings.find_winners()}
    engines = tuple(sorted({*page.report.engines, *region.report.engines}))
    left_out = tuple(dict.fromkeys((*page.report.left_out, *region.report.left_out)))
    return replace(
        page,
        report=replace(page.report, engines=engines, left_out=left_out),
        grids=_insert_grids(page.grids, region.grids),
        readings=(*page.readings, *region.readings),
        rejections={**_omit_cells(page.rejections, winners), **region.rejections},
        corrections={**_omit_cells(page.corrections, winners), **region.corrections},
        problems=(*page.problems, *region.problems),
    )


def _omit_cells[T](values: Mapping[CellId, T], omitted: set[CellId]) -> dict[CellId, T]:
    return {cell_id: value for cell_id, value in values.items() if cell_id not in omitted}


def _insert_grids(grids: tuple[Grid, ...], additions: Sequence[Grid]) -> tuple[Grid, ...]:
    known_ids = {grid.id for grid in grids}
    new_grids = [
        replace(grid, opens_page=False, closes_page=False, lines_above=None, lines_below=None)
        for grid in additions
        if grid.id not in known_ids
    ]
    index = sum(grid.box.top < additions[0].box.top for grid in grids if not grid.text_role)
    return (*grids[:index], *new_grids, *grids[index:])
