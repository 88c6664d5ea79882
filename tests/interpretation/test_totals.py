import random
from operator import mul

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from interpretation.tables import interpret
from pdfs import SALES

from pdfexorcist.results.checks.totals import find_totals


def find_parts(rows):
    """The parts of each total; a subtracted part is negative."""
    return {
        (total.axis, total.index): tuple(map(mul, total.parts, total.signs, strict=True))
        for total in find_totals(interpret(rows).cells)
    }


def check_totals(rows):
    result = interpret(rows)
    failed = result.cells.drop_nulls("failed").select("row", "col").rows()
    return failed, result.report.totals_confirmed, result.report.totals_broken


def replace_cell(rows, row, col, value):
    return [
        [value if (r, c) == (row, col) else v for c, v in enumerate(line)]
        for r, line in enumerate(rows)
    ]


def build_crosstab(height=8, width=6, seed=0):
    rng = random.Random(seed)
    body = [[rng.randrange(1000, 9999) for _ in range(width)] for _ in range(height)]
    body.append([sum(column) for column in zip(*body, strict=True)])
    labels = ["Place"] * height + ["Total"]
    rows = [[label, *row, sum(row)] for label, row in zip(labels, body, strict=True)]
    return [["Area", *["Kind"] * width, "Total"], *rows]


def test_total_row_is_confirmed_and_gets_its_role():
    assert check_totals(SALES) == ([], 3, 0)
    assert interpret(SALES).cells.filter(role="total")["value"].to_list() == SALES[-1]


def test_total_needs_no_label_and_may_come_first():
    rows = [SALES[0], ["Country", *SALES[-1][1:]], *SALES[1:-1]]
    assert find_parts(rows) == {("row", 1): (2, 3, 4, 5)}


def test_subtotals_running_totals_and_negatives():
    rows = [
        ["", "2024", "2025"],
        ["Goods", "4,120", "4,387"],
        ["Services", "2,233", "2,914"],
        ["Revenue", "6,353", "7,301"],
        ["Costs", "", ""],
        ["Wages", "(1,812)", "(1,977)"],
        ["Rent", "(644)", "—"],
        ["Power", "(518)", "(1,425)"],
        ["Total costs", "(2,974)", "(3,402)"],
        ["Profit", "3,379", "3,899"],
    ]
    assert find_parts(rows) == {("row", 3): (1, 2), ("row", 8): (5, 6, 7), ("row", 9): (3, 8)}


def test_counts_that_alternate_with_shares():
    rows = [["", "Men", "%", "Women", "%", "Both", "%"]]
    rows += [
        ["Town", a, "1.5", b, "2.5", a + b, "2.1"] for a, b in [(812, 977), (451, 389), (63, 78)]
    ]
    assert find_parts(rows) == {("col", 5): (1, 3)}


def test_long_table_is_summed_whole():
    assert find_parts(build_crosstab(3000))["row", 3001] == tuple(range(1, 3001))


def test_rounding_raises_no_alarm():
    rng = random.Random(1)
    body = [[rng.uniform(10, 99) for _ in range(12)] for _ in range(9)]
    rows = [["Item", *(f"{value:.1f}" for value in row)] for row in body]
    rows.append(["Total", *(f"{sum(column):.1f}" for column in zip(*body, strict=True))])
    assert check_totals([["", *["Kind"] * 12], *rows]) == ([], 12, 0)


@pytest.mark.parametrize(
    "column",
    [["Mean", 41, 38, 52, 47, 45], ["Yards", 4.1, 3.8, 5.2, 4.7, 4.5], ["Change", 3, -2, 8, 1, 19]],
)
def test_rates_and_averages_raise_no_alarm(column):
    assert check_totals([[*row, value] for row, value in zip(SALES, column, strict=True)]) == (
        [],
        3,
        0,
    )


def test_unresolved_part_is_neither_confirmed_nor_broken():
    assert check_totals(replace_cell(SALES, 2, 1, None)) == ([], 2, 0)


@pytest.mark.parametrize("value", ["1,370", "9,310"])
def test_broken_total_marks_its_line(value):
    assert check_totals(replace_cell(SALES, 1, 2, value)) == (
        [(row, 2) for row in range(1, 6)],
        2,
        1,
    )


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.integers(1, 9), st.integers(1, 7), st.integers(0, 3), st.integers(1, 8), st.integers(0, 99)
)
def test_one_changed_digit_is_attributed_to_its_cell(row, col, power, step, seed):
    rows = build_crosstab(seed=seed)
    digit = rows[row][col] // 10**power % 10
    wrong = rows[row][col] + ((digit + step) % 10 - digit) * 10**power
    failed, _, broken = check_totals(replace_cell(rows, row, col, wrong))
    assert (failed, broken) == ([(row, col)], 2)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.sampled_from([3, 20, 500, 99999]), st.integers(3, 25), st.integers(2, 9), st.integers())
def test_random_numbers_have_no_totals(largest, height, width, seed):
    rng = random.Random(seed)
    rows = [["Item", *(rng.randrange(largest) for _ in range(width))] for _ in range(height)]
    assert find_parts([["", *["Kind"] * width], *rows]) == {}


def test_differences_in_an_income_statement():
    rows = [
        ["", "2025", "2024"],
        ["Revenues", "51,217", "46,710"],
        ["Cost of sales", "28,925", "25,231"],
        ["Gross profit", "22,292", "21,479"],
        ["Marketing", "4,060", "3,850"],
        ["Overhead", "12,317", "10,954"],
        ["Total expenses", "16,377", "14,804"],
        ["Interest, net", "(6)", "205"],
        ["Income before taxes", "5,921", "6,470"],
        ["Income tax", "1,131", "605"],
        ["Net income", "4,790", "5,865"],
    ]
    assert find_parts(rows) == {
        ("row", 3): (1, -2),
        ("row", 6): (4, 5),
        ("row", 8): (3, -6, -7),
        ("row", 10): (8, -9),
    }


def test_change_column_is_the_derived_one():
    body = [["Item", a, b - a, b] for a, b in [(8123, 9771), (4519, 3892), (6334, 7815)]]
    assert find_parts([["", "Before", "Change", "After"], *body]) == {("col", 2): (-1, 3)}


@pytest.mark.parametrize("label", ["of which write-ins", "Not assigned"])
def test_breakdown_line_is_not_a_part(label):
    rows = [
        ["", "A", "B", "C", "D"],
        ["Ash", 812, 977, 451, 389],
        ["Others", 63, 78, 41, 55],
        [label, 0, 7, 0, 0],
        ["Elm", 344, 129, 608, 216],
        ["Total", 1219, 1184, 1100, 660],
    ]
    assert find_parts(rows) == {("row", 5): (1, 2, 4)}
    assert check_totals(rows) == ([], 4, 0)


def test_exact_subtotals_of_sparse_small_integers_raise_no_alarm():
    for seed in range(60):
        rng = random.Random(seed)
        width = rng.randint(2, 8)
        rows, subtotals = [["", *["Kind"] * width]], []
        for _ in range(rng.randint(2, 4)):
            group = [rng.choices([0, 0, 0, 1, 2, 5, 12], k=width) for _ in range(rng.randint(1, 5))]
            subtotals.append([sum(column) for column in zip(*group, strict=True)])
            rows += [*(["Item", *row] for row in group), ["Subtotal", *subtotals[-1]]]
        rows.append(["Total", *map(sum, zip(*subtotals, strict=True))])
        assert check_totals(rows)[0] == [], seed


def test_years_and_note_numbers_are_not_summed():
    body = [["Item", note, value] for note, value in [(4, 8123), (5, 4519), (11, 12642)]]
    body[-1][0] = "Total"
    assert check_totals([["", "Notes", "2025"], *body]) == ([], 1, 0)


def test_panel_whose_total_is_in_another_row_raises_no_alarm():
    rows = [
        ["Air", "N", "Rail", "N", "Sea", "N"],
        ["Fir", "268", "Fir", "1,531", "Oak", "917"],
        ["Oak", "233", "Elm", "1,194", "Elm", "853"],
        ["Total", "501", "Oak", "1,147", "Fir", "748"],
        ["Other", "97", "Total", "3,872", "Total", "2,518"],
    ]
    report = interpret(rows).report
    assert (report.totals_confirmed > 0, report.totals_broken) == (True, 0)


def test_rate_beside_an_amount_is_not_its_part():
    rows = [
        ["Item", "Total", "Indirect", "Direct"],
        ["Salaries", "1,314,071", "373,250", "940,821"],
        ["Benefits", "352,013", "99,988", "252,025"],
        ["Travel", "94,417", "20,106", "74,311"],
        ["", "1,839,050", "47.31%", ""],
    ]
    report = interpret(rows).report
    assert (report.totals_confirmed, report.totals_broken) == (3, 0)
