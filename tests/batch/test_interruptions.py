"""Real processes, stopped while a document is being read."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import psutil
import pytest
from cli.cli_runner import COMMAND, run_cli

pytestmark = pytest.mark.usefixtures("archive")
EXTRACT = ("extract", "in", "-e", "gate", "-k", "1", "--layout", "cells")
DASK = Path(sys.executable).with_name("dask")
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@pytest.fixture
def gate(install, monkeypatch, tmp_path):
    install(gate="batch.gate")
    monkeypatch.setenv("GATE", str(tmp_path / "gate"))
    (tmp_path / "gate").touch()
    return tmp_path / "gate"


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


@contextmanager
def start_process(*command, **options):
    # A shell's background jobs ignore Ctrl-C, and pass that on.
    restore_sigint = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, text=True, preexec_fn=restore_sigint, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def has_exited(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def read_csv_files(directory):
    return {
        str(path.relative_to(directory)): path.read_text()
        for path in Path(directory).rglob("*.csv")
    }


def count_finished():
    journal = Path("out/.pdfexorcist/journal.jsonl")
    return journal.read_text().count('"summary"') if journal.exists() else 0


@pytest.mark.parametrize(
    ("stop", "code"), [(signal.SIGKILL, -9), (signal.SIGINT, 130), (signal.SIGTERM, 130)]
)
def test_interrupted_batch_leaves_no_process_and_resumes(gate, stop, code):
    with start_process(
        COMMAND, *EXTRACT, "-j", "2", "-o", "out", stderr=subprocess.PIPE
    ) as process:
        wait_until(lambda: gate.read_text() and count_finished() == 2)
        workers = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(stop)
        errors = process.communicate(timeout=30)[1]
    assert process.returncode == code
    assert errors == (
        "Error: Interrupted.\n  Add --resume to continue from here.\n" if code > 0 else ""
    )
    wait_until(lambda: all(map(has_exited, workers)))
    assert sorted(read_csv_files("out")) == ["a.csv", "sub/a.csv"]

    gate.unlink()
    files = json.loads(run_cli(*EXTRACT, "-o", "out", "--resume", "--json").stdout)["files"]
    assert [file["status"] for file in files] == ["skipped", "done", "skipped"]
    assert "101" in read_csv_files("out")["held.csv"]


@pytest.fixture
def cluster(gate, tmp_path, monkeypatch):
    """A scheduler's address, its process and its two workers, which run in another directory."""
    pytest.importorskip("distributed")
    cluster_directory = tmp_path / "cluster"
    cluster_directory.mkdir()
    monkeypatch.setenv("TMPDIR", str(cluster_directory))
    address_file = cluster_directory / "scheduler.json"
    with ExitStack() as stack:

        def start_dask(role, *options):
            command = (DASK, role, *LOOPBACK, "--scheduler-file", address_file, *options)
            return stack.enter_context(start_process(*command, cwd=cluster_directory))

        scheduler = start_dask("scheduler", "--port", "0")
        one_thread = ("--no-nanny", "--nthreads", "1", "--local-directory", cluster_directory)
        workers = [start_dask("worker", *one_thread) for _ in range(2)]
        wait_until(lambda: address_file.exists() and address_file.read_text().endswith("}"))
        yield json.loads(address_file.read_text())["address"], scheduler, workers


def test_cluster_output_is_unchanged_by_killed_worker(gate, cluster):
    address, _, workers = cluster
    Path("r.toml").write_text('[normalize]\nfunction = "case.py:to_upper"')
    Path("case.py").write_text("def to_upper(text):\n    return text.upper()")
    arguments = (*EXTRACT, "-r", "r.toml", "-o")
    remote = (COMMAND, *arguments, "out", "--scheduler", address)
    with start_process(*remote, stderr=subprocess.PIPE) as client:
        reader = psutil.Process(int(wait_until(gate.read_text)))
        (busy,) = (w for w in workers if w.pid in [parent.pid for parent in reader.parents()])
        copy = next(Path("cluster").glob("*/held.pdf"))
        busy.kill()
        wait_until(lambda: has_exited(reader) and not copy.exists())
        gate.unlink()
        errors = client.communicate(timeout=120)[1]
    assert (client.returncode, errors) == (0, "")
    run_cli(*arguments, "here")
    assert "NAILS" in read_csv_files("here")["held.csv"]
    assert read_csv_files("out") == read_csv_files("here")


def assert_one_error_for_the_scheduler(client, address):
    errors = client.communicate(timeout=120)[1]
    assert (client.returncode, errors.splitlines()[:-1]) == (
        1,
        [f"Error: The Dask scheduler at {address} stopped answering."],
    )


def test_killed_scheduler_gives_one_error(gate, cluster):
    address, scheduler, _ = cluster
    with start_process(COMMAND, *EXTRACT, "--scheduler", address, stderr=subprocess.PIPE) as client:
        wait_until(gate.read_text)
        scheduler.kill()
        assert_one_error_for_the_scheduler(client, address)


def test_scheduler_killed_during_gather_gives_one_error(gate, cluster):
    from distributed import Client

    def exit_on_gather(dask_scheduler):
        dask_scheduler.handlers["gather"] = lambda **_: os._exit(1)

    address, *_ = cluster
    with Client(address, set_as_default=False) as setup:
        setup.run_on_scheduler(exit_on_gather)
    command = (COMMAND, "extract", "in/a.pdf", "-e", "gate", "-k", "1", "--scheduler", address)
    with start_process(*command, stderr=subprocess.PIPE) as client:
        assert_one_error_for_the_scheduler(client, address)


def test_sigint_stops_cluster_run(gate, cluster):
    address, *_ = cluster
    with start_process(COMMAND, *EXTRACT, "--scheduler", address, stderr=subprocess.PIPE) as client:
        wait_until(gate.read_text)
        client.send_signal(signal.SIGINT)
        errors = client.communicate(timeout=30)[1]
    assert (client.returncode, errors.splitlines()[:-1]) == (130, ["Error: Interrupted."])
