"""Lines reach the layout as rulings, however they are drawn, and separate the words beside them."""

import pytest
from pdfs import HEIGHT, SALES, create_pdf, draw_table
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfmetrics import stringWidth
from tampered_pdfs import parse_first_page, read_checked_rows

from pdfexorcist.analysis.text_layer.parser import parse_page
from pdfexorcist.document.source import Source

DOT_DRAWERS = {
    "circles": lambda canvas, x, y: canvas.circle(x, y, 0.5, stroke=0, fill=1),
    "squares": lambda canvas, x, y: canvas.rect(x - 0.5, y - 0.5, 1, 1, stroke=0, fill=1),
    "images": lambda canvas, x, y: canvas.drawImage(
        ImageReader(Image.new("L", (1, 1))), x - 0.5, y - 0.5, 1, 1
    ),
}
TYPED_TABLE = [
    " name  | sown | sold",
    "-------+------+-----",
    " Alder |   12 |   -3",
    " Birch |  345 |   --",
]


def get_token_texts(page):
    return [token.text for token in page.layout.tokens]


@pytest.mark.parametrize("dot", DOT_DRAWERS)
def test_dotted_grid_is_merged_and_withholds_nothing(tmp_path, dot):
    xs, ys = [72, 192, 262, 332, 402], range(592, 701, 18)
    with create_pdf(path := tmp_path / "t.pdf") as canvas:
        draw_table(canvas, SALES, rules="none")
        for x, y in {(x, y) for x in range(72, 403, 2) for y in ys}:
            DOT_DRAWERS[dot](canvas, x, y)
        for x, y in {(x, y) for x in xs for y in range(592, 701, 3)}:
            DOT_DRAWERS[dot](canvas, x, y)
    layout = parse_first_page(path).layout
    horizontal = sorted(r.box.centre[1] for r in layout.rulings if r.horizontal)
    vertical = sorted(r.box.centre[0] for r in layout.rulings if not r.horizontal)
    assert horizontal == pytest.approx(sorted(HEIGHT - y for y in ys))
    assert (vertical, layout.curves) == (pytest.approx(xs), ())
    assert read_checked_rows(path) == SALES


def test_dashes_are_merged_but_minus_signs_in_a_column_are_not(tmp_path):
    with create_pdf(path := tmp_path / "t.pdf") as canvas:
        for index in range(10):
            canvas.line(100 + 9 * index, 700, 106 + 9 * index, 700)
            canvas.line(100, 600 - 5 * index, 105, 600 - 5 * index)
    widths = sorted(ruling.box.width for ruling in parse_first_page(path).layout.rulings)
    assert widths == pytest.approx([5] * 10 + [87])


def test_rounded_frame_gives_four_rulings_and_an_ellipse_none(tmp_path):
    with create_pdf(path := tmp_path / "t.pdf") as canvas:
        canvas.roundRect(100, 600, 300, 80, 6)
        canvas.ellipse(100, 400, 400, 480)
    layout = parse_first_page(path).layout
    assert sorted(ruling.horizontal for ruling in layout.rulings) == [False, False, True, True]
    assert len(layout.curves) == 1


def write_typed_table(path):
    with create_pdf(path) as canvas:
        canvas.setFont("Courier", 10)
        for index, line in enumerate(TYPED_TABLE):
            canvas.drawString(72, 700 - 12 * index, line)
    return path


def test_typed_lines_are_rulings_and_dashes_in_cells_stay(tmp_path):
    page = parse_first_page(write_typed_table(tmp_path / "t.pdf"))
    assert " ".join(get_token_texts(page)) == "name sown sold Alder 12 -3 Birch 345 --"
    assert [ruling.horizontal for ruling in page.layout.rulings] == [False, False, True]


def test_typed_lines_stay_tokens_as_text(tmp_path):
    page = parse_page(Source(write_typed_table(tmp_path / "t.pdf"), "pdf", 1), 1, as_text=True)
    assert get_token_texts(page) == " ".join(TYPED_TABLE).split()


def test_bars_in_proportional_text_stay_tokens(tmp_path):
    with create_pdf(path := tmp_path / "t.pdf") as canvas:
        for index in range(4):
            canvas.drawString(72, 700 - 14 * index, "a | b")
    assert get_token_texts(parse_first_page(path)) == ["a", "|", "b"] * 4


@pytest.mark.parametrize(
    ("separator", "expected"),
    [("ruling", ["Mill", "308"]), ("clip", ["Mill", "308"]), (None, ["Mill308"])],
)
def test_touching_words_are_split_at_a_cell_boundary(tmp_path, separator, expected):
    edge = 72 + stringWidth("Mill", "Helvetica", 12) + 0.4
    with create_pdf(path := tmp_path / "t.pdf") as canvas:
        canvas.saveState()
        if separator == "clip":
            clip = canvas.beginPath()
            clip.rect(0, 0, edge, HEIGHT)
            canvas.clipPath(clip, stroke=0)
        canvas.drawString(72, 700, "Millers" if separator == "clip" else "Mill")
        canvas.restoreState()
        canvas.drawString(edge + 0.4, 700, "308")
        if separator == "ruling":
            canvas.setLineWidth(0.4)
            canvas.line(edge, 690, edge, 715)
    assert get_token_texts(parse_first_page(path)) == expected


def test_edge_of_clipped_label_is_a_ruling_in_any_drawing_order(tmp_path):
    edge = 72 + stringWidth("North mill", "Helvetica", 12) + 1
    with create_pdf(path := tmp_path / "t.pdf") as canvas:
        canvas.drawString(edge + 2, 700, "K308")
        clip = canvas.beginPath()
        clip.rect(0, 0, edge, HEIGHT)
        canvas.clipPath(clip, stroke=0)
        canvas.drawString(72, 700, "North mill company")
    (ruling,) = parse_first_page(path).layout.rulings
    assert (ruling.horizontal, ruling.box.x1) == (False, pytest.approx(edge + 2, abs=0.1))
