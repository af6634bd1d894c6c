"""Digests of the compiler's source files, which are part of every cache key."""

import pytest

from gocell_compiler.load.fingerprints import hash_files


@pytest.mark.parametrize("name", ["moved.py", "empty_directory"])
def test_missing_source_is_an_error(tmp_path, name):
    (tmp_path / "empty_directory").mkdir()
    with pytest.raises(FileNotFoundError, match=name):
        hash_files(tmp_path, [name], (".py",))
