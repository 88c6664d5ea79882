"""Splitting of regions that contain two tables, and merging of fragments of one table."""

from itertools import pairwise
from statistics import median

from pdfexorcist.analysis.structure.alignment.grid.builder import GridBuilder
from pdfexorcist.analysis.structure.alignment.grid.inference import infer_grid
from pdfexorcist.analysis.structure.alignment.regions.features import compute_filled_share
from pdfexorcist.analysis.structure.oriented_page import OrientedPage
from pdfexorcist.analysis.structure.phrases import Phrase, TextLine, find_lines
from pdfexorcist.model.geometry import Box, enclose_boxes
from pdfexorcist.model.text_patterns import is_data_number, is_numeric_or_placeholder

type Subregions = list[tuple[list[Phrase], Box]]


def split_region(page: OrientedPage, builder: GridBuilder, framed: bool) -> list[GridBuilder]:
    if compute_filled_share(builder) < 0.3:  # scattered labels would be split recursively
        return [builder]
    subregions = (
        _split_at_repeated_header(builder)
        or _split_at_new_header(page, builder)
        or (None if framed else _split_side_by_side(builder))
    )
    if not subregions:
        return [builder]
    return [
        part
        for subregion in subregions
        for part in split_region(page, infer_grid(page, *subregion), framed)
    ]


def _split_at_repeated_header(builder: GridBuilder) -> Subregions | None:
    """Split where the header is repeated after a blank line."""
    lines = find_lines(builder.phrases)
    if not builder.header_lines or len(lines) < 6:
        return None
    header = {
        p.text
        for line in lines[: builder.header_lines]
        for p in line.phrases
        if not is_numeric_or_placeholder(p.text)
    }
    median_gap = median(below.top - above.bottom for above, below in pairwise(lines))
    for index in range(builder.header_lines + 2, len(lines) - 2):
        above, below = lines[index - 1], lines[index]
        repeated = header & {
            p.text for line in lines[index : index + builder.header_lines] for p in line.phrases
        }
        if (
            below.top - above.bottom > median_gap + 0.5 * builder.em
            and len(repeated) > max(1, 0.6 * len(header))
            and below.phrases[0].text in header
        ):
            return [
                (
                    _flatten_lines(lines[:index]),
                    builder.box._replace(bottom=above.bottom + 0.2 * builder.em),
                ),
                (
                    _flatten_lines(lines[index:]),
                    builder.box._replace(top=below.top - 0.2 * builder.em),
                ),
            ]
    return None


def _split_at_new_header(page: OrientedPage, builder: GridBuilder) -> Subregions | None:
    """Split at a second header whose columns are not aligned with those above it."""
    if builder.ruled_edges:
        return None
    rows = builder.group_by_row()
    has_numbers = [any(is_data_number(cell.text) for cell in row[1:]) for row in rows]
    for index in range(builder.header_rows + 1, len(rows) - 1):
        is_header = len(rows[index]) > 2 and not any(
            is_numeric_or_placeholder(b.text) for b in rows[index][1:]
        )
        if not (
            has_numbers[index + 1]
            and is_header
            and sum(has_numbers[index:]) > 1 < sum(has_numbers[builder.header_rows : index])
        ):
            continue
        y = builder.ys[index - 1 if len(rows[index - 1]) == 1 else index]
        subregions = [
            ([p for p in builder.phrases if p.centre_y < y], builder.box._replace(bottom=y)),
            ([p for p in builder.phrases if p.centre_y >= y], builder.box._replace(top=y)),
        ]
        if all(phrases for phrases, _ in subregions):
            above, below = (infer_grid(page, *subregion) for subregion in subregions)
            return subregions if min(above.n_cols, below.n_cols) < builder.n_cols else None
    return None


def _split_side_by_side(builder: GridBuilder) -> Subregions | None:
    """Split at a second label column if both sides differ in rows or are far apart."""
    columns = [
        [b for b in column if b.row >= builder.header_rows] for column in builder.group_by_column()
    ]
    numeric = [
        sum(is_numeric_or_placeholder(b.text) for b in column) > 0.6 * len(column)
        for column in columns
    ]
    spaces = [right[0] - left[1] for left, right in pairwise(builder.text_extents)]
    headers = {b.col: b.text for b in builder.cells if b.last_row == builder.header_rows - 1}
    for col in range(2, builder.n_cols - 1):
        if numeric[0] or numeric[col] or not (numeric[col - 1] and numeric[col + 1]):
            continue
        if any(b.col < col <= b.last_col for b in builder.cells):
            continue
        left, right = (
            {b.row for column in side for b in column} for side in (columns[:col], columns[col:])
        )
        others = spaces[: col - 1] + spaces[col:]
        if (
            headers.get(col, col) == headers.get(0)
            or len(left ^ right) > 1
            or spaces[col - 1] > 1.5 * max(others)
        ):
            sides = [
                [p for p in builder.phrases if (p.centre_x > builder.xs[col]) == side]
                for side in (False, True)
            ]
            return (
                [(side, enclose_boxes(p.box for p in side)) for side in sides]
                if all(sides)
                else None
            )
    return None


def _flatten_lines(lines: list[TextLine]) -> list[Phrase]:
    return [phrase for line in lines for phrase in line.phrases]


def merge_regions(page: OrientedPage, builders: list[GridBuilder]) -> list[GridBuilder]:
    """Merge each headerless fragment upwards, and each fragment without labels to the left."""
    merged: list[GridBuilder] = []
    for builder in sorted(builders, key=lambda builder: builder.box.top):
        for index, above in enumerate(merged):
            if combined := _merge_vertically(page, above, builder) or _merge_horizontally(
                page, above, builder
            ):
                merged[index] = combined
                break
        else:
            merged.append(builder)
    return merged


def _collect_phrases(page: OrientedPage, first: GridBuilder, second: GridBuilder) -> list[Phrase]:
    enclosed = page.find_phrases_in(enclose_boxes([first.box, second.box]))
    return list(dict.fromkeys([*enclosed, *first.phrases, *second.phrases]))


def _merge_horizontally(
    page: OrientedPage, first: GridBuilder, second: GridBuilder
) -> GridBuilder | None:
    left, right = sorted((first, second), key=lambda builder: builder.box.x0)
    if right.box.x0 - left.box.x1 > 4 * left.em or not left.box.intersection_area(
        right.box._replace(x0=left.box.x0)
    ):
        return None
    first_columns = [
        [b for b in d.group_by_column()[0] if b.row >= d.header_rows] for d in (left, right)
    ]
    left_number_count, right_number_count = (
        sum(is_data_number(cell.text) for cell in cells) for cells in first_columns
    )
    if 2 * left_number_count > len(first_columns[0]) or right_number_count < max(
        1, 0.6 * len(first_columns[1])
    ):
        return None
    centre_ys = [part.centre_y for cell in left.cells for part in cell.parts]
    if not all(
        any(abs(cell.centre_y - centre_y) < 1 for centre_y in centre_ys)
        for cell in first_columns[1]
    ):
        return None
    return infer_grid(
        page, _collect_phrases(page, left, right), enclose_boxes([left.box, right.box])
    )


def _merge_vertically(
    page: OrientedPage, above: GridBuilder, below: GridBuilder
) -> GridBuilder | None:
    a, b = above.box, below.box
    shared_width = min(a.x1, b.x1) - max(a.x0, b.x0)
    if (
        below.header_rows
        or not -1 < b.top - a.bottom < 3.5 * below.em
        or shared_width < 0.9 * max(a.width, b.width)
    ):
        return None
    box = enclose_boxes([a, b])
    phrases = _collect_phrases(page, above, below)
    if len(phrases) > len(above.phrases) + len(below.phrases) + 1:
        return None
    has_body = any(is_data_number(cell.text) for cell in above.cells if cell.col)
    combined = infer_grid(page, phrases, box)
    has_same_columns = combined.n_cols == below.n_cols and (
        above.n_cols == below.n_cols or not has_body
    )
    return combined if has_same_columns else None
