"""A table as writers need it: its text, its parsed numbers and its review flags.

Column names can come from a parser, and polars treats some names as selectors ("*", "^a$"), so
columns are handled as series here and never through `pl.col(name)`.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import polars as pl

from pdfexorcist.model.spelling import fold_name
from pdfexorcist.results.export.columns import iterate_columns
from pdfexorcist.results.export.header import HeaderCell, get_header_cells

if TYPE_CHECKING:
    from pdfexorcist.results.result import Table

HEADER_ROW = -1
# A longer number stays text, because a float would change its last digits.
_MAX_FLOAT_DIGITS = 15
_DIGIT = re.compile(r"\d")


class CellFlag(NamedTuple):
    kind: Literal["unresolved", "failed", "reviewed"]
    note: str


FLAG_COLORS = {"unresolved": "#FFE699", "failed": "#F8CBAD", "reviewed": "#DDEBF7"}


@dataclass(frozen=True, kw_only=True)
class OutputTable:
    name: str
    frame: pl.DataFrame
    numbers: Mapping[str, Mapping[int, float]] = field(default_factory=dict)
    """By column name and row index, the parsed value of each text that is a number."""
    flags: Mapping[tuple[int, int], CellFlag] = field(default_factory=dict)
    """By row and column index. The row of the column names is `HEADER_ROW`."""
    table: Table | None = None
    """Set if `frame` is one table: its field columns, then the columns of `table.frame`."""
    file: str | None = None
    """The table's document, in an output that holds several."""

    @property
    def field_count(self) -> int:
        return len(self.table.field_names) if self.table else 0

    @property
    def notes(self) -> list[str]:
        """The document's name, the caption and the footnotes, where present."""
        notes = (self.file, self.table.caption, *self.table.footnotes) if self.table else ()
        return list(filter(None, notes))

    def get_values(self, column: pl.Series) -> list[Any]:
        """Return `column` with each numeric text replaced by its number."""
        numbers = self.numbers.get(column.name, {})
        return [numbers.get(row, text) for row, text in enumerate(column.to_list())]

    def is_numeric(self, column: pl.Series) -> bool:
        """Return whether at least half of the non-null cells of `column` are numbers."""
        number_count = len(self.numbers.get(column.name, {}))
        return column.dtype.is_numeric() or 0 < number_count >= column.count() / 2

    def get_typed_columns(self, column: pl.Series) -> list[pl.Series]:
        """Return a numeric column as floats, followed by its text if any cell is not a number."""
        numbers = self.numbers.get(column.name)
        if not numbers or not self.is_numeric(column):
            return [column]
        floats = pl.Series(column.name, list(map(numbers.get, range(len(column)))), pl.Float64)
        if len(numbers) == column.count():
            return [floats]
        return [
            floats,
            column.rename(make_unique_name(f"{column.name} (text)", self.frame.columns)),
        ]

    def to_typed_frame(self) -> pl.DataFrame:
        return pl.DataFrame(
            [typed for text in self.frame for typed in self.get_typed_columns(text)]
        )

    def get_header_cells(self) -> list[HeaderCell]:
        """Return the printed header cells, or one cell for each column name if there are none."""
        printed = get_header_cells(self.table) if self.table else []
        if not printed:
            return self.get_column_name_cells()
        row_count = max(cell.row + cell.row_span for cell in printed)
        names = self.frame.columns[: self.field_count]
        return [
            *(HeaderCell(0, col, row_count, 1, name) for col, name in enumerate(names)),
            *(cell._replace(col=cell.col + self.field_count) for cell in printed),
        ]

    def get_column_name_cells(self) -> list[HeaderCell]:
        return [HeaderCell(0, col, 1, 1, name) for col, name in enumerate(self.frame.columns)]

    def get_header_flag(self, cell: HeaderCell) -> CellFlag | None:
        if (source := cell.source) is None:
            return self.flags.get((HEADER_ROW, cell.col))
        return _build_flag(source) if _is_flagged(source["status"], source["failed"]) else None


def make_unique_name(name: str, taken: Collection[str]) -> str:
    """Append underscores to `name` until it is not in `taken`."""
    while name in taken:
        name += "_"
    return name


def _is_flagged(status: str, failed: str | None) -> bool:
    return status != "verified" or bool(failed)


def _find_flagged_cells(cells: pl.DataFrame) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield the index and the values of each row of `cells` that needs a flag."""
    states = enumerate(iterate_columns(cells, "status", "failed"))
    if indexes := [index for index, state in states if _is_flagged(*state)]:
        yield from zip(indexes, cells[indexes].iter_rows(named=True), strict=True)


def _is_exact_number(value: str | None, number: float | None) -> bool:
    if value is None or number is None:
        return False
    return len(value) <= _MAX_FLOAT_DIGITS or len(_DIGIT.findall(value)) <= _MAX_FLOAT_DIGITS


def _build_flag(cell: Mapping[str, Any]) -> CellFlag:
    readings = f"\nReadings: {cell['votes']}" if cell.get("votes") else ""
    if cell["status"] == "unresolved":
        return CellFlag("unresolved", f"Unresolved: {cell['reason']}{readings}")
    if cell["failed"]:
        return CellFlag("failed", f"Fails: {cell['failed']}{readings}")
    return CellFlag("reviewed", f"Decided in review{readings}")


def get_row_values(table: Table, names: Sequence[str]) -> pl.DataFrame:
    """Return the first non-null value of the cell columns `names` for each row of `table.frame`."""
    columns = []
    for name in names:
        pairs = reversed(list(iterate_columns(table.cells, "row", name)))
        firsts = {row: value for row, value in pairs if value is not None}
        dtype = table.cells.get_column(name).dtype
        columns.append(pl.Series(name, list(map(firsts.get, table.rows)), dtype))
    return pl.DataFrame(columns)


def build_output_table(table: Table, file: str | None = None) -> OutputTable:
    name = f"t{table.number}"
    if not table.boxes:
        numbers = _find_parser_numbers(table)
        return OutputTable(name=name, frame=table.frame, numbers=numbers, table=table, file=file)
    row_index = {row: index for index, row in enumerate(table.rows)}
    names, texts = table.frame.columns, [column.to_list() for column in table.frame]
    numbers = {name: {} for name in names}
    for row, col, value, number in iterate_columns(table.cells, "row", "col", "value", "number"):
        index = row_index.get(row)
        # The texts differ where a continuation line was appended to the cell.
        if index is not None and _is_exact_number(value, number) and texts[col][index] == value:
            numbers[names[col]][index] = number
    offset = len(table.field_names)
    flags = {
        (row_index.get(cell["row"], HEADER_ROW), cell["col"] + offset): _build_flag(cell)
        for _, cell in _find_flagged_cells(table.cells)
    }
    frame = table.frame
    if table.field_names:
        taken = [*names]
        fields = get_row_values(table, table.field_names)
        for field_name in table.field_names:
            taken.append(make_unique_name(field_name, taken))
        fields.columns = taken[len(names) :]
        frame = fields.hstack(frame)
    return OutputTable(name=name, frame=frame, numbers=numbers, flags=flags, table=table, file=file)


def _find_parser_numbers(table: Table) -> dict[str, dict[int, float]]:
    """A parser's cells have no grid position, so their numbers are looked up by text."""
    pairs = {p for p in iterate_columns(table.cells, "value", "number") if _is_exact_number(*p)}
    counts = Counter(text for text, _ in pairs)
    by_text = {text: number for text, number in pairs if counts[text] == 1}
    return {
        column.name: {row: by_text[text] for row, text in enumerate(column) if text in by_text}
        for column in table.frame
        if column.name == "value" or column.name not in table.cells.columns
    }


def build_stacked_table(tables: Sequence[OutputTable]) -> OutputTable:
    """Concatenate `tables`, matching columns by name regardless of case and spacing."""
    spellings: dict[str, str] = {}
    table_names = [_unify_spelling(table.frame.columns, spellings) for table in tables]
    data_names = list(dict.fromkeys(name for names in table_names for name in names))
    origin_types: dict[str, Any] = {"file": pl.String} if tables[0].file else {}
    origin_types |= {"table": pl.Int32, "page": pl.Int32, "caption": pl.String}
    schema = {make_unique_name(name, data_names): dtype for name, dtype in origin_types.items()}
    col_index = {name: index for index, name in enumerate([*schema, *data_names])}
    frames, flags, row_offset = [], {}, 0
    numbers: dict[str, dict[int, float]] = {name: {} for name in data_names}
    for table, names in zip(tables, table_names, strict=True):
        renames = dict(zip(table.frame.columns, names, strict=True))
        frames.append(_build_origins(table, schema).hstack(table.frame.rename(renames)))
        for name, column in table.numbers.items():
            numbers[renames[name]].update((row_offset + row, n) for row, n in column.items())
        for (row, col), flag in table.flags.items():
            flags[row if row == HEADER_ROW else row_offset + row, col_index[names[col]]] = flag
        row_offset += table.frame.height
    frame = pl.concat(frames, how="diagonal_relaxed")
    return OutputTable(name="tables", frame=frame, numbers=numbers, flags=flags)


def _unify_spelling(names: list[str], spellings: dict[str, str]) -> list[str]:
    """Return the first spelling seen of each name, unless that would merge two of `names`."""
    unified = [spellings.setdefault(fold_name(name), name) for name in names]
    return unified if len(set(unified)) == len(names) else names


def _build_origins(output: OutputTable, schema: Mapping[str, Any]) -> pl.DataFrame:
    """Return the file (if set), table number, page and caption of each row."""
    table = output.table
    assert table is not None
    pages = get_row_values(table, ["page"])["page"] if table.boxes else [None] * table.frame.height
    file = [output.file] if output.file else []
    rows = [(*file, table.number, page, table.caption or None) for page in pages]
    return pl.DataFrame(rows, schema, orient="row")


def build_cells_table(cells: pl.DataFrame, name: str = "cells") -> OutputTable:
    """Wrap a frame in the cells or long layout, with the flags on its `value` column."""
    value_col = cells.columns.index("value")
    flags = {(row, value_col): _build_flag(cell) for row, cell in _find_flagged_cells(cells)}
    return OutputTable(name=name, frame=cells, flags=flags)
