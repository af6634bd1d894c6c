"""`gocell build` writes programs that need nothing of gocell."""

import struct
import subprocess

import pytest

from gocell_compiler.abi.data import Datum, Reference
from gocell_compiler.link import arm64
from gocell_compiler.link.arena import Arena
from gocell_compiler.link.executable import FileImage
from gocell_compiler.link.image import Image
from gocell_compiler.link.machines import HOST
from gocell_compiler.link.objects import build_object
from gocell_compiler.llvm.request import Request
from gocell_compiler.llvm.server import LlvmServer

PROGRAM = """package main

import (
	"fmt"
	"os"
	"runtime"
)

var before, big, after = []string{"kept"}, [1 << 25]int{}, &[]int{1, 2}

func main() {
	big[len(big)-1] = 7
	before = append(before, os.Getenv("GREETING"))
	runtime.GC()
	done := make(chan bool)
	go func() { fmt.Println(os.Args[1:], before, big[len(big)-1], *after); done <- true }()
	<-done
	panic("on purpose")
}
"""


def test_executable_runs_standalone(gocell, go_file, tmp_path):
    built = gocell("build", go_file(PROGRAM, "hello.go"), cwd=tmp_path)
    assert (built.returncode, built.stdout) == (0, "")
    executable = tmp_path / "hello"
    assert executable.stat().st_size < 20 << 20  # without the zeros of `big`
    result = subprocess.run([executable, "a b", "c"], env={"GREETING": "hi"}, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (2, "[a b c] [kept hi] 7 [1 2]\n")
    assert "panic: on purpose" in result.stderr
    assert "hello.go:18" in result.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-o", "main.go"], "already exists and is not an object file"),
        (["-o", "."], "is a directory"),
        (["-o", "missing/program"], "cannot write missing/program"),
        (["--target", "wasm"], "cannot build for wasm"),
    ],
)
def test_invalid_output_or_target_is_rejected(gocell, go_file, tmp_path, options, message):
    source = go_file("package main\n\nfunc main() {}\n")
    built = gocell("build", source, *options, cwd=tmp_path)
    assert built.returncode == 1
    assert message in built.stderr
    assert source.read_text().startswith("package main")


def test_arm64_instructions_reach_their_targets():
    """The code is decoded, and not run, so this needs no arm64 machine."""
    ir = """
    target triple = "aarch64-unknown-linux-gnu"
    @a.v = external hidden global i64, align 8
    declare hidden i64 @b.g(i64)
    define hidden i64 @a.f() { %v = load i64, ptr @a.v
      %r = tail call i64 @b.g(i64 %v)
      ret i64 %r }
    """
    server = LlvmServer()
    callee, caller = (
        server.compile_request(Request(text, target="arm64"))
        for text in ("define i64 @b.g(i64 %x) { ret i64 %x }", ir)
    )
    server.close()
    image = Image(Arena(base=1 << 24), arm64)
    image._flush_instruction_cache = lambda start: None
    data = [Datum("a.padding", 0x1238, 8, b"x" * 0x1238), Datum("a.v", 8, 8)]
    image.load_objects([build_object("b", [callee], []), build_object("a", [caller], data)])

    start = image.symbols["a.f"]
    page, load, branch = struct.unpack_from("<3I", image.arena.memory, start)
    pages = (page >> 5 & 0x7FFFF) << 2 | page >> 29 & 3
    assert ((start >> 12) + pages << 12) + 8 * (load >> 10 & 0xFFF) == image.symbols["a.v"]
    assert start + 8 + 4 * ((branch & 0x3FFFFFF) - (1 << 26)) == image.symbols["b.g"]


def test_deserialized_image_links_like_the_original():
    library = build_object(
        "a", [], [Datum("a.p", 8, 8, references=[Reference(0, "b.f")]), Datum("a.z", 1 << 24, 8)]
    )
    first = FileImage(HOST)
    first.load_objects([build_object("runtime", [], [Datum("runtime.unimplemented", 8, 8)]), library])
    saved = first.to_bytes()
    assert len(saved) < 1 << 20
    second = FileImage.from_bytes(HOST, saved)
    program = build_object("main", [], [Datum("main.v", 8, 8, references=[Reference(0, "a.p")])])
    assert not second.references_own_symbols(program)
    assert all(
        second.references_own_symbols(build_object("main", [], [Datum(name, 8, 8)]))
        for name in ("a.p", "b.f")
    )
    for image in (first, second):
        image.load_objects([program])
    assert second.to_bytes() == first.to_bytes()
