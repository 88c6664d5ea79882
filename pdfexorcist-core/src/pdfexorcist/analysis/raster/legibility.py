"""Classification of orientation, and of pictures, by what the OCR engines read."""

import re
from collections.abc import Sequence
from itertools import combinations
from statistics import median

from pdfexorcist.model.number_patterns import SIMPLE_AMOUNT
from pdfexorcist.model.raster import RasterLine
from pdfexorcist.model.text import remove_whitespace

_PLAUSIBLE_WORD = re.compile(rf"{SIMPLE_AMOUNT.pattern}|[A-Z]?[a-z]+|[A-Z]+")
_MAX_COUNTED_LENGTH = 6
_FLIP_RATIO = 1.4
"""Most pages arrive upright, so the flipped reading must score this many times higher."""


def is_upside_down(
    upright: Sequence[Sequence[str]], flipped: Sequence[Sequence[str]], *, is_rotated: bool
) -> bool:
    """Compare each engine's readings of the same lines in both orientations.

    `is_rotated` means that the page was already turned, so that neither is more probable.
    """
    upright_score, flipped_score = _score_legibility(upright), _score_legibility(flipped)
    return flipped_score > upright_score * (1 if is_rotated else _FLIP_RATIO)


def _score_legibility(readings: Sequence[Sequence[str]]) -> int:
    """Count the characters of plausible words, and twice those on which two engines agree."""
    words = [
        word.strip("[]().,:;") for texts in readings for text in texts for word in text.split()
    ]
    plausible = [word for word in words if len(word) > 1 and _PLAUSIBLE_WORD.fullmatch(word)]
    agreed = [
        first
        for pair in combinations(readings, 2)
        for first, second in zip(*pair, strict=True)
        if remove_whitespace(first) == remove_whitespace(second)
    ]
    return sum(min(len(text), _MAX_COUNTED_LENGTH) for text in (*plausible, *agreed, *agreed))


def is_picture(cells: Sequence[tuple[Sequence[RasterLine], bool]]) -> bool:
    """Whether a grid was detected in a chart or a photograph.

    `cells` has each cell's lines and whether it has a winner. An illegible table still has lines
    of uniform size, and is kept with its cells unresolved.
    """
    lines = [line for cell_lines, _ in cells for line in cell_lines]
    if not lines or sum(has_winner for _, has_winner in cells) > 0.3 * len(cells):
        return False
    cap = median(line.cap for line in lines)
    uniform_count = sum(
        abs(line.cap / cap - 1) < 0.25 and line.baseline_letter_count >= 0.25 * len(line.components)
        for line in lines
    )
    return uniform_count < 0.7 * len(lines)
