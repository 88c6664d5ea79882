"""The viewer as one HTML page that loads no script or style from anywhere else."""

import html
import json
import re
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from string import Template

from pdfexorcist.model.decisions import format_id_prefix
from pdfexorcist.output.viewer.model import View
from pdfexorcist.output.viewer.payload import (
    CONTEXT_COLUMNS,
    Json,
    build_document_payload,
    build_page_payloads,
    build_records,
    build_totals_payload,
)
from pdfexorcist.results.review.file_format import BLANK_DECISION, UNQUOTED_VALUE_PATTERN

_ASSETS = files(__package__) / "assets"
_RELATIVE_IMPORT_PATTERN = re.compile(r'(?<=from ")\./')
_ENTRY_SCRIPT = 'import "viewer/main.js";'


def render_html(view: View, *, compare: bool, command: str, download_directory: str) -> bytes:
    """Return the offline viewer, which holds every page of `view`.

    `command` is the `extract` command without `--decisions`. The page appends that option, with
    the name of its download in `download_directory`, which must be safe for a shell.
    """
    result = view.result
    document = build_document_payload(result) | {
        "name": result.report.path.name,
        "id_prefix": format_id_prefix(result.report.digest),
        "command": command,
        "records": build_records(result.decisions),
        "totals": build_totals_payload(result),
        "pages": list(build_page_payloads(result, view.cells)),
    }
    settings = {"compare": compare, "download_directory": download_directory, "document": document}
    images = "\n".join(
        f'<script type="text/plain" id="image-{number}">'
        f"data:{image.media_type};base64,{b64encode(image.content).decode()}</script>"
        for number, image in view.images.items()
    )
    return _render_page(result.report.path.name, settings, images, origin="")


def render_server_html(formats: list[str]) -> bytes:
    """Return the viewer for `pdfexorcist review`, which fetches its data from its own origin."""
    return _render_page("Review", {"formats": formats}, "", origin="'self'")


def _render_page(title: str, settings: Json, images: str, origin: str) -> bytes:
    settings = settings | {
        "blank_decision": BLANK_DECISION,
        "unquoted_value_pattern": UNQUOTED_VALUE_PATTERN,
        "context_columns": CONTEXT_COLUMNS,
    }
    import_map = _build_import_map()
    hashes = " ".join(
        f"'sha256-{b64encode(sha256(script.encode()).digest()).decode()}'"
        for script in (import_map, _ENTRY_SCRIPT)
    )
    page = Template((_ASSETS / "viewer.html").read_text(encoding="utf-8")).substitute(
        title=html.escape(title),
        policy=f"default-src 'none'; style-src 'unsafe-inline'; script-src data: {hashes}; "
        f"img-src data: {origin}; connect-src {origin or "'none'"}; base-uri 'none'",
        style="".join(_read_assets(".css").values()),
        import_map=import_map,
        entry_script=_ENTRY_SCRIPT,
        images=images,
        # Without "<", no text can close the element that holds the settings.
        settings=json.dumps(settings, separators=(",", ":")).replace("<", "\\u003c"),
    )
    return page.encode(errors="replace")


def _read_assets(suffix: str) -> dict[str, str]:
    assets = sorted(_ASSETS.iterdir(), key=lambda asset: asset.name)
    return {a.name: a.read_text(encoding="utf-8") for a in assets if a.name.endswith(suffix)}


def _build_import_map() -> str:
    """Return an import map that holds each module as a data URL, so that no bundler is needed."""
    imports = {}
    for name, source in _read_assets(".js").items():
        # A data URL cannot be the base of a relative import.
        encoded = b64encode(_RELATIVE_IMPORT_PATTERN.sub("viewer/", source).encode()).decode()
        imports[f"viewer/{name}"] = f"data:text/javascript;base64,{encoded}"
    return json.dumps({"imports": imports})
