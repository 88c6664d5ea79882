"""The real OCR engines, from a file to its cells."""

import textwrap

import numpy as np
import pytest
from pdfs import SALES, create_pdf, draw_table, write_table_pdf
from PIL import Image
from scanning import (
    DPI,
    SIZE,
    TABLE_POSITION,
    get_table_rows,
    paste_image,
    render_drawing,
    render_table,
    save_image,
    simulate_scan,
)
from tampered_pdfs import remap_fonts

import pdfexorcist
from pdfexorcist import Box

pytestmark = pytest.mark.usefixtures("real_engines")
OCR_SOURCES = "paddleocr, tesseract"
TEXT_ENGINES = ["pdfium", "pdfplumber", "pymupdf"]


def read_file(path, *engines, **options):
    return pdfexorcist.read(path, engines=engines or ["paddleocr", "tesseract"], jobs=1, **options)


def test_image_needs_no_option_and_boxes_refer_to_the_original(tmp_path):
    cells = pdfexorcist.extract(
        save_image(tmp_path / "a.jpg", simulate_scan(render_table(), 3)), jobs=1
    )
    assert get_table_rows(cells) == SALES
    first, last = (Box(*cells.filter(row=0, col=col).select(Box._fields).row(0)) for col in (0, 3))
    assert first.centre == pytest.approx((107, 65), abs=3)
    assert last.centre == pytest.approx((342, 52), abs=3)


def test_page_of_only_digits_is_read_in_any_orientation(tmp_path):
    rows = [row[1:] for row in SALES]
    page = simulate_scan(render_table(rows))
    first, *rest = (Image.fromarray(np.rot90(page, quarters)) for quarters in (2, 1))
    first.save(path := tmp_path / "a.tif", save_all=True, append_images=rest)
    cells = read_file(path).cells
    for number in (1, 2):
        assert cells.filter(page=number)["value"].to_list() == [
            text for row in rows for text in row
        ]


def test_signs_raised_points_and_names_that_start_with_i(tmp_path):
    rows = [
        ["State", "Change", "Pressure", "Deaths"],
        ["India", "-12.5", "9·387", "0"],
        ["Chile", "3.6", "9·407", "-"],
        ["Kenya", "(8.2)", "0·018", "5"],
        ["Ghana", "-0.3", "9·850", "20"],
    ]
    cells = read_file(
        save_image(tmp_path / "a.png", simulate_scan(render_table(rows, rules="booktabs")))
    ).cells
    assert get_table_rows(cells) == rows
    assert cells.filter(row=1)["number"].to_list() == [None, -12.5, 9.387, 0]


def test_faint_minus_that_both_engines_drop_is_not_verified(tmp_path):
    def draw(canvas):
        right, baseline = draw_table(canvas, SALES, **TABLE_POSITION)[4, 1]
        canvas.setFillGray(0.75)
        canvas.rect(right - 22.5, baseline + 2.6, 4.5, 1, stroke=0, fill=1)

    cells = read_file(save_image(tmp_path / "a.png", simulate_scan(render_drawing(draw)))).cells
    assert get_table_rows(cells)[4][1] in (None, "-356")
    assert get_table_rows(cells)[:4] == SALES[:4]


def test_number_that_the_image_edge_cuts_is_not_verified(tmp_path):
    pixels = render_table(rules="none")
    right = np.flatnonzero((pixels < 128).any(axis=0)).max()
    cells = read_file(save_image(tmp_path / "a.png", pixels[:, : right - 7])).cells
    assert get_table_rows(cells)[1:] == [[*row[:3], None] for row in SALES[1:]]
    assert set(cells.filter(col=3)["reason"][1:]) == {"the edge of the image cuts it"}


def test_number_printed_across_a_ruling_is_not_verified_in_parts(tmp_path):
    def draw(canvas):
        xs, ys = [40, 140, 220, 300], range(180, 60, -20)
        canvas.setLineWidth(0.5)
        canvas.setFont("Helvetica", 10)
        canvas.grid(xs, list(ys))
        for row, (texts, y) in enumerate(zip(SALES, ys[:-1], strict=False)):
            for text, x in zip(texts[:1] if row == 2 else texts, xs[:-1], strict=False):
                canvas.drawString(x + 5, y - 14, text)
        canvas.drawCentredString(220, 126, "483926")

    rows = get_table_rows(read_file(save_image(tmp_path / "a.png", render_drawing(draw))).cells)
    assert rows[1] == SALES[1][:3]
    assert set(rows[2][1:]) <= {None, "", "483926"}
    assert any(text != "" for text in rows[2][1:])


def test_area_is_given_on_the_original_page(tmp_path):
    path = save_image(tmp_path / "a.png", simulate_scan(render_table(rules="none"), 1))
    assert get_table_rows(read_file(path, area=[Box(40, 45, 315, 105)]).cells) == [
        row[:3] for row in SALES[:3]
    ]


def test_each_page_of_a_mixed_file_has_its_own_engine_set(tmp_path):
    with create_pdf(path := tmp_path / "a.pdf", SIZE) as canvas:
        draw_table(canvas, [row[:2] for row in SALES[:3]], **TABLE_POSITION)
        canvas.showPage()
        paste_image(canvas, simulate_scan(render_table()))
    result = read_file(path, *TEXT_ENGINES, ocr=True)
    assert result.cells.filter(page=2)["value"].to_list() == [t for row in SALES for t in row]
    assert [set(TEXT_ENGINES) <= set(page.engines) for page in result.report.pages] == [True, False]


@pytest.fixture
def layered_pdf(tmp_path):
    """A scan whose OCR layer has 856 for 356."""
    with create_pdf(path := tmp_path / "a.pdf", SIZE) as canvas:
        paste_image(canvas, simulate_scan(render_table(), 0))
        canvas._code.append("3 Tr")
        draw_table(
            canvas,
            [[text.replace("356", "856") for text in row] for row in SALES],
            **TABLE_POSITION,
            rules="none",
        )
    return path


def test_ocr_layer_gives_tesseract_no_second_vote(layered_pdf):
    cells = read_file(layered_pdf, *TEXT_ENGINES, "tesseract", "paddleocr").cells
    assert get_table_rows(cells) == SALES
    assert set(cells["sources"]) == {OCR_SOURCES}


def test_without_tesseract_an_ocr_layer_is_one_vote(layered_pdf):
    cells = read_file(layered_pdf, *TEXT_ENGINES, "paddleocr").cells
    assert get_table_rows(cells) == [
        [None if text == "356" else text for text in row] for row in SALES
    ]
    assert cells["n_agree"].max() == 2


def test_ocr_resolves_cells_with_a_wrong_unicode_map(tmp_path):
    remap_fonts(path := write_table_pdf(tmp_path / "a.pdf"), {"6": "8", "8": "6"})
    cells = read_file(path, *TEXT_ENGINES, ocr=True).cells
    assert get_table_rows(cells) == SALES
    assert cells.filter(value="356")["sources"].item() == OCR_SOURCES


def test_pasted_picture_is_ordered_among_the_tables(tmp_path):
    text = [row[:2] for row in SALES]
    with create_pdf(path := tmp_path / "a.pdf") as canvas:
        paste_image(canvas, render_table(), bottom=500)
        draw_table(canvas, text, top=400)
    cells = read_file(path, *TEXT_ENGINES, ocr=True).cells
    assert [get_table_rows(cells, 1), get_table_rows(cells, 2)] == [SALES, text]
    assert cells.filter(table=1)["top"].min() == pytest.approx(792 - 500 - 170, abs=72 / DPI + 3)


def test_with_one_engine_the_error_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(pdfexorcist.TooFewEnginesError, match=r"install tesseract"):
        read_file(save_image(tmp_path / "a.png", render_table()))


def test_language_that_tesseract_lacks_is_named_with_its_fix(tmp_path):
    path = save_image(tmp_path / "a.png", render_table())
    result = read_file(path, lang=["kw"], min_agree=1)
    (problem,) = (problem for problem in result.report.problems if problem.engine == "tesseract")
    assert "no data for cor" in problem.cause
    assert "install tesseract" in problem.fix


def test_parser_receives_the_lines_of_a_scan(tmp_path):
    path = save_image(tmp_path / "a.png", simulate_scan(render_table(rules="none")))
    values = read_file(path, parse=pdfexorcist.parse_rows).cells["value"].to_list()
    assert set(values) >= {text for row in SALES[1:] for text in row[1:]}


@pytest.mark.parametrize("degrees", [90, 270, 45])
def test_rotated_headers_are_read(tmp_path, degrees):
    headers = ["North Stafford", "Albany", "Fairfield"]
    body = [row[:4] for row in SALES[1:]]

    def draw(canvas):
        xs, ys = [40, 140, 200, 260, 320], [120 - 18 * row for row in range(len(body) + 1)]
        canvas.setLineWidth(0.5)
        canvas.setFont("Helvetica", 10)
        canvas.grid(xs, ys)
        canvas.line(40, 200, 400 if degrees == 45 else 320, 200)
        for x in xs:
            canvas.line(x, 120, x + (80 if degrees == 45 and x > 40 else 0), 200)
        for texts, y in zip(body, ys, strict=False):
            for text, x in zip(texts, xs, strict=False):
                canvas.drawString(x + 5, y - 13, text)
        canvas.drawString(45, 126, "Region")
        for text, x in zip(headers, xs[1:], strict=False):
            canvas.saveState()
            canvas.translate(x + 35, 194 if degrees == 270 else 126)
            canvas.rotate(degrees)
            canvas.drawString(0, 0, text)
            canvas.restoreState()

    cells = pdfexorcist.extract(save_image(tmp_path / "a.png", render_drawing(draw)), jobs=1)
    assert get_table_rows(cells) == [["Region", *headers], *body]


def test_small_screenshot_is_read_upright_and_without_a_wrong_value(tmp_path):
    def draw(canvas):
        draw_table(canvas, SALES, **TABLE_POSITION, rules="booktabs")

    Image.fromarray(render_drawing(draw, dpi=72)).save(path := tmp_path / "a.png")
    rows = get_table_rows(pdfexorcist.extract(path, jobs=1))
    pairs = [pair for both in zip(rows, SALES, strict=True) for pair in zip(*both, strict=True)]
    assert all(actual in (None, expected) for actual, expected in pairs)
    assert sum(actual == expected for actual, expected in pairs) >= 0.9 * len(pairs)


def test_tie_breaker_is_the_second_vote_without_tesseract(tmp_path):
    cells = read_file(save_image(tmp_path / "a.png", render_table()), "paddleocr", "crnn").cells
    assert cells.filter(value="356")["sources"].item() == "crnn, paddleocr"


def test_typewritten_prose_is_not_a_table(tmp_path):
    text = (
        "The returns of the 1971 census were compiled by hand in each district office. Of the 22 "
        "districts, 19 had reported by March, and the others followed within 60 days. Figures for "
        "earlier years are given as they were printed, although the boundaries have changed since."
    )

    def draw(canvas):
        canvas.setFont("Courier", 11)
        for index, line in enumerate(textwrap.wrap(text, 52)):
            canvas.drawString(40, 180 - 20 * index, line.replace(". ", ".  "))

    path = save_image(tmp_path / "a.png", simulate_scan(render_drawing(draw)))
    assert read_file(path).cells.is_empty()
