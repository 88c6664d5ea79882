"""Grid inference for one region: columns, header, wrapped cells, rows and spans."""

from collections.abc import Sequence
from statistics import median

from pdfexorcist.analysis.structure.alignment.grid.ambiguity import flag_ambiguous_cells
from pdfexorcist.analysis.structure.alignment.grid.builder import GridBuilder
from pdfexorcist.analysis.structure.alignment.grid.column_spans import infer_column_spans
from pdfexorcist.analysis.structure.alignment.grid.columns import find_columns
from pdfexorcist.analysis.structure.alignment.grid.drawing_order import (
    DrawingOrder,
    close_justified_gaps,
)
from pdfexorcist.analysis.structure.alignment.grid.header import count_header_lines
from pdfexorcist.analysis.structure.alignment.grid.occupancy import OccupancyMap
from pdfexorcist.analysis.structure.alignment.grid.row_spans import infer_row_spans
from pdfexorcist.analysis.structure.alignment.grid.rows import find_rows
from pdfexorcist.analysis.structure.alignment.grid.wrapping import merge_wrapped_cells
from pdfexorcist.analysis.structure.oriented_page import OrientedPage
from pdfexorcist.analysis.structure.phrases import Phrase, find_lines
from pdfexorcist.analysis.structure.rulings import Segment, SegmentIndex
from pdfexorcist.model.geometry import Box


def infer_grid(
    page: OrientedPage, phrases: list[Phrase], box: Box, columns: Sequence[float] = ()
) -> GridBuilder:
    """Infer the grid of `phrases` in `box`. `columns` are explicit separators, as x in points."""
    em = median(phrase.size for phrase in phrases)
    builder = GridBuilder(
        box,
        em,
        phrases,
        page.horizontal_rulings.clip(box.top - 0.6 * em, box.bottom + 0.6 * em, box.x0, box.x1),
        page.vertical_rulings.clip(box.x0 - em, box.x1 + em, box.top, box.bottom),
    )
    if columns:  # treated as rulings, so that no cell spans them
        builder.vertical_rulings = SegmentIndex(Segment(x, box.top, box.bottom) for x in columns)
    lines = find_columns(builder, close_justified_gaps(find_lines(phrases)), columns)
    order = DrawingOrder(lines)
    builder.header_lines = count_header_lines(builder, lines, order)
    builder.cells = merge_wrapped_cells(builder, lines, order)
    find_rows(builder)
    occupancy = OccupancyMap(builder)
    infer_column_spans(occupancy)
    infer_row_spans(occupancy)
    flag_ambiguous_cells(builder)
    return builder
