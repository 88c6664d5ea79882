"""The verdict on one cell, with a glyph check or a correction."""

from pdfexorcist.consensus.rule import VotingRule
from pdfexorcist.consensus.verdict import UNREAD_REASON, decide_cell
from pdfexorcist.model.correction import Correction
from pdfexorcist.model.text import UNMAPPED_REASON

RULE = VotingRule.from_families({name: name for name in "abc"})


def decide_texts(*texts, **options):
    return decide_cell(list(zip("abc", texts, strict=False)), RULE, **options)


def test_equivalent_characters_vote_together_and_evidence_stays_raw():
    correction = Correction("✔", "✔", "font", equivalents=(("4", "✔"),))
    verdict = decide_texts("4", "4", "✔", glyph_text="✔", correction=correction)
    assert (verdict.value, verdict.n_agree, verdict.votes) == ("✔", 3, "4 ×2 | ✔ ×1")
    assert verdict.correction == "font"


def test_correction_requires_its_original_to_win():
    correction = Correction("72", "−72", "drawing")
    assert decide_texts("72", "72", "72", correction=correction).value == "−72"
    assert decide_texts("72", "72", "12", correction=correction).value is None
    assert decide_texts("12", "12", "12", glyph_text="72", correction=correction).value is None
    assert decide_texts(correction=correction).reason == UNREAD_REASON


def test_correction_does_not_override_rejection():
    verdict = decide_texts(rejection="redacted", correction=Correction("", "☑", "drawing"))
    assert (verdict.value, verdict.reason, verdict.correction) == (None, "redacted", None)


def test_correction_of_empty_cell_needs_no_reading():
    verdict = decide_texts(correction=Correction("", "☑", "drawing"))
    assert (verdict.value, verdict.status, verdict.n_agree) == ("☑", "verified", 0)


def test_unmapped_character_is_unresolved_unless_corrected():
    texts = ["\ufffd5"] * 3
    assert decide_texts(*texts).reason == UNMAPPED_REASON
    assert decide_texts(*texts, correction=Correction("\ufffd5", "−5", "shape")).value == "−5"
