"""A user's correction to the structure of one table. Imports nothing heavy."""

import math
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise
from typing import Any, Literal, Self

from pdfexorcist.model.geometry import Box

EDIT_SOURCE = "user"
"""In `Grid.sources`, it marks a grid that an edit prescribes."""
MAX_GRID_POSITIONS = 250_000
MAX_COORDINATE_POINTS = 1e6

type Point = tuple[float, float]
type Span = tuple[int, int, int, int]
"""The row, column, row span and column span of a merged cell."""


@dataclass(frozen=True, kw_only=True)
class TableEdit:
    """Raises `ValueError` if the fields do not describe a valid grid."""

    action: Literal["grid", "area", "delete", "join", "separate"]
    """What happens at `box`.

    "grid" replaces the tables there by the given grid, "area" by one table whose grid is detected.
    "delete" removes them. "join" and "separate" say whether the table there continues the last
    table of the previous page.
    """
    box: Box
    page: int | None = None
    """None makes the edit a template, which applies to every table with the same layout."""
    turn: int = 0
    """Clockwise quarter turns of the table's text."""
    columns: tuple[float, ...] = ()
    """Points from the upright table's left edge to each separator between two columns."""
    rows: tuple[float, ...] = ()
    """Points from the upright table's top edge to each separator between two rows."""
    spans: tuple[Span, ...] = ()
    header_rows: int = 0
    header_text: str = ""
    """The text of the header, or else of the first row. A template is located by its words."""
    labels: tuple[str, ...] = ()
    """The first cell's text in each row. A template's `rows` apply only where these match."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "box", Box(*self.box))
        numbers = (*self.box, *self.columns, *self.rows)
        if not all(math.isfinite(n) and abs(n) < MAX_COORDINATE_POINTS for n in numbers):
            raise ValueError("box, columns and rows must be coordinates in points")
        if self.turn not in range(4):
            raise ValueError(f"turn must be 0, 1, 2 or 3, got {self.turn}")
        if self.page is not None and self.page < 1:
            raise ValueError(f"page must be at least 1, got {self.page}")
        if any(a >= b for edges in (self.x_edges, self.y_edges) for a, b in pairwise(edges)):
            raise ValueError("box must not be empty, and columns and rows must increase inside it")
        row_count, column_count = len(self.rows) + 1, len(self.columns) + 1
        if row_count * column_count > MAX_GRID_POSITIONS:
            raise ValueError(f"the grid has more than {MAX_GRID_POSITIONS:,} positions")
        if not 0 <= self.header_rows <= row_count:
            raise ValueError(f"header_rows must be from 0 to {row_count}, got {self.header_rows}")
        covered: set[tuple[int, int]] = set()
        for span in self.spans:
            row, col, row_span, col_span = span
            fits_rows = 0 <= row < row + row_span <= row_count
            if not (fits_rows and 0 <= col < col + col_span <= column_count):
                raise ValueError(f"the span {list(span)} is outside the grid")
            if not covered.isdisjoint(positions := list_positions(span)):
                raise ValueError(f"the span {list(span)} overlaps another")
            covered.update(positions)

    @classmethod
    def from_edges(cls, xs: Sequence[float], ys: Sequence[float], turn: int, **fields: Any) -> Self:
        """Return the edit with the column and row edges `xs` and `ys` in the upright frame."""
        geometry: dict[str, Any] = {
            "box": Box(xs[0], ys[0], xs[-1], ys[-1]).rotate(turn),
            "columns": tuple(x - xs[0] for x in xs[1:-1]),
            "rows": tuple(y - ys[0] for y in ys[1:-1]),
        }
        return cls(turn=turn, **(fields | geometry))

    @property
    def upright_box(self) -> Box:
        """`box` in the upright frame: the page rotated about its origin to undo `turn`."""
        return self.box.rotate(-self.turn)

    @property
    def x_edges(self) -> list[float]:
        """The column edges in the upright frame, the outer ones included."""
        box = self.upright_box
        return [box.x0, *(box.x0 + offset for offset in self.columns), box.x1]

    @property
    def y_edges(self) -> list[float]:
        """The row edges in the upright frame, the outer ones included."""
        box = self.upright_box
        return [box.top, *(box.top + offset for offset in self.rows), box.bottom]

    def transform(self, map_points: Callable[[list[Point]], Sequence[Point]], turn: int) -> Self:
        """Return the edit on a deskewed page.

        `map_points` converts page coordinates to that page's, and `turn` is the number of clockwise
        quarter turns that it undoes. Each edge is mapped where it crosses the table's centre line.
        """
        centre_x, centre_y = self.upright_box.centre
        points = [(x, centre_y) for x in self.x_edges] + [(centre_x, y) for y in self.y_edges]
        mapped = map_points([_rotate_point(point, self.turn) for point in points])
        new_turn = (self.turn - turn) % 4
        upright = [_rotate_point(point, -new_turn) for point in mapped]
        xs = [x for x, _ in upright[: len(self.columns) + 2]]
        ys = [y for _, y in upright[len(xs) :]]
        return self.from_edges(xs, ys, **(asdict(self) | {"turn": new_turn}))


def list_positions(span: Span) -> list[tuple[int, int]]:
    """Return the (row, column) of each grid position that `span` covers."""
    row, col, row_span, col_span = span
    return [(r, c) for r in range(row, row + row_span) for c in range(col, col + col_span)]


def _rotate_point(point: Point, turn: int) -> Point:
    x, y = map(float, point)
    return Box(x, y, x, y).rotate(turn).centre
