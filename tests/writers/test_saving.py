import errno
import os

import pytest
from writers.result_factory import UNRESOLVED, build_result

from pdfexorcist.model.errors import OutputError
from pdfexorcist.output.writers.output_options import OutputOptions
from pdfexorcist.output.writers.output_paths import find_output_paths
from pdfexorcist.output.writers.write_plan import WritePlanner
from pdfexorcist.runtime import atomic_write
from pdfexorcist.runtime.atomic_write import check_writable, write_files

VERIFIED = [["a", "b"], ["x", "y"]]
WITH_UNRESOLVED = [["a", "b"], ["x", UNRESOLVED]]


def save_grids(directory, *grids, force=False, name="report.csv", inputs=(), layout="table"):
    planner = WritePlanner(OutputOptions(name.rpartition(".")[2], layout), lambda _: force, inputs)
    (paths,) = find_output_paths([directory / name])
    planner.check_outputs(directory / "report.pdf", paths)
    plan = planner.build_plan(build_result(*grids), paths)
    plan.apply()
    return plan


def list_names(directory):
    return sorted(path.name for path in directory.iterdir())


def add_decision(review):
    header, row = review.read_text(encoding="utf-8-sig").splitlines()
    before, _, identity = row.rpartition(",")
    review.write_text(f"{header}\n{before}17,{identity}\n")
    return review.read_bytes()


@pytest.mark.parametrize("existing", ["report.csv", "report.t7.csv"])
def test_existing_file_is_rejected_without_force(tmp_path, existing):
    (tmp_path / existing).write_text("mine")
    with pytest.raises(OutputError, match="--force"):
        save_grids(tmp_path, VERIFIED, VERIFIED)
    assert list_names(tmp_path) == [existing]
    assert (tmp_path / existing).read_text() == "mine"


def test_force_removes_superseded_outputs(tmp_path):
    others = ["report.t1.parquet", "report.total.csv", "report2.t3.csv"]
    for name in others:
        (tmp_path / name).touch()
    save_grids(tmp_path, VERIFIED, VERIFIED, WITH_UNRESOLVED)
    save_grids(tmp_path, VERIFIED, VERIFIED, force=True)
    assert list_names(tmp_path) == sorted([*others, "report.t1.csv", "report.t2.csv"])
    save_grids(tmp_path, VERIFIED, force=True)
    assert list_names(tmp_path) == sorted([*others, "report.csv"])


def test_a_second_format_shares_the_review_file(tmp_path):
    save_grids(tmp_path, WITH_UNRESOLVED)
    plan = save_grids(tmp_path, WITH_UNRESOLVED, name="report.xlsx")
    assert (plan.review, plan.problems) == (tmp_path / "report.review.csv", [])
    assert list_names(tmp_path) == ["report.csv", "report.review.csv", "report.xlsx"]


def test_different_review_file_is_kept_and_reported_without_force(tmp_path):
    save_grids(tmp_path, WITH_UNRESOLVED, WITH_UNRESOLVED, name="report.md")
    existing = (tmp_path / "report.review.csv").read_bytes()
    plan = save_grids(tmp_path, WITH_UNRESOLVED)
    assert (tmp_path / "report.review.csv").read_bytes() == existing
    assert [problem.kind for problem in plan.problems] == ["old-review-file"]
    assert plan.review is None


def test_force_keeps_file_with_decisions(tmp_path):
    save_grids(tmp_path, WITH_UNRESOLVED)
    review = tmp_path / "report.review.csv"
    decided = add_decision(review)
    save_grids(tmp_path, VERIFIED, force=True)
    assert save_grids(tmp_path, WITH_UNRESOLVED, force=True).review == review
    assert (
        save_grids(tmp_path, VERIFIED, WITH_UNRESOLVED, force=True).review.name
        == "report.review.2.csv"
    )
    with pytest.raises(OutputError, match="contains decisions"):
        save_grids(tmp_path, VERIFIED, force=True, name=review.name)
    assert review.read_bytes() == decided


def test_the_cells_layout_writes_one_file(tmp_path):
    save_grids(tmp_path, WITH_UNRESOLVED, WITH_UNRESOLVED, layout="cells")
    assert list_names(tmp_path) == ["report.csv"]


def test_an_input_is_never_replaced_even_through_a_link(tmp_path):
    decisions = tmp_path / "decisions.txt"
    decisions.write_text("mine")
    os.link(decisions, tmp_path / "report.csv")
    with pytest.raises(OutputError, match="an input"):
        save_grids(tmp_path, VERIFIED, force=True, inputs=(decisions,))


def test_unwritable_paths_are_rejected(tmp_path):
    (tmp_path / "file").touch()
    (tmp_path / "directory.csv").mkdir()
    with pytest.raises(OutputError, match="not a directory"):
        check_writable(tmp_path / "file" / "below" / "a.csv", force=True)
    with pytest.raises(OutputError, match="not a regular file"):
        check_writable(tmp_path / "directory.csv", force=True)


def test_a_full_disk_changes_no_file(tmp_path, monkeypatch):
    first, second = tmp_path / "a.t1.csv", tmp_path / "a.t2.csv"
    first.write_text("old")
    opened = []

    def open_until_full(*arguments, **keywords):
        if opened:
            raise OSError(errno.ENOSPC, "No space left on device")
        opened.append(open(*arguments, **keywords))  # noqa: PTH123, SIM115
        return opened[0]

    monkeypatch.setattr(atomic_write, "open", open_until_full, raising=False)
    with pytest.raises(OutputError, match=r"a\.t2\.csv: No space left"):
        write_files({first: b"new", second: b"new"})
    assert list_names(tmp_path) == [first.name]
    assert first.read_text() == "old"


def test_replaced_file_keeps_its_mode_and_new_file_follows_umask(tmp_path):
    private, new, reference = (tmp_path / name for name in ("private", "new", "reference"))
    private.touch(0o600)
    reference.touch()
    write_files({private: b"x", new: b"x"})
    assert private.stat().st_mode & 0o777 == 0o600
    assert new.stat().st_mode == reference.stat().st_mode


def test_write_follows_symlink(tmp_path):
    (tmp_path / "data").mkdir()
    target, link = tmp_path / "data" / "target.csv", tmp_path / "report.csv"
    target.write_text("old")
    link.symlink_to("data/target.csv")
    save_grids(tmp_path, VERIFIED, force=True)
    assert link.is_symlink()
    assert target.read_text() == "a,b\nx,y\n"
    save_grids(tmp_path, VERIFIED, VERIFIED, force=True)
    assert link.read_text() == "a,b\nx,y\n"


def test_content_is_synced_before_rename(tmp_path, monkeypatch):
    path, events = tmp_path / "a.csv", []
    monkeypatch.setattr(
        os, "fsync", lambda fd: events.append((os.fstat(fd).st_size, path.exists()))
    )
    write_files({path: b"abc"})
    assert events == [(3, False)]
