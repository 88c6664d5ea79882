"""Title and note rows inside a table's frame are kept when the grid leaves them out."""

from pdfexorcist.analysis.structure.captions import attach_captions
from pdfexorcist.analysis.structure.oriented_page import OrientedPage
from pdfexorcist.analysis.structure.prose import ProseDetector
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.grid import Grid
from pdfexorcist.model.layout import Layout, Ruling, Token

TEXTS = {
    100: "Outside.",
    120: "Sales.",
    140: "North",
    160: "South",
    180: "Provisional",
    200: "Next",
}


def describe_grid(rulings):
    tokens = tuple(Token(text, Box(76, y, 120, y + 10), 10) for y, text in TEXTS.items())
    page = OrientedPage(Layout(width=612, height=792, tokens=tokens, rulings=rulings))
    grid = Grid(box=Box(72, 135, 300, 175), cells=(), n_rows=2, n_cols=1, header_rows=0)
    (described,) = attach_captions([grid], page, ProseDetector(page))
    return described.caption, described.footnotes


def test_framed_lines_become_caption_and_footnote():
    frame = tuple(Ruling(Box(x, 115, x + 0.5, 195)) for x in (72, 300))
    assert describe_grid(frame) == ("Sales.", ("Provisional",))
    assert describe_grid(()) == ("", ())
