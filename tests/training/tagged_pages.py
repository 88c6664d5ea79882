"""Build labelled pages from the structure trees of tagged PDFs.

SOURCES has a checkout of each repository at OWNER/NAME. `select` samples their pages and writes a
manifest. `build` writes the pages of a manifest to OUTPUT/SPLIT, one PDF and one JSON file each.
"""

import random
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import click
import pikepdf
import pypdfium2

from pdfexorcist.analysis.text_layer.loaded_page import get_loaded_page
from pdfexorcist.analysis.text_layer.structure_tree import (
    read_content_ids,
    read_table_elements,
    read_tagged_tables,
)
from pdfexorcist.model.errors import InputError

from .labels import LabelError, parse_pdf_page, write_label, write_labelled_page
from .sources import MANIFEST, PageSource, compute_hash, read_manifest, write_manifest
from .tag_labels import TaggedPage, label_page

SAMPLED_PAGE_COUNT = 20  # of each document
MAX_DOCUMENT_PAGES = {True: 6, False: 1}  # with and without tables
MAX_PRODUCER_PAGES = {
    "train": {True: 60, False: 25},
    "validation": {True: 10, False: 4},
    "test": {True: 5, False: 3},
}
MAX_REPOSITORY_PAGES = {
    "train": {True: 200, False: 80},
    "validation": {True: 32, False: 14},
    "test": {True: 18, False: 9},
}
SHINGLE_LENGTH = 6  # words
MAX_SHARED_SHINGLES = 0.6  # of a page's shingles, with the pages kept before it
DIRECTORY = click.Path(exists=True, file_okay=False, path_type=Path)


def load_tagged_page(path, number):
    """Return page `number` of `path`. Raises `LabelError` if part of it needs OCR."""
    source, page = parse_pdf_page(path, number)
    if page.kind != "text" or page.raster_regions:
        raise LabelError("part of the page is a picture of text")
    loaded_page, tokens = get_loaded_page(source, number), page.layout.tokens
    content_ids = read_content_ids(loaded_page, page.glyphs)
    return TaggedPage(
        replace(page.layout, tagged_tables=read_tagged_tables(loaded_page, page.glyphs, tokens)),
        frozenset(
            index
            for index, token in enumerate(tokens)
            if not token.glyphs or content_ids[token.glyphs[0]] < 0
        ),
    )


def compute_shingles(text):
    words = re.findall(r"\w+", text.lower())
    return {hash(tuple(words[i : i + SHINGLE_LENGTH])) for i in range(len(words) - SHINGLE_LENGTH)}


def list_documents(sources_directory):
    """Yield the path and `PageSource` of each PDF. Known licences are carried over."""
    licences = {source.repository: source.licence for source in read_manifest(MANIFEST)}
    for path in sorted(sources_directory.glob("*/*/**/*.pdf", case_sensitive=False)):
        owner, name, *parts = path.relative_to(sources_directory).parts
        repository = f"{owner}/{name}"
        licence = licences.get(repository, "unchecked")
        yield path, PageSource(repository, "/".join(parts), 0, licence)


def sample_document(path):
    """Yield the number, `TaggedPage` and tables of some pages of `path` that can be labelled."""
    counts = Counter()
    with pypdfium2.PdfDocument(path) as document:
        if not document.is_tagged():
            return
        count = min(len(document), SAMPLED_PAGE_COUNT)
        for index in random.Random(0).sample(range(len(document)), count):
            has_tables = bool(read_table_elements(document[index]))
            if counts[has_tables] >= MAX_DOCUMENT_PAGES[has_tables]:
                continue
            try:
                page = load_tagged_page(path, index + 1)
                yield index + 1, page, label_page(page)
            except LabelError, InputError:
                continue
            counts[has_tables] += 1


def select_pages(candidates, producer_limits, repository_limits):
    """Return the (source, tables) pairs of `candidates` that fit the caps and repeat no page.

    `candidates` has (source, page, tables) triples. Held-out splits are filled first, so that a
    document that two producers published does not reach the training split as well.
    `repository_limits` may be None.
    """
    counts, seen, selected = Counter(), set(), []

    def get_order(candidate):
        return candidate[0].split == "train", compute_hash(candidate[0].name)

    for source, page, tables in sorted(candidates, key=get_order):
        has_tables = bool(tables)
        producer_key = "producer", source.producer, has_tables
        repository_key = source.repository, source.split, has_tables
        shingles = compute_shingles(" ".join(token.text for token in page.layout.tokens))
        if (
            counts[producer_key] < producer_limits[source.split][has_tables]
            and (
                not repository_limits
                or counts[repository_key] < repository_limits[source.split][has_tables]
            )
            and len(shingles & seen) <= MAX_SHARED_SHINGLES * len(shingles)
        ):
            counts.update([producer_key, repository_key])
            seen |= shingles
            selected.append((source, tables))
    return selected


def build_label(source, tables):
    return {
        "source": f"{source.repository}:{source.path}",
        "page": source.page,
        "producer": source.producer,
        "licence": source.licence,
        "header_known": all(table["header_known"] for table in tables),
        "tables": tables,
    }


def write_tagged_copy(path, number, output_path):
    """Write page `number` of `path` with the document's structure tree."""
    output_path.parent.mkdir(parents=True, exist_ok=True)
    with pikepdf.open(path) as document:
        others = [index for index in range(len(document.pages)) if index != number - 1]
        for index in reversed(others):
            page = document.pages[index].obj
            del document.pages[index]
            # Structure elements still refer to the page, which would keep its content in the file.
            for key in {"/Contents", "/Resources", "/Annots"} & page.keys():
                del page[key]
        document.save(output_path)


def write_page(sources_directory, source, tables, output):
    path = sources_directory / source.repository / source.path
    label = build_label(source, tables)
    write_labelled_page(path, source.page, label, output / source.split / source.name)
    if source.split != "train":
        stem = output / f"{source.split}-tagged" / source.name
        write_tagged_copy(path, source.page, Path(f"{stem}.pdf"))
        write_label(label, stem)


@click.group(help=__doc__)
def main():
    pass


@main.command("select")
@click.argument("sources", type=DIRECTORY)
@click.argument("manifest", type=click.Path(dir_okay=False, path_type=Path))
def select_manifest(sources, manifest):
    """Sample the PDFs under SOURCES and write MANIFEST."""
    candidates = []
    for path, source in list_documents(sources):
        try:
            for number, page, tables in sample_document(path):
                candidates.append((source._replace(page=number), page, tables))
        except pypdfium2.PdfiumError as error:
            click.echo(f"{path}: {error}", err=True)
    selected = select_pages(candidates, MAX_PRODUCER_PAGES, MAX_REPOSITORY_PAGES)
    write_manifest(manifest, [source for source, _ in selected])


@main.command("build")
@click.argument("sources", type=DIRECTORY)
@click.argument("output", type=click.Path(file_okay=False, path_type=Path))
@click.option("--manifest", type=click.Path(exists=True, path_type=Path), default=MANIFEST)
def build_pages(sources, output, manifest):
    """Label the pages of the manifest and write them to OUTPUT."""
    outcomes = Counter()
    for source in read_manifest(manifest):
        path = sources / source.repository / source.path
        try:
            if not path.exists():
                raise LabelError("missing source file")
            write_page(sources, source, label_page(load_tagged_page(path, source.page)), output)
            outcomes[source.split] += 1
        except LabelError as error:
            outcomes[str(error)] += 1
    click.echo(dict(outcomes.most_common()))


if __name__ == "__main__":
    main()
