"""Description of a recipe in sentences, without running its code."""

from collections.abc import Iterator, Mapping
from typing import Any

from pdfexorcist.pipeline.config.recipes.load import Recipe
from pdfexorcist.pipeline.config.recipes.schema import FUNCTION, MAPPING_SECTIONS, SECTIONS


def explain_recipe(recipe: Recipe) -> dict[str, list[str]]:
    """Return one sentence for each key of `recipe`, grouped by section heading."""
    sentences = {
        heading: [
            key.description.format(_format_value(table[name]))
            for name, key in SECTIONS[section].items()
            if table.get(name, False) is not False
        ]
        for heading, section, table in _iter_tables(recipe)
    }
    sentences["Fields"] = [
        key.description.format(name, _format_value(value))
        for section, key in MAPPING_SECTIONS.items()
        for name, value in recipe.data.get(section, {}).items()
    ]
    return {heading: lines for heading, lines in sentences.items() if lines}


def list_recipe_functions(recipe: Recipe) -> list[str]:
    """Return the `file.py:name` references of the functions that `extract` would run."""
    return [
        value
        for _, section, table in _iter_tables(recipe)
        for name, value in table.items()
        if SECTIONS[section][name].value_type is FUNCTION
    ]


def _iter_tables(recipe: Recipe) -> Iterator[tuple[str, str, Mapping[str, Any]]]:
    """Yield the heading, section name and content of each TOML table."""
    for section in SECTIONS:
        if section == "checks":
            for number, check in enumerate(recipe.data.get(section, ()), 1):
                yield f"Check {number}", section, check
        else:
            yield section.capitalize(), section, recipe.data.get(section, {})


def _format_value(value: Any) -> str:
    match value:
        case {"action": str(action), "box": box}:
            return f"{action} at ({_format_value(box)})"
        case dict():
            return "; ".join(f"{name} = {_format_value(item)}" for name, item in value.items())
        case [list() as box]:
            return _format_value(box)
        case list():
            items = ((_format_value(item), isinstance(item, list)) for item in value)
            return ", ".join(f"({text})" if is_list else text for text, is_list in items)
        case str():
            return f'"{value}"'
    return str(value)
