"""Comparison of each table cell on a page with the rendered page."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import median

import numpy as np

from pdfexorcist.analysis.text_layer.hyphenation import remove_line_break_hyphens
from pdfexorcist.analysis.text_layer.loaded_page import LoadedPage, get_loaded_page
from pdfexorcist.analysis.text_layer.render_check.candidates import (
    contains_any,
    find_cells_with_graphics,
)
from pdfexorcist.analysis.text_layer.render_check.fonts import check_fonts
from pdfexorcist.analysis.text_layer.render_check.graphics import (
    SIGN_MARGIN_EM,
    UprightCell,
    check_cell_graphics,
)
from pdfexorcist.analysis.text_layer.render_check.visible_spaces import (
    find_visible_space_neighbours,
)
from pdfexorcist.analysis.text_layer.symbol_fonts import get_dingbat_code
from pdfexorcist.document.source import Source
from pdfexorcist.model.box_arrays import get_centres, get_extents, to_box_array
from pdfexorcist.model.characters import CHECKED_BOX, UNCHECKED_BOX
from pdfexorcist.model.geometry import enclose_boxes
from pdfexorcist.model.grid import CellId, Grid, GridCell, index_cells
from pdfexorcist.model.parsed_page import ParsedPage
from pdfexorcist.model.render_finding import (
    CLIPPED,
    HAS_CHECKED_BOX,
    HAS_MIXED_BOXES,
    HAS_UNCHECKED_BOX,
    MISMAPPED,
    OVERPRINTED,
    RenderFinding,
)
from pdfexorcist.model.text import REPLACEMENT_CHARACTER

_PIXELS_PER_EM = 26
_DEFAULT_FONT_SIZE_PT = 10
_MIN_LONG_RULING_EM = 2
_NO_FINDING = RenderFinding()
_CHECKBOX_FINDINGS = {CHECKED_BOX: HAS_CHECKED_BOX, UNCHECKED_BOX: HAS_UNCHECKED_BOX}
_HYPHEN_SOURCE = "the document spells the word without the hyphen at this line break"

type _Findings = Iterator[tuple[CellId, RenderFinding]]


def check_cells(
    source: Source, parsed: ParsedPage, grids: Sequence[Grid]
) -> dict[CellId, RenderFinding]:
    """Return the most severe finding of each cell that has one. Call this in workers only."""
    if parsed.kind == "ocr-layer" or not grids:
        return {}
    page = get_loaded_page(source, parsed.number)
    cells = index_cells(grids)
    candidates = [item for grid in grids for item in _check_graphics(page, parsed, grid)]
    candidates += (*_check_glyphs(page, parsed, cells), *_find_checkboxes(parsed, cells))
    findings: dict[CellId, RenderFinding] = {}
    for cell_id, finding in candidates:
        if cell_id not in findings or _get_severity(finding) > _get_severity(findings[cell_id]):
            findings[cell_id] = finding
    for cell_id, cell in cells.items():
        if len(cell.tokens) > 1 and not findings.get(cell_id, _NO_FINDING).reason:
            text = remove_line_break_hyphens(source, parsed.number, parsed.layout, cell)
            if text != cell.text:
                finding = findings.get(cell_id, _NO_FINDING)
                findings[cell_id] = replace(
                    finding, corrected_text=text, correction_source=_HYPHEN_SOURCE
                )
    return findings


def _find_checkboxes(parsed: ParsedPage, cells: Mapping[CellId, GridCell]) -> _Findings:
    """A drawn checkbox has one reading, the parser's, which cannot verify itself."""
    states = {i: token.text for i, token in enumerate(parsed.layout.tokens) if not token.glyphs}
    for cell_id, cell in cells.items() if states else ():
        if found := {states[index] for index in cell.tokens if index in states}:
            yield cell_id, _CHECKBOX_FINDINGS[found.pop()] if len(found) == 1 else HAS_MIXED_BOXES


def _get_severity(finding: RenderFinding) -> int:
    return 0 if finding.reason is None else 1 if finding.ocr_may_settle else 2


def _check_glyphs(
    page: LoadedPage, parsed: ParsedPage, cells: Mapping[CellId, GridCell]
) -> _Findings:
    tokens = parsed.layout.tokens
    cell_ids = {
        glyph: cell_id
        for cell_id, cell in cells.items()
        for token in cell.tokens
        for glyph in tokens[token].glyphs
    }
    for glyph, defect in parsed.glyph_defects.items():
        if cell_id := cell_ids.get(glyph):
            if defect == "overprinted":
                yield cell_id, OVERPRINTED
            # Spreadsheets clip a label that is wider than its column, which changes no number.
            elif not _build_upright_cell(parsed, cells[cell_id], 0).is_alphabetic:
                yield cell_id, CLIPPED
    yield from _find_dingbats(parsed, cells, cell_ids)
    indexes = parsed.glyphs.char_indexes[list(cell_ids)]
    by_index = dict(zip(indexes.tolist(), cell_ids.values(), strict=True))
    yield from ((by_index[index], finding) for index, finding in check_fonts(page, indexes).items())
    yield from ((by_index[i], MISMAPPED) for i in find_visible_space_neighbours(page, indexes))


def _find_dingbats(
    parsed: ParsedPage, cells: Mapping[CellId, GridCell], cell_ids: Mapping[int, CellId]
) -> _Findings:
    """Few engines decode ZapfDingbats. The others return the character code, or U+FFFD."""
    tables: dict[CellId, dict[str, str]] = {}
    fonts = parsed.glyphs.fonts.tolist()
    for index, cell_id in cell_ids.items():
        if "Dingbats" in fonts[index] and (code := get_dingbat_code(glyph := parsed.glyphs[index])):
            tables.setdefault(cell_id, {})[code] = glyph.text
    for cell_id, table in tables.items():
        if len(table) == 1:
            table[REPLACEMENT_CHARACTER] = next(iter(table.values()))
        pairs = tuple(pair for pair in table.items() if pair[0] not in cells[cell_id].text)
        yield cell_id, RenderFinding(dingbats=pairs)


def _check_graphics(page: LoadedPage, parsed: ParsedPage, grid: Grid) -> _Findings:
    tokens = parsed.layout.tokens
    sizes = [tokens[token].size for cell in grid.cells for token in cell.tokens]
    em = median(sizes or [_DEFAULT_FONT_SIZE_PT])
    hidden_points = np.tile(get_centres(parsed.hidden.boxes), 2)
    has_hidden_text = contains_any(to_box_array(cell.box for cell in grid.cells), hidden_points)
    needs_render = find_cells_with_graphics(parsed.layout, page.annotation_boxes, grid, em)
    needs_render |= has_hidden_text & [not cell.tokens for cell in grid.cells]
    if not (indexes := np.flatnonzero(needs_render).tolist()):
        return
    area = enclose_boxes(grid.cells[index].box for index in indexes).expand(2 * SIGN_MARGIN_EM * em)
    bitmap = page.render_graphics(area, _PIXELS_PER_EM / em)
    cell_ids = list(grid.cells_by_id)
    rulings = to_box_array(ruling.box for ruling in parsed.layout.rulings)
    rulings = rulings[get_extents(rulings).max(axis=1) > _MIN_LONG_RULING_EM * em]
    for index in indexes:
        cell = _build_upright_cell(parsed, grid.cells[index], em, grid.turn)
        cell = cell._replace(has_hidden_text=bool(has_hidden_text[index]))
        if finding := check_cell_graphics(bitmap, cell, rulings):
            yield cell_ids[index], finding


def _build_upright_cell(
    parsed: ParsedPage, cell: GridCell, em: float, turn: int = 0
) -> UprightCell:
    """`em` and `turn` apply only if `cell` is blank."""
    tokens = [parsed.layout.tokens[token] for token in cell.tokens]
    if tokens:
        em, turn = max(token.size for token in tokens), tokens[0].turn
    glyphs = [
        parsed.glyphs[glyph] for token in tokens if token.turn == turn for glyph in token.glyphs
    ]
    if turn:
        glyphs = [glyph._replace(box=glyph.box.rotate(-turn)) for glyph in glyphs]
    return UprightCell(cell.box.rotate(-turn), glyphs, em, turn)
