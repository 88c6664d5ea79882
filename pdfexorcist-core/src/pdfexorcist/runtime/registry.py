"""Discovery of the installed engines. Each loads separately, so a broken one affects no other."""

import re
import sys
from dataclasses import dataclass, replace
from email import message_from_string
from functools import cache
from importlib.metadata import entry_points
from pkgutil import resolve_name
from typing import NamedTuple

import pluggy

from pdfexorcist.model.capability import PLUGIN_API_VERSION, Capability
from pdfexorcist.model.errors import PdfexorcistError, describe_exception
from pdfexorcist.runtime import hookspecs

ENTRY_POINT_GROUP = "pdfexorcist.engines"
REQUIRED_HOOKS = ("capability", "family", "read_page")
LOAD_TIMEOUT_SECONDS = 10.0
LOAD_MEMORY_MEGABYTES = 3072
_timed_out_targets: dict[str, str] = {}  # with the cause, so that a process waits only once


@dataclass(frozen=True, kw_only=True)
class Engine:
    """An engine as picklable data. A worker process loads its hooks from `target`."""

    capability: Capability
    family: str
    target: str
    """Its entry point's value, such as "package.module"."""
    distribution: str = ""
    finds_tables: bool = False

    @property
    def name(self) -> str:
        return self.capability.name

    @property
    def ready(self) -> bool:
        return self.capability.supported and self.capability.missing is None

    @property
    def unavailable_reason(self) -> str:
        return self.capability.missing or "it does not run on this platform"

    @property
    def hooks(self) -> pluggy.HookRelay:
        return _load_hooks(self.target)


@dataclass(frozen=True, slots=True)
class BrokenPlugin:
    name: str
    """Its entry point's name."""
    distribution: str
    cause: str

    @property
    def fix(self) -> str:
        return f"Update or uninstall {self.distribution}."


@dataclass(frozen=True, slots=True)
class Registry:
    engines: tuple[Engine, ...]
    broken: tuple[BrokenPlugin, ...] = ()


class _EntryPoint(NamedTuple):
    is_third_party: bool
    distribution: str
    name: str
    target: str


def discover_engines() -> Registry:
    """Return the installed engines, sorted by name, and the plugins that failed to load."""
    engines: dict[str, Engine] = {}
    broken = []
    for point in _list_entry_points(tuple(sys.path)):
        loaded = _load_in_worker(point) if point.is_third_party else _try_load_engine(point)
        if isinstance(loaded, Engine):
            name_owner = engines.setdefault(loaded.name.casefold(), loaded)
            if name_owner is loaded:
                continue
            loaded = f"the name {loaded.name} is taken by {name_owner.distribution}"
        broken.append(BrokenPlugin(point.name, point.distribution, loaded))
    return Registry(tuple(engines[name] for name in sorted(engines)), tuple(broken))


def _try_load_engine(point: _EntryPoint) -> Engine | str:
    """Return the engine, or the cause of the failure."""
    try:
        return load_engine(point.target, point.distribution)
    except (Exception, SystemExit) as error:
        return describe_exception(error)


def _load_in_worker(point: _EntryPoint) -> Engine | str:
    """Isolate crashes, hangs and output. For all plugins, this would double the start-up time."""
    from pdfexorcist.runtime.pool import WorkerPool
    from pdfexorcist.runtime.worker import WorkerError

    if point.target in _timed_out_targets:
        return _timed_out_targets[point.target]
    try:
        pool = WorkerPool(1, LOAD_MEMORY_MEGABYTES)
        return pool.call(_try_load_engine, point, timeout=LOAD_TIMEOUT_SECONDS)
    except WorkerError as error:
        cause = f"loading it {error.cause}"
        if error.kind == "timed-out":
            _timed_out_targets[point.target] = cause
        return cause


def load_engine(target: str, distribution: str = "") -> Engine:
    """Import the plugin at `target`, an entry point's value, and query its capability.

    Raises `TypeError` or `ValueError` if it violates the contract, and whatever the plugin raises.
    """
    hooks = _load_hooks(target)
    if missing := [name for name in REQUIRED_HOOKS if not getattr(hooks, name).get_hookimpls()]:
        raise TypeError(f"it does not implement {' or '.join(missing)}")
    capability, family = hooks.capability(), hooks.family()
    _validate_capability(capability)
    if not isinstance(family, str) or not family:
        raise TypeError(f"family returned {family!r}, not a name")
    return Engine(
        capability=capability,
        family=family,
        target=target,
        distribution=distribution,
        finds_tables=bool(hooks.find_tables.get_hookimpls()),
    )


def download_engine_models(engine: Engine) -> Engine:
    """Call `download_models`, and return the updated engine: unavailable if the hook raised."""
    try:
        engine.hooks.download_models()
        loaded = load_engine(engine.target, engine.distribution)
        return replace(loaded, capability=replace(loaded.capability, pending_download=None))
    except PdfexorcistError as error:
        cause, fix = error.cause, error.fix
    except Exception as error:
        cause, fix = f"its download failed ({describe_exception(error)})", ""
    capability = replace(engine.capability, missing=cause, fix=fix or None, pending_download=None)
    return replace(engine, capability=capability)


def _validate_capability(capability: object) -> None:
    if not isinstance(capability, Capability):
        raise TypeError(f"capability returned {type(capability).__name__}, not a Capability")
    if capability.api != PLUGIN_API_VERSION:
        raise ValueError(
            f"it was written for plugin API {capability.api}, and this is {PLUGIN_API_VERSION}"
        )
    for field in ("missing", "fix", "cache_version", "pending_download"):
        if not isinstance(value := getattr(capability, field), str | None):
            raise TypeError(f"{field} is {type(value).__name__}, not str or None")
    # The name becomes a cache directory and an item of comma-separated lists.
    if not (isinstance(capability.name, str) and re.fullmatch(r"\w[\w-]*", capability.name)):
        raise ValueError(f"its name {capability.name!r} is not letters, digits, - and _")
    if capability.reads not in ("text", "pixels"):
        raise ValueError(f"reads is {capability.reads!r}, not 'text' or 'pixels'")
    if capability.use not in ("default", "ocr", "named"):
        raise ValueError(f"use is {capability.use!r}, not 'default', 'ocr' or 'named'")


@cache
def _list_entry_points(search_path: tuple[str, ...]) -> list[_EntryPoint]:
    """First-party plugins come first, so they keep their names. `search_path` is the cache key."""
    points = []
    for point in entry_points(group=ENTRY_POINT_GROUP):
        assert point.dist is not None
        # An interrupted install may have no metadata, and `dist.metadata` can then raise.
        metadata = message_from_string(point.dist.read_text("METADATA") or "")
        name = metadata.get("Name", point.value)
        is_first_party = name.startswith("pdfexorcist-engine") and any(
            requirement.startswith("pdfexorcist-core==")
            for requirement in metadata.get_all("Requires-Dist", ())
        )
        points.append(_EntryPoint(not is_first_party, name, point.name, point.value))
    return sorted(points)


@cache
def _load_hooks(target: str) -> pluggy.HookRelay:
    """Each engine has its own plugin manager, since a vote must attribute every reading."""
    plugin = resolve_name(target)
    manager = pluggy.PluginManager(hookspecs.PROJECT)
    manager.add_hookspecs(hookspecs)
    manager.register(plugin() if isinstance(plugin, type) else plugin, name=target)
    manager.check_pending()
    return manager.hook
