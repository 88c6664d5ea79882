"""Detection of missing libraries without importing them."""

from dataclasses import replace
from importlib.util import find_spec

from pdfexorcist import Capability, format_install_hint


def require_modules(capability: Capability, requirement: str, *modules: str) -> Capability:
    """Return `capability`, marked as missing unless `modules`, from `requirement`, exist."""
    if all(find_spec(module) for module in modules):
        return capability
    return replace(
        capability,
        missing=f"The Python package {requirement} is not installed.",
        fix=format_install_hint(reinstall=requirement),
    )
