"""The conformance check detects common contract violations."""

from dataclasses import replace

import pytest

from pdfexorcist import Box, Capability, Reading, Word, hookimpl
from pdfexorcist.testing import check_engine
from pdfexorcist_engines_text import pdfium


class FaultyEngine:
    read = None
    positions = True

    @hookimpl
    def capability(self):
        return Capability(name="faulty", positions=self.positions)

    @hookimpl
    def family(self):
        return "faulty"

    @hookimpl
    def read_page(self, request):
        return FaultyEngine.read(request)


def read_with_flipped_y(request):
    return Reading(
        words=[
            Word(text, Box(x0, 300 - bottom, x1, 300 - top))
            for text, (x0, top, x1, bottom) in pdfium.read_page(request).words
        ]
    )


def read_first_page_only(request):
    return pdfium.read_page(replace(request, page=1))


def read_blank_as_none(request):
    reading = pdfium.read_page(request)
    return reading if reading.words else None


def read_reversed_text(request):
    words = pdfium.read_page(request).words
    return Reading(words=[Word(text[::-1], box) for text, box in words])


@pytest.mark.parametrize(
    ("read", "message"),
    [
        (read_with_flipped_y, r"page 1, an upright page: 24680 is at \(90, 80, 129, 94\), but"),
        (read_first_page_only, r"page 3, an offset crop box: read \['24680', '13579'\] where"),
        (read_blank_as_none, "contract:\n  page 2, a blank page: ReadError"),
        (read_reversed_text, r"read \['08642', '97531'\]"),
    ],
)
def test_contract_violation_is_reported(monkeypatch, read, message):
    monkeypatch.setattr(FaultyEngine, "read", read)
    with pytest.raises(AssertionError, match=message):
        check_engine(f"{__name__}:FaultyEngine")


def test_engine_without_positions_is_checked_by_lines(monkeypatch):
    def read_lines(request):
        return Reading(lines=[word.text for word in pdfium.read_page(request).words])

    monkeypatch.setattr(FaultyEngine, "read", read_lines)
    with pytest.raises(AssertionError, match="capability says positions=True"):
        check_engine(f"{__name__}:FaultyEngine")
    monkeypatch.setattr(FaultyEngine, "positions", False)
    check_engine(f"{__name__}:FaultyEngine")
