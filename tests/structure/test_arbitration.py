"""The vote on structure: selection, withholding, coverage and the trace."""

from dataclasses import replace

import numpy as np
import pytest
from pdfs import SALES
from structure.pages import PROSE, get_spans, get_texts

from pdfexorcist import Box, TableOpinion
from pdfexorcist.analysis.structure import finder
from pdfexorcist.analysis.structure.arbitration import arbiter, proposals, selection
from pdfexorcist.analysis.structure.finder import detect_structure

SALES_OPINION = TableOpinion(
    box=Box(60, 88, 410, 184), columns=[200, 280, 350], rows=[104, 120, 136, 152, 168]
)


@pytest.fixture
def sales(draw):
    with draw() as page:
        page.draw_rows(100, SALES)
        page.draw_lines(72, 260, PROSE)
    return page.layout


def override_scores(monkeypatch, change):
    """Call `change(candidate)` on each candidate after the arbiter has scored it."""

    def score_and_change(prediction, candidates):
        arbiter.score_candidates(prediction, candidates)
        for candidate in candidates:
            change(candidate)

    monkeypatch.setattr(finder, "score_candidates", score_and_change)


def test_plain_table_is_confirmed_by_two_sources(sales):
    structure = detect_structure(sales)
    (grid,) = structure.grids
    assert get_texts(grid) == SALES
    assert len(grid.sources) >= 2
    assert grid.confidence > 0.95
    assert (grid.header_rows, grid.alternatives) == (1, ())
    assert structure.possible_tables == structure.open_regions == ()


def test_prose_is_neither_a_table_nor_reported(draw):
    with draw() as page:
        page.draw_lines(
            72, 100, [*PROSE, "Traffic rose from 1,204 calls in 2023 to 1,310 in 2024."]
        )
    structure = detect_structure(page.layout)
    assert structure.grids == structure.possible_tables == ()


def test_wrong_plugin_hypothesis_loses_and_is_traced(sales):
    merged = replace(SALES_OPINION, columns=[200])
    structure = detect_structure(sales, opinions={"acme": [merged]}, explain=True)
    assert [get_texts(grid) for grid in structure.grids] == [SALES]
    assert not any(cell.ambiguity for cell in structure.grids[0].cells)
    (loser,) = (each for each in structure.trace if "acme" in each.grid.sources)
    (winner,) = (each for each in structure.trace if each.is_chosen)
    assert (loser.is_chosen, loser.grid.n_cols) == (False, 2)
    assert loser.gain < winner.gain


def test_plugin_hypothesis_wins_when_no_recogniser_has_the_grid(sales, monkeypatch):
    monkeypatch.setattr(proposals, "find_regions", lambda *_: [])
    monkeypatch.setattr(proposals, "find_table_regions", lambda *_: [])
    monkeypatch.setattr(proposals.content_stream, "propose_tables", lambda _: [])
    assert detect_structure(sales).grids == ()
    (grid,) = detect_structure(sales, opinions={"acme": [SALES_OPINION]}).grids
    assert get_texts(grid) == SALES
    assert "acme" in grid.sources


def test_improbable_cell_is_withheld_and_the_runner_up_is_kept(sales, monkeypatch):
    def doubt_one_cell(candidate):
        if candidate.shape == (6, 4):
            candidate.scores[6, arbiter.POSITION] = 0.3

    override_scores(monkeypatch, doubt_one_cell)
    merged = replace(SALES_OPINION, columns=[200])
    (grid,) = detect_structure(sales, opinions={"acme": [merged]}).grids
    assert {cell.text: cell.ambiguity for cell in grid.cells if cell.ambiguity} == {
        "1,310": "opinions on the grid differ about its column"
    }
    assert any("acme" in other.sources for other in grid.alternatives)


def test_rejected_table_is_reported_with_an_area_that_reads_it(sales, monkeypatch):
    monkeypatch.setattr(finder, "select_candidates", lambda _: [])
    structure = detect_structure(sales)
    assert structure.grids == ()
    assert structure.open_regions == structure.possible_tables
    (grid,) = detect_structure(sales, area=structure.possible_tables).grids
    assert get_texts(grid) == SALES


def test_low_confidence_opens_the_region_to_slow_recognisers(sales, monkeypatch):
    override_scores(monkeypatch, lambda candidate: candidate.scores.fill(0.7))
    structure = detect_structure(sales)
    assert structure.open_regions == (structure.grids[0].box,)


def test_two_tables_beat_one_hypothesis_that_overlaps_both():
    class Stub:
        def __init__(self, nodes, probability):
            self.members = np.isin(np.arange(10), nodes)
            self.node_cells = np.where(self.members, 0, -1)
            self.spans = np.zeros((1, 4), int)
            self.sources = ("learned",)
            self.scores = np.full((1, 4), probability)

    upper, lower, both = Stub(range(5), 0.95), Stub(range(5, 10), 0.95), Stub(range(10), 0.9)
    assert set(selection.select_candidates([both, upper, lower])) == {upper, lower}
    assert selection.select_candidates([Stub(range(10), 0.2)]) == []


def test_rulings_keep_a_flush_left_minus_with_its_number(draw):
    rows = [
        ["Account", "Budget", "Actual"],
        *([name, "4,120.50", "3,918.25"] for name in ("Rent", "Fuel", "Post", "Wages", "Fees")),
    ]
    with draw() as page:
        page.draw_rows(100, rows, xs=(72, 296, 396))
        page.draw_lattice([68, 200, 300, 400], range(88, 185, 16))
        page.draw_text(203, 132, "-")
        page.draw_text(303, 164, "-")
    rows[2][1], rows[4][2] = "- 4,120.50", "- 3,918.25"
    assert page.extract_tables() == [rows]


def test_fully_ruled_table_of_prose_is_found(draw):
    terms = ["Berth", "Draught", "Pilotage"]
    with draw() as page:
        page.draw_rows(100, [["Term", "Meaning"]], xs=(72, 164), align="left")
        for index, term in enumerate(terms):
            page.draw_text(72, 118 + 54 * index, term)
            page.draw_lines(164, 118 + 54 * index, PROSE)
        page.draw_lattice([68, 160, 490], [88, 106, 160, 214, 268])
    assert page.extract_tables() == [[["Term", "Meaning"], *([t, " ".join(PROSE)] for t in terms)]]


def test_widely_spaced_dot_leaders_are_not_cells(draw):
    names = ["Alder", "Birch and beech", "Cedar", "Douglas fir", "Elm"]
    rows = [["Species", "Felled", "Planted"], *([name, "1,204", "987"] for name in names)]
    with draw() as page:
        page.draw_rows(100, rows, xs=(72, 330, 400), pitch=12, font="Courier")
        for index, name in enumerate(names, 1):
            for x in range(264, 80 + 6 * len(name), -18):
                page.draw_text(x, 100 + 12 * index, ".", font="Courier")
    assert page.extract_tables() == [rows]


def draw_grouped_header(page):
    page.draw_text(277, 100, "Spring season", "centre")
    page.draw_text(417, 100, "Autumn season", "centre")
    rows = [["District", "Sown", "Harvested", "Stored", "Sold"]]
    rows += [[row[0], *row[1:], row[1]] for row in SALES[1:]]
    page.draw_rows(116, rows, xs=(72, 260, 330, 400, 470))


def get_stub_position(page):
    (grid,) = page.detect_grids()
    return next((cell.row, cell.row_span) for cell in grid.cells if cell.text == "District")


def test_unruled_stub_header_stays_in_the_row_where_it_is_printed(draw):
    with draw() as page:
        draw_grouped_header(page)
    assert get_stub_position(page) == (1, 1)


def test_boxed_stub_header_spans_its_box(draw):
    with draw() as page:
        draw_grouped_header(page)
        page.draw_lattice([68, 200, 334, 474], [88, 120])
        page.draw_lattice([200, 264, 334, 404, 474], [104, 120])
        page.draw_lattice([68, 200, 264, 334, 404, 474], range(120, 201, 16))
    assert get_stub_position(page) == (0, 2)


def test_run_of_hyphens_in_a_row_is_a_placeholder(draw):
    rows = [list(row) for row in SALES]
    rows[2][2] = "-------"
    with draw() as page:
        page.draw_rows(100, rows)
    assert page.extract_tables() == [rows]


def test_wrapped_header_is_one_row(draw):
    with draw() as page:
        page.draw_rows(89, [["", "Early", "Late", "Total"]])
        page.draw_rows(100, [["Region", "sowing", "sowing", "holdings"], *SALES[1:]])
    header = ["Region", "Early sowing", "Late sowing", "Total holdings"]
    assert page.extract_tables() == [[header, *SALES[1:]]]


def test_first_body_row_of_words_is_not_a_header(draw):
    with draw() as page:
        page.draw_rows(100, [SALES[0], ["Coast", "pending", "pending", "closed"], *SALES[1:]])
    assert page.detect_grids()[0].header_rows == 1


def test_one_box_around_all_row_labels_does_not_make_them_one_cell(draw):
    with draw() as page:
        page.draw_rows(100, SALES)
        page.draw_lattice([68, 200], [88, 104, 184])
        page.draw_lattice([200, 280, 350, 410], range(88, 185, 16))
    assert page.extract_tables() == [SALES]


def test_schedule_without_a_header_is_found(draw):
    rows = [["2028", "81"], ["2029", "71"], ["2030", "44"], ["2031", "41"], ["Thereafter", "306"]]
    with draw() as page:
        page.draw_lines(72, 100, [*PROSE, "Expected payments are as follows (in millions):"])
        page.draw_rows(170, rows, xs=(72, 300), pitch=14)
    assert page.extract_tables() == [rows]


def test_group_header_spans_the_ruling_below_it(draw):
    rows = [["District", "Sown", "Cut", "Stored", "Sold"], *([*row, row[1]] for row in SALES[1:])]
    with draw() as page:
        page.draw_text(236, 100, "Spring")
        page.draw_text(446, 100, "Fall")
        page.draw_horizontal_ruling(104, 230, 402)
        page.draw_rows(116, rows, xs=(72, 260, 330, 400, 470))
    assert get_spans(page.detect_grids()[0])["Spring"] == (1, 3)


def test_hanging_note_is_no_table_whoever_proposes_it(draw):
    with draw() as page:
        page.draw_rows(100, [["Notes:", "Figures are rounded"]], xs=(72, 160), align="left")
        page.draw_lines(72, 200, PROSE)
    opinion = TableOpinion(box=Box(68, 88, 300, 106), columns=[150], rows=[])
    assert detect_structure(page.layout, opinions={"acme": [opinion]}, explain=True).trace == ()
