"""Derive table labels for one page from its structure tree, and reject unreliable ones.

The recogniser only needs the tags to be consistent with the page. A label must also be complete,
so these checks are stricter: every table on the page is tagged, and is tagged cell by cell.
"""

import re
from collections import defaultdict
from contextlib import suppress
from itertools import pairwise, takewhile
from typing import NamedTuple

from pdfexorcist.analysis.structure.recognizers.structure_tree import build_hypothesis
from pdfexorcist.analysis.structure.recognizers.tag_grid import InvalidTagsError
from pdfexorcist.model.geometry import enclose_boxes
from pdfexorcist.model.layout import Layout

from .labels import LEADER_PATTERN, LabelError, build_cell_label, group_lines
from .tag_columns import rebuild_columns

MIN_TAGGED_SHARE = 0.7  # of a page's tokens
MIN_TOKEN_COUNT = 25
MIN_FILLED_SHARE = 0.3  # of a table's grid positions
MAX_CELL_TOKEN_COUNT = 150
MAX_UNREADABLE_SHARE = 0.05  # of a page's tokens
SEGMENT_GAP = 1.3  # ems; a wider gap on a line separates two segments
CELL_INTERNAL_GAP = 2.5  # ems
REPEATED_HEADER_DISTANCE = 3.5  # ems above a table
ALIGNMENT_TOLERANCE = 2.5  # points
MIN_PROSE_WORD_COUNT = 5  # in a segment
MIN_NOTE_WORD_COUNT = 12
NUMBER_PATTERN = re.compile(r"[(\-–−+$€£<>]*\d[\d.,/:\-]*[%)*]*")
UNREADABLE_PATTERN = re.compile(r"[\x00-\x1f\ufffd]")
LIST_MARKER_PATTERN = re.compile(r"\W|o|\(?(\d{1,3}(\.\d+)*|[a-zA-Z]|[ivxIVX]+)[.)]|\[\d+\]")


class TaggedPage(NamedTuple):
    layout: Layout
    untagged_tokens: frozenset[int]
    """Indexes of the tokens that are artifacts or are outside marked content."""


def label_page(page):
    """Return the table labels of `page`. Raises `LabelError` if they would be unreliable."""
    layout = page.layout
    token_count = len(layout.tokens)
    if token_count < MIN_TOKEN_COUNT:
        raise LabelError("too little text")
    if len(page.untagged_tokens) > (1 - MIN_TAGGED_SHARE) * token_count:
        raise LabelError("mostly untagged text")
    unreadable = [token for token in layout.tokens if UNREADABLE_PATTERN.search(token.text)]
    if len(unreadable) > MAX_UNREADABLE_SHARE * token_count:
        raise LabelError("unreadable text")
    tables, table_tokens = [], set()
    for table in layout.tagged_tables:
        if sum(bool(cell.tokens) for row in table.rows for cell in row) <= 1:
            continue  # a text box
        hypothesis = _build_valid_hypothesis(layout, table)
        indexes = {index for cell in hypothesis.cells for index in cell.tokens}
        if indexes & table_tokens:
            raise LabelError("nested tables")
        table_tokens |= indexes
        tables.append(_label_table(page, hypothesis, indexes))
    _reject_untagged_table(layout, set(range(token_count)) - table_tokens, tables)
    return tables


def _build_valid_hypothesis(layout, table):
    with suppress(InvalidTagsError):
        return build_hypothesis(layout, table)
    try:
        return build_hypothesis(layout, rebuild_columns(layout, table))
    except InvalidTagsError as error:
        raise LabelError(str(error)) from None


def _label_table(page, hypothesis, indexes):
    layout = page.layout
    for index, token in enumerate(layout.tokens):
        is_inside = hypothesis.box.contains(*token.box.centre) and token.turn >= 0
        if is_inside and index not in indexes and not LEADER_PATTERN.fullmatch(token.text):
            raise LabelError("other text inside the table")
    _reject_repeated_header(page, hypothesis)
    _reject_adjacent_row(layout, hypothesis)
    _reject_coarse_cells(layout, hypothesis)
    _reject_title_rows(hypothesis)
    cells = [
        build_cell_label(layout, cell.tokens, cell.row, cell.col, cell.row_span, cell.col_span)
        for cell in hypothesis.cells
    ]
    row_count = max(cell["row"] + cell["row_span"] for cell in cells)
    column_count = max(cell["col"] + cell["col_span"] for cell in cells)
    filled = sum(cell["row_span"] * cell["col_span"] for cell in cells)
    if filled < MIN_FILLED_SHARE * row_count * column_count:
        raise LabelError("a sparse grid")
    _reject_list(layout, hypothesis, cells, column_count)
    is_header_known = _is_header_plausible(layout, hypothesis, cells, column_count)
    for cell in cells:
        cell["header"] = is_header_known and cell["row"] < hypothesis.header_rows
    return {"page": 1, "header_known": is_header_known, "cells": cells}


def _split_segments(line, gap):
    """Split the tokens of one line wherever the space between two exceeds `gap` ems."""
    segments = [[line[0]]]
    for before, token in pairwise(line):
        if token.box.x0 - before.box.x1 > gap * token.size:
            segments.append([])
        segments[-1].append(token)
    return segments


def _get_upright_tokens(layout, indexes, turn):
    tokens = (layout.tokens[index] for index in indexes)
    return [
        token._replace(box=token.box.rotate(-turn), turn=0)
        for token in tokens
        if token.turn == turn and not LEADER_PATTERN.fullmatch(token.text)
    ]


def _reject_repeated_header(page, hypothesis):
    """Word marks the header that it repeats on each page as an artifact, outside the table."""
    box = hypothesis.box.rotate(-hypothesis.turn)
    for token in _get_upright_tokens(page.layout, page.untagged_tokens, hypothesis.turn):
        distance = box.top - token.box.bottom
        is_above = -1 < distance < REPEATED_HEADER_DISTANCE * token.size
        if is_above and box.x0 < token.box.centre[0] < box.x1 and hypothesis.header_rows is None:
            raise LabelError("untagged text above the table")


def _reject_adjacent_row(layout, hypothesis):
    """Reject a table with a line of several segments, which no table holds, just above it."""
    box = hypothesis.box.rotate(-hypothesis.turn)
    tagged = {
        i for t in layout.tagged_tables for row in t.rows for cell in row for i in cell.tokens
    }
    above = [
        token
        for token in _get_upright_tokens(
            layout, set(range(len(layout.tokens))) - tagged, hypothesis.turn
        )
        if box.x0 < token.box.centre[0] < box.x1
        and -1 < box.top - token.box.bottom < REPEATED_HEADER_DISTANCE * token.size
    ]
    for line in group_lines(above)[-1:]:
        segments = _split_segments(line, CELL_INTERNAL_GAP)
        if len(segments) > 1 and not re.match(r"[\d.]+$|Tab", segments[0][0].text):
            raise LabelError("probably a row above the table")


def _reject_coarse_cells(layout, hypothesis):
    """Reject cells that hold several printed rows or columns, or a page's running text."""
    stacked_counts = defaultdict(int)
    for cell in hypothesis.cells:
        if len(cell.tokens) > MAX_CELL_TOKEN_COUNT:
            raise LabelError("a cell of running text")
        lines = group_lines(_get_upright_tokens(layout, cell.tokens, hypothesis.turn))
        for line in lines:
            segments = _split_segments(line, CELL_INTERNAL_GAP)
            numbers = [s for s in segments if NUMBER_PATTERN.fullmatch(s[-1].text)]
            if len(segments) > 1 and numbers and (len(numbers) > 1 or len(segments[0][0].text) > 3):
                raise LabelError("several columns in a cell")
        number_lines = [line for line in lines if NUMBER_PATTERN.fullmatch(line[-1].text)]
        if len(number_lines) > 1 and all(len(line) <= 2 for line in lines) and cell.row > 0:
            stacked_counts[cell.row] += len(number_lines) - 1
    if max(stacked_counts.values(), default=0) > 1:
        raise LabelError("several rows in a cell")


def _reject_title_rows(hypothesis):
    """Reject a table that includes its titles or notes, as a whole spreadsheet page does."""
    row_count = max(cell.row + cell.row_span for cell in hypothesis.cells)
    rows = [[] for _ in range(row_count)]
    for cell in hypothesis.cells:
        for row in range(cell.row, cell.row + cell.row_span):
            rows[row].append(cell)
    leading, trailing = (list(takewhile(lambda row: len(row) == 1, r)) for r in (rows, rows[::-1]))
    has_note = any(len(row[0].tokens) >= MIN_NOTE_WORD_COUNT for row in trailing)
    if has_note or len(leading) + len(trailing) > 1:
        raise LabelError("titles or notes inside the table")


def _count_rulings(layout, box):
    return sum(ruling.box.intersection_area(box.expand(4)) > 0 for ruling in layout.rulings)


def _reject_list(layout, hypothesis, cells, column_count):
    """Reject contents pages and numbered paragraphs that are laid out with a table."""
    last = [cell["text"] for cell in cells if cell["col"] == column_count - 1]
    numbers = [int(text) for text in last if text.isdecimal() and len(text) < 4]
    is_ascending = len(numbers) >= max(3, 0.6 * len(last)) and numbers == sorted(numbers)
    if column_count <= 3 and is_ascending:
        raise LabelError("a contents list")
    first = [cell["text"] for cell in cells if cell["col"] == 0]
    markers = [text for text in first if LIST_MARKER_PATTERN.fullmatch(text)]
    if _count_rulings(layout, hypothesis.box) < 2:
        if column_count <= 3 and len(markers) >= 0.5 * len(first):
            raise LabelError("a numbered list")
        if max(cell["row"] for cell in cells) < 2 or len(cells) < 8:
            raise LabelError("a small unruled table")


def _is_header_plausible(layout, hypothesis, cells, column_count):
    """Word tags the first row as `TH` by default, so the page must confirm the header."""
    count = hypothesis.header_rows
    if count is None:
        return False
    last_row = [cell for cell in cells if cell["row"] < count == cell["row"] + cell["row_span"]]
    if any(cell["col_span"] > 1 and cell["col"] > 0 for cell in last_row):
        return False
    if len(last_row) < max(2, column_count - 1):
        return False

    def get_style(row):
        row_cells = [
            cell for cell in hypothesis.cells if cell.row <= row < cell.row + cell.row_span
        ]
        token = layout.tokens[row_cells[-1].tokens[0]]
        fills = [fill.colour for fill in layout.fills if fill.box.contains(*token.box.centre)]
        return token.bold, fills[-1:]

    def has_number(row):
        texts = [cell["text"] for cell in cells if cell["row"] == row and cell["col"] > 0]
        return any(NUMBER_PATTERN.fullmatch(text) for text in texts)

    if has_number(count) and not has_number(count - 1):
        return True
    header_style = get_style(count - 1)
    body_rows = range(count, min(count + 2, max(cell["row"] for cell in cells) + 1))
    return all(get_style(row) != header_style for row in body_rows)


def _reject_untagged_table(layout, indexes, tables):
    """Reject the page if the text outside its tagged tables probably holds another table."""
    for turn in {max(layout.tokens[index].turn, 0) for index in indexes}:
        rows = []
        for line in group_lines(_get_upright_tokens(layout, indexes, turn)):
            segments = _split_segments(line, SEGMENT_GAP)
            segments = [
                s for s in segments if not LIST_MARKER_PATTERN.fullmatch(s[0].text) or s[1:]
            ]
            if len(segments) > 1 and any(len(s) < MIN_PROSE_WORD_COUNT for s in segments):
                rows.append(segments)
        if _has_aligned_rows(rows) and not _is_contents_list(rows):
            raise LabelError("probably an untagged table")
    if _has_untagged_lattice(layout, indexes, tables):
        raise LabelError("probably an untagged ruled table")


def _has_aligned_rows(rows):
    """Whether three nearby lines have short segments that align in two columns or more."""
    boxes = [[enclose_boxes(token.box for token in s) for s in row] for row in rows]

    def is_aligned(a, b):
        offsets = a.x0 - b.x0, a.x1 - b.x1, a.centre[0] - b.centre[0]
        return min(map(abs, offsets)) < ALIGNMENT_TOLERANCE

    for index, row in enumerate(boxes):
        nearby = [
            o for o in boxes[index + 1 : index + 5] if o[0].top - row[0].top < 9 * row[0].height
        ]
        columns = [
            segment
            for box, segment in zip(row, rows[index], strict=True)
            if sum(any(is_aligned(box, other) for other in line) for line in nearby) >= 2
        ]
        short = [segment for segment in columns if len(segment) < MIN_PROSE_WORD_COUNT]
        if len(columns) >= 2 and short:
            return True
    return False


def _is_contents_list(rows):
    numbers = [int(text) for row in rows if (text := row[-1][-1].text).isdecimal()]
    ascents = sum(a <= b for a, b in pairwise(numbers))
    return (
        len(numbers) >= max(5, 0.8 * len(rows))
        and ascents >= len(numbers) - 2
        and all(len(row) <= 3 for row in rows)
    )


def _has_untagged_lattice(layout, indexes, tables):
    """Whether text outside `tables` fills ruled boxes that are side by side, in two rows."""
    vertical = [r.box for r in layout.rulings if not r.horizontal and r.box.height > 8]
    enclosed = []
    for line in group_lines(_get_upright_tokens(layout, indexes, 0)):
        y = line[0].box.centre[1]
        xs = sorted({round(box.x0 / 4) * 4 for box in vertical if box.top < y < box.bottom})
        filled = sum(any(a < t.box.centre[0] < b for t in line) for a, b in pairwise(xs))
        if filled >= 2:
            enclosed.append(line)
    return len(enclosed) >= (1 if tables else 2)
