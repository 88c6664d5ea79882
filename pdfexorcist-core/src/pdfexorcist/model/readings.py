"""The results of an engine's hooks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pdfexorcist.model.geometry import Box


class Word(NamedTuple):
    """A run of text on one line. An engine's word boundaries do not affect the vote."""

    text: str
    box: Box


@dataclass(frozen=True, slots=True, kw_only=True)
class Reading:
    """One engine's reading of one page. A blank page is `Reading()`."""

    words: Sequence[Word] = ()
    lines: Sequence[str] = ()
    """From an engine without positions: the page's lines, in reading order."""
    tables: Sequence[Sequence[Sequence[str]]] = ()
    """From an engine without positions: tables as rows of texts, "" where a span covers."""


@dataclass(frozen=True, slots=True, kw_only=True)
class TableOpinion:
    """A plugin's hypothesis of one table's box and structure."""

    box: Box
    columns: Sequence[float] = ()
    """The x of each separator between two columns; empty for no opinion."""
    rows: Sequence[float] = ()
    """The y of each separator between two rows; empty for no opinion."""
    cells: Sequence[Box] = ()
    """Each cell's box, for grids with spans. It replaces `columns` and `rows`."""
