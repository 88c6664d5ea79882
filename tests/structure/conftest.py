from itertools import count

import pytest
from structure.pages import open_test_page


@pytest.fixture
def draw(tmp_path):
    """`with draw() as page:` yields a new blank page."""
    numbers = count()
    return lambda: open_test_page(tmp_path / f"{next(numbers)}.pdf")
