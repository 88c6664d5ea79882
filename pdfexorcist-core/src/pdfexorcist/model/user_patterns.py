"""Regular expressions that users give in options and recipes."""

import re

from pdfexorcist.model.errors import UsageError


def compile_pattern(pattern: str) -> re.Pattern[str]:
    """Compile `pattern` case-insensitively, with ^ and $ matching on each line.

    Raises:
        UsageError: `pattern` is not a valid regular expression.
    """
    try:
        return re.compile(pattern, re.IGNORECASE | re.MULTILINE)
    except (re.PatternError, OverflowError, RecursionError) as error:
        raise UsageError(
            f"{pattern!r} is not a regular expression: {error}.",
            "Escape each literal ( ) [ ] * + ? with a backslash.",
        ) from error
