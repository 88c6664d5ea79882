from pathlib import Path

import pytest
from pdfs import write_table_pdf


@pytest.fixture
def archive(tmp_path, monkeypatch):
    """Works in a directory that holds in/ with three documents, each with a number of its own."""
    monkeypatch.chdir(tmp_path)
    Path("in/sub").mkdir(parents=True)
    for index, name in enumerate(["a.pdf", "held.pdf", "sub/a.pdf"]):
        rows = [["Item", "Count", "Price"], ["Nails", f"10{index}", "4"], ["Screws", "55", "9"]]
        write_table_pdf(Path("in", name), rows)
