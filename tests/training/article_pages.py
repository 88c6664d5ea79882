"""Build labelled pages from articles that have their JATS XML beside the PDF.

ARTICLES has ID/fulltext.pdf and ID/fulltext.xml. Only articles under CC BY or CC0 are used. The
publisher, identified by its DOI prefix, is the producer. The test split is not extended.
"""

import re
from collections import Counter, defaultdict
from itertools import product
from pathlib import Path
from xml.etree import ElementTree

import click
import pypdfium2

from .align_corpus import DIRECTORY, write_aligned_page
from .sources import compute_split

MAX_PUBLISHER_PAGES = 100
MAX_CHART_PAGES = 2  # of an article
MIN_AXIS_LABEL_COUNT = 10  # lines on a page
MIN_FOUND_SHARE = 0.9  # of a table's words, on its page
MIN_CONTINUATION_SHARE = 0.3  # of the words that a table's first page lacks, on a later page
OPEN_LICENCE_PATTERN = re.compile(
    r"creativecommons\.org/(licenses/by/|publicdomain/zero)|CC[ -]BY(?![- ]N)"
    r"|Commons Attribution Licen"
)
CAPTION_PATTERN = re.compile(r"(?im)^\s*table\s+([\dIVX]+)(?=[.:|]?\s*$|[.:|]?\s+(?-i:[A-Z(|]))")
FIGURE_PATTERN = re.compile(r"(?im)^\s*fig(ure|\.)\s*\d")
AXIS_LABEL_PATTERN = re.compile(r"(?m)^[-−\d., ]+\r?$")
WORD_PATTERN = re.compile(r"[^\W_]+")


def read_cells(table):
    """Return the cells of an XHTML `table` element."""
    header_rows = set(table.iterfind("thead/tr"))
    cells, covered = [], set()
    for row, row_element in enumerate(table.iter("tr")):
        col = 0
        for element in row_element:
            while (row, col) in covered:
                col += 1
            row_span, col_span = (int(element.get(name, 1)) for name in ("rowspan", "colspan"))
            covered.update(product(range(row, row + row_span), range(col, col + col_span)))
            cells.append(
                {
                    "row": row,
                    "col": col,
                    "row_span": row_span,
                    "col_span": col_span,
                    "text": " ".join(element.itertext()),
                    "header": row_element in header_rows,
                }
            )
    return cells


def count_words(text):
    return Counter(WORD_PATTERN.findall(text.lower()))


def locate_tables(article, page_texts):
    """Return the tables by page number, for pages with only whole, known tables or with charts."""
    page_words = [count_words(text) for text in page_texts]
    tables, excluded = defaultdict(list), set()
    for wrapper in article.iter("table-wrap"):
        for table in wrapper.iter("table"):
            cells = read_cells(table)
            words = count_words(" ".join(cell["text"] for cell in cells))
            index = max(range(len(page_words)), key=lambda i: (words & page_words[i]).total())
            missing = words - page_words[index]
            tables[index + 1].append(cells)
            if missing.total() > (1 - MIN_FOUND_SHARE) * words.total():
                excluded.update(
                    number
                    for number, other in enumerate(page_words, 1)
                    if (missing & other).total() > MIN_CONTINUATION_SHARE * missing.total()
                )
    return {
        number: page_tables
        for number, page_tables in (
            dict.fromkeys(find_chart_pages(page_texts), ()) | tables
        ).items()
        if number not in excluded
        and len(set(CAPTION_PATTERN.findall(page_texts[number - 1]))) <= len(page_tables)
    }


def find_chart_pages(page_texts):
    """Return the pages that have a figure, no table caption and the most lines of numbers."""
    counts = {
        number: len(AXIS_LABEL_PATTERN.findall(text))
        for number, text in enumerate(page_texts, 1)
        if FIGURE_PATTERN.search(text) and not CAPTION_PATTERN.search(text)
    }
    numbers = sorted(counts, key=counts.get, reverse=True)[:MAX_CHART_PAGES]
    return [number for number in numbers if counts[number] >= MIN_AXIS_LABEL_COUNT]


@click.command(help=__doc__)
@click.argument("articles", type=DIRECTORY)
@click.argument("output", type=click.Path(file_okay=False, path_type=Path))
def main(articles, output):
    outcomes, page_counts = Counter(), Counter()
    for path in sorted(articles.glob("*/fulltext.xml")):
        article, pdf_path = ElementTree.parse(path).getroot(), path.with_suffix(".pdf")
        licence = "".join(ElementTree.tostring(e, "unicode") for e in article.iter("license"))
        doi = article.findtext(".//article-id[@pub-id-type='doi']")
        if not (doi and OPEN_LICENCE_PATTERN.search(licence) and pdf_path.exists()):
            continue
        producer = f"doi:{doi.partition('/')[0]}"
        if page_counts[producer] >= MAX_PUBLISHER_PAGES:
            continue
        split = "train" if compute_split(producer) == "train" else "validation"
        metadata = {"source": f"doi:{doi}", "producer": producer, "licence": "CC BY or CC0"}
        try:
            with pypdfium2.PdfDocument(pdf_path) as document:
                page_texts = [page.get_textpage().get_text_range() for page in document]
        except pypdfium2.PdfiumError as error:
            click.echo(f"{pdf_path}: {error}", err=True)
            continue
        for number, tables in locate_tables(article, page_texts).items():
            stem = output / split / f"{path.parent.name}_p{number}"
            outcome = write_aligned_page(pdf_path, number, tables, metadata, stem)
            outcomes[outcome] += 1
            page_counts[producer] += outcome == "written"
    click.echo(f"{dict(outcomes.most_common())} {dict(page_counts.most_common())}")


if __name__ == "__main__":
    main()
