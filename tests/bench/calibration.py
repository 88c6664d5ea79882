"""Compare the confidence of each extracted table with its measured accuracy."""

from bisect import bisect_right
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from .scoring import count_table, read_labels, read_predictions

BIN_EDGES = (0.5, 0.8, 0.95, 0.99)


class TableOutcome(NamedTuple):
    confidence: float
    correct_share: float
    """The share of all its cells, unresolved ones too, with the right text and position."""
    is_exact: bool
    """Whether, with those cells, it has a labelled table's adjacency relations on each page."""
    verified_count: int
    wrong_count: int
    """The number of its verified cells that have the wrong text or position."""


class CalibrationBin(NamedTuple):
    table_count: int
    mean_confidence: float
    correct_share: float
    exact_share: float
    wrong_per_thousand: float


def collect_outcomes(corpus, cells_directory, files):
    """Return the outcome of each table with a confidence. `files` is from `extract --json`."""
    outcomes = []
    for file in files:
        stem = Path(file["file"]).stem
        verified, everything = (
            _count_tables(corpus / f"{stem}.json", cells_directory / f"{stem}.csv", flag)
            for flag in (False, True)
        )
        for table in file["tables"]:
            counts = everything[table["table"]]
            if table["confidence"] is not None and counts["cells_predicted"]:
                outcomes.append(
                    TableOutcome(
                        table["confidence"],
                        1 - counts["cells_wrong"] / counts["cells_predicted"],
                        not counts["inexact"],
                        verified[table["table"]]["cells_predicted"],
                        verified[table["table"]]["cells_wrong"],
                    )
                )
    return outcomes


def _count_tables(label_path, cells_path, include_unresolved):
    """Return the counts of each predicted table, over all its pages, by table number."""
    expected, scored_pages = read_labels(label_path)
    predicted = read_predictions(cells_path, scored_pages, include_unresolved=include_unresolved)
    counts = defaultdict(Counter)
    for page, tables in predicted.items():
        for number, table in tables.items():
            is_exact = any(table.relations == other.relations for other in expected[page])
            counts[number].update(count_table(table, expected[page])[0], inexact=int(not is_exact))
    return counts


def group_outcomes(outcomes):
    """Return {(lower, upper): `CalibrationBin`} for the confidence intervals that have tables."""
    groups = defaultdict(list)
    for outcome in outcomes:
        groups[bisect_right(BIN_EDGES, outcome.confidence)].append(outcome)
    edges = (0, *BIN_EDGES, 1)
    return {
        edges[index : index + 2]: CalibrationBin(
            len(group),
            fmean(outcome.confidence for outcome in group),
            fmean(outcome.correct_share for outcome in group),
            fmean(outcome.is_exact for outcome in group),
            1000 * sum(o.wrong_count for o in group) / max(sum(o.verified_count for o in group), 1),
        )
        for index, group in sorted(groups.items())
    }


def compute_calibration_error(bins):
    """Return the expected calibration error: the mean gap of the bins, weighted by tables."""
    gaps = [abs(group.mean_confidence - group.correct_share) for group in bins]
    return fmean(gaps, [group.table_count for group in bins])
