"""Control of the process-wide state of PDFium's substitute fonts.

PDFium replaces a font that is neither embedded nor installed with one of two multiple master
fonts. Rendering a glyph sets that font's weight and width axes for the whole process, and glyph
metrics are later read at whatever the axes were left at.
"""

from functools import cache
from itertools import count
from typing import Any

_FONT = b"<</Type/Font/Subtype/Type1/BaseFont/Missing/FontDescriptor<</Flags %d/StemV 80>>>>"
_SANS_SERIF_FLAGS, _SERIF_FLAGS = 32, 34
_CONTENT = b"BT /A 1 Tf (l) Tj /B 1 Tf (l) Tj ET"
_DOCUMENT = b"""%%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 2 2]/Contents 4 0 R
/Resources<</Font<</A %b/B %b>>>>>> endobj
4 0 obj <</Length %d>> stream
%b
endstream endobj
trailer <</Root 1 0 R>>
""" % (_FONT % _SANS_SERIF_FLAGS, _FONT % _SERIF_FLAGS, len(_CONTENT), _CONTENT)
_SCALE_STEP = 1e-3  # PDFium's glyph cache distinguishes scales that differ by this much
_STEPS_PER_AXIS = 4000
_reset_counter = count()


def reset_pdfium_fonts() -> None:
    """Put PDFium's substitute fonts in a fixed state. Call this before loading a page.

    Without it, the character boxes of fonts that are not embedded depend on what the process
    has rendered before.
    """
    import pypdfium2.raw as pdfium

    page, bitmap = _load_reset_page()
    # A new scale misses the glyph cache, and only a miss sets the axes.
    x_step, y_step = divmod(next(_reset_counter) % _STEPS_PER_AXIS**2, _STEPS_PER_AXIS)
    matrix = pdfium.FS_MATRIX(1 + x_step * _SCALE_STEP, 0, 0, 1 + y_step * _SCALE_STEP, 0, 0)
    clip = pdfium.FS_RECTF(0, 0, bitmap.width, bitmap.height)
    pdfium.FPDF_RenderPageBitmapWithMatrix(bitmap, page, matrix, clip, 0)


@cache
def _load_reset_page() -> tuple[Any, Any]:
    """Return a page with one glyph in each substitute font, and a bitmap to render it to."""
    import pypdfium2

    bitmap = pypdfium2.PdfBitmap.new_native(12, 12, pypdfium2.raw.FPDFBitmap_BGRx)
    return pypdfium2.PdfDocument(_DOCUMENT)[0], bitmap
