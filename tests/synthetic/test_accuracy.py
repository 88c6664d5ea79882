"""End-to-end accuracy on generated pages that the structure model was not trained on.

A change to the generator changes the page of every seed. Run this module with `-s` to print the
scores and the seeds that are exact, and update `GOLDEN_SEEDS` and the limits.
"""

import pytest
from bench.scoring import compute_scores, count_document
from click.testing import CliRunner

from pdfexorcist.cli import main
from synthetic.corpus import write_corpus

FIRST_SEED = 2_000_000_000
SEEDS = range(FIRST_SEED, FIRST_SEED + 60)
GOLDEN_SEEDS = [0, 2, 4, 7, 10, 12, 16, 19, 21, 23, 26, 29, 31, 34, 38, 40, 43, 44, 48, 50, 52, 57]
"""Offsets from `FIRST_SEED` of pages whose tables must all equal their labels."""
MIN_SCORES = {"f1": 0.97, "exact": 0.82, "found": 0.98, "facts": 0.97}
MAX_SCORES = {"wrong": 10, "wrong_all": 9, "spurious": 1, "missed": 0}
"""Most wrong numbers are on one page, where a subscript is read before the superscript above it."""


@pytest.fixture(scope="module")
def counts_by_offset(tmp_path_factory):
    corpus, output_directory = tmp_path_factory.mktemp("corpus"), tmp_path_factory.mktemp("cells")
    write_corpus(corpus, SEEDS)
    # This engine gives no table opinions, so only the core's recognisers are measured.
    options = ["--engines", "pdfium", "--min-agree", "1", "--layout", "cells"]
    options += ["-o", f"{output_directory}/"]
    result = CliRunner().invoke(main, ["extract", str(corpus), *options, "-j", "1", "-q"])
    assert list(output_directory.glob("*.csv")), result.output
    return {
        seed - FIRST_SEED: count_document(corpus / f"{seed}.json", output_directory / f"{seed}.csv")
        for seed in SEEDS
    }


def test_scores_are_within_their_limits(counts_by_offset):
    scores = compute_scores(list(counts_by_offset.values()))
    print(scores)
    assert {name: scores[name] for name, limit in MIN_SCORES.items() if scores[name] < limit} == {}
    assert {name: scores[name] for name, limit in MAX_SCORES.items() if scores[name] > limit} == {}


def test_golden_pages_equal_their_labels(counts_by_offset):
    exact = {
        offset
        for offset, counts in counts_by_offset.items()
        if counts["exact"] == counts["tables"] and not counts["spurious"]
    }
    print(sorted(exact))
    assert GOLDEN_SEEDS
    assert set(GOLDEN_SEEDS) - exact == set()
