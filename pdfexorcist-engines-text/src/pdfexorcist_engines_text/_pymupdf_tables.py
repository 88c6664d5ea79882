"""Table opinions from the layout model that PyMuPDF bundles. It runs locally, on the CPU."""

import os
from typing import Any

from pdfexorcist import Box, TableOpinion


def predict_tables(page: Any, user_unit: float) -> list[TableOpinion]:
    """Return the model's tables on the PyMuPDF `page`, whose coordinates `user_unit` scales."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # onnxruntime reads it when it is imported.
    # Each worker would start a thread for every core, and those spin while they wait.
    os.environ.setdefault("ORT_INTRA_OP_NUM_THREADS", "1")
    import pymupdf

    # The model needs an unrotated page, and `page` is shared with `read_page`.
    with pymupdf.open() as document, pymupdf.open() as upright_document:
        document.insert_pdf(
            page.parent, from_page=page.number, to_page=page.number, links=False, annots=False
        )
        copy = document[0]
        if page.rotation:  # `Page.remove_rotation` displaces a page that has a crop box.
            copy.set_rotation(0)
            copy = upright_document.new_page(width=page.rect.width, height=page.rect.height)
            copy.show_pdf_page(copy.rect, document, rotate=-page.rotation)
        copy.get_layout(return_raw=True)
        groups = copy.layout_information or ()
    pymupdf.TOOLS.reset_mupdf_warnings()
    return [_convert_group(group, user_unit) for group in groups if group.get("table_grid")]


def _convert_group(group: dict[str, Any], user_unit: float) -> TableOpinion:
    box = Box(*(float(edge) / user_unit for edge in group["group_bbox"][:4]))
    return TableOpinion(
        box=box,
        columns=[box.x0 + float(offset) / user_unit for offset in group["table_grid"].v_lines],
        rows=[box.top + float(offset) / user_unit for offset in group["table_grid"].h_lines],
    )
