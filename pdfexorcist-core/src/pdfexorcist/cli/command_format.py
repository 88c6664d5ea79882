"""Conversion of options back to a command line, for suggesting the next command."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from pdfexorcist.cli.terminal import format_command
from pdfexorcist.model.options import Options


def format_extract_command(
    file: Path | str, options: Options, *arguments: object, command: str = "extract"
) -> str:
    """Return the command that reads `file` with `options`. It never contains the password."""
    name = f"./{file}" if str(file).startswith("-") and file != "-" else file
    return format_command(command, name, *_iter_flags(options), *arguments)


def _join_items(items: Iterable[object]) -> str:
    return ",".join(f"{item:g}" if isinstance(item, float) else str(item) for item in items)


def _iter_flags(options: Options) -> Iterator[object]:
    families, page_areas = (options.families or {}).items(), options.page_areas.items()
    values = [
        ("-r", options.recipe),
        ("-p", options.pages),
        ("--match", options.match),
        ("--caption", options.caption),
        ("--table", options.tables),
        ("-e", _join_items(options.engines or ())),
        ("-k", options.min_agree),
        ("--min-unopposed", options.min_unopposed),
        *(("--family", f"{name}={_join_items(engines)}") for name, engines in families),
        ("--lang", _join_items(options.lang)),
        *(("--area", _join_items(box)) for box in options.area),
        *(("--area", f"{p}:{_join_items(box)}") for p, boxes in page_areas for box in boxes),
        ("--columns", _join_items(options.columns)),
        *(("--columns", f"{p}:{_join_items(xs)}") for p, xs in options.page_columns.items()),
        *(("--table-setting", f"{k}={json.dumps(v)}") for k, v in options.table_settings.items()),
        ("--decimal", options.decimal),
        *(("--field", f"{name}={pattern}") for name, pattern in options.fields.items()),
        *(("--date-format", f"{name}={codes}") for name, codes in options.date_formats.items()),
        ("--decisions", options.decisions),
        ("--password", options.password and "PASSWORD"),
    ]
    for flag, value in values:
        if value:
            yield from (flag, value)
    if options.ocr is not None:
        yield "--ocr" if options.ocr else "--no-ocr"
