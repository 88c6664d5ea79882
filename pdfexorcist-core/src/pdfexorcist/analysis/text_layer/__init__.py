"""Parsing of a PDF page with PDFium: visible glyphs, tokens, rulings and fills."""
