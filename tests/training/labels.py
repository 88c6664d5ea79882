"""The label format of real pages: the benchmark's DOC.json, with a box for each cell.

A cell's `box` is [x0, top, x1, bottom] in points on the page as displayed. It contains the centre
of every token of that cell and of no other token. Blank cells are left out.
"""

import json
import re
from itertools import pairwise

import pypdfium2

from pdfexorcist.analysis.text_layer.parser import parse_page
from pdfexorcist.document.source import Source
from pdfexorcist.model.geometry import enclose_boxes

LEADER_PATTERN = re.compile(r"[.·…_]+")
SAME_LINE_DISTANCE = 0.45  # ems between the centres of two tokens
WORD_GAP = 0.1  # ems


class LabelError(Exception):
    """The page cannot be labelled reliably."""


def parse_pdf_page(path, number):
    """Return the `Source` of the PDF at `path` and its parsed page `number`, counted from 1."""
    source = Source(path, "pdf", number)
    return source, parse_page(source, number)


def group_lines(tokens):
    """Group upright `tokens` into lines from top to bottom, each from left to right."""
    lines = []
    for token in sorted(tokens, key=lambda token: token.box.centre[1]):
        first = lines[-1][0] if lines else None
        distance = first and token.box.centre[1] - first.box.centre[1]
        if not first or distance > SAME_LINE_DISTANCE * max(token.size, first.size):
            lines.append([])
        lines[-1].append(token)
    return [sorted(line, key=lambda token: token.box.x0) for line in lines]


def join_tokens(tokens):
    """Return the text of `tokens` in reading order."""
    turn = max(tokens[0].turn, 0)
    lines = group_lines([token._replace(box=token.box.rotate(-turn)) for token in tokens])
    return " ".join(
        line[0].text
        + "".join(
            " " * (token.box.x0 - before.box.x1 > WORD_GAP * token.size) + token.text
            for before, token in pairwise(line)
        )
        for line in lines
    )


def build_cell_label(layout, indexes, row, col, row_span, col_span):
    """Return the label of the cell that holds the tokens `indexes` of `layout`.

    Raises `LabelError` if the box around them contains the centre of another word.
    """
    tokens = [layout.tokens[index] for index in sorted(indexes)]
    box = enclose_boxes(token.box for token in tokens)
    members = set(indexes)
    for index, token in enumerate(layout.tokens):
        is_foreign = index not in members and box.contains(*token.box.centre)
        if is_foreign and token.turn >= 0 and not LEADER_PATTERN.fullmatch(token.text):
            raise LabelError("a cell's box contains another word")
    return {
        "row": row,
        "col": col,
        "row_span": row_span,
        "col_span": col_span,
        "text": join_tokens(tokens),
        "header": False,
        "box": [round(edge, 2) for edge in box],
    }


def write_labelled_page(path, number, label, output_stem):
    """Write page `number` of `path`, without tags, and `label` as `output_stem`.pdf and .json."""
    output_stem.parent.mkdir(parents=True, exist_ok=True)
    with pypdfium2.PdfDocument(path) as document, pypdfium2.PdfDocument.new() as copy:
        copy.import_pages(document, [number - 1])
        copy.save(f"{output_stem}.pdf")
    write_label(label, output_stem)


def write_label(label, output_stem):
    text = json.dumps(label, ensure_ascii=False)
    output_stem.with_name(f"{output_stem.name}.json").write_text(text, encoding="utf-8")
