"""Validation of a recipe's keys, without running its code."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from pdfexorcist.model.errors import UsageError
from pdfexorcist.model.spelling import fold_name, suggest_name
from pdfexorcist.pipeline.config.recipes.functions import locate_function
from pdfexorcist.pipeline.config.recipes.schema import (
    FUNCTION,
    MAPPING_SECTIONS,
    SECTIONS,
    VERSION,
)
from pdfexorcist.results.checks.total_check import require_columns
from pdfexorcist.results.checks.where import parse_where
from pdfexorcist.results.result import CELL_SCHEMA


def find_validation_errors(data: Mapping[str, Any], directory: Path) -> list[str]:
    """Return one message for each error, starting with its key. `directory` holds the recipe."""
    errors = [
        error for name, value in data.items() for error in _validate_section(name, value, directory)
    ]
    return errors or list(_find_conflicts(data))


def find_unknown_engines(data: Mapping[str, Any], installed: Sequence[str]) -> Iterator[str]:
    """Yield a message for each engine that is not `installed`. `--engines` can override these."""
    engines = data.get("engines", {})
    members = [name for family in engines.get("families", {}).values() for name in family]
    for key, names in (("use", engines.get("use", ())), ("families", members)):
        for name in names:
            if fold_name(name) not in map(fold_name, installed):
                yield f"engines.{key}: {name!r} is not installed. {suggest_name(name, installed)}"


def get_parser_type(parser: Mapping[str, Any]) -> str:
    return str(parser.get("type", "custom" if "function" in parser else "grid"))


def _validate_section(name: str, value: Any, directory: Path) -> Iterator[str]:
    if name == "version":
        if value not in (VERSION, str(VERSION)):
            yield f"version: this pdfexorcist reads version {VERSION}. Upgrade it for {value!r}."
    elif name not in SECTIONS and name not in MAPPING_SECTIONS:
        hint = _suggest_section(name) or suggest_name(name, [*SECTIONS, *MAPPING_SECTIONS])
        yield f"{name}: no such section. {hint}"
    elif name != "checks":
        yield from _validate_table(name, name, value, directory)
    elif isinstance(value, list):
        for number, check in enumerate(value, 1):
            yield from _validate_table(f"checks[{number}]", name, check, directory)
    else:
        yield "checks: start each check with [[checks]], in double brackets."


def _validate_table(label: str, section: str, table: Any, directory: Path) -> Iterator[str]:
    if not isinstance(table, dict):
        yield f"{label}: this is a section. Write [{section}], and its keys on the lines below."
        return
    for name, value in table.items():
        try:
            _validate_key(section, name, value, directory)
        except UsageError as error:
            yield f"{label}.{name}: {error}"


def _validate_key(section: str, name: str, value: Any, directory: Path) -> None:
    if section in MAPPING_SECTIONS:
        MAPPING_SECTIONS[section].value_type.validate({name: value})
        return
    keys = SECTIONS[section]
    if name not in keys:
        raise UsageError("no such key.", _suggest_section(name) or suggest_name(name, keys))
    keys[name].value_type.validate(value)
    if keys[name].value_type is FUNCTION:
        locate_function(value, directory)


def _suggest_section(key: str) -> str:
    headings = [
        "[[checks]]" if section == "checks" else f"[{section}]"
        for section, keys in SECTIONS.items()
        if key in keys
    ]
    return f"It belongs under {' or '.join(headings)}." if headings else ""


def _find_conflicts(data: Mapping[str, Any]) -> Iterator[str]:
    parser = data.get("parser", {})
    parser_type = get_parser_type(parser)
    if (parser_type == "custom") != ("function" in parser):
        yield 'parser.function: it requires type = "custom", and that type requires it.'
    if "min_values" in parser and parser_type not in ("rows", "columns"):
        yield 'parser.min_values: it requires type = "rows" or "columns".'
    if "key" in parser and parser_type == "grid":
        yield "parser.key: the grid has its own key. Remove it, or choose another type."
    tables, fields = data.get("tables", {}), data.get("fields", {})
    if parser_type != "grid":
        names = [f"tables.{name}" for name in tables if name != "decimal"]
        for name in names + ["fields"] * bool(fields):
            yield f"{name}: only the grid parser uses it. Remove it, or [parser]."
    for name in data.get("date_formats", {}).keys() - fields.keys():
        yield f"date_formats.{name}: [fields] does not define it. {suggest_name(name, fields)}"
    if tables.get("decimal") == "," and data.get("normalize", {}).get("remove_commas"):
        yield "normalize.remove_commas: it would remove the decimal mark of tables.decimal."
    for number, check in enumerate(data.get("checks", ()), 1):
        if ("rule" in check) == ("function" in check):
            yield f"checks[{number}]: give either a rule or a function."
        elif "function" in check:
            for name in check.keys() - {"function", "name"}:
                yield f"checks[{number}].{name}: it applies to a rule, not to a function."
        elif parser_type == "grid":
            yield from _find_unknown_columns(f"checks[{number}]", check, [*CELL_SCHEMA, *fields])


def _find_unknown_columns(label: str, check: Mapping[str, Any], known: list[str]) -> Iterator[str]:
    columns_by_key = {
        "column": [check.get("column", "header")],
        "by": check.get("by", ()),
        "where": parse_where(check["where"]).meta.root_names() if "where" in check else (),
    }
    for key, columns in columns_by_key.items():
        try:
            require_columns(columns, known)
        except UsageError as error:
            yield f"{label}.{key}: {error}"
