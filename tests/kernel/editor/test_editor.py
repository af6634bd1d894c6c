"""Completion, help and suggestions. In each code sample, | marks the cursor."""

import pytest

from tests.support.jupyter import Kernel

DECLARATIONS = """import ("bytes"; "math"; "sort"; "strings")

type Line struct {
	From, To P // its ends
}

type P struct{ x, y int; sync.Mutex }

// Norm is the distance along the axes.
func (p *P) Norm() int { return p.x + p.y }

var origin P"""


@pytest.fixture(scope="module")
def kernel(started_kernels):
    kernel = started_kernels("gocell")
    kernel.run_checked(DECLARATIONS)
    return kernel


def send_request_at_cursor(kernel, request, code):
    return kernel.wait_for_reply(request(code.replace("|", ""), code.index("|")))


@pytest.mark.parametrize(
    ("code", "matches"),
    [
        ("orig|", "origin"),
        ("origin.|", "Lock Mutex Norm TryLock Unlock x y"),
        ("fmt.Println(strings.ToU|", "ToUpper ToUpperSpecial"),
        ("strco|", "strconv"),
        ("func f(points []P) {\n\tfor _, p := range points {\n\t\tif p.N|", "Norm"),
        ("func f() { b := later(); b.WriteR| }\nfunc later() *bytes.Buffer { return nil }", "WriteRune"),
        ("%%\ntime.Now().Add(1).Week|", "Weekday"),
        ("func f(counter int) { coun|", "counter"),
        ('import (\n\t"os"\n\t"math/ra|', "math/rand math/rand/v2"),
        ("%%go --show ast,ss|", "ssa"),
        ("%%go --no-r|", "--no-run"),
        ("%go expo|", "export"),
        ("1 + ) nothing.|", ""),
        ("1 + ) origin.N|", "Norm"),
        ("[]*Line{{From: origin, |", "From To"),
        ("%go bench len(x) f(1, origin.N|", "Norm"),
        ("%go rm ori|", "origin"),
        ("%%go --target a|", "amd64 arm64"),
    ],
)
def test_completion(kernel, code, matches):
    assert send_request_at_cursor(kernel, kernel.client.complete, code)["matches"] == matches.split()


@pytest.mark.parametrize(
    ("code", "start", "end"),
    [
        ('strings.Repeat("a", |', "// Repeat returns", "func Repeat(s string, count int) string"),
        ("origin.No|rm()", "// Norm is the distance", "func (p *P) Norm() int"),
        ("var b bytes.Buffer\nb.Le|n()", "// Len returns", "func (b *Buffer) Len() int"),
        ("ori|gin", "var origin P", "P"),
        ("len(|", "// The len built-in", "func len(v Type) int"),
        ("Line{}.T|o", "// its ends", "field To P"),
        ("origin.x|", "field x int", "int"),
        ("var e os.SyscallError\ne.Err|", "// SyscallError records", "field Err error"),
        ("var r io.LimitedReader\nr.N|", "// max bytes remaining", "field N int64"),
        ("var s sort.Interface\ns.Len(|", "// Len is the number", "func Len() int"),
        ("time.Second|", "// Common durations", "const Second Duration = 1000000000"),
        ("math.MaxInt8|", "// 127", "const MaxInt8 = 127"),
        ("os.Stdin|", "// Stdin, Stdout, and Stderr", "var Stdin *File"),
        ("%go r|m x", "usage: %go rm", "exit\n"),
        ("so|rt.Ints(nil)", "// Package sort provides", 'import "sort"'),
    ],
)
def test_documentation(kernel, code, start, end):
    text = send_request_at_cursor(kernel, kernel.client.inspect, code)["data"]["text/plain"]
    assert (text[: len(start)], text[-len(end) :]) == (start, end)


def test_ipython_completes_go_in_a_go_cell(started_kernels):
    ipython = started_kernels("python3")
    ipython.run_checked("%%go\nzebra := strings.Builder{}")
    assert send_request_at_cursor(ipython, ipython.client.complete, "%%go\n\nzebra.Gr|")["matches"] == [
        "Grow"
    ]


def test_editor_requests_do_not_wait_for_a_build(goroot, bare_env, tmp_path):
    with Kernel(env={**bare_env, "GOCELL_CACHE": str(tmp_path), "GOCELL_GOROOT": str(goroot)}) as cold:
        matches = send_request_at_cursor(cold, cold.client.complete, 'import text "strings"\ntext.ToU|')[
            "matches"
        ]
        assert matches == ["ToUpper", "ToUpperSpecial"]
        assert (
            "being compiled"
            in send_request_at_cursor(cold, cold.client.inspect, "strings.Repeat(|")["data"]["text/plain"]
        )


@pytest.mark.parametrize(
    ("code", "name"), [("orgin.x", "origin"), ("origin.Nrom()", "Norm"), ('fmt.Prinln("é", 1)', "Println")]
)
def test_an_undefined_name_gets_a_suggestion(kernel, code, name):
    assert kernel.run_cell(code).error.endswith(f"did you mean {name}?")
