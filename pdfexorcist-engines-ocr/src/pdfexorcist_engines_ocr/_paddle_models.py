"""Selection, download and loading of the PP-OCR models."""

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from pdfexorcist import ReadError
from pdfexorcist.vlm.hub import download_snapshot, find_cached_snapshot
from pdfexorcist_engines_ocr._ctc import create_session
from pdfexorcist_engines_ocr._languages import parse_languages

DIRECTORY_VARIABLE = "PDFEXORCIST_PADDLEOCR_MODELS"
DETECTOR, RECOGNISER = "PP-OCRv6_small_det", "PP-OCRv6_small_rec"
WEIGHTS_FILE, CONFIG_FILE = FILES = "inference.onnx", "inference.yml"
_DEFAULT_SCRIPTS = frozenset({"Latn", "Hans", "Hant", "Jpan"})
_PREFIX_BY_SCRIPT = {
    "Arab": "arabic",
    "Cyrl": "cyrillic",
    "Deva": "devanagari",
    "Grek": "el",
    "Kore": "korean",
    "Taml": "ta",
    "Telu": "te",
    "Thai": "th",
}


class Model(NamedTuple):
    session: Any
    settings: dict[str, Any]
    """The `PostProcess` section of its configuration."""


def select_recogniser(codes: Sequence[str]) -> str:
    """Return the model for the `--lang` `codes`. Each reads Latin and at most one other script.

    Raises `ReadError` if no model covers them.
    """
    scripts = {str(language.script) for language in parse_languages(codes)} if codes else set()
    if scripts <= _DEFAULT_SCRIPTS:
        return RECOGNISER
    script, *others = sorted(scripts - {"Latn"})
    if others or script not in _PREFIX_BY_SCRIPT:
        raise ReadError(
            f"it has no model for {' with '.join(codes)}", "Pass --lang other languages."
        )
    return f"{_PREFIX_BY_SCRIPT[script]}_PP-OCRv5_mobile_rec"


def get_configured_directory() -> Path | None:
    return Path(name).expanduser() if (name := os.environ.get(DIRECTORY_VARIABLE)) else None


def is_model_directory(directory: Path) -> bool:
    return all((directory / file).is_file() for file in FILES)


def format_download_command(name: str) -> str:
    return f'hf download {_get_repository(name)} --local-dir "${DIRECTORY_VARIABLE}/{name}"'


def find_model(name: str) -> Path | None:
    """Return the directory of the model `name` if it is on this machine. Uses no network."""
    root = get_configured_directory()
    directory = root / name if root else find_cached_snapshot(_get_repository(name))
    return directory if directory and is_model_directory(directory) else None


def fetch_model(name: str) -> Path:
    """Return the directory of the model `name`, downloading it unless a directory is configured.

    Raises `ReadError` if it is absent and cannot be downloaded.
    """
    if directory := find_model(name):
        return directory
    if root := get_configured_directory():
        raise ReadError(f"{root} holds no model {name}", format_download_command(name))
    fix = f"Check the network, or set {DIRECTORY_VARIABLE} to a directory that holds the models."
    return download_snapshot(_get_repository(name), fix, list(FILES))


@cache
def load_model(directory: Path) -> Model:
    import yaml

    # libyaml parses the 18,000 characters of a recogniser ten times faster.
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    config = yaml.load((directory / CONFIG_FILE).read_bytes(), loader)
    return Model(create_session(directory / WEIGHTS_FILE), config["PostProcess"])


def _get_repository(name: str) -> str:
    return f"PaddlePaddle/{name}_onnx"
