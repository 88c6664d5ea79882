"""Column types, decimal marks and signs."""

import pytest
from interpretation.tables import get_column, get_problem_kinds, interpret


def build_rows(**columns):
    """A table with neutral labels and the given headers and values."""
    rows = zip(*columns.values(), strict=True)
    return [["", *columns], *([f"K{'abcdefghij'[i]}", *row] for i, row in enumerate(rows))]


@pytest.mark.parametrize(
    ("header", "texts", "expected"),
    [
        ("Cost", ["$ 1,204", "(95)"], "amount"),
        ("Votes", ["1,204", "95", "–"], "count"),
        ("No", ["120", "95", "301"], "count"),
        ("Share", ["12.5%", "87.5%"], "percentage"),
        ("X", ["2021", "2022", "2023"], "year"),
        ("X", ["12.05.2020", "13.05.2020"], "date"),
        ("X", ["08.30", "12.45"], "time"),
        ("X", ["007", "123"], "identifier"),
        ("Pos.", ["1.1", "1.2", "2.1"], "identifier"),
        ("Notes", ["9", "5,14"], "reference_list"),
        ("Phone", ["45.10", "12345.50"], "amount"),
        ("Note", ["1,204", "9,100"], "count"),
        ("X", ["Alder", "Birch", "7"], "text"),
    ],
)
def test_column_types(header, texts, expected):
    assert interpret(build_rows(**{header: texts})).tables[0].column_types == ("text", expected)


@pytest.mark.parametrize(
    ("columns", "language", "expected"),
    [
        ({"A": ["987,00", "1.234", "2,500"]}, None, [987, 1234, 2.5]),
        ({"A": ["1,234", "5,678"], "B": ["1,5", "2,25"]}, "en", [1.234, 5.678]),
        ({"A": ["1.234", "5.678"]}, "de-DE", [1234, 5678]),
        ({"A": ["1.234", "5.678"]}, "de-CH", [1.234, 5.678]),
        ({"A": ["1.234", "5.678"]}, "es_MX", [1.234, 5.678]),
        ({"Einwohner": ["1.234", "5.678"]}, "en-US", [1234, 5678]),
        ({"Mean weight": ["1.234", "5.678"]}, "de", [1.234, 5.678]),
        ({"A": ["987", "412", "1.234"]}, None, [987, 412, 1234]),
        ({"A": ["987", "412", "1,234"]}, "de", [987, 412, 1234]),
        ({"A": ["90", "1.234", "1.324"]}, "en", [90, 1234, 1324]),
        ({"A": ["1,234", "5,678"]}, None, [1234, 5678]),
        ({"A": ["46,931", "18,417"], "Notes": ["9", "5,14"]}, None, [46931, 18417]),
        ({"A": ["46,931", "18,417"], "B": ["9", "5,14"]}, None, [46931, 18417]),
        ({"A": ["5.434", "7.581", "6.906"], "B": ["1.1", "1.2", "2.1"]}, "de", [5434, 7581, 6906]),
        ({"A": ["5.434", "7.581"], "B": ["08.30", "12.45"]}, "de", [5434, 7581]),
        ({"A": ["98 452", "1 180 116", "12"]}, None, [98452, 1180116, 12]),
        ({"A": ["98 452", "1,204", "99,656"]}, None, [98452, 1204, 99656]),
        ({"Price": ["$12⁹⁹", "$7⁴⁵", "$10⁰⁰"]}, None, [12.99, 7.45, 10]),
        ({"A": ["24¹²", "7", "5"]}, None, [24, 7, 5]),
    ],
)
def test_nearest_evidence_determines_number(columns, language, expected):
    assert get_column(interpret(build_rows(**columns), language=language), 1) == expected


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"A": ["37.412", "30.705"]}, [None, None]),
        ({"Amount": ["37.000", "30.700", "2.000"]}, [None, None, None]),
        ({"Población": ["1,234", "5,678"]}, [None, None]),
        ({"A": ["1,234", "987,00", "5,678"], "B": ["0.5"] * 3}, [1234, None, 5678]),
        ({"A": ["21,237", "43.024", "3,406", "5,118"]}, [21237, None, 3406, 5118]),
        ({"A": ["594 450", "205 761"], "B": ["62509", "21852"]}, [None, None]),
        ({"A": ["594 450", "205 761"]}, [None, None]),
        ({"A": ["4 100", "12", "7"], "B": ["", "60", "40"]}, [None, 12, 7]),
        ({"A": ["$12⁹⁹", "$7", "$5"]}, [None, 7, 5]),
        ({"Irrigated (%)": ["76.4", "(54.2)"]}, [76.4, None]),
        ({"Population": ["7,640", "(5,420)"]}, [7640, None]),
        ({"A": ["▲5.2", "▲1.1"]}, [None, None]),
        ({"Price": ["▼24,545", "▲36,170"]}, [None, 36170]),
        ({"A": ["7,816.94 -", "12.50"], "B": ["2,233.11", "4.00"]}, [None, 12.5]),
    ],
)
def test_ambiguous_value_keeps_text_and_is_reported(columns, expected):
    result = interpret(build_rows(**columns))
    assert get_column(result, 1) == expected
    assert get_column(result, 1, "value") == next(iter(columns.values()))
    assert get_problem_kinds(result) == ["ambiguous-number"]


def test_decimal_option_resolves_ambiguity():
    result = interpret(build_rows(A=["37.412", "1,5"], B=["594 450", "205 761"]), decimal=",")
    assert (get_column(result, 1), get_column(result, 2)) == ([37412, 1.5], [594450, 205761])
    assert get_problem_kinds(result) == []


def test_table_evidence_outranks_document_evidence():
    english = build_rows(A=["5,057.18"] * 9, B=["1,234"] * 9)
    german = build_rows(A=["49.195", "4.127"], B=["8,1", "20,7"])
    result = interpret(english, german, build_rows(A=["1.234"]))
    assert get_column(result, 2) == [1234] * 9
    assert get_column(result, 1, table=2) == [49195, 4127]


def test_numbers_in_page_text_are_evidence():
    rows = build_rows(A=["1.234"])
    assert get_column(interpret(rows, text_above="+12,5 % (3.2)", language="en"), 1) == [1234]


@pytest.mark.parametrize(
    ("header", "texts"),
    [
        ("Phone", ["570 232 727", "411 113 514"]),
        ("X", ["+47 570 232 727", "+47 411 113 514"]),
        ("X", ["+45 570 032", "+45 411 113"]),
        ("X", ["+4757023272", "+441411113514"]),
        ("Contact", ["570 032 727", "411 113 514"]),
        ("X", ["4 100.00%", "3 100.00%"]),
        ("X", ["007", "123"]),
        ("Section", ["1.9", "1.10"]),
        ("Period", ["2024.09", "2024.10"]),
        ("X", ["(1)", "(2)", "(3)"]),
        ("X", ["1)", "(1)", "(2)", "2)", "(1)"]),
    ],
)
def test_non_quantity_has_no_number(header, texts):
    rows = [[header, "Y"], *([text, "Alder"] for text in texts)]
    assert get_column(interpret(rows), 0) == [None] * len(texts)


def test_telephone_number_split_over_two_columns_has_no_number():
    rows = [["", "", "Phone"], ["Fir", "+47 787", "295 037"], ["Oak", "+47 700", "499 364"]]
    assert interpret(rows).cells["number"].count() == 0


def test_telephone_row_of_key_value_table_has_no_number():
    rows = [["Field", "Value"], ["Phone", "570 232 727"], ["Telephone", "1,204"]]
    assert get_column(interpret(rows), 1) == [None, 1204]


ESTIMATES = [["", "(1)"], ["Age", "-0.28"], ["", "(0.04)"], ["Size", "0.33"], ["", "(0.02)"]]


@pytest.mark.parametrize(
    ("rows", "footnote", "expected"),
    [
        (ESTIMATES, "", [-0.28, 0.04, 0.33, 0.02]),
        (ESTIMATES[:3], "Standard errors in parentheses.", [-0.28, 0.04]),
        (ESTIMATES[:3], "", [-0.28, None]),
        (build_rows(A=["76.4", "(54.2)"]), "( ) Based on 25-49 cases.", [76.4, 54.2]),
        (build_rows(**{"%": ["76.4", "(54.2)"]}), "Parentheses denote a decrease.", [76.4, -54.2]),
        (build_rows(**{"% change": ["76.4", "(54.2)"]}), "", [76.4, -54.2]),
        (build_rows(**{"(%)": ["(4.7)", "(35.2)"]}), "", [4.7, 35.2]),
        (build_rows(SE=["(0.04)", "(0.02)"]), "", [0.04, 0.02]),
        (build_rows(Depreciation=["(410)", "(95)"]), "", [-410, -95]),
        (build_rows(Level=["79", "(78)"]), "", [79, None]),
        (build_rows(A=["0.31", "(0.04)"]), "", [0.31, None]),
        (build_rows(A=["(150,960)", "(78)"]), "", [-150960, -78]),
        (build_rows(A=["79", "(78)"]), "Amounts in millions.", [79, -78]),
        ([["", "A"], ["Fir", "79"], ["Oak", "(31)"], ["Total", "48"]], "", [79, -31, 48]),
        ([["", "A"], ["Fir", "29"], ["Oak", "(31)"], ["Total", "(2)"]], "", [29, -31, -2]),
        ([["", "A"], ["Fir", "9"], ["Oak", "(1,200)"], ["Total", "1,209"]], "", [9, 1200, 1209]),
        ([["", "A"], ["Fir", "(9)"], ["Oak", "(31)"], ["Total", "(40)"]], "", [None] * 3),
        (build_rows(A=["410", "(1)"]), "(1) Not collected.", [410, None]),
        (build_rows(Change=["▼1.2%", "▲18.7%"]), "", [-1.2, 18.7]),
        (build_rows(増減=["▲1,204", "95"]), "", [-1204, 95]),
        (build_rows(涨跌幅=["▲1.2%", "▲3.4%"]), "", [None, None]),
        (build_rows(A=["△1,204", "95"]), "", [-1204, 95]),
    ],
)
def test_sign_follows_context(rows, footnote, expected):
    assert get_column(interpret(rows, footnotes=[footnote]), 1) == expected


def test_survey_of_earnings_is_not_an_account():
    rows = build_rows(Cash=["76.4", "(54.2)"])
    caption = "Percent distribution of women by type of earnings"
    assert get_column(interpret(rows, caption=caption), 1) == [76.4, None]


@pytest.mark.parametrize("header_rows", [1, 2])
def test_column_numbers_are_not_negative(header_rows):
    rows = [["Area", "Profit", "B"], ["(1)", "(2)", "(3)"], ["Fir", "(4)", "(5)"]]
    cells = interpret(rows, header_rows=header_rows).cells
    assert cells.filter(row=1)["number"].to_list() == [None] * 3
    assert cells.filter(row=2)["number"].to_list() == [None, -4, -5]


@pytest.mark.parametrize(
    "rows",
    [
        [["Area", "", "A"], ["Fir", "-", "9,346.76"], ["Oak", "", "12.50"]],
        [["Area", "B", "A"], ["Fir", "5", "-"], ["", "", "5,946,534"], ["Oak", "6", "12.5"]],
    ],
    ids=["own column", "line above"],
)
def test_number_next_to_stray_minus_is_not_positive(rows):
    assert [number for number in get_column(interpret(rows), 2) if number] == [12.5]


def test_nil_dash_is_not_a_stray_minus():
    assert get_column(interpret(build_rows(A=["$ —", "–"], B=["$ 20", "5"])), 2) == [20, 5]
