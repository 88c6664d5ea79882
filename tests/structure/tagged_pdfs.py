"""Write one-page tagged PDFs whose structure tree and text positions a test controls."""

from dataclasses import dataclass, field

import pikepdf
from pikepdf import Array, Dictionary, Name

PAGE_SIZE = 720  # points, both ways
LEFT, TOP, COLUMN_PITCH, ROW_PITCH = 60, 100, 90, 24  # points
CHARACTER_WIDTH = 6  # points: Courier at 10 points


@dataclass
class Text:
    """Marked content, centred on a possibly fractional grid position."""

    text: str
    row: float
    col: float


@dataclass
class Element:
    role: str
    children: list = field(default_factory=list)
    attributes: dict = field(default_factory=dict)


def build_cell(text, row, col, role="TD", **attributes):
    return Element(role, [Element("P", [Text(text, row, col)])] if text else [], attributes)


def build_row(texts, row, role="TD"):
    return Element("TR", [build_cell(text, row, col, role) for col, text in enumerate(texts)])


def build_table(rows):
    """Return a `Table` element with one cell for each text. The first row has `TH` cells."""
    return Element(
        "Table", [build_row(texts, row, "TD" if row else "TH") for row, texts in enumerate(rows)]
    )


def write_tagged_pdf(path, *elements, rulings=(), rotation=0, edit=None):
    """Write `elements` under a `Document` element, and return `path`.

    Each of `rulings` is (row, col, row, col) in grid lines. `edit` is called with the PDF and its
    structure elements, in document order, before the file is saved.
    """
    pdf = pikepdf.new()
    page = pdf.add_blank_page(page_size=(PAGE_SIZE, PAGE_SIZE)).obj
    root = pdf.make_indirect(Dictionary(Type=Name.StructTreeRoot))
    operations, content_parents, nodes = [], [], []

    def add_node(child, parent):
        if isinstance(child, Text):
            x = LEFT + (child.col + 0.5) * COLUMN_PITCH - len(child.text) * CHARACTER_WIDTH / 2
            y = PAGE_SIZE - TOP - (child.row + 0.5) * ROW_PITCH - 3
            content_id = len(content_parents)
            operations.append(
                f"/P <</MCID {content_id}>> BDC BT /F1 10 Tf {x} {y} Td ({child.text}) Tj ET EMC"
            )
            content_parents.append(parent)
            return content_id
        node = pdf.make_indirect(Dictionary(S=Name(f"/{child.role}"), P=parent, Pg=page))
        nodes.append(node)
        node.K = Array([add_node(grandchild, node) for grandchild in child.children])
        if child.attributes:
            node.A = Dictionary(O=Name.Table, **child.attributes)
        return node

    root.K = Array([add_node(Element("Document", list(elements)), root)])
    root.ParentTree = Dictionary(Nums=Array([0, Array(content_parents)]))
    for first_row, first_col, last_row, last_col in rulings:
        start, end = (
            f"{LEFT + col * COLUMN_PITCH} {PAGE_SIZE - TOP - row * ROW_PITCH}"
            for row, col in ((first_row, first_col), (last_row, last_col))
        )
        operations.append(f"{start} m {end} l S")
    font = Dictionary(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.Courier)
    page.Resources = Dictionary(Font=Dictionary(F1=font))
    page.Contents = pdf.make_stream("\n".join(operations).encode())
    page.StructParents, page.Rotate = 0, rotation
    pdf.Root.StructTreeRoot, pdf.Root.MarkInfo = root, Dictionary(Marked=True)
    if edit:
        edit(pdf, nodes)
    pdf.save(path)
    return path
