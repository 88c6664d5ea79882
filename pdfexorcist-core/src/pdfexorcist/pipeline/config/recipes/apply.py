"""Conversion of a recipe to options."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial, reduce
from pathlib import Path
from typing import Any

from pdfexorcist.model.options import HeaderMatcher, Options
from pdfexorcist.model.user_patterns import compile_pattern
from pdfexorcist.pipeline.config.recipes.functions import load_function
from pdfexorcist.pipeline.config.recipes.load import Recipe, load_recipe
from pdfexorcist.pipeline.config.recipes.normalizers import NORMALIZERS
from pdfexorcist.pipeline.config.recipes.validation import get_parser_type
from pdfexorcist.pipeline.config.value_types import parse_table_edits
from pdfexorcist.results.checks.runner import Check, NamedCheck
from pdfexorcist.results.checks.total_check import total_check
from pdfexorcist.results.parsers.builtin import parse_by_columns, parse_rows

_OPTION_BY_KEY = {
    ("pages", "select"): "pages",
    ("tables", "select"): "tables",
    ("engines", "use"): "engines",
    ("parser", "key"): "key",
    **{("pages", key): key for key in ("start", "stop", "match")},
    **{("engines", key): key for key in ("ocr", "lang", "min_agree", "min_unopposed", "families")},
    **{("tables", key): key for key in ("area", "columns", "page_areas", "page_columns")},
    **{("tables", key): key for key in ("caption", "names", "decimal")},
}
_PER_PAGE_OPTIONS = {"area": "page_areas", "columns": "page_columns"}


def apply_recipe(options: Options) -> Options:
    """Fill the options that are at their default from `options.recipe`.

    Checks, fields, table edits and table settings of the recipe and of `options` are merged.
    """
    if options.recipe is None:
        return options
    recipe = load_recipe(options.recipe)
    values = {option: recipe.get(*key) for key, option in _OPTION_BY_KEY.items()}
    values |= {
        "header": _build_header(recipe),
        "normalize": _build_normalizer(recipe),
        "parse": _build_parser(recipe),
    }
    for option, per_page_option in _PER_PAGE_OPTIONS.items():
        if not _is_default(options, option):
            del values[per_page_option]
    checks = [_build_check(check, recipe.path.parent) for check in recipe.data.get("checks", ())]
    return replace(
        options,
        **{k: v for k, v in values.items() if v is not None and _is_default(options, k)},
        table_settings={**_build_table_settings(recipe), **options.table_settings},
        fields={**recipe.data.get("fields", {}), **options.fields},
        date_formats={**recipe.data.get("date_formats", {}), **options.date_formats},
        table_edits=(*parse_table_edits(recipe.get("tables", "edits") or []), *options.table_edits),
        checks=(*checks, *options.checks),
        recipe=None,
    )


def _is_default(options: Options, name: str) -> bool:
    value, default = getattr(options, name), getattr(Options(), name)
    return type(value) is type(default) and bool(value == default)


def _build_header(recipe: Recipe) -> list[HeaderMatcher]:
    return [
        matcher if isinstance(matcher, str) else compile_pattern(matcher["pattern"])
        for matcher in recipe.get("tables", "header") or ()
    ]


def _build_table_settings(recipe: Recipe) -> dict[str, Any]:
    tables = recipe.data.get("tables", {})
    settings = dict(tables.get("settings", {}))
    for key in ("vertical_strategy", "horizontal_strategy"):
        if strategy := tables.get(key, tables.get("strategy")):
            settings[key] = strategy
    if tables.get("merge_split_tokens"):
        settings["merge_split_tokens"] = True
    return settings


def _build_normalizer(recipe: Recipe) -> Callable[[str], str] | None:
    steps = [step for name, step in NORMALIZERS.items() if recipe.get("normalize", name)]
    if function := recipe.get("normalize", "function"):
        steps.append(load_function(function, recipe.path.parent))
    return partial(reduce, _apply_step, steps) if steps else None


def _apply_step(text: str, step: Callable[[str], str]) -> str:
    return step(text)


def _build_parser(recipe: Recipe) -> Callable[..., Any] | None:
    parser = recipe.data.get("parser", {})
    parser_type = get_parser_type(parser)
    if parser_type == "grid":
        return None
    if parser_type == "custom":
        return load_function(parser["function"], recipe.path.parent)
    parse = parse_rows if parser_type == "rows" else parse_by_columns
    return partial(parse, min_values=parser["min_values"]) if "min_values" in parser else parse


def _build_check(check: Mapping[str, Any], directory: Path) -> Check:
    if "rule" in check:
        return total_check(**check)
    name = check.get("name", check["function"].rpartition(":")[2])
    return NamedCheck(name, load_function(check["function"], directory))
