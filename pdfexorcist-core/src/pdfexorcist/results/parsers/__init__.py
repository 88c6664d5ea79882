"""Parsers that build records from text lines instead of a grid."""
