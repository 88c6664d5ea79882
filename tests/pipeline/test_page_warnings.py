"""Options that had no effect on a page are reported."""

import json

from pdfs import write_table_pdf
from scanning import render_table, save_image, simulate_scan

from pdfexorcist import read


def test_area_without_table_is_reported(tmp_path):
    path = write_table_pdf(tmp_path / "a.pdf")
    report = read(path, area=(72, 500, 400, 700), engines=["pdfium"], min_agree=1).report
    (problem,) = report.problems
    assert (problem.kind, problem.page) == ("empty-area", 1)
    assert "612 × 792" in problem.fix


def test_table_settings_on_scan_are_reported(install, tmp_path, monkeypatch):
    install(left="fake_ocr_engines:Left", right="fake_ocr_engines:Right")
    monkeypatch.setenv("FAKE_OCR_SCRIPT", str(script := tmp_path / "script.json"))
    monkeypatch.setenv("FAKE_TRACE", str(tmp_path / "trace"))
    script.write_text(json.dumps({"left": ["8", "8"], "right": ["8", "8"]}))
    path = save_image(tmp_path / "scan.png", simulate_scan(render_table()))
    settings = {"vertical_strategy": "text"}
    report = read(path, engines=["left", "right"], table_settings=settings, cache=False).report
    assert "settings-ignored" in [problem.kind for problem in report.problems]
