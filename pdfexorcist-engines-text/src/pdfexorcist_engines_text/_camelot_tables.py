"""Table opinions from camelot's lattice and stream parsers."""

import warnings
from collections.abc import Iterator
from itertools import product
from typing import Any

from pdfexorcist import Box, PageRequest, TableOpinion

type Origin = tuple[float, float]
"""The top left of the displayed page in camelot's space, where y grows upwards."""


def parse_tables(request: PageRequest, origin: Origin) -> list[TableOpinion]:
    """Return the page's ruled tables, and unruled ones in the `request.regions` that are left."""
    left, top = origin
    opinions = [
        _convert_lattice(table, origin)
        for table in _read_tables(request, flavor="lattice", engine="vector")
    ]
    regions = [
        f"{region.x0 + left},{top - region.top},{region.x1 + left},{top - region.bottom}"
        for region in request.regions
        if not any(opinion.box.contains(*region.centre) for opinion in opinions)
    ]
    if regions:
        tables = _read_tables(request, flavor="stream", table_regions=regions)
        opinions += [_convert_stream(table, origin) for table in tables]
    return opinions


def _read_tables(request: PageRequest, **options: Any) -> list[Any]:
    import camelot

    with warnings.catch_warnings(action="ignore", category=UserWarning):  # "No tables found"
        tables = camelot.read_pdf(request.path, str(request.page), request.password, **options)
    # camelot rotates a page of sideways text, and reports its tables in the rotated space.
    return [table for table in tables if not table.rotation]


def _enclose_cells(first: Any, last: Any, origin: Origin) -> Box:
    """Return the box from the top left of the cell `first` to the bottom right of `last`."""
    left, top = origin
    return Box(first.x1 - left, top - first.y2, last.x2 - left, top - last.y1)


def _convert_stream(table: Any, origin: Origin) -> TableOpinion:
    return TableOpinion(
        box=_enclose_cells(table.cells[0][0], table.cells[-1][-1], origin),
        columns=[start - origin[0] for start, _ in table.cols[1:]],
        rows=[origin[1] - start for start, _ in table.rows[1:]],
    )


def _convert_lattice(table: Any, origin: Origin) -> TableOpinion:
    return TableOpinion(
        box=_enclose_cells(table.cells[0][0], table.cells[-1][-1], origin),
        cells=list(_merge_open_cells(table.cells, origin)),
    )


def _merge_open_cells(cells: list[list[Any]], origin: Origin) -> Iterator[Box]:
    """Yield the box of each cell, extended to the right and downwards to the next ruling."""
    row_count, column_count = len(cells), len(cells[0])
    covered: set[tuple[int, int]] = set()
    for row, col in product(range(row_count), range(column_count)):
        if (row, col) in covered:
            continue
        last_row, last_col = row, col
        while last_col + 1 < column_count and not (
            cells[row][last_col].right or (row, last_col + 1) in covered
        ):
            last_col += 1
        while last_row + 1 < row_count and not cells[last_row][col].bottom:
            last_row += 1
        covered.update(product(range(row, last_row + 1), range(col, last_col + 1)))
        yield _enclose_cells(cells[row][col], cells[last_row][last_col], origin)
