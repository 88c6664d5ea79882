"""The vote on all cells of a page."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from pdfexorcist.consensus.outcome import EngineReadings, PageOutcome
from pdfexorcist.consensus.rule import VotingRule
from pdfexorcist.consensus.verdict import CONTRADICTION_REASON, Verdict, decide_cell
from pdfexorcist.model.correction import Correction
from pdfexorcist.model.errors import UsageError, describe_exception
from pdfexorcist.model.grid import CellId, index_cells

type Normalizer = Callable[[str], str | None]
_EMPTY_RULE = VotingRule.from_families({})


class DecidedCell(NamedTuple):
    verdict: Verdict
    readings: Sequence[tuple[str, str]]
    """The readings that voted, as pairs of an engine and its text."""
    replaced: Sequence[tuple[str, str]]
    """The superseded readings, in the same form."""


def decide_page(
    outcome: PageOutcome, normalize: Normalizer | None = None
) -> dict[CellId, DecidedCell]:
    """Decide each cell that has tokens, a reading, a rejection or a correction, in reading order.

    `normalize` is the user's function, which rewrites each reading before the vote.
    Raises `UsageError` if it raises or returns neither str nor None.
    """
    voters: dict[CellId, EngineReadings] = {}
    active: dict[CellId, Sequence[tuple[str, str]]] = {}
    replaced: dict[CellId, list[tuple[str, str]]] = {}
    for readings in outcome.readings:
        by_cell = readings.group_by_cell()
        for cell_id in by_cell.keys() & active.keys():
            replaced.setdefault(cell_id, []).extend(active[cell_id])
        for engine, texts in readings.replaced.items():
            for cell_id, text in texts.items():
                replaced.setdefault(cell_id, []).append((engine, text))
        active |= by_cell
        voters |= dict.fromkeys(by_cell, readings)
    decided = {}
    # Tables repeat values, and a verdict depends only on these inputs.
    verdicts: dict[object, Verdict] = {}
    for cell_id, cell in index_cells((*outcome.grids, *outcome.text_grids)).items():
        rejection, correction = outcome.rejections.get(cell_id), outcome.corrections.get(cell_id)
        source = voters.get(cell_id)
        if not (cell.tokens or source or rejection or correction):
            continue
        pairs = active.get(cell_id, ())
        superseded: Sequence[tuple[str, str]] = replaced.get(cell_id, ())
        glyph_text = source.glyph_texts.get(cell_id) if source else None
        if normalize:
            pairs, superseded = (tuple(_normalize_pairs(p, normalize)) for p in (pairs, superseded))
            glyph_text = glyph_text and _normalize_text(glyph_text, normalize)
            correction = correction and _normalize_correction(correction, normalize)
        rejection = rejection or cell.ambiguity
        key = id(source), rejection, glyph_text, correction, pairs
        if (verdict := verdicts.get(key)) is None:
            verdict = verdicts[key] = decide_cell(
                pairs,
                source.engine_set.rule if source else _EMPTY_RULE,
                rejection=rejection,
                glyph_text=glyph_text,
                correction=correction,
            )
        decided[cell_id] = DecidedCell(verdict, pairs, superseded)
    return decided


def prepare_for_parser(outcome: PageOutcome) -> PageOutcome:
    """Return `outcome` with its corrections and the glyph check applied to the readings.

    A user's parser converts each engine's lines to records before the vote, and records cannot
    be traced back to cells.
    """
    contradictions = {
        cell_id: CONTRADICTION_REASON
        for cell_id, cell in decide_page(outcome).items()
        if cell.verdict.reason == CONTRADICTION_REASON
    }

    def correct_text(cell_id: CellId, text: str) -> str:
        if correction := outcome.corrections.get(cell_id):
            text = text.translate(str.maketrans(dict(correction.equivalents)))
            return correction.corrected if text == correction.original else text
        return text

    corrected = tuple(
        replace(
            readings,
            texts={
                engine: {cell_id: correct_text(cell_id, text) for cell_id, text in texts.items()}
                for engine, texts in readings.texts.items()
            },
        )
        for readings in outcome.readings
    )
    rejections = {**outcome.rejections, **contradictions}
    return replace(outcome, readings=corrected, rejections=rejections, corrections={})


def apply_normalizer(values: Sequence[str], normalize: Normalizer) -> list[str | None]:
    """Return `normalize` of each value. Raises `UsageError` as `decide_page` does."""
    normalized = {value: _normalize_text(value, normalize) for value in dict.fromkeys(values)}
    return [normalized[value] for value in values]


def _normalize_pairs(
    pairs: Sequence[tuple[str, str]], normalize: Normalizer
) -> Iterator[tuple[str, str]]:
    texts = apply_normalizer([text for _, text in pairs], normalize)
    return ((engine, text or "") for (engine, _), text in zip(pairs, texts, strict=True))


def _normalize_correction(correction: Correction, normalize: Normalizer) -> Correction:
    original, corrected = (
        text and (_normalize_text(text, normalize) or "")
        for text in (correction.original, correction.corrected)
    )
    return replace(correction, original=original, corrected=corrected)


def _normalize_text(text: str, normalize: Normalizer) -> str | None:
    try:
        normalized: object = normalize(text)
    except Exception as error:
        cause = f"normalize failed on {text!r} ({describe_exception(error)})."
        raise UsageError(cause, "It must accept any str.") from error
    if normalized is not None and not isinstance(normalized, str):
        raise UsageError(f"normalize returned {normalized!r} for {text!r}.", "It must return str.")
    return normalized
