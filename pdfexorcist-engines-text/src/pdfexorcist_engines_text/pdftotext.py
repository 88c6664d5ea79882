"""Poppler's pdftotext program."""

import html
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from pdfexorcist import Box, Capability, PageRequest, ReadError, Reading, Word, hookimpl
from pdfexorcist_engines_text._documents import DocumentCache
from pdfexorcist_engines_text._words import TO_REPLACEMENT_CHARACTER

# Not an XML parser: pdftotext copies control characters into its output, which XML forbids.
_WORD = r'(?s)<word xMin="(\S+)" yMin="(\S+)" xMax="(\S+)" yMax="(\S+)">(.*?)</word>'
_INSTALL_FIX = (
    "brew install poppler" if sys.platform == "darwin" else "sudo apt install poppler-utils"
)
_PROBE_TIMEOUT_SECONDS = 5


@hookimpl
def capability() -> Capability:
    if (program := shutil.which("pdftotext")) is None:
        missing = "The program pdftotext is not on the PATH."
    elif not _supports_bbox(program):
        missing = f"{program} has no -bbox option: it is Xpdf's program, and Poppler's is needed."
    else:
        return Capability(name="pdftotext")
    return Capability(name="pdftotext", missing=missing, fix=_INSTALL_FIX)


@hookimpl
def family() -> str:
    return "poppler"


@hookimpl
def read_page(request: PageRequest) -> Reading:
    page = str(request.page)
    # -raw skips the analysis of reading order, which is slow on a dense page.
    command = ["pdftotext", "-bbox", "-raw", "-cropbox", "-enc", "UTF-8", "-f", page, "-l", page]
    copy = _open_decrypted_copy(request) if request.password else None
    file = request.path.absolute() if copy is None else "/dev/fd/0"
    process = subprocess.run([*command, file, "-"], stdin=copy, capture_output=True)
    if process.returncode:
        message = process.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise ReadError(f"pdftotext exited with code {process.returncode}. {message}")
    output = process.stdout.decode(errors="replace").translate(TO_REPLACEMENT_CHARACTER)
    return Reading(
        words=[
            Word(html.unescape(text), Box(float(x0), float(top), float(x1), float(bottom)))
            for x0, top, x1, bottom, text in re.findall(_WORD, output)
            if text.strip()
        ]
    )


@cache
def _supports_bbox(program: str) -> bool:
    usage = subprocess.run([program, "-h"], capture_output=True, timeout=_PROBE_TIMEOUT_SECONDS)
    return b"-bbox" in usage.stdout + usage.stderr


@DocumentCache
@contextmanager
def _open_decrypted_copy(request: PageRequest) -> Iterator[int]:
    """Yield the descriptor of a decrypted copy, so that no password is on a command line.

    The copy is unlinked, so no other user can open it and it cannot outlive this process.
    """
    from tempfile import TemporaryFile

    import pypdfium2

    with TemporaryFile() as copy:
        with pypdfium2.PdfDocument(request.path, password=request.password) as document:
            document.save(copy, flags=pypdfium2.raw.FPDF_REMOVE_SECURITY)
        copy.flush()
        yield copy.fileno()
