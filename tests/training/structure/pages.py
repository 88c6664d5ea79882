"""Labelled pages as layouts, each token with the cell that it belongs to."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from synthetic.layout import generate_layout

from pdfexorcist.analysis.text_layer.parser import parse_page
from pdfexorcist.document.source import Source
from pdfexorcist.model.layout import Layout

TABLE, CELL, FIRST_ROW, LAST_ROW, FIRST_COLUMN, LAST_COLUMN, HEADER = range(7)
"""The columns of `LabelledPage.labels`. -1 means outside any table, or an unknown header."""


@dataclass(frozen=True)
class LabelledPage:
    name: str
    layout: Layout
    labels: np.ndarray
    """One row for each token of `layout`."""

    @property
    def turn(self) -> int:
        """The commonest text direction in the tables, or on a page without tables."""
        tokens = self.layout.tokens
        inside = [token for token, label in zip(tokens, self.labels, strict=True) if label[0] >= 0]
        return Counter(token.turn for token in inside or tokens).most_common(1)[0][0]


def remove_title_row(cells: list[dict], is_header_known: bool) -> list[dict]:
    """Leave out a title row above the headers, which the product makes a caption."""
    rows = sorted({cell["row"] for cell in cells})
    if len(rows) < 3:
        return cells
    first, second = ([cell for cell in cells if cell["row"] == row] for row in rows[:2])
    column_count = max(cell["col"] + cell["col_span"] for cell in cells)
    is_above_header = not is_header_known or any(cell.get("header") for cell in second)
    if first[0]["col_span"] == column_count > 1 and is_above_header:
        return remove_title_row([cell for cell in cells if cell is not first[0]], is_header_known)
    return cells


def label_page(name: str, layout: Layout, truth: dict) -> LabelledPage | None:
    """Label each token by the cell box of `truth` that holds its centre. None without text."""
    if len(layout.tokens) < 4:
        return None
    x, y = np.array([token.box.centre for token in layout.tokens]).T
    labels = np.full((len(x), 7), -1, np.int16)
    for table_index, table in enumerate(truth["tables"]):
        is_header_known = table.get("header_known", truth.get("header_known", True))
        for cell_index, cell in enumerate(remove_title_row(table["cells"], is_header_known)):
            x0, top, x1, bottom = cell["box"]
            row, col = cell["row"], cell["col"]
            labels[(x0 <= x) & (x <= x1) & (top <= y) & (y <= bottom)] = (
                table_index,
                cell_index,
                row,
                row + cell["row_span"] - 1,
                col,
                col + cell["col_span"] - 1,
                bool(cell.get("header")) if is_header_known else -1,
            )
    return LabelledPage(name, layout, labels)


def load_page(truth_path: Path) -> LabelledPage | None:
    """Read `truth_path` and the one-page PDF beside it."""
    truth = json.loads(truth_path.read_text(encoding="utf-8"))
    layout = parse_page(Source(truth_path.with_suffix(".pdf"), "pdf", 1), 1).layout
    return label_page(truth_path.stem, layout, truth)


def load_pages(directory: Path) -> Iterator[LabelledPage]:
    return filter(None, map(load_page, sorted(directory.glob("*.json"))))


def generate_labelled_page(seed: int) -> LabelledPage | None:
    return label_page(f"synthetic-{seed}", *generate_layout(seed))
