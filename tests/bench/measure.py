"""Measure the time and peak memory of a command and its child processes."""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

EXECUTABLE = Path(sys.executable).with_name("pdfexorcist")
SAMPLING_INTERVAL_SECONDS = 0.25


class Measurement(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    parent_megabytes: float
    worker_megabytes: float
    """The peak resident memory of the largest child process."""
    exit_code: int
    stdout: bytes


def measure_command(*command):
    """Run `command` with an empty pdfexorcist cache and return its `Measurement`."""
    peaks = {}
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryDirectory() as cache_directory:
        environment = os.environ | {"PDFEXORCIST_CACHE": cache_directory}
        start, cpu_start = time.perf_counter(), _get_child_cpu_seconds()
        process = subprocess.Popen(list(map(str, command)), stdout=stdout, env=environment)
        with ThreadPoolExecutor(1) as executor:
            executor.submit(_sample_memory, process, peaks)
            process.wait()
            seconds = time.perf_counter() - start, _get_child_cpu_seconds() - cpu_start
        stdout.seek(0)
        parent = peaks.pop(process.pid, 0)
        worker = max(peaks.values(), default=0)
        return Measurement(*seconds, parent, worker, process.returncode, stdout.read())


def _sample_memory(process, peaks):
    """Record the peak megabytes of each process in `peaks`, by PID, until `process` exits."""
    while process.returncode is None:
        with suppress(psutil.Error):
            parent = psutil.Process(process.pid)
            for member in (parent, *parent.children(recursive=True)):
                peaks[member.pid] = max(peaks.get(member.pid, 0), member.memory_info().rss / 2**20)
        time.sleep(SAMPLING_INTERVAL_SECONDS)


def _get_child_cpu_seconds():
    times = os.times()
    return times.children_user + times.children_system
