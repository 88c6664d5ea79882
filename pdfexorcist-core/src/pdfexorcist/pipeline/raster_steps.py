"""The steps of a raster region that run in a worker process."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from itertools import chain, pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from pdfexorcist.analysis import raster
from pdfexorcist.analysis.raster import close_up
from pdfexorcist.analysis.raster.legibility import is_upside_down
from pdfexorcist.analysis.raster.tokens import (
    assign_words_to_lines,
    build_line_text,
    build_line_tokens,
    merge_line_parts,
)
from pdfexorcist.consensus import ocr_validation
from pdfexorcist.consensus.ocr_readings import CellLines, RasterEvidence
from pdfexorcist.document.rendering import render_page
from pdfexorcist.model import raster as raster_model
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.grid import CellId, Grid, index_cells
from pdfexorcist.model.raster import PreprocessedPage, RasterLine, has_raised_points
from pdfexorcist.model.readings import Reading, Word
from pdfexorcist.pipeline import engine_calls
from pdfexorcist.pipeline.job import Job
from pdfexorcist.pipeline.page_analysis import detect_tables, find_unassigned_runs
from pdfexorcist.runtime.cache import PREPARED_PAGES_NAMESPACE, get_or_compute
from pdfexorcist.runtime.registry import Engine

if TYPE_CHECKING:
    from pdfexorcist.analysis.raster.warp import Warp

ORIENTATION_SAMPLE_COUNT = 16
_MIN_NOTE_LENGTH = 5
_load_page = lru_cache(maxsize=2)(PreprocessedPage.from_bytes)


@dataclass(frozen=True, kw_only=True)
class RasterRegion:
    """A preprocessed page, or part of one. Only workers decode `serialized_page`."""

    job: Job
    number: int
    serialized_page: bytes
    is_upright: bool
    is_low_resolution: bool

    @property
    def page(self) -> PreprocessedPage:
        return _load_page(self.serialized_page)

    @property
    def warp(self) -> Warp:
        import numpy as np

        from pdfexorcist.analysis.raster.warp import Warp

        return Warp(np.array(self.page.mesh))

    def map_to_original(self, boxes: Iterable[Box]) -> list[Box]:
        return self.warp.map_boxes_to_original([box.to_pixels(self.page.scale) for box in boxes])

    def map_to_dewarped(self, boxes: Iterable[Box]) -> list[Box]:
        pixel_boxes = self.warp.map_boxes_to_dewarped(list(boxes))
        return [box.to_points(self.page.scale) for box in pixel_boxes]


@dataclass(frozen=True, kw_only=True)
class RasterTables:
    evidence: RasterEvidence
    dewarped_grids: tuple[Grid, ...] = ()
    grids: tuple[Grid, ...] = ()
    """The same on the original page, to which `left_out` and `possible_tables` also refer."""
    notes: tuple[tuple[str, RasterLine], ...] = ()
    """The lines of the captions and footnotes, with their text."""
    left_out: tuple[Box, ...] = ()
    possible_tables: tuple[Box, ...] = ()
    text: str = ""


def preprocess_region(job: Job, number: int, box: Box | None, flip: bool) -> RasterRegion | None:
    """Preprocess page `number`, or only `box` on it. Returns None if it has no text."""

    def compute() -> bytes:
        import cv2

        from pdfexorcist.analysis.raster.preprocessing import preprocess_page

        cv2.setNumThreads(1)
        image, origin = render_page(job.source, number), (0.0, 0.0)
        if box:
            x0, top, x1, bottom = (max(0, round(edge)) for edge in image.to_pixels(box))
            bounds = x0, top, min(x1, image.pixels.width), min(bottom, image.pixels.height)
            image = replace(image, pixels=image.pixels.crop(bounds))
            origin = x0 / image.scale, top / image.scale
        page = preprocess_page(image, origin, flip=flip)
        return page.to_bytes() if page and page.lines else b""

    key = _hash_source_code(), job.digest, number, box, flip
    uses_cache = engine_calls.uses_cache(job)
    data = get_or_compute(PREPARED_PAGES_NAMESPACE, key, compute) if uses_cache else compute()
    if not data:
        return None
    return RasterRegion(
        job=job,
        number=number,
        serialized_page=data,
        is_upright=_load_page(data).is_upright,
        is_low_resolution=_load_page(data).is_low_resolution,
    )


@cache
def _hash_source_code() -> str:
    files = [*sorted(Path(raster.__file__).parent.glob("*.py")), Path(raster_model.__file__)]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def read_raster_region(
    engine: Engine, region: RasterRegion, tables: RasterTables | None
) -> Reading:
    """Have `engine` read only `tables`, or everything if that is None."""
    if tables is None:
        return _read_page_image(engine, region, region.page.lines, ())
    lines = list(chain.from_iterable(tables.evidence.cell_lines.values()))
    boxes = [grid.box for grid in tables.dewarped_grids]
    if engine.capability.positions:
        boxes += [patch.copy for patch in region.page.patches]
    else:
        boxes += region.map_to_dewarped(tables.possible_tables)
    return _read_page_image(engine, region, lines, boxes)


def _read_page_image(
    engine: Engine, region: RasterRegion, lines: Sequence[RasterLine], boxes: Sequence[Box]
) -> Reading:
    page, unfiltered = region.page, engine.capability.unfiltered_image
    request = replace(
        engine_calls.build_page_request(region.job, region.number, boxes),
        lines=tuple(line.window for line in lines),
        render=partial(close_up.decode_page_image, page, unfiltered=unfiltered),
    )
    digest = hashlib.sha256(page.unfiltered_jpeg if unfiltered else page.cleaned_png)
    return engine_calls.read_with_engine(region.job, engine, request, digest.hexdigest())


def read_lines(engine: Engine, region: RasterRegion, lines: Sequence[RasterLine]) -> list[str]:
    """Return the text of each of `lines`, read from the page's image."""
    return _build_texts(region.page, lines, _read_page_image(engine, region, lines, ()).words)


def read_close_up(
    engine: Engine, region: RasterRegion, lines: Sequence[RasterLine], flipped_count: int = 0
) -> list[str]:
    """Return the text of each of `lines`, read from a montage of their enlargements."""
    page, arranged = region.page, close_up.arrange_lines(lines)
    request = replace(
        engine_calls.build_page_request(region.job, region.number, ()),
        lines=tuple(line.window for line in arranged),
        close_up=True,
        render=partial(close_up.render_close_up, page, lines, flipped_count),
    )
    parameters = repr((_hash_source_code(), lines, flipped_count)).encode()
    digest = hashlib.sha256(page.cleaned_png + parameters).hexdigest()
    reading = engine_calls.read_with_engine(region.job, engine, request, digest)
    return _build_texts(page, arranged, reading.words)


def read_both_orientations(engine: Engine, region: RasterRegion) -> tuple[list[str], list[str]]:
    """Return the texts of a sample of lines as they are, and rotated by 180 degrees."""
    lines = [line for line in region.page.lines if 1.5 < line.box.width / line.cap < 25]
    sample = lines[:: len(lines) // ORIENTATION_SAMPLE_COUNT + 1]
    texts = read_close_up(engine, region, sample * 2, len(sample)) if sample else []
    return texts[: len(sample)], texts[len(sample) :]


def needs_flip(region: RasterRegion, samples: Sequence[tuple[list[str], list[str]]]) -> bool:
    """Decide from each engine's result of `read_both_orientations`."""
    upright, flipped = ([sample[side] for sample in samples] for side in (0, 1))
    return is_upside_down(upright, flipped, is_rotated=region.warp.turn != 0)


def find_raster_tables(
    region: RasterRegion,
    words: Sequence[Word],
    first_grid_id: int,
    unpositioned: Mapping[str, Reading],
) -> RasterTables:
    """Detect tables among the lines of `region`, to which `words` give only their text.

    The tables of the `unpositioned` readings are hypotheses, by engine.
    """
    from pdfexorcist.analysis.structure.text_lines import extract_page_text
    from pdfexorcist.consensus.unpositioned_opinions import locate_tables

    page, options = region.page, region.job.options
    line_tokens = build_line_tokens(page.lines, words, page.patches)
    pairs = list(chain.from_iterable(line_tokens))
    layout = replace(page.drawings, tokens=tuple(token for token, _ in pairs))
    opinions = {name: locate_tables(r.tables, layout.tokens) for name, r in unpositioned.items()}
    structure = detect_tables(layout, _dewarp_job(region), opinions, first_grid_id=first_grid_id)
    grids = structure.grids
    cell_lines = {
        cell_id: merge_line_parts([pairs[index][1] for index in cell.tokens])
        for cell_id, cell in index_cells(grids).items()
        if cell.tokens
    }
    notes = "\n".join(note for grid in grids for note in (grid.caption, *grid.footnotes))
    texts = (" ".join(token.text for token, _ in line) for line in line_tokens)
    return RasterTables(
        evidence=_build_evidence(page, cell_lines, _find_rejections(cell_lines, grids, page)),
        dewarped_grids=grids,
        grids=tuple(_map_grid_to_original(region, grid) for grid in grids),
        notes=tuple(
            (text, line)
            for text, line in zip(texts, page.lines, strict=True)
            if len(text) >= _MIN_NOTE_LENGTH and text in notes
        ),
        left_out=tuple(region.map_to_original(find_unassigned_runs(layout, grids))),
        possible_tables=tuple(region.map_to_original(structure.possible_tables)),
        text=extract_page_text(layout) if options.start or options.stop or options.match else "",
    )


def _build_evidence(
    page: PreprocessedPage, cell_lines: CellLines, rejections: Mapping[CellId, str]
) -> RasterEvidence:
    return RasterEvidence(
        cell_lines=cell_lines,
        is_low_resolution=page.is_low_resolution,
        has_raised_points=has_raised_points(page.lines),
        rejections=rejections,
    )


def _find_rejections(
    cell_lines: CellLines, grids: Sequence[Grid], page: PreprocessedPage
) -> dict[CellId, str]:
    """Return the cells that are struck out or hold part of a word. `cell_lines` is in order."""
    rulings, truncated, cells = page.drawings.rulings, set(page.truncated_boxes), index_cells(grids)
    rejections: dict[CellId, str] = {}
    table_ids = {grid.id for grid in grids if grid.text_role is None}
    table_cells = (item for item in cell_lines.items() if item[0].grid_id in table_ids)
    for (left, left_lines), (right, right_lines) in pairwise(table_cells):
        text = cells[right].text
        if any(ocr_validation.is_one_word(a, b, text) for a in left_lines for b in right_lines):
            rejections |= dict.fromkeys((left, right), ocr_validation.CUT_REASON)
    for cell_id, lines in cell_lines.items():
        if any(ocr_validation.is_struck_out(line, rulings) for line in lines):
            rejections[cell_id] = ocr_validation.STRUCK_OUT_REASON
        is_truncated = any(c.box in truncated for line in lines for c in line.components)
        if is_truncated and any(map(str.isdigit, cells[cell_id].text)):
            rejections[cell_id] = ocr_validation.TRUNCATED_REASON
    return rejections


def _dewarp_job(region: RasterRegion) -> Job:
    """Return the job with the user's areas, columns and table edits on the dewarped page."""
    options, mesh = region.job.options, region.page.mesh
    _, y = options.area[0].centre if options.area else mesh[len(mesh) // 2][len(mesh[0]) // 2]

    def map_points(points: Sequence[tuple[float, float]]) -> list[tuple[float, float]]:
        return [box.centre for box in region.map_to_dewarped(Box(*p, *p) for p in points)]

    dewarped = replace(
        options,
        area=region.map_to_dewarped(options.area),
        columns=[x for x, _ in map_points([(x, y) for x in options.columns])],
        table_edits=[edit.transform(map_points, region.warp.turn) for edit in options.table_edits],
    )
    return replace(region.job, options=dewarped)


def _map_grid_to_original(region: RasterRegion, grid: Grid) -> Grid:
    box, *boxes = region.map_to_original([grid.box, *(cell.box for cell in grid.cells)])
    cells = tuple(cell._replace(box=box) for cell, box in zip(grid.cells, boxes, strict=True))
    alternatives = tuple(_map_grid_to_original(region, other) for other in grid.alternatives)
    turn = (grid.turn + region.warp.turn) % 4
    return replace(grid, box=box, cells=cells, turn=turn, alternatives=alternatives)


def find_lines_in_cells(region: RasterRegion, boxes: Mapping[CellId, Box]) -> RasterTables:
    """Return the lines in the cells whose `boxes` on the original page are known."""
    cell_lines = {}
    for cell_id, box in zip(boxes, region.map_to_dewarped(boxes.values()), strict=True):
        parts = [
            line._replace(components=components)
            for line in region.page.lines
            if box.top < line.box.centre[1] < box.bottom
            and (
                components := tuple(
                    c for c in line.components if box.contains(c.box.centre[0], box.centre[1])
                )
            )
        ]
        if parts:
            first = parts[0].baseline
            parts.sort(key=lambda line: (round((line.baseline - first) / line.cap), line.x0))
            cell_lines[cell_id] = merge_line_parts(parts)
    return RasterTables(evidence=_build_evidence(region.page, cell_lines, {}))


def read_raster_cells(
    engine: Engine, region: RasterRegion, tables: RasterTables, reading: Reading | None
) -> dict[CellId, str]:
    """Return what `engine` reads in each cell. `reading` is its earlier result, if it has one."""
    read = _read_text_layer if engine.capability.reads == "text" else read_raster_region
    reading = reading or read(engine, region, tables)
    if not engine.capability.positions:
        from pdfexorcist.consensus.alignment.unpositioned import align_unpositioned_reading

        return align_unpositioned_reading(reading, tables.dewarped_grids)
    cell_lines = tables.evidence.cell_lines
    lines = list(chain.from_iterable(cell_lines.values()))
    return join_texts_by_cell(cell_lines, _build_texts(region.page, lines, reading.words))


def _read_text_layer(engine: Engine, region: RasterRegion, tables: RasterTables) -> Reading:
    """Return a text engine's reading of the page's OCR layer, on the dewarped page."""
    regions = [grid.box for grid in tables.grids]
    request = engine_calls.build_page_request(region.job, region.number, regions)
    reading = engine_calls.read_with_engine(region.job, engine, request)
    boxes = region.map_to_dewarped(word.box for word in reading.words)
    words = [Word(word.text, box) for word, box in zip(reading.words, boxes, strict=True)]
    return replace(reading, words=words)


def join_texts_by_cell(cell_lines: CellLines, texts: Sequence[str]) -> dict[CellId, str]:
    """Join `texts`, which has one item for each line of `cell_lines` in order."""
    stream = iter(texts)
    cells = {key: " ".join(next(stream) for _ in lines) for key, lines in cell_lines.items()}
    return {cell_id: text.strip() for cell_id, text in cells.items() if text.strip()}


def _build_texts(
    page: PreprocessedPage, lines: Sequence[RasterLine], words: Sequence[Word]
) -> list[str]:
    is_raised = has_raised_points(page.lines)
    pairs = zip(lines, assign_words_to_lines(lines, words), strict=True)
    return [build_line_text(*pair, has_raised_points=is_raised) for pair in pairs]
