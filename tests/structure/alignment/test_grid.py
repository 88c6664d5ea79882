"""Rows, columns and spans."""

import pytest
from pdfs import SALES
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from structure.pages import get_spans, get_texts


def test_blank_cells_do_not_shift_columns(draw):
    rows = [SALES[0], ["North", "", "1,310", ""], ["South", "987", "", "966"], *SALES[3:]]
    with draw() as page:
        page.draw_rows(100, rows)
    assert page.extract_tables() == [rows]


def test_left_aligned_headers_over_right_aligned_numbers(draw):
    with draw() as page:
        page.draw_rows(100, SALES[:1], xs=(72, 200, 270, 340), align="left")
        page.draw_rows(116, SALES[1:])
    assert page.extract_tables() == [SALES]


@pytest.mark.parametrize("number_y", [132, 138, 144], ids=["top", "middle", "bottom"])
def test_wrapped_label_is_one_cell(draw, number_y):
    with draw() as page:
        page.draw_rows(100, SALES[:2])
        page.draw_lines(72, 132, ["South and the islands of", "the outer bay"])
        page.draw_rows(number_y, [["", *SALES[2][1:]]])
        page.draw_rows(160, SALES[3:])
    assert page.extract_tables()[0][2] == ["South and the islands of the outer bay", *SALES[2][1:]]
    assert len(page.extract_tables()[0]) == len(SALES)


def test_section_title_is_not_the_start_of_a_wrapped_label(draw):
    with draw() as page:
        page.draw_rows(100, [SALES[0], ["Smoking"]])
        page.draw_rows(
            132,
            [["never", "1", "2", "3"], ["formerly, but not this year", "4", "5", "6"]],
            xs=(82, 260, 330, 400),
        )
    assert [row[0] for row in page.extract_tables()[0]] == [
        "Region",
        "Smoking",
        "never",
        "formerly, but not this year",
    ]


def test_multiple_rows_in_one_ruled_band(draw):
    with draw() as page:
        page.draw_lattice((68, 200, 264, 334, 404), (88, 104, 168, 184))
        page.draw_rows(100, SALES)
    assert page.extract_tables() == [SALES]


def test_lines_in_a_ruled_box_are_one_cell(draw):
    with draw() as page:
        page.draw_lattice((68, 160, 404), (88, 104, 136, 168))
        page.draw_rows(100, [["Term", "Meaning"]], xs=(72, 164), align="left")
        for y, term, lines in (
            (116, "Berth", ["A place to moor", "Charged by the day"]),
            (148, "Draught", ["Depth of the hull", "In metres"]),
        ):
            page.draw_text(72, y, term)
            page.draw_lines(164, y, lines)
    assert page.extract_tables()[0][1:] == [
        ["Berth", "A place to moor Charged by the day"],
        ["Draught", "Depth of the hull In metres"],
    ]


@pytest.mark.parametrize("underlined", [False, True])
def test_headers_over_groups_of_columns(draw, underlined):
    xs = (72, 220, 290, 360, 430)
    with draw() as page:
        for x, season in ((240, "Spring"), (380, "Autumn")):
            page.draw_text(x, 100, season, "centre")
            if underlined:
                page.draw_horizontal_ruling(104, x - 55, x + 50)
        page.draw_rows(116, [["Farm", "Sown", "Sold", "Sown", "Sold"]], xs)
        page.draw_rows(
            132, [[name, "1,204", "1,310", "2,450", "2,398"] for name in ("Ash", "Elm", "Oak")], xs
        )
    (grid,) = page.detect_grids()
    assert grid.header_rows == 2
    assert get_texts(grid)[0][1:] == ["Spring", "", "Autumn", ""]
    assert (get_spans(grid)["Spring"], get_spans(grid)["Autumn"]) == ((1, 2), (1, 2))


def test_header_span_from_fill_that_covers_rulings(draw):
    with draw() as page:
        page.draw_lattice((68, 200, 264, 334, 404), range(72, 185, 16))
        page.draw_fill(201, 73, 403, 87)
        page.draw_text(302, 84, "Year", "centre")
        page.draw_rows(100, SALES)
    assert get_spans(page.detect_grids()[0])["Year"] == (1, 3)


@pytest.mark.parametrize("size", [2, 3])
def test_label_centred_on_its_rows(draw, size):
    with draw() as page:
        page.draw_rows(100, [["Group", "Part", "Count"]], xs=(72, 200, 300))
        for number, group in enumerate(("Fruit", "Grain")):
            top = 118 + 16 * size * number
            page.draw_horizontal_ruling(top - 12, x1=304)
            page.draw_text(72, top + 8 * (size - 1), group)
            page.draw_rows(
                top, [["", f"Lot {'ABC'[n]}", f"{n + 1}.5"] for n in range(size)], xs=(72, 200, 300)
            )
        page.draw_horizontal_ruling(88, x1=304)
        page.draw_horizontal_ruling(106 + 32 * size, x1=304)
    (grid,) = page.detect_grids()
    assert (grid.n_rows, get_spans(grid)) == (
        1 + 2 * size,
        {"Fruit": (size, 1), "Grain": (size, 1)},
    )


def test_standard_errors_get_rows_of_their_own(draw):
    rows = [
        ["Term", "A", "B"],
        ["Age", "0.31", "0.29"],
        ["", "(0.02)", "(0.03)"],
        ["Size", "1.10", "1.20"],
        ["", "(0.40)", "(0.50)"],
    ]
    with draw() as page:
        page.draw_rows(100, rows)
    assert (page.extract_tables(), get_spans(page.detect_grids()[0])) == ([rows], {})


@pytest.mark.parametrize("leader", [" ." * 18, "." * 36, ". " * 18])
def test_leaders_are_not_text(draw, leader):
    with draw() as page:
        page.draw_rows(100, [SALES[0], *([row[0] + leader, *row[1:]] for row in SALES[1:])])
    assert page.extract_tables() == [SALES]


def test_detached_currency_sign_and_space_grouped_digits(draw):
    with draw() as page:
        page.draw_rows(
            100,
            [
                ["Item", "Cost", "Units"],
                ["Rent", "410", "98 452"],
                ["Fuel", "95", "1 180 116"],
                ["Post", "7", "12"],
            ],
            xs=(72, 330, 420),
        )
        page.draw_text(180, 116, "$")
    assert page.extract_tables()[0][1:3] == [
        ["Rent", "$ 410", "98 452"],
        ["Fuel", "95", "1 180 116"],
    ]


def test_parenthesis_overlapping_border_is_kept(draw):
    rows = [SALES[0], *([row[0], *(f"({text})" for text in row[1:])] for row in SALES[1:])]
    with draw() as page:
        page.draw_lattice((68, 200, 258, 328, 398), range(88, 185, 16))
        page.draw_rows(100, rows)
    assert page.extract_tables() == [rows]


def test_vertical_headers(draw):
    with draw() as page:
        page.draw_lattice((68, 200, 264, 334, 404), (30, *range(104, 185, 16)))
        page.draw_text(72, 100, "Region")
        for x, name in ((236, "First year"), (303, "Second year"), (373, "Third year")):
            page.canvas.saveState()
            page.canvas.translate(x, 792 - 100)
            page.canvas.rotate(90)
            page.canvas.drawString(0, 0, name)
            page.canvas.restoreState()
        page.draw_rows(116, SALES[1:])
    assert page.extract_tables() == [
        [["Region", "First year", "Second year", "Third year"], *SALES[1:]]
    ]


def test_wrapped_japanese_gets_no_space(draw):
    pdfmetrics.registerFont(UnicodeCIDFont("HeiseiMin-W3"))
    with draw() as page:
        page.draw_lattice((68, 200, 264, 334), (88, 104, 134, 150))
        page.draw_rows(100, [["項目", "前期", "当期"]], font="HeiseiMin-W3")
        page.draw_lines(72, 116, ["その他有価証券", "評価差額金"], font="HeiseiMin-W3")
        page.draw_rows(122, [["", "669", "556"]])
        page.draw_rows(146, [["資本金", "5,664", "5,664"]], font="HeiseiMin-W3")
    assert page.extract_tables()[0][1] == ["その他有価証券評価差額金", "669", "556"]


def test_two_numbers_in_one_cell_are_ambiguous(draw):
    with draw() as page:
        page.draw_lattice((68, 150, 264, 334, 404), range(88, 185, 16))
        page.draw_rows(100, SALES)
        page.draw_text(156, 132, "12")
    ambiguities = {
        cell.text: cell.ambiguity for cell in page.detect_grids()[0].cells if cell.ambiguity
    }
    assert list(ambiguities) == ["12 987"]
    assert "two columns" in ambiguities["12 987"]


def test_interval_drawn_under_its_estimate_is_in_the_same_cell(draw):
    with draw() as page:
        page.draw_rows(100, [["Term", "Odds", "Cases (n = 120)"]], xs=(72, 260, 400))
        for y, term in ((120, "Age"), (150, "Size"), (180, "Dose")):
            page.draw_text(72, y + 6, term)
            page.draw_lines(260, y, ["1.21", "(0.48–1.23)"], align="right")
            page.draw_text(400, y + 6, "43", "right")
    assert page.extract_tables()[0][1:] == [
        [term, "1.21 (0.48–1.23)", "43"] for term in ("Age", "Size", "Dose")
    ]


def test_single_numeric_column_header_above_shaded_rows(draw):
    rows = [["", "2025"], *(row[:2] for row in SALES[1:])]
    with draw() as page:
        for row in (1, 3, 5):
            page.draw_fill(68, 88 + 16 * row, 404, 104 + 16 * row)
        page.draw_rows(100, rows, xs=(72, 400))
    assert page.extract_tables() == [rows]


def test_percent_sign_in_a_column_of_units(draw):
    rows = [
        ["Item", "Value", "Unit"],
        ["Load", "500", "kW"],
        ["Loss", "35", "%"],
        ["Fan", "50", "kW"],
    ]
    with draw() as page:
        for line, row in enumerate(rows):
            page.draw_rows(100 + 16 * line, [row[:2]], xs=(72, 200))
            page.draw_text(211, 100 + 16 * line, row[2])
    assert page.extract_tables() == [rows]


def test_strikethrough_is_not_a_row_separator(draw):
    with draw() as page:
        page.draw_lattice((68, 160, 404), (88, 104, 136, 152))
        page.draw_rows(
            100, [["Port", "Note"], ["Quay"], [], ["Yard", "Open"]], (72, 164), align="left"
        )
        page.draw_lines(164, 116, ["Closed for repairs", "until the spring"])
        page.draw_horizontal_ruling(
            125, 164, 164 + pdfmetrics.stringWidth("until the spring", "Helvetica", 10)
        )
    assert page.extract_tables()[0][1:] == [
        ["Quay", "Closed for repairs until the spring"],
        ["Yard", "Open"],
    ]


def test_long_section_title_over_indented_rows(draw):
    rows = [
        ["by sea", "12", "14", "15"],
        ["by rail", "7", "9", "8"],
        ["by road", "31", "30", "28"],
    ]
    with draw() as page:
        page.draw_rows(100, [SALES[0], ["Goods sent abroad"]], pitch=12)
        page.draw_rows(124, rows, xs=(82, 260, 330, 400), pitch=12)
    assert page.extract_tables() == [[SALES[0], ["Goods sent abroad", "", "", ""], *rows]]


def test_check_mark_in_first_column_has_no_row_span(draw):
    rows = [
        ["Dredged", "Lit", "Calls", "Days"],
        ["", "x", "12", "3"],
        ["–", "", "14", "5"],
        ["", "x", "19", "4"],
    ]
    with draw() as page:
        page.draw_rows(100, rows)
    assert page.extract_tables() == [rows]
    assert get_spans(page.detect_grids()[0]) == {}


def test_column_numbers_are_a_separate_header_row(draw):
    rows = [["Region", "Grain", "Timber", "Fuel"], ["", "(1)", "(2)", "(3)"], *SALES[1:]]
    with draw() as page:
        for y in (88, 120, 120 + 16 * (len(rows) - 2)):
            page.draw_horizontal_ruling(y)
        page.draw_rows(100, rows)
    assert page.extract_tables()[0][1:] == rows[1:]


def test_inequality_close_to_number_is_a_separate_column(draw):
    rows = [["Term", "Ratio", "p"], *([term, "1.21", "<0.001"] for term in ("Age", "Size", "Dose"))]
    with draw() as page:
        page.draw_rows(100, rows[:1], xs=(72, 196, 236))
        page.draw_rows(116, rows[1:], xs=(72, 200, 236))
    assert page.extract_tables() == [rows]


def test_single_data_row_with_rulings_around_column_groups(draw):
    rows = [["Port", "Flag", "Calls"], ["Quay", "Local", "12"]]
    with draw() as page:
        page.draw_lattice((68, 200, 404), (88, 104, 120))
        page.draw_rows(100, rows, xs=(72, 260, 400))
    assert page.extract_tables() == [rows]
