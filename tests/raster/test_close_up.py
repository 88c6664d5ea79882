"""The rounds of OCR on a raster page, with scripted engines."""

import json

import pytest
from scanning import render_table, save_image, simulate_scan

import pdfexorcist

ROWS = [
    ["Highland plot", "2024", "2025"],
    ["Highland plot", "6820", "3905"],
    ["Highland plot", "8", "3905"],
    ["Highland plot", "6820", "3905"],
]


@pytest.fixture
def read_scan(install, tmp_path, monkeypatch):
    """Reads a scan, given each engine's readings of its single digit. Returns the calls too."""
    names = "left", "right", "lines", "third", "unpositioned"
    install(**{name: f"fake_ocr_engines:{name.title()}" for name in names})
    monkeypatch.setenv("PDFEXORCIST_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("FAKE_OCR_SCRIPT", str(script := tmp_path / "script.json"))
    monkeypatch.setenv("FAKE_TRACE", str(trace := tmp_path / "trace"))
    path = save_image(tmp_path / "scan.png", simulate_scan(render_table(ROWS)))

    def read_scan(texts, **options):
        script.write_text(json.dumps(texts))
        trace.write_text("")
        result = pdfexorcist.read(path, engines=list(texts), jobs=1, **options)
        return result, trace.read_text().splitlines()

    return read_scan


def select_digit(frame, *columns):
    return sorted(frame.filter(row=2, col=1).select(*columns).rows())


def test_close_up_replaces_page_reading_and_both_stay_in_evidence(read_scan):
    result, _ = read_scan({"left": ["8", "8"], "right": ["3", "8"]})
    assert select_digit(result.cells, "value", "status") == [("8", "verified")]
    assert select_digit(result.readings, "engine", "value", "replaced") == [
        ("left", "8", False),
        ("left", "8", True),
        ("right", "3", True),
        ("right", "8", False),
    ]


def test_replaced_reading_has_no_vote_and_is_not_retried(read_scan):
    result, calls = read_scan({"left": ["8", "3"], "right": ["3", "8"]})
    assert select_digit(result.cells, "value", "reason") == [(None, "the engines tie")]
    assert calls[calls.index("right page 12") + 1 :] == ["left close 1", "right close 1"]


def test_tie_breaker_reads_only_the_disputed_cell_and_decides_it(read_scan):
    result, calls = read_scan({"left": ["8", "8"], "right": ["3", "3"], "third": ["8"]})
    assert select_digit(result.cells, "value", "sources", "dissent") == [
        ("8", "left, third", "right: 3")
    ]
    assert calls[calls.index("right page 12") + 1 :] == ["third page 1"]


def test_primary_engine_is_chosen_by_capability_and_not_by_name(read_scan):
    _, calls = read_scan({"left": ["8", "8"], "lines": ["8", "8"]})
    assert [call for call in calls if "page" in call] == ["lines page 12", "left page 12"]


@pytest.mark.parametrize(
    ("close_up", "expected"), [("8", ("8", None)), ("", (None, "no engine read it"))]
)
def test_unread_digit_gets_close_up_and_keeps_its_cell(read_scan, close_up, expected):
    result, _ = read_scan({"left": ["", close_up], "right": ["", close_up]})
    assert select_digit(result.cells, "value", "reason") == [expected]


def test_confusable_is_corrected_after_the_vote_and_readings_stay_raw(read_scan):
    result, _ = read_scan({"left": ["0", "0"], "right": ["O", "O"]})
    ((value, correction),) = select_digit(result.cells, "value", "correction")
    assert value == "0"
    assert "same shape" in correction
    assert select_digit(result.readings, "engine", "value") == [("left", "0"), ("right", "O")]


def test_engine_without_positions_is_called_once_and_votes(read_scan):
    result, calls = read_scan({"left": ["8", "8"], "unpositioned": ["8"]}, cache=False)
    assert select_digit(result.cells, "value", "sources") == [("8", "left, unpositioned")]
    assert sum(call.startswith("unpositioned") for call in calls) == 1


def test_next_engine_becomes_primary_when_the_first_fails(read_scan):
    result, _ = read_scan({"left": None, "right": ["8", "8"], "unpositioned": ["8"]})
    assert select_digit(result.cells, "sources") == [("right, unpositioned",)]
    assert [problem.engine for problem in result.report.problems] == ["left"]


def test_second_run_calls_no_engine_unless_a_setting_changed(read_scan):
    texts = {"left": ["8", "8"], "right": ["3", "8"]}
    first, calls = read_scan(texts)
    second, cached_calls = read_scan(texts)
    assert second.cells.equals(first.cells)
    assert not cached_calls
    assert read_scan(texts, cache=False)[1] == read_scan(texts, lang=["de"])[1] == calls


def test_error_names_the_cause_when_every_engine_fails(read_scan):
    with pytest.raises(pdfexorcist.TooFewEnginesError, match="it has no model"):
        read_scan({"left": None, "right": None})
