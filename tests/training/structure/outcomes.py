"""What the arbiter learns to predict: whether each cell of a candidate agrees with the labels."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise, product

import numpy as np
from training.structure.pages import LabelledPage

from pdfexorcist.model.hypothesis import CellHypothesis

type Tokens = tuple[int, ...]


class PageTruth:
    """The labelled tables of a page, as cells of tokens."""

    def __init__(self, page: LabelledPage, words: Sequence[int]) -> None:
        """`words` are the indexes of the tokens that are text, and not leaders or rulings."""
        tokens_by_label = defaultdict(list)
        for token in sorted(words):
            if (label := tuple(page.labels[token].tolist()))[0] >= 0:
                tokens_by_label[label].append(token)
        self.tables: dict[int, list[CellHypothesis]] = defaultdict(list)
        self._cells: dict[Tokens, tuple[int, CellHypothesis]] = {}
        self._headers: set[Tokens] = set()
        for (table, _, row, last_row, col, last_col, header), tokens in tokens_by_label.items():
            cell = CellHypothesis(row, col, last_row - row + 1, last_col - col + 1, tuple(tokens))
            self.tables[table].append(cell)
            self._cells[cell.tokens] = table, cell
            if header == 1 or (header < 0 and row == 0):
                self._headers.add(cell.tokens)
        self._in_table = page.labels[:, 0] >= 0
        self._relations: dict[Tokens, set] = {}
        self._contexts: dict[Tokens, set[Tokens]] = {}
        for cells in self.tables.values():
            self._relations |= _find_relations(cells)
            rows, columns = _group_lines(cells, 0), _group_lines(cells, 1)
            headers = {
                col: {
                    cell.tokens
                    for cell in line
                    if cell.tokens in self._headers and cell.col_span < len(columns)
                }
                for col, line in columns.items()
            }
            self._contexts |= {c.tokens: {rows[c.row][0].tokens, *headers[c.col]} for c in cells}

    def judge_cells(self, cells: Sequence[CellHypothesis]) -> np.ndarray:
        """Return the true value of each of the arbiter's four outputs, for each of `cells`."""
        matches = defaultdict(list)
        for cell in cells:
            if cell.tokens in self._cells:
                table, expected = self._cells[cell.tokens]
                matches[table].append((cell, expected))
        placed = {tokens for pairs in matches.values() for tokens in _find_placed(pairs)}
        largest = max(matches, key=lambda table: len(matches[table]), default=None)
        relations = _find_relations(cells)
        outcomes = []
        for cell in cells:
            ours, theirs = relations[cell.tokens], self._relations.get(cell.tokens, set())
            is_placed = cell.tokens in placed
            outcomes.append(
                (
                    is_placed,
                    2 * len(ours & theirs) / max(len(ours) + len(theirs), 1),
                    is_placed
                    and self._cells[cell.tokens][0] == largest
                    and self._contexts[cell.tokens] <= placed,
                    self._in_table[list(cell.tokens)].mean(),
                )
            )
        return np.array(outcomes, np.float32)


def _get_indexes(cell: CellHypothesis, axis: int) -> range:
    return range(cell[axis], cell[axis] + cell[axis + 2])


def _group_lines(cells: Sequence[CellHypothesis], axis: int) -> dict[int, list[CellHypothesis]]:
    """Return the cells of each row (`axis` 0) or column, in reading order."""
    lines = defaultdict(list)
    for cell in sorted(cells, key=lambda cell: cell[1 - axis]):
        for index in _get_indexes(cell, axis):
            lines[index].append(cell)
    return lines


def _find_relations(cells: Sequence[CellHypothesis]) -> dict[Tokens, set]:
    relations: dict[Tokens, set] = {cell.tokens: set() for cell in cells}
    for axis in (0, 1):
        for line in _group_lines(cells, axis).values():
            for first, second in pairwise(cell.tokens for cell in line):
                relations[first].add((axis, first, second))
                relations[second].add((axis, first, second))
    return relations


def _find_placed(pairs: Sequence[tuple[CellHypothesis, CellHypothesis]]) -> set[Tokens]:
    """Match rows and columns one to one, and return the cells that are then where expected."""
    placed = {cell.tokens for cell, _ in pairs}
    for axis in (0, 1):
        votes: Counter[tuple[int, int]] = Counter()
        for cell, expected in pairs:
            for link in product(_get_indexes(cell, axis), _get_indexes(expected, axis)):
                votes[link] += 1 / (cell[axis + 2] * expected[axis + 2])
        mapping: dict[int, int] = {}
        for (ours, theirs), _ in votes.most_common():
            if ours not in mapping and theirs not in mapping.values():
                mapping[ours] = theirs
        placed -= {
            cell.tokens
            for cell, expected in pairs
            if not any(
                mapping.get(i, -1) in _get_indexes(expected, axis) for i in _get_indexes(cell, axis)
            )
        }
    return placed
