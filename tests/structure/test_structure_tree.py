"""The structure-tree reader and recogniser, on tagged PDFs."""

import random

import pytest
from pikepdf import Array, Dictionary, Name
from structure.tagged_pdfs import (
    Element,
    build_cell,
    build_row,
    build_table,
    write_tagged_pdf,
)
from training.labels import LabelError
from training.tag_labels import label_page
from training.tagged_pages import load_tagged_page

from pdfexorcist.analysis.structure.recognizers.structure_tree import propose_tables
from pdfexorcist.analysis.text_layer import structure_tree

ROWS = [["Region", "Q1", "Q2"], ["North", "10", "20"], ["South", "30", "40"]]


def list_cells(rows):
    return {
        text: (row, col, 1, 1)
        for row, texts in enumerate(rows)
        for col, text in enumerate(texts)
        if text
    }


@pytest.fixture
def recognize_tables(tmp_path):
    """Return a function from elements to a ({text: position and spans}, hypothesis) per table."""
    paths = (tmp_path / f"{index}.pdf" for index in range(1000))

    def recognize(*elements, **options):
        layout = load_tagged_page(write_tagged_pdf(next(paths), *elements, **options), 1).layout
        return [
            (
                {
                    " ".join(layout.tokens[index].text for index in cell.tokens): cell[:4]
                    for cell in hypothesis.cells
                },
                hypothesis,
            )
            for hypothesis in propose_tables(layout)
        ]

    return recognize


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_cells_and_header_follow_tags(recognize_tables, rotation):
    [(cells, hypothesis)] = recognize_tables(build_table(ROWS), rotation=rotation)
    assert cells == list_cells(ROWS)
    assert (hypothesis.header_rows, hypothesis.turn) == (1, rotation // 90)


def test_untagged_document_has_no_hypothesis(recognize_tables):
    def remove_tree(pdf, _):
        del pdf.Root.StructTreeRoot, pdf.Root.MarkInfo

    assert recognize_tables(build_table(ROWS), edit=remove_tree) == []


def test_header_is_unknown_without_header_cells(recognize_tables):
    table = Element("Table", [build_row(texts, row) for row, texts in enumerate(ROWS)])
    assert recognize_tables(table)[0][1].header_rows is None


def test_row_groups_and_role_map_are_read(recognize_tables):
    rows = [build_row(texts, row) for row, texts in enumerate(ROWS)]
    table = Element("PriceList", [Element("THead", rows[:1]), Element("TBody", rows[1:])])

    def add_role_map(pdf, _):
        pdf.Root.StructTreeRoot.RoleMap = Dictionary(PriceList=Name.Table)

    [(cells, hypothesis)] = recognize_tables(table, edit=add_role_map)
    assert (cells, hypothesis.header_rows) == (list_cells(ROWS), 1)


def test_blank_cell_keeps_its_column_and_blank_lines_are_removed(recognize_tables):
    rows = [
        ["Item", "", "In", "Out"],
        ["", "", "", ""],
        ["Rent", "", "", "7"],
        ["Pay", "", "9", ""],
    ]
    [(cells, _)] = recognize_tables(build_table(rows))
    assert cells == list_cells([["Item", "In", "Out"], ["Rent", "", "7"], ["Pay", "9", ""]])


def test_span_attributes_are_applied(recognize_tables):
    header = [
        build_cell("Region", 0, 0, "TH", RowSpan=2),
        build_cell("Sales", 0, 1, "TH", ColSpan=2),
    ]
    quarters = [build_cell("Q1", 1, 1, "TH"), build_cell("Q2", 1, 2, "TH")]
    table = Element(
        "Table", [Element("TR", header), Element("TR", quarters), build_row(ROWS[1], 2)]
    )
    [(cells, hypothesis)] = recognize_tables(table)
    assert (cells["Region"], cells["Sales"], cells["Q1"]) == (
        (0, 0, 2, 1),
        (0, 1, 1, 2),
        (1, 1, 1, 1),
    )
    assert hypothesis.header_rows == 2


def test_missing_column_spans_are_inferred_from_centring(recognize_tables):
    groups = Element(
        "TR", [build_cell("", 0, 0), build_cell("Men", 0, 2), build_cell("Women", 0, 5)]
    )
    rows = [
        build_row([f"{name}{col}" for col in range(7)], row) for row, name in enumerate("ab", 1)
    ]
    [(cells, _)] = recognize_tables(Element("Table", [groups, *rows]))
    assert (cells["Men"], cells["Women"]) == ((0, 1, 1, 3), (0, 4, 1, 3))


def test_missing_spans_are_inferred_from_rulings(recognize_tables):
    rows = [["Title", "", ""], ["North", "10", "20"], ["", "11", "21"], ["South", "30", "40"]]
    horizontal = [(row, 1 if row == 2 else 0, row, 3) for row in range(5)]
    vertical = [(0 if col in (0, 3) else 1, col, 4, col) for col in range(4)]
    [(cells, _)] = recognize_tables(build_table(rows), rulings=horizontal + vertical)
    assert (cells["Title"], cells["North"], cells["11"]) == (
        (0, 0, 1, 3),
        (1, 0, 2, 1),
        (2, 1, 1, 1),
    )


def test_right_to_left_rows_are_numbered_from_the_left(recognize_tables):
    table = build_table(ROWS)
    for row in table.children:
        row.children.reverse()
    assert recognize_tables(table)[0][0] == list_cells(ROWS)


def test_currency_column_is_joined_to_its_numbers(recognize_tables):
    [(cells, _)] = recognize_tables(build_table([["Cash", "$", "10"], ["Debt", "", "30"]]))
    assert cells == list_cells([["Cash", "$ 10"], ["Debt", "30"]])


def test_tags_that_contradict_positions_are_rejected(recognize_tables):
    swapped_rows, swapped_cells = build_table(ROWS), build_table(ROWS)
    swapped_rows.children.reverse()
    swapped_cells.children[1].children.reverse()
    assert recognize_tables(swapped_rows) == recognize_tables(swapped_cells) == []


@pytest.mark.parametrize(
    "rows", [[["Note"], ["Text"]], [["Left", "Right"]], [["-", "First"], ["-", "Second"]]]
)
def test_layout_table_is_rejected(recognize_tables, rows):
    assert recognize_tables(build_table(rows)) == []


def test_table_inside_layout_table_is_found(recognize_tables):
    frame = Element("Table", [Element("TR", [Element("TD", [build_table(ROWS)])])])
    assert [cells for cells, _ in recognize_tables(frame)] == [list_cells(ROWS)]


@pytest.mark.parametrize("span", [0, -3, 10**9, 1e30, "two"])
def test_invalid_span_is_read_as_one(recognize_tables, span):
    table = build_table(ROWS)
    table.children[1].children[0].attributes = {"RowSpan": span, "ColSpan": span}
    assert recognize_tables(table)[0][0] == list_cells(ROWS)


def test_cyclic_and_repeated_children_are_visited_once(recognize_tables):
    def add_cycles(_, nodes):
        for node in nodes:
            node.K = Array([*node.K, *node.K, nodes[0]])

    assert recognize_tables(build_table(ROWS), edit=add_cycles)[0][0] == list_cells(ROWS)


def test_tree_over_size_limit_is_ignored(recognize_tables, monkeypatch):
    monkeypatch.setattr(structure_tree, "MAX_CHILD_COUNT", 5)
    assert recognize_tables(build_table(ROWS)) == []


def test_damaged_trees_give_valid_grids_or_none(recognize_tables):
    generator = random.Random(0)

    def damage_tree(_, nodes):
        for node in generator.sample(nodes, 3):
            node[generator.choice(["/K", "/P", "/S", "/A", "/Pg"])] = generator.choice(
                [
                    generator.choice(nodes),
                    Array(generator.sample(nodes, 3)),
                    Dictionary(RowSpan=generator.randrange(5), ColSpan=generator.randrange(5)),
                    generator.choice([Name.Table, Name.TR, Name.TD]),
                    generator.randrange(-2, 12),
                ]
            )

    tables = [t for _ in range(40) for t in recognize_tables(build_table(ROWS), edit=damage_tree)]
    assert tables
    for cells, _ in tables:
        positions = [
            (row + i, col + j)
            for row, col, row_span, col_span in cells.values()
            for i in range(row_span)
            for j in range(col_span)
        ]
        assert len(positions) == len(set(positions)) >= len(cells)


def test_training_labels_reject_page_with_untagged_table(tmp_path):
    rows = [["Region", "Q1", "Q2"], *([f"Area{n}", f"{n}7", f"{90 - n}"] for n in range(9))]
    [table] = label_page(
        load_tagged_page(write_tagged_pdf(tmp_path / "a.pdf", build_table(rows)), 1)
    )
    assert [cell["text"] for cell in table["cells"] if cell["header"]] == rows[0]
    paragraphs = [
        build_cell(text, 14 + r, c, "P") for r in range(3) for c, text in enumerate(ROWS[r])
    ]
    path = write_tagged_pdf(tmp_path / "b.pdf", build_table(rows), *paragraphs)
    with pytest.raises(LabelError, match="untagged table"):
        label_page(load_tagged_page(path, 1))
