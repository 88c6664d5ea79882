"""Separate stacked tables where the header of an upper one is printed again."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, takewhile

import numpy as np

from pdfexorcist.analysis.structure.learned.network import IN_TABLE, IS_HEADER
from pdfexorcist.analysis.structure.learned.prediction import Prediction
from pdfexorcist.analysis.structure.oriented_page import OrientedPage
from pdfexorcist.analysis.structure.phrases import Word
from pdfexorcist.model.geometry import enclose_boxes
from pdfexorcist.model.hypothesis import CellHypothesis, TableHypothesis
from pdfexorcist.model.text_patterns import is_numeric_or_placeholder

type Row = list[CellHypothesis]

_MAX_OFFSET_POINTS = 2.0
_MIN_BODY_ROWS = 2


def find_repeated_header_tokens(prediction: Prediction) -> frozenset[int]:
    """Return the words that repeat a word of a header above them, at the same x."""
    nodes = prediction.graph.nodes
    headers: dict[str, list[Word]] = defaultdict(list)
    for index in np.flatnonzero(prediction.node_logits[:, [IN_TABLE, IS_HEADER]].min(1) > 0):
        for word in nodes[index]:
            headers[word.text].append(word)
    return frozenset(
        word.index
        for node in nodes
        for word in node
        for header in headers.get(word.text, ())
        if header.bottom < word.top and abs(header.x0 - word.x0) < _MAX_OFFSET_POINTS
    )


def split_stacked_tables(
    hypothesis: TableHypothesis, page: OrientedPage, repeated: frozenset[int]
) -> Iterator[TableHypothesis]:
    """Yield the parts of `hypothesis`, whose cells are in row-major order.

    A part starts at a row whose column headers are all `repeated`. The titles between two parts
    are in neither, so that they become captions.
    """
    rows = [list(row) for _, row in groupby(hypothesis.cells, lambda cell: cell.row)]
    starts = list(_find_header_rows(rows, page, repeated)) if repeated else []
    if not starts:
        yield hypothesis
        return
    for start, stop in zip([0, *starts], [*starts, len(rows)], strict=True):
        part = rows[start:stop]
        while stop < len(rows) and not part[-1][-1].col:
            part.pop()
        if start:
            part[0] = _remove_title_words(part[0], page)
        cells = tuple(cell for row in part for cell in row)
        box = enclose_boxes(page.words_by_index[t].box for cell in cells for t in cell.tokens)
        yield replace(
            hypothesis,
            cells=cells,
            box=box.rotate(page.turn),
            header_rows=None if start else hypothesis.header_rows,
        )


def count_repeated_rows(
    cells: Sequence[CellHypothesis], page: OrientedPage, repeated: frozenset[int]
) -> int:
    """Return the number of leading rows of `cells` whose column headers are all `repeated`."""
    rows = (list(row) for _, row in groupby(cells, lambda cell: cell.row))
    return sum(1 for _ in takewhile(lambda row: _is_repeated_header(row, page, repeated), rows))


def _is_repeated_header(row: Row, page: OrientedPage, repeated: frozenset[int]) -> bool:
    tokens = [token for cell in row if cell.col for token in cell.tokens]
    return repeated.issuperset(tokens) and not all(
        is_numeric_or_placeholder(page.words_by_index[token].text) for token in tokens
    )


def _find_header_rows(
    rows: Sequence[Row], page: OrientedPage, repeated: frozenset[int]
) -> Iterator[int]:
    """Yield the index of each row of `repeated` headers that lies between two bodies."""
    body_row_count = spanned_until = 0
    for index, row in enumerate(rows[:-1]):
        if not row[-1].col:
            continue
        if not _is_repeated_header(row, page, repeated):
            body_row_count += 1
        elif body_row_count >= _MIN_BODY_ROWS and row[0].row >= spanned_until:
            body_row_count = 0
            yield index
        spanned_until = max(spanned_until, *(cell.row + cell.row_span for cell in row))


def _remove_title_words(row: Row, page: OrientedPage) -> Row:
    """Leave out the first cell of a header `row` if all of it lies above the other cells."""
    words = page.words_by_index
    top = min(words[token].top for cell in row if cell.col for token in cell.tokens)
    is_title = all(words[token].centre_y < top for token in row[0].tokens)
    return row[1:] if is_title else row
