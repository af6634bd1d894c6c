"""Work on subshells and widget threads can be stopped, and the variables stay."""

import pytest

from tests.support.jupyter import TIMEOUT
from tests.support.recorder import Recorder


@pytest.fixture
def spin_marker(recorder, tmp_path):
    """Declares `kept`, and `spin`, which creates the returned file and loops unless its argument is 50."""
    path = tmp_path / "spinning"
    recorder.evaluate_cell(
        "kept := 7\nfunc spin(n int) int {\n"
        f'if n != 50 {{ os.WriteFile("{path}", nil, 0o600); for {{}} }}\nreturn n }}'
    )
    return path


@pytest.mark.parametrize("action", ["cancel", "interrupt"])
def test_tune_of_an_endless_function_can_be_stopped(recorder, spin_marker, action):
    recorder.evaluate_cell("%go tune spin(1)")
    recorder.wait_until(spin_marker.exists)
    recorder.wait_for_idle(recorder.request_help("complete_request", "kept."))
    if action == "cancel":
        recorder.click_button("Cancel")
    else:
        recorder.interrupt_kernel()
    assert recorder.evaluate_cell("kept") == "7"


@pytest.mark.parametrize(
    "body", ["return slow(n-1) + slow(n-2)", "for i := range n << 50 { n ^= i }; return n"]
)
def test_unoptimized_code_calls_its_interrupt_poll(kernel, body):
    """`tune` first runs the expression at -O0, for the expected result."""
    code = f"%%go -O0 --no-run --show asm\nfunc slow(n int) int {{ if n < 2 {{ return n }}; {body} }}"
    assert "runtime.pollSlow" in kernel.run_checked(code).displays[0]["text/plain"]


@pytest.mark.parametrize("is_in_subshell", [False, True])
def test_an_interrupt_stops_a_widget_callback(recorder, spin_marker, is_in_subshell):
    subshell = recorder.create_subshell() if is_in_subshell else None
    recorder.evaluate_cell("%go interact spin", subshell)
    callback = recorder.set_widget_value(recorder.find_widget(description="n"), 1, subshell)
    recorder.wait_until(spin_marker.exists)
    recorder.interrupt_kernel()
    recorder.wait_for_idle(callback)
    assert recorder.evaluate_cell("kept") == "7"


def test_an_interrupt_stops_a_subshell_and_the_cells_that_wait_for_it(recorder, spin_marker):
    requests = [recorder.start_cell("spin(1)", recorder.create_subshell())]
    recorder.wait_until(spin_marker.exists)
    requests += [recorder.start_cell("kept++"), recorder.start_cell("kept++", recorder.create_subshell())]
    recorder.wait_until(lambda: all("Waiting" in str(recorder.get_displayed_texts(r)) for r in requests[1:]))
    recorder.interrupt_kernel()
    assert [recorder.get_error(recorder.wait_for_idle(each)) for each in requests] == ["interrupted"] * 3
    assert recorder.evaluate_cell("kept") == "7"


def test_an_interrupt_stops_a_prompt_in_a_subshell(recorder):
    request = recorder.start_cell("kept := 7\nfmt.Scan(&kept)", recorder.create_subshell(), allow_stdin=True)
    recorder.client.get_stdin_msg(timeout=TIMEOUT)
    recorder.interrupt_kernel()
    assert recorder.get_error(recorder.wait_for_idle(request)) == "interrupted"
    assert recorder.evaluate_cell("kept") == "7"


@pytest.mark.parametrize("holder", ["tune", "subshell", "main shell"])
def test_reset_stops_the_holder_of_the_lock(recorder, spin_marker, holder):
    subshell = recorder.create_subshell()
    code = "%go tune spin(1)" if holder == "tune" else "spin(1)"
    request = recorder.start_cell(code, subshell if holder == "subshell" else None)
    recorder.wait_until(spin_marker.exists)
    recorder.evaluate_cell("%go reset", subshell if holder == "main shell" else None)
    recorder.wait_for_idle(request)
    assert "undefined: kept" in recorder.get_error(recorder.run_cell("kept"))


def test_reset_stops_an_endless_pass_in_a_subshell(ipython):
    recorder = Recorder(ipython)
    ipython.run_checked(
        "from gocell.lab.passes import peephole\n@peephole\ndef endless(instr, builder):\n"
        "    print('begun', flush=True)\n    while True: pass"
    )
    request = recorder.start_cell(
        "%%go --add-pass endless\nfunc f(n int) int { return n + 1 }", recorder.create_subshell()
    )
    recorder.wait_for_text("begun")
    recorder.evaluate_cell("%go reset")
    assert recorder.get_error(recorder.wait_for_idle(request)) == "interrupted"
    assert recorder.evaluate_cell("1 + 1") == "2"
