"""Dewarping and segmentation of a page, without an OCR engine."""

from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pdfs import draw_table
from PIL import Image
from scanning import DPI, make_rotation, render_drawing, render_table, simulate_scan, warp_image

from pdfexorcist import PageImage
from pdfexorcist.analysis.raster.dewarping import Pose, build_warp
from pdfexorcist.analysis.raster.preprocessing import preprocess_page
from pdfexorcist.analysis.raster.warp import Warp
from pdfexorcist.consensus.ocr_validation import is_struck_out
from pdfexorcist.model.raster import PreprocessedPage

SCALE = DPI / 72
ROWS = [
    [f"Hillside plot {row}", *(f"{row * 137 + col * 59 + 1000}" for col in range(4))]
    for row in range(18)
]


def preprocess(pixels, scale=SCALE):
    return preprocess_page(PageImage(Image.fromarray(np.ascontiguousarray(pixels)), scale))


@pytest.fixture(scope="module")
def page():
    return render_drawing(lambda c: draw_table(c, ROWS, left=70, top=410, rules="none"), (540, 480))


def assert_is_the_table(scan):
    """18 level rows of 5, with the numbers flush right in upright columns."""
    assert len(scan.lines) == 18 * 5
    rows = [sorted(scan.lines[i : i + 5], key=lambda line: line.x0) for i in range(0, 90, 5)]
    assert all(row[0].box.width > 1.5 * row[1].box.width for row in rows)
    assert np.ptp([[line.baseline for line in row] for row in rows], axis=1).max() < 1.5
    assert np.ptp([[line.x1 for line in row[1:]] for row in rows], axis=0).max() < 3


@pytest.mark.parametrize("degrees", [0, 2.5, -9])
def test_skew(page, degrees):
    assert_is_the_table(preprocess(simulate_scan(page, degrees)))


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_orientation(page, quarters):
    scan = preprocess(np.rot90(simulate_scan(page), -quarters))
    assert_is_the_table(scan)
    assert scan.is_upright
    assert Warp(np.array(scan.mesh)).turn == quarters


def test_photo_with_perspective_shadow_and_textured_border(page):
    height, width = page.shape
    corners = np.float32([(0, 0), (1, 0), (1, 1), (0, 1)])
    projected = np.float32([(0.16, 0.1), (0.86, 0.06), (0.95, 0.9), (0.05, 0.94)])
    matrix = cv2.getPerspectiveTransform(
        *(c * np.float32((width, height)) for c in (corners, projected))
    )
    texture = cv2.resize(
        np.random.default_rng(0).normal(60, 18, (height // 6, width // 60)), (width, height)
    )
    is_on_page = warp_image(np.ones_like(page), matrix, 0) > 0
    photo = np.where(is_on_page, warp_image(page, matrix) * 0.8 + 20, texture) * np.linspace(
        1, 0.6, width
    )
    scan = preprocess(photo.clip(0, 255).astype(np.uint8))
    words = tuple(line for line in scan.lines if line.baseline_letter_count > 2)
    assert_is_the_table(replace(scan, lines=words))
    assert len(scan.lines) - len(words) < 10


def test_curved_page(page):
    y, x = np.indices(page.shape, np.float32)
    sag = 50 * (1 - x / x.max()) ** 3 * (1 - 2 * y / y.max()) + 14 * np.sin(3 * x / x.max())
    assert_is_the_table(preprocess(cv2.remap(page, x, y + sag, cv2.INTER_LINEAR, borderValue=255)))


def test_small_text_is_enlarged(page):
    scan = preprocess(
        cv2.resize(page, None, fx=0.55, fy=0.55, interpolation=cv2.INTER_AREA), 0.55 * SCALE
    )
    assert_is_the_table(scan)
    assert np.median([line.cap for line in scan.lines]) * scan.scale > 20


def test_boxes_map_back_to_the_original(page):
    scan = preprocess(simulate_scan(page, 4))
    last = max(scan.lines[-5:], key=lambda line: line.x1)
    (box,) = Warp(np.array(scan.mesh)).map_boxes_to_original([last.bounds.to_pixels(scan.scale)])
    rows, columns = np.nonzero(page[-round(84 * SCALE) - 45 :, -round(110 * SCALE) :] < 128)
    centre = (
        np.array([columns.min() + columns.max(), rows.min() + rows.max()]) / 2
        + page.shape[::-1]
        - (round(110 * SCALE), round(84 * SCALE) + 45)
    )
    assert box.centre == pytest.approx((make_rotation(page, 4) @ (*centre, 1))[:2] / SCALE, abs=1)


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.floats(-0.3, 0.3), st.floats(-0.1, 0.1), st.floats(-0.1, 0.1), st.floats(1, 2))
def test_warp_and_its_inverse_cancel(angle, shear, taper, zoom):
    pose = Pose(np.array([300.0, 200.0]), np.array([250.0, 150.0]), angle, None, shear, taper)
    warp, points = (
        build_warp(pose, (400, 600), zoom),
        np.array([(40.0, 30.0), (310, 220), (580, 390)]),
    )
    assert warp.to_original(warp.to_dewarped(points)) == pytest.approx(points, abs=0.01)


def test_rulings_are_detected_and_removed():
    scan = preprocess(simulate_scan(render_table()))
    horizontals = [ruling for ruling in scan.drawings.rulings if ruling.horizontal]
    assert (len(horizontals), len(scan.drawings.rulings) - len(horizontals), len(scan.lines)) == (
        7,
        5,
        24,
    )
    cleaned = cv2.imdecode(np.frombuffer(scan.cleaned_png, np.uint8), cv2.IMREAD_GRAYSCALE)
    assert all(
        cleaned[round(ruling.box.centre[1] * scan.scale)].min() > 200 for ruling in horizontals
    )


def test_interrupted_ruling_is_extended():
    pixels = render_table(rules="booktabs")
    x = round(245 * SCALE)
    for top, bottom in ((50, 90), (125, 158)):
        pixels[round(top * SCALE) : round(bottom * SCALE), x : x + 2] = 0
    (vertical,) = (
        ruling for ruling in preprocess(pixels).drawings.rulings if not ruling.horizontal
    )
    assert vertical.box.height == pytest.approx(108, rel=0.06)


def test_light_text_on_dark_fill_is_inverted():
    def draw(canvas):
        draw_table(canvas, ROWS[:5], left=20, top=150, rules="none")
        canvas.rect(20, 150, 400, 20, fill=1)
        canvas.setFillGray(1)
        canvas.drawString(24, 156, "2468")

    scan = preprocess(simulate_scan(render_drawing(draw)))
    assert len(scan.lines) == 26
    assert [mark.shape for mark in scan.lines[0].components] == ["letter"] * 4


def get_first_line(draw):
    def with_table(canvas):
        draw_table(canvas, ROWS[:5], left=20, top=150, rules="none")
        draw(canvas)

    scan = preprocess(simulate_scan(render_drawing(with_table)))
    return scan, scan.lines[0]


def get_shapes(draw):
    return " ".join(mark.shape for mark in get_first_line(draw)[1].components).replace(
        "letter", "8"
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-2.5", "dash 8 point 8"),
        ("3,605", "8 comma 8 8 8"),
        ("9·38", "8 dot 8 8"),
        ("20*", "8 8 raised"),
        ("20²", "8 raised_end"),
        ("– –", "dash dash"),
        ("20 . . . . . . . .", "8 8"),
    ],
)
def test_component_classes(text, expected):
    assert get_shapes(lambda canvas: canvas.drawString(100, 170, text)) == expected


def test_faint_minus_is_detected():
    def draw(canvas):
        canvas.drawString(100, 170, "25")
        canvas.setFillGray(0.72)
        canvas.rect(94, 172.6, 4.5, 1, stroke=0, fill=1)

    assert get_shapes(draw) == "dash 8 8"


@pytest.mark.parametrize("overhang", [0, 90])
def test_strike_through_is_detected(overhang):
    def draw(canvas):
        canvas.drawString(100, 170, "2580")
        canvas.setLineWidth(0.6)
        canvas.line(100 - overhang, 173.4, 122 + overhang, 173.4)

    scan, line = get_first_line(draw)
    assert line.components[0].shape == "struck" or is_struck_out(line, scan.drawings.rulings)
    assert not any(is_struck_out(other, scan.drawings.rulings) for other in scan.lines[-25:])


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (600, 400)])
def test_blank_page_has_no_lines(shape):
    scan = preprocess(simulate_scan(np.full(shape, 255, np.uint8)))
    assert scan is None or not scan.lines


def test_serialization_round_trip():
    scan = preprocess(simulate_scan(render_table()))
    assert PreprocessedPage.from_bytes(scan.to_bytes()) == scan


def test_faint_crease_through_decimal_points_is_no_ruling():
    def draw(canvas):
        draw_table(canvas, [[row[0], "44.00%"] for row in ROWS[:7]], left=20, top=190, rules="none")

    pixels = render_drawing(draw)
    line = max(preprocess(pixels).lines, key=lambda line: line.x0)
    x = np.flatnonzero((pixels < 128).any(axis=0))[-1] - round(21 * SCALE)
    pixels[40:-40, x : x + 2] = np.minimum(pixels[40:-40, x : x + 2], 205)
    scan = preprocess(pixels)
    assert not scan.drawings.rulings
    widths = [other.box.width for other in scan.lines if other.x0 > line.x0 - 20]
    assert widths == pytest.approx([line.box.width] * 7, abs=1.5)


def test_column_of_digits_is_not_vertical_text():
    def draw(canvas):
        draw_table(canvas, ROWS[:5], left=20, top=150, rules="none")
        canvas.setFont("Helvetica", 10)
        for row, digit in enumerate("8056938"):
            canvas.drawString(420, 180 - 9 * row, digit)

    assert not preprocess(render_drawing(draw)).patches


def test_bold_lines_are_marked():
    def draw(canvas):
        draw_table(canvas, ROWS[:5], left=20, top=150, rules="none")
        canvas.setFont("Helvetica-Bold", 10)
        canvas.drawString(24, 170, "Total 2468")

    flags = [line.is_bold for line in preprocess(simulate_scan(render_drawing(draw))).lines]
    assert flags[0]
    assert not any(flags[-20:])


def test_typewritten_number_is_one_line():
    def draw(canvas):
        canvas.setFont("Courier", 12)
        for row in range(6):
            canvas.drawString(40, 180 - 20 * row, "1,141,111.1    1,103.41", charSpace=0.5)

    assert [len(line.components) for line in preprocess(render_drawing(draw)).lines].count(11) == 6


def test_faint_rulings_of_a_tight_grid_are_kept():
    def draw(canvas):
        canvas.setFont("Helvetica", 10)
        canvas.setStrokeGray(0.7)
        canvas.setLineWidth(0.6)
        for x in range(40, 300, 29):
            canvas.line(x, 40, x, 190)
            for y in range(46, 185, 12):
                canvas.drawString(x + 2, y, "0.898")

    assert len(preprocess(render_drawing(draw)).drawings.rulings) == 9


def test_lines_are_in_reading_order(page):
    lines = preprocess(simulate_scan(page)).lines
    assert [line.x0 > previous.x0 for previous, line in pairwise(lines)] == [
        index % 5 > 0 for index in range(1, 90)
    ]


def test_only_the_lines_that_the_image_edge_cuts_are_truncated(page):
    rows, columns = np.nonzero(page < 128)
    cropped = page[rows.min() - 2 : rows.max() + 3, columns.min() - 2 : columns.max() + 3]
    assert preprocess(cropped).truncated_boxes == ()
    scan = preprocess(cropped[:, :-9])
    truncated = [
        index
        for index, line in enumerate(scan.lines)
        if any(component.box in scan.truncated_boxes for component in line.components)
    ]
    assert truncated == list(range(4, 90, 5))


def test_gap_between_a_dark_header_and_the_image_edge_is_not_text():
    def draw(canvas):
        canvas.setFillGray(0.3)
        canvas.rect(2, 78, 196, 20, stroke=0, fill=1)
        canvas.setFont("Helvetica", 10)
        for row, y in enumerate((85, 62, 44, 26, 8)):
            canvas.setFillGray(0 if row else 1)
            canvas.drawString(8, y, "Hillside")
            canvas.drawString(120, y, "Harvest")

    assert len(preprocess(render_drawing(draw, (200, 100), 72), 1).lines) == 10


def test_small_word_of_x_height_letters_has_the_cap_height_of_its_row():
    rows = [["Hillside 1204", "none", "3506"]] * 6
    pixels = render_drawing(lambda c: draw_table(c, rows, left=50, top=170, rules="none"), dpi=72)
    caps = [line.cap for line in preprocess(pixels, 1).lines]
    assert len(caps) == 18
    assert min(caps) > 0.87 * max(caps)
