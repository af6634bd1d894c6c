"""The `%go` commands and the options of `%%go`, through a real kernel."""

import json

import pytest


def test_ls_rm_and_reset(kernel):
    kernel.run_checked("type T int\nfunc double(n T) T { return 2 * n }\ncount := 3")
    assert all(name in kernel.run_checked("%ls").stdout for name in ("type T", "func double", "count"))
    kernel.run_checked("%rm double")
    assert "undefined: double" in kernel.run_cell("double(1)").error
    assert "double" in kernel.run_cell("%go rm double").error
    kernel.run_checked("%reset")
    assert kernel.run_checked("%go ls").stdout == ""


def test_export_builds_with_go(kernel, go, tmp_path):
    printed = kernel.run_checked(
        "func square(n int) int { return n * n }\nside := 4\nfmt.Println(square(side))"
    ).stdout
    kernel.run_checked(f"%go export '{tmp_path}/a notebook.go'")
    assert go("run", tmp_path / "a notebook.go").stdout == printed == "16\n"


def test_views_are_shown_before_the_cell_runs(kernel):
    reply = kernel.run_checked(
        "%%go --show tokens,ast,ssa,llvm,asm --func half\nfunc half(n int) int { return n / 2 }\nhalf(8)"
    )
    assert reply.result == "4"
    assert len(reply.displays) == 5
    assert all("<svg" in json.dumps(bundle) for bundle in reply.displays[1:3])
    [later] = kernel.run_checked("%go show ssa --func half").displays
    assert "half" in later["text/plain"]
    assert kernel.run_checked("%go show ssa half").displays == [later]


def test_the_ssa_view_shows_interrupt_polls_only_when_asked(kernel):
    cell = "%%go --show ssa --no-run {}\nfunc spin(n int) {{ for n != 0 {{ n *= 3 }} }}"
    plain, later = (
        kernel.run_checked(cell.format(more)).displays[0]["text/plain"] for more in ("", "--after polls")
    )
    assert ("poll" in plain, "poll" in later) == (False, True)


def test_a_method_is_shown_by_its_name_alone(kernel):
    kernel.run_checked("type A int\ntype B int\nfunc (A) One() {}\nfunc (A) Both() {}\nfunc (B) Both() {}")
    for name, shown in (("One", 1), ("Both", 2)):
        [view] = kernel.run_checked(f"%go show ssa --func {name}").displays
        assert view["text/plain"].count("func ") == shown


def test_views_of_a_cell_that_does_not_compile(kernel):
    reply = kernel.run_cell("%%go --show tokens,ssa\nx := missing")
    assert ("undefined: missing" in reply.error, len(reply.displays)) == (True, 1)


def test_a_view_that_fails_keeps_the_cell_from_running(kernel):
    reply = kernel.run_cell('%%go --show ssa --func nope\nfmt.Println("ran")')
    assert ("nope" in reply.error, reply.stdout) == (True, "")


def test_no_run_changes_nothing(kernel):
    assert kernel.run_checked('%%go --no-run\nx := 1\nfmt.Println("ran")').stdout == ""
    assert "undefined: x" in kernel.run_cell("x").error


def test_time_lists_the_stages(kernel):
    assert "check" in kernel.run_checked("%%go --time -O1\n1 + 1").stderr


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("%%go -O7\n1", "invalid choice"),
        ("%%go --bogus\n1", "--bogus"),
        ("%%go --show bogus\n1", "unknown view bogus"),
        ("%%go --no-pass bogus\n1", "bogus"),
        ("%%go --func 'open\n1", "no closing quotation"),
        ("%go bogus", "unknown command bogus"),
        ("%go bnech", "did you mean bench?"),
        ("%go clean", "shell command"),
        ("%go rm", "missing NAME"),
        ("%go export /no/such/directory/x.go", "No such file or directory"),
        ("%go run missing.go", "missing.go"),
    ],
)
def test_usage_errors_have_no_python_traceback(kernel, code, message):
    error = kernel.run_cell(code).error
    assert message in error
    assert "Traceback" not in error


def test_help(kernel):
    assert "--show" in kernel.run_checked("%%go -h").stdout
    assert "export" in kernel.run_checked("%go").stdout
    assert "dominator tree" in kernel.run_checked("%go help show").stdout


def test_run_a_file_from_the_notebook(ipython, go_file):
    path = go_file('package main\nimport "os"\nfunc main() { os.Stdout.WriteString(os.Args[1]); os.Exit(3) }')
    reply = ipython.run_cell(f"%go run {path} -- hello")
    assert (reply.stdout, reply.error) == ("hello", "exit status 3")
