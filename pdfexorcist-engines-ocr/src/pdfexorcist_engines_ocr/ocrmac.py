"""Apple's Vision framework, through ocrmac."""

import re
import sys
from collections.abc import Iterator, Sequence
from importlib.util import find_spec

from pdfexorcist import (
    Box,
    Capability,
    PageRequest,
    ReadError,
    Reading,
    Word,
    format_install_hint,
    hookimpl,
)
from pdfexorcist_engines_ocr._languages import parse_languages
from pdfexorcist_engines_ocr._line_images import crop_regions
from pdfexorcist_engines_ocr._versions import compute_cache_version


@hookimpl
def capability() -> Capability:
    if sys.platform != "darwin":
        missing = "Apple Vision is part of macOS."
        return Capability(
            name="ocrmac", reads="pixels", use="ocr", supported=False, missing=missing
        )
    import platform

    is_installed = find_spec("ocrmac") is not None
    return Capability(
        name="ocrmac",
        reads="pixels",
        use="ocr",
        unfiltered_image=True,
        cache_version=compute_cache_version("ocrmac", (), platform.mac_ver()[0]),
        missing=None if is_installed else "The Python package ocrmac is not installed.",
        fix=None if is_installed else format_install_hint("ocr"),
    )


@hookimpl
def family() -> str:
    return "apple"


@hookimpl
def read_page(request: PageRequest) -> Reading:
    from ocrmac.ocrmac import OCR

    preference = _select_language_tags(request.languages) if request.languages else None
    words: list[Word] = []
    for crop, region in crop_regions(request.image, request.regions):
        vision = OCR(
            crop.convert("RGB"), recognition_level="accurate", language_preference=preference
        )
        for text, _, (x, y, width, height) in vision.recognize():
            # Vision's coordinates are fractions of the image, from its bottom left.
            x0, bottom = region.x0 + x * region.width, region.bottom - y * region.height
            line = Box(x0, bottom - height * region.height, x0 + width * region.width, bottom)
            words += _split_line(text, line)
    # ocrmac returns an empty list for a failed request too, and it must not be cached as a reading.
    if not words and (request.lines or request.regions) and not request.close_up:
        raise ReadError("Vision returned no text for an image that contains text")
    return Reading(words=words)


def _select_language_tags(codes: Sequence[str]) -> list[str]:
    """Return Vision's tag for each of `codes`, such as de-DE for de-AT. Vision accepts no other.

    Raises `ReadError` for a language that this version of macOS does not support.
    """
    import Vision  # type: ignore[import-not-found, import-untyped, unused-ignore]

    request = Vision.VNRecognizeTextRequest.alloc().init()
    supported = list(map(str, request.supportedRecognitionLanguagesAndReturnError_(None)[0]))
    tags = {
        (language.language, language.script): tag
        for tag, language in zip(supported, parse_languages(supported), strict=True)
    }
    keys = [(language.language, language.script) for language in parse_languages(codes)]
    if unsupported := [str(key[0]) for key in keys if key not in tags]:
        fix = f"Vision supports {', '.join(supported)}."
        raise ReadError(f"it has no model for {', '.join(unsupported)}", fix)
    return list(dict.fromkeys(tags[key] for key in keys))


def _split_line(text: str, line: Box) -> Iterator[Word]:
    """Vision returns whole lines, so a word's box is interpolated from its character offsets."""
    for word in re.finditer(r"\S+", text):
        x0, x1 = (line.x0 + line.width * offset / len(text) for offset in word.span())
        yield Word(word[0], line._replace(x0=x0, x1=x1))
