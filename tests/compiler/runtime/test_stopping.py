"""Stopping a cell's goroutines runs their deferred calls, and leaves locks usable for later cells."""

import pytest

from gocell_compiler.worker.streams import Streams
from gocell_compiler.workspace.workspace import Workspace


class InterruptingNotebook:
    def __init__(self, workspace):
        self.workspace = workspace
        self.output = ""

    def run_cell(self, code):
        """Run `code`, and interrupt it as soon as it prints "now"."""
        self.output = ""

        def record_output(text):
            self.output += text
            if self.output == "now":
                self.workspace.interrupt_cell()

        return self.workspace.run_cell(code, streams=Streams(stdout=record_output, stderr=record_output))

    def evaluate_cell(self, code):
        result = self.run_cell(code)
        assert result.error is None
        return result.value


@pytest.fixture(scope="module")
def notebook():
    with Workspace() as workspace:
        yield InterruptingNotebook(workspace)


@pytest.mark.parametrize(
    "wait",
    [
        "for {}",
        "for { _ = make([]int, 1000+len(os.Args)) }",
        "time.Sleep(time.Hour)",
        "select { case <-make(chan int): case <-time.After(time.Hour): }",
        "r, w, _ := os.Pipe(); defer w.Close(); r.Read(make([]byte, 1))",
        "var p [2]int; syscall.Pipe(p[:]); os.NewFile(uintptr(p[0]), ``).Read(make([]byte, 1))",
        "next, _ := iter.Pull(func(func(int) bool) { for {} }); next()",
    ],
)
def test_interrupt_runs_deferred_calls_in_every_goroutine(notebook, wait):
    result = notebook.run_cell(f"""
        unwound := new(atomic.Int32)
        var started sync.WaitGroup
        func wait() {{ defer unwound.Add(1); started.Done(); {wait} }}
        started.Add(3)
        go wait()
        go wait()
        go func() {{ started.Wait(); fmt.Print("now") }}()
        wait()""")
    assert result.error.kind == "interrupt"
    assert notebook.evaluate_cell("unwound.Load()") == "3"


@pytest.mark.parametrize(
    ("deadlocking_code", "reusing_code"),
    [
        ("m := new(sync.Mutex); m.Lock(); m.Lock()", "m.Unlock(); m.TryLock()"),
        ("m := new(sync.RWMutex); m.Lock(); m.RLock()", "m.Unlock(); m.Lock(); true"),
        ("m := new(sync.RWMutex); m.RLock(); m.Lock()", "m.RUnlock(); m.Lock(); true"),
        (
            "m := new(sync.WaitGroup); m.Add(1); m.Wait()",
            "m.Done(); ran := false; m.Go(func() { time.Sleep(1e6); ran = true }); m.Wait(); ran",
        ),
        (
            "m := sync.NewCond(new(sync.Mutex)); m.L.Lock(); defer m.L.Unlock(); m.Wait()",
            "m.L.Lock(); go func() { m.L.Lock(); m.Signal(); m.L.Unlock() }(); m.Wait(); true",
        ),
    ],
)
def test_locks_work_after_a_deadlock(notebook, deadlocking_code, reusing_code):
    assert "all goroutines are asleep" in notebook.run_cell(deadlocking_code).error.message
    assert notebook.evaluate_cell(reusing_code) == "true"


def test_program_ends_without_its_goroutines_deferred_calls(notebook):
    initial_count = notebook.evaluate_cell("runtime.NumGoroutine()")
    result = notebook.run_cell("""package main
        import "fmt"
        func main() {
            started := make(chan bool)
            go func() { defer fmt.Print("deferred"); started <- true; for {} }()
            go func() { defer fmt.Print("deferred"); started <- true; select {} }()
            <-started; <-started
        }""")
    assert (result.error, notebook.output) == (None, "")
    assert notebook.evaluate_cell("runtime.NumGoroutine()") == initial_count


def test_deadlock_is_found_while_an_earlier_goroutine_runs(notebook):
    notebook.evaluate_cell("""
        ticks, quit := make(chan int), make(chan bool)
        go func() {
            for {
                select {
                case <-quit: return
                case ticks <- 1:
                case <-time.After(time.Millisecond):
                }
            }
        }()""")
    assert "all goroutines are asleep" in notebook.run_cell("<-make(chan int)").error.message
    assert notebook.evaluate_cell("defer close(quit); <-ticks") == "1"
