"""Invisible text is dropped and visible text is kept, for each way of painting it."""

import pytest
from PIL import Image
from pypdf.annotations import Rectangle
from pypdf.generic import ArrayObject, NameObject, TextStringObject
from reportlab.lib.utils import ImageReader
from tampered_pdfs import (
    ROWS,
    STYLES,
    VALUE,
    build_dictionary,
    create_tampered_pdf,
    edit_pdf,
    parse_first_page,
    read_checked_rows,
    replace_target,
)

from pdfexorcist.model.render_finding import CLIPPED, OVERPRINTED, REDACTED, UNEXPLAINED_GRAPHICS

pytestmark = pytest.mark.parametrize("style", STYLES, ids=str)


def get_background_grey(style):
    return 0.88 if style.banded else 1


def draw_in_background_colour(cell, style):
    cell.canvas.setFillGray(get_background_grey(style))
    cell.draw_text()


def draw_with_low_contrast(cell, style):
    cell.canvas.setFillGray(get_background_grey(style) - 0.02)
    cell.draw_text()


def draw_unpainted(cell, style):
    cell.draw_text(mode=3)


def draw_transparent(cell, style):
    cell.canvas.setFillAlpha(0)
    cell.draw_text()


def set_distant_clip(canvas):
    path = canvas.beginPath()
    path.rect(0, 0, 20, 20)
    canvas.clipPath(path, stroke=0)


def draw_clipped(cell, style):
    set_distant_clip(cell.canvas)
    cell.draw_text()


def draw_outside_form_box(cell, style):
    cell.canvas.beginForm("cropped", 0, 0, 20, 20)
    cell.canvas.setFont(style.font, style.size)
    cell.draw_text()
    cell.canvas.endForm()
    cell.canvas.doForm("cropped")


def draw_microscopic(cell, style):
    cell.canvas.setFont(style.font, 0.1)
    cell.draw_text()


def draw_under_background_fill(cell, style):
    cell.draw_text()
    cell.draw_rectangle(get_background_grey(style))


def draw_under_blank_image(cell, style):
    cell.draw_text()
    blank = Image.new("L", (8, 8), round(255 * get_background_grey(style)))
    cell.canvas.drawImage(ImageReader(blank), *cell.get_rectangle())


def draw_off_page(cell, style):
    cell.draw_text(shift=300)


def draw_under_black_fill(cell, style):
    cell.draw_text()
    cell.draw_rectangle()


def draw_black_on_black(cell, style):
    cell.draw_rectangle()
    cell.draw_text()


def draw_under_wide_stroke(cell, style):
    cell.draw_text()
    cell.draw_line(-0.1, 0.3, cell.width_em + 0.1, 0.3, width=1.2)


def draw_under_black_image(cell, style):
    cell.draw_text()
    cell.canvas.drawImage(ImageReader(Image.new("L", (8, 8))), *cell.get_rectangle())


def draw_under_rounded_fill(cell, style):
    cell.draw_text()
    cell.canvas.roundRect(*cell.get_rectangle(0.15), 0.2 * cell.size, stroke=0, fill=1)


HIDING_METHODS = [
    *(
        draw_in_background_colour,
        draw_with_low_contrast,
        draw_unpainted,
        draw_transparent,
        draw_clipped,
    ),
    *(
        draw_outside_form_box,
        draw_microscopic,
        draw_under_background_fill,
        draw_under_blank_image,
        draw_off_page,
    ),
]
REDACTION_METHODS = [
    *(draw_under_black_fill, draw_black_on_black, draw_under_wide_stroke),
    *(draw_under_black_image, draw_under_rounded_fill),
]


def read_hidden_text(path):
    return "".join(glyph.text for glyph in parse_first_page(path).hidden)


@pytest.mark.parametrize("hide", HIDING_METHODS)
def test_hidden_text_leaves_blank_cell(tmp_path, style, hide):
    with create_tampered_pdf(path := tmp_path / "t.pdf", style) as cell:
        hide(cell, style)
    assert read_hidden_text(path) == VALUE
    assert read_checked_rows(path) == replace_target("")


@pytest.mark.parametrize("hide", REDACTION_METHODS)
def test_redacted_cell_is_withheld_without_text(tmp_path, style, hide):
    with create_tampered_pdf(path := tmp_path / "t.pdf", style) as cell:
        hide(cell, style)
    assert read_hidden_text(path) == VALUE
    assert read_checked_rows(path) in (
        replace_target(REDACTED),
        replace_target(UNEXPLAINED_GRAPHICS),
    )


@pytest.mark.parametrize(
    "hide", [draw_in_background_colour, draw_unpainted, draw_clipped, draw_under_background_fill]
)
@pytest.mark.parametrize(("new", "shift"), [("72,965", 0), ("241", -0.3), (VALUE, 0)])
def test_value_over_hidden_text_is_read(tmp_path, style, hide, new, shift):
    with create_tampered_pdf(path := tmp_path / "t.pdf", style) as cell:
        cell.canvas.saveState()
        hide(cell, style)
        cell.canvas.restoreState()
        cell.draw_text(new, shift)
    assert read_checked_rows(path) == replace_target(new)


def test_disabled_optional_content_is_hidden(tmp_path, style):
    with create_tampered_pdf(path := tmp_path / "t.pdf", style) as cell:
        cell.canvas.addLiteral("/OC /draft BDC")
        cell.draw_text()
        cell.canvas.addLiteral("EMC")
    with edit_pdf(path) as writer:
        layer = writer._add_object(
            build_dictionary(Type=NameObject("/OCG"), Name=TextStringObject("Draft"))
        )
        writer.pages[0]["/Resources"][NameObject("/Properties")] = build_dictionary(draft=layer)
        layers = ArrayObject([layer])
        writer.root_object.update(
            build_dictionary(
                OCProperties=build_dictionary(OCGs=layers, D=build_dictionary(OFF=layers))
            )
        )
    assert read_hidden_text(path) == VALUE
    assert read_checked_rows(path) == replace_target("")


def test_black_annotation_hides_text(tmp_path, style):
    with create_tampered_pdf(path := tmp_path / "t.pdf", style._replace(rotated=False)) as cell:
        cell.draw_text()
    x, y, width, height = cell.get_rectangle()
    with edit_pdf(path) as writer:
        writer.add_annotation(0, Rectangle((x, y, x + width, y + height), interior_color="000000"))
    assert read_hidden_text(path) == VALUE


@pytest.mark.parametrize("part", ["first digits", "upper half"])
def test_partly_covered_value_is_withheld(tmp_path, style, part):
    with create_tampered_pdf(path := tmp_path / "t.pdf", style) as cell:
        cell.draw_text()
        x, y, width, height = cell.get_rectangle()
        if part == "first digits":
            cell.draw_rectangle(get_background_grey(style), (x, y, 0.38 * width, height))
        else:
            cell.draw_rectangle(
                get_background_grey(style), (x, y + 0.68 * cell.size, width, 0.5 * cell.size)
            )
    assert read_checked_rows(path) == replace_target(CLIPPED)


@pytest.mark.parametrize(
    ("background", "foreground"),
    [((0.1, 0.2, 0.4), (1, 1, 1)), ((0, 0.5, 0), (1, 0, 0)), ((1, 1, 1), (0.8, 0.8, 0.8))],
    ids=["white on blue", "red on green", "pale on white"],
)
def test_light_and_coloured_text_is_visible(tmp_path, style, background, foreground):
    with create_tampered_pdf(path := tmp_path / "t.pdf", style) as cell:
        cell.canvas.setFillColorRGB(*background)
        cell.canvas.rect(*cell.get_rectangle(0.2), stroke=0, fill=1)
        cell.canvas.setFillColorRGB(*foreground)
        cell.draw_text()
    assert read_checked_rows(path) == ROWS


def test_text_under_translucent_fill_is_visible(tmp_path, style):
    with create_tampered_pdf(path := tmp_path / "t.pdf", style) as cell:
        cell.draw_text()
        cell.canvas.setFillColorRGB(1, 1, 0, alpha=0.4)
        cell.canvas.rect(*cell.get_rectangle(), stroke=0, fill=1)
    assert read_checked_rows(path) == ROWS


@pytest.mark.parametrize("shifts", [(0, 0), (0, 0.03), (0, 0.1), (0, 0.04, 0.08, 0.12)], ids=str)
def test_simulated_bold_is_read_once(tmp_path, style, shifts):
    with create_tampered_pdf(path := tmp_path / "t.pdf", style) as cell:
        for shift in shifts:
            cell.draw_text("11,000", shift)
            for step in range(6):  # PDFium drops a copy by itself only if it follows closely
                cell.canvas.drawString(20 + 9 * step + 600 * shift, 200, "·")
    assert read_checked_rows(path) == replace_target("11,000")


@pytest.mark.parametrize("over", ["48,310", "XXXXX", "––––––"])
def test_overprinted_text_is_withheld(tmp_path, style, over):
    with create_tampered_pdf(path := tmp_path / "t.pdf", style) as cell:
        cell.draw_text()
        cell.draw_text(over)
    assert read_checked_rows(path) == replace_target(OVERPRINTED)


@pytest.mark.parametrize(
    ("angle", "size_em", "colour", "framed"),
    [
        (25, 5, (0.85, 0.85, 0.85), False),
        (0, 4, (0.8, 0.8, 0.8), False),
        (90, 3, (0.8, 0.8, 0.8), False),
        (0, 2, (0.9, 0, 0), True),
        (10, 2, (0.9, 0, 0), False),
    ],
)
def test_watermarks_are_excluded_from_cells(tmp_path, style, angle, size_em, colour, framed):
    with create_tampered_pdf(path := tmp_path / "t.pdf", style) as cell:
        cell.draw_text()
        canvas, size = cell.canvas, size_em * cell.size
        canvas.translate(cell.left - 8 * cell.size, cell.baseline - 2.5 * cell.size)
        canvas.rotate(angle)
        canvas.setFillColorRGB(*colour)
        canvas.setStrokeColorRGB(*colour)
        canvas.setFont("Helvetica-Bold", size)
        canvas.drawString(0, 0, "DRAFT 2026")
        if framed:
            canvas.rect(-0.2 * size, -0.2 * size, 6.3 * size, 1.1 * size)
    assert read_checked_rows(path) == ROWS
