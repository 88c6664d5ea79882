"""Escaping of CSV text that a spreadsheet would evaluate as a formula."""

import re

import polars as pl

# Spreadsheets skip leading whitespace before they look for a formula.
_FORMULA = r"^\s*[=+\-@]"
# A signed number may have a currency sign, a percent sign and superscripts, but calls nothing.
_NUMBER = r"[+\-] ?\p{Sc}? ?[.,·]?\d[\d.,'’·\p{Zs}]*([eE][+\-]?\d+)?[%‰\p{Sc}]?[\p{No}\p{Lm}⁽⁾*†‡]*"


def escape_formulas[Frame: (pl.DataFrame, pl.LazyFrame)](frame: Frame) -> Frame:
    """Prefix an apostrophe to each text and column name of `frame` that looks like a formula."""
    schema = frame.collect_schema()
    texts = [name for name, dtype in schema.items() if dtype == pl.String]
    if isinstance(frame, pl.LazyFrame) or (texts and _has_formula_prefix(frame, texts)):
        frame = frame.with_columns(_escape_text(pl.col(pl.String)).name.keep())
    if suspects := [name for name in schema if re.match(_FORMULA, name)]:
        escaped = pl.select(_escape_text(pl.lit(pl.Series(suspects)))).to_series()
        frame = frame.rename(dict(zip(suspects, escaped, strict=True)))
    return frame


def _has_formula_prefix(frame: pl.DataFrame, names: list[str]) -> bool:
    """One search of all the columns `names` costs less than escaping a small table."""
    texts = pl.concat([frame.get_column(name) for name in names])
    return texts.str.contains(_FORMULA).any()


def _escape_text(text: pl.Expr) -> pl.Expr:
    is_formula = text.str.contains(_FORMULA) & ~text.str.contains(f"^(-|{_NUMBER})$")
    return pl.when(is_formula).then("'" + text).otherwise(text)
