"""Table detection: the regions of a page that contain a table."""
