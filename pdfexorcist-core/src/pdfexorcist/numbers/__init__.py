"""Interpretation of printed numbers: column types, decimal marks and signs."""
