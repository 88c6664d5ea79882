"""The disk cache: a directory for each engine's readings, and one for preprocessed pages."""

import hashlib
import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from pdfexorcist.model.errors import OutputError
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.readings import Reading, Word
from pdfexorcist.runtime.atomic_write import (
    open_atomic,
    remove_partial_files,
    translate_write_errors,
)

FORMAT_VERSION = 1
PREPARED_PAGES_NAMESPACE = "prepared.pages"
"""Not a valid engine name, so it cannot collide with one."""
_CHECKSUM_BYTES = hashlib.sha256().digest_size
_ENTRY_NAME = re.compile(r"[0-9a-f]{64}\.entry")


def get_cache_directory() -> Path:
    if configured := os.environ.get("PDFEXORCIST_CACHE"):
        return Path(configured).expanduser()
    from platformdirs import user_cache_path

    return user_cache_path("pdfexorcist")


def get_or_compute(namespace: str, key: object, compute: Callable[[], bytes]) -> bytes:
    """Return the entry for `repr(key)` in `namespace`, or else store and return `compute()`."""
    name = hashlib.sha256(repr((FORMAT_VERSION, key)).encode()).hexdigest()
    path = get_cache_directory() / namespace / f"{name}.entry"
    with suppress(OSError):
        stored = path.read_bytes()
        checksum, content = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
        if checksum == hashlib.sha256(content).digest():
            return content
    content = compute()
    # An unwritable cache only costs time.
    with suppress(OSError, OutputError):
        for directory in (get_cache_directory(), path.parent):
            directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        with open_atomic(path, 0o600) as file:
            file.write(hashlib.sha256(content).digest() + content)
    return content


def get_or_compute_reading(engine: str, key: object, compute: Callable[[], Reading]) -> Reading:
    """Like `get_or_compute`, for a reading in the namespace of `engine`."""

    def encode_reading() -> bytes:
        reading = compute()
        return json.dumps([reading.words, reading.lines, reading.tables]).encode()

    words, lines, tables = json.loads(get_or_compute(engine, key, encode_reading))
    return Reading(words=[Word(text, Box(*box)) for text, box in words], lines=lines, tables=tables)


def clear_cache() -> tuple[int, int]:
    """Remove every entry and no other file. Return the entry count and their size in bytes.

    Raises `OutputError` if an entry cannot be removed.
    """
    with translate_write_errors(get_cache_directory()):
        sizes = {
            path: path.stat().st_size
            for path in get_cache_directory().glob("*/*")
            if _ENTRY_NAME.fullmatch(path.name)
        }
        for path in sizes:
            path.unlink(missing_ok=True)
        for directory in {path.parent for path in sizes}:
            remove_partial_files(directory)
            with suppress(OSError):
                directory.rmdir()
    return len(sizes), sum(sizes.values())
