"""Random changes to a labelled page that keep its labels true."""

from dataclasses import replace
from itertools import pairwise
from random import Random

from training.structure.ocr_noise import simulate_ocr
from training.structure.pages import LabelledPage

from pdfexorcist.model.geometry import Box
from pdfexorcist.model.layout import Layout, Token

_OCR_SHARE = 0.15


def augment_page(page: LabelledPage, random: Random, *, is_real: bool) -> LabelledPage:
    """Return `page` restyled. Generated pages vary already, so they only get OCR noise."""
    if is_real:
        layout = _stretch(page.layout, random.uniform(0.88, 1.15), random.uniform(0.92, 1.12))
        page = replace(page, layout=_restyle(layout, random))
    roll = random.random()
    if roll < _OCR_SHARE and page.turn == 0:
        return simulate_ocr(_sort_by_lines(page), random)
    return (
        _sort_by_lines(page)
        if roll < _OCR_SHARE + (0.12 if is_real else 0.04) and page.turn == 0
        else page
    )


def _stretch(layout: Layout, x_factor: float, y_factor: float) -> Layout:
    def scale(box: Box) -> Box:
        return Box(box.x0 * x_factor, box.top * y_factor, box.x1 * x_factor, box.bottom * y_factor)

    def move(token: Token) -> Token:
        box = scale(token.box)
        if token.turn % 2 == 0:
            box = box._replace(top=box.bottom - token.box.height)
        return token._replace(box=box)

    return replace(
        layout,
        width=layout.width * x_factor,
        height=layout.height * y_factor,
        tokens=tuple(map(move, layout.tokens)),
        rulings=tuple(ruling._replace(box=scale(ruling.box)) for ruling in layout.rulings),
        fills=tuple(fill._replace(box=scale(fill.box)) for fill in layout.fills),
        curves=tuple(map(scale, layout.curves)),
        pictures=tuple(map(scale, layout.pictures)),
    )


def _restyle(layout: Layout, random: Random) -> Layout:
    """Remove styling, since most tagged tables are fully ruled and most hard tables are not."""
    roll = random.random()
    if roll < 0.2:
        layout = replace(layout, rulings=tuple(each for each in layout.rulings if each.horizontal))
    elif roll < 0.32:
        layout = replace(layout, rulings=())
    elif roll < 0.37:
        kept = tuple(each for each in layout.rulings if not each.horizontal)
        layout = replace(layout, rulings=kept)
    if random.random() < 0.25:
        layout = replace(layout, fills=())
    if random.random() < 0.15:
        layout = replace(layout, tokens=tuple(t._replace(bold=False) for t in layout.tokens))
    return layout


def _sort_by_lines(page: LabelledPage) -> LabelledPage:
    """Replace the drawing order with the order of text lines across the page."""
    tokens = page.layout.tokens
    by_height = sorted(range(len(tokens)), key=lambda index: tokens[index].box.bottom)
    line_of = {by_height[0]: 0}
    for previous, index in pairwise(by_height):
        is_new = tokens[index].box.bottom - tokens[previous].box.bottom > 0.3 * tokens[index].size
        line_of[index] = line_of[previous] + is_new
    order = sorted(by_height, key=lambda index: (line_of[index], tokens[index].box.x0))
    layout = replace(page.layout, tokens=tuple(tokens[index] for index in order))
    return replace(page, layout=layout, labels=page.labels[order])
