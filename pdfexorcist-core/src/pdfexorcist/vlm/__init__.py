"""Shared code for engines built on a vision-language model: settings, inference and parsing."""
