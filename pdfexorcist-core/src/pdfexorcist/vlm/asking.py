"""Inference on one image: on the server that the user named, or locally through transformers."""

import os
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from pdfexorcist.model.errors import ReadError, describe_exception
from pdfexorcist.vlm.setup import Setup, get_variable_name

if TYPE_CHECKING:
    from PIL.Image import Image


def ask(setup: Setup, image: Image, prompt: str, *, stop_tokens: Sequence[str] = ()) -> str:
    """Return the model's complete answer to `prompt` about `image`, decoded greedily.

    `stop_tokens` are added to a local model's own. Raises `ReadError` if the model cannot be
    loaded or reached, or if its answer is truncated.
    """
    if setup.server:
        from pdfexorcist.vlm.server import request_completion

        return request_completion(setup, image, prompt)
    return _generate_locally(setup, image, prompt, stop_tokens)


def load_model_once(load: Callable[[Setup], Any], setup: Setup) -> Any:
    """Return `load(setup)`. The result, or the failure, is cached until `setup` changes."""
    model, failure = _try_loading(load, setup)
    if failure:
        raise ReadError(f"The model {setup.model} could not be loaded: {failure}", setup.model_fix)
    return model


@lru_cache(maxsize=1)
def _try_loading(load: Callable[[Setup], Any], setup: Setup) -> tuple[Any, str]:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    try:
        return load(setup), ""
    except Exception as error:  # the hub, the file system and the device share no base class
        return None, describe_exception(error)


def _load_with_transformers(setup: Setup) -> tuple[Any, Any]:
    import torch
    from transformers import AutoModelForImageTextToText, AutoProcessor

    accelerator = torch.accelerator.current_accelerator(check_available=True)
    if not (setup.device or accelerator) and setup.requires_accelerator:
        variable = get_variable_name(setup.engine, "device")
        raise ReadError(f"torch found no GPU, and it runs on the CPU only with {variable}=cpu")
    device = setup.device or str(accelerator or "cpu")
    model = AutoModelForImageTextToText.from_pretrained(
        setup.model, dtype=torch.float32 if device == "cpu" else torch.bfloat16, device_map=device
    )
    return model, AutoProcessor.from_pretrained(setup.model)


def _generate_locally(setup: Setup, image: Image, prompt: str, stop_tokens: Sequence[str]) -> str:
    model, processor = load_model_once(_load_with_transformers, setup)
    content = [{"type": "image", "image": image}, {"type": "text", "text": prompt}]
    inputs = processor.apply_chat_template(
        [{"role": "user", "content": content}],
        tokenize=True,
        add_generation_prompt=True,
        return_dict=True,
        return_tensors="pt",
    ).to(model.device)
    end_ids = model.generation_config.eos_token_id
    end_ids = [end_ids] if isinstance(end_ids, int) else list(end_ids or ())
    end_ids += processor.tokenizer.convert_tokens_to_ids(list(stop_tokens))
    output = model.generate(
        **inputs,
        max_new_tokens=setup.max_tokens,
        eos_token_id=end_ids,
        do_sample=False,
        repetition_penalty=1.0,  # a penalty would distort a value that is printed twice
    )
    answer = output[0, inputs["input_ids"].shape[1] :].tolist()
    if answer[-1] not in end_ids:
        raise setup.make_truncation_error()
    return str(processor.decode(answer, skip_special_tokens=True))
