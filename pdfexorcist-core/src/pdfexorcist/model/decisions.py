"""A user's stored decisions, and the identifiers that tie them to cells. Imports nothing heavy.

Identifiers are a file format: a change to any hash here makes stored files unreadable.
"""

import hashlib
import re
import unicodedata
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from pdfexorcist.model.geometry import Box
from pdfexorcist.model.table_edit import TableEdit

FORMAT_VERSION = 2
DOCUMENT_DIGEST_LENGTH = 10  # hexadecimal digits
ID_UNITS_PER_POINT = 10

ID_PATTERN = re.compile(
    rf"v(?P<version>\d{{1,3}})-(?P<document>[0-9a-f]{{{DOCUMENT_DIGEST_LENGTH}}})-(?P<target>[\w-]+)"
)
_ANCHOR_PATTERN = re.compile(r"p(\d{1,9})((?:_-?\d{1,9}){4})-([0-9a-f]{6})")
_KEY_HASH_PATTERN = re.compile(r"[0-9a-f]{12}")
_TABLE_EDIT_PATTERN = re.compile(r"table-\w+")


class CellAnchor(NamedTuple):
    """Where a cell was, and what was read in it, when it was decided."""

    page: int
    box: Box
    text_hash: str


@dataclass(frozen=True, kw_only=True)
class Decision:
    id: str
    value: str | None
    """None means that the cell is blank."""
    anchor: CellAnchor | None = None
    """None for a parser's value, and for a version 1 decision whose grid is unknown."""
    fields: Mapping[str, str] = field(default_factory=dict)
    """The other columns of its row in the file, by lower-case name."""

    @property
    def target(self) -> str:
        """The part of `id` that follows the format version and the document."""
        return self.id.split("-", 2)[2]

    @property
    def page(self) -> int | None:
        return self.anchor.page if self.anchor else self.get_integer("page")

    def get_integer(self, column: str) -> int | None:
        """Return the integer in `fields[column]`, or None if there is none."""
        match = re.fullmatch(r"([0-9]{1,9})([.,]0+)?", self.fields.get(column, ""))
        return int(match[1]) if match else None


@dataclass(frozen=True, kw_only=True)
class DecisionSet:
    cell_decisions: tuple[Decision, ...] = ()
    edits_by_id: Mapping[str, TableEdit] = field(default_factory=dict)
    applied: Mapping[str, str] = field(default_factory=dict)
    """In a result: the cell's current id, by the id of the decision that was applied to it."""
    unconfirmed: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """In a result: the ids of the candidate cells, by the id of a decision that was not applied."""

    @property
    def table_edits(self) -> tuple[TableEdit, ...]:
        return tuple(self.edits_by_id.values())


def format_id_prefix(digest: str) -> str:
    """Return the start of every id in the document with the SHA-256 `digest`."""
    # The leading letter keeps a spreadsheet from parsing the id as a number or a date.
    return f"v{FORMAT_VERSION}-{digest[:DOCUMENT_DIGEST_LENGTH]}-"


def format_anchor(anchor: CellAnchor) -> str:
    edges = "_".join(str(round(edge * ID_UNITS_PER_POINT)) for edge in anchor.box)
    return f"p{anchor.page}_{edges}-{anchor.text_hash}"


def parse_anchor(target: str) -> CellAnchor | None:
    """Invert `format_anchor`. Return None if `target` has another form."""
    if not (match := _ANCHOR_PATTERN.fullmatch(target)):
        return None
    edges = (int(edge) / ID_UNITS_PER_POINT for edge in match[2].split("_")[1:])
    return CellAnchor(int(match[1]), Box(*edges), match[3])


def is_key_hash(target: str) -> bool:
    return bool(_KEY_HASH_PATTERN.fullmatch(target))


def is_table_edit_target(target: str) -> bool:
    return bool(_TABLE_EDIT_PATTERN.fullmatch(target))


def hash_text(text: str) -> str:
    """Return a short hash of `text` that ignores whitespace and compatibility forms."""
    normalized = "".join(unicodedata.normalize("NFKC", text).split())
    return f"{zlib.crc32(normalized.encode(errors='replace')) & 0xFFFFFF:06x}"


def hash_key(key: tuple[object, ...]) -> str:
    """Return the target that identifies a parser's value by its key columns."""
    return hashlib.sha256(repr(key).encode()).hexdigest()[:12]


def compute_v1_targets(
    page: int, cells: Iterable[tuple[int, Box]], positions: Iterable[tuple[int, int]]
) -> list[str]:
    """Return the version 1 target of each (row, column) in `positions`.

    `cells` has the row and box of every non-blank cell of one table on `page`.
    """
    rows, boxes = zip(*cells, strict=True)
    xs, ys = (sorted({round(box[edge]) for box in boxes}) for edge in (0, 1))
    grid_hash, first_row = hash_key((page, xs, ys)), min(rows)
    return [hash_key((grid_hash, row - first_row, col)) for row, col in positions]
