"""The input of the HTML and PNG renderers."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from pdfexorcist.output.viewer.page_image import EncodedImage
from pdfexorcist.results.result import Result


@dataclass(frozen=True)
class View:
    result: Result
    cells: pl.DataFrame
    """As returned by `build_viewer_cells`."""
    images: Mapping[int, EncodedImage]
    """By page number, for the pages that can be rendered."""
