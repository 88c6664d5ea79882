"""Score extracted cells against labelled tables. docs/benchmarks.md defines the scores.

Only verified cells are predictions. A label file is JSON: `tables`, each with `page` and `cells`
(`row`, `col`, `text`, and optionally `row_span`, `col_span`, `header` and `unscored`), and
optionally the `pages` that are scored.
"""

import csv
import json
import re
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product
from statistics import fmean, harmonic_mean

ROWS, COLUMNS = 0, 1
MIN_SHARED_WORDS = 1 / 5  # of the smaller table's words, for two tables to be the same one
REPLACEMENTS = {
    "[−–—‐‑‒]": "-",
    "[‘’′]": "'",
    "[“”]": '"',
    "[·⋅]": ".",
    "∗": "*",
    "[∘◦]": "°",
    "∼": "~",
    "∆": "δ",
    r"[\s\u00ad\u200b]": "",
    r"(?<=[^\W\d])-(?=[^\W\d])": "",  # a hyphen that may only mark a line break
    r"\.\.\.+": "",  # dot leaders
    r"^'(?=[-+=@])": "",  # the escape of a formula in CSV
}


def normalize_text(text):
    """Remove differences of case, spacing, look-alike symbols, hyphenation and dot leaders."""
    text = unicodedata.normalize("NFKC", text or "").lower()
    for pattern, replacement in REPLACEMENTS.items():
        text = re.sub(pattern, replacement, text)
    return text


@dataclass(frozen=True)
class Cell:
    text: str
    spans: tuple[range, range]
    is_header: bool
    is_unscored: bool
    """Whether the label's text is unreliable, so that any predicted text is correct."""

    @property
    def is_number(self):
        has_digit, has_letter = re.search(r"\d", self.text), re.search("[a-z]", self.text)
        return bool(has_digit and not has_letter and not self.is_unscored)


class Table:
    def __init__(self, records, text_key):
        self.cells = [
            Cell(
                text,
                (_get_span(record, "row"), _get_span(record, "col")),
                is_header=record.get("header") is True,
                is_unscored=bool(record.get("unscored")),
            )
            for record in records
            if (text := normalize_text(record[text_key]))
        ]
        self.numbers = [cell for cell in self.cells if cell.is_number]

    @cached_property
    def lines(self):
        """For each axis, its non-empty rows or columns in order: {index: cells in order}."""
        return [self._group_cells(ROWS), self._group_cells(COLUMNS)]

    def _group_cells(self, axis):
        groups = defaultdict(list)
        for cell in sorted(self.cells, key=lambda cell: cell.spans[1 - axis].start):
            for index in cell.spans[axis]:
                groups[index].append(cell)
        return dict(sorted(groups.items()))

    @cached_property
    def relations(self):
        """Adjacency relations. Two spanning cells that meet in several lines count once."""
        return Counter(
            (axis, first.text, second.text)
            for axis in (ROWS, COLUMNS)
            for first, second in {p for line in self.lines[axis].values() for p in pairwise(line)}
        )

    @cached_property
    def words(self):
        return Counter(re.findall(r"\d+|[^\W\d]+", " ".join(cell.text for cell in self.cells)))

    @cached_property
    def facts(self):
        """For each numeric body cell: itself, its row label and its column headers."""
        rows, columns = self.lines
        has_headers = any(cell.is_header for cell in self.cells)
        headers = {}
        for index, cells in columns.items():
            # A cell across all columns is a title, which an extractor may return as the caption.
            cells = [cell for cell in cells if not columns.keys() <= set(cell.spans[COLUMNS])]
            headers[index] = (
                [cell for cell in cells if cell.is_header] if has_headers else cells[:1]
            )
        return [
            {cell, rows[cell.spans[ROWS].start][0], *headers[cell.spans[COLUMNS].start]}
            for cell in self.numbers
            if not cell.is_header
        ]

    def overlaps(self, expected):
        """Whether both tables are the same one, judged by the words that they share."""
        shared_count = (self.words & expected.words).total()
        sizes = self.words.total(), expected.words.total()
        return shared_count >= max(MIN_SHARED_WORDS * min(sizes), min(2, sizes[1]))

    def match_cells(self, expected):
        """Yield (own cell, expected cell) where text and position agree after alignment."""
        mappings = [
            _align_lines(self.lines[axis], expected.lines[axis]) for axis in (ROWS, COLUMNS)
        ]
        by_position = {key: cell for cell in expected.cells for key in product(*cell.spans)}
        for cell in self.cells:
            spans = (map(mappings[axis].get, cell.spans[axis]) for axis in (ROWS, COLUMNS))
            for match in map(by_position.get, product(*spans)):
                if match and (match.is_unscored or match.text == cell.text):
                    yield cell, match


def _get_span(record, axis):
    start = int(record[axis])
    return range(start, start + int(record.get(f"{axis}_span") or 1))


def _align_lines(predicted, expected):
    """Return the monotonic mapping of predicted to expected indexes that shares most texts."""
    expected_texts = {i: Counter(cell.text for cell in line) for i, line in expected.items()}
    # best[j] is the score and the pairs of the best mapping so far onto the first j lines.
    best = [(0, ())] * (len(expected) + 1)
    for predicted_index, line in predicted.items():
        texts, previous = Counter(cell.text for cell in line), best.copy()
        for j, (index, other) in enumerate(expected_texts.items()):
            score, pairs = previous[j]
            paired = score + (texts & other).total(), (*pairs, (predicted_index, index))
            best[j + 1] = max(previous[j + 1], best[j], paired, key=lambda option: option[0])
    return dict(best[-1][1])


def count_table(table, expected_tables):
    """Return the counts for one predicted table, and {expected table: its cells that match}."""
    pairs = {
        expected: list(table.match_cells(expected))
        for expected in filter(table.overlaps, expected_tables)
    }
    correct = {cell for matches in pairs.values() for cell, _ in matches}
    counts = Counter(
        spurious=int(not pairs),
        cells_predicted=len(table.cells),
        cells_wrong=sum(cell not in correct for cell in table.cells),
    )
    if pairs:
        counts["numbers_predicted"] = len(table.numbers)
        counts["numbers_wrong"] = sum(cell not in correct for cell in table.numbers)
    return counts, {expected: {cell for _, cell in matches} for expected, matches in pairs.items()}


def count_page(predicted_tables, expected_tables):
    predicted, expected = (
        sum((table.relations for table in tables), Counter())
        for tables in (predicted_tables, expected_tables)
    )
    counts = Counter(
        relations_predicted=predicted.total(),
        relations_expected=expected.total(),
        relations_correct=(predicted & expected).total(),
    )
    matches = defaultdict(list)
    for table in predicted_tables:
        table_counts, matched = count_table(table, expected_tables)
        counts.update(table_counts)
        for expected_table, cells in matched.items():
            matches[expected_table].append(cells)
    for table in expected_tables:
        found = set().union(*matches[table])
        counts.update(
            tables=1,
            missed=int(not matches[table]),
            exact=int(any(other.relations == table.relations for other in predicted_tables)),
            cells=len(table.cells),
            cells_found=len(found),
            numbers=len(table.numbers),
            numbers_found=sum(cell.is_number for cell in found),
            facts=len(table.facts),
            facts_found=sum(any(fact <= cells for cells in matches[table]) for fact in table.facts),
        )
    return counts


def read_labels(path):
    """Return {page: expected tables} and the scored pages, which are None if all are."""
    labels = json.loads(path.read_bytes())
    tables = defaultdict(list)
    for table in labels["tables"]:
        tables[table["page"]].append(Table(table["cells"], "text"))
    return tables, labels.get("pages")


def read_predictions(path, scored_pages, *, include_unresolved=False):
    """Return {page: {table number: table}} from a cells file. A missing file has no tables.

    With `include_unresolved`, an unresolved cell has the reading with the most votes as its text.
    """
    records = defaultdict(list)
    if path.exists():
        with path.open(encoding="utf-8-sig", newline="") as file:
            for record in csv.DictReader(file):
                if record.get("status", "verified") != "verified":
                    record["value"] = (
                        record["votes"].partition(" ×")[0] if include_unresolved else ""
                    )
                records[int(record["page"]), int(record["table"])].append(record)
    tables = defaultdict(dict)
    for (page, number), table_records in records.items():
        table = Table(table_records, "value")
        if table.cells and (scored_pages is None or page in scored_pages):
            tables[page][number] = table
    return tables


def count_document(label_path, cells_path):
    expected, scored_pages = read_labels(label_path)
    predicted = read_predictions(cells_path, scored_pages)
    pages = {*expected, *predicted}
    return sum((count_page(list(predicted[n].values()), expected[n]) for n in pages), Counter())


def count_corpus(corpus, cells_directory):
    """Return the counts of each DOC.json in `corpus` against DOC.csv in `cells_directory`."""
    return {
        path.stem: count_document(path, cells_directory / f"{path.stem}.csv")
        for path in sorted(corpus.glob("*.json"))
    }


def compute_scores(document_counts):
    """Return the scores of a corpus from the counts of its documents."""
    total = sum(document_counts, Counter())
    labelled = [counts for counts in document_counts if counts["relations_expected"]]
    precision, recall = (
        fmean([c["relations_correct"] / c[key] for c in labelled if c[key]] or [0])
        for key in ("relations_predicted", "relations_expected")
    )

    def compute_ratio(numerator, denominator):
        return total[numerator] / max(total[denominator], 1)

    return {
        "f1": round(harmonic_mean([precision, recall]), 4),
        "exact": round(compute_ratio("exact", "tables"), 4),
        "found": round(compute_ratio("numbers_found", "numbers"), 4),
        "wrong": round(1000 * compute_ratio("numbers_wrong", "numbers_predicted"), 1),
        "facts": round(compute_ratio("facts_found", "facts"), 4),
        "found_all": round(compute_ratio("cells_found", "cells"), 4),
        "wrong_all": round(1000 * compute_ratio("cells_wrong", "cells_predicted"), 1),
        **{key: total[key] for key in ("spurious", "missed", "tables", "numbers", "cells")},
    }
