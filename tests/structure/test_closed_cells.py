"""Subdivision of closed cells."""

from itertools import islice
from types import SimpleNamespace

from pdfexorcist.analysis.structure.recognizers.closed_cells import _find_column_cuts


def test_search_for_column_cuts_ends_when_phrases_touch():
    line = [SimpleNamespace(text="12", x0=0, x1=19), SimpleNamespace(text="34", x0=20, x1=30)]
    cell = SimpleNamespace(get_lines=lambda: [line] * 6)
    # `islice` turns an endless search into a failure.
    assert len(list(islice(_find_column_cuts([cell]), 50))) < 50
