"""A page, or a region of one, after the engines have read it and before the vote."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Self

from pdfexorcist.consensus.engine_set import EngineSet
from pdfexorcist.consensus.tally import tally_readings
from pdfexorcist.model.correction import Correction
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.grid import CellId, Grid
from pdfexorcist.model.report import PageReport, Problem

type TextsByEngine = Mapping[str, Mapping[CellId, str]]
"""The text that each engine read in each cell."""


@dataclass(frozen=True, slots=True)
class EngineReadings:
    """The raw readings of one engine set."""

    engine_set: EngineSet
    texts: TextsByEngine
    replaced: TextsByEngine = field(default_factory=dict)
    """Superseded readings, which stay in the evidence and have no vote."""
    glyph_texts: Mapping[CellId, str] = field(default_factory=dict)
    """The text-layer text of the cells that the render check examined. A winner must equal it."""

    def group_by_cell(self) -> dict[CellId, Sequence[tuple[str, str]]]:
        """Return each cell's readings as pairs of an engine and its text, sorted by engine."""
        engines = sorted(self.texts)
        cell_ids = dict.fromkeys(chain.from_iterable(self.texts[engine] for engine in engines))
        columns = [map(self.texts[engine].get, cell_ids) for engine in engines]
        rows = list(zip(*columns, strict=True))
        pairs = {
            row: tuple((e, text) for e, text in zip(engines, row, strict=True) if text is not None)
            for row in set(rows)
        }
        return dict(zip(cell_ids, map(pairs.__getitem__, rows), strict=True))

    def find_winners(self) -> dict[CellId, str]:
        """Return the winning text of each cell that has one. Rejections are not considered."""
        return {
            cell_id: winner
            for cell_id, readings in self.group_by_cell().items()
            if (winner := tally_readings(readings, self.engine_set.rule).winner) is not None
        }


@dataclass(frozen=True, slots=True, kw_only=True)
class PageOutcome:
    report: PageReport
    grids: tuple[Grid, ...] = ()
    text_grids: tuple[Grid, ...] = ()
    """Captions and captured fields. Until the page's regions are merged, they are in `grids`."""
    readings: tuple[EngineReadings, ...] = ()
    """A later item supersedes the earlier ones in the cells for which it has a reading."""
    rejections: Mapping[CellId, str] = field(default_factory=dict)
    """Cells that no vote can verify, with the reason. `GridCell.ambiguity` is not repeated."""
    corrections: Mapping[CellId, Correction] = field(default_factory=dict)
    possible_tables: tuple[Box, ...] = ()
    """Regions of text that is in no table and might be one."""
    text: str = ""
    """The page's text from OCR, if pages are selected by their text."""
    problems: tuple[Problem, ...] = ()

    def separate_text_grids(self) -> Self:
        """Return the outcome with only its tables in `grids`."""
        return replace(
            self,
            grids=tuple(grid for grid in self.grids if not grid.text_role),
            text_grids=(*self.text_grids, *(grid for grid in self.grids if grid.text_role)),
        )
