"""How a result is written. Imports nothing heavy."""

from dataclasses import dataclass


@dataclass(frozen=True)
class OutputOptions:
    format: str = "csv"
    layout: str = "table"
    numbers: bool = False
    """Write plain numbers instead of printed ones, in the formats that hold only text."""
    fill_spans: bool = False
    """Repeat a merged cell's value in each row and column that it covers."""
    bom: bool = False
    """Start CSV with a UTF-8 byte order mark."""

    @property
    def has_file_per_table(self) -> bool:
        return self.layout == "table" and self.format in ("csv", "parquet")
