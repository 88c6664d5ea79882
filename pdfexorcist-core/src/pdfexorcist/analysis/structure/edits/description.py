"""A grid, described as the edit that would reproduce it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate
from statistics import fmean

from pdfexorcist.model.grid import Grid
from pdfexorcist.model.table_edit import TableEdit

MIN_EDGE_DISTANCE_POINTS = 0.1


def describe_grid(grid: Grid, page: int | None) -> TableEdit:
    """Return the "grid" edit for `page` with the separators, spans and header of `grid`.

    On a skewed scan, each edge is the mean position of the cells' sides along it.
    """
    x_samples: dict[int, list[float]] = defaultdict(list)
    y_samples: dict[int, list[float]] = defaultdict(list)
    for cell in grid.cells:
        box = cell.box.rotate(-grid.turn)
        x_samples[cell.col].append(box.x0)
        x_samples[cell.col + cell.col_span].append(box.x1)
        y_samples[cell.row].append(box.top)
        y_samples[cell.row + cell.row_span].append(box.bottom)
    header = (cell.text for cell in grid.cells if cell.row < max(grid.header_rows, 1))
    labels = {cell.row: cell.text for cell in grid.cells if cell.col == 0}
    xs, ys = _average_edges(x_samples, grid.n_cols), _average_edges(y_samples, grid.n_rows)
    return TableEdit.from_edges(
        xs,
        ys,
        action="grid",
        page=page,
        turn=grid.turn,
        spans=tuple(
            (cell.row, cell.col, cell.row_span, cell.col_span)
            for cell in grid.cells
            if cell.row_span * cell.col_span > 1
        ),
        header_rows=grid.header_rows,
        header_text=" ".join(filter(None, header)),
        labels=tuple(labels.get(row, "") for row in range(grid.n_rows)),
    )


def _average_edges(samples: Mapping[int, Sequence[float]], count: int) -> list[float]:
    """Return `count` + 1 increasing edges. One that spans hide entirely is interpolated."""
    known = {index: fmean(values) for index, values in samples.items()}

    def interpolate(index: int) -> float:
        before, after = max(i for i in known if i < index), min(i for i in known if i > index)
        return known[before] + (known[after] - known[before]) * (index - before) / (after - before)

    edges = (known[index] if index in known else interpolate(index) for index in range(count + 1))
    return list(accumulate(edges, lambda last, edge: max(edge, last + MIN_EDGE_DISTANCE_POINTS)))
