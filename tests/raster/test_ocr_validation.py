"""Validation and correction of what OCR engines agree on, and tokens from their words."""

from types import SimpleNamespace

import pytest

from pdfexorcist import Box, Capability, Word
from pdfexorcist.analysis.raster.legibility import is_picture, is_upside_down
from pdfexorcist.analysis.raster.tokens import build_line_tokens
from pdfexorcist.consensus import ocr_columns, ocr_readings
from pdfexorcist.consensus.engine_set import EngineSet
from pdfexorcist.consensus.ocr_validation import is_one_word, validate_ocr_text, validate_small_text
from pdfexorcist.consensus.outcome import EngineReadings
from pdfexorcist.consensus.rule import VotingRule
from pdfexorcist.consensus.unpositioned_opinions import locate_tables
from pdfexorcist.model.grid import CellId, Grid
from pdfexorcist.model.layout import Token
from pdfexorcist.model.ocr_text import normalize_ocr_text
from pdfexorcist.model.raster import LineComponent, RasterLine, has_raised_points

# Each character's shape, width, and top and bottom above the baseline, in 10-point type.
SHAPES = {
    ".": ("point", 1.2, 1.2, 0),
    ",": ("comma", 1.2, 1.2, -1.4),
    "·": ("dot", 1.2, 4.5, 3.3),
    "-": ("dash", 3, 3.4, 2.6),
    "²": ("raised", 3, 7.5, 3.5),
    "I": ("letter", 1, 7, 0),
    "O": ("letter", 6.6, 7, 0),
}
TENTHS = ["12.5", "3.1", "40.0", "7.7", "18.2"]


def make_line(text, cap=7):
    components, x = [], 0
    for char in text:
        shape, width, top, bottom = SHAPES.get(char, ("letter", 4.7, cap, 0))
        if char != " ":
            components.append(LineComponent(Box(x, 100 - top, x + width, 100 - bottom), shape))
        x += 2.8 if char == " " else width + 0.9
    return RasterLine(tuple(components), 100, cap)


@pytest.mark.parametrize(
    ("printed", "read", "column", "expected"),
    [
        ("12.5", "125", [], "point"),
        (".5", "5", [], "point"),
        ("9·387", "9387", [], "point"),
        ("-40", "40", [], "minus"),
        ("·47.62%", "-47.62%", [], "speck"),
        ("22.1.", "22.1.", TENTHS, "last character"),
        ("319410", "319410", ["119,792", "144,260", "225,406", "356,147"], "thousands"),
        ("0", "O", TENTHS, "letter among"),
        ("3.115E2", "3.11SE2", TENTHS, "letter among"),
        ("225,06", "225,06", ["119,792", "144,260", "225,406", "356,147"], "thousands"),
        ("40-", "40", [], "minus"),
        ("2,127", "2.127", [], "comma"),
        ("24.91²", "24.912", [], "raised"),
        ("2400", "240", [], "more characters"),
        ("I", "1", [], "bare stroke"),
        ("O2", "02", [], "an O or a 0"),
        ("1.47I0.93", "1.4710.93", [], "run together"),
        ("7I100", "71100", ["1.4710.93", "0.3210.46", "018.7"], "may be a bar"),
        ("(150", "(150", [], "brackets"),
        ("12 5", "125", [*TENTHS, "0"], "decimal point"),
        ("125", "125", TENTHS, "decimal point"),
        ("12.5", "12,5", TENTHS, "where it has ','"),
        ("40", "40", ["-1", "-22", "-35", "-4"], "minus"),
        ("1.5 2.5", "1.5 2.5", TENTHS, "well-formed"),
        ("0205", "0-205", ["0·1", "0·2", "0·3", "0·4"], "raised decimal point"),
        ("4", "4", ["1.", "2.", "3."], "ends with a point"),
        ("Iowa", "lowa", ["Ohio", "Utah"], "an I or an l"),
    ],
)
def test_contradicted_reading_is_rejected(printed, read, column, expected):
    assert expected in validate_ocr_text(read, [make_line(printed)], column)


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("12.5", TENTHS),
        ("-1,234.5", TENTHS),
        ("0", TENTHS),
        ("100", [*TENTHS, "0", "0"]),
        ("987", ["1,204", "2,450", "4,997", "1,310"]),
        ("1,204", ["987", "356", "401", "478"]),
        ("0.5-0.7", TENTHS),
        ("(1,234)", TENTHS),
        ("24.91²", []),
        ("land", ["Ohio", "Utah"]),
        ("02", []),
        ("1.204.310", []),
    ],
)
def test_consistent_reading_is_accepted(text, column):
    assert validate_ocr_text(text, [make_line(text)], column) is None


def assess_cell(printed, texts, **evidence):
    """Return the value and the rejection of one cell, given the readings of three engines."""
    capabilities = [
        Capability(name="cleaned"),
        Capability(name="unfiltered", unfiltered_image=True),
        Capability(name="third", unfiltered_image=True, tie_breaker=True),
    ][: len(texts)]
    names, cell_id = [capability.name for capability in capabilities], CellId(0, 0, 0)
    engines = tuple(SimpleNamespace(name=c.name, capability=c) for c in capabilities)
    readings = EngineReadings(
        EngineSet(engines, VotingRule(tuple(zip(names, names, strict=True)), 2)),
        {name: {cell_id: text} for name, text in zip(names, texts, strict=True)},
    )
    grid = Grid(box=Box(0, 0, 1, 1), cells=(), n_rows=1, n_cols=1, header_rows=0)
    evidence = ocr_readings.RasterEvidence(cell_lines={cell_id: [make_line(printed)]}, **evidence)
    assessment = ocr_readings.assess_readings(readings, [grid], evidence, "unfiltered")
    return assessment.rejections.get(cell_id) or assessment.winners.get(cell_id)


@pytest.mark.parametrize(
    ("printed", "texts", "expected"),
    [
        ("94.7²%", ["94.72%"] * 3, "94.72%"),
        ("24.91²", ["24.912", "24.912", "24.91²"], "24.91²"),
        ("24.91²", ["24.912"] * 2, "the ink shows a raised mark that no engine read as one"),
        ("24.912", ["24.912", "24.912", "24.91²"], ocr_readings.SUPERSCRIPT_REASON),
        ("Total²", ["Total2"] * 2, "Total²"),
        ("-47.62", ["-47.62", "-47.62", "47.62"], ocr_readings.SIGN_REASON),
        ("47.62", ["-47.62", "47.62", "47.62"], "47.62"),
        ("-47.62", ["-47.62"] * 3, "-47.62"),
        ("00.0", ["00.0", "100.0", "00.0"], ocr_readings.EXTRA_DIGIT_REASON),
        ("1.204", ["1.204", "1,204", "1.204"], ocr_readings.SEPARATOR_REASON),
        ("0.824", ["0.824", "0.324", "0.824"], ocr_readings.DIGIT_REASON),
        ("0.324", ["0.824", "0.324", "0.324"], "0.324"),
        ("553", ["553", "553", "55.3"], ocr_readings.SEPARATOR_REASON),
        ("Union", ["Union", "Unión", "Union"], ocr_readings.ALPHABET_REASON),
        ("<60", ["<60", "≤60", "<60"], ocr_readings.ALPHABET_REASON),
    ],
)
def test_superscripts_signs_and_accents_need_independent_evidence(printed, texts, expected):
    assert assess_cell(printed, texts) == expected


def test_primary_engine_cannot_be_outvoted_on_very_small_text():
    reason = assess_cell("Tatal", ["Tatal", "Total", "Tatal"], is_low_resolution=True)
    assert reason == ocr_readings.LOW_RESOLUTION_REASON
    reason = assess_cell("0142", ["0142", "0.142", "0142"], is_low_resolution=True)
    assert reason == ocr_readings.SEPARATOR_REASON
    assert assess_cell("0142", ["0142", "0.142", "0.142"], is_low_resolution=True) == "0.142"


@pytest.mark.parametrize(
    ("text", "column", "is_rejected"),
    [
        ("0936", ["0.716"], True),
        ("a", ["1", "2"], True),
        ("yes'", [], True),
        ("a142", ["0.716"], True),
        ("[1.0,1,0]", [], True),
        ("2267 (76)", ["887 (9.3)", "368 (4.5)"], True),
        ("2267 (7.6)", ["887 (9.3)", "368 (4.5)"], False),
        ("1,204", ["987", "356"], False),
        ("0936", ["0716"], False),
    ],
)
def test_separators_in_very_small_text(text, column, is_rejected):
    assert bool(validate_small_text(text, column)) == is_rejected


def test_raised_decimal_point_is_restored_after_the_vote():
    assert assess_cell("9·387", ["9.387"] * 2, has_raised_points=True) == "9·387"


@pytest.mark.parametrize(
    ("printed", "read"),
    [("-", "一"), ("-", '"'), ("-5", "—5"), ("12.5", "12. 5"), ("98 452", "98 452")],
)
def test_each_printed_character_has_one_spelling(printed, read):
    assert normalize_ocr_text(read, make_line(printed)) == printed


@pytest.mark.parametrize(("printed", "read"), [("12.5", "125"), ("-5", "5"), ("10.30", "10:30")])
def test_normalization_adds_no_character(printed, read):
    assert normalize_ocr_text(read, make_line(printed), has_raised_points=True) == read


def test_dot_among_ordinary_points_is_not_a_raised_decimal_point():
    assert has_raised_points([make_line("9·387")] * 3)
    assert not has_raised_points([make_line("2003·04")] * 3 + [make_line("12.5")] * 8)


def test_two_columns_read_as_one_are_rejected_by_their_row():
    merged = ["1.5 2.5"] * 5
    assert "well-formed" in validate_ocr_text("1.5 2.5", [make_line("1.5 2.5")], merged, TENTHS)
    assert validate_ocr_text("12.03.2024", [make_line("12.03.2024")], [], TENTHS) is None


@pytest.mark.parametrize(("printed", "expected"), [("44.00", True), ("44. 00", False)])
def test_parts_of_a_number_are_one_word(printed, expected):
    line = make_line(printed)
    assert is_one_word(line.get_slice(0, 3), line.get_slice(3, 5)) == expected


def test_word_whose_stem_became_a_ruling_is_one_word():
    line = make_line("PrecInct")
    left, right = line.get_slice(0, 4), line.get_slice(5, 8)
    assert is_one_word(left, right, "nct")
    assert not is_one_word(left, right, "Net")


def test_token_boxes_come_from_the_components():
    words = [
        Word("12", Box(-3, 92, 11, 103)),
        Word("0", Box(11, 92, 15, 103)),
        Word("345", Box(16, 92, 45, 103)),
    ]
    ((first, _), (second, _)) = build_line_tokens([make_line("120  345")], words)[0]
    assert (first.text, second.text) == ("120", "345")
    assert (first.box.x1, second.box.x0) == pytest.approx((15.9, 22.4), abs=0.5)


def test_number_is_not_split_at_its_decimal_point():
    words = [Word("44.", Box(0, 92, 13, 103)), Word("00", Box(16, 92, 27, 103))]
    assert [token.text for token, _ in build_line_tokens([make_line("44. 00")], words)[0]] == [
        "44.00"
    ]


def test_illegible_table_is_not_classified_as_picture():
    assert not is_picture([([make_line("1234")], False)] * 9)
    assert is_picture([([make_line("12", cap)], False) for cap in (3, 4, 7, 12, 20, 31)])


def test_page_is_flipped_only_on_clear_evidence():
    legible, illegible = (
        [["Number", "[1, 0, 0]", "0.8"]] * 2,
        [["JaquinN", "0 0", "80"], ["", "", "80"]],
    )
    assert is_upside_down(illegible, legible, is_rotated=False)
    assert not is_upside_down(legible, illegible, is_rotated=False)
    assert not is_upside_down([["68", "90"]] * 2, [["89", "106"]] * 2, is_rotated=False)


def test_table_without_positions_becomes_a_hypothesis():
    rows = [["Net sales", "1,204", "987"], ["Costs", "", "356"], ["Profit", "1,310", "401"]]
    tokens = [
        Token(word, Box(x + 22 * i, 20 * row, x + 22 * i + 20, 20 * row + 10), 10)
        for row, texts in enumerate(rows)
        for x, text in zip((0, 100, 200), texts, strict=True)
        for i, word in enumerate(text.split())
    ]
    (opinion,) = locate_tables([rows, [["other", "table"], ["not", "here"]]], tokens)
    assert (opinion.columns, opinion.rows) == ([71, 160], [19, 39])


def test_trailing_dash_is_a_minus_only_after_a_plain_number():
    def validate(text):
        return validate_ocr_text(text, [make_line(text)], TENTHS, is_confirmed=True)

    assert validate("12.5-") is None
    assert "speck" in validate("1963-1971-")


def validate_first_column(texts, *, is_low_resolution=False):
    """Return the rejections of `texts`, beside four columns of numbers with three decimals."""
    body = {
        CellId(0, row, col): f"9.{row + col:03}" if col else text
        for row, text in enumerate(texts)
        for col in range(5)
    }
    rejections = ocr_columns.validate_columns(body, (), is_low_resolution=is_low_resolution)
    return {body[cell_id]: reason for cell_id, reason in rejections}


@pytest.mark.parametrize(
    "fragments", [("138", "318", "443", "052"), (".668", ".195", ".253", "9.4")]
)
def test_fragments_in_a_folded_column_are_rejected(fragments):
    rejections = validate_first_column([*fragments, "C90", "9.709", "", ""])
    assert rejections == dict.fromkeys([*fragments, "C90"], ocr_columns.TRUNCATED_COLUMN_REASON)


@pytest.mark.parametrize("texts", [["138", "318", "443", "752"] * 2, [*"123456", "", ""]])
def test_column_of_integers_beside_decimals_is_accepted(texts):
    assert validate_first_column(texts) == {}


def test_column_with_few_winners_is_rejected_unless_the_text_is_very_small():
    texts = ["9.709", ""] * 4
    assert validate_first_column(texts) == {"9.709": ocr_columns.ILLEGIBLE_COLUMN_REASON}
    assert validate_first_column(texts, is_low_resolution=True) == {}
