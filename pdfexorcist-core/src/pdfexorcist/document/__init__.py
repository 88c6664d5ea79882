"""Opening, validating and rendering PDF and image files."""
