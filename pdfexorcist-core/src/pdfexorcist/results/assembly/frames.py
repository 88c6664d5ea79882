"""Construction of a `Table`, whose frame has verified and reviewed text only."""

from collections.abc import Iterable, Mapping, Sequence

import polars as pl

from pdfexorcist.model.table_content import PATH_SEPARATOR, TableContent
from pdfexorcist.results.assembly.assembler import TableMetadata
from pdfexorcist.results.result import Table


def build_table(
    metadata: TableMetadata,
    content: TableContent,
    column_types: Sequence[str],
    first_rows: Mapping[int, int],
) -> Table:
    """Return the table of `content`. Each row in `first_rows` is appended to the row it maps to."""
    width = max(metadata.n_cols, content.column_count)
    rows = [row for row in metadata.body_rows if row not in first_rows]
    indexes = {row: index for index, row in enumerate(rows)}
    columns: list[list[str | None]] = [[None] * len(rows) for _ in range(width)]
    for cell in content.cells:
        if (index := indexes.get(first_rows.get(cell.row, cell.row))) is not None:
            previous = columns[cell.col][index]
            columns[cell.col][index] = f"{previous} {cell.text}" if previous else cell.text
    paths = dict(enumerate(content.header_paths))
    names = _make_unique_names(
        PATH_SEPARATOR.join(paths.get(col, ())) or f"column_{col + 1}" for col in range(width)
    )
    return Table(
        number=metadata.number,
        boxes=metadata.boxes,
        caption=metadata.caption,
        caption_status="unresolved" if metadata.caption_reason else "verified",
        footnotes=tuple(metadata.footnotes),
        frame=pl.DataFrame(columns, dict.fromkeys(names, pl.String), orient="col"),
        rows=tuple(rows),
        confidence=metadata.confidence,
        column_types=(*column_types, *["text"] * (width - len(column_types))),
    )


def _make_unique_names(names: Iterable[str]) -> list[str]:
    """Return `names` with suffixes that make them unique regardless of letter case."""
    unique: dict[str, str] = {}
    for printed in names:
        # Polars would interpret these names as a wildcard or a regular expression.
        is_selector = printed == "*" or (printed.startswith("^") and printed.endswith("$"))
        name, count = f"{printed}_" if is_selector else printed, 1
        while name.casefold() in unique:
            count += 1
            name = f"{printed}_{count}"
        unique[name.casefold()] = name
    return list(unique.values())
