"""Row access to a few columns of a frame. On a small table it costs far less than a query."""

from collections.abc import Iterator
from typing import Any

import polars as pl


def iterate_columns(frame: pl.DataFrame, *names: str) -> Iterator[tuple[Any, ...]]:
    """Yield the values of the columns `names` in each row of `frame`."""
    return zip(*(frame.get_column(name).to_list() for name in names), strict=True)
