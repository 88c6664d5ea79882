"""The engines that vote and the number of votes that a value needs."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from pdfexorcist.model.errors import UsageError

DEFAULT_QUORUM_FLOOR = 3
REDUCED_QUORUM_FLOOR = 2
"""For OCR engines alone, and for an engine set in which a family has several members."""


@dataclass(frozen=True)
class VotingRule:
    members: tuple[tuple[str, str], ...]
    """Each engine with its family, sorted by engine."""
    min_agree: int
    min_unopposed: int | None = None

    @classmethod
    def from_families(
        cls,
        families: Mapping[str, str],
        min_agree: int | None = None,
        min_unopposed: int | None = None,
        *,
        ocr_only: bool = False,
    ) -> Self:
        """Build the rule for the engines in `families`, which maps each to its family.

        `min_agree` defaults to a strict majority of the families, with a floor.
        Raises `UsageError` if `min_agree` or `min_unopposed` is not a positive integer.
        """
        for name, value in (("min_agree", min_agree), ("min_unopposed", min_unopposed)):
            if value is not None and (not isinstance(value, int) or value < 1):
                raise UsageError(f"{name} is {value!r}.", "Pass an integer of at least 1.")
        family_count = len(set(families.values()))
        is_reduced = ocr_only or family_count < len(families)
        floor = REDUCED_QUORUM_FLOOR if is_reduced else DEFAULT_QUORUM_FLOOR
        quorum = min_agree or max(floor, family_count // 2 + 1)
        return cls(tuple(sorted(families.items())), quorum, min_unopposed)

    def count_votes(self, engines: Iterable[str]) -> int:
        """Return the number of distinct families among `engines`."""
        present = set(engines)
        return len({family for engine, family in self.members if engine in present})


def merge_families(
    declared: Mapping[str, str],
    families: Mapping[str, Sequence[str]] | None,
    resolve_name: Callable[[str], str] = str,
) -> dict[str, str]:
    """Return each engine's `declared` family, merged with those that `families` lists with it.

    `resolve_name` converts a name in `families` to a key of `declared`.
    Raises `UsageError` if a family is not a list or an engine is in two families.
    """
    merged = dict(declared)
    assigned: dict[str, str] = {}
    for name, members in (families or {}).items():
        if isinstance(members, str) or not isinstance(members, Iterable):
            raise UsageError(f"The family {name} is {members!r}.", "Pass a list of engine names.")
        engines = list(map(resolve_name, members))
        for engine in engines:
            if assigned.setdefault(engine, name) != name:
                cause = f"{engine} is in two families, {assigned[engine]} and {name}."
                raise UsageError(cause, "List each engine once.")
        absorbed = {merged[engine] for engine in engines if engine in merged}
        merged = {
            engine: name if family in absorbed else family for engine, family in merged.items()
        }
    return merged
