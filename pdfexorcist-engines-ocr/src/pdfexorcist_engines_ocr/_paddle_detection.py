"""Text line detection with PP-OCR's differentiable-binarisation model."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import cv2
import numpy as np

from pdfexorcist import PixelBox
from pdfexorcist_engines_ocr._ctc import run_session
from pdfexorcist_engines_ocr._paddle_models import Model

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_SIDE_PIXELS = 1600
_STRIDE_PIXELS = 32
_MIN_SIDE_PIXELS = 3
_IMAGENET_MEAN, _IMAGENET_DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def detect_lines(model: Model, image: Image) -> Iterator[PixelBox]:
    """Yield the axis-aligned box of each text line in `image`."""
    reduction = min(1, MAX_SIDE_PIXELS / max(image.size))
    size = [max(1, round(n * reduction / _STRIDE_PIXELS)) * _STRIDE_PIXELS for n in image.size]
    bgr = cv2.resize(np.asarray(image.convert("RGB")), size)[..., ::-1] / 255
    normalized = ((bgr - _IMAGENET_MEAN) / _IMAGENET_DEVIATION).astype(np.float32)
    scores = run_session(model.session, normalized.transpose(2, 0, 1))[0, 0]
    mask = (scores > model.settings["thresh"]).view(np.uint8)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
    mean_scores = np.bincount(labels.ravel(), scores.ravel())[1:] / stats[1:, cv2.CC_STAT_AREA]
    scales = (image.width / size[0], image.height / size[1]) * 2
    for (x, y, width, height, _), score in zip(stats[1:].tolist(), mean_scores, strict=True):
        if score >= model.settings["box_thresh"] and min(width, height) >= _MIN_SIDE_PIXELS:
            # The model predicts each line shrunk by an offset proportional to area / perimeter.
            offset = model.settings["unclip_ratio"] * width * height / (2 * (width + height))
            edges = x - offset, y - offset, x + width + offset, y + height + offset
            yield PixelBox(*(edge * scale for edge, scale in zip(edges, scales, strict=True)))
