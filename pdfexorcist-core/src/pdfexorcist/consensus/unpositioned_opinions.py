"""Conversion of tables without positions, as a vision-language model returns, into hypotheses."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from statistics import median

from pdfexorcist.consensus.alignment.row_matching import Row, match_rows
from pdfexorcist.model.geometry import Box, enclose_boxes
from pdfexorcist.model.layout import Token
from pdfexorcist.model.readings import TableOpinion
from pdfexorcist.model.text import to_matching_form

MIN_MATCHED_ROW_FRACTION = 0.6
_MARGIN_POINTS = 1


def locate_tables(tables: Sequence[Sequence[Row]], tokens: Sequence[Token]) -> list[TableOpinion]:
    """Return an opinion for each of `tables` whose rows match the text lines of `tokens`."""
    lines = _group_lines([token for token in tokens if not token.turn])
    texts = [[token.text for token in line] for line in lines]
    opinions = []
    for table in tables:
        rows = [row for row in table if any(row)]
        pairs = sorted(match_rows(texts, rows))
        if len(pairs) < max(2, MIN_MATCHED_ROW_FRACTION * len(rows)):
            continue
        cells = [dict(_locate_cells(lines[i], rows[j])) for i, j in pairs]
        boxes = [enclose_boxes(row.values()) for row in cells if row]
        # An unmatched row would leave two rows without a separator.
        row_edges = (
            [box.top - _MARGIN_POINTS for box in boxes[1:]] if len(boxes) == len(rows) else []
        )
        if boxes:
            box = enclose_boxes(boxes).expand(_MARGIN_POINTS)
            opinions.append(
                TableOpinion(box=box, columns=_find_column_edges(cells), rows=row_edges)
            )
    return opinions


def _group_lines(tokens: Sequence[Token]) -> list[list[Token]]:
    lines: list[list[Token]] = []
    for token in sorted(tokens, key=lambda token: token.box.centre[1]):
        if lines and token.box.centre[1] < lines[-1][0].box.bottom:
            lines[-1].append(token)
        else:
            lines.append([token])
    return [sorted(line, key=lambda token: token.box.x0) for line in lines]


def _locate_cells(line: Sequence[Token], row: Row) -> Iterator[tuple[int, Box]]:
    """Yield each column of `row` with the box of the tokens whose characters match it most."""
    left = [(c, index) for index, token in enumerate(line) for c in to_matching_form(token.text)]
    right = [(c, col) for col, text in enumerate(row) for c in to_matching_form(text)]
    matcher = SequenceMatcher(None, [c for c, _ in left], [c for c, _ in right], autojunk=False)
    counts: dict[int, Counter[int]] = defaultdict(Counter)
    for i, j, size in matcher.get_matching_blocks():
        for offset in range(size):
            counts[left[i + offset][1]][right[j + offset][1]] += 1
    boxes = defaultdict(list)
    for index, cols in counts.items():
        boxes[cols.most_common(1)[0][0]].append(line[index].box)
    return ((col, enclose_boxes(cell)) for col, cell in boxes.items())


def _find_column_edges(rows: Sequence[dict[int, Box]]) -> list[float]:
    """Return a separator between each two columns, ignoring the cells that span it."""
    cols = sorted({col for row in rows for col in row})
    edges = []
    for left, right in pairwise(cols):
        ends = [row[left].x1 for row in rows if left in row]
        starts = [row[right].x0 for row in rows if right in row]
        end = max((x for x in ends if x < median(starts)), default=median(ends))
        edges.append((end + min((x for x in starts if x > end), default=end)) / 2)
    return sorted(edges)
