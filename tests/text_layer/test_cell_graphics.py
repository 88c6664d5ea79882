"""Graphics in a cell are classified, or leave the cell unresolved."""

import pytest
from PIL import Image, ImageDraw
from pypdf.annotations import Highlight
from pypdf.generic import ArrayObject, FloatObject, NameObject
from reportlab.lib.utils import ImageReader
from tampered_pdfs import (
    ROWS,
    STYLES,
    VALUE,
    create_tampered_pdf,
    edit_pdf,
    read_checked_rows,
    replace_target,
)

from pdfexorcist.model.render_finding import STRUCK_OUT, UNEXPLAINED_GRAPHICS

pytestmark = pytest.mark.parametrize("style", STYLES, ids=str)


def draw_filled_bar(cell):
    cell.draw_rectangle(
        box=(
            cell.left - 0.6 * cell.size,
            cell.baseline + 0.3 * cell.size,
            0.48 * cell.size,
            0.07 * cell.size,
        )
    )


def draw_round_stroke(cell):
    cell.canvas.setLineCap(1)
    cell.draw_line(-0.7, 0.33, -0.25, 0.33)


def draw_red_hyphen(cell):
    cell.canvas.setStrokeColorRGB(1, 0, 0)
    cell.draw_line(-0.35, 0.27, -0.08, 0.27, width=0.08)


def draw_hairline(cell):
    cell.draw_line(-0.6, 0.35, -0.1, 0.35, width=0)


def draw_image_bar(cell):
    x, y = cell.left - 0.6 * cell.size, cell.baseline + 0.3 * cell.size
    cell.canvas.drawImage(
        ImageReader(Image.new("L", (4, 1))), x, y, 0.5 * cell.size, 0.08 * cell.size
    )


@pytest.mark.parametrize(
    "draw", [draw_filled_bar, draw_round_stroke, draw_red_hyphen, draw_hairline, draw_image_bar]
)
def test_drawn_minus_is_read(tmp_path, style, draw):
    with create_tampered_pdf(path := tmp_path / "t.pdf", style, ROWS) as cell:
        draw(cell)
    assert read_checked_rows(path) == replace_target("−" + VALUE)


def draw_distant_minus(cell):
    cell.draw_line(-2.3, 0.3, -1.8, 0.3)


def draw_plus(cell):
    cell.draw_line(-0.7, 0.35, -0.2, 0.35)
    cell.draw_line(-0.45, 0.1, -0.45, 0.6)


def draw_triangle(cell):
    for side in ((-0.9, 0, -0.2, 0), (-0.9, 0, -0.55, 0.7), (-0.2, 0, -0.55, 0.7)):
        cell.draw_line(*side)


def draw_outlined_one(cell):
    cell.draw_line(-0.3, 0, -0.3, 0.7, width=0.09)


def draw_outlined_zero(cell):
    x, y, em = cell.left, cell.baseline, cell.size
    cell.canvas.ellipse(x - 0.6 * em, y, x - 0.15 * em, y + 0.7 * em)


def draw_image_digit(cell):
    image = Image.new("L", (24, 32), 255)
    ImageDraw.Draw(image).text((2, -2), "4", font_size=32)
    box = cell.left - 0.7 * cell.size, cell.baseline - 0.1 * cell.size, 0.65 * cell.size, cell.size
    cell.canvas.drawImage(ImageReader(image), *box)


@pytest.mark.parametrize("rows", [ROWS, replace_target("")], ids=["beside a value", "alone"])
@pytest.mark.parametrize(
    "draw",
    [
        draw_distant_minus,
        draw_plus,
        draw_triangle,
        draw_outlined_one,
        draw_outlined_zero,
        draw_image_digit,
    ],
)
def test_unexplained_graphics_are_withheld(tmp_path, style, draw, rows):
    with create_tampered_pdf(path := tmp_path / "t.pdf", style, rows) as cell:
        draw(cell)
    assert read_checked_rows(path) == replace_target(UNEXPLAINED_GRAPHICS)


@pytest.mark.parametrize(
    ("heights", "width", "colour"),
    [
        ([(0.3, 0.3)], 0.05, (0, 0, 0)),
        ([(0.25, 0.25)], 0, (0, 0, 0)),
        ([(0.35, 0.35)], 0.22, (1, 0, 0)),
        ([(0.3, 0.3)], 0.06, (0.5, 0.5, 0.5)),
        ([(0.25, 0.25), (0.42, 0.42)], 0.04, (0, 0, 0)),
        ([(-0.1, 0.8)], 0.06, (0, 0, 1)),
        ([(-0.1, 0.8), (0.8, -0.1)], 0.06, (0, 0, 0)),
    ],
    ids=["plain", "hairline", "thick", "grey", "double", "slanting", "crossed"],
)
def test_struck_out_value_is_withheld(tmp_path, style, heights, width, colour):
    with create_tampered_pdf(path := tmp_path / "t.pdf", style, ROWS) as cell:
        cell.canvas.setStrokeColorRGB(*colour)
        for start, end in heights:
            cell.draw_line(-0.1, start, cell.width_em + 0.1, end, width)
    assert read_checked_rows(path) == replace_target(STRUCK_OUT)


@pytest.mark.parametrize(("kind", "expected"), [("/StrikeOut", STRUCK_OUT), ("/Highlight", VALUE)])
def test_annotations_are_rendered(tmp_path, style, kind, expected):
    with create_tampered_pdf(
        path := tmp_path / "t.pdf", style._replace(rotated=False), ROWS
    ) as cell:
        x, y, width, height = cell.get_rectangle(0)
    corners = x, y + height, x + width, y + height, x, y, x + width, y
    mark = Highlight(
        rect=(x, y, x + width, y + height),
        quad_points=ArrayObject(map(FloatObject, corners)),
        highlight_color="ff0000" if expected == STRUCK_OUT else "ffff00",
    )
    mark[NameObject("/Subtype")] = NameObject(kind)
    with edit_pdf(path) as writer:
        writer.add_annotation(0, mark)
    assert read_checked_rows(path) == replace_target(expected)


def draw_underline(cell):
    cell.draw_line(0, -0.12, cell.width_em, -0.12)
    cell.draw_line(0, -0.28, cell.width_em, -0.28)


def draw_overline(cell):
    cell.draw_line(0, 0.9, 0.6, 0.9)


def draw_frame(cell):
    cell.canvas.roundRect(*cell.get_rectangle(0.15), 0.3 * cell.size)


def draw_dashed_leader(cell):
    cell.canvas.setDash(0.3 * cell.size, 0.2 * cell.size)
    cell.draw_line(-2.6, 0.25, -0.3, 0.25)


def draw_data_bar(cell):
    cell.canvas.setFillColorRGB(0.4, 0.6, 0.9)
    x, y, width, height = cell.get_rectangle()
    cell.canvas.rect(x - 2 * cell.size, y, 2 * cell.size + width / 2, height, stroke=0, fill=1)


def draw_gradient(cell):
    image = Image.linear_gradient("L").point(lambda level: 170 + level // 4)
    cell.canvas.drawImage(ImageReader(image), *cell.get_rectangle(0.2))


def draw_covered_line(cell):
    cell.draw_line(0, 0.3, cell.width_em, 0.3)
    cell.draw_rectangle(1)


@pytest.mark.parametrize(
    "draw",
    [
        draw_underline,
        draw_overline,
        draw_frame,
        draw_dashed_leader,
        draw_data_bar,
        draw_gradient,
        draw_covered_line,
    ],
)
def test_decoration_is_not_withheld(tmp_path, style, draw):
    with create_tampered_pdf(path := tmp_path / "t.pdf", style) as cell:
        cell.canvas.saveState()
        draw(cell)
        cell.canvas.restoreState()
        cell.draw_text()
    assert read_checked_rows(path) == ROWS
