"""Validation of options, and recipes that supply them."""
