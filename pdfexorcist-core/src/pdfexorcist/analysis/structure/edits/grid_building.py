"""Assigning a page's tokens to the cells of a grid that a user drew."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence

from pdfexorcist.analysis.structure.alignment.grid.conversion import join_words
from pdfexorcist.analysis.structure.edits.description import describe_grid
from pdfexorcist.analysis.structure.oriented_page import OrientedPage
from pdfexorcist.analysis.structure.phrases import Phrase, Word, find_lines
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.grid import Grid, GridCell
from pdfexorcist.model.table_edit import EDIT_SOURCE, Span, TableEdit, list_positions

SAME_EDGE_POINTS = 1.0


def build_edited_grid(page: OrientedPage, edit: TableEdit, detected: Sequence[Grid]) -> Grid:
    """Return the grid of `edit`, with each token in the cell that contains its centre.

    A cell that one of the `detected` grids also has keeps its tokens, even those that overhang it,
    so an edit changes only the cells beside it. No cell of the result is ambiguous.
    """
    xs, ys = edit.x_edges, edit.y_edges
    span_at = {position: span for span in edit.spans for position in list_positions(span)}
    for row, col in list_positions((0, 0, len(ys) - 1, len(xs) - 1)):
        span_at.setdefault((row, col), (row, col, 1, 1))
    unchanged = _find_unchanged_cells(edit, set(span_at.values()), detected)
    kept_span = {token: span for span, cell in unchanged.items() for token in cell.tokens}
    phrases: dict[Span, list[Phrase]] = defaultdict(list)
    for phrase in page.phrases:
        words: dict[Span, list[Word]] = defaultdict(list)
        for word in phrase.words:
            position = bisect_right(ys, word.centre_y) - 1, bisect_right(xs, word.centre_x) - 1
            if span := kept_span.get(word.index) or span_at.get(position):
                words[span].append(word)
        for span, members in words.items():
            phrases[span].append(Phrase(members))

    def build_cell(span: Span) -> GridCell:
        row, col, row_span, col_span = span
        box = Box(xs[col], ys[row], xs[col + col_span], ys[row + row_span]).rotate(edit.turn)
        tokens = (word.index for phrase in phrases[span] for word in phrase.words)
        if (cell := unchanged.get(span)) and set(cell.tokens).issuperset(tokens):
            return GridCell(*span, box, cell.tokens, cell.spaces, cell.text)
        return GridCell(
            *span, box, *join_words([Phrase(x.words) for x in find_lines(phrases[span])])
        )

    return Grid(
        box=edit.box,
        cells=tuple(map(build_cell, sorted(set(span_at.values())))),
        n_rows=len(ys) - 1,
        n_cols=len(xs) - 1,
        header_rows=edit.header_rows,
        turn=edit.turn,
        sources=(EDIT_SOURCE,),
    )


def _find_unchanged_cells(
    edit: TableEdit, spans: set[Span], detected: Iterable[Grid]
) -> dict[Span, GridCell]:
    unchanged = {}
    for grid in detected:
        if grid.turn != edit.turn or not grid.box.intersection_area(edit.box):
            continue
        described = describe_grid(grid, None)
        columns = _match_edges(described.x_edges, edit.x_edges)
        rows = _match_edges(described.y_edges, edit.y_edges)
        for cell in grid.cells:
            left, right = columns[cell.col], columns[cell.col + cell.col_span]
            top, bottom = rows[cell.row], rows[cell.row + cell.row_span]
            span = top, left, bottom - top, right - left
            if min(left, right, top, bottom) >= 0 and span in spans:
                unchanged[span] = cell
    return unchanged


def _match_edges(old_edges: Sequence[float], new_edges: Sequence[float]) -> list[int]:
    """Return, for each of `old_edges`, the index of the new edge at the same position, or -1."""

    def find_index(edge: float) -> int:
        after = bisect_left(new_edges, edge)
        neighbours = range(max(after - 1, 0), min(after + 1, len(new_edges)))
        index = min(neighbours, key=lambda i: abs(new_edges[i] - edge))
        return index if abs(new_edges[index] - edge) <= SAME_EDGE_POINTS else -1

    return list(map(find_index, old_edges))
