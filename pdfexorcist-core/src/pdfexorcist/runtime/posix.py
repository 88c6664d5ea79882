"""All POSIX-specific calls of the worker pool: process groups, descriptors, limits and fork."""

import os
import resource
import signal
import subprocess
import tempfile
import weakref
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

# The second `read` returns when this process closes the pipe or dies. A shell waits for that,
# because no thread of a worker can run while an engine blocks in native code.
_REAPER_SCRIPT = 'read group && { read _; kill -s KILL -- "-$group"; }; command -p rm -rf -- "$0"'
_reapers: weakref.WeakSet[ProcessReaper] = weakref.WeakSet()


class ProcessReaper:
    """Owns a private directory and optionally a process group. Neither outlives this process."""

    def __init__(self) -> None:
        self.directory = Path(tempfile.mkdtemp(prefix="pdfexorcist-"))
        read_end, write_end = os.pipe()
        self._parent_death_pipe = os.fdopen(write_end, "wb", buffering=0)
        self._shell = subprocess.Popen(
            ["/bin/sh", "-c", _REAPER_SCRIPT, self.directory],
            stdin=read_end,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,
        )
        os.close(read_end)
        _reapers.add(self)

    def start_process(
        self, command: Sequence[str], environment: Mapping[str, str], descriptor: int
    ) -> subprocess.Popen[bytes]:
        """Start `command` in a process group that this reaper owns. It inherits `descriptor`."""
        process = subprocess.Popen(
            command,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[descriptor],
            # A separate group gets no Ctrl-C, and one signal ends the programs that it starts.
            process_group=0,
        )
        self._parent_death_pipe.write(b"%d\n" % process.pid)
        return process

    def clean_up(self) -> None:
        """Kill the process group and remove the directory."""
        self._parent_death_pipe.close()
        self._shell.wait()


def describe_exit_status(return_code: int) -> str:
    if return_code >= 0:
        return f"exit code {return_code}"
    return signal.strsignal(-return_code) or f"signal {-return_code}"


def disable_core_dumps() -> None:
    """A core file would contain the document."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def register_child_hook(function: Callable[[], None]) -> None:
    """Call `function` in the child after each fork of this process."""
    os.register_at_fork(after_in_child=function)


def _close_inherited_pipes() -> None:
    for reaper in _reapers:
        reaper._parent_death_pipe.close()


register_child_hook(_close_inherited_pipes)
