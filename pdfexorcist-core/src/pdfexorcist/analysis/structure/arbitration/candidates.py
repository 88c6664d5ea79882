"""Distinct hypotheses, each with the sources that propose it, indexed by graph node."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, pairwise

import numpy as np

from pdfexorcist.analysis.structure.arbitration.stacking import (
    count_repeated_rows,
    find_repeated_header_tokens,
    split_stacked_tables,
)
from pdfexorcist.analysis.structure.learned.neighbours import Array
from pdfexorcist.analysis.structure.learned.network import IS_HEADER
from pdfexorcist.analysis.structure.learned.prediction import Prediction
from pdfexorcist.analysis.structure.phrases import Word
from pdfexorcist.model.hypothesis import CellHypothesis, TableHypothesis
from pdfexorcist.model.text_patterns import EXTERNAL_FOOTNOTE_START

_MIN_TRIMMED_CELLS = 5
_MAX_NOTE_GAP_EMS = 1.0
_LISTING_CAPTION = re.compile(r"Listing \d")
_LISTING_CAPTION_EMS = 2.0
_MAX_ROTATED_SHARE = 0.6
"""A table with more rotated words belongs to another text direction."""


@dataclass(eq=False, kw_only=True)
class Candidate:
    hypothesis: TableHypothesis
    """Without empty rows and columns, and with its cells in row-major order."""
    proposals: list[TableHypothesis]
    """The hypotheses that have exactly these cells."""
    node_cells: Array
    """For each node of the page, the index of its cell, or -1."""
    spans: Array
    """For each cell: first row, last row, first column, last column."""
    repeated_row_count: int
    """The number of leading rows that repeat the header of a table above."""
    is_ruled: Array = field(default_factory=lambda: np.zeros(0, bool))
    """For each cell, whether four rulings enclose it and nothing else."""
    scores: Array = field(default_factory=lambda: np.zeros((0, 4)))
    """For each cell, the arbiter's probabilities. See `arbiter.score_candidates`."""

    @property
    def sources(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(proposal.source for proposal in self.proposals))

    @property
    def rule_based_source_count(self) -> int:
        """The number of its sources that owe nothing to the network."""
        sources = {source.removesuffix("-in-region") for source in self.sources}
        return len(sources - {"learned", "pooled"})

    @cached_property
    def cell_keys(self) -> frozenset[tuple[int, ...]]:
        """The tokens of each of its cells."""
        return frozenset(cell.tokens for cell in self.hypothesis.cells)

    @cached_property
    def members(self) -> Array:
        """A mask of the nodes that are in the table."""
        return self.node_cells >= 0

    def measure_overlap(self, other: Candidate) -> float:
        """Return the Jaccard index of its nodes and those of `other`."""
        ours, theirs = self.members, other.members
        return float(np.count_nonzero(ours & theirs) / np.count_nonzero(ours | theirs))

    def relate_pairs(self, pairs: Array) -> Array:
        """Return for `pairs` of its nodes whether they share a row, and whether a column."""
        spans = self.spans.T.astype(np.int16)
        source, target = (spans.take(cells, 1) for cells in self.node_cells[pairs])
        overlaps: Array = (source[0::2] <= target[1::2]) & (target[0::2] <= source[1::2])
        return overlaps

    @cached_property
    def shape(self) -> tuple[int, int]:
        return int(self.spans[:, 1].max()) + 1, int(self.spans[:, 3].max()) + 1


class CandidatePool:
    """Merges equal hypotheses, and drops those that cannot be tables in this text direction."""

    def __init__(self, prediction: Prediction, min_size: int = 2) -> None:
        """`min_size` is the least number of columns that a table has."""
        nodes = prediction.graph.nodes
        self._node_of = {word.index: index for index, node in enumerate(nodes) for word in node}
        self._is_rotated = np.array([node[0].turn > 0 for node in nodes])
        self._prediction, self._min_size = prediction, min_size
        # In an area that the user gives, all text is one table.
        self._repeated_headers = (
            find_repeated_header_tokens(prediction) if min_size > 1 else frozenset()
        )
        self._by_cells: dict[tuple[CellHypothesis, ...], Candidate] = {}

    @property
    def candidates(self) -> list[Candidate]:
        return list(self._by_cells.values())

    def has_region(self, members: Array, source: str) -> bool:
        """Return whether `source` has proposed a table of exactly the nodes in mask `members`."""
        return any(
            source in candidate.sources and np.array_equal(candidate.members, members)
            for candidate in self._by_cells.values()
        )

    def add(self, hypotheses: Iterable[TableHypothesis]) -> None:
        for part in chain.from_iterable(map(self._split_proposal, hypotheses)):
            hypothesis = self._join_wrapped_header(self._remove_title_and_notes(part))
            cells = hypothesis.cells
            if cells and (
                candidate := self._by_cells.get(cells) or self._build_candidate(hypothesis)
            ):
                self._by_cells[cells] = candidate
                candidate.proposals.append(hypothesis)

    def _split_proposal(self, proposal: TableHypothesis) -> Iterator[TableHypothesis]:
        """Yield the stacked tables of `proposal`, without empty rows and columns."""
        whole = _remove_empty_tracks(proposal, self._node_of)
        for part in split_stacked_tables(whole, self._prediction.page, self._repeated_headers):
            yield part if part is whole else _remove_empty_tracks(part, self._node_of)

    def _remove_title_and_notes(self, hypothesis: TableHypothesis) -> TableHypothesis:
        """Leave out a title row and rows of notes. They become the caption and the footnotes."""
        cells, turn = hypothesis.cells, hypothesis.turn
        if len(cells) < _MIN_TRIMMED_CELLS or self._min_size < 2:
            return hypothesis
        box, words = hypothesis.box.rotate(-turn), self._prediction.page.words_by_index
        last_row = [word for cell in cells if cell.row == cells[-1].row for word in cell.tokens]
        if self._starts_with_title(cells):
            box = box._replace(top=max(words[token].bottom for token in cells[0].tokens))
            cells = cells[1:]
        elif cells[-1].row > 1 and _is_note_row([words[token] for token in last_row]):
            box = box._replace(bottom=min(words[token].top for token in last_row))
            cells = tuple(cell for cell in cells if cell.row < cells[-1].row)
        else:
            return hypothesis
        trimmed = replace(hypothesis, cells=cells, box=box.rotate(turn))
        return self._remove_title_and_notes(_remove_empty_tracks(trimmed, self._node_of))

    def _join_wrapped_header(self, hypothesis: TableHypothesis) -> TableHypothesis:
        """Join two header rows if the second continues the cells of the first in lower case."""
        cells, prediction = hypothesis.cells, self._prediction
        upper = {cell.col: cell for cell in cells if cell.row == 0 and cell.row_span == 1}
        lower = [cell for cell in cells if cell.row == 1 and cell.col in upper]
        if len(lower) < max(len(upper) - 1, 2) or cells[-1].row < 2:
            return hypothesis
        words = prediction.page.words_by_index
        for cell in lower:
            nodes = [self._node_of[each.tokens[0]] for each in (upper[cell.col], cell)]
            if (
                not words[cell.tokens[0]].text[0].islower()
                or cell.col_span != upper[cell.col].col_span
                or prediction.node_logits[nodes, IS_HEADER].min() < 0
                or np.ptp(prediction.graph.rulings[nodes, 1]) > 1
            ):
                return hypothesis
        joined = [
            cell._replace(row=0, row_span=2, tokens=upper[cell.col].tokens + cell.tokens)
            for cell in lower
        ]
        replaced = {*lower, *(upper[cell.col] for cell in lower)}
        kept = [
            cell._replace(row=0, row_span=cell.row_span + 1) if cell.row == 1 else cell
            for cell in cells
            if cell not in replaced
        ]
        return _remove_empty_tracks(replace(hypothesis, cells=(*joined, *kept)), self._node_of)

    def _starts_with_title(self, cells: Sequence[CellHypothesis]) -> bool:
        """Return whether the first row is one cell across all columns, above column headers."""
        if cells[0].col_span < max(cell.col + cell.col_span for cell in cells):
            return False
        next_row = [self._node_of[cell.tokens[0]] for cell in cells if cell.row == cells[1].row]
        return bool(self._prediction.node_logits[next_row, IS_HEADER].mean() > 0)

    def _is_listing(self, hypothesis: TableHypothesis) -> bool:
        """Return whether the first line, or the one above it, is the caption of program code."""
        page = self._prediction.page
        box, reach = hypothesis.box.rotate(-page.turn), _LISTING_CAPTION_EMS * page.em
        return any(
            _LISTING_CAPTION.match(phrase.text) and abs(phrase.x0 - box.x0) < reach
            for phrase in page.find_phrases_between(box.top - reach, box.top + page.em)
        )

    def _is_note(self, cells: Sequence[CellHypothesis]) -> bool:
        """Return whether `cells` are one row of two cells that starts like "Notes:"."""
        words = self._prediction.page.words_by_index
        text = " ".join(words[token].text for token in cells[0].tokens)
        return len(cells) == 2 and bool(EXTERNAL_FOOTNOTE_START.match(text))

    def _build_candidate(self, hypothesis: TableHypothesis) -> Candidate | None:
        cells, node_of = hypothesis.cells, self._node_of
        pairs = [(node_of[t], index) for index, cell in enumerate(cells) for t in cell.tokens]
        node_indexes, cell_indexes = np.array(pairs).T
        node_cells = np.full(len(self._is_rotated), -1)
        node_cells[node_indexes] = cell_indexes
        row, col, row_span, col_span = np.array([cell[:4] for cell in cells]).T
        if (
            col.max() + 1 < self._min_size
            or self._is_rotated[node_cells >= 0].mean() > _MAX_ROTATED_SHARE
            or (self._min_size > 1 and (self._is_listing(hypothesis) or self._is_note(cells)))
        ):
            return None
        spans = np.stack([row, row + row_span - 1, col, col + col_span - 1], 1)
        return Candidate(
            hypothesis=hypothesis,
            proposals=[],
            node_cells=node_cells,
            spans=spans,
            repeated_row_count=count_repeated_rows(
                cells, self._prediction.page, self._repeated_headers
            ),
        )


def _is_note_row(words: Sequence[Word]) -> bool:
    """Return whether `words` are running text that starts with a footnote mark or "Source:"."""
    return bool(EXTERNAL_FOOTNOTE_START.match(" ".join([word.text for word in words[:8]]))) and all(
        right.x0 - left.x1 < _MAX_NOTE_GAP_EMS * right.size for left, right in pairwise(words)
    )


def _remove_empty_tracks(
    hypothesis: TableHypothesis, node_of: Mapping[int, int]
) -> TableHypothesis:
    """Keep only the tokens that are graph nodes, and the rows and columns where a cell starts."""
    cells = [
        (cell, tokens)
        for cell in hypothesis.cells
        if (tokens := tuple(sorted([token for token in cell.tokens if token in node_of])))
    ]
    if not cells:
        return replace(hypothesis, cells=())
    placements: Array = np.array([cell[:4] for cell, _ in cells]).T
    row, col, row_span, col_span = (placements[index : index + 1].ravel() for index in range(4))
    rows, columns = np.unique(row), np.unique(col)
    first_rows, first_columns = np.searchsorted(rows, row), np.searchsorted(columns, col)
    positions = zip(
        first_rows.tolist(),
        first_columns.tolist(),
        (np.searchsorted(rows, row + row_span) - first_rows).tolist(),
        (np.searchsorted(columns, col + col_span) - first_columns).tolist(),
        [tokens for _, tokens in cells],
        strict=True,
    )
    header_rows = hypothesis.header_rows
    return replace(
        hypothesis,
        cells=tuple(sorted(map(CellHypothesis._make, positions))),
        header_rows=None if header_rows is None else int(np.searchsorted(rows, header_rows)),
    )
