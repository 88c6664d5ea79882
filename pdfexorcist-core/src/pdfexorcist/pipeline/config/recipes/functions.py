"""Python functions that a recipe references as `file.py:name`."""

import ast
import runpy
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

from pdfexorcist.model.errors import UsageError, describe_exception
from pdfexorcist.model.spelling import suggest_name


def locate_function(reference: str, directory: Path) -> tuple[Path, str]:
    """Return the file and the function name of `reference`, without running the file.

    Raises:
        UsageError: The file is outside `directory`, is invalid, or does not define the name.
    """
    file, _, name = reference.replace("\\", "/").rpartition(":")
    if not file.endswith(".py") or not name.isidentifier():
        raise UsageError(f"{reference!r} names no function.", 'Write it as "file.py:name".')
    path = (directory / file).resolve()
    if not path.is_relative_to(directory.resolve()):
        raise UsageError(
            f"{file} is outside the recipe's directory.",
            "Move it into that directory or a subdirectory.",
        )
    try:
        defined = _list_bound_names(ast.parse(path.read_bytes(), file))
    except OSError as error:
        candidates = (candidate.name for candidate in directory.glob("*.py"))
        raise UsageError(
            f"Cannot read {file}: {error.strerror}.", suggest_name(file, candidates)
        ) from error
    except SyntaxError as error:
        raise UsageError(f"{file}, line {error.lineno}: {error.msg}.", "Correct it.") from error
    if name not in defined:
        raise UsageError(f"{file} does not define {name!r}.", suggest_name(name, defined))
    return path, name


def load_function(reference: str, directory: Path) -> Callable[..., Any]:
    """Run the file of `reference` and return the function. Raises `UsageError` if that fails."""
    path, name = locate_function(reference, directory)
    try:
        return cast("Callable[..., Any]", runpy.run_path(str(path))[name])
    except Exception as error:
        raise UsageError(
            f"Loading {reference} raised {describe_exception(error)}.", f"Correct {path}."
        ) from error


def _list_bound_names(module: ast.Module) -> list[str]:
    names = []
    for node in ast.walk(module):
        match node:
            case ast.FunctionDef(name=name) | ast.Name(id=name, ctx=ast.Store()):
                names.append(name)
            case ast.alias(name=name, asname=alias):
                names.append(alias or name)
    return names
