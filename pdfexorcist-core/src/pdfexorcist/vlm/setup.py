"""A model engine's settings, from environment variables. Imports no heavy library."""

import hashlib
import os
import platform
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from pdfexorcist.model.capability import Capability
from pdfexorcist.model.errors import ReadError
from pdfexorcist.vlm.hub import download_snapshot, find_cached_snapshot

# WSL has /dev/dxg with any graphics adapter, and this library only with NVIDIA's driver.
_NVIDIA_DRIVER_PATHS = "/dev/nvidiactl", "/usr/lib/wsl/lib/libcuda.so.1"


@dataclass(frozen=True, kw_only=True)
class Setup:
    engine: str
    model: str
    """A name on the Hugging Face hub or a directory; with `server`, the name that it serves."""
    max_tokens: int
    server: str = ""
    """The base URL of an OpenAI-compatible server. Without it, no page leaves the machine."""
    api_key: str = field(default="", repr=False)
    device: str = ""
    """A torch device, or empty to select one."""
    has_default_model: bool = False
    """Whether the user named no model, so that a server is asked for its name."""
    requires_accelerator: bool = False
    """Whether the model runs on the CPU only if `device` says so."""
    validation_error: str = ""

    @classmethod
    def from_environment(cls, engine: str, *, model: str, max_tokens: int) -> Self:
        """Read PDFEXORCIST_<ENGINE>_MODEL, _SERVER, _API_KEY, _DEVICE and _MAX_TOKENS.

        `model` and `max_tokens` are the defaults. An invalid value is reported by `capability`.
        """

        def get_value(key: str) -> str:
            return os.environ.get(get_variable_name(engine, key), "").strip()

        server, limit = get_value("server").rstrip("/"), get_value("max_tokens") or str(max_tokens)
        error = ""
        if server and not _is_plain_url(server):
            example = "http://localhost:8000/v1"
            error = f"{get_variable_name(engine, 'server')} is not a URL like {example}."
        elif not (limit.isdecimal() and int(limit)):
            error = f"{get_variable_name(engine, 'max_tokens')} is not a positive integer."
        return cls(
            engine=engine,
            model=os.path.expanduser(get_value("model")) or model,  # noqa: PTH111
            max_tokens=max_tokens if error else int(limit),
            server=server,
            api_key=get_value("api_key"),
            device=get_value("device"),
            has_default_model=not get_value("model"),
            validation_error=error,
        )

    @property
    def model_fix(self) -> str:
        model, server = (get_variable_name(self.engine, key) for key in ("model", "server"))
        return f"Set {model} to a directory that holds it, or {server} to a server that runs it."

    def capability(self, *parameters: str) -> Capability:
        """Describe an OCR engine without positions. `parameters` are part of its cache key."""
        weights = None if self.server else _identify_weights(self.model)
        source = self.server or (self.device, weights)
        identity = repr((self.model, source, self.max_tokens, parameters))
        return Capability(
            name=self.engine,
            reads="pixels",
            use="ocr",
            positions=False,
            slow=True,
            single_instance=not self.server,
            unfiltered_image=True,
            cache_version=hashlib.sha256(identity.encode()).hexdigest(),
            missing=self.validation_error or None,
            fix="Correct that variable, or unset it." if self.validation_error else None,
        )

    def describe_pending_download(self) -> str | None:
        """Return the value for `Capability.pending_download`."""
        if self.server or Path(self.model).is_dir() or _has_cached_weights(self.model):
            return None
        return f"{self.model} from Hugging Face"

    def download_model(self) -> None:
        """Download the weights, with progress on stderr. Raises `ReadError` if that fails."""
        download_snapshot(self.model, self.model_fix)

    def make_truncation_error(self) -> ReadError:
        return ReadError(
            f"The answer was cut off at {self.max_tokens} tokens.",
            f"If the table is very large, raise {get_variable_name(self.engine, 'max_tokens')}.",
        )


def get_variable_name(engine: str, key: str) -> str:
    return f"PDFEXORCIST_{engine}_{key}".upper()


def is_apple_silicon() -> bool:
    return sys.platform == "darwin" and platform.machine() == "arm64"


def has_gpu() -> bool:
    """Whether there is an Apple GPU or NVIDIA's driver. Importing torch would take seconds."""
    return is_apple_silicon() or any(Path(path).exists() for path in _NVIDIA_DRIVER_PATHS)


def _is_plain_url(text: str) -> bool:
    """A user name or a query could put a secret in an error message, so neither is accepted."""
    try:
        url = urlsplit(text)
        is_plain = url.port != 0 and "@" not in url.netloc and not url.query
    except ValueError:
        return False
    return is_plain and url.scheme in ("http", "https") and bool(url.hostname)


def _has_cached_weights(repository: str) -> bool:
    snapshot = find_cached_snapshot(repository)
    if snapshot is None or any(snapshot.parents[1].glob("blobs/*.incomplete")):
        return False
    return any(snapshot.glob("*.safetensors"))


def _identify_weights(model: str) -> object:
    """Return a value that distinguishes the weights of `model` from others of the same name."""
    if Path(model).is_dir():
        files = sorted(path for path in Path(model).iterdir() if path.is_file())
        return [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    snapshot = find_cached_snapshot(model)
    return snapshot and snapshot.name
