"""A conformance check for engine authors: `check_engine("my_package.my_engine")` in any test."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pypdfium2
import pypdfium2.raw as pdfium

from pdfexorcist.document.rendering import render_page
from pdfexorcist.document.source import Source
from pdfexorcist.model.errors import describe_exception
from pdfexorcist.model.geometry import Box, PageFrame, UserBox, enclose_boxes
from pdfexorcist.model.readings import Reading
from pdfexorcist.model.request import PageRequest
from pdfexorcist.pipeline.engine_calls import validate_reading
from pdfexorcist.runtime.registry import Engine, load_engine

FONT_SIZE = 14
DIGIT_WIDTH_POINTS = 0.556 * FONT_SIZE  # in Helvetica
EDGE_TOLERANCE_POINTS = 0.5 * FONT_SIZE  # libraries differ on the height of a line
MEDIA_BOX = UserBox(0, 0, 400, 300)
OFFSET_MEDIA_BOX, OFFSET_CROP_BOX = UserBox(-50, 20, 450, 420), UserBox(10, 90, 420, 400)


@dataclass(frozen=True)
class _TestPage:
    """A page with a few numbers at known coordinates."""

    name: str
    numbers: Sequence[str]
    media: UserBox = MEDIA_BOX
    crop: UserBox = MEDIA_BOX
    rotation: int = 0
    turn: int = 0
    """Clockwise quarter turns of the text as displayed."""

    def iter_numbers(self) -> Iterator[tuple[str, tuple[float, float], Box]]:
        """Yield each number with its origin and its box, as displayed."""
        for row, text in enumerate(self.numbers):
            x, y = 90.0 + 25 * row, 90.0 + 40 * row
            box = Box(
                0, -0.75 * FONT_SIZE, len(text) * DIGIT_WIDTH_POINTS, 0.25 * FONT_SIZE
            ).rotate(self.turn)
            yield text, (x, y), Box(box.x0 + x, box.top + y, box.x1 + x, box.bottom + y)


_TEST_PAGES = (
    _TestPage("an upright page", ("24680", "13579")),
    _TestPage("a blank page", ()),
    _TestPage("an offset crop box", ("31425", "92653"), OFFSET_MEDIA_BOX, OFFSET_CROP_BOX),
    *(
        _TestPage(
            f"/Rotate {angle}",
            (f"{angle}48", f"75{angle}"),
            OFFSET_MEDIA_BOX,
            OFFSET_CROP_BOX,
            angle,
        )
        for angle in (90, 180, 270)
    ),
    *(_TestPage(f"text turned by {90 * n}°", (f"{n}2345", f"6789{n}"), turn=n) for n in (1, 2, 3)),
    _TestPage("upright text under /Rotate 90", ("50912", "86420"), rotation=90, turn=1),
)


def check_engine(target: str) -> None:
    """Raise an `AssertionError` that lists every way in which an engine violates the contract.

    `target` is the value of its entry point. The engine runs in this process, on small PDFs that
    test coordinates, crop boxes, rotation, page numbers, a blank page and a second document.
    """
    engine = load_engine(target)
    if not engine.ready:
        raise AssertionError(f"{engine.name} cannot run here: {engine.capability.missing}")
    # The core deskews a scan before an engine gets its pixels.
    test_pages = [
        test_page
        for test_page in _TEST_PAGES
        if engine.capability.reads == "text" or not test_page.turn
    ]
    with TemporaryDirectory() as directory:
        violations = [
            *_find_violations(engine, Path(directory, "first.pdf"), test_pages),
            *_find_violations(
                engine, Path(directory, "-second ü.pdf"), [_TestPage("another file", ("40875",))]
            ),
        ]
    if violations:
        raise AssertionError("\n  ".join([f"{engine.name} violates the contract:", *violations]))


def _find_violations(engine: Engine, path: Path, test_pages: Sequence[_TestPage]) -> Iterator[str]:
    _write_pdf(path, test_pages)
    source, positions = Source(path, "pdf", len(test_pages)), engine.capability.positions
    for number, test_page in reversed(list(enumerate(test_pages, 1))):  # pages come in any order
        request = PageRequest(path=path, page=number, render=partial(render_page, source, number))
        try:
            reading = validate_reading(engine.hooks.read_page(request=request), positions)
        except Exception as error:
            violation: str | None = describe_exception(error)
        else:
            violation = _compare_reading(reading, test_page, positions)
        if violation:
            yield f"page {number}, {test_page.name}: {violation}"


def _compare_reading(reading: Reading, test_page: _TestPage, positions: bool) -> str | None:
    cells = [text for table in reading.tables for row in table for text in row]
    texts = [word.text for word in reading.words] if positions else cells or reading.lines
    read = "".join("".join(texts).split())
    if sorted(read) != sorted("".join(test_page.numbers)) or not all(
        n in read for n in test_page.numbers
    ):
        return f"read {list(texts)} where the page has {list(test_page.numbers)}"
    for text, _, box in test_page.iter_numbers() if positions else ():
        near = [word.box for word in reading.words if box.expand(2).contains(*word.box.centre)]
        if not near or any(
            abs(a - b) > EDGE_TOLERANCE_POINTS
            for a, b in zip(enclose_boxes(near), box, strict=True)
        ):
            found = ", ".join(f"{word.text} at {_round_box(word.box)}" for word in reading.words)
            return f"{text} is at {_round_box(box)}, but the engine has {found}"
    return None


def _round_box(box: Box) -> tuple[int, ...]:
    return tuple(round(edge) for edge in box)


def _write_pdf(path: Path, test_pages: Sequence[_TestPage]) -> None:
    document = pypdfium2.PdfDocument.new()
    for test_page in test_pages:
        page = document.new_page(1, 1)
        page.set_mediabox(*test_page.media)
        page.set_cropbox(*test_page.crop)
        page.set_rotation(test_page.rotation)
        a, b, c, d, e, f = PageFrame(test_page.crop, test_page.rotation).matrix
        # That matrix is a reflection, which is its own inverse except for the translation.
        to_user_space = pypdfium2.PdfMatrix().translate(-e, -f)
        to_user_space = to_user_space.multiply(pypdfium2.PdfMatrix(a, b, c, d))
        upright = pypdfium2.PdfMatrix(d=-1).rotate(90 * test_page.turn, ccw=True)
        for text, origin, _ in test_page.iter_numbers():
            run = pdfium.FPDFPageObj_NewTextObj(document, b"Helvetica", FONT_SIZE)
            pdfium.FPDFText_SetText(run, (pdfium.FPDF_WCHAR * (len(text) + 1))(*map(ord, text)))
            matrix = upright.translate(*origin).multiply(to_user_space)
            pdfium.FPDFPageObj_Transform(run, *matrix.get())
            pdfium.FPDFPage_InsertObject(page, run)
        page.gen_content()
    document.save(path)
    document.close()
