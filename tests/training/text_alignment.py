"""Find the tokens of each cell of a label that has texts and grid positions but no boxes.

Each cell's text is matched to runs of adjacent tokens. Cells with one match fix the bands of their
rows and columns, and those bands choose among the matches of the others.
"""

import unicodedata
from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np

from pdfexorcist.analysis.structure.recognizers.tag_grid import PlacedCell, remove_redundant_lines
from pdfexorcist.model.geometry import Box, enclose_boxes

from .labels import LEADER_PATTERN, LabelError, build_cell_label

MIN_MATCHED_SHARE = 0.8  # of the cells with letters or digits
MAX_WORD_GAP = 2.5  # ems, as in justified text
MAX_LINE_STEP = 2.1  # ems between the centres of a cell's lines
MAX_ATTACH_DISTANCE = (1.0, 0.3)  # ems, horizontally and vertically
MAX_SEARCH_STEPS = 300  # for each first token
UNANCHORED_COST = 1e4  # points


def align_table(layout, cells):
    """Return the labels with boxes for `cells`, the cells of one table of a DOC.json.

    Raises `LabelError` unless every cell has tokens and every token in the table has a cell.
    """
    cells = [cell for cell in cells if cell["text"].strip()]
    error = LabelError("no text")
    for turn, _ in Counter(t.turn for t in layout.tokens if t.turn >= 0).most_common(2):
        try:
            placed = _Aligner(layout, cells, turn).align_cells()
        except LabelError as failure:
            error = failure if str(error) == "no text" else error
            continue
        remove_redundant_lines(placed)
        return [
            build_cell_label(
                layout, cell.tokens, rows.start, columns.start, len(rows), len(columns)
            )
            | {"header": cell.is_header}
            for cell in placed
            for columns, rows in [cell.spans]
        ]
    raise error


def _normalize_text(text):
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).lower()))


def _get_span(cell, axis):
    return range(cell[axis], cell[axis] + cell.get(f"{axis}_span", 1))


class _Aligner:
    def __init__(self, layout, cells, turn):
        self.tokens = {
            index: token._replace(box=token.box.rotate(-turn if token.turn >= 0 else 0))
            for index, token in enumerate(layout.tokens)
            if token.turn >= 0
            and not (len(token.text) > 2 and LEADER_PATTERN.fullmatch(token.text))
        }
        self.keys = {index: _normalize_text(token.text) for index, token in self.tokens.items()}
        self.words = np.array([index for index, key in self.keys.items() if key], int)
        self.word_boxes = np.array([self.tokens[index].box for index in self.words]).reshape(-1, 4)
        self.words_by_key = defaultdict(list)
        for index in self.words.tolist():
            self.words_by_key[self.keys[index]].append(index)
        self.cells = cells
        self.spans = [[_get_span(cell, "col"), _get_span(cell, "row")] for cell in cells]
        self.bands = ({}, {})
        """For each axis, the interval of each column or row that has a matched cell of its own."""
        self.matches = {}

    def align_cells(self):
        keys = [_normalize_text(cell["text"]) for cell in self.cells]
        runs = {key: self._find_runs(key) for key in set(keys) if key}
        self._choose_matches({i: runs[key] for i, key in enumerate(keys) if runs.get(key)})
        if len(self.matches) < max(2, MIN_MATCHED_SHARE * sum(map(bool, keys))):
            raise LabelError("too few cell texts match")
        self._attach_remaining_tokens()
        if len(self.matches) < len(self.cells):
            raise LabelError("a cell has no tokens")
        placed = [
            PlacedCell(
                tuple(self.matches[index]),
                self._enclose_tokens(self.matches[index]),
                self.spans[index],
                cell.get("header") is True,
            )
            for index, cell in enumerate(self.cells)
        ]
        _check_order(placed)
        return placed

    def _enclose_tokens(self, indexes):
        return enclose_boxes(self.tokens[index].box for index in indexes)

    def _find_runs(self, key):
        """Return the sequences of adjacent tokens whose normalized texts concatenate to `key`."""
        runs = []
        for length in range(1, min(len(key), 60) + 1):
            for first in self.words_by_key.get(key[:length], ()):
                stack, step_count = [([first], length)], 0
                while stack and step_count < MAX_SEARCH_STEPS:
                    run, offset = stack.pop()
                    step_count += 1
                    if offset == len(key):
                        runs.append(run)
                        break
                    stack += [
                        ([*run, index], offset + len(self.keys[index]))
                        for index in self._list_successors(run)
                        if key.startswith(self.keys[index], offset) and index not in run
                    ]
        return runs

    def _list_successors(self, run):
        """Return the tokens that may follow `run` in a cell, the most probable last."""
        last, whole = self.tokens[run[-1]], self._enclose_tokens(run)
        x0, top, x1, bottom = self.word_boxes.T
        step = ((top + bottom) / 2 - last.box.centre[1]) / last.size
        gap = (x0 - last.box.x1) / last.size
        follows = (abs(step) < 0.7) & (x0 > last.box.x0) & (gap < MAX_WORD_GAP)
        reach = 6 * last.size
        wraps = (step >= 0.5) & (step < MAX_LINE_STEP) & (x0 < whole.x1) & (x1 > whole.x0 - reach)
        cost = np.where(follows, gap, MAX_WORD_GAP + abs(x0 - whole.x0))
        indexes = np.flatnonzero(follows | wraps)
        return self.words[indexes[np.argsort(-cost[indexes])]].tolist()

    def _choose_matches(self, runs_by_cell):
        """Fix one run for each cell, the least ambiguous cell first."""
        if not runs_by_cell:
            return
        owners = np.array([cell for cell, runs in runs_by_cell.items() for _ in runs])
        runs = [run for cell_runs in runs_by_cell.values() for run in cell_runs]
        boxes_by_run = {id(run): run for run in runs}
        boxes_by_run = {key: self._enclose_tokens(run) for key, run in boxes_by_run.items()}
        boxes = np.array([boxes_by_run[id(run)] for run in runs])
        limits = np.array(
            [[s.start for s in spans] + [s.stop for s in spans] for spans in self.spans]
        )
        limits = limits[owners]
        centres = (boxes[:, :2] + boxes[:, 2:]) / 2
        costs = np.full((len(runs), 2), UNANCHORED_COST)
        is_open = np.ones(len(runs), bool)
        while is_open.any():
            counts = np.bincount(owners[is_open], minlength=len(self.cells))[owners]
            priority = np.where(
                counts == 1, costs.sum(axis=1) / 1e3, 30 + costs.sum(axis=1) + counts
            )
            chosen = int(np.argmin(np.where(is_open, priority, np.inf)))
            cell, box = int(owners[chosen]), boxes[chosen]
            self._record_match(cell, runs[chosen], box)
            is_before, is_after = (
                limits[:, 2:] <= limits[chosen, :2],
                limits[:, :2] >= limits[chosen, 2:],
            )
            is_shared = ~is_before & ~is_after
            is_reversed = is_before & (centres >= centres[chosen]) | is_after & (
                centres <= centres[chosen]
            )
            is_covered = ((centres > box[:2]) & (centres < box[2:])).all(axis=1)
            is_open &= (owners != cell) & ~is_covered & ~is_reversed[:, 1]
            is_open &= ~(is_reversed[:, 0] & is_shared[:, 1])
            gaps = np.maximum(boxes[:, :2] - box[2:], box[:2] - boxes[:, 2:]).clip(0)
            distances = gaps + 0.05 * abs(centres - centres[chosen])
            costs = np.where(is_shared, np.minimum(costs, distances), costs)

    def _record_match(self, cell, run, box):
        self.matches[cell] = list(run)
        for axis, span in enumerate(self.spans[cell]):
            if len(span) == 1:
                start, end = self.bands[axis].get(span.start, (np.inf, -np.inf))
                self.bands[axis][span.start] = min(start, box[axis]), max(end, box[axis + 2])

    def _get_region(self, cell):
        """Return the box where the tokens of `cell` can be, or None if a band is unknown."""
        edges = []
        for axis, span in enumerate(self.spans[cell]):
            intervals = [self.bands[axis][index] for index in span if index in self.bands[axis]]
            if cell in self.matches:
                box = self._enclose_tokens(self.matches[cell])
                intervals = [(box[axis], box[axis + 2]), *(intervals if axis else ())]
            if not intervals:
                return None
            edges.append((min(start for start, _ in intervals), max(end for _, end in intervals)))
        return Box(edges[0][0], edges[1][0], edges[0][1], edges[1][1])

    def _attach_remaining_tokens(self):
        """Give symbols and differently spelt words to the cell at their position."""
        used = {index for run in self.matches.values() for index in run}
        table_box = self._enclose_tokens(used)
        matched = set(self.matches)
        regions = {cell: box for cell in range(len(self.cells)) if (box := self._get_region(cell))}
        cells, boxes = list(regions), np.array(list(regions.values()))
        for index, token in self.tokens.items():
            if index in used or not table_box.expand(2 * token.size).contains(*token.box.centre):
                continue
            y = token.box.centre[1]
            dx = np.maximum(boxes[:, 0] - token.box.x1, token.box.x0 - boxes[:, 2]).clip(0)
            dy = np.maximum(boxes[:, 1] - y, y - boxes[:, 3]).clip(0)
            nearest = int(np.argmin(dx + 3 * dy))
            cell = cells[nearest]
            is_inside = table_box.contains(*token.box.centre)
            is_near = all(
                distance[nearest] <= limit * token.size
                for distance, limit in zip((dx, dy), MAX_ATTACH_DISTANCE, strict=True)
            )
            is_affix = len(self.keys[index]) <= 2
            if token.text in ("$", "€", "£") and (owner := self._find_next_cell(token)) is not None:
                self.matches[owner].append(index)
            elif is_near and (cell not in matched or is_affix or (is_inside and dx[nearest] < 4)):
                self.matches.setdefault(cell, []).append(index)
            elif is_inside and not LEADER_PATTERN.fullmatch(token.text):
                raise LabelError("other text inside the table")

    def _find_next_cell(self, token):
        """Return the next cell on the line of `token`, if its text starts with `token`."""
        following = [
            (box.x0, cell)
            for cell, run in self.matches.items()
            if (box := self.tokens[run[0]].box).x0 > token.box.x0
            and box.top < token.box.centre[1] < box.bottom
        ]
        if following and self.cells[cell := min(following)[1]]["text"].startswith(token.text):
            return cell
        return None


def _check_order(cells):
    """Raise `LabelError` unless the cells of each row and column are in order on the page."""
    for axis in (0, 1):
        groups = defaultdict(list)
        for cell in cells:
            for index in cell.spans[1 - axis]:
                groups[index].append(cell)
        for group in groups.values():
            group.sort(key=lambda cell: cell.spans[axis].start)
            for first, second in pairwise(group):
                overlaps = first.spans[axis].stop > second.spans[axis].start
                if overlaps or first.box.centre[axis] >= second.box[axis]:
                    raise LabelError("cells are out of order")
    rows = defaultdict(list)
    for cell in cells:
        if len(cell.spans[1]) == 1:
            rows[cell.spans[1].start].append(cell.box)
    for upper, lower in pairwise(sorted(rows)):
        if max(box.centre[1] for box in rows[upper]) >= min(box.centre[1] for box in rows[lower]):
            raise LabelError("rows are out of order")
