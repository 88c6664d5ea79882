"""The main loop of a worker process."""

import gc
import os
import sys
import threading
import time
import traceback
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Any

from pdfexorcist.model import errors
from pdfexorcist.runtime.posix import disable_core_dumps

IMPORT_NOTICE_INTERVAL_SECONDS = 0.2
GC_ALLOCATION_THRESHOLD = 50_000  # parsers allocate many small objects and few cycles
_inherited_variables = set(os.environ)


class _CallerConnection:
    """The worker's end of the pipe. As an import hook, it makes the caller restart the timeout.

    An engine imports its library during its first read, and the timeout is for the page alone.
    """

    def __init__(self, descriptor: int) -> None:
        os.set_inheritable(descriptor, False)
        self.connection: Connection[Any, Any] = Connection(descriptor)
        self._send_lock = threading.RLock()
        self._imported_modules: set[str] = set()
        self._next_notice_time = 0.0

    def send_message(self, kind: str, payload: object = None) -> None:
        with self._send_lock:
            self.connection.send((kind, payload))

    def find_spec(self, name: str, *_: object) -> None:
        if name not in self._imported_modules and time.monotonic() > self._next_notice_time:
            self._next_notice_time = time.monotonic() + IMPORT_NOTICE_INTERVAL_SECONDS
            self.send_message("importing")
        self._imported_modules.add(name)


def apply_caller_state(environment: dict[str, str], search_path: list[str], directory: str) -> None:
    """Use the caller's environment, `sys.path` and working directory.

    Variables that engines have set in this process are kept.
    """
    for name in _inherited_variables - environment.keys():
        os.environ.pop(name, None)
    os.environ.update(environment)
    _inherited_variables.clear()
    _inherited_variables.update(environment)
    sys.path[:] = search_path
    os.chdir(directory)


def serve_calls(descriptor: int, preloaded_modules: tuple[str, ...]) -> None:
    """Import `preloaded_modules`, then run the calls that arrive on `descriptor` until EOF."""
    disable_core_dumps()
    gc.set_threshold(GC_ALLOCATION_THRESHOLD, 1, 1)
    caller = _CallerConnection(descriptor)
    for module in preloaded_modules:
        import_module(module)
    gc.freeze()  # so that no collection traverses the modules
    sys.meta_path.insert(0, caller)
    while True:
        try:
            function, args = caller.connection.recv()
            caller.send_message("returned", function(*args))
        except BaseException as error:
            # The frames are logged, so they omit the message, which may contain a password.
            frames = "".join(traceback.format_tb(error.__traceback__))
            # If the caller has exited, this raises too and ends the process.
            caller.send_message("raised", (_to_picklable_error(error), frames))


def _to_picklable_error(error: BaseException) -> BaseException | tuple[str, str, str]:
    """Return one of our errors, or the arguments of a `WorkerError`.

    Other exceptions may fail to unpickle, or would import an engine in the caller.
    """
    if isinstance(error, MemoryError):
        return "ran out of memory", "", "out-of-memory"
    if isinstance(error, errors.PdfexorcistError):
        texts = str(error.cause), str(error.fix)  # a plugin may have passed an exception
        is_core_error = type(error).__module__ == errors.__name__
        return type(error)(*texts) if is_core_error else (*texts, "failed")
    return f"failed ({errors.describe_exception(error)})", "", "failed"
