"""Propose the tables that a tagged PDF declares, where the positions of the text confirm them."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby, pairwise

from pdfexorcist.analysis.structure.recognizers.tag_grid import (
    COLUMNS,
    ROWS,
    InvalidTagsError,
    PlacedCell,
    place_cells,
    remove_redundant_lines,
)
from pdfexorcist.model.geometry import Box, enclose_boxes
from pdfexorcist.model.hypothesis import CellHypothesis, TableHypothesis
from pdfexorcist.model.layout import Layout
from pdfexorcist.model.tags import TaggedTable

SOURCE = "structure-tree"
MIN_MULTI_CELL_ROWS = 2
_PREFIX_PATTERN = re.compile(r"[A-Z]{0,2}[$€£¥₹₩]")
_SUFFIX_PATTERN = re.compile(r"\)%?|%\)?")
_BULLET_PATTERN = re.compile(r"[•●○◦▪■□·‣➢►\-–\ue000-\uf8ff]")


def propose_tables(layout: Layout) -> list[TableHypothesis]:
    """Return a hypothesis for each of `layout.tagged_tables` that passes validation."""
    hypotheses = []
    for table in layout.tagged_tables:
        with suppress(InvalidTagsError):
            hypotheses.append(build_hypothesis(layout, table))
    return hypotheses


def build_hypothesis(layout: Layout, table: TaggedTable) -> TableHypothesis:
    """Return the structure of `table`, with the spans that geometry adds to its attributes.

    Raises:
        InvalidTagsError: if the tags contradict the positions of the text, or only lay out a page.
    """
    indexes = [index for row in table.rows for cell in row for index in cell.tokens]
    if not indexes or len(set(indexes)) < len(indexes):
        raise InvalidTagsError("the table has no text, or a token is in two cells")
    turn = Counter(max(layout.tokens[index].turn, 0) for index in indexes).most_common(1)[0][0]
    boxes = {index: layout.tokens[index].box.rotate(-turn) for index in indexes}
    rulings = [ruling.box.rotate(-turn) for ruling in layout.rulings]
    cells = place_cells(table, boxes, rulings, is_mirrored=_is_right_to_left(table, boxes))
    cells = _merge_affix_cells(cells, layout)
    _reject_layout_table(cells, layout)
    return TableHypothesis(
        source=SOURCE,
        box=enclose_boxes(layout.tokens[index].box for index in indexes),
        cells=tuple(
            CellHypothesis(rows.start, columns.start, len(rows), len(columns), cell.tokens)
            for cell in cells
            for columns, rows in [cell.spans]
        ),
        header_rows=_count_header_rows(cells),
        turn=turn,
    )


def _is_right_to_left(table: TaggedTable, boxes: dict[int, Box]) -> bool:
    steps = [
        boxes[second.tokens[0]].x0 < boxes[first.tokens[0]].x0
        for row in table.rows
        for first, second in pairwise(cell for cell in row if cell.tokens)
    ]
    return 2 * sum(steps) > len(steps)


def _get_text(cell: PlacedCell, layout: Layout) -> str:
    return "".join(layout.tokens[index].text for index in cell.tokens)


def _merge_affix_cells(cells: Sequence[PlacedCell], layout: Layout) -> list[PlacedCell]:
    """Join a currency sign, closing parenthesis or percent sign to the number beside it.

    Financial statements give these signs columns of their own, to align the digits.
    """
    merged: list[PlacedCell] = []
    for cell in sorted(cells, key=lambda c: (c.spans[ROWS].start, c.spans[COLUMNS].start)):
        previous = merged[-1] if merged else None
        if previous and previous.spans[ROWS] == cell.spans[ROWS]:
            left, right = _get_text(previous, layout), _get_text(cell, layout)
            has_prefix = _PREFIX_PATTERN.fullmatch(left) and re.match(r"[(\-–—−]|\d", right)
            has_suffix = _SUFFIX_PATTERN.fullmatch(right) and left[-1:].isdigit()
            if previous.spans[COLUMNS].stop == cell.spans[COLUMNS].start and (
                has_prefix or has_suffix
            ):
                previous.tokens += cell.tokens
                previous.spans[COLUMNS] = range(
                    previous.spans[COLUMNS].start, cell.spans[COLUMNS].stop
                )
                continue
        merged.append(cell)
    remove_redundant_lines(merged)
    return merged


def _reject_layout_table(cells: Sequence[PlacedCell], layout: Layout) -> None:
    """Raise `InvalidTagsError` for a text box, a single row or column, or a bulleted list."""
    content = [cell for cell in cells if not _is_list_bullet(cell, layout)]
    row_lengths = Counter(cell.spans[ROWS].start for cell in content)
    if sum(length > 1 for length in row_lengths.values()) < MIN_MULTI_CELL_ROWS:
        raise InvalidTagsError("a layout table: fewer than two rows have several cells")


def _is_list_bullet(cell: PlacedCell, layout: Layout) -> bool:
    is_first = cell.spans[COLUMNS].start == 0
    return is_first and _BULLET_PATTERN.fullmatch(_get_text(cell, layout)) is not None


def _count_header_rows(cells: Sequence[PlacedCell]) -> int | None:
    """Return the number of leading rows of `TH` cells, or None if the tags mark no such row.

    `cells` is in reading order. The first column is ignored, since row labels are `TH` too.
    """
    count = 0
    for row, group in groupby(cells, key=lambda cell: cell.spans[ROWS].start):
        row_cells = list(group)
        data_cells = [cell for cell in row_cells if cell.spans[COLUMNS].stop > 1]
        is_section_row = (
            count > 0 and len(row_cells) == 1 and row_cells[0].spans[COLUMNS].start == 0
        )
        is_header_row = data_cells and all(cell.is_header for cell in data_cells)
        if row >= count and (is_section_row or not is_header_row):
            break
        count = max(count, *(cell.spans[ROWS].stop for cell in row_cells))
    return count if 0 < count < max(cell.spans[ROWS].stop for cell in cells) else None
