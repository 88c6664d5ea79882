"""Detection of a forked process in which polars would deadlock."""

import os

from pdfexorcist.model.errors import UsageError

_polars_process_ids: set[int] = set()


def ensure_polars_usable() -> None:
    """Record that this process starts polars' thread pool.

    Raises `UsageError` if an ancestor did so before it forked: the pool's threads do not exist
    in the child, and the next query would wait for them forever.
    """
    if _polars_process_ids - {os.getpid()}:
        raise UsageError(
            "This process was forked after pdfexorcist had used polars, which would deadlock here.",
            'Start processes with the "spawn" or "forkserver" method, or fork before the first '
            "call.",
        )
    _polars_process_ids.add(os.getpid())
