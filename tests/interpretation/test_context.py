"""Label paths, units, scales, footnotes, continuation lines and spreadsheet errors."""

import pytest
from interpretation.tables import get_column, get_problem_kinds, interpret
from pdfs import create_pdf

import pdfexorcist
from pdfexorcist.results.context.declarations import parse_declaration

BALANCE_SHEET = [
    ["", "2025"],
    ["ASSETS"],
    ["Current assets:"],
    ["  Cash⁽¹⁾", "$ 7,441"],
    ["  Inventories", "8,454"],
    ["    Total current assets", "15,895"],
    ["Goodwill", "281"],
    ["TOTAL ASSETS", "16,176"],
    ["LIABILITIES"],
    ["Current liabilities:"],
    ["  Notes payable", "6"],
    ["Commitments"],
    ["Long-term debt", "8,927"],
    ["  of which bonds", "8,000"],
]
INCOME_STATEMENT = [
    ["", "2025"],
    ["Revenues", "$ 51,217"],
    ["Dividends ($1.20 per share)", "2,012"],
    ["Gross margin", "43.5%"],
    ["Number of employees", "83,700"],
    ["Earnings per common share:"],
    ["  Basic", "$ 3.27"],
    ["Weighted average shares outstanding:"],
    ["  Basic", "1,551.6"],
]


def test_label_path_from_sections_and_indentation():
    result = interpret(BALANCE_SHEET)
    assert get_column(result, 1, "label_path") == [
        "ASSETS / Current assets / Cash",
        "ASSETS / Current assets / Inventories",
        "ASSETS / Current assets / Total current assets",
        "ASSETS / Goodwill",
        "ASSETS / TOTAL ASSETS",
        "LIABILITIES / Current liabilities / Notes payable",
        "LIABILITIES / Long-term debt",
        "LIABILITIES / Long-term debt / of which bonds",
    ]
    assert get_column(result, 1, "depth") == [2, 2, 2, 1, 1, 2, 1, 2]
    assert (all(get_column(result, 0, "is_label")), any(get_column(result, 1, "is_label"))) == (
        True,
        False,
    )


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (
            [
                ["North"],
                ["Ash", 4],
                ["Total", 4],
                ["South"],
                ["Elm", 7],
                ["Total", 7],
                ["Total", 11],
            ],
            ["North / Ash", "North / Total", "South / Elm", "South / Total", "Total"],
        ),
        ([["Ash", 4], ["Elm"], ["Oak", 7]], ["Ash", "Oak"]),
        (
            [["DEBT"], ["  Notes", 4], ["COMMITMENTS"], ["EQUITY"], ["  Stock", 7]],
            ["DEBT / Notes", "EQUITY / Stock"],
        ),
        ([["Fees", 53], ["  Fines", 5], ["  Other", 108]], ["Fees", "Fines", "Other"]),
        ([[None], ["  Ash", 4], ["Oak", 7]], [None, "Oak"]),
        (
            [["Fruit", "Fig", 4], ["", "Plum", 5], ["Grain", "Rye", 7], ["", "Total", 30]],
            ["Fruit / Fig", "Fruit / Plum", "Grain / Rye", "Total"],
        ),
    ],
    ids=[
        "flat sections",
        "blank row",
        "blank item",
        "not a breakdown",
        "unresolved section",
        "group column",
    ],
)
def test_label_path(rows, expected):
    width = max(map(len, rows))
    assert get_column(interpret([["H"] * width, *rows]), width - 1, "label_path") == expected


@pytest.mark.parametrize(
    ("caption", "scales"),
    [
        ("(In millions, except per share data)", [10**6, 10**6, None, None, 1, 10**6]),
        ("(In thousands, except share and per share data)", [1000, 1000, None, None, 1, 1]),
        ("(Dollars in millions, except per share data)", [10**6, 10**6, None, None, 1, None]),
        ("(In millions)", [10**6, 10**6, None, None, None, 10**6]),
        ("Revenues rose by $5 million", [None] * 6),
    ],
)
def test_scale_respects_exceptions(caption, scales):
    result = interpret(INCOME_STATEMENT, caption=caption)
    assert get_column(result, 1, "scale") == scales
    assert get_column(result, 1, "unit") == ["$", "$", "%", None, "$", None]
    assert get_column(result, 1)[0] == 51217


def test_terms_of_a_sum_share_its_scale():
    rows = [
        ["", "2025"],
        ["Stock at par value", "$ 412"],
        ["Reserves", "6,884"],
        ["Total", "7,296"],
    ]
    result = interpret(rows, caption="(In millions, except par value)")
    assert get_column(result, 1, "scale") == [10**6] * 3


def test_header_and_label_declarations_outrank_caption():
    rows = [["", "Sales", "Area (ha)", "Aid (€ bn)"], ["Fir", "1,204", "95", "7"]]
    cells = interpret(rows, caption="Results (£'000)").cells.filter(row=1)
    assert cells.select("unit", "scale").rows()[1:] == [("£", 1000), ("ha", None), ("€", 10**9)]


@pytest.mark.parametrize(
    ("text", "unit", "scale"),
    [
        ("US$ million", "US$", 10**6),
        ("in Mio. €", "€", 10**6),
        ("TEUR", "EUR", 1000),
        ("£m", "£", 10**6),
        ("(Rs. in crore)", "Rs.", 10**7),
        ("（単位：百万円）", "円", 10**6),
        ("Population (000s)", None, 1000),
        ("Dose (mg/kg)", "mg/kg", None),
        ("GNP ($000)", "$", 1000),
        ("Rs (kΩ)", None, None),
        ("Office(s)", None, None),
        ("(단위: 억원, %)", None, None),
        ("Cases per million", None, None),
        ("Over $1 million", None, None),
        ("Under $25,000", None, None),
        ("Odds (95% CI)", None, None),
        ("n (%)", None, None),
        ("In millions, shares in thousands", None, None),
    ],
)
def test_declarations(text, unit, scale):
    assert parse_declaration(text)[:2] == (unit, scale)


def test_unit_of_a_section_or_label_does_not_reach_counts_and_statistics():
    rows = [
        ["", "Cases", "p"],
        ["Age (years)"],
        ["  Under 30", "45", "0.2"],
        ["Mass (kg)", "7", "0.4"],
    ]
    result = interpret(rows)
    assert (get_column(result, 1, "unit"), get_column(result, 2, "unit")) == (
        [None, "kg"],
        [None] * 2,
    )


def test_footnote_marks_link_to_their_text():
    rows = [["", "Sales*", "Area (m²)"], ["Fir¹", "12", "5"], ["Oak", "7ᵃ", "6"]]
    notes = ["* Provisional.", "¹ Includes spruce. ² Unused.", "a Estimated."]
    result = interpret(rows, footnotes=notes)
    assert get_column(result, 1, "footnote") == [
        "Includes spruce. | Provisional.",
        "Estimated. | Provisional.",
    ]
    assert get_column(result, 2, "footnote") == ["Includes spruce.", None]


def test_mark_with_two_texts_is_not_linked():
    result = interpret([["", "A"], ["Fir", "7*"]], footnotes=["* Provisional.", "* Revised."])
    assert get_column(result, 1, "footnote") == [None]


def test_continuation_lines_fold_into_their_record():
    rows = [
        ["Date", "Details", "Amount"],
        ["01/03/2025", "Card payment", "12.50"],
        ["", "Harbour Books", ""],
        ["02/03/2025", "Transfer to", ""],
        ["", "savings", "400.00"],
        ["", "Fee", "1.00"],
    ]
    result = interpret(rows)
    assert result.tables[0].frame.rows() == [
        ("01/03/2025", "Card payment Harbour Books", "12.50"),
        ("02/03/2025", "Transfer to savings", "400.00"),
        (None, "Fee", "1.00"),
    ]
    assert result.tables[0].rows == (1, 3, 5)
    assert get_column(result, 1, "record") == [1, 1, 3, 3, 5]


def test_unresolved_line_is_not_folded():
    rows = [["Date", "Details", "Amount"], ["01/03/2025", "Card", "12.50"], ["", None, ""]]
    assert interpret(rows).tables[0].rows == (1, 2)


def test_spreadsheet_errors_are_flagged():
    result = interpret([["", "A"], ["Fir", "#REF!"], ["Oak", "#####"], ["Elm", "#4"]])
    assert get_column(result, 1, "failed") == [*["spreadsheet error value"] * 2, None]
    assert get_problem_kinds(result) == ["spreadsheet-error"]


def test_context_is_read_from_the_page(tmp_path):
    with create_pdf(tmp_path / "statement.pdf") as canvas:
        canvas.setFont("Helvetica", 10)
        canvas.drawString(72, 740, "(In millions, except per share data)")
        for index, (label, *values) in enumerate(INCOME_STATEMENT):
            y = 700 - 16 * index
            canvas.drawString(72 + 12 * label.startswith(" "), y, label.strip())
            for x in (360, 440):
                canvas.drawRightString(x, y, "".join(values))
    cells = pdfexorcist.extract(tmp_path / "statement.pdf").filter(label="Basic", col=1)
    assert cells.select("label_path", "number", "unit", "scale").rows() == [
        ("Earnings per common share / Basic", 3.27, "$", 1),
        ("Weighted average shares outstanding / Basic", 1551.6, None, 10**6),
    ]


@pytest.mark.parametrize(
    ("caption", "expected"),
    [
        ("Ventas (en miles de millones de euros)", 10**9),
        ("Sales (in thousands of millions)", 10**9),
        ("Sales (in thousands of dollars)", 10**3),
        ("Sales (Rs. in lakh crore)", 10**12),
        ("Sales (x 1 000 000)", 10**6),
        ("Sales (R'000 000)", None),
        ("Sales ('000 000)", 10**6),
        ("单位：万亿元", 10**12),
        ("단위: 천만원", None),
    ],
)
def test_compound_scale_is_not_read_as_one_of_its_factors(caption, expected):
    result = interpret([["Area", "Sales"], ["Fir", "12"], ["Oak", "31"]], caption=caption)
    assert get_column(result, 1, "scale") == [expected] * 2
