"""The input format of the `crnn` engine's network, shared with its training script."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

HEIGHT_PIXELS = 24
FRAME_PIXELS = 4
"""Input columns per output frame."""
HORIZONTAL_STRETCH = 1.55
VERTICAL_MARGIN, HORIZONTAL_MARGIN = 0.06, 0.2
"""Context around a line's box, as fractions of the box's height."""
_MIN_CONTRAST_LEVELS = 24


def normalize_crop(grey: NDArray[Any]) -> NDArray[np.float32]:
    """Resize an 8-bit crop to the input height. Background becomes 0, and text about 1."""
    height, width = grey.shape
    size = max(FRAME_PIXELS, round(width * HORIZONTAL_STRETCH * HEIGHT_PIXELS / height))
    interpolation = cv2.INTER_AREA if height > HEIGHT_PIXELS else cv2.INTER_CUBIC
    resized = cv2.resize(grey, (size, HEIGHT_PIXELS), interpolation=interpolation)
    levels = np.sort(resized[::2, ::2], axis=None)
    outliers = len(levels) // 100
    low, background, high = (float(levels[i]) for i in (outliers, len(levels) // 2, -1 - outliers))
    is_inverted = high - background > 1.5 * (background - low)
    contrast = max(high - background if is_inverted else background - low, _MIN_CONTRAST_LEVELS)
    difference = (background - resized) * (-1 if is_inverted else 1)
    return np.asarray(np.clip(difference / contrast, -1.5, 1.5), np.float32)
