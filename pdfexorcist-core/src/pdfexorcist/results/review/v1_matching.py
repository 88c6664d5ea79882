"""Matching version 1 decisions, whose ids hash the lines of a grid and hold no position.

If no grid of this run has those lines, the only evidence is the other columns of the file: the row
and column numbers, the readings at the time (`votes`), and the decided value.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from pdfexorcist.model.decisions import Decision, compute_v1_targets
from pdfexorcist.results.review.identity import split_votes
from pdfexorcist.results.review.matching import CurrentCell, Match

MIN_LANDMARK_LENGTH = 3  # letters and digits
MAX_RARE_TEXT_FRACTION = 0.01  # of the page's cells
MIN_OFFSET_SHARE = 0.4  # of the decisions with a rare text; a smaller share may be chance
# Fewer values than this, at a constant offset, may be a user's repair of a shifted row or column.
MIN_SHIFTED_LINES = 3


class _Stored(NamedTuple):
    id: str
    row: int
    col: int
    texts: frozenset[str]
    """Search keys of the texts that its cell is expected to have."""
    has_readings: bool
    """Whether `texts` are the readings at the time, rather than the decided value."""


class _Offset(NamedTuple):
    """The current table, and what to add to a stored row and column."""

    table: int
    row: int
    col: int


def index_v1_targets(cells: Sequence[CurrentCell]) -> dict[str, str]:
    """Return the current id of each of `cells`, by its version 1 target."""
    ids: dict[str, str] = {}
    ordered = sorted(cells, key=lambda cell: (cell.page, cell.table))
    for (page, _), group in groupby(ordered, lambda cell: (cell.page, cell.table)):
        fragment = list(group)
        printed = [(cell.row, cell.box) for cell in fragment if not cell.is_blank]
        targets = compute_v1_targets(page, printed, [(cell.row, cell.col) for cell in fragment])
        ids |= zip(targets, (cell.id for cell in fragment), strict=True)
    return ids


def match_by_context(
    decisions: Sequence[Decision], cells: Sequence[CurrentCell]
) -> dict[str, Match]:
    """Match the `decisions` of one former table on one page among that page's `cells`.

    A landmark is a decision whose text is rare on the page, and is found at the same offset from
    its stored position as the other landmarks' texts. Any other decision is matched only where
    landmarks with one offset surround it.
    """
    stored = [
        _Stored(
            decision.id, row, col, _get_expected_texts(decision), bool(decision.fields.get("votes"))
        )
        for decision in decisions
        if (row := decision.get_integer("row")) is not None
        and (col := decision.get_integer("col")) is not None
    ]
    by_position = {(cell.table, cell.row, cell.col): cell for cell in cells}

    def get_cell(item: _Stored, offset: _Offset) -> CurrentCell | None:
        return by_position.get((offset.table, item.row + offset.row, item.col + offset.col))

    landmarks = _find_landmarks(stored, cells)
    offsets = set(landmarks.values())
    # With its own text as evidence, the table's top and left edges count as landmarks too.
    landmarks |= {
        item: offset
        for item in stored
        for offset in offsets
        if item not in landmarks
        and (cell := get_cell(item, offset))
        and item.texts & _get_search_keys(cell)
        and _is_surrounded(item, offset, landmarks, accepts_edges=True)
    }
    tables = {cell.table for cell in cells}
    table = min(tables) if len(tables) == 1 else decisions[0].get_integer("table") or 0
    matches = {decision.id: Match() for decision in decisions}
    for item in stored:
        surrounding = (o for o in offsets if _is_surrounded(item, o, landmarks))
        offset = landmarks.get(item) or next(surrounding, None)
        if offset and (cell := get_cell(item, offset)):
            matches[item.id] = Match(cell.id)
        else:
            candidates = (get_cell(item, o) for o in sorted(offsets) or [_Offset(table, 0, 0)])
            matches[item.id] = Match(None, tuple(cell.id for cell in candidates if cell))
    return matches


def _to_search_key(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()


def _get_search_keys(cell: CurrentCell) -> set[str]:
    return set(map(_to_search_key, cell.texts))


def _get_expected_texts(decision: Decision) -> frozenset[str]:
    votes = decision.fields.get("votes")
    texts = split_votes(votes) if votes else [decision.value or ""]
    return frozenset(filter(None, map(_to_search_key, texts)))


def _find_landmarks(
    stored: Sequence[_Stored], cells: Sequence[CurrentCell]
) -> dict[_Stored, _Offset]:
    """Let each decision with a rare text vote for the offsets of the cells that have that text."""
    cells_by_text: dict[str, list[CurrentCell]] = defaultdict(list)
    for cell in cells:
        for key in _get_search_keys(cell):
            cells_by_text[key].append(cell)
    options: dict[_Stored, set[_Offset]] = {}
    for item in stored:
        found = (
            cell
            for text in item.texts
            if len(text) >= MIN_LANDMARK_LENGTH
            for cell in cells_by_text[text]
        )
        offsets = {_Offset(cell.table, cell.row - item.row, cell.col - item.col) for cell in found}
        if 0 < len(offsets) <= max(1, MAX_RARE_TEXT_FRACTION * len(cells)):
            options[item] = offsets
    votes = Counter(offset for offsets in options.values() for offset in offsets)
    voters: dict[_Offset, list[_Stored]] = defaultdict(list)
    for item, offsets in options.items():
        best, *others = sorted(offsets, key=votes.__getitem__, reverse=True)
        if not others or votes[others[0]] < votes[best]:
            voters[best].append(item)
    return {
        item: offset
        for offset, items in voters.items()
        if len(items) >= MIN_OFFSET_SHARE * len(options) and _is_reliable(offset, items)
        for item in items
    }


def _is_reliable(offset: _Offset, items: Sequence[_Stored]) -> bool:
    line_count = min(len({item.row for item in items}), len({item.col for item in items}))
    has_readings = sum(item.has_readings for item in items) > 1
    return offset.row == offset.col == 0 or has_readings or line_count >= MIN_SHIFTED_LINES


def _is_surrounded(
    item: _Stored,
    offset: _Offset,
    landmarks: Mapping[_Stored, _Offset],
    accepts_edges: bool = False,
) -> bool:
    """Return whether the nearest landmarks on all four sides of `item` have `offset`."""
    for rows, columns in ((1, 0), (0, 1), (-1, 0), (0, -1)):
        by_distance: dict[int, set[_Offset]] = defaultdict(set)
        for other, other_offset in landmarks.items():
            distance = rows * (other.row - item.row) + columns * (other.col - item.col)
            if distance >= 0:
                by_distance[distance].add(other_offset)
        is_unshifted_edge = rows + columns < 0 and not (offset.row if rows else offset.col)
        if not by_distance and accepts_edges and is_unshifted_edge:
            continue
        if by_distance[min(by_distance, default=0)] != {offset}:
            return False
    return True
