"""Parsing of one PDF page into a `ParsedPage`."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from pdfexorcist.analysis.text_layer.checkboxes import find_checkboxes
from pdfexorcist.analysis.text_layer.dashed_lines import merge_dashed_lines
from pdfexorcist.analysis.text_layer.drawings import Drawings, read_drawings
from pdfexorcist.analysis.text_layer.hidden_drawings import (
    remove_hidden_drawings,
    remove_watermark_frames,
)
from pdfexorcist.analysis.text_layer.loaded_page import LoadedPage, get_loaded_page
from pdfexorcist.analysis.text_layer.overprint import (
    find_duplicate_glyphs,
    find_overlapping_pairs,
    find_overprinted_glyphs,
    find_truncated_words,
)
from pdfexorcist.analysis.text_layer.page_kind import (
    classify_page,
    find_ocr_layer,
    find_raster_regions,
)
from pdfexorcist.analysis.text_layer.slanted_headers import tokenize_slanted_headers
from pdfexorcist.analysis.text_layer.structure_tree import read_tagged_tables
from pdfexorcist.analysis.text_layer.symbol_fonts import decode_symbols
from pdfexorcist.analysis.text_layer.token_breaks import find_token_breaks
from pdfexorcist.analysis.text_layer.tokens import tokenize
from pdfexorcist.analysis.text_layer.typed_rulings import find_typed_rulings
from pdfexorcist.analysis.text_layer.visibility import Visibility, compute_visibility
from pdfexorcist.analysis.text_layer.watermarks import find_watermarks
from pdfexorcist.document.source import Source
from pdfexorcist.model.box_arrays import Array, get_bounding_box, to_box_array
from pdfexorcist.model.glyph_table import GlyphTable
from pdfexorcist.model.layout import Layout, Token
from pdfexorcist.model.parsed_page import SLANTED, GlyphDefect, ParsedPage


def parse_page(source: Source, number: int, *, as_text: bool = False) -> ParsedPage:
    """Parse page `number`, counted from 1, of a PDF. Call this in worker processes only.

    With `as_text`, the tokens are exactly the page's words: typed rulings such as `|` stay
    tokens, and drawn checkboxes give none.

    Raises `InputError` if the page is damaged or exceeds a limit.
    """
    page = get_loaded_page(source, number)
    visibility = compute_visibility(page)
    drawings = merge_dashed_lines(read_drawings(page.objects))
    if (in_ocr_layer := find_ocr_layer(page, visibility, drawings)) is None:
        return _parse_visible_text(page, visibility, drawings, as_text=as_text)
    is_kept = in_ocr_layer | visibility.is_visible
    glyphs = page.text.glyphs.select(is_kept)
    return ParsedPage(
        number=number,
        kind="ocr-layer",
        rotation=page.frame.rotation,
        glyphs=glyphs,
        hidden=page.text.glyphs.select(~is_kept),
        layout=_build_layout(page, glyphs, tokenize(decode_symbols(glyphs, page.text)), drawings),
    )


def _parse_visible_text(
    page: LoadedPage, visibility: Visibility, drawings: Drawings, *, as_text: bool
) -> ParsedPage:
    text, is_visible = page.text, visibility.is_visible
    drawings = remove_hidden_drawings(page, drawings, text.boxes[~is_visible])
    glyphs, is_content = text.glyphs, is_visible & (text.turns != SLANTED)
    rulings = to_box_array(ruling.box for ruling in drawings.rulings)
    if watermarks := find_watermarks(page, visibility, rulings):
        boxes = [get_bounding_box(text.tight_boxes[indexes]) for indexes in watermarks]
        drawings = remove_watermark_frames(drawings, boxes)
        indexes = np.concatenate(watermarks)
        glyphs, is_content[indexes] = _mark_slanted(glyphs, indexes), False
    pairs = find_overlapping_pairs(text, np.flatnonzero(is_content))
    is_kept = is_visible.copy()
    is_kept[find_duplicate_glyphs(text, pairs)] = False
    kept_glyphs = glyphs.select(is_kept)
    raster_regions = find_raster_regions(page, drawings, text.boxes[is_content])
    breaks, clip_edges = find_token_breaks(text, is_visible, rulings)
    checkboxes: list[Token] = []
    is_skipped = (text.codes < ord(" ")) & text.is_empty  # such as InDesign's indent marker
    if not as_text:
        checkboxes, drawings = find_checkboxes(page, drawings, text.boxes[is_content])
        typed_rulings, is_typed = find_typed_rulings(text, is_content & is_kept)
        drawings = replace(drawings, rulings=drawings.rulings + typed_rulings + clip_edges)
        is_skipped |= is_typed
    glyphs = _mark_slanted(glyphs, is_skipped)  # the tokenizer skips a slanted glyph
    tokens = (
        *tokenize_slanted_headers(page, kept_glyphs),
        *tokenize(decode_symbols(glyphs.select(is_kept), text), breaks),
        *checkboxes,
    )
    return ParsedPage(
        number=page.number,
        kind=classify_page(page, text.boxes[is_content], raster_regions),
        rotation=page.frame.rotation,
        glyphs=kept_glyphs,
        hidden=glyphs.select(~is_visible),
        layout=_build_layout(page, kept_glyphs, tokens, drawings),
        raster_regions=raster_regions,
        glyph_defects=_find_glyph_defects(page, visibility, pairs, is_kept),
    )


def _find_glyph_defects(
    page: LoadedPage, visibility: Visibility, pairs: Array, is_kept: Array
) -> Mapping[int, GlyphDefect]:
    """Return the defects by index among the kept glyphs."""
    clipped = [*np.flatnonzero(visibility.is_clipped), *find_truncated_words(page.text, visibility)]
    defects: dict[int, GlyphDefect] = dict.fromkeys(clipped, "clipped")
    for index in find_overprinted_glyphs(page.text, pairs[:, is_kept[pairs].all(axis=0)]):
        defects[index] = "overprinted"
    kept_indexes = np.cumsum(is_kept) - 1
    return {int(kept_indexes[i]): defect for i, defect in defects.items() if is_kept[i]}


def _mark_slanted(glyphs: GlyphTable, rows: Array) -> GlyphTable:
    turns = glyphs.turns.copy()
    turns[rows] = SLANTED
    return replace(glyphs, turns=turns)


def _build_layout(
    page: LoadedPage, glyphs: GlyphTable, tokens: tuple[Token, ...], drawings: Drawings
) -> Layout:
    return Layout(
        width=page.box.width,
        height=page.box.height,
        tokens=tokens,
        rulings=tuple(drawings.rulings),
        fills=tuple(drawings.fills),
        curves=tuple(drawings.curves),
        pictures=tuple(drawings.pictures),
        tagged_tables=read_tagged_tables(page, glyphs, tokens),
    )
