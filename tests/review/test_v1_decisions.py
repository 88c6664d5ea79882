"""Version 1 review files, whose ids hash the lines of the grid that they were made on."""

import csv
import hashlib
import random

import pytest
from pdfs import SALES, write_table_pdf

import pdfexorcist
from pdfexorcist.model.table_edit import TableEdit
from pdfexorcist.output.review_file import build_review_frame

ENGINES = ["one", "two", "three"]
ROWS = [*SALES[:3], ["East", "2,450", "", "2,511"], *SALES[4:]]
# As release 0.1.0 wrote them for row 2, column 1, and for the blank position at row 3, column 2.
TARGETS = {"grid": ("baaa91976a55", "8da5e69b7ddd"), "booktabs": ("34cf9a294ec5", "5db9289ab62e")}


@pytest.fixture(autouse=True)
def _use_temporary_directory(tmp_path, monkeypatch, fakes):
    monkeypatch.chdir(tmp_path)


def write_v1_file(document, rows, columns=("page", "table", "row", "col", "decision")):
    """The last field of each row is the id's target; None stands for a grid that is gone."""
    prefix = f"v1-{hashlib.sha256(document.read_bytes()).hexdigest()[:10]}"
    path = document.with_suffix(".review.csv")
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        writer = csv.writer(file)
        writer.writerow([*columns, "id"])
        for index, (*fields, target) in enumerate(rows):
            writer.writerow([*fields, f"{prefix}-{target or f'{index:012x}'}"])
    return path


def list_reviewed(result):
    return result.cells.filter(status="reviewed").select("label", "col", "value").rows()


@pytest.mark.parametrize("rules", TARGETS)
def test_ids_alone_identify_their_cells(tmp_path, rules):
    document = write_table_pdf(tmp_path / "s.pdf", ROWS, rules=rules)
    path = write_v1_file(document, zip(("1", "2"), TARGETS[rules], strict=True), ["decision"])
    result = pdfexorcist.read(document, engines=ENGINES, decisions=path)
    assert list_reviewed(result) == [("South", 1, "1"), ("East", 2, "2")]


def test_decisions_survive_a_grid_with_other_lines(tmp_path):
    document = write_table_pdf(tmp_path / "s.pdf", ROWS)
    printed, blank = TARGETS["grid"]
    path = write_v1_file(document, [(1, 1, 2, 1, "1", printed), (1, 1, 3, 2, "2", blank)])
    rows = (18, 36, 54, 72)
    edit = TableEdit(
        action="grid", page=1, box=(66, 110, 406, 200), columns=(116, 200, 270), rows=rows
    )
    result = pdfexorcist.read(document, engines=ENGINES, decisions=path, table_edits=[edit])
    assert list_reviewed(result) == [("South", 1, "1"), ("East", 2, "2")]


def test_unidentified_decision_is_carried_and_its_likely_cell_withheld(tmp_path):
    document = write_table_pdf(tmp_path / "s.pdf")
    path = write_v1_file(document, [(1, 1, 2, 1, "978", None), (1, 1, 40, 1, "(blank)", None)])
    for _ in range(2):  # the new review file carries them again
        result = pdfexorcist.read(document, engines=ENGINES, decisions=path)
        assert not list_reviewed(result)
        frame = build_review_frame(result)
        assert frame.select("status", "row", "decision").rows() == [
            ("unresolved", 2, None),
            ("unconfirmed", 2, "978"),
            ("unconfirmed", 40, "(blank)"),
        ]
        frame.write_csv(path)


def test_stored_readings_identify_cells_in_shifted_rows(tmp_path):
    document = write_table_pdf(tmp_path / "s.pdf")
    rows = [(1, 1, 3, 1, "987 ×2 | 981 ×1", "1", None), (1, 1, 5, 3, "478 ×3", "2", None)]
    path = write_v1_file(document, rows, ("page", "table", "row", "col", "votes", "decision"))
    result = pdfexorcist.read(document, engines=ENGINES, decisions=path)
    assert list_reviewed(result) == [("South", 1, "1"), ("West", 3, "2")]


@pytest.mark.parametrize("row_shift", [0, 2])
def test_landmarks_identify_the_cells_between_them(tmp_path, row_shift):
    numbers = iter(random.Random(1).sample(range(100, 999), 50))
    rows = [[f"Item {chr(65 + row)}", *(str(next(numbers)) for _ in range(5))] for row in range(10)]
    document = write_table_pdf(tmp_path / "s.pdf", rows)
    values = {(row, col): rows[row][col] for row, col in [(1, 1), (4, 2), (7, 4)]}
    values |= {(5, 3): "between", (9, 5): "outside"}
    stored = [(1, 1, row + row_shift, col, value, None) for (row, col), value in values.items()]
    result = pdfexorcist.read(document, engines=ENGINES, decisions=write_v1_file(document, stored))
    reviewed = result.cells.filter(status="reviewed").select("row", "col", "value").rows()
    assert reviewed == sorted((*key, value) for key, value in values.items() if value != "outside")
    assert len(result.decisions.unconfirmed) == 1


def test_repeated_values_identify_their_cells_together(tmp_path):
    # Every number occurs twice, in cells whose offset from each other varies.
    numbers = iter(random.Random(2).sample([*range(100, 220)] * 2, 240))
    rows = [[f"Item {row}", *(str(next(numbers)) for _ in range(8))] for row in range(30)]
    document = write_table_pdf(tmp_path / "s.pdf", rows, widths=[80] + [50] * 8)
    values = [(row, col, rows[row][col]) for row, col in [(3, 1), (9, 7), (20, 4), (28, 8)]]
    path = write_v1_file(document, [(1, 1, *value, None) for value in values])
    cells = pdfexorcist.extract(document, engines=ENGINES, decisions=path)
    assert cells.filter(status="reviewed").select("row", "col", "value").rows() == values


def test_values_that_a_user_moved_are_not_taken_for_a_shifted_grid(tmp_path):
    document = write_table_pdf(tmp_path / "s.pdf")
    stored = [(1, 1, row, 1, SALES[row][2], None) for row in (1, 2, 3)]
    result = pdfexorcist.read(document, engines=ENGINES, decisions=write_v1_file(document, stored))
    assert not list_reviewed(result)
    assert len(result.decisions.unconfirmed) == 3
