"""The cache's entries: integrity, locking and eviction."""

import errno
import marshal
import os
import stat
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from gocell_compiler.cache import Store, compute_digest
from gocell_compiler.cache.store import ENTRIES, CacheError


def test_digest_separates_its_parts():
    assert compute_digest("ab", "c") != compute_digest("a", "bc")
    assert compute_digest("é") == compute_digest("é".encode())


@pytest.mark.parametrize("data", [b"", b"some bytes"])
def test_written_entry_can_be_read(empty_store, data):
    assert (empty_store.read_entry("kind", "key"), empty_store.has_entry("kind", "key")) == (None, False)
    empty_store.write_entry("kind", "key", data)
    assert (Store(empty_store.root).read_entry("kind", "key"), empty_store.has_entry("kind", "key")) == (
        data,
        True,
    )


def test_marshal_reads_entry_file_despite_trailer(empty_store):
    assert marshal.loads(empty_store.write_entry("kind", "key", marshal.dumps([1, 2])).read_bytes()) == [1, 2]


@pytest.mark.parametrize("length", [0, 5, 100, 111])
def test_truncated_entry_is_built_again(empty_store, length):
    path = empty_store.write_entry("kind", "key", b"x" * 100)
    path.write_bytes(path.read_bytes()[:length])
    assert not empty_store.has_entry("kind", "key")
    assert empty_store.get_or_build("kind", "key", lambda: b"fresh") == b"fresh"


def test_altered_entry_is_missing(empty_store):
    path = empty_store.write_entry("kind", "key", b"abc")
    path.write_bytes(path.read_bytes().replace(b"abc", b"abd"))
    assert empty_store.read_entry("kind", "key") is None


def test_concurrent_users_build_once(empty_store):
    builds = []

    def build_entry():
        builds.append(1)
        time.sleep(0.05)
        return b"data"

    with ThreadPoolExecutor(4) as pool:
        results = list(
            pool.map(lambda _: Store(empty_store.root).get_or_build("kind", "key", build_entry), range(4))
        )
    assert (results, builds) == ([b"data"] * 4, [1])


def test_cache_is_private(empty_store):
    assert stat.S_IMODE(empty_store.root.stat().st_mode) == 0o700
    (empty_store.root / ENTRIES).chmod(0o777)
    assert stat.S_IMODE(Store(empty_store.root).ensure_directory(ENTRIES).stat().st_mode) == 0o700


def test_unusable_root_names_the_setting(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(CacheError, match="GOCELL_CACHE"):
        Store(tmp_path / "file" / "cache")


def test_least_recently_used_entries_are_evicted_first(empty_store):
    for age, key in enumerate(["recent", "old", "older", "oldest"]):
        used = time.time() - age * 10_000
        os.utime(empty_store.write_entry("kind", key, b"x" * 1000), (used, used))
    empty_store.read_entry("kind", "oldest")
    empty_store.trim_entries(3500)
    assert sorted(os.listdir(empty_store.get_entry_path("kind", ""))) == ["old", "oldest", "recent"]
    empty_store.trim_entries(0)
    assert sorted(os.listdir(empty_store.get_entry_path("kind", ""))) == ["oldest", "recent"]


def test_oversized_cache_is_trimmed_by_another_process(empty_store, monkeypatch):
    old = empty_store.write_entry("kind", "old", b"x" * 2_000_000)
    for path in (old, empty_store.root / ENTRIES / ".trimmed"):
        os.utime(path, (0, 0))
    monkeypatch.setenv("GOCELL_CACHE_MB", "1")
    monkeypatch.delattr(Store, "trim_entries")
    empty_store.write_entry("kind", "new", b"data")
    deadline = time.monotonic() + 60
    while old.exists() and time.monotonic() < deadline:
        time.sleep(0.02)
    assert os.listdir(empty_store.get_entry_path("kind", "")) == ["new"]


def test_failed_write_leaves_no_file(empty_store, monkeypatch):
    def raise_disk_full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "replace", raise_disk_full)
    with pytest.raises(CacheError, match="No space left"):
        empty_store.write_entry("kind", "key", b"data")
    assert os.listdir(empty_store.get_entry_path("kind", "")) == []


def test_removal_keeps_other_files(empty_store):
    empty_store.write_entry("kind", "key", b"data")
    (empty_store.root / "thesis.tex").touch()
    empty_store.remove_directories(ENTRIES)
    assert [path.name for path in empty_store.root.iterdir()] == ["thesis.tex"]
    empty_store.write_entry("kind", "key", b"again")
    assert empty_store.read_entry("kind", "key") == b"again"
