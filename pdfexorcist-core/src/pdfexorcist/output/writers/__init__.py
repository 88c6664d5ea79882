"""Serialization of results, output file names, and safe replacement of existing files."""
