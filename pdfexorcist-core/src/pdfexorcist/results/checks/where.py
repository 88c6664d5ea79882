"""The `where` filter of a check: Python comparison syntax, translated and never evaluated."""

import ast
import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

import polars as pl

from pdfexorcist.model.errors import UsageError

_COMPARISONS: dict[type[ast.cmpop], Callable[[pl.Expr, Any], pl.Expr]] = {
    ast.Eq: pl.Expr.eq_missing,
    ast.NotEq: pl.Expr.ne_missing,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda column, values: column.is_in(values).fill_null(False),
    ast.NotIn: lambda column, values: ~column.is_in(values).fill_null(False),
}


def parse_where(text: str) -> pl.Expr:
    """Translate a filter such as `label != "Total" and page in [1, 2]`; else raise `UsageError`."""
    try:
        return _translate_node(ast.parse(text.strip(), mode="eval").body)
    except (SyntaxError, ValueError, TypeError) as error:
        raise UsageError(
            f"Cannot read the condition {text!r}.",
            "Compare a column with a quoted text or a number by ==, !=, <, <=, >, >=, in or "
            "not in, and join comparisons with and, or and not.",
        ) from error


def _translate_node(node: ast.expr) -> pl.Expr:
    match node:
        case ast.BoolOp(op=op, values=values):
            join = operator.and_ if isinstance(op, ast.And) else operator.or_
            return reduce(join, map(_translate_node, values))
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return ~_translate_node(operand)
        case ast.Compare(left=ast.Name(id=column), ops=[op], comparators=[constant]) if (
            type(op) in _COMPARISONS
        ):
            value = ast.literal_eval(constant)
            if isinstance(value, list | tuple | set) == isinstance(op, ast.In | ast.NotIn):
                return _COMPARISONS[type(op)](pl.col(column), value)
    raise ValueError(ast.unparse(node))
