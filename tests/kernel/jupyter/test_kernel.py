"""Cells in a real kernel: streams, interrupts, prompts, error positions and the process lifetime."""

import os
import sys
import time

import psutil
import pytest

from gocell_compiler.worker.streams import Streams
from gocell_compiler.workspace.workspace import Workspace
from tests.support.jupyter import INTERRUPT, Kernel


def test_stdout_and_stderr_are_separate(kernel):
    reply = kernel.run_checked('fmt.Print("out é")\nfmt.Fprint(os.Stderr, "err")\nprintln()')
    assert (reply.stdout, reply.stderr, reply.result) == ("out é", "err\n", None)


def test_output_arrives_while_the_cell_runs(kernel):
    reply = kernel.run_cell('fmt.Println("begun")\ntime.Sleep(time.Hour)', interrupt_on="begun")
    assert "interrupted" in reply.error


def test_endless_printing_can_be_interrupted(kernel):
    reply = kernel.run_cell("kept := 7\nfor i := 0; ; i++ { fmt.Println(i) }", interrupt_on="\n20000\n")
    assert "interrupted" in reply.error
    assert kernel.run_checked("kept").result == "7"


def test_an_interrupt_just_after_the_cell_still_leaves_a_reply(kernel):
    hook = "lambda result: (events.unregister('post_run_cell', hook), signal.raise_signal(signal.SIGINT))"
    kernel.run_checked(
        f"%%python\nimport signal\nevents = get_ipython().events\nhook = {hook}\n"
        "events.register('post_run_cell', hook);"
    )
    assert kernel.run_checked("1").result == "1"
    assert "KeyboardInterrupt" in kernel.run_cell("%%python\nsignal.raise_signal(signal.SIGINT)").error


def test_interrupting_a_shell_command_ends_the_cell(kernel):
    reply = kernel.run_cell('!echo begun; read never\nfmt.Println("ran")', interrupt_on="begun")
    assert (reply.error, "ran" in reply.stdout) == ("interrupted", False)


def test_long_output_is_complete(kernel):
    reply = kernel.run_checked("for i := range 200000 { fmt.Println(i) }")
    assert reply.stdout == "".join(f"{i}\n" for i in range(200000))


def test_stdin_prompts(kernel):
    reply = kernel.run_checked("var a, b int\nfmt.Scan(&a, &b)\na + b", typed=["40", "2"])
    assert reply.result == "42"


def test_a_prompt_can_be_interrupted(kernel):
    assert kernel.run_cell("var s string\nfmt.Scan(&s)", typed=[INTERRUPT]).error == "interrupted"
    assert kernel.run_checked("fmt.Scan(&s)\ns", typed=["é"]).result == '"é"'


def test_an_interrupt_just_before_a_prompt_cancels_it(goroot):
    prompts = []

    def handle_output(text):
        time.sleep(0.2)  # so that the next text and the request for input are noticed together
        if "b" in text:
            workspace.interrupt_cell()

    with Workspace() as workspace:
        code = 'fmt.Print("a")\ntime.Sleep(50 * time.Millisecond)\nfmt.Print("b")\nfmt.Scan(new(int))'
        result = workspace.run_cell(code, streams=Streams(handle_output, stdin=lambda: prompts.append(1)))
    assert (result.error.kind, prompts) == ("interrupt", [])


def test_stdin_is_empty_if_the_request_allows_no_prompt(kernel):
    assert kernel.run_checked("fmt.Scan(new(int))").result == "0, EOF"


@pytest.mark.parametrize(("prefix", "line"), [("", 2), ("%%go\n", 3), ("\n%%go -O1\n", 4), ("%ls\n", 3)])
def test_compile_error_has_its_position_and_a_caret(kernel, prefix, line):
    error = kernel.run_cell(f"{prefix}a := 1\nb := a + c").error
    head, source, caret = error.splitlines()
    assert head.startswith("cell ")
    assert head.endswith(f":{line}:10: undefined: c")
    assert source[caret.index("^")] == "c"


def test_ipython_counts_the_magic_line(ipython):
    assert ":2:6: undefined: c" in ipython.run_cell("%%go\nb := c").error


def test_go_is_not_mistaken_for_python(ipython, kernel):
    code = "s := `{x} $HOME\n... dots\n>>> prompt\n%ls\n!bang`\nfmt.Print(s)"
    for reply in (kernel.run_checked(code), ipython.run_checked(f"%%go\n{code}")):
        assert reply.stdout == "{x} $HOME\n... dots\n>>> prompt\n%ls\n!bang"


def test_python_cells_shell_commands_and_magics_run(kernel):
    kernel.run_checked("%%python\nanswer = 6 * 7")
    assert kernel.run_checked("%%python\n%time answer").result == "42"
    assert kernel.run_checked('!echo shell\nfmt.Println("go")').stdout.split() == ["shell", "go"]
    timed = kernel.run_checked("%%time\nlen([]int{1, 2})")
    assert (timed.result, "Wall time" in timed.stdout) == ("2", True)


def test_a_bad_goroot_is_reported_in_the_cell(bare_env, tmp_path):
    with Kernel(env={**bare_env, "GOCELL_GOROOT": str(tmp_path)}) as kernel:
        assert kernel.run_cell("1").error.startswith(f"GOCELL_GOROOT is {tmp_path}")


def test_a_cell_on_an_unsupported_system_reports_the_reason(bare_env, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import platform\nplatform.machine = lambda: 's390x'")
    path = os.pathsep.join([str(tmp_path), *sys.path])
    with Kernel(env={**bare_env, "PYTHONPATH": path}) as kernel:
        assert (
            kernel.run_cell("1").error
            == "gocell runs only on 64-bit Linux on x86-64, and this is Linux on s390x."
        )


def test_no_process_outlives_a_killed_kernel(goroot):
    with Kernel() as kernel:
        kernel.run_checked("go func() { for {} }()")
        process = psutil.Process(kernel.manager.provisioner.pid)
        children = process.children(recursive=True)
        assert children
        process.kill()
        deadline = time.monotonic() + 30
        while time.monotonic() < deadline and any(map(is_alive, children)):
            time.sleep(0.05)
        assert not any(map(is_alive, children))


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
