"""Terminal output. Control characters in document text and file names are escaped."""

import json
import re
import shlex
from collections.abc import Iterable, Sequence
from pathlib import PurePath
from typing import Any

import click

from pdfexorcist.model.report import Problem, format_page_list

# Control characters, direction overrides, and the surrogates of undecodable bytes in file names.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_ALWAYS_SHOWN_KINDS = ("possible-table",)


def escape_control_characters(text: object) -> str:
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], str(text))


def print_text(text: str = "", style: str = "", err: bool = False) -> None:
    """Print `text`, to stderr if `err`. `style` is "bold", "dim" or a colour, for terminals."""
    text = "\n".join(map(escape_control_characters, text.split("\n")))
    if style:
        attributes: dict[str, Any] = {style: True} if style in ("bold", "dim") else {"fg": style}
        text = click.style(text, **attributes)
    click.echo(text, err=err)


def print_json(data: object) -> None:
    click.echo(json.dumps(data, indent=2, default=str))


def print_columns(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [[escape_control_characters(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for index, line in enumerate(lines):
        print_text(
            "  ".join(map(str.ljust, line, widths, strict=True)).rstrip(), "" if index else "bold"
        )


def print_error(cause: str, fix: str = "", level: str = "error") -> None:
    print_text(f"{level.capitalize()}: {cause}", "red" if level == "error" else "yellow", err=True)
    if fix:
        print_text(f"  {fix}", err=True)


def filter_problems(problems: Iterable[Problem], quiet: bool) -> list[Problem]:
    """Return the problems to print. With `quiet`, those are errors and possible data loss."""
    return [p for p in problems if not quiet or p.level == "error" or p.kind in _ALWAYS_SHOWN_KINDS]


def print_problems(problems: Iterable[Problem], file: str = "") -> None:
    """Print each distinct problem once with its pages, prefixed by `file` if that is given."""
    pages: dict[tuple[str, str, str], list[int | None]] = {}
    for problem in problems:
        pages.setdefault((problem.cause, problem.fix, problem.level), []).append(problem.page)
    name = PurePath(file).name
    for (cause, fix, level), numbers in pages.items():
        if file and cause.startswith((file, name)) and not any(numbers):
            message = file + cause.removeprefix(file if cause.startswith(file) else name)
        else:
            location = ", ".join(filter(None, (file, format_page_list(numbers))))
            message = f"{location}: {cause}" if location else cause
        print_error(message, fix, level)


def format_command(*arguments: object) -> str:
    """Return a `pdfexorcist` command line, quoted for a shell."""
    return shlex.join(["pdfexorcist", *map(str, arguments)])


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
