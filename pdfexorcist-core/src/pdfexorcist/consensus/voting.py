"""The vote on a polars frame of readings."""

from collections.abc import Mapping, Sequence

import polars as pl

from pdfexorcist.consensus.rule import VotingRule, merge_families
from pdfexorcist.consensus.verdict import Verdict, decide_cell
from pdfexorcist.model.errors import UsageError
from pdfexorcist.runtime.fork_safety import ensure_polars_usable

VERDICT_SCHEMA = pl.Schema(
    {name: pl.Int32() if name == "n_agree" else pl.String() for name in Verdict._fields}
)
_RESERVED_COLUMNS = {"engine", *Verdict._fields}


def vote(
    readings: pl.DataFrame,
    *,
    key: Sequence[str] | None = None,
    min_agree: int | None = None,
    min_unopposed: int | None = None,
    families: Mapping[str, Sequence[str]] | None = None,
    roster: Sequence[str] | None = None,
) -> pl.DataFrame:
    """Return one row for each cell, sorted by `key`, with its value if enough engines agree.

    `readings` has the columns `engine` and `value`, and the `key` columns that identify a cell:
    by default all the others. `roster` names all engines that were expected to read, so that one
    without readings does not reduce the default `min_agree`.
    Raises `UsageError` if an argument is invalid or a column is missing.
    """
    ensure_polars_usable()
    if not isinstance(readings, pl.DataFrame):
        raise UsageError(f"readings is a {type(readings).__name__}.", "Pass a polars DataFrame.")
    if "replaced" in readings.columns:
        readings = readings.filter(~pl.col("replaced")).drop("replaced")
    key = _resolve_key(readings.columns, key)
    readings = readings.cast({"engine": pl.String, "value": pl.String})
    if readings["engine"].has_nulls():
        raise UsageError("The column engine has a null.", "Name the engine of every reading.")
    engines = {*readings["engine"].unique(), *(roster or ())}
    declared = {engine: f"{engine} alone" for engine in engines}
    rule = VotingRule.from_families(merge_families(declared, families), min_agree, min_unopposed)
    return tally_votes(readings, key, rule).drop("correction")


def tally_votes(
    readings: pl.DataFrame, key: Sequence[str], rule: VotingRule, *, rejection: str | None = None
) -> pl.DataFrame:
    """Like `vote`, for validated `readings` and an existing `rule`.

    `rejection` names a column of reasons. A cell is unresolved if any of its readings has one.
    """
    reasons = pl.col(rejection).drop_nulls().first() if rejection else pl.lit(None)
    cells = (
        readings.filter(pl.col("value").is_not_null())
        .group_by(key)
        .agg("engine", "value", _rejection=reasons)
        .sort(key)
    )
    verdicts = [
        decide_cell(list(zip(engines, values, strict=True)), rule, rejection=reason)
        for engines, values, reason in cells.select("engine", "value", "_rejection").iter_rows()
    ]
    columns = pl.DataFrame(verdicts, VERDICT_SCHEMA, orient="row")
    return cells.select(key).hstack(columns).filter(pl.col("votes").is_not_null())


def _resolve_key(columns: Sequence[str], key: Sequence[str] | None) -> Sequence[str]:
    if key is None:
        key = [name for name in columns if name not in ("engine", "value")]
    key = [key] if isinstance(key, str) else key
    missing = [name for name in (*key, "engine", "value") if name not in columns]
    if missing or not key:
        raise UsageError(
            f"readings has no column {', '.join(missing) or 'that identifies a cell'}.",
            "Pass the columns engine and value, and at least one key column.",
        )
    if reserved := _RESERVED_COLUMNS.intersection(key):
        cause = f"A key column cannot be named {min(reserved)}."
        raise UsageError(cause, "Rename it, or pass key=.")
    return key
