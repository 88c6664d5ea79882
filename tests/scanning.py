"""Scans and photos of pages with known contents, for tests."""

import io

import cv2
import numpy as np
import pypdfium2
from pdfs import SALES, draw_table
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

SIZE = 440, 220
DPI = 200
TABLE_POSITION = {"left": 50, "top": 170}


def render_drawing(draw, size=SIZE, dpi=DPI):
    """The grey pixels of a page that `draw(canvas)` fills."""
    file = io.BytesIO()
    canvas = Canvas(file, pagesize=size)
    draw(canvas)
    canvas.save()
    with pypdfium2.PdfDocument(file.getvalue()) as document:
        return np.array(document[0].render(scale=dpi / 72).to_pil().convert("L"))


def render_table(rows=SALES, **style):
    return render_drawing(lambda canvas: draw_table(canvas, rows, **TABLE_POSITION, **style))


def make_rotation(pixels, degrees):
    height, width = pixels.shape
    return np.vstack([cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1), (0, 0, 1)])


def warp_image(pixels, matrix, border=255):
    return cv2.warpPerspective(
        pixels, matrix, pixels.shape[::-1], flags=cv2.INTER_CUBIC, borderValue=border
    )


def simulate_scan(pixels, degrees=1.5):
    """Skewed, blurred and noisy, on grey paper."""
    blurred = cv2.GaussianBlur(warp_image(pixels, make_rotation(pixels, degrees)), (0, 0), 0.6)
    noise = np.random.default_rng(0).normal(0, 5, pixels.shape)
    return np.clip(blurred * 0.85 + 20 + noise, 0, 255).astype(np.uint8)


def save_image(path, pixels):
    Image.fromarray(pixels).save(path, dpi=(DPI, DPI))
    return path


def paste_image(canvas, pixels, bottom=0):
    canvas.drawImage(ImageReader(Image.fromarray(pixels)), 0, bottom, *SIZE)


def get_table_rows(cells, table=1):
    """A table's values, with None where it is unresolved."""
    cells = cells.filter(table=table)
    rows = [[""] * (cells["col"].max() + 1) for _ in range(cells["row"].max() + 1)]
    for row, col, value in cells.select("row", "col", "value").iter_rows():
        rows[row][col] = value
    return rows
