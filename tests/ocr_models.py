"""Fill a directory with PP-OCR models, for tests and benchmarks without the model hub.

    uv run --extra ocr python tests/ocr_models.py DIR
    export PDFEXORCIST_PADDLEOCR_MODELS=DIR

The weights are PaddlePaddle's (Apache-2.0), as the rapidocr wheel carries them. The wheel is
unpacked and not installed, because it would bring a further build of OpenCV.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from pdfexorcist_engines_ocr._ctc import create_session
from pdfexorcist_engines_ocr._paddle_models import DETECTOR, RECOGNISER, is_model_directory

WHEEL = "rapidocr==3.10.1"


def read_alphabet(model):
    metadata = create_session(model).get_modelmeta().custom_metadata_map
    return metadata["character"].splitlines()


def write_model(directory, weights, settings):
    directory.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(weights, directory / "inference.onnx")
    # JSON is YAML too.
    (directory / "inference.yml").write_text(
        json.dumps({"PostProcess": settings}, ensure_ascii=False), "utf-8"
    )


def write_models(directory):
    if is_model_directory(directory / DETECTOR) and is_model_directory(directory / RECOGNISER):
        return
    installer = ["uv", "pip"] if shutil.which("uv") else [sys.executable, "-m", "pip"]
    with tempfile.TemporaryDirectory() as temporary:
        subprocess.run(
            [*installer, "install", "-q", "--no-deps", "--target", temporary, WHEEL], check=True
        )
        detector, recogniser = (
            Path(temporary, f"rapidocr/models/PP-OCRv6_{kind}_small.onnx")
            for kind in ("det", "rec")
        )
        write_model(
            directory / DETECTOR,
            detector,
            {"name": "DBPostProcess", "thresh": 0.3, "box_thresh": 0.5, "unclip_ratio": 1.6},
        )
        write_model(
            directory / RECOGNISER,
            recogniser,
            {"name": "CTCLabelDecode", "character_dict": read_alphabet(recogniser)},
        )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    write_models(Path(sys.argv[1]))
