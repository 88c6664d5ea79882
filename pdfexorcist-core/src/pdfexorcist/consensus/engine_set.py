"""The engines that vote on one kind of page."""

from collections.abc import Iterable
from dataclasses import dataclass

from pdfexorcist.consensus.rule import VotingRule
from pdfexorcist.model.errors import TooFewEnginesError
from pdfexorcist.runtime.registry import Engine


@dataclass(frozen=True)
class EngineSet:
    engines: tuple[Engine, ...]
    """Includes unavailable engines, so that their absence never reduces `min_agree`."""
    rule: VotingRule
    fix: str = ""
    """The advice to show if there is no quorum."""

    @property
    def ready(self) -> tuple[Engine, ...]:
        return tuple(engine for engine in self.engines if engine.ready)

    @property
    def min_agree(self) -> int:
        return self.rule.min_agree

    @property
    def has_quorum(self) -> bool:
        return self.rule.count_votes(engine.name for engine in self.ready) >= self.min_agree

    def build_quorum_error(self, present: Iterable[str] | None = None) -> TooFewEnginesError:
        """Build the error for a vote of only the `present` engines: by default, the ready ones."""
        names = [engine.name for engine in self.ready] if present is None else sorted(present)
        vote_count = self.rule.count_votes(names)
        voters = f"only {vote_count} can vote ({', '.join(names)})" if names else "none can vote"
        if vote_count < len(names):
            voters += ", since a family votes once"
        fixes = [
            f"For {engine.name}: {engine.capability.fix}"
            for engine in self.engines
            if not engine.ready and engine.capability.fix is not None
        ]
        cause = f"Too few engines: {self.min_agree} must agree, and {voters}."
        return TooFewEnginesError(cause, " ".join([self.fix, *fixes]))
