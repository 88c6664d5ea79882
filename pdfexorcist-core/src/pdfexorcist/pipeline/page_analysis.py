"""The steps of a page that need no engine. They run in a worker process."""

import pickle
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial

from pdfexorcist.consensus.alignment.glyph_index import GlyphIndex, build_glyph_index
from pdfexorcist.document.source import Source
from pdfexorcist.model.correction import Correction
from pdfexorcist.model.geometry import Box, enclose_boxes
from pdfexorcist.model.grid import CellId, Grid, assign_grid_ids, index_cells
from pdfexorcist.model.hypothesis import PageStructure
from pdfexorcist.model.layout import Layout
from pdfexorcist.model.page_text import FieldRole
from pdfexorcist.model.parsed_page import ParsedPage
from pdfexorcist.model.readings import TableOpinion
from pdfexorcist.model.render_finding import RenderFinding
from pdfexorcist.model.report import PageReport
from pdfexorcist.pipeline.job import Job
from pdfexorcist.pipeline.memo import memoize_result

type OpinionsByEngine = Mapping[str, Sequence[TableOpinion]]
DRAWN_MINUS_SOURCE = "the rendered page shows a minus sign that is not in the text layer"
SYMBOL_SOURCE = "a symbol was identified by its font or its glyph shape"


@dataclass(frozen=True, kw_only=True)
class PageAnalysis:
    report: PageReport
    findings: Mapping[CellId, RenderFinding] = field(default_factory=dict)
    corrections: Mapping[CellId, Correction] = field(default_factory=dict)
    raster_regions: tuple[Box, ...] = ()
    """Parts of a text page that only OCR can read."""
    possible_tables: tuple[Box, ...] = ()
    open_regions: tuple[Box, ...] = ()
    """Where the opinions of slow plugins could change the grids."""
    splits_words: bool = False
    """Whether a separator from the user's table settings passes through a word."""
    pickled_index: bytes = b""
    """A `GlyphIndex`, as it is forwarded to the engines' workers. Empty without grids."""

    @property
    def grids(self) -> tuple[Grid, ...]:
        return tuple(self._index.grids) if self._index else ()

    @property
    def glyph_texts(self) -> Mapping[CellId, str]:
        """The exact reading of each cell that has tokens."""
        return self._index.cell_texts if self._index else {}

    @cached_property
    def _index(self) -> GlyphIndex | None:
        return pickle.loads(self.pickled_index) if self.pickled_index else None


def analyse_text_layer(
    job: Job,
    opinions: OpinionsByEngine | None = None,
    explicit: Sequence[TableOpinion] | None = None,
) -> PageAnalysis:
    """Parse the job's page, detect its tables and run the render check on their cells.

    `opinions` are evidence for the detection. `explicit` grids replace it.
    """
    number = job.page_number
    if job.source.kind == "image":
        from pdfexorcist.document.images import get_frame_size

        width, height = get_frame_size(job.source, number)
        return PageAnalysis(
            report=PageReport(number=number, kind="image", width=width, height=height, rotation=0)
        )
    from pdfexorcist.analysis.text_layer.render_check.cells import check_cells

    parse = partial(_parse_page_cached, job.source, number, job.digest, job.uses_parser)
    page = memoize_result(job, ("parse_page", number, job.uses_parser), parse)
    token_count = len(page.layout.tokens)
    if explicit and not job.options.table_settings.get("merge_split_tokens"):
        from pdfexorcist.analysis.structure.explicit_grid import split_tokens_at_cell_edges

        layout = split_tokens_at_cell_edges(page.layout, list(page.glyphs), explicit)
        page = replace(page, layout=layout)
    structure = PageStructure()
    if page.glyphs:
        structure = detect_tables(page.layout, job, opinions, explicit)
    grids = structure.grids
    report = PageReport(
        number=number,
        kind=page.kind,
        width=page.layout.width,
        height=page.layout.height,
        rotation=page.rotation,
        hidden_characters=len(page.hidden),
        left_out=find_unassigned_runs(page.layout, grids),
    )
    analysis = PageAnalysis(
        report=report,
        raster_regions=page.raster_regions,
        possible_tables=structure.possible_tables,
        open_regions=structure.open_regions if page.kind == "text" else (),
    )
    if not grids:
        return analysis
    findings: dict[CellId, RenderFinding] = {}
    # The render check assigns each glyph to one cell, and a field may share glyphs with any grid.
    for name in dict.fromkeys(map(_get_field_name, grids)):
        findings |= check_cells(job.source, page, [g for g in grids if _get_field_name(g) == name])
    index = build_glyph_index(page, grids)
    return replace(
        analysis,
        findings=findings,
        splits_words=len(page.layout.tokens) > token_count,
        pickled_index=pickle.dumps(index),
        corrections=_collect_corrections(grids, index, findings),
    )


@lru_cache(maxsize=1)
def _parse_page_cached(source: Source, number: int, digest: str, as_text: bool) -> ParsedPage:
    """A page is analysed again once slow plugins have given their opinions. `digest` is a key."""
    from pdfexorcist.analysis.text_layer.parser import parse_page

    return parse_page(source, number, as_text=as_text)


def _get_field_name(grid: Grid) -> str | None:
    return grid.text_role.name if isinstance(grid.text_role, FieldRole) else None


def _collect_corrections(
    grids: Sequence[Grid], index: GlyphIndex, findings: Mapping[CellId, RenderFinding]
) -> dict[CellId, Correction]:
    corrections, cells, no_finding = {}, index_cells(grids), RenderFinding()
    for cell_id, original in index.cell_texts.items():
        corrected, finding = cells[cell_id].text, findings.get(cell_id, no_finding)
        equivalents = finding.dingbats
        sources = [SYMBOL_SOURCE] if corrected != original or equivalents else []
        if finding.corrected_text is not None:
            corrected = finding.corrected_text
            sources.append(finding.correction_source)
        if finding.drawn_minus:
            corrected = f"−{corrected}"
            sources.append(DRAWN_MINUS_SOURCE)
        if sources:
            corrections[cell_id] = Correction(original, corrected, "; ".join(sources), equivalents)
    return corrections


def detect_tables(
    layout: Layout,
    job: Job,
    opinions: OpinionsByEngine | None = None,
    explicit: Sequence[TableOpinion] | None = None,
    *,
    first_grid_id: int = 0,
) -> PageStructure:
    """Return the tables in `layout` with the user's edits, or its lines if the job uses a parser.

    `job` is specialised for the page. The grids of captions and fields follow the tables.
    """
    options = job.options
    if job.uses_parser:
        from pdfexorcist.analysis.structure.text_lines import build_line_grids

        grids = build_line_grids(layout, options.area)
        return PageStructure(grids=assign_grid_ids(grids, first_grid_id))
    from pdfexorcist.analysis.structure.finder import detect_structure
    from pdfexorcist.analysis.structure.text_context import attach_text_context
    from pdfexorcist.analysis.structure.text_grids import build_caption_grids, build_field_grids

    if job.layout_directory:
        _save_structure_input(layout, job, opinions, explicit, first_grid_id)
    detect = partial(
        detect_structure,
        layout,
        area=options.area,
        columns=options.columns,
        opinions=opinions,
        forced=explicit,
    )
    region = job.page_number, len(layout.tokens), layout.tokens[:1]
    structure = memoize_result(job, ("detect_structure", region, detect.keywords), detect)
    grids, possible_tables = structure.grids, structure.possible_tables
    for template in job.row_templates:
        from pdfexorcist.analysis.structure.stray_rows import add_stray_rows

        grids = add_stray_rows(layout, grids, template)
        possible_tables = tuple(
            box for box in possible_tables if not any(g.box.contains(*box.centre) for g in grids)
        )
    if edits := options.table_edits:
        from pdfexorcist.analysis.structure.edits import application

        grids = application.apply_table_edits(layout, grids, edits, job.page_number)
        possible_tables = tuple(
            box
            for box in possible_tables
            if not application.is_covered_by_edits(box, grids, edits, job.page_number)
        )
    grids = assign_grid_ids(attach_text_context(layout, grids), first_grid_id)
    texts = [*build_caption_grids(layout, grids), *build_field_grids(layout, options.fields)]
    grids += assign_grid_ids(texts, first_grid_id + len(grids))
    return replace(structure, grids=grids, possible_tables=possible_tables)


def _save_structure_input(
    layout: Layout,
    job: Job,
    opinions: OpinionsByEngine | None,
    explicit: Sequence[TableOpinion] | None,
    first_grid_id: int,
) -> None:
    from pdfexorcist.model.structure_input import StructureInput, encode_structure_inputs

    assert job.layout_directory
    structure_input = StructureInput(
        page=job.page_number,
        layout=layout,
        area=tuple(job.options.area),
        columns=tuple(job.options.columns),
        opinions={engine: tuple(tables) for engine, tables in (opinions or {}).items()},
        forced=None if explicit is None else tuple(explicit),
    )
    path = job.layout_directory / f"{job.page_number}-{first_grid_id}.json"
    path.write_bytes(encode_structure_inputs([structure_input]))


def extract_layer_text(job: Job, number: int) -> str | None:
    """Return the visible text of page `number`, or None if only OCR can read it."""
    if job.source.kind == "image":
        return None
    from pdfexorcist.analysis.structure.text_lines import extract_page_text
    from pdfexorcist.analysis.text_layer.parser import parse_page

    page = parse_page(job.source, number, as_text=True)
    return None if page.kind == "scan" else extract_page_text(page.layout)


def find_unassigned_runs(layout: Layout, grids: Sequence[Grid]) -> tuple[Box, ...]:
    """Return the box of each run of adjacent tokens on one line that are in no cell."""
    tables = (grid for grid in grids if not grid.text_role)
    assigned = {token for grid in tables for cell in grid.cells for token in cell.tokens}
    runs: list[list[Box]] = []
    for index, (_, box, size, *_) in enumerate(layout.tokens):
        if index in assigned:
            continue
        last = runs[-1][-1] if runs else None
        if last and abs(last.top - box.top) < size / 2 and -size < box.x0 - last.x1 < size:
            runs[-1].append(box)
        else:
            runs.append([box])
    return tuple(map(enclose_boxes, runs))
