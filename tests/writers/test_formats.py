import csv
import json
from io import BytesIO, StringIO
from zipfile import ZipFile

import openpyxl
import polars as pl
import pytest
from openpyxl.utils import get_column_letter
from writers.result_factory import UNRESOLVED, build_result, make_number_cell

from pdfexorcist.model.errors import OutputError
from pdfexorcist.model.output_formats import FORMATS, LAYOUTS
from pdfexorcist.output.writers.formats import render_result
from pdfexorcist.output.writers.output_options import OutputOptions
from pdfexorcist.output.writers.xlsx import infer_number_format
from pdfexorcist.results.result import CELL_SCHEMA

MONEY = [
    ["Item", "2024", "2025"],
    ["Sales", make_number_cell("1,204", 1204), make_number_cell("12.50%", 12.5)],
    ["Costs", make_number_cell("(980)", -980), "n/a"],
    ["007", UNRESOLVED, make_number_cell("24.91²", 24.91, failed="column total")],
]
OTHER = [["Item", "Staff"], ["Sales", make_number_cell("12", 12)]]


def render_single_file(result, *style):
    (content,) = render_result(result, OutputOptions(*style)).values()
    return content


def render_csv_rows(result, *style):
    return list(csv.reader(StringIO(render_single_file(result, "csv", *style).decode())))


def render_xlsx(result, layout="table"):
    return openpyxl.load_workbook(BytesIO(render_single_file(result, "xlsx", layout)))


def test_csv_keeps_printed_text_and_leaves_unresolved_cells_blank():
    assert render_csv_rows(build_result(MONEY)) == [
        ["Item", "2024", "2025"],
        ["Sales", "1,204", "12.50%"],
        ["Costs", "(980)", "n/a"],
        ["007", "", "24.91²"],
    ]


def test_plain_numbers_replace_only_numbers():
    tiny = ["Dust", make_number_cell("1.5e-7", 1.5e-7), make_number_cell("1,000", 1000)]
    assert render_csv_rows(build_result([*MONEY, tiny]), "table", True)[1:] == [
        ["Sales", "1204", "12.5"],
        ["Costs", "-980", "n/a"],
        ["007", "", "24.91"],
        ["Dust", "0.00000015", "1000"],
    ]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    "text", ["=1+1", "+cmd|' /C calc'!A0", "-2+3", "@SUM(A1)", "\t=A1", "--", "-A1", "-1\n=A1"]
)
def test_csv_escapes_formulas(text, layout):
    rows = render_csv_rows(build_result([["a", "b"], ["x", text]]), layout)
    fields = [field for row in rows for field in row]
    assert f"'{text}" in fields
    assert text not in fields


@pytest.mark.parametrize(
    "text", ["-", "-5", "+1,234.5", "-.5", "-$12", "-3.5 %", "-1e-3", "-24.9²"]
)
def test_csv_does_not_escape_numbers_or_single_dash(text):
    assert render_csv_rows(build_result([["a", "b"], [text, "x"]]))[1][0] == text


def test_csv_escapes_column_names():
    assert render_csv_rows(build_result([["=a", "b"], ["x", "y"]]))[0] == ["'=a", "b"]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("format", FORMATS)
def test_column_names_that_are_polars_selectors(format, layout):
    selectors = [["*", "^.*$", "table"], ["x", "kept", "also"]]
    content = render_single_file(build_result(selectors), format, layout, True)
    if format == "xlsx":
        content = ZipFile(BytesIO(content)).read("xl/sharedStrings.xml")
    elif format == "parquet":
        content = pl.read_parquet(content).write_csv().encode()
    assert content.count(b"kept") == content.count(b"also") == 1


def test_csv_and_parquet_have_a_file_for_each_table_and_the_others_one():
    names = {f: list(render_result(build_result(MONEY, OTHER), OutputOptions(f))) for f in FORMATS}
    assert names.pop("csv") == names.pop("parquet") == [".t1", ".t2"]
    assert list(names.values()) == [[""]] * 4


def test_without_tables_only_row_layouts_write_a_file():
    assert render_result(build_result(), OutputOptions()) == {}
    assert render_csv_rows(build_result(), "cells") == [CELL_SCHEMA.names()]


def test_parquet_has_numeric_columns_and_loses_no_text():
    content = render_single_file(build_result(MONEY, caption="Table 1"), "parquet")
    assert pl.read_parquet(content).to_dict(as_series=False) == {
        "Item": ["Sales", "Costs", "007"],
        "2024": [1204.0, -980.0, None],
        "2025": [12.5, None, 24.91],
        "2025 (text)": ["12.50%", "n/a", "24.91²"],
    }
    metadata = json.loads(pl.read_parquet_metadata(BytesIO(content))["pdfexorcist"])
    assert metadata["caption"] == "Table 1"


def test_a_number_too_long_for_a_float_stays_text():
    result = build_result(
        [["Account", "b"], [make_number_cell("12345678901234567890", 1.2e19), "x"]]
    )
    assert render_xlsx(result).active["A2"].value == "12345678901234567890"
    assert render_csv_rows(result, "table", True)[1][0] == "12345678901234567890"


def test_cells_layout_keeps_columns_and_types():
    result = build_result(MONEY)
    assert pl.read_parquet(render_single_file(result, "parquet", "cells")).equals(result.cells)
    assert json.loads(render_single_file(result, "json", "cells")) == result.cells.to_dicts()
    sheet = render_xlsx(result, "cells").active
    assert list(sheet.values) == [tuple(CELL_SCHEMA.names()), *result.cells.rows()]
    assert [
        cell.row
        for cell in sheet[get_column_letter(CELL_SCHEMA.names().index("value") + 1)]
        if cell.comment
    ] == [12, 13]


def test_stacked_layout_matches_columns_by_name():
    result = build_result(MONEY, OTHER, caption="Sales")
    frame = pl.read_parquet(render_single_file(result, "parquet", "stacked"))
    assert frame.columns[:4] == ["table", "page", "caption", "Item"]
    assert frame.row(-1) == (2, 2, "Sales", "Sales", None, None, None, 12.0)
    assert (
        "disagree" in render_xlsx(build_result(OTHER, MONEY), "stacked").active["F5"].comment.text
    )


def test_stacked_layout_ignores_case_and_spacing_but_merges_no_columns_of_one_table():
    grids = [["a-b", "c"], ["1", "2"]], [["A - B", "c"], ["3", "4"]], [["a -b", "a-b"], ["5", "6"]]
    assert [row[3:] for row in render_csv_rows(build_result(*grids), "stacked")] == [
        ["a-b", "c", "a -b"],
        ["1", "2", ""],
        ["3", "4", ""],
        ["6", "", "5"],
    ]


def test_xlsx_has_numeric_cells_and_highlights_flagged_cells():
    sheets = render_xlsx(build_result(MONEY, OTHER, caption="Sales: [net] / gross")).worksheets
    assert [sheet.title for sheet in sheets] == ["t1 Sales net gross", "t2 Sales net gross"]
    sheet = sheets[0]
    assert list(sheet.values)[1:] == [
        ("Sales", 1204, 12.5),
        ("Costs", -980, "n/a"),
        ("007", None, 24.91),
    ]
    assert "engines disagree" in sheet["B4"].comment.text
    assert "17 (2); 77 (2)" in sheet["B4"].comment.text
    assert "column total" in sheet["C4"].comment.text
    assert len({sheet[address].fill.fgColor.rgb for address in ("B2", "B4", "C4")}) == 3


@pytest.mark.parametrize("text", ["=1+1", "{=A1}", "http://example.com", "<r>a & b</r>"])
def test_xlsx_text_stays_text(text):
    cell = render_xlsx(build_result([["a", "b"], [text, "x"]])).active["A2"]
    assert (cell.value, cell.data_type, cell.hyperlink) == (text, "s", None)


def test_xlsx_carries_caption_and_footnotes_outside_the_cells():
    result = build_result(OTHER, caption="Staff <2025>", footnotes=("¹ Estimate",))
    drawing = (
        ZipFile(BytesIO(render_single_file(result, "xlsx")))
        .read("xl/drawings/drawing1.xml")
        .decode()
    )
    assert "Staff &lt;2025&gt;" in drawing
    assert "¹ Estimate" in drawing


def test_xlsx_rejects_cell_over_length_limit():
    with pytest.raises(OutputError, match="32,767"):
        render_result(build_result([["a"], ["x" * 40_000]]), OutputOptions("xlsx"))


@pytest.mark.parametrize(
    ("text", "number", "format"),
    [
        ("2025", 2025, "0"),
        ("(1,204)", -1204, "#,##0"),
        ("1.234,50", 1234.5, "#,##0.00"),
        ("0.050", 0.05, "0.000"),
        (".5", 0.5, "0.0"),
        ("12.5%", 12.5, '0.0"%"'),
        ("$ 7", 7, '"$ "0'),
        ("24.91²", 24.91, '0.00"²"'),
        ("1.5e-7", 1.5e-7, "General"),
        ("3×10⁴", 3e4, "General"),
    ],
)
def test_xlsx_shows_numbers_as_printed(text, number, format):
    assert infer_number_format(text, number) == format


def test_json_has_each_table_with_its_caption_and_flags():
    result = build_result(MONEY, caption="Money", footnotes=("² Estimate",))
    (table,) = json.loads(render_single_file(result, "json", "table", True))["tables"]
    assert (table["caption"], table["footnotes"], table["pages"]) == ("Money", ["² Estimate"], [1])
    assert table["rows"][1] == {"Item": "Costs", "2024": -980, "2025": "n/a"}
    flags = [(flag["row"], flag["column"], flag["kind"]) for flag in table["flags"]]
    assert flags == [(2, "2024", "unresolved"), (2, "2025", "failed")]


def test_markdown_escapes_markup():
    grid = [["a|b", "n"], ["<b>*x*</b>\n[l](u)", make_number_cell("1", 1)], ["y", UNRESOLVED]]
    assert render_single_file(
        build_result(grid, caption="<i>T</i>", footnotes=("* Note",)), "md"
    ).decode() == (
        "## &lt;i&gt;T&lt;/i&gt;\n\n"
        "| a\\|b | n |\n"
        "| --- | ---: |\n"
        "| &lt;b&gt;\\*x\\*&lt;/b&gt; \\[l\\](u) | 1 |\n"
        "| y |  |\n\n"
        "\\* Note\n\n"
        "- Row 2, n. Unresolved: engines disagree\n"
    )
