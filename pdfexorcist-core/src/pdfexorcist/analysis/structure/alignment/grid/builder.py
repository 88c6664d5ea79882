"""Mutable state of a table during grid inference."""

from dataclasses import dataclass, field

from pdfexorcist.analysis.structure.phrases import Phrase
from pdfexorcist.analysis.structure.rulings import Segment, SegmentIndex
from pdfexorcist.model.geometry import Box

_EDGE_TOLERANCE_POINTS = 3


@dataclass(eq=False, slots=True)
class CellCandidate:
    """The text of one cell: a phrase on each of one or more lines. Index ranges are inclusive."""

    parts: list[Phrase]
    line: int
    last_line: int
    col: int
    last_col: int
    row: int = 0
    last_row: int = 0
    ambiguity: str | None = None

    @property
    def text(self) -> str:
        return " ".join([part.text for part in self.parts])

    @property
    def x0(self) -> float:
        return min([part.x0 for part in self.parts])

    @property
    def x1(self) -> float:
        return max([part.x1 for part in self.parts])

    @property
    def centre_x(self) -> float:
        return (self.x0 + self.x1) / 2

    @property
    def top(self) -> float:
        return self.parts[0].top

    @property
    def bottom(self) -> float:
        return self.parts[-1].bottom

    @property
    def centre_y(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def cols(self) -> range:
        return range(self.col, self.last_col + 1)

    @property
    def rows(self) -> range:
        return range(self.row, self.last_row + 1)

    def merge(self, other: CellCandidate) -> None:
        self.parts = sorted(self.parts + other.parts, key=lambda part: part.centre_y)
        self.line, self.last_line = min(self.line, other.line), max(self.last_line, other.last_line)
        self.col, self.last_col = min(self.col, other.col), max(self.last_col, other.last_col)
        self.ambiguity = self.ambiguity or other.ambiguity


@dataclass(eq=False)
class GridBuilder:
    """A table region in its upright frame. `em` is its median font size in points."""

    box: Box
    em: float
    phrases: list[Phrase]
    horizontal_rulings: SegmentIndex
    vertical_rulings: SegmentIndex
    xs: list[float] = field(default_factory=list)
    """Column edges in points, including the outer two. `ys` are the row edges."""
    ys: list[float] = field(default_factory=list)
    text_extents: list[tuple[float, float]] = field(default_factory=list)
    """The minimum and maximum x of each column's text."""
    ruled_edges: set[int] = field(default_factory=set)
    """Indexes into `xs` of the edges that are rulings."""
    cells: list[CellCandidate] = field(default_factory=list)
    header_lines: int = 0
    header_rows: int = 0

    @property
    def n_cols(self) -> int:
        return len(self.xs) - 1

    @property
    def n_rows(self) -> int:
        return len(self.ys) - 1

    @property
    def has_bold_first_row(self) -> bool:
        """Whether the first row is bold and some other cell is not."""
        bold = [(cell.row, cell.parts[0].bold) for cell in self.cells]
        return all(is_bold for row, is_bold in bold if row == 0) and not all(b for _, b in bold)

    def group_by_row(self) -> list[list[CellCandidate]]:
        rows: list[list[CellCandidate]] = [[] for _ in range(self.n_rows)]
        for cell in sorted(self.cells, key=lambda cell: cell.col):
            rows[cell.row].append(cell)
        return rows

    def group_by_column(self) -> list[list[CellCandidate]]:
        columns: list[list[CellCandidate]] = [[] for _ in range(self.n_cols)]
        for cell in sorted(self.cells, key=lambda cell: cell.line):
            columns[cell.col].append(cell)
        return columns

    def has_vertical_ruling(self, edge: int, y: float) -> bool:
        """Return whether a ruling lies on the column edge with index `edge` at `y`."""
        return bool(
            self.vertical_rulings.find_crossing(
                self.xs[edge] - _EDGE_TOLERANCE_POINTS, self.xs[edge] + _EDGE_TOLERANCE_POINTS, y
            )
        )

    def find_horizontal_rulings(self, edge: int, x: float) -> list[Segment]:
        """Return the rulings that lie on the row edge with index `edge` at `x`."""
        return self.horizontal_rulings.find_crossing(
            self.ys[edge] - _EDGE_TOLERANCE_POINTS, self.ys[edge] + _EDGE_TOLERANCE_POINTS, x
        )

    def has_horizontal_ruling(self, edge: int, x: float) -> bool:
        return bool(self.find_horizontal_rulings(edge, x))

    def compute_ruled_share_at(self, y: float) -> float:
        return self.compute_ruled_share(y - _EDGE_TOLERANCE_POINTS, y + _EDGE_TOLERANCE_POINTS)

    def compute_ruled_share(self, top: float, bottom: float) -> float:
        """Return the fraction of columns that a ruling between `top` and `bottom` crosses."""
        rulings = self.horizontal_rulings.find_in_range(top, bottom)
        crossed = (
            any(r.start <= (a + b) / 2 <= r.end for r in rulings) for a, b in self.text_extents
        )
        return sum(crossed) / self.n_cols if rulings else 0.0
