"""A generated page as the `Layout` that parsing its PDF would give, without writing the PDF."""

import re
from itertools import pairwise

from pdfexorcist.model.characters import TO_SUBSCRIPT, TO_SUPERSCRIPT
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.layout import Fill, Layout, Ruling, Token

from .drawing import WHITE
from .page import generate_block

TOKEN_ASCENT_EM = 0.75
SAME_LINE_EM = 0.27
MAX_RULING_POINTS = 3.2
# A dot leader, or other text up to a space or a leader.
WORD = re.compile(r"[._]{4,}|(?:(?![._]{4})\S)+")


def convert_run(run):
    """Yield the tokens of `run`."""
    font, size = run.font, run.font.size
    ascent, descent = TOKEN_ASCENT_EM * size, (1 - TOKEN_ASCENT_EM) * size
    is_bold = "Bold" in font.face
    end, position = 0.0, 0
    for match in WORD.finditer(run.text):
        start = end + font.measure_text(run.text[position : match.start()])
        end, position = start + font.measure_text(match[0]), match.end()
        if run.is_rotated:
            box = Box(run.x - ascent, run.baseline - end, run.x + descent, run.baseline - start)
        else:
            box = Box(run.x + start, run.baseline - ascent, run.x + end, run.baseline + descent)
        yield Token(match[0], box, size, 3 * run.is_rotated, is_bold)


def sort_within_lines(runs):
    """Sort consecutive runs on one baseline from the left, as PDFium's text page does."""
    lines = []
    for run in runs:
        if not lines or abs(run.baseline - lines[-1][-1].baseline) > SAME_LINE_EM * run.font.size:
            lines.append([])
        lines[-1].append(run)
    return [run for line in lines for run in sorted(line, key=lambda run: run.x)]


def convert_runs(runs):
    words = sort_within_lines(run for run in runs if not run.is_script)
    tokens = [token for run in words for token in convert_run(run)]
    bases = [token.box for token in tokens]
    for mark in (run for run in runs if run.is_script):
        for index, base in enumerate(bases):
            if abs(base.x1 - mark.x) < 0.01 and base.top < mark.baseline < base.bottom:
                is_lowered = mark.baseline > base.top + TOKEN_ASCENT_EM * base.height
                text, box, *_ = tokens[index]
                text += mark.text.translate(TO_SUBSCRIPT if is_lowered else TO_SUPERSCRIPT)
                box = box._replace(x1=max(box.x1, mark.box[2]))
                tokens[index] = tokens[index]._replace(text=text, box=box)
                break
    return tuple(tokens)


def enclose_points(points):
    xs, ys = zip(*points, strict=True)
    return Box(min(xs), min(ys), max(xs), max(ys))


def create_ruling(first, second, line_width):
    x0, top, x1, bottom = enclose_points([first, second])
    half = line_width / 2
    if x1 - x0 >= bottom - top:
        return Ruling(Box(x0, top - half, x1, bottom + half))
    return Ruling(Box(x0 - half, top, x1 + half, bottom))


def convert_shapes(shapes):
    drawings = {"rulings": [], "fills": [], "curves": [], "pictures": []}
    for shape in shapes:
        box = enclose_points(shape.points)
        if shape.is_image:
            drawings["pictures"].append(box)
        elif min(box.width, box.height) <= MAX_RULING_POINTS:
            line_width = shape.line_width if shape.stroke else 0
            drawings["rulings"].append(create_ruling(box[:2], box[2:], line_width))
        elif not shape.is_rectangle:
            drawings["curves"].append(box)
        else:
            if shape.fill and shape.fill != WHITE:
                colour = tuple(round(255 * round(channel, 2)) for channel in shape.fill)
                drawings["fills"].append(Fill(box, colour))
            if shape.stroke:
                corners = [box[:2], (box.x1, box.top), box[2:], (box.x0, box.bottom), box[:2]]
                drawings["rulings"] += [
                    create_ruling(*side, shape.line_width) for side in pairwise(corners)
                ]
    return {name: tuple(items) for name, items in drawings.items()}


def generate_layout(seed):
    """Return `(layout, truth)` for `seed`, where `truth` is that of `generate_page(seed)`."""
    page, truth = generate_block(seed)
    tokens, drawings = convert_runs(page.runs), convert_shapes(page.shapes)
    return Layout(width=page.width, height=page.height, tokens=tokens, **drawings), truth
