"""A reading that completes a total is marked for review, and verifies nothing."""

import polars as pl
from pdfs import write_table_pdf

import pdfexorcist
from pdfexorcist.results.checks.reading_ranking import mark_summing_readings

ROWS = [
    ["Region", "2023", "2024", "2025"],
    ["North", "1,204", "1,310", "1,422"],
    ["South", "987", "1,045", "1,133"],
    ["East", "356", "401", "478"],
    ["Total", "2,547", "2,756", "3,033"],
]


def test_only_the_reading_that_completes_the_total_is_marked(tmp_path):
    path = write_table_pdf(tmp_path / "a.pdf", ROWS)
    cells = pdfexorcist.extract(path, engines=["pdfium"], min_agree=1, jobs=1)
    is_disputed = (pl.col("row") == 2) & (pl.col("col") == 1)
    cells = cells.with_columns(
        pl.when(~is_disputed).then(pl.col("value", "number")),
        status=pl.when(is_disputed).then(pl.lit("unresolved")).otherwise("status"),
    )
    readings = pl.DataFrame({"table": 1, "row": 2, "col": 1, "value": ["937", "987", "98?"]})
    assert mark_summing_readings(readings, cells)["adds_up"].to_list() == [False, True, False]
