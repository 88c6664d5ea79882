"""Tables with one tampered cell, in many styles, and their render check results."""

from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pypdf
import reportlab
from pdfs import create_pdf, draw_table
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject
from reportlab.pdfbase.pdfmetrics import registerFont, stringWidth
from reportlab.pdfbase.ttfonts import TTFont

from pdfexorcist.analysis.structure.finder import find_grids
from pdfexorcist.analysis.text_layer.parser import parse_page
from pdfexorcist.analysis.text_layer.render_check.cells import check_cells
from pdfexorcist.document.source import Source
from pdfexorcist.model.render_finding import RenderFinding

for name in ("Vera", "VeraBI"):
    registerFont(TTFont(name, str(Path(reportlab.__file__).parent / "fonts" / f"{name}.ttf")))

ROWS = [
    ["District", "Sown", "Harvested", "Stored"],
    ["Alder", "81,689", "30,123", "31,658"],
    ["Birch", "42,457", "72,065", "9,635"],
    ["Cedar", "18,024", "57,529", "46,730"],
    ["Hazel", "1,111", "907", "88,747"],
    ["Maple", "64,906", "12,987", "5,324"],
]
TARGET = 2, 2
VALUE = ROWS[2][2]


class Style(NamedTuple):
    font: str = "Helvetica"
    size: float = 10
    rules: str = "grid"
    banded: bool = False
    rotated: bool = False

    def __str__(self):
        return "-".join(map(str, self))


STYLES = [
    Style(),
    Style("Times-Roman", 5, "booktabs"),
    Style("Courier-Bold", 14, "none"),
    Style("Vera", 8, "booktabs", banded=True),
    Style("VeraBI", 7, "grid", rotated=True),
]


class TargetCell(NamedTuple):
    """The position of the tampered value, in user space."""

    canvas: object
    left: float
    right: float
    baseline: float
    size: float

    def draw_text(self, text=VALUE, shift=0, **options):
        self.canvas.drawRightString(self.right + shift * self.size, self.baseline, text, **options)

    def get_rectangle(self, margin=0.1):
        """Return (x, y, width, height) with `margin` ems around the value."""
        padding = margin * self.size
        width = self.right - self.left + 2 * padding
        return (
            self.left - padding,
            self.baseline - 0.2 * self.size - padding,
            width,
            self.size + 2 * padding,
        )

    def draw_rectangle(self, grey=0, box=None):
        self.canvas.saveState()
        self.canvas.setFillGray(grey)
        self.canvas.rect(*(box or self.get_rectangle()), stroke=0, fill=1)
        self.canvas.restoreState()

    def draw_line(self, x0, y0, x1, y1, width=0.06):
        """Coordinates and `width` are in ems, from the left end of the value's baseline."""
        self.canvas.setLineWidth(width * self.size)
        ends = (self.left + x * self.size for x in (x0, x1))
        start, end = zip(ends, (self.baseline + y * self.size for y in (y0, y1)), strict=True)
        self.canvas.line(*start, *end)

    @property
    def width_em(self):
        return (self.right - self.left) / self.size


def replace_target(text):
    return [
        [text if (r, c) == TARGET else v for c, v in enumerate(row)] for r, row in enumerate(ROWS)
    ]


@contextmanager
def create_tampered_pdf(path, style=STYLES[0], rows=None):
    """Draw `rows`, by default with the target cell blank, and yield that `TargetCell`."""
    size, pitch = style.size, 1.9 * style.size
    widths = [7.5 * size] * 4
    with create_pdf(path) as canvas:
        if style.rotated:
            canvas.transform(0, 1, -1, 0, 760, 0)
        if style.banded:
            canvas.setFillGray(0.88)
            for row in (2, 4):
                canvas.rect(72, 700 - pitch * (row + 1), sum(widths), pitch, stroke=0, fill=1)
            canvas.setFillGray(0)
        options = {"font": style.font, "size": size, "rules": style.rules}
        anchors = draw_table(
            canvas, rows or replace_target(""), widths=widths, pitch=pitch, **options
        )
        right, baseline = anchors[TARGET]
        yield TargetCell(
            canvas, right - stringWidth(VALUE, style.font, size), right, baseline, size
        )


@contextmanager
def edit_pdf(path):
    writer = pypdf.PdfWriter(clone_from=path)
    yield writer
    writer.write(path)


def build_dictionary(**entries):
    return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})


def remap_fonts(path, changes):
    """Give every font a ToUnicode map that is the identity on ASCII except for `changes`."""
    pairs = [
        f"<{code:02X}> <{changes.get(chr(code), chr(code)).encode('utf-16-be').hex()}>"
        for code in range(32, 127)
    ]
    stream = DecodedStreamObject()
    stream.set_data(
        "/CIDInit /ProcSet findresource begin 12 dict begin begincmap /CMapName /Map def "
        "1 begincodespacerange <00> <FF> endcodespacerange "
        f"{len(pairs)} beginbfchar {' '.join(pairs)} endbfchar endcmap end end".encode()
    )
    with edit_pdf(path) as writer:
        for font in writer.pages[0]["/Resources"]["/Font"].values():
            font.get_object()[NameObject("/ToUnicode")] = writer._add_object(stream)


def parse_first_page(path):
    return parse_page(Source(path, "pdf", 1), 1)


def read_checked_rows(path):
    """Return the page's only table as rows of text, with the finding for each withheld cell."""
    page = parse_first_page(path)
    (grid,) = grids = find_grids(page.layout)
    findings = check_cells(Source(path, "pdf", 1), page, grids)
    rows = [[""] * grid.n_cols for _ in range(grid.n_rows)]
    for cell_id, cell in grid.cells_by_id.items():
        finding = findings.get(cell_id, RenderFinding())
        text = "−" * finding.drawn_minus + (finding.corrected_text or cell.text)
        rows[cell.row][cell.col] = finding if finding.reason else text
    return rows
