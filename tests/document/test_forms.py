from concurrent.futures import ThreadPoolExecutor

import pymupdf
import pypdf
import pytest
from pdfs import SALES, create_pdf, draw_table
from pypdf.generic import BooleanObject, NameObject, NumberObject, TextStringObject

from pdfexorcist import extract, read

ENGINES = ["pdfium", "pdfplumber", "pymupdf"]


def write_form_pdf(
    path, *, has_acroform=True, has_appearance=True, password=None, flags=4, name="sales"
):
    """Write a table whose cell (2, 2) is a filled field."""
    rows = [list(row) for row in SALES]
    rows[2][2] = ""
    with create_pdf(path, size=(842, 1000)) as canvas:
        x, y = draw_table(canvas, rows, top=950)[2, 2]
        canvas.acroForm.textfield(
            value="1,015", x=x - 40, y=y - 4, width=40, height=15, fontSize=10, borderWidth=0
        )
    writer = pypdf.PdfWriter(clone_from=path)
    widget = writer.pages[0]["/Annots"][0].get_object()
    widget[NameObject("/F")] = NumberObject(flags)
    widget[NameObject("/T")] = TextStringObject(name)
    if not has_acroform:
        del writer.root_object["/AcroForm"]
    if not has_appearance:
        del widget["/AP"]
    if password:
        writer.encrypt(password)
    writer.write(path)
    return path


def extract_field(path, **options):
    cells = extract(path, engines=ENGINES, **options)
    return cells.filter(row=2, col=2).select("value", "n_agree").rows()


@pytest.mark.parametrize("password", [None, "right"])
@pytest.mark.parametrize("has_appearance", [True, False])
@pytest.mark.parametrize("has_acroform", [True, False])
def test_filled_field_is_read_by_every_engine(tmp_path, has_acroform, has_appearance, password):
    path = write_form_pdf(
        tmp_path / "a.pdf",
        has_acroform=has_acroform,
        has_appearance=has_appearance,
        password=password,
    )
    before = path.read_bytes()
    assert extract_field(path, password=password) == [("1,015", 3)]
    assert path.read_bytes() == before


@pytest.mark.parametrize(("flags", "shown"), [(0, True), (1, True), (2, False), (32, False)])
def test_field_is_read_only_if_visible(tmp_path, flags, shown):
    assert extract_field(write_form_pdf(tmp_path / "a.pdf", flags=flags)) == [("1,015", 3)] * shown


def test_unnamed_field_is_read(tmp_path):
    assert extract_field(write_form_pdf(tmp_path / "a.pdf", name="")) == [("1,015", 3)]


def test_dynamic_xfa_form_is_reported(tmp_path):
    writer = pypdf.PdfWriter(clone_from=write_form_pdf(tmp_path / "a.pdf"))
    writer.root_object["/AcroForm"][NameObject("/XFA")] = pypdf.generic.ArrayObject()
    writer.root_object[NameObject("/NeedsRendering")] = BooleanObject(True)
    writer.write(tmp_path / "a.pdf")
    (problem,) = read(tmp_path / "a.pdf", engines=ENGINES).report.problems
    assert "XFA" in problem.cause


def test_widget_in_object_stream_is_found(tmp_path):
    with pymupdf.open(write_form_pdf(tmp_path / "a.pdf", has_acroform=False)) as document:
        document.save(tmp_path / "packed.pdf", use_objstms=True, deflate=True, garbage=3)
    assert b"/Widget" not in (tmp_path / "packed.pdf").read_bytes()
    assert extract_field(tmp_path / "packed.pdf") == [("1,015", 3)]


def test_executor_needs_only_the_original_file(tmp_path):
    class RemoteExecutor(ThreadPoolExecutor):
        def submit(self, function, job, number):
            job.source.path.unlink()
            return super().submit(function, job, number)

    with RemoteExecutor(1) as executor:
        assert extract_field(write_form_pdf(tmp_path / "a.pdf"), executor=executor) == [
            ("1,015", 3)
        ]
        assert executor._threads
