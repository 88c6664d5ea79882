"""Conversion of a plugin's `TableOpinion` to a hypothesis over the page's tokens."""

from collections import defaultdict

from pdfexorcist.analysis.structure.explicit_grid import CellSpan, OpinionGrid
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.hypothesis import CellHypothesis, TableHypothesis
from pdfexorcist.model.layout import Layout
from pdfexorcist.model.readings import TableOpinion


def convert_opinion(
    layout: Layout, opinion: TableOpinion, source: str, turn: int = 0
) -> TableHypothesis:
    """Assign each token of `layout` to the cell of `opinion` that contains its centre.

    `source` is the engine's name and `turn` the table's clockwise quarter turns from upright.
    An axis on which `opinion` has no separators becomes one row or one column.
    """
    box = opinion.box.rotate(-turn)
    verticals = [Box(x, 0, x, 0).rotate(-turn) for x in opinion.columns]
    horizontals = [Box(0, y, 0, y).rotate(-turn) for y in opinion.rows]
    if turn % 2:
        verticals, horizontals = horizontals, verticals
    grid = OpinionGrid(
        TableOpinion(
            box=box,
            columns=[line.x0 for line in verticals],
            rows=[line.top for line in horizontals],
            cells=[cell.rotate(-turn) for cell in opinion.cells],
        )
    )
    tokens_by_span: dict[CellSpan, list[int]] = defaultdict(list)
    for index, token in enumerate(layout.tokens):
        if token.text and (span := grid.find_span(*token.box.rotate(-turn).centre)):
            tokens_by_span[span].append(index)
    return TableHypothesis(
        source=source,
        box=opinion.box,
        cells=tuple(
            CellHypothesis(rows.start, cols.start, len(rows), len(cols), tuple(tokens))
            for (rows, cols), tokens in tokens_by_span.items()
        ),
        turn=turn,
    )
