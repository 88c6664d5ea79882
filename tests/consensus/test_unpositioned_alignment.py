"""Engines without positions: a blank or missing cell must never move a value to a wrong cell."""

from itertools import batched

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pdfs import SALES

from pdfexorcist import Box, Reading
from pdfexorcist.consensus.alignment.unpositioned import align_unpositioned_reading
from pdfexorcist.consensus.alignment.unpositioned_grids import build_grids_from_tables
from pdfexorcist.model.grid import Grid, GridCell, assign_grid_ids, index_cells

PAGE = Box(0, 0, 612, 792)


def build_grid(rows):
    cells = [
        GridCell(r, c, 1, 1, PAGE, text=text)
        for r, row in enumerate(rows)
        for c, text in enumerate(row)
    ]
    return Grid(box=PAGE, cells=tuple(cells), n_rows=len(rows), n_cols=len(rows[0]), header_rows=1)


def align_tables(reading, *tables):
    """Return the reading's text for each cell of each table, or None where it has no vote."""
    grids = assign_grid_ids(map(build_grid, tables))
    texts = align_unpositioned_reading(reading, grids)
    return [
        [list(row) for row in batched(map(texts.get, grid.cells_by_id), grid.n_cols, strict=True)]
        for grid in grids
    ]


def parse_row(text):
    return [None if cell == "?" else cell for cell in text.split("|")]


@pytest.mark.parametrize(
    ("grid", "read", "expected"),
    [
        pytest.param("|5|6", "5|6", "?|5|6", id="blank left out"),
        pytest.param("|5|6", "5|6|", "?|5|6", id="blank moved to the end"),
        pytest.param("4|5|6", "4|6", "4|?|6", id="value left out"),
        pytest.param("4|S|6", "4|5|6", "4|5|6", id="dissent stays"),
        pytest.param("|5|6", "4|5|6", "4|5|6", id="value that the grid's reader missed"),
        pytest.param("|S|", "5||", "?|?|?", id="misread value in another column"),
        pytest.param("0|8|0", "0|0|0", "0|0|0", id="repeats in a full row"),
        pytest.param("0|0|0", "0|0", "?|?|?", id="one of three repeats left out"),
        pytest.param("1|2|3", "2|3|9", "?|?|?", id="one left out and one invented"),
        pytest.param("|1,2O4|7", "1,204|7", "?|1,204|7", id="dissent beside a blank left out"),
        pytest.param("$|12|3", "$ 12|3", "$|12|3", id="cells joined"),
        pytest.param("$12|3", "$|12|3", "$ 12|3", id="cell split"),
        pytest.param("12|3", "1|23", "1|23", id="same digits cut elsewhere are dissent"),
    ],
)
def test_table_row_alignment(grid, read, expected):
    reading = Reading(tables=[[parse_row(f"Northern region|{read}")]])
    assert align_tables(reading, [parse_row(f"Northern region|{grid}")]) == [
        [parse_row(f"Northern region|{expected}")]
    ]


@pytest.mark.parametrize(
    ("grid", "line", "expected"),
    [
        ("New York||98 452|7", "New York 98 452 7", "New York|?|98 452|7"),
        ("New York|11|22|33", "New York 11 28 33", "New York|11|?|33"),
        ("New York|11|22|33", "New York 11 22 - 33", "New York|11|?|?"),
        ("New York State|11|22", "New York 11 22", "?|11|22"),
    ],
)
def test_line_alignment(grid, line, expected):
    assert align_tables(Reading(lines=["A title", line, "Page 3"]), [parse_row(grid)]) == [
        [parse_row(expected)]
    ]


def test_missing_and_extra_rows_shift_no_other_row():
    read = [["Sales by region"], *SALES[:2], *SALES[3:]]
    assert align_tables(Reading(tables=[read]), SALES) == [[*SALES[:2], [None] * 4, *SALES[3:]]]


def test_one_of_two_equal_rows_is_assigned_to_neither():
    twice = [["Nil", "0"], ["Nil", "0"]]
    assert align_tables(Reading(tables=[twice[:1]]), twice) == [[[None] * 2] * 2]
    assert align_tables(Reading(tables=[twice]), twice) == [twice]


def test_similar_tables_are_distinguished():
    other = [SALES[0], *([row[0], row[1], row[2], "7" + row[3]] for row in SALES[1:])]
    assert align_tables(Reading(tables=[other, SALES]), SALES, other) == [SALES, other]
    assert align_tables(Reading(tables=[other]), SALES, other) == [[[None] * 4] * 6, other]


def test_tables_may_be_split_or_joined():
    assert align_tables(Reading(tables=[SALES[:3], SALES[3:]]), SALES) == [SALES]
    assert align_tables(Reading(tables=[SALES]), SALES[:3], SALES[3:]) == [SALES[:3], SALES[3:]]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.data(), st.lists(st.sampled_from(["", "0", "1", "10", "11"]), min_size=2, max_size=7))
def test_omitted_cells_never_assign_wrong_text(data, values):
    kept = [value for value in values if data.draw(st.booleans())]
    padding = [""] * (len(values) - len(kept)) * data.draw(st.booleans())
    reading = Reading(tables=[[["A long enough label", *kept, *padding]]])
    [[row]] = align_tables(reading, [["A long enough label", *values]])
    assert all(text in (None, value) for text, value in zip(row[1:], values, strict=True))
    if kept == values:
        assert row == ["A long enough label", *(value or None for value in values)]


def get_unambiguous_texts(**tables):
    readings = {name: Reading(tables=[rows]) for name, rows in tables.items()}
    [grid] = build_grids_from_tables(readings, PAGE)
    texts = [None if cell.ambiguity else cell.text for cell in grid.cells]
    return [texts[r * grid.n_cols : (r + 1) * grid.n_cols] for r in range(grid.n_rows)]


def test_agreeing_engines_build_unambiguous_grid():
    assert get_unambiguous_texts(a=SALES, b=SALES) == SALES


def test_short_row_is_ambiguous_even_if_engines_agree():
    short = [*SALES, ["Other", "12", "13"]]
    assert get_unambiguous_texts(a=short, b=short) == [*SALES, [None, None, None, ""]]


def test_value_in_two_columns_is_ambiguous():
    a, b = [*SALES, ["Other", "", "12", "13"]], [*SALES, ["Other", "12", "", "13"]]
    assert get_unambiguous_texts(a=a, b=b)[-1] == ["Other", "", None, "13"]


def test_row_missing_from_fullest_reading_is_kept():
    a, b = [*SALES[:2], *SALES[3:]], SALES[:4]
    assert get_unambiguous_texts(a=a, b=b, c=b)[:4] == SALES[:4]


def test_extra_column_in_one_engine_causes_no_ambiguity():
    assert get_unambiguous_texts(a=SALES, b=[["", *row] for row in SALES]) == SALES


ROWS = st.lists(st.sampled_from(["", " ", "0", "1 0", "Total"]), max_size=4)
READINGS = st.builds(Reading, tables=st.lists(st.lists(ROWS, max_size=4), max_size=3))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(READINGS, READINGS)
def test_grids_are_complete_for_any_engine_order(a, b):
    grids = build_grids_from_tables({"a": a, "b": b}, PAGE)
    assert grids == build_grids_from_tables({"b": b, "a": a}, PAGE)
    texts = [text for r in (a, b) for table in r.tables for row in table for text in row]
    assert bool(grids) == any(map(str.strip, texts))
    assert all(len(grid.cells) == grid.n_rows * grid.n_cols > 0 for grid in grids)
    assert align_unpositioned_reading(a, grids).keys() <= index_cells(grids).keys()
