"""A grid that the page's geometry contradicts has the cells in question withheld."""

import pytest

from pdfexorcist.analysis.structure.arbitration.geometry_checks import flag_contradicted_cells
from pdfexorcist.analysis.structure.grid_geometry import build_grid_geometry
from pdfexorcist.analysis.structure.oriented_page import OrientedPage
from pdfexorcist.model.geometry import enclose_boxes
from pdfexorcist.model.hypothesis import CellHypothesis, TableHypothesis

HEADER, *BODY = ["Item", "Debit", "Credit"], ["Fuel", "7.30", "4.10"], ["Rebate", "(1.38)", "2.20"]


def find_flagged_texts(layout, rows):
    """Return the flagged cells of the grid `rows`, whose words each occur once in `layout`."""
    indexes = {token.text: index for index, token in enumerate(layout.tokens)}
    cells = tuple(
        CellHypothesis(row, col, 1, 1, tuple(indexes[word] for word in text.split()))
        for row, texts in enumerate(rows)
        for col, text in enumerate(texts)
        if text
    )
    box = enclose_boxes(token.box for token in layout.tokens)
    hypothesis = TableHypothesis(source="test", box=box, cells=cells, header_rows=1)
    builder = build_grid_geometry(OrientedPage(layout), hypothesis)
    flag_contradicted_cells(builder)
    return [cell.text for cell in builder.cells if cell.ambiguity]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([HEADER, *BODY], []),
        ([HEADER, ["Fuel", "7.30 (1.38)", "4.10"], ["Rebate", "", "2.20"]], ["7.30 (1.38)"]),
        ([["Item", "", "Debit Credit"], *BODY], ["Debit Credit"]),
    ],
)
def test_joined_rows_and_headers_are_flagged(draw, rows, expected):
    with draw() as page:
        page.draw_rows(100, [HEADER, *BODY], xs=(72, 260, 330))
    assert find_flagged_texts(page.layout, rows) == expected


@pytest.mark.parametrize(("offset", "expected"), [(5, ["7.30"]), (14, [])])
def test_number_that_overlaps_a_row_is_not_a_row_of_its_own(draw, offset, expected):
    with draw() as page:
        page.draw_rows(100, [HEADER, ["Fuel", "", "4.10"]], xs=(72, 260, 330), pitch=32)
        page.draw_text(260, 132 - offset, "7.30", "right")
    rows = [HEADER, ["", "7.30", ""], ["Fuel", "", "4.10"]]
    assert find_flagged_texts(page.layout, rows) == expected
