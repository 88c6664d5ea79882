import csv
import json
import runpy
import shlex
import shutil
from io import BytesIO
from pathlib import Path

import polars as pl
import pytest
from cli.cli_runner import run_cli
from pdfs import SALES, create_pdf, draw_table, write_table_pdf

from pdfexorcist.api.batch import export

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
AGREEING_ENGINES = ("-e", "one,two,three")
DISAGREEING_ENGINES = ("-e", "one,two,misreads")  # leaves South's 987 unresolved


@pytest.fixture(autouse=True)
def _change_to_tmp_path(tmp_path, monkeypatch, fakes):
    monkeypatch.chdir(tmp_path)
    write_table_pdf("sales.pdf")


def read_rows(path):
    return list(csv.reader(Path(path).read_text(encoding="utf-8-sig").splitlines()))


def list_outputs():
    return sorted(path.name for path in Path().iterdir() if path.suffix != ".pdf")


def test_the_sample_report_with_default_settings():
    shutil.copy(EXAMPLES / "report.pdf", ".")
    result = run_cli("extract", "report.pdf")
    assert (result.exit_code, list_outputs()) == (0, ["report.t1.csv", "report.t2.csv"])
    assert "2 tables in 2 pages" in result.stdout
    assert "84 verified, 0 unresolved" in result.stdout
    assert read_rows("report.t1.csv")[-1] == ["Total", "3,753", "3,438", "3,969", "4,229", "15,389"]
    assert read_rows("report.t2.csv")[5] == ["Dredging", "(3,980)", "(4,125)", "(9,460)¹"]


def test_sample_report_matches_its_generator():
    runpy.run_path(str(EXAMPLES / "make_report.py"))["write_report"]("made.pdf")
    made, kept = (
        run_cli("extract", file, *AGREEING_ENGINES, "-o", "-", "--layout", "cells").stdout
        for file in ("made.pdf", EXAMPLES / "report.pdf")
    )
    assert "Dredging" in made
    assert made == kept


def test_stdout_contains_only_the_result():
    Path("loud.py").write_text(
        "print('loading')\ndef same(text):\n    print(text)\n    return text"
    )
    Path("loud.toml").write_text('[normalize]\nfunction = "loud.py:same"')
    result = run_cli("extract", "sales.pdf", "-e", "one,two,prints", "-r", "loud.toml", "-o", "-")
    assert list(csv.reader(result.stdout.splitlines())) == SALES
    assert "24 verified" in result.stderr
    assert "chatter" not in result.output
    assert list_outputs() == ["loud.py", "loud.toml"]


def test_parquet_can_be_piped():
    result = run_cli("extract", "sales.pdf", *AGREEING_ENGINES, "-o", "-", "-f", "parquet", "-q")
    assert pl.read_parquet(BytesIO(result.stdout_bytes))["2023"][0] == 1204
    assert result.stderr == ""


def test_an_unresolved_cell_is_blank_and_listed_and_a_decision_fills_it():
    result = run_cli("extract", "sales.pdf", *DISAGREEING_ENGINES)
    assert result.exit_code == 0
    assert "23 verified, 1 unresolved" in result.stdout
    assert "pdfexorcist show sales.pdf -e one,two,misreads --open" in result.stdout
    assert read_rows("sales.csv")[2] == ["South", "", "1,015", "966"]

    review = Path("sales.review.csv")
    pl.read_csv(review, infer_schema=False).with_columns(decision=pl.lit("987")).write_csv(review)
    decided = review.read_bytes()
    result = run_cli("extract", "sales.pdf", *DISAGREEING_ENGINES, "--decisions", review, "--force")
    assert "1 reviewed" in result.stdout
    assert read_rows("sales.csv") == SALES
    assert review.read_bytes() == decided


def test_json_summary():
    result = run_cli("extract", "sales.pdf", "-e", "one,two,three,absent", "--json", "-o", "out/")
    (file,) = json.loads(result.stdout)["files"]
    assert (file["status"], file["verified"], file["outputs"]) == ("done", 24, ["out/sales.csv"])
    (table,) = file["tables"]
    assert "confidence" in table
    assert table.items() >= {"table": 1, "rows": 5, "columns": 4, "caption": ""}.items()
    assert list(file["engines_skipped"]) == ["absent"]


def test_a_skipped_engine_is_named_with_its_fix():
    result = run_cli("extract", "sales.pdf", "-e", "one,two,three,absent")
    assert result.exit_code == 0
    assert "Skipped  absent" in result.stdout
    assert "apt install absent" in result.stderr


def test_document_without_tables_is_reported():
    with create_pdf("prose.pdf") as canvas:
        canvas.drawString(72, 700, "Nothing here but a sentence.")
        canvas.showPage()
        canvas.showPage()
    result = run_cli("extract", "prose.pdf", *AGREEING_ENGINES)
    assert (result.exit_code, list_outputs()) == (0, [])
    assert "no table found" in result.stdout
    assert "Blank    page 2" in result.stdout


def test_flags_override_recipe_output_section():
    Path("r.toml").write_text('[output]\nformat = "parquet"\nlayout = "cells"')
    run_cli("extract", "sales.pdf", *AGREEING_ENGINES, "-r", "r.toml")
    assert pl.read_parquet("sales.parquet").height == 24
    run_cli(
        "extract",
        "sales.pdf",
        *AGREEING_ENGINES,
        "-r",
        "r.toml",
        "-o",
        "t.csv",
        "--layout",
        "table",
    )
    assert read_rows("t.csv") == SALES


@pytest.mark.parametrize("format", ["csv", "xlsx", "parquet", "json", "md"])
@pytest.mark.parametrize("layout", ["table", "cells", "stacked"])
def test_a_parsers_values_are_written(layout, format):
    Path("r.toml").write_text('[parser]\ntype = "rows"')
    result = run_cli(
        "extract",
        "sales.pdf",
        *DISAGREEING_ENGINES,
        "-r",
        "r.toml",
        "-f",
        format,
        "--layout",
        layout,
    )
    assert result.exit_code == 0, result.output
    content = Path(f"sales.{format}").read_bytes()
    if format == "parquet":
        assert any(1204.0 in row for row in pl.read_parquet(content).rows())
    elif format != "xlsx":
        assert b"1,204" in content


def test_existing_output_is_rejected_before_reading(monkeypatch):
    monkeypatch.setenv("FAKE_TRACE", "trace")
    Path("sales.csv").write_text("mine")
    result = run_cli("extract", "sales.pdf", *AGREEING_ENGINES)
    assert (result.exit_code, list_outputs()) == (1, ["sales.csv"])
    assert "sales.csv already exists" in result.stderr
    assert "--force" in result.stderr
    assert Path("sales.csv").read_text() == "mine"


def test_force_does_not_replace_the_input():
    before = Path("sales.pdf").read_bytes()
    result = run_cli(
        "extract", "sales.pdf", *AGREEING_ENGINES, "-o", "sales.pdf", "-f", "csv", "--force"
    )
    assert result.exit_code == 1
    assert Path("sales.pdf").read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ("sales.pdf -e one,two", 1, "3 must agree"),
        ("sales.pdf -e one,two,three --family twins=one,two -k 3", 1, "family"),
        ("sales.pdf -e pdfuim", 2, "pdfium"),
        ("sales.pdf -p 4", 2, "no page 4"),
        ("sales.pdf -p x", 2, "1,3-5"),
        ("sales.pdf -k 0", 2, "--min-agree"),
        ("sales.pdf --area 1,2,3", 2, "x0,top,x1,bottom"),
        ("sales.pdf --columns nan", 2, "numbers"),
        ("sales.pdf --table-setting snap", 2, "snap_tolerance=4"),
        ("sales.pdf -r none.toml", 2, "none.toml"),
        ("sales.pdf -o - --json", 2, "-f json"),
        ("sales.pdf -o sales.pdf/out.csv", 1, "not a directory"),
        ("sales.pdf other.pdf --decisions d.csv", 2, "one document"),
        ("sales.pdf --scheduler nonsense://x", 2, "address"),
        ("''", 2, "empty"),
        ("-", 1, "is empty"),
        ("- -", 2, "only once"),
        (f"sales.pdf -o {'a' * 300}.csv", 1, "too long"),
        ("old/sales.pdf", 1, "does not exist"),
    ],
)
def test_invalid_arguments_give_one_error_and_change_no_file(arguments, code, message):
    Path("sales.csv").write_text("mine")
    result = run_cli("extract", *shlex.split(arguments), "--force")
    assert (result.exit_code, result.stdout, list_outputs()) == (code, "", ["sales.csv"])
    assert message in result.stderr
    assert result.stderr.count("Error") == 1
    assert Path("sales.csv").read_text() == "mine"


def test_scanned_page_gives_exit_1_partial_output_and_ocr_command():
    from PIL import Image

    with create_pdf("my scan.pdf") as canvas:
        draw_table(canvas, SALES)
        canvas.showPage()
        canvas.drawInlineImage(Image.effect_noise((200, 260), 80), 0, 0, 612, 792)
    result = run_cli("extract", "my scan.pdf", *AGREEING_ENGINES, "-o", "t.csv")
    assert (result.exit_code, read_rows("t.csv")) == (1, SALES)
    assert "page 2" in result.stderr
    assert "extract 'my scan.pdf' -e one,two,three --ocr -o t.csv --force" in result.stderr


def test_the_password_comes_from_the_environment_and_is_printed_nowhere(monkeypatch):
    with create_pdf("locked.pdf", encrypt="sesame") as canvas:
        draw_table(canvas, SALES)
    monkeypatch.setenv("PDFEXORCIST_PASSWORD", "sesame")
    result = run_cli("extract", "locked.pdf", "-e", "one,two,misreads,raises", "--resume")
    assert "1 unresolved" in result.stdout
    assert "sesame" not in result.output + Path(".pdfexorcist/journal.jsonl").read_text()


def test_control_characters_in_file_name_are_escaped():
    result = run_cli("extract", "\x1b]0;title\x07[red].pdf", *AGREEING_ENGINES)
    assert "\\x1b]0;title\\x07[red].pdf" in result.stderr


def test_unexpected_error_has_traceback_only_with_debug(monkeypatch, caplog):
    monkeypatch.setattr(export, "summarize_result", lambda *_: 1 / 0)
    result = run_cli("extract", "sales.pdf", *AGREEING_ENGINES)
    assert result.exit_code == 1
    assert "ZeroDivisionError" in result.stderr
    assert "Traceback" not in result.output + caplog.text
    run_cli("extract", "sales.pdf", *AGREEING_ENGINES, "--debug")
    assert "Traceback" in caplog.text
