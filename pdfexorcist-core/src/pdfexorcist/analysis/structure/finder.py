"""Entry point of table detection for one page: propose, arbitrate, and check the coverage."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pdfexorcist.analysis.structure.alignment.grid.conversion import build_grid
from pdfexorcist.analysis.structure.alignment.recognizer import infer_grids
from pdfexorcist.analysis.structure.arbitration.arbiter import score_candidates
from pdfexorcist.analysis.structure.arbitration.candidates import Candidate
from pdfexorcist.analysis.structure.arbitration.coverage import find_uncovered_regions
from pdfexorcist.analysis.structure.arbitration.proposals import (
    OpinionsByEngine,
    collect_area_candidates,
    collect_candidates,
    collect_declared_tables,
)
from pdfexorcist.analysis.structure.arbitration.selection import compute_gain, select_candidates
from pdfexorcist.analysis.structure.arbitration.verdict import UNSUPPORTED_REASON, judge_candidate
from pdfexorcist.analysis.structure.captions import attach_captions
from pdfexorcist.analysis.structure.explicit_grid import build_explicit_grid
from pdfexorcist.analysis.structure.learned.prediction import Prediction, predict_structure
from pdfexorcist.analysis.structure.oriented_page import (
    OrientedPage,
    find_dominant_turn,
    find_text_directions,
)
from pdfexorcist.analysis.structure.prose import ProseDetector
from pdfexorcist.model.geometry import Box, enclose_boxes
from pdfexorcist.model.grid import Grid
from pdfexorcist.model.hypothesis import PageStructure, ScoredHypothesis
from pdfexorcist.model.layout import Layout
from pdfexorcist.model.readings import TableOpinion

_MIN_WORD_COUNT = 4
_POSSIBLE_TABLE_PROBABILITY = 0.12
"""Uncovered text that is in a table with a higher probability than this is reported."""
_OPEN_TEXT_PROBABILITY = 0.35
"""Above this probability, it is first offered to the slow recognisers."""
_OPEN_TABLE_CONFIDENCE = 0.8
"""A table of lower confidence is offered to the slow recognisers."""


@dataclass(frozen=True)
class _Vote:
    """The candidates of one text direction, and those of them that won."""

    prediction: Prediction
    prose: ProseDetector
    candidates: list[Candidate]
    winners: list[Candidate]


def detect_structure(
    layout: Layout,
    *,
    area: Sequence[Box] = (),
    columns: Sequence[float] = (),
    opinions: OpinionsByEngine | None = None,
    forced: Sequence[TableOpinion] | None = None,
    explain: bool = False,
) -> PageStructure:
    """Return the tables of `layout` in reading order, and the text that may be a missed table.

    Each box of `area` is one table, and `columns` are x positions of column separators in points.
    `opinions` are the plugins' hypotheses. `forced` grids replace detection. With `explain`, the
    result has a trace of every hypothesis.
    """
    if forced is not None:
        page = OrientedPage(layout)
        builders = (build_explicit_grid(layout, page, opinion) for opinion in forced)
        explicit = [build_grid(builder, 0) for builder in builders if builder]
        return PageStructure(grids=tuple(attach_captions(explicit, page, ProseDetector(page))))

    votes = list(_hold_votes(layout, area, opinions or {}))
    winners = _resolve_directions(votes)
    covered = {token for winner in winners for token in _iter_tokens(winner)}
    grids, possible, open_regions = [], [], []
    trace: list[ScoredHypothesis] = []
    for vote in votes:
        prediction, page = vote.prediction, vote.prediction.page
        judged = [
            judge_candidate(prediction, candidate, vote.candidates, is_chosen=candidate in winners)
            for candidate in vote.candidates
            if explain or candidate in winners
        ]
        trace += judged if explain else ()
        chosen = [each.grid for each in judged if each.is_chosen]
        if area:
            chosen = [_fit_to_area(grid, area) for grid in chosen]
        if columns:
            boxes = [grid.box.rotate(-page.turn) for grid in chosen]
            chosen = [build_grid(each, page.turn) for each in infer_grids(page, boxes, columns)]
        chosen = [_note_unassigned_tokens(grid, page, covered) for grid in chosen]
        grids += attach_captions(chosen, page, vote.prose)
        open_regions += [g.box for g in chosen if (g.confidence or 1) < _OPEN_TABLE_CONFIDENCE]
        if not area:
            uncovered = find_uncovered_regions(
                prediction, vote.candidates, covered, _POSSIBLE_TABLE_PROBABILITY
            )
            possible += uncovered
            if uncovered:
                open_regions += find_uncovered_regions(
                    prediction, vote.candidates, covered, _OPEN_TEXT_PROBABILITY
                )
    return PageStructure(
        grids=tuple(grids),
        possible_tables=tuple(possible),
        open_regions=tuple(open_regions),
        trace=tuple(trace),
    )


def find_grids(layout: Layout, **options: Any) -> tuple[Grid, ...]:
    """Return only the tables of `detect_structure`, which takes the same `options`."""
    return detect_structure(layout, **options).grids


def _hold_votes(layout: Layout, area: Sequence[Box], opinions: OpinionsByEngine) -> Iterator[_Vote]:
    """Yield a vote for each text direction that has words outside the tables found so far."""
    used: set[int] = set()
    for rank, turn in enumerate(find_text_directions(layout)):
        areas = [box.rotate(-turn) for box in area if find_dominant_turn(layout, box) == turn]
        free = [t.box for i, t in enumerate(layout.tokens) if t.turn == turn and i not in used]
        if not (areas if area else len(free) >= _MIN_WORD_COUNT):
            continue
        page = OrientedPage(
            layout, turn, _find_distant_tokens(layout, free) if rank and free else (), areas
        )
        if not page.phrases:
            continue
        prediction, prose = predict_structure(page), ProseDetector(page)
        declared = collect_declared_tables(layout, turn, opinions)
        if area:
            groups = [collect_area_candidates(prediction, box, declared) for box in areas]
            candidates = [candidate for group in groups for candidate in group]
            score_candidates(prediction, candidates)
            winners = [max(group, key=compute_gain) for group in groups if group]
        else:
            candidates = collect_candidates(prediction, prose, declared)
            score_candidates(prediction, candidates)
            winners = select_candidates(candidates)
        yield _Vote(prediction, prose, candidates, winners)
        used.update(token for winner in winners for token in _iter_tokens(winner))


def _find_distant_tokens(layout: Layout, boxes: Sequence[Box]) -> set[int]:
    """Return the tokens that are too far from `boxes` to be in one table with them."""
    extent = enclose_boxes(boxes)
    reach = extent.expand(min(extent.width, extent.height) / 2)
    return {i for i, token in enumerate(layout.tokens) if not reach.contains(*token.box.centre)}


def _iter_tokens(candidate: Candidate) -> Iterable[int]:
    return (token for cell in candidate.hypothesis.cells for token in cell.tokens)


def _resolve_directions(votes: Sequence[_Vote]) -> set[Candidate]:
    """Return the winners, less those that share words with a better one of another direction."""
    owners: dict[int, int] = {}
    kept = set()
    winners = [winner for vote in votes for winner in vote.winners]
    for winner in sorted(winners, key=compute_gain, reverse=True):
        turn = winner.hypothesis.turn
        if all(owners.get(token, turn) == turn for token in _iter_tokens(winner)):
            owners |= dict.fromkeys(_iter_tokens(winner), turn)
            kept.add(winner)
    return kept


def _fit_to_area(grid: Grid, area: Sequence[Box]) -> Grid:
    """Give `grid` the box of the user's area that it was found in."""
    return replace(grid, box=max(area, key=grid.box.intersection_area))


def _note_unassigned_tokens(grid: Grid, page: OrientedPage, covered: set[int]) -> Grid:
    """Record the words in the box of `grid` that are in no table, and withhold their cells."""
    phrases = page.find_phrases_in(grid.box.rotate(-page.turn))
    words = [word for phrase in phrases for word in phrase.words if word.index not in covered]
    if not words:
        return grid
    centres = [word.box.rotate(page.turn).centre for word in words]
    cells = (
        cell._replace(ambiguity=cell.ambiguity or UNSUPPORTED_REASON)
        if cell.tokens and any(cell.box.contains(*centre) for centre in centres)
        else cell
        for cell in grid.cells
    )
    return replace(grid, cells=tuple(cells), unassigned_tokens=tuple(word.index for word in words))
