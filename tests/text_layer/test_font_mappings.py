"""Comparison of a font's Unicode mapping with its glyph shapes."""

import string

import numpy as np
import pytest
from PIL import Image, ImageDraw
from pypdf.generic import ArrayObject, DecodedStreamObject, FloatObject, NameObject, NumberObject
from tampered_pdfs import (
    ROWS,
    STYLES,
    VALUE,
    build_dictionary,
    create_tampered_pdf,
    edit_pdf,
    read_checked_rows,
    remap_fonts,
    replace_target,
)

from pdfexorcist.analysis.text_layer.render_check import homoglyphs
from pdfexorcist.analysis.text_layer.render_check.glyph_classifier import (
    CLASSES,
    TILE_ORIGIN_PX,
    TILE_SIDE_PX,
    classify_glyphs,
)
from pdfexorcist.model.render_finding import MISMAPPED, UNCONFIRMED_OCR, UNMAPPED

for_each_style = pytest.mark.parametrize("style", STYLES, ids=str)
DIGITS = string.digits


def withhold_cells_containing(rows, chars, finding=MISMAPPED):
    return [[finding if set(text) & set(chars) else text for text in row] for row in rows]


def read_remapped_rows(path, style, changes, rows=ROWS):
    with create_tampered_pdf(path, style, rows):
        pass
    remap_fonts(path, changes)
    return read_checked_rows(path)


@for_each_style
@pytest.mark.parametrize("pair", ["17", "38", "69", "08", "56", "27", "49"])
def test_only_swapped_digits_are_withheld(tmp_path, style, pair):
    changes = dict(zip(pair, reversed(pair), strict=True))
    assert read_remapped_rows(tmp_path / "t.pdf", style, changes) == withhold_cells_containing(
        ROWS, pair
    )


@for_each_style
@pytest.mark.parametrize("pair", ["0O", "0o", "1l"])
def test_digit_swapped_with_its_homoglyph_is_withheld(tmp_path, style, pair):
    changes = dict(zip(pair, reversed(pair), strict=True))
    rows = [*ROWS, ["NORTH", "0", "1", "Olive"]]
    expected = withhold_cells_containing(rows, pair)
    assert read_remapped_rows(tmp_path / "t.pdf", style, changes, rows) == expected


@for_each_style
def test_words_that_mix_letters_and_digits_are_not_withheld(tmp_path, style):
    rows = [*ROWS, ["H1N1", "O2", "5l", "col0"], ["1O5", "Tota1", "O", "l"]]
    assert read_remapped_rows(tmp_path / "t.pdf", style, {}, rows) == rows


def test_subscript_zero_and_lone_letter_do_not_suggest_a_swap(tmp_path, monkeypatch):
    for name in ("_MIN_DIGIT_PROBABILITY", "_MIN_LETTER_PROBABILITY"):
        monkeypatch.setattr(homoglyphs, name, 0)  # as if the typeface drew them alike
    with create_tampered_pdf(path := tmp_path / "t.pdf") as cell:
        text = cell.canvas.beginText(cell.left, cell.baseline)
        text.textOut("F, O q")
        text.setFont("Times-Roman", 7)
        text.setRise(-2)
        text.textOut("0")
        text.setRise(0)
        cell.canvas.drawText(text)
    assert read_checked_rows(path) == replace_target("F, O q₀")


@for_each_style
def test_shifted_digits_are_withheld(tmp_path, style):
    changes = dict(zip(DIGITS, DIGITS[1:] + "0", strict=True))
    assert read_remapped_rows(tmp_path / "t.pdf", style, changes) == withhold_cells_containing(
        ROWS, DIGITS
    )


@for_each_style
@pytest.mark.parametrize(
    ("printed", "mapped"), ["80", "08", "96", "69", "38", "71", "5A", ",.", "4-"]
)
def test_two_glyphs_mapped_to_one_character_are_withheld(tmp_path, style, printed, mapped):
    rows = read_remapped_rows(tmp_path / "t.pdf", style, {printed: mapped})
    assert rows in (
        withhold_cells_containing(ROWS, printed),
        withhold_cells_containing(ROWS, printed + mapped),
    )


@for_each_style
@pytest.mark.parametrize("mapped", ["2", "+", " ", "e", "."])
def test_mismapped_minus_is_withheld(tmp_path, style, mapped):
    rows = read_remapped_rows(tmp_path / "t.pdf", style, {"-": mapped}, replace_target("-" + VALUE))
    assert rows == replace_target(MISMAPPED)


@for_each_style
def test_shifted_letters_are_withheld(tmp_path, style):
    letters = string.ascii_lowercase
    changes = dict(zip(letters, letters[3:] + letters[:3], strict=True))
    assert read_remapped_rows(tmp_path / "t.pdf", style, changes) == withhold_cells_containing(
        ROWS, letters
    )


@for_each_style
@pytest.mark.parametrize("mapped", ["\ue037", "\ufffd", "\x07"])
def test_unmapped_digit_is_withheld(tmp_path, style, mapped):
    rows = read_remapped_rows(tmp_path / "t.pdf", style, {"7": mapped})
    assert rows == withhold_cells_containing(ROWS, "7", UNMAPPED)


@for_each_style
def test_correct_mapping_is_not_withheld(tmp_path, style):
    rows = [*ROWS, ["ofﬁce (x)", "−1.5%", "$4 ± 2", "<0.01"], ["jQ/WYg", "a=b+c", "I l 1", "O 0 o"]]
    with create_tampered_pdf(path := tmp_path / "t.pdf", style, rows):
        pass
    assert all(isinstance(cell, str) for row in read_checked_rows(path) for cell in row)


@pytest.mark.parametrize(("claimed", "expected"), [("27,065", MISMAPPED), (VALUE, VALUE)])
def test_actual_text_that_changes_a_number_is_withheld(tmp_path, claimed, expected):
    with create_tampered_pdf(path := tmp_path / "t.pdf") as cell:
        cell.canvas.addLiteral(f"/Span <</ActualText ({claimed})>> BDC")
        cell.draw_text()
        cell.canvas.addLiteral("EMC")
    assert read_checked_rows(path) == replace_target(expected)


@pytest.mark.parametrize(
    ("font", "shown", "changes"),
    [
        ("Symbol", "α", {}),
        ("Symbol", "α", {"a": "a"}),
        ("Symbol", "β", {"b": "\uf062"}),
        ("ZapfDingbats", "✔", {}),
        ("ZapfDingbats", "✔", {"4": "4"}),
    ],
)
def test_symbol_fonts_are_decoded(tmp_path, font, shown, changes):
    rows = [
        [text.replace("a", "e").replace("b", "e") for text in row] for row in replace_target("")
    ]
    with create_tampered_pdf(path := tmp_path / "t.pdf", rows=rows) as cell:
        cell.canvas.setFont(font, 10)
        cell.draw_text(shown)
    if changes:
        remap_fonts(path, changes)
    assert read_checked_rows(path)[2][1:] == ["42,457", shown, "9,635"]


def build_bitmap_glyph(char):
    image = Image.new("1", (56, 100))
    ImageDraw.Draw(image).text((0, 80), char, fill=1, font_size=95, anchor="ls")
    left, top, right, bottom = image.getbbox()
    stream, bits = DecodedStreamObject(), image.tobytes().hex()
    stream.set_data(
        f"56 0 {left} {80 - bottom} {right} {80 - top} d1 56 0 0 100 0 -20 cm "
        f"BI /IM true /W 56 /H 100 /BPC 1 /D [1 0] /F /AHx ID {bits}> EI".encode()
    )
    return stream


@pytest.mark.parametrize(
    ("printed", "expected"), [("0123456789,", VALUE), ("0123456879,", UNMAPPED)]
)
def test_unmapped_bitmap_font_is_checked_by_shape(tmp_path, printed, expected):
    with create_tampered_pdf(path := tmp_path / "t.pdf") as cell:
        cell.canvas.setFont("Courier", 10)
        cell.draw_text()
    with edit_pdf(path) as writer:
        glyphs = {
            f"a{ord(k)}": build_bitmap_glyph(c) for k, c in zip(DIGITS + ",", printed, strict=True)
        }
        codes = [
            item for name in glyphs for item in (NumberObject(name[1:]), NameObject(f"/{name}"))
        ]
        writer.pages[0]["/Resources"]["/Font"][NameObject("/F2")] = writer._add_object(
            build_dictionary(
                Type=NameObject("/Font"),
                Subtype=NameObject("/Type3"),
                FontBBox=ArrayObject(map(NumberObject, (0, -20, 56, 80))),
                FontMatrix=ArrayObject(map(FloatObject, (0.01, 0, 0, 0.01, 0, 0))),
                CharProcs=build_dictionary(
                    **{name: writer._add_object(g) for name, g in glyphs.items()}
                ),
                Encoding=build_dictionary(Differences=ArrayObject(codes)),
                FirstChar=NumberObject(44),
                LastChar=NumberObject(57),
                Widths=ArrayObject([NumberObject(56)] * 14),
            )
        )
    assert read_checked_rows(path) == replace_target(expected)


@pytest.mark.parametrize(("printed", "mapped"), ["=¼", "+þ", "<o", "5ë", "%*", "&€"])
def test_glyph_mapped_to_a_latin_1_character_is_withheld(tmp_path, printed, mapped):
    rows = replace_target(f"n {printed} 79")
    expected = withhold_cells_containing(rows, printed)
    assert read_remapped_rows(tmp_path / "t.pdf", STYLES[3], {printed: mapped}, rows) == expected


@pytest.mark.parametrize("first_code", [0x3EC, 0x4E00], ids=["Coptic", "CJK"])
def test_digits_mapped_to_another_script_are_withheld(tmp_path, first_code):
    changes = {digit: chr(first_code + int(digit)) for digit in DIGITS}
    rows = read_remapped_rows(tmp_path / "t.pdf", STYLES[3], changes)
    assert rows == withhold_cells_containing(ROWS, DIGITS)


def test_garbled_font_is_suspect_where_it_cannot_be_compared(tmp_path):
    changes = dict(zip(DIGITS, "ðïîíìëêéèç", strict=True)) | {"D": "Ж"}
    rows = read_remapped_rows(tmp_path / "t.pdf", STYLES[3], changes)
    assert rows == withhold_cells_containing(ROWS, DIGITS + "D")


def rename_fonts(path, name, **entries):
    with edit_pdf(path) as writer:
        for font in writer.pages[0]["/Resources"]["/Font"].values():
            font.get_object().update(build_dictionary(BaseFont=NameObject(f"/{name}"), **entries))


@pytest.mark.parametrize(("name", "expected"), [("*Arial-4313", UNCONFIRMED_OCR), ("Text", "10")])
def test_font_made_by_ocr_needs_its_shapes_confirmed(tmp_path, name, expected):
    # No word has an `o`, so only the shape can contradict the mapping.
    rows = [["District", "Seeded", "Harvested", "Kept"], *replace_target("1o")[1:]]
    with create_tampered_pdf(path := tmp_path / "t.pdf", STYLES[3], rows):
        pass
    rename_fonts(path, name)
    remap_fonts(path, {"o": "0"})
    rows = read_checked_rows(path)
    assert (rows[2][2], rows[1]) == (expected, ROWS[1])


def test_full_stop_centred_on_the_baseline_is_a_full_stop():
    """Korean fonts draw it half below the baseline, where a Latin font has a comma's tail."""
    tiles = np.zeros((1, TILE_SIDE_PX, TILE_SIDE_PX), np.uint8)
    x, y = TILE_ORIGIN_PX
    tiles[0, y - 2 : y + 2, x + 3 : x + 7] = 255
    assert CLASSES[classify_glyphs(tiles).argmax()] == "."


def test_substituted_italic_font_is_not_withheld(tmp_path):
    with create_tampered_pdf(path := tmp_path / "t.pdf", rows=ROWS):
        pass
    descriptor = build_dictionary(Flags=NumberObject(96), ItalicAngle=NumberObject(-13))
    widths = {"FirstChar": NumberObject(0), "Widths": ArrayObject([NumberObject(556)] * 128)}
    rename_fonts(path, "Absent-Italic", FontDescriptor=descriptor, **widths)
    assert read_checked_rows(path) == ROWS
