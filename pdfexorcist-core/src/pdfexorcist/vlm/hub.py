"""Models on the Hugging Face hub. Only a download imports huggingface_hub, which is slow."""

import os
from pathlib import Path

from pdfexorcist.model.errors import ReadError, describe_exception


def is_hub_offline() -> bool:
    return os.environ.get("HF_HUB_OFFLINE", "").upper() in ("1", "ON", "YES", "TRUE")


def find_cached_snapshot(repository: str) -> Path | None:
    """Return the directory of the cached main revision of `repository`, if there is one."""
    caches = os.environ.get("XDG_CACHE_HOME", "~/.cache")
    home = os.environ.get("HF_HOME", f"{caches}/huggingface")
    cache = Path(os.environ.get("HF_HUB_CACHE", f"{home}/hub")).expanduser()
    root = cache / f"models--{repository.replace('/', '--')}"
    reference = root / "refs" / "main"
    return root / "snapshots" / reference.read_text().strip() if reference.is_file() else None


def download_snapshot(repository: str, fix: str, patterns: list[str] | None = None) -> Path:
    """Download the files of `repository` that match `patterns`, with progress on stderr.

    Returns their directory. Raises `ReadError` with `fix` if the download fails.
    """
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(repository, allow_patterns=patterns))
    except Exception as error:  # the HTTP client, the hub and the file system share no base class
        cause = f"The model {repository} could not be downloaded: {describe_exception(error)}"
        raise ReadError(cause, fix) from error
