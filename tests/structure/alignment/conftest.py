from itertools import count

import pytest
from structure.pages import open_test_page

from pdfexorcist.analysis.structure.alignment.recognizer import find_rule_based_grids


@pytest.fixture
def draw(tmp_path):
    """Like the parent's fixture, with tables found by the rule-based recogniser alone."""
    numbers = count()
    return lambda: open_test_page(tmp_path / f"{next(numbers)}.pdf", find_rule_based_grids)
