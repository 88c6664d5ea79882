"""A validated input file."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal


@dataclass(frozen=True)
class Source:
    path: Path
    """The file that engines open: the user's, or a copy with its form fields flattened."""
    kind: Literal["pdf", "image"]
    page_count: int
    password: str | None = field(default=None, repr=False)


def get_file_version(path: Path) -> tuple[int, ...]:
    """Return a key that changes when `path` is rewritten or replaced, or () if it is missing."""
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns
