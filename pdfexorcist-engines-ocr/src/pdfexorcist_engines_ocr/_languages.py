"""Parsing of `--lang`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from pdfexorcist import UsageError

if TYPE_CHECKING:
    from langcodes import Language

_TESSERACT_NAMES = {"chi_sim": "zh-Hans", "chi_tra": "zh-Hant"}


def parse_languages(codes: Iterable[str]) -> list[Language]:
    """Parse BCP 47 tags, ISO 639-2 codes and Tesseract's names, and add the script and region.

    Raises `UsageError` for an invalid code.
    """
    from langcodes import Language, tag_is_valid

    parts = [part for code in codes for part in code.split("+")]
    tags = [_TESSERACT_NAMES.get(part.lower().replace("-", "_"), part) for part in parts]
    for tag in tags:
        if not tag_is_valid(tag) or not Language.get(tag).language:
            raise UsageError(
                f"{tag!r} is not a language code.", "Pass --lang a code such as de or deu."
            )
    return [Language.get(tag).maximize() for tag in tags]
