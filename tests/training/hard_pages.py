"""Add hard pages of the tagged PDFs under SOURCES to the training and validation splits.

A page is hard if it has a numeric table with open columns or spanning cells, or if it has no table
but many numbers or boxes, as charts, cards and contents lists do. The test split is not extended.
"""

import random
from collections import Counter
from pathlib import Path

import click
import pypdfium2

from pdfexorcist.analysis.text_layer.structure_tree import read_table_elements
from pdfexorcist.model.errors import InputError
from pdfexorcist.model.geometry import Box, enclose_boxes

from .labels import LabelError
from .sources import MANIFEST, read_manifest, write_manifest
from .tag_labels import NUMBER_PATTERN, label_page
from .tagged_pages import DIRECTORY, list_documents, load_tagged_page, select_pages, write_page

SAMPLED_PAGE_COUNT = 120  # of each document
MAX_DOCUMENT_PAGES = {True: 14, False: 3}  # with and without tables
MAX_FAILURE_COUNT = 4  # more than the pages kept, in one document
MAX_PRODUCER_PAGES = {"train": {True: 40, False: 6}, "validation": {True: 20, False: 3}}
MIN_NUMBER_COUNT = 12  # on a page
MIN_NUMBER_SHARE = 0.06  # of the words of a page without tables
MIN_NUMERIC_CELL_SHARE = 0.3
MIN_GRAPHIC_COUNT = 8  # fills and curves on a page without tables
MIN_RULED_SHARE = 0.5  # of a table's height times its inner column boundaries


def is_hard_table(layout, table):
    cells = table["cells"]
    numbers = [c for c in cells if NUMBER_PATTERN.fullmatch(c["text"].replace(" ", ""))]
    if len(numbers) < MIN_NUMERIC_CELL_SHARE * len(cells):
        return False
    box = enclose_boxes(Box(*cell["box"]) for cell in cells)
    ruled_length = sum(
        max(min(ruling.box.bottom, box.bottom) - max(ruling.box.top, box.top), 0)
        for ruling in layout.rulings
        if not ruling.horizontal and box.x0 < ruling.box.x0 < box.x1
    )
    is_open = ruled_length < MIN_RULED_SHARE * box.height * max(cell["col"] for cell in cells)
    return is_open or any(cell["col_span"] > 1 and cell["col"] > 0 for cell in cells)


def has_title_row(table):
    first_row = [cell for cell in table["cells"] if cell["row"] == 0]
    return len(first_row) == 1 and first_row[0]["col"] == 0 and first_row[0]["col_span"] > 1


def is_hard_page(layout, tables):
    if tables:
        return not any(map(has_title_row, tables)) and any(
            is_hard_table(layout, table) for table in tables
        )
    return len(layout.fills) + len(layout.curves) >= MIN_GRAPHIC_COUNT


def sample_document(path, known_pages, outcomes):
    """Yield the number, `TaggedPage` and tables of the hard pages that are not `known_pages`."""
    counts, failure_counts = Counter(), Counter()
    with pypdfium2.PdfDocument(path) as document:
        count = min(len(document), SAMPLED_PAGE_COUNT) if document.is_tagged() else 0
        for index in random.Random(0).sample(range(len(document)), count):
            open_kinds = [
                kind
                for kind, limit in MAX_DOCUMENT_PAGES.items()
                if counts[kind] < limit and failure_counts[kind] < MAX_FAILURE_COUNT + counts[kind]
            ]
            if index + 1 in known_pages or not open_kinds:
                continue
            pdfium_page = document[index]
            has_tables = bool(read_table_elements(pdfium_page))
            if has_tables not in open_kinds:
                continue
            words = pdfium_page.get_textpage().get_text_range().split()
            number_count = sum(bool(NUMBER_PATTERN.fullmatch(word)) for word in words)
            if number_count < max(
                MIN_NUMBER_COUNT, MIN_NUMBER_SHARE * len(words) * (not has_tables)
            ):
                continue
            try:
                page = load_tagged_page(path, index + 1)
                tables = label_page(page)
                if not is_hard_page(page.layout, tables):
                    raise LabelError("not hard")
            except (LabelError, InputError) as error:
                outcomes[has_tables, str(error)] += 1
                failure_counts[has_tables] += 1
                continue
            counts[has_tables] += 1
            outcomes[has_tables, "labelled"] += 1
            yield index + 1, page, tables


@click.command(help=__doc__)
@click.argument("sources", type=DIRECTORY)
@click.argument("manifest", type=click.Path(dir_okay=False, path_type=Path))
@click.argument("output", type=click.Path(file_okay=False, path_type=Path))
def main(sources, manifest, output):
    known_sources = read_manifest(MANIFEST)
    candidates, outcomes, producer_counts = [], Counter(), Counter()
    for path, source in list_documents(sources):
        limits = MAX_PRODUCER_PAGES.get(source.split, {})
        if producer_counts[source.producer] >= 2 * sum(limits.values()):
            continue
        known_pages = {known.page for known in known_sources if known[:2] == source[:2]}
        for number, page, tables in sample_document(path, known_pages, outcomes):
            candidates.append((source._replace(page=number), page, tables))
            producer_counts[source.producer] += 1
    selected = select_pages(candidates, MAX_PRODUCER_PAGES, None)
    write_manifest(manifest, [source for source, _ in selected])
    for source, tables in selected:
        write_page(sources, source, tables, output)
    click.echo(f"{len(selected)} pages; {dict(outcomes.most_common())}")


if __name__ == "__main__":
    main()
