"""OCR engines for pdfexorcist."""
