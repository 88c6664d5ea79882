"""Validation of `Options`, and conversion of each value to its canonical form."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields, replace
from numbers import Integral, Real
from typing import Any

from pdfexorcist.model.errors import UsageError
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.options import Options, get_engine_table_settings
from pdfexorcist.model.spelling import suggest_name
from pdfexorcist.pipeline.config import value_types as types

_OPTION_TYPES = {
    **dict.fromkeys(("start", "stop", "match", "caption"), types.PATTERN),
    **dict.fromkeys(("ocr", "fast", "cache"), types.FLAG),
    **dict.fromkeys(("timeout", "max_memory", "download_timeout"), types.POSITIVE_NUMBER),
    **dict.fromkeys(("recipe", "decisions"), types.ValueType(str, "a path")),
    **dict.fromkeys(("families", "page_areas", "page_columns"), types.ValueType(dict, "a dict")),
    **dict.fromkeys(
        ("engines", "lang", "key", "header", "names"),
        types.ValueType(str | list[Any], "a list of names"),
    ),
    "jobs": types.COUNT,
    "decimal": types.DECIMAL_MARK,
    "table_settings": types.SETTINGS,
    "fields": types.FIELDS,
    "date_formats": types.DATE_FORMATS,
}
_REQUIRED_LIMITS = ("max_memory", "download_timeout")
"""None is rejected for these, because it would read as "no limit"."""
_SEQUENCE_OPTIONS = ("engines", "lang", "key", "header", "names", "tables")


def build_options(keywords: Mapping[str, Any]) -> Options:
    """Return `Options(**keywords)`. Raises `UsageError`, with a suggestion, for an unknown name."""
    names = [field.name for field in fields(Options)]
    for name in keywords.keys() - names:
        raise UsageError(f"There is no option {name}.", suggest_name(name, names, len(names)))
    return Options(**keywords)


def resolve_options(options: Options) -> Options:
    """Return `options` with the recipe applied and each value in canonical form. Idempotent.

    Raises:
        UsageError: A value or the recipe is invalid, or two options conflict.
    """
    options = _normalize_containers(options)
    _validate_types(options)
    if options.recipe is not None:
        from pdfexorcist.pipeline.config.recipes.apply import apply_recipe

        options = apply_recipe(options)
    columns = _parse_columns(options.columns)
    settings = _materialize_table_settings(options.table_settings)
    # A strategy's grid is followed exactly, so the columns must reach its engine.
    if columns and get_engine_table_settings(settings):
        settings.setdefault("explicit_vertical_lines", list(columns))
    if options.tables is not None:
        types.parse_table_numbers(options.tables)
    options = replace(
        options,
        engines=_split_names(options.engines) or None,
        lang=_split_names(options.lang),
        key=_as_tuple(options.key) or None,
        header=_as_tuple(options.header),
        names=_as_tuple(options.names),
        area=_parse_areas(options.area),
        columns=columns,
        page_areas=_parse_per_page(options.page_areas, _parse_areas),
        page_columns=_parse_per_page(options.page_columns, _parse_columns),
        table_settings=settings,
    )
    _validate_functions(options)
    _validate_combinations(options)
    return options


def validate_executor(executor: object) -> None:
    """Raise `UsageError` unless `executor` is an instance with a `submit` method."""
    if not callable(getattr(executor, "submit", None)) or isinstance(executor, type):
        raise UsageError(
            f"executor must be a concurrent.futures.Executor, got {executor!r}.",
            "Pass an instance, such as ProcessPoolExecutor().",
        )


def _normalize_containers(options: Options) -> Options:
    """Consume iterators once, wrap a single check or pattern, and replace None for a default."""
    defaults = Options()
    changes: dict[str, Any] = {"checks": _as_tuple(options.checks)}
    for name in {*_SEQUENCE_OPTIONS, *_OPTION_TYPES}:
        value = getattr(options, name)
        if value is None:
            if name in _REQUIRED_LIMITS:
                raise UsageError(f"{name} must be {types.POSITIVE_NUMBER.description}, got None.")
            changes[name] = getattr(defaults, name)
        elif name == "header" and isinstance(value, re.Pattern):
            changes[name] = (value,)
        elif name in _SEQUENCE_OPTIONS and _is_collection(value):
            changes[name] = tuple(value)
    return replace(options, **changes)


def _is_collection(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _to_builtin(value: Any) -> Any:
    """Convert paths, NumPy values and other containers to the types that msgspec accepts."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Real) and not isinstance(value, bool):
        return int(value) if isinstance(value, Integral) else float(value)
    return list(map(_to_builtin, value)) if _is_collection(value) else value


def _validate_value(name: str, value: object, value_type: types.ValueType) -> None:
    try:
        value_type.validate(value)
    except UsageError as error:
        separator = " " if error.cause.startswith("must be") else ": "
        raise UsageError(f"{name}{separator}{error.cause}", error.fix) from None


def _validate_types(options: Options) -> None:
    # Checked apart from the others, whose messages show the value.
    if not isinstance(options.password, str | None):
        raise UsageError(f"password must be a string, got {type(options.password).__name__}.")
    defaults = Options()
    for name, value_type in _OPTION_TYPES.items():
        value = _to_builtin(getattr(options, name))
        if value is not None and not (value == {} == getattr(defaults, name)):
            _validate_value(name, value, value_type)


def _validate_functions(options: Options) -> None:
    functions = [("parse", options.parse), ("normalize", options.normalize)]
    for name, function in [*functions, *(("Each check", check) for check in options.checks)]:
        if function is not None and not callable(function):
            raise UsageError(f"{name} must be callable, got {function!r}.", "Pass a function.")


def _validate_combinations(options: Options) -> None:
    if options.key and not options.parse:
        raise UsageError("key names a parser's columns, and there is no parser.", "Pass parse too.")
    if options.parse and (options.columns or options.page_columns or options.table_settings):
        cause = "A parser reads lines, so columns and table settings would have no effect."
        raise UsageError(cause, "Remove them, or remove the parser.")
    if options.parse and options.fields:
        cause = "fields cannot be combined with a parser."
        raise UsageError(cause, "Let the parser return them as key columns.")
    for name in options.date_formats.keys() - options.fields.keys():
        fix = suggest_name(name, options.fields) or "Define the field too."
        raise UsageError(f"date_formats names {name!r}, which is not a field.", fix)


def _as_tuple(value: Any) -> tuple[Any, ...]:
    """Treat a single value as a sequence of one, and a false value as an empty one."""
    if _is_collection(value):
        return tuple(value)
    return (value,) if value else ()


def _split_names(names: str | Sequence[str] | None) -> tuple[str, ...]:
    parts = (part.strip() for name in _as_tuple(names) for part in str(name).split(","))
    return tuple(filter(None, parts))


def _materialize_table_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Convert explicit lines to lists: a generator cannot be pickled or used for two pages."""
    return {
        name: list(value) if "explicit" in str(name) and isinstance(value, Iterable) else value
        for name, value in settings.items()
    }


def _parse_areas(area: Any) -> tuple[Box, ...]:
    boxes = _to_builtin(_as_tuple(area))
    if boxes and not isinstance(boxes[0], list):
        boxes = [boxes]
    _validate_value("area", boxes, types.AREAS)
    return tuple(Box(*map(float, box)) for box in boxes)


def _parse_columns(columns: Any) -> tuple[float, ...]:
    positions = _to_builtin(_as_tuple(columns))
    _validate_value("columns", positions, types.POSITIONS)
    return tuple(sorted(set(map(float, positions))))


def _parse_per_page[T](by_pages: Mapping[Any, Any], parse: Callable[[Any], T]) -> dict[range, T]:
    parsed = {}
    for pages, value in by_pages.items():
        ranges = [pages] if isinstance(pages, range) else types.parse_ranges(pages)
        parsed.update(dict.fromkeys(ranges, parse(value)))
    return parsed
