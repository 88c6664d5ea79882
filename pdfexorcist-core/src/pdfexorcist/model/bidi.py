"""Conversion of right-to-left text from visual order to logical order."""

import re
import unicodedata
from collections.abc import Callable, Iterable

RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_LEFT_TO_RIGHT_CLASSES = ("L", "EN", "AN")
_NUMBER_SEPARATORS = frozenset(".,/:")


def reorder_right_to_left[Item](
    items: Iterable[Item], get_text: Callable[[Item], str]
) -> list[Item]:
    """Return the glyphs or words of a right-to-left line in logical order.

    `items` are in visual order, rightmost first. Runs of digits and left-to-right letters are
    reversed, together with the separators inside them.
    """
    ordered: list[Item] = []
    run: list[Item] = []
    for item in items:
        text = get_text(item)
        is_left_to_right = unicodedata.bidirectional(text[:1] or " ") in _LEFT_TO_RIGHT_CLASSES
        if is_left_to_right or (run and text in _NUMBER_SEPARATORS):
            run.append(item)
        else:
            ordered += [*reversed(run), item]
            run = []
    return [*ordered, *reversed(run)]
