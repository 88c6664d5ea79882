"""Models of the real architectures with random weights, each under a megabyte."""

import json

import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from transformers import (
    AutoModelForImageTextToText,
    GlmOcrConfig,
    PreTrainedTokenizerFast,
    Qwen3_5Config,
)

END = "<|endoftext|>"
TEXT = {
    "hidden_size": 64,
    "intermediate_size": 64,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
    "head_dim": 32,
}
VISION = {
    "depth": 1,
    "hidden_size": 32,
    "intermediate_size": 32,
    "num_heads": 2,
    "out_hidden_size": 64,
}


def write_glmocr_model(directory, answer=None):
    names = ("image", "video")
    edges = [f"<|{edge}_of_{name}|>" for name in names for edge in ("begin", "end")]
    ids = _write_tokenizer(directory, ["<|image|>", "<|video|>", *edges], answer)
    rope = {"rope_type": "default", "rope_theta": 1e4, "mrope_section": [4, 6, 6]}
    config = GlmOcrConfig(
        text_config=_make_text_config(ids, num_hidden_layers=2, rope_parameters=rope),
        vision_config=VISION | {"patch_size": 14},
        **{f"{name}_token_id": ids[f"<|{name}|>"] for name in names},
        **{f"{name}_start_token_id": ids[f"<|begin_of_{name}|>"] for name in names},
        **{f"{name}_end_token_id": ids[f"<|end_of_{name}|>"] for name in names},
    )
    _write_preprocessor(directory, "Glm46VProcessor", "Glm46VImageProcessor", patch=14)
    return _write_weights(directory, config, ids, answer and [answer, END])


def write_chandra_model(directory, answer=None):
    names = ["image_pad", "video_pad", "vision_start", "vision_end", "im_end"]
    ids = _write_tokenizer(directory, [f"<|{name}|>" for name in names], answer)
    rope = {"rope_type": "default", "rope_theta": 1e4, "mrope_section": [2, 1, 1]}
    linear = {
        f"linear_{key}": value
        for kind in ("key", "value")
        for key, value in {f"{kind}_head_dim": 32, f"num_{kind}_heads": 2}.items()
    }
    config = Qwen3_5Config(
        text_config=_make_text_config(
            ids, num_hidden_layers=4, rope_parameters=rope | {"partial_rotary_factor": 0.25}
        )
        | linear,
        vision_config=VISION | {"patch_size": 16, "num_position_embeddings": 64},
        image_token_id=ids["<|image_pad|>"],
        video_token_id=ids["<|video_pad|>"],
        vision_start_token_id=ids["<|vision_start|>"],
        vision_end_token_id=ids["<|vision_end|>"],
    )
    _write_preprocessor(directory, "Qwen3VLProcessor", "Qwen2VLImageProcessor", patch=16)
    return _write_weights(directory, config, ids, answer and [answer, "<|im_end|>"])


def _write_tokenizer(directory, special, answer):
    """One token a byte, and one for the whole of `answer`. Each prompt ends with ">"."""
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    core = Tokenizer(models.BPE({char: i for i, char in enumerate(alphabet)}, []))
    core.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    core.decoder = decoders.ByteLevel()
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=core, eos_token=END, pad_token=END, extra_special_tokens=special
    )
    tokenizer.add_tokens([answer] if answer else [])
    tokenizer.chat_template = (
        "{% for part in messages[0].content %}{% if part.type == 'image' %}"
        + "{2}{0}{3}".format(*special)  # start, image and end
        + "{% else %}{{ part.text }}{% endif %}{% endfor %}>"
    )
    tokenizer.save_pretrained(directory)
    return tokenizer.get_vocab()


def _make_text_config(ids, **fields):
    ends = {"eos_token_id": ids[END], "pad_token_id": ids[END]}
    return TEXT | ends | {"vocab_size": len(ids)} | fields


def _write_preprocessor(directory, processor, image_processor, patch):
    config = {
        "processor_class": processor,
        "image_processor_type": image_processor,
        "patch_size": patch,
        "merge_size": 2,
        "temporal_patch_size": 2,
        "size": {"shortest_edge": 3136, "longest_edge": 50176},
    }
    (directory / "preprocessor_config.json").write_text(json.dumps(config))


def _write_weights(directory, config, ids, script):
    """With a `script`, each token's embedding selects the next, from the prompt's ">"."""
    torch.manual_seed(0)
    model = AutoModelForImageTextToText.from_config(config)
    embedding, head = model.get_input_embeddings().weight, model.get_output_embeddings().weight
    with torch.no_grad():
        if script:
            for axis, (token, following) in enumerate(zip([">", *script], script, strict=False)):
                embedding[ids[token], axis] = head[ids[following], axis] = 100
        else:
            head[ids[END]] = 0
    model.save_pretrained(directory)
    return directory
