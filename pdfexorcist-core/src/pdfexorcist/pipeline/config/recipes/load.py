"""Loading and validating a recipe file, without running its code."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pdfexorcist.document.text_file import read_text_file
from pdfexorcist.model.errors import UsageError
from pdfexorcist.pipeline.config import value_types as types
from pdfexorcist.pipeline.config.recipes.schema import (
    MAPPING_SECTIONS,
    NAMES,
    PAGE_AREAS,
    SECTIONS,
)
from pdfexorcist.pipeline.config.recipes.validation import (
    find_unknown_engines,
    find_validation_errors,
)


@dataclass(frozen=True)
class Recipe:
    path: Path
    data: Mapping[str, Any]
    """The file's validated content."""

    def get(self, section: str, key: str) -> Any:
        return self.data.get(section, {}).get(key)


def load_recipe(path: str | Path, installed_engines: Sequence[str] | None = None) -> Recipe:
    """Load the recipe at `path`. If `installed_engines` is given, check engine names against it.

    Raises:
        UsageError: The file is unreadable or invalid. The message lists every invalid key.
    """
    path = Path(path)
    # Text copied from a web page has no-break spaces, which TOML rejects between keys.
    text = re.sub(r"\r\n?|$", "\n", read_text_file(path)).replace("\xa0", " ")
    try:
        data = _normalize_table(tomllib.loads(text))
    except (ValueError, RecursionError) as error:
        raise UsageError(
            f"{path} is not valid TOML: {error}.",
            "Put strings in straight quotes, and strings with backslashes in 'single' ones.",
        ) from error
    errors = find_validation_errors(data, path.parent)
    if installed_engines is not None and not errors:
        errors = list(find_unknown_engines(data, installed_engines))
    if errors:
        error_count = "an error" if len(errors) == 1 else f"{len(errors)} errors"
        raise UsageError("\n  ".join([f"{path} has {error_count}:", *errors]))
    return Recipe(path, data)


def _normalize_table(table: Any, section: str | None = None) -> Any:
    """Lower-case the keys. Raises `ValueError` if two keys then have the same name."""
    if isinstance(table, list):
        return [_normalize_table(item, section) for item in table]
    if not isinstance(table, dict) or section in MAPPING_SECTIONS:
        return table
    normalized: dict[str, Any] = {}
    for raw_name, value in table.items():
        name = raw_name.strip().lower().replace("-", "_")
        if name in normalized:
            raise ValueError(f"{raw_name!r} is defined twice")
        if section is None:
            value = _normalize_table(value, name)
        elif key := SECTIONS.get(section, {}).get(name):
            value = _normalize_value(value, key.value_type)
        normalized[name] = value
    return normalized


def _normalize_value(value: Any, value_type: types.ValueType) -> Any:
    """Lower-case a choice, and wrap a single name or box in a list."""
    match value:
        case str() if value_type in (types.TEXT_LIST, types.HEADER, NAMES):
            return [value]
        case str() if value_type.choices:
            return value.strip().lower()
        case [int() | float(), *_] if value_type is types.AREAS:
            return [value]
        case dict() if value_type is PAGE_AREAS:
            return {pages: _normalize_value(area, types.AREAS) for pages, area in value.items()}
    return value
