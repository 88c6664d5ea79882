"""Detection of damage that PDF libraries repair silently, which can lose part of a document."""

import mmap
import re
import zlib
from base64 import a85decode
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from pdfexorcist.model.report import Problem

if TYPE_CHECKING:
    import pikepdf

DOWNLOAD_AGAIN_FIX = "Download or export it again."
_KNOWN_FILTER = re.compile(
    rb"/((ASCIIHex|ASCII85|LZW|Flate|RunLength|CCITTFax|JBIG2|DCT|JPX|Brotli)Decode"
    rb"|Crypt|AHx|A85|LZW|Fl|RL|CCF|DCT)"
)
_NON_TEXT_SUBTYPES = ("/Image", "/Type1C", "/CIDFontType0C", "/OpenType")
# A dictionary up to its first string, comment or stream, in which any byte is valid.
_DICTIONARY_START = re.compile(rb" obj\s*<<(?:[^(%]{0,4096}?(?:[(%]|stream|endobj))?")
_OBJECT_IDENTIFIER = re.compile(rb"(\d{1,9})\s+(\d{1,5})\s*$")
_CONTROL_BYTE = re.compile(rb"[\0-\x08\x0e-\x1f]")
_SYNC_FLUSH_MARKER = b"\0\0\xff\xff"
_CHUNK_BYTES = 2**14  # inflates to at most 16 MB


def find_damage(path: Path, pdf: pikepdf.Pdf | None, *, is_repaired: bool) -> tuple[Problem, ...]:
    """Return at most one `damaged` problem for the file at `path`.

    `pdf` is that file as opened by pikepdf, or None if pikepdf cannot open it. `is_repaired` is
    whether PDFium had to rebuild the cross-reference table.
    """

    def build_problem(level: Literal["warning", "error"], symptom: str) -> tuple[Problem, ...]:
        cause = f"{path.name} is damaged: {symptom}, so parts may be missing."
        return (Problem(level=level, kind="damaged", cause=cause, fix=DOWNLOAD_AGAIN_FIX),)

    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        if _is_truncated(data):
            return build_problem("error", "it is cut short")
        if pdf is None or not all(map(_is_intact, _iterate_possible_streams(pdf, data))):
            return build_problem("error", "some of its data is corrupt")
        if is_repaired or any(_CONTROL_BYTE.search(m[0]) for m in _DICTIONARY_START.finditer(data)):
            return build_problem("warning", "it had to be repaired")
    return ()


def _is_truncated(data: mmap.mmap) -> bool:
    """Return whether the trailer is missing or an object follows it, as in an unfinished update."""
    end = max(data.rfind(b"%%EOF"), data.rfind(b"startxref"))
    return end < 0 or data.find(b" obj", end) >= 0


def _iterate_possible_streams(pdf: pikepdf.Pdf, data: mmap.mmap) -> Iterator[pikepdf.Object]:
    """Yield the objects that can be streams, located in the file's `data`.

    `pdf.objects` would parse every object, and a structure tree can have 100,000 of them.
    """
    for match in _DICTIONARY_START.finditer(data):
        if b"/Length" in match[0] or not match[0].endswith(b"endobj"):
            prefix = data[max(match.start() - 20, 0) : match.start()]
            if identifier := _OBJECT_IDENTIFIER.search(prefix):
                yield pdf.get_object(int(identifier[1]), int(identifier[2]))


def _is_intact(item: pikepdf.Object) -> bool:
    """Return False for a stream that can hold text and has an unknown filter or corrupt data."""
    import pikepdf

    if isinstance(item, pikepdf.Dictionary):
        # A stream whose keyword is damaged parses as a dictionary. An encryption dictionary has /P.
        return "/Length" not in item or "/Filter" not in item or "/P" in item or "/V" in item
    if not isinstance(item, pikepdf.Stream) or not _can_hold_text(item):
        return True
    entry = item.get("/Filter", pikepdf.Array())
    entries = entry.as_list() if isinstance(entry, pikepdf.Array) else [entry]
    filters = [name.unparse() if isinstance(name, pikepdf.Name) else b"" for name in entries]
    if not all(map(_KNOWN_FILTER.fullmatch, filters)):
        return False
    try:
        data = item.read_raw_bytes()
        if filters[:1] == [b"/ASCII85Decode"]:
            filters = filters[1:]
            data = a85decode(data.strip().removeprefix(b"<~").partition(b"~")[0])
        return filters[:1] != [b"/FlateDecode"] or not data.strip() or _has_valid_checksum(data)
    except ValueError, zlib.error, pikepdf.PdfError:
        return False


def _can_hold_text(stream: pikepdf.Stream) -> bool:
    """Return False for an image, a font program or an attachment."""
    return not (
        stream.get("/Subtype") in _NON_TEXT_SUBTYPES
        or "/Length1" in stream
        or stream.get("/Type") == "/EmbeddedFile"
    )


def _has_valid_checksum(data: bytes) -> bool:
    """Check zlib `data`, whose Adler-32 checksum qpdf ignores.

    Some producers truncate the checksum, or flush the stream and never end it. Both are accepted.
    """
    data = data.rstrip(b"\r\n")
    inflater, checksum = zlib.decompressobj(-zlib.MAX_WBITS), zlib.adler32(b"")
    for offset in range(2, len(data), _CHUNK_BYTES):
        checksum = zlib.adler32(inflater.decompress(data[offset : offset + _CHUNK_BYTES]), checksum)
    if int.from_bytes(data[:2]) % 31:  # the header's check bits
        return False
    if inflater.eof:
        return checksum.to_bytes(4).startswith(inflater.unused_data[:4])
    return data.endswith(_SYNC_FLUSH_MARKER)
