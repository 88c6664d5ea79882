"""Rows that a page break separates from their table, found with the neighbouring page's columns.

One row, or a header alone, is too little evidence for table detection on its own page.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median
from typing import Literal

from pdfexorcist.analysis.structure.alignment.grid.conversion import join_words
from pdfexorcist.analysis.structure.captions import attach_captions, is_in_margin
from pdfexorcist.analysis.structure.column_template import Column, find_column, measure_columns
from pdfexorcist.analysis.structure.oriented_page import OrientedPage
from pdfexorcist.analysis.structure.page_headings import to_heading_key
from pdfexorcist.analysis.structure.phrases import Phrase, TextLine, find_lines
from pdfexorcist.analysis.structure.prose import ProseDetector
from pdfexorcist.model.geometry import Box, enclose_boxes
from pdfexorcist.model.grid import Grid, GridCell
from pdfexorcist.model.layout import Layout
from pdfexorcist.model.text import to_caseless_form
from pdfexorcist.model.text_patterns import TABLE_CAPTION, is_data_number, is_numeric_or_placeholder

FONT_SIZE_TOLERANCE, HEADER_SIZE_TOLERANCE = 0.12, 0.36
"""Fractions of the table's font size."""
MAX_OVERHANG_EMS = 2.0
MIN_PLAIN_HEADER_COLUMNS = 3
MAX_ROW_GAP_EMS = 2.0
MAX_WRAPPED_LINE_GAP_EMS = 0.45
MIN_FILLED_FRACTION = 0.6
"""Of the number of cells that a typical row of the table fills."""
CELL_PADDING_EMS = 0.25
TEMPLATE_SOURCE = "other pages"

type _Row = dict[int, list[Phrase]]
"""The phrases of each column that has any."""


@dataclass(frozen=True, kw_only=True)
class RowTemplate:
    """A fragment on the neighbouring page, and the edge of this page that it adjoins."""

    edge: Literal["top", "bottom"]
    columns: tuple[Column, ...]
    turn: int
    font_size: float
    min_cell_count: int
    header_texts: tuple[str, ...]
    """In caseless form."""
    furniture: frozenset[str]
    """The heading keys of the phrases around the fragment."""
    extends_grid: bool = False
    """Whether the template is this page's first grid, above which rows may be missing."""


def build_row_template(
    grid: Grid, edge: Literal["top", "bottom"], surrounded: Sequence[Grid]
) -> RowTemplate | None:
    """Return `grid` as a template, or None if it has no body. `surrounded` gives the furniture."""
    styled = [(c.row, c.style.size) for c in grid.cells if c.style and c.row >= grid.header_rows]
    if not styled or grid.n_cols < 2:
        return None
    cells_per_row = len(styled) / len({row for row, _ in styled})
    lines = [x for g in surrounded for x in (*(g.lines_above or ()), *(g.lines_below or ()))]
    header = [cell.text for cell in grid.cells if cell.row < grid.header_rows and cell.text]
    return RowTemplate(
        edge=edge,
        columns=measure_columns(grid),
        turn=grid.turn,
        font_size=median(size for _, size in styled),
        min_cell_count=max(2, round(MIN_FILLED_FRACTION * cells_per_row)),
        header_texts=tuple(map(to_caseless_form, header)),
        furniture=frozenset(to_heading_key(phrase) for line in lines for phrase in line.phrases),
    )


def could_hold_row(template: RowTemplate, runs: Sequence[Box]) -> bool:
    """Whether some line of the text `runs` has aligned text in enough columns to be a row."""
    columns_by_line: dict[int, set[int]] = {}
    for run in runs:
        x0, top, x1, bottom = run.rotate(-template.turn)
        col = find_column(template.columns, x0, x1)
        if col is not None and (
            template.edge == "bottom" or template.columns[col].is_aligned(x0, x1)
        ):
            line = round((top + bottom) / 2 / template.font_size)
            for near in (line, line + 1):
                columns_by_line.setdefault(near, set()).add(col)
    return any(len(columns) >= template.min_cell_count for columns in columns_by_line.values())


def add_stray_rows(
    layout: Layout, grids: Sequence[Grid], template: RowTemplate
) -> tuple[Grid, ...]:
    """Return `grids` with the free lines at one edge of the page that fit `template`."""
    used = {token for grid in grids for cell in grid.cells for token in cell.tokens}
    page = OrientedPage(layout, template.turn)
    lines = find_lines(p for p in page.phrases if used.isdisjoint(word.index for word in p.words))
    boxes = [grid.box.rotate(-template.turn) for grid in grids]
    if template.edge == "top":
        lines = [line for line in lines if all(line.centre_y < box.top for box in boxes)]
    else:
        lines = [line for line in lines if all(line.centre_y > box.bottom for box in boxes)]
    if template.extends_grid:
        if not grids or (grids[0].turn, grids[0].n_cols) != (template.turn, len(template.columns)):
            return tuple(grids)  # the template was a user's edit, or a table in a picture
        fitting = _take_fitting_lines(lines[::-1], page, template, boxes[0].top)[::-1]
        if not fitting:
            return tuple(grids)
        extended = _prepend_rows(grids[0], _build_grid(fitting, page, template, header_rows=0))
        changed = [extended, *grids[1:]]
    elif new_grid := _find_edge_grid(lines, page, template):
        changed = [new_grid, *grids] if template.edge == "top" else [*grids, new_grid]
    else:
        return tuple(grids)
    upright = [grid for grid in changed if grid.turn == template.turn]
    rotated = [grid for grid in changed if grid.turn != template.turn]
    return (*attach_captions(upright, page, ProseDetector(page)), *rotated)


def _find_edge_grid(
    lines: list[TextLine], page: OrientedPage, template: RowTemplate
) -> Grid | None:
    """Build a grid from the lines between the page's furniture and its other content."""
    inwards = lines if template.edge == "top" else lines[::-1]
    while inwards and _is_furniture(inwards[0], page, template):
        inwards = inwards[1:]
    fitting = sorted(_take_fitting_lines(inwards, page, template), key=lambda line: line.centre_y)
    if template.edge == "bottom":
        # Text above the header, such as a caption, can lie within the first column.
        while fitting and len(fitting[0].phrases) < 2:
            fitting.pop(0)
    else:
        while fitting and len(fitting[-1].phrases) < 2 and not _wraps(fitting[-2:], page):
            fitting.pop()
    rows = [_assign_columns(line, template) or {} for line in fitting]
    full_rows = [row for row in rows if len(row) >= template.min_cell_count]
    header_count = next(
        (index for index, row in enumerate(rows) if not _is_header_line(row, template)), len(rows)
    )
    if template.edge == "top":
        body = rows[header_count:]
        is_table = any(row in full_rows and _has_values(row, template) for row in body)
    else:
        named_columns = {col for row in rows[:header_count] for col in row}
        is_table = len(named_columns) >= max(len(template.columns) - 1, 2) and _is_set_as_header(
            fitting[header_count - 1], page, template
        )
    return _build_grid(fitting, page, template, header_count) if is_table and full_rows else None


def _is_furniture(line: TextLine, page: OrientedPage, template: RowTemplate) -> bool:
    keys = {to_heading_key(phrase.text) for phrase in line.phrases}
    if keys <= {"", *template.furniture} and not _is_value_row(line, template):
        return True
    if TABLE_CAPTION.match(line.text):
        return any(to_heading_key(line.text) in key for key in template.furniture)
    is_running_header = "" in keys and len(line.phrases) == 2 < len(template.columns)
    return is_in_margin(line, page) and (
        is_running_header or _assign_columns(line, template) is None
    )


def _is_value_row(line: TextLine, template: RowTemplate) -> bool:
    row = _assign_columns(line, template) or {}
    return len(row) >= template.min_cell_count and any(is_data_number(p.text) for p in line.phrases)


def _take_fitting_lines(
    lines: Sequence[TextLine], page: OrientedPage, template: RowTemplate, edge: float | None = None
) -> list[TextLine]:
    """Return the leading `lines` that fit the columns and follow each other, or `edge`, closely."""
    taken: list[TextLine] = []
    previous = None if edge is None else (edge, edge)
    for line in lines:
        gap = max(line.top - previous[1], previous[0] - line.bottom) if previous else 0.0
        if (
            gap > MAX_ROW_GAP_EMS * template.font_size
            or _assign_columns(line, template) is None
            or TABLE_CAPTION.match(line.text)
            or _is_furniture(line, page, template)
        ):
            break
        taken.append(line)
        previous = line.top, line.bottom
    return taken


def _assign_columns(line: TextLine, template: RowTemplate) -> _Row | None:
    """Return the phrases of `line` by column, or None if it is neither a body nor a header line."""
    row: _Row = {}
    is_aligned = True
    for phrase in line.phrases:
        if (col := find_column(template.columns, phrase.x0, phrase.x1)) is None:
            return None
        row.setdefault(col, []).append(phrase)
    for col, phrases in row.items():
        column, x0, x1 = template.columns[col], phrases[0].x0, phrases[-1].x1
        is_aligned &= column.is_aligned(x0, x1)
        overhang = max(column.x0 - x0 if col else 0.0, x1 - column.x1)
        is_aligned &= overhang < MAX_OVERHANG_EMS * template.font_size
    if _is_header_line(row, template):
        return row if abs(line.size / template.font_size - 1) < HEADER_SIZE_TOLERANCE else None
    has_size = abs(line.size / template.font_size - 1) < FONT_SIZE_TOLERANCE
    has_types = all(
        is_numeric_or_placeholder(" ".join(phrase.text for phrase in phrases))
        for col, phrases in row.items()
        if template.columns[col].is_numeric and col
    )
    return row if is_aligned and has_size and has_types else None


def _is_header_line(row: _Row, template: RowTemplate) -> bool:
    """At the top, a header repeats the template's. At the bottom, it is the one that it lacks."""
    phrases = [phrase for phrases in row.values() for phrase in phrases]
    if template.edge == "bottom":
        is_one_per_column = len(phrases) == len(row)
        return is_one_per_column and not any(is_data_number(phrase.text) for phrase in phrases)
    return len(row) > 1 and all(
        any(to_caseless_form(phrase.text) in text for text in template.header_texts)
        and not is_data_number(phrase.text)
        for phrase in phrases
    )


def _is_set_as_header(line: TextLine, page: OrientedPage, template: RowTemplate) -> bool:
    """Whether `line` differs from a footer or prose by its weight, rulings or alignment."""
    is_underlined = all(
        page.horizontal_rulings.find_crossing(line.centre_y, line.bottom + line.size, p.centre_x)
        for p in line.phrases
    )
    is_aligned = len(line.phrases) >= MIN_PLAIN_HEADER_COLUMNS and all(
        any(column.is_aligned(p.x0, p.x1) for column in template.columns) for p in line.phrases
    )
    is_bold = all(phrase.bold for phrase in line.phrases) and not is_in_margin(line, page)
    return is_underlined or is_aligned or is_bold


def _has_values(row: _Row, template: RowTemplate) -> bool:
    numeric = {col for col, column in enumerate(template.columns) if column.is_numeric}
    return not numeric or not numeric.isdisjoint(row)


def _wraps(lines: Sequence[TextLine], page: OrientedPage) -> bool:
    """Whether the second of `lines` is in the same ruled band as the first, at text leading."""
    if len(lines) < 2:
        return False
    upper, lower = lines
    is_ruled = page.horizontal_rulings.find_crossing(
        upper.centre_y, lower.centre_y, lower.phrases[0].centre_x
    )
    return not is_ruled and lower.top - upper.bottom < MAX_WRAPPED_LINE_GAP_EMS * lower.size


def _build_grid(
    lines: Sequence[TextLine], page: OrientedPage, template: RowTemplate, header_rows: int
) -> Grid:
    """Build a grid from `lines`, of which the first `header_rows` are header lines."""
    rows: list[_Row] = []
    tops: list[float] = []
    header_row_count = 0
    for index, line in enumerate(lines):
        row = _assign_columns(line, template) or {}
        is_header = index < header_rows
        has_number = any(template.columns[col].is_numeric for col in row)
        is_partial = bool(rows) and len(row) < len(rows[-1]) and not has_number
        continues_row = is_header or (is_partial and index != header_rows)
        if index and continues_row and _wraps(lines[index - 1 : index + 1], page):
            for col, phrases in row.items():
                rows[-1].setdefault(col, []).extend(phrases)
        else:
            rows.append(row)
            tops.append((lines[index - 1].bottom + line.top) / 2 if index else line.top)
            header_row_count += is_header
    padding = CELL_PADDING_EMS * template.font_size
    ys = [tops[0] - padding, *tops[1:], lines[-1].bottom + padding]
    xs = [column.x0 for column in template.columns] + [template.columns[-1].x1]
    if not template.extends_grid:
        xs[0] = min(xs[0], *(line.x0 - padding for line in lines))
        xs[-1] = max(xs[-1], *(line.x1 + padding for line in lines))
    cells = (
        GridCell(
            *(row, col, 1, 1, Box(x0, top, x1, bottom).rotate(template.turn)),
            *join_words(rows[row].get(col, [])),
        )
        for row, (top, bottom) in enumerate(pairwise(ys))
        for col, (x0, x1) in enumerate(pairwise(xs))
    )
    return Grid(
        box=Box(xs[0], ys[0], xs[-1], ys[-1]).rotate(template.turn),
        cells=tuple(cells),
        n_rows=len(rows),
        n_cols=len(template.columns),
        header_rows=header_row_count,
        turn=template.turn,
        sources=(TEMPLATE_SOURCE,),
    )


def _prepend_rows(grid: Grid, rows: Grid) -> Grid:
    shifted = (cell._replace(row=cell.row + rows.n_rows) for cell in grid.cells)
    return replace(
        grid,
        box=enclose_boxes([rows.box, grid.box]),
        cells=(*rows.cells, *shifted),
        n_rows=rows.n_rows + grid.n_rows,
        header_rows=0,
        alternatives=(),
        sources=(*grid.sources, TEMPLATE_SOURCE),
    )
