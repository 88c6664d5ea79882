"""Orchestration: sessions, the page driver and the construction of results."""
