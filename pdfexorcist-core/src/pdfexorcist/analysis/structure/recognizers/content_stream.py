"""Tables that the content stream draws cell by cell, as word processors and spreadsheets do.

In drawing order, the lines of a cell go down, the cells of a row go right, and a row ends with a
return to the left. This recogniser uses no rulings.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pdfexorcist.analysis.structure.oriented_page import OrientedPage
from pdfexorcist.analysis.structure.phrases import Phrase
from pdfexorcist.model.geometry import Box, enclose_boxes
from pdfexorcist.model.hypothesis import CellHypothesis, TableHypothesis
from pdfexorcist.model.text_patterns import is_list_marker, is_numeric_or_placeholder

SOURCE = "content_stream"
_MAX_LINE_GAP_EMS = 1.3
_MAX_ROW_GAP_EMS = 3.5
_MAX_SECTION_ROWS = 2
"""Consecutive rows of one cell that may lie inside a table."""
_MAX_SECTION_LINES = 2
_MIN_ROW_COUNT = 3
_MIN_ALIGNED_FRACTION = 0.8
"""The fraction of cells that must lie in exactly one column."""


@dataclass(slots=True)
class _Cell:
    phrases: list[Phrase]
    box: Box

    def add_phrase(self, phrase: Phrase) -> None:
        self.phrases.append(phrase)
        self.box = enclose_boxes([self.box, _get_box(phrase)])


type _Row = list[_Cell]


def propose_tables(page: OrientedPage) -> list[TableHypothesis]:
    """Return a hypothesis for each run of rows in drawing order whose cells form columns."""
    phrases = sorted(page.phrases, key=lambda phrase: phrase.words[0].index)
    runs = _split_runs(_find_rows(phrases, page.em), page.em)
    return [table for run in runs if (table := _create_hypothesis(run, page.turn))]


def _get_box(phrase: Phrase) -> Box:
    return Box(phrase.x0, phrase.top, phrase.x1, phrase.bottom)


def _is_continuation(row: _Row, phrase: Phrase, following: Phrase | None) -> bool:
    """Return whether `phrase` continues the last cell of `row`."""
    box, last = row[-1].box, row[-1].phrases[-1]
    if abs(phrase.centre_y - last.centre_y) < phrase.size / 2:
        is_justified = len(row[-1].phrases) > 1 and phrase.x1 < box.x1 + phrase.size
        is_item = is_list_marker(last.text) and not last.text[0].isdigit()
        return phrase.x0 > last.x0 and (is_justified or is_item)
    if not -phrase.size / 2 < phrase.top - last.bottom < _MAX_LINE_GAP_EMS * phrase.size:
        return False
    if phrase.x0 > box.x1 or phrase.x1 < box.x0:
        return False
    if len(row) > 1:
        return phrase.x0 > row[-2].box.x1 and not (
            is_numeric_or_placeholder(phrase.text) and is_numeric_or_placeholder(last.text)
        )
    # In a first cell, a new line is a new row if the next cell starts on it and not above it.
    starts_row = (
        following is not None and following.x0 > phrase.x1 and following.top > last.centre_y
    )
    return phrase.text[0].islower() or (not starts_row and phrase.bold == last.bold)


def _find_rows(phrases: Sequence[Phrase], em: float) -> list[_Row]:
    rows: list[_Row] = []
    for phrase, following in zip(phrases, [*phrases[1:], None], strict=False):
        if rows and _is_continuation(rows[-1], phrase, following):
            rows[-1][-1].add_phrase(phrase)
            continue
        cell = _Cell([phrase], _get_box(phrase))
        if rows and phrase.x0 >= rows[-1][-1].box.x1 - 1:
            box = enclose_boxes(other.box for other in rows[-1])
            if box.top - _MAX_ROW_GAP_EMS * em < phrase.centre_y < box.bottom + em / 2:
                rows[-1].append(cell)
                continue
        rows.append([cell])
    return rows


def _split_runs(rows: Sequence[_Row], em: float) -> Iterator[list[_Row]]:
    """Yield runs of vertically adjacent rows that start and end with a row of several cells."""
    run: list[_Row] = []
    sections: list[_Row] = []
    previous = Box(0, 0, 0, 0)
    for row in rows:
        box = enclose_boxes(cell.box for cell in row)
        is_adjacent = previous.top - em < box.top < previous.bottom + _MAX_ROW_GAP_EMS * em
        is_prose = len(row) == 1 and (
            len(row[0].phrases) > _MAX_SECTION_LINES or len(sections) == _MAX_SECTION_ROWS
        )
        if is_prose or not is_adjacent:
            yield run
            run, sections = [], []
        if len(row) > 1:
            run += [*sections, row]
            sections = []
        elif run:
            sections.append(row)
        previous = box
    yield run


def _find_columns(rows: Sequence[_Row]) -> list[tuple[float, float]]:
    """Return disjoint x intervals. A cell that overlaps two of them spans both."""
    columns: list[tuple[float, float]] = []
    for row in sorted(rows, key=len, reverse=True):
        for cell in row if len(row) > 1 else ():
            x0, x1 = cell.box.x0, cell.box.x1
            cols = _find_overlapped_columns(columns, cell.box)
            if len(cols) == 1:
                x0, x1 = min(x0, columns[cols.start][0]), max(x1, columns[cols.start][1])
            if len(cols) < 2:
                columns[cols.start : cols.stop] = [(x0, x1)]
    return columns


def _find_overlapped_columns(columns: Sequence[tuple[float, float]], box: Box) -> range:
    start = bisect_right(columns, box.x0, key=lambda column: column[1])
    return range(start, bisect_left(columns, box.x1, key=lambda column: column[0]))


def _create_hypothesis(rows: Sequence[_Row], turn: int) -> TableHypothesis | None:
    full_rows = [row for row in rows if len(row) > 1]
    is_list = all(len(row) == 2 and is_list_marker(row[0].phrases[0].text) for row in full_rows)
    if len(full_rows) < _MIN_ROW_COUNT or is_list:
        return None
    columns = _find_columns(rows)
    cells: list[CellHypothesis] = []
    for index, row in enumerate(rows):
        for cell in row:
            cols = _find_overlapped_columns(columns, cell.box)
            col = min(cols.start, len(columns) - 1)
            tokens = tuple(word.index for phrase in cell.phrases for word in phrase.words)
            if cells and cells[-1].row == index and cells[-1].col + cells[-1].col_span > col:
                previous = cells.pop()
                col, tokens = previous.col, previous.tokens + tokens
            cells.append(CellHypothesis(index, col, 1, max(1, cols.stop - col), tokens))
    aligned_count = sum(cell.col_span == 1 for cell in cells)
    if len(columns) < 2 or aligned_count < _MIN_ALIGNED_FRACTION * sum(map(len, rows)):
        return None
    box = enclose_boxes(cell.box for row in rows for cell in row)
    return TableHypothesis(
        source=SOURCE,
        box=box.rotate(turn),
        cells=tuple(cells),
        turn=turn,
    )
