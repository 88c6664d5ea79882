"""The picklable inputs for reading the pages of one document."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

from pdfexorcist.document.source import Source
from pdfexorcist.model.decisions import DecisionSet
from pdfexorcist.model.options import Options
from pdfexorcist.model.report import Problem
from pdfexorcist.pipeline.engine_selection import EngineSets

if TYPE_CHECKING:
    from pdfexorcist.analysis.structure.stray_rows import RowTemplate


@dataclass(frozen=True, kw_only=True)
class Job:
    """Sent with every worker call. Its classes have no slots, because those pickle slowly."""

    path: Path
    """As the user gave it."""
    source: Source
    original: Source
    """Equal to `source`, unless that is a copy with its form fields flattened."""
    digest: str
    """SHA-256 of the original file."""
    language: str | None
    pages: Sequence[int]
    options: Options
    """Without the user's functions, which stay in the calling process."""
    uses_parser: bool
    """Whether a user's parser gets the page's lines, so that tables are not detected."""
    engine_sets: EngineSets
    problems: tuple[Problem, ...]
    """Those found before any page was read."""
    decisions: DecisionSet = field(default_factory=DecisionSet)
    """The user's stored decisions. Their table edits are in `options` too."""
    page_number: int = 0
    """Set by `specialize_for_page`."""
    row_templates: tuple[RowTemplate, ...] = ()
    """The neighbouring pages' tables, if the page is read again to find rows of theirs."""
    layout_directory: Path | None = None
    """Where the inputs of table detection are saved, for an explanation."""
    memo_directory: Path | None = None
    """A private directory in which every engine result is kept, for callers that reread pages."""

    def to_page_job(self) -> Self:
        """Return the job without the document-wide data that each worker call would pickle."""
        return replace(self, pages=(), decisions=DecisionSet())

    def specialize_for_page(self, number: int) -> Self:
        """Return the job with the area, columns and table settings of page `number`."""
        options = self.options.specialize_for_page(number)
        return replace(self.to_page_job(), options=options, page_number=number)
