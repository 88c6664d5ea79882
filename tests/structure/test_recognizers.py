"""The lattice and content-stream recognisers, and the conversion of plugin opinions."""

from dataclasses import replace

import pytest

from pdfexorcist import Box, TableOpinion
from pdfexorcist.analysis.structure.oriented_page import OrientedPage
from pdfexorcist.analysis.structure.recognizers import content_stream, lattice
from pdfexorcist.analysis.structure.recognizers.plugin import convert_opinion
from pdfexorcist.model.layout import Fill, Layout, Ruling, Token

XS = (50, 150, 250, 350)
YS = (100, 140, 180, 220)
ROWS = [
    ["Region", "Units", "Remark"],
    ["North", "12", "Sold out\nin spring"],
    ["South", "34", "Open"],
]
EXPECTED = {
    (row, col, 1, 1): text.replace("\n", " ")
    for row, texts in enumerate(ROWS)
    for col, text in enumerate(texts)
}


def create_tokens(text, x, top):
    tokens = []
    for line_index, line in enumerate(text.split("\n")):
        left, line_top = x, top + 12 * line_index
        for word in line.split():
            tokens.append(Token(word, Box(left, line_top, left + 5 * len(word), line_top + 10), 10))
            left += 5 * len(word) + 2.5
    return tokens


def create_layout(rows=ROWS, ruled_xs=XS, ruled_ys=YS):
    tokens = [
        token
        for texts, y in zip(rows, YS, strict=False)
        for text, x in zip(texts, XS, strict=False)
        for token in create_tokens(text, x + 4, y + 2)
    ]
    rulings = [Ruling(Box(x, YS[0], x + 0.5, YS[-1])) for x in ruled_xs]
    rulings += [Ruling(Box(XS[0], y, XS[-1], y + 0.5)) for y in ruled_ys]
    return Layout(width=600, height=800, tokens=tuple(tokens), rulings=tuple(rulings))


def get_cells(layout, hypothesis):
    return {
        cell[:4]: " ".join(layout.tokens[index].text for index in sorted(cell.tokens))
        for cell in hypothesis.cells
    }


def propose_cells(recognizer, layout, turn=0):
    hypotheses = recognizer.propose_tables(OrientedPage(layout, turn))
    return [get_cells(layout, hypothesis) for hypothesis in hypotheses]


def rotate_layout(layout, turn):
    return replace(
        layout,
        tokens=tuple(
            token._replace(box=token.box.rotate(turn), turn=turn) for token in layout.tokens
        ),
        rulings=tuple(Ruling(box.rotate(turn)) for (box,) in layout.rulings),
    )


@pytest.mark.parametrize("turn", range(4))
@pytest.mark.parametrize("recognizer", [lattice, content_stream])
def test_wrapped_cell_is_one_cell(recognizer, turn):
    assert propose_cells(recognizer, rotate_layout(create_layout(), turn), turn) == [EXPECTED]


def test_lattice_closes_open_sides():
    assert propose_cells(lattice, create_layout(ruled_xs=XS[1:-1])) == [EXPECTED]


def test_lattice_reads_the_edges_of_fills():
    fills = [Fill(Box(x, y, x + 99, y + 39), (220, 220, 220)) for x in XS[:-1] for y in YS[:-1]]
    layout = replace(create_layout(), rulings=(), fills=tuple(fills))
    assert propose_cells(lattice, layout) == [EXPECTED]


def test_lattice_ignores_a_highlight_inside_a_ruled_cell():
    layout = replace(create_layout(), fills=(Fill(Box(150, 140, 190, 160), (255, 255, 0)),))
    assert propose_cells(lattice, layout) == [EXPECTED]


def test_lattice_spans_a_missing_ruling():
    layout = create_layout([["Region", "Sales", ""], *ROWS[1:]], ruled_xs=(50, 150, 350))
    layout = replace(layout, rulings=(*layout.rulings, Ruling(Box(250, 140, 250.5, 220))))
    [cells] = propose_cells(lattice, layout)
    assert cells[0, 1, 1, 2] == "Sales"


def test_lattice_splits_a_run_of_aligned_rows():
    rows = [["Region", "Units", "Price"], ["North\nEast\nWest", "1\n2\n3", "4\n5\n6"], ROWS[2]]
    [cells] = propose_cells(lattice, create_layout(rows))
    assert [cells[2, col, 1, 1] for col in range(3)] == ["East", "2", "5"]
    assert cells[4, 0, 1, 1] == "South"


@pytest.mark.parametrize("amounts", [["1,234,567.\n89", "5"], ["-\n1,234.50", "-\n6,789.00"]])
def test_lattice_keeps_a_wrapped_amount_in_one_cell(amounts):
    [cells] = propose_cells(lattice, create_layout([ROWS[0], ["North", *amounts], ROWS[2]]))
    assert cells[1, 1, 1, 1] == amounts[0].replace("\n", " ")
    assert cells[2, 0, 1, 1] == "South"


def test_lattice_splits_an_unruled_column_of_values():
    rows = [["North", "1", "4"], ["East", "2", "5"], ["West", "3", "6"]]
    [cells] = propose_cells(lattice, create_layout(rows, ruled_xs=(50, 150, 350)))
    assert cells == {(r, c, 1, 1): text for r, row in enumerate(rows) for c, text in enumerate(row)}


def test_lattice_omits_a_note_inside_the_frame():
    layout = create_layout([*ROWS[:2], ["Source: a survey"]], ruled_xs=(50, 350))
    dividers = [Ruling(Box(x, 100, x + 0.5, 180)) for x in (150, 250)]
    [cells] = propose_cells(lattice, replace(layout, rulings=(*layout.rulings, *dividers)))
    assert cells == {position: text for position, text in EXPECTED.items() if position[0] < 2}


@pytest.mark.parametrize("ruled_xs", [(), (50, 350), (50, 150, 350)])
def test_lattice_abstains_if_rulings_do_not_define_the_columns(ruled_xs):
    rows = [["North", "Open", "Rail"], ["East", "Shut", "Road"], ["West", "Open", "Road"]]
    assert propose_cells(lattice, create_layout(rows, ruled_xs=ruled_xs)) == []


def test_content_stream_needs_no_rulings():
    assert propose_cells(content_stream, create_layout(ROWS, (), ())) == [EXPECTED]


def test_content_stream_abstains_on_two_columns_of_prose():
    paragraph = "\n".join(["words that run on"] * 6)
    assert propose_cells(content_stream, create_layout([[paragraph, "", paragraph]], (), ())) == []


@pytest.mark.parametrize("turn", range(4))
def test_opinion_is_converted_in_the_upright_frame(turn):
    layout = rotate_layout(create_layout(), turn)
    corners = [Box(x, y, x, y).rotate(turn) for x, y in zip(XS[1:-1], YS[1:-1], strict=True)]
    opinion = TableOpinion(
        box=Box(XS[0], YS[0], XS[-1], YS[-1]).rotate(turn),
        columns=[corner.x0 for corner in corners],
        rows=[corner.top for corner in corners],
    )
    hypothesis = convert_opinion(layout, opinion, "engine", turn)
    assert get_cells(layout, hypothesis) == EXPECTED
