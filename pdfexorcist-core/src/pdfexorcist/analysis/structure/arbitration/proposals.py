"""Collect the hypotheses of every recogniser for one text direction of a page."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from pdfexorcist.analysis.structure.alignment.recognizer import convert_builder, infer_grids
from pdfexorcist.analysis.structure.alignment.regions.search import find_table_regions
from pdfexorcist.analysis.structure.arbitration.candidates import Candidate, CandidatePool
from pdfexorcist.analysis.structure.arbitration.features import RECOGNIZERS
from pdfexorcist.analysis.structure.arbitration.pooling import pool_votes
from pdfexorcist.analysis.structure.learned.decoding import decode_table, find_regions
from pdfexorcist.analysis.structure.learned.neighbours import Array
from pdfexorcist.analysis.structure.learned.network import IN_TABLE
from pdfexorcist.analysis.structure.learned.prediction import Prediction
from pdfexorcist.analysis.structure.prose import ProseDetector
from pdfexorcist.analysis.structure.recognizers import content_stream, lattice, structure_tree
from pdfexorcist.analysis.structure.recognizers.plugin import convert_opinion
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.hypothesis import TableHypothesis
from pdfexorcist.model.layout import Layout
from pdfexorcist.model.readings import TableOpinion

type OpinionsByEngine = Mapping[str, Sequence[TableOpinion]]

_REGION_LOGITS = (-2.0, 2.0)
"""In-table thresholds that give a generous and a strict variant of each learned region."""
_TABULAR_LOGIT = -3.5
"""Text whose in-table logit is lower is no reason to ask further recognisers."""
_MAX_STRAY_NODES = 1


def collect_candidates(
    prediction: Prediction, prose: ProseDetector, declared: Sequence[TableHypothesis]
) -> list[Candidate]:
    """Return each recogniser's tables, and the grids that two of them infer in others' regions.

    The recognisers are asked in the order of their cost, until the page is settled. `declared`
    is the result of `collect_declared_tables`.
    """
    page = prediction.page
    pool = CandidatePool(prediction)
    pool.add(decode_table(prediction, region, "learned") for region in find_regions(prediction))
    pool.add([*lattice.propose_tables(page), *declared])
    suggested = [each.box.rotate(-page.turn) for each in declared if each.source not in RECOGNIZERS]
    if not suggested and _is_settled(prediction, pool.candidates):
        return pool.candidates
    pool.add(content_stream.propose_tables(page))
    if not suggested and _is_settled(prediction, pool.candidates):
        return pool.candidates

    builders = find_table_regions(page, prose)
    pool.add(convert_builder(builder, page.turn, "alignment") for builder in builders)
    if not suggested and _is_settled(prediction, pool.candidates):
        return pool.candidates
    pooled = pool_votes(prediction, pool.candidates)
    pool.add(decode_table(pooled, region, "pooled") for region in find_regions(pooled))
    unseen = [
        candidate.hypothesis.box.rotate(-page.turn)
        for candidate in pool.candidates
        if "learned" in candidate.sources and not pool.has_region(candidate.members, "alignment")
    ]
    pool.add(_infer_alignment(prediction, unseen))
    masks = [candidate.members for candidate in pool.candidates]
    masks += [_find_nodes_in(prediction, box) for box in suggested]
    for region in (each for logit in _REGION_LOGITS for each in find_regions(prediction, logit)):
        masks.append(np.isin(np.arange(len(prediction.state)), region))
    for members in {mask.tobytes(): mask for mask in masks}.values():
        if members.any() and not pool.has_region(members, "learned"):
            pool.add([decode_table(prediction, np.flatnonzero(members), "learned-in-region")])
    return pool.candidates


def collect_area_candidates(
    prediction: Prediction, area: Box, declared: Sequence[TableHypothesis]
) -> list[Candidate]:
    """Return the grids proposed for all the text in `area`, a box in the page's upright frame."""
    members = _find_nodes_in(prediction, area)
    if not members.any():
        return []
    pool = CandidatePool(prediction, min_size=1)
    pool.add([decode_table(prediction, np.flatnonzero(members), "learned")])
    pool.add(_infer_alignment(prediction, [area], "alignment"))
    pool.add([*lattice.propose_tables(prediction.page), *declared])
    return [each for each in pool.candidates if np.array_equal(each.members, members)]


def _is_settled(prediction: Prediction, candidates: Sequence[Candidate]) -> bool:
    """Return whether a second source has the network's cells for all text that may be tabular.

    They may differ in spans.
    """
    is_open = prediction.node_logits[:, IN_TABLE] > _TABULAR_LOGIT
    is_confirmed = np.zeros_like(is_open)
    proposed = {(each.shape, each.cell_keys) for each in candidates if each.rule_based_source_count}
    for candidate in candidates:
        is_open |= candidate.members
        if "learned" in candidate.sources and (candidate.shape, candidate.cell_keys) in proposed:
            is_confirmed |= candidate.members
    return bool(np.count_nonzero(is_open & ~is_confirmed) <= _MAX_STRAY_NODES)


def collect_declared_tables(
    layout: Layout, turn: int, opinions: OpinionsByEngine
) -> list[TableHypothesis]:
    """Return the hypotheses that come from outside the core: the file's tags and the plugins."""
    return [
        *(each for each in structure_tree.propose_tables(layout) if each.turn == turn),
        *(
            convert_opinion(layout, opinion, engine, turn)
            for engine, given in opinions.items()
            for opinion in given
        ),
    ]


def _infer_alignment(
    prediction: Prediction, boxes: Iterable[Box], source: str = "alignment-in-region"
) -> list[TableHypothesis]:
    page = prediction.page
    return [convert_builder(builder, page.turn, source) for builder in infer_grids(page, boxes)]


def _find_nodes_in(prediction: Prediction, box: Box) -> Array:
    centres = (prediction.boxes[:, :2] + prediction.boxes[:, 2:]) / 2
    is_inside: Array = ((centres >= box[:2]) & (centres <= box[2:])).all(1)
    return is_inside
