"""Rows that consecutive pages repeat as evidence for where the header ends."""

import pytest

from pdfexorcist.analysis.structure.continuation import reconcile_header_rows
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.grid import Grid, GridCell

NAMES, UNITS = "Region|Sold|Stock|Lost", "|tonnes|tonnes|%"
FIRST_BODY = ["North|11|12|13", "South|21|22|23", "East|31|32|33"]
SECOND_BODY = ["West|41|42|43", "Coast|51|52|53", "Hills|61|62|63"]


def build_grid(lines, header_rows):
    box = Box(0, 0, 1, 1)
    cells = tuple(
        GridCell(row, col, 1, 1, box, text=text)
        for row, line in enumerate(lines)
        for col, text in enumerate(line.split("|"))
    )
    return Grid(box=box, cells=cells, n_rows=len(lines), n_cols=4, header_rows=header_rows)


@pytest.mark.parametrize(
    ("first", "second", "detected", "expected"),
    [
        pytest.param([NAMES, UNITS], [NAMES, UNITS], (1, 1), (2, 2), id="units"),
        pytest.param([NAMES, "1|2|3|4"], [NAMES, "1|2|3|4"], (1, 1), (2, 2), id="column numbers"),
        pytest.param([NAMES], [NAMES], (0, 1), (1, 1), id="undetected"),
        pytest.param([NAMES, "Inland|||"], [NAMES], (2, 1), (1, 1), id="section title"),
        pytest.param([NAMES, "Inland|||"], [NAMES, "Inland|||"], (1, 1), (1, 1), id="same section"),
        pytest.param([NAMES, "All|7|9|8"], [NAMES, "All|7|9|8"], (1, 1), (1, 1), id="same values"),
        pytest.param([NAMES, UNITS], [NAMES, "|kg|kg|%"], (2, 2), (2, 2), id="other units"),
    ],
)
def test_repeated_rows_decide_header_size(first, second, detected, expected):
    grids = map(build_grid, (first + FIRST_BODY, second + SECOND_BODY), detected, strict=True)
    assert tuple(grid.header_rows for grid in reconcile_header_rows(*grids)) == expected
