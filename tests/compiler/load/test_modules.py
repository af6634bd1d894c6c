"""Local packages, //go:embed, and the command get."""

import pytest

from gocell_compiler.load import Loader
from gocell_compiler.load.fetch import fetch_modules
from gocell_compiler.support.errors import GocellError
from gocell_compiler.workspace.workspace import Workspace
from tests.support.jupyter import Kernel

GO_MOD = "module example.com/m\ngo 1.26\n"
PRINTS_LIB = 'package main\nimport "example.com/Lib"\nfunc main() { println(lib.Name()) }'


def format_library(name):
    return f'package lib\nfunc Name() string {{ return "{name}" }}'


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"p/p.go": "package p\nfunc F()", "p/f.s": "TEXT ·F(SB),0,$0"}, r"m/p needs assembly \(f.s\)"),
        ({"p/p.go": 'package p\nimport "C"', "p/q.go": "package p"}, r"m/p needs cgo \(p.go\)"),
        ({"p/p.go": 'package p\nimport _ "example.com/m/p"'}, "import cycle not allowed"),
        ({"p/p.go": 'package p\nimport _ "example.com/m/q/internal"'}, "use of internal package"),
        ({}, "no required module provides package example.com/m/p"),
    ],
)
def test_unusable_package(files, message, write_files, goroot, tmp_path, module_proxy):
    write_files({"go.mod": GO_MOD, **files})
    loader = Loader(goroot)
    loader.main_directory = tmp_path
    with pytest.raises(GocellError, match=message):
        source = loader.load_package(loader.resolve_import("example.com/m/p"))
        loader.resolve_import(source.imports[0], source.path)


def test_portable_files_replace_assembly_and_cgo(write_files, goroot, tmp_path):
    write_files({
        "f.s": "//go:build !noasm\nTEXT ·F(SB),0,$0",
        "c.go": 'package main\nimport "C"',
        "portable.go": "//go:build !cgo\npackage main",
    })  # fmt: skip
    assert [file.path for file in Loader(goroot).load_program([tmp_path]).files] == [
        f"{tmp_path}/portable.go"
    ]


def test_edited_package_gets_a_new_revision_at_the_next_import(write_files, tmp_path, monkeypatch, goroot):
    monkeypatch.chdir(tmp_path)
    user = 'package user\nimport "example.com/m/lib"\nfunc Name() string { return lib.Name() }'
    write_files({"go.mod": GO_MOD, "lib/lib.go": format_library("first"), "user/user.go": user})
    with Workspace() as workspace:
        workspace.run_cell('import "example.com/m/user"\nfunc early() string { return user.Name() }')
        write_files({"lib/lib.go": format_library("second")})
        assert workspace.run_cell("user.Name()").value == '"first"'
        again = 'import "example.com/m/user"\nuser.Name() + " " + early()'
        assert workspace.run_cell(again).value == '"second first"'
        write_files({"lib/lib.go": "package lib\nfunc Name() string { return 3 }"})
        assert "lib.go:2:" in workspace.run_cell(again).error.message
        write_files({"lib/lib.go": format_library("third")})
        assert workspace.run_cell(again).value == '"third first"'


@pytest.fixture
def proxy(module_proxy):
    """Lib's package deep imports a second module, whose own requirement is pruned from Lib's module graph."""

    def publish_module(path, version, go_mod, files):
        module_proxy.publish_module(path, version, {"go.mod": f"module {path}\n{go_mod}", **files})

    publish_module("example.com/unused", "v0.1.0", "", {})
    publish_module(
        "example.com/base", "v0.1.0", "require example.com/unused v0.1.0", {"lib.go": format_library("base")}
    )
    deep = 'package deep\nimport "example.com/base"\nvar Name = lib.Name()'
    for version in ("v1.0.0", "v1.1.0"):
        files = {"lib.go": format_library(version), "deep/deep.go": deep}
        publish_module("example.com/Lib", version, "go 1.21\nrequire example.com/base v0.1.0", files)


def test_get_outside_any_module(proxy, go, goroot, empty_store, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    fetch_modules(goroot, empty_store, ["example.com/Lib"], print)
    loader = Loader(goroot, empty_store)
    deep = loader.resolve_import("example.com/Lib/deep")
    assert loader.load_package(loader.resolve_import("example.com/base", deep)).files[
        0
    ].text == format_library("base")
    assert not (tmp_path / "go.mod").exists()


def test_get_in_a_module(proxy, write_files, gocell, go, tmp_path, monkeypatch):
    write_files({"app/go.mod": GO_MOD, "app/main.go": PRINTS_LIB})
    monkeypatch.chdir(tmp_path / "app")

    assert "no required module provides package example.com/Lib" in gocell("run", ".").stderr
    for query, version in (("example.com/Lib@v1.0.0", "v1.0.0"), ("example.com/Lib@latest", "v1.1.0")):
        assert gocell("get", query).returncode == 0
        assert gocell("run", ".").stderr == f"{version}\n"
    missing = gocell("get", "example.com/Lib@v1.2.0")
    assert (missing.returncode, "v1.2.0" in missing.stderr) == (1, True)


def test_modules_in_a_kernel(proxy, write_files, go, tmp_path):
    greeter = 'package greet\nimport (_ "embed"; "example.com/Lib")\n//go:embed word\nvar word string\n'
    test = 'package greet\nimport "testing"\nfunc TestText(t *testing.T) { t.Log(Text()) }'
    write_files({
        "app/go.mod": GO_MOD,
        "app/greet/greet.go": greeter + "func Text() string { return word + lib.Name() }",
        "app/greet/word": "hello ",
        "app/greet/greet_test.go": test,
    })  # fmt: skip
    greeting = 'import "example.com/m/greet"\ngreet.Text()'
    with Kernel(cwd=tmp_path / "app") as kernel:
        assert "no required module provides package example.com/Lib" in kernel.run_cell(greeting).error
        assert "added example.com/Lib v1.0.0" in kernel.run_checked("%go get example.com/Lib@v1.0.0").stderr
        assert kernel.run_checked(greeting).result == '"hello v1.0.0"'
        kernel.run_checked("%go get example.com/Lib@latest")
        write_files({"app/greet/word": "goodbye "})
        assert kernel.run_checked(greeting).result == '"goodbye v1.1.0"'
        assert "goodbye v1.1.0\n--- PASS: TestText" in kernel.run_checked("%go test ./... -v").stdout


EMBEDS = """package main

import (
	"embed"
	"io/fs"
)

var early = len(text)

//go:embed "a b.bin"
var text string

var (
	//go:embed site/x/deep.txt
	bytes []byte

	//go:embed site
	//go:embed all:other *.bin
	files embed.FS
)

func main() {
	println(early, text, string(bytes))
	fs.WalkDir(files, ".", func(path string, _ fs.DirEntry, err error) error {
		data, _ := files.ReadFile(path)
		println(path, len(data))
		return err
	})
}
"""


def test_embed(write_files, gocell, go, tmp_path):
    names = ["site/x/deep.txt", "site/x.txt", "site/x-y/z", "site/.hidden", "site/_no/n", "other/.shown"]
    write_files(
        {"go.mod": GO_MOD, "main.go": EMBEDS, "a b.bin": 'q"\\\n\0é', **{name: name for name in names}}
    )
    assert gocell("run", tmp_path).stderr == go("run", ".", cwd=tmp_path).stderr
    write_files({"a b.bin": "edited"})
    assert gocell("run", tmp_path).stderr.startswith("6 edited ")


@pytest.mark.parametrize(
    ("declaration", "message"),
    [
        ("//go:embed missing\nvar s string", "3:3: pattern missing: no matching files found"),
        ("//go:embed ../up\nvar s string", "invalid pattern syntax"),
        ('//go:embed a.txt\nvar s = ""', "cannot apply to var with initializer"),
    ],
)
def test_embed_errors(declaration, message, write_files, goroot):
    files = write_files(
        {"a.txt": "", "b.txt": "", "main.go": f'package main\nimport _ "embed"\n{declaration}'}
    )
    with pytest.raises(GocellError, match=message):
        Loader(goroot).load_program(files[-1:]).parse_files()
