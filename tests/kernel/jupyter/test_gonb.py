"""Notebooks that were written for GoNB."""

import pytest

from gocell_compiler.workspace.workspace import Workspace


def test_the_rest_of_the_cell_is_main(kernel):
    assert (
        kernel.run_checked(
            "func twice(n int) int { return 2 * n }\n\n%%\nn := twice(2)\nfmt.Println(n)"
        ).stdout
        == "4\n"
    )
    assert "undefined: n" in kernel.run_cell("n").error
    assert ":3:1: undefined: nothing" in kernel.run_cell("%%\n\nnothing()").error


def test_flags_are_reparsed_and_may_be_redeclared(kernel):
    declaration = 'var who = flag.String("who", "world", "")\n'
    assert (
        kernel.run_checked(declaration + "%% --who 'a b' rest\nfmt.Println(*who, flag.Args())").stdout
        == "a b [rest]\n"
    )
    assert kernel.run_checked("%%\nfmt.Println(*who, flag.Args())").stdout == "world []\n"
    assert kernel.run_cell('var n = flag.Int("n", 7, "")\n%% -n=many\nprintln()').error == "exit status 2"
    assert kernel.run_checked("%%\nfmt.Print(*n)").stdout == "7"
    assert (
        kernel.run_checked(
            declaration + "%args --who=x\nfunc main() { flag.Parse(); fmt.Print(*who) }"
        ).stdout
        == "x"
    )


def test_a_program_still_may_not_define_a_flag_twice(kernel, go_file):
    path = go_file('package main\nimport "flag"\nfunc main() { flag.Int("n", 0, ""); flag.Int("n", 0, "") }')
    assert "flag redefined: n" in kernel.run_cell(f"%go run {path}").stderr


def test_a_flag_may_be_defined_again_without_a_kernel(goroot):
    with Workspace() as workspace:
        cell = '*flag.Int("n", {}, "")'
        assert [workspace.run_cell(cell.format(n)).value for n in "12"] == ["1", "2"]


@pytest.mark.long  # net/http has to be compiled
def test_a_pattern_of_the_default_mux_takes_its_latest_handler(kernel):
    register = (
        '{}.HandleFunc("GET /a/{{name}}", func(http.ResponseWriter, *http.Request) {{ fmt.Print({}) }})'
    )
    serve = 'request, _ := http.NewRequest("GET", "/a/b", nil)\nhttp.DefaultServeMux.ServeHTTP(nil, request)'
    for version in "12":
        kernel.run_checked(register.format("http", version))
        assert kernel.run_checked(serve).stdout == version
    kernel.run_checked("own := http.NewServeMux()\n" + register.format("own", 1))
    assert "conflicts with pattern" in kernel.run_cell(register.format("own", 2)).error


def test_init_functions_run_once(kernel):
    kernel.run_checked("var count int\nfunc init_count() { count++ }")
    assert kernel.run_checked("count").result == "1"


def test_cd_and_env_reach_go(kernel, tmp_path):
    start = kernel.run_checked("%pwd").result
    reply = kernel.run_checked(
        f'directory, _ := os.Getwd()\n%cd -q {tmp_path}\n%env GREETING=hi\ndirectory + os.Getenv("GREETING")'
    )
    assert reply.result == f'"{tmp_path}hi"'
    kernel.run_checked(f"%%python\nimport os\ndel os.environ['GREETING']\nos.chdir({start})")
    assert kernel.run_checked('os.LookupEnv("GREETING")').result == '"", false'


def test_test_runs_the_notebooks_tests(kernel):
    reply = kernel.run_checked('func TestTruth(t *testing.T) { t.Log("fine") }\n%test -v')
    assert "--- PASS: TestTruth" in reply.stdout
    own = kernel.run_checked("func TestOwn(t *testing.T) {}\n%test").stdout
    assert ("--- PASS: TestOwn" in own, "TestTruth" in own) == (True, False)
    named = kernel.run_checked("%test -test.run=Truth -test.v").stdout
    assert ("--- PASS: TestTruth" in named, "TestOwn" in named) == (True, False)


def test_exec_calls_a_function_as_main(kernel):
    assert (
        kernel.run_checked("%noautoget\nfunc show() { fmt.Print(os.Args[1:]) }\n%exec show a b").stdout
        == "[a b]"
    )


def test_a_special_command_may_have_a_comment_prefix(kernel):
    assert kernel.run_checked("//gonb:%% x\nfmt.Print(os.Args[1], `\n//gonb:%%`)").stdout == "x\n//gonb:%%"


def test_a_later_line_is_a_shell_command_only_if_it_cannot_be_go(kernel):
    reply = kernel.run_checked("done := false\n!echo hi\n!done")
    assert (reply.stdout.split(), reply.result) == (["hi"], "true")
    assert "top of the cell" in kernel.run_cell("done = true\n!pwd").error


@pytest.mark.parametrize(
    ("code", "advice"),
    [
        ('import "github.com/janpfeifer/gonb/gonbui"', "gocell/display"),
        ('gonbui.DisplayHTML("x")', "gocell/display"),
        ("!*go get example.com/m", "%go get"),
        ("%goflags -race", "%%go"),
        ('import "example.com/m"', "get"),
    ],
)
def test_an_unsupported_feature_names_its_replacement(kernel, code, advice):
    assert advice in kernel.run_cell(code).error
