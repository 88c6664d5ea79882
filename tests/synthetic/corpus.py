"""Writing generated pages as a labelled corpus, optionally as simulated scans."""

import io
import json

import numpy as np
import pypdfium2
from PIL import Image, ImageFilter

from .page import generate_page


def simulate_scan(pdf, seed):
    """Return the one-page PDF `pdf` as a skewed, blurred and noisy JPEG in a PDF."""
    rng = np.random.default_rng(seed)
    dpi = int(rng.choice([150, 200, 300]))
    with pypdfium2.PdfDocument(pdf) as document:
        image = document[0].render(scale=dpi / 72).to_pil().convert("L")
    image = image.rotate(rng.uniform(-2, 2), Image.Resampling.BICUBIC, fillcolor=255)
    image = image.filter(ImageFilter.GaussianBlur(dpi / 330))
    pixels = np.asarray(image) * 0.85 + 20 + rng.normal(0, 5, image.size[::-1])
    output = io.BytesIO()
    scan = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
    scan.save(output, "PDF", resolution=dpi, quality=60)
    return output.getvalue()


def write_corpus(directory, seeds, is_scanned=False):
    """Write `SEED.pdf` and its labels `SEED.json` to `directory` for each of `seeds`."""
    directory.mkdir(parents=True, exist_ok=True)
    for seed in seeds:
        pdf, truth = generate_page(seed)
        (directory / f"{seed}.pdf").write_bytes(simulate_scan(pdf, seed) if is_scanned else pdf)
        (directory / f"{seed}.json").write_text(json.dumps(truth))
