"""Features of a candidate grid that distinguish tables from other content."""

import re

from pdfexorcist.analysis.structure.alignment.grid.builder import CellCandidate, GridBuilder
from pdfexorcist.analysis.structure.oriented_page import OrientedPage
from pdfexorcist.model.text_patterns import is_numeric_or_placeholder


def compute_filled_share(builder: GridBuilder) -> float:
    """Return the fraction of grid positions that start a cell. Section rows count at most half."""
    rows = [row for row in builder.group_by_row() if len(row) > 1]
    return sum(map(len, rows)) / (max(len(rows), builder.n_rows / 2) * builder.n_cols)


def compute_ruled_row_share(builder: GridBuilder) -> float:
    """Return the fraction of rows with a ruling under them."""
    return sum(builder.compute_ruled_share_at(y) > 0.8 for y in builder.ys[1:]) / builder.n_rows


def is_mostly_numeric(column: list[CellCandidate]) -> bool:
    return 2 * sum(is_numeric_or_placeholder(cell.text) for cell in column) >= len(column) > 0


def has_caption(
    page: OrientedPage, builder: GridBuilder, pattern: re.Pattern[str], below: bool = False
) -> bool:
    """Return whether a caption matching `pattern` starts just above the region, or `below` it."""
    box, max_distance = builder.box, 4.5 * builder.em
    top = box.bottom if below else box.top - max_distance
    return any(
        pattern.match(phrase.text) and phrase.x0 < box.x1 and phrase.x1 > box.x0 - 8 * builder.em
        for phrase in page.find_phrases_between(top, top + max_distance)
    )
