"""Write one-page training documents, with cell boxes, from corpora whose labels have no boxes."""

import json
import random
from collections import Counter
from pathlib import Path

import click
import pypdfium2

from .labels import LabelError, parse_pdf_page, write_labelled_page
from .text_alignment import align_table

DIRECTORY = click.Path(exists=True, file_okay=False, path_type=Path)


def write_aligned_page(path, number, tables, metadata, output_stem):
    """Align `tables`, each a list of cells, with page `number` of `path`, and write the page.

    Returns "written", or the reason why the page was left out.
    """
    try:
        _, page = parse_pdf_page(path, number)
        if page.kind != "text":
            raise LabelError("no text layer")
        aligned = [align_table(page.layout, cells) for cells in tables]
        boxes = [tuple(cell["box"]) for cells in aligned for cell in cells]
        if len(set(boxes)) < len(boxes):
            raise LabelError("two tables match the same words")
    except LabelError as error:
        return str(error)
    labels = [
        {"page": 1, "header_known": any(cell["header"] for cell in cells), "cells": cells}
        for cells in aligned
    ]
    label = metadata | {
        "page": number,
        "header_known": all(table["header_known"] for table in labels),
        "tables": labels,
    }
    write_labelled_page(path, number, label, output_stem)
    return "written"


@click.group(help=__doc__)
def main():
    pass


@main.command("corpus")
@click.argument("corpus", type=DIRECTORY)
@click.argument("output", type=click.Path(path_type=Path))
@click.option("--max-blank-pages", default=4, help="Pages without tables to keep per document.")
def align_corpus(corpus, output, max_blank_pages):
    """Align the scored pages of each DOC.pdf in CORPUS with its DOC.json."""
    outcomes = Counter()
    for label_path in sorted(corpus.glob("*.json")):
        label = json.loads(label_path.read_text(encoding="utf-8"))
        path = label_path.with_suffix(".pdf")
        with pypdfium2.PdfDocument(path) as document:
            numbers = label.get("pages") or range(1, len(document) + 1)
        table_pages = sorted({table["page"] for table in label["tables"]})
        others = [number for number in numbers if number not in table_pages]
        others = random.Random(0).sample(others, min(len(others), max_blank_pages))
        metadata = {
            "source": label.get("source", f"{corpus.name}:{path.name}"),
            "producer": f"{corpus.name}:{path.stem}",
            "licence": label.get("license", "see the corpus"),
        }
        for number in table_pages + others:
            tables = [table["cells"] for table in label["tables"] if table["page"] == number]
            stem = output / f"{path.stem}_p{number}"
            outcome = write_aligned_page(path, number, tables, metadata, stem)
            outcomes[outcome if tables else f"{outcome}, without tables"] += 1
    click.echo(f"{corpus.name}: {dict(outcomes.most_common())}")


def read_scitsr_cells(path):
    return [
        {
            "row": cell["start_row"],
            "col": cell["start_col"],
            "row_span": cell["end_row"] - cell["start_row"] + 1,
            "col_span": cell["end_col"] - cell["start_col"] + 1,
            "text": " ".join(cell["content"]),
        }
        for cell in json.loads(path.read_text(encoding="utf-8"))["cells"]
    ]


@main.command("scitsr")
@click.argument("train_directory", type=DIRECTORY)
@click.argument("output", type=click.Path(path_type=Path))
@click.option("--count", default=1000, help="Tables to write.")
def align_scitsr(train_directory, output, count):
    """Align a seeded sample of SciTSR's `train` directory, weighted to tables with spans."""
    paths = sorted((train_directory / "structure").glob("*.json"))
    generator = random.Random(0)
    generator.shuffle(paths)
    outcomes = Counter()
    for label_path in paths:
        cells = read_scitsr_cells(label_path)
        has_spans = any(cell["row_span"] * cell["col_span"] > 1 for cell in cells)
        if not has_spans and generator.random() < 0.5:
            continue
        name = label_path.stem
        metadata = {
            "source": f"zzzzzuber/SciTSR:train/pdf/{name}.pdf",
            "producer": f"arxiv:{name.rpartition('.')[0]}",
            "licence": "MIT",
        }
        path = train_directory / "pdf" / f"{name}.pdf"
        outcomes[
            write_aligned_page(path, 1, [cells], metadata, output / name.replace(".", "_"))
        ] += 1
        if outcomes["written"] == count:
            break
    click.echo(dict(outcomes.most_common()))


if __name__ == "__main__":
    main()
