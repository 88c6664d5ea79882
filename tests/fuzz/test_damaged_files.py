"""Seeded truncations and byte changes of sample files.

The whole set: pytest tests/fuzz --damaged 1000 -s
"""

import json
import random
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import polars as pl
import pymupdf
import pypdfium2
import pytest
from cli.cli_runner import COMMAND
from pdfs import SALES, create_pdf, draw_table
from reportlab.lib.utils import ImageReader

REPORT = Path(__file__).parents[2] / "docs" / "examples" / "report.pdf"
DEFAULT_FILE_COUNT = 40
TIMEOUT_SECONDS_PER_FILE = 10


def write_text_samples(directory):
    shutil.copy(REPORT, directory)
    with create_pdf(directory / "plain.pdf", pageCompression=0) as canvas:
        draw_table(canvas, SALES)
    with create_pdf(directory / "encrypted.pdf", encrypt="") as canvas:
        draw_table(canvas, SALES, rules="booktabs")
    with create_pdf(directory / "form.pdf") as canvas:
        x, y = draw_table(canvas, [*SALES[:-1], ["Other", "", "12", "13"]])[5, 1]
        field = {"width": 40, "height": 14, "fontSize": 9, "borderWidth": 0}
        canvas.acroForm.textfield(name="other", value="11", x=x - 40, y=y - 4, **field)
    with pymupdf.open(REPORT) as document:
        document.save(directory / "packed.pdf", use_objstms=True, deflate=True, no_new_id=True)


def write_image_samples(directory):
    page = pypdfium2.PdfDocument(REPORT)[0]
    image = page.render(scale=2, crop=(50, 300, 50, 335), grayscale=True).to_pil()
    for name in ("lossless.png", "photo.jpg", "web.webp"):
        image.save(directory / name)
    image.save(directory / "fax.tif", save_all=True, append_images=[image], compression="tiff_lzw")
    with create_pdf(directory / "scan.pdf", size=get_page_size(image)) as canvas:
        canvas.drawImage(ImageReader(directory / "photo.jpg"), 0, 0, *get_page_size(image))


def get_page_size(image):
    return image.width / 2, image.height / 2


def damage_bytes(content, seed):
    """Truncate `content`, or change, zero or remove up to 20 bytes. Return the kind too."""
    rng = random.Random(seed)
    start = rng.randrange(len(content))
    kind = rng.choice(["cut", "cut", "changed", "changed", "zeroed", "removed"])
    if kind == "cut":
        return kind, content[:start]
    data, length = bytearray(content), rng.choice([1, 1, 2, 5, 20])
    if kind == "changed":
        for index in rng.sample(range(len(data)), length):
            data[index] ^= rng.randrange(1, 256)
    else:
        data[start : start + length] = bytes(length) if kind == "zeroed" else b""
    return kind, bytes(data)


def extract_damaged(directory, count, arguments):
    """Return each file's summary and verified cells."""
    samples = sorted(directory.iterdir())
    for seed in range(count):
        sample = samples[seed % len(samples)]
        kind, content = damage_bytes(sample.read_bytes(), seed)
        (directory / f"{sample.stem}-{seed}-{kind}{sample.suffix}").write_bytes(content)
    run = subprocess.run(
        [COMMAND, "extract", ".", "--join", "all.parquet", "--json", "--no-cache", *arguments],
        cwd=directory,
        capture_output=True,
        text=True,
        timeout=120 + TIMEOUT_SECONDS_PER_FILE * count,
    )
    assert "Traceback" not in run.stderr
    assert run.returncode == 1
    verified = pl.read_parquet(directory / "all.parquet").filter(status="verified")
    cells = {
        Path(file).stem: part.select("page", "row", "col", "value").rows()
        for (file,), part in verified.group_by("file")
    }
    return {Path(file["file"]).stem: file for file in json.loads(run.stdout)["files"]}, cells


def classify_outcome(summary, cells, original):
    problems = summary["problems"]
    if any("Unexpected" in p["cause"] or "timed-out" in p["kind"] for p in problems):
        return "fault"
    if summary["status"] == "failed":
        return "refused"
    if any(problem["kind"] == "damaged" for problem in problems):
        return "reported as damaged"
    if cells == original:
        return "read as the original"
    return "read in part, with a reason" if problems or summary["unresolved"] else "read otherwise"


def classify_outcomes(directory, count, *arguments):
    summaries, cells = extract_damaged(directory, count, arguments)
    originals = {name: cells[name] for name in summaries if "-" not in name}
    outcomes = {
        name: classify_outcome(summary, cells.get(name), originals[name.partition("-")[0]])
        for name, summary in summaries.items()
        if name not in originals
    }
    print(dict(Counter(outcomes.values())))
    assert len(outcomes) == count
    assert [summaries[name] for name in outcomes if outcomes[name] == "fault"] == []
    return outcomes


@pytest.fixture
def count(pytestconfig):
    return pytestconfig.getoption("--damaged", None) or DEFAULT_FILE_COUNT


def test_damaged_text_pdfs(tmp_path, count):
    write_text_samples(tmp_path)
    outcomes = classify_outcomes(tmp_path, count - count // 4)
    silent = [name for name in outcomes if outcomes[name] == "read otherwise"]
    assert [name for name in silent if "-cut" in name or breaks_a_checksum(tmp_path, name)] == []


def breaks_a_checksum(directory, name):
    """Elsewhere, as in plain text or a name, a changed byte can leave a valid file."""
    original, copy = ((directory / f"{n}.pdf").read_bytes() for n in (name.partition("-")[0], name))
    streams = re.findall(rb"/FlateDecode[^>]*>>\s*stream\r?\n(.*?)\s*endstream", original, re.S)
    return any(stream not in copy for stream in streams)


@pytest.mark.skipif(not shutil.which("tesseract"), reason="needs Tesseract")
def test_damaged_images_and_scans(tmp_path, count):
    pytest.importorskip("pdfexorcist_engines_ocr")
    write_image_samples(tmp_path)
    outcomes = classify_outcomes(tmp_path, count // 4, "-e", "tesseract", "-k", "1")
    # Changed pixels make another valid image, but a image that was cut short is a part.
    assert [
        name for name in outcomes if "-cut" in name and outcomes[name] == "read otherwise"
    ] == []
