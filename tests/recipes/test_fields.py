"""Which match of a field each row gets."""

from datetime import date
from pathlib import Path

import openpyxl
import polars as pl
import pytest
from cli.cli_runner import run_cli
from pdfs import create_pdf, draw_table

import pdfexorcist

ROWS = [["Name", "Votes", "Mail"], ["Ash", "12", "15"], ["Elm", "7", "9"], ["Oak", "4", "3"]]
FIELDS = {"ward": r"Ward (\w+)"}


@pytest.fixture(autouse=True)
def _change_to_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_pages(*pages):
    """Each page lists its blocks from the top: a line of text, or None for a table."""
    with create_pdf("doc.pdf") as canvas:
        for blocks in pages:
            y = 740
            for block in blocks:
                if block is None:
                    draw_table(canvas, ROWS, top=y)
                else:
                    canvas.setFont("Helvetica", 10)
                    canvas.drawString(72, y - 12, block)
                y -= 130 if block is None else 40
            canvas.showPage()


def read(**options):
    return pdfexorcist.read("doc.pdf", **{"engines": "pdfium", "min_agree": 1, **options})


def list_wards(result):
    return result.cells.filter(value="Elm")["ward"].to_list()


def list_kinds(result):
    return [problem.kind for problem in result.report.problems]


@pytest.mark.parametrize(
    ("pages", "expected"),
    [
        ([["Ward A", None, "Ward B", None]], ["A", "B"]),
        ([["Ward A", None], [None, "Ward B", None], [None]], ["A", "A", "B", "B"]),
        ([["Ward A", None, "Ward B"], [None]], ["A", "B"]),
        ([["Ward A"], [None], ["Ward B"], [None]], ["A", "B"]),
        ([[None, "Ward A"], [None, "Ward B"]], ["A", "B"]),
        ([[None, "Ward A"], [None], [None, "Ward B"]], ["A", None, "B"]),
        ([[None], ["Ward A", None]], ["A", "A"]),
        ([[None, "Ward A", None, "Ward B", None]], [None, "A", "B"]),
    ],
)
def test_heading_or_footer_is_assigned_to_its_rows(pages, expected):
    write_pages(*pages)
    result = read(fields=FIELDS)
    assert list_wards(result) == expected
    assert ("field-missing" in list_kinds(result)) == (None in expected)


@pytest.mark.parametrize(("pages", "expected"), [("1,3", ["A", None, "C"]), ("3", [None, "C"])])
def test_value_is_not_carried_across_unread_pages(pages, expected):
    write_pages(["Ward A", None], ["Ward B", None], [None, "Ward C", None])
    assert list_wards(read(fields=FIELDS, pages=pages)) == expected


def test_tables_side_by_side_get_their_own_headings():
    with create_pdf("doc.pdf") as canvas:
        for left, top, ward in ((40, 700, "A"), (340, 690, "B")):
            canvas.drawString(left, top + 20, f"Ward {ward}")
            draw_table(canvas, ROWS, left=left, top=top, widths=[80, 50, 50])
    assert list_wards(read(fields=FIELDS)) == ["A", "B"]


@pytest.mark.usefixtures("fakes")
def test_disputed_match_is_null_and_does_not_inherit_the_previous_one():
    write_pages(["Ward 12", None, "Ward 987", None])
    result = read(fields=FIELDS, engines="one,two,misreads", min_agree=3)
    assert list_wards(result) == ["12", None]
    assert "field-unresolved" in list_kinds(result)


@pytest.mark.parametrize(
    ("options", "kind"),
    [
        ({"fields": {"ward": "District (.+)"}}, "field-not-found"),
        ({"fields": FIELDS, "date_formats": {"ward": "%Y"}}, "field-not-a-date"),
    ],
)
def test_field_without_a_value_is_an_error(options, kind):
    write_pages(["Ward A", None])
    result = read(**options)
    assert (list_wards(result), list_kinds(result), result.report.ok) == ([None], [kind], False)


@pytest.mark.parametrize("layout", ["table", "long", "stacked", "cells"])
def test_date_field_is_a_typed_column_in_every_layout(layout):
    write_pages(["Report for MARCH 2025", None])
    Path("r.toml").write_text("[fields]\nMonth = 'for (.+)'\n[date_formats]\nMonth = '%B %Y'")
    flags = "-r", "r.toml", "-e", "pdfium", "-k", "1", "--layout", layout
    for name in ("a.parquet", "a.xlsx", "a.json", "a.md", "a.html"):
        assert run_cli("doc.pdf", *flags, "--join", name).exit_code == 0
    assert set(pl.read_parquet("a.parquet")["Month"]) == {date(2025, 3, 1)}
    names, first_row, *_ = openpyxl.load_workbook("a.xlsx").active.values
    assert first_row[names.index("Month")].date() == date(2025, 3, 1)
    assert all("2025-03-01" in Path(f"a.{suffix}").read_text() for suffix in ("json", "md", "html"))
