"""Alignment of the lines or table rows of an engine that returns no positions.

Only text and order are known, so a text that could belong to two cells is assigned to neither.
"""

from collections.abc import Iterator, Sequence

from pdfexorcist.consensus.alignment.row_matching import (
    Row,
    find_equal_pairs,
    find_gaps,
    match_cells,
    match_rows,
)
from pdfexorcist.model.grid import CellId, Grid
from pdfexorcist.model.readings import Reading
from pdfexorcist.model.text import to_matching_form


def align_unpositioned_reading(reading: Reading, grids: Sequence[Grid]) -> dict[CellId, str]:
    """Return the engine's own text for each cell that it read unambiguously."""
    tables = reading.tables or [[line.split() for line in reading.lines]]
    align_row = _align_table_row if reading.tables else _align_line
    cell_ids = list(map(_arrange_cell_ids, grids))
    references = [
        [[grid.cells_by_id[cell_id].text if cell_id else "" for cell_id in row] for row in rows]
        for grid, rows in zip(grids, cell_ids, strict=True)
    ]
    texts = {}
    for grid_index, row, table_index, read_row in pair_rows(references, tables):
        for col, text in align_row(references[grid_index][row], tables[table_index][read_row]):
            if cell_id := cell_ids[grid_index][row][col]:
                texts[cell_id] = text
    return texts


def pair_rows(
    references: Sequence[Sequence[Row]], tables: Sequence[Sequence[Row]]
) -> Iterator[tuple[int, int, int, int]]:
    """Yield a table index and row index in `references`, then those of its match in `tables`.

    Either side may have split or joined tables.
    """
    candidates = [
        (left, right, match_rows(reference, table))
        for left, reference in enumerate(references)
        for right, table in enumerate(tables)
    ]
    candidates.sort(key=lambda candidate: -sum(candidate[2].values()))
    used_left: set[tuple[int, int]] = set()
    used_right: set[tuple[int, int]] = set()
    for left, right, pairs in candidates:
        free = [(i, j) for i, j in pairs if (left, i) not in used_left]
        free = [(i, j) for i, j in free if (right, j) not in used_right]
        if 2 * len(free) <= len(pairs):
            continue  # a different table with similar rows
        for i, j in free:
            used_left.add((left, i))
            used_right.add((right, j))
            yield left, i, right, j


def _arrange_cell_ids(grid: Grid) -> list[list[CellId | None]]:
    """Return the cell that starts at each row and column, or None where a span covers it."""
    cell_ids: list[list[CellId | None]] = [[None] * grid.n_cols for _ in range(grid.n_rows)]
    for cell_id, cell in grid.cells_by_id.items():
        cell_ids[cell.row][cell.col] = cell_id
    return cell_ids


def _align_table_row(reference: Row, row: Row) -> Iterator[tuple[int, str]]:
    keys, read_keys = list(map(to_matching_form, reference)), list(map(to_matching_form, row))
    if "".join(keys) == "".join(read_keys):  # the engine's column boundaries may differ
        phrases = _group_words(" ".join(row).split(), keys)
        if list(map(to_matching_form, phrases)) == [key for key in keys if key]:
            yield from zip((col for col, key in enumerate(keys) if key), phrases, strict=True)
            return
    for col, read_col in match_cells(keys, read_keys):
        yield col, row[read_col]


def _align_line(reference: Row, words: Row) -> Iterator[tuple[int, str]]:
    """A line has neither blanks nor cell boundaries, so it can only confirm a text."""
    keys = list(map(to_matching_form, reference))
    phrases = _group_words(words, keys)
    read_keys = list(map(to_matching_form, phrases))
    anchors, _ = find_equal_pairs(keys, read_keys)
    # An unmatched word, such as a minus sign, may belong to the cell on either side of it.
    is_explained = [
        all(key in "".join(keys[gap]) for key in read_keys[read_gap])
        or 0 < sum(map(bool, keys[gap])) == len(read_keys[read_gap])
        for gap, read_gap in find_gaps(anchors, len(keys), len(phrases))
    ]
    for anchor_index, (col, phrase_index) in enumerate(anchors):
        if is_explained[anchor_index] and is_explained[anchor_index + 1]:
            yield col, phrases[phrase_index]


def _group_words(words: Row, keys: Row) -> list[str]:
    """Join each longest run of `words` whose matching form is one of `keys`."""
    key_set, max_length = set(keys), max(map(len, keys), default=0)
    phrases, start = [], 0
    while start < len(words):
        end, joined = start + 1, ""
        for index in range(start, len(words)):
            joined += to_matching_form(words[index])
            if len(joined) > max_length:
                break
            if joined in key_set:
                end = index + 1
        phrases.append(" ".join(words[start:end]))
        start = end
    return phrases
