"""The settings of a run, as one frozen value. Imports nothing heavy."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from pdfexorcist.model.geometry import Box
from pdfexorcist.model.table_edit import TableEdit

type HeaderMatcher = str | re.Pattern[str]
"""A column's header path, its last levels, or a pattern to search the path for."""


@dataclass(frozen=True, kw_only=True)
class Options:
    """The keyword arguments of `read`. A recipe fills the fields that are at their default."""

    engines: Sequence[str] | None = None
    ocr: bool | None = None
    lang: Sequence[str] = ()
    min_agree: int | None = None
    min_unopposed: int | None = None
    families: Mapping[str, Sequence[str]] | None = None

    pages: str | int | Iterable[int] | None = None
    """1-based page ranges, such as "1,3-5,9-"."""
    start: str | None = None
    """Skip the pages before the first that matches this regular expression."""
    stop: str | None = None
    """Skip the pages after the first that matches this regular expression."""
    match: str | None = None
    """Read only the pages that match this regular expression."""
    password: str | None = field(default=None, repr=False)

    area: Sequence[Box] = ()
    columns: Sequence[float] = ()
    page_areas: Mapping[Any, Sequence[Box]] = field(default_factory=dict)
    """Replaces `area` on some pages. Keys are page ranges; `range` objects once resolved."""
    page_columns: Mapping[Any, Sequence[float]] = field(default_factory=dict)
    """Replaces `columns` on some pages. Keys are as in `page_areas`."""
    table_settings: Mapping[str, Any] = field(default_factory=dict)
    """pdfplumber's table settings, and `merge_split_tokens`."""
    table_edits: Sequence[TableEdit] = ()
    """Corrections to table structure, from a recipe or a review file."""
    tables: str | int | Iterable[int] | None = None
    """Keep only the tables with these numbers, written like `pages`."""
    caption: str | None = None
    """Keep only the tables whose caption matches this regular expression."""
    header: Sequence[HeaderMatcher] = ()
    """Keep only the tables that have these column headers, in this order."""
    names: Sequence[str] = ()
    """Column names that replace the printed ones."""
    decimal: str | None = None
    fields: Mapping[str, str] = field(default_factory=dict)
    """By column name, a regular expression that captures the column's value from page text."""
    date_formats: Mapping[str, str] = field(default_factory=dict)
    """By field name, the `strptime` format that converts the field to a date."""

    parse: Callable[..., Iterable[Mapping[str, Any]]] | None = None
    key: Sequence[str] | None = None
    normalize: Callable[[str], str] | None = None
    checks: Sequence[Callable[..., Any]] = ()
    recipe: str | Path | None = None
    decisions: str | Path | None = None

    jobs: int | None = None
    fast: bool = False
    timeout: float | None = None
    """Seconds that one engine may spend on one page."""
    max_memory: int = 3072
    """Megabytes that one engine may use for one page."""
    download_timeout: float = 300
    """Seconds that the download of one URL may take."""
    cache: bool = True

    def get_areas(self, page: int) -> Sequence[Box]:
        """Return the table areas of the 1-based `page`."""
        return _get_page_value(self.page_areas, page, self.area)

    def get_columns(self, page: int) -> Sequence[float]:
        """Return the x positions of the column separators of the 1-based `page`."""
        return _get_page_value(self.page_columns, page, self.columns)

    def specialize_for_page(self, page: int) -> Self:
        """Return the options with the `area`, `columns` and `table_settings` of `page`."""
        if not (self.page_areas or self.page_columns):
            return self
        columns, settings = self.get_columns(page), dict(self.table_settings)
        if columns != self.columns and get_engine_table_settings(settings):
            settings["explicit_vertical_lines"] = list(columns)
        return replace(self, area=self.get_areas(page), columns=columns, table_settings=settings)


def _get_page_value[T](by_range: Mapping[range, T], page: int, default: T) -> T:
    """Return the value of the narrowest range that contains `page`."""
    ranges = [pages for pages in by_range if page in pages]
    return by_range[min(ranges, key=len)] if ranges else default


def get_engine_table_settings(table_settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return the table settings that an engine applies, without those that the core applies."""
    return {name: value for name, value in table_settings.items() if name != "merge_split_tokens"}
