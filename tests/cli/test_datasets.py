"""Table selection, `--strict`, and `--join` with each layout."""

import json
from pathlib import Path

import openpyxl
import polars as pl
import pytest
from cli.cli_runner import run_cli
from pdfs import SALES, create_pdf, draw_table, write_table_pdf

from pdfexorcist import Problem
from pdfexorcist.api.batch.summary import DocumentSummary
from pdfexorcist.cli.summary import SummaryPrinter
from pdfexorcist.model.options import Options

STAFF = [["Office", "Men", "Women"], ["Leeds", "12", "15"], ["Hull", "7", "9"], ["York", "4", "3"]]
FLAGS = ("-e", "pdfium", "-k", "1")


@pytest.fixture(autouse=True)
def _documents(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_table_pdf("sales.pdf")
    with create_pdf("report.pdf") as canvas:
        for caption, rows in (("Table 1. Staff", STAFF), ("Table 2. Sales", SALES), ("End", None)):
            canvas.drawString(72, 710, caption)
            if rows:
                draw_table(canvas, rows)
            canvas.showPage()


@pytest.mark.parametrize("arguments", ["sales.pdf", "-q sales.pdf", "--debug sales.pdf"])
def test_extract_is_the_default_command(arguments):
    assert run_cli(*arguments.split(), *FLAGS).exit_code == 0
    assert pl.read_csv("sales.csv").columns == SALES[0]


def test_misspelt_command_is_not_an_input():
    result = run_cli("extrct", "sales.pdf")
    assert (result.exit_code, "Did you mean" in result.stderr) == (2, True)


@pytest.mark.parametrize("selection", ["--table 2", "--caption sales"])
def test_summary_counts_tables_left_out_and_names_pages_without_tables(selection):
    result = run_cli("report.pdf", *selection.split(), *FLAGS)
    assert pl.read_csv("report.csv").columns == SALES[0]
    assert "Left out 1 table on page 1\nNo table page 3" in result.stdout


def test_absent_table_number_is_an_error():
    result = run_cli("report.pdf", "--table", "2,3", *FLAGS)
    assert (result.exit_code, "There is no table 3" in result.stderr) == (1, True)


def test_areas_and_columns_for_each_page():
    arguments = "-p 1-2 --area 1:72,92,262,164 --area 2:72,92,402,146 --columns 2:192,262,332"
    run_cli("report.pdf", *arguments.split(), *FLAGS)
    assert [pl.read_csv(f"report.t{n}.csv").shape for n in (1, 2)] == [(3, 2), (2, 4)]


@pytest.mark.usefixtures("fakes")
@pytest.mark.parametrize(("third", "code"), [("three", 0), ("misreads", 1), ("three,absent", 0)])
def test_strict_exits_with_1_if_a_cell_needs_review(third, code):
    result = run_cli("sales.pdf", "-e", f"one,two,{third}", "--strict", "-q")
    assert (result.exit_code, "needs review" in result.stderr) == (code, bool(code))
    assert Path("sales.csv").exists()


def join(name, layout, *arguments):
    command = "sales.pdf", "report.pdf", "--join", name, "--layout", layout
    return run_cli(*command, *arguments, *FLAGS)


@pytest.mark.parametrize("layout", ["stacked", "table"])
def test_join_stacks_tables_with_numeric_columns(layout):
    join("all.parquet", layout)
    frame = pl.read_parquet("all.parquet")
    assert frame.columns == ["file", "table", "page", "caption", *SALES[0], *STAFF[0]]
    assert frame.filter(Region="North").select("file", "page", "2023").rows() == [
        ("sales.pdf", 1, 1204),
        ("report.pdf", 2, 1204),
    ]
    assert join("all.parquet", layout, "--resume").stdout.count("skipped") == 3
    assert pl.read_parquet("all.parquet").equals(frame)


def test_join_in_table_layout_keeps_tables_apart_where_the_format_can():
    join("all.xlsx", "table")
    assert [name.split()[0] for name in openpyxl.load_workbook("all.xlsx").sheetnames] == [
        "t1",
        "t2",
        "t3",
    ]
    join("all.json", "table")
    tables = json.loads(Path("all.json").read_text())["tables"]
    assert [(table["file"], table["table"]) for table in tables] == [
        ("sales.pdf", 1),
        ("report.pdf", 1),
        ("report.pdf", 2),
    ]
    join("all.html", "table")
    assert Path("all.html").read_text().count('data-file="report.pdf"') == 2


def test_join_in_long_layout_and_resume_after_changing_the_layout():
    join("all.csv", "cells")
    assert "skipped" not in join("all.csv", "long", "--resume", "--bom").stdout
    assert Path("all.csv").read_text().startswith("\ufefffile,page,table,title,")
    values = pl.read_csv("all.csv").filter(label="Hull", header="Women")
    assert values.select("file", "title", "number").rows() == [("report.pdf", "Table 1. Staff", 9)]


def test_possible_table_is_shown_with_quiet_and_its_command_keeps_the_output(capsys):
    fix = "Run: pdfexorcist extract a.pdf -p 2 --area 1,2,3,4"
    problems = [
        Problem(level="warning", kind="possible-table", cause="Missed.", fix=fix, page=2),
        Problem(level="warning", kind="unplaced-words", cause="Other."),
    ]
    printer = SummaryPrinter(Options(), Path("a.pdf"), [], quiet=True, strict=False)
    printer.add_summary(
        DocumentSummary(file="a.pdf", status="done", outputs=["out/a.t1.csv"], problems=problems)
    )
    assert capsys.readouterr().err == f"Warning: page 2: Missed.\n  {fix} -o out/a.page2.csv\n"
