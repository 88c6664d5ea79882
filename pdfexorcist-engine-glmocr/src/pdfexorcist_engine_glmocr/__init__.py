"""GLM-OCR as a pdfexorcist engine."""
