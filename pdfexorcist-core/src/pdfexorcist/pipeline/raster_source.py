"""A region whose tables come from pixels: a scan, a photo, or a part of a text page."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from pdfexorcist.analysis.raster.legibility import is_picture
from pdfexorcist.consensus.engine_set import EngineSet
from pdfexorcist.consensus.ocr_readings import Assessment, assess_readings, replace_readings
from pdfexorcist.consensus.outcome import EngineReadings, PageOutcome, TextsByEngine
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.grid import CellId, Grid
from pdfexorcist.model.readings import Reading
from pdfexorcist.model.report import PageReport
from pdfexorcist.pipeline import raster_steps as steps
from pdfexorcist.pipeline.context import OCR_TIMEOUT_SECONDS, PageContext
from pdfexorcist.pipeline.raster_steps import RasterRegion, RasterTables
from pdfexorcist.runtime.registry import Engine

GRID_MARGIN_POINTS = 4
ORIENTATION_ENGINE_COUNT = 2


@dataclass
class RasterSource:
    """Implements `RegionSource` for the whole page, or for `box` on it.

    The primary OCR engine reads everything, so that tables can be detected. The other engines
    read only the tables, and a tie-breaker only the disputed cells.
    """

    context: PageContext
    report: PageReport
    engine_set: EngineSet
    box: Box | None = None
    first_grid_id: int = 0
    _region: RasterRegion = field(init=False)
    _tables: RasterTables | None = field(init=False, default=None)
    """None if no engine returned positions."""
    _voters: list[Engine] = field(init=False, default_factory=list)
    _page_readings: dict[str, Reading] = field(init=False, default_factory=dict)
    _grids: tuple[Grid, ...] = field(init=False, default=())

    def build_layout(self) -> PageOutcome:
        if (region := _prepare_upright_region(self.context, self.engine_set, self.box)) is None:
            return PageOutcome(report=self.report)
        self._region, self._voters = region, list(self.engine_set.ready)
        for engine in _rank_ocr_engines(self._voters, region):
            if (reading := self._read_region(engine)) is None:
                self._voters.remove(engine)
                continue
            self._page_readings[engine.name] = reading
            self._tables = tables = self._detect_tables(reading)
            left_out = self.report.left_out + tables.left_out
            return PageOutcome(
                report=replace(self.report, engines=(engine.name,), left_out=left_out),
                grids=tables.grids,
                possible_tables=tables.possible_tables,
                text=tables.text,
            )
        return self._build_layout_without_positions()

    def plan_engine_rounds(self, texts: TextsByEngine) -> Iterator[Sequence[Engine]]:
        yield self._voters

    def align_reading(self, engine: Engine) -> dict[CellId, str] | None:
        reading = self._page_readings.get(engine.name)
        if reading and self._tables is None:
            from pdfexorcist.consensus.alignment.unpositioned import align_unpositioned_reading

            return align_unpositioned_reading(reading, self._grids)
        return _read_cells(self.context, engine, self._region, self._tables, reading)

    def validate_cells(self, outcome: PageOutcome, readings: EngineReadings) -> PageOutcome:
        """Resolve the disputed cells, and drop the grids that turn out to be pictures."""
        if (tables := self._tables) is None:
            return replace(outcome, readings=(readings,))
        outcome, assessment = _resolve_disputes(
            self.context, self._region, tables, outcome, readings
        )
        winners, notes = assessment.winners, self._reread_notes(tables, readings)
        cell_lines, grids, pictures = tables.evidence.cell_lines, [], []
        for grid in outcome.grids:
            cell_ids = [cell_id for cell_id in grid.cells_by_id if cell_id in cell_lines]
            cells = [(cell_lines[cell_id], cell_id in winners) for cell_id in cell_ids]
            if grid.text_role is None and is_picture(cells):
                pictures.append(grid.box)
            else:
                grids.append(_replace_texts(grid, winners, notes))
        report = replace(outcome.report, left_out=(*outcome.report.left_out, *pictures))
        return replace(outcome, report=report, grids=tuple(grids))

    def _read_region(self, engine: Engine, tables: RasterTables | None = None) -> Reading | None:
        arguments = engine, self._region, tables
        return self.context.call_engine(engine, steps.read_raster_region, *arguments)

    def _detect_tables(self, primary_reading: Reading) -> RasterTables:
        """Detect the tables, and again with the hypotheses of the engines without positions."""
        arguments = self._region, primary_reading.words, self.first_grid_id
        detect = partial(
            self.context.workers.call,
            steps.find_raster_tables,
            *arguments,
            timeout=OCR_TIMEOUT_SECONDS,
        )
        tables: RasterTables = detect({})
        if not (tables.grids or tables.possible_tables):
            return tables
        readings = self._read_without_positions(tables)
        return detect(readings) if any(r.tables for r in readings.values()) else tables

    def _read_without_positions(self, tables: RasterTables | None) -> dict[str, Reading]:
        """Call the OCR engines that return no positions. Those that fail stop being voters."""
        engines = [
            e for e in self._voters if e.capability.reads == "pixels" and not e.capability.positions
        ]
        readings = self.context.map_engines(engines, partial(self._read_region, tables=tables))
        self._voters = [e for e in self._voters if e not in engines or e.name in readings]
        self._page_readings |= readings
        return readings

    def _build_layout_without_positions(self) -> PageOutcome:
        """Without word boxes, the grids come from aligning the engines' own tables."""
        from pdfexorcist.consensus.alignment.unpositioned_grids import build_grids_from_tables

        readings = self._read_without_positions(None)
        self._voters = [engine for engine in self._voters if engine.name in readings]
        self.context.check_quorum(self.engine_set, list(readings))
        page = Box(0, 0, self.report.width, self.report.height)
        self._grids = build_grids_from_tables(readings, page, self.first_grid_id)
        return PageOutcome(
            report=replace(self.report, engines=tuple(sorted(readings))),
            grids=self._grids,
            text="\n".join(line for reading in readings.values() for line in reading.lines),
        )

    def _reread_notes(self, tables: RasterTables, readings: EngineReadings) -> dict[str, str]:
        """Map each line of the captions and footnotes to a slow engine's reading of it."""
        others = _rank_ocr_engines(_get_voters(readings), self._region)[1:]
        engine = next((e for e in others if e.capability.slow), None)
        if engine is None or not tables.notes:
            return {}
        texts, lines = zip(*tables.notes, strict=True)
        reread = self.context.call_engine(engine, steps.read_close_up, engine, self._region, lines)
        return {
            old: new
            for old, new in zip(texts, reread or texts, strict=True)
            if new and old.count(" ") == new.count(" ")
        }


@dataclass
class RasterCellSource:
    """Implements `RegionSource` for the cells of a text-layer `grid` that fail the render check."""

    context: PageContext
    report: PageReport
    engine_set: EngineSet
    grid: Grid
    cell_ids: Sequence[CellId]
    _region: RasterRegion = field(init=False)
    _tables: RasterTables = field(init=False)

    def build_layout(self) -> PageOutcome:
        box = self.grid.box.expand(GRID_MARGIN_POINTS)
        if (region := _prepare_upright_region(self.context, self.engine_set, box)) is None:
            return PageOutcome(report=self.report)
        boxes = {cell_id: self.grid.cells_by_id[cell_id].box for cell_id in self.cell_ids}
        self._region = region
        self._tables = self.context.workers.call(steps.find_lines_in_cells, region, boxes)
        has_lines = bool(self._tables.evidence.cell_lines)
        return PageOutcome(report=self.report, grids=(self.grid,) if has_lines else ())

    def plan_engine_rounds(self, texts: TextsByEngine) -> Iterator[Sequence[Engine]]:
        yield [e for e in self.engine_set.ready if e.capability.positions]

    def align_reading(self, engine: Engine) -> dict[CellId, str] | None:
        return _read_cells(self.context, engine, self._region, self._tables, None)

    def validate_cells(self, outcome: PageOutcome, readings: EngineReadings) -> PageOutcome:
        return _resolve_disputes(self.context, self._region, self._tables, outcome, readings)[0]


def _rank_ocr_engines(engines: Iterable[Engine], region: RasterRegion) -> list[Engine]:
    """Return the engines that read pixels and return positions, without tie-breakers.

    The first is the primary engine: one that reads the given lines, and then the fastest. On very
    small text the slow engines come first, since their models are larger.
    """
    selected = [
        engine
        for engine in engines
        if engine.capability.reads == "pixels"
        and engine.capability.positions
        and not engine.capability.tie_breaker
    ]
    is_small = region.is_low_resolution
    return sorted(
        selected, key=lambda e: (not e.capability.reads_lines, e.capability.slow != is_small)
    )


def _get_voters(readings: EngineReadings) -> list[Engine]:
    return [engine for engine in readings.engine_set.ready if engine.name in readings.texts]


def _read_cells(
    context: PageContext,
    engine: Engine,
    region: RasterRegion,
    tables: RasterTables | None,
    reading: Reading | None,
) -> dict[CellId, str] | None:
    """A tie-breaker reads nothing in this round, but counts towards the quorum."""
    if engine.capability.tie_breaker:
        return {}
    return context.call_engine(engine, steps.read_raster_cells, engine, region, tables, reading)


def _prepare_upright_region(
    context: PageContext, engine_set: EngineSet, box: Box | None
) -> RasterRegion | None:
    """Return the preprocessed region, or None if it has no text.

    Digits and capitals have a similar profile upside down, so OCR decides ambiguous orientations.
    """

    def preprocess(*, flip: bool) -> RasterRegion | None:
        arguments = context.job, context.number, box, flip
        return context.workers.call(
            steps.preprocess_region, *arguments, timeout=OCR_TIMEOUT_SECONDS
        )

    region = preprocess(flip=False)
    if region is None or region.is_upright:
        return region
    samples = context.map_engines(
        _rank_ocr_engines(engine_set.ready, region)[:ORIENTATION_ENGINE_COUNT],
        lambda engine: context.call_engine(engine, steps.read_both_orientations, engine, region),
    )
    is_flipped = context.workers.call(steps.needs_flip, region, list(samples.values()))
    return preprocess(flip=True) if is_flipped else region


def _resolve_disputes(
    context: PageContext,
    region: RasterRegion,
    tables: RasterTables,
    outcome: PageOutcome,
    readings: EngineReadings,
) -> tuple[PageOutcome, Assessment]:
    """Have tie-breakers read the disputed cells, and re-OCR once those that stay unverified."""
    evidence, voters = tables.evidence, _get_voters(readings)
    ocr_engines = _rank_ocr_engines(voters, region)
    primary = ocr_engines[0].name if ocr_engines else ""

    def reread(
        engines: Sequence[Engine], step: Callable[..., list[str]], ids: list[CellId]
    ) -> EngineReadings:
        cell_lines = {cell_id: evidence.cell_lines[cell_id] for cell_id in ids}
        lines = [line for cell in cell_lines.values() for line in cell]
        texts_by_engine = context.map_engines(
            engines if lines else (), lambda e: context.call_engine(e, step, e, region, lines)
        )
        result = readings
        for name, texts in texts_by_engine.items():
            cells = steps.join_texts_by_cell(cell_lines, texts)
            result = replace_readings(result, name, {key: cells.get(key) for key in ids})
        return result

    assessment = assess_readings(readings, outcome.grids, evidence, primary)
    if tie_breakers := [engine for engine in voters if engine.capability.tie_breaker]:
        readings = reread(tie_breakers, steps.read_lines, assessment.disputed)
        assessment = assess_readings(readings, outcome.grids, evidence, primary)
    verified = assessment.winners.keys() - assessment.rejections.keys()
    if unverified := [cell_id for cell_id in assessment.disputed if cell_id not in verified]:
        readings = reread(ocr_engines, steps.read_close_up, unverified)
        assessment = assess_readings(readings, outcome.grids, evidence, primary)
    resolved = replace(
        outcome,
        readings=(readings,),
        rejections={**assessment.rejections, **evidence.rejections},
        corrections=assessment.corrections,
    )
    return resolved, assessment


def _replace_texts(grid: Grid, winners: Mapping[CellId, str], notes: Mapping[str, str]) -> Grid:
    """Replace the primary engine's texts, because tables are joined across pages by text."""

    def update_note(note: str) -> str:
        for old, new in notes.items():
            note = note.replace(old, new)
        return note

    cells = (
        cell._replace(text=winners.get(cell_id, cell.text))
        for cell_id, cell in grid.cells_by_id.items()
    )
    return replace(
        grid,
        cells=tuple(cells),
        caption=update_note(grid.caption),
        footnotes=tuple(map(update_note, grid.footnotes)),
    )
