"""A supervised process that runs one call at a time, so that a failure affects only that call."""

import logging
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from multiprocessing.connection import Pipe
from pathlib import Path
from typing import Any, cast

import psutil

from pdfexorcist.model.errors import ReadError
from pdfexorcist.runtime.posix import ProcessReaper, describe_exit_status
from pdfexorcist.runtime.worker_main import apply_caller_state

BYTES_PER_MEGABYTE = 2**20
POLL_INTERVAL_SECONDS = 0.1
CHILD_SCAN_POLLS = 4
"""Listing children reads every process's status, so it is done only once in this many polls."""
SYNC_TIMEOUT_SECONDS, SYNC_MEMORY_MEGABYTES = 60, 1024
_MALLOC_SETTINGS = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**26)}
"""In bytes. By default glibc returns freed bitmaps to the kernel, and faults them in again."""
_START_CODE = "from pdfexorcist.runtime.worker_main import serve_calls; serve_calls({}, {})"
logger = logging.getLogger(__name__)


class WorkerError(ReadError):
    """A call returned no result. `kind` is failed, crashed, timed-out or out-of-memory."""

    def __init__(self, cause: str, fix: str = "", kind: str = "failed") -> None:
        super().__init__(cause, fix)
        self.kind = kind


class Worker:
    """It is not started through `multiprocessing`, which would run the user's script again."""

    def __init__(self, preloaded_modules: tuple[str, ...] = ()) -> None:
        """Start the process, which imports `preloaded_modules` before its first call."""
        self.reaper = ProcessReaper()
        self._connection, worker_end = Pipe()
        self._caller_state = self._get_caller_state()
        self._run_id: object = None
        environment, search_path, _ = self._caller_state
        with worker_end:
            code = _START_CODE.format(worker_end.fileno(), preloaded_modules)
            self._process = self.reaper.start_process(
                [sys.executable, "-P", "-c", code],
                environment | {"PYTHONPATH": os.pathsep.join(search_path)},
                worker_end.fileno(),
            )
        self._process_info = psutil.Process(self._process.pid)

    @property
    def is_alive(self) -> bool:
        return not self._connection.closed and self._process.poll() is None

    def call[T](self, function: Callable[..., T], *args: Any, timeout: float, memory: float) -> T:
        """Run `function(*args)` within `timeout` seconds and `memory` additional megabytes.

        Raises the function's error if it is a core `PdfexorcistError`, and else `WorkerError`.
        """
        try:
            self._connection.send((function, args))
            kind, payload = self._wait_for_reply(timeout, memory)
        except EOFError, OSError, psutil.Error:
            self.stop()
            cause = f"crashed ({describe_exit_status(self._process.returncode)})"
            raise WorkerError(cause, kind="crashed") from None
        except BaseException:
            self.stop()
            raise
        if kind == "returned":
            return cast(T, payload)
        error, traceback = payload
        logger.debug("In a worker process:\n%s", traceback)
        if not isinstance(error, tuple):
            raise error
        failure = WorkerError(*error)
        if failure.kind == "out-of-memory":
            self.stop()  # a library may be left partly imported or in an inconsistent state
        raise failure

    def sync_caller_state(self, run_id: object) -> None:
        """Forward changes to this process's environment, `sys.path` and working directory.

        They are looked for only if `run_id` differs from that of the previous call.
        """
        if run_id is self._run_id:
            return
        if (state := self._get_caller_state()) != self._caller_state:
            self.call(
                apply_caller_state,
                *state,
                timeout=SYNC_TIMEOUT_SECONDS,
                memory=SYNC_MEMORY_MEGABYTES,
            )
            self._caller_state = state
        self._run_id = run_id

    def measure_memory(self) -> float:
        """Return the resident set size in megabytes, or 0 if the process has exited."""
        return _measure_resident_megabytes(self._process_info)

    def interrupt(self) -> None:
        """Make the current call fail at once. Any thread may call this."""
        self._process.kill()

    def stop(self) -> None:
        self.reaper.clean_up()
        self._process.kill()
        self._process.wait()
        self._connection.close()

    def _wait_for_reply(self, timeout: float, memory: float) -> tuple[str, Any]:
        deadline, memory_limit = time.monotonic() + timeout, self.measure_memory() + memory
        polls = count(1)
        while True:
            if self._connection.poll(POLL_INTERVAL_SECONDS):
                kind, payload = self._connection.recv()
                if kind != "importing":
                    return kind, payload
                deadline = time.monotonic() + timeout
            elif self._process.poll() is not None:
                raise EOFError  # a process that it forked may keep the pipe open
            elif time.monotonic() > deadline:
                fix = "If it only needs longer, raise --timeout."
                raise WorkerError(f"timed out after {timeout:g} s", fix, "timed-out")
            elif self._measure_usage(next(polls) % CHILD_SCAN_POLLS == 0) > memory_limit:
                fix = "If the machine has more, raise --max-memory."
                raise WorkerError(f"used over {memory:g} MB of memory", fix, "out-of-memory")

    def _measure_usage(self, includes_children: bool) -> float:
        children = self._process_info.children(recursive=True) if includes_children else []
        return sum(map(_measure_resident_megabytes, [self._process_info, *children]))

    def _get_caller_state(self) -> tuple[dict[str, str], list[str], str]:
        # Workers already occupy the cores, and starting BLAS threads slows NumPy's import.
        environment = {
            "OPENBLAS_NUM_THREADS": "1",
            **_MALLOC_SETTINGS,
            **os.environ,
            "TMPDIR": str(self.reaper.directory),
        }
        working_directory = "/"
        with suppress(FileNotFoundError):  # it may have been removed
            working_directory = str(Path.cwd())
        return environment, list(map(str, sys.path)), working_directory


def _measure_resident_megabytes(process: psutil.Process) -> float:
    with suppress(psutil.Error):
        return float(process.memory_info().rss / BYTES_PER_MEGABYTE)
    return 0.0
