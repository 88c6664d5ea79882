"""The result of the render check for one cell."""

from dataclasses import dataclass


@dataclass(frozen=True)
class RenderFinding:
    reason: str | None = None
    """Why the cell must not be verified."""
    ocr_may_settle: bool = False
    """Whether the rendered cell is legible, so that OCR engines can resolve it."""
    drawn_minus: bool = False
    corrected_text: str | None = None
    """What replaces `GridCell.text` after the vote."""
    correction_source: str = ""
    """The evidence for `corrected_text`."""
    dingbats: tuple[tuple[str, str], ...] = ()
    """Pairs of what some engines return for a dingbat, such as `4`, and its character, ✔."""


CLIPPED = RenderFinding("part of its text is covered or clipped")
OVERPRINTED = RenderFinding("other text is printed over it")
STRUCK_OUT = RenderFinding("it is struck out")
REDACTED = RenderFinding("it is blacked out, wholly or in part")
UNEXPLAINED_GRAPHICS = RenderFinding(
    "it has ink that is not in the text layer", ocr_may_settle=True
)
MISMAPPED = RenderFinding("the text layer differs from the printed glyphs", ocr_may_settle=True)
UNMAPPED = RenderFinding("its font does not say which characters it prints", ocr_may_settle=True)
DRAWN_MINUS = RenderFinding(drawn_minus=True)
UNCONFIRMED_OCR = RenderFinding(
    "its text was made by OCR, and the glyph shapes do not confirm it", ocr_may_settle=True
)
HAS_CHECKED_BOX = RenderFinding("it has a checked box, ☑, which no engine can read")
HAS_UNCHECKED_BOX = RenderFinding("it has an unchecked box, ☐, which no engine can read")
HAS_MIXED_BOXES = RenderFinding("it has checked and unchecked boxes, which no engine can read")
