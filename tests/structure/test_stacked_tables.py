"""Tables that are printed one below the other come out apart, each with its header."""

from pdfs import SALES

CONTESTS = {
    "County Auditor": [["Ada Reed", "293"], ["Ben Cole", "72"], ["Overvotes", "0"]],
    "County Clerk": [["Cy Lund", "284"], ["Di Marsh", "81"], ["Overvotes", "2"]],
    "County Sheriff": [["Ed Nash", "288"], ["Flo Park", "75"], ["Overvotes", "1"]],
}


def test_repeated_header_starts_a_table_with_its_own_caption(draw):
    with draw() as page:
        for index, (title, rows) in enumerate(CONTESTS.items()):
            page.draw_text(72, 100 + 76 * index, title)
            page.draw_rows(114 + 76 * index, [["", "TOTAL"], *rows], xs=(72, 250), pitch=14)
    grids = page.detect_grids()
    assert page.extract_tables() == [[["", "TOTAL"], *rows] for rows in CONTESTS.values()]
    assert [grid.header_rows for grid in grids] == [1, 1, 1]
    assert [grid.caption for grid in grids] == list(CONTESTS)


def test_word_that_recurs_in_the_body_starts_no_table(draw):
    rows = [list(row) for row in SALES]
    rows[1][1:] = rows[4][1:] = ["Reference"] * 3
    with draw() as page:
        page.draw_rows(100, rows)
    assert page.extract_tables() == [rows]


def test_frames_with_different_columns_are_different_tables(draw):
    order = [["Buyer", "Order", "Terms"], ["Ada Reed", "PO-17", "30 days"]]
    with draw() as page:
        page.draw_rows(100, order, xs=(72, 190, 300), align="left")
        page.draw_lattice([68, 186, 296, 410], [88, 104, 120])
        page.draw_rows(144, SALES)
        page.draw_lattice([68, 200, 280, 350, 410], range(132, 229, 16))
    assert page.extract_tables() == [order, SALES]


def test_captioned_listing_is_no_table(draw):
    rows = [["SELECT", "name, stock"], ["FROM", "depots"], ["WHERE", "stock > 0"], ["LIMIT", "10"]]
    with draw() as page:
        page.draw_text(72, 100, "Listing 2: Depots that hold stock")
        page.draw_rows(114, rows, xs=(72, 140), align="left", pitch=12, font="Courier")
    assert page.detect_grids() == ()
