"""Checkboxes that are widgets or paths are read as ☑ and ☐, and other squares are not."""

import pytest
from pdfs import create_pdf, draw_table
from tampered_pdfs import parse_first_page, read_checked_rows

from pdfexorcist.model.render_finding import HAS_CHECKED_BOX, HAS_UNCHECKED_BOX

ROWS = [["District", "Sold", "Audited"], *([name, "1,204", ""] for name in ("Ash", "Elm", "Fir"))]
STATES = True, False, True


def draw_widget(canvas, x, y, is_checked):
    canvas.acroForm.checkbox(name=f"box{y}", x=x, y=y, size=9, checked=is_checked)


def draw_filled_square(canvas, x, y, is_checked):
    canvas.rect(x, y, 8, 8, fill=is_checked)


def draw_crossed_square(canvas, x, y, is_checked):
    canvas.rect(x, y, 8, 8)
    if is_checked:
        canvas.lines([(x + 1, y + 1, x + 7, y + 7), (x + 1, y + 7, x + 7, y + 1)])


def draw_ticked_rounded_square(canvas, x, y, is_checked):
    canvas.roundRect(x, y, 9, 9, 1.2)
    if is_checked:
        canvas.lines([(x + 2, y + 5, x + 4, y + 2), (x + 4, y + 2, x + 7.5, y + 7.5)])


def draw_legend_key(canvas, x, y, _):
    canvas.rect(x - 228, y, 7, 7, stroke=0, fill=1)


def draw_colour_swatch(canvas, x, y, _):
    canvas.setFillColorRGB(0.9, 0.3, 0.1)
    canvas.rect(x, y, 8, 8, fill=1)


def write_boxes(path, draw):
    with create_pdf(path) as canvas:
        anchors = draw_table(canvas, ROWS)
        for row, is_checked in enumerate(STATES, 1):
            draw(canvas, anchors[row, 2][0] - 35, anchors[row, 2][1] - 1, is_checked)
    return path


def read_box_tokens(path):
    return [token.text for token in parse_first_page(path).layout.tokens if not token.glyphs]


@pytest.mark.parametrize(
    "draw", [draw_widget, draw_filled_square, draw_crossed_square, draw_ticked_rounded_square]
)
def test_checkbox_state_is_read(tmp_path, draw):
    path = write_boxes(tmp_path / "t.pdf", draw)
    assert sorted(read_box_tokens(path)) == ["☐", "☑", "☑"]
    column = [row[2] for row in read_checked_rows(path)]
    assert column == ["Audited", HAS_CHECKED_BOX, HAS_UNCHECKED_BOX, HAS_CHECKED_BOX]


@pytest.mark.parametrize("draw", [draw_legend_key, draw_colour_swatch])
def test_other_squares_are_not_checkboxes(tmp_path, draw):
    assert read_box_tokens(write_boxes(tmp_path / "t.pdf", draw)) == []
