"""Parser for sum rules such as `Total = A + B`."""

import re
from typing import NamedTuple

from pdfexorcist.model.errors import UsageError

REST_KEYWORD = "rest"
_NAME = r"""\s*(?:"([^"]*)"|'([^']*)'|((?:(?!\s-\s)[^+=<>"])+?))\s*"""
_TERM = re.compile(rf"{_NAME}(>=|<=|==?|\+|(?<=\s)-(?=\s)|$)")


class Equation(NamedTuple):
    total: str
    relation: str
    parts: tuple[tuple[int, str], ...]
    """(sign, name) of each term, where sign is 1 or -1."""
    has_rest: bool
    """Whether the `rest` keyword adds every cell that the rule does not name."""

    @property
    def names(self) -> list[str]:
        return [self.total, *(name for _, name in self.parts)]


def parse_equation(rule: str) -> Equation:
    """Parse `rule`. Raises `UsageError` for invalid syntax or a subtracted `rest`."""
    terms = list(_TERM.finditer(rule))
    names = [(term[1] or term[2] or term[3] or "").strip() for term in terms]
    operators = [term[4] for term in terms]
    if (
        "".join(term[0] for term in terms) != rule
        or not all(names)
        or not re.fullmatch(r"(>=|<=|==?),([+-],)*", ",".join(operators))
    ):
        raise UsageError(
            f"Cannot read the rule {rule!r}.",
            'Write it like "Total = A + B - C", "Total >= A" or "Total = rest", '
            "with quotes around a name that has +, =, < or > in it.",
        )
    parts = [
        (-1 if operator == "-" else 1, name, term[3] is not None and name.lower() == REST_KEYWORD)
        for operator, name, term in zip(operators, names[1:], terms[1:], strict=False)
    ]
    if any(has_rest and sign < 0 for sign, _, has_rest in parts):
        raise UsageError(f"The rule {rule!r} subtracts `rest`.", "It can only be added.")
    return Equation(
        names[0],
        operators[0].replace("==", "="),
        tuple((sign, name) for sign, name, has_rest in parts if not has_rest),
        any(has_rest for _, _, has_rest in parts),
    )


def quote_name(name: str) -> str:
    """Return `name`, quoted if a rule would read part of it as an operator or keyword."""
    if not re.search(r"""[+=<>"]|\s-\s|^['-]|-$""", name) and name.lower() != REST_KEYWORD:
        return name
    return f"'{name}'" if '"' in name else f'"{name}"'
