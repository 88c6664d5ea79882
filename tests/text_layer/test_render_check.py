"""The render check's findings reach the cells, with the default engines and no OCR."""

import polars as pl
from tampered_pdfs import ROWS, TARGET, VALUE, create_tampered_pdf, remap_fonts, replace_target

from pdfexorcist import read
from pdfexorcist.model.render_finding import MISMAPPED, STRUCK_OUT


def read_target_cell(path):
    return read(path, jobs=1).cells.filter(row=TARGET[0], col=TARGET[1]).row(0, named=True)


def test_covered_text_is_counted_and_in_no_output(tmp_path):
    with create_tampered_pdf(path := tmp_path / "t.pdf", rows=ROWS) as cell:
        cell.draw_rectangle()
    result = read(path, jobs=1)
    assert result.report.pages[0].hidden_characters == len(VALUE)
    assert VALUE not in result.cells.write_csv() + result.readings.write_csv()
    assert result.cells.filter(pl.col("status") != "verified").select("row", "col").rows() == [
        TARGET
    ]


def test_drawn_minus_makes_number_negative(tmp_path):
    with create_tampered_pdf(path := tmp_path / "t.pdf", rows=ROWS) as cell:
        cell.draw_line(-0.6, 0.3, -0.1, 0.3)
    assert read_target_cell(path)["number"] == -72065


def test_unmapped_minus_is_recognised_by_shape(tmp_path):
    with create_tampered_pdf(path := tmp_path / "t.pdf", rows=replace_target("")) as cell:
        cell.draw_text()
        cell.canvas.setFont("Symbol", 10)
        cell.draw_text("−", shift=-cell.width_em)
    remap_fonts(path, {"-": "\ue000"})
    assert read_target_cell(path)["number"] == -72065


def test_struck_out_value_is_not_verified(tmp_path):
    with create_tampered_pdf(path := tmp_path / "t.pdf", rows=ROWS) as cell:
        cell.draw_line(0, 0.3, cell.width_em, 0.3)
    cell = read_target_cell(path)
    assert (cell["value"], cell["reason"], cell["dissent"]) == (None, STRUCK_OUT.reason, None)


def test_mismapped_digits_are_not_verified(tmp_path):
    with create_tampered_pdf(path := tmp_path / "t.pdf", rows=ROWS):
        pass
    remap_fonts(path, {"2": "6", "6": "2"})
    cell = read_target_cell(path)
    assert (cell["value"], cell["reason"]) == (None, MISMAPPED.reason)


def test_symbols_and_superscripts(tmp_path):
    with create_tampered_pdf(path := tmp_path / "t.pdf", rows=replace_target("")) as cell:
        cell.draw_text(shift=-2.5)
        cell.canvas.setFont("Helvetica", 6)
        cell.canvas.drawString(cell.right - 25, cell.baseline + 4, "2")
        for font, char, x, line in (("Symbol", "α", 102, 0), ("ZapfDingbats", "✔", 106, 1)):
            cell.canvas.setFont(font, 10)
            cell.canvas.drawString(x, cell.baseline - 19 * line, char)
    cells = read(path, jobs=1).cells
    assert cells.filter(row=2, col=2).select("value", "number").row(0) == ("72,065²", 72065)
    assert cells.filter(col=0)["value"].to_list()[2:4] == ["Birch α", "Cedar ✔"]


def test_filled_form_field_is_read(tmp_path):
    with create_tampered_pdf(path := tmp_path / "t.pdf") as cell:
        x, y, width, height = cell.get_rectangle(0.2)
        box = {"x": x - 6, "y": y, "width": width + 6, "height": height}
        cell.canvas.acroForm.textfield(name="v", value=VALUE, fontSize=10, borderWidth=0, **box)
    assert read_target_cell(path)["value"] == VALUE
