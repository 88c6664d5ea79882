"""The header that the tables of a series have in common, without the parts that change."""

import re
from collections.abc import Sequence

from pdfexorcist.model.options import HeaderMatcher
from pdfexorcist.model.spelling import fold_name
from pdfexorcist.model.user_patterns import compile_pattern
from pdfexorcist.results.header_matching import (
    find_missing_headers,
    get_leaf_name,
    has_headers_in_order,
)
from pdfexorcist.results.result import Table

_MONTH = (
    r"\b(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t(?:ember)?)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_DATE = re.compile(rf"{_MONTH}|\d{{1,4}}[/.-]\d{{1,2}}[/.-]\d{{2,4}}", re.IGNORECASE)
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)|\bFY\s*\d\d\b", re.IGNORECASE)
_VARIABLE_TOKEN = re.compile(rf"({_MONTH})|(\d+)|(\s+)|(.)", re.IGNORECASE)


def contains_period(text: str) -> bool:
    """Return whether `text` has a month, a date or a year, which changes between reports."""
    return bool(_DATE.search(text) or _YEAR.search(text))


def escape_pattern(text: str) -> str:
    """Escape regular expression syntax. Unlike `re.escape`, this leaves spaces readable."""
    return re.sub(r"[\\.^$*+?()\[\]{}|]", r"\\\g<0>", text)


def generalize_text(text: str) -> str:
    """Return a regular expression for `text` with any month and any numbers."""

    def replace_token(token: re.Match[str]) -> str:
        month, digits, space, other = token.groups()
        return (
            r"[a-z]+\.?"
            if month
            else r"\d+"
            if digits
            else " ?"
            if space
            else escape_pattern(other)
        )

    return _VARIABLE_TOKEN.sub(replace_token, text)


def get_printed_leaves(table: Table) -> dict[int, str]:
    """Return the last header level of each column that has a header, by column index."""
    headed = set(table.cells.drop_nulls("header")["col"])
    return {
        col: get_leaf_name(name) for col, name in enumerate(table.frame.columns) if col in headed
    }


def get_header_signature(table: Table) -> tuple[str, ...]:
    """Return a key that is equal for tables whose headers differ only in months and numbers."""
    return tuple(fold_name(generalize_text(get_leaf_name(name))) for name in table.frame.columns)


def measure_similarity(reference: Table, table: Table) -> float:
    """Return the fraction of the headers of `reference` that `table` has, periods aside."""
    header = [_build_pattern(leaf) for leaf in get_printed_leaves(reference).values()]
    if not header:
        return float(reference.frame.width == table.frame.width)
    return 1 - len(find_missing_headers(table.frame.columns, header)) / len(header)


def build_shared_header(reference: Table, tables: Sequence[Table]) -> list[HeaderMatcher]:
    """Return matchers for the columns of `reference` that all of `tables` have, in order.

    A name becomes a pattern if it differs between the tables or contains a period. A bare year
    stays literal unless another header has a period in its text.
    """
    is_dated = any(contains_period(name) and not name.isdigit() for name in reference.frame.columns)
    all_names = {tuple(table.frame.columns) for table in tables}
    header: list[HeaderMatcher] = []
    for col, leaf in get_printed_leaves(reference).items():
        candidates: list[HeaderMatcher] = [leaf, _build_pattern(leaf)]
        varies = any(
            fold_name(get_leaf_name(names[col])) != fold_name(leaf)
            for names in all_names
            if len(names) == reference.frame.width
        )
        has_period = contains_period(leaf) and (is_dated or not leaf.isdigit())
        if has_period or (varies and re.search(r"\d", leaf)):
            del candidates[0]
        for matcher in candidates:
            if all(has_headers_in_order(names, [*header, matcher]) for names in all_names):
                header.append(matcher)
                break
    return header


def _build_pattern(leaf: str) -> re.Pattern[str]:
    return compile_pattern(f"^{generalize_text(leaf)}$")
