"""Glyphs whose declared boxes differ from their outlines."""

import pytest
from pypdf.generic import ArrayObject, DecodedStreamObject, FloatObject, NameObject, NumberObject
from tampered_pdfs import (
    ROWS,
    STYLES,
    TARGET,
    VALUE,
    Style,
    build_dictionary,
    create_tampered_pdf,
    edit_pdf,
    parse_first_page,
    read_checked_rows,
    remap_fonts,
)


def test_font_with_very_tall_lines_keeps_its_size(tmp_path):
    with create_tampered_pdf(path := tmp_path / "t.pdf", STYLES[3], ROWS):
        pass
    with edit_pdf(path) as writer:
        for font in writer.pages[0]["/Resources"]["/Font"].values():
            font.get_object().get("/FontDescriptor", build_dictionary()).get_object().update(
                build_dictionary(
                    Ascent=NumberObject(3117),
                    Descent=NumberObject(-2463),
                    FontBBox=ArrayObject(map(NumberObject, (-1475, -2463, 2868, 3117))),
                )
            )
    assert {token.size for token in parse_first_page(path).layout.tokens} == {STYLES[3].size}
    assert read_checked_rows(path) == ROWS


def test_tab_without_outline_is_a_space(tmp_path):
    with create_tampered_pdf(path := tmp_path / "t.pdf") as cell:
        cell.draw_text(f"{VALUE} ")
    remap_fonts(path, {" ": "\t"})
    assert read_checked_rows(path) == ROWS


@pytest.mark.parametrize("rotated", [False, True])
def test_hanging_glyph_is_in_the_row_of_its_outline(tmp_path, rotated):
    with create_tampered_pdf(
        path := tmp_path / "t.pdf", Style(rules="none", rotated=rotated)
    ) as cell:
        cell.canvas.setFont("Courier", 10)
        cell.canvas.drawString(cell.left, cell.baseline + 9, "~")
    root = DecodedStreamObject()
    root.set_data(b"80 0 5 -96 80 4 d1 4 w 7 -50 m 35 -94 l 78 2 l S")
    with edit_pdf(path) as writer:
        writer.pages[0]["/Resources"]["/Font"][NameObject("/F2")] = writer._add_object(
            build_dictionary(
                Type=NameObject("/Font"),
                Subtype=NameObject("/Type3"),
                FontBBox=ArrayObject(map(NumberObject, (0, -96, 80, 4))),
                FontMatrix=ArrayObject(map(FloatObject, (0.01, 0, 0, 0.01, 0, 0))),
                CharProcs=build_dictionary(radical=writer._add_object(root)),
                Encoding=build_dictionary(
                    Differences=ArrayObject([NumberObject(126), NameObject("/radical")])
                ),
                FirstChar=NumberObject(126),
                LastChar=NumberObject(126),
                Widths=ArrayObject([NumberObject(80)]),
            )
        )
    remap_fonts(path, {"~": "√"})
    positions = {
        token.text: token.box.centre[not rotated] for token in parse_first_page(path).layout.tokens
    }
    assert positions["√"] == pytest.approx(positions[ROWS[TARGET[0]][0]], abs=3)
