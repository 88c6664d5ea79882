"""Assessment of the OCR readings of a raster region: winners, corrections and rejections."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from pdfexorcist.consensus import ocr_corrections as corrections
from pdfexorcist.consensus.ocr_columns import validate_columns
from pdfexorcist.consensus.ocr_validation import (
    is_capitalised,
    validate_ocr_text,
    validate_small_text,
)
from pdfexorcist.consensus.outcome import EngineReadings
from pdfexorcist.consensus.rule import VotingRule
from pdfexorcist.consensus.tally import Candidate, tally_readings
from pdfexorcist.model.correction import Correction
from pdfexorcist.model.grid import CellId, Grid
from pdfexorcist.model.number_patterns import SUPERSCRIPT_DIGIT_CHARACTERS
from pdfexorcist.model.raster import RasterLine
from pdfexorcist.model.text import remove_whitespace, to_matching_form
from pdfexorcist.model.text_patterns import is_numeric_text

SIGN_REASON = "the engines differ on its minus sign"
SEPARATOR_REASON = "the engines differ on a point or a comma"
DIGIT_REASON = "an engine that reads the unfiltered image differs on a digit"
EXTRA_DIGIT_REASON = "an engine read a further digit in it"
LOW_RESOLUTION_REASON = "its text is very small, and the primary engine read it differently"
ALPHABET_REASON = "an engine read an accent or symbol that the others may lack"
SUPERSCRIPT_REASON = "an engine read a raised digit that the image does not confirm"
_INNER_POINT = re.compile(r"(?<=\d)[.·](?=\d)")
_ASCII_SUBSTITUTES = str.maketrans("≤≥±×µ", "<>+xu")

type CellLines = Mapping[CellId, Sequence[RasterLine]]
"""The text lines of each cell that has any."""


@dataclass(frozen=True, kw_only=True)
class RasterEvidence:
    """What the image of a region shows, apart from the engines' readings."""

    cell_lines: CellLines
    is_low_resolution: bool = False
    has_raised_points: bool = False
    rejections: Mapping[CellId, str] = field(default_factory=dict)
    """Those that do not depend on the readings."""


@dataclass(frozen=True, kw_only=True)
class Assessment:
    winners: dict[CellId, str]
    """After their corrections, and including those that are rejected."""
    corrections: dict[CellId, Correction]
    rejections: dict[CellId, str]
    disputed: list[CellId]
    """The cells that lack a unanimous and valid reading, or may have a sign or superscript."""


def replace_readings(
    readings: EngineReadings, engine: str, changes: Mapping[CellId, str | None]
) -> EngineReadings:
    """Apply `changes` to the readings of `engine`. Its first ones stay in the evidence."""
    old = readings.texts.get(engine, {})
    texts = {cell_id: text for cell_id, text in {**old, **changes}.items() if text}
    replaced = {cell_id: old[cell_id] for cell_id in changes if cell_id in old}
    return replace(
        readings,
        texts={**readings.texts, engine: texts},
        replaced={**readings.replaced, engine: {**replaced, **readings.replaced.get(engine, {})}},
    )


class _BodyTexts:
    """The texts of the body cells of `grids`, by row and by column."""

    def __init__(self, texts: Mapping[CellId, str], grids: Sequence[Grid]) -> None:
        # The words of a caption or a field have no column.
        self._first_row = {g.id: g.n_rows if g.text_role else g.header_rows for g in grids}
        self._rows: dict[tuple[int, int], dict[CellId, str]] = defaultdict(dict)
        self._columns: dict[tuple[int, int], dict[CellId, str]] = defaultdict(dict)
        for cell_id, text in texts.items():
            if self.contains(cell_id):
                self._rows[cell_id.grid_id, cell_id.row][cell_id] = text
                self._columns[cell_id.grid_id, cell_id.col][cell_id] = text

    def contains(self, cell_id: CellId) -> bool:
        return cell_id.row >= self._first_row[cell_id.grid_id]

    def get_row(self, cell_id: CellId) -> list[str]:
        """Return the other texts in the row of `cell_id`."""
        row = self._rows[cell_id.grid_id, cell_id.row]
        return [text for other, text in row.items() if other != cell_id]

    def get_column(self, cell_id: CellId) -> list[str]:
        """Return the other texts in the column of `cell_id`, or none for a header cell."""
        if not self.contains(cell_id):
            return []
        column = self._columns[cell_id.grid_id, cell_id.col]
        return [text for other, text in column.items() if other != cell_id]


class _CellTally(NamedTuple):
    raw_texts: set[str]
    candidates: tuple[Candidate, ...]
    """With equivalent characters merged."""
    winner: str | None = None
    """After `correction`."""
    correction: Correction | None = None


def assess_readings(
    readings: EngineReadings, grids: Sequence[Grid], evidence: RasterEvidence, primary: str = ""
) -> Assessment:
    """Tally and validate each cell of `evidence`. `primary` names the primary OCR engine."""
    cells, rule = readings.group_by_cell(), readings.engine_set.rule
    # A number that any engine read counts, or a misreading down a column would hide its type.
    numbers = {c: text for c, pairs in cells.items() for _, text in pairs if is_numeric_text(text)}
    body = _BodyTexts(readings.find_winners() | numbers, grids)
    tallies = {
        cell_id: _tally_cell(
            cells.get(cell_id, []), rule, lines, body.get_column(cell_id), evidence
        )
        for cell_id, lines in evidence.cell_lines.items()
    }
    winners = {cell_id: tally.winner for cell_id, tally in tallies.items() if tally.winner}
    rejections = dict(_validate_winners(tallies, winners, readings, grids, evidence, primary))
    body_winners = {c: winners.get(c, "") for c in tallies if body.contains(c)}
    damaged = validate_columns(
        body_winners, rejections, is_low_resolution=evidence.is_low_resolution
    )
    rejections = dict(damaged) | rejections
    return Assessment(
        winners=winners,
        corrections={cell_id: t.correction for cell_id, t in tallies.items() if t.correction},
        rejections=rejections,
        disputed=[
            cell_id
            for cell_id, tally in tallies.items()
            if not tally.winner
            or cell_id in rejections
            or len(tally.candidates) > 1
            or (tally.winner.startswith("-") and is_numeric_text(tally.winner))
        ],
    )


def _tally_cell(
    pairs: Sequence[tuple[str, str]],
    rule: VotingRule,
    lines: Sequence[RasterLine],
    column: Sequence[str],
    evidence: RasterEvidence,
) -> _CellTally:
    """Count the `pairs` of an engine and its text, with confusable characters voting alike."""
    texts, name = {text for _, text in pairs}, None
    confusables: dict[str, str] = {}
    if sum(map(is_numeric_text, column)) > len(column) / 2:
        is_raised = evidence.has_raised_points
        confusables = corrections.find_digit_equivalents(texts, has_raised_points=is_raised)
    elif is_capitalised(column) and (name := corrections.find_capitalised_form(texts, lines[0])):
        confusables = corrections.find_initial_equivalents(texts, name)
    equivalents = corrections.find_superscript_equivalents(texts) | confusables
    table = str.maketrans(equivalents)
    tally = tally_readings([(engine, text.translate(table)) for engine, text in pairs], rule)
    if (winner := tally.winner) is None:
        return _CellTally(texts, tally.candidates)
    is_name = name and remove_whitespace(name.translate(table)) == remove_whitespace(winner)
    text, sources = _correct_text(name if name and is_name else winner, lines, texts, evidence)
    if confusables or (equivalents and not sources):
        sources.insert(0, corrections.CONFUSABLE_SOURCE)
    correction = Correction(winner, text, "; ".join(sources), tuple(sorted(equivalents.items())))
    return _CellTally(texts, tally.candidates, text, correction if sources else None)


def _validate_winners(
    tallies: Mapping[CellId, _CellTally],
    winners: Mapping[CellId, str],
    readings: EngineReadings,
    grids: Sequence[Grid],
    evidence: RasterEvidence,
    primary: str,
) -> Iterator[tuple[CellId, str]]:
    """Yield each of `winners` that must not be verified, with the reason."""
    voters = [engine for engine in readings.engine_set.engines if engine.name in readings.texts]
    tie_breakers = {engine.name for engine in voters if engine.capability.tie_breaker}
    independent = {engine.name for engine in voters if engine.capability.unfiltered_image}
    body = _BodyTexts(winners, grids)
    best_texts = _BodyTexts({**readings.texts.get(primary, {}), **winners}, grids)
    is_small = evidence.is_low_resolution
    for cell_id, text in winners.items():
        leader, *others = tallies[cell_id].candidates
        column, row = body.get_column(cell_id), body.get_row(cell_id)
        is_confirmed = bool(tie_breakers) and independent | tie_breakers <= set(leader.engines)
        lines = () if is_small else evidence.cell_lines[cell_id]
        reason = validate_ocr_text(
            text, lines, column, row, is_confirmed=is_confirmed and not is_small
        )
        reason = reason or _validate_against_dissent(
            text, leader, others, independent, tie_breakers
        )
        if not reason and _loses_superscript(text, tallies[cell_id].raw_texts):
            reason = SUPERSCRIPT_REASON
        if not reason and is_small and any(primary in other.engines for other in others):
            reason = LOW_RESOLUTION_REASON
        if not reason and is_small:
            reason = validate_small_text(text, best_texts.get_column(cell_id), row)
        if reason:
            yield cell_id, reason


def _correct_text(
    text: str, lines: Sequence[RasterLine], texts: set[str], evidence: RasterEvidence
) -> tuple[str, list[str]]:
    """Return `text` with its raised points and scripts, and the source of each change."""
    sources = []
    if (changed := corrections.restore_scripts(text, lines, texts)) != text:
        text, sources = changed, [corrections.SCRIPT_SOURCE]
    if (
        evidence.has_raised_points
        and (changed := corrections.restore_raised_points(text, lines)) != text
    ):
        text, sources = changed, [*sources, corrections.RAISED_POINT_SOURCE]
    return text, sources


def _loses_superscript(text: str, raw_texts: Collection[str]) -> bool:
    """Whether a number has as a plain digit what one of the engines read as a superscript."""
    superscripts = set(SUPERSCRIPT_DIGIT_CHARACTERS)
    return (
        is_numeric_text(text)
        and superscripts.isdisjoint(text)
        and any(
            not superscripts.isdisjoint(raw) and to_matching_form(raw) == to_matching_form(text)
            for raw in raw_texts
        )
    )


def _validate_against_dissent(
    text: str,
    leader: Candidate,
    others: Sequence[Candidate],
    independent: set[str],
    tie_breakers: set[str],
) -> str | None:
    """Return why a majority is not enough. `independent` engines read the unfiltered image."""
    winner = remove_whitespace(leader.text)
    for other in others:
        dissent = remove_whitespace(other.text)
        if is_numeric_text(text) and independent.intersection(other.engines):
            if dissent.removeprefix("-") == winner.removeprefix("-"):
                return SIGN_REASON
            if any(
                c.isdigit() and dissent[:i] + dissent[i + 1 :] == winner
                for i, c in enumerate(dissent)
            ):
                return EXTRA_DIGIT_REASON
            if _INNER_POINT.sub("", dissent) == winner:
                return SEPARATOR_REASON
        if (independent - tie_breakers).intersection(other.engines):
            if dissent.replace(",", ".") == winner.replace(",", "."):
                return SEPARATOR_REASON
            if re.sub(r"\d", "9", dissent) == re.sub(r"\d", "9", winner):
                return DIGIT_REASON
        if _reduce_to_ascii(dissent) == winner:
            return ALPHABET_REASON
    return None


def _reduce_to_ascii(text: str) -> str:
    decomposed = unicodedata.normalize("NFD", text.translate(_ASCII_SUBSTITUTES))
    return "".join(c for c in decomposed if not unicodedata.combining(c))
