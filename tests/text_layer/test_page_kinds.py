"""Page classification and raster regions."""

import pypdfium2
import pytest
from pdfs import HEIGHT, SALES, WIDTH, create_pdf, draw_table, write_table_pdf
from PIL import Image, ImageDraw
from reportlab.lib.utils import ImageReader
from tampered_pdfs import parse_first_page

PROSE = "The survey reached a great many households in the eighteen districts."


@pytest.fixture
def scan(tmp_path):
    document = pypdfium2.PdfDocument(write_table_pdf(tmp_path / "original.pdf"))
    return document[0].render(scale=1.5, grayscale=True).to_pil()


def draw_image(canvas, image, box=(0, 0, WIDTH, HEIGHT)):
    canvas.drawImage(ImageReader(image), *box)


def get_token_texts(page):
    return [token.text for token in page.layout.tokens]


def draw_invisible_table(canvas):
    canvas.addLiteral("3 Tr")
    return draw_table(canvas, SALES, rules="none")


def test_blank_page(tmp_path):
    with create_pdf(path := tmp_path / "t.pdf") as canvas:
        canvas.showPage()
    assert parse_first_page(path).kind == "blank"


@pytest.mark.parametrize("strips", [1, 12])
def test_scan_with_scanner_imprint_is_a_scan(tmp_path, scan, strips):
    with create_pdf(path := tmp_path / "t.pdf") as canvas:
        rows, height = scan.height // strips, HEIGHT / strips
        for strip in range(strips):
            part = scan.crop((0, strip * rows, scan.width, (strip + 1) * rows))
            draw_image(canvas, part, (0, HEIGHT - (strip + 1) * height, WIDTH, height))
        canvas.drawString(300, 20, "Scanned by the records office, sheet 000123")
    assert parse_first_page(path).kind == "scan"


@pytest.mark.parametrize("method", ["invisible", "beneath the image"])
def test_ocr_layer_is_detected_by_visibility(tmp_path, scan, method):
    with create_pdf(path := tmp_path / "t.pdf") as canvas:
        if method == "invisible":
            draw_image(canvas, scan)
            draw_invisible_table(canvas)
        else:
            draw_table(canvas, SALES)
            draw_image(canvas, scan)
    page = parse_first_page(path)
    assert (page.kind, page.hidden.text) == ("ocr-layer", "")
    assert get_token_texts(page) == [text for row in SALES for text in row]


@pytest.mark.parametrize(("creator", "kind"), [("OCRmyPDF 16", "ocr-layer"), ("Writer", "blank")])
def test_ocr_layer_is_detected_by_creator(tmp_path, creator, kind):
    with create_pdf(path := tmp_path / "t.pdf") as canvas:
        canvas.setCreator(creator)
        draw_invisible_table(canvas)
    assert parse_first_page(path).kind == kind


def test_redacted_ocr_word_stays_hidden(tmp_path, scan):
    with create_pdf(path := tmp_path / "t.pdf") as canvas:
        draw_image(canvas, scan)
        x, y = draw_invisible_table(canvas)[1, 1]
        canvas.rect(x - 30, y - 3, 32, 13, stroke=0, fill=1)
    assert "".join(glyph.text for glyph in parse_first_page(path).hidden) == SALES[1][1]


def test_table_image_is_a_raster_region_unlike_figures(tmp_path, scan):
    drawing = Image.new("L", (400, 300), 255)
    ImageDraw.Draw(drawing).pieslice((50, 20, 320, 280), 30, 300, fill=90)
    with create_pdf(path := tmp_path / "t.pdf") as canvas:
        canvas.drawString(72, 650, PROSE)
        draw_image(canvas, scan.crop((90, 120, 630, 330)), (72, 452, 360, 140))
        draw_image(canvas, drawing, (72, 220, 280, 210))
        draw_image(canvas, scan.crop((90, 120, 630, 330)), (72, 60, 360, 140))
        canvas.drawString(72, 45, "Figure 2. The report as the program shows it")
    page = parse_first_page(path)
    assert (page.kind, page.raster_regions) == ("text", ((72, 200, 432, 340),))


def test_background_image_is_not_a_raster_region(tmp_path):
    with create_pdf(path := tmp_path / "t.pdf") as canvas:
        draw_image(canvas, Image.new("L", (9, 9), 235))
        draw_table(canvas, SALES, top=500)
    page = parse_first_page(path)
    assert (page.kind, page.raster_regions, page.hidden.text) == ("text", (), "")


@pytest.mark.parametrize("rotation", [0, 90, 270])
@pytest.mark.parametrize(("heights", "kind"), [((7, 5, 6), "scan"), ((5, 5, 5), "blank")])
def test_outlined_text_is_a_raster_region_unlike_chart_markers(tmp_path, heights, kind, rotation):
    with create_pdf(path := tmp_path / "t.pdf") as canvas:
        canvas.setPageRotation(rotation)
        for line in range(4):
            for index in range(12):
                x, y = 100 + 6 * index, 500 + 15 * line
                canvas.ellipse(x, y, x + 5, y + heights[index % 3], stroke=0, fill=1)
    assert parse_first_page(path).kind == kind


@pytest.mark.parametrize("method", ["covered", "clipped"])
def test_rulings_of_hidden_table_are_removed(tmp_path, method):
    with create_pdf(path := tmp_path / "t.pdf") as canvas:
        draw_table(canvas, SALES, top=560)
        if method == "clipped":
            window = canvas.beginPath()
            window.rect(0, 0, 20, 20)
            canvas.clipPath(window, stroke=0)
        draw_table(canvas, SALES)
        draw_image(canvas, Image.new("L", (9, 9), 255), (60, 580, 400, 130))
    page, alone = (
        parse_first_page(path),
        parse_first_page(write_table_pdf(tmp_path / "alone.pdf", top=560)),
    )
    assert (page.layout.rulings, get_token_texts(page)) == (
        alone.layout.rulings,
        get_token_texts(alone),
    )


def test_large_heading_on_ruling_is_not_a_watermark(tmp_path):
    with create_pdf(path := tmp_path / "t.pdf") as canvas:
        draw_table(canvas, SALES)
        canvas.setFont("Times-Roman", 20)
        canvas.setFillColorRGB(1, 0, 0)
        canvas.drawString(120, 700.5, "February 2020")
    assert get_token_texts(parse_first_page(path))[-2:] == ["February", "2020"]


def test_image_under_running_head_is_a_region_of_a_text_page(tmp_path, scan):
    with create_pdf(path := tmp_path / "t.pdf") as canvas:
        canvas.drawString(72, 760, "Annual report")
        draw_image(canvas, scan, (70, 90, 470, 610))
    page = parse_first_page(path)
    assert (page.kind, len(page.raster_regions)) == ("text", 1)


def draw_logo():
    image = Image.new("L", (600, 160), 255)
    draw = ImageDraw.Draw(image)
    draw.ellipse((10, 10, 150, 150), fill=60)
    draw.text((170, 30), "Employment Development\nDepartment of the State", font_size=34)
    return image


@pytest.mark.parametrize(
    ("transform", "size", "region_count"),
    [
        (lambda image: image, (200, 78), 1),
        (lambda image: image.crop((0, 0, 330, 105)), (520, 165), 1),
        (lambda image: image.point(lambda level: 190 + level // 4), (360, 140), 1),
        (lambda image: image.point(lambda level: 255 - level), (360, 140), 1),
        (lambda image: image.rotate(90, expand=True), (140, 360), 1),
        (lambda _: draw_logo(), (190, 50), 0),
    ],
    ids=["small", "enlarged", "faint", "inverted", "rotated", "logo"],
)
def test_pasted_table_is_a_raster_region_unlike_a_logo(
    tmp_path, scan, transform, size, region_count
):
    with create_pdf(path := tmp_path / "t.pdf") as canvas:
        canvas.drawString(72, 650, PROSE)
        draw_image(canvas, transform(scan.crop((90, 120, 630, 330))), (40, 200, *size))
    assert len(parse_first_page(path).raster_regions) == region_count
