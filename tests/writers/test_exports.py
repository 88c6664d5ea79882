"""Typed frames, the long layout, filled spans, HTML and xlsx headers."""

import json
import sys
from dataclasses import replace
from io import BytesIO
from xml.etree import ElementTree

import openpyxl
import polars as pl
import pytest
from writers.result_factory import UNRESOLVED, build_result, make_number_cell

from pdfexorcist import Box, PdfexorcistError, Report, Result, Table
from pdfexorcist.output.writers.formats import render_result
from pdfexorcist.output.writers.output_options import OutputOptions
from pdfexorcist.results.result import CELL_SCHEMA, READING_SCHEMA

NAMES = ["Item", "2025 / Q1", "2025 / Q2"]


def make_cell(row, col, value, **columns):
    header = {"role": "header"} if row < 2 else {"role": "body", "is_label": col == 0}
    box = {"x0": 100 * col, "top": 20 * row, "x1": 100 * col + 90, "bottom": 20 * row + 10}
    position = {"page": 3, "table": 1, "row": row, "col": col, "row_span": 1, "col_span": 1}
    content = {"value": value, "status": "verified", "record": row, "header": NAMES[col]}
    return position | header | box | content | columns


@pytest.fixture
def result(tmp_path):
    """Two header levels, a section row, a continuation line, a span and an unresolved cell."""
    cash = {"label": "Cash", "label_path": "Assets / Cash", "depth": 1}
    loans = {"label": "Loans", "label_path": "Assets / Loans", "depth": 1}
    money = {"unit": "$", "scale": 1000}
    cells = [
        make_cell(0, 0, "Item", row_span=2),
        make_cell(0, 1, "2025", col_span=2),
        make_cell(1, 1, "Q1"),
        make_cell(1, 2, "Q2"),
        make_cell(2, 0, "Assets", label="Assets", label_path="Assets", depth=0),
        make_cell(3, 0, "Cash", **cash),
        make_cell(3, 1, "1,204", number=1204, **cash, **money),
        make_cell(3, 2, "see <note>", **cash),
        make_cell(4, 2, "& below", record=3, **cash),
        make_cell(5, 0, "Loans", **loans),
        make_cell(5, 1, "−7", number=-7, col_span=2, **loans, **money),
        make_cell(6, 0, "Other", label="Other", label_path="Other", depth=0),
        make_cell(6, 1, **UNRESOLVED),
    ]
    rows = [
        ["Assets", None, None],
        ["Cash", "1,204", "see <note> & below"],
        ["Loans", "−7", None],
        ["Other", None, None],
    ]
    table = Table(
        number=1,
        boxes={3: Box(0, 0, 290, 130)},
        caption="Balance <sheet>",
        footnotes=("¹ A & B",),
        frame=pl.DataFrame(rows, dict.fromkeys(NAMES, pl.String), orient="row"),
        rows=(2, 3, 5, 6),
    )
    report = Report(path=tmp_path / "a.pdf", digest="0", engines=(), min_agree=3, pages=())
    cells = pl.DataFrame(cells, CELL_SCHEMA)
    return Result(cells=cells, readings=READING_SCHEMA.to_frame(), tables=(table,), report=report)


def render_file(result, *arguments, **keywords):
    (content,) = render_result(result, OutputOptions(*arguments, **keywords)).values()
    return content


def parse_table(html):
    return ElementTree.fromstring(html[html.index("<table") : html.index("</table>") + 8])


def test_long_layout_has_one_row_for_each_value(result):
    long = result.to_long()
    assert long.select("label_path", "header", "value", "number", "scale", "status").rows() == [
        ("Assets / Cash", "2025 / Q1", "1,204", 1204, 1000, "verified"),
        ("Assets / Cash", "2025 / Q2", "see <note> & below", None, None, "verified"),
        ("Assets / Loans", "2025 / Q1", "−7", -7, 1000, "verified"),
        (None, "2025 / Q1", None, None, None, "unresolved"),
    ]
    assert long.row(1, named=True).items() >= {"page": 3, "top": 60, "bottom": 90}.items()
    assert set(long["title"]) == {"Balance <sheet>"}
    assert set(long["file"]) == {str(result.report.path)}
    assert pl.read_parquet(render_file(result, "parquet", "long")).equals(long)
    assert json.loads(render_file(result, "json", "long")) == long.to_dicts()


def test_fill_spans_repeats_value_under_each_header(result):
    filled = result.fill_spans()
    assert filled.tables[0].frame.row(2) == ("Loans", "−7", "−7")
    loans = filled.to_long().filter(label="Loans")
    assert loans.select("header", "number").rows() == [("2025 / Q1", -7), ("2025 / Q2", -7)]
    assert "Loans,−7,−7" in render_file(result, "csv", fill_spans=True).decode()


@pytest.mark.parametrize("col", [0, 1])
def test_fill_spans_repeats_value_in_each_row(col):
    rows = [["North", "a", "x"], ["South", "b", "y"], ["East", "c", "z"]]
    value = rows[0][col]
    rows[0][col], rows[1][col] = {"value": value, "row_span": 2}, None
    (table,) = build_result([["Region", "Kind", "Code"], *rows]).fill_spans().tables
    assert table.frame[:, col].to_list() == [value, value, rows[2][col]]
    assert table.cells.filter(row=2, col=col)["value"].item() == value


def test_to_polars_types_columns_and_keeps_text_without_a_number():
    ambiguous = make_number_cell("1.234", None)
    grid = [["Item", "a", "b"], ["x", make_number_cell("(5)", -5), make_number_cell("2", 2)]]
    result = build_result([*grid, ["y", make_number_cell("6", 6), ambiguous]])
    assert result.tables[0].to_polars().to_dict(as_series=False) == {
        "Item": ["x", "y"],
        "a": [-5.0, 6.0],
        "b": [2.0, None],
        "b (text)": ["2", "1.234"],
    }
    assert (
        openpyxl.load_workbook(BytesIO(render_file(result, "xlsx"))).active["C3"].value == "1.234"
    )


def test_to_pandas_has_a_multiindex_and_row_context(result):
    frame = result.tables[0].to_pandas(context=True)
    assert frame.columns.tolist()[3:] == [("Item", ""), ("2025", "Q1"), ("2025", "Q2")]
    assert frame["2025", "Q1"].dtype == "float64"
    cash = frame.set_index("label_path").loc["Assets / Cash"]
    assert (cash["2025", "Q1"], cash["unit", ""], cash["scale", ""]) == (1204, "$", 1000)


def test_renamed_columns_replace_the_printed_header(result):
    (table,) = result.tables
    table = replace(table, frame=table.frame.rename(dict(zip(NAMES, "abc", strict=True))))
    assert table.to_pandas().columns.tolist() == ["a", "b", "c"]
    assert [th.text for th in parse_table(table._repr_html_()).find("thead/tr")] == ["a", "b", "c"]


def test_to_pandas_without_pandas_names_the_extra(result, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(PdfexorcistError, match=r"needs pandas.* Run `.*pandas"):
        result.tables[0].to_pandas()


def test_html_has_spans_caption_and_cell_positions(result):
    html = render_file(result, "html").decode()
    table = parse_table(html)
    assert table.find("caption").text == "Balance <sheet>"
    header = [[(th.text, th.get("rowspan"), th.get("colspan")) for th in tr] for tr in table[1]]
    assert header == [
        [("Item", "2", None), ("2025", None, "2")],
        [("Q1", None, None), ("Q2", None, None)],
    ]
    _, cash, loans, other = table.find("tbody")
    assert [cell.text for cell in cash] == ["Cash", "1,204", "see <note> & below"]
    assert (cash[1].get("data-page"), cash[1].get("data-box")) == ("3", "100.0,60.0,190.0,70.0")
    assert [(cell.tag, cell.get("colspan")) for cell in loans] == [("th", None), ("td", "2")]
    assert (other[1].text, other[1].get("class")) == (None, "unresolved")
    assert "¹ A &amp; B" in html


def test_notebook_html_marks_unresolved_cells_and_limits_rows(result):
    assert "engines disagree" in parse_table(result._repr_html_()).find(".//*[@style]").get("title")
    html = build_result([["a", "b"], *[["x", "y"]] * 100]).tables[0]._repr_html_()
    assert len(parse_table(html).find("tbody")) == 60
    assert "60 of 100 rows" in html


def test_xlsx_has_merged_frozen_header_and_indents(result):
    sheet = openpyxl.load_workbook(BytesIO(render_file(result, "xlsx"))).active
    assert sorted(map(str, sheet.merged_cells.ranges)) == ["A1:A2", "B1:C1"]
    assert list(sheet.values)[:2] == [("Item", "2025", None), (None, "Q1", "Q2")]
    assert sheet.freeze_panes == "A3"
    assert [cell.alignment.indent for cell in sheet["A"][2:]] == [0, 1, 1, 0]
    assert (sheet["B4"].value, bool(sheet["B6"].comment)) == (1204, True)


@pytest.mark.parametrize("caption", ["𠮷" * 40, "a" + "𠮷" * 40, "表" * 40])
def test_xlsx_sheet_name_fits_in_31_utf16_units(caption):
    content = render_file(build_result([["a", "b"], ["x", "y"]], caption=caption), "xlsx")
    (name,) = openpyxl.load_workbook(BytesIO(content)).sheetnames
    assert 30 <= len(name.encode("utf-16-le")) / 2 <= 31


@pytest.mark.parametrize("layout", ["table", "long", "cells", "stacked"])
def test_bom_is_written_only_on_request(result, layout):
    assert render_file(result, "csv", layout, bom=True) == b"\xef\xbb\xbf" + render_file(
        result, "csv", layout
    )
