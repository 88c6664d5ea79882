from dataclasses import replace

import pytest
from pdfs import SALES, create_pdf, draw_table, write_table_pdf

import pdfexorcist
from pdfexorcist.model.table_edit import TableEdit

ENGINES = ["one", "two", "three"]
SALES_EDIT = TableEdit(
    action="grid",
    page=1,
    box=(72, 92, 402, 200),
    columns=(120, 190, 260),
    rows=(18, 36, 54, 72, 90),
    header_rows=1,
    header_text="Region Sales Costs Profit",
)
HEADER = ["Region", "Sales", "Costs", "Profit"]


@pytest.fixture(autouse=True)
def _use_temporary_directory(tmp_path, monkeypatch, fakes):
    monkeypatch.chdir(tmp_path)


def read_edited(path, *edits):
    return pdfexorcist.read(path, engines=ENGINES, table_edits=edits)


def list_rows(table):
    return [table.frame.columns, *map(list, table.frame.rows())]


def test_unchanged_cells_keep_text_that_overhangs_them():
    label = "North and the islands off the coast"
    path = write_table_pdf(
        "t.pdf", [SALES[0], [label, "", "1,310", "1,422"], *SALES[2:]], rules="none"
    )
    cells = read_edited(path).cells
    xs = sorted({*cells["x0"], *cells["x1"]})
    ys = sorted({*cells["top"], *cells["bottom"]})
    edit = TableEdit.from_edges(xs[:-2] + xs[-1:], ys, 0, action="grid", page=1, header_rows=1)
    spans = tuple(cells.filter(col_span=2).select("row", "col", "row_span", "col_span").rows())
    rows = list_rows(read_edited(path, replace(edit, spans=spans)).tables[0])
    assert rows[1] == [label, None, "1,310 1,422"]


@pytest.mark.parametrize(("angle", "origin", "turn"), [(90, (792, 0), 3), (270, (0, 612), 1)])
def test_edit_of_a_sideways_table(angle, origin, turn):
    with create_pdf("t.pdf", size=(792, 612)) as canvas:
        canvas.translate(*origin)
        canvas.rotate(angle)
        draw_table(canvas, SALES)
    box = read_edited("t.pdf").tables[0].boxes[1]
    edit = replace(SALES_EDIT, box=box, turn=turn, columns=(120, 190))
    assert list_rows(read_edited("t.pdf", edit).tables[0])[1] == ["North", "1,204", "1,310 1,422"]


def test_text_that_an_edit_leaves_out_is_reported_unless_deleted():
    path = write_table_pdf("t.pdf")
    shrunk = replace(SALES_EDIT, box=(72, 92, 402, 182), rows=(18, 36, 54, 72))
    assert [p.kind for p in read_edited(path, shrunk).report.problems] == ["unplaced-words"]
    result = read_edited(path, shrunk, TableEdit(action="delete", page=1, box=SALES_EDIT.box))
    assert (list_rows(result.tables[0]), result.report.problems) == (SALES[:5], ())


def test_deletion_spares_a_table_that_is_larger_than_its_box():
    result = read_edited(
        write_table_pdf("t.pdf"), TableEdit(action="delete", page=1, box=(72, 92, 402, 128))
    )
    assert list_rows(result.tables[0]) == SALES


def test_overlapping_edits_do_not_duplicate_text():
    lower = replace(SALES_EDIT, box=(72, 164, 402, 200), rows=(18,), header_rows=0)
    values = read_edited(write_table_pdf("t.pdf"), SALES_EDIT, lower).cells["value"]
    assert sorted(values) == sorted(text for row in SALES for text in row)


def test_template_applies_only_to_tables_with_its_layout():
    longer = [HEADER, *SALES[1:5], ["Isles", "12", "13", "14"], ["Abroad", "7", "8", "9"]]
    other = [["Town", "Men", "Women", "Children"], *SALES[1:]]
    with create_pdf("t.pdf") as canvas:
        for title, rows, top in (
            ("A", [HEADER, *SALES[1:]], 700),
            ("B", longer, 600),
            ("C", other, 700),
        ):
            canvas.drawString(72, top + 10, f"Table {ord(title)}. {title}")
            draw_table(canvas, rows, top=top)
            canvas.showPage()
    template = replace(SALES_EDIT, page=None, columns=(190, 260))
    first, second, third = map(list_rows, read_edited("t.pdf", template).tables)
    assert first[-1] == ["Total 4,997", "5,124", "5,377"]
    assert second == [[f"{a} {b}", c, d] for a, b, c, d in longer]
    assert third == other


def test_template_rows_apply_only_under_the_same_labels():
    labels = ("Region", "North South", "East", "West", "Total")
    template = replace(SALES_EDIT, page=None, rows=(18, 54, 72, 90), labels=labels)
    same = read_edited(write_table_pdf("a.pdf", [HEADER, *SALES[1:]]), template)
    assert same.tables[0].frame["Region"].to_list() == list(labels[1:])
    rows = [HEADER, ["Isles", "12", "13", "14"], *SALES[2:]]
    assert list_rows(read_edited(write_table_pdf("b.pdf", rows), template).tables[0]) == rows


def test_template_keeps_a_section_row_under_the_header():
    rows = [HEADER, ["Mainland", "", "", ""], *SALES[1:]]
    path = write_table_pdf("t.pdf", rows, rules="booktabs")
    cells = read_edited(path, replace(SALES_EDIT, page=None)).cells
    assert cells.filter(col=0)["value"].to_list() == [row[0] for row in rows]


def test_template_whose_separators_cut_words_is_not_applied():
    path = write_table_pdf("t.pdf", [HEADER, *SALES[1:]])
    template = replace(SALES_EDIT, page=None, columns=(120, 176))
    assert read_edited(path, template).tables[0].frame.rows()[-1] == tuple(SALES[-1])


def test_transform_undoes_a_quarter_turn_and_an_offset():
    sideways = replace(SALES_EDIT, box=SALES_EDIT.box.rotate(1), turn=1)
    mapped = sideways.transform(lambda points: [(y + 10, -x) for x, y in points], 1)
    assert mapped == replace(SALES_EDIT, box=(82, 92, 412, 200))
