"""The default `find_tables` opinions of the text engines."""

import subprocess
import sys
from importlib import import_module

import pytest
from pdfs import HEIGHT, SALES, WIDTH, create_pdf, draw_table
from pypdf import PdfWriter
from pypdf.generic import ArrayObject, FloatObject, NameObject, NumberObject
from reportlab.lib.pdfencrypt import StandardEncryption

from pdfexorcist import Box, PageRequest, stop_workers
from pdfexorcist.analysis.structure.explicit_grid import OpinionGrid
from pdfexorcist.runtime.pool import WorkerPool

ENGINES = ["camelot", "pdfplumber", "pymupdf"]


def teardown_module():
    stop_workers()


def find_tables(engine, path, **request):
    hook = import_module(f"pdfexorcist_engines_text.{engine}").find_tables
    return WorkerPool(1, 3072).call(hook, PageRequest(path=path, page=1, render=None, **request))


def write_table(path, rules="grid", is_rotated=False, **options):
    """Return a point inside the text of each cell, from the top left of the displayed page."""
    with create_pdf(path, (HEIGHT, WIDTH) if is_rotated else (WIDTH, HEIGHT), **options) as canvas:
        if is_rotated:
            canvas.transform(0, 1, -1, 0, HEIGHT, 0)
        anchors = draw_table(canvas, SALES, rules=rules)
    return {
        (row, col): (x + (-5 if col else 5), HEIGHT - baseline - 3)
        for (row, col), (x, baseline) in anchors.items()
    }


def set_page_attribute(path, key, value):
    writer = PdfWriter(clone_from=path)
    writer.pages[0][NameObject(key)] = value
    writer.write(path)


def assert_grid(opinions, points):
    [opinion] = opinions
    grid = OpinionGrid(opinion)
    assert {position: grid.find_span(*point) for position, point in points.items()} == {
        (row, col): (range(row, row + 1), range(col, col + 1)) for row, col in points
    }


@pytest.mark.parametrize("engine", ENGINES)
def test_ruled_table_in_an_encrypted_file(engine, tmp_path):
    points = write_table(path := tmp_path / "a.pdf", encrypt=StandardEncryption("reader"))
    assert_grid(find_tables(engine, path, password="reader"), points)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("key", "value", "offset"),
    [
        ("/UserUnit", FloatObject(1.25), (0, 0)),
        ("/Rotate", NumberObject(90), (0, 0)),
        ("/CropBox", ArrayObject(map(NumberObject, (30, 100, 600, 752))), (30, 40)),
    ],
)
def test_opinion_is_in_displayed_points(engine, tmp_path, key, value, offset):
    points = write_table(path := tmp_path / "a.pdf", is_rotated=key == "/Rotate")
    set_page_attribute(path, key, value)
    shifted = {position: (x - offset[0], y - offset[1]) for position, (x, y) in points.items()}
    assert_grid(find_tables(engine, path), shifted)


@pytest.mark.parametrize("engine", ENGINES)
def test_opinion_on_a_rotated_and_cropped_page(engine, tmp_path):
    points = write_table(path := tmp_path / "a.pdf", is_rotated=True)
    set_page_attribute(path, "/Rotate", NumberObject(90))
    set_page_attribute(path, "/CropBox", ArrayObject(map(NumberObject, (40, 30, 700, 600))))
    shifted = {position: (x - 30, y - 40) for position, (x, y) in points.items()}
    assert_grid(find_tables(engine, path), shifted)


@pytest.mark.parametrize("engine", ["camelot", "pymupdf"])
def test_unruled_table_in_a_region(engine, tmp_path):
    points = write_table(path := tmp_path / "a.pdf", rules="booktabs")
    assert_grid(find_tables(engine, path, regions=(Box(60, 80, 420, 210),)), points)


@pytest.mark.parametrize("engine", ENGINES)
def test_page_without_a_table_gives_no_opinion(engine, tmp_path):
    with create_pdf(path := tmp_path / "a.pdf") as canvas:
        canvas.drawString(72, 700, "This page has one sentence and no table.")
    assert find_tables(engine, path) == []


def test_camelot_merges_cells_across_a_missing_ruling(tmp_path):
    with create_pdf(path := tmp_path / "a.pdf") as canvas:
        draw_table(canvas, SALES)
        canvas.rect(72, 700, 330, 18)
        canvas.drawString(200, 705, "Sales")
    [opinion] = find_tables("camelot", path)
    assert OpinionGrid(opinion).find_span(210, HEIGHT - 708) == (range(1), range(4))


def test_layout_model_disables_telemetry_before_onnxruntime_is_imported(tmp_path, monkeypatch):
    write_table(path := tmp_path / "a.pdf")
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    program = """
import os, pathlib, sys
from pdfexorcist import PageRequest
from pdfexorcist_engines_text.pymupdf import find_tables

def report_import(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print("telemetry disabled:", os.environ.get("ORT_DISABLE_TELEMETRY"), flush=True)
        os._exit(0)

sys.addaudithook(report_import)
find_tables(PageRequest(path=pathlib.Path(sys.argv[1]), page=1, render=None))
"""
    result = subprocess.run([sys.executable, "-c", program, path], capture_output=True, text=True)
    assert result.stdout == "telemetry disabled: 1\n"
