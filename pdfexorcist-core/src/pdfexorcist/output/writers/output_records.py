"""Records of which run wrote an output file, so that `--force` removes only superseded ones.

They are kept in the cache directory and hold only hashes. Without a record a file is never
removed, so losing the cache is safe.
"""

import json
import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from hashlib import file_digest, sha256
from pathlib import Path
from typing import NamedTuple

from pdfexorcist.model.errors import OutputError
from pdfexorcist.runtime.atomic_write import write_files
from pdfexorcist.runtime.cache import get_cache_directory

_NAMESPACE = "output.records"


class RunIdentity(NamedTuple):
    document_location: str
    """A hash of the document's resolved path or URL."""
    document_digest: str
    selection: str | None
    """A hash of the options that select part of the document. None for the whole of it."""
    layout: str

    def supersedes(self, earlier: RunIdentity, *, any_layout: bool) -> bool:
        """Return whether this run's output covers everything in the output of `earlier`."""
        return (
            (
                self.document_location == earlier.document_location
                or self.document_digest == earlier.document_digest
            )
            and self.selection in (None, earlier.selection)
            and (any_layout or self.layout == earlier.layout)
        )


def hash_file(path: Path) -> str | None:
    """Return the SHA-256 of `path`, or None if it is not a readable regular file."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file_digest(file, "sha256").hexdigest()
    return None


def hash_text(text: str) -> str:
    return sha256(os.fsencode(text)).hexdigest()


def find_writer(path: Path) -> RunIdentity | None:
    """Return the run that wrote `path`, or None if there is no record or the file has changed."""
    with suppress(OSError, ValueError, TypeError):
        digest, run = json.loads(_get_record_path(path).read_bytes())
        if digest == hash_file(path):
            return RunIdentity(*run)
    return None


def record_outputs(files: Mapping[Path, bytes], run: RunIdentity) -> None:
    with suppress(OSError, OutputError):
        get_cache_directory().mkdir(mode=0o700, parents=True, exist_ok=True)
        records = {
            _get_record_path(path): json.dumps([sha256(content).hexdigest(), run]).encode()
            for path, content in files.items()
        }
        write_files(records, 0o600)


def remove_record(path: Path) -> None:
    with suppress(OSError):
        _get_record_path(path).unlink()


def clear_records() -> None:
    shutil.rmtree(get_cache_directory() / _NAMESPACE, ignore_errors=True)


def _get_record_path(path: Path) -> Path:
    location = path.parent.resolve() / path.name
    return get_cache_directory() / _NAMESPACE / f"{hash_text(str(location))}.json"
