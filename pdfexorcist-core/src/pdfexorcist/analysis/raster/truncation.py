"""Detection of the text lines that the edge of the image cuts."""

import numpy as np

from pdfexorcist.analysis.raster.components import GreyImage
from pdfexorcist.analysis.raster.segmentation import Segmentation
from pdfexorcist.model.geometry import Box

_MIN_WHOLE_HEIGHT_CAPS = 0.9
"""A line at the top or the bottom edge is whole if it is at least this high."""


def find_truncated_boxes(page: Segmentation, mask: GreyImage, margin: int) -> list[Box]:
    """Return the components of `page` at which a line leaves the image.

    `mask` is the foreground before dewarping, with `margin` pixels added on each side.
    """
    edge = mask[margin : mask.shape[0] - margin, margin : mask.shape[1] - margin] > 0
    edge[1:-1, 1:-1] = False
    if not edge.any():
        return []
    x, y = page.warp.to_dewarped(np.argwhere(edge)[:, ::-1] + margin + 0.5).T

    def count_contacts(box: Box) -> int:
        return int(((box.x0 <= x) & (x <= box.x1) & (box.top <= y) & (y <= box.bottom)).sum())

    boxes = []
    for line in page.lines:
        if not count_contacts(bounds := line.bounds.expand(1)):
            continue
        inset = 0.15 * line.cap
        interior = bounds._replace(top=bounds.top + inset, bottom=bounds.bottom - inset)
        is_short = bounds.height < _MIN_WHOLE_HEIGHT_CAPS * page.cap
        if is_short or count_contacts(interior):
            boxes += [c.box for c in line.components if count_contacts(c.box.expand(1))]
    return boxes
