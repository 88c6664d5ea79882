import errno
import json
import multiprocessing
import os
import shutil
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import polars as pl
import pytest
from cli.cli_runner import run_cli
from pdfs import write_table_pdf
from PIL import Image

import pdfexorcist
from pdfexorcist.model.errors import InputError
from pdfexorcist.runtime import atomic_write

pytestmark = pytest.mark.usefixtures("archive")
FAST_ENGINES = ("-e", "pdfium", "-k", "1")


def get_statuses(*arguments):
    result = run_cli("extract", "in", *FAST_ENGINES, "--json", *arguments)
    return [file["status"] for file in json.loads(result.stdout)["files"]]


def test_batch_continues_after_invalid_file_and_mirrors_directory():
    Path("in/bad.pdf").write_text("<html>Sign in</html>")
    result = run_cli("extract", "in", *FAST_ENGINES, "-o", "out")
    assert result.exit_code == 1
    counts = {str(p): pl.read_csv(p)["Count"][0] for p in Path("out").rglob("*.csv")}
    assert counts == {"out/a.csv": 100, "out/held.csv": 101, "out/sub/a.csv": 102}
    assert "done    in/sub/a.pdf: 1 table, 9 verified, 0 unresolved" in result.stdout
    assert "failed  in/bad.pdf" in result.stdout
    assert "4 files: 3 done, 1 failed" in result.stdout
    assert "Error: in/bad.pdf is a web page" in result.stderr


def test_missing_engine_is_reported_once(fakes):
    result = run_cli("extract", "in", "-e", "one,two,three,absent", "-o", "out")
    assert result.stderr.count("apt install absent") == 1


def test_existing_output_rejects_batch_and_suggests_resume():
    Path("out/sub").mkdir(parents=True)
    Path("out/sub/a.csv").write_text("mine")
    result = run_cli("extract", "in", *FAST_ENGINES, "-o", "out")
    assert (result.exit_code, os.listdir("out")) == (1, ["sub"])  # noqa: PTH208
    assert "--resume" in result.stderr


def test_resume_reads_changed_inputs_and_missing_outputs():
    assert get_statuses("-o", "out") == ["done"] * 3
    assert get_statuses("-o", "out", "--resume", "-j", "1") == ["skipped"] * 3
    write_table_pdf("in/a.pdf")
    Path("out/held.csv").unlink()
    assert get_statuses("-o", "out", "--resume") == ["done", "done", "skipped"]
    assert pl.read_csv("out/a.csv").columns[0] == "Region"


def test_resume_rereads_when_options_or_recipe_code_change():
    Path("r.toml").write_text('[normalize]\nfunction = "case.py:change"')
    Path("case.py").write_text("change = str.upper")
    get_statuses("-o", "out")
    assert get_statuses("-o", "out", "--resume", "-r", "r.toml") == ["done"] * 3
    assert get_statuses("-o", "out", "--resume", "-r", "r.toml") == ["skipped"] * 3
    Path("case.py").write_text("change = str.lower")
    assert get_statuses("-o", "out", "--resume", "-r", "r.toml") == ["done"] * 3
    assert "nails" in Path("out/a.csv").read_text()


def test_resume_does_not_replace_modified_output():
    get_statuses("-o", "out")
    for name in ("a", "held"):
        Path(f"out/{name}.csv").write_text("mine")
    write_table_pdf("in/a.pdf")
    assert get_statuses("-o", "out", "--resume") == ["failed", "skipped", "skipped"]
    assert Path("out/a.csv").read_text() == Path("out/held.csv").read_text() == "mine"


def test_resume_recovers_from_truncated_journal():
    get_statuses("-o", "out")
    journal = Path("out/.pdfexorcist/journal.jsonl")
    journal.write_bytes(journal.read_bytes()[:-20])
    leftover = Path("out/sub/.pdfexorcist-0123.partial")
    leftover.touch()
    assert sorted(get_statuses("-o", "out", "--resume")) == ["done", "skipped", "skipped"]
    assert get_statuses("-o", "out", "--resume") == ["skipped"] * 3
    assert not leftover.exists()


def test_copied_output_directory_can_be_resumed():
    get_statuses("-o", "out")
    shutil.copytree("out", "moved", copy_function=shutil.copy)
    assert get_statuses("-o", "moved", "--resume") == ["skipped"] * 3


@pytest.mark.parametrize(
    ("name", "read"),
    [("all.parquet", pl.read_parquet), ("all.csv", pl.read_csv), ("all.json", pl.read_json)],
)
def test_resume_rebuilds_complete_dataset(name, read):
    get_statuses("--join", name)
    assert sorted(path.name for path in Path().iterdir()) == [".pdfexorcist", name, "in"]
    Path("in/a.pdf").rename("in/z.pdf")
    assert get_statuses("--join", name, "--resume") == ["skipped", "skipped", "done"]
    counts = read(name).filter(row=1, col=1).select("file", "number").rows()
    assert counts == [("in/held.pdf", 101), ("in/z.pdf", 100), ("in/sub/a.pdf", 102)]


def test_join_rejects_path_of_document_output():
    result = run_cli("extract", "in", *FAST_ENGINES, "-o", "out", "--join", "out/a.csv")
    assert result.exit_code == 1
    assert "also the output of in/a.pdf" in result.stderr


def test_full_disk_stops_batch_with_one_error(monkeypatch):
    def raise_disk_full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(atomic_write, "open", raise_disk_full, raising=False)
    result = run_cli("extract", "in", *FAST_ENGINES, "-o", "out")
    assert (result.exit_code, result.stderr.count("No space left on device")) == (1, 1)
    assert [path.name for path in Path("out").rglob("*") if path.is_file()] == ["journal.jsonl"]


def test_executor_errors_name_original_path():
    Image.effect_noise((200, 260), 80).save("in/scan.pdf")
    with ThreadPoolExecutor(1) as executor:
        (outcome,) = pdfexorcist.read_many("in/scan.pdf", executor=executor)
    assert "pdfexorcist extract in/scan.pdf --ocr" in outcome.error.fix


def test_read_many_gives_equal_results_on_executor():
    def read_outcomes(**arguments):
        found = pdfexorcist.read_many(
            ["in", "gone.pdf"], engines=["pdfium"], min_agree=1, **arguments
        )
        return {str(outcome.path): outcome for outcome in found}

    local = read_outcomes()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        remote = read_outcomes(executor=executor, ahead=2)
    for side in (local, remote):
        assert isinstance(side.pop("gone.pdf").error, InputError)
    assert sorted(remote) == ["in/a.pdf", "in/held.pdf", "in/sub/a.pdf"]
    for name, outcome in local.items():
        assert outcome.result.cells.equals(remote[name].result.cells)
        assert outcome.result.report == remote[name].result.report
