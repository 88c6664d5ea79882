"""The examples in the README and the docs run, each page from top to bottom.

A fence's words say what happens to its block:

    python, toml      run it, or load it as a recipe
    sh run            run its `pdfexorcist` commands and `python` scripts
    shows="name"      its CSV rows are rows of that file, in the columns that it names
    title="name"      save it under that name for the blocks below
    fragment          only check its syntax
"""

import csv
import re
import runpy
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt

from pdfexorcist.cli.group import main
from pdfexorcist.pipeline.config.recipes.load import load_recipe

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def find_fences(page):
    tokens = MarkdownIt().parse(page.read_text(encoding="utf-8"))
    return [
        token
        for token in tokens
        if token.type == "fence" and re.search(r"^(python|toml|sh run)\b|title=|shows=", token.info)
    ]


def run_commands(script):
    lines = [shlex.split(line, comments=True) for line in script.replace("\\\n", "").splitlines()]
    commands = [
        words[words.index("pdfexorcist") + 1 :] for words in lines if "pdfexorcist" in words
    ]
    scripts = [words[-1] for words in lines if "python" in words]
    assert commands or scripts, script
    for path in scripts:
        runpy.run_path(path, run_name="__main__")
    for arguments in commands:
        outcome = CliRunner().invoke(main, arguments)
        assert outcome.exit_code == 0, f"{arguments}\n{outcome.output}"


def assert_rows_in_file(text, path):
    names, *expected = csv.reader(text.splitlines())
    rows = csv.DictReader(path.read_text(encoding="utf-8").splitlines())
    actual = [[row[name] for name in names] for row in rows]
    assert expected
    assert [row for row in expected if row not in actual] == [], actual


def run_fence(fence, page, namespace):
    language, *words = fence.info.split()
    title = re.search(r'title="(.+?)"', fence.info)
    saved = Path(title[1] if title else "example.toml")
    if title or language == "toml":
        saved.parent.mkdir(parents=True, exist_ok=True)
        saved.write_text(fence.content, encoding="utf-8")
    if language == "python":
        # The blank lines make a traceback point at the page's own line.
        code = compile("\n" * (fence.map[0] + 1) + fence.content, str(page), "exec")
        if not title and "fragment" not in words:
            exec(code, namespace)
    elif language == "toml":
        tomllib.loads(fence.content)
        if saved.name != "pyproject.toml" and "fragment" not in words:
            load_recipe(saved)
    elif "run" in words:
        run_commands(fence.content)
    elif shown := re.search(r'shows="(.+?)"', fence.info):
        assert_rows_in_file(fence.content, Path(shown[1]))


@pytest.mark.parametrize(
    "page", [page for page in PAGES if find_fences(page)], ids=lambda p: p.name
)
def test_examples_run(page, tmp_path, monkeypatch):
    for directory in (tmp_path, tmp_path / "docs" / "examples"):
        shutil.copytree(ROOT / "docs" / "examples", directory, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for fence in find_fences(page):
        run_fence(fence, page, namespace)
