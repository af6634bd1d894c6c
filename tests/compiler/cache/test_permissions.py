"""A cache that became writable by other users, as a Kubernetes volume does at each mount."""

import os
import subprocess
import time

import pytest

from gocell_compiler.cache import Store
from gocell_compiler.cache.store import ENTRIES, LIBRARY, CacheError

NOBODY = 65534
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file to another user")


def share_with_group(root):
    subprocess.run(["chmod", "-R", "g+rwXs", root], check=True)
    time.sleep(0.03)  # file times advance once in a scheduler tick


@pytest.fixture
def shared_store(empty_store):
    empty_store.write_entry("objects", "first", b"ours")
    empty_store.write_entry("objects", "second", b"also ours")
    with empty_store.lock_library("go"):
        source = empty_store.ensure_directory(LIBRARY) / "go1.26.3/src/print.go"
        source.parent.mkdir(parents=True)
        source.write_text("package fmt")
    share_with_group(empty_store.root)
    return empty_store


def test_unmodified_cache_is_kept_at_each_mount(shared_store):
    for _ in range(2):
        store = Store(shared_store.root)
        assert store.read_entry("objects", "first") == b"ours"
        source = store.ensure_directory(LIBRARY) / "go1.26.3/src/print.go"
        assert source.read_text() == "package fmt"
        for path in (
            source,
            source.parent,
            store.get_entry_path("objects", "second"),
            store.ensure_directory(ENTRIES),
        ):
            assert path.stat().st_mode & 0o022 == 0
        store.write_entry("objects", "third", b"new")
        share_with_group(store.root)


def overwrite_entry(store):
    store.get_entry_path("objects", "first").write_bytes(
        store.get_entry_path("objects", "second").read_bytes()
    )


def rename_entry(store):
    store.get_entry_path("objects", "second").replace(store.get_entry_path("objects", "first"))


def overwrite_entry_and_touch_checkpoint(store):
    overwrite_entry(store)
    (store.root / ENTRIES / ".checkpoint").touch()


def overwrite_entry_and_remove_checkpoint(store):
    overwrite_entry(store)
    (store.root / ENTRIES / ".checkpoint").unlink()


def substitute_foreign_entry(store):
    overwrite_entry(store)
    os.utime(store.get_entry_path("objects", "first"), (0, 0))
    os.chown(store.get_entry_path("objects", "first"), NOBODY, NOBODY)


@pytest.mark.parametrize(
    "modify",
    [
        overwrite_entry,
        rename_entry,
        overwrite_entry_and_touch_checkpoint,
        overwrite_entry_and_remove_checkpoint,
        pytest.param(substitute_foreign_entry, marks=needs_root),
    ],
)
@pytest.mark.parametrize("is_reopened", [True, False])
def test_modified_entries_are_built_again(shared_store, modify, is_reopened):
    modify(shared_store)
    store = Store(shared_store.root) if is_reopened else shared_store
    assert store.get_or_build("objects", "first", lambda: b"rebuilt") == b"rebuilt"
    assert (store.ensure_directory(LIBRARY) / "go1.26.3").exists()


def test_entry_that_is_open_for_writing_is_discarded(shared_store):
    with shared_store.get_entry_path("objects", "first").open("r+b"):
        assert Store(shared_store.root).read_entry("objects", "first") is None


def test_modified_library_is_discarded_and_other_files_stay(shared_store):
    library = shared_store.root / LIBRARY
    (library / "go1.26.3/src/init.go").write_text("package fmt")
    (library / "thesis.tex").touch()
    assert [path.name for path in shared_store.ensure_directory(LIBRARY).glob("[!.]*")] == ["thesis.tex"]


@needs_root
def test_directory_of_another_user_is_refused(shared_store):
    os.chown(shared_store.root / ENTRIES, NOBODY, NOBODY)
    with pytest.raises(CacheError, match="belongs to another user"):
        Store(shared_store.root)


def test_commands_work_on_a_shared_cache(shared_store, gocell):
    env = os.environ | {"GOCELL_CACHE": str(shared_store.root)}
    for command in ("env", "clean"):
        share_with_group(shared_store.root)
        done = gocell(command, env=env)
        assert (done.returncode, done.stderr) == (0, "")
    assert not shared_store.get_entry_path("objects", "first").exists()
