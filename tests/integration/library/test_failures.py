"""A program that fails prints Go's message, calls and lines, and exits with Go's status."""

import re

import pytest

PRELUDE = """package main

import "runtime"

type (
	text   string
	number int8
	phase   complex64
	fault  struct{}
	label    struct{}
)

func (fault) Error() string { return "two\\nlines" }
func (label) String() string  { return "stringer" }
func index(s []int) int     { return s[3] }

var _ = runtime.Goexit

func main() {
"""

BODIES = {
    "values": """
	defer func() { panic(text("a\\nb")) }()
	defer func() { panic(number(-3)) }()
	defer func() { panic(phase(1i)) }()
	defer func() { panic(1.5) }()
	defer func() { panic(uint8(200)) }()
	defer func() { panic(label{}) }()
	panic(fault{})""",
    "recovered": """
	defer func() { recover(); panic("third") }()
	defer func() { panic(recover()) }()
	panic("first")""",
    "inlined": "index(nil)",
    "goroutine": """
	go func() {
		defer func() { panic(true) }()
		runtime.Goexit()
	}()
	select {}""",
}


def parse_report(report):
    """Return the message of `report`, and the line numbers of main.go in its traceback."""
    message, _, traceback = report.partition("\n\n")
    return message, re.findall(r"main\.go:(\d+)", traceback)


@pytest.mark.parametrize("name", BODIES)
def test_panic_report_matches_go(name, run_go, run_real_go):
    text = PRELUDE + BODIES[name] + "\n}\n"
    actual, expected = run_go(text), run_real_go(text)
    assert (parse_report(actual.stderr), actual.returncode) == (parse_report(expected.stderr), 2)


def test_unsupported_function_panics_with_its_name(run_go):
    actual = run_go(
        'package main\nimport "runtime"\nfunc main() { runtime.SetCgoTraceback(0, nil, nil, nil) }'
    )
    assert actual.stderr.startswith("panic: gocell does not support cgo\n")


@pytest.mark.parametrize(("level", "goroutine_count"), [("single", 1), ("all", 2)])
def test_report_is_copied_to_the_crash_output(level, goroutine_count, run_go):
    actual = run_go(f"""package main
import ("os"; "runtime/debug")
func main() {{
	debug.SetTraceback("{level}")
	debug.SetCrashOutput(os.Stdout, debug.CrashOptions{{}})
	go func() {{ select {{}} }}()
	panic("now")
}}""")
    assert (actual.stdout, actual.stdout.count("\ngoroutine ")) == (actual.stderr, goroutine_count)


def test_sigquit_shows_every_goroutine(run_go):
    actual = run_go("""package main
import ("syscall"; "time")
func main() {
	syscall.Kill(syscall.Getpid(), syscall.SIGQUIT)
	time.Sleep(time.Hour)
}""")
    assert (actual.returncode, actual.stderr.split("\n")[0]) == (2, "SIGQUIT: quit")
    assert "main.main()" in actual.stderr
