"""Parse a directory of labelled pages once, into one small file for the training scripts.

python -m training.structure.pack DIRECTORY FILE
"""

import lzma
import pickle
import sys
from dataclasses import replace
from pathlib import Path

from training.structure.pages import LabelledPage, load_pages

from pdfexorcist.model.geometry import Box
from pdfexorcist.model.layout import Token

_MAX_SHAPES = 3000
_STEPS_PER_POINT = 16


def read_pages(path: Path) -> list[LabelledPage]:
    """Return the pages of a directory, or of a pickle that this script wrote."""
    if path.is_dir():
        return list(load_pages(path))
    return pickle.loads(lzma.decompress(path.read_bytes()))


def _round_box(box: Box) -> Box:
    return Box(*(round(edge * _STEPS_PER_POINT) / _STEPS_PER_POINT for edge in box))


def compact_page(page: LabelledPage) -> LabelledPage:
    """Keep only what the recognisers read, with coordinates rounded so that they compress."""
    layout = page.layout
    compact = replace(
        layout,
        tokens=tuple(
            Token(t.text, _round_box(t.box), max(round(t.size, 2), 0.01), t.turn, t.bold)
            for t in layout.tokens
        ),
        rulings=tuple(each._replace(box=_round_box(each.box)) for each in layout.rulings),
        fills=tuple(each._replace(box=_round_box(each.box)) for each in layout.fills[:_MAX_SHAPES]),
        curves=tuple(map(_round_box, layout.curves[:_MAX_SHAPES])),
        pictures=tuple(map(_round_box, layout.pictures[:_MAX_SHAPES])),
    )
    return replace(page, layout=compact)


if __name__ == "__main__":
    directory, output_path = map(Path, sys.argv[1:])
    pages = list(map(compact_page, load_pages(directory)))
    output_path.write_bytes(lzma.compress(pickle.dumps(pages), preset=1))
