"""Hashes of the settings that determine a run's output."""

from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from pdfexorcist.model.options import Options
from pdfexorcist.output.writers.output_options import OutputOptions
from pdfexorcist.output.writers.output_records import hash_file, hash_text
from pdfexorcist.runtime.registry import discover_engines

_SELECTION_OPTIONS = (
    *("pages", "start", "stop", "match"),
    *("area", "page_areas", "tables", "caption", "header"),
)


def list_config_files(options: Options) -> tuple[Path, ...]:
    """Return the decisions file, the recipe, and the Python files that the recipe references."""
    files = [Path(options.decisions)] if options.decisions else []
    if options.recipe:
        from pdfexorcist.pipeline.config.recipes.explain import list_recipe_functions
        from pdfexorcist.pipeline.config.recipes.functions import locate_function
        from pdfexorcist.pipeline.config.recipes.load import load_recipe

        recipe = load_recipe(options.recipe)
        functions = list_recipe_functions(recipe)
        files += [recipe.path, *(locate_function(f, recipe.path.parent)[0] for f in functions)]
    return tuple(files)


def compute_fingerprint(options: Options, *output_options: OutputOptions) -> str:
    """Hash everything except the document that affects the output. The recipe is not applied."""
    relevant = replace(
        options,
        jobs=None,
        cache=True,
        fast=False,
        recipe=None,
        decisions=None,
        download_timeout=Options.download_timeout,
    )
    engines = [engine.name for engine in discover_engines().engines if engine.ready]
    files = list(map(hash_file, list_config_files(options)))
    # The repr of `Options` omits the password.
    return hash_text(ascii([version("pdfexorcist-core"), relevant, output_options, engines, files]))


def hash_selection(options: Options) -> str | None:
    """Hash the options that may select part of a document. Returns None if none is set."""
    values = [getattr(options, name) for name in _SELECTION_OPTIONS]
    values.append(options.recipe and hash_file(Path(options.recipe)))
    return hash_text(ascii(values)) if any(values) else None
