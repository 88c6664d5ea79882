"""Connected components of a small binary image, by run-length encoding."""

from typing import NamedTuple

import numpy as np

from pdfexorcist.model.box_arrays import Array
from pdfexorcist.model.graph import find_connected_components


class Component(NamedTuple):
    """A bounding box in pixels, with exclusive `x1` and `bottom`."""

    x0: int
    top: int
    x1: int
    bottom: int
    pixel_count: int


def find_components(foreground: Array) -> list[Component]:
    """Return the 8-connected components of the boolean image `foreground`."""
    height, stride = len(foreground), foreground.shape[1] + 2
    padded = np.zeros((height, stride), bool)
    padded[:, 1:-1] = foreground
    changes = np.flatnonzero(padded.ravel()[1:] != padded.ravel()[:-1])
    starts, ends = changes[::2], changes[1::2]
    rows, lefts, rights = (
        (starts // stride).tolist(),
        (starts % stride).tolist(),
        (ends % stride).tolist(),
    )
    # The range of runs in the previous row that touch each run.
    firsts = np.searchsorted(ends, starts - stride).tolist()
    lasts = np.searchsorted(starts, ends - stride, side="right").tolist()
    edges = [(run, above) for run in range(len(rows)) for above in range(firsts[run], lasts[run])]
    return [
        Component(
            min(lefts[run] for run in runs),
            rows[runs[0]],
            max(rights[run] for run in runs),
            rows[runs[-1]] + 1,
            sum(rights[run] - lefts[run] for run in runs),
        )
        for runs in find_connected_components(range(len(rows)), edges)
    ]
