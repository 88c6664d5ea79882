"""Inference and greedy decoding for CTC line recognisers in ONNX format."""

import os
import unicodedata
from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from pdfexorcist import Word
from pdfexorcist_engines_ocr._line_images import LineImage

if TYPE_CHECKING:
    from numpy.typing import NDArray


class DecodedCharacter(NamedTuple):
    text: str
    frame: float
    """The centre of its frames, in frames from the left edge."""
    probability: float
    """The highest probability among its frames."""


def create_session(path: Path) -> Any:
    """Return a single-threaded ONNX Runtime session. Each CPU core has its own worker process."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def run_session(session: Any, image: NDArray[Any]) -> NDArray[Any]:
    """Return the first output for one `image` of shape (channel, height, width)."""
    output: NDArray[Any] = session.run(None, {session.get_inputs()[0].name: image[None]})[0]
    return output


def decode_frames(probabilities: NDArray[Any], alphabet: Sequence[str]) -> list[DecodedCharacter]:
    """Decode an array of shape (frame, class). Class 0 is blank, and class i is alphabet[i - 1]."""
    classes, maxima = probabilities.argmax(axis=1).tolist(), probabilities.max(axis=1).tolist()
    characters = []
    for index, run in groupby(range(len(classes)), key=classes.__getitem__):
        frames = list(run)
        if index:
            centre, probability = (frames[0] + frames[-1] + 1) / 2, max(maxima[f] for f in frames)
            characters.append(DecodedCharacter(alphabet[index - 1], centre, probability))
    return characters


def build_words(
    characters: Sequence[DecodedCharacter], image: LineImage, frame_pixels: float
) -> list[Word]:
    """Split `characters`, which run from left to right, into words in logical order."""
    words = []
    for is_space, group in groupby(characters, key=lambda character: character.text.isspace()):
        if not is_space:
            run = list(group)
            text = "".join(_reorder_logically([character.text for character in run], str))
            x0, x1 = (run[0].frame - 1) * frame_pixels, (run[-1].frame + 1) * frame_pixels
            words.append(image.build_word(text, x0, x1))
    return _reorder_logically(words, lambda word: word.text)


def _reorder_logically[T](items: list[T], get_text: Callable[[T], str]) -> list[T]:
    """Reverse visually ordered `items` if any is right-to-left, except within the other runs."""

    def is_right_to_left(item: T) -> bool:
        return any(unicodedata.bidirectional(c) in ("R", "AL") for c in get_text(item))

    runs = [(is_reversed, list(run)) for is_reversed, run in groupby(items, is_right_to_left)]
    return [item for is_reversed, run in runs[::-1] for item in (run[::-1] if is_reversed else run)]
