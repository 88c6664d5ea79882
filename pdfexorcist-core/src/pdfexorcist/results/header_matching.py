"""Matching of a table's column names against the `header` option."""

import re
from collections.abc import Sequence

from pdfexorcist.model.options import HeaderMatcher
from pdfexorcist.model.spelling import fold_name
from pdfexorcist.model.table_content import PATH_SEPARATOR

_DUPLICATE_SUFFIX = re.compile(r"_\d+$")


def get_leaf_name(name: str) -> str:
    """Return the last level of a column name, without the suffix of a repeated name."""
    return _DUPLICATE_SUFFIX.sub("", name).rpartition(PATH_SEPARATOR)[2]


def matches_column(matcher: HeaderMatcher, name: str) -> bool:
    """Return whether `matcher` matches the header path `name`, or its last levels."""
    suffixes = [
        PATH_SEPARATOR.join(levels[start:])
        for path in {name, _DUPLICATE_SUFFIX.sub("", name)}
        for levels in [path.split(PATH_SEPARATOR)]
        for start in range(len(levels))
    ]
    if isinstance(matcher, re.Pattern):
        return any(map(matcher.search, suffixes))
    return fold_name(matcher) in map(fold_name, suffixes)


def find_missing_headers(
    names: Sequence[str], header: Sequence[HeaderMatcher]
) -> list[HeaderMatcher]:
    """Return the matchers of `header` that match none of the column `names`."""
    return [m for m in header if not any(matches_column(m, name) for name in names)]


def has_headers_in_order(names: Sequence[str], header: Sequence[HeaderMatcher]) -> bool:
    """Return whether each matcher matches its own column, to the right of the previous one."""
    remaining = iter(names)
    return all(any(matches_column(matcher, name) for name in remaining) for matcher in header)


def has_most_headers(names: Sequence[str], header: Sequence[HeaderMatcher]) -> bool:
    return 2 * len(find_missing_headers(names, header)) < len(header)
