import pickle
import shlex

import pytest
from pdfs import HEIGHT, SALES, WIDTH, create_pdf, draw_table, write_table_pdf
from PIL import Image
from reportlab.lib.utils import ImageReader

from pdfexorcist import InputError, TooFewEnginesError, UsageError, extract, parse_rows, read
from pdfexorcist.consensus.verdict import CONTRADICTION_REASON, TIE_REASON
from pdfexorcist.pipeline.page_analysis import DRAWN_MINUS_SOURCE
from pdfexorcist.results.result import CELL_SCHEMA, READING_SCHEMA

pytestmark = pytest.mark.usefixtures("fakes")
CORRECT_ENGINES = ["one", "two", "three"]


@pytest.fixture
def sales(tmp_path):
    return write_table_pdf(tmp_path / "sales.pdf")


def test_default_engines_return_cells_tables_and_report(sales):
    steps = []
    result = read(sales, progress=lambda *step: steps.append(step))
    assert (result.cells.schema, result.readings.schema) == (CELL_SCHEMA, READING_SCHEMA)
    cell = result.cells.filter(row=1, col=2).row(0, named=True)
    assert [cell[name] for name in ("role", "label", "header", "value", "number", "status")] == [
        *("body", "North", "2024", "1,310", 1310, "verified")
    ]
    assert cell["sources"] == ", ".join(result.report.engines)
    (table,) = pickle.loads(pickle.dumps(result)).tables
    assert [table.frame.columns, *map(list, table.frame.rows())] == SALES
    assert table.rows == (1, 2, 3, 4, 5)
    assert steps == [(0, 1), (1, 1)]


def test_two_engines_are_below_default_quorum(sales):
    with pytest.raises(TooFewEnginesError, match="3 must agree"):
        extract(sales, engines="pdfplumber,pymupdf")


def test_unresolved_cell_is_null_and_keeps_evidence(sales):
    result = read(sales, engines=[*CORRECT_ENGINES, "misreads"], min_agree=4)
    unresolved = result.cells.filter(status="unresolved")
    assert unresolved.select("label", "value", "number", "votes", "dissent").rows() == [
        ("South", None, None, "987 ×3 | 981 ×1", "misreads: 981")
    ]
    assert result.tables[0].frame["2023"][1] is None


def test_family_cannot_outvote_other_engines(sales):
    options = {"engines": ["misreads", "misreadstoo", "one"], "min_agree": 2}
    families = {"alike": ["misreads", "misreadstoo"]}
    cell = extract(sales, families=families, **options).filter(row=2, col=1)
    assert cell.select("value", "reason").row(0) == (None, TIE_REASON)


@pytest.mark.parametrize("options", [{}, {"fast": True}, {"normalize": str.upper}])
def test_winner_that_contradicts_glyphs_is_unresolved(sales, options):
    cells = extract(sales, engines=["misreads", "misreadstoo", "one"], min_agree=2, **options)
    assert cells.filter(status="unresolved").select("value", "reason", "votes").rows() == [
        (None, CONTRADICTION_REASON, "981 ×2 | 987 ×1")
    ]


def test_parser_value_that_contradicts_glyphs_is_unresolved(sales):
    engines = ["misreads", "misreadstoo", "one"]
    cells = extract(sales, engines=engines, min_agree=2, parse=parse_rows)
    assert cells.filter(status="unresolved")["reason"].to_list() == [CONTRADICTION_REASON]
    assert "981" not in cells["value"]


def test_drawn_minus_is_a_correction_and_readings_stay_raw(tmp_path):
    with create_pdf(tmp_path / "a.pdf") as canvas:
        x, y = draw_table(canvas, SALES)[2, 1]
        canvas.rect(x - canvas.stringWidth("987") - 5.5, y + 2.6, 4.6, 0.7, stroke=0, fill=1)
    result = read(tmp_path / "a.pdf", engines=CORRECT_ENGINES)
    corrected = result.cells.drop_nulls("correction")
    assert corrected.select("value", "number", "votes", "correction").rows() == [
        ("−987", -987, "987 ×3", DRAWN_MINUS_SOURCE)
    ]
    assert result.readings.filter(row=2, col=1)["value"].to_list() == ["987"] * 3


def test_engine_without_positions_votes_and_keeps_superscript(tmp_path):
    with create_pdf(tmp_path / "a.pdf") as canvas:
        x, y = draw_table(canvas, SALES)[5, 3]
        canvas.setFont("Helvetica", 6)
        canvas.drawString(x, y + 3.5, "2")
    cells = extract(tmp_path / "a.pdf", engines=["one", "two", "unplaced"])
    assert set(cells["n_agree"]) == {3}
    assert cells["value"][-1] == "5,377²"


def test_normalize_is_applied_before_vote(sales):
    engines = ["one", "two", "misreads"]
    cells = extract(sales, engines=engines, normalize=lambda text: text.replace("981", "987"))
    assert set(cells["status"]) == {"verified"}
    with pytest.raises(UsageError, match="normalize failed on 'Region'"):
        extract(sales, engines=engines, normalize=int)


def test_column_names_are_unique_and_not_blank(tmp_path):
    path = write_table_pdf(tmp_path / "a.pdf", [["", "Sales", "sales", "*"], *SALES[1:]])
    (table,) = read(path, engines=CORRECT_ENGINES).tables
    assert table.frame.columns == ["column_1", "Sales", "sales_2", "*_"]


def test_table_continues_across_pages_with_one_header(tmp_path):
    body = [[f"Item {n}", str(n), str(n * n), str(500 - n)] for n in range(50)]
    with create_pdf(tmp_path / "a.pdf") as canvas:
        canvas.drawString(72, 750, "Table 1. Stock")
        draw_table(canvas, [SALES[0], *body[:37]], top=740)
        canvas.showPage()
        draw_table(canvas, [SALES[0], *body[37:]], top=740)
    result = read(tmp_path / "a.pdf", engines=CORRECT_ENGINES)
    (table,) = result.tables
    assert (table.pages, table.caption) == ((1, 2), "Table 1. Stock")
    assert list(map(list, table.frame.rows())) == body
    assert result.cells.filter(role="header", col=0)["row"].to_list() == [0, 38]
    assert result.cells["header"][-1] == "2025"


def test_area_and_columns_are_passed_to_table_detection(tmp_path):
    path = write_table_pdf(tmp_path / "a.pdf", rules="none")
    result = read(path, engines=CORRECT_ENGINES, area=(70, 90, 335, 147), columns=[262])
    assert result.cells.filter(row=2)["value"].to_list() == ["South 987", "1,015"]


def test_table_settings_apply_for_any_engines(sales):
    settings = {"vertical_strategy": "explicit"}
    cells = extract(sales, engines=CORRECT_ENGINES, table_settings=settings, columns=[72, 262, 402])
    assert cells.filter(row=2)["value"].to_list() == ["South 987", "1,015 966"]


def write_scanned_pdf(path, *, layer=False, after_text=False):
    picture = Image.effect_noise((850, 1100), 40).point(lambda grey: 255 * (grey > 60))
    with create_pdf(path) as canvas:
        if after_text:
            draw_table(canvas, SALES)
            canvas.showPage()
        canvas.drawImage(ImageReader(picture), 0, 0, WIDTH, HEIGHT)
        if layer:
            canvas.addLiteral("3 Tr")
            draw_table(canvas, SALES, rules="none")
    return path


@pytest.mark.parametrize(("layer", "cause"), [(False, "is a scan"), (True, "made by OCR")])
def test_needs_ocr_error_includes_command(tmp_path, layer, cause):
    path = write_scanned_pdf(tmp_path / "it's scanned.pdf", layer=layer)
    with pytest.raises(InputError, match=cause) as caught:
        read(path, engines=CORRECT_ENGINES)
    assert f"pdfexorcist extract {shlex.quote(str(path))} --ocr" in caught.value.fix


def test_scanned_page_among_text_pages_is_reported(tmp_path):
    result = read(write_scanned_pdf(tmp_path / "a.pdf", after_text=True), engines=CORRECT_ENGINES)
    (problem,) = result.report.problems
    assert (problem.level, problem.kind, problem.page) == ("error", "needs-ocr", 2)
    assert len(result.cells) == 24
