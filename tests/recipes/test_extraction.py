import polars as pl
import pytest
from click.testing import CliRunner
from pdfs import SALES, create_pdf, draw_table, write_table_pdf

import pdfexorcist
from pdfexorcist.cli.group import main
from pdfexorcist.model.errors import InputError
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.options import Options
from pdfexorcist.pipeline.config.options import resolve_options
from pdfexorcist.pipeline.config.recipes.load import load_recipe
from pdfexorcist.results.selection import select_pages

FAST_ENGINES = ["pdfium", "pymupdf"]
STAFF = [["Office", "Men", "Women"], ["Leeds", "12", "15"], ["Hull", "7", "9"], ["York", "4", "3"]]


@pytest.fixture(autouse=True)
def _change_to_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run_cli(*arguments):
    return CliRunner().invoke(main, [*arguments, "-e", ",".join(FAST_ENGINES), "-k", "2"])


def read(recipe, tmp_path):
    with create_pdf(tmp_path / "doc.pdf") as canvas:
        for caption, rows in (("Table 1. Staff", STAFF), ("Table 2. Sales", SALES)):
            canvas.drawString(72, 710, caption)
            canvas.drawString(72, 100, "Annex", mode=3)
            draw_table(canvas, rows)
            canvas.showPage()
    (tmp_path / "r.toml").write_text(recipe)
    return pdfexorcist.read("doc.pdf", recipe="r.toml", engines=FAST_ENGINES, min_agree=2)


def test_options_override_the_recipe(tmp_path):
    (tmp_path / "r.toml").write_text(
        "[pages]\nselect = '2-3'\n[engines]\nocr = true\nmin_agree = 4\n"
        "[tables]\narea = [1, 2, 30, 40]\nstrategy = 'text'\n[[checks]]\nrule = 'A = B'"
    )
    given = {"vertical_strategy": "lines"}
    options = resolve_options(
        Options(recipe="r.toml", ocr=False, pages="1", table_settings=given, checks=[len])
    )
    assert (options.pages, options.ocr, options.min_agree) == ("1", False, 4)
    assert options.area == (Box(1, 2, 30, 40),)
    assert options.table_settings == {"vertical_strategy": "lines", "horizontal_strategy": "text"}
    assert len(options.checks) == 2


@pytest.mark.parametrize(
    ("options", "pages"),
    [
        ({"start": "^annex"}, [2, 3, 4]),
        ({"start": "^Annex", "stop": "notes"}, [2, 3]),
        ({"match": "notes"}, [1, 3]),
        ({"start": "^Annex", "match": "notes"}, [3]),
    ],
)
def test_pages_by_pattern(options, pages):
    texts = {1: "See the annex and notes", 2: "Report\nAnnex A", 3: "Notes", 4: "Index"}
    assert select_pages(texts, Options(**options)) == pages


def test_page_patterns_match_only_visible_text(tmp_path):
    assert read("[pages]\nstart = 'Table 2'", tmp_path).cells["page"].unique().to_list() == [2]
    with pytest.raises(InputError, match="No page matches `start`"):
        read("[pages]\nstart = 'Annex'", tmp_path)


def test_table_is_selected_renamed_normalized_and_checked(tmp_path):
    (tmp_path / "code.py").write_text("def to_upper(text): return text.upper()")
    result = read(
        "[tables]\ncaption = 'sales'\nnames = ['region', 'a', 'b', 'c']\n"
        "[normalize]\nremove_commas = true\nfunction = 'code.py:to_upper'\n"
        "[[checks]]\nrule = 'c >= a'\nname = 'growth'",
        tmp_path,
    )
    (table,) = result.tables
    assert table.number == 2
    assert table.frame.row(0, named=True) == {
        "region": "NORTH",
        "a": "1204",
        "b": "1310",
        "c": "1422",
    }
    assert result.cells.filter(failed="growth")["value"].to_list() == ["987", "966"]
    assert not result.report.ok


def test_a_table_with_an_unresolved_header_is_kept_for_review(tmp_path, fakes):
    write_table_pdf(tmp_path / "t.pdf", [["Region", "1986", "1987", "1988"], *SALES[1:]])

    def tables(*header):
        return pdfexorcist.read("t.pdf", engines=["one", "two", "misreads"], header=header).tables

    assert tables("Region", "1986", "1987", "1988")
    assert not tables("Region", "1986", "1987", "1999")


@pytest.mark.parametrize(
    ("first", "rule"), [("Year", "All = rest"), ("Boys", "All = Boys + Men + Women")]
)
def test_the_first_column_counts_only_when_a_rule_names_it(tmp_path, first, rule):
    extra = 2020 * (first == "Boys")
    rows = [
        ["2020", "1", "2", str(3 + extra)],
        ["2021", "4", "5", "10"],
        ["2020", "0", "0", str(extra)],
    ]
    write_table_pdf(tmp_path / "t.pdf", [[first, "Men", "Women", "All"], *rows])
    checks = [pdfexorcist.total_check(rule, name="mine")]
    cells = pdfexorcist.read("t.pdf", engines=FAST_ENGINES, min_agree=2, checks=checks).cells
    assert set(cells.filter(pl.col("failed").str.contains("mine"))["label"]) == {"2021"}


def test_wrong_name_count_is_an_error(tmp_path):
    result = read("[tables]\nnames = ['office', 'm', 'w']", tmp_path)
    assert [table.frame.columns[0] for table in result.tables] == ["office", "Region"]
    assert [problem.kind for problem in result.report.problems] == ["names-do-not-fit"]


def test_generated_recipe_fails_when_layout_changes(tmp_path):
    write_table_pdf(tmp_path / "may.pdf")
    assert run_cli("recipe", "new", "may.pdf").exit_code == 0
    recipe = load_recipe("may.toml")
    assert recipe.get("tables", "header") == SALES[0]
    assert [check["rule"] for check in recipe.data["checks"]] == ["Total = rest"]
    assert run_cli("extract", "may.pdf", "-r", "may.toml").exit_code == 0

    changes = {
        "has no header '2025'": [["Region", "2023", "2024", "2026"], *SALES[1:]],
        "fail the check 'Total = rest'": [*SALES[:2], *SALES[3:]],
        "in another order": [[row[0], *row[:0:-1]] for row in SALES],
        "has 5 columns": [
            [*row, note] for row, note in zip(SALES, ["Note", *"abcde"], strict=True)
        ],
        "No label is 'Total'": SALES[:-1],
    }
    for message, rows in changes.items():
        write_table_pdf(tmp_path / "june.pdf", rows)
        outcome = run_cli("extract", "june.pdf", "-r", "may.toml", "--force")
        assert outcome.exit_code == 1
        assert message in outcome.stderr


def test_table_with_varying_header_is_kept_or_reported(tmp_path):
    with create_pdf(tmp_path / "years.pdf") as canvas:
        for number, last in enumerate(("2025", "2025", "Plan"), 1):
            canvas.drawString(72, 710, f"Table {number}. Sales")
            draw_table(canvas, [[*SALES[0][:-1], last], *SALES[1:]])
            canvas.showPage()
    assert (
        'header = ["Region", "2023", "2024"]' in run_cli("recipe", "new", "years.pdf", "-o-").stdout
    )
    assert run_cli("recipe", "new", "years.pdf", "-t", "1").exit_code == 0
    warning = run_cli("extract", "years.pdf", "-r", "years.toml").stderr
    assert "resemble those kept: 1. Table 3 has no header '2025'" in warning


def test_generated_recipe_handles_rates_rounding_and_quoted_names(tmp_path):
    rows = [
        ['Area "A"', "0 - 64", "65+", "Total", "Rate"],
        ["North", "10.2", "3.1", "13.4", "23.1%"],
        ["South", "20.4", "5.3", "25.7", "20.6%"],
        ["East", "31.5", "7.7", "39.1", "19.7%"],
        ["West", "12.8", "4.4", "17.2", "25.6%"],
        ["Total", "74.8", "20.5", "95.4", "21.5%"],
    ]
    write_table_pdf(tmp_path / "age.pdf", rows)
    assert run_cli("recipe", "new", "age.pdf").exit_code == 0
    assert load_recipe("age.toml").data["checks"] == [
        {
            "column": "label",
            "rule": "Total = rest",
            "where": "header not in ['Rate']",
            "abs_tolerance": 0.25,
        },
        {"column": "header", "rule": 'Total = "0 - 64" + "65+"', "abs_tolerance": 0.15},
    ]
    assert run_cli("extract", "age.pdf", "-r", "age.toml").exit_code == 0


def test_a_recipe_sets_the_parser_and_the_output(tmp_path):
    write_table_pdf(tmp_path / "sales.pdf")
    (tmp_path / "r.toml").write_text(
        "[parser]\ntype = 'rows'\nmin_values = 3\n[output]\nlayout = 'cells'\nformat = 'parquet'\n"
        "[[checks]]\nrule = 'Total = rest'\nwhere = 'label != \"Region\"'"
    )
    assert run_cli("extract", "sales.pdf", "-r", "r.toml").exit_code == 0
    cells = pl.read_parquet("sales.parquet")
    assert cells.filter(label="South")["number"].to_list() == [987, 1015, 966]
