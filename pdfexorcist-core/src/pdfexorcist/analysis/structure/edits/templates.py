"""Finding the tables of a page that have the same layout as a template edit."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pdfexorcist.analysis.structure.edits.description import describe_grid
from pdfexorcist.analysis.structure.edits.grid_building import build_edited_grid
from pdfexorcist.analysis.structure.finder import detect_structure
from pdfexorcist.analysis.structure.oriented_page import OrientedPage
from pdfexorcist.analysis.structure.phrases import Word
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.grid import Grid
from pdfexorcist.model.layout import Layout
from pdfexorcist.model.table_edit import TableEdit

MIN_HEADER_RECALL = 0.75  # of the header's distinct words; a month's name may differ
MIN_SAME_WIDTH_RATIO = 0.85  # intersection over union of two horizontal extents
MAX_CUT_WORD_FRACTION = 0.03
CUT_MARGIN_EM = 0.3  # a separator closer than this to a word's end does not cut it

# Ideographs count singly, because they are not separated by spaces.
_WORD_PATTERN = re.compile(r"[\u2e80-\u9fff]|[^\W\d_\u2e80-\u9fff]{2,}")
_NUMBER_PATTERN = re.compile(r"\d+")


def locate_template(
    page: OrientedPage, template: TableEdit, detected: Sequence[Grid]
) -> list[TableEdit]:
    """Return `template` shifted vertically to each occurrence of its header, from the top down.

    A detected grid of the same width that has no header also counts, as a continuation: for it the
    result has the grid's vertical extent and no header rows.
    """
    box = template.upright_box
    located = [
        replace(template, box=Box(box.x0, box.top + dy, box.x1, box.bottom + dy).rotate(page.turn))
        for dy in _find_header_offsets(page, template)
    ]
    for grid in detected if template.action != "delete" else ():
        own = grid.box.rotate(-page.turn)
        shared = min(own.x1, box.x1) - max(own.x0, box.x0)
        is_same_width = shared >= MIN_SAME_WIDTH_RATIO * (own.width + box.width - shared)
        is_located = any(grid.box.intersection_area(edit.box) for edit in located)
        if grid.turn == page.turn and is_same_width and not (grid.header_rows or is_located):
            extent = Box(box.x0, own.top, box.x1, own.bottom).rotate(page.turn)
            located.append(
                replace(template, box=extent, rows=(), spans=(), header_rows=0, labels=())
            )
    return sorted(located, key=lambda edit: edit.upright_box.top)


def build_template_grid(
    layout: Layout, page: OrientedPage, edit: TableEdit, detected: Sequence[Grid], limit: float
) -> Grid | None:
    """Return the grid for a located "grid" template, or None if its columns do not fit the text.

    The template's rows are used if they hold the same labels. Otherwise the header is the
    template's, and the body's rows are detected. `limit` is the y of the next located template.
    """
    box, xs = edit.upright_box, edit.x_edges
    overlapped = [g.box.rotate(-page.turn) for g in detected if g.box.intersection_area(edit.box)]
    bottom = min(limit, max((other.bottom for other in overlapped), default=box.bottom))
    header_ys = edit.y_edges[: edit.header_rows + 1]
    body_box = Box(box.x0, header_ys[-1], box.x1, bottom)
    words = _list_words(page, body_box)
    grid = build_edited_grid(page, edit, detected)
    has_more_rows = any(
        w.centre_y > box.bottom and w.centre_x > xs[1] and w.text[-1].isdigit() for w in words
    )
    if any(edit.labels) and describe_grid(grid, None).labels == edit.labels and not has_more_rows:
        return grid if _has_clear_separators(words, xs, [grid]) else None
    if not _has_clear_separators(words, xs, detected):
        return None
    # `detect_structure` takes a page coordinate for each separator: a y for a sideways table.
    columns = [abs(x) for x in xs[1:-1]]
    bodies = detect_structure(layout, area=[body_box.rotate(page.turn)], columns=columns).grids
    if not bodies or bodies[0].turn != page.turn:
        return None
    body = describe_grid(bodies[0], None)
    header_rows, body_ys = edit.header_rows, [y for y in body.y_edges[1:] if y > header_ys[-1]]
    is_same_shape = (len(body.columns), len(body.rows) + 1) == (len(columns), len(body_ys))
    first_body_row = header_rows
    # The detector takes a leading section row for a title. Under this header, it is a row.
    if any(word.centre_y < body.y_edges[0] for word in words):
        body_ys, first_body_row = [body.y_edges[0], *body_ys], header_rows + 1
    spans = [span for span in edit.spans if span[0] + span[2] <= header_rows]
    spans += [(span[0] + first_body_row, *span[1:]) for span in body.spans if is_same_shape]
    combined = TableEdit.from_edges(
        xs,
        header_ys + body_ys,
        action="grid",
        turn=page.turn,
        spans=tuple(spans),
        header_rows=header_rows,
    )
    grid = build_edited_grid(page, combined, bodies)
    # Nobody has seen these rows, so the detector's doubts about them stand.
    ambiguities = {token: cell.ambiguity for cell in bodies[0].cells for token in cell.tokens}
    cells = (
        cell._replace(ambiguity=next(filter(None, map(ambiguities.get, cell.tokens)), None))
        for cell in grid.cells
    )
    return replace(grid, cells=tuple(cells))


def _list_words(page: OrientedPage, box: Box) -> list[Word]:
    return [
        w for phrase in page.phrases for w in phrase.words if box.contains(w.centre_x, w.centre_y)
    ]


def _has_clear_separators(
    words: Sequence[Word], xs: Sequence[float], grids: Sequence[Grid]
) -> bool:
    """Return whether `xs` cut few of `words`, apart from those in merged cells of `grids`."""
    merged = {t for grid in grids for cell in grid.cells if cell.col_span > 1 for t in cell.tokens}
    cut_count = sum(
        any(
            word.x0 + CUT_MARGIN_EM * word.size < x < word.x1 - CUT_MARGIN_EM * word.size
            for x in xs[1:-1]
        )
        for word in words
        if word.index not in merged
    )
    return bool(words) and cut_count <= MAX_CUT_WORD_FRACTION * len(words)


def _find_header_offsets(page: OrientedPage, template: TableEdit) -> Iterator[float]:
    """Yield the vertical shift from the template's header to each occurrence of its words."""
    # Numbers in a header are mostly dates, so they count only where it has nothing else.
    pattern = _WORD_PATTERN if _WORD_PATTERN.search(template.header_text) else _NUMBER_PATTERN

    def extract_words(text: str) -> set[str]:
        return set(pattern.findall(text.casefold()))

    box, expected = template.upright_box, extract_words(template.header_text)
    height = template.y_edges[max(template.header_rows, 1)] - box.top
    strip = Box(box.x0, page.box.top, box.x1, page.box.bottom)
    hits = [w for w in _list_words(page, strip) if extract_words(w.text) & expected]

    def list_band(top: float) -> list[Word]:
        return [word for word in hits if top <= word.centre_y <= top + height]

    def compute_recall(top: float) -> float:
        found = extract_words(" ".join(word.text for word in list_band(top)))
        return len(found & expected) / len(expected)

    def centre_band(first: Word) -> float:
        band = list_band(first.centre_y)
        return (min(w.top for w in band) + max(w.bottom for w in band) - height) / 2

    accepted: list[float] = []
    # The template's own position comes first, so it wins a tie.
    tops = [box.top, *dict.fromkeys(map(centre_band, hits))] if hits else []
    for top in sorted(tops, key=compute_recall, reverse=True):
        if compute_recall(top) >= MIN_HEADER_RECALL and all(
            abs(top - t) > height for t in accepted
        ):
            accepted.append(top)
            yield top - box.top
