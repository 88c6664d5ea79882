"""Per-engine behaviour that the conformance check does not cover."""

import os
import subprocess
import sys
from contextlib import contextmanager
from importlib import import_module

import pytest
from pdfs import HEIGHT, create_pdf
from pypdf import PdfWriter
from pypdf.generic import ArrayObject, DictionaryObject, FloatObject, NameObject, NumberObject
from reportlab.lib.pdfencrypt import StandardEncryption

from pdfexorcist import Box, PageRequest, stop_workers
from pdfexorcist.runtime.pool import WorkerPool
from pdfexorcist.runtime.registry import load_engine
from pdfexorcist.testing import check_engine
from pdfexorcist_engines_text._documents import PAGES_BEFORE_REOPENING, DocumentCache


@pytest.fixture(params=["pdftotext", "pdfplumber", "pymupdf", "pdfium", "camelot", "tabula"])
def engine(request):
    engine = load_engine(f"pdfexorcist_engines_text.{request.param}")
    if not engine.ready:
        pytest.skip(engine.capability.missing)
    return engine


def teardown_module():
    stop_workers()


def call_in_worker(function, *args):
    """A JVM would take over this process's signals."""
    return WorkerPool(1, 3072).call(function, *args, dedicated_to=__name__)


def read_words(engine, path, **request):
    request = PageRequest(path=path, page=1, render=None, **request)
    return call_in_worker(import_module(engine.target).read_page, request).words


def read_texts(engine, path, **request):
    return sorted(word.text for word in read_words(engine, path, **request))


def write_word_pdf(path, text="1,204", **options):
    with create_pdf(path, **options) as canvas:
        canvas.drawString(100, 700, text)
    return path


@contextmanager
def edit_first_page(path):
    writer = PdfWriter(clone_from=path)
    yield writer.pages[0]
    writer.write(path)


def test_engine_passes_conformance_check(engine):
    call_in_worker(check_engine, engine.target)


def test_signs_and_markup_are_preserved(engine, tmp_path):
    path = write_word_pdf(tmp_path / "a.pdf", '(1,204) -5 <0.01 R&D &amp; "é" 7-')
    assert read_texts(engine, path) == sorted(
        ["(1,204)", "-5", "<0.01", "R&D", "&amp;", '"é"', "7-"]
    )


def test_overlapping_texts_are_not_interleaved(engine, tmp_path):
    with create_pdf(tmp_path / "a.pdf") as canvas:
        canvas.drawString(100, 700, "1357", mode=3)
        canvas.drawString(103, 700, "2468")
    assert read_texts(engine, tmp_path / "a.pdf") == ["1357", "2468"]


@pytest.mark.parametrize("engine", ["pdfplumber", "camelot", "pdfium"], indirect=True)
def test_text_near_a_region_is_read_and_distant_text_is_not(engine, tmp_path):
    with create_pdf(path := tmp_path / "a.pdf") as canvas:
        for y, text in ((700, "distant"), (440, "near"), (400, "inside")):
            canvas.drawString(100, y, text)
        canvas.rotate(90)
        canvas.drawString(150, -300, "A" * 32)  # it starts far below the region, and enters it
    texts = read_texts(engine, path, regions=(Box(90, HEIGHT - 420, 400, HEIGHT - 390),))
    assert [text[:4] for text in texts] == ["AAAA", "insi", "near"]


def test_text_in_form_xobject_at_page_edge_is_read(engine, tmp_path):
    with create_pdf(tmp_path / "a.pdf") as canvas:
        canvas.beginForm("inner")
        canvas.drawString(-1, 700, "(250)")
        canvas.endForm()
        canvas.doForm("inner")
    assert read_texts(engine, tmp_path / "a.pdf") == ["(250)"]


@pytest.mark.parametrize("password", ["reader", "owner"])
def test_user_and_owner_passwords_open_the_file(engine, tmp_path, password):
    encryption = StandardEncryption("reader", "owner", canCopy=0, strength=128)
    assert read_texts(
        engine, write_word_pdf(tmp_path / "a.pdf", encrypt=encryption), password=password
    ) == ["1,204"]


@pytest.mark.parametrize("engine", ["pdftotext"], indirect=True)
def test_password_is_not_a_command_line_argument(engine, tmp_path, monkeypatch):
    commands, run = [], subprocess.run

    def spy(command, **options):
        commands.append(command)
        return run(command, **options)

    monkeypatch.setattr(subprocess, "run", spy)
    locked = write_word_pdf(tmp_path / "a.pdf", encrypt="s3cret")
    request = PageRequest(path=locked, page=1, password="s3cret", render=None)
    assert [word.text for word in engine.hooks.read_page(request=request).words] == ["1,204"]
    (command,) = commands
    assert "s3cret" not in str(command)


def test_copy_protected_file_is_read(engine, tmp_path):
    encryption = StandardEncryption("", "owner", canCopy=0, strength=128)
    assert read_texts(engine, write_word_pdf(tmp_path / "a.pdf", encrypt=encryption)) == ["1,204"]


def test_non_utf8_file_name_is_read(engine, tmp_path):
    path = write_word_pdf(tmp_path / "a.pdf").rename(tmp_path / os.fsdecode(b"caf\xe9.pdf"))
    assert read_texts(engine, path) == ["1,204"]


def test_changed_file_is_reopened(engine, tmp_path):
    assert read_texts(engine, write_word_pdf(tmp_path / "a.pdf", "111")) == ["111"]
    assert read_texts(engine, write_word_pdf(tmp_path / "a.pdf", "2222")) == ["2222"]


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("/UserUnit", FloatObject(2.5)),
        ("/MediaBox", ArrayObject(map(NumberObject, (612, 792, 0, 0)))),
        ("/CropBox", ArrayObject(map(NumberObject, (-40, -40, 700, 900)))),
        ("/Rotate", NumberObject(-360)),
    ],
)
def test_unusual_page_attributes_do_not_shift_boxes(engine, tmp_path, key, value):
    with edit_first_page(path := write_word_pdf(tmp_path / "a.pdf")) as page:
        page[NameObject(key)] = value
    [word] = read_words(engine, path)
    assert word.box.centre == pytest.approx((115, HEIGHT - 703), abs=2)


@pytest.mark.parametrize("engine", ["pdfplumber", "pymupdf", "pdfium", "camelot"], indirect=True)
def test_unmapped_glyph_is_replacement_character(engine, tmp_path):
    with edit_first_page(path := write_word_pdf(tmp_path / "a.pdf", "12")) as page:
        differences = ArrayObject([NumberObject(1), NameObject("/nosuchglyph")])
        font = page["/Resources"]["/Font"]["/F1"].get_object()
        font[NameObject("/Encoding")] = DictionaryObject({NameObject("/Differences"): differences})
        contents = page.get_contents()
        contents.set_data(contents.get_data().replace(b"(12)", b"(12\\001)"))
        page.replace_contents(contents)
    assert "".join(read_texts(engine, path)) == "12\ufffd"


@pytest.mark.parametrize("engine", ["pdfplumber", "camelot"], indirect=True)
def test_deep_descent_does_not_shift_boxes(engine, tmp_path):
    with edit_first_page(path := write_word_pdf(tmp_path / "a.pdf")) as page:
        descriptor = DictionaryObject({NameObject("/Descent"): NumberObject(-960)})
        font = page["/Resources"]["/Font"]["/F1"].get_object()
        font[NameObject("/BaseFont")] = NameObject("/Maths")
        font[NameObject("/FontDescriptor")] = descriptor
    [word] = read_words(engine, path)  # one word, though the font gives no widths
    assert (word.box.top, word.box.bottom) == pytest.approx((HEIGHT - 709, HEIGHT - 697))


def test_document_cache_evicts_and_reopens(tmp_path):
    log = []

    @DocumentCache
    @contextmanager
    def document(request):
        log.append(f"open {request.path.name}")
        yield request.path.name
        log.append(f"close {request.path.name}")

    for name in "abc":
        (tmp_path / name).touch()
    for name in "abab" + "c" * (PAGES_BEFORE_REOPENING + 1):
        assert document(PageRequest(path=tmp_path / name, page=1, render=None)) == name
    assert log == ["open a", "open b", "open c", "close a", "close c", "open c"]


def test_discovery_imports_no_library_and_reports_missing_program():
    script = """
import sys
from pdfexorcist.runtime.registry import discover_engines
engines = {engine.name: engine.capability for engine in discover_engines().engines}
print(engines["pdftotext"].missing, engines["pdfium"].missing, engines["tabula"].use)
print({"camelot", "playa", "pdfminer", "pymupdf", "pypdfium2", "jpype"} & set(sys.modules))
"""
    output = subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PATH": ""})
    assert output == b"The program pdftotext is not on the PATH. None named\nset()\n"


def test_xpdf_pdftotext_is_not_ready(tmp_path, monkeypatch):
    program = tmp_path / "pdftotext"
    program.write_text(
        "#!/bin/sh\necho 'pdftotext version 4.05 -layout -table -raw' >&2; exit 99\n"
    )
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    capability = import_module("pdfexorcist_engines_text.pdftotext").capability()
    assert "no -bbox option" in capability.missing
    assert "poppler" in capability.fix


@pytest.mark.parametrize("engine", ["pdfplumber", "camelot"], indirect=True)
@pytest.mark.parametrize(
    "content",
    [
        rb"(a\(b\051 (c) \\d) Tj",
        b"(one ((two)) 3) Tj",
        b"[(1) 20 (,2) -15 <30 34> -900 (56)] TJ ( 7) Tj",
        b"14 TL (1) Tj (22) ' T* (44) Tj",
        b"0.3 Tc 6 Tw 80 Tz 2 Ts (12 34) Tj ( 56) Tj",
        b"/P <</Alt (Tj) /On true>> BDC (12) Tj EMC % (34) Tj\n0 -20 Td (56) Tj",
        b"ET q 2 0 0 2 0 0 cm 0 0 m 9 9 l S Q q q 1 0 0 1 90 90 cm Q BT 99 99 Td (12) Tj ET Q BT",
        b"ET q 1 0 0 1 50 0 cm q BT 9 99 Td (12) Tj ET Q BT 9 9 Td (34) Tj ET Q BT 9 50 Td (5) Tj",
        b"0 1 -1 0 200 300 Tm (12 34) Tj -1 0 0 -1 300 200 Tm (56 78) Tj",
        b"(12) Tj ET BI /W 2 /H 1 /BPC 8 /CS /G ID (( EI BT /F#31 9 Tf 90 500 Td (34) Tj",
    ],
)
def test_text_operators_agree_with_mupdf(engine, tmp_path, content):
    with edit_first_page(path := write_word_pdf(tmp_path / "a.pdf")) as page:
        contents = page.get_contents()
        contents.set_data(b"q 1 0 0 1 5 5 cm BT /F1 10 Tf 100 700 Td " + content + b" ET Q")
        page.replace_contents(contents)
    actual = sorted(read_words(engine, path))
    expected = sorted(read_words(load_engine("pdfexorcist_engines_text.pymupdf"), path))
    assert [word.text for word in actual] == [word.text for word in expected] != []
    for word, expected_word in zip(actual, expected, strict=True):
        assert word.box.centre == pytest.approx(expected_word.box.centre, abs=1.5)
