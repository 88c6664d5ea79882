"""The cells of a result, with the readings behind those on which the engines differ."""

import polars as pl

from pdfexorcist.consensus.verdict import TIE_REASON
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.text import to_comparison_form
from pdfexorcist.results.checks.reading_ranking import mark_summing_readings
from pdfexorcist.results.result import Result
from pdfexorcist.results.review.blank_cells import build_blank_cells
from pdfexorcist.results.review.identity import (
    GRID_KEY_COLUMNS,
    compute_cell_ids,
    get_key_columns,
    is_grid,
)


def build_viewer_cells(result: Result) -> pl.DataFrame:
    """Return the cells and blank positions in a grid's columns, with these columns added:

    - `id`
    - `readings`: structs (text, engines, leads, adds_up). `leads` is true of the reading that won
      or led the vote, and `adds_up` of one that makes a total add up. Those come first, and then
      the most frequent. Null where every engine of the page read the value.
    - `replaced`: the same for readings that were replaced and had no vote.
    """
    cells, key = result.cells, get_key_columns(result.cells)
    if is_grid(cells):
        cells = pl.concat([cells, build_blank_cells(cells)])
    cells = cells.with_columns(compute_cell_ids(cells, result.report.digest))
    is_unanimous = _build_unanimity_test(result) if is_grid(cells) else pl.lit(False)
    readings = _group_readings(
        mark_summing_readings(result.readings, result.cells), cells.filter(~is_unanimous), key
    )
    for name, is_replaced in (("readings", False), ("replaced", True)):
        lists = (
            readings.filter(replaced=is_replaced)
            .group_by(key)
            .agg(
                pl.struct(
                    text="_text", engines="_engines", leads="_leads", adds_up="adds_up"
                ).alias(name)
            )
        )
        cells = cells.join(lists, key, "left", nulls_equal=True, maintain_order="left")
    cells = cells.with_columns(pl.when(~is_unanimous).then(pl.col("readings").fill_null([])))
    if not is_grid(cells):
        cells = _arrange_as_grid(cells, key, [page.number for page in result.report.pages])
    return cells.sort(GRID_KEY_COLUMNS)


def find_page_turns(cells: pl.DataFrame) -> dict[int, int]:
    """Return each sideways page's clockwise quarter turns, from the direction of its rows."""
    x, y = pl.col("x0") + pl.col("x1"), pl.col("top") + pl.col("bottom")
    directions = (
        cells.group_by("page", "table")
        .agg(right=pl.corr("row", x) * pl.len(), down=pl.corr("row", y) * pl.len())
        .group_by("page")
        .agg(pl.col("right", "down").fill_nan(0).sum())
    )
    return {
        page: turn
        for page, right, down in directions.iter_rows()
        if (turn := max(range(4), key=(down, -right, -down, right).__getitem__))
    }


def _build_unanimity_test(result: Result) -> pl.Expr:
    """Return whether a cell is verified, uncorrected, and read alike by its page's engines."""
    # Engines that read pixels may have replaced a reading, which the viewer shows.
    reread_pages = set(result.readings.filter("replaced")["page"].unique())
    engine_counts = {
        p.number: len(p.engines) for p in result.report.pages if p.number not in reread_pages
    }
    expected = pl.col("page").replace_strict(engine_counts, default=0, return_dtype=pl.UInt32)
    return (
        (pl.col("status") == "verified")
        & pl.col("correction").is_null()
        & (pl.col("sources").str.count_matches(", ", literal=True) + 1 == expected)
    ).fill_null(False)


def _group_readings(readings: pl.DataFrame, cells: pl.DataFrame, key: list[str]) -> pl.DataFrame:
    """Return one row for each distinct reading of each of `cells`."""
    leaders = pl.when(pl.col("reason").ne_missing(TIE_REASON)).then(
        pl.col("sources").str.split(", ")
    )
    engines = pl.col("_engines")
    readings = readings.filter(pl.col("value") != "").join(
        cells.select(*key, _leaders=leaders), key, nulls_equal=True, maintain_order="left"
    )
    forms = {text: to_comparison_form(text) for text in readings["value"].unique()}
    form = pl.col("value").replace_strict(forms, default=None, return_dtype=pl.String)
    return (
        readings.group_by(*key, "replaced", _comparison_form=form)
        .agg(
            _text=pl.col("value").first(),
            _engines=pl.col("engine").sort(),
            adds_up=pl.col("adds_up").any(),
            _leads=pl.col("_leaders").list.contains(pl.col("engine")).any(),
        )
        .sort(
            "adds_up", "_leads", engines.list.len(), "_text", descending=[True, True, True, False]
        )
    )


def _arrange_as_grid(cells: pl.DataFrame, key: list[str], pages: list[int]) -> pl.DataFrame:
    """Give a parser's cells the rows and columns of its table. A missing box becomes empty."""
    *row_key, column_key = key if len(key) > 1 else [*key, "_value"]
    cells = cells.with_columns(_value=pl.lit("value")).with_row_index("_order")
    page = pl.col("page").cast(pl.Int32, strict=False)
    cells = cells.with_columns(_page=pl.when(page.is_in(pages)).then(page).otherwise(pages[0]))
    first = pl.col("_order").min()
    columns = pl.col(column_key) if cells[column_key].dtype.is_numeric() else first.over(column_key)
    label_columns = [name for name in row_key if name not in ("page", "occurrence")] or row_key
    return cells.select(
        *("value", "number", "status", "reason", "failed", "correction"),
        pl.col(Box._fields).fill_null(0),
        *("id", "readings", "replaced"),
        page="_page",
        table=1,
        row=first.over("_page", *row_key).rank("dense"),
        col=columns.rank("dense").fill_null(1) - 1,
        row_span=1,
        col_span=1,
        role=pl.lit("body"),
        label=pl.concat_str(label_columns, separator=" · ", ignore_nulls=True),
        header=pl.col(column_key).cast(pl.String),
    )
