"""The render check: detection of cells whose text layer differs from the rendered page."""
