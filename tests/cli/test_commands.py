import json
import os
import pty
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import click
import pytest
from cli.cli_runner import COMMAND, run_cli
from pdfs import write_table_pdf

from pdfexorcist.cli.group import main
from pdfexorcist.cli.options import add_reading_options
from pdfexorcist.model.options import Options

HEAVY = {
    "polars",
    "numpy",
    "pypdfium2",
    "PIL",
    "rich",
    "cv2",
    "torch",
    "pymupdf",
    "camelot",
    "httpx",
}


@pytest.mark.parametrize("arguments", ["--help", "extract --help", "engines"])
def test_help_and_engines_import_no_heavy_module(arguments):
    command = [sys.executable, "-X", "importtime", COMMAND, *arguments.split()]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in log.splitlines()}
    assert "click" in imported
    assert not imported & HEAVY


def test_engines_lists_what_is_missing_and_broken_with_the_fix(install):
    install(absent="fake_engines:Absent", broken_plugin="no_such_module")
    result = run_cli("engines")
    assert result.exit_code == 0
    assert ["pdfium", "yes", "text", "layer", "pdfium", "by", "default"] in [
        line.split() for line in result.stdout.splitlines()
    ]
    assert "absent: its program is not on the PATH\n  apt install absent" in result.stdout
    assert "broken_plugin" in result.stderr

    listing = json.loads(run_cli("engines", "--json").stdout)
    absent = next(engine for engine in listing["engines"] if engine["name"] == "absent")
    assert (absent["available"], absent["fix"]) == (False, "apt install absent")
    assert [plugin["name"] for plugin in listing["broken"]] == ["broken_plugin"]


def parse_options(line):
    command = click.command()(add_reading_options(lambda options: options))
    return command.main(line.split(), standalone_mode=False)


def test_no_flags_give_default_options():
    assert parse_options("") == Options()


def test_flags_become_options():
    assert parse_options(
        "-e a,b -e c --no-ocr --lang en,de --family f=a,b --area 1,2,3,4 --area 5,6,7,8 "
        "--columns 10,20.5 --vertical-strategy text --merge-split-tokens "
        "--table-setting explicit_horizontal_lines=[1,2] --decimal , --no-cache --timeout 2"
    ) == Options(
        engines=("a", "b", "c"),
        ocr=False,
        lang=("en", "de"),
        families={"f": ["a", "b"]},
        area=((1, 2, 3, 4), (5, 6, 7, 8)),
        columns=(10, 20.5),
        table_settings={
            "vertical_strategy": "text",
            "explicit_horizontal_lines": [1, 2],
            "merge_split_tokens": True,
        },
        decimal=",",
        cache=False,
        timeout=2,
    )


def test_docs_name_every_extract_option():
    docs = (Path(__file__).parents[2] / "docs" / "cli.md").read_text(encoding="utf-8")
    extract = main.get_command(None, "extract")
    flags = [option.opts[-1] for option in extract.params if isinstance(option, click.Option)]
    assert [flag for flag in flags if f"`{flag}" not in docs] == []


def test_progress_bar_on_terminal_and_no_traceback_on_closed_pipe(tmp_path):
    command = [
        COMMAND,
        "extract",
        write_table_pdf(tmp_path / "[b]a.pdf"),
        "-e",
        "pdfium",
        "-k",
        "1",
    ]
    screen, terminal = pty.openpty()
    env = os.environ | {"TERM": "xterm", "COLUMNS": "120"}
    with subprocess.Popen(
        [*command, "-o", "-"], stdout=subprocess.PIPE, stderr=terminal, env=env
    ) as process:
        os.close(terminal)
        process.stdout.close()
        shown = b""
        with suppress(OSError):  # Linux ends a terminal's output with an error
            while more := os.read(screen, 4096):
                shown += more
    os.close(screen)
    assert all(part in shown for part in (b"1/1", b"pages", b"[b]a.pdf"))
    assert b"Traceback" not in shown
    assert b"Error" not in shown
