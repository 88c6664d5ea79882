"""Invariants of interpretation on arbitrary tables."""

from hypothesis import given, settings
from hypothesis import strategies as st
from interpretation.tables import interpret

from pdfexorcist.numbers.parse import split_number

TEXTS = [
    *(None, "", "", "-", "$ —", "0", "1", "2", "3", "12", "2024", "007", "1.1", "1.2.", "5,14"),
    *("1,234", "1.234", "(1)", "(2)", "(0.5)", "12%", "$ 7", "▲5", "▼5", "594 450", "$7⁹⁹", "١٢"),
    *("Total", "  Net income", "Assets:", "of which", "  per share", "(In millions)", "a¹", "²"),
    *("1e300", "1e-300", "12 -", "01/02/2025", "#REF!", "Phone", "Notes", "No."),
]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.randoms(use_true_random=True), st.integers(0, 2))
def test_number_is_a_reading_of_the_printed_text(rng, header_rows):
    texts, width = rng.sample(TEXTS, 6), rng.randint(1, 5)
    rows = [rng.choices(texts, k=width) for _ in range(rng.randint(2, 9))]
    rows.append(["Last", "41"])
    result = interpret(rows, header_rows=header_rows, footnotes=["¹ Note."])
    assert result.cells["value"].to_list() == [
        text and text.strip() for row in rows for text in row if text != ""
    ]
    for value, number in result.cells.drop_nulls("number").select("value", "number").rows():
        printed = split_number(value)
        assert abs(number) in (printed.with_point, printed.with_comma) or printed.raised_cents
    (table,) = result.tables
    assert table.frame.shape == (len(table.rows), len(table.column_types))
    assert table.frame.row(-1)[:2] == ("Last", "41")
