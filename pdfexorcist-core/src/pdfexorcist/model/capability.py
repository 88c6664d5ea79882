"""The properties that an engine declares before it reads a page."""

from dataclasses import dataclass
from typing import Literal

PLUGIN_API_VERSION = 1


@dataclass(frozen=True, kw_only=True)
class Capability:
    name: str
    reads: Literal["text", "pixels"] = "text"
    use: Literal["default", "ocr", "named"] = "default"
    """When it is selected: always, with `--ocr`, or only when the user names it."""
    positions: bool = True
    """Whether `read_page` returns words with boxes, as opposed to lines or table rows."""
    slow: bool = False
    """`--fast` calls a slow engine only where its vote could change what is verified."""
    slow_tables: bool = False
    """Its `find_tables` is expensive, so it is called only where the structure is uncertain."""
    tie_breaker: bool = False
    """It reads only the raster cells that other engines dispute, and does not raise `min_agree`."""
    reads_lines: bool = False
    """It reads exactly `PageRequest.lines`, so it is preferred as the primary OCR engine."""
    unfiltered_image: bool = False
    """On a scan, `PageRequest.image` is the dewarped page with its rulings and background."""
    pending_download: str | None = None
    """What `download_models` will fetch, such as "30 MB from Hugging Face"."""
    single_instance: bool = False
    """Run it in one process for the whole run, since its model is too large for each worker."""
    writes_text_layers: bool = False
    """It produces most OCR text layers, so such a layer has no vote on a page that it reads."""
    takes_table_settings: bool = False
    """Whether its `find_tables` follows `PageRequest.table_settings` exactly."""
    cache_version: str | None = None
    """Set it to have readings cached. It must change with the model and every setting."""
    supported: bool = True
    """False where it cannot run on this platform or configuration. It is then no default engine."""
    missing: str | None = None
    """Why it cannot read here, such as a missing program. None when it is ready."""
    fix: str | None = None
    """The command or step that makes it ready."""
    api: int = PLUGIN_API_VERSION
