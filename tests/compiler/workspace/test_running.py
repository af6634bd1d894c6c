"""Streams, interrupts and the worker's life."""

import os
import random
import signal
import subprocess
import sys
import threading
from dataclasses import replace

import psutil
import pytest

from gocell_compiler.worker import client
from tests.compiler.workspace.notebook import wait_until
from tests.support.processes import wait_until_exited


def make_triggering_streams(notebook, action):
    """Streams that call `action` once the cell has printed something, and drop what it prints."""
    actions = [action]
    return replace(notebook.streams, stdout=lambda text: actions and actions.pop()())


def test_stdout_and_stderr_are_separate_and_complete(notebook):
    reply = notebook.run_cell(
        'for i := range 50000 { fmt.Println(i, "é€"); if i%10000 == 0 { fmt.Fprintln(os.Stderr, i) } }'
    )
    assert reply.stdout == "".join(f"{i} é€\n" for i in range(50000))
    assert reply.stderr == "0\n10000\n20000\n30000\n40000\n"


def test_output_arrives_between_cells(notebook):
    arrived = threading.Event()
    streams = replace(notebook.streams, stdout=lambda text: arrived.set())
    notebook.run_cell('time.AfterFunc(100*time.Millisecond, func() { fmt.Println("late") });', streams)
    assert arrived.wait(30)


def test_input_is_requested_by_line_and_can_reach_eof_twice(notebook):
    read_all = """
    lines := bufio.NewScanner(os.Stdin)
    for lines.Scan() { fmt.Println(len(lines.Text())) }"""
    notebook.lines = ["one", "", "x" * 10000, "\x7f\x03\r!"]
    assert notebook.run_cell(read_all).stdout == "3\n0\n10000\n4\n"
    notebook.lines = ["again"]
    assert notebook.run_cell(read_all).stdout == "5\n"


def test_interrupt_cancels_input_prompt(notebook):
    def raise_interrupt():
        signal.raise_signal(signal.SIGINT)

    code = "var n int\nfmt.Scan(&n)\nn"
    assert notebook.run_cell(code, replace(notebook.streams, stdin=raise_interrupt)).error == "interrupted"
    notebook.lines = ["12"]
    assert notebook.evaluate_cell(code) == "12"


@pytest.mark.parametrize("level", [None, 0, 3])
@pytest.mark.parametrize(
    "endless",
    [
        "for {}",
        "for { fmt.Println() }",
        "time.Sleep(time.Hour)",
        "for { func() { defer func() { recover() }(); for {} }() }",
    ],
)
def test_an_interrupt_runs_deferred_calls(notebook, endless, level):
    notebook.evaluate_cell("cleaned := false")
    streams = make_triggering_streams(notebook, lambda: signal.raise_signal(signal.SIGINT))
    code = f"defer func() {{ cleaned = true }}()\nfmt.Println()\n{endless}"
    assert notebook.run_cell(code, streams, level=level).error == "interrupted"
    assert notebook.evaluate_cell("cleaned") == "true"


def test_a_second_interrupt_kills_a_worker_that_does_not_respond(notebook, monkeypatch):
    def suspend_and_interrupt_twice():
        os.kill(notebook.workspace.worker_pid, signal.SIGSTOP)
        for _ in range(2):
            notebook.workspace.interrupt_cell()

    monkeypatch.setattr(client, "GRACE_SECONDS", 0.1)
    notebook.evaluate_cell("kept := 1\nfunc f() int { return 2 }")
    error = notebook.run_cell(
        "fmt.Println()\nfor {}", make_triggering_streams(notebook, suspend_and_interrupt_twice)
    ).error
    assert "would not stop" in error and "kept" in error
    assert notebook.evaluate_cell("f()") == "2"


BUSY = """
jobs := make(chan []int)
for range 3 {
    go func() { for i := 0; ; i++ { jobs <- make([]int, i%1000) } }()
}
fmt.Println("started")
for job := range jobs {
    func() {
        mu.Lock()
        defer mu.Unlock()
        counts[strconv.Itoa(len(job))]++
    }()
    fmt.Println(len(job))
}"""


def test_interrupts_at_random_moments_leave_a_working_notebook(notebook):
    delays = random.Random(1)
    notebook.evaluate_cell("var mu sync.Mutex\nvar counts = map[string]int{}")
    goroutines = notebook.evaluate_cell("runtime.NumGoroutine()")
    for _ in range(200):
        timer = threading.Timer(delays.uniform(0, 0.01), notebook.workspace.interrupt_cell)
        assert notebook.run_cell(BUSY, make_triggering_streams(notebook, timer.start)).error == "interrupted"
    check = "mu.Lock()\nn := 0\nfor range counts { n++ }\nruntime.GC()\nn == len(counts) && n > 0"
    assert notebook.evaluate_cell(check) == "true"
    wait_until(
        lambda: notebook.evaluate_cell("runtime.NumGoroutine()") == goroutines
    )  # they exit after the cell


def test_the_worker_and_its_children_end_with_a_killed_kernel(goroot):
    script = """
from gocell_compiler.workspace.workspace import Workspace
if __name__ == "__main__":
    Workspace().run_cell('''
    child, _ := os.StartProcess("/bin/sleep", []string{"sleep", "600"}, &os.ProcAttr{})
    fmt.Println(os.Getpid(), child.Pid)
    for {}''')
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True) as kernel:
        try:
            processes = [psutil.Process(int(pid)) for pid in kernel.stdout.readline().split()]
        finally:
            kernel.kill()
    assert len(processes) == 2
    for process in processes:
        wait_until_exited(process)


def test_incomplete_utf8_sequence_is_flushed_with_its_cell(notebook):
    assert notebook.run_cell(r'fmt.Print("a\xe4\xb8")').stdout == "a\ufffd"
    assert notebook.run_cell('fmt.Print("b")').stdout == "b"
