"""A region whose tables come from the PDF's text layer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from pdfexorcist.consensus.engine_set import EngineSet
from pdfexorcist.consensus.outcome import EngineReadings, PageOutcome, TextsByEngine
from pdfexorcist.consensus.tally import tally_readings
from pdfexorcist.model.errors import ReadError
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.grid import CellId, index_cells
from pdfexorcist.model.options import get_engine_table_settings
from pdfexorcist.model.readings import TableOpinion
from pdfexorcist.pipeline.context import PageContext
from pdfexorcist.pipeline.engine_calls import find_table_opinions, read_cells
from pdfexorcist.pipeline.page_analysis import PageAnalysis, analyse_text_layer
from pdfexorcist.runtime.registry import Engine

NO_GLYPHS_REASON = "the page's own glyphs show no text here"


@dataclass(frozen=True)
class TextLayerSource:
    """Implements `RegionSource`."""

    context: PageContext
    analysis: PageAnalysis
    engine_set: EngineSet

    def build_layout(self) -> PageOutcome:
        analysis = self.analysis
        return PageOutcome(
            report=analysis.report, grids=analysis.grids, possible_tables=analysis.possible_tables
        )

    def plan_engine_rounds(self, texts: TextsByEngine) -> Iterator[Sequence[Engine]]:
        """With `fast`, slow engines read only if their votes could change a verified value."""
        slow = [engine for engine in self.engine_set.ready if engine.capability.slow]
        quick = [engine for engine in self.engine_set.ready if not engine.capability.slow]
        job = self.context.job
        if not job.options.fast or job.uses_parser:
            yield slow + quick
            return
        yield quick
        if not self._is_decided(texts, slow):
            yield slow

    def align_reading(self, engine: Engine) -> dict[CellId, str] | None:
        arguments = self.context.job, engine, self.context.number, self.analysis.pickled_index
        if (differences := self.context.call_engine(engine, read_cells, *arguments)) is None:
            return None
        texts = dict(self.analysis.glyph_texts)
        for cell_id, text in sorted(differences.items()):
            if text is None:
                del texts[cell_id]
            else:
                texts[cell_id] = text
        return texts

    def validate_cells(self, outcome: PageOutcome, readings: EngineReadings) -> PageOutcome:
        analysis, rejections = self.analysis, dict(self._render_rejections)
        for name, texts in readings.texts.items():
            if not texts and self._verifiable_cells:
                cause = f"{name} read nothing in the tables, so it has no vote there."
                self.context.report_problem("warning", "engine-read-nothing", cause, engine=name)
            for cell_id in texts.keys() - analysis.glyph_texts.keys() - analysis.corrections.keys():
                rejections.setdefault(cell_id, NO_GLYPHS_REASON)
        if analysis.report.kind == "text":
            readings = replace(readings, glyph_texts=analysis.glyph_texts)
        return replace(
            outcome, readings=(readings,), rejections=rejections, corrections=analysis.corrections
        )

    @cached_property
    def _render_rejections(self) -> dict[CellId, str]:
        findings = self.analysis.findings
        return {cell_id: finding.reason for cell_id, finding in findings.items() if finding.reason}

    @cached_property
    def _verifiable_cells(self) -> set[CellId]:
        cells = index_cells(self.analysis.grids)
        unambiguous = {cell_id for cell_id, c in cells.items() if c.tokens and not c.ambiguity}
        return unambiguous - self._render_rejections.keys()

    def _is_decided(self, texts: TextsByEngine, remaining: Sequence[Engine]) -> bool:
        """Whether no reading of the `remaining` engines could change a verified value."""
        rule = self.engine_set.rule
        families = dict(rule.members)
        open_families = {families[engine.name] for engine in remaining}
        final = {
            name: cells for name, cells in texts.items() if families[name] not in open_families
        }
        majority = max(rule.min_agree, rule.count_votes(families) // 2 + 1)
        if rule.count_votes(final) < majority:
            return False
        strict_rule = replace(rule, min_agree=majority, min_unopposed=None)
        first, *others = final.values()
        if all(cells == first for cells in others):
            return self._verifiable_cells <= first.keys()
        distinct_readings = {
            tuple((name, cells.get(cell_id, "")) for name, cells in final.items())
            for cell_id in self._verifiable_cells
        }
        return all(tally_readings(readings, strict_rule).winner for readings in distinct_readings)


def analyse_page(context: PageContext) -> PageAnalysis:
    """Parse the page and detect its tables, with the table settings or the plugins' opinions.

    Raises `InputError` or `ReadError` if the page cannot be analysed.
    """
    job = context.job
    run_analysis = partial(context.workers.call, analyse_text_layer, job)
    if job.uses_parser or job.source.kind == "image":
        return run_analysis()
    if engine := job.engine_sets.table_settings_engine:
        analysis = run_analysis(None, _apply_table_settings(context, engine))
        if analysis.splits_words:
            cause = "The strategy's lines cut through words, so some cells hold part of a value."
            context.report_problem("warning", "split-words", cause, "Add --merge-split-tokens.")
        return analysis
    finders = [engine for engine in job.engine_sets.text.ready if engine.finds_tables]
    slow = [e for e in finders if e.capability.slow or e.capability.slow_tables]
    opinions = _collect_opinions(context, [e for e in finders if e not in slow], job.options.area)
    analysis = run_analysis(opinions)
    if analysis.open_regions:
        slow_opinions = _collect_opinions(context, slow, analysis.open_regions)
        if any(slow_opinions.values()):
            return run_analysis(opinions | slow_opinions)
    return analysis


def _apply_table_settings(context: PageContext, engine: Engine) -> Sequence[TableOpinion]:
    job = context.job
    settings = get_engine_table_settings(job.options.table_settings)
    arguments = job, engine, context.number, job.options.area, settings
    if (tables := context.call_engine(engine, find_table_opinions, *arguments)) is None:
        raise ReadError(f"{engine.name} did not apply the table settings", "Omit them.")
    return tables


def _collect_opinions(
    context: PageContext, engines: Sequence[Engine], regions: Sequence[Box]
) -> dict[str, tuple[TableOpinion, ...]]:
    def call_hook(engine: Engine) -> tuple[TableOpinion, ...] | None:
        arguments = context.job, engine, context.number, regions
        loss = "its opinion on the tables"
        return context.call_engine(engine, find_table_opinions, *arguments, loss=loss)

    return context.map_engines(engines, call_hook)
