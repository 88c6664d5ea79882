"""A small neural network that classifies the rendered shape of a glyph.

`tests/training/glyph_classifier.py` trains it. A glyph is given as a tile: an 8-bit coverage
image of `TILE_SIDE_PX` pixels at `PIXELS_PER_EM`, with the glyph's origin at `TILE_ORIGIN_PX`.
"""

import string
import unicodedata
from functools import cache
from pathlib import Path

import numpy as np

from pdfexorcist.model.box_arrays import Array

PIXELS_PER_EM = 40
TILE_SIDE_PX = 80
TILE_ORIGIN_PX = (16, 54)
WEIGHTS_PATH = Path(__file__).with_suffix(".npz")

ARABIC_DIGITS = "٠١٢٣٤٥٦٧٨٩۴۵۶"
OTHER = "\ufffd"
"""The class of every shape that has no class of its own."""
CLASSES = (
    string.digits
    + string.ascii_lowercase
    + "!\"#$%&'()*+,-./:;<=>?@[\\]{}~±×÷°·¼½¾£¥€¢§¶©®þðßæ≤≥†‡"
    + ARABIC_DIGITS
    + OTHER
)
"""A letter's class also has its capital and its accented forms."""

_CLASS_ALIASES = str.maketrans(
    {
        **dict.fromkeys("‐‑‒–—―−\xad", "-"),
        **dict.fromkeys("‘’′´`", "'"),
        **dict.fromkeys("“”″", '"'),
        **dict(zip("øłđı∗⁄∼⩽⩾۰۱۲۳۷۸۹", "oldi*/~≤≥٠١٢٣٧٨٩", strict=True)),
    }
)
# Compatibility decompositions of characters that do not look like their base, such as ℝ and ①.
_RESHAPING_TAGS = ("<font>", "<circle>", "<square>", "<vertical>", "<compat>", "<small>")
_IMAGE_SIDE_PX, _ZONE_COUNT, _DIRECTION_COUNT = 24, 6, 8
_MAX_CACHED_GLYPHS = 20_000
_cached_probabilities: dict[bytes, Array] = {}


@cache
def get_class_index(char: str) -> int | None:
    """Return the index of the class of `char` in `CLASSES`, or None if it has none."""
    if char in "ªº" or unicodedata.decomposition(char).startswith(_RESHAPING_TAGS):
        return None
    char = char.lower()[:1].translate(_CLASS_ALIASES)
    if char not in CLASSES:
        parts = [c for c in unicodedata.normalize("NFKD", char) if not unicodedata.combining(c)]
        char = parts[0].lower().translate(_CLASS_ALIASES) if len(parts) == 1 else OTHER
    return CLASSES.index(char) if char in CLASSES[:-1] else None


def classify_glyphs(tiles: Array) -> Array:
    """Return each tile's probabilities of `CLASSES`. The row of an empty tile is zero.

    Results are cached by pixel content, so a font is classified once for all pages and documents.
    """
    images, metrics = normalise_tiles(tiles)
    keys = [image.tobytes() + row.tobytes() for image, row in zip(images, metrics, strict=True)]
    if len(_cached_probabilities) > _MAX_CACHED_GLYPHS:
        _cached_probabilities.clear()
    if new := list({k: i for i, k in enumerate(keys) if k not in _cached_probabilities}.values()):
        probabilities = _predict(compute_features(images[new], metrics[new]))
        probabilities[~images[new].any(axis=(1, 2))] = 0
        _cached_probabilities.update(zip((keys[i] for i in new), probabilities, strict=True))
    return np.array([_cached_probabilities[key] for key in keys]).reshape(-1, len(CLASSES))


def normalise_tiles(tiles: Array) -> tuple[Array, Array]:
    """Return each glyph stretched over a square, and its (width, top, bottom) in ems.

    `top` and `bottom` are measured upwards from the baseline.
    """
    row_peaks, column_peaks = tiles.max(axis=2, initial=0), tiles.max(axis=1, initial=0)
    peaks = row_peaks.max(axis=1, keepdims=True, initial=1)
    fractions = (np.arange(_IMAGE_SIDE_PX) + 0.5) / _IMAGE_SIDE_PX

    def find_range(is_painted: Array) -> tuple[Array, Array, Array]:
        starts, ends = is_painted.argmax(axis=1), TILE_SIDE_PX - is_painted[:, ::-1].argmax(axis=1)
        return starts, ends, (starts[:, None] + np.outer(ends - starts, fractions)).astype(int)

    tops, bottoms, rows = find_range(row_peaks > peaks // 3)
    lefts, rights, columns = find_range(column_peaks > peaks // 3)
    images = tiles[np.arange(len(tiles))[:, None, None], rows[:, :, None], columns[:, None]]
    images = (images * (255 / peaks[:, :, None])).astype(np.uint8)
    metrics = np.stack([rights - lefts, TILE_ORIGIN_PX[1] - tops, TILE_ORIGIN_PX[1] - bottoms], 1)
    return images, (metrics / PIXELS_PER_EM).astype(np.float32)


def compute_features(images: Array, metrics: Array) -> Array:
    """Return histograms of oriented gradients and coverage by zone, followed by the geometry."""
    blur, derivative, pooling, directions = _build_filters()
    pixels = images.astype(np.float32) / 255
    dy, dx = derivative @ pixels @ blur.T, blur @ pixels @ derivative.T
    projections = dx[:, None] * directions[0] + dy[:, None] * directions[1]
    threshold = np.float32(np.cos(2 * np.pi / _DIRECTION_COUNT)) * np.hypot(dx, dy)[:, None]
    gradients = np.sqrt(pooling @ (projections - threshold).clip(0) @ pooling.T)
    gradients = gradients.reshape(len(images), -1)
    gradients -= gradients.mean(axis=1, keepdims=True)
    gradients /= gradients.std(axis=1, keepdims=True).clip(1e-3)
    zone_side = _IMAGE_SIDE_PX // _ZONE_COUNT
    coverage = pixels.reshape(-1, _ZONE_COUNT, zone_side, _ZONE_COUNT, zone_side).mean(axis=(2, 4))
    widths, tops, bottoms = metrics.T
    heights = tops - bottoms
    geometry = [
        np.log(widths / heights),
        np.log(heights),
        tops,
        bottoms,
        np.tanh(bottoms / heights),
    ]
    columns = [gradients, 2 * coverage.reshape(len(images), -1) - 1, 4 * np.stack(geometry, axis=1)]
    return np.hstack(columns).astype(np.float32)


def _predict(features: Array) -> Array:
    hidden_weights, hidden_bias, output_weights, output_bias = _load_weights()
    logits = (features @ hidden_weights + hidden_bias).clip(0) @ output_weights + output_bias
    exponentials = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(exponentials / exponentials.sum(axis=1, keepdims=True))


@cache
def _load_weights() -> list[Array]:
    with np.load(WEIGHTS_PATH) as arrays:
        return [array.astype(np.float32) for array in arrays.values()]


@cache
def _build_filters() -> tuple[Array, ...]:
    """Return Gaussian blur, derivative and zone pooling matrices, and the direction vectors."""
    positions = np.arange(-1.5, _IMAGE_SIDE_PX + 1, 2)
    offsets = positions[:, None] - np.arange(_IMAGE_SIDE_PX)
    blur = np.exp(-(offsets**2) / 2)
    centres = (np.arange(_ZONE_COUNT)[:, None] + 0.5) * _IMAGE_SIDE_PX / _ZONE_COUNT - 0.5
    pooling = np.exp(-((positions - centres) ** 2) / 8)
    angles = np.arange(_DIRECTION_COUNT)[:, None, None] * (2 * np.pi / _DIRECTION_COUNT)
    filters = blur, -offsets * blur, pooling, np.stack([np.cos(angles), np.sin(angles)])
    return tuple(array.astype(np.float32) for array in filters)
