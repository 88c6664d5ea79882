"""tabula-java, which parses with PDFBox, in the one JVM that tabula-py starts in each worker."""

import os
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from typing import Any

from pdfexorcist import Box, Capability, PageRequest, Reading, format_install_hint, hookimpl
from pdfexorcist_engines_text._documents import DocumentCache, open_printable_path
from pdfexorcist_engines_text._words import Char, join_words


@hookimpl
def capability() -> Capability:
    engine = Capability(name="tabula", use="named", slow=True)
    if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        engine = replace(
            engine,
            missing="Java is not installed.",
            fix="sudo apt install default-jre-headless, or brew install openjdk",
        )
    if not (find_spec("tabula") and find_spec("jpype")):
        missing = "The Python package tabula-py[jpype] is not installed."
        engine = replace(engine, missing=missing, fix=format_install_hint("tabula"))
    return engine


@hookimpl
def family() -> str:
    return "pdfbox"


@hookimpl
def read_page(request: PageRequest) -> Reading:
    # `tabula.read_pdf` would reopen the file for each page, and gives no characters.
    document = _open_document(request)
    stripper = _load_java_class("technology.tabula.TextStripper")(document, request.page)
    stripper.process()
    page = document.getPage(request.page - 1)
    return Reading(words=join_words(_convert_elements(stripper.getTextElements(), page)))


@cache
def _load_java_class(name: str) -> Any:
    import jpype
    from tabula.backend import TabulaVm

    TabulaVm(["-Djava.awt.headless=true", "-XX:+UseSerialGC", "-Xms32m"], silent=True)
    return jpype.JClass(name)


@DocumentCache
@contextmanager
def _open_document(request: PageRequest) -> Iterator[Any]:
    load, file = (
        _load_java_class("org.apache.pdfbox.pdmodel.PDDocument").load,
        _load_java_class("java.io.File"),
    )
    with (
        open_printable_path(request.path) as name,
        closing(load(file(name), request.password or "")) as pdf,
    ):
        yield pdf


def _convert_elements(elements: Any, page: Any) -> Iterator[Char]:
    crop, rotation = page.getCropBox(), int(page.getRotation())
    page_box = Box(0, 0, float(crop.getWidth()), float(crop.getHeight()))
    for element in elements:
        # PDFBox measures each character on a page that is rotated to make it upright.
        direction = int(element.getDirection())
        quarters = (rotation - direction) // 90
        upright = Box(0, 0, page_box.height, page_box.width) if direction % 180 else page_box
        dx, dy, _, _ = upright.rotate(quarters)
        x, y = float(element.x), float(element.y)
        box = Box(x, y, x + float(element.width), y + float(element.height)).rotate(quarters)
        text = str(element.getText())
        yield text, bool(quarters % 2), box.x0 - dx, box.top - dy, box.x1 - dx, box.bottom - dy
