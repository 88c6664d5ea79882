"""Detection of the readings of unresolved cells that make a total add up.

Review offers such a reading first. It does not verify the cell.
"""

import math

import polars as pl

from pdfexorcist.numbers.parse import parse_number
from pdfexorcist.results.checks.totals import find_totals

type Position = tuple[int, int, int]
"""A cell's table, row and column."""

_KEY = ["table", "row", "col"]
_ABSOLUTE_TOLERANCE = 1e-9


def mark_summing_readings(readings: pl.DataFrame, cells: pl.DataFrame) -> pl.DataFrame:
    """Return `readings` with the Boolean column `adds_up`. `cells` is `Result.cells`."""
    if "row_span" not in cells.columns or not (required := _find_required_numbers(cells)):
        return readings.with_columns(adds_up=False)

    def adds_up(table: int, row: int, col: int, text: str) -> bool:
        return any(
            number is not None and math.isclose(number, value, abs_tol=_ABSOLUTE_TOLERANCE)
            for value in required.get((table, row, col), ())
            for number in (parse_number(text, "."), parse_number(text, ","))
        )

    flags = [adds_up(*row) for row in readings.select(*_KEY, "value").iter_rows()]
    return readings.with_columns(adds_up=pl.Series(flags, dtype=pl.Boolean))


def _find_required_numbers(cells: pl.DataFrame) -> dict[Position, list[float]]:
    """Return the value that each total implies for its only unresolved cell."""
    unresolved = set(cells.filter(status="unresolved").select(_KEY).iter_rows())
    cells = cells.filter(pl.col("table").is_in({table for table, _, _ in unresolved}))
    numbers = dict(zip(cells.select(_KEY).iter_rows(), cells["number"].fill_null(0), strict=True))
    required: dict[Position, list[float]] = {}
    for total in find_totals(cells) if unresolved else ():
        is_row = total.axis == "row"
        signs = dict(zip((total.index, *total.parts), (-1, *total.signs), strict=True))
        for at in {col if is_row else row for t, row, col in unresolved if t == total.table}:
            terms = {
                (total.table, line, at) if is_row else (total.table, at, line): sign
                for line, sign in signs.items()
            }
            if len(unknown := terms.keys() & unresolved) == 1:
                position = unknown.pop()
                known = sum(sign * numbers.get(p, 0) for p, sign in terms.items() if p != position)
                required.setdefault(position, []).append(-known / terms[position])
    return required
