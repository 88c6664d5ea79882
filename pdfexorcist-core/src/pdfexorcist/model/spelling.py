"""Case-insensitive name matching and spelling suggestions."""

from collections.abc import Iterable
from difflib import get_close_matches


def fold_name(name: object) -> str:
    """Return `name` case-folded and without whitespace."""
    return "".join(str(name).casefold().split())


def suggest_name(name: str, choices: Iterable[str], max_listed: int = 12) -> str:
    """Return a sentence that suggests the choice closest to `name`.

    If no choice is close, the sentence lists the first `max_listed` choices. It is empty if
    there are no choices.
    """
    by_folded_name = {fold_name(choice): choice for choice in choices}
    folded = fold_name(name)
    if matches := get_close_matches(folded, by_folded_name):
        # Transposed letters are the most common typo, and difflib scores them low.
        closest = max(matches, key=lambda choice: sorted(choice) == sorted(folded))
        return f"Did you mean {by_folded_name[closest]!r}?"
    listed = ", ".join(map(repr, list(by_folded_name.values())[:max_listed]))
    return f"Choose from {listed}{', …' * (len(by_folded_name) > max_listed)}." if listed else ""
