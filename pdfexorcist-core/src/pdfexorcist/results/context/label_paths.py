"""The hierarchy of each row, from section rows, indentation and spanning labels."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import NamedTuple

from pdfexorcist.model.grid import TextStyle
from pdfexorcist.model.label_patterns import BREAKDOWN_LABEL, TOTAL_LABEL
from pdfexorcist.model.table_content import ContentCell, TableContent
from pdfexorcist.model.text_patterns import is_numeric_or_placeholder
from pdfexorcist.numbers.column_types import QUANTITY_TYPES, ColumnType
from pdfexorcist.numbers.table import TableNumbers

type LabelPath = tuple[str | None, ...]
"""Labels from the outermost to the row's own, as printed. None stands for an unresolved label."""

_MAX_LABEL_COLUMNS = 3
_INDENT_TOLERANCE_EMS = 0.3
_MAX_INDENT_EMS = 8.0  # a title further right is centred
_MIN_ALIGNED_SHARE = 0.7
_MIN_BLANK_GROUP_SHARE = 0.3  # of a label column, for its blanks to repeat the label above
_CAPITALIZED_WORDS = 3  # at the start of a title in capitals; a subtitle may follow them
_DEFAULT_STYLE = TextStyle(0.0, 0.0, 10.0, False)
_WORD = re.compile(r"[^\W\d_]+")


class RowLabels(NamedTuple):
    paths: dict[int, LabelPath]
    """By the first row of each record."""
    label_cells: set[ContentCell]
    """The row labels and section titles."""


@dataclass
class _Node:
    row: int
    labels: LabelPath
    style: TextStyle
    is_title: bool
    """Whether the row has no other cell than its label."""
    is_centred: bool = False
    is_section: bool = False
    is_leaf: bool = False
    has_subsections: bool = False
    has_same_style_subsections: bool = False
    has_indented_rows: bool = False

    @property
    def text(self) -> str:
        return (self.labels[-1] or "") if self.labels else ""

    @property
    def prominence(self) -> tuple[bool, int, bool, bool]:
        is_capitalized = " ".join(self.text.split()[:_CAPITALIZED_WORDS]).isupper()
        return self.is_centred, round(self.style.size), is_capitalized, self.style.bold

    def compare_indent(self, other: _Node) -> int:
        """Return 1 if `self` is indented more than `other`, -1 if less, and otherwise 0."""
        if self.is_centred or other.is_centred:
            return 0
        offset = (self.style.x0 - other.style.x0) / other.style.size
        return (offset > _INDENT_TOLERANCE_EMS) - (offset < -_INDENT_TOLERANCE_EMS)


def build_label_paths(
    table: TableContent,
    numbers: TableNumbers,
    first_rows: Mapping[int, int],
    total_rows: Mapping[int, int],
) -> RowLabels:
    """Return the label path of each record of `table`.

    `first_rows` maps continuation rows to their record. `total_rows` maps each row that adds up
    rows above it to the first of those.
    """
    column_types = numbers.column_types
    label_count = _count_label_columns(table, column_types)
    records = _fold_records(table, first_rows)
    nodes = _build_nodes(records, label_count, column_types)
    _normalize_indents(nodes, records)
    _mark_sections(nodes)
    _mark_leaves(nodes, table, numbers.values, total_rows)
    paths: dict[int, LabelPath] = {}
    stack: list[_Node] = []
    for node, following in zip(nodes, [*nodes[1:], None], strict=False):
        closes = not node.is_title and _is_closing_total(node, following, total_rows)
        if closes:
            # A total is outside any section that starts after its first part.
            stack = [parent for parent in stack if parent.row < total_rows.get(node.row, node.row)]
            _pop_for_total(stack, node)
        elif node.labels:
            _pop_for_row(stack, node)
        ancestors = stack if node.labels else [parent for parent in stack if parent.is_section]
        paths[node.row] = (
            *(label for parent in ancestors for label in parent.labels),
            *node.labels,
        )
        if closes:
            if stack and _closes_section(node, stack[-1]):
                stack.pop()
        elif node.labels and (node.is_section or len(node.labels) == 1):
            if stack:
                stack[-1].has_indented_rows |= node.compare_indent(stack[-1]) > 0
            stack.append(node)
    title_rows = {node.row for node in nodes if node.is_title}
    label_cells = {
        cell
        for row, cells in table.body_rows.items()
        for cell in cells.values()
        if cell.col < label_count or first_rows.get(row, row) in title_rows
    }
    return RowLabels(paths, label_cells)


def _count_label_columns(table: TableContent, column_types: Sequence[ColumnType]) -> int:
    """Return the number of leading columns that name a row. A list of records has one."""

    def holds_values(col: int) -> bool:
        if col and column_types[col] == "text":  # such as "7.2 ± 0.8" and "4/10"
            texts = table.column_texts[col]
            return 2 * sum(map(is_numeric_or_placeholder, texts)) > len(texts)
        return column_types[col] in (*QUANTITY_TYPES, "reference_list")

    count = next(filter(holds_values, range(len(column_types))), None)
    if count is None or count > _MAX_LABEL_COLUMNS:
        return 1 if len(column_types) > 1 else 0
    return count


def _fold_records(
    table: TableContent, first_rows: Mapping[int, int]
) -> dict[int, dict[int, ContentCell]]:
    records: dict[int, dict[int, ContentCell]] = {}
    for row, cells in table.body_rows.items():
        record = records.setdefault(first_rows.get(row, row), {})
        for col, cell in cells.items():
            first = record.get(col)
            record[col] = replace(first, text=f"{first.text} {cell.text}") if first else cell
    return records


def _build_nodes(
    records: Mapping[int, Mapping[int, ContentCell]],
    label_count: int,
    column_types: Sequence[ColumnType],
) -> list[_Node]:
    group_columns = _find_group_columns(records, label_count)
    total_rows = {
        row
        for row, cells in records.items()
        if any(
            TOTAL_LABEL.match(cell.text or "") for cell in cells.values() if cell.col < label_count
        )
    }
    open_labels: dict[int, ContentCell] = {}
    nodes = []
    for row, cells in records.items():
        first = next(iter(cells.values()))
        is_spanned = any(cell.row + cell.row_span > row for cell in open_labels.values())
        if len(cells) == 1 and not is_spanned and _is_title(first, label_count, column_types):
            style = first.style or _DEFAULT_STYLE
            nodes.append(_Node(row, (first.text,), style, True, first.col >= max(label_count, 1)))
            open_labels = {}
            continue
        own = {col: cell for col, cell in cells.items() if col < label_count}
        first_col = min(own, default=label_count)
        # The only total, or the second of two in a row, belongs to no group.
        is_total = row in total_rows and (len(total_rows) == 1 or row - 1 in total_rows)
        inherited = {
            col: cell
            for col, cell in open_labels.items()
            if col not in own
            and (
                cell.row + cell.row_span > row
                or (col in group_columns and col < first_col < label_count and not is_total)
            )
        }
        open_labels = dict(sorted((inherited | own).items()))
        leading = next(iter(open_labels.values()), None)
        style = (leading and leading.style) or _DEFAULT_STYLE
        nodes.append(_Node(row, tuple(cell.text for cell in open_labels.values()), style, False))
    return nodes


def _is_title(cell: ContentCell, label_count: int, column_types: Sequence[ColumnType]) -> bool:
    if len(column_types) < 2:
        return False
    has_words = cell.text is None or bool(_WORD.search(cell.text))
    return cell.col < label_count or (has_words and cell.col_span > 1)


def _find_group_columns(
    records: Mapping[int, Mapping[int, ContentCell]], label_count: int
) -> set[int]:
    """Return the label columns in which a label is printed only on the first row of its group."""
    rows = [cells for cells in records.values() if len(cells) > 1]
    return {
        col
        for col in range(label_count - 1)
        if rows
        and col in rows[0]
        and sum(col not in cells for cells in rows) >= _MIN_BLANK_GROUP_SHARE * len(rows)
        and not any(cells[col].row_span > 1 for cells in rows if col in cells)
    }


def _normalize_indents(
    nodes: Sequence[_Node], records: Mapping[int, Mapping[int, ContentCell]]
) -> None:
    """Make x0 comparable across pages, and constant where labels are not left-aligned."""
    labelled = [node for node in nodes if node.style is not _DEFAULT_STYLE and not node.is_centred]
    known_offsets: list[float] = []
    for _, group in groupby(labelled, lambda node: next(iter(records[node.row].values())).page):
        page_nodes = list(group)
        left = min(node.style.x0 for node in page_nodes)
        tolerance = _INDENT_TOLERANCE_EMS * page_nodes[0].style.size
        is_unshifted = not known_offsets or any(abs(left - x) < tolerance for x in known_offsets)
        shift = 0.0 if is_unshifted else min(known_offsets) - left
        for node in page_nodes:
            node.style = node.style._replace(x0=node.style.x0 + shift, x1=node.style.x1 + shift)
        known_offsets = list({round(node.style.x0) for node in page_nodes} | {*known_offsets})
    rows = [node for node in labelled if not node.is_title]
    left = min((node.style.x0 for node in rows or labelled), default=0.0)
    is_left_aligned = _are_left_aligned([node.style for node in rows])
    for node in nodes:
        is_far = node.style.x0 - left > _MAX_INDENT_EMS * node.style.size
        node.is_centred |= node.is_title and is_far and is_left_aligned
        if not is_left_aligned or node.style is _DEFAULT_STYLE:
            node.style = node.style._replace(x0=left)


def _are_left_aligned(styles: Sequence[TextStyle]) -> bool:
    """Return whether labels share left edges at least as often as right edges or centres."""

    def count_shared(edges: list[float]) -> int:
        counts = Counter(map(round, edges))
        return max((counts[x] + counts[x + 1] for x in list(counts)), default=0)

    left_count = count_shared([style.x0 for style in styles])
    other_count = max(
        count_shared([style.x1 for style in styles]),
        count_shared([(style.x0 + style.x1) / 2 for style in styles]),
    )
    return left_count >= other_count or other_count < _MIN_ALIGNED_SHARE * len(styles)


def _mark_sections(nodes: Sequence[_Node]) -> None:
    """Distinguish section titles from rows whose values are all blank."""
    labelled = [node for node in nodes if node.labels]
    titles = [(a, b) for a, b in pairwise(labelled) if a.is_title]
    usual = Counter(node.prominence for node in labelled if not node.is_title).most_common(1)
    for title, following in titles:
        title.is_section = (
            title.is_centred
            or title.text.endswith((":", "："))
            or following.compare_indent(title) > 0
            or bool(usual and title.prominence > usual[0][0])
        )
    # With no typographic evidence, titles are sections if the table starts with one.
    is_flat = not any(title.is_section for title, _ in titles)
    starts_with_title = len(titles) > 1 and nodes[0].is_title
    for title, following in reversed(titles):
        title.is_section |= is_flat and starts_with_title and not following.is_title
        title.is_section |= title is nodes[0] and following.is_section
        title.has_subsections = title.is_section and following.is_section
    # Adjacent titles in one style nest only if the first title in that style does so too.
    # Otherwise the upper one is an item with no values, such as "Commitments and contingencies".
    nests_by_style: dict[object, bool] = {}
    for title, following in titles:
        is_same = title.prominence == following.prominence and not following.compare_indent(title)
        is_nested = title.has_subsections and is_same
        if title.is_section:
            style_nests = nests_by_style.setdefault(title.prominence, is_nested)
            title.has_same_style_subsections = is_nested and style_nests
            title.is_section = style_nests or not is_nested


def _mark_leaves(
    nodes: Sequence[_Node],
    table: TableContent,
    values: Mapping[ContentCell, float],
    total_rows: Collection[int],
) -> None:
    """Mark the rows that an indented row below exceeds: that indentation is not a breakdown."""

    def get_values(node: _Node) -> dict[int, float]:
        cells = table.body_rows[node.row]
        return {col: abs(values[cell]) for col, cell in cells.items() if col and cell in values}

    for index, node in enumerate(nodes):
        for child in map(nodes.__getitem__, range(index + 1, len(nodes))):
            if node.is_title or child.compare_indent(node) <= 0:
                break
            if child.row in total_rows or TOTAL_LABEL.match(child.text):
                break
            own, other = get_values(node), get_values(child)
            larger = [other[col] > own[col] for col in own.keys() & other.keys()]
            node.is_leaf |= 2 * sum(larger) > len(larger)


def _is_closing_total(node: _Node, following: _Node | None, total_rows: Collection[int]) -> bool:
    if node.row in total_rows:
        return True
    has_children = following is not None and following.compare_indent(node) > 0
    return bool(TOTAL_LABEL.match(node.text)) and not has_children


def _pop_for_row(stack: list[_Node], node: _Node) -> None:
    """Remove from `stack` the nodes that are not ancestors of `node`."""
    while stack and not _is_parent(stack[-1], node, stack):
        stack.pop()


def _is_parent(parent: _Node, node: _Node, stack: Sequence[_Node]) -> bool:
    indent = node.compare_indent(parent)
    if not parent.is_section:
        if node.is_centred or parent.is_title or parent.is_leaf:
            return False
        is_breakdown = BREAKDOWN_LABEL.match(node.text) and not BREAKDOWN_LABEL.match(parent.text)
        return indent > 0 or (indent == 0 and bool(is_breakdown))
    if indent:
        return indent > 0 or (
            not node.is_section
            and parent.prominence > node.prominence
            and (not parent.has_indented_rows and len(stack) == 1)
        )
    if not node.is_section:
        return not parent.has_indented_rows or parent.is_centred
    if parent.prominence != node.prominence:
        return parent.prominence > node.prominence and not parent.has_indented_rows
    return parent.has_same_style_subsections and (
        not node.has_same_style_subsections or parent.row == node.row - 1
    )


def _pop_for_total(stack: list[_Node], total: _Node) -> None:
    """Remove the nodes below the one that `total` names, or else those that do not contain it."""
    for depth in reversed(range(len(stack))):
        if _names_node(total, stack[depth]):
            del stack[depth + 1 :]
            return
    while stack and (not stack[-1].is_section or total.compare_indent(stack[-1]) < 0):
        stack.pop()


def _names_node(total: _Node, node: _Node) -> bool:
    """Return whether `total` repeats the section title `node`, as "Total current assets" does."""
    words = _WORD.findall(TOTAL_LABEL.sub("", total.text).casefold())
    return node.is_section and bool(words) and words == _WORD.findall(node.text.casefold())


def _closes_section(total: _Node, section: _Node) -> bool:
    """Return whether `total` ends `section`. Otherwise it may be an intermediate subtotal."""
    if _names_node(total, section):
        return True
    if section.has_indented_rows:
        return total.compare_indent(section) <= 0
    return not (section.has_subsections or section.is_centred)
