from concurrent.futures import ThreadPoolExecutor

import pytest
from pdfs import HEIGHT, SALES, create_pdf, draw_table, write_table_pdf
from pypdf import PdfWriter
from pypdf.generic import NameObject
from reportlab.pdfbase.pdfmetrics import stringWidth

import pdfexorcist
from pdfexorcist import InputError, UsageError

SAMPLE = "Wiml1,204"


def read_first_page(path):
    with pdfexorcist.open(path) as document:
        return document.pages[0]


def test_page_objects_have_boxes(tmp_path):
    with create_pdf(tmp_path / "a.pdf") as canvas:
        canvas.drawString(72, 720, "Table 1. Sales")
        right, baseline = draw_table(canvas, SALES)[1, 1]
        canvas.drawString(72, 100, "Secret", mode=3)
    with pdfexorcist.open(tmp_path / "a.pdf") as document:
        [page] = document.pages
        [table] = page.tables
    assert (page.number, page.kind, page.width, page.height) == (1, "text", 612, 792)
    assert page.text == "\n".join(["Table 1. Sales", *map(" ".join, SALES)])

    [word] = [word for word in page.words if word.text == "1,204"]
    left, middle = right - stringWidth("1,204", "Helvetica", 10), HEIGHT - baseline
    assert word.box == pytest.approx((left, middle - 7.5, right, middle + 2.5), abs=0.05)
    assert {(char.font, char.size) for char in word.chars} == {("Helvetica", 10)}
    assert set(word.chars) <= set(page.chars)

    ys = [rule.box.centre[1] for rule in page.rules if rule.horizontal]
    assert sorted(ys) == pytest.approx([92 + 18 * row for row in range(7)])

    assert (table.caption, table.rows) == ("Table 1. Sales", SALES)
    cell = table.cell(1, 1)
    assert (cell.value, cell.number, cell.status) == ("1,204", 1204, "verified")
    assert cell.box.intersection_area(word.box) == pytest.approx(word.box.area)
    assert table.cell(9, 9) is None


def read_char_edges(path, font):
    """The sample's characters in a font that is not embedded and lists no widths."""
    with create_pdf(path) as canvas:
        canvas.setFont("Helvetica", 10)
        canvas.drawString(100, 100, SAMPLE)
    writer = PdfWriter(clone_from=path)
    entry = writer.pages[0]["/Resources"]["/Font"]["/F1"].get_object()
    assert "/Widths" not in entry
    entry[NameObject("/BaseFont")] = NameObject(f"/{font}")
    writer.write(path)
    chars = read_first_page(path).chars
    assert "".join(char.text for char in chars) == SAMPLE
    return [char.box.x0 - 100 for char in chars] + [chars[-1].box.x1 - 100]


def compute_expected_edges(font):
    return pytest.approx([stringWidth(SAMPLE[:n], font, 10) for n in range(10)], abs=0.05)


@pytest.mark.parametrize(
    ("font", "metrics"),
    [
        ("Helvetica", "Helvetica"),
        ("Helvetica-Bold", "Helvetica-Bold"),
        ("Times-Roman", "Times-Roman"),
        ("Courier", "Courier"),
        ("Arial", "Helvetica"),
        ("ArialMT", "Helvetica"),
        ("Arial,Bold", "Helvetica-Bold"),
        ("TimesNewRomanPSMT", "Times-Roman"),
        ("CourierNew", "Courier"),
    ],
)
def test_standard_fonts_and_aliases_have_exact_widths(tmp_path, font, metrics):
    assert read_char_edges(tmp_path / "a.pdf", font) == compute_expected_edges(metrics)


@pytest.mark.parametrize("font", ["ArialNarrow", "Arial Narrow", "ArialNarrow-Bold"])
def test_arial_narrow_does_not_use_helvetica_widths(tmp_path, font):
    edges = read_char_edges(tmp_path / "a.pdf", font)
    assert edges == sorted(set(edges))
    assert edges != compute_expected_edges("Helvetica")
    assert edges != compute_expected_edges("Helvetica-Bold")


def test_boxes_use_displayed_coordinates(tmp_path):
    writer = PdfWriter(clone_from=(path := write_table_pdf(tmp_path / "a.pdf")))
    upright = read_first_page(path).words[0].box
    writer.pages[0].rotate(90)
    writer.write(path)
    page = read_first_page(path)
    [word] = [word for word in page.words if word.text == "Region"]
    assert (page.width, page.rotation, word.chars[0].turn) == (HEIGHT, 90, 1)
    assert word.box == pytest.approx(
        (HEIGHT - upright.bottom, upright.x0, HEIGHT - upright.top, upright.x1), abs=0.05
    )


def test_threads_share_a_document(tmp_path):
    with create_pdf(tmp_path / "a.pdf") as canvas:
        for number in range(1, 13):
            draw_table(canvas, [*SALES[:-1], ["Page", *[str(number)] * 3]])
            canvas.showPage()

    def read_last_cell(index):
        page = document.pages[index]
        return page.words[-1].text, page.tables[0].rows[-1][-1]

    with pdfexorcist.open(tmp_path / "a.pdf", jobs=2) as document, ThreadPoolExecutor(6) as pool:
        assert list(pool.map(read_last_cell, range(12))) == [(str(n), str(n)) for n in range(1, 13)]
        assert [page.number for page in document.pages[-2:]] == [11, 12]


def test_missing_file_and_closed_document_raise(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        pdfexorcist.open(tmp_path / "absent.pdf")
    with pytest.raises(UsageError, match="is closed"):
        _ = read_first_page(write_table_pdf(tmp_path / "a.pdf")).tables
