"""Word alignment on a synthetic page, where every glyph is 5 points wide and 10 high."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pdfexorcist import Box, Word
from pdfexorcist.consensus.alignment.glyph_index import build_glyph_index
from pdfexorcist.consensus.alignment.words import align_words
from pdfexorcist.model.box_arrays import get_centres, to_box_array
from pdfexorcist.model.glyph_table import GlyphTable
from pdfexorcist.model.grid import Grid, GridCell
from pdfexorcist.model.layout import Layout, Token
from pdfexorcist.model.parsed_page import SLANTED, Glyph, ParsedPage


def make_word(text, start, length=None, line=0):
    end = start + (length or len(text))
    return Word(text, Box(5.0 * start, 12.0 * line, 5.0 * end, 12.0 * line + 10))


def make_glyphs(text, start, turn=0, line=0):
    return [
        Glyph(char, make_word(char, start + i, line=line).box, 10, turn, "", False, False, 0)
        for i, char in enumerate(text)
    ]


def build_index(*lines, hidden=(), watermark=()):
    """Index lines such as "North  |12 ". The glyph of a superscript is a plain digit."""
    glyphs, tokens, cells = [], [], []
    for row, line in enumerate(lines):
        start = 0
        for col, cell_text in enumerate(line.split("|")):
            members, offset = [], start
            for text in cell_text.split(" "):
                if text:
                    indexes = tuple(range(len(glyphs), len(glyphs) + len(text)))
                    glyphs += make_glyphs(text.replace("²", "2"), offset, line=row)
                    members += [len(tokens)] * (set(text) != {"."})
                    box = make_word(text, offset, line=row).box
                    tokens.append(Token(text, box, 10, glyphs=indexes, chars=tuple(text)))
                offset += len(text) + 1
            spaces = tuple(i > 0 for i in range(len(members)))
            printed = " ".join(tokens[member].text for member in members)
            box = make_word(cell_text, start, line=row).box
            cells.append(GridCell(row, col, 1, 1, box, tuple(members), spaces, printed))
            start += len(cell_text)
    grid = Grid(box=Box(0, 0, 200, 40), cells=tuple(cells), n_rows=1, n_cols=2, header_rows=0)
    page = ParsedPage(
        number=1,
        kind="text",
        rotation=0,
        glyphs=GlyphTable.from_glyphs([*glyphs, *watermark]),
        hidden=GlyphTable.from_glyphs(hidden),
        layout=Layout(width=200, height=40, tokens=tuple(tokens)),
    )
    return build_glyph_index(page, [grid])


def get_texts_by_position(index, *words):
    return {(cell_id.row, cell_id.col): text for cell_id, text in align_words(words, index).items()}


def get_cell_texts(index, *words):
    return [text for _, text in sorted(align_words(words, index).items())]


@settings(derandomize=True, max_examples=80, database=None)
@given(st.sets(st.integers(1, 23)), st.randoms(use_true_random=False))
def test_word_boundaries_and_order_do_not_matter(cuts, random):
    line = "New York |100 100|24.91²"
    flat = line.replace("|", "").replace("²", "2")
    edges = sorted({0, len(flat), *(cut for cut in cuts if cut < len(flat))})
    words = [make_word(flat[a:b], a) for a, b in zip(edges, edges[1:], strict=False)]  # noqa: RUF007
    random.shuffle(words)
    assert get_cell_texts(build_index(line), *words) == ["New York", "100 100", "24.91²"]


@pytest.mark.parametrize(
    "reading", ["1,284", "1,240", "1204", "-1,204", "1.204", "1,2044", "xxxxx"]
)
def test_misreading_stays_in_its_cell(reading):
    index = build_index("North | 1,204 |77")
    words = make_word("North", 0), make_word(reading, 7, 5), make_word("77", 13)
    assert get_cell_texts(index, *words) == ["North", reading, "77"]


def test_dropped_digit_is_not_taken_from_next_cell():
    assert get_cell_texts(build_index("100 |201"), make_word("10 201", 0, 7)) == ["10", "201"]


@pytest.mark.parametrize(
    ("printed", "reading"),
    [
        ("ﬁne", "fine"),
        ("fine", "ﬁne"),
        ("café", "caf´e"),
        ("co-", "co\u00ad"),
        ("𝜎µ", "σμ"),
        ("שלום", "םולש"),
    ],
)
def test_equivalent_spellings_match_glyphs(printed, reading):
    assert get_cell_texts(build_index(f"{printed} |1"), make_word(reading, 0, len(printed))) == [
        printed
    ]


def test_dot_leaders_are_dropped_with_or_without_glyphs():
    assert get_cell_texts(
        build_index("Tax .... |5"), make_word("Tax....", 0, 8), make_word("5", 9)
    ) == ["Tax", "5"]
    assert get_cell_texts(
        build_index("Tax      |5"), make_word("Tax.....", 0), make_word("5", 9)
    ) == ["Tax", "5"]


def test_duplicated_text_is_read_once():
    words = make_word("Total", 0), make_word("Total", 0), make_word("To", 0), make_word("55", 6)
    assert get_cell_texts(build_index("Total |55"), *words) == ["Total", "55"]


@pytest.mark.parametrize(
    "words",
    [
        [make_word("5,678", 2), make_word("1,234", 2)],
        [make_word("15,,263748", 2, 5)],
        [make_word("1,2345,678", 2, 5)],
        [make_word("5,678", 2), make_word("QRSTU", 2)],
    ],
)
def test_hidden_text_under_value_is_in_no_reading(words):
    assert get_cell_texts(build_index("a |5,678", hidden=make_glyphs("1,234", 2)), *words) == [
        "5,678"
    ]


def test_watermark_is_in_no_cell():
    index = build_index("a |5678", watermark=make_glyphs("D", 3, SLANTED))
    assert get_cell_texts(index, make_word("56D78", 2, 4)) == ["5678"]


def test_tall_box_matches_its_own_line():
    tall = Word("1", Box(10, -8, 15, 42))
    index = build_index("a |11", "b |12", "c |13")
    assert get_texts_by_position(index, tall) == {(1, 1): "1"}


def test_text_without_glyphs_is_assigned_to_cell_under_it():
    assert get_texts_by_position(build_index("a |    |b"), make_word("9", 4)) == {(0, 1): "9"}


def test_each_of_many_equal_words_finds_its_own_token():
    index = build_index(*["0 |0 |0 |0 "] * 12)
    centres = get_centres(
        to_box_array(make_word("0", 2 * col, line=row).box for row in range(12) for col in range(4))
    )
    for shift in (-4, 0, 4):  # some of the words move to the next band of the index
        assert index.find_tokens(["0"] * 48, centres + shift).tolist() == list(range(48))
    assert index.find_tokens(["0", "1"], centres[:2] - [(0, 5), (0, 0)]).tolist() == [-1, -1]
