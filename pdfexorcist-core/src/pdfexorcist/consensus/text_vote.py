"""The verdict on a caption or a captured field, from the verdicts on its words."""

from collections.abc import Mapping
from typing import NamedTuple

from pdfexorcist.consensus.page_vote import DecidedCell
from pdfexorcist.consensus.verdict import UNREAD_REASON, is_lack_of_votes
from pdfexorcist.model.grid import CellId, Grid
from pdfexorcist.model.page_text import FieldRole
from pdfexorcist.model.text import REPLACEMENT_CHARACTER, to_output_form

PARTIAL_WORD_REASON = "the verified text differs from the text that the pattern matched"


class TextVerdict(NamedTuple):
    text: str
    """With a replacement character for each word that is disputed or fails the render check."""
    reason: str | None
    """Why a word is unresolved. None if all are verified."""
    votes: str | None
    """The `votes` of the unresolved words, or else of all words."""


def decide_text(grid: Grid, decided: Mapping[CellId, DecidedCell]) -> TextVerdict:
    """Join the words of `grid`, which has a `text_role`, as `decided` has them."""
    words, reasons = [], []
    votes: dict[bool, list[str]] = {False: [], True: []}
    for cell_id, cell in grid.cells_by_id.items():
        verdict = decided[cell_id].verdict
        is_unopposed = is_lack_of_votes(verdict.reason) and not verdict.dissent
        words.append(verdict.value or (cell.text if is_unopposed else REPLACEMENT_CHARACTER))
        reasons += [verdict.reason or UNREAD_REASON] * (verdict.value is None)
        votes[verdict.value is None] += filter(None, [verdict.votes])
    if isinstance(role := grid.text_role, FieldRole):
        # A value that is part of a word cannot be located in a different spelling of that word.
        for index, length in ((0, role.start), (-1, role.trailing_length)):
            if length and words[index] != to_output_form(grid.cells[index].text):
                reasons.append(PARTIAL_WORD_REASON)
        if not reasons:
            words = _trim_words(words, grid, role)
    spaced = (" " * cell.spaces[0] + word for cell, word in zip(grid.cells, words, strict=True))
    evidence = "; ".join(votes[True] or votes[False]) or None
    return TextVerdict("".join(spaced).strip(), next(iter(reasons), None), evidence)


def _trim_words(words: list[str], grid: Grid, role: FieldRole) -> list[str]:
    """The offsets of `role` count characters of the cells' texts, before ligatures expand."""
    words = list(words)
    if role.trailing_length:
        suffix = to_output_form(grid.cells[-1].text[-role.trailing_length :])
        words[-1] = words[-1].removesuffix(suffix)
    words[0] = words[0].removeprefix(to_output_form(grid.cells[0].text[: role.start]))
    return words
