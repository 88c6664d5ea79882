import re

import pypdf
import pypdfium2
import pytest
from pdfs import SALES, create_pdf, draw_table, write_table_pdf

from pdfexorcist import InputError, UsageError, read
from pdfexorcist.document import pdf as pdfium_view
from pdfexorcist.document import validation
from pdfexorcist.document.page_ranges import expand_page_ranges, parse_page_ranges

SINGLE_ENGINE = {"engines": ["pdfium"], "min_agree": 1}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"<!DOCTYPE html><html>Sign in</html>", "is a web page"),
        (b"PK\x03\x04", "neither a PDF nor"),
        (b"%PDF-1.7\n1 0 obj\n<<", "damaged or cut short"),
        (b"\x89PNG\r\n\x1a\n\0\0", "a.pdf"),
    ],
)
def test_invalid_file_error_has_cause_and_fix(tmp_path, content, cause):
    (tmp_path / "a.pdf").write_bytes(content)
    with pytest.raises(InputError, match=cause) as caught:
        read(tmp_path / "a.pdf", **SINGLE_ENGINE)
    assert caught.value.fix


def test_missing_file_and_directory_are_reported(tmp_path):
    with pytest.raises(InputError, match=r"gone\.pdf does not exist"):
        read(tmp_path / "gone.pdf", **SINGLE_ENGINE)
    with pytest.raises(InputError, match="is a directory"):
        read(tmp_path, **SINGLE_ENGINE)


@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_PAGES"])
def test_file_over_limit_is_refused(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(validation, limit, 0)
    with pytest.raises(InputError, match="over the limit"):
        read(write_table_pdf(tmp_path / "a.pdf"), **SINGLE_ENGINE)


def test_passwords(tmp_path):
    with create_pdf(tmp_path / "a.pdf", encrypt="right") as canvas:
        draw_table(canvas, SALES)
    with pytest.raises(InputError, match=r"is encrypted\. Give its password"):
        read(tmp_path / "a.pdf", **SINGLE_ENGINE)
    with pytest.raises(InputError, match="is wrong") as caught:
        read(tmp_path / "a.pdf", password="guess", **SINGLE_ENGINE)
    assert "guess" not in str(caught.value)
    assert len(read(tmp_path / "a.pdf", password="right", **SINGLE_ENGINE).cells) == 24
    assert (
        len(read(write_table_pdf(tmp_path / "open.pdf"), password="right", **SINGLE_ENGINE).cells)
        == 24
    )


@pytest.mark.parametrize(
    ("pages", "expected"),
    [("1, 3 - 4,9-", (1, 3, 4, 9, 10)), ("-2,2", (1, 2)), (7, (7,)), (range(3, 1, -1), (2, 3))],
)
def test_valid_page_selections(pages, expected):
    assert expand_page_ranges(parse_page_ranges(pages), 10, "a.pdf") == expected


@pytest.mark.parametrize(
    "pages", ["", "0", "5-3", "x", "1 2", "11", "11-", "2-999999999", 0, [], 1.5]
)
def test_invalid_page_selections(pages):
    with pytest.raises(UsageError):
        expand_page_ranges(parse_page_ranges(pages), 10, "a.pdf")


@pytest.mark.parametrize(
    "option",
    [
        {"engine": "x"},
        {"jobs": 0},
        {"families": [["a", "b"]]},
        {"password": 1234},
        {"area": (9, 9, 1, 1)},
        {"columns": "1,2"},
        {"normalize": "x"},
        {"ocr": "no"},
        {"parse": print, "columns": [100]},
        {"max_memory": 0},
        {"caption": re.compile("x")},
        {"families": {"a": None}},
    ],
)
def test_invalid_option_is_refused_before_opening(option):
    with pytest.raises(UsageError):
        read("absent.pdf", **option)


def shift_offsets(data):
    return re.sub(rb"startxref\n\d+", b"startxref\n7", data)


def append_unfinished_update(data):
    return data + b"90 0 obj\n<< /Type /Pa"


def corrupt_checksum(data):
    end = data.rindex(b"\nendstream")
    return data[: end - 1] + bytes([data[end - 1] ^ 1]) + data[end:]


def corrupt_name(data):
    return data.replace(b"/ProcSet", b"/Pro\x01Set")


@pytest.fixture
def compressed_pdf(tmp_path):
    writer = pypdf.PdfWriter(clone_from=write_table_pdf(tmp_path / "a.pdf"))
    writer.pages[0].compress_content_streams()
    writer.write(tmp_path / "a.pdf")
    return tmp_path / "a.pdf"


@pytest.mark.parametrize(
    "damage", [shift_offsets, append_unfinished_update, corrupt_checksum, corrupt_name]
)
def test_damaged_file_is_read_and_reported(compressed_pdf, damage):
    compressed_pdf.write_bytes(damage(compressed_pdf.read_bytes()))
    result = read(compressed_pdf, **SINGLE_ENGINE)
    assert [problem.kind for problem in result.report.problems] == ["damaged"]
    assert len(result.cells) == 24


def test_missing_checksum_is_not_damage(compressed_pdf):
    compressed_pdf.write_bytes(
        re.sub(rb"(?s)....\nendstream", b"\n" * 5 + b"endstream", compressed_pdf.read_bytes())
    )
    assert read(compressed_pdf, **SINGLE_ENGINE).report.problems == ()


@pytest.mark.parametrize("password", [None, "right"])
@pytest.mark.parametrize("offset", [-35, 60], ids=["filter", "data"])
def test_corrupt_content_stream_is_an_error(tmp_path, password, offset):
    with create_pdf(tmp_path / "a.pdf", encrypt=password) as canvas:
        draw_table(canvas, SALES)
    data = bytearray((tmp_path / "a.pdf").read_bytes())
    data[data.index(b"stream\n") + offset] ^= 1
    (tmp_path / "a.pdf").write_bytes(data)
    report = read(tmp_path / "a.pdf", password=password, **SINGLE_ENGINE).report
    assert (report.problems[0].kind, report.ok) == ("damaged", False)


def test_page_with_too_many_objects_is_refused(tmp_path, monkeypatch):
    with pypdfium2.PdfDocument(write_table_pdf(tmp_path / "a.pdf")) as document:
        assert pdfium_view.load_page(document, 1)
        monkeypatch.setattr(pdfium_view, "MAX_PAGE_OBJECTS", 10)
        with pytest.raises(InputError, match="limit of 10 objects"):
            pdfium_view.load_page(document, 1)


def test_unloadable_page_is_reported_and_others_are_read(tmp_path):
    data = write_table_pdf(tmp_path / "a.pdf").read_bytes()
    (tmp_path / "a.pdf").write_bytes(data.replace(b"/Count 1", b"/Count 2"))
    result = read(tmp_path / "a.pdf", **SINGLE_ENGINE)
    assert [(p.kind, p.page) for p in result.report.problems] == [("unreadable-page", 2)]
    assert len(result.cells) == 24


def test_file_without_pages_does_not_get_stale_error(tmp_path):
    with create_pdf(tmp_path / "locked.pdf", encrypt="right") as canvas:
        draw_table(canvas, SALES)
    pypdf.PdfWriter().write(tmp_path / "a.pdf")
    for name, cause in (("locked.pdf", "is encrypted"), ("a.pdf", "has no pages")):
        with pytest.raises(InputError, match=cause):
            read(tmp_path / name, **SINGLE_ENGINE)


def test_attached_pdf_is_reported_and_is_not_damage(compressed_pdf):
    writer = pypdf.PdfWriter(clone_from=compressed_pdf)
    writer.add_attachment("Annex.PDF", compressed_pdf.read_bytes())
    writer.write(compressed_pdf)
    assert [p.kind for p in read(compressed_pdf, **SINGLE_ENGINE).report.problems] == [
        "content-not-read"
    ]


def test_file_changed_during_read_raises(tmp_path):
    path = write_table_pdf(tmp_path / "a.pdf")
    with pytest.raises(InputError, match="changed while"):
        read(
            path,
            progress=lambda done, _: done and write_table_pdf(path, SALES[:3]),
            **SINGLE_ENGINE,
        )


def test_deleted_working_directory_is_supported(tmp_path, monkeypatch):
    (tmp_path / "gone").mkdir()
    monkeypatch.chdir(tmp_path / "gone")
    (tmp_path / "gone").rmdir()
    assert len(read(write_table_pdf(tmp_path / "a.pdf"), **SINGLE_ENGINE).cells) == 24


def write_nested_forms_pdf(path, depth):
    with create_pdf(path) as canvas:
        canvas.beginForm("form1")
        draw_table(canvas, SALES)
        canvas.endForm()
        for level in range(1, depth):
            canvas.beginForm(f"form{level + 1}")
            canvas.doForm(f"form{level}")
            canvas.endForm()
        canvas.doForm(f"form{depth}")
    return path


def test_forms_nested_up_to_the_limit_are_read(tmp_path):
    assert len(read(write_nested_forms_pdf(tmp_path / "a.pdf", 40), **SINGLE_ENGINE).cells) == 24


@pytest.mark.parametrize("depth", [41, 100])
def test_forms_nested_beyond_the_limit_are_reported(tmp_path, depth):
    with pytest.raises(InputError, match="limit of 40 levels"):
        read(write_nested_forms_pdf(tmp_path / "a.pdf", depth), **SINGLE_ENGINE)
