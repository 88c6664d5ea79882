"""The grids of a page after the user's edits."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial

from pdfexorcist.analysis.structure.captions import attach_captions
from pdfexorcist.analysis.structure.edits.grid_building import build_edited_grid
from pdfexorcist.analysis.structure.edits.templates import build_template_grid, locate_template
from pdfexorcist.analysis.structure.finder import detect_structure
from pdfexorcist.analysis.structure.oriented_page import OrientedPage
from pdfexorcist.analysis.structure.prose import ProseDetector
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.grid import Grid
from pdfexorcist.model.layout import Layout
from pdfexorcist.model.table_edit import TableEdit

# Fractions of a box's area.
MIN_COVERED_FRACTION = 0.5
MIN_DELETED_FRACTION = 0.98

type _PageFactory = Callable[[int], OrientedPage]


def apply_table_edits(
    layout: Layout, grids: Sequence[Grid], edits: Sequence[TableEdit], page_number: int
) -> tuple[Grid, ...]:
    """Return the detected `grids` with the `edits` for `page_number`, and the templates, applied.

    An edit of the page itself takes precedence over a template. Tokens of a replaced grid that end
    up in no table, and that no edit deletes, become `unassigned_tokens` of its replacement.
    """
    own = [edit for edit in edits if edit.page == page_number]
    templates = [edit for edit in edits if edit.page is None]
    if not (own or templates):
        return tuple(grids)
    get_page = cache(partial(OrientedPage, layout))
    located = [
        edit
        for template in templates
        for edit in locate_template(get_page(template.turn), template, grids)
        if not any(_is_overridden(edit, other) for other in own)
    ]
    edited = list(_build_grids(layout, get_page, own, grids))
    for edit in (edit for edit in located if edit.action == "grid"):
        top = edit.upright_box.top
        limit = min((y for e in located if (y := e.upright_box.top) > top + 1), default=math.inf)
        grid = build_template_grid(layout, get_page(edit.turn), edit, grids, limit)
        if grid and _collect_tokens(edited).isdisjoint(_collect_tokens([grid])):
            edited.append(grid)
    deleted = [edit.box for edit in (*own, *located) if edit.action == "delete"]
    merged = _replace_grids(layout, grids, edited, deleted)
    if merged != list(grids):
        merged = _add_surroundings(get_page, merged, grids)
    for edit in (*located, *own):
        if edit.action in ("join", "separate"):
            continues = edit.action == "join"
            merged = [
                replace(grid, continues=continues) if _is_same_table(grid.box, edit.box) else grid
                for grid in merged
            ]
    return tuple(merged)


def is_covered_by_edits(
    box: Box, grids: Sequence[Grid], edits: Sequence[TableEdit], page_number: int
) -> bool:
    """Return whether the user has read or dismissed the possible table at `box`.

    `grids` is the return value of `apply_table_edits`.
    """
    if not edits:
        return False
    boxes = [edit.box for edit in edits if edit.page == page_number and edit.action == "delete"]
    boxes += [grid.box for grid in grids]
    return sum(map(box.intersection_area, boxes)) >= MIN_COVERED_FRACTION * box.area


def _is_same_table(a: Box, b: Box) -> bool:
    return a.intersection_area(b) >= MIN_COVERED_FRACTION * min(a.area, b.area)


def _is_overridden(located: TableEdit, own: TableEdit) -> bool:
    changes_grid = own.action not in ("join", "separate") and located.action in ("grid", "delete")
    return changes_grid and _is_same_table(located.box, own.box)


def _collect_tokens(grids: Sequence[Grid]) -> set[int]:
    return {token for grid in grids for cell in grid.cells for token in cell.tokens}


def _build_grids(
    layout: Layout, get_page: _PageFactory, edits: Sequence[TableEdit], detected: Sequence[Grid]
) -> Iterator[Grid]:
    """Yield the grids of "grid" and "area" edits. Where two overlap, the later one has the text."""
    claimed: set[int] = set()
    for edit in reversed(edits):
        if edit.action == "grid":
            found: Sequence[Grid] = [build_edited_grid(get_page(edit.turn), edit, detected)]
        else:
            found = detect_structure(layout, area=[edit.box]).grids if edit.action == "area" else ()
        # On a page with pictures, each region applies the edits, and one of them has the text.
        for grid in (grid for grid in found if _collect_tokens([grid])):
            yield _remove_tokens(layout, grid, claimed)
            claimed |= _collect_tokens([grid])


def _remove_tokens(layout: Layout, grid: Grid, claimed: set[int]) -> Grid:
    cells = list(grid.cells)
    for index, cell in enumerate(cells):
        if not claimed.isdisjoint(cell.tokens):
            kept = [
                pair
                for pair in zip(cell.tokens, cell.spaces, strict=True)
                if pair[0] not in claimed
            ]
            tokens = tuple(token for token, _ in kept)
            spaces = tuple(bool(i) and space for i, (_, space) in enumerate(kept))
            parts = (" " * s + layout.tokens[t].text for t, s in zip(tokens, spaces, strict=True))
            cells[index] = cell._replace(tokens=tokens, spaces=spaces, text="".join(parts))
    return replace(grid, cells=tuple(cells))


def _replace_grids(
    layout: Layout, detected: Sequence[Grid], edited: list[Grid], deleted: Sequence[Box]
) -> list[Grid]:
    edited_tokens = _collect_tokens(edited)
    kept = []
    for grid in detected:
        tokens = _collect_tokens([grid])
        remaining = {
            token
            for token in tokens - edited_tokens
            if not any(box.contains(*layout.tokens[token].box.centre) for box in deleted)
        }
        if tokens.isdisjoint(edited_tokens):
            # A deletion never takes a larger table with it than the one that the user saw.
            is_inside = any(
                box.intersection_area(grid.box) >= MIN_DELETED_FRACTION * grid.box.area
                for box in deleted
            )
            kept += [] if is_inside or (tokens and not remaining) else [grid]
        elif remaining:
            index = max(range(len(edited)), key=lambda i: edited[i].box.intersection_area(grid.box))
            unassigned = (*edited[index].unassigned_tokens, *sorted(remaining))
            edited[index] = replace(edited[index], unassigned_tokens=unassigned)
    return kept + edited


def _add_surroundings(
    get_page: _PageFactory, grids: Sequence[Grid], detected: Sequence[Grid]
) -> list[Grid]:
    """Return `grids` in reading order, with captions and page-edge flags that reflect the edits."""
    originals = {id(grid.cells): grid for grid in detected}
    described = []
    for turn in dict.fromkeys(grid.turn for grid in grids):
        page = get_page(turn)
        for grid in attach_captions(
            [g for g in grids if g.turn == turn], page, ProseDetector(page)
        ):
            original = originals.get(id(grid.cells), grid)
            described.append(
                replace(original, opens_page=grid.opens_page, closes_page=grid.closes_page)
            )
    return described
