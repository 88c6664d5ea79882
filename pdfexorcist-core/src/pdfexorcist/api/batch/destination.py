"""Interpretation of `-o`, `-f` and `--join`. Imports nothing heavy."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from pdfexorcist.model.errors import UsageError
from pdfexorcist.model.output_formats import FORMATS

STDOUT = "-"
_SUFFIXES = ", ".join(f".{format}" for format in FORMATS)


@dataclass(frozen=True, kw_only=True)
class Destination:
    directory: Path | None = None
    """Receives each document's files, named after the document."""
    file: Path | None = None
    """The output path of the only document."""
    dataset: Path | None = None
    """The file that joins all documents."""
    stream: TextIO | None = None
    """Standard output, in place of files."""
    format: str | None = None
    """The format given by name or by the suffix of `file`."""


def infer_format(path: Path) -> str | None:
    return suffix if (suffix := path.suffix[1:].lower()) in FORMATS else None


def resolve_destination(
    output: str | None, format: str | None, dataset: Path | None, *, batch: bool
) -> Destination:
    """Raises `UsageError` if the arguments conflict or name no format."""
    if dataset and not infer_format(dataset):
        raise UsageError(f"--join {dataset} names no format.", f"End it in one of {_SUFFIXES}.")
    if output is None:
        if dataset:
            _resolve_file_format(dataset, format)
        return Destination(directory=None if dataset else Path(), dataset=dataset, format=format)
    if output != STDOUT and _is_directory(output, batch):
        return Destination(directory=Path(output), dataset=dataset, format=format)
    if batch or dataset:
        raise UsageError(
            f"-o {output} can hold only one document.",
            "Give a directory, or write one file for all with --join all.csv in place of -o.",
        )
    if output == STDOUT:
        return Destination(stream=sys.stdout, format=format)
    return Destination(file=Path(output), format=_resolve_file_format(Path(output), format))


def _is_directory(output: str, batch: bool) -> bool:
    path = Path(output)
    if output.endswith(os.sep) or path.is_dir():
        return True
    return not infer_format(path) and (batch or not path.suffix)


def _resolve_file_format(file: Path, format: str | None) -> str:
    inferred = infer_format(file)
    if inferred and format and inferred != format:
        raise UsageError(f"-f {format} contradicts the name {file}.", "Remove -f.")
    if resolved := inferred or format:
        return resolved
    raise UsageError(
        f"-o {file} names no format.",
        f"End it in one of {_SUFFIXES}, or add -f. For a directory, end it in a slash.",
    )
