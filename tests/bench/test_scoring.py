import json

import pytest
from bench.calibration import collect_outcomes, compute_calibration_error, group_outcomes
from bench.figures import DOCUMENTS, render_figures, replace_figures
from bench.scoring import compute_scores, count_corpus, normalize_text

EXPECTED = [["Region", "Q1", "Q2"], ["North", "10", "20"], ["South", "30", "40"]]
MAIN_SCORES = ("f1", "exact", "found", "wrong", "spurious")


def list_cells(rows):
    return [(r, c, text) for r, row in enumerate(rows) for c, text in enumerate(row)]


def write_document(directory, name, tables):
    """Write labels for `EXPECTED`, and `tables` as predictions. "?" marks an unresolved cell."""
    labels = [{"row": r, "col": c, "text": text} for r, c, text in list_cells(EXPECTED)]
    (directory / f"{name}.json").write_text(json.dumps({"tables": [{"page": 1, "cells": labels}]}))
    lines = [
        f"1,{number},{r},{c},"
        + (f",unresolved,{text[:-1]} ×2 | 0 ×1" if "?" in text else f"{text},verified,")
        for number, rows in enumerate(tables, 1)
        for r, c, text in list_cells(rows)
    ]
    (directory / f"{name}.csv").write_text(
        "\n".join(["page,table,row,col,value,status,votes", *lines])
    )


@pytest.fixture
def score_tables(tmp_path):
    def score(*tables, names=MAIN_SCORES):
        write_document(tmp_path, "document", tables)
        scores = compute_scores(list(count_corpus(tmp_path, tmp_path).values()))
        return tuple(scores[name] for name in names)

    return score


def test_row_offset_does_not_change_scores(score_tables):
    assert score_tables([["", "", ""], *EXPECTED]) == (1, 1, 1, 0, 0)


def test_empty_prediction_scores_zero_and_misses_table(score_tables):
    assert score_tables(names=(*MAIN_SCORES, "missed")) == (0, 0, 0, 0, 0, 1)


def test_misread_number_is_wrong_and_unresolved_number_is_only_not_found(score_tables):
    assert score_tables([*EXPECTED[:2], ["South", "30", "48"]]) == (0.8333, 0, 0.75, 250, 0)
    assert score_tables([*EXPECTED[:2], ["South", "30", "48?"]]) == (0.9091, 0, 0.75, 0, 0)


def test_number_in_another_column_is_wrong(score_tables):
    assert score_tables([*EXPECTED[:2], ["South", "40", ""]])[2:4] == (0.5, 333.3)


def test_unmatched_table_is_spurious_and_its_cells_are_wrong(score_tables):
    names = (*MAIN_SCORES, "wrong_all")
    assert score_tables(EXPECTED, [["Page", "7"]], names=names) == (0.96, 1, 1, 0, 1, 181.8)


def test_fact_requires_row_label_and_column_header(score_tables):
    rows = [["Region", "Q1", "Q2?"], ["North", "10", "20"], ["Sooth", "30", "40"]]
    assert score_tables(rows, names=("found", "facts", "found_all")) == (1, 0.25, 0.7778)


def test_normalization_ignores_form_but_keeps_signs():
    assert normalize_text("Net Loss ..... −1 200") == "netloss-1200"
    assert normalize_text("'-a") == "-a"


def test_calibration_compares_confidence_with_share_of_correct_cells(tmp_path):
    predictions = {
        "exact": (EXPECTED, 1.0),
        "withheld": ([*EXPECTED[:2], ["South", "30", "40?"]], 1.0),
        "withheld_misread": ([*EXPECTED[:2], ["South", "30", "48?"]], 1.0),
        "misread": ([*EXPECTED[:2], ["South", "30", "48"]], 0.2),
    }
    files = []
    for name, (rows, confidence) in predictions.items():
        write_document(tmp_path, name, [rows])
        files.append({"file": f"{name}.pdf", "tables": [{"table": 1, "confidence": confidence}]})
    bins = group_outcomes(collect_outcomes(tmp_path, tmp_path, files))
    assert list(bins) == [(0, 0.5), (0.99, 1)]
    assert bins[0, 0.5] == pytest.approx((1, 0.2, 8 / 9, 0, 1000 / 9))
    assert bins[0.99, 1] == pytest.approx((3, 1, 26 / 27, 2 / 3, 0))
    assert compute_calibration_error(list(bins.values())) == pytest.approx(0.2)


def test_figures_replace_only_marked_text():
    scores = {"found": 0.9876, "wrong": 1.26}
    results = {
        "accuracy": {
            "pmc/liteparse": dict.fromkeys(("f1", "facts", "found_all", "wrong_all"), 0.5) | scores
        }
    }
    text = "before\n<!-- figure: headline -->\nold\n<!-- end figure -->\nafter"
    lines = replace_figures(text, render_figures(results)).splitlines()
    assert (lines[0], lines[-1]) == ("before", "after")
    assert "old" not in lines
    assert "| journal articles | – | – | .988 / 1.3 |" in lines


def test_benchmarks_page_has_markers_for_its_figures():
    figures = {name: f"<{name}>" for name in render_figures({})}
    text = replace_figures(DOCUMENTS[-1].read_text(encoding="utf-8"), figures)
    assert [name for name, body in figures.items() if body not in text] == ["headline"]
