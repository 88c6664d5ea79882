"""Assembly of a document's cells, page by page: table numbering, continuation and the vote."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import chain, repeat, starmap
from operator import itemgetter
from statistics import fmean
from typing import Any

import polars as pl

from pdfexorcist.analysis.structure.linking import Placement, TableLinker
from pdfexorcist.consensus.outcome import PageOutcome
from pdfexorcist.consensus.page_vote import DecidedCell, Normalizer, decide_page
from pdfexorcist.consensus.text_vote import TextVerdict, decide_text
from pdfexorcist.consensus.verdict import UNREAD_REASON, Verdict
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.grid import CellId, Grid
from pdfexorcist.model.page_text import CaptionRole
from pdfexorcist.results.result import CELL_SCHEMA, FIELD_SCHEMA, READING_SCHEMA

BATCH_CELL_COUNT = 20_000
"""Rows are converted to frames in batches, because Python tuples take more memory."""
_POSITION_COLUMNS = ("page", "table", "row", "col", "row_span", "col_span", "role", *Box._fields)
STYLE_SCHEMA = pl.Schema(
    {"text_x0": pl.Float64, "text_x1": pl.Float64, "font_size": pl.Float64, "bold": pl.Boolean}
)
"""`GridCell.style`, in internal columns that follow those of `CELL_SCHEMA`."""
_NO_STYLE = (None,) * len(STYLE_SCHEMA)
_ASSEMBLED_SCHEMA = pl.Schema({**CELL_SCHEMA, **STYLE_SCHEMA})
_CELL_ROW_SCHEMA = {
    name: _ASSEMBLED_SCHEMA[name] for name in (*_POSITION_COLUMNS, *Verdict._fields, *STYLE_SCHEMA)
}


@dataclass
class TableMetadata:
    """Everything about a table except its cells."""

    number: int
    header_rows: int
    n_cols: int = 0
    caption: str = ""
    caption_reason: str | None = None
    """Why a word of the caption is unresolved."""
    page_heading: TextVerdict | None = None
    repeated_columns: set[int] = field(default_factory=set)
    """The columns in which a sideways continuation repeats the row labels."""
    n_rows: int = 0
    body_rows: list[int] = field(default_factory=list)
    boxes: dict[int, Box] = field(default_factory=dict)
    """By page number."""
    footnotes: list[str] = field(default_factory=list)
    text_above: str = ""
    text_below: str = ""
    confidences: list[tuple[float, int]] = field(default_factory=list)
    """The confidence and the cell count of each of its detected grids."""

    @property
    def confidence(self) -> float | None:
        return fmean(*zip(*self.confidences, strict=True)) if self.confidences else None

    def add_caption(self, caption: TextVerdict) -> None:
        if caption.text and caption.text not in self.caption:
            self.caption = f"{self.caption} {caption.text}".strip()
            self.caption_reason = self.caption_reason or caption.reason


class TableAssembler:
    """Takes a document's pages in order. `normalize` rewrites each reading before the vote."""

    def __init__(self, normalize: Normalizer | None) -> None:
        self.tables: list[TableMetadata] = []
        self._normalize = normalize
        self._linker = TableLinker()
        self._cell_rows: list[tuple[Any, ...]] = []
        self._readings: list[tuple[str, str]] = []
        self._reading_counts: list[int] = []
        self._replaced_indexes: list[int] = []
        self._field_rows: list[tuple[Any, ...]] = []
        self._cell_frames = [_ASSEMBLED_SCHEMA.to_frame()]
        self._reading_frames = [READING_SCHEMA.to_frame()]

    def add_page(self, page: PageOutcome) -> list[TableMetadata]:
        """Vote on `page` and link its grids. Return the table of each grid."""
        number = page.report.number
        decided = decide_page(page, self._normalize)
        captions: dict[CaptionRole, TextVerdict] = {}
        for grid in page.text_grids:
            text = decide_text(grid, decided)
            if isinstance(grid.text_role, CaptionRole):
                captions[grid.text_role] = text
            elif grid.text_role:
                value, status = (None, "unresolved") if text.reason else (text.text, "verified")
                self._field_rows.append(
                    (number, grid.text_role.name, value, status, text.reason, text.votes, *grid.box)
                )
        tables = []
        placements = self._linker.place_grids(number, page.grids, page.report.kind != "text")
        for grid, placement in zip(page.grids, placements, strict=True):
            if placement.is_new_table:
                self.tables.append(TableMetadata(len(self.tables) + 1, grid.header_rows))
            self._add_captions(grid, placement, captions)
            _extend_table(self.tables[-1], grid, placement, number)
            self._add_cells(grid, placement, number, decided)
            tables.append(self.tables[-1])
        if len(self._cell_rows) >= BATCH_CELL_COUNT:
            self._flush_rows()
        return tables

    def build_frames(self) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
        """Return the cells, with `STYLE_SCHEMA`'s columns, the readings and the fields so far."""
        self._flush_rows()
        fields = pl.DataFrame(self._field_rows, FIELD_SCHEMA, orient="row")
        return pl.concat(self._cell_frames), pl.concat(self._reading_frames), fields

    def _add_captions(
        self, grid: Grid, placement: Placement, captions: Mapping[CaptionRole, TextVerdict]
    ) -> None:
        table = self.tables[-1]
        caption = captions.get(CaptionRole(grid.id), TextVerdict(grid.caption, UNREAD_REASON, None))
        if placement.is_new_table or placement.adds_caption:
            table.add_caption(caption)
        if placement.is_new_table:
            table.page_heading = captions.get(CaptionRole(grid.id, is_page_heading=True))
        for affected in self.tables[-2:] if placement.changes_subject else ():
            if affected.page_heading and not affected.caption:
                affected.add_caption(affected.page_heading)

    def _add_cells(
        self, grid: Grid, placement: Placement, page: int, decided: Mapping[CellId, DecidedCell]
    ) -> None:
        table, columns = self.tables[-1].number, placement.columns
        for cell_id, cell in grid.cells_by_id.items():
            if cell_id not in decided:
                continue
            verdict, readings, replaced = decided[cell_id]
            col = columns[cell.col]
            col_span = columns[cell.col + cell.col_span - 1] - col + 1
            key = page, table, placement.first_row + cell.row, col
            role = "header" if cell.row < placement.header_rows else "body"
            style = cell.style or _NO_STYLE
            self._cell_rows.append(
                (*key, cell.row_span, col_span, role, *cell.box, *verdict, *style)
            )
            if replaced:
                ordered = sorted(
                    [(*pair, False) for pair in readings] + [(*pair, True) for pair in replaced],
                    key=itemgetter(0),
                )
                self._replaced_indexes += (
                    index for index, row in enumerate(ordered, len(self._readings)) if row[2]
                )
                readings = [row[:2] for row in ordered]
            self._readings += readings
            self._reading_counts.append(len(readings))

    def _flush_rows(self) -> None:
        if not self._cell_rows:
            return
        columns = zip(*self._cell_rows, strict=True)
        cells = pl.DataFrame(dict(zip(_CELL_ROW_SCHEMA, columns, strict=True)), _CELL_ROW_SCHEMA)
        self._cell_frames.append(pl.concat([_ASSEMBLED_SCHEMA.to_frame(), cells], how="diagonal"))
        cell_indexes = chain.from_iterable(starmap(repeat, enumerate(self._reading_counts)))
        keys = cells.select("page", "table", "row", "col")[
            pl.Series(list(cell_indexes), dtype=pl.UInt32)
        ]
        self._reading_frames.append(
            keys.with_columns(
                engine=pl.Series(list(map(itemgetter(0), self._readings)), dtype=pl.String),
                value=pl.Series(list(map(itemgetter(1), self._readings)), dtype=pl.String),
                replaced=pl.int_range(pl.len()).is_in(self._replaced_indexes),
            )
        )
        self._cell_rows, self._readings = [], []
        self._reading_counts, self._replaced_indexes = [], []


def _extend_table(table: TableMetadata, grid: Grid, placement: Placement, page: int) -> None:
    end_row = placement.first_row + grid.n_rows
    table.body_rows += range(
        max(placement.first_row + placement.header_rows, table.n_rows), end_row
    )
    table.n_rows = max(table.n_rows, end_row)
    table.n_cols = max(table.n_cols, max(placement.columns) + 1)
    table.repeated_columns.update(placement.columns[: placement.repeated_column_count])
    table.boxes[page] = grid.box
    table.footnotes += [note for note in grid.footnotes if note not in table.footnotes]
    if grid.confidence is not None:
        table.confidences.append((grid.confidence, len(grid.cells)))
    if placement.is_new_table:
        table.text_above = grid.text_above
    table.text_below = grid.text_below
