"""The final verdict on a cell: its vote, the rejections, the glyph check and its correction."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from pdfexorcist.consensus.rule import VotingRule
from pdfexorcist.consensus.tally import Tally, tally_readings
from pdfexorcist.model.correction import Correction
from pdfexorcist.model.text import UNMAPPED_REASON, to_comparison_form, to_output_form

TIE_REASON = "the engines tie"
TOO_FEW_VOTES_REASON = "too few engines agree"
UNREAD_REASON = "no engine read it"
CONTRADICTION_REASON = "the engines agree on a text that the page's glyphs do not show"
# The replacement character, and the control characters that are not whitespace.
_UNMAPPED_CHARACTER = re.compile("[\ufffd\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f]")


class Verdict(NamedTuple):
    """The columns of the same names in `Result.cells`."""

    value: str | None
    status: Literal["verified", "unresolved"]
    reason: str | None
    n_agree: int
    votes: str | None
    sources: str | None
    dissent: str | None
    correction: str | None


def decide_cell(
    readings: Sequence[tuple[str, str]],
    rule: VotingRule,
    *,
    rejection: str | None = None,
    glyph_text: str | None = None,
    correction: Correction | None = None,
) -> Verdict:
    """Decide one cell from its `readings`, which are pairs of an engine and its raw text.

    `rejection` is a reason for which no vote can verify the cell. `glyph_text` is the text that
    passed the render check, if there is one; a different winner is unresolved. `correction`
    changes the value, and never the evidence.
    """
    evidence = tally = tally_readings(readings, rule)
    if correction and correction.equivalents:
        table = str.maketrans(dict(correction.equivalents))
        tally = tally_readings([(engine, text.translate(table)) for engine, text in readings], rule)
    value, source = tally.winner if tally.candidates else "", None
    if value is not None and correction and _is_same_text(value, correction.original):
        value, source = to_output_form(correction.corrected), correction.source
    if not value:
        reason = _explain_failed_vote(tally, rule)
    elif _UNMAPPED_CHARACTER.search(value):
        reason = UNMAPPED_REASON
    elif glyph_text is not None and source is None and not _is_same_text(value, glyph_text):
        reason = CONTRADICTION_REASON
    else:
        reason = None
    vote_count = tally.candidates[0].vote_count if tally.candidates else 0
    if reason := rejection or reason:
        return Verdict(None, "unresolved", reason, vote_count, *_format_evidence(evidence), None)
    return Verdict(value, "verified", None, vote_count, *_format_evidence(evidence), source)


def is_lack_of_votes(reason: str | None) -> bool:
    return reason is not None and reason.startswith((TOO_FEW_VOTES_REASON, UNREAD_REASON))


def _is_same_text(first: str, second: str) -> bool:
    return first == second or to_comparison_form(first) == to_comparison_form(second)


def _explain_failed_vote(tally: Tally, rule: VotingRule) -> str:
    if not tally.candidates:
        return UNREAD_REASON
    if tally.is_tie:
        return TIE_REASON
    return (
        f"{TOO_FEW_VOTES_REASON}: {tally.candidates[0].vote_count} of the {rule.min_agree} needed"
    )


def _format_evidence(tally: Tally) -> tuple[str | None, str | None, str | None]:
    """Return the columns `votes`, `sources` and `dissent`."""
    if not tally.candidates:
        return None, None, None
    leader, *others = tally.candidates
    return (
        " | ".join([f"{text} ×{len(engines)}" for text, engines, _ in tally.candidates]),
        ", ".join(leader.engines),
        " | ".join([f"{', '.join(engines)}: {text}" for text, engines, _ in others]) or None,
    )
