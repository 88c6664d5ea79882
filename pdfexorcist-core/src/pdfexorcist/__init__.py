"""Get tables out of PDFs, scans and photos, and know which cells can be trusted."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pdfexorcist.api.batch.reading import Outcome as Outcome
    from pdfexorcist.api.batch.reading import read_many as read_many
    from pdfexorcist.api.extraction import ExtractionWarning as ExtractionWarning
    from pdfexorcist.api.extraction import extract as extract
    from pdfexorcist.api.extraction import read as read
    from pdfexorcist.api.pages.document import open as open
    from pdfexorcist.consensus.voting import vote as vote
    from pdfexorcist.document.substitute_fonts import reset_pdfium_fonts as reset_pdfium_fonts
    from pdfexorcist.model.capability import Capability as Capability
    from pdfexorcist.model.errors import InputError as InputError
    from pdfexorcist.model.errors import OutputError as OutputError
    from pdfexorcist.model.errors import PdfexorcistError as PdfexorcistError
    from pdfexorcist.model.errors import ReadError as ReadError
    from pdfexorcist.model.errors import TooFewEnginesError as TooFewEnginesError
    from pdfexorcist.model.errors import UsageError as UsageError
    from pdfexorcist.model.geometry import Box as Box
    from pdfexorcist.model.geometry import PageFrame as PageFrame
    from pdfexorcist.model.geometry import PixelBox as PixelBox
    from pdfexorcist.model.geometry import UserBox as UserBox
    from pdfexorcist.model.install_hints import format_install_hint as format_install_hint
    from pdfexorcist.model.readings import Reading as Reading
    from pdfexorcist.model.readings import TableOpinion as TableOpinion
    from pdfexorcist.model.readings import Word as Word
    from pdfexorcist.model.report import Problem as Problem
    from pdfexorcist.model.report import Report as Report
    from pdfexorcist.model.request import PageImage as PageImage
    from pdfexorcist.model.request import PageRequest as PageRequest
    from pdfexorcist.results.checks.total_check import total_check as total_check
    from pdfexorcist.results.parsers.builtin import parse_by_columns as parse_by_columns
    from pdfexorcist.results.parsers.builtin import parse_rows as parse_rows
    from pdfexorcist.results.result import Result as Result
    from pdfexorcist.results.result import Table as Table
    from pdfexorcist.runtime.hookspecs import hookimpl as hookimpl
    from pdfexorcist.runtime.pool import stop_workers as stop_workers

# Loaded on first use, so that the command line and worker processes start quickly.
_EXPORTS = {
    "api.batch.reading": ("Outcome", "read_many"),
    "api.extraction": ("ExtractionWarning", "extract", "read"),
    "api.pages.document": ("open",),
    "consensus.voting": ("vote",),
    "document.substitute_fonts": ("reset_pdfium_fonts",),
    "model.capability": ("Capability",),
    "model.errors": (
        "InputError",
        "OutputError",
        "PdfexorcistError",
        "ReadError",
        "TooFewEnginesError",
        "UsageError",
    ),
    "model.geometry": ("Box", "PageFrame", "PixelBox", "UserBox"),
    "model.install_hints": ("format_install_hint",),
    "model.readings": ("Reading", "TableOpinion", "Word"),
    "model.report": ("Problem", "Report"),
    "model.request": ("PageImage", "PageRequest"),
    "results.checks.total_check": ("total_check",),
    "results.parsers.builtin": ("parse_by_columns", "parse_rows"),
    "results.result": ("Result", "Table"),
    "runtime.hookspecs": ("hookimpl",),
    "runtime.pool": ("stop_workers",),
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_MODULES.keys() - {"open"})  # `import *` must not shadow the built-in


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if not _MODULES[name].startswith("model."):
        import_module(f"{__name__}.model.platform_support").check_platform()
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_MODULES)
