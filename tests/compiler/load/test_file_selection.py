"""The loader selects the files that `go list` does, with the same language versions."""

import json
import os

import pytest

from gocell_compiler.check.package import check_package
from gocell_compiler.load import Loader
from gocell_compiler.load.constraints import PURE_GO_TAGS
from gocell_compiler.support.errors import GocellError

TAGS = [
    "unix", "gc", "gccgo", "cgo", "linux", "android", "go1", "go1.1", "go1.26", "go1.27", "go1.26.3", "race",
    "amd64", "amd64.v1", "amd64.v3", "amd64.v4", "arm64", "arm64.v8.0", "arm64.v8.6", "arm64.v8.7",
    "arm64.v9.1", "goexperiment.regabiargs", "goexperiment.greenteagc", "goexperiment.jsonv2", "boringcrypto",
    "one", "two",
]  # fmt: skip
HEADERS = [
    *(f"//go:build {tag}\n\n" for tag in TAGS),
    "//go:build ignore\n", "  //go:build\tignore\r\n\r\n", "\ufeff//go:build ignore\n\n",
    "// go:build ignore\n\n", "//go:build-x ignore\n\n", "/* a */\n//go:build ignore\n\n",
    "/* a */ //go:build ignore\n\n", "/*\n//go:build ignore\n*/\n", "// /*\n//go:build ignore\n\n",
    "//go:build !(one||two)&&linux\n\n", "// +build ignore\n\n", "// +build ignore\n", "//+build one two\n\n",
    "// +build\n\n", "// +builder\n\n", "// +build no-such\n\n", "// +build !no-such\n\n",
    "// +build !!linux\n\n", "// +build linux, js\n\n", "/* a */\n\n// +build ignore\n\n",
    "// +build ignore\n\n/* a */\n", "// +build ignore\n/* a */\n\n", "\ufeff// +build ignore\r\n\r\n",
    "// +build ignore\n//go:build linux\n\n",
]  # fmt: skip
FILE_NAMES = [
    "linux.go", "windows.go", "a_unix.go", "a_android.go", "a_arm64.go", "a_linux_arm64.go", "a_amd64_js.go",
    "a_js_amd64.go", "a.b_js.go", "a_js.pb.go", "a_test_js.go", "a_js_test_x.go", "js_amd64.go", "a_one.go",
    "a_Windows.go", "_a.go", ".a.go", "b.GO", "directory.go/a.go", "assembly.s/a.txt",
]  # fmt: skip


def get_file_names(package):
    return [os.path.basename(file.path) for file in package.files]


@pytest.mark.parametrize(
    ("architecture", "settings", "user_tags"),
    [
        ("amd64", {}, []),
        ("arm64", {}, []),
        ("amd64", {"GOAMD64": "v3", "GOFLAGS": "-tags=two -trimpath --tags=one,race"}, ["one", "race"]),
        ("arm64", {"GOARM64": "v9.1,lse", "GOFLAGS": "'-tags=one two'"}, ["one", "two"]),
        ("amd64", {"GOEXPERIMENT": "jsonv2,nogreenteagc"}, []),
    ],
)
def test_selected_files(architecture, settings, user_tags, goroot, go, write_files, tmp_path, monkeypatch):
    write_files({f"header{index}.go": f"{header}package p" for index, header in enumerate(HEADERS)})
    write_files(
        dict.fromkeys(FILE_NAMES, "package p") | {"go.mod": "module m", "d.go": "package documentation"}
    )
    (tmp_path / "link.go").symlink_to("linux.go")
    (tmp_path / "directory_link.go").symlink_to("directory.go")
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    tags = ",".join([*PURE_GO_TAGS, *user_tags])
    listing = go("list", "-json=GoFiles", "-tags", tags, cwd=tmp_path, GOARCH=architecture, **settings)
    package = Loader(goroot, architecture=architecture).load_program([tmp_path])
    assert get_file_names(package) == json.loads(listing.stdout)["GoFiles"]


def test_tags_from_go_env_file_apply_to_the_library(goroot, go_file, monkeypatch):
    monkeypatch.delenv("GOFLAGS", raising=False)
    monkeypatch.setenv("GOENV", "off")
    default_loader = Loader(goroot)
    monkeypatch.setenv("GOENV", str(go_file("GOFLAGS=-tags=timetzdata\n", "env")))
    tagged_loader = Loader(goroot)
    assert "time/tzdata" in tagged_loader.load_package("time").imports
    assert "time/tzdata" not in default_loader.load_package("time").imports
    assert tagged_loader.compute_library_fingerprint() != default_loader.compute_library_fingerprint()


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ("//go:build a\n//go:build b\n", "multiple //go:build comments"),
        ("//go:build\n", "unexpected end of expression"),
        ("//go:build !!a\n", "double negation not allowed"),
        ("//go:build (a\n", "missing close paren"),
    ],
)
def test_malformed_go_build_line(header, message, goroot, go, write_files, tmp_path):
    write_files({"go.mod": "module m", "a.go": f"{header}\npackage p"})
    assert message in go("list", cwd=tmp_path).stderr
    with pytest.raises(GocellError, match=message):
        Loader(goroot).load_program([tmp_path])


def test_language_version_from_constraint(goroot, go, write_files, tmp_path):
    """Each file ranges over an integer, which is an error before go1.22."""
    constraints = [
        "go1.22", "go1.21", "go1.10", "linux", "go1.22 && linux", "(linux || js) && go1.23 && !go1.99",
        "go1.22 || linux", "go1.21 || go1.23", "go1.22 || go1.23", "go1.21 && go1.23", "!(!go1.22 || js)",
        "!(!go1.21 && js)", "!go1.99", "(go1.21 && linux) || (go1.24 && js)", "go1.21\r",
    ]  # fmt: skip
    for index, constraint in enumerate(constraints):
        function = f"func F{index}() {{ for range 3 {{}} }}"
        write_files({f"p{index}/a.go": f"\ufeff//go:build {constraint}\n\npackage p\n{function}\n"})
    for go_version in ("1.21", "1.22"):
        write_files({"go.mod": f"module m\ngo {go_version}\n"})
        oracle_errors = go("build", "./...", cwd=tmp_path).stderr
        for index, constraint in enumerate(constraints):
            source = Loader(goroot).load_program([tmp_path / f"p{index}"])
            try:
                check_package("p", source.parse_files(), None, language_version=source.language_version)
                is_rejected = False
            except GocellError as error:
                is_rejected = "requires go1.22" in str(error)
            assert is_rejected == (f"p{index}/a.go" in oracle_errors), (go_version, constraint)


def test_named_files(goroot, write_files):
    names = ["z_windows.go", "a.go", "_old.go", ".hidden.go", "a_test.go"]
    paths = write_files(dict.fromkeys([*names, "other/b.go"], "//go:build ignore\n\npackage main"))
    loader = Loader(goroot)
    assert get_file_names(loader.load_program(paths[:-1])) == ["z_windows.go", "a.go"]
    assert get_file_names(loader.load_program(paths[1:-1], includes_tests=True)) == ["a.go", "a_test.go"]
    assert get_file_names(loader.load_program([paths[2]])) == ["_old.go"]
    with pytest.raises(GocellError, match="named files must all be in one directory"):
        loader.load_program(paths)


def test_named_file_for_a_newer_go(gocell, go_file):
    result = gocell("check", go_file("//go:build go1.99\n\npackage main"))
    assert "main.go:3:9: file requires newer Go version go1.99" in result.stderr


@pytest.mark.parametrize("flags", ["-overlay=files.json", "'-ldflags=-s -X main.version=2'"])
def test_flags_that_change_the_program_are_refused(goroot, monkeypatch, flags):
    monkeypatch.setenv("GOFLAGS", flags)
    with pytest.raises(GocellError, match="remove it from GOFLAGS"):
        Loader(goroot)
