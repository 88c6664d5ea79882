"""Table detection and rejection of non-tables."""

import random

import pytest
from pdfs import SALES, draw_table
from structure.pages import PROSE

COSTS = [
    ["Item", "Plan", "Spent"],
    ["Rent", "410", "415"],
    ["Fuel", "95", "120"],
    ["Post", "7", "9"],
]


@pytest.mark.parametrize("rules", ["grid", "booktabs", "none"])
@pytest.mark.parametrize(("font", "size"), [("Helvetica", 10), ("Times-Roman", 6), ("Courier", 12)])
def test_table_between_paragraphs(draw, rules, font, size):
    with draw() as page:
        page.draw_lines(72, 40, PROSE)
        draw_table(page.canvas, SALES, top=690, rules=rules, font=font, size=size, pitch=1.8 * size)
        page.draw_lines(72, 130 + 11 * size, PROSE)
        page.draw_text(300, 760, "7")
    assert page.extract_tables() == [SALES]
    assert page.detect_grids()[0].header_rows == 1


def test_shaded_bands_leave_the_header_a_row_of_its_own(draw):
    with draw() as page:
        for row in (2, 4):
            page.draw_fill(68, 88 + 16 * row, 404, 104 + 16 * row)
        page.draw_rows(100, SALES)
    assert page.extract_tables() == [SALES]


def test_labels_outside_rulings_are_included(draw):
    with draw() as page:
        page.draw_rows(100, SALES)
        for y in (88, 104, 168, 184):
            page.draw_horizontal_ruling(y, x0=220)
    assert page.extract_tables() == [SALES]


def test_table_without_bottom_ruling(draw):
    with draw() as page:
        page.draw_rows(100, SALES)
        page.draw_horizontal_ruling(88)
        page.draw_horizontal_ruling(104)
    assert page.extract_tables() == [SALES]


def test_table_in_one_column_of_a_page_of_prose(draw):
    with draw() as page:
        page.draw_lines(40, 64, [line[:52] for line in PROSE * 4], size=9)
        page.draw_rows(100, COSTS, xs=(330, 440, 520), pitch=12, size=9)
    assert page.extract_tables() == [COSTS]


def test_unruled_tables_side_by_side(draw):
    left = [row[:3] for row in SALES]
    with draw() as page:
        page.draw_rows(100, left, xs=(72, 180, 250))
        page.draw_rows(100, COSTS, xs=(300, 410, 480))
    assert page.extract_tables() == [left, COSTS]


@pytest.mark.parametrize("between", [[], PROSE[:2], ["Table 2. Costs"]])
def test_stacked_tables_of_one_width(draw, between):
    with draw() as page:
        for top, rows in ((100, SALES), (250, COSTS)):
            page.draw_rows(top, rows)
            for y in (top - 12, top + 4, top + 16 * len(rows) - 12):
                page.draw_horizontal_ruling(y)
        page.draw_lines(72, 210, between)
    assert page.extract_tables() == [SALES, COSTS]


def test_frame_around_the_page_is_not_the_table(draw):
    with draw() as page:
        page.draw_lattice((30, 520, 580), (30, 50, 700))
        page.draw_lines(72, 80, PROSE)
        page.draw_text(72, 150, "Table 1. Sales by region in three years")
        draw_table(page.canvas, SALES, top=630)
        page.draw_lines(72, 320, PROSE)
    assert page.extract_tables() == [SALES]


def test_table_of_bare_integers_is_not_a_list(draw):
    rows = [[str(n), str(100 + n), str(200 + n)] for n in range(1, 7)]
    with draw() as page:
        page.draw_rows(100, rows)
    assert page.extract_tables() == [rows]
    assert page.detect_grids()[0].header_rows == 0


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_rotated_table_on_upright_page(draw, degrees):
    with draw() as page:
        page.draw_lines(72, 40, PROSE * 2)
        page.canvas.translate(300, 350)
        page.canvas.rotate(degrees)
        draw_table(page.canvas, SALES, left=-160, top=50, rules="booktabs")
    assert page.extract_tables() == [SALES]


def draw_contents(page):
    titles = ["Introduction", "Methods", "Results by region", "Discussion", "References"]
    page.draw_rows(100, [[title, str(3 + 4 * n)] for n, title in enumerate(titles)], xs=(72, 500))


def draw_numbered_contents(page):
    entries = ["1 Methods", "2 Results", "2.1 North", "2.2 South", "3 Costs", "3.1 Fuel", "3.2 Pay"]
    for line, (number, title) in enumerate(map(str.split, entries)):
        xs = (88, 116, 500) if "." in number else (72, 88, 500)
        page.draw_rows(
            100 + 16 * line, [[number, f"{title} of the year", str(2 + line)]], xs, 16, "left"
        )


def draw_headings_under_a_caption(page):
    page.draw_text(72, 100, "Table 1: Cargo in the year, as in the picture above")
    headings = [["2", "Results"], ["2.1", "Grain"]]
    page.draw_rows(130, headings, (72, 104), 22, "left", font="Helvetica-Bold")


def draw_narrow_caption(page):
    words = [["Figure 4:", "3", "12"], ["Grain", "5", "14"], ["Fuel", "in", "30"]]
    page.draw_rows(100, words, xs=(72, 160, 200), pitch=12)


def draw_typed_points(page):
    rng = random.Random(0)
    for _ in range(60):
        page.draw_text(rng.uniform(100, 260), rng.uniform(100, 220), rng.choice("12"))


def draw_bullets(page):
    page.draw_rows(
        100, [[f"{n}.", line] for n, line in enumerate(PROSE, 1)], xs=(72, 96), align="left"
    )


def draw_formulas(page):
    page.draw_rows(
        100,
        [["x", f"= a + {n} b", f"({n})"] for n in range(1, 5)],
        xs=(200, 230, 520),
        align="left",
    )


def draw_two_columns(page):
    for x in (40, 320):
        page.draw_lines(x, 100, [line[:52] for line in PROSE * 3], size=9)


def draw_bar_chart(page):
    page.draw_lattice((100, 400), range(100, 301, 40))
    for step in range(6):
        page.draw_text(94, 304 - 40 * step, str(20 * step), "right")
    for number, value in enumerate((35, 62, 48, 91, 74)):
        page.draw_fill(120 + 55 * number, 300 - 2 * value, 150 + 55 * number, 300, 0.4)
        page.draw_text(135 + 55 * number, 296 - 2 * value, str(value), "centre")
        page.draw_text(135 + 55 * number, 314, str(2020 + number), "centre")


@pytest.mark.parametrize(
    "content",
    [
        *(
            draw_contents,
            draw_numbered_contents,
            draw_headings_under_a_caption,
            draw_narrow_caption,
            draw_bullets,
        ),
        *(draw_formulas, draw_two_columns, draw_bar_chart, draw_typed_points),
    ],
)
def test_non_table_content_is_rejected(draw, content):
    with draw() as page:
        content(page)
    assert page.extract_tables() == []


@pytest.mark.parametrize(
    "rows",
    [
        [["Year", "Rate"], *([str(2024 - n), f"{n}.5"] for n in range(6))],
        [["Depth", "Rate"], *([str(50 - 10 * n), f"{n}.5"] for n in range(6))],
        [
            ["Crew", "Days at sea"],
            *([name, str(3 * n)] for n, name in enumerate(["Ash", "Elm", "Fir", "Oak"], 1)),
        ],
    ],
    ids=["falling years", "falling steps", "rising counts"],
)
def test_sparse_table_is_not_an_axis_or_table_of_contents(draw, rows):
    with draw() as page:
        page.draw_rows(100, rows, xs=(72, 520), pitch=24)
    assert page.extract_tables() == [rows]


def test_running_head_is_not_a_header(draw):
    rows = [["Item", "Use"], ["Rent", "Sheds"], ["Fuel", "Tugs"], ["Post", "Bills"]]
    with draw() as page:
        page.draw_rows(50, [["22", "Harbour statistics"]], xs=(72, 260), align="left")
        page.draw_rows(80, rows[:1], xs=(72, 260), align="left", font="Helvetica-Bold")
        page.draw_horizontal_ruling(84)
        page.draw_rows(94, rows[1:], xs=(72, 260), pitch=14, align="left")
    assert page.extract_tables() == [rows]


def test_labels_of_groups_far_to_the_left(draw):
    rows = [
        ["Store", "Goods", "Plan", "Spent"],
        ["Quay", "Grain", "410", "415"],
        ["", "Timber", "95", "120"],
        ["Yard", "Grain", "71", "93"],
        ["", "Timber", "12", "18"],
        ["", "Fuel", "7", "9"],
    ]
    with draw() as page:
        for y in (88, 104, 136, 184):
            page.draw_horizontal_ruling(y, 290, 500)
        page.draw_rows(100, rows, xs=(72, 300, 400, 460), align="left")
    assert page.extract_tables() == [rows]


def test_first_line_of_wrapped_stub_header_is_included(draw):
    with draw() as page:
        page.draw_lines(72, 76, ["Annual", "Budget", "Item"])
        page.draw_lines(230, 88, ["Last", "Plan"])
        page.draw_lines(300, 100, ["Spent"])
        page.draw_rows(116, COSTS[1:], xs=(72, 250, 326))
    assert page.extract_tables() == [[["Annual Budget Item", "Last Plan", "Spent"], *COSTS[1:]]]


def test_count_label_is_not_a_footnote(draw):
    rows = [["# Berths", "Plan", "Spent"], ["4", "410", "415"], ["12", "95", "120"]]
    rows += [["# of Tugs", "", ""], ["2", "71", "93"], ["# Cranes", "", "5"]]
    with draw() as page:
        page.draw_rows(100, rows)
    assert page.extract_tables() == [rows]


def test_ruled_definition_table(draw):
    rows = [
        ["Mark", "Meaning"],
        ["a)", "length of the hull at the water line when the ship is fully laden"],
        ["b)", "depth of the water in the channel at the lowest tide of the year"],
        ["c)", "time that a ship spends at the quay from mooring to casting off"],
        ["d)", "weight of all the cargo that is lifted on or off in a single call"],
    ]
    with draw() as page:
        for y in (90, 103, 153):
            page.draw_horizontal_ruling(y, 68, 410)
        page.draw_rows(100, rows[:1], xs=(72, 110), align="left")
        page.draw_rows(113, rows[1:], xs=(72, 110), pitch=12, align="left")
    assert page.extract_tables() == [rows]


def test_terms_centred_beside_two_lines_of_text(draw):
    with draw() as page:
        for y in (88, 104, 132, 160):
            page.draw_horizontal_ruling(y)
        page.draw_rows(100, [["Term", "Meaning"]], xs=(72, 200), align="left")
        for y, term in ((104, "Berth"), (132, "Buoy")):
            page.draw_lines(200, y + 11, ["A place to moor,", "charged by the day"])
            page.draw_text(72, y + 17, term)
    rows = [[term, "A place to moor, charged by the day"] for term in ("Berth", "Buoy")]
    assert page.extract_tables() == [[["Term", "Meaning"], *rows]]
