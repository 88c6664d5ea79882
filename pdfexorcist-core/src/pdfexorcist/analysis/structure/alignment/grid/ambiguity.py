"""Flags for numeric cells whose row or column is ambiguous."""

from itertools import pairwise

from pdfexorcist.analysis.structure.alignment.grid.builder import CellCandidate, GridBuilder
from pdfexorcist.analysis.structure.phrases import SEPARATION_THRESHOLD, compute_separation
from pdfexorcist.model.number_patterns import SIMPLE_AMOUNT
from pdfexorcist.model.text_patterns import is_data_number


def flag_ambiguous_cells(builder: GridBuilder) -> None:
    for cell in builder.cells:
        if cell.row >= builder.header_rows and is_data_number(cell.text):
            cell.ambiguity = cell.ambiguity or _find_ambiguity(builder, cell)
    _flag_joined_columns(builder)


def _flag_joined_columns(builder: GridBuilder) -> None:
    """Flag a cell of two amounts that each lie within the lone amounts of a different column."""
    extents: dict[int, tuple[float, float]] = {}
    pairs = []
    for cell in builder.cells:
        words = cell.parts[0].words
        if len(cell.parts) > 1 or not all(SIMPLE_AMOUNT.fullmatch(word.text) for word in words):
            continue
        if len(words) == 2:
            pairs.append(cell)
        elif len(words) == len(cell.cols) == 1:
            x0, x1 = extents.get(cell.col, (words[0].x0, words[0].x1))
            extents[cell.col] = min(x0, words[0].x0), max(x1, words[0].x1)
    for cell in pairs:
        left, right = (
            {col for col, (x0, x1) in extents.items() if x0 <= word.centre_x <= x1}
            for word in cell.parts[0].words
        )
        if left and right and left.isdisjoint(right):
            cell.ambiguity = cell.ambiguity or "it may be two columns: other rows separate them"


def _find_ambiguity(builder: GridBuilder, cell: CellCandidate) -> str | None:
    words = [word for part in cell.parts for word in part.words]
    is_amount = [bool(SIMPLE_AMOUNT.fullmatch(word.text)) for word in words]
    if any(
        compute_separation(a, b) > SEPARATION_THRESHOLD
        and SIMPLE_AMOUNT.fullmatch(a.text)
        and SIMPLE_AMOUNT.fullmatch(b.text)
        and a.text[-1] != ","
        and b.text[0] != "("
        for part in cell.parts
        for a, b in pairwise(part.words)
    ):
        return "it may be two columns: white space parts its figures, but no other row does"
    if (
        len(words) == len(cell.parts) > 1
        and all(is_amount)
        and words[1].text[0] != "("
        and words[0].text[-1] != ","
    ):
        return "it may be two rows: its figures are stacked in one box"
    for word in words:
        inner = word.x0 + 0.7 * word.size, word.x1 - 0.7 * word.size
        if any(
            ruling.thickness
            for ruling in builder.vertical_rulings.find_crossing(*inner, word.centre_y)
        ):
            return "a rule runs through it"
    if len(cell.cols) > 1 and len(words) == 1 and is_amount[0] and not builder.ruled_edges:
        start, end = builder.text_extents[cell.col][0], builder.text_extents[cell.last_col][1]
        if abs(cell.centre_x - (start + end) / 2) > 1.5 * builder.em:
            return "it stands between two columns"
    return None
