"""The unit and scale of each number, from its cell, header, row labels or caption."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from pdfexorcist.model.number_patterns import CURRENCY
from pdfexorcist.model.table_content import ContentCell, TableContent
from pdfexorcist.numbers.column_types import QUANTITY_TYPES
from pdfexorcist.numbers.table import TableNumbers
from pdfexorcist.results.context.declarations import Declaration, parse_declaration
from pdfexorcist.results.context.label_paths import LabelPath

_MAX_LINES_ABOVE = 6
_MAX_HEADING_WORDS = 16
_PER_SHARE = re.compile(
    r"(?i)\bper[- ](?:\w+ ){0,3}(?:share|unit|ads)\b|\b[ed]ps\b|je aktie|par action|por acción|每股"
    r"|[1１]株当た?り|주당"
)
_QUOTED_PER_SHARE = re.compile(r"(?i)par value|\d\)? (?:\w+ ){0,2}per[- ](?:\w+ )?share")
"""A price within the label of an amount, as in "Dividends ($1.20 per share)"."""
_SHARE_COUNT = re.compile(
    r"(?i)^(?!.*\b(?:issu(?:ance|e) of|repurchases?|purchases?|proceeds|par value|authori[sz]ed)\b)"
    r".*\b(?:shares|share count)\b"
)
_NON_MONETARY = re.compile(
    r"(?i)\b(?:number of|no\. of|headcount|percent(?:age)? of|average daily)\b"
    r"|^%|^(?:ratio|rate) of"
    r"|(?<![\w-])(?:count|employees|staff|stores|units|volumes?|days|years|ratios?|rates?"
    r"|percent\w*|yield|index|age|life|term)\W*(?:\(.*)?$"
)
_UNSCALED = re.compile(r"(?i)\bper\b|\baverage price\b|\bprices?\b|^(?:basic|diluted)$")
_UNIT_IN_LABEL = re.compile(r"[(\[%]|, |\bin ")
_STATISTIC_HEADER = re.compile(
    r"(?i)(?:n|no\.?|number|count|obs\w*|rank|[ptzf](?:[- ]?val\w*)?|sig\w*\.?|df"
    r"|[ohr]r\b.*|95.*)\W*"
)
_WORD = re.compile(r"[a-z]{4,}")
_EXCEPTION_STOP_WORDS = frozenset({"amount", "data", "where", "otherwise", "noted", "indicated"})
_CURRENCY = re.compile(CURRENCY)


class Measure(NamedTuple):
    unit: str | None = None
    scale: int | None = None


class _LineContext(NamedTuple):
    """What the header path of a column, or the label path of a row, says about its numbers."""

    declaration: Declaration
    text: str
    is_per_share: bool
    is_share_count: bool
    is_non_monetary: bool
    is_unscaled: bool


def infer_measures(
    table: TableContent,
    numbers: TableNumbers,
    paths: Mapping[int, LabelPath],
    sums: Sequence[Collection[int]],
) -> dict[ContentCell, Measure]:
    """Return the measure of each number that has one.

    `paths` has the labels of each body row. Each of `sums` is a total row and its parts.
    """
    declared = _find_table_declaration(table, numbers)
    rows = {row: _describe_line(path, is_row=True) for row, path in paths.items()}
    has_declarations = any(declared) or any(any(row.declaration) for row in rows.values())
    summed_rows = {row for members in sums for row in members}
    measures: dict[ContentCell, Measure] = {}
    for col, cells in enumerate(table.body_columns):
        values = {cell: numbers.values[cell] for cell in cells if cell in numbers.values}
        column = _describe_line(tuple(table.header_paths[col]), is_row=False)
        printed_units = {numbers.printed[cell].unit for cell in values} - {""}
        if not (printed_units or has_declarations or any(column.declaration)):
            continue
        currencies = printed_units - {"%", "‰"}
        # Statements print the unit on the first row of a column and on its totals only.
        column_unit = next(iter(currencies)) if len(currencies) == 1 else None
        if (
            printed_units == {"%"}
            and numbers.printed[next(iter(values))].unit
            and not declared.scale
        ):
            column_unit = "%" if max(map(abs, values.values())) <= 100 else None
        usual_decimals = _find_usual_decimals(values.values()) if declared.exceptions else None
        follows_rate = False
        for cell, value in values.items():
            unit, row = numbers.printed[cell].unit, rows[cell.row]
            if not unit and numbers.column_types[col] not in QUANTITY_TYPES:
                continue
            measure = _resolve_measure(unit, column, row, declared, column_unit)
            # Rows of statistics follow the rates at the end of a statement.
            is_statistic = follows_rate and not unit and cell.row not in summed_rows
            # More decimals than the rest of the column suggest one of the declared exceptions.
            is_finer = usual_decimals is not None and _count_decimals(value) > usual_decimals
            is_inherited = not (row.is_share_count or row.is_per_share or any(row.declaration))
            if None in paths[cell.row] or (is_inherited and (is_statistic or is_finer)):
                measure = Measure(unit or column.declaration.unit)
            if unit and currencies:
                follows_rate = unit not in currencies
            if any(measure):
                measures[cell] = measure
        _share_scale_within_sums(measures, {cell.row: cell for cell in values}, sums)
    return measures


def _share_scale_within_sums(
    measures: dict[ContentCell, Measure],
    column: Mapping[int, ContentCell],
    sums: Sequence[Collection[int]],
) -> None:
    """Give the scale of a sum to those of its terms that have none: they add up as printed."""
    for rows in sums:
        terms = {column[row]: measures.get(column[row], Measure()) for row in rows if row in column}
        scaled = {measure for measure in terms.values() if measure.scale}
        if len(scaled) == 1:
            shared = scaled.pop()
            measures.update({c: shared for c, m in terms.items() if m.unit in (None, shared.unit)})


@lru_cache(maxsize=4096)
def _resolve_measure(
    printed_unit: str,
    column: _LineContext,
    row: _LineContext,
    declared: Declaration,
    column_unit: str | None,
) -> Measure:
    if printed_unit in ("%", "‰"):
        return Measure(printed_unit)
    if _STATISTIC_HEADER.fullmatch(column.text):
        is_count = column.text.casefold().startswith("n") and not declared.unit
        return Measure(printed_unit or None, declared.scale if is_count else None)
    lines = (column, row)
    units = {line.declaration.unit for line in lines} - {None}
    scales = {line.declaration.scale for line in lines} - {None}
    if printed_unit:
        units = {printed_unit}
    if "%" in units:  # a percent column or row applies across lines with other units
        return Measure("%")
    if len(units) > 1 or len(scales) > 1:
        return Measure(printed_unit or None)
    unit, scale = next(iter(units), None), next(iter(scales), None)
    is_per_share = column.is_per_share or row.is_per_share
    is_share_count = not is_per_share and not unit and (column.is_share_count or row.is_share_count)
    is_monetary = bool(unit and _CURRENCY.fullmatch(unit)) or not (
        unit or is_share_count or column.is_non_monetary or row.is_non_monetary
    )
    if unit is None and is_monetary:
        # Brackets in a label may hold a unit that is not recognised.
        may_differ = not declared.is_monetary and any("(" in line.text for line in lines)
        unit = None if may_differ and column_unit in (None, "%") else column_unit or declared.unit
    owner = next((line for line in lines if line.declaration.scale), None)
    source = owner.declaration if owner else declared
    others = [line for line in lines if line is not owner or source.exceptions]
    if any(line.is_per_share for line in others):
        return Measure(unit, 1 if _PER_SHARE.search(source.exceptions) else None)
    if is_share_count and (owner is None or not owner.is_share_count):
        return Measure(unit, _get_share_count_scale(source))
    if any(_is_exception(line.text, source.exceptions) for line in others):
        return Measure(unit if unit != declared.unit or printed_unit else None)
    if owner is None and (not is_monetary or any(line.is_unscaled for line in lines)):
        return Measure(unit)
    if owner and any(line.is_unscaled or line.is_non_monetary for line in others):
        return Measure(unit if printed_unit or row is owner else None)
    return Measure(unit, scale or declared.scale)


def _get_share_count_scale(declaration: Declaration) -> int | None:
    exceptions = _PER_SHARE.sub("", declaration.exceptions)
    if re.search(r"(?i)\bshares?\b", exceptions):
        return None if parse_declaration(exceptions).scale else 1
    # "Dollars in millions" says nothing about share counts.
    return declaration.scale if declaration.covers_shares or not declaration.unit else None


def _is_exception(text: str, exceptions: str) -> bool:
    """Return whether `text` names something that `exceptions` lists, such as "employees"."""
    if not exceptions:
        return False
    words = {word.rstrip("s") for word in _WORD.findall(_PER_SHARE.sub("", exceptions).casefold())}
    words -= _EXCEPTION_STOP_WORDS | {"share"}
    return any(word.rstrip("s") in words for word in _WORD.findall(text.casefold()))


@lru_cache(maxsize=4096)
def _describe_line(path: LabelPath, *, is_row: bool) -> _LineContext:
    labels = [label for label in path if label]
    declarations = [parse_declaration(label) for label in reversed(labels)]
    if is_row:
        # A label names a unit in brackets. Rows under a section "Age (years)" are age groups.
        declarations = [
            declaration
            for index, (declaration, label) in enumerate(
                zip(declarations, reversed(labels), strict=True)
            )
            if declaration.scale or (index == 0 and _UNIT_IN_LABEL.search(label))
        ]
    unit = next((d.unit for d in declarations if d.unit), None)
    scaled = next((d for d in declarations if d.scale or d.unit), Declaration())
    # A declaration lists its exceptions, so it is not itself a per-share label.
    names = [re.sub(r"(?i)\bexcept\b.*", "", label).strip(" :") for label in labels]
    leaf = names[-1] if names else ""
    share_labels = [name for name in names if _SHARE_COUNT.match(name)]
    per_share_labels = [
        name for name in names if _PER_SHARE.search(name) and not _QUOTED_PER_SHARE.search(name)
    ]
    innermost = next(
        (name for name in reversed(names) if name in share_labels + per_share_labels), None
    )
    is_share_count = innermost in share_labels
    return _LineContext(
        scaled._replace(unit=unit),
        leaf,
        is_per_share=innermost is not None and not is_share_count,
        is_share_count=is_share_count,
        is_non_monetary=bool(_NON_MONETARY.search(leaf)),
        is_unscaled=bool(_UNSCALED.search(_QUOTED_PER_SHARE.sub("", leaf))),
    )


def _find_table_declaration(table: TableContent, numbers: TableNumbers) -> Declaration:
    """Return the nearest declaration for the whole table, or none if the nearest ones conflict."""
    unit = None
    for texts in _iterate_declaration_texts(table, numbers):
        declarations = {parse_declaration(text) for text in texts}
        scaled = [declaration for declaration in declarations if declaration.scale]
        units = {d.unit for d in declarations if d.is_monetary or d.unit == "%"}
        unit = unit or (next(iter(units)) if len(units) == 1 else None)
        if len({declaration.scale for declaration in scaled}) > 1:
            return Declaration()
        if scaled:
            best = max(scaled, key=lambda declaration: len(declaration.exceptions))
            return best._replace(unit=best.unit or (None if unit == "%" else unit))
    return Declaration(unit)


def _iterate_declaration_texts(table: TableContent, numbers: TableNumbers) -> Iterator[list[str]]:
    """Yield the texts that may declare a unit for all of `table`, nearest first."""
    has_stub = numbers.column_types[0] not in QUANTITY_TYPES
    stub = [text for text in table.header_paths[0] if has_stub and parse_declaration(text).scale]
    first_row = list(next(iter(table.body_rows.values()), {}).values())
    if not any(cell in numbers.printed for cell in first_row):
        texts = [cell.text or "" for cell in first_row]
        stub += [text for text in texts if text.startswith(("(", "（")) and len(texts) == 1]
    yield stub
    yield [table.text.caption]
    lines = table.text.above.splitlines()[-_MAX_LINES_ABOVE:]
    if lines and lines[-1].endswith(":"):  # the sentence that introduces the table
        yield re.findall(r"\([^()]*\)", " ".join(lines[-2:]))[-1:]
    yield [line for line in lines if _is_heading(line)]
    yield [note for note in table.text.footnotes if _is_table_note(note)]


def _is_heading(line: str) -> bool:
    is_sentence = line.endswith((".", ",", ":")) or line[:1].islower()
    return len(line.split()) <= _MAX_HEADING_WORDS and (not is_sentence or line.startswith("in "))


def _is_table_note(note: str) -> bool:
    return bool(re.match(r"(?i)(?:notes?: ?)?\(?(?:all )?(?:amounts|figures|values|in) ", note))


def _find_usual_decimals(values: Collection[float]) -> int:
    """Return the most decimals among the larger half of `values`."""
    return max(map(_count_decimals, sorted(map(abs, values))[len(values) // 2 :]), default=0)


def _count_decimals(value: float) -> int:
    return len(f"{value:.6f}".rstrip("0").partition(".")[2])
