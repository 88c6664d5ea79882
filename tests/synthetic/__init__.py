"""Seeded generator of labelled PDF pages, for training and testing table-structure recognition.

Content (`genres`, `content`), style (`style`), geometry (`table_layout`) and page composition
(`page`) are sampled independently. The labels follow these conventions:

- A wrapped cell is one cell. A currency sign or a footnote mark belongs to its value.
- A section row spans the table if it is centred or its rulings are merged; otherwise it spans the
  columns that its text overlaps.
- A stub spans its group if it is centred vertically or rulings close the group.
- A boxed heading spans its box. An unboxed heading spans the header rows that its text overlaps.
- Title rows and note rows, also inside the grid, belong to no cell. Nor do captions, dot leaders
  and rulings drawn as text. A single section row at the top of a table is a title row.
- Tables side by side are separate if each has its own title or frame. Panels that share their
  rulings, and repeated blocks of columns under continuous rulings, are one table.
- A nested table follows its outer table, whose cell does not include its text.
- Empty rows and columns have no index.
- Contents pages, code listings and unruled `label: value` blocks are not tables.
"""

from .page import generate_page

__all__ = ["generate_page"]
