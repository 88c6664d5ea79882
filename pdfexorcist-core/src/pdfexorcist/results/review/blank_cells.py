"""The blank positions of a table's body, as cells that a decision can fill."""

import polars as pl

from pdfexorcist.model.geometry import Box
from pdfexorcist.results.review.identity import GRID_KEY_COLUMNS

_FRAGMENT_COLUMNS = ["page", "table"]


def build_blank_cells(cells: pl.DataFrame) -> pl.DataFrame:
    """Return a cell for each body position where none starts, with the schema of `cells`.

    Its box is the intersection of its row and column, and its status is "blank".
    """
    rows = _compute_extents(cells.filter(pl.col("role") != "header", row_span=1), "row")
    columns = _compute_extents(cells.filter(col_span=1), "col")
    # In a sideways table, the rows are narrower than the columns.
    row_width, column_width = pl.col("x1") - pl.col("x0"), pl.col("x1_col") - pl.col("x0_col")
    is_upright = row_width.max() >= column_width.max()
    uses_column = {"x0": is_upright, "x1": is_upright, "top": ~is_upright, "bottom": ~is_upright}
    positions = (
        rows.join(columns, _FRAGMENT_COLUMNS, suffix="_col")
        .with_columns(
            pl.when(flag.over(_FRAGMENT_COLUMNS)).then(f"{edge}_col").otherwise(edge).alias(edge)
            for edge, flag in uses_column.items()
        )
        .join(cells, GRID_KEY_COLUMNS, "anti")
        .select(*GRID_KEY_COLUMNS, *Box._fields, row_span=1, col_span=1, n_agree=0)
        .with_columns(role=pl.lit("body"), status=pl.lit("blank"))
    )
    return pl.concat([cells.clear(), positions], how="diagonal_relaxed").cast(cells.schema)


def insert_filled_cells(cells: pl.DataFrame, filled: pl.DataFrame) -> pl.DataFrame:
    """Return `cells` and `filled` in order. A span over a filled position is removed."""
    if filled.is_empty():
        return cells
    covered = cells.with_row_index("cell_index")
    for axis in ("row", "col"):
        spanned = pl.int_ranges(axis, pl.col(axis) + pl.col(f"{axis}_span"), dtype=pl.Int32)
        covered = covered.with_columns(spanned.alias(axis)).explode(axis)
    indexes = covered.join(filled, GRID_KEY_COLUMNS, "semi")["cell_index"].to_list()
    is_split = pl.int_range(pl.len()).is_in(indexes)
    spans = (pl.when(is_split).then(1).otherwise(n).alias(n) for n in ("row_span", "col_span"))
    return pl.concat([cells.with_columns(spans), filled]).sort(GRID_KEY_COLUMNS)


def _compute_extents(cells: pl.DataFrame, axis: str) -> pl.DataFrame:
    edges = pl.col("x0", "top").min(), pl.col("x1", "bottom").max()
    return cells.group_by(*_FRAGMENT_COLUMNS, axis).agg(edges)
