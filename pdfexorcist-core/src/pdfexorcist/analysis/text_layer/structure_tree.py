"""Read the table elements of a page's structure tree, and link their cells to tokens."""

import ctypes
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np

from pdfexorcist.analysis.text_layer.loaded_page import LoadedPage
from pdfexorcist.analysis.text_layer.pdfium_calls import (
    collect_return_values,
    get_address,
    get_raw_function,
)
from pdfexorcist.document.pdf import PdfiumPage
from pdfexorcist.model.box_arrays import Array
from pdfexorcist.model.glyph_table import GlyphTable
from pdfexorcist.model.layout import Token
from pdfexorcist.model.tags import TaggedCell, TaggedTable

MAX_DEPTH = 64  # elements; PDFium itself loads no deeper than 32
MAX_CHILD_COUNT = 1_000_000  # over all elements of a page; a larger tree is ignored
MAX_SPAN = 1000  # rows or columns; a larger attribute is invalid and is read as 1
_ROLE_BUFFER_BYTES = 32


class CellElement(NamedTuple):
    """A cell whose content is still a list of marked-content identifiers."""

    content_ids: list[int]
    cell: TaggedCell


type TableElement = list[list[CellElement]]


class _TreeTooLargeError(Exception):
    """The page's elements have more than `MAX_CHILD_COUNT` children in all."""


def read_tagged_tables(
    page: LoadedPage, glyphs: GlyphTable, tokens: Sequence[Token]
) -> tuple[TaggedTable, ...]:
    """Return the tables that the structure tree declares on `page`.

    `Token.glyphs` of `tokens` indexes `glyphs`. A token goes to the marked content that draws
    most of its glyphs. An untagged document costs one PDFium call.
    """
    tables = read_table_elements(page.pdfium_page)
    if not tables:
        return ()
    glyph_ids = read_content_ids(page, glyphs).tolist()
    tokens_by_id = defaultdict(list)
    for index, token in enumerate(tokens):
        for content_id, _ in Counter(glyph_ids[glyph] for glyph in token.glyphs).most_common(1):
            tokens_by_id[content_id].append(index)

    def link_cell(element: CellElement) -> TaggedCell:
        indexes = {index for key in element.content_ids for index in tokens_by_id.get(key, ())}
        return element.cell._replace(tokens=tuple(sorted(indexes)))

    return tuple(
        TaggedTable(tuple(tuple(map(link_cell, row)) for row in table)) for table in tables
    )


def read_content_ids(page: LoadedPage, glyphs: GlyphTable) -> Array:
    """Return the page-level marked-content identifier of each of `glyphs`, or -1 for none."""
    objects = page.objects
    # Identifiers inside a form XObject belong to its own stream, so the form's identifier counts.
    handles = np.where(objects.forms != 0, objects.forms, objects.handles)
    content_ids = collect_return_values("FPDFPageObj_GetMarkedContentID", handles.tolist())
    owners = page.text.object_handles[glyphs.char_indexes]
    return np.asarray(content_ids[objects.find_indexes(owners)])


def read_table_elements(page: PdfiumPage) -> list[TableElement]:
    """Return the rows of each `Table` element that has content on `page`.

    A nested table is returned by itself, and is also content of the cell that holds it.
    """
    tree = get_raw_function("FPDF_StructTree_GetForPage")(get_address(page.raw))
    if not tree:
        return []
    walker = _TreeWalker()
    try:
        for root in walker.list_children(tree, "FPDF_StructTree"):
            walker.collect_content(root, depth=0, is_in_cell=False)
    except _TreeTooLargeError:
        return []
    finally:
        get_raw_function("FPDF_StructTree_Close")(tree)
    return [table for table in walker.tables if table]


class _TreeWalker:
    """A depth-first traversal that enters each element once, so cycles and shared nodes end."""

    def __init__(self) -> None:
        self.tables: list[TableElement] = []
        self._visited: set[int] = set()
        self._child_count = 0

    def list_children(self, parent: int, prefix: str = "FPDF_StructElement") -> list[int]:
        """Return a handle for each child, or 0 where it is no element with content on the page."""
        count = max(get_raw_function(f"{prefix}_CountChildren")(parent), 0)
        self._child_count += count
        if self._child_count > MAX_CHILD_COUNT:
            raise _TreeTooLargeError
        get_child = get_raw_function(f"{prefix}_GetChildAtIndex")
        return list(map(get_child, repeat(parent), range(count)))

    def collect_content(self, element: int, depth: int, *, is_in_cell: bool) -> list[int]:
        """Record the tables under `element`. Return its content identifiers if `is_in_cell`."""
        if not self._enter(element, depth):
            return []
        if _read_role(element) == "Table":
            table = self._collect_rows(element, depth, is_header=False)
            self.tables.append(table)
            return [key for row in table for cell in row for key in cell.content_ids]
        content_ids = []
        get_content_id = get_raw_function("FPDF_StructElement_GetChildMarkedContentID")
        for index, child in enumerate(self.list_children(element)):
            if child:
                content_ids += self.collect_content(child, depth + 1, is_in_cell=is_in_cell)
            elif is_in_cell and (content_id := get_content_id(element, index)) >= 0:
                content_ids.append(content_id)
        return content_ids

    def _enter(self, element: int, depth: int) -> bool:
        is_new = bool(element) and depth <= MAX_DEPTH and element not in self._visited
        self._visited.add(element)
        return is_new

    def _collect_rows(self, parent: int, depth: int, *, is_header: bool) -> TableElement:
        rows = []
        for child in self.list_children(parent):
            if not self._enter(child, depth + 1):
                continue
            role = _read_role(child)
            if role == "TR":
                rows.append(self._collect_cells(child, depth + 1, is_header=is_header))
            else:
                rows += self._collect_rows(child, depth + 1, is_header=is_header or role == "THead")
        return rows

    def _collect_cells(self, row: int, depth: int, *, is_header: bool) -> list[CellElement]:
        cells = []
        get_content_id = get_raw_function("FPDF_StructElement_GetChildMarkedContentID")
        for index, child in enumerate(self.list_children(row)):
            if not child:
                # PDFium loads no element without content, so a blank cell is a null child.
                if get_content_id(row, index) < 0:
                    cells.append(CellElement([], TaggedCell()))
            elif (role := _read_role(child)) in ("TH", "TD"):
                cell = TaggedCell(
                    row_span=_read_span(child, b"RowSpan"),
                    col_span=_read_span(child, b"ColSpan"),
                    is_header=is_header or role == "TH",
                )
                content_ids = self.collect_content(child, depth + 1, is_in_cell=True)
                cells.append(CellElement(content_ids, cell))
        return cells


def _read_role(element: int) -> str:
    """Return the element's type after the role map, or "" if it is a long custom one."""
    buffer = ctypes.create_string_buffer(_ROLE_BUFFER_BYTES)
    get_raw_function("FPDF_StructElement_GetType")(element, buffer, len(buffer))
    return buffer.raw.decode("utf-16-le", errors="replace").rstrip("\0")


def _read_span(element: int, name: bytes) -> int:
    number = ctypes.c_float(1)
    for index in range(get_raw_function("FPDF_StructElement_GetAttributeCount")(element)):
        attributes = get_raw_function("FPDF_StructElement_GetAttributeAtIndex")(element, index)
        if value := get_raw_function("FPDF_StructElement_Attr_GetValue")(attributes, name):
            read_number = get_raw_function("FPDF_StructElement_Attr_GetNumberValue")
            read_number(value, ctypes.addressof(number))
    return int(number.value) if 1 <= number.value <= MAX_SPAN else 1
