"""Reading a review file in any CSV dialect that a spreadsheet writes."""

import csv
import io
from pathlib import Path
from typing import NamedTuple

from pdfexorcist.document.text_file import read_text_file
from pdfexorcist.model.errors import UsageError

_DELIMITERS = ",;\t|"


class CsvRow(NamedTuple):
    line_number: int
    fields: dict[str, str]
    """By lower-case column name."""
    has_extra_fields: bool = False
    """Whether it has more fields than the header, as when a comma was typed without quotes."""

    @property
    def is_edited(self) -> bool:
        """Whether it holds a decision, even one in the wrong column."""
        misplaced = self.fields.get("status") == "unresolved" and self.fields.get("value")
        return bool(self.fields.get("decision") or misplaced or self.has_extra_fields)


def read_rows(path: Path) -> list[CsvRow]:
    """Return the rows under the first line that has a `decision` column.

    Raises `UsageError` if the file cannot be read or has no such line.
    """
    text = read_text_file(path)
    for delimiter in _DELIMITERS:
        try:
            rows = _parse_rows(text, delimiter)
        except csv.Error:
            continue
        if rows is not None:
            return rows
    raise UsageError(
        f"{path} is not a CSV file with a `decision` column.",
        "Pass the review file that `extract` wrote, saved as CSV, or a decisions file.",
    )


def _parse_rows(text: str, delimiter: str) -> list[CsvRow] | None:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    lines = ([field.strip() for field in line] for line in reader)
    for header in lines:
        names = [name.lower() for name in header]
        if "decision" in names:
            return [
                CsvRow(
                    reader.line_num,
                    dict(zip(names, fields, strict=False)),
                    any(fields[len(names) :]),
                )
                for fields in lines
                if any(fields) and fields != header
            ]
    return None
