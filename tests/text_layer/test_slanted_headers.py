"""Slanted column headers are tokens. The slanted labels of a chart's axis are not."""

import pytest
from pdfs import SALES, create_pdf, draw_table
from tampered_pdfs import parse_first_page

HEADERS = ["Sown area", "Stored grain", "Sold"]


def write_slanted_labels(path, angle, method):
    with create_pdf(path) as canvas:
        draw_table(canvas, SALES[1:])
        for index, header in enumerate(HEADERS):
            canvas.saveState()
            canvas.translate(228 + 70 * index, 704 if angle < 0 or method == "drawString" else 730)
            canvas.rotate(angle)
            getattr(canvas, method)(0, 0, header)
            canvas.restoreState()
    return [token for token in parse_first_page(path).layout.tokens if token.turn]


@pytest.mark.parametrize(
    ("angle", "method"), [(45, "drawString"), (70, "drawString"), (-45, "drawRightString")]
)
def test_slanted_header_is_above_its_column(tmp_path, angle, method):
    tokens = write_slanted_labels(tmp_path / "t.pdf", angle, method)
    columns = [(token.text, int((token.box.centre[0] - 192) // 70)) for token in tokens]
    assert sorted(columns) == [("Sold", 2), ("Sown", 0), ("Stored", 1), ("area", 0), ("grain", 1)]


def test_labels_aligned_at_their_upper_end_are_not_tokens(tmp_path):
    assert write_slanted_labels(tmp_path / "t.pdf", 45, "drawRightString") == []
