"""`--force` and `--resume` destroy no file of the user's or of another document."""

import json
from pathlib import Path

import polars as pl
import pytest
from cli.cli_runner import run_cli
from pdfs import SALES, create_pdf, draw_table, write_table_pdf

STAFF = [["Office", "Men", "Women"], ["Leeds", "12", "15"], ["Hull", "7", "9"], ["York", "4", "3"]]


@pytest.fixture(autouse=True)
def _change_to_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_report(STAFF, SALES)


def write_report(*tables):
    with create_pdf("report.pdf") as canvas:
        for number, rows in enumerate(tables, 1):
            canvas.drawString(72, 710, f"Table {number}. {rows[0][0]}")
            draw_table(canvas, rows)
            canvas.showPage()


def extract(*arguments):
    return run_cli("extract", *arguments, "-e", "pdfium", "-k", "1")


def list_csv_files():
    return sorted(path.name for path in Path().glob("*.csv"))


def test_force_keeps_and_reports_files_that_it_did_not_write():
    own = ["report.csv", "report.review.csv", "report.t2024.csv"]
    for name in own:
        Path(name).touch()
    result = extract("report.pdf", "--force")
    assert result.exit_code == 0
    assert list_csv_files() == sorted([*own, "report.t1.csv", "report.t2.csv"])
    assert all(name in result.stderr for name in own)


def test_force_keeps_the_output_path_if_there_is_no_table():
    with create_pdf("budget.pdf") as canvas:
        canvas.drawString(72, 700, "Nothing here but a sentence.")
    Path("budget.xlsx").write_text("mine")
    extract("budget.pdf", "-f", "xlsx", "--force")
    assert Path("budget.xlsx").read_text() == "mine"


@pytest.mark.parametrize(
    "selection", ["-p 2", "--table 2", "--caption Region", "--match Region", "--layout long"]
)
def test_force_with_a_selection_keeps_the_other_tables(selection):
    extract("report.pdf")
    assert extract("report.pdf", *selection.split(), "--force").exit_code == 0
    assert list_csv_files() == ["report.csv", "report.t1.csv", "report.t2.csv"]
    assert "North" in Path("report.csv").read_text()


def test_force_removes_only_unchanged_superseded_output():
    extract("report.pdf")
    Path("report.t2.csv").write_text("edited")
    write_report(SALES)
    result = extract("report.pdf", "--force")
    assert list_csv_files() == ["report.csv", "report.t2.csv"]
    assert "Removed  report.t1.csv" in result.stdout


@pytest.mark.parametrize("earlier", ["report.pdf --layout cells", "other.pdf -o report.csv"])
def test_force_keeps_output_of_another_layout_or_document(earlier):
    write_table_pdf("other.pdf")
    extract(*earlier.split())
    extract("report.pdf", "--force")
    assert list_csv_files() == ["report.csv", "report.t1.csv", "report.t2.csv"]


@pytest.fixture
def directories():
    for name, rows in (("x", STAFF), ("y", SALES)):
        Path(name).mkdir()
        write_table_pdf(f"{name}/a.pdf", rows)


@pytest.mark.usefixtures("directories")
@pytest.mark.parametrize("output", ["-o out/", "--join out/a.csv"])
def test_resume_does_not_replace_output_of_another_document(output):
    extract("x", *output.split())
    content = Path("out/a.csv").read_text()
    result = extract("y", *output.split(), "--resume")
    assert (result.exit_code, Path("out/a.csv").read_text()) == (1, content)
    assert f"another document, {Path('x/a.pdf').resolve()}" in result.stderr
    assert extract("y", *output.split(), "--resume", "--force").exit_code == 0
    assert "North" in Path("out/a.csv").read_text()


@pytest.mark.usefixtures("directories")
def test_resume_recognizes_document_after_both_directories_move(monkeypatch):
    extract("x", "-o", "out/")
    Path("moved").mkdir()
    for name in ("x", "out"):
        Path(name).move_into("moved")
    monkeypatch.chdir("moved")
    write_table_pdf("x/a.pdf", SALES)
    assert extract("x", "-o", "out/", "--resume").exit_code == 0
    assert pl.read_csv("out/a.csv").columns == SALES[0]


@pytest.mark.usefixtures("directories")
def test_resume_reads_journal_without_sources():
    extract("x", "-o", "out/")
    journal = Path("out/.pdfexorcist/journal.jsonl")
    records = [json.loads(line) for line in journal.read_text().split("\n")[1:]]
    for record in records:
        del record["sources"]
    journal.write_text("\n".join(map(json.dumps, records)))
    assert extract("y", "-o", "out/", "--resume").exit_code == 1
    assert extract("x", "-o", "out/", "--resume", "--numbers").exit_code == 0


def test_directory_run_skips_viewer_images():
    assert run_cli("show", "report.pdf", "--png", "-e", "pdfium", "-k", "1").exit_code == 0
    assert list(Path().glob("*.png"))
    files = json.loads(extract(".", "--json").stdout)["files"]
    assert [file["file"] for file in files] == ["report.pdf"]
