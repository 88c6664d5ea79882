"""The hooks of an engine. One entry point in the group `pdfexorcist.engines` is one engine."""

from collections.abc import Sequence

import pluggy

from pdfexorcist.model.capability import Capability
from pdfexorcist.model.readings import Reading, TableOpinion
from pdfexorcist.model.request import PageRequest

PROJECT = "pdfexorcist"
hookspec = pluggy.HookspecMarker(PROJECT)
hookimpl = pluggy.HookimplMarker(PROJECT)


@hookspec(firstresult=True)
def capability() -> Capability:
    """Describe the engine. Every run calls this, so it must import nothing heavy."""
    raise NotImplementedError


@hookspec(firstresult=True)
def family() -> str:
    """Name the parser or model whose errors it shares."""
    raise NotImplementedError


@hookspec(firstresult=True)
def read_page(request: PageRequest) -> Reading:
    """Read one page by the engine's own means.

    Runs in a worker process, one call at a time. Pages count from 1, and boxes are points from
    the top left of the page as displayed. Any exception, preferably a `ReadError`, costs the engine
    its vote on this page and nothing else. Only a `UsageError`, for an invalid option such
    as an unknown language, stops the run.
    """
    raise NotImplementedError


@hookspec(firstresult=True)
def find_tables(request: PageRequest) -> Sequence[TableOpinion] | None:
    """Optional: return the page's tables. Runs in a worker process.

    The result is one opinion among several, and None is no opinion. An engine that declares
    `takes_table_settings` is also called with `request.table_settings`, and that result is final.
    """
    raise NotImplementedError


@hookspec(firstresult=True)
def download_models() -> None:
    """Optional: fetch what `Capability.pending_download` describes.

    Runs once in the calling process, before the first page and without a timeout, so it may show
    progress on stderr. If it raises, preferably a `ReadError`, the engine is skipped for the run.
    """
    raise NotImplementedError
