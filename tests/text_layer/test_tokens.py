"""Grouping of glyphs into tokens."""

import pytest

from pdfexorcist.analysis.structure.alignment.grid.conversion import join_words
from pdfexorcist.analysis.structure.oriented_page import OrientedPage
from pdfexorcist.analysis.text_layer.tokens import tokenize
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.glyph_table import GlyphTable
from pdfexorcist.model.layout import Layout
from pdfexorcist.model.parsed_page import Glyph


def build_glyphs(text, x=0.0, baseline=100.0, size=10.0):
    """Return glyphs of half an em each, from left to right."""
    half, top = size / 2, baseline - 0.75 * size
    boxes = (Box(x + half * n, top, x + half * (n + 1), top + size) for n in range(len(text)))
    return [
        Glyph(c, box, size, 0, "F", False, False, 0)
        for c, box in zip(text, boxes, strict=True)
        if c != " "
    ]


def get_token_texts(*runs):
    glyphs = GlyphTable.from_glyphs([glyph for run in runs for glyph in run])
    return [token.text for token in tokenize(glyphs)]


def test_superscript_drawn_last_joins_its_token():
    mark = build_glyphs("2", x=25, baseline=96, size=6)
    assert get_token_texts(build_glyphs("24.91"), mark) == ["24.91²"]
    assert get_token_texts(build_glyphs("24.91"), build_glyphs("other", baseline=140), mark) == [
        "24.91²",
        "other",
    ]


def test_stacked_scripts_join_their_token():
    limits = build_glyphs("+1200", 10, 96, 7), build_glyphs("-1400", 10, 103, 7)
    assert get_token_texts(build_glyphs("85"), *limits) == ["85⁺¹²⁰⁰₋₁₄₀₀"]


def test_separate_accent_is_composed():
    assert get_token_texts(
        build_glyphs("caf"), build_glyphs("´", x=15), build_glyphs("e", x=15)
    ) == ["café"]


def test_overhang_of_f_does_not_hide_a_space():
    assert get_token_texts(build_glyphs("of"), build_glyphs("mice", x=11)) == ["of", "mice"]
    assert get_token_texts(build_glyphs("on"), build_glyphs("ly", x=11)) == ["only"]


def test_right_to_left_text_is_in_logical_order():
    printed = build_glyphs("םולש 47")  # in visual order, with gaps of a third of an em
    printed[-2:] = build_glyphs("47", x=23)
    tokens = tokenize(GlyphTable.from_glyphs(printed))
    (phrase,) = OrientedPage(Layout(width=200, height=200, tokens=tokens)).phrases
    assert join_words([phrase]).text == "47 שלום"


@pytest.mark.parametrize("ligature", ["ال", "لا"], ids=["two characters", "presentation form"])
def test_arabic_ligature_is_in_logical_order(ligature):
    """PDFium reverses the characters that a font maps one glyph to, unless it decomposed them."""
    last, middle, first = build_glyphs("مxس")
    pair = [middle._replace(text=char) for char in ligature]
    assert get_token_texts([first, *pair, last]) == ["سلام"]
