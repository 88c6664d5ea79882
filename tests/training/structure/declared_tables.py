"""Simulated tags and plugin hypotheses: the labelled tables, often with a typical fault.

Most real labels come from tags, so the arbiter would learn from real tags that they never err.
Plugins are unknown at training time.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from random import Random

from pdfexorcist.analysis.structure.oriented_page import OrientedPage
from pdfexorcist.analysis.structure.phrases import Word, find_lines
from pdfexorcist.model.geometry import enclose_boxes
from pdfexorcist.model.hypothesis import CellHypothesis, TableHypothesis

type Cells = list[CellHypothesis]

_SOURCES = {"structure-tree": (0.25, 0.3), "plugin": (0.15, 0.6)}
"""The share of pages on which each source proposes tables, and of its tables that have a fault."""
_ASKED_SHARE = 0.5
_SUBDIVISIONS = 4


def simulate_declared_tables(
    page: OrientedPage, tables: Sequence[Cells], doubtful: Sequence[Cells], random: Random
) -> list[TableHypothesis]:
    """`doubtful` are other recognisers' tables where the labels have none.

    Plugins are asked about just such regions, and often return a table wherever they are asked.
    """
    hypotheses = []
    for source, (page_share, fault_share) in _SOURCES.items():
        is_asked = source == "plugin" and bool(doubtful)
        if random.random() >= (_ASKED_SHARE if is_asked else page_share):
            continue
        proposed = [
            random.choice(_FAULTS)(page, cells, random) if random.random() < fault_share else cells
            for cells in tables
            if random.random() < 0.95
        ]
        if random.random() < fault_share / 3:
            proposed.append(_build_layout_table(page, tables, random))
        if is_asked:
            proposed.append(random.choice(_FAULTS)(page, random.choice(doubtful), random))
        for cells in filter(None, proposed):
            box = enclose_boxes(page.words_by_index[t].box for cell in cells for t in cell.tokens)
            hypotheses.append(
                TableHypothesis(
                    source=source, box=box.rotate(page.turn), cells=tuple(cells), turn=page.turn
                )
            )
    return hypotheses


def _regroup(
    page: OrientedPage, cells: Cells, locate: Callable[[CellHypothesis, Word], tuple[int, int]]
) -> Cells:
    """Return cells without spans, with each word at the row and column that `locate` gives."""
    tokens = defaultdict(list)
    for cell in cells:
        for token in cell.tokens:
            tokens[locate(cell, page.words_by_index[token])].append(token)
    return [CellHypothesis(row, col, 1, 1, tuple(each)) for (row, col), each in tokens.items()]


def _split_at_words(page: OrientedPage, cells: Cells, random: Random) -> Cells:
    columns = {random.choice(cells).col for _ in range(3)}

    def locate(cell: CellHypothesis, word: Word) -> tuple[int, int]:
        rank = min(cell.tokens.index(word.index), _SUBDIVISIONS - 1) * (cell.col in columns)
        return cell.row, cell.col * _SUBDIVISIONS + rank

    return _regroup(page, cells, locate)


def _split_at_lines(page: OrientedPage, cells: Cells, random: Random) -> Cells:
    def locate(cell: CellHypothesis, word: Word) -> tuple[int, int]:
        line = round((word.bottom - page.words_by_index[cell.tokens[0]].bottom) / word.size / 1.2)
        return cell.row * _SUBDIVISIONS + max(0, min(line, _SUBDIVISIONS - 1)), cell.col

    return _regroup(page, cells, locate)


def _merge_columns(page: OrientedPage, cells: Cells, random: Random) -> Cells:
    merged = random.choice(cells).col
    return _regroup(page, cells, lambda cell, _: (cell.row, cell.col - (cell.col == merged > 0)))


def _merge_rows(page: OrientedPage, cells: Cells, random: Random) -> Cells:
    merged = random.choice((1, random.choice(cells).row))
    return _regroup(page, cells, lambda cell, _: (cell.row - (cell.row == merged > 0), cell.col))


def _drop_first_row(page: OrientedPage, cells: Cells, random: Random) -> Cells:
    return [cell for cell in cells if cell.row]


def _add_surrounding_lines(page: OrientedPage, cells: Cells, random: Random) -> Cells:
    box = enclose_boxes(page.words_by_index[t].box for cell in cells for t in cell.tokens)
    reach, added = random.uniform(2, 6) * page.em, []
    shift = 10
    for first_row, (top, bottom) in (
        (0, (box.top - reach, box.top)),
        (shift + max(cell.row + cell.row_span for cell in cells), (box.bottom, box.bottom + reach)),
    ):
        lines = find_lines(page.find_phrases_between(top, bottom))[:shift]
        added += _list_phrases(lines, first_row)
    return [*added, *(cell._replace(row=cell.row + shift) for cell in cells)]


def _build_layout_table(page: OrientedPage, tables: Sequence[Cells], random: Random) -> Cells:
    """Return a table of consecutive text lines that are in no table."""
    used = {token for cells in tables for cell in cells for token in cell.tokens}
    lines = find_lines(phrase for phrase in page.phrases if phrase.words[0].index not in used)
    start = random.randrange(len(lines) + 1)
    return _list_phrases(lines[start : start + random.randint(2, 12)], 0)


def _list_phrases(lines: Sequence, first_row: int) -> Cells:
    return [
        CellHypothesis(row, col, 1, 1, tuple(word.index for word in phrase.words))
        for row, line in enumerate(lines, first_row)
        for col, phrase in enumerate(line.phrases)
    ]


_FAULTS = (
    _split_at_words,
    _split_at_lines,
    _merge_columns,
    _merge_rows,
    _drop_first_row,
    _add_surrounding_lines,
)
