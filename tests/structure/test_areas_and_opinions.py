"""Areas and columns from the user, and opinions from plugins."""

from pdfs import SALES
from structure.pages import get_spans, get_texts

from pdfexorcist import Box, TableOpinion


def test_area_defines_the_only_table(draw):
    with draw() as page:
        page.draw_rows(100, SALES)
        page.draw_rows(300, SALES)
    assert page.extract_tables(area=[Box(60, 88, 335, 136)]) == [[row[:3] for row in SALES[:3]]]


def test_explicit_columns_replace_inferred_columns(draw):
    with draw() as page:
        page.draw_rows(
            100,
            [["Code Name", "Count"], ["A1 Alder", "5"], ["B2 Birch", "7"], ["C3 Cedar", "9"]],
            font="Courier",
        )
    assert page.extract_tables()[0][1] == ["A1 Alder", "5"]
    assert page.extract_tables(columns=[88, 200])[0][1] == ["A1", "Alder", "5"]


def find_ambiguous_texts(page, columns):
    (grid,) = page.detect_grids(
        opinions={"plugin": [TableOpinion(box=Box(60, 88, 410, 190), columns=columns)]}
    )
    return [cell.text for cell in grid.cells if cell.ambiguity]


def test_wide_gap_overrides_conflicting_opinion(draw):
    with draw() as page:
        page.draw_rows(100, SALES)
    assert find_ambiguous_texts(page, [200]) == []


def test_explicit_column_edge_does_not_split_word(draw):
    with draw() as page:
        page.draw_rows(100, SALES)
    (grid,) = page.detect_grids(columns=[200, 258, 350])
    assert get_texts(grid) == SALES
    assert (grid.header_rows, get_spans(grid)) == (1, {})
