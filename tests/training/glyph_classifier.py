"""Train the render check's glyph classifier on rendered fonts, and write its weights.

    python tests/training/glyph_classifier.py FONT_DIRECTORY

FONT_DIRECTORY holds the Debian package `fonts-NAME` for each name in `FONT_PACKAGES`, unpacked with
`dpkg -x` into a directory of that name. The run is seeded and takes a few minutes.
"""

import re
import string
import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from pdfexorcist.analysis.text_layer.render_check.glyph_classifier import (
    ARABIC_DIGITS,
    CLASSES,
    PIXELS_PER_EM,
    TILE_ORIGIN_PX,
    TILE_SIDE_PX,
    WEIGHTS_PATH,
    compute_features,
    get_class_index,
    normalise_tiles,
)

FONT_PACKAGES = """
adf-gillius cabin cantarell comic-neue crosextra-caladea crosextra-carlito dejavu-core dejavu-extra
ebgaramond farsiweb freefont-ttf hack hosny-amiri inconsolata ipafont-gothic ipafont-mincho
jetbrains-mono lato league-spartan liberation linuxlibertine lmodern nanum ocr-b open-sans paratype
roboto-unhinted sil-charis stix texgyre urw-base35 vollkorn
"""
MAX_FONTS_PER_PACKAGE = 12
# Symbol, ornament and inverse fonts, whose shapes are not those of their characters.
EXCLUDED_FONT = re.compile(r"Symbols|D050000L|_[KI]\.|Size|Integ|NonUni|Variants|Hair|OCRB\w|Quran")
ACCENTED = "àáâãäåçèéêëìíîïñòóôõöøùúûüýÿÀÁÂÄÅÇÈÉÊËÍÎÏÑÓÔÖØÚÜăąćčďęěğłńňőřśşšťůűźżžŠŽŁạếệờ"
VARIANTS = "–—−‘’“”′∗²³"
OTHER_SHAPES = (
    "αβγδεζηθλμξπσφψωΓΔΘΛΞΠΣΦΨΩбгджилфцчшщъыэюяБДЖИЛЦЧШЭЮЯ"
    "∞√∑∫∂≈≠≡∈∩∪←↑→↓↔⇒■□▪▲△▼►◆◇●★☆☐☑☒✓✔✗✘♦♣♠♥"
    "بتجحدرسشصطعغفقكلمنوىيאבגדהחטכלמעפצקשת"
)
CJK_RANGES = ((0x3042, 0x30F3), (0x4E00, 0x9FA5), (0xAC00, 0xD7A3))
SUPERSAMPLING = 2
HIDDEN_UNIT_COUNT, EPOCH_COUNT, BATCH_SIZE = 320, 14, 256


def load_fonts(directory, rng):
    for package in FONT_PACKAGES.split():
        paths = sorted((directory / f"fonts-{package}").rglob("*.[ot]tf"))
        paths = [path for path in paths if not path.is_symlink()]
        paths = [path for path in paths if not EXCLUDED_FONT.search(path.name)]
        limit = MAX_FONTS_PER_PACKAGE * (3 if package in ("urw-base35", "lmodern") else 1)
        for index in rng.permutation(len(paths))[:limit]:
            yield ImageFont.truetype(paths[index], PIXELS_PER_EM * SUPERSAMPLING)


def draw_glyph(font, char, features=None):
    image = Image.new("L", (TILE_SIDE_PX * SUPERSAMPLING,) * 2)
    origin = [value * SUPERSAMPLING for value in TILE_ORIGIN_PX]
    ImageDraw.Draw(image).text(origin, char, 255, font, anchor="ls", features=features)
    return image


def distort_glyph(image, rng):
    """Return a tile with random stretch, shear, weight, resolution and neighbours."""
    scale = np.exp(rng.normal(0, 0.25 if rng.random() < 0.15 else 0.07)).clip(0.55, 1.4)
    stretch = np.exp(rng.normal(-0.03, 0.13))
    shear = rng.uniform(0.1, 0.3) if rng.random() < 0.15 else rng.normal(0, 0.02)
    x, y = (value * SUPERSAMPLING for value in TILE_ORIGIN_PX)
    a, e = 1 / (scale * stretch), 1 / scale
    shift = rng.normal(0, 0.035) * PIXELS_PER_EM * SUPERSAMPLING
    matrix = a, shear * e, x - a * x - shear * e * y + rng.random(), 0, e, y - e * y + shift
    image = image.transform(image.size, Image.AFFINE, matrix, Image.NEAREST)
    if rng.random() < 0.3:  # a bitmap font or a traced scan
        side = int(TILE_SIDE_PX * rng.uniform(0.4, 1.2))
        pixels = np.asarray(image.resize((side, side), Image.BOX), float)
        pixels = pixels * rng.normal(1, 0.15, pixels.shape) > rng.uniform(0.25, 0.5) * pixels.max()
        image = Image.fromarray(pixels).convert("L").resize((TILE_SIDE_PX,) * 2, Image.BILINEAR)
    else:
        image = image.reduce(SUPERSAMPLING)
    if rng.random() < 0.12:
        image = image.filter(ImageFilter.BoxBlur(0.7)).point(lambda level: min(2 * level, 255))
    tile, box = np.array(image), image.getbbox()
    if box and rng.random() < 0.15 and box[3] - box[1] > 16 and box[2] - box[0] > 10:
        column = box[0] if rng.random() < 0.5 else box[2] - 2
        row = rng.integers(box[1], box[3] - 3)
        tile[row : min(row + rng.integers(2, 9), box[3]), column : column + 2] = 255
    return tile


def generate_samples(font, rng):
    """Yield (tile, class index) pairs for the characters that `font` has."""
    missing = draw_glyph(font, "\U0010fffd").tobytes()
    cjk = [chr(rng.integers(*limits)) for limits in CJK_RANGES for _ in range(40)]
    plan = [
        *((char, None, 4) for char in string.digits + ".,-"),
        *((char, ["onum"], 2) for char in string.digits),
        ("0", ["zero"], 1),
        *((char, None, 2) for char in string.ascii_letters),
        *((char, ["smcp"], 1) for char in rng.choice(list(string.ascii_lowercase), 8)),
        *((char, None, 1) for char in CLASSES[36:-1] + VARIANTS),
        *((char, None, 5) for char in ARABIC_DIGITS),
        *((char, None, 1) for char in rng.choice(list(ACCENTED), 30)),
        *((char, None, 1) for char in (*rng.choice(list(OTHER_SHAPES), 50), *cjk)),
    ]
    for char, features, count in plan:
        image = draw_glyph(font, str(char), features)
        if image.getbbox() and image.tobytes() != missing:
            label = get_class_index(str(char))
            for _ in range(count):
                if (tile := distort_glyph(image, rng)).any():
                    yield tile, len(CLASSES) - 1 if label is None else label


def build_dataset(directory, rng):
    features, labels = [], []
    for font in load_fonts(directory, rng):
        tiles, font_labels = zip(*generate_samples(font, rng), strict=True)
        features.append(compute_features(*normalise_tiles(np.stack(tiles))))
        labels += font_labels
    return np.concatenate(features), np.array(labels)


def compute_gradients(parameters, inputs, labels, rng):
    """Return the cross-entropy gradients under input noise and dropout, and the hit count."""
    hidden_weights, hidden_bias, output_weights, output_bias = parameters
    inputs = inputs + 0.6 * (rng.random(inputs.shape, np.float32) - 0.5)
    keep = (rng.random((len(inputs), HIDDEN_UNIT_COUNT), np.float32) > 0.2) / np.float32(0.8)
    hidden = (inputs @ hidden_weights + hidden_bias).clip(0) * keep
    logits = hidden @ output_weights + output_bias
    errors = np.exp((logits - logits.max(axis=1, keepdims=True)).clip(-30))
    errors /= errors.sum(axis=1, keepdims=True)
    errors[np.arange(len(inputs)), labels] -= 1
    hidden_errors = errors @ output_weights.T * (hidden > 0) * keep
    gradients = inputs.T @ hidden_errors, hidden_errors.sum(0), hidden.T @ errors, errors.sum(0)
    return gradients, (logits.argmax(axis=1) == labels).sum()


def train_network(features, labels, rng):
    """Fit one hidden ReLU layer with AdamW. Return the weights and biases."""
    parameters = []
    for shape in (features.shape[1], HIDDEN_UNIT_COUNT), (HIDDEN_UNIT_COUNT, len(CLASSES)):
        parameters += [rng.normal(0, shape[0] ** -0.5, shape), np.zeros(shape[1])]
    parameters = [array.astype(np.float32) for array in parameters]
    moments = [(np.zeros_like(array), np.zeros_like(array)) for array in parameters]
    batch_count = len(labels) // BATCH_SIZE
    for epoch in range(EPOCH_COUNT):
        hit_count = 0
        for index, batch in enumerate(np.array_split(rng.permutation(len(labels)), batch_count)):
            gradients, hits = compute_gradients(parameters, features[batch], labels[batch], rng)
            hit_count += hits
            step = epoch * batch_count + index + 1
            rate = 2e-3 * min(step / 300, 1) * (1 - step / (EPOCH_COUNT * batch_count))
            for array, gradient, (mean, square) in zip(parameters, gradients, moments, strict=True):
                gradient += 1e-8  # keeps the moments of dead units out of the slow subnormal range
                mean += 0.1 * (gradient - mean)
                square += 0.01 * (gradient**2 - square)
                array -= rate * (mean / (np.sqrt(square) + 1e-6) + 0.1 * array)
        print(f"epoch {epoch + 1}: training accuracy {hit_count / len(labels):.4f}", flush=True)
    return parameters


def main():
    rng = np.random.default_rng(0)
    features, labels = build_dataset(Path(sys.argv[1]), rng)
    print(f"{len(labels):,} samples", flush=True)
    parameters = train_network(features, labels, rng)
    np.savez_compressed(WEIGHTS_PATH, *(array.astype(np.float16) for array in parameters))


if __name__ == "__main__":
    main()
