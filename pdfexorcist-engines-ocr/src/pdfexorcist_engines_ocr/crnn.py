"""A small convolutional-recurrent line recogniser that ships in this package and breaks ties."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from pdfexorcist import Box, Capability, PageImage, PageRequest, Reading, Word, hookimpl
from pdfexorcist_engines_ocr._ctc import build_words, create_session, decode_frames, run_session
from pdfexorcist_engines_ocr._languages import parse_languages
from pdfexorcist_engines_ocr._line_images import LineImage, crop_box
from pdfexorcist_engines_ocr._versions import compute_cache_version

MODEL_PATH = Path(__file__).with_name("crnn.onnx")
MIN_PROBABILITY = 0.4
"""A line with a less probable character is not reported."""
_PADDING_PIXELS = 12
_LANGUAGES = frozenset(
    "af ca cs da de en es et eu fi fr ga gl hu id it ms nb nl nn no pl pt sl sq sv sw tl tr".split()  # noqa: SIM905
)
"""Those whose lower-case letters are in its alphabet. For others it reports only numbers."""


@hookimpl
def capability() -> Capability:
    return Capability(
        name="crnn",
        reads="pixels",
        use="ocr",
        tie_breaker=True,
        reads_lines=True,
        unfiltered_image=True,
        cache_version=compute_cache_version("crnn", [MODEL_PATH]),
    )


@hookimpl
def family() -> str:
    return "crnn"


@hookimpl
def read_page(request: PageRequest) -> Reading:
    """Read `request.lines`. This engine has no line detection."""
    languages = parse_languages(request.languages) if request.languages else ()
    reads_letters = all(language.language in _LANGUAGES for language in languages)
    words: list[Word] = []
    for line in request.lines:
        line_words = _recognise_line(request.image, line)
        if reads_letters or not any(c.isalpha() for word in line_words for c in word.text):
            words += line_words
    return Reading(words=words)


@cache
def _load_model() -> tuple[Any, Sequence[str]]:
    session = create_session(MODEL_PATH)
    return session, session.get_modelmeta().custom_metadata_map["alphabet"]


def _recognise_line(image: PageImage, line: Box) -> list[Word]:
    import numpy as np

    from pdfexorcist_engines_ocr import _crnn_input as layout

    session, alphabet = _load_model()
    dx, dy = layout.HORIZONTAL_MARGIN * line.height, layout.VERTICAL_MARGIN * line.height
    crop = crop_box(image, Box(line.x0 - dx, line.top - dy, line.x1 + dx, line.bottom + dy))
    pixels = layout.normalize_crop(np.asarray(crop))
    padded = np.pad(pixels, ((0, 0), (0, _PADDING_PIXELS)))
    characters = decode_frames(np.exp(run_session(session, padded[None])[:, 0]), alphabet)
    if any(c.probability < MIN_PROBABILITY for c in characters if not c.text.isspace()):
        return []
    width = pixels.shape[1]
    margin = width * dx / (line.width + 2 * dx)
    return build_words(
        characters, LineImage(crop, line, margin, width - margin), layout.FRAME_PIXELS
    )
