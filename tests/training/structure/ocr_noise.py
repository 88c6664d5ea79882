"""A labelled page as the raster path would lay it out after OCR."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random
from statistics import median

import numpy as np
from training.structure.pages import CELL, TABLE, LabelledPage

from pdfexorcist.model.geometry import Box, enclose_boxes
from pdfexorcist.model.layout import Ruling, Token

_CONFUSIONS = dict(zip("0O1lI5S8B.,", "O0l1lS5B8,.", strict=True))
_SNAPPED_SIZE_RATIO = 0.14
_CROP_SHARE = 0.35


def simulate_ocr(page: LabelledPage, random: Random) -> LabelledPage:
    """Return `page`, whose tokens are in line order, with the faults of a scan or screenshot."""
    error_rate = random.choice((0, 0.02, 0.08))
    if page.labels[:, TABLE].max() >= 0 and random.random() < _CROP_SHARE:
        page = _crop_to_table(page, random)
    pairs = list(_degrade_tokens(_merge_words(page, random), error_rate, random))
    rulings = [
        part for each in page.layout.rulings for part in _break_ruling(each, error_rate, random)
    ]
    layout = replace(
        page.layout,
        tokens=tuple(token for token, _ in pairs),
        rulings=tuple(rulings),
        fills=tuple(
            each for each in page.layout.fills if sum(each.colour) < random.randint(550, 730)
        ),
        curves=page.layout.curves if random.random() < 0.5 else (),
    )
    return replace(page, layout=layout, labels=np.array([label for _, label in pairs]))


def _crop_to_table(page: LabelledPage, random: Random) -> LabelledPage:
    tables, layout = page.labels[:, TABLE], page.layout
    kept = np.flatnonzero(tables == random.choice(tables[tables >= 0].tolist()))
    box = enclose_boxes(layout.tokens[index].box for index in kept).expand(random.uniform(2, 8))

    def shift(other: Box) -> Box:
        return Box(*(edge - origin for edge, origin in zip(other, box[:2] * 2, strict=True)))

    def crop_shapes[Shape](shapes: tuple[Shape, ...]) -> tuple[Shape, ...]:
        near = (each for each in shapes if box.intersection_area(each.box.expand(1)))
        return tuple(each._replace(box=shift(each.box)) for each in near)

    cropped = replace(
        layout,
        width=box.width,
        height=box.height,
        tokens=crop_shapes(tuple(layout.tokens[index] for index in kept)),
        rulings=crop_shapes(layout.rulings),
        fills=crop_shapes(layout.fills),
        curves=(),
        pictures=(),
    )
    return replace(page, layout=cropped, labels=page.labels[kept])


def _merge_words(page: LabelledPage, random: Random) -> list[tuple[Token, np.ndarray]]:
    """Join some neighbouring words of one cell, as small type makes OCR do."""
    merge_rate, pairs = random.choice((0, 0, 0.15, 0.7)), []
    for token, label in zip(page.layout.tokens, page.labels, strict=True):
        last, last_label = pairs[-1] if pairs else (None, None)
        if (
            last
            and label[TABLE] == last_label[TABLE]
            and label[CELL] == last_label[CELL]
            and 0 <= token.box.x0 - last.box.x1 < 0.4 * token.size
            and abs(token.box.bottom - last.box.bottom) < 1
            and random.random() < merge_rate
        ):
            box = enclose_boxes([last.box, token.box])
            pairs[-1] = last._replace(text=last.text + token.text, box=box), label
        else:
            pairs.append((token, label))
    return pairs


def _degrade_tokens(
    pairs: list[tuple[Token, np.ndarray]], error_rate: float, random: Random
) -> Iterator[tuple[Token, np.ndarray]]:
    jitter, skew = random.uniform(0.01, 0.06), random.gauss(0, 0.001)
    usual_size, bold_recall = median(token.size for token, _ in pairs), random.choice((0, 0.7, 0.9))
    for index, (token, label) in enumerate(pairs):
        if index and len(token.text) == 1 and random.random() < error_rate:
            continue
        size = token.size * (random.choice((0.72, 1.2)) if random.random() < error_rate else 1)
        size = usual_size if abs(size / usual_size - 1) < _SNAPPED_SIZE_RATIO else size
        x0, top, x1, bottom = token.box
        bottom += random.gauss(0, jitter * size / 3) + skew * x0
        x0 += size * random.gauss(0.04, jitter / 2)
        x1 -= size * random.gauss(0.04, jitter / 2)
        text = token.text
        if random.random() < error_rate:
            misread = (_CONFUSIONS.get(c, c) if random.random() < 0.4 else c for c in text)
            text = "?" if random.random() < 0.3 else "".join(misread)
        box = Box(x0, top if token.turn else bottom - size, max(x1, x0 + 0.5), bottom)
        is_bold = random.random() < (bold_recall if token.bold else error_rate / 2)
        yield Token(text, box, size, token.turn, is_bold), label


def _break_ruling(ruling: Ruling, error_rate: float, random: Random) -> Iterator[Ruling]:
    """Yield `ruling` thickened, now and then with a piece missing or not at all."""
    if random.random() < error_rate:
        return
    axis = 0 if ruling.horizontal else 1
    edges = list(ruling.box)
    edges[3 - axis] += random.uniform(0, 0.8)
    start, end = edges[axis], edges[axis + 2]
    parts = [(start, end)]
    if random.random() < 2 * error_rate:
        cut = random.uniform(start, end)
        parts = [(start, cut - 0.08 * (end - start)), (cut + 0.08 * (end - start), end)]
    for edges[axis], edges[axis + 2] in parts:
        if edges[axis] < edges[axis + 2]:
            yield Ruling(Box(*edges))
