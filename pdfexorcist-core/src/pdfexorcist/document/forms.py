"""Flattening of form fields into page content, which every engine reads. For workers only."""

from collections.abc import Iterable
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pdfexorcist.document.source import Source
from pdfexorcist.document.substitute_fonts import reset_pdfium_fonts

if TYPE_CHECKING:
    import pikepdf

_UNKNOWN_FIELD_TYPE = -1  # PDFium reports the type only of a field that has a name


def contains_widgets(pdf: pikepdf.Pdf) -> bool:
    """Return whether any page has a widget annotation.

    Merging or splitting a form often loses its /AcroForm dictionary and keeps the widgets.
    """
    from pikepdf import Array, Dictionary

    return any(
        isinstance(annotation, Dictionary) and annotation.get("/Subtype") == "/Widget"
        for page in pdf.pages
        if isinstance(annotations := page.obj.get("/Annots"), Array)
        for annotation in annotations.as_list()
    )


def write_flattened_copy(source: Source, pages: Iterable[int], directory: Path) -> Source:
    """Write a copy to `directory` with the fields of `pages` flattened, and return its `Source`.

    The copy keeps the encryption. If `pages` have no field, `source` is returned.
    """
    import pypdfium2

    with pypdfium2.PdfDocument(source.path, password=source.password) as document:
        _init_form_environment(document)
        if not sum(_flatten_page(document, number) for number in pages):
            return source
        document.save(directory / source.path.name)
    return replace(source, path=directory / source.path.name)


def _init_form_environment(document: Any) -> None:
    """Do what `PdfDocument.init_forms` does, also for a document with no /AcroForm.

    PDFium then generates the missing appearance streams of filled fields.
    """
    import pypdfium2

    config = pypdfium2.raw.FPDF_FORMFILLINFO(version=2)
    handle = pypdfium2.raw.FPDFDOC_InitFormFillEnvironment(document, config)
    document.formenv = pypdfium2.PdfFormEnv(handle, config)


def _flatten_page(document: Any, number: int) -> bool:
    import pypdfium2
    import pypdfium2.raw as pdfium

    reset_pdfium_fonts()
    # A page that cannot be loaded is reported when it is parsed.
    with suppress(pypdfium2.PdfiumError), closing(document[number - 1]) as page:
        annotation_count = pdfium.FPDFPage_GetAnnotCount(page)
        if sum(_prepare_annotation(page, index) for index in range(annotation_count)):
            # Flattening assumes Letter paper for a page that inherits its size.
            page.set_mediabox(*page.get_bbox())
            status = pdfium.FPDFPage_Flatten(page, pdfium.FLAT_NORMALDISPLAY)
            return bool(status == pdfium.FLATTEN_SUCCESS)
    return False


def _prepare_annotation(page: Any, index: int) -> bool:
    """Set flags so that it is flattened only if viewers show it. Return whether it holds text."""
    import pypdfium2.raw as pdfium

    annotation = pdfium.FPDFPage_GetAnnot(page, index)
    is_widget = pdfium.FPDFAnnot_GetSubtype(annotation) == pdfium.FPDF_ANNOT_WIDGET
    field_type = pdfium.FPDFAnnot_GetFormFieldType(page.formenv, annotation)
    flags = pdfium.FPDFAnnot_GetFlags(annotation)
    if flags & pdfium.FPDF_ANNOT_FLAG_NOVIEW:
        pdfium.FPDFAnnot_SetFlags(annotation, pdfium.FPDF_ANNOT_FLAG_HIDDEN)
    elif is_widget:  # the Invisible flag applies only to annotation types unknown to the viewer
        pdfium.FPDFAnnot_SetFlags(annotation, flags & ~pdfium.FPDF_ANNOT_FLAG_INVISIBLE)
    pdfium.FPDFPage_CloseAnnot(annotation)
    text_types = (
        _UNKNOWN_FIELD_TYPE,
        pdfium.FPDF_FORMFIELD_TEXTFIELD,
        pdfium.FPDF_FORMFIELD_COMBOBOX,
    )
    return bool(is_widget and field_type in text_types)
