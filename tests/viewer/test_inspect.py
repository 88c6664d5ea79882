import json
import shlex

import pypdfium2
from click.testing import CliRunner
from pdfs import HEIGHT, SALES, WIDTH, create_pdf, draw_table, write_table_pdf
from reportlab.lib.utils import ImageReader

from pdfexorcist.cli.group import main


def run_command(*arguments):
    outcome = CliRunner().invoke(main, arguments)
    assert outcome.exit_code == 0, outcome.output
    return outcome.stdout


def render_first_page(path):
    return pypdfium2.PdfDocument(path)[0].render(scale=2).to_pil()


def test_reports_each_page_kind(tmp_path):
    scan = ImageReader(render_first_page(write_table_pdf(tmp_path / "t.pdf")))
    with create_pdf(tmp_path / "mixed.pdf") as canvas:
        canvas.drawString(72, 708, "Table 1. Sales")
        canvas.drawString(180, 708, "SECRET", mode=3)
        draw_table(canvas, SALES)
        canvas.showPage()
        canvas.drawImage(scan, 0, 0, WIDTH, HEIGHT)
        canvas.showPage()
        canvas.drawImage(scan, 0, 0, WIDTH, HEIGHT)
        for line, row in enumerate(SALES):
            canvas.drawString(76, 688 - 18 * line, "   ".join(row), mode=3)
        canvas.showPage()
        canvas.setPageRotation(90)
        canvas.showPage()
    inspection = json.loads(run_command("inspect", "mixed.pdf", "--json"))
    assert [page["kind"] for page in inspection["pages"]] == ["text", "scan", "ocr-layer", "blank"]
    assert [page["rotation"] for page in inspection["pages"]] == [0, 0, 0, 90]
    (table,) = inspection["pages"][0]["tables"]
    assert (table["rows"], table["columns"], table["caption"]) == (6, 4, "Table 1. Sales")
    assert inspection["command"] == "pdfexorcist extract mixed.pdf --ocr"
    text = run_command("inspect", "mixed.pdf")
    assert "OCR layer" in text
    assert "SECRET" not in text


def test_image_needs_no_ocr_flag(tmp_path):
    render_first_page(write_table_pdf(tmp_path / "t.pdf")).save("photo.jpg")
    lines = run_command("inspect", "photo.jpg").splitlines()
    assert "image" in lines[3]
    assert lines[-1] == "pdfexorcist extract photo.jpg"


def test_suggested_command_runs(tmp_path):
    write_table_pdf(tmp_path / "-it's $HOME.pdf")
    command = run_command("inspect", "./-it's $HOME.pdf", "--area", "70,90,405,202").splitlines()[
        -1
    ]
    assert "--area 70,90,405,202" in command
    run_command(*shlex.split(command)[1:])
    assert (tmp_path / "-it's $HOME.csv").read_text().startswith("Region,2023")


def test_suggested_command_hides_the_password(tmp_path):
    with create_pdf(tmp_path / "t.pdf", encrypt="hunter2") as canvas:
        draw_table(canvas, SALES)
    text = run_command("inspect", "t.pdf", "--password", "hunter2")
    assert "hunter2" not in text
    assert text.endswith("--password PASSWORD\n")
