"""A change to a cell's text that rests on evidence other than the engines' readings."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Correction:
    """Applied once, after the vote, and only if the winning reading equals `original`."""

    original: str
    """Empty for a cell without text, such as a drawn checkbox, which needs no reading."""
    corrected: str
    source: str
    """The evidence, as the `correction` column shows it."""
    equivalents: tuple[tuple[str, str], ...] = ()
    """Pairs of a character that some engines return and the one that `original` has for it."""
