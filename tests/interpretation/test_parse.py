import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pdfexorcist.numbers.parse import parse_number

seeded = settings(derandomize=True, max_examples=200, deadline=None)

NUMBERS = {
    -1234: ["(1,234)", "1,234-", "–1,234", "−1234", "△1,234", "▲ 1,234", "$(1,234)", "($1,234)"],
    1234: ["+1,234", "$ 1,234", "1 234 €", "US$1,234", "CHF 1'234.–", "1’234", "1\u202f234"],
    1234.5: ["١٬٢٣٤٫٥", "１，２３４．５", "१,२३४.५", "1234·5", "1.2345e3", "1.2345×10³"],
    24.91: ["24.91²", "24.91***", "24.91ᵃ,ᵇ", "*24.91", "24.91 †", "24.91%", "24.91%¹"],
    -12.5: ["(12.5%)", "(12.5)%", "(−12.5)", "-$12.50", "$-12.5", "(12.5)²"],
    12345678: ["1,23,45,678", "Rs. 1,23,45,678", "12 345 678"],
    0.001: [".001", "10⁻³", "1E-3", "1 x 10^-3", "1·10⁻³", "0.001 000"],
    0: ["0", "-0", "0.0", "(0)"],
}
NOT_NUMBERS = [
    *("", "-", "—", "n/a", "N.A.", "…", "$", "%", "nan", "inf", "²"),
    *("10-20", "10–20", "2019/20", "2019-", "<0.01", "5 ± 2", "12 (3.4)", "1 2", "(12", "--5"),
    *("12/05/2020", "2020-05-12", "12.05.2020", "10:30", "1.2.3"),
    *("007", "A12", "12a", "12E34", "1234567890123456789", "1e999", "10²"),
    *("987,00", "1,2345", "1,234 567", "0,125"),
    *("4 100.00%", "+47 570 232 727", "$12⁹⁹"),
]


@pytest.mark.parametrize(
    ("text", "number"), [(t, n) for n, texts in NUMBERS.items() for t in texts]
)
def test_number_formats(text, number):
    assert parse_number(text) == number


@pytest.mark.parametrize("text", NOT_NUMBERS)
def test_non_numbers(text):
    assert parse_number(text) is None


@pytest.mark.parametrize(
    ("text", "number"),
    [("987,00", 987), ("1.234", 1234), ("1 234,5-", -1234.5), ("12,-", 12), ("12.5", None)],
)
def test_decimal_comma(text, number):
    assert parse_number(text, ",") == number


@seeded
@given(
    cents=st.integers(1, 10**14),
    marks=st.sampled_from([",.", " .", "'.", ".,", " ,"]),
    form=st.sampled_from(["{}", "€{}", "{}³", "-{}", "({})", "{}-", "△{}", "$({})"]),
)
def test_formatted_amount_round_trips(cents, marks, form):
    digits = f"{cents // 100:,}.{cents % 100:02}".translate(str.maketrans(",.", marks))
    sign = -1 if set(form) & set("-(△") else 1
    assert parse_number(form.format(digits), marks[1]) == sign * cents / 100


@seeded
@given(st.text("0123456789.,' -()$%²e×", max_size=12))
def test_swapping_the_marks_with_the_decimal_mark_changes_nothing(text):
    swapped = text.translate(str.maketrans(".,", ",."))
    if (number := parse_number(text, ",")) is not None:
        assert parse_number(swapped, ".") == number
