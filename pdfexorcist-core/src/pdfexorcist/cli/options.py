"""Options and argument types that several commands share."""

import dataclasses
import functools
import json
import math
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pdfexorcist.model.geometry import Box
from pdfexorcist.model.options import Options

if TYPE_CHECKING:
    from pdfexorcist.api.sources import DocumentSource

_STRATEGY = click.Choice(["lines", "lines_strict", "text", "explicit"], case_sensitive=False)
_TABLE_SETTING_FLAGS = ("vertical_strategy", "horizontal_strategy", "merge_split_tokens")
_FILE = click.Path(path_type=Path)
_POSITIVE_INT = click.IntRange(min=1)
_SECONDS = click.FloatRange(min=0, min_open=True)

force_option = click.option("--force", is_flag=True, help="Replace files that exist.")
quiet_option = click.option(
    "-q", "--quiet", is_flag=True, help="Print only errors and possibly missed tables."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON for programs.")


def parse_source(argument: str) -> DocumentSource:
    """Convert an INPUT argument to a path, a URL, or the binary stream of stdin for "-"."""
    from pdfexorcist.api.download import is_url

    if not argument:  # an unset shell variable, which as a path is the current directory
        raise click.BadParameter("The name is empty. For the current directory, give a dot.")
    if argument != "-":
        return argument if is_url(argument) else Path(argument)
    if sys.stdin is None or sys.stdin.isatty():
        raise click.BadParameter("- reads stdin, and nothing is piped to it.")
    return sys.stdin.buffer


def format_source(source: DocumentSource) -> str | Path:
    """Return the INPUT argument for `source` in a suggested command, without credentials."""
    from pdfexorcist.api.sources import get_source_url

    return source if isinstance(source, Path) else get_source_url(source) or "-"


def _split_list(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _parse_positions(text: str) -> tuple[str, list[float]]:
    """Return the page ranges before an optional colon, and the numbers after it."""
    pages, _, numbers = text.rpartition(":")
    try:
        positions = [float(part) for part in _split_list(numbers)]
    except ValueError:
        positions = []
    if not positions or not all(map(math.isfinite, positions)):
        raise click.BadParameter(f"{text!r} is not a list of numbers such as 72,140.5,300.")
    return pages, positions


def _parse_area(text: str) -> tuple[str, list[Box]]:
    pages, edges = _parse_positions(text)
    if len(edges) != 4 or edges[0] >= edges[2] or edges[1] >= edges[3]:
        raise click.BadParameter(
            f"{text!r} is not a box. Give x0,top,x1,bottom in points from the page's top left, "
            "such as 50,100,560,400."
        )
    return pages, [Box(*edges)]


def _parse_assignment(text: str, example: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    if not name or not value:
        raise click.BadParameter(f"{text!r} is not of the form {example}.")
    return name.strip(), value


def _parse_family(text: str) -> tuple[str, list[str]]:
    name, members = _parse_assignment(text, "NAME=ENGINE,ENGINE")
    return name, _split_list(members)


def _parse_table_setting(text: str) -> tuple[str, Any]:
    name, value = _parse_assignment(text, "snap_tolerance=4")
    try:
        return name, json.loads(value)
    except ValueError:
        return name, value


def _define_repeatable(*names: str, parse: Callable[[str], Any], **settings: Any) -> Any:
    """Return an option whose value is the list of its parsed occurrences."""
    return click.option(
        *names, multiple=True, callback=lambda _, __, texts: list(map(parse, texts)), **settings
    )


_READING_OPTIONS = (
    click.option("-p", "--pages", metavar="RANGES", help="Pages to read, such as 1,3-5,9-."),
    click.option("--match", metavar="REGEX", help="Read only the pages whose text matches."),
    click.option("--caption", metavar="REGEX", help="Keep only the tables whose caption matches."),
    _define_repeatable(
        "-t",
        "--table",
        "tables",
        parse=str,
        metavar="RANGES",
        help="Keep only these tables, as `inspect` numbers them, such as 2 or 1,4-5.",
    ),
    _define_repeatable(
        "--field",
        "fields",
        parse=functools.partial(_parse_assignment, example=r"'precinct=Precinct (\d+)'"),
        metavar="NAME=REGEX",
        help="Add a column with the page text that REGEX, or its first group, matches. Repeatable.",
    ),
    _define_repeatable(
        "--date-format",
        "date_formats",
        parse=functools.partial(_parse_assignment, example="'month=%B %Y'"),
        metavar="NAME=FORMAT",
        help="Convert a field to a date with this strptime format. Repeatable.",
    ),
    click.option(
        "--password",
        envvar="PDFEXORCIST_PASSWORD",
        show_envvar=True,
        help="Password of encrypted PDFs.",
    ),
    click.option("-r", "--recipe", type=_FILE, help="TOML file of settings; options override it."),
    click.option("--decisions", type=_FILE, help="Review file whose decisions to apply."),
    click.option("--ocr/--no-ocr", default=None, help="Add the OCR engines. On for images."),
    _define_repeatable(
        "--lang", parse=_split_list, metavar="CODES", help="Languages for OCR, such as en,de."
    ),
    _define_repeatable(
        "-e",
        "--engines",
        parse=_split_list,
        metavar="NAMES",
        help="Engines that vote, separated by commas. `pdfexorcist engines` lists them.",
    ),
    click.option(
        "-k",
        "--min-agree",
        type=_POSITIVE_INT,
        metavar="N",
        help="Votes that verify a cell. Default: a majority, at least 3.",
    ),
    click.option(
        "--min-unopposed",
        type=_POSITIVE_INT,
        metavar="N",
        help="Also accept a value that N engines read and none disputes.",
    ),
    _define_repeatable(
        "--family",
        "families",
        parse=_parse_family,
        metavar="NAME=ENGINES",
        help="Engines that share one vote. Repeatable.",
    ),
    _define_repeatable(
        "--area",
        parse=_parse_area,
        metavar="[PAGES:]X0,TOP,X1,BOTTOM",
        help="A table's box, in points from the top left, on all or some pages. Repeatable.",
    ),
    _define_repeatable(
        "--columns",
        parse=_parse_positions,
        metavar="[PAGES:]X,X,...",
        help="Column separators, on all or some pages. Repeatable.",
    ),
    click.option(
        "--vertical-strategy",
        type=_STRATEGY,
        metavar="NAME",
        help="Find columns as pdfplumber does: lines, lines_strict, text or explicit.",
    ),
    click.option(
        "--horizontal-strategy", type=_STRATEGY, metavar="NAME", help="The same for rows."
    ),
    _define_repeatable(
        "--table-setting",
        "table_settings",
        parse=_parse_table_setting,
        metavar="KEY=VALUE",
        help="Any pdfplumber table setting; lists as JSON. Repeatable.",
    ),
    click.option(
        "--merge-split-tokens",
        is_flag=True,
        default=None,
        help="With a strategy, merge numbers that a column separator splits.",
    ),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    click.option(
        "-j", "--jobs", type=_POSITIVE_INT, metavar="N", help="Worker processes. Default: all CPUs."
    ),
    click.option("--fast", is_flag=True, help="Run slow engines only where their vote matters."),
    click.option(
        "--timeout",
        type=_SECONDS,
        metavar="SECONDS",
        help="Time that one engine may spend on one page.",
    ),
    click.option(
        "--max-memory",
        type=_POSITIVE_INT,
        default=Options.max_memory,
        metavar="MB",
        help=f"Memory that one engine may use for one page. Default: {Options.max_memory}.",
    ),
    click.option(
        "--download-timeout",
        type=_SECONDS,
        default=Options.download_timeout,
        metavar="SECONDS",
        help=f"Time that the download of one URL may take. Default: {Options.download_timeout}.",
    ),
    click.option(
        "--no-cache", "cache", flag_value=False, default=True, help="Do not use the cache."
    ),
)


def _flatten_lists(lists: Sequence[Sequence[Any]]) -> tuple[Any, ...]:
    return tuple(item for items in lists for item in items)


def _group_by_pages(
    occurrences: Sequence[tuple[str, list[Any]]],
) -> tuple[tuple[Any, ...], dict[str, list[Any]]]:
    """Return the values for all pages, and the other values by their page ranges."""
    by_pages: dict[str, list[Any]] = {}
    for pages, values in occurrences:
        by_pages.setdefault(pages, []).extend(values)
    return tuple(by_pages.pop("", ())), by_pages


def _pop_options(arguments: dict[str, Any]) -> Options:
    """Remove the reading options from a command's `arguments`, and return them as one value."""
    settings = dict(arguments["table_settings"])
    for name in _TABLE_SETTING_FLAGS:
        if (value := arguments.pop(name)) is not None:
            settings[name] = value
    arguments["area"], arguments["page_areas"] = _group_by_pages(arguments["area"])
    arguments["columns"], arguments["page_columns"] = _group_by_pages(arguments["columns"])
    arguments.update(
        engines=_flatten_lists(arguments["engines"]) or None,
        lang=_flatten_lists(arguments["lang"]),
        families=dict(arguments["families"]) or None,
        tables=",".join(arguments["tables"]) or None,
        fields=dict(arguments["fields"]),
        date_formats=dict(arguments["date_formats"]),
        table_settings=settings,
    )
    names = [field.name for field in dataclasses.fields(Options) if field.name in arguments]
    return Options(**{name: arguments.pop(name) for name in names})


def add_reading_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options that control reading. `command` receives them as `options: Options`."""

    @functools.wraps(command)
    def call_with_options(**arguments: Any) -> Any:
        options = _pop_options(arguments)
        return command(options=options, **arguments)

    decorated: Callable[..., Any] = call_with_options
    for option in reversed(_READING_OPTIONS):
        decorated = option(decorated)
    return decorated
