"""Building the working tree's wheels and using them far from it. This needs a package index."""

import csv
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
REPORT = ROOT / "docs" / "examples" / "report.pdf"
EXAMPLE = Path("docs", "examples", "pdfexorcist-engine-pypdf")


def run_command(*command, cwd=None, **variables):
    environment = {
        name: value
        for name, value in os.environ.items()
        if name not in ("PYTHONPATH", "VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT")
    }
    environment |= {name: str(value) for name, value in variables.items()}
    process = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert process.returncode == 0, f"{command}\n{process.stdout}\n{process.stderr}"
    return process


def build_clone_with_wheels(directory):
    """A git repository of the working tree, with every distribution built in its `dist`."""
    if not (shutil.which("uv") and shutil.which("git")):
        pytest.skip("needs uv and git")
    clone = directory / "clone"
    shutil.copytree(ROOT, clone, ignore=shutil.ignore_patterns(".*", "__pycache__", "dist"))
    identity = "-c", "user.name=test", "-c", "user.email=test@localhost"
    run_command("git", "init", cwd=clone)
    run_command("git", "add", ".", cwd=clone)
    run_command("git", *identity, "-c", "commit.gpgsign=false", "commit", "-m", "Copy", cwd=clone)
    run_command("uv", "build", "--all-packages", cwd=clone)
    return clone


def list_engines(program, **variables):
    listing = json.loads(run_command(program, "engines", "--json", **variables).stdout)
    return {engine["name"]: engine for engine in listing["engines"]}


def get_sources_by_value(program, *arguments, **variables):
    """The engines that agree on each value, and the run's warnings. All must be verified."""
    command = program, "extract", *arguments, "--layout", "cells", "-o", "-"
    process = run_command(*command, cwd=program.parent, **variables)
    cells = list(csv.DictReader(process.stdout.splitlines()))
    assert {cell["status"] for cell in cells} == {"verified"}
    return {cell["value"]: set(cell["sources"].split(", ")) for cell in cells}, process.stderr
