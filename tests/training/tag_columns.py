"""Rebuild the columns of a tagged financial statement that was printed from HTML.

Its rows and cells are reliable, but its columns are not: spacer cells are missing from the tags,
and currency signs and closing parentheses have cells of their own.
"""

import re
from itertools import pairwise

from pdfexorcist.model.geometry import enclose_boxes
from pdfexorcist.model.tags import TaggedCell, TaggedTable

from .labels import LabelError

MAX_UNDERLINE_DISTANCE = 5  # points below a header cell
MAX_RULING_GAP = 1.5  # points between the segments of one underline
MIN_BODY_ROW_COUNT = 2
VALUE_PATTERN = re.compile(r"(?!(19|20)\d\d$)[$(\-–—]*(\d[\d.,]*|[—–-])[%)]*")


def rebuild_columns(layout, table):
    """Return `table` with columns from the positions of its values. Raises `LabelError`."""

    def get_box(cell):
        return enclose_boxes(layout.tokens[index].box for index in cell)

    def is_value(cell):
        return VALUE_PATTERN.fullmatch("".join(layout.tokens[index].text for index in cell))

    rows = [cells for row in table.rows if (cells := _merge_affixes(layout, row))]
    body_rows = [index for index, row in enumerate(rows) if any(map(is_value, row[1:]))]
    if len(body_rows) < MIN_BODY_ROW_COUNT or not body_rows[0]:
        raise LabelError("not a statement with a header")
    columns = _merge_intervals(
        (box.x0, box.x1) for index in body_rows for box in map(get_box, rows[index])
    )
    header_count = body_rows[0]
    while header_count and get_box(rows[header_count - 1][-1]).x0 < columns[0][1]:
        header_count -= 1  # a section title
    rebuilt, header_spans = [], []
    for index, row in enumerate(rows):
        is_header, cells, spans = index < header_count, [], set()
        for cell in row:
            box = get_box(cell)
            underline = is_header and _find_underline(layout, box)
            x0, x1 = underline or (box.x0, box.x1)
            covered = [col for col, (start, end) in enumerate(columns) if start < x1 and x0 < end]
            if underline and 0 in covered:  # a ruling under the whole row
                covered = [col for col, (a, b) in enumerate(columns) if a < box.x1 and box.x0 < b]
                underline = None
            if not is_header and covered[:1] == [0]:
                covered = [0]
            col = sum(previous.col_span for previous in cells)
            if not covered or covered[0] < col:
                raise LabelError("a cell is in no column of its own")
            if index < header_count - 1 and covered[0] and not underline:
                raise LabelError("a group header has no underline")
            cells += [TaggedCell()] * (covered[0] - col)
            cells.append(TaggedCell(cell, col_span=len(covered), is_header=is_header))
            spans.add(tuple(covered))
        header_spans += [spans] * is_header
        rebuilt.append(tuple(cells))
    if any(upper & lower for upper, lower in pairwise(header_spans)):
        raise LabelError("the lines of a header are tagged as rows")
    return TaggedTable(tuple(rebuilt))


def _merge_affixes(layout, row):
    """Return the tokens of each non-blank cell, with `$`, `)` and `%` joined to their values."""
    cells, prefix = [], ()
    for cell in row:
        text = "".join(layout.tokens[index].text for index in cell.tokens)
        if text in ("$", "€", "£"):
            prefix += cell.tokens
        elif cells and re.fullmatch(r"[)%]+", text):
            cells[-1] += cell.tokens
        elif text:
            cells.append(prefix + cell.tokens)
            prefix = ()
    return cells


def _merge_intervals(intervals, max_gap=0):
    merged = []
    for start, end in sorted(intervals):
        if merged and start <= merged[-1][1] + max_gap:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _find_underline(layout, box):
    """Return the x range of the ruling directly under `box`, or None."""
    segments = (
        (ruling.box.x0, ruling.box.x1)
        for ruling in layout.rulings
        if ruling.horizontal and -2 < ruling.box.top - box.bottom < MAX_UNDERLINE_DISTANCE
    )
    lines = _merge_intervals(segments, MAX_RULING_GAP)
    return next((line for line in lines if line[0] < box.centre[0] < line[1]), None)
