"""The generator's labels, checked against PDFium's reading of its pages."""

import json
import unicodedata
from collections import Counter
from itertools import product

import numpy as np
import pypdfium2
import pytest
from click.testing import CliRunner

from pdfexorcist.analysis.text_layer.parser import parse_page
from pdfexorcist.document.source import Source
from synthetic import generate_page
from synthetic.__main__ import main
from synthetic.layout import generate_layout
from synthetic.page import PAGE_GENRES

SEEDS = range(80)


@pytest.fixture(scope="module")
def pages():
    return [generate_page(seed) for seed in SEEDS]


def count_characters(text):
    """Count the characters of `text`, except spaces and the dots that leaders also consist of."""
    text = unicodedata.normalize("NFKC", text).replace("\x02", "-")  # PDFium's line-end hyphen.
    return Counter("".join(text.split()).replace(".", ""))


def test_same_seed_gives_the_same_page(pages):
    assert generate_page(7) == pages[7]
    assert len({pdf for pdf, _ in pages}) == len(SEEDS)


def test_all_page_genres_occur(pages):
    assert {truth["genre"] for _, truth in pages} == set(PAGE_GENRES)


def test_each_box_contains_exactly_the_characters_of_its_cell(pages):
    cell_count = 0
    for pdf, truth in pages:
        with pypdfium2.PdfDocument(pdf) as document:
            page = document[0]
            text_page = page.get_textpage()
            indexes = range(text_page.count_chars())
            codes = np.array([pypdfium2.raw.FPDFText_GetUnicode(text_page, i) for i in indexes])
            boxes = np.array([text_page.get_charbox(index, loose=True) for index in indexes])
            xs, ys = boxes[:, ::2].mean(1), page.get_height() - boxes[:, 1::2].mean(1)
        # A nested table follows its outer table, and takes its characters from the outer cell.
        is_outside_later_tables = np.ones(len(codes), bool)
        for table in reversed(truth["tables"]):
            is_available = is_outside_later_tables.copy()
            for cell in table["cells"]:
                x0, top, x1, bottom = cell["box"]
                is_inside = is_available & (x0 < xs) & (xs < x1) & (top < ys) & (ys < bottom)
                is_outside_later_tables &= ~is_inside
                text = "".join(map(chr, codes[is_inside]))
                assert count_characters(text) == count_characters(cell["text"])
                cell_count += 1
    assert cell_count > 1000


def test_cells_do_not_overlap_and_leave_no_row_or_column_empty(pages):
    tables = [table["cells"] for _, truth in pages for table in truth["tables"]]
    assert tables
    for cells in tables:
        positions = [
            position
            for cell in cells
            for position in product(
                range(cell["row"], cell["row"] + cell["row_span"]),
                range(cell["col"], cell["col"] + cell["col_span"]),
            )
        ]
        assert len(positions) == len(set(positions))
        for axis, name in enumerate(("row", "col")):
            last = max(position[axis] for position in positions)
            assert last >= 1
            assert {cell[name] for cell in cells} == set(range(last + 1))


def test_layout_agrees_with_the_parsed_pdf(pages, tmp_path):
    counts = Counter()
    for seed, (pdf, truth) in enumerate(pages[:20]):
        (path := tmp_path / f"{seed}.pdf").write_bytes(pdf)
        parsed = parse_page(Source(path, "pdf", 1), 1).layout
        layout, layout_truth = generate_layout(seed)
        assert layout_truth == truth
        boxes = np.array([token.box for token in layout.tokens])
        for token in parsed.tokens:
            distances = abs(boxes - token.box).max(1)
            nearest = layout.tokens[distances.argmin()]
            counts[distances.min() < 1 and nearest.text == token.text] += 1
    assert counts[True] > 0.97 * counts.total()


@pytest.mark.parametrize(("options", "has_text"), [([], True), (["--scans"], False)])
def test_command_writes_a_labelled_corpus(tmp_path, pages, options, has_text):
    arguments = [str(tmp_path), "--first-seed", "3", "--count", "1", *options]
    assert CliRunner().invoke(main, arguments).exit_code == 0
    assert json.loads((tmp_path / "3.json").read_text()) == pages[3][1]
    with pypdfium2.PdfDocument(tmp_path / "3.pdf") as document:
        assert (document[0].get_textpage().count_chars() > 0) == has_text
