"""An engine's failure costs its vote on that page, and no failure leaves a process behind."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import psutil
import pytest
from pdfs import SALES, create_pdf, draw_table, write_table_pdf

from pdfexorcist import ExtractionWarning, TooFewEnginesError, UsageError, extract, read

pytestmark = pytest.mark.usefixtures("fakes")
CORRECT_ENGINES = ["one", "two", "three"]


@pytest.fixture
def two_pages(tmp_path):
    with create_pdf(tmp_path / "two.pdf", encrypt="s3cret word") as canvas:
        draw_table(canvas, SALES)
        canvas.showPage()
        draw_table(canvas, [row[:3] for row in SALES])
    return tmp_path / "two.pdf"


@pytest.fixture
def trace(tmp_path, monkeypatch):
    """Gives the lines that the fake engines have left, each as a list of words."""
    path = tmp_path / "trace"
    path.touch()
    monkeypatch.setenv("FAKE_TRACE", str(path))
    return lambda first: [
        words[1:] for words in map(str.split, path.read_text().splitlines()) if words[0] == first
    ]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return result


def has_exited(pid):
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(
    ("engine", "kind", "options"),
    [
        ("segfaults", "engine-crashed", {}),
        ("hangs", "engine-timed-out", {"timeout": 2}),
        ("allocates", "engine-out-of-memory", {"max_memory": 300}),
        ("exits", "engine-failed", {}),
        ("raises", "engine-failed", {}),
        ("rethrows", "engine-failed", {}),
    ],
)
def test_engine_failure_costs_one_vote_on_one_page(two_pages, trace, engine, kind, options):
    result = read(two_pages, engines=[engine, *CORRECT_ENGINES], password="s3cret word", **options)
    (problem,) = result.report.problems
    assert (problem.level, problem.kind, problem.engine, problem.page) == (
        "warning",
        kind,
        engine,
        1,
    )
    assert set(result.cells.select("page", "n_agree", "status").iter_rows()) == {
        (1, 3, "verified"),
        (2, 4, "verified"),
    }
    assert "s3cret" not in repr(result.report)
    child_pids = [pid for _, pid in trace("child")]
    assert len(child_pids) == (engine == "hangs")
    assert wait_until(lambda: all(map(has_exited, child_pids)))


def test_engine_output_is_discarded_and_vote_is_kept(tmp_path, capfd):
    cells = extract(write_table_pdf(tmp_path / "a.pdf"), engines=["prints", *CORRECT_ENGINES])
    assert set(cells["n_agree"]) == {4}
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("engine", "cause"),
    [
        ("invalidbox", "invalid value"),
        ("invalidopinion", "invalid value"),
        ("undeclaredlines", "positions=True"),
        ("emptyreading", "read nothing"),
    ],
)
def test_invalid_result_is_reported_with_engine_name(tmp_path, engine, cause):
    with pytest.warns(ExtractionWarning, match=f"page 1: {engine} .*{cause}"):
        cells = extract(write_table_pdf(tmp_path / "a.pdf"), engines=[engine, *CORRECT_ENGINES])
    assert set(cells["status"]) == {"verified"}


@pytest.mark.parametrize("engines", [["unplaced"], ["unplaced", "one", "two"]])
def test_superscript_is_no_digit_for_engine_without_positions(tmp_path, engines):
    with create_pdf(tmp_path / "a.pdf") as canvas:
        x, y = draw_table(canvas, [*SALES[:3], ["Rest", "90,420", "1", "2"]], rules="none")[3, 1]
        canvas.setFont("Helvetica", 6)
        canvas.drawString(x, y + 3.5, "2")
    cells = extract(tmp_path / "a.pdf", engines=engines, min_agree=len(engines))
    assert cells.filter(row=3, col=1).select("value", "number").row(0) == ("90,420²", 90420)


def test_quorum_is_checked_for_each_page(two_pages):
    result = read(two_pages, engines=["raises", "one", "two"], password="s3cret word")
    assert set(result.cells.select("page", "status").iter_rows()) == {
        (1, "unresolved"),
        (2, "verified"),
    }
    errors = [(p.kind, p.page) for p in result.report.problems if p.level == "error"]
    assert errors == [("too-few-engines", 1)]


def test_missing_engine_is_skipped_and_does_not_reduce_min_agree(tmp_path):
    path = write_table_pdf(tmp_path / "a.pdf")
    report = read(path, engines=["absent", *CORRECT_ENGINES]).report
    assert report.skipped == {"absent": "its program is not on the PATH"}
    assert report.ok
    with pytest.raises(TooFewEnginesError, match="apt install absent"):
        read(path, engines=["absent", "one", "two"])


def test_models_of_selected_engines_are_downloaded_once_in_caller(tmp_path, trace):
    path = write_table_pdf(tmp_path / "a.pdf")
    read(path, engines=CORRECT_ENGINES)
    assert trace("download") == []
    report = read(path, engines=["downloads", "downloadfails", "one", "two"]).report
    assert trace("download") == [[str(os.getpid())]]
    assert report.engines == ("downloads", "one", "two")
    assert report.skipped == {"downloadfails": "its model host is unreachable"}


def test_single_instance_engine_has_dedicated_worker(two_pages, trace):
    read(two_pages, engines=["model", *CORRECT_ENGINES], password="s3cret word", jobs=2)
    (dedicated_pid,) = {pid for _, pid in trace("model")}
    assert dedicated_pid not in {pid for _, pid in trace("one")}


def test_huge_page_is_rendered_at_lower_scale(tmp_path, trace):
    with create_pdf(tmp_path / "huge.pdf", size=(14_400, 14_400)) as canvas:
        draw_table(canvas, SALES)
    result = read(tmp_path / "huge.pdf", engines=["renders", *CORRECT_ENGINES], max_memory=1000)
    ((width, height),) = trace("pixels")
    assert int(width) * int(height) < 50_000_000
    assert result.report.problems == ()


def test_fast_calls_slow_engines_only_on_disputes(tmp_path, trace):
    path = write_table_pdf(tmp_path / "a.pdf")
    assert set(extract(path, engines=["slow", *CORRECT_ENGINES], fast=True)["status"]) == {
        "verified"
    }
    assert not trace("slow")
    disputed = extract(path, engines=["slow", "one", "two", "misreads"], fast=True)
    assert disputed.filter(row=2, col=1)["value"].item() == "987"


def test_fast_calls_slow_engine_that_could_change_its_family(tmp_path):
    options = {
        "engines": ["slow", "misreads", "misreadstoo"],
        "families": {"f": ["slow", "misreads"]},
    }
    cells = extract(write_table_pdf(tmp_path / "a.pdf"), fast=True, **options)
    assert cells.filter(row=2, col=1)["status"].item() == "unresolved"


def test_no_engine_reads_page_without_table(tmp_path, trace):
    with create_pdf(tmp_path / "a.pdf") as canvas:
        canvas.drawString(72, 700, "Nothing but a sentence.")
    assert extract(tmp_path / "a.pdf", engines=CORRECT_ENGINES).is_empty()
    assert not trace("one")


def test_concurrent_threads_get_their_own_results(tmp_path):
    paths = [
        write_table_pdf(tmp_path / f"{n}.pdf", [*SALES[:3], [f"File {n}", "1", "2", "3"]])
        for n in range(4)
    ]
    with ThreadPoolExecutor(2) as threads:
        labels = threads.map(
            lambda path: extract(path, engines=CORRECT_ENGINES)["label"][-1], paths
        )
    assert list(labels) == [f"File {n}" for n in range(4)]


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("start", [None, "fork", "spawn"])
def test_executors_return_identical_cells(two_pages, start):
    options = {
        "engines": CORRECT_ENGINES,
        "password": "s3cret word",
        "normalize": lambda text: text.upper(),
    }
    expected = extract(two_pages, **options)
    with ProcessPoolExecutor(1, get_context(start)) if start else ThreadPoolExecutor(1) as executor:
        assert extract(two_pages, executor=executor, **options).equals(expected)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_child_forked_after_extract_raises_instead_of_hanging(tmp_path):
    path = write_table_pdf(tmp_path / "a.pdf")
    extract(path, engines=CORRECT_ENGINES)
    with get_context("fork").Pool(1) as pool, pytest.raises(UsageError, match='"spawn"'):
        pool.apply_async(extract, (path,), {"engines": CORRECT_ENGINES}).get(timeout=60)


def start_script(tmp_path, engines):
    """A user's script with no `__main__` guard."""
    write_table_pdf(tmp_path / "a.pdf")
    (tmp_path / "temporary").mkdir()
    (tmp_path / "job.py").write_text(
        f"import polars, pdfexorcist\nprint(len(pdfexorcist.extract('a.pdf', engines={engines})))"
    )
    return subprocess.Popen(
        [sys.executable, "job.py"],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(tmp_path / "temporary")},
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def test_script_needs_no_main_guard(tmp_path, trace):
    with start_script(tmp_path, CORRECT_ENGINES) as process:
        assert process.communicate(timeout=120)[0] == "24\n"
    ((_, worker_pid),) = trace("one")
    assert has_exited(worker_pid)
    assert not list((tmp_path / "temporary").iterdir())


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGKILL])
def test_no_process_or_file_outlives_caller(tmp_path, trace, signal_number):
    with start_script(tmp_path, ["hangs", *CORRECT_ENGINES]) as process:
        assert wait_until(lambda: trace("child"))
        descendants = psutil.Process(process.pid).children(recursive=True)
        assert descendants
        process.send_signal(signal_number)
        assert process.wait(timeout=30) == -signal_number
    assert wait_until(lambda: all(has_exited(child.pid) for child in descendants))
    assert not list((tmp_path / "temporary").iterdir())
