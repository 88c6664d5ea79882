"""The `id` of each row of a cells frame."""

import re

import polars as pl

from pdfexorcist.model.decisions import (
    CellAnchor,
    format_anchor,
    format_id_prefix,
    hash_key,
    hash_text,
)
from pdfexorcist.model.geometry import Box

GRID_KEY_COLUMNS = ["page", "table", "row", "col"]
_VOTE_COUNT_PATTERN = re.compile(r" ×\d+(?: \| |$)")


def is_grid(cells: pl.DataFrame) -> bool:
    """Return whether `cells` come from table grids, not from a parser."""
    return "row_span" in cells.columns


def get_key_columns(cells: pl.DataFrame) -> list[str]:
    """Return the columns that identify a cell within one result."""
    return GRID_KEY_COLUMNS if is_grid(cells) else cells.columns[: cells.columns.index("value")]


def split_votes(votes: str | None) -> list[str]:
    """Return the texts in a `votes` value, most frequent first; `[""]` if nothing was read."""
    return _VOTE_COUNT_PATTERN.split(votes or "")[:-1] or [""]


def compute_cell_ids(cells: pl.DataFrame, digest: str) -> pl.Series:
    """Return each cell's id, which does not depend on the other cells or on decisions."""
    if is_grid(cells):
        targets = [
            format_anchor(CellAnchor(page, Box(*edges), hash_text(split_votes(votes)[0])))
            for page, votes, *edges in cells.select("page", "votes", *Box._fields).iter_rows()
        ]
    else:
        targets = [hash_key(key) for key in cells.select(get_key_columns(cells)).iter_rows()]
    prefix = format_id_prefix(digest)
    return pl.Series("id", [prefix + target for target in targets], pl.String)
