"""Captions and footnotes."""

import pytest
from pdfs import SALES
from structure.pages import PROSE


def test_caption_and_footnotes(draw):
    with draw() as page:
        page.draw_lines(72, 30, PROSE[2:])
        page.draw_lines(72, 66, ["Table 3. Sales by region,", "in tonnes"])
        page.draw_rows(100, SALES)
        page.draw_lines(72, 200, ["* Provisional.", "Source: Harbour records."], size=8)
        page.draw_lines(72, 250, PROSE)
    (grid,) = page.detect_grids()
    assert grid.caption == "Table 3. Sales by region, in tonnes"
    assert grid.footnotes == ("* Provisional.", "Source: Harbour records.")


def test_title_inside_the_frame_is_the_caption(draw):
    with draw() as page:
        page.draw_lattice((68, 404), (50, 88))
        page.draw_text(236, 76, "Sales, March", "centre", size=18)
        page.draw_lattice((68, 200, 264, 334, 404), range(88, 185, 16))
        page.draw_rows(100, SALES)
    assert page.extract_tables() == [SALES]
    assert page.detect_grids()[0].caption == "Sales, March"


@pytest.mark.parametrize("note", ["# Provisional figures", "#p < 0.05"])
def test_short_footnote_with_number_sign(draw, note):
    with draw() as page:
        page.draw_rows(100, SALES)
        page.draw_text(72, 100 + 16 * len(SALES), note)
    assert page.detect_grids()[0].footnotes == (note,)
