"""Recipes that fit every document of a series."""

import re
from pathlib import Path

import polars as pl
import pytest
from cli.cli_runner import run_cli
from pdfs import SALES, create_pdf, draw_table, write_table_pdf

from pdfexorcist.pipeline.config.recipes.load import load_recipe
from pdfexorcist.results.header_matching import has_headers_in_order

FLAGS = ("-e", "pdfium", "-k", "1")


@pytest.fixture(autouse=True)
def _change_to_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_report(name, *header):
    write_table_pdf(name, [["Region", *header], *SALES[1:]], widths=[100, 110, 110, 110])


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        (["q1", "Q 2"], True),
        (["2024 / Q1", "Q1"], True),
        (["Q1", "Q1", "Q1"], False),
        (["Q2", "2024 / Q1"], False),
        (["2025"], False),
        (["Note", "Note"], True),
        ([re.compile(r"^Q\d$"), re.compile("^2025")], True),
    ],
)
def test_header_matches_leaf_names_and_patterns_in_order(header, expected):
    names = ["2024 / Q1", "2025 / Q1", "2025 / Q2", "2026 / Q1 plan", "Note", "Note_2"]
    assert has_headers_in_order(names, header) == expected


def test_recipe_from_one_month_fits_another_and_keeps_its_printed_names():
    write_report("october.pdf", "OCTOBER 2016", "FY2017 budget", "2015")
    write_report("may.pdf", "MAY 2019", "FY2019 budget", "2018")
    assert run_cli("recipe", "new", "october.pdf", *FLAGS).exit_code == 0
    assert run_cli("may.pdf", "-r", "october.toml").exit_code == 0
    assert pl.read_csv("may.csv").columns == ["Region", "MAY 2019", "FY2019 budget", "2018"]


def test_recipe_from_several_files_keeps_what_they_share():
    write_report("a.pdf", "2023", "Budget", "Actual")
    write_report("b.pdf", "2024", "Budget", "Forecast")
    write_report("c.pdf", "2025", "Budget", "Outturn")
    write_report("other.pdf", "2025", "Staff", "Actual")
    arguments = "a.pdf", "b.pdf", "--area", "1:60,80,520,220", "--field", r"first name=(N\w+)"
    assert run_cli("recipe", "new", *arguments, *FLAGS).exit_code == 0
    recipe = load_recipe("a.toml")
    assert recipe.get("tables", "header") == ["Region", {"pattern": r"^\d+$"}, "Budget"]
    assert recipe.get("tables", "page_areas") == {"1": [[60, 80, 520, 220]]}
    assert recipe.data["fields"] == {"first name": r"(N\w+)"}
    Path("a.toml").write_text(Path("a.toml").read_text().replace('"first name" =', "# "))
    assert [run_cli(name, "-r", "a.toml").exit_code for name in ("c.pdf", "other.pdf")] == [0, 1]


def test_file_of_another_kind_is_named():
    write_report("a.pdf", "2023", "Budget", "Actual")
    write_table_pdf("b.pdf", [["Office", "Men", "Women", "All"], *SALES[1:]])
    result = run_cli("recipe", "new", "a.pdf", "b.pdf", *FLAGS)
    assert (result.exit_code, "b.pdf has no table with" in result.stderr) == (1, True)


def test_tables_left_out_are_counted():
    with create_pdf("a.pdf") as canvas:
        draw_table(canvas, [["Office", "Men", "Women"], ["Hull", "7", "9"], ["York", "4", "3"]])
        canvas.showPage()
        draw_table(canvas, SALES)
    assert "leaves out 1, on page 1" in run_cli("recipe", "new", "a.pdf", *FLAGS).stdout
    assert "Left out 1 table on page 1" in run_cli("a.pdf", "-r", "a.toml").stdout
