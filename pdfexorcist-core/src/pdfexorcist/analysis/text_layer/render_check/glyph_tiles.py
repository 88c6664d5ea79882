"""Rendering of a page's glyphs to the tiles that the glyph classifier takes."""

import ctypes
from contextlib import closing
from functools import partial
from itertools import repeat

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium

from pdfexorcist.analysis.text_layer.loaded_page import LoadedPage
from pdfexorcist.analysis.text_layer.pdfium_calls import (
    collect_out_parameters,
    collect_return_values,
    get_address,
    iterate_row_addresses,
)
from pdfexorcist.analysis.text_layer.render_check.glyph_classifier import (
    PIXELS_PER_EM,
    TILE_ORIGIN_PX,
    TILE_SIDE_PX,
)
from pdfexorcist.model.box_arrays import Array, get_bounding_box, get_extents
from pdfexorcist.model.parsed_page import SLANTED

_MAX_EXTENT_ERROR_EM = 0.0006
_CROP_BLOCK_EM = 40  # the glyphs in a square of this side are cropped from one render
_MAX_TILES_PER_RENDER = 200


def render_glyph_tiles(page: LoadedPage, indexes: Array) -> Array:
    """Return a tile for each of the glyph `indexes`, in isolation where that is possible."""
    tiles = np.zeros((len(indexes), TILE_SIDE_PX, TILE_SIDE_PX), np.uint8)
    is_rendered = np.zeros(len(indexes), bool)
    for start in range(0, len(indexes), _MAX_TILES_PER_RENDER):
        batch = slice(start, start + _MAX_TILES_PER_RENDER)
        tiles[batch], is_rendered[batch] = _render_in_isolation(page, indexes[batch])
    is_cropped = ~is_rendered & (page.text.turns[indexes] != SLANTED)
    tiles[is_cropped] = crop_glyph_tiles(page, indexes[is_cropped])
    return tiles


def crop_glyph_tiles(page: LoadedPage, indexes: Array) -> Array:
    """Return tiles cropped from a render of the glyphs' own text objects.

    A tile can contain the overhang of a neighbour, but it never shows another glyph of the font.
    """
    text = page.text
    tiles = np.zeros((len(indexes), TILE_SIDE_PX, TILE_SIDE_PX), np.uint8)
    boxes = text.tight_boxes[indexes]
    sizes = 2 ** (np.round(8 * np.log2(text.sizes[indexes])) / 8)
    keys = np.column_stack([sizes, boxes[:, :2] // (_CROP_BLOCK_EM * sizes[:, None])])
    blocks: dict[tuple[float, ...], list[int]] = {}
    for position, key in enumerate(keys.tolist()):
        blocks.setdefault(tuple(key), []).append(position)
    for (size, _, _), positions in blocks.items():
        members = indexes[positions]
        objects = page.objects.find_indexes(text.object_handles[members]).tolist()
        area = get_bounding_box(boxes[positions]).expand(size / 8)
        bitmap = page.render_text(area, PIXELS_PER_EM / size, objects)
        edges = (bitmap.to_pixel_edges(boxes[positions]) + np.array([0, 0, 1, 1])).clip(0)
        for position, index, (x0, top, x1, bottom) in zip(
            positions, members.tolist(), edges.astype(int).tolist(), strict=True
        ):
            crop = np.rot90(bitmap.pixels[top:bottom, x0:x1] >> 24, text.turns[index])
            row = TILE_ORIGIN_PX[1] + round(text.get_upright_tight_box(index).top * bitmap.scale)
            row = min(max(row, 0), max(TILE_SIDE_PX - len(crop), 0))
            crop = crop[:TILE_SIDE_PX, :TILE_SIDE_PX]
            tiles[position, row : row + len(crop), : crop.shape[1]] = crop
    return tiles


def _render_in_isolation(page: LoadedPage, indexes: Array) -> tuple[Array, Array]:
    """Render the glyph that each font selects for each character, on one scratch page.

    A font can have two glyphs for one character. So the second result is the mask of the tiles
    whose glyph has the extents of the one on the page; the other tiles are empty.
    """
    text, height = page.text, TILE_SIDE_PX * len(indexes)
    extents = get_extents(text.tight_boxes[indexes]) / text.sizes[indexes, None]
    extents = np.where(text.turns[indexes, None] % 2, extents[:, ::-1], extents)
    objects = page.objects.find_indexes(text.object_handles[indexes])
    a, b, c, d = page.objects.read_matrices(objects).T[:4]
    # Undo the stretch and the shear of the text matrix, which change only the width.
    determinants = abs(a * d - b * c)
    extents[:, 0] = extents[:, 0] * determinants - extents[:, 1] * abs(a * c + b * d)
    extents[:, 0] /= (a * a + b * b).clip(1e-12)
    items = _create_text_objects(page, indexes)
    errors = abs(_measure_extents(items) - extents).max(axis=1)
    # The extents of slanted text are unknown, and it cannot be cropped either.
    is_rendered = errors < np.where(text.turns[indexes] == SLANTED, np.inf, _MAX_EXTENT_ERROR_EM)
    collect_return_values("FPDFPageObj_Destroy", items[~is_rendered].tolist(), dtype=object)
    positions = np.flatnonzero(is_rendered)
    matrices = np.tile(
        np.array([1, 0, 0, 1, TILE_ORIGIN_PX[0], 0], np.float32), (len(positions), 1)
    )
    matrices[:, 5] = height - positions * TILE_SIDE_PX - TILE_ORIGIN_PX[1]
    kept = items[is_rendered].tolist()
    collect_return_values("FPDFPageObj_TransformF", kept, iterate_row_addresses(matrices))
    pixels = np.zeros((height, TILE_SIDE_PX), np.uint32)
    with closing(pypdfium2.PdfDocument.new()) as document:
        scratch = document.new_page(TILE_SIDE_PX, height)
        scratch_handles = repeat(get_address(scratch.raw))
        collect_return_values("FPDFPage_InsertObject", scratch_handles, kept, dtype=object)
        bitmap = pdfium.FPDFBitmap_CreateEx(
            TILE_SIDE_PX, height, pdfium.FPDFBitmap_BGRA, pixels.ctypes.data, 4 * TILE_SIDE_PX
        )
        pdfium.FPDF_RenderPageBitmap(bitmap, scratch, 0, 0, TILE_SIDE_PX, height, 0, 0)
        pdfium.FPDFBitmap_Destroy(bitmap)
    return (pixels >> 24).astype(np.uint8).reshape(-1, TILE_SIDE_PX, TILE_SIDE_PX), is_rendered


def _create_text_objects(page: LoadedPage, indexes: Array) -> Array:
    """Return the handle of a new text object for each glyph, which the caller must dispose of."""
    text = page.text
    handles = text.font_handles[indexes].tolist()
    fonts = {handle: ctypes.cast(handle, pdfium.FPDF_FONT) for handle in set(handles)}
    create = partial(pdfium.FPDFPageObj_CreateTextObj, page.document.raw)
    items = np.array([get_address(create(fonts[handle], PIXELS_PER_EM)) for handle in handles])
    codes, is_unmapped = text.codes[indexes], text.is_unmapped[indexes]
    character_codes = codes[is_unmapped, None].astype(np.uint32)
    addresses = iterate_row_addresses(character_codes)
    collect_return_values(
        "FPDFText_SetCharcodes", items[is_unmapped].tolist(), addresses, repeat(1)
    )
    strings = [f"{code:c}\0".encode("utf-16-le") for code in codes[~is_unmapped].tolist()]
    collect_return_values("FPDFText_SetText", items[~is_unmapped].tolist(), strings)
    return items


def _measure_extents(items: Array) -> Array:
    """Return each width and height in ems, or infinity if the glyph does not fit in a tile."""
    bounds = collect_out_parameters("FPDFPageObj_GetBounds", len(items), items.tolist(), fields=4)
    left, bottom, right, top = bounds.T.astype(float)
    x, y = TILE_ORIGIN_PX
    fits = (np.minimum(x + left, y - top) >= 0) & (
        np.maximum(x + right, y - bottom) <= TILE_SIDE_PX
    )
    extents = np.column_stack([right - left, top - bottom]) / PIXELS_PER_EM
    return np.where(fits[:, None], extents, np.inf)
