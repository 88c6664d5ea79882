"""The report of a run: its pages, engines and problems."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Literal

from pdfexorcist.model.geometry import Box
from pdfexorcist.model.parsed_page import PageKind


@dataclass(frozen=True, kw_only=True)
class Problem:
    """A warning or error of a run. An error makes the command exit with 1."""

    level: Literal["warning", "error"]
    kind: str
    """A stable name for programs, such as "engine-crashed" or "needs-ocr"."""
    cause: str
    fix: str = ""
    page: int | None = None
    engine: str | None = None
    box: Box | None = None
    """The region of the page that it concerns."""


@dataclass(frozen=True, kw_only=True)
class PageReport:
    number: int
    kind: PageKind | Literal["unreadable"]
    width: float
    height: float
    rotation: int
    engines: tuple[str, ...] = ()
    """The engines that read it."""
    hidden_characters: int = 0
    left_out: tuple[Box, ...] = ()
    """Runs of visible text that are in no table."""


@dataclass(frozen=True, kw_only=True)
class Report:
    path: Path
    digest: str
    """SHA-256 of the file."""
    engines: tuple[str, ...]
    """The engines that read a page, or the ready ones if no page had a table."""
    skipped: Mapping[str, str] = field(default_factory=dict)
    """The selected engines that could not run, with the reason."""
    min_agree: int
    pages: tuple[PageReport, ...]
    problems: tuple[Problem, ...] = ()
    decimal_assumed: str | None = None
    """The decimal mark, where the document did not settle it."""
    totals_confirmed: int = 0
    totals_broken: int = 0
    url: str | None = None
    """The URL without credentials, if the document was downloaded. `path` is then only a name."""
    tables_left_out: Mapping[int, tuple[int, ...]] = field(default_factory=dict)
    """By number, the pages of each table that `tables`, `caption` or `header` excluded."""

    @property
    def source(self) -> str:
        """The URL or the path, with undecodable bytes escaped."""
        return (self.url or str(self.path)).encode(errors="backslashreplace").decode()

    @property
    def ok(self) -> bool:
        return not any(problem.level == "error" for problem in self.problems)


def summarise_problems(problems: Iterable[Problem]) -> list[str]:
    """Return one message for each distinct problem, with the pages where it arose."""
    pages: dict[tuple[str, str], list[int | None]] = {}
    for problem in problems:
        pages.setdefault((problem.cause, problem.fix), []).append(problem.page)
    return [
        f"{format_page_list(page_numbers)}: {cause} {fix}".removeprefix(": ").strip()
        for (cause, fix), page_numbers in pages.items()
    ]


def format_page_list(pages: Iterable[int | None]) -> str:
    """Format page numbers as in "pages 1-3, 7". None is ignored."""
    numbers = sorted(set(filter(None, pages)))
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda p: p[1] - p[0])]
    spans = ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
    return f"page{'s' * (len(numbers) > 1)} {spans}" if numbers else ""
