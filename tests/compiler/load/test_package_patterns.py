"""The operands of the command test name the packages that they name for `go list`."""

import pytest

from gocell_compiler.load import Loader
from gocell_compiler.load.testing import find_tested_packages
from gocell_compiler.support.errors import GocellError

DIRECTORIES = [
    ".", "a", "a/b", "ab", "a/testdata", "a/_c", "a/vendor", "a/vendor/v", "x/y", "skip/k", "a/skip",
    "a/generated/g", "nested", "dir.go",
]  # fmt: skip


@pytest.fixture
def module_directory(write_files, tmp_path, monkeypatch):
    write_files({f"{directory}/p.go": "package p" for directory in DIRECTORIES})
    go_mod = "module a.com/m\ngo 1.26\nignore ./skip\nignore generated\n"
    write_files({"go.mod": go_mod, "nested/go.mod": "module nested\n"})
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    "pattern",
    [
        ".", "./...", "./a/", "./a/...", "./a...", "./.../b", "./x/...", "./a/../ab", "./dir.go",
        "./a/vendor/...", "a.com/m", "a.com/m/a/", "a.com/m/...", "a.com/m/x/...", "a.com/...",
        "container/...", "unicode/utf...", "./skip/k", "nothing.com/...",
    ],
)  # fmt: skip
def test_pattern_matches_as_in_go(pattern, module_directory, goroot, go):
    paths = [package.path for package in find_tested_packages(Loader(goroot), pattern)]
    assert paths == go("list", pattern, cwd=module_directory).stdout.split()


def test_module_named_like_a_library_package(write_files, goroot, tmp_path):
    write_files({"go.mod": "module sort\n", "a_test.go": "package sort"})
    with pytest.raises(GocellError, match="ambiguous import: found package sort"):
        list(find_tested_packages(Loader(goroot), str(tmp_path)))


def test_package_whose_own_name_ends_in_test(write_files, goroot, tmp_path):
    write_files({"a.go": "package a_test", "a_test.go": "package a_test"})
    [package] = find_tested_packages(Loader(goroot), str(tmp_path))
    assert (len(package.internal_files), package.external_files) == (1, [])


@pytest.mark.parametrize(
    ("command", "operand", "message"),
    [
        ("test", "", "an argument is empty"),
        ("get", "", "an argument is empty"),
        ("test", "./absent/...", "absent is not a directory"),
        ("test", "p.go", "p.go is a file"),
        ("test", "a.com/m@v1", "malformed import path"),
        ("check", "./...", "only the command test takes the wildcard"),
    ],
)
def test_invalid_operand(command, operand, message, module_directory, gocell):
    result = gocell(command, operand)
    assert result.returncode != 0
    assert message in result.stderr


def test_pattern_without_matches_fails(module_directory, gocell):
    result = gocell("test", "./skip/...")
    assert (result.returncode, result.stderr) == (
        1,
        'warning: "./skip/..." matched no packages\nno packages to test\n',
    )
