"""Drawing primitives in points from the top left, and their serialisation as a PDF page."""

import io
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache

from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas

BLACK = (0.0, 0.0, 0.0)
WHITE = (1.0, 1.0, 1.0)
ASCENT_EM = 0.78
DESCENT_EM = 0.2

# Regular, bold, italic and bold italic faces.
FACES = {
    "sans": ("Helvetica", "Helvetica-Bold", "Helvetica-Oblique", "Helvetica-BoldOblique"),
    "serif": ("Times-Roman", "Times-Bold", "Times-Italic", "Times-BoldItalic"),
    "mono": ("Courier", "Courier-Bold", "Courier-Oblique", "Courier-BoldOblique"),
    "chinese": ("STSong-Light",) * 4,
    "korean": ("HYSMyeongJo-Medium",) * 4,
}
CJK_FAMILIES = ("chinese", "korean")
# How much wider the euro sign is in PDFium's substitute fonts than in the standard metrics.
EURO_EXCESS_EM = dict(
    zip(
        FACES["sans"] + FACES["serif"],
        (0.11, 0.17, 0.11, 0.17, 0.22, 0.22, 0.07, 0.23),
        strict=True,
    )
)


@cache
def load_face(face):
    if face in (FACES[family][0] for family in CJK_FAMILIES):
        pdfmetrics.registerFont(UnicodeCIDFont(face))
    return pdfmetrics.getFont(face)


@lru_cache(maxsize=100_000)
def measure_em(text, face):
    return load_face(face).stringWidth(text, 1) + EURO_EXCESS_EM.get(face, 0) * text.count("€")


@dataclass(frozen=True, slots=True)
class Font:
    family: str
    size: float
    is_bold: bool = False
    is_italic: bool = False
    horizontal_scale: float = 1.0
    character_spacing_em: float = 0.0
    word_spacing_em: float = 0.0
    color: tuple = BLACK

    @property
    def face(self):
        return FACES[self.family][self.is_bold + 2 * self.is_italic]

    def measure_text(self, text):
        """Return the advance width of `text` in points."""
        spacing = self.character_spacing_em * len(text) + self.word_spacing_em * text.count(" ")
        return (measure_em(text, self.face) + spacing) * self.size * self.horizontal_scale

    def derive_font(self, scale=1.0, **changes):
        return replace(self, size=self.size * scale, **changes)


@dataclass(slots=True)
class Run:
    """One string. A rotated run reads upwards from (`x`, `baseline`)."""

    x: float
    baseline: float
    text: str
    font: Font
    is_rotated: bool = False
    is_script: bool = False  # A superscript or subscript, part of the word before it.

    @property
    def box(self):
        width = self.font.measure_text(self.text)
        ascent, descent = ASCENT_EM * self.font.size, DESCENT_EM * self.font.size
        if self.is_rotated:
            return self.x - ascent, self.baseline - width, self.x + descent, self.baseline
        return self.x, self.baseline - ascent, self.x + width, self.baseline + descent


@dataclass(slots=True)
class Shape:
    """A polyline, or a rectangle given by two opposite corners."""

    points: list
    is_rectangle: bool = False
    fill: tuple | None = None
    stroke: tuple | None = None
    line_width: float = 0.5
    is_dashed: bool = False
    is_image: bool = False


@dataclass(slots=True)
class Block:
    """Runs in drawing order, shapes, and the labelled cells of each table among them."""

    width: float = 0.0
    height: float = 0.0
    runs: list = field(default_factory=list)
    shapes: list = field(default_factory=list)
    tables: list = field(default_factory=list)

    def add_text(self, x, baseline, text, font, anchor=0.0):
        """Add a run with the fraction `anchor` of its width to the left of `x`."""
        self.runs.append(Run(x - anchor * font.measure_text(text), baseline, text, font))

    def add_line(self, x0, y0, x1, y1, line_width=0.5, color=BLACK, is_dashed=False):
        self.shapes.append(Shape([(x0, y0), (x1, y1)], False, None, color, line_width, is_dashed))

    def add_rectangle(self, x0, top, x1, bottom, fill=None, stroke=None, line_width=0.5):
        self.shapes.append(Shape([(x0, top), (x1, bottom)], True, fill, stroke, line_width))

    def add_image(self, x0, top, x1, bottom):
        self.shapes.append(Shape([(x0, top), (x1, bottom)], is_image=True))

    def add_rounded_frame(self, x0, top, x1, bottom, radius, fill=None):
        """Add an octagon, which a reader of paths classifies as it does a rounded rectangle."""
        points = [
            (x0 + radius, top), (x1 - radius, top), (x1, top + radius), (x1, bottom - radius),
            (x1 - radius, bottom), (x0 + radius, bottom), (x0, bottom - radius),
            (x0, top + radius), (x0 + radius, top),
        ]  # fmt: skip
        self.shapes.insert(0, Shape(points, fill=fill, stroke=None if fill else BLACK))

    def add_block(self, other, x, y):
        """Move the contents of `other` into this block, translated by (`x`, `y`)."""
        for run in other.runs:
            run.x += x
            run.baseline += y
        for shape in other.shapes:
            shape.points = [(px + x, py + y) for px, py in shape.points]
        for cells in other.tables:
            for cell in cells:
                x0, top, x1, bottom = cell["box"]
                cell["box"] = [x0 + x, top + y, x1 + x, bottom + y]
        self.runs += other.runs
        self.shapes += other.shapes
        self.tables += other.tables
        self.width = max(self.width, x + other.width)
        self.height = max(self.height, y + other.height)

    def append_block(self, other, gap=0.0, x=0.0):
        self.add_block(other, x, self.height + gap)


def get_bounding_box(runs):
    left, top, right, bottom = zip(*(run.box for run in runs), strict=True)
    return [min(left), min(top), max(right), max(bottom)]


def sort_by_line(runs):
    return sorted(runs, key=lambda run: (round(run.baseline / 2), run.x))


def format_shape(shape, page_height):
    """Return the content-stream operators that paint `shape`."""
    if shape.is_image:
        (x0, top), (x1, bottom) = shape.points
        matrix = f"{x1 - x0:.2f} 0 0 {bottom - top:.2f} {x0:.2f} {page_height - bottom:.2f}"
        return f"q {matrix} cm BI /W 2 /H 2 /CS /G /BPC 8 /F /AHx ID E8DCDCE8> EI Q"
    operators = []
    if shape.fill:
        operators.append("{:.2f} {:.2f} {:.2f} rg".format(*shape.fill))
    if shape.stroke:
        operators.append("{:.2f} {:.2f} {:.2f} RG".format(*shape.stroke))
        operators.append(f"{shape.line_width:.2f} w [{'1 1.5' if shape.is_dashed else ''}] 0 d")
    if shape.is_rectangle:
        (x0, top), (x1, bottom) = shape.points
        operators.append(f"{x0:.2f} {page_height - bottom:.2f} {x1 - x0:.2f} {bottom - top:.2f} re")
    else:
        for index, (x, y) in enumerate(shape.points):
            operators.append(f"{x:.2f} {page_height - y:.2f} {'l' if index else 'm'}")
    operators.append("b" if shape.fill and shape.stroke else "f" if shape.fill else "S")
    return " ".join(operators)


def write_pdf(page):
    """Return a one-page PDF of the block `page`, with the shapes under the text."""
    output = io.BytesIO()
    canvas = Canvas(output, (page.width, page.height), pageCompression=0, invariant=1)
    canvas.saveState()
    canvas.addLiteral("\n".join(format_shape(shape, page.height) for shape in page.shapes))
    canvas.restoreState()
    text = canvas.beginText()
    font = None
    for run in page.runs:
        if run.font != font:
            font = run.font
            load_face(font.face)
            text.setFont(font.face, font.size)
            text.setFillColorRGB(*font.color)
            text.setCharSpace(font.character_spacing_em * font.size)
            text.setWordSpace(font.word_spacing_em * font.size)
        scale = font.horizontal_scale
        matrix = (0, scale, -1, 0) if run.is_rotated else (scale, 0, 0, 1)
        text.setTextTransform(*matrix, run.x, page.height - run.baseline)
        text.textLine(run.text)
    canvas.drawText(text)
    canvas.showPage()
    canvas.save()
    return output.getvalue()
