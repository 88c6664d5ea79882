"""A spatial index of a page's tokens and glyphs, with the cell that owns each.

It is sent to a worker for each engine, so it is stored by column, and objects are built on demand.
"""

import pickle
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, chain, compress, count, pairwise, repeat
from operator import ne
from typing import NamedTuple, cast

import numpy as np

from pdfexorcist.model.box_arrays import (
    Array,
    find_intersected_areas,
    get_centres,
    intersects,
    to_box_array,
)
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.glyph_table import GlyphTable
from pdfexorcist.model.grid import CellId, Grid, index_cells
from pdfexorcist.model.layout import Token
from pdfexorcist.model.parsed_page import ParsedPage
from pdfexorcist.model.text import is_unmapped_character, to_matching_form

type IndexedGlyph = tuple[str, str, float, float]
"""A glyph's matching form, its text in a reading, and the x and y of its centre."""
type _Band = tuple[list[float], list[tuple[float, int, int]]]
"""The x of glyph centres in ascending order; and each one's y, token and index in that token."""
OVERHANG_POINTS = 24.0
"""How far a word of a table may extend beyond the table's box."""
BAND_POINTS = 32
CENTRE_TOLERANCE_EMS = 0.45
MIN_CENTRE_TOLERANCE_POINTS, MAX_CENTRE_TOLERANCE_POINTS = 0.5, 16.0
"""The larger is half a band, so that a word's token is in one of two bands."""
_MAX_BAND_COUNT = 2**20


class IndexedToken(NamedTuple):
    """A token, or a glyph that belongs to none."""

    x: float
    y: float
    size: float
    turn: int
    glyphs: tuple[IndexedGlyph, ...]
    cell_id: CellId | None
    is_hidden: bool


class _TokenColumns(NamedTuple):
    matching_texts: list[str]
    centres: Array
    sizes: Array
    turns: Array
    visible_count: int
    """The hidden ones follow the visible ones."""
    glyph_offsets: list[int]
    """The start of each token's rows in `_GlyphColumns`, and the end of the last one's."""


class _GlyphColumns(NamedTuple):
    matching_texts: list[str]
    texts: list[str]
    centres: Array


@dataclass(frozen=True, eq=False)
class GlyphIndex:
    grid_boxes: Sequence[Box]
    pickled_grids: bytes
    """Unpickled on first use, since only a reading without positions is aligned with them."""
    _tokens: _TokenColumns
    _glyphs: _GlyphColumns
    _cells: list[tuple[tuple[int, ...], list[int], tuple[bool, ...], str]]
    """The identifier, token indexes, spaces and exact reading of each cell that has tokens."""
    _cell_ids: Array
    """The identifier of every cell, blank ones too, in the order of `_cell_boxes`."""
    _cell_boxes: Array
    _built_tokens: dict[int, IndexedToken] = field(default_factory=dict)
    _built_bands: dict[int, _Band] = field(default_factory=dict)
    _cells_by_band: dict[int, Array] = field(default_factory=dict)

    @cached_property
    def grids(self) -> Sequence[Grid]:
        return cast(Sequence[Grid], pickle.loads(self.pickled_grids))

    @cached_property
    def cell_texts(self) -> dict[CellId, str]:
        """The exact reading of each cell with tokens: its text before symbols are identified."""
        return {tuple.__new__(CellId, key): text for key, _, _, text in self._cells}

    @cached_property
    def tokens_by_cell(self) -> dict[CellId, list[int]]:
        """The token indexes of each cell in `cell_texts`, in reading order."""
        return dict(zip(self.cell_texts, [cell[1] for cell in self._cells], strict=True))

    @cached_property
    def spaces_by_cell(self) -> dict[CellId, tuple[bool, ...]]:
        """`GridCell.spaces` of each cell in `cell_texts`."""
        return dict(zip(self.cell_texts, [cell[2] for cell in self._cells], strict=True))

    @cached_property
    def cells_by_token(self) -> dict[int, CellId]:
        """The first cell of each token that is in any."""
        cells = reversed(self.tokens_by_cell.items())
        return {token: cell_id for cell_id, tokens in cells for token in tokens}

    @cached_property
    def regions(self) -> list[Box]:
        """The areas in which a word can belong to a table."""
        return _get_regions(self.grid_boxes)

    @property
    def has_hidden_text(self) -> bool:
        return self._tokens.visible_count < len(self._tokens.sizes)

    def get_token(self, index: int) -> IndexedToken:
        if (token := self._built_tokens.get(index)) is None:
            tokens, (matching_texts, texts, centres) = self._tokens, self._glyphs
            rows = slice(*tokens.glyph_offsets[index : index + 2])
            x, y = tokens.centres[index].tolist()
            xs, ys = centres[rows].T.tolist()
            token = self._built_tokens[index] = IndexedToken(
                x,
                y,
                tokens.sizes.item(index),
                tokens.turns.item(index),
                tuple(zip(matching_texts[rows], texts[rows], xs, ys, strict=True)),
                self.cells_by_token.get(index),
                index >= tokens.visible_count,
            )
        return token

    def find_tokens(self, matching_texts: Sequence[str], centres: Array) -> Array:
        """Return the nearest visible token with each text whose centre is near, or -1 for none."""
        text_ids, order, keys, tolerances = self._token_lookup
        word_ids = np.fromiter(map(text_ids.get, matching_texts, repeat(-1)), int)
        (xs, ys), reach = centres.T, tolerances.max(initial=0)
        bands = _build_band_keys(word_ids, np.array([ys - reach, ys + reach]))
        lows, highs = (np.searchsorted(keys, bands + 1j * x) for x in (xs - reach, xs + reach))
        highs[1] = np.where(bands[0] == bands[1], lows[1], highs[1])
        counts = (highs - lows).ravel()
        ranges = np.repeat(np.arange(len(counts)), counts)
        tokens = order[np.arange(len(ranges)) + (highs.ravel() - counts.cumsum())[ranges]]
        words = np.tile(np.arange(len(xs)), 2)[ranges]
        offsets = abs(self._tokens.centres[tokens] - centres[words])
        distances = np.maximum(offsets[:, 0], offsets[:, 1]) / tolerances[tokens]
        near = np.flatnonzero(distances < 1)
        near = near[np.lexsort((tokens[near], distances[near]))]
        matched_words, firsts = np.unique(words[near], return_index=True)
        nearest = np.full(len(xs), -1)
        nearest[matched_words] = tokens[near[firsts]]
        return nearest

    def find_glyphs(self, box: Box) -> Iterator[tuple[int, int]]:
        """Yield the token index and glyph index of each glyph whose centre is in `box`."""
        for xs, entries in map(self._get_band, _get_bands(box)):
            for y, token, glyph in entries[bisect_left(xs, box.x0) : bisect_right(xs, box.x1)]:
                if box.top <= y <= box.bottom:
                    yield token, glyph

    def find_cell(self, x: float, y: float) -> CellId | None:
        if (band := int(y // BAND_POINTS)) not in self._cells_by_band:
            area = Box(-np.inf, band * BAND_POINTS, np.inf, (band + 1) * BAND_POINTS)
            self._cells_by_band[band] = np.flatnonzero(intersects(self._cell_boxes, area))
        rows = self._cells_by_band[band]
        rows = rows[intersects(self._cell_boxes[rows], Box(x, y, x, y))]
        return CellId(*self._cell_ids[rows[0]].tolist()) if len(rows) else None

    @cached_property
    def _token_lookup(self) -> tuple[dict[str, int], Array, Array, Array]:
        """Each text's number, the visible tokens in key order, their keys, and all tolerances.

        A key is complex, which NumPy sorts by the real part (text and band) and then by x.
        """
        texts, centres, sizes, _, visible_count, _ = self._tokens
        text_ids = dict(zip(texts[:visible_count], count()))
        ids = np.fromiter(map(text_ids.get, texts[:visible_count]), int)
        xs, ys = centres[:visible_count].T
        keys = _build_band_keys(ids, ys) + 1j * xs
        order = np.argsort(keys)
        limits = MIN_CENTRE_TOLERANCE_POINTS, MAX_CENTRE_TOLERANCE_POINTS
        return text_ids, order, keys[order], (CENTRE_TOLERANCE_EMS * sizes).clip(*limits)

    @cached_property
    def _glyph_lookup(self) -> tuple[Array, Array]:
        """Each glyph's band, and `glyph_offsets` as an array."""
        return self._glyphs.centres[:, 1] // BAND_POINTS, np.array(self._tokens.glyph_offsets)

    def _get_band(self, band: int) -> _Band:
        if band not in self._built_bands:
            bands, offsets = self._glyph_lookup
            rows = np.flatnonzero(bands == band)
            rows = rows[np.argsort(self._glyphs.centres[rows, 0])]
            tokens = np.searchsorted(offsets, rows, side="right") - 1
            xs, ys = self._glyphs.centres[rows].T.tolist()
            entries = zip(ys, tokens.tolist(), (rows - offsets[tokens]).tolist(), strict=True)
            self._built_bands[band] = xs, list(entries)
        return self._built_bands[band]


def build_glyph_index(page: ParsedPage, grids: Sequence[Grid]) -> GlyphIndex:
    """Index the visible and hidden glyphs of `page` that are in or near `grids`."""
    grid_boxes, all_tokens = [grid.box for grid in grids], page.layout.tokens
    all_cells = index_cells(grids)
    cells = {cell_id: cell for cell_id, cell in all_cells.items() if cell.tokens}
    regions = _get_regions(grid_boxes)
    boxes = to_box_array(token.box for token in all_tokens)
    is_indexed = find_intersected_areas(boxes, regions) >= 0
    is_indexed[[token for cell in cells.values() for token in cell.tokens]] = True
    tokens = list(compress(all_tokens, is_indexed.tolist()))

    glyphs = page.glyphs.concatenate(page.hidden)
    is_loose = find_intersected_areas(np.tile(get_centres(glyphs.boxes), 2), regions) >= 0
    is_loose[list(chain.from_iterable(token.glyphs for token in all_tokens))] = False
    loose_rows = np.flatnonzero(is_loose)
    token_rows = np.fromiter(chain.from_iterable(token.glyphs for token in tokens), int)
    indexed = _index_glyphs(glyphs.select(np.append(token_rows, loose_rows)), tokens)
    offsets = [0, *accumulate([len(token.glyphs) for token in tokens] + [1] * len(loose_rows))]
    columns = _TokenColumns(
        ["".join(indexed.matching_texts[start:end]) for start, end in pairwise(offsets)],
        get_centres(np.concatenate([boxes[is_indexed], glyphs.boxes[loose_rows]])),
        np.append([token.size for token in tokens], glyphs.sizes[loose_rows]),
        np.append([token.turn for token in tokens], glyphs.turns[loose_rows]).astype(int),
        len(tokens) + int(is_loose[: len(page.glyphs)].sum()),
        offsets,
    )

    readings = ["".join(indexed.texts[start:end]) for start, end in pairwise(offsets)]
    altered = {index for index, token in enumerate(tokens) if token.text != readings[index]}
    new_indexes = (np.cumsum(is_indexed) - 1).tolist()
    cell_rows = []
    for cell_id, cell in cells.items():
        members, text = [new_indexes[token] for token in cell.tokens], cell.text
        if not altered.isdisjoint(members):
            text = "".join(" " * n + readings[i] for n, i in zip(cell.spaces, members, strict=True))
        cell_rows.append((tuple(cell_id), members, cell.spaces, text))
    ids = np.fromiter(chain.from_iterable(all_cells), int).reshape(-1, len(CellId._fields))
    cell_boxes = to_box_array(cell.box for cell in all_cells.values())
    return GlyphIndex(grid_boxes, pickle.dumps(grids), columns, indexed, cell_rows, ids, cell_boxes)


def _index_glyphs(glyphs: GlyphTable, tokens: Sequence[Token]) -> _GlyphColumns:
    """`glyphs` are those of `tokens` in order, and then any that are in no token."""
    layer_text = glyphs.text
    forms = {char: to_matching_form(char) for char in set(layer_text)}
    matching_texts = list(map(forms.__getitem__, layer_text))
    texts = list(chain.from_iterable(token.chars for token in tokens))
    for row in list(compress(count(), map(ne, texts, layer_text, strict=False))):
        if _is_identified_symbol(layer_text[row], texts[row]):
            texts[row] = matching_texts[row]
    texts += [""] * (len(glyphs) - len(texts))
    return _GlyphColumns(matching_texts, texts, get_centres(glyphs.boxes))


def _is_identified_symbol(layer_text: str, token_text: str) -> bool:
    """Whether `token_text` comes from the glyph's shape or font name, which no engine reads."""
    if not token_text:
        return False
    if is_unmapped_character(layer_text):
        return True
    spelling = to_matching_form(token_text).replace("−", "-")
    return layer_text.isascii() and to_matching_form(layer_text) not in spelling


def _build_band_keys(text_ids: Array, ys: Array) -> Array:
    return np.asarray(text_ids * _MAX_BAND_COUNT + (ys // BAND_POINTS).clip(0, _MAX_BAND_COUNT - 1))


def _get_regions(grid_boxes: Sequence[Box]) -> list[Box]:
    return [box.expand(OVERHANG_POINTS) for box in grid_boxes]


def _get_bands(box: Box) -> range:
    return range(int(box.top // BAND_POINTS), int(box.bottom // BAND_POINTS) + 1)
