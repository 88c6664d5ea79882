import polars as pl
import pytest
from pdfs import SALES, create_pdf, draw_table, write_table_pdf

import pdfexorcist
from pdfexorcist import parse_by_columns, parse_rows
from pdfexorcist.model.errors import UsageError
from pdfexorcist.output.review_file import build_review_frame

AGREEING = ["one", "two", "three"]
LINES = [
    [(10, "Exports by port")],
    [(10, "1"), (25, "Goa"), (100, "1,204"), (168, "7"), (200, "n/a")],
    [(10, "2019"), (109, "987"), (204, "31")],
    [(10, "2019"), (118, "–"), (150, "2,398"), (209, "5")],
]


def parse_values(parse, **options):
    return [tuple(record.values())[1:] for record in parse([(1, LINES)], **options)]


def parse_by_label(pages):
    for _, lines in pages:
        for (_, label), *rest in lines:
            for col, (_, text) in enumerate(rest):
                yield {"region": label, "col": col, "value": text}


def parse_without_commas(page_no, lines):
    for record in parse_by_label([(page_no, lines)]):
        yield record | {"value": record["value"].replace(",", "")}


def test_parse_rows_numbers_values_in_order():
    assert parse_values(parse_rows)[2:6] == [
        ("1 Goa", 1, 3, "n/a"),
        ("2019", 1, 1, "987"),
        ("2019", 1, 2, "31"),
        ("2019", 2, 1, "–"),
    ]
    assert len(parse_values(parse_rows, min_values=3)) == 6


def test_parse_by_columns_leaves_a_gap_for_a_blank():
    assert parse_values(parse_by_columns)[3:5] == [("2019", 1, 1, "987"), ("2019", 1, 3, "31")]


@pytest.mark.parametrize("turn", [0, 90])
def test_parse_by_columns_on_a_page(tmp_path, fakes, turn):
    rows = [
        ["North", "1", "22,222,222", "3"],
        ["South", "4,444,444", "", "6"],
        ["East", "", "8", "9"],
    ]
    with create_pdf(tmp_path / "t.pdf", size=(792, 792)) as canvas:
        canvas.translate(792 if turn else 0, 0)
        canvas.rotate(turn)
        draw_table(canvas, rows, rules="none")
    result = pdfexorcist.read(tmp_path / "t.pdf", engines=AGREEING, parse=parse_by_columns)
    frame = result.tables[0].frame.drop("page", "occurrence").fill_null("")
    assert frame.rows() == list(map(tuple, rows))


def test_parser_records_are_voted_and_reviewed(tmp_path, fakes):
    calls = []

    def parse(pages):
        calls.append(pages)
        return parse_by_label(pages)

    file = write_table_pdf(tmp_path / "t.pdf")
    options = {"engines": ["one", "two", "misreads"], "parse": parse, "key": ["region", "col"]}
    result = pdfexorcist.read(file, **options)
    assert len(calls) == 3
    assert calls[0][0][1][1][0] == (pytest.approx(76), "North")
    assert result.cells.columns[:4] == ["region", "col", "value", "number"]
    assert result.cells.filter(region="North")["number"].to_list() == [1204, 1310, 1422]
    review = build_review_frame(result)
    assert review.select("region", "col", "dissent").rows() == [("South", 0, "misreads: 981")]

    review.with_columns(decision=pl.lit("987")).write_csv(tmp_path / "d.csv")
    decided = pdfexorcist.read(file, decisions=tmp_path / "d.csv", **options)
    assert decided.tables[0].frame.rows() == list(map(tuple, SALES))

    agreed = pdfexorcist.extract(file, normalize=lambda text: text.replace("981", "987"), **options)
    assert set(agreed["status"]) == {"verified"}


@pytest.mark.parametrize("parse", [parse_by_label, parse_without_commas])
def test_lines_exclude_hidden_text_and_are_render_checked(tmp_path, fakes, parse):
    with create_pdf(tmp_path / "t.pdf") as canvas:
        at = draw_table(canvas, SALES, rules="none")
        canvas.drawString(450, at[1, 1][1], "666", mode=3)
        (x, y), (x2, y2), (x3, y3) = at[2, 1], at[3, 2], at[4, 1]
        canvas.rect(x - 30, y - 3, 32, 13, fill=1)
        canvas.line(x2 - 27, y2 + 3, x2 + 1, y2 + 3)
        canvas.rect(x3 - 23, y3 + 3, 5, 0.8, fill=1, stroke=0)
    result = pdfexorcist.read(tmp_path / "t.pdf", engines=AGREEING, parse=parse)
    assert not {"666", "987"} & set(result.readings["value"])
    assert result.cells.filter(region="East")["number"].to_list() == [2450, None, 2511]
    assert result.cells.filter(region="West")["number"][0] in (None, -356)


@pytest.mark.parametrize(
    ("parse", "key", "message"),
    [
        (lambda pages: [{"k": 1}], None, "key columns and `value`"),
        (lambda pages: [{"value": 1}], None, "only `value`"),
        (lambda pages: [{"status": 1, "value": 1}], None, "Rename"),
        (parse_by_label, ["regoin"], "Did you mean 'region'"),
        (lambda pages: pages[5], None, "the parser raised IndexError"),
    ],
)
def test_invalid_parser_raises_usage_error(tmp_path, fakes, parse, key, message):
    with pytest.raises(UsageError, match=message):
        pdfexorcist.read(
            write_table_pdf(tmp_path / "t.pdf"), engines=AGREEING, parse=parse, key=key
        )


def test_parser_that_finds_nothing_is_an_error(tmp_path, fakes):
    result = pdfexorcist.read(
        write_table_pdf(tmp_path / "t.pdf"), engines=AGREEING, parse=lambda _: []
    )
    assert [problem.kind for problem in result.report.problems] == ["nothing-parsed"]


def test_parser_sees_only_the_area(tmp_path):
    path = write_table_pdf(tmp_path / "sales.pdf")
    cells = pdfexorcist.extract(path, parse=parse_rows, area=(60, 110, 420, 146))
    assert cells["value"].to_list() == [*SALES[1][1:], *SALES[2][1:]]
