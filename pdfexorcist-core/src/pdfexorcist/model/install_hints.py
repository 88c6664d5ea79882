"""Install commands that match the way this copy of pdfexorcist was installed.

The distributions are not on PyPI, so each command reuses the source of the installed core: a
directory, a git URL or a directory of wheels.
"""

import json
import re
import shlex
import sys
import tomllib
from contextlib import suppress
from functools import cache
from importlib.metadata import Distribution, PackageNotFoundError, distribution
from pathlib import Path
from typing import Any

_CORE = "pdfexorcist-core"
_SUITE = "pdfexorcist-suite"
_TEXT_ENGINES = "pdfexorcist-engines-text"
_DISTRIBUTION_BY_EXTRA = {None: _TEXT_ENGINES, "ocr": "pdfexorcist-engines-ocr"}
_WHEEL_DIRECTORY = "WHEEL_DIRECTORY"


@cache
def format_install_hint(extra: str | None = None, *, reinstall: str | None = None) -> str:
    """Return a sentence with the command that installs a missing component.

    Args:
        extra: An extra of `pdfexorcist-suite`, such as "ocr". None means the text engines.
        reinstall: A third-party requirement to install or repair, in place of an extra.
    """
    if reinstall:
        command = _build_reinstall_command(reinstall)
    else:
        command = (
            _build_tool_command(extra) or _build_sync_command(extra) or _build_pip_command(extra)
        )
    hint = f"Run `{shlex.join(command)}`"
    if _WHEEL_DIRECTORY in command:
        hint += f", where {_WHEEL_DIRECTORY} holds the wheels of `uv build --all-packages`"
    return hint + "."


def _find_distribution(name: str) -> Distribution | None:
    with suppress(PackageNotFoundError):
        return distribution(name)
    return None


def _read_metadata_file(name: str, file_name: str) -> str:
    found = _find_distribution(name)
    return (found and found.read_text(file_name)) or ""


def _read_origin(name: str) -> dict[str, Any]:
    """Return the PEP 610 record of a distribution; empty if it came from an index or links."""
    return dict(json.loads(_read_metadata_file(name, "direct_url.json") or "{}"))


def _get_installer_command() -> list[str]:
    if _read_metadata_file(_CORE, "INSTALLER").strip() == "uv":
        return ["uv", "pip", "install", "--python", sys.executable]
    return [sys.executable, "-m", "pip", "install"]


def _build_reinstall_command(requirement: str) -> list[str]:
    is_installed = _find_distribution(re.split(r"[^\w.-]", requirement)[0]) is not None
    flags = ["--force-reinstall", "--no-deps"] if is_installed else []
    return [*_get_installer_command(), *flags, requirement]


def _build_tool_command(extra: str | None) -> list[str] | None:
    """Repeat a `uv tool install` with `extra` added. uv drops whatever is not named again."""
    receipt = Path(sys.prefix, "uv-receipt.toml")
    if not receipt.is_file():
        return None
    tool, *others = tomllib.loads(receipt.read_text(encoding="utf-8"))["tool"]["requirements"]
    if tool["name"] != _SUITE:
        return None
    extras = sorted({*tool.get("extras", ()), *filter(None, [extra])})
    command = ["uv", "tool", "install", "--reinstall", *_format_requirement(_SUITE, extras)]
    for other in others:
        *flags, requirement = _format_requirement(other["name"], other.get("extras", []))
        is_own = other["name"].startswith("pdfexorcist")
        command += [*(flags if is_own else ()), "--with", requirement]
    return command


def _build_sync_command(extra: str | None) -> list[str] | None:
    """Return the `uv sync` command if this is the project environment of a checkout."""
    checkout = Path(sys.prefix).parent
    core = (checkout / _CORE).as_uri()
    if _read_origin(_CORE).get("url") != core or Path(sys.prefix).name != ".venv":
        return None
    # Without --inexact, uv removes the extras that were installed earlier.
    extra_flags = ["--extra", extra] if extra else []
    return ["uv", "sync", "--inexact", *extra_flags, "--project", str(checkout)]


def _build_pip_command(extra: str | None) -> list[str]:
    """Name the distribution behind `extra`, because pip cannot resolve the workspace."""
    if extra in _DISTRIBUTION_BY_EXTRA:
        name, extras = _DISTRIBUTION_BY_EXTRA[extra], []
    else:  # a model engine, which runs on this machine only with its `local` extra
        name, extras = f"pdfexorcist-engine-{extra}", ["local"]
    for candidate in (_CORE, _TEXT_ENGINES):
        found = _find_distribution(candidate)
        if extra and found and extra in found.metadata.get_all("Provides-Extra", ()):
            name, extras = candidate, [extra]
    return [*_get_installer_command(), *_format_requirement(name, extras, sibling=_CORE)]


def _format_requirement(name: str, extras: list[str], sibling: str | None = None) -> list[str]:
    """Return installer arguments for `name`, from its own source or that of `sibling`."""
    requirement = f"{name}[{','.join(extras)}]" if extras else name
    origin = _read_origin(sibling or name)
    url = origin.get("url", "")
    if vcs := origin.get("vcs_info"):
        subdirectory = name if sibling else origin.get("subdirectory")
        fragment = f"#subdirectory={subdirectory}" if subdirectory else ""
        return [f"{requirement} @ {vcs['vcs']}+{url}@{vcs['commit_id']}{fragment}"]
    if "dir_info" in origin:
        return [f"{requirement} @ {url.removesuffix(sibling) + name if sibling else url}"]
    is_local_wheel = url.startswith("file:")
    directory = str(Path.from_uri(url).parent) if is_local_wheel else _WHEEL_DIRECTORY
    return ["--find-links", directory, requirement]
