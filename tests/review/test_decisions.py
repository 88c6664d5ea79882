import csv
import io
from dataclasses import replace
from pathlib import Path

import polars as pl
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from pdfs import SALES, create_pdf, draw_table, write_table_pdf

import pdfexorcist
from pdfexorcist.cli.group import main
from pdfexorcist.model.errors import UsageError
from pdfexorcist.model.geometry import Box
from pdfexorcist.output.review_file import (
    build_review_frame,
    choose_review_path,
    contains_decisions,
)
from pdfexorcist.results.result import CELL_SCHEMA
from pdfexorcist.results.review.application import apply_decisions
from pdfexorcist.results.review.blank_cells import build_blank_cells
from pdfexorcist.results.review.csv_reader import CsvRow, read_rows
from pdfexorcist.results.review.file_format import encode_decision, parse_decisions
from pdfexorcist.results.review.identity import compute_cell_ids

# The third engine reads 987 as 981, so that cell has two of the three votes that it needs.
ENGINES = ["one", "two", "misreads"]
DIGEST = "ab" * 32
ID = "v2-ababababab-p1_720_920_1920_1100-00beef"
OTHER_ID = "v1-ababababab-0123456789ab"
EDIT_ID = "v2-ababababab-table-1"
TOWNS = [["Town", "Men", "Women"], ["Ayr", "1", "987"], ["Rye", "3", "4"]]


def parse_text(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "d.csv"
    path.write_bytes(text.encode(encoding))
    return {d.id: d.value for d in parse_decisions(read_rows(path), path, DIGEST).cell_decisions}


def run_extract(*arguments):
    return CliRunner().invoke(main, ["extract", "sales.pdf", "-e", ",".join(ENGINES), *arguments])


def write_decisions(result, values, path="d.csv"):
    """Write a decision for each (label, header) key of `values`."""
    cells = result.cells.with_columns(compute_cell_ids(result.cells, result.report.digest))
    rows = [(cells.filter(label=k[0], header=k[1])["id"].item(), v) for k, v in values.items()]
    pl.DataFrame(rows, ["id", "decision"], orient="row").write_csv(path)
    return path


@pytest.fixture
def sales(tmp_path, monkeypatch, fakes):
    monkeypatch.chdir(tmp_path)
    return write_table_pdf(tmp_path / "sales.pdf")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('decision,id\n"1,5 €",{}\n', "utf-8-sig"),
        ("Decision;ID\r\n1,5 €;{}\r\n;\r\n", "cp1252"),
        ("decision\tid\r\n1,5 €\t{}\r\n", "utf-16"),
        ("sep=;\nMy review\n\nnote;id;decision\nseen; {} ; 1,5 € \n", "utf-8"),
        ('decision,id\r"1,5 €",{}', "utf-8"),
    ],
)
def test_reads_spreadsheet_dialects(tmp_path, text, encoding):
    assert parse_text(tmp_path, text.format(ID), encoding) == {ID: "1,5 €"}


@pytest.mark.parametrize("value", [None, "007", "(blank)", "'99", "3-Apr", "#N/A", "-4", 'a "b"'])
def test_encoded_value_round_trips(tmp_path, value):
    text = io.StringIO()
    csv.writer(text).writerows([["id", "decision"], [ID, encode_decision(value)]])
    assert parse_text(tmp_path, text.getvalue()) == {ID: value}


def test_encoding_quotes_values_that_a_spreadsheet_would_change():
    values = ["007", "1.50", "3-4", "-12", "New York"]
    assert list(map(encode_decision, values)) == ["'007", "'1.50", "'3-4", "-12", "New York"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"decision,id\n1,v2-0000000000{ID[13:]}", "line 2: .* another document"),
        (f"decision,id\n1,{ID[:-3]}", "damaged"),
        (f"decision,id\n1,v3{ID[2:]}", "newer pdfexorcist"),
        ("decision,state\n1,Goa", "no `id`"),
        (f"decision,id\n1,{ID}\n2,{ID}", "line 3: .* differently"),
        (f"id,decision\n{ID},1,204", "in quotes"),
        (f"decision,id\n1,204,{ID}", "in quotes"),
        (f"decision,id\n1.23E+11,{ID}", "spreadsheet's rewriting"),
        (f"decision,id\n#NAME?,{ID}", "spreadsheet's rewriting"),
        (f'id,decision\n{ID},"12\n{OTHER_ID},8\n', "quote"),
        (f"value,status,decision,id\n12,unresolved,,{ID}", "Move it to the `decision`"),
        ("state,value\nGoa,1", "`decision` column"),
        (f"id;decision\n{EDIT_ID};12", "table edit is invalid"),
        (
            f'id;decision\n{EDIT_ID};{{"action":"grid","box":[0,0,9,9],"rows":[12]}}',
            "must increase",
        ),
        (f'id;decision\n{EDIT_ID};{{"action":"area","box":[0,0,9,9],"pgae":1}}', "'pgae'"),
    ],
)
def test_invalid_file_is_refused(tmp_path, text, message):
    with pytest.raises(UsageError, match=message):
        parse_text(tmp_path, text)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.data())
def test_corrupted_row_parses_or_raises_usage_error(data):
    edit = '{"action":"grid","box":[0,0,90,90],"rows":[9],"columns":[9],"spans":[[0,0,1,2]]}'
    fields = data.draw(
        st.sampled_from([{"id": ID, "decision": "1"}, {"id": EDIT_ID, "decision": edit}])
    )
    name = data.draw(st.sampled_from(sorted(fields)))
    index = data.draw(st.integers(0, len(fields[name])))
    inserted = data.draw(st.text('0-9e[]",_٣', max_size=4) | st.just("9" * 5000))
    fields = fields | {name: fields[name][:index] + inserted + fields[name][index + 1 :]}
    try:
        decisions = parse_decisions([CsvRow(2, fields)], Path("d.csv"), DIGEST)
    except UsageError as error:
        assert error.cause.startswith("d.csv, line 2:")
    else:
        assert len(decisions.cell_decisions) + len(decisions.table_edits) == bool(
            fields["decision"]
        )


def test_review_file_applies_and_is_never_overwritten(sales):
    assert run_extract().exit_code == 0
    review = Path("sales.review.csv")
    assert pl.read_csv(review).select("label", "header").rows() == [("South", 2023)]
    pl.read_csv(review, infer_schema=False).with_columns(decision=pl.lit("987")).write_csv(review)
    content = review.read_bytes()

    assert run_extract("--decisions", "sales.review.csv", "--force").exit_code == 0
    assert list(csv.reader(Path("sales.csv").read_text().splitlines())) == SALES
    assert run_extract("--force").exit_code == 0
    assert review.read_bytes() == content
    assert not Path("sales.review.2.csv").exists()


def test_checks_run_on_decided_values(sales):
    path = write_decisions(pdfexorcist.read(sales, engines=ENGINES), {("South", "2023"): "981"})
    check = pdfexorcist.total_check("Total = rest")
    result = pdfexorcist.read(sales, engines=ENGINES, decisions=path, checks=[check])
    cell = result.cells.row(by_predicate=pl.col("status") != "verified", named=True)
    assert (cell["value"], cell["number"], cell["status"]) == ("981", 981, "reviewed")
    assert "Total = rest" in cell["failed"]

    frame = build_review_frame(result)
    assert frame["decision"].drop_nulls().to_list() == ["981"]
    assert choose_review_path(Path(path), frame) == Path("d.2.csv")


def test_confirmed_failed_cells_are_not_listed_again(sales):
    write_table_pdf(sales, [*SALES[:5], ["Total", "4,997", "5,224", "5,377"]])
    failed = build_review_frame(pdfexorcist.read(sales, engines=["one", "two", "three"]))
    assert failed["header"].to_list() == ["2024"] * 5
    failed.with_columns(decision="value").write_csv("d.csv")
    result = pdfexorcist.read(sales, engines=["one", "two", "three"], decisions="d.csv")
    assert build_review_frame(result).is_empty()


def test_decisions_outside_the_page_range_are_skipped_and_carried(sales):
    with create_pdf(sales) as canvas:
        draw_table(canvas, TOWNS)
        canvas.showPage()
        draw_table(canvas, SALES)
    path = write_decisions(pdfexorcist.read(sales, engines=ENGINES), {("Ayr", "Women"): "987"})
    partial = pdfexorcist.read(sales, engines=ENGINES, decisions=path, pages=2)
    assert not partial.report.problems
    frame = build_review_frame(partial)
    assert frame["status"].to_list() == ["unresolved", "stored"]
    frame.with_columns(pl.col("decision").fill_null("987")).write_csv(path)
    cells = pdfexorcist.extract(sales, engines=ENGINES, decisions=path)
    assert cells.filter(status="reviewed")["page"].to_list() == [1, 2]


def test_decision_follows_its_text_into_another_grid(sales):
    path = write_decisions(pdfexorcist.read(sales, engines=ENGINES), {("East", "2024"): "2,399"})
    area = (60, 108, 420, 204)  # without the header row
    cells = pdfexorcist.extract(
        sales, engines=ENGINES, decisions=path, area=[area], columns=[150, 280, 350]
    )
    assert cells.filter(status="reviewed").select("label", "col", "value").rows() == [
        ("East", 2, "2,399")
    ]


def test_decision_on_a_changed_cell_is_carried_for_confirmation(sales):
    path = write_decisions(pdfexorcist.read(sales, engines=ENGINES), {("East", "2024"): "2,399"})
    result = pdfexorcist.read(sales, engines=ENGINES, decisions=path, columns=[192, 332])
    assert "reviewed" not in result.cells["status"]
    assert "unconfirmed-decisions" in [problem.kind for problem in result.report.problems]
    merged = result.cells.row(by_predicate=pl.col("votes").str.contains("2,398"), named=True)
    assert (merged["value"], merged["status"]) == (None, "unresolved")

    frame = build_review_frame(result)
    assert frame.filter(status="unconfirmed")["decision"].to_list() == ["'2,399"]
    frame.write_csv(path)
    assert pdfexorcist.read(sales, engines=ENGINES, decisions=path).tables[0].frame[2, 2] == "2,399"


@pytest.mark.parametrize("turn", [0, 1])
def test_filling_a_position_under_a_span_splits_the_span(sales, turn):
    positions = [(0, 0, 1), (0, 1, 1), (0, 2, 1), (1, 0, 1), (1, 1, 2)]
    cells = pl.from_dicts(
        [
            {"page": 1, "table": 1, "row": row, "col": col, "row_span": 1, "col_span": span}
            | {"role": "body", "status": "verified", "value": "1"}
            | Box(50 * col, 10 * row, 50 * (col + span), 10 * row + 10).rotate(turn)._asdict()
            for row, col, span in positions
        ],
        CELL_SCHEMA,
    )
    blank = build_blank_cells(cells)
    assert blank.select(Box._fields).rows() == [Box(100, 10, 150, 20).rotate(turn)]
    result = replace(pdfexorcist.read(sales, engines=ENGINES), cells=cells)
    digest = result.report.digest
    ids = compute_cell_ids(pl.concat([cells, blank]), digest)
    decisions = parse_decisions([CsvRow(2, {"decision": "2", "id": ids[-1]})], sales, digest)
    filled = apply_decisions(result, decisions).cells
    assert filled.select("col", "col_span", "value").rows()[-2:] == [(1, 1, "1"), (2, 1, "2")]
    assert compute_cell_ids(filled, digest).equals(ids)


def test_unparseable_file_counts_as_containing_decisions(tmp_path):
    path = tmp_path / "r.csv"
    assert not contains_decisions(path)
    path.write_text(f"decision,id\n,{ID}\n")
    assert not contains_decisions(path)
    path.write_text(f"verdict,id\n12,{ID}\n")
    assert contains_decisions(path)
