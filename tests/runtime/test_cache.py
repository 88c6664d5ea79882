import stat

import pytest

from pdfexorcist import Box, Reading, Word
from pdfexorcist.runtime import cache


@pytest.fixture(autouse=True)
def cache_directory(_private_cache, tmp_path, monkeypatch):
    monkeypatch.setenv("PDFEXORCIST_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_reading_is_returned_only_for_its_key():
    reading = Reading(words=[Word("9·5", Box(1, 2, 3.5, 4))], lines=["a"], tables=[[["b", ""]]])
    cache.get_or_compute_reading("engine", "key", lambda: reading)
    assert cache.get_or_compute_reading("engine", "key", Reading) == reading
    assert not cache.get_or_compute_reading("engine", "other", Reading).words
    assert not cache.get_or_compute_reading("other", "key", Reading).words


def test_only_the_owner_can_read_entries(cache_directory):
    cache.get_or_compute("engine", 1, lambda: b"secret")
    modes = [
        stat.S_IMODE(path.stat().st_mode)
        for path in (cache_directory, *sorted(cache_directory.rglob("*")))
    ]
    assert modes == [0o700, 0o700, 0o600]


@pytest.mark.parametrize("damage", [lambda _: b"", lambda b: b[:-1], lambda b: b[:-1] + b"7"])
def test_damaged_entry_is_a_miss_and_is_replaced(cache_directory, damage):
    cache.get_or_compute("engine", 1, lambda: b"1234")
    (entry,) = cache_directory.glob("engine/*")
    entry.write_bytes(damage(entry.read_bytes()))
    assert cache.get_or_compute("engine", 1, lambda: b"again") == b"again"
    assert cache.get_or_compute("engine", 1, lambda: b"not asked") == b"again"


def test_unwritable_cache_is_not_an_error(cache_directory):
    cache_directory.write_text("a file")
    assert cache.get_or_compute("engine", 1, lambda: b"read") == b"read"


def test_clear_removes_nothing_but_entries(cache_directory):
    cache.get_or_compute("engine", 1, lambda: b"1234")
    cache.get_or_compute("notes", 1, lambda: b"1234")
    (cache_directory / "notes/mine.txt").write_text("kept")
    assert cache.clear_cache() == (2, 72)
    assert [path.name for path in sorted(cache_directory.rglob("*"))] == ["notes", "mine.txt"]
