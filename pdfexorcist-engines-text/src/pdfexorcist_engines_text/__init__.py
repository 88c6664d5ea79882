"""Engines that read a PDF's text layer for pdfexorcist."""
