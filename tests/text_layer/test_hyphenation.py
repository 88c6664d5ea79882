"""A line-break hyphen is removed only if the document spells the word without it."""

import pytest
from pdfs import create_pdf

from pdfexorcist.analysis.text_layer.hyphenation import remove_line_break_hyphens
from pdfexorcist.analysis.text_layer.parser import parse_page
from pdfexorcist.document.source import Source
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.grid import GridCell


@pytest.mark.parametrize(
    ("page_texts", "expected"),
    [
        (["They Recover slowly.", ""], "Costs recovered or recover"),
        (["", "They recover slowly."], "Costs recovered or recover"),
        (["They re-cover sofas.", "They recover slowly."], "Costs recovered or re-cover"),
        (["They recover and re-cover.", ""], "Costs recovered or re-cover"),
        (["No evidence.", "None."], "Costs recovered or re-cover"),
    ],
)
def test_nearest_spelling_decides(tmp_path, page_texts, expected):
    with create_pdf(path := tmp_path / "t.pdf") as canvas:
        canvas.drawString(72, 700, "Costs recovered or re-")
        canvas.drawString(72, 686, "cover")
        for text in page_texts:
            canvas.drawString(72, 400, text)
            canvas.showPage()
    source, spaces = Source(path, "pdf", 2), (False, True, True, True, False)
    cell = GridCell(
        0, 0, 1, 1, Box(0, 0, 1, 1), (0, 1, 2, 3, 4), spaces, "Costs recovered or re-cover"
    )
    assert remove_line_break_hyphens(source, 1, parse_page(source, 1).layout, cell) == expected
