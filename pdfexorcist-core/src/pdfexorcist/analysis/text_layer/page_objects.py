"""The graphics objects of a page, as arrays in painting order."""

import ctypes
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import repeat

import numpy as np
import pypdfium2.raw as pdfium

from pdfexorcist.analysis.text_layer.pdfium_calls import (
    collect_out_parameters,
    collect_return_values,
    get_address,
    get_raw_function,
    iterate_row_addresses,
)
from pdfexorcist.document.limits import MAX_FORM_DEPTH
from pdfexorcist.document.pdf import PdfiumPage
from pdfexorcist.model.box_arrays import Array, transform_boxes
from pdfexorcist.model.errors import InputError
from pdfexorcist.model.geometry import PageFrame

_NON_PAINTING_ANNOTATIONS = (
    pdfium.FPDF_ANNOT_LINK,
    pdfium.FPDF_ANNOT_POPUP,
    pdfium.FPDF_ANNOT_TEXT,
)
_LUMA_WEIGHTS = (0.299, 0.587, 0.114)  # ITU-R BT.601


@dataclass(frozen=True)
class PageObjects:
    """Text, path, image and shading objects. A form XObject is replaced by its contents."""

    handles: Array
    kinds: Array
    """The `FPDF_PAGEOBJ_*` type."""
    boxes: Array
    forms: Array
    """The handle of the form XObject that contains the object, or 0."""
    parent_matrices: Array
    """The transform (a, b, c, d, e, f) from the space of the object's container to page points."""

    def find_indexes(self, handles: Array) -> Array:
        order = np.argsort(self.handles)
        return np.asarray(order[np.searchsorted(self.handles, handles, sorter=order)])

    def read_fill_colours(self, indexes: Array) -> Array:
        """Return (red, green, blue, alpha) rows from 0 to 255. A pattern gives zeros."""
        return self.read_fields("FPDFPageObj_GetFillColor", indexes, 4, np.int32)

    def read_matrices(self, indexes: Array) -> Array:
        """Return the transform (a, b, c, d, e, f) from each object's own space to page points."""
        own = self.read_fields("FPDFPageObj_GetMatrix", indexes, 6)
        return _concatenate_matrices(own, self.parent_matrices[indexes])

    def read_values(self, function_name: str, indexes: Array) -> Array:
        """Return the result of a PDFium function of one object, for each of `indexes`."""
        return collect_return_values(function_name, self.handles[indexes].tolist())

    def read_fields(
        self, function_name: str, indexes: Array, fields: int, dtype: type = np.float32
    ) -> Array:
        """Return the out parameters of a PDFium function of one object, for each of `indexes`."""
        handles = self.handles[indexes].tolist()
        return collect_out_parameters(
            function_name, len(handles), handles, fields=fields, dtype=dtype
        )

    def find_marks(
        self, indexes: Array, tag: str = "", key: str | None = None, value: str = ""
    ) -> Array:
        """Return the handle of each object's innermost matching marked content, or 0.

        A mark matches if it has the `tag`, and a property `key` that equals `value`. An argument
        that is left out matches any mark.
        """
        handles = self.handles[indexes]
        mark_counts = self.read_values("FPDFPageObj_CountMarks", indexes)
        found = np.zeros(len(indexes), np.int64)
        for depth in range(mark_counts.max(initial=0)):
            marked = np.flatnonzero(mark_counts > depth)
            marks = collect_return_values(
                "FPDFPageObj_GetMark", handles[marked].tolist(), repeat(depth)
            )
            matches = _filter_marks(np.unique(marks), tag, key, value)
            found[marked] = np.where(np.isin(marks, matches), marks, found[marked])
        return found


def read_page_objects(page: PdfiumPage, frame: PageFrame) -> PageObjects:
    """List the objects of `page`. Raises `InputError` if forms nest beyond `MAX_FORM_DEPTH`."""
    chunks = _walk_objects(get_address(page.raw), np.array(frame.matrix), depth=0)
    return PageObjects(*(np.concatenate(column) for column in zip(*chunks, strict=True)))


def read_annotation_boxes(page: PdfiumPage, frame: PageFrame) -> Array:
    """Return the boxes of the annotations that can paint over the page."""
    corners = []
    rect = pdfium.FS_RECTF()
    for index in range(pdfium.FPDFPage_GetAnnotCount(page.raw)):
        annotation = pdfium.FPDFPage_GetAnnot(page.raw, index)
        can_paint = pdfium.FPDFAnnot_GetSubtype(annotation) not in _NON_PAINTING_ANNOTATIONS
        if can_paint and pdfium.FPDFAnnot_GetRect(annotation, rect):
            corners.append((rect.left, rect.top, rect.right, rect.bottom))
        pdfium.FPDFPage_CloseAnnot(annotation)
    return transform_boxes(np.array(corners).reshape(-1, 4), frame.matrix)


def compute_luma(colours: Array) -> Array:
    """Return the luma, from 0 to 255, of rows that start with red, green and blue."""
    return np.asarray(colours[:, :3] @ _LUMA_WEIGHTS)


def _walk_objects(parent: int, matrix: Array, depth: int) -> Iterator[tuple[Array, ...]]:
    """Yield the columns of `PageObjects` in chunks. `parent` is the page if `depth` is 0."""
    if depth > MAX_FORM_DEPTH:
        raise InputError(
            f"its form XObjects are nested deeper than the limit of {MAX_FORM_DEPTH} levels",
            "Print the page to a new PDF, or save it as an image.",
        )
    prefix = "FPDFFormObj" if depth else "FPDFPage"
    count = max(get_raw_function(f"{prefix}_CountObjects")(parent), 0)
    handles = collect_return_values(f"{prefix}_GetObject", repeat(parent), range(count))
    kinds = collect_return_values("FPDFPageObj_GetType", handles.tolist())
    bounds = collect_out_parameters("FPDFPageObj_GetBounds", count, handles.tolist(), fields=4)
    columns = (
        handles,
        kinds,
        transform_boxes(bounds, matrix.tolist()),
        np.full(count, parent if depth else 0),
        np.broadcast_to(matrix, (count, 6)),
    )
    start = 0
    for index in np.flatnonzero(kinds == pdfium.FPDF_PAGEOBJ_FORM).tolist():
        yield tuple(column[start:index] for column in columns)
        form = int(handles[index])
        own = collect_out_parameters("FPDFPageObj_GetMatrix", 1, [form], fields=6)
        yield from _walk_objects(form, _concatenate_matrices(own, matrix[None])[0], depth + 1)
        start = index + 1
    yield tuple(column[start:] for column in columns)


def _concatenate_matrices(inner: Array, outer: Array) -> Array:
    """Return, row by row, the transform that applies `inner` and then `outer`."""
    xs, ys = inner[:, 0::2, None].astype(float), inner[:, 1::2, None].astype(float)
    product = xs * outer[:, None, 0:2] + ys * outer[:, None, 2:4]
    product[:, 2] += outer[:, 4:6]
    return np.asarray(product.reshape(-1, 6))


def _filter_marks(marks: Array, tag: str, key: str | None, value: str) -> Array:
    if tag:
        marks = marks[_has_string("FPDFPageObjMark_GetName", tag, marks)]
    if key is None:
        return marks
    keys = repeat(key.encode())
    if value:
        has_property = _has_string("FPDFPageObjMark_GetParamStringValue", value, marks, keys)
    else:
        types = collect_return_values("FPDFPageObjMark_GetParamValueType", marks.tolist(), keys)
        has_property = types != 0
    return np.asarray(marks[has_property])


def _has_string(
    function_name: str, expected: str, marks: Array, *arguments: Iterable[bytes]
) -> Array:
    """Return the mask of the `marks` for which a PDFium string getter gives `expected`."""
    encoded = np.frombuffer(f"{expected}\0".encode("utf-16-le"), np.uint8)
    buffers, length = np.zeros((len(marks), len(encoded)), np.uint8), ctypes.c_ulong()
    pointers = iterate_row_addresses(buffers)
    buffer_arguments = pointers, repeat(len(encoded)), repeat(ctypes.addressof(length))
    collect_return_values(function_name, marks.tolist(), *arguments, *buffer_arguments)
    return np.asarray((buffers == encoded).all(axis=1))
