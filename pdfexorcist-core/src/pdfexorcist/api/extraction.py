"""`read` and `extract`.

Their return annotations are quoted so that `inspect.signature` works without importing polars.
`**unknown: Never` makes a misspelt keyword a type error, and at run time a `UsageError` with a
suggestion.
"""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, Never

from pdfexorcist.api.sources import DocumentSource, read_source
from pdfexorcist.model.errors import UsageError
from pdfexorcist.model.options import HeaderMatcher, Options
from pdfexorcist.model.report import summarise_problems
from pdfexorcist.model.table_edit import TableEdit
from pdfexorcist.pipeline.config.options import build_options
from pdfexorcist.pipeline.session import ProgressCallback, Session

if TYPE_CHECKING:
    import polars as pl

    from pdfexorcist.results.result import Result

type Areas = Iterable[float] | Iterable[Iterable[float]]
"""(x0, top, x1, bottom) in points from the top left of the page, or several of those."""


class ExtractionWarning(UserWarning):
    """A `Problem` that `extract` encountered. `read` returns these in its report instead."""


def read(
    path: DocumentSource,
    *,
    pages: str | int | Iterable[int] | None = None,
    start: str | None = None,
    stop: str | None = None,
    match: str | None = None,
    password: str | None = None,
    engines: str | Iterable[str] | None = None,
    min_agree: int | None = None,
    min_unopposed: int | None = None,
    families: Mapping[str, Sequence[str]] | None = None,
    ocr: bool | None = None,
    lang: str | Iterable[str] = (),
    fast: bool = False,
    area: Areas = (),
    columns: Iterable[float] = (),
    page_areas: Mapping[Any, Areas] | None = None,
    page_columns: Mapping[Any, Iterable[float]] | None = None,
    table_settings: Mapping[str, Any] | None = None,
    table_edits: Sequence[TableEdit] = (),
    tables: str | int | Iterable[int] | None = None,
    caption: str | None = None,
    header: HeaderMatcher | Iterable[HeaderMatcher] = (),
    names: Iterable[str] = (),
    decimal: Literal[".", ","] | None = None,
    fields: Mapping[str, str] | None = None,
    date_formats: Mapping[str, str] | None = None,
    parse: Callable[..., Iterable[Mapping[str, Any]]] | None = None,
    key: str | Iterable[str] | None = None,
    normalize: Callable[[str], str] | None = None,
    checks: Callable[..., Any] | Iterable[Callable[..., Any]] = (),
    recipe: str | PathLike[str] | None = None,
    decisions: str | PathLike[str] | None = None,
    jobs: int | None = None,
    timeout: float | None = None,
    max_memory: int = Options.max_memory,
    download_timeout: float = Options.download_timeout,
    cache: bool = True,
    executor: Executor | None = None,
    progress: ProgressCallback | None = None,
    **unknown: Never,
) -> "Result":  # noqa: UP037
    """Read a document, and return its cells, its tables and the report of the run.

    Args:
        path: A path, an http(s) URL, the document's bytes, or a binary file object.
        executor: Runs each page as a task, in place of the local worker pool.
        progress: Called as `progress(done, total)`, in pages.

    The other parameters are the fields of `pdfexorcist.model.options.Options`.

    Raises:
        UsageError: An option or the recipe is invalid.
        InputError: The document cannot be opened, exceeds a limit, or has no readable page.
        TooFewEnginesError: Fewer engines can vote than must agree.
    """
    return _read_document(**locals())


def extract(
    path: DocumentSource,
    *,
    pages: str | int | Iterable[int] | None = None,
    start: str | None = None,
    stop: str | None = None,
    match: str | None = None,
    password: str | None = None,
    engines: str | Iterable[str] | None = None,
    min_agree: int | None = None,
    min_unopposed: int | None = None,
    families: Mapping[str, Sequence[str]] | None = None,
    ocr: bool | None = None,
    lang: str | Iterable[str] = (),
    fast: bool = False,
    area: Areas = (),
    columns: Iterable[float] = (),
    page_areas: Mapping[Any, Areas] | None = None,
    page_columns: Mapping[Any, Iterable[float]] | None = None,
    table_settings: Mapping[str, Any] | None = None,
    table_edits: Sequence[TableEdit] = (),
    tables: str | int | Iterable[int] | None = None,
    caption: str | None = None,
    header: HeaderMatcher | Iterable[HeaderMatcher] = (),
    names: Iterable[str] = (),
    decimal: Literal[".", ","] | None = None,
    fields: Mapping[str, str] | None = None,
    date_formats: Mapping[str, str] | None = None,
    parse: Callable[..., Iterable[Mapping[str, Any]]] | None = None,
    key: str | Iterable[str] | None = None,
    normalize: Callable[[str], str] | None = None,
    checks: Callable[..., Any] | Iterable[Callable[..., Any]] = (),
    recipe: str | PathLike[str] | None = None,
    decisions: str | PathLike[str] | None = None,
    jobs: int | None = None,
    timeout: float | None = None,
    max_memory: int = Options.max_memory,
    download_timeout: float = Options.download_timeout,
    cache: bool = True,
    executor: Executor | None = None,
    progress: ProgressCallback | None = None,
    **unknown: Never,
) -> "pl.DataFrame":  # noqa: UP037
    """Return the cells of a document's tables, each with its value and its evidence.

    Parameters and errors are those of `read`. Each problem is issued as an `ExtractionWarning`.
    """
    result = _read_document(**locals())
    for message in summarise_problems(result.report.problems):
        warnings.warn(f"{result.report.path.name}: {message}", ExtractionWarning, stacklevel=2)
    return result.cells


def _read_document(
    path: DocumentSource,
    executor: Executor | None,
    progress: ProgressCallback | None,
    unknown: Mapping[str, Any],
    **options: Any,
) -> Result:
    if progress is not None and not callable(progress):
        raise UsageError(f"progress must be a callable (done: int, total: int), got {progress!r}.")
    with Session(build_options({**options, **unknown}), executor) as session:
        return read_source(session, path, progress)
