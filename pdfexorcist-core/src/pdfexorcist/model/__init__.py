"""Data types and text utilities that every other layer shares."""
