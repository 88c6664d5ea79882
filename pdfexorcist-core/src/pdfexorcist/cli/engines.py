"""`pdfexorcist engines`."""

from typing import TYPE_CHECKING, Any

import click

from pdfexorcist.cli.options import json_option
from pdfexorcist.cli.terminal import print_columns, print_error, print_json, print_text
from pdfexorcist.model.install_hints import format_install_hint

if TYPE_CHECKING:
    from pdfexorcist.runtime.registry import Engine

_INPUT_LABELS = {"text": "text layer", "pixels": "pixels"}
_USE_LABELS = {"default": "by default", "ocr": "with --ocr", "named": "when named with -e"}


@click.command()
@json_option
def engines(as_json: bool) -> None:
    """List the engines, and how to fix those that cannot run."""
    from pdfexorcist.runtime.registry import discover_engines

    registry = discover_engines()
    descriptions = list(map(_describe_engine, registry.engines))
    if as_json:
        broken = [
            {"name": p.name, "distribution": p.distribution, "cause": p.cause, "fix": p.fix}
            for p in registry.broken
        ]
        print_json({"engines": descriptions, "broken": broken})
        return
    _print_engines(sorted(descriptions, key=lambda engine: list(_USE_LABELS).index(engine["use"])))
    if not any(engine["use"] == "ocr" for engine in descriptions):
        print_text(f"\nScans and photos need OCR. {format_install_hint('ocr')}")
    for plugin in registry.broken:
        cause = f"The plugin {plugin.name} of {plugin.distribution} is broken: {plugin.cause}"
        print_error(cause, plugin.fix, "warning")


def _describe_engine(engine: Engine) -> dict[str, Any]:
    capability = engine.capability
    return {
        "name": engine.name,
        "available": engine.ready,
        "reads": capability.reads,
        "family": engine.family,
        "use": capability.use,
        "positions": capability.positions,
        "slow": capability.slow,
        "distribution": engine.distribution,
        "pending_download": capability.pending_download,
        "missing": None if engine.ready else capability.missing or "It cannot run here.",
        "fix": None if engine.ready else capability.fix,
    }


def _print_engines(descriptions: list[dict[str, Any]]) -> None:
    if not descriptions:
        print_text(f"No engine is installed. {format_install_hint()}")
        return
    print_columns(
        ("Engine", "Ready", "Reads", "Family", "Votes"),
        [
            (
                e["name"],
                "no" if not e["available"] else "not yet" if e["pending_download"] else "yes",
                _INPUT_LABELS[e["reads"]],
                e["family"],
                _USE_LABELS[e["use"]],
            )
            for e in descriptions
        ],
    )
    for engine in descriptions:
        if engine["available"] and (download := engine["pending_download"]):
            print_text(f"\n{engine['name']}: downloads {download} on first use.", "yellow")
        if engine["missing"]:
            print_text(f"\n{engine['name']}: {engine['missing']}", "yellow")
        if engine["fix"]:
            print_text(f"  {engine['fix']}")
