import pytest
from chat_server import format_html_table
from pdfs import SALES

from pdfexorcist import ReadError
from pdfexorcist.vlm.html_tables import read_tables


def test_tables_among_prose():
    first, second = format_html_table(SALES), format_html_table([["a", ""]])
    html = f"```html<p>Before</p>{first}<p>Between</p>{second}```"
    assert read_tables(html) == [SALES, [["a", ""]]]


@pytest.mark.parametrize("template", ["{}", "Sales\n\n```markdown\n{}\n```", "<div>{}</div>"])
def test_markdown_table(template):
    markdown = "| Region | **Total** |\n|---|--:|\n| North* and East* | 0.5** |\n| | $\\pm 1$ |"
    expected = [["Region", "Total"], ["North* and East*", "0.5**"], ["", "± 1"]]
    assert read_tables(template.format(markdown)) == [expected]


def test_html_without_a_table_is_an_empty_reading():
    assert read_tables('<div data-label="Text"><p>Prose</p></div>') == []


def test_spans_leave_blanks_where_they_cover():
    html = """<table><caption>Sales</caption><thead>
        <tr><th rowspan="2">Region</th><th colspan=2>Year</th><th rowspan=2>Note</th></tr>
        <tr><th>2023</th><th>2024</th></tr></thead>
        <tr><td>North</td><td colspan="x">1</td><td rowspan="0">2</td><td></td></tr></table>"""
    assert read_tables(html) == [
        [["Region", "Year", "", "Note"], ["", "2023", "2024", ""], ["North", "1", "2", ""]]
    ]


def test_end_tags_may_be_left_out_and_a_short_row_stays_short():
    assert read_tables("<table><td>a<td>b<tr><td>c</table>") == [[["a", "b"], ["c"]]]


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("24.91<sup>2</sup>", "24.91²"),
        ("CO<sub>2</sub>", "CO₂"),
        ("<b>1</b>,204", "1,204"),
        ("Net<br>sales&nbsp;&amp; other", "Net sales & other"),
        (r"<math>0.12 \pm 0.016^{a}</math>", "0.12 ± 0.016ᵃ"),
        (r"$\leq 5\%$ of $\mathrm{CO}_2$", "≤ 5% of CO₂"),
        (r"\(1.5 \times 10^{-3}\) $\Delta\alpha$", "1.5 × 10⁻³ Δα"),
        (r"$\frac{1}{2}$", r"\frac{1}{2}"),
        ("$5 to $10", "$5 to $10"),
        ("$5_a, $10", "$5_a, $10"),
        ("< 0.01", "< 0.01"),
        ("<del>12</del> 13", "1\u03362\u0336 13"),
        (format_html_table([["1", "2"]]), "1 2"),
        ("Total" + "." * 80, "Total" + "." * 80),
    ],
)
def test_cell_text(html, text):
    assert read_tables(format_html_table([[html, "next"]])) == [[[text, "next"]]]


def test_a_labelled_block_can_be_skipped():
    html = "".join(
        f'<div data-label="{label}">{format_html_table([[label]])}</div>'
        for label in ("Figure", "Table")
    )
    assert read_tables(html, skip_labels={"Figure"}) == [[["Table"]]]


@pytest.mark.parametrize(
    ("html", "cause"),
    [
        (format_html_table(SALES)[:-20], "breaks off"),
        ("Region 2023\nNorth 1,204", "neither HTML nor"),
        ("", "neither HTML nor"),
        (format_html_table(SALES + SALES[-1:] * 12), "loop"),
        (format_html_table(SALES + SALES[-3:] * 12), "loop"),
        (format_html_table([["a"] + ["0"] * 300]), "loop"),
        (format_html_table([["1,204 " * 40]]), "loop"),
        ('<table><tr><td colspan="99999999999">a</td></tr></table>', "loop"),
    ],
    ids=["truncated", "plain", "empty", "row", "rows", "cells", "text", "span"],
)
def test_malformed_answer_is_a_failed_read(html, cause):
    with pytest.raises(ReadError, match=cause):
        read_tables(html)


def test_a_table_of_zeros_and_blank_rows_is_no_loop():
    rows = [[str(year), *"0" * 30] for year in range(1990, 2030)] + [[""] * 31] * 20
    assert read_tables(format_html_table(rows)) == [rows]
