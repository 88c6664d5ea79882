"""pdfplumber's strategies give exactly pdfplumber's grid, through the whole pipeline."""

import itertools

import pdfplumber
import pytest
from pdfs import SALES, create_pdf, draw_table
from pypdf import PdfWriter
from pypdf.generic import RectangleObject

import pdfexorcist
from pdfexorcist import UsageError

STRATEGIES = ["lines", "lines_strict", "text", "explicit"]
EXPLICIT = {
    "explicit_vertical_lines": [70, 150, 270, 410],
    "explicit_horizontal_lines": [92, 110, 146, 200],
}


def build_settings(vertical, horizontal, **more):
    return {"vertical_strategy": vertical, "horizontal_strategy": horizontal, **more}


def extract_tables(path, **options):
    """Return each table as {(row, col): text}."""
    cells = pdfexorcist.extract(path, **options)
    return [
        {(row, col): value for row, col, value in table.select("row", "col", "value").rows()}
        for table in cells.partition_by("table")
    ]


def extract_with_pdfplumber(path, settings):
    with pdfplumber.open(path) as document:
        tables = document.pages[0].extract_tables(settings)
    return [
        {
            (r, c): " ".join(text.split())
            for r, row in enumerate(table)
            for c, text in enumerate(row)
            if text
        }
        for table in tables
    ]


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    """A table with a blank cell, and a rectangle whose sides only `lines` treats as rulings."""
    with create_pdf(path := tmp_path_factory.mktemp("strategies") / "a.pdf") as canvas:
        draw_table(canvas, [*SALES[:2], ["South", "", "1,015", "966"], *SALES[3:]])
        canvas.rect(72, 592, 60, 108)
    return path


@pytest.mark.parametrize(("vertical", "horizontal"), list(itertools.product(STRATEGIES, repeat=2)))
def test_cells_equal_pdfplumber_cells(sample, vertical, horizontal):
    settings = build_settings(vertical, horizontal)
    for axis, strategy in (("vertical", vertical), ("horizontal", horizontal)):
        if strategy == "explicit":
            settings[f"explicit_{axis}_lines"] = EXPLICIT[f"explicit_{axis}_lines"]
    assert (
        extract_tables(sample, table_settings=settings)
        == extract_with_pdfplumber(sample, settings)
        != []
    )


@pytest.mark.parametrize(
    ("settings", "golden"),
    [
        (build_settings("lines", "lines"), {(1, 0): "North", (1, 2): "1,204", (5, 4): "5,377"}),
        (build_settings("lines_strict", "lines"), {(1, 1): "1,204", (5, 3): "5,377"}),
        (build_settings("text", "text"), {(2, 1): "1,204", (10, 3): "5,377"}),
        (build_settings("explicit", "explicit", **EXPLICIT), {(1, 2): "1,310 1,422 1,015 966"}),
    ],
)
def test_golden_cells(sample, settings, golden):
    [table] = extract_tables(sample, table_settings=settings)
    assert {position: table.get(position) for position in golden} == golden


def test_explicit_lines_accept_any_iterable(sample):
    lazy = {name: (position for position in positions) for name, positions in EXPLICIT.items()}
    expected = extract_with_pdfplumber(sample, build_settings("explicit", "explicit", **EXPLICIT))
    assert expected
    assert (
        extract_tables(sample, table_settings=build_settings("explicit", "explicit", **lazy))
        == expected
    )


def test_split_word_is_merged_only_with_merge_split_tokens(tmp_path):
    with create_pdf(tmp_path / "a.pdf") as canvas:
        draw_table(canvas, [["Item", "2024"], ["Loss", "(16,135)"], ["Gain", "20"]], rules="none")
    settings = build_settings(
        "explicit",
        "explicit",
        explicit_vertical_lines=[72, 224, 262],
        explicit_horizontal_lines=[92, 110, 128, 146],
    )
    with pytest.warns(pdfexorcist.ExtractionWarning, match="cut through words"):
        [cut] = extract_tables(tmp_path / "a.pdf", table_settings=settings)
    assert [cut] == extract_with_pdfplumber(tmp_path / "a.pdf", settings)
    assert (cut[1, 0], cut[1, 1]) == ("Loss (", "16,135)")
    [whole] = extract_tables(
        tmp_path / "a.pdf", table_settings=settings | {"merge_split_tokens": True}
    )
    assert (whole[1, 0], whole[1, 1]) == ("Loss", "(16,135)")


def test_text_in_grid_hole_joins_no_cell(tmp_path):
    with create_pdf(tmp_path / "a.pdf") as canvas:
        draw_table(canvas, [["Rate", "69.8"], ["", "NA"], ["Share", "12"]], rules="none")
        for x, y, width, height in [(72, 664, 120, 36), (192, 682, 70, 18)]:
            canvas.rect(x, y, width, height)
        canvas.grid([72, 192, 262], [664, 646])
    settings = build_settings("lines", "lines")
    [table] = extract_tables(tmp_path / "a.pdf", table_settings=settings)
    assert [table] == extract_with_pdfplumber(tmp_path / "a.pdf", settings)
    assert table[0, 1] == "69.8"


def test_explicit_lines_use_displayed_coordinates(sample, tmp_path):
    writer = PdfWriter(clone_from=sample)
    writer.pages[0].mediabox = RectangleObject((-30, 50, 612, 800))
    writer.pages[0].cropbox = RectangleObject((20, 100, 600, 752))
    writer.write(tmp_path / "a.pdf")
    moved = {
        key: [line - shift for line in lines]
        for (key, lines), shift in zip(EXPLICIT.items(), (20, 40), strict=True)
    }
    assert extract_tables(
        tmp_path / "a.pdf", table_settings=build_settings("explicit", "explicit", **moved)
    ) == (extract_with_pdfplumber(sample, build_settings("explicit", "explicit", **EXPLICIT)))


def test_area_equals_pdfplumber_crop(sample):
    settings = build_settings("lines_strict", "lines_strict")
    [table] = extract_tables(sample, table_settings=settings, area=(190, 90, 334, 129))
    assert table == {(0, 0): "2023", (0, 1): "2024", (1, 0): "1,204", (1, 1): "1,310"}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"vertical_strategy": "rules"}, "vertical_strategy must be one of"),
        ({"vertical_strategy": "explicit"}, "two or more explicit_vertical_lines"),
        ({"snap_tolerence": 3}, "snap_tolerence"),
        ({"text_x_tolerence": 3, "vertical_strategy": "text"}, "x_tolerence"),
    ],
)
def test_invalid_settings_raise_usage_error(sample, settings, cause):
    with pytest.raises(UsageError, match=cause):
        extract_tables(sample, table_settings=settings)
