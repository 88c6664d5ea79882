"""Line breaking and alignment of paragraphs."""

import re
from typing import NamedTuple

from .drawing import Block, Run

ANCHORS = {"center": 0.5, "right": 1.0}
BASELINE_EM = 0.3  # Distance of the baseline below the middle of a line.
MARKER_WIDTH_EM = 1.5
# A Chinese character, or a word, with the space after it.
BREAK_UNIT = re.compile(r"[\u4e00-\u9fff] ?|[^ \u4e00-\u9fff]+ ?")


class Line(NamedTuple):
    text: str
    indent: float
    is_last: bool
    marker: str = ""


def measure_longest_word(text, font):
    words = BREAK_UNIT.findall(text.replace("\n", " ").replace("\t", " "))
    marker_width = MARKER_WIDTH_EM * font.size * ("\t" in text)
    return marker_width + max(font.measure_text(word.rstrip()) for word in words)


def measure_longest_line(text, font):
    marker_width = MARKER_WIDTH_EM * font.size * ("\t" in text)
    return marker_width + max(font.measure_text(line.split("\t")[-1]) for line in text.split("\n"))


def wrap_text(text, font, width, hanging_indent=0.0, first_indent=0.0, can_hyphenate=False):
    """Break `text` into lines. A newline starts a paragraph and a tab ends a list marker."""
    lines = []
    for paragraph in text.split("\n"):
        marker, _, paragraph = paragraph.rpartition("\t")
        indent, next_indent = first_indent, hanging_indent
        if marker:
            indent = next_indent = max(MARKER_WIDTH_EM * font.size, font.measure_text(marker + " "))
        current, used = "", indent
        for word in BREAK_UNIT.findall(paragraph):
            if current and used + font.measure_text(word.rstrip()) > width + 0.01:
                head = word[: len(word) // 2] + "-"
                is_long = can_hyphenate and len(word) > 7 and word[:-1].isalpha()
                if is_long and used + font.measure_text(head) < width:
                    current, word = current + head, word[len(word) // 2 :]
                lines.append(Line(current.rstrip(), indent, False, marker))
                current, marker = "", ""
                fits = next_indent + font.measure_text(word.rstrip()) <= width + 0.01
                used = indent = next_indent if fits else 0.0
            current += word
            used += font.measure_text(word)
        lines.append(Line(current.rstrip(), indent, True, marker))
    return lines


def create_runs(lines, font, x, top, width, leading, alignment="left", paragraph_gap=0.0):
    """Return the runs of `lines` in a column that starts at (`x`, `top`)."""
    runs = []
    baseline = top + leading / 2 + BASELINE_EM * font.size
    for line in lines:
        line_font = font
        slack = width - line.indent - font.measure_text(line.text)
        if line.marker:
            runs.append(Run(x, baseline, line.marker, font))
        is_justified = alignment == "justify" and not line.is_last and " " in line.text
        if is_justified and font.face[:2] not in ("ST", "HY"):  # CID fonts ignore word spacing.
            extra_em = slack / line.text.count(" ") / font.size / font.horizontal_scale
            line_font = font.derive_font(word_spacing_em=font.word_spacing_em + extra_em)
        left = x + line.indent + slack * ANCHORS.get(alignment, 0)
        runs.append(Run(left, baseline, line.text, line_font))
        baseline += leading + paragraph_gap * line.is_last
    return runs


def layout_text(text, font, width, alignment="left", leading_em=1.2, max_height=1e9, **wrapping):
    """Return a block of `text`, without the lines below `max_height`."""
    leading = leading_em * font.size
    lines = wrap_text(text, font, width, **wrapping)[: max(0, int(max_height / leading))]
    runs = create_runs(lines, font, 0, 0, width, leading, alignment)
    return Block(width, leading * len(lines), runs)
