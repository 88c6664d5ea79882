"""Test pages drawn in top-left coordinates, and the grids detected on them."""

from contextlib import contextmanager

from pdfs import HEIGHT, create_pdf

from pdfexorcist.analysis.structure.finder import find_grids
from pdfexorcist.analysis.text_layer.parser import parse_page
from pdfexorcist.document.source import Source

PROSE = [
    "The harbour handled more cargo than in any year since the new quay",
    "opened, and most of the growth came from grain and timber, while the",
    "trade in fuel fell for the third year running as the refinery closed one",
    "of its two lines and sent the rest of its output inland by rail.",
]


class PageCanvas:
    def __init__(self, canvas):
        self.canvas = canvas

    def draw_text(self, x, y, text, align="left", font="Helvetica", size=10):
        self.canvas.setFont(font, size)
        draw = {"left": "drawString", "right": "drawRightString", "centre": "drawCentredString"}
        getattr(self.canvas, draw[align])(x, HEIGHT - y, text)

    def draw_lines(self, x, y, lines, pitch=12, **style):
        for index, line in enumerate(lines):
            self.draw_text(x, y + pitch * index, line, **style)

    def draw_rows(self, y, rows, xs=(72, 260, 330, 400), pitch=16, align="right", **style):
        """Labels start at the first x; the other cells are aligned on theirs."""
        for index, row in enumerate(rows):
            for col, (x, text) in enumerate(zip(xs, row, strict=False)):
                self.draw_text(x, y + pitch * index, text, align if col else "left", **style)

    def draw_horizontal_ruling(self, y, x0=68, x1=404):
        self.canvas.line(x0, HEIGHT - y, x1, HEIGHT - y)

    def draw_vertical_ruling(self, x, top, bottom):
        self.canvas.line(x, HEIGHT - top, x, HEIGHT - bottom)

    def draw_lattice(self, xs, ys):
        self.canvas.grid(list(xs), [HEIGHT - y for y in ys])

    def draw_fill(self, x0, top, x1, bottom, grey=0.85):
        self.canvas.setFillGray(grey)
        self.canvas.rect(x0, HEIGHT - bottom, x1 - x0, bottom - top, stroke=0, fill=1)
        self.canvas.setFillGray(0)

    @property
    def layout(self):
        return parse_page(Source(path=self.path, kind="pdf", page_count=1), 1).layout

    def detect_grids(self, **options):
        return self.finder(self.layout, **options)

    def extract_tables(self, **options):
        return [get_texts(grid) for grid in self.detect_grids(**options)]


@contextmanager
def open_test_page(path, finder=find_grids):
    with create_pdf(path) as canvas:
        page = PageCanvas(canvas)
        page.path, page.finder = path, finder
        yield page


def get_texts(grid):
    rows = [[""] * grid.n_cols for _ in range(grid.n_rows)]
    for cell in grid.cells:
        rows[cell.row][cell.col] = cell.text
    return rows


def get_spans(grid):
    return {c.text: (c.row_span, c.col_span) for c in grid.cells if c.row_span * c.col_span > 1}
