"""Classification of regions: tables versus formulas, lists, tables of contents and prose."""

import re
from itertools import dropwhile, pairwise

from pdfexorcist.analysis.structure.alignment.grid.builder import CellCandidate, GridBuilder
from pdfexorcist.analysis.structure.alignment.regions.features import (
    compute_filled_share,
    compute_ruled_row_share,
    has_caption,
    is_mostly_numeric,
)
from pdfexorcist.analysis.structure.oriented_page import OrientedPage
from pdfexorcist.analysis.structure.prose import ProseDetector
from pdfexorcist.model.text_patterns import (
    BULLETS,
    FIGURE_CAPTION,
    TABLE_CAPTION,
    is_list_marker,
    is_numeric_or_placeholder,
)

_MATHS = re.compile("[=∑∫∏√∂∞∈→⟩⟨{}\U0001d400-\U0001d7ff\uf8e0-\uf8ff⎛-⎭]")
_EQUATION_NUMBER = re.compile(r"\(\w?\.?\d{1,2}(?:\.\d+)?[a-z]?\)")
_PAGE_HEADER = re.compile(r"pages?|seite|p[áa]gina|[ivx]+|\d+", re.IGNORECASE)
_SECTION = re.compile(r"(?:\d{1,2}|[A-Z])(?:\.\d{1,2})*\.?")

type Columns = list[list[CellCandidate]]


def is_table(page: OrientedPage, prose: ProseDetector, builder: GridBuilder, framed: bool) -> bool:
    """Return whether `builder` is a table. Less evidence is required if `framed` or captioned."""
    rows = [row for row in builder.group_by_row() if len(row) > 1]
    columns = [column for column in builder.group_by_column() if len(column) > 1]
    if len(rows) < 2 or len(columns) < 2:
        return False
    prose_word_count = sum(
        len(phrase.words) for phrase in builder.phrases if phrase in prose.phrases
    )
    prose_share = prose_word_count / sum(len(phrase.words) for phrase in builder.phrases)
    if prose_share > 0.15 and any(
        TABLE_CAPTION.match(b.text) for b in builder.cells if b.row > 1 < len(b.cols)
    ):
        return False  # page border that contains a table and prose
    is_prose = prose_share > 0.4
    if has_caption(page, builder, TABLE_CAPTION) or (
        framed and has_caption(page, builder, TABLE_CAPTION, True)
    ):
        return framed or not (is_prose or _is_list(columns, framed))
    if not framed and any(
        FIGURE_CAPTION.match(b.text) and b.text[-1] == ":" for b in builder.cells
    ):
        return False  # narrow justified caption
    if _is_list(columns, framed) or _is_table_of_contents(builder, columns):
        return False
    if framed and not _has_equation_numbers(builder):  # in equations, rulings are fraction bars
        return (
            not is_prose
            or _is_definition_table(builder, len(rows), columns)
            or compute_ruled_row_share(builder) > 0.7
        )
    return not (is_prose or _is_formula(builder, columns)) and _is_regular(
        builder, len(rows), columns
    )


def _is_definition_table(builder: GridBuilder, n_rows: int, columns: Columns) -> bool:
    """Return whether each row is a short term and its definition, under a ruled header."""
    return (
        len(columns) == 2
        and all(len(cell.text.split()) < 4 for cell in columns[0])
        and builder.n_rows == n_rows
        and _is_first_row_ruled(builder)
    )


def _is_regular(builder: GridBuilder, n_rows: int, columns: Columns) -> bool:
    """Return whether a region with no rulings or caption has enough filled, aligned rows."""
    filled_share = compute_filled_share(builder)
    if numeric := sum(map(is_mostly_numeric, columns[1:])):
        return filled_share > 0.4 and (n_rows >= 3 or (numeric >= 2 and filled_share > 0.8))
    if len(columns) == 2:  # may be a glossary, a form or two addresses
        return n_rows >= 4 and filled_share > 0.8 and _has_styled_header(builder)
    return n_rows >= (3 if _has_styled_header(builder) else 4) and filled_share > 0.7


def _has_styled_header(builder: GridBuilder) -> bool:
    """Return whether the first row is bold or has a ruling under it."""
    return len(builder.group_by_row()[0]) > 1 and (
        builder.has_bold_first_row or _is_first_row_ruled(builder)
    )


def _is_first_row_ruled(builder: GridBuilder) -> bool:
    return builder.compute_ruled_share_at(builder.ys[1]) > 0.9


def _is_list(columns: Columns, framed: bool) -> bool:
    """Return whether `columns` are list markers and their text: bullets, footnotes, references."""

    def has_markers(column: list[CellCandidate]) -> bool:
        texts = [cell.text for cell in column]
        if sum(text in BULLETS for text in texts) > 0.6 * len(texts):
            return True
        return not framed and all(len(t) == 1 or t.isdecimal() or is_list_marker(t) for t in texts)

    entries = [cell for column in columns for cell in column if not is_list_marker(cell.text)]
    if not framed and has_markers(columns[0]) and sum(len(b.parts) == 1 for b in entries) < 2:
        return True
    text_columns = [column for column in columns if not has_markers(column)]
    if (
        not has_markers(columns[0])
        or has_markers(columns[1])
        or any(map(is_mostly_numeric, text_columns))
    ):
        return False
    cells = [cell for column in text_columns for cell in column]
    wrapped_share = sum(len(cell.parts) > 1 for cell in cells) / len(cells)
    in_pairs = 2 * len(text_columns) <= len(columns)  # multi-column list
    is_ragged = min(map(len, text_columns)) < 0.7 * len(columns[0])
    return len(columns) == 2 or is_ragged or wrapped_share > (0.3 if in_pairs else 0.6)


def _has_equation_numbers(builder: GridBuilder) -> bool:
    return all(_EQUATION_NUMBER.fullmatch(cell.text) for cell in builder.group_by_column()[-1])


def _is_formula(builder: GridBuilder, columns: Columns) -> bool:
    filled_share = compute_filled_share(builder)
    if builder.n_rows > 3 and filled_share > 0.85 and sum(map(is_mostly_numeric, columns[1:])) > 1:
        return False
    numbered = _has_equation_numbers(builder)
    maths_share = sum(bool(_MATHS.search(cell.text)) for cell in builder.cells) / len(builder.cells)
    overlapping = any(b.top < a.bottom - 0.2 * builder.em for c in columns for a, b in pairwise(c))
    return (numbered and filled_share < 0.9) or maths_share > (
        0.05 if numbered or overlapping else 0.3
    )


def _is_table_of_contents(builder: GridBuilder, columns: Columns) -> bool:
    """Return whether the rows are titles with non-decreasing page numbers and no other header."""
    last = columns[-1]
    page_numbers = [int(cell.text) for cell in last if cell.text.isdecimal() and len(cell.text) < 4]
    rows = ([cell.text for cell in row if cell.col < last[0].col] for row in builder.group_by_row())
    titles = [len(list(dropwhile(_SECTION.fullmatch, row))) for row in rows]
    numbered_titles = titles.count(1) > 0.8 * len(titles)
    return (
        (len(columns) <= 3 or numbered_titles)
        and not builder.ruled_edges
        and len(page_numbers) > max(2, 0.7 * len(last))
        and all(a <= b for a, b in pairwise(page_numbers))
        and not any(is_numeric_or_placeholder(cell.text) for cell in columns[-2])
        and all(_PAGE_HEADER.fullmatch(b.text) for b in last if b.row < builder.header_rows)
    )
