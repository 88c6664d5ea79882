import pytest

from pdfexorcist import Capability, UsageError, read
from pdfexorcist.model.options import Options
from pdfexorcist.pipeline.engine_selection import select_engine_sets
from pdfexorcist.runtime.registry import Engine, Registry


def make_engine(name, family=None, **properties):
    return Engine(capability=Capability(name=name, **properties), family=family or name, target="")


TEXT = [make_engine(name) for name in "abcde"]
OCR = [make_engine(name, reads="pixels", use="ocr") for name in "xy"]


def select_sets(installed, **options):
    return select_engine_sets(Registry(tuple(installed)), Options(**options))


def join_names(engine_set):
    return "".join(engine.name for engine in engine_set.engines)


def test_defaults_exclude_ocr_named_and_unsupported_engines():
    installed = [*TEXT, *OCR, make_engine("n", use="named"), make_engine("u", supported=False)]
    engine_set = select_sets(installed).text
    assert (join_names(engine_set), engine_set.min_agree) == ("abcde", 3)


def test_unavailable_engine_counts_towards_min_agree():
    engine_set = select_sets([*TEXT, make_engine("f", missing="no program")]).text
    assert (len(engine_set.ready), engine_set.min_agree) == (5, 4)


def test_quorum_error_includes_fix_for_missing_engine():
    engine_set = select_sets(
        [*TEXT[:2], make_engine("f", missing="no program", fix="apt install f")]
    ).text
    assert not engine_set.has_quorum
    assert "3 must agree, and only 2 can vote (a, b)" in str(engine_set.build_quorum_error())
    assert "apt install f" in engine_set.build_quorum_error().fix


def test_ocr_engines_vote_on_text_pages_and_alone_on_scans():
    selected = select_sets([*TEXT, *OCR], ocr=True)
    assert (join_names(selected.text), selected.text.min_agree) == ("abcdexy", 4)
    assert (join_names(selected.ocr), selected.ocr.min_agree) == ("xy", 2)


def test_family_counts_as_one_vote():
    rule = select_sets(TEXT, families={"miner": ["A", "b"]}).text.rule
    assert (rule.count_votes("abcde"), rule.min_agree) == (4, 3)


def test_user_family_never_splits_declared_family():
    installed = [*TEXT, make_engine("f", family="a")]
    assert select_sets(installed, families={"miner": ["a", "b"]}).text.rule.count_votes("abf") == 1


def test_ocr_layer_has_one_vote_or_none_beside_its_producer():
    assert not select_sets(TEXT).ocr_layer.has_quorum
    assert select_sets([*TEXT, *OCR], ocr=True).ocr_layer.rule.count_votes("abcdexy") == 3
    writer = make_engine("w", reads="pixels", use="ocr", writes_text_layers=True)
    assert join_names(select_sets([*TEXT, *OCR, writer], ocr=True).ocr_layer) == "xyw"


def test_tie_breaker_votes_on_scans_only_and_does_not_raise_min_agree():
    extra = [make_engine(name, reads="pixels", use="ocr", tie_breaker=True) for name in "st"]
    selected = select_sets([*TEXT, *OCR, *extra], ocr=True)
    assert (join_names(selected.text), join_names(selected.ocr)) == ("abcdexy", "xyst")
    assert (selected.ocr.min_agree, selected.ocr.rule.count_votes("xs")) == (2, 2)


def test_engine_named_twice_votes_once():
    assert join_names(select_sets(TEXT, engines=["a", "A", "b"]).text) == "ab"


@pytest.mark.parametrize("options", [{"engines": ["plumbr"]}, {"families": {"x": ["plumbr"]}}])
def test_unknown_engine_suggests_nearest_name(options):
    with pytest.raises(UsageError, match="Did you mean 'plumber'"):
        select_sets([make_engine("plumber")], **options)


@pytest.mark.parametrize("name", ["progress", "executor"])
def test_argument_of_wrong_type_is_named(name):
    with pytest.raises(UsageError, match=f"{name} must be .* got True"):
        read("report.pdf", **{name: True})
