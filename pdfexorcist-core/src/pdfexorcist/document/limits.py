"""Limits on file size, page count, objects per page and form XObject nesting."""

MAX_FILE_BYTES = 4 * 2**30
MAX_PAGES = 100_000
MAX_PAGE_OBJECTS = 1_000_000
MAX_FORM_DEPTH = 40  # PDFium parses a form XObject that is nested deeper as empty
