"""The Tesseract program, through pytesseract."""

import os
import shutil
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from pdfexorcist import Box, Capability, PageRequest, PixelBox, ReadError, Reading, Word, hookimpl
from pdfexorcist_engines_ocr._languages import parse_languages
from pdfexorcist_engines_ocr._line_images import LineFormat, crop_line, crop_regions
from pdfexorcist_engines_ocr._versions import compute_cache_version

if TYPE_CHECKING:
    from langcodes import Language
    from PIL.Image import Image

_BLOCK_MODE, _LINE_MODE, _RAW_LINE_MODE = 6, 7, 13
_MAX_STROKE_POINTS = 16
_PAGE_FORMAT = LineFormat(34, (10, 10))
# In raw line mode, a horizontal margin is read as a quote or a point.
_CLOSE_UP_FORMAT = LineFormat(36, (0, 4), 1.25)
_DATA_BY_SCRIPT = {
    ("az", "Cyrl"): "aze_cyrl",
    ("sr", "Latn"): "srp_latn",
    ("uz", "Cyrl"): "uzb_cyrl",
    ("zh", "Hans"): "chi_sim",
    ("zh", "Hant"): "chi_tra",
}
_DATA_BY_LANGUAGE = {"ku": "kmr", "nb": "nor", "nn": "nor", "tl": "fil"}
"""The trained data that is not named with the language's ISO 639-2 code."""


@hookimpl
def capability() -> Capability:
    program = shutil.which("tesseract")
    is_macos = sys.platform == "darwin"
    command = "brew install tesseract" if is_macos else "sudo apt install tesseract-ocr"
    return Capability(
        name="tesseract",
        reads="pixels",
        use="ocr",
        reads_lines=True,
        writes_text_layers=True,
        cache_version=program
        and compute_cache_version("tesseract", _find_installed_files(Path(program))),
        missing=None if program else "The program tesseract is not on the PATH.",
        fix=None if program else command,
    )


def _find_installed_files(program: Path) -> list[Path]:
    """Return `program` and its trained data, without running it."""
    prefix, configured = program.parent.parent, os.environ.get("TESSDATA_PREFIX")
    defaults = [
        program.parent / "tessdata",
        prefix / "share/tessdata",
        *prefix.glob("share/tesseract-ocr/*/tessdata"),
    ]
    directories = [Path(configured)] if configured else defaults
    return [program, *(file for path in directories for file in path.glob("*.traineddata"))]


@hookimpl
def family() -> str:
    return "tesseract"


@hookimpl
def read_page(request: PageRequest) -> Reading:
    # Pages are read in parallel, and OpenMP's threads slow down sharply on busy cores.
    os.environ["OMP_THREAD_LIMIT"] = "1"
    read_words = _read_lines if request.lines else _read_regions
    return Reading(words=read_words(request, _select_trained_data(request.languages)))


def _read_lines(request: PageRequest, trained_data: str) -> list[Word]:
    """Each line is a separate image, so that layout analysis cannot drop a single digit."""
    line_format = _CLOSE_UP_FORMAT if request.close_up else _PAGE_FORMAT
    mode = _RAW_LINE_MODE if request.close_up else _LINE_MODE
    images = [crop_line(request.image, line, line_format) for line in request.lines]
    words = _recognise_images([image.pixels for image in images], trained_data, mode)
    return [images[index].build_word(text, box.x0, box.x1) for index, text, box in words]


def _read_regions(request: PageRequest, trained_data: str) -> list[Word]:
    crops = crop_regions(request.image, request.regions)
    images = [_remove_rulings(crop, request.image.scale) for crop, _ in crops]
    words = []
    for index, text, pixels in _recognise_images(images, trained_data, _BLOCK_MODE):
        box, region = request.image.to_box(pixels), crops[index][1]
        words.append(Word(text, Box(*(edge + region[i % 2] for i, edge in enumerate(box)))))
    return words


def _remove_rulings(image: Image, scale: float) -> Image:
    """Layout analysis classifies a ruled cell as a picture, and skips it."""
    import cv2
    import numpy as np
    from PIL import Image

    grey, length = np.asarray(image.convert("L")), round(_MAX_STROKE_POINTS * scale) | 1
    backgrounds = [
        cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones(size, np.uint8))
        for size in ((1, 2 * length + 1), (length, 1))
    ]
    return Image.fromarray(255 - cv2.subtract(np.minimum(*backgrounds), grey))


def _recognise_images(
    images: list[Image], trained_data: str, mode: int
) -> Iterator[tuple[int, str, PixelBox]]:
    """Yield each word with the index of its image. One process reads all `images`."""
    from tempfile import TemporaryDirectory

    import pytesseract

    with TemporaryDirectory(prefix="pdfexorcist-") as directory:
        paths = [str(Path(directory, f"{index}.pgm")) for index in range(len(images))]
        for image, path in zip(images, paths, strict=True):
            image.save(path)
        Path(directory, "pages.txt").write_text("\n".join(paths))
        config = f"--psm {mode} --dpi 300 -c tessedit_do_invert=0"
        table = pytesseract.image_to_data(str(Path(directory, "pages.txt")), trained_data, config)
    for row in table.split("\n")[1:]:
        _, page, *_, left, top, width, height, _, text = row.split("\t") if row else [""] * 12
        if text.strip():
            x, y = int(left), int(top)
            yield int(page) - 1, text.strip(), PixelBox(x, y, x + int(width), y + int(height))


@cache
def _select_trained_data(codes: tuple[str, ...]) -> str:
    """Return the value of Tesseract's -l for `codes`. Raises `ReadError` if data is missing."""
    if not codes:
        return "eng"
    import pytesseract

    names = list(dict.fromkeys(map(_get_data_name, parse_languages(codes))))
    if absent := sorted(set(names) - set(pytesseract.get_languages())):
        packages = " ".join(f"tesseract-ocr-{name.replace('_', '-')}" for name in absent)
        is_macos = sys.platform == "darwin"
        fix = "brew install tesseract-lang" if is_macos else f"sudo apt install {packages}"
        raise ReadError(f"it has no data for {', '.join(absent)}", fix)
    return "+".join(names)


def _get_data_name(language: Language) -> str:
    code = str(language.language)
    by_script = _DATA_BY_SCRIPT.get((code, str(language.script)))
    return by_script or _DATA_BY_LANGUAGE.get(code) or language.to_alpha3()
