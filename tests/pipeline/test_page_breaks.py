"""Tables across page breaks, and the votes on captions and fields."""

import pytest
from pdfs import SALES, create_pdf, draw_table

from pdfexorcist import read

pytestmark = pytest.mark.usefixtures("fakes")
HEADER, *BODY = SALES[:-1]
MORE_ROWS = [
    [name, f"{n}1", f"{n},202", f"{n}3"]
    for n, name in enumerate(["Coast", "Hills", "Lakes", "Isles"], 2)
]
PROSE = "The figures in this report were compiled by the regional office from the returns it got."


def read_pages(tmp_path, *pages, **options):
    """Each page is a function of the canvas, or a list of rows."""
    with create_pdf(tmp_path / "a.pdf") as canvas:
        for page in pages:
            page(canvas) if callable(page) else draw_table(canvas, page)
            canvas.showPage()
    return read(tmp_path / "a.pdf", **{"engines": ["one"], "min_agree": 1, "jobs": 1} | options)


def make_page(rows, *lines, **style):
    """Each of `lines` is a y and a text."""

    def draw_page(canvas):
        if rows:
            draw_table(canvas, rows, **style)
        canvas.setFont("Helvetica", 10)
        for y, text in lines:
            canvas.drawString(76, y, text)

    return draw_page


def list_rows(table):
    return [table.frame.columns, *([text or "" for text in row] for row in table.frame.rows())]


@pytest.mark.parametrize("rules", ["grid", "none"])
@pytest.mark.parametrize("repeated", [[], [HEADER]])
def test_last_row_alone_on_next_page(tmp_path, rules, repeated):
    second = make_page([*repeated, MORE_ROWS[0]], (600, PROSE), (588, PROSE), rules=rules)
    (table,) = read_pages(tmp_path, make_page([HEADER, *BODY], rules=rules), second).tables
    assert list_rows(table) == [HEADER, *BODY, MORE_ROWS[0]]


@pytest.mark.parametrize("rules", ["grid", "none"])
def test_header_alone_on_previous_page(tmp_path, rules):
    first = make_page(
        [HEADER], (200, PROSE), (188, PROSE), (120, "Table 4. Sales"), top=110, rules=rules
    )
    (table,) = read_pages(tmp_path, first, make_page(BODY, rules=rules)).tables
    assert (table.caption, list_rows(table)) == ("Table 4. Sales", [HEADER, *BODY])


def test_signature_line_is_no_header_of_next_page(tmp_path):
    signatures = make_page(
        [["Prepared by", "Clerk", "Mayor"]], top=200, widths=[150, 70, 90], rules="none"
    )
    (table,) = read_pages(tmp_path, signatures, make_page(BODY, rules="none")).tables
    assert table.pages == (2,)


def test_running_header_and_prose_are_no_rows(tmp_path):
    second = make_page([["Annual report", "", "", "12"]], (690, PROSE), top=770, rules="none")
    (table,) = read_pages(tmp_path, make_page([HEADER, *BODY], rules="none"), second).tables
    assert table.pages == (1,)


@pytest.mark.parametrize(("blank_col", "rules"), [(0, "grid"), (1, "none"), (3, "none")])
def test_column_that_is_blank_on_one_page(tmp_path, blank_col, rules):
    rows = [["" if col == blank_col else text for col, text in enumerate(row)] for row in MORE_ROWS]
    pages = make_page([HEADER, *BODY], rules=rules), make_page(rows, rules=rules)
    (table,) = read_pages(tmp_path, *pages).tables
    assert list_rows(table) == [HEADER, *BODY, *rows]


def test_section_title_at_top_of_page_stays_in_table(tmp_path):
    second = make_page(MORE_ROWS, (705, "Overseas"), rules="none")
    (table,) = read_pages(tmp_path, make_page([HEADER, *BODY], rules="none"), second).tables
    assert list_rows(table) == [HEADER, *BODY, ["Overseas", "", "", ""], *MORE_ROWS]


@pytest.mark.parametrize("y", [770, 708])
@pytest.mark.parametrize(
    "titles", [("Branch North", "Branch West"), ("Precinct 12", "Precinct 13")]
)
def test_pages_with_different_subjects_stay_apart_and_keep_titles(tmp_path, y, titles):
    pages = [
        make_page([HEADER, *rows], (y, title))
        for rows, title in zip((BODY, MORE_ROWS), titles, strict=True)
    ]
    assert tuple(table.caption for table in read_pages(tmp_path, *pages).tables) == titles


def test_repeated_letterhead_and_footer_do_not_prevent_joining(tmp_path):
    def make_report_page(rows, number):
        letterhead = ["Harbour Board", "Office of Accounts", "Quay Street", "Monthly return"]
        lines = [(760 - 22 * index, text) for index, text in enumerate(letterhead)]
        footer = [(200, "Signed"), (170, "Checked"), (140, "Filed"), (110, f"Page {number} of 2")]
        return make_page([HEADER, *rows], *lines, *footer, top=600)

    (table,) = read_pages(
        tmp_path, make_report_page(BODY, 1), make_report_page(MORE_ROWS, 2)
    ).tables
    assert list_rows(table) == [HEADER, *BODY, *MORE_ROWS]


@pytest.mark.parametrize(
    ("caption", "table_count"),
    [
        ("Table 1 (continued)", 1),
        ("Table 1. Sales", 1),
        ("Table 2. Stock", 2),
        ("Table 12 (continued)", 2),
    ],
)
def test_numbered_captions_decide_continuation(tmp_path, caption, table_count):
    first = make_page([HEADER, *BODY], (708, "Table 1. Sales"))
    tables = read_pages(tmp_path, first, make_page([HEADER, *MORE_ROWS], (708, caption))).tables
    assert (len(tables), tables[0].caption) == (table_count, "Table 1. Sales")


def test_other_header_same_labels_or_prose_prevent_joining(tmp_path):
    table, other_header = [HEADER, *BODY], [["Port", "In", "Out", "Net"], *MORE_ROWS]
    followed = make_page(other_header, *((500 - 12 * line, PROSE) for line in range(4)))
    assert len(read_pages(tmp_path, table, table, followed, MORE_ROWS).tables) == 4


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (0, 2, 1, 3)])
def test_table_continues_sideways_and_downwards(tmp_path, order):
    right_header = ["Region", "Staff", "Sites"]
    right = [[row[0], str(100 + n), str(200 + n)] for n, row in enumerate(BODY + MORE_ROWS)]
    pages = (
        [HEADER, *BODY],
        [right_header, *right[:4]],
        [HEADER, *MORE_ROWS],
        [right_header, *right[4:]],
    )
    result = read_pages(tmp_path, *(pages[index] for index in order))
    (table,) = result.tables
    assert list_rows(table)[1:] == [a + b for a, b in zip(BODY + MORE_ROWS, right, strict=True)]
    long = result.to_long().filter(label_path="Hills")
    assert dict(long.select("header", "number").rows()) == {
        "2023": 31,
        "2024": 3202,
        "2025": 33,
        "Staff": 105,
        "Sites": 205,
    }


def test_disputed_caption_word_and_field_are_withheld(tmp_path):
    page = make_page(MORE_ROWS, (708, "Table 1. Form 987 sales"), (770, "Ref:987 Date:2026-03-01."))
    fields = {"reference": r"Ref:(\d+)", "date": r"Date:([\d-]+)", "coast": r"^Coast (\d+)"}
    engines = {"engines": ["one", "misreads"], "min_agree": 2}
    result = read_pages(tmp_path, page, fields=fields, **engines)
    (table,) = result.tables
    assert (table.caption, table.caption_status) == ("Table 1. Form \ufffd sales", "unresolved")
    assert "caption-unresolved" in {problem.kind for problem in result.report.problems}
    assert result.fields.select("name", "value", "status").rows() == [
        ("reference", None, "unresolved"),
        ("date", "2026-03-01", "verified"),
        ("coast", "21", "verified"),
    ]


def test_field_on_page_without_table_may_span_lines(tmp_path):
    cover = make_page([], (700, "County Clerk"), (688, "Vote for one"))
    result = read_pages(tmp_path, cover, SALES, fields={"contest": r"^(.+)\nVote for"})
    assert result.cells["contest"].unique().to_list() == ["County Clerk"]
