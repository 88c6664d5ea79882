"""Entry points of the rule-based recogniser."""

from collections.abc import Iterable, Sequence

from pdfexorcist.analysis.structure.alignment.grid.builder import GridBuilder
from pdfexorcist.analysis.structure.alignment.grid.conversion import build_grid
from pdfexorcist.analysis.structure.alignment.grid.inference import infer_grid
from pdfexorcist.analysis.structure.alignment.regions.search import find_table_regions
from pdfexorcist.analysis.structure.oriented_page import (
    OrientedPage,
    find_dominant_turn,
    find_text_directions,
)
from pdfexorcist.analysis.structure.prose import ProseDetector
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.grid import Grid
from pdfexorcist.model.hypothesis import CellHypothesis, TableHypothesis
from pdfexorcist.model.layout import Layout


def convert_builder(builder: GridBuilder, turn: int, source: str) -> TableHypothesis:
    cells = (
        CellHypothesis(
            cell.row,
            cell.col,
            len(cell.rows),
            len(cell.cols),
            tuple([word.index for part in cell.parts for word in part.words]),
        )
        for cell in builder.cells
    )
    return TableHypothesis(
        source=source,
        box=builder.box.rotate(turn),
        cells=tuple(cells),
        header_rows=builder.header_rows,
        turn=turn,
    )


def infer_grids(
    page: OrientedPage, boxes: Iterable[Box], columns: Sequence[float] = ()
) -> list[GridBuilder]:
    """Return a grid for each of `boxes`, in the frame of `page`, that holds text.

    `columns` are explicit separators on the page as displayed: x, or y for a sideways table.
    """
    edges = sorted(Box(at, at, at, at).rotate(-page.turn).x0 for at in columns)
    regions = ((page.find_phrases_in(box), box) for box in boxes)
    return [infer_grid(page, phrases, box, edges) for phrases, box in regions if phrases]


def find_rule_based_grids(
    layout: Layout, area: Sequence[Box] = (), columns: Sequence[float] = ()
) -> tuple[Grid, ...]:
    """Return this recogniser's grids alone, whose edges version 1 review files refer to."""
    grids: list[Grid] = []
    used_tokens: set[int] = set()
    for turn in find_text_directions(layout):
        page = OrientedPage(layout, turn, used_tokens, [box.rotate(-turn) for box in area])
        if area:
            boxes = [box.rotate(-turn) for box in area if find_dominant_turn(layout, box) == turn]
            builders = infer_grids(page, boxes, columns)
        else:
            builders = find_table_regions(page, ProseDetector(page))
            if columns:
                builders = infer_grids(page, [each.box for each in builders], columns)
        grids += [build_grid(builder, turn) for builder in builders]
        used_tokens.update(token for grid in grids for cell in grid.cells for token in cell.tokens)
    return tuple(grids)
