"""These need the `models` dependency group, which brings torch."""

from functools import partial

import pytest
from pdfs import write_table_pdf

from pdfexorcist import PageRequest
from pdfexorcist.document.rendering import render_page
from pdfexorcist.document.source import Source


@pytest.fixture(autouse=True)
def _models_group(monkeypatch):
    for name in ("chandra", "glmocr"):
        pytest.importorskip(f"pdfexorcist_engine_{name}", reason="needs uv run --group models")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")


@pytest.fixture
def page(tmp_path):
    """Makes requests for a page with a table, at two pixels a point."""
    source = Source(write_table_pdf(tmp_path / "sales.pdf"), "pdf", 1)
    return partial(PageRequest, path=source.path, page=1, render=partial(render_page, source, 1, 2))
