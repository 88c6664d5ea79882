"""Pages that are pixels: image files, scans and photos."""
