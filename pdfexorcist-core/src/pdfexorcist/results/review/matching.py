"""Finding the cell that a decision's anchor refers to, after the grid may have changed."""

from collections.abc import Sequence
from typing import NamedTuple

from pdfexorcist.model.decisions import CellAnchor, hash_text
from pdfexorcist.model.geometry import Box

SAME_EDGE_POINTS = 2.0
SAME_EDGE_FRACTION = 0.25  # of the anchor's shorter side, where that is less than the above
# Overlaps are fractions of the smaller box's area.
MIN_MATCH_OVERLAP = 0.5
MIN_CANDIDATE_OVERLAP = 0.25
MIN_BLANK_OVERLAP = 0.7  # of the larger box's area: a blank cell has no text to identify it


class CurrentCell(NamedTuple):
    """A cell of this run, or a blank position."""

    id: str
    page: int
    table: int
    row: int
    col: int
    box: Box
    texts: list[str]
    """The distinct readings; `[""]` if there is none."""
    is_blank: bool


class Match(NamedTuple):
    cell_id: str | None = None
    """Set only if the cell is identified beyond doubt."""
    candidate_ids: tuple[str, ...] = ()
    """Otherwise, the cells that the decision may belong to."""


def match_anchor(anchor: CellAnchor, cells: Sequence[CurrentCell]) -> Match:
    """Match `anchor` among the `cells` of its page.

    The match is the only cell with the same box, or else the only overlapping cell with the same
    text.
    """
    overlapping = [c for c in cells if _compute_overlap(anchor.box, c.box) >= MIN_CANDIDATE_OVERLAP]
    overlapping.sort(key=lambda cell: -anchor.box.intersection_area(cell.box))
    same_box = [cell for cell in overlapping if _is_same_box(anchor.box, cell.box)]
    if len(same_box) == 1:
        return Match(same_box[0].id)
    same_text = [cell for cell in overlapping if anchor.text_hash in map(hash_text, cell.texts)]
    if len(same_text) == 1 and _has_enough_overlap(anchor.box, same_text[0]):
        return Match(same_text[0].id)
    return Match(None, tuple(cell.id for cell in overlapping))


def _compute_overlap(a: Box, b: Box) -> float:
    return (shared := a.intersection_area(b)) and shared / min(a.area, b.area)


def _is_same_box(a: Box, b: Box) -> bool:
    tolerance = min(SAME_EDGE_POINTS, SAME_EDGE_FRACTION * min(a.width, a.height))
    return all(abs(p - q) <= tolerance for p, q in zip(a, b, strict=True))


def _has_enough_overlap(box: Box, cell: CurrentCell) -> bool:
    if cell.texts == [""]:
        return box.intersection_area(cell.box) >= MIN_BLANK_OVERLAP * max(box.area, cell.box.area)
    return _compute_overlap(box, cell.box) >= MIN_MATCH_OVERLAP
