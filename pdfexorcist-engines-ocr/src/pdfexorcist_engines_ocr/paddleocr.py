"""PaddleOCR's PP-OCR models, on ONNX Runtime."""

import math
from collections.abc import Iterator

from pdfexorcist import Box, Capability, PageRequest, Reading, Word, hookimpl
from pdfexorcist.vlm.hub import is_hub_offline
from pdfexorcist_engines_ocr import _paddle_models as models
from pdfexorcist_engines_ocr._ctc import build_words, decode_frames, run_session
from pdfexorcist_engines_ocr._languages import parse_languages
from pdfexorcist_engines_ocr._line_images import LineFormat, LineImage, crop_line, crop_regions
from pdfexorcist_engines_ocr._versions import compute_cache_version

INPUT_HEIGHT_PIXELS = 48
_MAX_WIDTH_PIXELS = 3200
# Both add up to the input height. With less padding, a single 0 reads as O and a dash as nothing.
_PAGE_FORMAT, _CLOSE_UP_FORMAT = LineFormat(38, (16, 5), 1.2), LineFormat(44, (20, 2), 1.35)
_DEFAULT_MODELS = models.DETECTOR, models.RECOGNISER
_NUMBERS_ONLY_LANGUAGES = frozenset({"vi"})
"""The recogniser's alphabet lacks most of their letters, so it would omit the diacritics."""


@hookimpl
def capability() -> Capability:
    root = models.get_configured_directory()
    directories = {name: models.find_model(name) for name in _DEFAULT_MODELS}
    absent = next((name for name, directory in directories.items() if directory is None), None)
    missing = fix = None
    if absent and root:
        missing = f"{models.DIRECTORY_VARIABLE} names {root}, which holds no model {absent}."
        fix = models.format_download_command(absent)
    elif absent and is_hub_offline():
        missing = f"The model {absent} is not downloaded, and HF_HUB_OFFLINE is set."
        fix = f"Unset it, or set {models.DIRECTORY_VARIABLE} to a directory that holds the models."
    cached = (d / models.WEIGHTS_FILE for d in directories.values() if d)
    return Capability(
        name="paddleocr",
        reads="pixels",
        use="ocr",
        slow=True,
        reads_lines=True,
        unfiltered_image=True,
        cache_version=compute_cache_version(
            "paddleocr", root.glob("*/inference.*") if root else cached
        ),
        pending_download="31 MB from Hugging Face" if absent and not missing else None,
        missing=missing,
        fix=fix,
    )


@hookimpl
def family() -> str:
    return "paddle"


@hookimpl
def download_models() -> None:
    for name in _DEFAULT_MODELS:
        models.fetch_model(name)


@hookimpl
def read_page(request: PageRequest) -> Reading:
    model = models.load_model(models.fetch_model(models.select_recogniser(request.languages)))
    alphabet = [*model.settings["character_dict"], " "]
    languages = parse_languages(request.languages) if request.languages else ()
    is_numbers_only = any(language.language in _NUMBERS_ONLY_LANGUAGES for language in languages)
    line_format = _CLOSE_UP_FORMAT if request.close_up else _PAGE_FORMAT
    words: list[Word] = []
    for line in request.lines or _detect_lines(request):
        line_words = _recognise_line(model, alphabet, crop_line(request.image, line, line_format))
        if not (is_numbers_only and any(c.isalpha() for word in line_words for c in word.text)):
            words += line_words
    return Reading(words=words)


def _detect_lines(request: PageRequest) -> Iterator[Box]:
    from pdfexorcist_engines_ocr._paddle_detection import detect_lines

    model = models.load_model(models.fetch_model(models.DETECTOR))
    for crop, region in crop_regions(request.image, request.regions):
        for pixels in detect_lines(model, crop):
            yield Box(
                *(edge + region[i % 2] for i, edge in enumerate(request.image.to_box(pixels)))
            )


def _recognise_line(model: models.Model, alphabet: list[str], image: LineImage) -> list[Word]:
    import numpy as np
    from PIL import Image

    # Upstream pads every line to 320 pixels, which triples the cost of a number.
    width = INPUT_HEIGHT_PIXELS * max(2, math.ceil(image.pixels.width / INPUT_HEIGHT_PIXELS))
    padded = Image.new("L", (width, INPUT_HEIGHT_PIXELS), 255)
    padded.paste(image.pixels)
    resized = padded.resize((min(width, _MAX_WIDTH_PIXELS), INPUT_HEIGHT_PIXELS))
    grey = np.asarray(resized, np.float32) / 127.5 - 1
    probabilities = run_session(model.session, np.stack([grey] * 3))[0]
    return build_words(decode_frames(probabilities, alphabet), image, width / len(probabilities))
