"""The types that option and recipe values may have, validated with msgspec."""

import re
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from pdfexorcist.document.page_ranges import parse_page_ranges
from pdfexorcist.model.errors import UsageError
from pdfexorcist.model.spelling import suggest_name
from pdfexorcist.model.table_edit import TableEdit
from pdfexorcist.model.user_patterns import compile_pattern

PositiveInt = Annotated[int, Meta(ge=1)]
Coordinate = Annotated[float, Meta(ge=-sys.float_info.max, le=sys.float_info.max)]


class _BoxValue(msgspec.Struct, array_like=True, forbid_unknown_fields=True):
    x0: Coordinate
    top: Coordinate
    x1: Coordinate
    bottom: Coordinate

    def __post_init__(self) -> None:
        if self.x0 >= self.x1 or self.top >= self.bottom:
            raise ValueError("the box is empty")


class _HeaderPattern(msgspec.Struct, forbid_unknown_fields=True):
    pattern: str


@dataclass(frozen=True)
class ValueType:
    annotation: Any
    description: str
    """Completes the sentence "The value must be ..."."""
    check_content: Callable[[Any], object] | None = None
    """Receives a value of the right type, and raises `UsageError` if its content is invalid."""
    choices: tuple[str, ...] = ()

    def validate(self, value: object) -> None:
        """Raise `UsageError` unless `value` is valid. The caller prefixes the value's name."""
        try:
            msgspec.convert(value, self.annotation)
        except msgspec.ValidationError:
            hint = suggest_name(str(value), self.choices, max_listed=0)
            raise UsageError(f"must be {self.description}, got {value!r}.", hint) from None
        if self.check_content:
            self.check_content(value)


def define_choice(*choices: str) -> ValueType:
    description = "one of " + ", ".join(f'"{choice}"' for choice in choices)
    return ValueType(Literal[choices], description, choices=choices)


def parse_table_numbers(tables: str | int | Iterable[int]) -> list[range]:
    """Parse table numbers, which are written like page numbers. Raises `UsageError`."""
    try:
        return parse_ranges(tables)
    except UsageError:
        cause = f"{tables!r} is not a list of table numbers."
        raise UsageError(cause, 'Count from 1, as in "1,3-5".') from None


def parse_ranges(numbers: str | int | Iterable[int]) -> list[range]:
    """Parse page numbers such as "1,3-5,9-". Raises `UsageError`."""
    return [
        range(first, last + 1 if last else sys.maxsize)
        for first, last in parse_page_ranges(numbers)
    ]


def _check_field_patterns(patterns: Mapping[str, str]) -> None:
    from pdfexorcist.results.fields import RESERVED_FIELD_NAMES

    for name, pattern in patterns.items():
        if not re.fullmatch(r"\w[\w -]*", name):
            cause = f"{name!r} is not a field name."
            raise UsageError(cause, "Use letters, digits, spaces, hyphens and underscores.")
        if name.casefold() in RESERVED_FIELD_NAMES:
            raise UsageError(f"{name!r} is the name of a built-in column.", "Rename the field.")
        compile_pattern(pattern)


def _check_date_formats(date_formats: Mapping[str, str]) -> None:
    for name, date_format in date_formats.items():
        if not re.search("%[YyFG]", date_format):
            cause = f"the format {date_format!r} of {name!r} has no year."
            raise UsageError(cause, "Use strptime codes, as in '%B %d, %Y'.")


def _check_header_patterns(header: Iterable[str | Mapping[str, str]]) -> None:
    for matcher in header:
        if not isinstance(matcher, str):
            compile_pattern(matcher["pattern"])


def define_per_page(value_type: ValueType, example: str) -> ValueType:
    """Return the type of a table that maps page ranges to values of `value_type`."""

    def check_entries(entries: Mapping[str, Any]) -> None:
        for pages, value in entries.items():
            parse_ranges(pages)
            value_type.validate(value)

    return ValueType(dict[str, Any], f"a table like {example}", check_entries)


def parse_table_edits(edits: Iterable[Any]) -> tuple[TableEdit, ...]:
    """Convert TOML tables to edits. Raises `UsageError`."""
    names = [field.name for field in fields(TableEdit)]
    for edit in edits:
        for name in edit.keys() - names:
            raise UsageError(f"an edit has no key {name!r}.", suggest_name(name, names))
    try:
        return msgspec.convert(edits, tuple[TableEdit, ...])
    except msgspec.ValidationError as error:
        raise UsageError(f"{error}.") from None


TEXT = ValueType(str, "a string")
TEXT_LIST = ValueType(list[str], 'a list of strings, like ["a", "b"]')
PATTERN = ValueType(str, "a string with a regular expression", compile_pattern)
FLAG = ValueType(bool, "true or false")
COUNT = ValueType(PositiveInt, "an integer from 1")
POSITIVE_NUMBER = ValueType(Annotated[float, Meta(gt=0)], "a number above 0")
AMOUNT = ValueType(Annotated[float, Meta(ge=0)], "a number from 0")
POSITIONS = ValueType(list[Coordinate], "a list of x positions in points")
PAGES = ValueType(str | PositiveInt | list[PositiveInt], 'pages like "1,3-5"', parse_page_ranges)
TABLE_NUMBERS = ValueType(PAGES.annotation, 'table numbers like "1,3-5"', parse_table_numbers)
AREAS = ValueType(
    list[_BoxValue],
    "[x0, top, x1, bottom] in points from the top left, with x0 < x1 and top < bottom, "
    "or a list of those",
)
HEADER = ValueType(
    list[str | _HeaderPattern],
    "a list of column names and patterns, like [\"Region\", { pattern = '20\\d\\d' }]",
    _check_header_patterns,
)
FAMILIES = ValueType(dict[str, list[str]], 'a table like { family = ["engine", "other"] }')
SETTINGS = ValueType(dict[Any, Any], "a table like { snap_tolerance = 4 }")
TABLE_EDITS = ValueType(list[dict[str, Any]], "a list of [[tables.edits]]", parse_table_edits)
DECIMAL_MARK = define_choice(".", ",")
FIELDS = ValueType(dict[str, str], "a table of names and patterns", _check_field_patterns)
DATE_FORMATS = ValueType(dict[str, str], "a table of names and formats", _check_date_formats)
