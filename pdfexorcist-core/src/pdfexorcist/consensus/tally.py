"""The majority count. Every vote, in any process, is counted here."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from pdfexorcist.consensus.rule import VotingRule
from pdfexorcist.model.text import to_comparison_form, to_output_form


class Candidate(NamedTuple):
    """One distinct reading of a cell."""

    text: str
    """Its commonest spelling, in output form."""
    engines: tuple[str, ...]
    """Sorted by name."""
    vote_count: int
    """The number of families whose own plurality is for it."""


class Tally(NamedTuple):
    candidates: tuple[Candidate, ...]
    """By descending votes, then by descending number of engines, then by text."""
    winner: str | None
    """The first candidate's text if the rule accepts it."""

    @property
    def is_tie(self) -> bool:
        counts = [candidate.vote_count for candidate in self.candidates[:2]]
        return len(counts) == 2 and counts[0] == counts[1] > 0


def tally_readings(readings: Iterable[tuple[str, str]], rule: VotingRule) -> Tally:
    """Count the votes in one cell's `readings`, which are pairs of an engine and its text.

    A blank text is no reading. An engine with two different readings has no vote.
    """
    readings = list(readings)
    engines, spellings = zip(*readings, strict=True) if readings else ((), ())
    if spellings and spellings.count(spellings[0]) == len(spellings):
        return _tally_unanimous(engines, spellings[0], rule)
    readers_by_spelling: dict[str, set[str]] = {}
    for engine, text in readings:
        readers_by_spelling.setdefault(text, set()).add(engine)
    groups: dict[str, tuple[str, set[str]]] = {}
    for text, readers in sorted(readers_by_spelling.items(), key=_rank_spelling):
        if key := to_comparison_form(text):
            groups.setdefault(key, (to_output_form(text), set()))[1].update(readers)
    supporters = tuple(tuple(sorted(readers)) for _, readers in groups.values())
    texts = (text for text, _ in groups.values())
    candidates = map(
        Candidate, texts, supporters, _count_family_votes(supporters, rule), strict=True
    )
    ranked = tuple(sorted(candidates, key=_rank_candidate))
    return Tally(ranked, ranked[0].text if ranked and _is_accepted(ranked, rule) else None)


def _tally_unanimous(engines: tuple[str, ...], text: str, rule: VotingRule) -> Tally:
    """The common case, in which nothing needs to be grouped or ranked."""
    if not to_comparison_form(text):
        return Tally((), None)
    supporters = tuple(sorted(set(engines)))
    ranked = (
        Candidate(to_output_form(text), supporters, *_count_family_votes((supporters,), rule)),
    )
    return Tally(ranked, ranked[0].text if _is_accepted(ranked, rule) else None)


def _rank_spelling(spelling: tuple[str, set[str]]) -> tuple[int, str]:
    text, readers = spelling
    return -len(readers), text


def _rank_candidate(candidate: Candidate) -> tuple[int, int, str]:
    return -candidate.vote_count, -len(candidate.engines), candidate.text


@lru_cache(maxsize=1024)
def _count_family_votes(
    supporters: tuple[tuple[str, ...], ...], rule: VotingRule
) -> tuple[int, ...]:
    """Return the votes of each candidate, given the engines that read it."""
    families = dict(rule.members)
    reading_counts = Counter(engine for engines in supporters for engine in engines)
    support_by_family: dict[str, Counter[int]] = {}
    for index, engines in enumerate(supporters):
        for engine in engines:
            if reading_counts[engine] == 1 and engine in families:
                support_by_family.setdefault(families[engine], Counter())[index] += 1
    vote_counts = [0] * len(supporters)
    for support in support_by_family.values():
        (index, engine_count), *runner_up = support.most_common(2)
        if not runner_up or runner_up[0][1] < engine_count:
            vote_counts[index] += 1
    return tuple(vote_counts)


def _is_accepted(ranked: tuple[Candidate, ...], rule: VotingRule) -> bool:
    vote_count = ranked[0].vote_count
    if len(ranked) > 1:
        return vote_count >= rule.min_agree and vote_count > ranked[1].vote_count
    return vote_count >= min(rule.min_agree, rule.min_unopposed or rule.min_agree)
