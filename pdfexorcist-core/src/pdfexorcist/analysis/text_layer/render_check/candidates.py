"""Selection of the cells that need a render: those with a drawing inside or across their text."""

from collections.abc import Iterator, Sequence

import numpy as np

from pdfexorcist.analysis.text_layer.render_check.graphics import SIGN_MARGIN_EM, STRIKE_BAND_EM
from pdfexorcist.model.box_arrays import (
    Array,
    get_centres,
    get_extents,
    intersects,
    to_box_array,
)
from pdfexorcist.model.grid import Grid
from pdfexorcist.model.layout import Layout, Token
from pdfexorcist.model.parsed_page import ASCENT

_ADJACENT_SIGN_EM = 0.6
_MIN_CLEARANCE_PT = 0.5
_BATCH_SIZE = 100


def find_cells_with_graphics(layout: Layout, annotations: Array, grid: Grid, em: float) -> Array:
    """Return a mask of `grid.cells`. `em` is the table's median font size in points."""
    area = grid.box.expand(SIGN_MARGIN_EM * em)
    rulings = to_box_array(ruling.box for ruling in layout.rulings)
    fills = to_box_array(fill.box for fill in layout.fills)
    others = np.concatenate([to_box_array((*layout.curves, *layout.pictures)), annotations])
    rulings, fills, others = (boxes[intersects(boxes, area)] for boxes in (rulings, fills, others))
    lines = np.concatenate([rulings, fills[get_extents(fills).min(axis=1) < 0.5 * em]])
    cells = to_box_array(cell.box for cell in grid.cells)
    short_lines = np.tile(get_centres(rulings[get_extents(rulings).max(axis=1) < em]), 2)
    mask = _overlaps_any(cells, others)
    mask |= contains_any(cells, np.concatenate([rulings, short_lines, fills]))
    for turn in {layout.tokens[token].turn for cell in grid.cells for token in cell.tokens}:
        cell_indexes, tokens = zip(
            *(
                (index, layout.tokens[token])
                for index, cell in enumerate(grid.cells)
                for token in cell.tokens
                if layout.tokens[token].turn == turn
            ),
            strict=True,
        )
        lengths, thicknesses = get_extents(lines).T[:: -1 if turn % 2 else 1]
        parallel = np.concatenate([lines[lengths > thicknesses], others])
        mask[np.array(cell_indexes)[_overlaps_any(_get_strike_bands(tokens, turn), parallel)]] = (
            True
        )
    return np.asarray(mask)


def contains_any(boxes: Array, others: Array) -> Array:
    """Return the mask of the `boxes` that have one of `others` strictly inside."""
    mask = np.zeros(len(boxes), bool)
    inner = boxes + _MIN_CLEARANCE_PT * np.array([1, 1, -1, -1])
    for indexes, (x0, top, x1, bottom) in _iterate_batches(boxes, others):
        a, b, c, d = inner[indexes, :, None].transpose(1, 0, 2)
        mask[indexes] = ((x0 > a) & (x1 < c) & (top > b) & (bottom < d)).any(axis=1)
    return mask


def _overlaps_any(boxes: Array, others: Array) -> Array:
    mask = np.zeros(len(boxes), bool)
    for indexes, (x0, top, x1, bottom) in _iterate_batches(boxes, others):
        a, b, c, d = boxes[indexes, :, None].transpose(1, 0, 2)
        mask[indexes] = ((x1 > a) & (x0 < c) & (bottom > b) & (top < d)).any(axis=1)
    return mask


def _get_strike_bands(tokens: Sequence[Token], turn: int) -> Array:
    """Return the `STRIKE_BAND_EM` of each token, extended by the width of a sign."""
    boxes = to_box_array(token.box for token in tokens)
    sizes = np.array([token.size for token in tokens])
    upper, lower = ASCENT - STRIKE_BAND_EM[1], 1 - ASCENT + STRIKE_BAND_EM[0]
    inset = np.roll([-_ADJACENT_SIGN_EM, upper, -_ADJACENT_SIGN_EM, lower], turn) * (1, 1, -1, -1)
    return np.asarray(boxes + sizes[:, None] * inset)


def _iterate_batches(boxes: Array, others: Array) -> Iterator[tuple[Array, Array]]:
    """Yield batches of indexes into `boxes`, each with the edges of the `others` at its height."""
    if len(others):
        order = np.argsort(boxes[:, 1])
        for start in range(0, len(order), _BATCH_SIZE):
            indexes = order[start : start + _BATCH_SIZE]
            top, bottom = boxes[indexes, 1].min(), boxes[indexes, 3].max()
            yield indexes, others[(others[:, 3] > top) & (others[:, 1] < bottom)].T
