import polars as pl
import pytest

from pdfexorcist import total_check
from pdfexorcist.model.errors import UsageError
from pdfexorcist.numbers.parse import parse_number
from pdfexorcist.results.checks.runner import run_checks
from pdfexorcist.results.checks.where import parse_where


def build_cells(**states):
    """A parser's cells. "?" stands for an unresolved value, and None for no cell."""
    rows = [
        (state, sex, None if text == "?" else text, parse_number(text), text == "?")
        for state, texts in states.items()
        for sex, text in zip(("Men", "Women", "All"), texts, strict=True)
        if text is not None
    ]
    frame = pl.DataFrame(rows, ["state", "sex", "value", "number", "status"], orient="row")
    status = pl.when("status").then(pl.lit("unresolved")).otherwise(pl.lit("verified"))
    return frame.with_columns(status=status, failed=pl.lit(None, pl.String))


def find_failing_states(cells, check):
    checked, problems = run_checks(cells, [check])
    assert checked["value"].equals(cells["value"])
    marked = checked.filter(pl.col("failed").is_not_null())
    assert len(problems) == (marked.height > 0), problems
    return marked["state"].unique(maintain_order=True).to_list()


@pytest.mark.parametrize(
    ("rule", "options", "states"),
    [
        ("All = Men + Women", {}, ["Over", "Under"]),
        ("all=men+women", {}, ["Over", "Under"]),
        ("All = rest", {}, ["Over", "Under"]),
        ("Men = All - Women", {}, ["Over", "Under"]),
        ("All >= Men + Women", {}, ["Under"]),
        ("All <= Men + rest", {}, ["Over"]),
        ("All = rest", {"abs_tolerance": 1}, ["Under"]),
        ("All = rest", {"tolerance": 0.2}, []),
        ("All = rest", {"where": "state not in ['Over']"}, ["Under"]),
        ("All = rest", {"column": "sex", "by": "state"}, ["Over", "Under"]),
    ],
)
def test_sum_rules(rule, options, states):
    cells = build_cells(
        Exact=("0.1", "0.2", "0.3"),
        Over=("10", "20", "31"),
        Under=("10", "20", "27"),
        Dash=("–", "5", "5"),
        Blank=(None, "5", "5"),
        Open=("?", "5", "9"),
    )
    assert find_failing_states(cells, total_check(rule, **options)) == states


def test_difference_of_one_in_large_sum_fails():
    cells = build_cells(Big=("4,000,000,000,000", "1", "4,000,000,000,002"))
    assert find_failing_states(cells, total_check("All = rest")) == ["Big"]


def test_non_numeric_part_fails():
    cells = build_cells(Fine=("1", "2", "3"), Shifted=("1", "two", "3"))
    assert find_failing_states(cells, total_check("All = Men + Women")) == ["Shifted"]


@pytest.mark.parametrize(
    ("check", "message"),
    [
        (total_check("All = Men + Woman"), "No sex is 'Woman'. Did you mean 'Women'?"),
        (total_check("Sum = rest"), "is 'Sum'"),
        (total_check("All = rest", column="gender"), "no column 'gender'"),
        (total_check("All = rest", by="stat"), "Did you mean 'state'?"),
        (total_check("All = rest", where="stat == 'A'"), "Did you mean 'state'?"),
        (total_check("All = rest", where="state == 'Z'"), "No cell"),
        (total_check("All = rest", where="state == 'B'"), "No sum has all"),
        (total_check("All = rest", by=[]), "2 cells named 'All'"),
        (lambda cells: 1 / 0, "ZeroDivisionError"),
        (lambda cells: None, "neither rows"),
    ],
)
def test_check_that_cannot_run_fails(check, message):
    _, (problem,) = run_checks(build_cells(A=("1", "2", "3"), B=("?", "2", "3")), [check])
    assert problem.level == "error"
    assert message in f"{problem.cause} {problem.fix}"


@pytest.mark.parametrize(
    "check",
    [
        lambda cells: cells.filter(pl.col("number") < 0),
        lambda cells: cells.filter(pl.col("number") < 0).with_columns(pl.col("number").abs()),
        lambda cells: cells["number"] < 0,
        lambda cells: pl.col("number") < 0,
        lambda cells: [(number or 0) < 0 for number in cells["number"]],
    ],
)
def test_custom_check_return_types(check):
    assert find_failing_states(build_cells(A=("1", "?", "3"), B=("-1", "2", "1")), check) == ["B"]


def test_failed_names_every_check():
    checks = [total_check("All = rest", name="sum"), total_check("All >= Men")]
    cells, _ = run_checks(build_cells(A=("5", "2", "3")), checks)
    assert cells["failed"].to_list() == ["sum; All >= Men", "sum", "sum; All >= Men"]


@pytest.mark.parametrize(
    "rule", ["", "A", "A =", "A + B = C", "A = B = C", "A > B", "A = B - rest"]
)
def test_invalid_rule_syntax_raises(rule):
    with pytest.raises(UsageError):
        total_check(rule)


@pytest.mark.parametrize(
    "text", ["__import__('os').getcwd()", "a == len('x')", "a.b == 1", "a", "a in 'x'", "a = 1"]
)
def test_where_accepts_only_comparisons(text):
    with pytest.raises(UsageError):
        parse_where(text)
