from pathlib import Path

import pytest
from click.testing import CliRunner
from pdfs import SALES, create_pdf, draw_table, write_table_pdf
from PIL import Image

from pdfexorcist.cli.group import main

pytestmark = pytest.mark.usefixtures("fakes")


def run_command(*arguments):
    return CliRunner().invoke(main, [*arguments, "-e", "one,two,misreads"])


def list_colours(path):
    image = Image.open(path)
    return {f"#{bytes(colour).hex()}" for _, colour in image.getcolors(image.width * image.height)}


def test_hidden_text_is_not_in_the_page(tmp_path):
    with create_pdf(tmp_path / "t.pdf") as canvas:
        x, y = draw_table(canvas, [*SALES, ["Bonus", "1", "2", "73,191"]])[6, 3]
        canvas.rect(x - 40, y - 3, 42, 13, fill=1)
        canvas.drawString(72, 708, "Table 1. Confidential", mode=3)
    assert run_command("show", "t.pdf").exit_code == 0
    page = Path("t.html").read_text(encoding="utf-8")
    assert '"Bonus"' in page
    assert "73,191" not in page
    assert "Confidential" not in page


def test_existing_output_needs_force(tmp_path):
    write_table_pdf(tmp_path / "t.pdf")
    Path("t.html").write_text("mine")
    assert run_command("show", "t.pdf").exit_code == 1
    assert run_command("show", "t.pdf", "-o", "t.pdf", "--force").exit_code == 2
    assert run_command("show", "t.pdf", "-o", "t.html", "--png", "--force").exit_code == 2
    assert Path("t.html").read_text() == "mine"
    assert run_command("show", "t.pdf", "--force").stdout == "t.html\n"


def test_open_launches_the_output(tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr("click.launch", opened.append)
    write_table_pdf(tmp_path / "t.pdf")
    run_command("compare", "t.pdf", "--open", "-o", "views/")
    assert opened == [(tmp_path / "views" / "t.compare.html").as_uri()]


def test_png_output(tmp_path):
    with create_pdf(tmp_path / "t.pdf") as canvas:
        draw_table(canvas, SALES)
        canvas.showPage()
        draw_table(canvas, [["Town", "Men", "Women"], ["Ayr", "1", "2"], ["Rye", "3", "4"]])
    assert run_command("show", "t.pdf", "--png").stdout.split() == [
        "t.show.p1.png",
        "t.show.p2.png",
    ]
    unresolved = "#a85f00"
    assert unresolved in list_colours("t.show.p1.png") - list_colours("t.show.p2.png")
    assert run_command("compare", "t.pdf", "-p", "1", "-o", "engines.png").exit_code == 0
    assert Image.open("engines.png").width > Image.open("t.show.p1.png").width
