"""Applying a user's table edits to the grids that were detected on a page."""
