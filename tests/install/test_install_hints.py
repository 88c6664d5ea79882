"""Install hints for each kind of installation, simulated with metadata files."""

import json
import sys
from importlib.metadata import PathDistribution

import pytest

from pdfexorcist.model import install_hints

GIT = {"url": "https://example.com/x.git", "vcs_info": {"vcs": "git", "commit_id": "abc"}}


@pytest.fixture
def format_hint(tmp_path, monkeypatch):
    """`format_hint(installer, origins, ...)` returns the command, with tmp_path as ROOT."""
    monkeypatch.setattr(sys, "prefix", str(tmp_path / ".venv"))
    monkeypatch.setattr(sys, "executable", "python")
    (tmp_path / ".venv").mkdir()

    def find_distribution(name):
        return PathDistribution(tmp_path / name) if (tmp_path / name).exists() else None

    def format_hint(installer, origins, *arguments, **keywords):
        for name, origin in origins.items():
            directory = tmp_path / name
            directory.mkdir(exist_ok=True)
            (directory / "INSTALLER").write_text(installer)
            (directory / "METADATA").write_text(f"Name: {name}\nProvides-Extra: dask\n")
            text = json.dumps(origin).replace("ROOT", str(tmp_path))
            (directory / "direct_url.json").write_text(text)
        hint = install_hints.format_install_hint.__wrapped__(*arguments, **keywords)
        return hint.split("`")[1].replace(str(tmp_path), "ROOT")

    monkeypatch.setattr(install_hints, "_find_distribution", find_distribution)
    return format_hint


@pytest.mark.parametrize(
    ("origin", "extra", "expected"),
    [
        ({}, "ocr", "--find-links WHEEL_DIRECTORY pdfexorcist-engines-ocr"),
        ({"url": "file:///dist/core.whl"}, "dask", "--find-links /dist 'pdfexorcist-core[dask]'"),
        (
            {"url": "file:///src/pdfexorcist-core", "dir_info": {}},
            None,
            "'pdfexorcist-engines-text @ file:///src/pdfexorcist-engines-text'",
        ),
        (
            GIT | {"subdirectory": "pdfexorcist-core"},
            "chandra",
            "'pdfexorcist-engine-chandra[local] @ git+https://example.com/x.git@abc"
            "#subdirectory=pdfexorcist-engine-chandra'",
        ),
    ],
)
def test_pip_hint_reuses_the_source_of_the_core(format_hint, origin, extra, expected):
    command = format_hint("pip", {"pdfexorcist-core": origin}, extra)
    assert command == f"python -m pip install {expected}"


def test_checkout_hint_keeps_other_extras(format_hint):
    origin = {"url": "file://ROOT/pdfexorcist-core", "dir_info": {"editable": True}}
    command = format_hint("uv", {"pdfexorcist-core": origin}, "ocr")
    assert command == "uv sync --inexact --extra ocr --project ROOT"


def test_tool_hint_keeps_extras_and_plugins(format_hint, tmp_path):
    (tmp_path / ".venv" / "uv-receipt.toml").write_text(
        '[tool]\nrequirements = [{ name = "pdfexorcist-suite", extras = ["dask"] }, { name = "x" }]'
    )
    assert format_hint("uv", {"pdfexorcist-suite": GIT}, "ocr") == (
        "uv tool install --reinstall "
        "'pdfexorcist-suite[dask,ocr] @ git+https://example.com/x.git@abc' --with x"
    )


def test_missing_library_is_installed_with_its_dependencies(format_hint):
    origins = {"pdfexorcist-core": {}, "present": {}}
    assert format_hint("uv", origins, reinstall="absent>=1") == (
        "uv pip install --python python 'absent>=1'"
    )
    assert "--force-reinstall --no-deps" in format_hint("uv", origins, reinstall="present")
