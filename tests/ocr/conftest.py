import os
import shutil
from importlib.util import find_spec

import pytest


@pytest.fixture(scope="session")
def model_directory(request):
    if not (find_spec("pdfexorcist_engines_ocr") and shutil.which("tesseract")):
        pytest.skip("needs the extra `ocr` and the program tesseract")
    if directory := os.environ.get("PDFEXORCIST_PADDLEOCR_MODELS"):
        return directory
    from ocr_models import write_models

    write_models(directory := request.config.cache.mkdir("paddleocr-models"))
    return str(directory)


@pytest.fixture
def real_engines(model_directory, monkeypatch):
    monkeypatch.setenv("PDFEXORCIST_PADDLEOCR_MODELS", model_directory)
