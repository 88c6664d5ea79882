"""The `cache_version` of the engines."""

import hashlib
from collections.abc import Iterable
from pathlib import Path


def compute_cache_version(engine: str, files: Iterable[Path], *parts: str) -> str:
    """Return a hash of the source of `engine` and the shared modules, of `files` and of `parts`."""
    package = Path(__file__).parent
    sources = [package / f"{engine}.py", *sorted(package.glob("_*.py"))]
    stats = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in sorted(files)]
    content = b"".join(source.read_bytes() for source in sources) + repr((stats, parts)).encode()
    return hashlib.sha256(content).hexdigest()
