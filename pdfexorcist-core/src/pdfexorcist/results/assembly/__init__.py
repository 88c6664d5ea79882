"""Assembly of voted pages into a document's cells and tables."""
