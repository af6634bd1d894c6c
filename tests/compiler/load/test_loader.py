"""The loader: build constraints, file headers, import resolution and overlays."""

import os

import pytest

from gocell_compiler.load import Loader
from gocell_compiler.load.constraints import is_constraint_satisfied, matches_file_name
from gocell_compiler.load.headers import read_header
from gocell_compiler.load.overlays import apply_overlays
from gocell_compiler.source.files import SourceFile
from gocell_compiler.support.errors import GocellError
from gocell_compiler.syntax.parser import parse_file

TAGS = {"linux", "amd64", "go1.21"}


def get_file_names(package):
    return [os.path.basename(file.path) for file in package.files]


@pytest.mark.parametrize(
    ("constraint", "expected"),
    [("linux", True), ("!linux", False), ("js && wasm || go1.21", True), ("amd64 && !(linux || js)", False)],
)
def test_constraints(constraint, expected):
    assert is_constraint_satisfied(constraint, TAGS) is expected


@pytest.mark.parametrize("constraint", ["", "a &&", "(a", "a b", "a & b"])
def test_malformed_constraints(constraint):
    with pytest.raises(ValueError, match=r"missing|unexpected"):
        is_constraint_satisfied(constraint, TAGS)


def test_constraints_in_names():
    names = ["a.go", "windows.go", "a_linux_amd64.go", "a_js_amd64.go", "a_arm64.go", "a_js_test.go", "_a.go"]
    assert [name for name in names if matches_file_name(name, TAGS)] == names[:3]


@pytest.mark.parametrize(
    ("comments", "constraint"),
    [
        ("// Copyright\n\n// +build a,!b c\n// +build d\n\n// Package p.\n", "(a && !b || c) && (d)"),
        ("// +build a\r\n\r\n", "(a)"),
        ("// +build a\n", None),
        ("//go:build b\n// +build a\n\n", " b"),
    ],
)
def test_plus_build_constraints(comments, constraint):
    assert read_header(comments + "package p").constraint == constraint


def test_header_ignores_comments_and_strings():
    text = """\ufeff/*
//go:build hidden
*/
//go:build linux\r
package p // import "no"
import "a"; import b `b`
import ( . "c" /* "no" */ ; _ "d\\x2fe"
)
var s = `import "no"`"""
    constraint, package, imports = read_header(text)
    assert (constraint.strip(), package, imports) == ("linux", "p", ["a", "b", "c", "d/e"])


@pytest.mark.parametrize("architecture", ["amd64", "arm64"])
def test_files_and_imports_are_those_go_selects(architecture, goroot, go):
    loader = Loader(goroot, architecture=architecture)
    template = '{{.ImportPath}};{{join .GoFiles " "}};{{join .Imports " "}}'
    packages = ["syscall", "os", "net", "net/http", "crypto/tls", "hash/maphash", "os/user", "time"]
    listed = go("list", "-tags", "purego,math_big_pure_go", "-f", template, *packages, GOARCH=architecture)
    assert len(listed.stdout.splitlines()) == len(packages)
    for line in listed.stdout.splitlines():
        path, files, imports = line.split(";")
        package = loader.load_package(path)
        assert get_file_names(package) == files.split()
        resolved = {
            loader.resolve_import(written, path) for file in package.files for written in file.header.imports
        }
        assert resolved == set(imports.split())


@pytest.mark.parametrize("architecture", ["amd64", "arm64"])
def test_packages_with_assembly_get_their_portable_files(architecture, goroot):
    loader = Loader(goroot, architecture=architecture)
    assert "abi_generic.go" in get_file_names(loader.load_package("internal/abi"))
    assert "index_generic.go" in get_file_names(loader.load_package("internal/bytealg"))


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("internal/abi", "use of internal package internal/abi not allowed"),
        ("net/http/internal", "use of internal package"),
        ("golang.org/x/net/idna", "no required module provides"),
        ("vendor/golang.org/x/net/idna", "is not in std"),
        ("fmtt", "package fmtt is not in std"),
        ("syscall/js", "build constraints exclude all Go files"),
        ("./here", "relative"),
        ("fmt/../os", "malformed import path"),
        ("C", "cgo is not supported"),
    ],
)
def test_invalid_import(written, message, loader):
    with pytest.raises(GocellError, match=message):
        loader.load_package(loader.resolve_import(written))


def test_main_module_is_importable(goroot, go_file, tmp_path):
    go_file("module example.com/m\n", "go.mod")
    go_file("package util", "internal/util/util.go")
    for name in ("app/main.go", "app/main_test.go", "app/main_windows.go"):
        go_file("package main", name)
    go_file("//go:build ignore\npackage other", "app/generate.go")
    loader = Loader(goroot)
    assert get_file_names(loader.load_program([tmp_path / "app"])) == ["main.go"]
    assert loader.load_package(loader.resolve_import("example.com/m/internal/util")).name == "util"


def test_fingerprint_depends_only_on_the_source(goroot, go_file):
    fingerprints = [
        Loader(goroot).load_program([go_file(f"package main // {n}")]).fingerprint for n in (1, 2, 1)
    ]
    assert fingerprints[0] == fingerprints[2] != fingerprints[1]


def test_two_packages_in_one_program(goroot, go_file):
    with pytest.raises(GocellError, match=r"found packages a \(a.go\) and b \(b.go\)"):
        Loader(goroot).load_program([go_file("package a", "a.go"), go_file("package b", "b.go")])


def test_package_index(loader):
    names = ["rand", "template", "json", "heap", "utf8", "abi", "arena"]
    paths = ["math/rand", "text/template", "encoding/json", "container/heap", "unicode/utf8", None, None]
    assert [loader.find_library_path(name) for name in names] == paths


def test_overlay_replaces_single_declarations():
    original, overlay = (
        parse_file(SourceFile("x.go", f"package p\n{text}"))[0]
        for text in (
            "const (a = iota; b)\nvar v, w int\n//go:linkname f x.f\nfunc f()\n"
            "func (*T[E]) m() {}\nfunc (U) m() {}\nfunc init() {}",
            "const a = 5\nvar w bool\nfunc f() {}\nfunc (t T[E]) m() {}\nfunc init() {}",
        )
    )
    apply_overlays([original], [overlay])
    remaining = [
        [name.name for name in getattr(decl, "names", None) or [decl.name]] for decl in original.decls
    ]
    assert remaining == [["_"], ["b"], ["v", "_"], ["m"], ["init"]]
    assert original.linknames == []
