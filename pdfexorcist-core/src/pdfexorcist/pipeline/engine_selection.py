"""Selection of the engines that read each kind of page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from pdfexorcist.consensus.engine_set import EngineSet
from pdfexorcist.consensus.rule import VotingRule, merge_families
from pdfexorcist.model.errors import UsageError
from pdfexorcist.model.install_hints import format_install_hint
from pdfexorcist.model.options import Options, get_engine_table_settings
from pdfexorcist.model.spelling import suggest_name
from pdfexorcist.runtime.registry import Engine, Registry

OCR_LAYER_FAMILY = "OCR text layer"


@dataclass(frozen=True, kw_only=True)
class EngineSets:
    uses_ocr: bool
    ocr_installed: bool
    text: EngineSet
    """For a page with a native text layer."""
    ocr: EngineSet
    """Where the text layer is absent or fails the render check."""
    ocr_layer: EngineSet
    """For a page whose text layer was made by OCR, and so is one reading."""
    table_settings_engine: Engine | None
    """The engine that applies the user's table settings, if there are any."""


def select_engine_sets(registry: Registry, options: Options, *, image: bool = False) -> EngineSets:
    """Select the engines for a PDF or, with `image`, for an image file.

    Raises `UsageError` if `options` names an unknown engine or needs one that is not installed.
    """
    selected = _select_engines(registry, options, ocr=bool(options.ocr) or image)
    families = merge_families(
        {engine.name: engine.family for engine in registry.engines},
        options.families,
        lambda name: _find_engine(registry, str(name)).name,
    )
    ocr_engines = [engine for engine in selected if engine.capability.reads == "pixels"]
    text_engines = [engine for engine in selected if engine.capability.reads == "text"]
    has_layer_writer = any(e.ready and e.capability.writes_text_layers for e in ocr_engines)
    layer_engines = ocr_engines if has_layer_writer else selected
    layer_families = families | {engine.name: OCR_LAYER_FAMILY for engine in text_engines}
    action = "Name more with --engines" if options.engines else "Install more"
    fix = f"{action} (`pdfexorcist engines` lists them), or lower --min-agree."
    page_readers = [engine for engine in registry.engines if not engine.capability.tie_breaker]
    ocr_installed = sum(engine.capability.use == "ocr" for engine in page_readers) > 1
    text_page_engines = [engine for engine in selected if not engine.capability.tie_breaker]
    ocr_fix = fix if ocr_installed else format_install_hint("ocr")
    ocr_only = bool(ocr_engines) and not text_engines
    has_settings = get_engine_table_settings(options.table_settings)
    return EngineSets(
        uses_ocr=bool(options.ocr or image or ocr_engines),
        ocr_installed=ocr_installed,
        text=_build_engine_set(text_page_engines, families, options, fix, ocr_only=ocr_only),
        ocr=_build_engine_set(ocr_engines, families, options, ocr_fix, ocr_only=True),
        ocr_layer=_build_engine_set(layer_engines, layer_families, options, ocr_fix, ocr_only=True),
        table_settings_engine=_find_table_settings_engine(registry) if has_settings else None,
    )


def _build_engine_set(
    engines: Sequence[Engine],
    families: Mapping[str, str],
    options: Options,
    fix: str,
    *,
    ocr_only: bool,
) -> EngineSet:
    """A tie-breaker votes, but does not count towards the default `min_agree`."""
    counted = {e.name: families[e.name] for e in engines if not e.capability.tie_breaker}
    rule = VotingRule.from_families(
        counted, options.min_agree, options.min_unopposed, ocr_only=ocr_only
    )
    members = tuple(sorted((engine.name, families[engine.name]) for engine in engines))
    return EngineSet(tuple(engines), replace(rule, members=members), fix)


def _select_engines(registry: Registry, options: Options, *, ocr: bool) -> list[Engine]:
    supported = [engine for engine in registry.engines if engine.capability.supported]
    if options.engines:
        selected = list(dict.fromkeys(_find_engine(registry, name) for name in options.engines))
    else:
        selected = [engine for engine in supported if engine.capability.use == "default"]
    if ocr and not (options.engines and any(e.capability.reads == "pixels" for e in selected)):
        selected += [e for e in supported if e.capability.use == "ocr" and e not in selected]
    return selected


def _find_engine(registry: Registry, name: str) -> Engine:
    installed = {engine.name.casefold(): engine for engine in registry.engines}
    if engine := installed.get(name.strip().casefold()):
        return engine
    for plugin in registry.broken:
        if plugin.name == name:
            raise UsageError(f"The engine {name} cannot be loaded ({plugin.cause}).", plugin.fix)
    fix = suggest_name(name, installed) or format_install_hint()
    raise UsageError(f"No engine named {name!r} is installed.", fix)


def _find_table_settings_engine(registry: Registry) -> Engine:
    for engine in registry.engines:
        if engine.ready and engine.capability.takes_table_settings:
            return engine
    raise UsageError(
        "No installed engine takes table settings.",
        f"{format_install_hint()} Or omit the table settings.",
    )
