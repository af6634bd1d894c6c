"""Which request or widget receives each piece of output."""

import re
from pathlib import Path

import pytest

from tests.support.recorder import Recorder

# `tick(n)` has a goroutine of the declaring cell print, and waits for it.
TICKER = """
requests, replies := make(chan int), make(chan bool)
go func() { for n := range requests { fmt.Println("tick", n); println("tock"); replies <- true } }()
func tick(n int) { requests <- n; <-replies }
func both(n int) { fmt.Println("own", n); tick(n) }
"""


def test_background_output_stays_with_the_latest_cell(recorder, tmp_path):
    recorder.evaluate_cell("func identity(n int) int { return n }")
    recorder.evaluate_cell("%go interact identity")
    recorder.evaluate_cell(
        f'go func() {{ for n := 0; ; time.Sleep(time.Millisecond) {{\nif os.Remove("{tmp_path}/go") == nil '
        '{ fmt.Println("tick", n); display.HTML("<hr>"); n++ } } }()'
    )
    latest, subshell = recorder.run_cell("1"), recorder.create_subshell()
    senders = [
        lambda: recorder.request_help("complete_request", "fmt.Pr"),
        lambda: recorder.request_help("inspect_request", "fmt.Println"),
        lambda: recorder.set_widget_value(recorder.find_widget(description="n"), 3),
        lambda: recorder.start_cell("2", subshell),
        lambda: recorder.start_cell("3", silent=True),
        lambda: recorder.send_request("kernel_info_request", {}),
    ]
    for index, send in enumerate(senders):
        recorder.wait_for_idle(send())
        (tmp_path / "go").touch()
        recorder.wait_until(lambda count=index + 1: recorder.get_displayed_texts().count("<hr>") == count)
    assert recorder.get_text(latest) == "".join(f"tick {n}\n" for n in range(len(senders)))
    assert recorder.get_displayed_texts(latest).count("<hr>") == len(senders)


def test_a_whole_program_in_a_subshell_prints_there(recorder):
    recorder.evaluate_cell("1")
    code = 'package main\nimport "fmt"\nfunc main() { fmt.Println("whole") }'
    assert recorder.get_text(recorder.run_cell(code, recorder.create_subshell())) == "whole\n"


def test_a_subshell_gets_only_its_own_output(recorder):
    latest = recorder.run_cell(TICKER)
    code = 'both(1)\nprintln("own")\nc := exec.Command("/bin/echo", "child")\nc.Stdout = os.Stdout\nc.Run()'
    request = recorder.run_cell(code, recorder.create_subshell())
    assert recorder.get_text(request) == "own 1\nchild\n"
    assert recorder.get_text(request, "stderr") == "own\n"
    assert (recorder.get_text(latest), recorder.get_text(latest, "stderr")) == ("tick 1\n", "tock\n")


@pytest.mark.parametrize(
    "command", ["bench countAndTick() --seconds 0.001", "profile countAndTick() --seconds 0.01"]
)
def test_a_measurement_drops_only_its_own_output(kernel, command):
    kernel.run_checked(TICKER + "count := 0\nfunc countAndTick() { count++; both(count) }")
    stdout = kernel.run_cell(f"%go {command}").stdout  # profile fails if it happens to take no sample
    count = int(kernel.run_checked("count").result)
    assert count > 0
    assert stdout == "".join(f"tick {n + 1}\n" for n in range(count))


def test_an_area_is_updated_inside_a_widget(ipython):
    ipython.run_checked(
        '%%go\nvar area display.Area\nfunc f() { area = display.NewArea(); area.Text("a"); area.Text("b") }'
    )
    ipython.run_checked(
        "from gocell.jupyter.magics import install_magics\nfrom unittest.mock import Mock\nitems = []\n"
        "install_magics(get_ipython()).notebook.run_hidden('f()', Mock(publish_items=items.extend));"
    )
    assert ipython.run_checked('%%go\narea.Text("c")').updates == []
    shown = ipython.run_checked("[(item.bundle['text/plain'], item.is_update) for item in items]").result
    assert shown == "[('a', False), ('b', True), ('c', True)]"


def test_a_progress_bar_shows_its_last_step(kernel):
    recorder = Recorder(kernel)
    recorder.evaluate_cell("bar := display.NewProgress(100)\nfor range 37 { bar.Add(1) }")
    recorder.wait_until(lambda: "37 of 100" in recorder.get_displayed_texts(None, "update_display_data"))


def test_delayed_text_arrives_while_the_cell_runs(kernel):
    code = 'fmt.Print(strings.Repeat("line\\n", 60000), "end")\ntime.Sleep(time.Hour)'
    assert kernel.run_cell(code, interrupt_on="end").stdout == "line\n" * 60000 + "end"


def test_captured_output_is_not_truncated(kernel):
    assert kernel.run_checked('%%capture captured\nfmt.Print(strings.Repeat("line\\n", 1e6))').stdout == ""
    assert kernel.run_checked("%%python\ncaptured.stdout == 'line\\n' * 10**6").result == "True"


def test_cells_run_beside_an_endless_background_printer(kernel):
    recorder = Recorder(kernel)
    line = "strings.Repeat(`x`, 999)"
    recorder.evaluate_cell(f"go func() {{ for {{ fmt.Println({line}); time.Sleep(time.Microsecond) }} }}()")
    recorder.wait_until(lambda: recorder.get_contents("update_display_data")[3:])
    assert recorder.evaluate_cell("6 * 7") == "42"
    recorder.evaluate_cell("%go reset")
    for path in set(re.findall(r"All of it is in (.*)", recorder.get_text(name="stderr"))):
        Path(path).unlink()
