"""Zhipu's GLM-OCR. It reads one table at a time, so it is given a crop of each."""

from dataclasses import replace
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from pdfexorcist import Capability, PageRequest, Reading, format_install_hint, hookimpl
from pdfexorcist.vlm.asking import ask, load_model_once
from pdfexorcist.vlm.html_tables import read_tables
from pdfexorcist.vlm.setup import Setup, is_apple_silicon

if TYPE_CHECKING:
    from PIL.Image import Image

PROMPT = "Table Recognition:"
MLX_DEVICE = "mlx"
MARGIN_POINTS = 8
"""Around a table, for the characters that extend beyond its box."""
READER_VERSION = "2"
"""Increment it with any change to how a page is read, to invalidate cached readings."""


@hookimpl
def capability() -> Capability:
    setup = _get_setup()
    engine = setup.capability(READER_VERSION, PROMPT)
    modules = ["mlx_vlm"] if setup.device == MLX_DEVICE else ["torch", "transformers"]
    if setup.server or all(map(find_spec, modules)):
        return replace(engine, pending_download=setup.describe_pending_download())
    return replace(
        engine,
        supported=False,
        missing=f"GLM-OCR needs {' and '.join(modules)}, or a server.",
        fix="Set PDFEXORCIST_GLMOCR_SERVER to a vLLM server. "
        f"Or, to run it here: {format_install_hint('glmocr')}",
    )


@hookimpl
def family() -> str:
    return "zhipu"


@hookimpl
def download_models() -> None:
    _get_setup().download_model()


@hookimpl
def read_page(request: PageRequest) -> Reading:
    setup = _get_setup()
    answers = (
        _generate_with_mlx(setup, crop) if setup.device == MLX_DEVICE else ask(setup, crop, PROMPT)
        for crop in _crop_tables(request)
    )
    return Reading(tables=[table for html in answers for table in read_tables(html)])


def _get_setup() -> Setup:
    setup = Setup.from_environment("glmocr", model="zai-org/GLM-OCR", max_tokens=8192)
    if setup.server:
        return replace(setup, device="")
    if setup.device == MLX_DEVICE or (is_apple_silicon() and not setup.device):
        model = "mlx-community/GLM-OCR-bf16" if setup.has_default_model else setup.model
        return replace(setup, model=model, device=MLX_DEVICE)
    return setup


def _crop_tables(request: PageRequest) -> list[Image]:
    page = request.image.pixels.convert("RGB")
    boxes = [request.image.to_pixels(region.expand(MARGIN_POINTS)) for region in request.regions]
    return [
        page.crop((max(x0, 0), max(top, 0), min(x1, page.width), min(bottom, page.height)))
        for x0, top, x1, bottom in boxes
    ] or [page]


def _load_with_mlx(setup: Setup) -> Any:
    import mlx_vlm

    return mlx_vlm.load(setup.model)


def _generate_with_mlx(setup: Setup, image: Image) -> str:
    model, processor = load_model_once(_load_with_mlx, setup)
    from mlx_vlm import generate, prompt_utils

    prompt = prompt_utils.apply_chat_template(processor, model.config, PROMPT, num_images=1)
    answer = generate(
        model, processor, prompt, image=[image], max_tokens=setup.max_tokens, temperature=0.0
    )
    if answer.finish_reason == "length":
        raise setup.make_truncation_error()
    return str(answer.text)
