"""Expansion of the inputs to documents, each with a distinct output name."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from pdfexorcist.api.sources import DocumentSource, get_source_path, get_source_url, is_local_path
from pdfexorcist.document.validation import SUFFIXES
from pdfexorcist.model.errors import InputError
from pdfexorcist.output.writers.output_paths import is_derived_name

_OWN_IMAGE_NAME = re.compile(r".+\.(?:show|compare|explain)(?:\.p[\d-]+)?\.png", re.DOTALL)
"""The images that `show --png`, `compare --png` and `inspect --explain` write."""


@dataclass(frozen=True)
class InputDocument:
    path: Path
    """Its path, or a name for it if it is not a local file."""
    stem: Path
    """The path of its output files within the output directory, without their suffix."""
    error: InputError | None = None
    """Set for a directory that is empty or cannot be listed."""
    source: DocumentSource | None = field(default=None, repr=False)
    """The URL, bytes or file object, if it is not a local file."""

    @property
    def url(self) -> str | None:
        """Its URL, without credentials."""
        return get_source_url(self.source)

    @property
    def name(self) -> str:
        """Identifies it in messages and in the `file` column."""
        return self.url or str(self.path)


def find_documents(inputs: Sequence[DocumentSource]) -> list[InputDocument]:
    """Return the documents of `inputs`, each once.

    The output mirrors a directory, under the directory's name if there are several inputs.
    """
    documents: dict[object, InputDocument] = {}
    for index, source in enumerate(inputs, 1):
        path = get_source_path(source)
        if not is_local_path(source):
            if not get_source_url(source) and _normalize_path(path) in documents:
                path = path.with_stem(f"{path.stem}~{index}")
            found = [InputDocument(path, Path(path.stem), source=source)]
        elif path.is_dir():
            found = _walk_directory(path, Path(_normalize_path(path).name * (len(inputs) > 1)))
        else:
            found = [InputDocument(path, Path(path.stem or "document"))]
        for document in found:
            documents.setdefault(document.url or _normalize_path(document.path), document)
    return _make_stems_distinct(list(documents.values()))


def _normalize_path(path: Path) -> Path:
    """Make `path` absolute without following links, whose own names the user knows."""
    return Path(os.path.normpath(path.absolute()))


def _walk_directory(directory: Path, prefix: Path) -> list[InputDocument]:
    documents = []

    def record_error(error: OSError) -> None:
        cause = f"Cannot list the directory {error.filename}: {error.strerror}."
        failure = InputError(cause, "Check its permissions.")
        documents.append(InputDocument(Path(error.filename), Path("directory"), failure))

    for parent, subdirectories, names in directory.walk(on_error=record_error):
        subdirectories[:] = sorted(name for name in subdirectories if not name.startswith("."))
        for name in filter(_is_document_name, sorted(names)):
            stem = prefix / (parent / name).relative_to(directory).with_suffix("")
            documents.append(InputDocument(parent / name, stem))
    if documents:
        return documents
    fix = f"Only files ending in {', '.join(sorted(SUFFIXES))} are read."
    error = InputError(f"{directory} contains no PDF or image.", fix)
    return [InputDocument(directory, Path("directory"), error)]


def _is_document_name(name: str) -> bool:
    is_skipped = name.startswith(".") or _OWN_IMAGE_NAME.fullmatch(name)
    return not is_skipped and Path(name).suffix.lower() in SUFFIXES


def _fold_stem(stem: Path) -> str:
    """Many file systems ignore letter case."""
    return str(stem).casefold()


def _make_stems_distinct(documents: list[InputDocument]) -> list[InputDocument]:
    """Distinguish equal stems by their directories, then by their suffixes, then by a counter."""
    # The tables of a.pdf go to a.t1.csv, so a.t1.pdf cannot have that name.
    documents = [_keep_suffix(d) if is_derived_name(d.path) else d for d in documents]
    documents = _rename_collisions(documents, _keep_directories)
    documents = _rename_collisions(documents, lambda group: map(_keep_suffix, group))
    taken: set[str] = set()
    for index, document in enumerate(documents):
        stem, counter = document.stem, count(2)
        while _fold_stem(stem) in taken:
            stem = Path(f"{document.stem}~{next(counter)}")
        taken.add(_fold_stem(stem))
        documents[index] = replace(document, stem=stem)
    return documents


def _rename_collisions(
    documents: list[InputDocument],
    rename: Callable[[list[InputDocument]], Iterable[InputDocument]],
) -> list[InputDocument]:
    groups = defaultdict(list)
    for document in documents:
        groups[_fold_stem(document.stem)].append(document)
    renamed = {d.name: d for group in groups.values() if len(group) > 1 for d in rename(group)}
    return [renamed.get(document.name, document) for document in documents]


def _keep_suffix(document: InputDocument) -> InputDocument:
    return replace(document, stem=document.stem.parent / document.path.name)


def _keep_directories(group: list[InputDocument]) -> list[InputDocument]:
    directories = [_normalize_path(document.path).parent for document in group]
    if len(set(directories)) == 1:
        return group
    common = os.path.commonpath(directories)
    return [
        replace(document, stem=directory.relative_to(common) / document.stem.name)
        for document, directory in zip(group, directories, strict=True)
    ]
