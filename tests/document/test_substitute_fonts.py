"""A page's result does not depend on the documents that its process rendered before."""

import pytest
from pdfs import write_table_pdf
from pypdf.generic import ArrayObject, NameObject, NumberObject
from tampered_pdfs import build_dictionary, edit_pdf

from pdfexorcist import PageRequest
from pdfexorcist.analysis.text_layer.loaded_page import get_loaded_page
from pdfexorcist.document.source import Source
from pdfexorcist_engines_text import pdfium

SANS_SERIF, SERIF = 32, 34


def write_missing_font_pdf(path, flags, stem_width=80, glyph_width=None):
    """Write a table in a font that is neither embedded nor installed."""
    with edit_pdf(write_table_pdf(path)) as writer:
        font = writer.pages[0]["/Resources"]["/Font"]["/F1"].get_object()
        descriptor = build_dictionary(Flags=NumberObject(flags), StemV=NumberObject(stem_width))
        font.update(build_dictionary(BaseFont=NameObject("/Absent"), FontDescriptor=descriptor))
        if glyph_width:
            widths = ArrayObject([NumberObject(glyph_width)] * 128)
            font.update(build_dictionary(FirstChar=NumberObject(0), Widths=widths))
    return path


def read_tight_boxes(path):
    return get_loaded_page(Source(path, "pdf", 1), 1).text.tight_boxes.tolist()


def read_engine_words(path):
    return pdfium.read_page(PageRequest(path=path, page=1, render=None)).words


@pytest.mark.parametrize("flags", [SANS_SERIF, SERIF])
@pytest.mark.parametrize("read_geometry", [read_tight_boxes, read_engine_words])
def test_geometry_does_not_depend_on_earlier_renders(tmp_path, flags, read_geometry):
    results = []
    for stem_width, glyph_width in ((40, 300), (160, 900)):
        earlier = write_missing_font_pdf(
            tmp_path / f"{stem_width}.pdf", flags, stem_width, glyph_width
        )
        page = get_loaded_page(Source(earlier, "pdf", 1), 1)
        page.pdfium_page.render(scale=1.37)
        results.append(
            read_geometry(write_missing_font_pdf(tmp_path / f"t{stem_width}.pdf", flags))
        )
    assert results[0] == results[1] != []
