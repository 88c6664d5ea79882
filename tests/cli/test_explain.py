import json
from pathlib import Path

import pytest
from cli.cli_runner import run_cli
from pdfs import write_table_pdf
from PIL import Image


@pytest.fixture(autouse=True)
def _document(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_table_pdf("sales.pdf")


def test_explanation_lists_scores_and_draws_each_hypothesis():
    result = run_cli("inspect", "sales.pdf", "--explain", "--json", "-e", "pdfium", "-o", "out")
    (region,) = json.loads(result.stdout)["regions"]
    (chosen,) = (hypothesis for hypothesis in region["hypotheses"] if hypothesis["chosen"])
    assert (chosen["rows"], chosen["columns"], chosen["header_rows"]) == (6, 4, 1)
    assert len(chosen["cells"]) == 24
    assert all(0.5 < cell["score"] <= 1 for cell in chosen["cells"])
    with Image.open("out/sales.explain.p1.png") as image:
        assert image.width > 2000


def test_saved_layout_replays_the_same_vote_without_the_document():
    arguments = "inspect", "sales.pdf", "--save-layout", "page.json", "-e", "pdfium,pdfplumber"
    (original,) = json.loads(run_cli(*arguments, "--json").stdout)["regions"]
    assert run_cli(*arguments).exit_code == 1
    Path("sales.pdf").unlink()
    (replayed,) = json.loads(run_cli("inspect", "page.json", "--json").stdout)["regions"]
    assert original["hypotheses"]
    assert replayed["hypotheses"] == original["hypotheses"]
    assert "chosen" in run_cli("inspect", "page.json", "--explain").stdout
    assert Path("page.explain.p1.png").exists()


@pytest.mark.parametrize("content", ["[1, 2]", "not JSON", '{"layout_version": 2, "regions": []}'])
def test_invalid_layout_file_is_rejected(content):
    Path("other.json").write_text(content)
    result = run_cli("inspect", "other.json")
    assert (result.exit_code, "not a layout file" in result.stderr) == (1, True)
