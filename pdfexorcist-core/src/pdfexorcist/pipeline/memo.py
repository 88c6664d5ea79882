"""Results that are kept for the duration of a job whose pages are read repeatedly."""

import hashlib
import pickle
from collections.abc import Callable
from typing import cast

from pdfexorcist.pipeline.job import Job


def memoize_result[T](job: Job, key: object, compute: Callable[[], T]) -> T:
    """Return `compute()`, stored under `repr(key)` if the job has a `memo_directory`."""
    if job.memo_directory is None:
        return compute()
    from pdfexorcist.runtime.atomic_write import open_atomic

    path = job.memo_directory / hashlib.sha256(repr((job.digest, key)).encode()).hexdigest()
    if path.exists():
        return cast(T, pickle.loads(path.read_bytes()))
    result = compute()
    with open_atomic(path, 0o600) as file:
        file.write(pickle.dumps(result))
    return result
