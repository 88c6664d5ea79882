"""The rule-based recogniser: tables from whitespace gaps, shared edges and rulings."""
