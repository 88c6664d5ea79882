from pathlib import Path

import pytest

from pdfexorcist.api.batch.destination import resolve_destination
from pdfexorcist.api.batch.inputs import find_documents
from pdfexorcist.model.errors import UsageError


@pytest.fixture(autouse=True)
def _change_to_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def find_stems(files, *inputs):
    for file in map(Path, files.split()):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    return [str(document.stem) for document in find_documents(list(map(Path, inputs)))]


def test_directory_is_mirrored_and_filtered_by_suffix():
    files = "in/a.pdf in/B.PDF in/x/a.pdf in/x/y/c.v2.jpeg in/a.json in/._a.pdf in/.git/d.pdf"
    assert find_stems(files, "in") == ["B", "a", "x/a", "x/y/c.v2"]


def test_several_directories_keep_their_names():
    assert find_stems("2023/a.pdf 2024/b.pdf c.pdf", "2023", "2024", "c.pdf") == [
        "2023/a",
        "2024/b",
        "c",
    ]


def test_duplicate_input_is_read_once():
    assert find_stems("in/a.pdf", "in/a.pdf", "in/../in/a.pdf", "in") == ["a"]


def test_equal_stems_are_distinguished_by_directory_then_suffix():
    files = "x/a.pdf x/a.png y/a.pdf y/b.pdf"
    assert find_stems(files, *files.split()) == ["x/a.pdf", "x/a.png", "y/a", "b"]


def test_stems_are_distinct_ignoring_case():
    assert find_stems("", "a.pdf", "A.pdf", "a.pdf.png") == ["a.pdf", "A.pdf~2", "a.pdf~3"]


def test_stems_do_not_collide_with_table_or_review_files():
    assert find_stems("a.pdf a.review.pdf a.t1.pdf", ".") == ["a", "a.review.pdf", "a.t1.pdf"]


def test_empty_directory_has_its_own_error():
    Path("empty").mkdir()
    empty, other = find_documents([Path("empty"), Path("a.pdf")])
    assert "contains no PDF" in str(empty.error)
    assert other.error is None


@pytest.mark.parametrize(
    ("output", "format", "batch", "expected"),
    [
        (None, None, False, (Path(), None, None)),
        ("out", "md", False, (Path("out"), None, "md")),
        ("out.csv/", None, False, (Path("out.csv"), None, None)),
        ("run.2025", None, True, (Path("run.2025"), None, None)),
        ("Out.XLSX", None, False, (None, Path("Out.XLSX"), "xlsx")),
        ("out.txt", "csv", False, (None, Path("out.txt"), "csv")),
    ],
)
def test_output_resolves_to_directory_or_file(output, format, batch, expected):
    destination = resolve_destination(output, format, None, batch=batch)
    assert (destination.directory, destination.file, destination.format) == expected


@pytest.mark.parametrize(
    ("output", "format", "join", "batch", "message"),
    [
        ("out.xls", None, None, False, "names no format"),
        ("out.csv", "json", None, False, "contradicts"),
        ("out.csv", None, None, True, "--join"),
        ("-", None, None, True, "--join"),
        (None, None, Path("all"), True, "names no format"),
    ],
)
def test_conflicting_outputs_are_rejected(output, format, join, batch, message):
    with pytest.raises(UsageError, match=message):
        resolve_destination(output, format, join, batch=batch)
