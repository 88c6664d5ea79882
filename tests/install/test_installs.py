"""The documented ways to install, each into a clean environment outside the checkout."""

import shutil
import sys

import pytest
from install_helpers import (
    EXAMPLE,
    REPORT,
    ROOT,
    build_clone_with_wheels,
    get_sources_by_value,
    list_engines,
    run_command,
)
from pdfs import write_table_pdf

LIBRARIES = {"camelot", "pdfium", "pdfplumber", "pymupdf"}
NO_PROGRAMS = {"PATH": "", "JAVA_HOME": ""}


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    return build_clone_with_wheels(tmp_path_factory.mktemp("install"))


@pytest.fixture
def sales(tmp_path):
    yield write_table_pdf(tmp_path / "sales.pdf")
    shutil.rmtree(tmp_path)  # pytest would keep the environment that is made beside it


def test_wheels_with_pip_work_without_poppler_java_or_pymupdf(clone, sales, tmp_path):
    run_command("uv", "venv", "--seed", "--python", sys.executable, "env", cwd=tmp_path)
    pip, program = tmp_path / "env/bin/pip", tmp_path / "env/bin/pdfexorcist"
    run_command(pip, "install", "--no-compile", "--find-links", clone / "dist", "pdfexorcist-suite")
    sources, warnings = get_sources_by_value(program, REPORT, **NO_PROGRAMS)
    assert set().union(*sources.values()) == LIBRARIES
    assert "pdftotext was skipped" in warnings

    run_command(pip, "uninstall", "-y", "pymupdf", "pymupdf-layout", "pymupdf4llm")
    sources, warnings = get_sources_by_value(program, sales, **NO_PROGRAMS)
    assert sources["1,204"] == LIBRARIES - {"pymupdf"}
    assert "pymupdf was skipped" in warnings


def test_uv_tool_from_a_git_url(clone, sales, tmp_path):
    directories = {"UV_TOOL_DIR": tmp_path / "tools", "UV_TOOL_BIN_DIR": tmp_path / "bin"}
    run_command("uv", "tool", "install", f"git+{clone.as_uri()}", cwd=tmp_path, **directories)
    sources, _ = get_sources_by_value(tmp_path / "bin/pdfexorcist", sales, **NO_PROGRAMS)
    assert sources["1,204"] == LIBRARIES


def test_the_example_engine_votes_once_its_wheel_is_installed(clone, sales, tmp_path):
    run_command("uv", "build", "--wheel", EXAMPLE, "-o", tmp_path, cwd=clone)
    [wheel] = tmp_path.glob("*.whl")
    run_command("uv", "venv", "--python", sys.executable, cwd=tmp_path)
    install = "uv", "pip", "install", "--find-links", clone / "dist"
    program = tmp_path / ".venv/bin/pdfexorcist"

    run_command(*install, wheel, "pytest", cwd=tmp_path)
    assert list_engines(program).keys() == {"pypdf"}
    shutil.copy(clone / EXAMPLE / "test_engine.py", tmp_path)
    run_command(tmp_path / ".venv/bin/pytest", "test_engine.py", cwd=tmp_path)

    run_command(*install, "pdfexorcist-suite", cwd=tmp_path)
    sources, _ = get_sources_by_value(program, sales, **NO_PROGRAMS)
    assert sources["1,204"] == LIBRARIES | {"pypdf"}


@pytest.mark.parametrize(
    "name", ["pdfexorcist_engine_pypdf.py", "pyproject.toml", "test_engine.py"]
)
def test_tutorial_matches_example_files(name):
    assert (ROOT / EXAMPLE / name).read_text() in (ROOT / "docs" / "plugins.md").read_text()
