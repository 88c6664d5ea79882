"""Build the model-labelled pages of untagged working documents from untagged_pages.toml.

SOURCES has a checkout of each repository at OWNER/NAME. A table's fields are in points, except
`merge`. `y` is its vertical range and `columns` its inner column boundaries. `header` has the lower
boundary of each header row. Each body line is a row, unless its centre is in `join`, which
continues the row above. `merge` has [first row, last row, first column, last column] ranges.
"""

import tomllib
from bisect import bisect
from collections import defaultdict
from itertools import product
from pathlib import Path

import click

from .labels import build_cell_label, group_lines, parse_pdf_page, write_labelled_page
from .sources import PageSource
from .tagged_pages import DIRECTORY, build_label

GRIDS = Path(__file__).with_suffix(".toml")
JOIN_TOLERANCE = 1.5  # points
ROW_MARGIN = 3.5  # points from the centre of the first line of a row to its upper boundary


def find_row_boundaries(tokens, grid):
    """Return the inner row boundaries of `grid`, whose tokens are `tokens`."""
    body = [token for token in tokens if token.box.centre[1] > grid["header"][-1]]
    starts = [line[0].box.centre[1] for line in group_lines(body)]
    joined = grid.get("join", [])
    starts = [y for y in starts if all(abs(y - other) > JOIN_TOLERANCE for other in joined)]
    return [*grid["header"], *(y - ROW_MARGIN for y in starts[1:])]


def label_table(layout, grid):
    top, bottom = grid["y"]
    tokens = {i: t for i, t in enumerate(layout.tokens) if top <= t.box.centre[1] <= bottom}
    row_boundaries = find_row_boundaries(tokens.values(), grid)
    merged = {
        position: (first_row, first_col, last_row - first_row + 1, last_col - first_col + 1)
        for first_row, last_row, first_col, last_col in grid.get("merge", [])
        for position in product(range(first_row, last_row + 1), range(first_col, last_col + 1))
    }
    members = defaultdict(list)
    for index, token in tokens.items():
        x, y = token.box.centre
        position = bisect(row_boundaries, y), bisect(grid["columns"], x)
        members[merged.get(position, (*position, 1, 1))].append(index)
    cells = [
        build_cell_label(layout, indexes, *key) | {"header": key[0] < len(grid["header"])}
        for key, indexes in sorted(members.items())
    ]
    return {"page": 1, "header_known": True, "cells": cells}


@click.command(help=__doc__)
@click.argument("sources", type=DIRECTORY)
@click.argument("output", type=click.Path(file_okay=False, path_type=Path))
def main(sources, output):
    for entry in tomllib.loads(GRIDS.read_text(encoding="utf-8"))["pages"]:
        source = PageSource(entry["repository"], entry["path"], entry["page"], "none stated")
        path = sources / source.repository / source.path
        _, page = parse_pdf_page(path, source.page)
        label = build_label(source, [label_table(page.layout, grid) for grid in entry["tables"]])
        for directory in (entry["split"], f"{entry['split']}-tagged"):
            stem = output / directory / f"model_{source.name}"
            write_labelled_page(path, source.page, label | {"labels": "model-labelled"}, stem)


if __name__ == "__main__":
    main()
