"""Occupancy of grid positions during span inference."""

from pdfexorcist.analysis.structure.alignment.grid.builder import CellCandidate, GridBuilder


class OccupancyMap:
    """Maps each (row, column) to its cell. Construction resolves overlaps in `builder.cells`."""

    def __init__(self, builder: GridBuilder) -> None:
        self.builder = builder
        self.cell_at: dict[tuple[int, int], CellCandidate] = {}
        kept = []
        for cell in sorted(builder.cells, key=lambda b: len(b.rows) * len(b.cols)):
            if self._insert_cell(cell):
                kept.append(cell)
        builder.cells = sorted(kept, key=lambda cell: (cell.row, cell.col))

    def _insert_cell(self, cell: CellCandidate) -> bool:
        """Shrink `cell` to free positions, or merge it into the occupant and return False."""
        if not self.is_free(cell, cell.rows, cell.cols):
            rows = [r for r in cell.rows if self.is_free(cell, range(r, r + 1), cell.cols)]
            cols = [c for c in cell.cols if self.is_free(cell, cell.rows, range(c, c + 1))]
            if rows:
                cell.row = cell.last_row = rows[0]
            elif cols:
                cell.col = cell.last_col = cols[0]
            else:
                occupant = next(
                    self.cell_at[r, c]
                    for r in cell.rows
                    for c in cell.cols
                    if (r, c) in self.cell_at
                )
                occupant.parts = sorted(occupant.parts + cell.parts, key=lambda part: part.centre_y)
                return False
        self.occupy(cell, cell.rows, cell.cols)
        return True

    def is_free(self, cell: CellCandidate, rows: range, cols: range) -> bool:
        in_bounds = rows.start >= 0 and cols.start >= 0
        in_bounds = (
            in_bounds and rows.stop <= self.builder.n_rows and cols.stop <= self.builder.n_cols
        )
        return in_bounds and all(self.cell_at.get((r, c), cell) is cell for r in rows for c in cols)

    def occupy(self, cell: CellCandidate, rows: range, cols: range) -> None:
        cell.row, cell.last_row, cell.col, cell.last_col = rows[0], rows[-1], cols[0], cols[-1]
        self.cell_at.update({(r, c): cell for r in rows for c in cols})

    def find_free_columns(self, cell: CellCandidate) -> range:
        """Return the columns that `cell` can span without crossing text or a ruling."""
        builder, first, last = self.builder, cell.col, cell.last_col

        def can_extend(edge: int, col: int) -> bool:
            return self.is_free(cell, cell.rows, range(col, col + 1)) and not (
                edge in builder.ruled_edges and builder.has_vertical_ruling(edge, cell.centre_y)
            )

        while can_extend(first, first - 1):
            first -= 1
        while can_extend(last + 1, last + 1):
            last += 1
        return range(first, last + 1)

    def find_free_rows(self, cell: CellCandidate) -> range:
        """Return the rows that `cell` can span up to text, a ruling or the header end."""
        builder, first, last = self.builder, cell.row, cell.last_row

        def can_extend(edge: int, row: int) -> bool:
            return (
                edge != builder.header_rows
                and self.is_free(cell, range(row, row + 1), cell.cols)
                and not builder.has_horizontal_ruling(edge, cell.centre_x)
            )

        while can_extend(first, first - 1):
            first -= 1
        while can_extend(last + 1, last + 1):
            last += 1
        return range(first, last + 1)
