"""Rows, headers and spans inferred from content-stream order."""

from pdfs import SALES
from structure.pages import get_spans

XS = (72, 200, 330, 440)


def draw_cell_by_cell(page, y, rows, xs=XS, padding=4, align_bottom=False):
    """Draw each cell whole, with "|" as line break, as word processors do. Return the end y."""
    for row in rows:
        cells = [text.split("|") for text in row]
        height = max(map(len, cells))
        for x, lines in zip(xs, cells, strict=False):
            page.draw_lines(x, y + 12 * (height - len(lines)) * align_bottom, lines)
        y += 12 * height + padding
    return y


def join_cell_lines(rows):
    return [[text.replace("|", " ") for text in row] for row in rows]


def draw_ruled_groups(page, header, *groups):
    y = 100
    page.draw_horizontal_ruling(y - 12, x1=540)
    for rows in ([header], *groups):
        y = draw_cell_by_cell(page, y, rows, padding=0) + 6
        page.draw_horizontal_ruling(y - 12, x1=540)
    return join_cell_lines([header, *(row for rows in groups for row in rows)])


def test_header_with_numeric_last_line(draw):
    rows = [["Region", "Aged|0-14", "Aged|15-64", "Aged|65-99"], *SALES[1:]]
    with draw() as page:
        draw_cell_by_cell(page, 100, rows, align_bottom=True)
    assert page.extract_tables() == [join_cell_lines(rows)]
    assert page.detect_grids()[0].header_rows == 1


def test_short_group_header_is_not_merged_with_middle_sub_header(draw):
    header = ["Region", "Gross|Amount", "Written|Off", "Net|Value"]
    with draw() as page:
        page.draw_text(XS[2], 86, "Grain")
        draw_cell_by_cell(page, 100, [header, *SALES[1:]])
    assert [row[2] for row in page.extract_tables()[0][:2]] == ["Grain", "Written Off"]


def test_amounts_in_words_are_not_part_of_the_years_above(draw):
    rows = [
        ["", "1994", "1997"],
        ["Lowest", "$9,594 or less", "$22,400 or less"],
        ["Lower", "$9,595-$17,992", "$22,401-$29,992"],
        ["Upper", "$17,993-$25,771", "$29,993-$40,888"],
    ]
    with draw() as page:
        draw_cell_by_cell(page, 100, rows, padding=0)
    assert page.extract_tables() == [rows]


def test_lower_case_rows_between_rulings(draw):
    with draw() as page:
        rows = draw_ruled_groups(
            page,
            ["Family", "Shape", "Code"],
            [["Round", "disc", "dsc"], ["", "ring", "rng"], ["", "oval", "ovl"]],
            [["Square", "box", "bx"], ["", "slab", "slb"], ["", "tile", "tl"]],
            [["Other", "star", "str"], ["", "arrow", "arw"], ["", "cross", "crs"]],
        )
    assert page.extract_tables() == [rows]


def test_rows_between_rulings_with_wrapped_last_column(draw):
    def build_entry(name):
        return [name, "Gives the tonnage of a ship|as it was measured in port"]

    with draw() as page:
        groups = (
            [build_entry(f"{kind}_{end}()") for end in "ab"] for kind in ("net", "gross", "dead")
        )
        rows = draw_ruled_groups(page, ["Function", "Result"], *groups)
    assert page.extract_tables() == [rows]


def test_bottom_aligned_label_spans_upwards(draw):
    with draw() as page:
        page.draw_rows(100, [["Port", "Goods", "2024", "2025"]], XS, align="left")
        for y, port in ((116, "Quay"), (164, "Yard")):
            page.draw_text(72, y + 32, port)
            rows = [["", goods, "12", "345"] for goods in ("Grain", "Timber", "Fuel")]
            page.draw_rows(y, rows, XS, align="left")
    assert [row[0] for row in page.extract_tables()[0]] == ["Port", "Quay", "", "", "Yard", "", ""]
    assert get_spans(page.detect_grids()[0]) == {"Quay": (3, 1), "Yard": (3, 1)}


def test_text_drawn_column_by_column_under_its_header(draw):
    rows = [["Quay", "Grain and timber"], ["Yard", "Fuel"], ["Mole", "Cars"], ["Dock", "Salt"]]
    with draw() as page:
        for y in (88, 104, 168):
            page.draw_horizontal_ruling(y)
        page.draw_rows(100, [["Place", "Goods"]], xs=(72, 200), align="left")
        for col, x in enumerate((72, 200)):
            page.draw_lines(x, 116, [row[col] for row in rows], pitch=16)
    assert page.extract_tables() == [[["Place", "Goods"], *rows]]
