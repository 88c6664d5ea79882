"""Table detection and structure recognition from a page's `Layout`."""
