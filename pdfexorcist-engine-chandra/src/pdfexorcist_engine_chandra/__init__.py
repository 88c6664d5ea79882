"""Chandra OCR as a pdfexorcist engine."""
