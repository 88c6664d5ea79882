"""Datalab's Chandra OCR 2. It reads a whole page and labels its blocks."""

from dataclasses import replace
from importlib.util import find_spec
from typing import TYPE_CHECKING

from chandra.prompts import PROMPT_MAPPING

from pdfexorcist import Capability, PageImage, PageRequest, Reading, format_install_hint, hookimpl
from pdfexorcist.vlm.asking import ask
from pdfexorcist.vlm.html_tables import read_tables
from pdfexorcist.vlm.setup import Setup, has_gpu

if TYPE_CHECKING:
    from PIL.Image import Image

PROMPT = PROMPT_MAPPING["ocr_layout"]
# Chandra converts a chart to a table of estimated values, which are not printed.
PICTURE_LABELS = frozenset({"Image", "Figure", "Diagram", "Chemical-Block"})
IMAGE_DPI, MIN_SIDE_PIXELS = 192, 1024
"""As upstream renders a page."""
READER_VERSION = "2"
"""Increment it with any change to how a page is read, to invalidate cached readings."""
_SERVER_FIX = "Set PDFEXORCIST_CHANDRA_SERVER to a vLLM server."


@hookimpl
def capability() -> Capability:
    setup = _get_setup()
    engine = setup.capability(READER_VERSION, PROMPT)
    if setup.server:
        return engine
    if not all(map(find_spec, ("torch", "transformers"))):
        missing = "Chandra needs torch and transformers, or a server."
        fix = f"{_SERVER_FIX} Or, to run it here: {format_install_hint('chandra')}"
    elif not (setup.device or has_gpu()):
        missing = "Chandra needs an NVIDIA or Apple GPU, or a server."
        fix = f"{_SERVER_FIX} Or set PDFEXORCIST_CHANDRA_DEVICE=cpu"
    else:
        return replace(engine, pending_download=setup.describe_pending_download())
    return replace(engine, supported=False, missing=missing, fix=fix)


@hookimpl
def family() -> str:
    return "datalab"


@hookimpl
def download_models() -> None:
    _get_setup().download_model()


@hookimpl
def read_page(request: PageRequest) -> Reading:
    # The model ends its turn with this token, which its generation config does not list.
    html = ask(_get_setup(), _resize_image(request.image), PROMPT, stop_tokens=["<|im_end|>"])
    return Reading(tables=read_tables(html, skip_labels=PICTURE_LABELS))


def _resize_image(image: PageImage) -> Image:
    from chandra.model.util import scale_to_fit
    from PIL.Image import Resampling

    factor = max(IMAGE_DPI / 72 / image.scale, MIN_SIDE_PIXELS / min(image.pixels.size))
    width, height = (round(side * factor) for side in image.pixels.size)
    resized: Image = scale_to_fit(
        image.pixels.convert("RGB").resize((width, height), Resampling.LANCZOS)
    )
    return resized


def _get_setup() -> Setup:
    setup = Setup.from_environment("chandra", model="datalab-to/chandra-ocr-2", max_tokens=12384)
    return replace(setup, requires_accelerator=True)
