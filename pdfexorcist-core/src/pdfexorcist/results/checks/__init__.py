"""Checks on extracted values: detected totals and user-defined rules."""
