"""Assembly of voted cells into tables, with numbers, checks and review decisions."""
