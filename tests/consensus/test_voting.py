from collections import Counter

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pdfexorcist import UsageError, vote

ENGINES = list("abcdef")
quick_settings = settings(derandomize=True, max_examples=60, deadline=None, database=None)
readings = st.lists(
    st.tuples(st.integers(0, 2), st.sampled_from(ENGINES), st.sampled_from(["1", "1", "7", "-1"])),
    min_size=1,
    max_size=24,
)
family_choices = st.sampled_from([{}, {"x": ["a", "b"]}, {"x": ["a", "b", "c"], "y": ["d", "e"]}])


def build_frame(rows):
    schema = {"cell": pl.Int64, "engine": pl.String, "value": pl.String}
    return pl.DataFrame(rows, schema, orient="row")


def vote_on_cell(*values, **options):
    rows = [(0, engine, value) for engine, value in zip(ENGINES, values, strict=False)]
    return vote(build_frame(rows), **options).row(0, named=True)


def get_verified_values(cells):
    return dict(cells.filter(status="verified").select("cell", "value").iter_rows())


def test_majority_is_verified_with_evidence():
    assert vote_on_cell("12", "12", "13", "12") == {
        "cell": 0,
        "value": "12",
        "status": "verified",
        "reason": None,
        "n_agree": 3,
        "votes": "12 ×3 | 13 ×1",
        "sources": "a, b, d",
        "dissent": "c: 13",
    }


@pytest.mark.parametrize(("roster", "needed"), [(2, 3), (3, 3), (4, 3), (5, 3), (6, 4)])
def test_default_min_agree_is_majority_and_at_least_three(roster, needed):
    cell = vote_on_cell("1", "1", roster=ENGINES[:roster])
    assert (cell["value"], cell["status"]) == (None, "unresolved")
    assert cell["reason"] == f"too few engines agree: 2 of the {needed} needed"


def test_tie_is_unresolved():
    assert vote_on_cell("1", "1", "2", "2", min_agree=2)["reason"] == "the engines tie"


def test_spacing_ligatures_and_accents_do_not_split_vote():
    cell = vote_on_cell("ﬁne café", "fine cafe\u0301", "fi ne\u00a0café", "ﬁne café")
    assert (cell["value"], cell["n_agree"]) == ("fine café", 4)


@pytest.mark.parametrize("other", ["-1.52", "152", "1,52", "1.5²", "l.52"])
def test_sign_digit_point_or_letter_splits_vote(other):
    assert vote_on_cell("1.52", "1.52", other)["value"] is None


def test_engine_with_two_readings_has_no_vote():
    rows = [(0, "a", "1"), (0, "b", "1"), (0, "c", "1")]
    assert get_verified_values(vote(build_frame([*rows, (0, "c", "1 ")]))) == {0: "1"}
    assert get_verified_values(vote(build_frame([*rows, (0, "c", "2")]))) == {}


def test_min_unopposed_requires_no_other_reading():
    assert vote_on_cell("1", "1", None, " ", min_unopposed=2)["value"] == "1"
    assert vote_on_cell("1", "1", "7", None, min_unopposed=2)["value"] is None


def test_family_votes_once_and_abstains_on_tie():
    families = {"pair": ["a", "b"]}
    assert vote_on_cell("1", "1", "1", "7", "8", families=families)["value"] is None
    assert vote_on_cell("1", "1", "1", "1", "8", families=families)["n_agree"] == 3
    assert vote_on_cell("1", "7", "1", "1", "8", families=families)["n_agree"] == 2


def test_family_reduces_quorum_floor_to_two():
    assert vote_on_cell("1", "1", "1", families={"pair": ["a", "b"]})["value"] == "1"


def test_replaced_readings_have_no_vote():
    rows = build_frame([(0, engine, "1") for engine in "abc"] + [(0, "c", "7")])
    assert get_verified_values(vote(rows.with_columns(replaced=pl.col("value") == "7"))) == {0: "1"}


def test_no_readings_return_no_cells():
    assert vote(build_frame([])).shape == (0, 8)


@pytest.mark.parametrize(
    "options",
    [{"key": ["row"]}, {"min_agree": 0}, {"families": {"x": ["a"], "y": ["a"]}}],
)
def test_invalid_options_raise_usage_error(options):
    with pytest.raises(UsageError):
        vote_on_cell("1", **options)


def find_unique_leader(counts):
    (first, most), *rest = counts.most_common(2) or [(None, 0)]
    return (None, 0) if rest and rest[0][1] == most else (first, most)


@quick_settings
@given(readings, family_choices, st.integers(1, 4))
def test_vote_matches_reference_implementation(rows, families, min_agree):
    family = {engine: name for name, engines in families.items() for engine in engines}
    expected = {}
    for cell in {row[0] for row in rows}:
        counts_by_family = {}
        for engine in ENGINES:
            if len(values := {v for c, e, v in rows if (c, e) == (cell, engine)}) == 1:
                counts_by_family.setdefault(family.get(engine, engine), Counter()).update(values)
        choices = (find_unique_leader(counts)[0] for counts in counts_by_family.values())
        value, count = find_unique_leader(Counter(filter(None, choices)))
        if count >= min_agree:
            expected[cell] = value
    assert (
        get_verified_values(vote(build_frame(rows), families=families, min_agree=min_agree))
        == expected
    )


@quick_settings
@given(readings, family_choices, st.randoms(use_true_random=False))
def test_reading_order_does_not_matter(rows, families, random):
    shuffled = random.sample(rows, len(rows))
    assert vote(build_frame(rows), families=families).equals(
        vote(build_frame(shuffled), families=families)
    )


@quick_settings
@given(readings)
def test_copy_of_family_member_adds_no_vote(rows):
    copies = [(cell, "copy", value) for cell, engine, value in rows if engine == "a"]
    alone = vote(build_frame(rows), roster=ENGINES)
    doubled = vote(build_frame(rows + copies), roster=ENGINES, families={"x": ["a", "copy"]})
    columns = ["cell", "value", "status", "n_agree"]
    assert alone.select(columns).equals(doubled.select(columns))


@quick_settings
@given(readings, st.sets(st.sampled_from(ENGINES)))
def test_missing_engine_does_not_reduce_min_agree(rows, missing):
    rest = vote(build_frame([row for row in rows if row[1] not in missing]), roster=ENGINES)
    assert ((rest["status"] == "verified") == (rest["n_agree"] >= 4)).all()


@pytest.mark.parametrize("form", [pl.DataFrame, pl.LazyFrame])
def test_invalid_readings_raise_usage_error(form):
    with pytest.raises(UsageError):
        vote(form({"status": ["new"], "engine": ["a"], "value": ["1"]}))
