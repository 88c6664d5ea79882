"""The pool of worker processes, which are reused between pages, documents and calls."""

import atexit
import math
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple

from pdfexorcist.runtime.posix import register_child_hook
from pdfexorcist.runtime.worker import Worker

STEP_TIMEOUT_SECONDS = 120.0
# Once polars is imported, Ctrl-C interrupts a wait only if that wait has a timeout.
INTERRUPTIBLE_TIMEOUT_SECONDS = 365 * 24 * 3600.0


class _IdleWorker(NamedTuple):
    worker: Worker
    dedicated_to: str
    last_thread_id: int


class _IdlePool:
    """The idle workers of this process."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._lock = threading.Lock()
        self._entries: list[_IdleWorker] = []
        self._dedicated_locks: dict[str, threading.Lock] = {}

    def get_dedicated_lock(self, dedicated_to: str) -> threading.Lock:
        return self._dedicated_locks.setdefault(dedicated_to, threading.Lock())

    def acquire_worker(self, dedicated_to: str) -> Worker:
        """Prefer the worker that this thread used last, since it has the document open."""
        while True:
            with self._lock:
                matches = [e for e in reversed(self._entries) if e.dedicated_to == dedicated_to]
                if not matches:
                    break
                entry = max(matches, key=lambda e: e.last_thread_id == threading.get_ident())
                self._entries.remove(entry)
            if entry.worker.is_alive:
                return entry.worker
            entry.worker.stop()
        return Worker()

    def release_worker(self, worker: Worker, dedicated_to: str) -> None:
        with self._lock:
            self._entries.append(_IdleWorker(worker, dedicated_to, threading.get_ident()))

    def start_workers(self, preloads: Sequence[tuple[str, ...]]) -> None:
        if not self._entries:
            for worker in reversed([Worker(modules) for modules in preloads]):
                self.release_worker(worker, "")

    def clear(self) -> None:
        with self._lock:
            entries, self._entries = self._entries, []
        for entry in entries:
            entry.worker.stop()


_idle_pool = _IdlePool()
register_child_hook(_idle_pool.reset)


def start_workers(jobs: int | None) -> None:
    """Start up to two workers, unless some are idle, so that they import while this process does.

    The first analyses a page, and the second runs engines if `jobs` allows it.
    """
    analysis_modules = (
        "pdfexorcist.document.metadata",
        "pdfexorcist.pipeline.page_analysis",
        "pdfexorcist.analysis.text_layer.parser",
        "pdfexorcist.analysis.structure.finder",
        "pdfexorcist.analysis.text_layer.render_check.cells",
    )
    _idle_pool.start_workers([analysis_modules, ("pdfexorcist.pipeline.engine_calls",)][:jobs])


@atexit.register
def stop_workers() -> None:
    """End the idle worker processes and free their memory. The next call starts new ones."""
    _idle_pool.clear()


class WorkerPool:
    """One run's access to the workers.

    At most `jobs` calls run at a time, and each may allocate `memory` megabytes.
    """

    def __init__(self, jobs: int, memory: float) -> None:
        self.jobs = jobs
        self._memory = memory
        self._semaphore = threading.Semaphore(jobs)
        self._busy_workers: set[Worker] = set()
        self._is_cancelled = False
        self._run_id = object()

    def call[T](
        self,
        function: Callable[..., T],
        *args: Any,
        timeout: float = STEP_TIMEOUT_SECONDS,
        dedicated_to: str = "",
    ) -> T:
        """Run `function(*args)` in a worker, within `timeout` seconds.

        All calls with the same non-empty `dedicated_to` go to one process, whose memory is not
        limited. Other calls of one thread usually go to one process, but must not rely on that.
        Raises as `Worker.call` does, or `CancelledError` after `cancel`.
        """
        memory = math.inf if dedicated_to else self._memory
        limiter = _idle_pool.get_dedicated_lock(dedicated_to) if dedicated_to else self._semaphore
        with limiter, self._borrow_worker(dedicated_to) as worker:
            worker.sync_caller_state(self._run_id)
            result = worker.call(function, *args, timeout=timeout, memory=memory)
            if worker.measure_memory() > memory:
                worker.stop()  # a library leaks
            return result

    def map[Item, T](self, function: Callable[[Item], T], items: Sequence[Item]) -> list[T]:
        """Apply `function`, which uses `call`, to each item, concurrently if workers are free."""
        thread_count = min(len(items), self.jobs - len(self._busy_workers))
        if thread_count <= 1:
            return [function(item) for item in items]
        with ThreadPoolExecutor(thread_count) as threads:
            try:
                return list(threads.map(function, items, timeout=INTERRUPTIBLE_TIMEOUT_SECONDS))
            except KeyboardInterrupt:
                self.cancel()
                raise

    def cancel(self) -> None:
        """Make every current and future call raise `CancelledError`."""
        self._is_cancelled = True
        for worker in self._busy_workers.copy():
            worker.interrupt()

    def check_cancelled(self) -> None:
        if self._is_cancelled:
            raise CancelledError

    @contextmanager
    def _borrow_worker(self, dedicated_to: str) -> Iterator[Worker]:
        self.check_cancelled()
        worker = _idle_pool.acquire_worker(dedicated_to)
        self._busy_workers.add(worker)
        try:
            self.check_cancelled()
            yield worker
        finally:
            self._busy_workers.discard(worker)
            if worker.is_alive and not self._is_cancelled:
                _idle_pool.release_worker(worker, dedicated_to)
            else:
                worker.stop()
            self.check_cancelled()
