"""Caching of open documents between the pages that a worker reads."""

import gc
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import Any

from pdfexorcist import PageRequest

# Every library keeps the objects that it has parsed until the document is closed.
PAGES_BEFORE_REOPENING = 200
# In a batch, a worker's pages alternate between the document that ends and the one that starts.
_MAX_OPEN_DOCUMENTS = 2


class DocumentCache:
    """A decorator for a function that opens `request.path`: an LRU cache keyed by file version."""

    def __init__(self, open_document: Callable[[PageRequest], AbstractContextManager[Any]]) -> None:
        self._open_document = open_document
        self._entries: dict[object, tuple[Any, ExitStack, int]] = {}  # least recently used first

    def __call__(self, request: PageRequest) -> Any:
        stat = request.path.stat()
        key = request.path, request.password, stat.st_ino, stat.st_size, stat.st_mtime_ns
        document, stack, use_count = self._entries.pop(key, (None, ExitStack(), 0))
        if use_count % PAGES_BEFORE_REOPENING == 0:
            stack.close()
            if use_count:
                del document
                gc.collect()  # a parsed document has many reference cycles
            document = stack.enter_context(self._open_document(request))
        self._entries[key] = document, stack, use_count + 1
        if len(self._entries) > _MAX_OPEN_DOCUMENTS:
            self._entries.pop(next(iter(self._entries)))[1].close()
        return document


@contextmanager
def open_printable_path(path: Path) -> Iterator[str]:
    """Yield a name for `path` that is valid Unicode, for libraries that accept no other."""
    with path.open("rb") as file:
        yield str(path) if str(path).isprintable() else f"/dev/fd/{file.fileno()}"
